"""The way back into brat's annotation files."""

from collections.abc import Iterable
from dataclasses import dataclass

from normalizer.formats.standoff.brat.lines import (
    TEXT_BOUND,
    entity_lines,
    offsets_and_mention,
    outer_offsets,
)
from normalizer.formats.standoff.origin import Revision, StandoffOrigin
from normalizer.model.splice import Edit


@dataclass(eq=False, kw_only=True)
class BratOrigin(StandoffOrigin):
    """Each span has a line of its own, in one of its document's annotation files."""

    annotation_files: list[range]  # of each document
    counting_bom: frozenset[int]  # documents whose offsets count the byte order mark

    def declare(self, spans: list[list[Revision]]) -> Iterable[Edit]:
        """Put each document's spans in its first annotation file, and empty any others."""
        extents = list(self.source.extents())
        for files, own in zip(self.annotation_files, spans, strict=True):
            lines = entity_lines((span.start, span.label, span.mention) for span in own)
            for file in files:
                start, end = extents[file]
                yield start, end, lines.encode() if file == files.start else b""

    def revise_line(self, line: str, revision: Revision) -> str:
        """The line with the new label and, if the span has moved, new offsets and mention."""
        old = TEXT_BOUND.match(line)
        assert old is not None
        before_label = line[: old.start("label")]
        after_label = line[old.end("label") : old.start("offsets")]
        head = before_label + revision.label + after_label

        start = revision.start
        if revision.document in self.counting_bom:
            start += 1
        if outer_offsets(old["offsets"]) == (start, start + len(revision.mention)):
            return head + line[old.start("offsets") :]
        offsets, mention = offsets_and_mention(start, revision.mention)
        if old["mention"] is None:
            return head + offsets
        separator = line[old.end("offsets")]
        return head + offsets + separator + mention
