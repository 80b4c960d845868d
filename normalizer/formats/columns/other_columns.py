"""The annotation in the columns that are not read as entities: other tags, and links."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from normalizer.formats.columns import features, headings
from normalizer.formats.columns.dialect import Range
from normalizer.formats.columns.layout import NO_COLUMN, Layout, TagField
from normalizer.formats.columns.rows import Cells
from normalizer.formats.columns.table import Table
from normalizer.formats.columns.tagging import Tagging
from normalizer.formats.columns.tags import (
    CHUNK_TAGS,
    EMPTY_CELLS,
    is_foreign_notation,
    is_labelled_tag,
    is_tag,
)
from normalizer.model import utf8
from normalizer.model.arrays import Bools, Ints, among, ints

NO_VALUES = (*EMPTY_CELLS, "O")
_LEAST_OUTSIDE = 1 / 4  # of the rows, in a column of bare labels
_LEAST_FOREIGN = 1 / 4  # of the distinct values; the others may only close or continue a span
_IDENTIFIER = re.compile(r"Q[0-9]+|NIL|https?://.+")
_SPACING = re.compile(r"SpaceAfter|EndOf(?:Line|Sentence)", re.IGNORECASE)


class Column(NamedTuple):
    """One column of one file, or the values of one key there."""

    file: int
    field: TagField
    rows: slice  # the file's, among all
    cells: Cells  # for each of these rows
    codes: Ints  # likewise
    values: Sequence[str]  # which the codes index

    @property
    def is_filled(self) -> Bools:
        """Which rows have a value."""
        filled: Bools = np.array([value not in NO_VALUES for value in self.values], bool)
        return filled[self.codes]

    def first_filled(self) -> Range:
        """The first cell that has a value."""
        return self.cells.range_of(int(np.argmax(self.is_filled)))


def read_columns(table: Table, wanted: Sequence[Sequence[int]]) -> Iterator[Column]:
    """The wanted columns of each file."""
    most = max(map(len, wanted), default=0)
    if not most:
        return
    by_place = [
        [columns[place] if place < len(columns) else NO_COLUMN for columns in wanted]
        for place in range(most)
    ]
    found = table.cells_in(by_place)
    for file, columns in enumerate(wanted):
        rows = table.rows_of(file)
        for number, all_cells in zip(columns, found, strict=False):
            cells = all_cells.only(rows)
            codes, values = utf8.intern(table.source.data, *cells)
            yield Column(file, TagField(number), rows, cells, codes, values)


def holds_tags(column: Column) -> bool:
    """Whether most of a column's values are tags with labels."""
    uses = np.bincount(column.codes, minlength=len(column.values))
    is_labelled = np.array([is_labelled_tag(value) for value in column.values], bool)
    return bool(uses[is_labelled].sum() > np.count_nonzero(column.is_filled) / 2)


def holds_links(column: Column, layout: Layout, entity_rows: Ints) -> bool:
    """Whether a column says more of entities, given the sorted rows of those that are read.

    Its heading or its values show that, or it has values nowhere else.
    """
    if column.field.column in layout.sample.headed(headings.LINK):
        return True
    values = [value for value in column.values if value not in NO_VALUES]
    if not values or holds_tags(column) or any(map(_SPACING.search, values)):
        return False
    if _is_foreign(column):
        return False
    if all(map(_IDENTIFIER.fullmatch, values)):
        return True
    filled_rows = np.flatnonzero(column.is_filled) + column.rows.start
    return len(filled_rows) < len(column.codes) and bool(among(filled_rows, entity_rows).all())


class UnreadAnnotation:
    """What the other columns of some files hold, besides grammar and spacing."""

    def __init__(self, table: Table, wanted: Sequence[Sequence[int]]) -> None:
        self._table = table
        self._wanted = wanted

    @cached_property
    def _columns(self) -> list[Column]:
        """The wanted columns that have any value, with a column of items divided by key."""
        columns: list[Column] = []
        for column in read_columns(self._table, self._wanted):
            layout = self._table.layouts[column.file]
            if column.field.column == layout.features:
                columns += _keys_about_entities(column, layout)
            elif not _is_spacing(column):
                columns.append(column)
        return [column for column in columns if column.is_filled.any()]

    def first_cells(self) -> dict[int, Range]:
        """For each file that has any value in them, the cell that best shows what it is."""
        cells: dict[int, Range] = {}
        for column in self._columns:
            if column.file not in cells or _is_foreign(column):
                cells[column.file] = column.first_filled()
        return cells

    def counts(self) -> Counter[str]:
        """How many entities and other annotations each column has."""
        counts = Counter[str]()
        for column in self._columns:
            layout = self._table.layouts[column.file]
            name = layout.name_of(column.field)
            if any(value in CHUNK_TAGS for value in column.values):
                continue
            if not _is_foreign(column) and (holds_tags(column) or _holds_bare_labels(column)):
                counts[f"column {name} span"] += self._entity_count(column)
            elif column.field.key or _is_foreign(column) or _names_annotation(column, layout):
                counts[f"column {name} annotation"] += int(np.count_nonzero(column.is_filled))
        return counts

    def _entity_count(self, column: Column) -> int:
        rows = np.flatnonzero(column.is_filled)
        sentences = self._table.sentences
        own_sentences = sentences[sentences >= column.rows.start] - column.rows.start
        tagging = Tagging(
            rows, column.codes[rows], column.values, breaks=own_sentences, files=ints([0])
        )
        return len(tagging.first) + len(tagging.bad_rows)


def _is_spacing(column: Column) -> bool:
    return all(value in NO_VALUES or _SPACING.search(value) for value in column.values)


def _is_foreign(column: Column) -> bool:
    """Whether a column is in a notation that is not read. A lemma may look so by chance."""
    values = [value for value in column.values if value not in NO_VALUES]
    return sum(map(is_foreign_notation, values)) > _LEAST_FOREIGN * len(values)


def _holds_bare_labels(column: Column) -> bool:
    if "O" not in column.values:
        return False
    outside = np.count_nonzero(column.codes == column.values.index("O"))
    return bool(outside >= _LEAST_OUTSIDE * len(column.codes))


def _names_annotation(column: Column, layout: Layout) -> bool:
    """Whether a column's heading or values show entities or links."""
    headed = layout.sample.headed(headings.MAIN_ENTITY, headings.ENTITY, headings.LINK)
    identifiers = sum(1 for value in column.values if _IDENTIFIER.fullmatch(value))
    values = sum(value not in NO_VALUES for value in column.values)
    return column.field.column in headed or identifiers > values / 2


def _keys_about_entities(column: Column, layout: Layout) -> Iterator[Column]:
    """The keys that are not read, and hold tags, links or entities in another notation."""
    values_by_key: dict[str, dict[int, str]] = defaultdict(dict)
    for code, cell in enumerate(column.values):
        for item in features.items_of(cell):
            key, _, value = item.partition("=")
            if is_tag(item):  # it has no key
                values_by_key[layout.name_of(column.field)][code] = item
            elif value:
                values_by_key[key][code] = value
    for key, by_code in values_by_key.items():
        field = column.field._replace(key=key)
        is_named = features.names_entities(key) or headings.LINK.fullmatch(headings.plain(key))
        if field not in layout.tags and (is_named or features.are_tags(key, [*by_code.values()])):
            values = [by_code.get(code, "") for code in range(len(column.values))]
            yield column._replace(field=field, values=values)
