"""NIST's STM transcripts, with ESTER's `[pers.hum Jean Durand ]` entities."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from normalizer.formats.format import Format, Reading
from normalizer.formats.head import Head
from normalizer.formats.inline.markers import InlineOrigin, is_blank
from normalizer.formats.speech import is_unscored
from normalizer.model.arrays import Bools, Ints, ints
from normalizer.model.corpus import Corpus
from normalizer.model.findings import Fault
from normalizer.model.source import Source
from normalizer.model.spans import Spans, encode_labels
from normalizer.model.splice import Edit, Splice

_TIME = r"[ \t]+\d+(?:\.\d*)?"
_FIRST_LINE = re.compile(rf"\S+[ \t]+\w{{1,2}}[ \t]+\S+{_TIME}{_TIME}[ \t]+<[^>]*>")
_HEADER = re.compile(
    rb"\s*(\S+)\s+\S+\s+\S+\s+(\d+\.?\d*|\.\d+)\s+(\d+\.?\d*|\.\d+)(?:\s+<[^<>]*>)?(?:\s+|$)"
)
_BRACKET = re.compile(rb"\[([^\s\[\]]*)(?:(?P<noise>[^\[\]]*\])|[ \t]|$)|[ \t]?\]")
_IGNORED = re.compile(rb"\[?ignore_time_segment_in_scoring\]?\s*$", re.IGNORECASE)


class StmFormat(Format):
    """A line for each segment of speech. Each show is a document."""

    name = "stm"
    own_suffixes = (".stm",)
    is_editable = True

    def recognises(self, head: Head) -> bool:
        """Whether the first line has a show, a channel, a speaker, two times and `<labels>`."""
        return _FIRST_LINE.match(head.first_line) is not None

    def read(self, source: Source, reading: Reading) -> Corpus:
        """The shows of some files, without the segments that are not scored."""
        return _read(source, reading)


FORMAT = StmFormat()


class StmOrigin(InlineOrigin):
    def can_cut(self, text: bytes, positions: Ints, *, at_end: bool) -> Bools:
        """Words are the tokens of a transcript."""
        return is_blank(text, positions if at_end else positions - 1)


@dataclass
class _Transcript:
    """What is cut from the source, and which cuts mark entities."""

    source: Source
    reading: Reading
    cuts: list[Edit] = field(default_factory=list)
    entities: list[tuple[int, int, str, int]] = field(default_factory=list)
    unclosed: list[tuple[int, str]] = field(default_factory=list)
    shows: list[tuple[str | None, int]] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)

    def begin(self, show: str | None, start: int) -> None:
        self.close_show()
        self.shows.append((show, start))

    def close_show(self) -> None:
        for cut, label in self.unclosed:
            message = f"[{label} is never closed."
            self.faults.append(Fault("unclosed-element", *self.cuts[cut][:2], message, "Add ' ]'."))
        self.unclosed.clear()

    def read_words(self, start: int, end: int) -> None:
        data = self.source.data
        while mark := _BRACKET.search(data, start, end):
            start = mark.end()
            if mark[1] is None and self.unclosed:
                opening, label = self.unclosed.pop()
                self.entities.append((opening, len(self.cuts), label, len(self.shows) - 1))
            elif mark[1] is None:
                self.faults.append(Fault("stray-end-tag", *mark.span(), "']' closes nothing."))
            elif not self._is_noise(mark):
                start = min(mark.end(1) + 1, end)
                self.unclosed.append((len(self.cuts), mark[1].decode()))
            self.cuts.append((mark.start(), start, b""))

    def _is_noise(self, mark: re.Match[bytes]) -> bool:
        """Noise marks use the same brackets: `[rire]`, `[b-]`, `[bruit de bouche]`."""
        rest, label = mark["noise"], mark[1].decode()
        if rest is None:
            return not label
        if rest == b"]" or not label:
            return True
        stands_apart = rest[-2:-1].isspace() and bool(rest[:-1].strip())
        return not (stands_apart or "." in label or self.reading.task.declares(label))


def _read(source: Source, reading: Reading) -> Corpus:
    transcript = _Transcript(source, reading)
    unscored = defaultdict(list)
    done = 0
    for file in range(len(source.files)):
        first_show = len(transcript.shows)
        for start, end, line in source.text_lines(file):
            if line.lstrip().startswith(";;"):
                continue
            header = _HEADER.match(source.data, start, end)
            if not header:
                message = "A segment needs a show, a channel, a speaker, a start and an end."
                transcript.faults.append(Fault("malformed-line", start, end, message))
                continue
            show, times = header[1].decode(), (float(header[2]), float(header[3]))
            if len(transcript.shows) == first_show or transcript.shows[-1][0] != show:
                transcript.begin(show, start)
            if _IGNORED.match(source.data, header.end(), end):
                unscored[show].append(times)
            elif not is_unscored(reading, show, *times):
                split = max(done, start)  # the line end belongs to the show before
                transcript.cuts.append((done, split, b"\n" if done else b""))
                transcript.cuts.append((split, header.end(), b""))
                transcript.read_words(header.end(), end)
                done = end
        if len(transcript.shows) == first_show:
            transcript.begin(None, int(source.bounds[file]))
    transcript.close_show()
    transcript.cuts.append((done, len(source.data), b"\n" if done else b""))
    return _corpus(transcript, dict(unscored))


def _corpus(transcript: _Transcript, unscored: dict[str, list[tuple[float, float]]]) -> Corpus:
    cuts = Splice.of(transcript.cuts)
    text = cuts.apply(transcript.source.data)
    entities = sorted(transcript.entities)
    opening, closing = ints(e[0] for e in entities), ints(e[1] for e in entities)
    label, labels = encode_labels(entity[2] for entity in entities)
    document = ints(entity[3] for entity in entities)
    anchors = ints(start for _, start in transcript.shows)
    return Corpus(
        text=text,
        bounds=np.append(cuts.forward(anchors), len(text)),
        ids=[show for show, _ in transcript.shows],
        anchors=anchors,
        spans=Spans(cuts.new_starts(opening), cuts.new_starts(closing), label, document, labels),
        origin=StmOrigin(
            source=transcript.source,
            cuts=cuts,
            opening=opening,
            closing=closing,
            relabel=_relabel,
            markers=lambda label: (f"[{label} ", " ]"),
            extras=("times, speakers and noise marks",),
        ),
        unscored=unscored,
        faults=transcript.faults,
    )


def _relabel(marker: str, label: str) -> str:
    return f"[{label} " if marker.startswith("[") else marker
