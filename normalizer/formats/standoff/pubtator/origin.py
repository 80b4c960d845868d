"""The way back into PubTator's lines."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from normalizer.formats.standoff.origin import Revision, StandoffOrigin
from normalizer.formats.standoff.pubtator.lines import ANNOTATION, columns_for
from normalizer.model.arrays import Ints, piece_of
from normalizer.model.details import Statement
from normalizer.model.origin import Fences
from normalizer.model.spans import Spans
from normalizer.model.splice import Edit


@dataclass(eq=False, kw_only=True)
class PubtatorOrigin(StandoffOrigin):
    """Each span has a line of its own, after the text of its block.

    A block starts with a title line, and offsets count from there. So the `bounds`, the `countings`
    and the revisions go by block, although an article may have many.
    """

    ids: list[str]  # of each block
    text_ends: list[int]  # where each block's text ends in the source
    relations: Sequence[Statement]
    has_articles_in_blocks: bool

    def statements(self) -> Iterable[Statement]:
        """The relations between identifiers."""
        return self.relations

    def fences(self, spans: Spans, rows: Ints, *, at_end: bool) -> Fences | None:
        """No span can leave its block."""
        if not self.has_articles_in_blocks:
            return None
        block = self._blocks(spans)[rows]
        return Fences(self.bounds[block], self.bounds[block + 1])

    def _blocks(self, spans: Spans) -> Ints:
        if not self.has_articles_in_blocks:
            return spans.document
        return piece_of(self.bounds[:-1], spans.start)

    def _revisions(self, text: bytes, spans: Spans, listed: Sequence[int]) -> list[Revision]:
        return super()._revisions(text, replace(spans, document=self._blocks(spans)), listed)

    def revise_line(self, line: str, revision: Revision) -> str:
        """The new line, with whatever followed the old one's label."""
        old = ANNOTATION.fullmatch(line)
        assert old is not None
        return _annotation_line(old["article"], revision) + line[old.end("label") :]

    def replacement(self, text: bytes, before: Spans, spans: Spans) -> Iterator[Edit]:
        """Keep the lines of the spans that stay, and put each new one after the span before it."""
        own_rows = _rows_by_range(before.stripped(text))
        own_labels = before.names()
        own_details = before.each_details()
        starts, ends = (column.tolist() for column in self.declarations or ())
        last_ends = self.text_ends.copy()  # of the last line that stays in each block so far

        revisions = self._revisions(text, spans, range(len(spans)))
        for span, *edges in zip(revisions, spans.start.tolist(), spans.end.tolist(), strict=True):
            block = span.document
            rows = own_rows.get(tuple(edges))
            if not rows:
                line = _annotation_line(self.ids[block], span) + columns_for(span.details)
                line_end = self.line_end_at(self.text_ends[block])
                yield last_ends[block], last_ends[block], (line_end + line).encode()
                continue
            row = next((row for row in rows if own_labels[row] == span.label), rows[0])
            rows.remove(row)
            last_ends[block] = ends[row]
            has_same_columns = own_details[row].attributes == span.details.attributes
            if not has_same_columns or own_labels[row] != span.label or row in self.miscounted:
                line = self.source.data[starts[row] : ends[row]].decode()
                yield starts[row], ends[row], self._updated(line, row, span, has_same_columns)

        for rows in own_rows.values():
            for row in rows:
                has_crlf = self.source.data.endswith(b"\r\n", 0, starts[row])
                yield starts[row] - (2 if has_crlf else 1), ends[row], b""

    def additions(self, text: bytes, own: Spans, added: Spans) -> Iterator[Edit]:
        """Put each new line after that of the span before it, or else after the block's text."""
        _, ends = self.locate_spans(own, np.arange(len(own)))
        own_blocks = self._blocks(own)
        previous_rows = piece_of(own.start, added.start).tolist()
        revisions = self._revisions(text, added, range(len(added)))
        for span, previous in zip(revisions, previous_rows, strict=True):
            block = span.document
            text_end = self.text_ends[block]
            at = (
                ends.item(previous) if previous >= 0 and own_blocks[previous] == block else text_end
            )
            line = _annotation_line(self.ids[block], span) + columns_for(span.details)
            yield at, at, (self.line_end_at(text_end) + line).encode()

    def _updated(self, line: str, row: int, span: Revision, has_same_columns: bool) -> bytes:
        """A line whose range stays, with a span's label and details."""
        old = ANNOTATION.fullmatch(line)
        assert old is not None
        columns = line[old.end("label") :] if has_same_columns else columns_for(span.details)
        if row in self.miscounted:
            return (_annotation_line(old["article"], span) + columns).encode()
        return (line[: old.start("label")] + span.label + columns).encode()


def _annotation_line(article: str, span: Revision) -> str:
    mention = span.mention.replace("\t", " ")
    return f"{article}\t{span.start}\t{span.end}\t{mention}\t{span.label}"


def _rows_by_range(spans: Spans) -> dict[tuple[int, ...], list[int]]:
    rows: dict[tuple[int, ...], list[int]] = defaultdict(list)
    for row, edges in enumerate(zip(spans.start.tolist(), spans.end.tolist(), strict=True)):
        rows[edges].append(row)
    return rows
