"""Nerwip: a folder for each article, with `raw.txt`, `entities.xml` and `properties.xml`."""

import os
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

import numpy as np

from normalizer.formats.format import Format, Group, Reading
from normalizer.formats.standoff.collector import Collector
from normalizer.model.corpus import Corpus
from normalizer.model.source import File, Source

if TYPE_CHECKING:
    from lxml import etree


def _read(source: Source, reading: Reading) -> Corpus:
    # Every command imports this module, and lxml takes 14 ms to import.
    from lxml import etree

    from normalizer.formats.inline import wellformed, xml
    from normalizer.formats.inline.lexer import CLOSE, lex

    collector = Collector()
    for file, (start, end) in zip(source.files, source.extents(), strict=True):
        role = _role_of(file)
        content = source.data[start:end]
        if role == "raw.txt":
            collector.document(None, content.decode(), start)
            collector.piece(0, start)
            continue
        own = Source.of([file], [content])
        is_plain = not wellformed.complaints(own) and b"<!ENTITY" not in content
        faults = [] if is_plain else xml.parse(own).faults
        collector.faults += [
            fault._replace(start=start + fault.start, end=start + fault.end, related=None)
            for fault in faults
        ]
        if any(fault.code != "late-declaration" for fault in faults):
            continue
        root = etree.fromstring(content.lstrip(), wellformed.parser(builds_tree=True))
        if role == "properties.xml":
            properties = {str(child.tag): (child.text or "").strip() for child in root.iter("*")}
            collector.metadata[len(collector.ids) - 1] = {k: v for k, v in properties.items() if v}
            continue
        tags = lex(own).tags
        elements = zip(root.iter("*"), np.flatnonzero(tags.kind != CLOSE).tolist(), strict=True)
        for element, tag in elements:
            if element.tag == "entity":
                low, high = tags.extent(tag)
                _add(collector, element, (start + low, start + high))
    return collector.corpus(source)


def _add(collector: Collector, entity: "etree._Element", place: tuple[int, int]) -> None:
    try:
        start, end = int(entity.get("start", "")), int(entity.get("end", ""))
    except ValueError:
        collector.malformed(*place, "An entity needs a start and an end, as numbers.")
    else:
        collector.span(start, end, entity.get("type", ""), entity.findtext("string"), place)


_TEXT, _ENTITIES, _PROPERTIES = _ROLES = ("raw.txt", "entities.xml", "properties.xml")


def _role_of(file: File) -> str:
    """The file's base name, in lower case."""
    return os.path.basename(file.plain_path).lower()


class Nerwip(Format):
    """An article's folder: its text, its entities and perhaps its properties."""

    name = "nerwip"
    is_grouped = True

    def groups(self, names: Collection[str], *, is_chosen: bool) -> Iterator[Group]:
        """The folder's article, if it has both a text and entities."""
        spelling = {name.lower(): name for name in names if name.lower() in _ROLES}
        if _TEXT in spelling and _ENTITIES in spelling:
            yield Group(None, [spelling[role] for role in _ROLES if role in spelling])

    def companions(self, name: str) -> list[str]:
        """All the files of an article, given one of them."""
        return list(_ROLES) if name.lower() in _ROLES else []

    def read(self, source: Source, reading: Reading) -> Corpus:
        """The documents in some files."""
        return _read(source, reading)


FORMAT = Nerwip()
