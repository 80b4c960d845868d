"""Changing the records of BioC's XML while every other byte stays."""

import json
import re
from collections.abc import Iterator, Sequence
from html import escape, unescape

from normalizer.formats.inline.xml import quoted
from normalizer.formats.standoff.bioc.records import (
    Amendment,
    Annotation,
    Infons,
    Kind,
    Relation,
    Unit,
)
from normalizer.formats.standoff.countings import Range
from normalizer.model.splice import Edit

_HIDDEN = rb"<!--.*?-->|<\?.*?\?>|<!\[CDATA\[.*?\]\]>"
# A child of an annotation, which holds no element, or else something that may look like one.
_CHILD = re.compile(
    rb"""%s | <(?P<name>infon|location|text) (?:[^>"'/]|"[^"]*"|'[^']*')*+
    (?: /> | > (?P<content>(?:[^<]|%s)*+) </[^>]*> )"""
    % (_HIDDEN, _HIDDEN),
    re.DOTALL | re.VERBOSE,
)
# A start tag up to an attribute's end. The last group that matches is its value.
_ATTRIBUTE = (
    rb"""<[^\s>]++\s++(?:[^\s=>]++\s*+=\s*+(?:"[^"]*+"|'[^']*+')\s++)*?"""
    rb"""%s\s*=\s*(?:"([^"]*)"|'([^']*)')"""
)
_KEY = re.compile(_ATTRIBUTE % b"key")
_OFFSET = re.compile(_ATTRIBUTE % b"offset")
_LENGTH = re.compile(_ATTRIBUTE % b"length")
_SPACE = b" \t\r\n"
_INDENT = b"  "


def amend(data: bytes, annotation: Annotation, amendment: Amendment) -> Iterator[Edit]:
    """The edits of the values that change in an annotation."""
    children = list(_CHILD.finditer(data, *annotation.place))

    def named(name: bytes) -> list[re.Match[bytes]]:
        return [child for child in children if child["name"] == name]

    if amendment.label:
        key, label = amendment.label
        infon = next(own for own in named(b"infon") if _key_of(data, own) == key)
        yield *infon.span("content"), quoted(label).encode()
    if amendment.mention is not None:
        (text,) = named(b"text")
        yield *text.span("content"), quoted(amendment.mention).encode()
    if amendment.locations is not None:
        stated = zip(annotation.locations, named(b"location"), strict=True)
        elements = [element for _, element in sorted(stated, key=lambda pair: pair[0])]
        for element, (start, end) in zip(elements, amendment.locations, strict=False):
            yield *_value_range(data, element, _OFFSET), b"%d" % start
            yield *_value_range(data, element, _LENGTH), b"%d" % (end - start)
        for element in elements[len(amendment.locations) :]:
            yield _removal(data, element.span())


def _key_of(data: bytes, infon: re.Match[bytes]) -> str:
    start, end = _value_range(data, infon, _KEY)
    return unescape(data[start:end].decode())


def _value_range(data: bytes, element: re.Match[bytes], attribute: re.Pattern[bytes]) -> Range:
    found = attribute.match(data, element.start())
    return found.span(found.lastindex or 0) if found else (element.start(), element.start())


def exchange(
    data: bytes, unit: Unit, kind: Kind, removed: set[Range], added: Sequence[Annotation | Relation]
) -> Iterator[Edit]:
    """Remove a unit's records that lie at some places, and add others where the DTD says."""
    for record in unit.records(kind):
        if record.place in removed:
            yield _removal(data, record.place)
    if not added:
        return
    end_tag = data.rindex(b"<", *unit.place)
    last_child_end = _start_of_space(data, end_tag)
    closing_space = data[last_child_end:end_tag]
    separator = closing_space + _INDENT if closing_space else b""
    if kind == "relation":
        at = last_child_end
    elif unit.annotations:
        _, at = unit.annotations[-1].place
    else:
        _, text_end = unit.text_place
        at = data.index(b">", text_end) + 1
    yield at, at, b"".join(separator + _element(record).encode() for record in added)


def _removal(data: bytes, place: Range) -> Edit:
    start, end = place
    return _start_of_space(data, start), end, b""


def _start_of_space(data: bytes, end: int) -> int:
    while data[end - 1] in _SPACE:
        end -= 1
    return end


def _element(record: Annotation | Relation) -> str:
    id = escape(record.id or "")
    infons = _infons(record.infons)
    if isinstance(record, Relation):
        nodes = "".join(
            f'<node refid="{escape(node.refid)}" role="{escape(node.role)}"/>'
            for node in record.nodes
        )
        return f'<relation id="{id}">{infons}{nodes}</relation>'
    locations = "".join(
        f'<location offset="{start}" length="{end - start}"/>' for start, end in record.locations
    )
    text = f"<text>{quoted(record.mention)}</text>"
    return f'<annotation id="{id}">{infons}{locations}{text}</annotation>'


def _infons(infons: Infons) -> str:
    elements = []
    for key, value in infons:
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        elements.append(f'<infon key="{escape(key)}">{quoted(text)}</infon>')
    return "".join(elements)
