"""The way back into a list of mentions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from normalizer.formats.standoff.biocreative.lines import MENTION, WITHOUT_SPACES
from normalizer.formats.standoff.origin import Revision, StandoffOrigin
from normalizer.model.arrays import Ints, piece_of
from normalizer.model.errors import AnnonormError
from normalizer.model.spans import Spans
from normalizer.model.splice import Edit


@dataclass(eq=False, kw_only=True)
class BiocreativeOrigin(StandoffOrigin):
    """Each span has a line of its own, anywhere in the list that goes with its sentence."""

    ids: Sequence[str | None]
    list_files: Sequence[int | None]  # of each sentence
    stored_mentions: Sequence[str]  # as listed; empty where a line has none
    run: int | None  # the file whose sentences are the reference's

    def __post_init__(self) -> None:
        self.countings = dict.fromkeys(range(len(self.ids)), WITHOUT_SPACES)

    def locate(self, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        """A run holds no text, so its own start stands for any range."""
        if self.run is None:
            return super().locate(starts, ends)
        in_text, in_source = self.pieces
        anchors = in_source[piece_of(in_text, starts)]
        return anchors, anchors

    def revise_line(self, line: str, revision: Revision) -> str:
        """The new offsets, and the new mention if the line has one."""
        old = MENTION.fullmatch(line)
        assert old is not None
        start = f"{line[: old.start('start')]}{revision.start} {revision.end}"
        stored = self.stored_mentions[revision.listed]
        if not stored.strip():
            return start + line[old.end("end") :]
        return f"{start}|{revision.mention}{old['rest'].removeprefix(stored)}"

    def declare(self, spans: list[list[Revision]]) -> Iterator[Edit]:
        """Write each list anew."""
        lines = self._lines(chain.from_iterable(spans))
        for file in sorted({file for file in self.list_files if file is not None}):
            content = "".join(lines[file]).encode()
            yield self.source.starts.item(file), self.source.ends.item(file), content

    def additions(self, text: bytes, own: Spans, added: Spans) -> Iterator[Edit]:
        """Put the new lines at the end of their list."""
        revisions = self._revisions(text, added, range(len(added)))
        for file, lines in self._lines(revisions).items():
            end = self.source.ends.item(file)
            is_open = end > self.source.starts[file] and self.source.data[end - 1] not in b"\r\n"
            opening = self._line_end_of(file) if is_open else ""
            yield end, end, "".join([opening, *lines]).encode()

    def _lines(self, spans: Iterable[Revision]) -> dict[int, list[str]]:
        """A whole line for each span, by the file that is to hold it."""
        line_ends = {
            file: self._line_end_of(file) for file in {*self.list_files} if file is not None
        }
        lines = defaultdict(list)
        for span in spans:
            file = self.list_files[span.document]
            if file is None:
                raise AnnonormError(
                    "BioCreative's sentences cannot hold spans themselves. "
                    "Put an empty GENE.eval beside them, which will be filled."
                )
            offsets = f"{span.start} {span.end}"
            lines[file].append(
                f"{self.ids[span.document]}|{offsets}|{span.mention}{line_ends[file]}"
            )
        return lines

    def _line_end_of(self, file: int) -> str:
        return "\r\n" if b"\r\n" in self.source.content(file) else "\n"
