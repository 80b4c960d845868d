"""The way back into column files: only the cells of tags and their links are rewritten."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from normalizer.formats.columns.layers import Layer, NewCells
from normalizer.formats.columns.links import Links, PlacedEntity
from normalizer.formats.columns.other_columns import UnreadAnnotation
from normalizer.formats.columns.stacking import choose_layers, free_layers
from normalizer.formats.columns.table import Table
from normalizer.formats.columns.tagging import Entities
from normalizer.model.arrays import Bools, Ints, among, piece_of
from normalizer.model.corpus import Tokens
from normalizer.model.origin import Fences, Origin
from normalizer.model.spans import DROPPED, Spans
from normalizer.model.splice import Edit


@dataclass(eq=False, kw_only=True)
class ColumnOrigin(Origin):
    """Ties each token of the text to its row in the source."""

    table: Table
    tokens: Tokens
    layers: Sequence[Layer]
    span_layers: Ints  # the layer of each span
    links: Links | None  # None if no column can hold any

    def locate(self, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        """The source range of the token in which each range of the text starts."""
        if not len(self.tokens.start):
            return np.zeros_like(starts), np.zeros_like(ends)
        row = np.maximum(self._row_at(starts), 0)
        token_start = self.table.rows.token.start[row].astype(np.int64)
        token_end = self.table.rows.token.end[row].astype(np.int64)
        return token_start, token_end

    def locate_spans(self, spans: Spans, rows: Ints) -> tuple[Ints, Ints]:
        """The source range of the line on which each of the given spans starts."""
        line = self.table.rows.line[self._row_at(spans.start[rows])]
        lines = self.source.lines
        return lines.start[line].astype(np.int64), lines.end[line].astype(np.int64)

    def fences(self, spans: Spans, rows: Ints, *, at_end: bool) -> Fences:
        """The edges of the sentence that holds each of the given spans."""
        sentence = piece_of(self.table.sentences, self._row_at(spans.start[rows]))
        first_row = self.table.sentences[sentence]
        last_row = self.table.sentences[sentence + 1] - 1
        return Fences(self.tokens.start[first_row], self.tokens.end[last_row])

    def can_cut(self, text: bytes, positions: Ints, *, at_end: bool) -> Bools:
        """Whether a token starts at each position or, with `at_end`, ends there."""
        return among(positions, self.tokens.end if at_end else self.tokens.start)

    def edits(self, text: bytes, before: Spans, after: Spans) -> Iterable[Edit]:
        """The new tags and links of the spans that changed, and of any neighbour affected."""
        is_changed = after.differs_from(before)
        new_cells: NewCells = {}
        for number, layer in enumerate(self.layers):
            own = np.flatnonzero(self.span_layers == number)
            changed = np.flatnonzero(is_changed[own])
            layer.write(layer.tagging.retag(self._entities(after[own]), changed), new_cells)
        if self.links is not None:
            self._move_links(self.links, before, after, new_cells)
        return _edits_of(new_cells)

    def _move_links(self, links: Links, before: Spans, after: Spans, new_cells: NewCells) -> None:
        is_dropped = after.label == DROPPED
        is_moved = (after.start != before.start) | (after.end != before.end)
        links.erase(np.flatnonzero(is_moved | is_dropped).tolist(), new_cells)
        moved = np.flatnonzero(is_moved & ~is_dropped)
        old_rows = self._rows_of(before[moved])
        new_rows = self._rows_of(after[moved])
        for span, old, new in zip(moved.tolist(), old_rows, new_rows, strict=True):
            links.move(span, old, new, new_cells)

    def replacement(self, text: bytes, before: Spans, spans: Spans) -> Iterable[Edit]:
        """The tags and links that put wholly other spans in place of the files' own."""
        spans = spans.in_order()
        span_layers = choose_layers(spans, before, self.span_layers, len(self.layers))
        new_cells: NewCells = {}
        for number, layer in enumerate(self.layers):
            entities = self._entities(spans[span_layers == number])
            layer.write(layer.tagging.replace(entities), new_cells)
        if self.links is not None:
            self.links.erase(range(len(before)), new_cells)
            placed = map(PlacedEntity, span_layers.tolist(), self._rows_of(spans))
            for entity, details in zip(placed, spans.each_details(), strict=True):
                if details.attributes:
                    self.links.write(entity, details, new_cells)
        return _edits_of(new_cells)

    def additions(self, text: bytes, own: Spans, added: Spans) -> Iterable[Edit]:
        """The tags of each new span, in the first layer that has room for it."""
        span_layers = free_layers(added, own, self.span_layers, len(self.layers))
        new_cells: NewCells = {}
        for number, layer in enumerate(self.layers):
            layer.write(layer.tagging.add(self._entities(added[span_layers == number])), new_cells)
        return _edits_of(new_cells)

    def has_usual_shape(self) -> bool:
        """Whether whitespace parts the cells."""
        return not any(layout.dialect.separator.strip() for layout in self.table.layouts)

    def annotations_beyond_spans(self) -> Counter[str]:
        """The entities in the columns that are not read, and the links that are no span's."""
        wanted = []
        for file, layout in enumerate(self.table.layouts):
            linked = set() if self.links is None else self.links.columns_of(file)
            wanted.append([column for column in layout.other_columns if column not in linked])
        counts = UnreadAnnotation(self.table, wanted).counts()
        counts["tagged range or empty node"] = len(self.table.unread_tags)
        if self.links is not None:
            counts += self.links.stray_counts()
        return +counts

    def _row_at(self, positions: Ints) -> Ints:
        return piece_of(self.tokens.start, positions)

    def _entities(self, spans: Spans) -> Entities:
        return Entities(
            first=self._row_at(spans.start),
            last=self._row_at(spans.end - 1),
            label=spans.label,
            labels=spans.labels,
        )

    def _rows_of(self, spans: Spans) -> list[range]:
        entities = self._entities(spans)
        return list(map(range, entities.first.tolist(), (entities.last + 1).tolist()))


def _edits_of(new_cells: NewCells) -> list[Edit]:
    return [(start, end, text.encode()) for (start, end), text in new_cells.items()]
