"""The way back into brat's annotation files."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from normalizer.formats.standoff.brat.details import REFERRING_LINE, content_of
from normalizer.formats.standoff.brat.lines import offsets_and_mention, stated_parts, text_bound
from normalizer.formats.standoff.brat.miscounts import in_code_points
from normalizer.formats.standoff.brat.other_lines import (
    LAYOUT,
    FreeIds,
    OtherLine,
    attribute_line,
    id_of,
    link_line,
    stranded,
)
from normalizer.formats.standoff.countings import Range
from normalizer.formats.standoff.offsets import hull
from normalizer.formats.standoff.origin import Revision, StandoffOrigin
from normalizer.model.arrays import Ints, ints
from normalizer.model.details import NO_DETAILS, Details, Link, Statement
from normalizer.model.proposals import NEW
from normalizer.model.spans import DROPPED, Spans
from normalizer.model.splice import Edit


class _Change(NamedTuple):
    """What becomes of one document's entities."""

    document: int
    own: Sequence[Details]  # of those in its files
    staying: Sequence[Details]  # the new details of those that stay, under their own ids
    added: Sequence[Revision]
    entity_file: int | None  # that declares the first of its own


@dataclass(eq=False, kw_only=True)
class BratOrigin(StandoffOrigin):
    """Each span has a line of its own, in one of its document's annotation files."""

    annotation_files: list[range]  # of each document
    counting_bom: frozenset[int]  # documents whose offsets count the byte order mark
    other_lines: Mapping[int, Sequence[OtherLine]]  # by document

    def statements(self) -> Iterator[Statement]:
        """Every line that declares no entity."""
        for document, lines in self.other_lines.items():
            mended = self._mended_offsets(document)
            for line in lines:
                if fields := REFERRING_LINE.match(line.text):
                    yield Statement(document, id_of(line.text), *content_of(fields), line.kind)
                    continue
                fields = text_bound(line.text)
                parts = mended.get(line) or stated_parts(fields["offsets"], self._shift(document))
                yield Statement(document, fields["id"], f"{fields['label']} {parts}", (), line.kind)

    def edits(self, text: bytes, before: Spans, after: Spans) -> list[Edit]:
        """Where a document's offsets are mended, so are those of its triggers and its layout."""
        return [*super().edits(text, before, after), *self._mending(before).values()]

    def revise_line(self, line: str, revision: Revision) -> str:
        """The line with the new label and, if its offsets change, with those and the mention."""
        old = text_bound(line)
        head = line[: old.start("label")] + revision.label
        head += line[old.end("label") : old.start("offsets")]
        shift = self._shift(revision.document)
        if hull(stated_parts(old["offsets"], shift)) == (revision.start, revision.end):
            return head + line[old.start("offsets") :]
        offsets, mention = self._offsets_and_mention(revision)
        if old["mention"] is None:
            return head + offsets
        separator = line[old.end("offsets")]
        return head + offsets + separator + mention

    def replacement(self, text: bytes, before: Spans, spans: Spans) -> list[Edit]:
        """A span with one of the files' ids keeps its line, and so does all that still has a use.

        The lines of other spans and details are added at the files' ends.
        """
        own = before.each_details()
        details = spans.each_details()
        rows = _rows_by_id(before, own, spans, details)
        edits = list(super().edits(text, before, _updated(text, before, spans, rows)))
        line_edits = self._mending(before)
        additions: dict[int, list[str]] = {}

        added = spans[rows == NEW]
        revisions = self._revisions(text, added, range(len(added)))
        staying = [details[index] for index in np.flatnonzero(rows != NEW).tolist()]
        declared_starts, _ = self.locate_spans(before, np.arange(len(before)))
        files = self.source.file_of(declared_starts)
        by_document = (
            self._slices(before.document),
            self._slices(spans.document[rows != NEW]),
            self._slices(added.document),
        )
        for document, (old, kept, new) in enumerate(zip(*by_document, strict=True)):
            entity_file = files.item(old.start) if old.stop > old.start else None
            change = _Change(document, own[old], staying[kept], revisions[new], entity_file)
            self._carry_out(change, line_edits, additions)
        edits += line_edits.values()
        return edits + list(self._appended(additions, edits))

    def additions(self, text: bytes, own: Spans, added: Spans) -> Iterable[Edit]:
        """A line for each new span, at the end of the file that declares the first entity."""
        details = own.each_details()
        declared_starts, _ = self.locate_spans(own, np.arange(len(own)))
        files = self.source.file_of(declared_starts)
        lines: dict[int, list[str]] = {}
        by_document = zip(self._slices(own.document), self._by_document(text, added), strict=True)
        for document, (old, new) in enumerate(by_document):
            if new:
                entity_file = files.item(old.start) if old.stop > old.start else None
                change = _Change(document, details[old], details[old], new, entity_file)
                self._carry_out(change, {}, lines)
        return self._appended(lines, [])

    def _slices(self, documents: Ints) -> list[slice]:
        """The rows of each document, given the document of each row."""
        firsts = np.searchsorted(documents, np.arange(len(self.bounds))).tolist()
        return [slice(first, stop) for first, stop in pairwise(firsts)]

    def _carry_out(
        self, change: _Change, line_edits: dict[OtherLine, Edit], additions: dict[int, list[str]]
    ) -> None:
        """Add a document's new lines, by file, and the removal of those that name what is gone."""
        files = self.annotation_files[change.document]
        others = self.other_lines.get(change.document, ())
        if not files or not (others or change.added or any(map(_has_lines, change.staying))):
            return
        own = {details.id: details for details in reversed(change.own)}
        ids = FreeIds([*filter(None, own), *(id_of(line.text) for line in others)])
        entities = [(str(details.id), details) for details in change.staying]
        entity_file = change.entity_file
        if entity_file is None:  # a file with layout is the given one, and answers go in the last
            entity_file = files[-1] if any(line.kind == LAYOUT for line in others) else files[0]
        for span in change.added:
            id = ids.take("T", span.details.id)
            entities.append((id, span.details))
            offsets, mention = self._offsets_and_mention(span)
            additions.setdefault(entity_file, []).append(f"{id}\t{span.label} {offsets}\t{mention}")

        new_lines = list(filter(None, _detail_lines(entities, own, ids)))
        removed_ids = {id for id in own if id} - {id for id, _ in entities}
        lines = [line.text for line in others] + new_lines
        gone = stranded(lines, removed_ids) if removed_ids else set()
        for number, line in enumerate(others):
            if number in gone:
                line_edits[line] = self._removal(line)
        for number, text in enumerate(new_lines, len(others)):
            if number not in gone:
                additions.setdefault(files[-1], []).append(text)

    def _removal(self, line: OtherLine) -> Edit:
        file_end = self.source.ends[self.source.file_of(ints([line.start]))].item()
        return line.start, min(line.end + len(self.line_end_at(line.end)), file_end), b""

    def _appended(self, lines: Mapping[int, list[str]], edits: Iterable[Edit]) -> Iterator[Edit]:
        """The edits that add lines to some files, beside the given ones."""
        data = self.source.data
        removed_up_to = {end for _, end, inserted in edits if not inserted}
        extents = list(self.source.extents())
        for file, own in lines.items():
            start, end = extents[file]
            line_end = "\r\n" if data.find(b"\r\n", start, end) >= 0 else "\n"
            is_at_line_start = start == end or end in removed_up_to or data.endswith(b"\n", 0, end)
            opening = "" if is_at_line_start else line_end
            yield end, end, (opening + line_end.join(own) + line_end).encode()

    def _shift(self, document: int) -> int:
        return 1 if document in self.counting_bom else 0

    def _offsets_and_mention(self, span: Revision) -> tuple[str, str]:
        shift = self._shift(span.document)
        pieces = [(piece.start + shift, piece.text) for piece in span.pieces()]
        return offsets_and_mention(pieces, span.counting)

    def _mending(self, before: Spans) -> dict[OtherLine, Edit]:
        """The edit of each other line whose offsets are mended with its document's entities'."""
        edits = {}
        for document in set(before.document[list(self.miscounted)].tolist()):
            shift = self._shift(document)
            for line, parts in self._mended_offsets(document).items():
                offsets = ";".join(f"{start + shift} {end + shift}" for start, end in parts)
                first, last = text_bound(line.text).span("offsets")
                mended = line.text[:first] + offsets + line.text[last:]
                edits[line] = line.start, line.end, mended.encode()
        return edits

    def _mended_offsets(self, document: int) -> dict[OtherLine, list[Range]]:
        """The code points of the triggers and the layout, where mentions prove another counting."""
        lines = [line for line in self.other_lines.get(document, ()) if line.is_text_bound]
        if not lines:
            return {}
        files = self.annotation_files[document]
        return in_code_points(lines, self.source, files, self._shift(document))


