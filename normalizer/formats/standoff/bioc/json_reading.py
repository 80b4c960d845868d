"""Reading BioC's JSON into records: collections or documents, alone, in arrays or end to end."""

import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from normalizer.formats.standoff.bioc.records import (
    LARGEST_OFFSET,
    NOWHERE,
    Annotation,
    Infons,
    Node,
    Parsed,
    Relation,
    Unit,
    partners,
)
from normalizer.formats.standoff.brackets import brackets_in
from normalizer.formats.standoff.countings import Range
from normalizer.formats.standoff.jsonl.jsonedit import require_unicode
from normalizer.model import utf8
from normalizer.model.arrays import Ints
from normalizer.model.findings import Fault

Object = dict[str, Any]
_BRACES = utf8.one_of(b"{}")
_SPACE = re.compile(r"\s*")
_NUMBER = re.compile(r"[0-9]{1,15}")
_TEXT_KEY = re.compile(rb'"text"\s*:\s*"')
_DOCUMENT_LISTS = ("documents", "PubTator3")
_ANNOTATION_KEYS = frozenset(("id", "infons", "text", "locations", "bioctype"))
_UNIT_LISTS = frozenset(("passages", "sentences", "annotations", "relations"))
# PubTator3 repeats a document's relations under this key, for its web pages.
_DISPLAY_LIST = "relations_display"
_OFFSET_KEYS = frozenset(("locations", "offset", "offsets", "start", "begin", "span"))


class _MalformedError(Exception):
    """Why a file cannot be read."""

    def __init__(self, place: Range, message: str, code: str = "malformed-line") -> None:
        super().__init__(message)
        self.fault = Fault(code, *place, message)


def read_json(data: bytes, start: int, end: int) -> Parsed:
    """The documents of the file in a range of the source or, if it has a fault, none."""
    try:
        return Parsed(_Reader(data, start, end).documents(), [])
    except _MalformedError as error:
        return Parsed([], [error.fault])
    except RecursionError:
        return Parsed([], [Fault("limit-exceeded", start, start, "The JSON nests too deep.")])


def _object_ranges(content: bytes) -> tuple[Ints, Ints]:
    """Where each object of some valid JSON starts and ends, in the order in which they end."""
    brackets = brackets_in(content).start
    braces = brackets[_BRACES[utf8.byte_at(content, brackets)]]
    opens = utf8.byte_at(content, braces) == ord("{")
    partner = partners(np.where(opens, 1, -1))
    return braces[partner[~opens]], braces[~opens] + 1


