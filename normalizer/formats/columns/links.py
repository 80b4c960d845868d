"""Link columns, such as HIPE's NEL-LIT. A link belongs to an entity, and goes where that goes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from normalizer.formats.columns import headings
from normalizer.formats.columns.layers import Layer, NewCells
from normalizer.formats.columns.layout import Layout
from normalizer.formats.columns.other_columns import NO_VALUES, Column, holds_links, read_columns
from normalizer.formats.columns.rows import ABSENT
from normalizer.formats.columns.table import Table
from normalizer.formats.columns.tags import is_tag
from normalizer.model.arrays import Ints, changes, distinct, piece_of, ranges
from normalizer.model.details import NO_DETAILS, Attribute, DeferredDetails, Details

_NO_LINK = "_"


class PlacedEntity(NamedTuple):
    """The rows of an entity, and the layer in which it is written."""

    layer: int
    rows: range


class _LinkColumn(NamedTuple):
    name: str
    column: Column
    layer: int  # whose entities it describes
    no_link: str  # what it holds for other tokens

    def value_at(self, row: int) -> str:
        return self.column.values[int(self.column.codes[row - self.column.rows.start])]

    def is_free(self, row: int, new_cells: NewCells) -> bool:
        cell = self.column.cells.range_of(row - self.column.rows.start)
        return new_cells.get(cell, self.value_at(row)) in NO_VALUES

    def fill(self, rows: Iterable[int], value: str, new_cells: NewCells) -> None:
        for row in rows:
            cell = self.column.cells.range_of(row - self.column.rows.start)
            if cell != ABSENT:
                new_cells[cell] = value


class _Link(NamedTuple):
    """An entity's value in a link column, and those of its rows that hold it."""

    column: _LinkColumn
    value: str
    rows: list[int]


class Links(DeferredDetails):
    """The details of the spans that were read. The link columns are read when first needed."""

    def __init__(self, table: Table, layers: Sequence[Layer], order: Ints) -> None:
        """`order` gives each span's place among the entities of all layers, laid end to end."""
        self._table = table
        self._layers = layers
        self._order = order

    def __len__(self) -> int:
        return len(self._order)

    def build(self, code: int) -> Details:
        """The links of one span, as identifiers that are named after their columns."""
        if code not in self._links:
            return NO_DETAILS
        links = self._links[code]
        attributes = (Attribute("identifier", link.column.name, link.value) for link in links)
        return Details(attributes=tuple(attributes))

    @cached_property
    def _columns(self) -> list[_LinkColumn]:
        table = self._table
        candidates = list(read_columns(table, [candidate_columns(each) for each in table.layouts]))
        if not candidates:
            return []
        entity_rows = distinct(np.concatenate([_rows_in_entities(each) for each in self._layers]))
        columns = []
        for column in candidates:
            layout = table.layouts[column.file]
            layer = _layer_described(layout, column.field.column)
            if layer is not None and holds_links(column, layout, entity_rows):
                no_link = next((value for value in NO_VALUES if value in column.values), _NO_LINK)
                columns.append(_LinkColumn(layout.name_of(column.field), column, layer, no_link))
        return columns

    @cached_property
    def _links(self) -> dict[int, list[_Link]]:
        """The links of each span that has any. Its link in a column is its first value there."""
        links = defaultdict(list)
        span_of_entity = np.argsort(self._order)
        for link_column in self._columns:
            column = link_column.column
            tagging = self._layers[link_column.layer].tagging
            if not len(tagging.first):
                continue
            earlier = sum(len(each.tagging.first) for each in self._layers[: link_column.layer])
            rows = np.flatnonzero(column.is_filled) + column.rows.start
            entities = piece_of(tagging.first, rows)
            is_inside = (entities >= 0) & (rows <= tagging.last[entities])
            is_first = changes(entities[is_inside])
            firsts = zip(rows[is_inside][is_first], entities[is_inside][is_first], strict=True)
            for first, entity in firsts:
                value = link_column.value_at(first)
                rest = range(first, tagging.last[entity] + 1)
                own = [row for row in rest if link_column.value_at(row) == value]
                links[int(span_of_entity[earlier + entity])].append(_Link(link_column, value, own))
        return dict(links)

    def columns_of(self, file: int) -> set[int]:
        """The link columns of a file."""
        return {each.column.field.column for each in self._columns_by_file[file]}

    @cached_property
    def _columns_by_file(self) -> dict[int, list[_LinkColumn]]:
        by_file = defaultdict(list)
        for each in self._columns:
            by_file[each.column.file].append(each)
        return by_file

    def stray_counts(self) -> Counter[str]:
        """How many cells of each link column hold a value that is no span's."""
        counts = Counter[str]()
        for each in self._columns:
            counts[f"column {each.name} annotation"] += int(each.column.is_filled.sum())
        for links in self._links.values():
            for link in links:
                counts[f"column {link.column.name} annotation"] -= len(link.rows)
        return counts

    def erase(self, spans: Iterable[int], new_cells: NewCells) -> None:
        """Add the cells that take some spans' links away."""
        for span in spans:
            for link in self._links.get(span, ()):
                link.column.fill(link.rows, link.column.no_link, new_cells)

    def move(self, span: int, old: range, new: range, new_cells: NewCells) -> None:
        """Add the cells that put a span's erased links on its new rows, or on their first."""
        for link in self._links.get(span, ()):
            is_on_first_alone = len(old) > 1 and link.rows == [old.start]
            rows = new[:1] if is_on_first_alone else new
            free = [row for row in rows if link.column.is_free(row, new_cells)]
            link.column.fill(free or rows, link.value, new_cells)

    def write(self, entity: PlacedEntity, details: Details, new_cells: NewCells) -> None:
        """Add the cells that give a new entity those of its identifiers that have a column."""
        values = {attribute.name: str(attribute.value) for attribute in details.attributes}
        for column in self._columns_by_file[self._table.file_of(entity.rows.start)]:
            if column.layer == entity.layer and column.name in values:
                column.fill(entity.rows, values[column.name], new_cells)


def candidate_columns(layout: Layout) -> list[int]:
    """The columns that may hold links: by their heading, or as the first rows leave them empty."""
    if not layout.tags:
        return []
    sample = layout.sample
    headed = sample.headed(headings.LINK)
    tag = layout.tags[0].column
    outside_rows = [row for row in sample.rows if row[tag] == "O" or not is_tag(row[tag])]
    return [
        column
        for column in layout.other_columns
        if column != layout.features
        and (column in headed or _is_sparse(sample.cells(column), outside_rows, column))
    ]


def _is_sparse(cells: Sequence[str], outside_rows: Sequence[list[str]], column: int) -> bool:
    if "O" in cells:
        return False  # another layer of tags
    return not outside_rows or any(row[column] in NO_VALUES for row in outside_rows)


def _rows_in_entities(layer: Layer) -> Ints:
    tagging = layer.tagging
    return ranges(tagging.first, tagging.last - tagging.first + 1)


def _layer_described(layout: Layout, column: int) -> int | None:
    """The layer to which a link column belongs, or None if that layer is not read.

    Its heading may end as a tag column's does, as NEL-METO goes with NE-COARSE-METO.
    """
    plain = layout.sample.headings
    if not plain or " " not in plain[column]:
        return 0
    _, _, ending = plain[column].rpartition(" ")
    read = [field.column for field in layout.tags]
    earlier = sorted(other for other in (*read, *layout.other_columns) if other < column)
    owners = [other for other in earlier if plain[other].endswith(f" {ending}")]
    if not owners:
        return 0
    return read.index(owners[0]) if owners[0] in read else None
