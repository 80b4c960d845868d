"""The way back into column files: only the cells of the tag column are rewritten."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from normalizer.formats.columns.rows import Rows
from normalizer.formats.columns.tagging import Entities, Tagging
from normalizer.model.arrays import Bools, Ints, among, ints, piece_of
from normalizer.model.corpus import Tokens
from normalizer.model.origin import Fences, Origin
from normalizer.model.spans import Spans
from normalizer.model.splice import Edit


@dataclass(eq=False, kw_only=True)
class ColumnOrigin(Origin):
    """Ties each token of the text to its row in the source."""

    rows: Rows
    tokens: Tokens
    tagging: Tagging
    sentences: Ints  # the first row of each, and the number of rows

    def locate(self, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        """The source range of the token in which each range of the text starts."""
        if not len(self.tokens.start):
            return np.zeros_like(starts), np.zeros_like(ends)
        row = np.maximum(self._row_at(starts), 0)
        token_start = self.rows.token_start[row].astype(np.int64)
        token_end = self.rows.token_end[row].astype(np.int64)
        return token_start, token_end

    def locate_spans(self, spans: Spans, rows: Ints) -> tuple[Ints, Ints]:
        """The source range of the line on which each of the given spans starts."""
        line = self.rows.line[self._row_at(spans.start[rows])]
        lines = self.source.lines
        return lines.start[line].astype(np.int64), lines.end[line].astype(np.int64)

    def fences(self, spans: Spans, rows: Ints, *, at_end: bool) -> Fences:
        """The edges of the sentence that holds each of the given spans."""
        sentence = piece_of(self.sentences, self._row_at(spans.start[rows]))
        first_row = self.sentences[sentence]
        last_row = self.sentences[sentence + 1] - 1
        return Fences(self.tokens.start[first_row], self.tokens.end[last_row])

    def can_cut(self, text: bytes, positions: Ints, *, at_end: bool) -> Bools:
        """Whether a token starts at each position or, with `at_end`, ends there."""
        return among(positions, self.tokens.end if at_end else self.tokens.start)

    def edits(self, text: bytes, before: Spans, after: Spans) -> Iterable[Edit]:
        """The new tags of the spans that changed, and of any neighbour that this affects."""
        changed = np.flatnonzero(after.differs_from(before))
        return self._tag_edits(self.tagging.retag(self._entities(after), changed))

    def replacement(self, text: bytes, before: Spans, spans: Spans) -> Iterable[Edit]:
        """The tags that put wholly other spans in place of the files' own."""
        return self._tag_edits(self.tagging.replace(self._entities(spans)))

    def _row_at(self, positions: Ints) -> Ints:
        return piece_of(self.tokens.start, positions)

    def _entities(self, spans: Spans) -> Entities:
        return Entities(
            first=self._row_at(spans.start),
            last=self._row_at(spans.end - 1),
            label=spans.label,
            labels=spans.labels,
        )

    def _tag_edits(self, tags: dict[int, str]) -> Iterable[Edit]:
        rows = ints(tags)
        starts = self.rows.tag_start[rows].tolist()
        ends = self.rows.tag_end[rows].tolist()
        return zip(starts, ends, map(str.encode, tags.values()), strict=True)
