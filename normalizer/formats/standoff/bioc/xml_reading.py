"""Reading BioC's XML into records. libxml2 judges the syntax, and the lexer gives the places."""

from collections.abc import Collection, Sequence
from typing import TypeVar

import numpy as np

from normalizer.formats.inline import wellformed
from normalizer.formats.inline.concatenation import XmlDocuments
from normalizer.formats.standoff.bioc.records import (
    LARGEST_OFFSET,
    NOWHERE,
    Annotation,
    Node,
    Parsed,
    Relation,
    Unit,
)
from normalizer.formats.standoff.bioc.signs import with_blank_files
from normalizer.formats.standoff.bioc.xml_elements import NO_PARENT, Elements
from normalizer.model.arrays import Ints, changes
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
_LONGEST_NUMBER = len(str(LARGEST_OFFSET))


def read_xml(source: Source, json_files: Collection[int]) -> Parsed:
    """The documents of all files but those in JSON."""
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
    documents = _Reader(elements).documents()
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


class _Reader:
    """Builds all the records of one kind at once, from the innermost kind outwards."""

    def __init__(self, elements: Elements) -> None:
        self._elements = elements
        self._infon_rows = self._rows("infon")
        keys = elements.attributes(self._infon_rows, "key")
        self._infons = list(zip(keys, elements.texts(self._infon_rows), strict=True))
        self._text_rows = self._rows("text")
        self._texts = elements.texts(self._text_rows)

    def documents(self) -> list[Unit]:
        """Each document, with all that it holds."""
        elements = self._elements
        rows = self._rows("document", "passage", "sentence")
        id_rows = self._rows("id")
        ids = [id.strip() or None for id in elements.texts(id_rows)]
        is_document = elements.named("document")[rows]
        columns = (
            elements.places(rows),
            self._single(ids, id_rows, rows, None),
            self._grouped(self._infons, self._infon_rows, rows),
            self._offsets(rows),
            self._single(self._texts, self._text_rows, rows, ""),
            self._text_places(rows),
            self._grouped(self._annotations(), self._rows("annotation"), rows),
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
        spellings = [text.encode() for text in elements.texts(rows)]
        return self._single(self._numbers(spellings, rows, "offset"), rows, units, 0)

    def _text_places(self, units: Ints) -> list[tuple[int, int]]:
        rows = self._text_rows
        rows = rows[np.isin(self._elements.parent[rows], units)]
        return self._single(self._elements.contents(rows), rows, units, NOWHERE)

    def _annotations(self) -> list[Annotation]:
        elements = self._elements
        rows = self._rows("annotation")
        location_rows = self._rows("location")
        starts, lengths = (
            self._numbers(elements.raw_attributes(location_rows, name), location_rows, name)
            for name in ("offset", "length")
        )
        locations = [(start, start + size) for start, size in zip(starts, lengths, strict=True)]
        columns = (
            elements.places(rows),
            [id or None for id in elements.attributes(rows, "id")],
            self._grouped(self._infons, self._infon_rows, rows),
            self._grouped(locations, location_rows, rows),
            self._single(self._texts, self._text_rows, rows, ""),
        )
        return list(map(Annotation._make, zip(*columns, strict=True)))

    def _relations(self) -> list[Relation]:
        elements = self._elements
        rows = self._rows("relation")
        node_rows = self._rows("node")
        roles = elements.attributes(node_rows, "role")
        nodes = list(map(Node, roles, elements.attributes(node_rows, "refid")))
        columns = (
            elements.places(rows),
            [id or None for id in elements.attributes(rows, "id")],
            self._grouped(self._infons, self._infon_rows, rows),
            self._grouped(nodes, node_rows, rows),
        )
        return list(map(Relation._make, zip(*columns, strict=True)))

    def _numbers(self, spellings: list[bytes], rows: Ints, name: str) -> list[int]:
        """The number that each of some elements gives. Where it gives none, a fault and 0."""
        longest = max(map(len, spellings), default=0)
        if longest < _LONGEST_NUMBER and all(map(bytes.isdigit, spellings)):
            return list(map(int, spellings))
        numbers = []
        for row, spelling in zip(rows.tolist(), map(bytes.strip, spellings), strict=True):
            is_number = spelling.isdigit() and len(spelling) < _LONGEST_NUMBER
            numbers.append(int(spelling) if is_number else 0)
            if not is_number:
                message = f"The {name} must be a whole number, from 0."
                self._elements.add_fault(row, "malformed-line", message)
        return numbers

    def _rows(self, *names: str) -> Ints:
        return np.flatnonzero(self._elements.named(*names))

    def _grouped(self, values: list[Value], rows: Ints, parents: Ints) -> list[list[Value]]:
        """For each of some parents, the values of those `rows` that are its children."""
        own_parents = self._elements.parent[rows]
        order = np.argsort(own_parents, kind="stable")
        firsts = np.searchsorted(own_parents[order], parents, "left").tolist()
        stops = np.searchsorted(own_parents[order], parents, "right").tolist()
        ordered = [values[number] for number in order.tolist()]
        return [ordered[first:stop] for first, stop in zip(firsts, stops, strict=True)]

    def _single(self, values: list[Value], rows: Ints, parents: Ints, absent: Value) -> list[Value]:
        """Like `_grouped`, where a parent has one such child at the most."""
        child = np.full(len(self._elements.parent), len(values))
        child[self._elements.parent[rows]] = np.arange(len(values))
        choices = [*values, absent]
        return [choices[number] for number in child[parents].tolist()]