class _Reader:
    """Python's parser tells no places, but it makes objects in the order in which they end."""

    def __init__(self, data: bytes, start: int, end: int) -> None:
        self._data = data
        self._start = start
        self._objects: list[Object] = []
        content = data[start:end]
        self._values = list(self._parse(content.decode()))
        starts, ends = _object_ranges(content)
        self._starts = (starts + start).tolist()
        self._ends = (ends + start).tolist()
        self._numbers = {id(made): number for number, made in enumerate(self._objects)}

    def _parse(self, text: str) -> Iterator[Any]:
        def keep(made: Object) -> Object:
            self._objects.append(made)
            return made

        decode = json.JSONDecoder(object_hook=keep).raw_decode
        start = _after_space(text, 0)
        while start < len(text):
            try:
                value, end = decode(text, start)
                require_unicode(value, text[start:end])
            except json.JSONDecodeError as error:
                raise self._error_at(text, error.pos, f"This is no JSON: {error.msg}.") from error
            except ValueError as error:
                message = "This value holds half a surrogate pair, or an overlong number."
                raise self._error_at(text, start, message) from error
            yield value
            start = _after_space(text, end)

    def _error_at(self, text: str, position: int, message: str) -> _MalformedError:
        at = self._start + len(text[:position].encode())
        return _MalformedError((at, at), message)

    def documents(self) -> list[Unit]:
        """Each document, with all that it holds."""
        return list(self._documents_in(self._values))

    def _documents_in(self, value: Any) -> Iterator[Unit]:
        if isinstance(value, list):
            for item in value:
                yield from self._documents_in(item)
            return
        if not isinstance(value, dict):
            message = "The file holds a value that is no collection or document of BioC."
            raise _MalformedError((self._start, self._start), message, "unknown-format")
        lists = [key for key in _DOCUMENT_LISTS if key in value]
        if "passages" in value and not lists:
            yield self._unit(value, is_document=True)
        elif len(lists) == 1 and not any(map(value.get, _UNIT_LISTS)):
            yield from self._documents_in(self._list(value, lists[0]))
        else:
            message = "This is no collection of 'documents', and no document with 'passages'."
            raise _MalformedError(self._place(value), message, "unknown-format")

    def _unit(self, unit: Object, *, is_document: bool = False) -> Unit:
        self._refuse_other_spans(unit)
        annotations = [self._annotation(own) for own in self._list(unit, "annotations")]
        inner = [*self._list(unit, "passages"), *self._list(unit, "sentences")]
        made = Unit(
            place=self._place(unit),
            id=_id_of(unit),
            infons=self._infons(unit),
            offset=0 if is_document else self._number(unit, "offset"),
            text=self._text(unit),
            text_place=NOWHERE,
            annotations=annotations,
            relations=[self._relation(own) for own in self._list(unit, "relations")],
            units=[self._unit(own) for own in inner],
        )
        if made.text:
            made.text_place = self._text_place(made)
        return made

    def _refuse_other_spans(self, unit: Object) -> None:
        for key in sorted(unit.keys() - _UNIT_LISTS - {_DISPLAY_LIST}):
            items = unit[key]
            first = items[0] if isinstance(items, list) and items else None
            if isinstance(first, list) or (isinstance(first, dict) and _OFFSET_KEYS & first.keys()):
                message = f"'{key}' seems to hold spans, which BioC has under 'annotations'."
                raise _MalformedError(self._place(unit), message, "unknown-format")

    def _text_place(self, unit: Unit) -> Range:
        """From the start of the unit's text to the unit's end, which is enough to show a place."""
        start, end = unit.place
        found = _TEXT_KEY.search(self._data, start, end)
        for records in (unit.annotations, unit.units):
            if found and records and records[0].place[0] < found.end() < records[-1].place[1]:
                found = _TEXT_KEY.search(self._data, records[-1].place[1], end)
        return found.end() if found else start, end

    def _annotation(self, annotation: Object) -> Annotation:
        locations = []
        for location in self._list(annotation, "locations"):
            start = self._number(location, "offset")
            locations.append((start, start + self._number(location, "length")))
        infons = self._infons(annotation)
        if not _ANNOTATION_KEYS.issuperset(annotation):
            others = [own for own in annotation.items() if own[0] not in _ANNOTATION_KEYS]
            if not locations:
                message = f"The annotation has '{others[0][0]}', but no 'locations'."
                raise _MalformedError(self._place(annotation), message)
            infons = [*infons, *others]
        place = self._place(annotation)
        return Annotation(place, _id_of(annotation), infons, locations, self._text(annotation))

    def _relation(self, relation: Object) -> Relation:
        nodes = [
            Node(str(node.get("role") or ""), str(node.get("refid", "")))
            for node in self._list(relation, "nodes")
        ]
        return Relation(self._place(relation), _id_of(relation), self._infons(relation), nodes)

    def _place(self, made: Object) -> Range:
        number = self._numbers[id(made)]
        return self._starts[number], self._ends[number]

    def _list(self, owner: Object, key: str) -> list[Object]:
        items = owner.get(key)
        if items is None:
            return []
        if not isinstance(items, list) or not {dict}.issuperset(map(type, items)):
            raise _MalformedError(self._place(owner), f"'{key}' must be a list of objects.")
        return items

    def _infons(self, owner: Object) -> Infons:
        infons = owner.get("infons") or {}
        if not isinstance(infons, dict):
            raise _MalformedError(self._place(owner), "'infons' must be an object.")
        return infons.items()

    def _text(self, owner: Object) -> str:
        text = owner.get("text")
        if text is not None and not isinstance(text, str):
            raise _MalformedError(self._place(owner), "'text' must be a string.")
        return text or ""

    def _number(self, owner: Object, key: str) -> int:
        """Converters from XML write 13 as "13", and data frames as 13.0."""
        value = owner.get(key)
        if type(value) is int and 0 <= value < LARGEST_OFFSET:
            return value
        spelling = str(value).removesuffix(".0")
        if not _NUMBER.fullmatch(spelling):
            raise _MalformedError(self._place(owner), f"'{key}' must be a whole number, from 0.")
        return int(spelling)


def _after_space(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    assert space is not None
    return space.end()


def _id_of(owner: Object) -> str | None:
    id = owner.get("id")
    return None if id is None or id == "" else str(id)
