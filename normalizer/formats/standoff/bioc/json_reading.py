"""Reading BioC's JSON into records: collections or documents, alone, in arrays or end to end."""

import json
import re
from collections.abc import Callable, Collection, Iterator
from itertools import accumulate, chain, count
from operator import add
from typing import Any

import numpy as np

from normalizer.formats.standoff.bioc.records import (
    LARGEST_OFFSET,
    NOWHERE,
    Annotations,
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
_ANNOTATIONS_AT_ONCE = 256  # their objects stay in the processor's cache for all columns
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


def read_json(data: bytes, start: int, end: int, table: Annotations) -> Parsed:
    """The documents of the file in a range of the source or, if it has a fault, none.

    Their annotations are added to a table.
    """
    try:
        return Parsed(_Reader(data, start, end, table).documents(), [])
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

    def __init__(self, data: bytes, start: int, end: int, table: Annotations) -> None:
        self._data = data
        self._table = table
        self._listed: list[Object] = []  # the annotations that are not yet in the table
        self._start = start
        self._numbers: dict[int, int] = {}  # of each object, by its identity
        content = data[start:end]
        self._values = list(self._parse(content.decode()))
        self._places = start + np.column_stack(_object_ranges(content))

    def _parse(self, text: str) -> Iterator[Any]:
        numbers = self._numbers
        following = count()

        def number(made: Object) -> Object:
            numbers[id(made)] = next(following)
            return made

        decode = json.JSONDecoder(object_hook=number).raw_decode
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
        documents = []
        for document in self._documents_in(self._values):
            documents.append(document)
            if len(self._listed) >= _ANNOTATIONS_AT_ONCE:
                self._tabulate()
        self._tabulate()
        return documents

    def _tabulate(self) -> None:
        self._table.extend(self._annotations(self._listed))
        self._listed = []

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
        annotations = self._list(unit, "annotations")
        first_row = len(self._table) + len(self._listed)
        self._listed += annotations
        inner = [*self._list(unit, "passages"), *self._list(unit, "sentences")]
        made = Unit(
            place=self._place(unit),
            id=_id_of(unit),
            infons=self._infons(unit).items(),
            offset=0 if is_document else self._number(unit, "offset"),
            text=self._text(unit),
            text_place=NOWHERE,
            table=self._table,
            rows=range(first_row, first_row + len(annotations)),
            relations=[self._relation(own) for own in self._list(unit, "relations")],
            units=[self._unit(own) for own in inner],
        )
        if made.text:
            made.text_place = self._text_place(made.place, annotations, inner)
        return made

    def _refuse_other_spans(self, unit: Object) -> None:
        for key in sorted(unit.keys() - _UNIT_LISTS - {_DISPLAY_LIST}):
            items = unit[key]
            first = items[0] if isinstance(items, list) and items else None
            if isinstance(first, list) or (isinstance(first, dict) and _OFFSET_KEYS & first.keys()):
                message = f"'{key}' seems to hold spans, which BioC has under 'annotations'."
                raise _MalformedError(self._place(unit), message, "unknown-format")

    def _text_place(self, unit: Range, *inner_lists: list[Object]) -> Range:
        """From the start of a unit's text to the unit's end, which is enough to show a place."""
        start, end = unit
        found = _TEXT_KEY.search(self._data, start, end)
        for objects in filter(None, inner_lists):
            list_start, _ = self._place(objects[0])
            _, list_end = self._place(objects[-1])
            if found and list_start < found.end() < list_end:
                found = _TEXT_KEY.search(self._data, list_end, end)
        return found.end() if found else start, end

    def _annotations(self, annotations: list[Object]) -> Annotations:
        listed = self._column(annotations, "locations", list, self._list)
        locations = list(chain.from_iterable(listed))
        if not _are_all(dict, locations):
            for annotation in annotations:
                self._list(annotation, "locations")  # which refuses it
        starts = self._numbers_under(locations, "offset")
        infons = self._column(annotations, "infons", dict, self._infons)
        keys: list[Collection[str]] = list(infons)
        values: list[Collection[object]] = list(map(dict.values, infons))
        if not _ANNOTATION_KEYS.issuperset(chain.from_iterable(annotations)):
            for row, annotation in enumerate(annotations):
                others = self._other_members(annotation)
                keys[row], values[row] = [*keys[row], *others], [*values[row], *others.values()]
        return Annotations(
            places=self._places[[self._numbers[id(own)] for own in annotations]].ravel().tolist(),
            ids=[id or None for id in self._column(annotations, "id", str, _id_of)],
            mentions=self._column(annotations, "text", str, self._text),
            infon_bounds=[0, *accumulate(map(len, keys))],
            infon_keys=list(chain.from_iterable(keys)),
            infon_values=list(chain.from_iterable(values)),
            location_bounds=[0, *accumulate(map(len, listed))],
            location_starts=starts,
            location_ends=list(map(add, starts, self._numbers_under(locations, "length"))),
        )

    def _other_members(self, annotation: Object) -> Object:
        """They count as infons."""
        others = {key: value for key, value in annotation.items() if key not in _ANNOTATION_KEYS}
        if others and not annotation.get("locations"):
            message = f"The annotation has '{next(iter(others))}', but no 'locations'."
            raise _MalformedError(self._place(annotation), message)
        return others

    def _column(
        self, owners: list[Object], key: str, usual: type, read: Callable[[Object, str], Any]
    ) -> list[Any]:
        """Each object's value under a key. Unless all have the usual type, each must be `read`."""
        values = [owner.get(key) for owner in owners]
        return values if _are_all(usual, values) else [read(owner, key) for owner in owners]

    def _numbers_under(self, owners: list[Object], key: str) -> list[int]:
        numbers = self._column(owners, key, int, self._number)
        if numbers and not 0 <= min(numbers) <= max(numbers) < LARGEST_OFFSET:
            return [self._number(owner, key) for owner in owners]
        return numbers

    def _relation(self, relation: Object) -> Relation:
        nodes = [
            Node(str(node.get("role") or ""), str(node.get("refid", "")))
            for node in self._list(relation, "nodes")
        ]
        infons = self._infons(relation).items()
        return Relation(self._place(relation), _id_of(relation), infons, nodes)

    def _place(self, made: Object) -> Range:
        number = self._numbers[id(made)]
        return self._places.item(number, 0), self._places.item(number, 1)

    def _list(self, owner: Object, key: str) -> list[Object]:
        items = owner.get(key)
        if items is None:
            return []
        if not isinstance(items, list) or not _are_all(dict, items):
            raise _MalformedError(self._place(owner), f"'{key}' must be a list of objects.")
        return items

    def _infons(self, owner: Object, key: str = "infons") -> Object:
        infons = owner.get(key) or {}
        if not isinstance(infons, dict):
            raise _MalformedError(self._place(owner), f"'{key}' must be an object.")
        return infons

    def _text(self, owner: Object, key: str = "text") -> str:
        text = owner.get(key)
        if text is not None and not isinstance(text, str):
            raise _MalformedError(self._place(owner), f"'{key}' must be a string.")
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


def _are_all(usual: type, values: list[Any]) -> bool:
    return {usual}.issuperset(map(type, values))


def _after_space(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    assert space is not None
    return space.end()


def _id_of(owner: Object, key: str = "id") -> str | None:
    id = owner.get(key)
    return None if id is None or id == "" else str(id)