def _has_lines(details: Details) -> bool:
    return bool(details.attributes or details.links)


def _rows_by_id(
    before: Spans, own: Sequence[Details], spans: Spans, details: Sequence[Details]
) -> Ints:
    """For each span, the row of the files' own that has its id and its fragments, or NEW."""
    rows: dict[object, int] = {}
    for row, (document, each) in enumerate(zip(before.document.tolist(), own, strict=True)):
        rows.setdefault((document, each.id, each.fragments), row)
    wanted = zip(spans.document.tolist(), details, strict=True)
    return ints(rows.pop((document, each.id, each.fragments), NEW) for document, each in wanted)


def _updated(text: bytes, before: Spans, spans: Spans, rows: Ints) -> Spans:
    """The files' own spans, each like the one of `spans` that has its row, or else dropped."""
    staying = spans.renamed(str, first=before.labels)[rows != NEW]
    rows = rows[rows != NEW]
    label = np.full(len(before), DROPPED)
    label[rows] = staying.label
    # Whitespace at an edge is no reason to rewrite a line.
    tight = before.stripped(text)[rows]
    has_moved = (tight.start != staying.start) | (tight.end != staying.end)
    start = before.start.copy()
    end = before.end.copy()
    start[rows[has_moved]] = staying.start[has_moved]
    end[rows[has_moved]] = staying.end[has_moved]
    return replace(before, start=start, end=end, label=label, labels=staying.labels)


def _detail_lines(
    entities: Sequence[tuple[str, Details]], own: Mapping[str | None, Details], ids: FreeIds
) -> Iterator[str | None]:
    """A line for each detail that the files lack, given each entity's id in them."""
    links: dict[Link, None] = {}
    for id, details in entities:
        had = own.get(id, NO_DETAILS)
        for attribute in details.attributes:
            if attribute not in had.attributes:
                yield attribute_line(attribute, id, ids)
        for link in details.links:
            if link not in had.links:
                links[link] = None
    entity_ids = {details.id: id for id, details in entities}
    for link in links:
        yield link_line(link, entity_ids, ids)
