"""Reading BioC's XML into records. libxml2 judges the syntax, and the lexer gives the places."""

from collections.abc import Collection, Sequence
from itertools import pairwise, repeat, starmap
from string import whitespace
from typing import NamedTuple, TypeVar

import numpy as np

from normalizer.formats.inline import wellformed
from normalizer.formats.inline.concatenation import XmlDocuments
from normalizer.formats.standoff.bioc.records import (
    LARGEST_OFFSET,
    NOWHERE,
    Annotations,
    Node,
    Parsed,
    Relation,
    Unit,
)
from normalizer.formats.standoff.bioc.signs import with_blank_files
from normalizer.formats.standoff.bioc.xml_elements import NO_PARENT, Elements
from normalizer.model.arrays import Ints, changes, interleave, ints, offsets
from normalizer.model.findings import CODES, Fault
from normalizer.model.source import Source

Value = TypeVar("Value")
_ROOTS = ("collection", "document")
# Wider than the DTD, as real files are: any unit may hold annotations.
_CHILDREN = {
    "collection": ("source", "date", "key", "version", "infon", "document"),
    "document": ("id", "infon", "text", "passage", "annotation", "relation"),
    "passage": ("infon", "offset", "text", "sentence", "annotation", "relation"),
    "sentence": ("infon", "offset", "text", "annotation", "relation"),
    "annotation": ("infon", "location", "text"),
    "relation": ("infon", "node"),
}
_SINGLE_CHILDREN = ("id", "offset", "text")
_NOT_BIOC = "Remove it. If the entities are elements within the text, read it with --from xml."
_NO_NUMBER = -1
_LONGEST_NUMBER = len(str(LARGEST_OFFSET))


def read_xml(source: Source, json_files: Collection[int], table: Annotations) -> Parsed:
    """The documents of all files but those in JSON. Their annotations are added to a table."""
    if len(json_files) == len(source.files):
        return Parsed([], [])
    source = with_blank_files(source, json_files)
    one_in_each = XmlDocuments.one_in_each_file(source)
    faults = wellformed.explain(source, one_in_each, wellformed.complaints(source), known=[])
    faults = source.faults_outside(json_files, faults)
    elements = Elements(source, _broken_files(source, faults))
    _check_structure(elements)
    if elements.faults:
        faults += elements.faults
        elements = Elements(source, _broken_files(source, faults))
    documents = _Reader(elements).documents(table)
    return Parsed(documents, faults + elements.faults)


def _broken_files(source: Source, faults: Sequence[Fault]) -> set[int]:
    fatal = [fault for fault in faults if CODES[fault.code].fatal]
    return set(source.files_with(fatal).tolist())


def _check_structure(elements: Elements) -> None:
    """Note each file's first element that BioC does not have there, and any that is repeated."""
    is_root = elements.parent == NO_PARENT
    is_allowed = is_root & elements.named(*_ROOTS)
    for parent, children in _CHILDREN.items():
        is_allowed |= ~is_root & elements.named(parent)[elements.parent] & elements.named(*children)
    foreign = np.flatnonzero(~is_allowed)
    for row in foreign[changes(elements.source.file_of(elements.start[foreign]))].tolist():
        name = elements.names[elements.name[row]]
        parent = elements.names[elements.name[elements.parent[row]]]
        where = "as its root" if is_root[row] else f"within <{parent}>"
        elements.add_fault(row, "unknown-format", f"BioC has no <{name}> {where}.", _NOT_BIOC)
    for name in _SINGLE_CHILDREN:
        rows = np.flatnonzero(elements.named(name) & is_allowed)
        rows = rows[np.argsort(elements.parent[rows], kind="stable")]
        for row in rows[~changes(elements.parent[rows])].tolist():
            elements.add_fault(row, "malformed-line", f"This is a second <{name}>.")


class _Children(NamedTuple):
    """Some of a list of elements by their number in it, with those of each parent together."""

    numbers: Ints
    bounds: Ints  # where each parent's start, and where the last one's end

    def among(self, values: Sequence[Value]) -> list[Value]:
        """Their values, given those of the whole list."""
        return [values[number] for number in self.numbers.tolist()]


class _Reader:
    """Builds all the records of one kind at once, from the innermost kind outwards."""

    def __init__(self, elements: Elements) -> None:
        self._elements = elements
        self._infon_rows = self._rows("infon")
        self._infon_keys = elements.attributes(self._infon_rows, "key")
        self._infon_values = elements.texts(self._infon_rows)
        self._text_rows = self._rows("text")
        self._texts = elements.texts(self._text_rows)

    def documents(self, table: Annotations) -> list[Unit]:
        """Each document, with all that it holds."""
        elements = self._elements
        rows = self._rows("document", "passage", "sentence")
        id_rows = self._rows("id")
        ids = [id.strip() or None for id in elements.texts(id_rows)]
        is_document = elements.named("document")[rows]
        annotation_rows = self._rows("annotation")
        annotations = self._children(annotation_rows, rows)
        rows_in_table = starmap(range, pairwise((len(table) + annotations.bounds).tolist()))
        unit_offsets = self._offsets(rows)
        table.extend(self._annotations(annotation_rows[annotations.numbers]))
        columns = (
            elements.places(rows),
            self._single(ids, id_rows, rows, None),
            self._infons(rows),
            unit_offsets,
            self._single(self._texts, self._text_rows, rows, ""),
            self._text_places(rows),
            repeat(table, len(rows)),
            rows_in_table,
            self._grouped(self._relations(), self._rows("relation"), rows),
        )
        units = [Unit(*fields) for fields in zip(*columns, strict=True)]
        for unit, inner in zip(units, self._grouped(units, rows, rows), strict=True):
            unit.units = inner
        documents = [units[number] for number in np.flatnonzero(is_document).tolist()]
        for row, document in zip(rows[is_document].tolist(), documents, strict=True):
            if not (document.id or document.units):
                message = "A document of BioC has an <id> and passages."
                elements.add_fault(row, "unknown-format", message, _NOT_BIOC)
        return documents

    def _offsets(self, units: Ints) -> list[int]:
        elements = self._elements
        rows = self._rows("offset")
        has_offset = np.isin(units, elements.parent[rows]) | elements.named("document")[units]
        for row in units[~has_offset].tolist():
            elements.add_fault(row, "malformed-line", "It has no <offset>.")
        numbers = self._numbers(np.arange(len(rows)), elements.texts(rows), rows, "offset")
        return self._single(numbers.tolist(), rows, units, 0)

    def _text_places(self, units: Ints) -> list[tuple[int, int]]:
        rows = self._text_rows
        rows = rows[np.isin(self._elements.parent[rows], units)]
        return self._single(self._elements.contents(rows), rows, units, NOWHERE)

    def _annotations(self, rows: Ints) -> Annotations:
        elements = self._elements
        location_rows = self._rows("location")
        starts, lengths = (
            self._numbers(*elements.raw_attributes(location_rows, name), location_rows, name)
            for name in ("offset", "length")
        )
        locations = self._children(location_rows, rows)
        infons = self._children(self._infon_rows, rows)
        return Annotations(
            places=interleave(elements.start[rows], elements.end[rows]).tolist(),
            ids=[id or None for id in elements.attributes(rows, "id")],
            mentions=self._single(self._texts, self._text_rows, rows, ""),
            infon_bounds=infons.bounds.tolist(),
            infon_keys=infons.among(self._infon_keys),
            infon_values=infons.among(self._infon_values),
            location_bounds=locations.bounds.tolist(),
            location_starts=starts[locations.numbers].tolist(),
            location_ends=(starts + lengths)[locations.numbers].tolist(),
        )

    def _infons(self, parents: Ints) -> list[list[tuple[str, str]]]:
        own = self._children(self._infon_rows, parents)
        keys, values = own.among(self._infon_keys), own.among(self._infon_values)
        return _split(list(zip(keys, values, strict=True)), own.bounds)

    def _relations(self) -> list[Relation]:
        elements = self._elements
        rows = self._rows("relation")
        node_rows = self._rows("node")
        roles = elements.attributes(node_rows, "role")
        nodes = list(map(Node, roles, elements.attributes(node_rows, "refid")))
        columns = (
            elements.places(rows),
            [id or None for id in elements.attributes(rows, "id")],
            self._infons(rows),
            self._grouped(nodes, node_rows, rows),
        )
        return list(map(Relation._make, zip(*columns, strict=True)))

    def _numbers(self, codes: Ints, spellings: list[str], rows: Ints, name: str) -> Ints:
        """The number that each of some elements gives. Where it gives none, a fault and 0."""
        numbers = ints(map(_number, spellings))[codes]
        for row in rows[numbers == _NO_NUMBER].tolist():
            message = f"The {name} must be a whole number, from 0."
            self._elements.add_fault(row, "malformed-line", message)
        return np.maximum(numbers, 0)

    def _rows(self, *names: str) -> Ints:
        return np.flatnonzero(self._elements.named(*names))

    def _children(self, rows: Ints, parents: Ints) -> _Children:
        """Those of some elements that are the children of others, in the order of those."""
        # One more, for the parent that a root lacks.
        rank = np.full(len(self._elements.parent) + 1, len(parents))
        rank[parents] = np.arange(len(parents))
        owners = rank[self._elements.parent[rows]]
        bounds = offsets(np.bincount(owners, minlength=len(parents))[: len(parents)])
        return _Children(np.argsort(owners, kind="stable")[: bounds[-1]], bounds)

    def _grouped(self, values: list[Value], rows: Ints, parents: Ints) -> list[list[Value]]:
        """For each of some parents, the values of those `rows` that are its children."""
        children = self._children(rows, parents)
        return _split(children.among(values), children.bounds)

    def _single(self, values: list[Value], rows: Ints, parents: Ints, absent: Value) -> list[Value]:
        """Like `_grouped`, where a parent has one such child at the most."""
        child = np.full(len(self._elements.parent), len(values))
        child[self._elements.parent[rows]] = np.arange(len(values))
        choices = [*values, absent]
        return [choices[number] for number in child[parents].tolist()]


def _split(values: list[Value], bounds: Ints) -> list[list[Value]]:
    return [values[first:stop] for first, stop in pairwise(bounds.tolist())]


def _number(spelling: str) -> int:
    digits = spelling.strip(whitespace)
    is_number = digits.isascii() and digits.isdigit() and len(digits) < _LONGEST_NUMBER
    return int(digits) if is_number else _NO_NUMBER
