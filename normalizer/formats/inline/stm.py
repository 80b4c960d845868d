"""NIST's STM transcripts, with ESTER's `[pers.hum Jean Durand ]` entities."""

import re
from collections import defaultdict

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
    rb"""
    \s* (?P<show>\S+) \s+ \S+ \s+ \S+  # then the channel and the speaker
    \s+ (?P<start>\d+\.?\d*|\.\d+) \s+ (?P<end>\d+\.?\d*|\.\d+)
    (?: \s+ <[^<>]*> )? (?: \s+ | $ )
    """,
    re.VERBOSE,
)
_BRACKET = re.compile(
    rb"""
      \[ (?P<label>[^\s\[\]]*) (?: (?P<rest>[^\[\]]*\]) | [ \t] | $ )  # rest: up to its partner
    | [ \t]? \]
    """,
    re.VERBOSE,
)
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


class _StmOrigin(InlineOrigin):
    def can_cut(self, text: bytes, positions: Ints, *, at_end: bool) -> Bools:
        """Words are the tokens of a transcript."""
        return is_blank(text, positions if at_end else positions - 1)


def _read(source: Source, reading: Reading) -> Corpus:
    transcript = _Transcript(source, reading)
    for file in range(len(source.files)):
        transcript.read_file(file)
    return transcript.finish()


class _Transcript:
    """Gathers what is cut from the source, and which cuts mark entities."""

    def __init__(self, source: Source, reading: Reading) -> None:
        self._source = source
        self._data = source.data
        self._reading = reading
        self._cuts: list[Edit] = []
        self._words_end = 0  # in the source, of the last segment that was taken
        self._shows: list[str | None] = []
        self._anchors: list[int] = []
        self._unscored: dict[str, list[tuple[float, float]]] = defaultdict(list)
        self._faults: list[Fault] = []
        self._unclosed: list[tuple[int, str]] = []  # each open bracket's cut and label
        # The entities by column, in the order in which they close.
        self._opening_cuts: list[int] = []
        self._closing_cuts: list[int] = []
        self._labels: list[str] = []
        self._documents: list[int] = []

    def read_file(self, file: int) -> None:
        """Take the segments of the next file. One without any is a show that has no name."""
        current_show = None
        for start, end, line in self._source.text_lines(file):
            if line.lstrip().startswith(";;"):
                continue
            header = _HEADER.match(self._data, start, end)
            if not header:
                message = "A segment needs a show, a channel, a speaker, a start and an end."
                self._faults.append(Fault("malformed-line", start, end, message))
                continue
            show = header["show"].decode()
            times = float(header["start"]), float(header["end"])
            if show != current_show:
                current_show = show
                self._begin_show(show, start)
            if _IGNORED.match(self._data, header.end(), end):
                self._unscored[show].append(times)
            elif not is_unscored(self._reading, show, *times):
                # In two cuts, as the line end belongs to the show before.
                self._end_line(start)
                self._cuts.append((start, header.end(), b""))
                self._read_words(header.end(), end)
        if current_show is None:
            self._begin_show(None, int(self._source.bounds[file]))

    def finish(self) -> Corpus:
        """The corpus of all that was read."""
        self._end_show()
        self._end_line(len(self._data))
        cuts = Splice.of(self._cuts)
        text = cuts.apply(self._data)
        anchors = ints(self._anchors)

        opening = ints(self._opening_cuts)
        order = np.argsort(opening, kind="stable")
        opening = opening[order]
        closing = ints(self._closing_cuts)[order]
        label, labels = encode_labels(self._labels[row] for row in order.tolist())
        spans = Spans(
            start=cuts.new_starts(opening),
            end=cuts.new_starts(closing),
            label=label,
            document=ints(self._documents)[order],
            labels=labels,
        )
        origin = _StmOrigin(
            source=self._source,
            cuts=cuts,
            opening=opening,
            closing=closing,
            relabel=_relabel,
            markers=_markers,
            extras=("times, speakers and noise marks",),
        )
        return Corpus(
            text=text,
            bounds=np.append(cuts.forward(anchors), len(text)),
            ids=self._shows,
            anchors=anchors,
            spans=spans,
            origin=origin,
            unscored=dict(self._unscored),
            faults=self._faults,
        )

    def _begin_show(self, show: str | None, start: int) -> None:
        self._end_show()
        self._shows.append(show)
        self._anchors.append(start)

    def _end_show(self) -> None:
        for cut, label in self._unclosed:
            start, end, _ = self._cuts[cut]
            message = f"[{label} is never closed."
            self._faults.append(Fault("unclosed-element", start, end, message, "Add ' ]'."))
        self._unclosed.clear()

    def _end_line(self, resume: int) -> None:
        """Cut all from the last words to `resume`, and leave a line feed if there were any."""
        self._cuts.append((self._words_end, resume, b"\n" if self._words_end else b""))

    def _read_words(self, position: int, end: int) -> None:
        """Cut the brackets of entities out of a segment's words, and noise marks whole."""
        while mark := _BRACKET.search(self._data, position, end):
            position = mark.end()
            if mark["label"] is None:
                self._close_entity(mark)
            elif not self._is_noise(mark):
                position = min(mark.end("label") + 1, end)  # with the space after the label
                self._unclosed.append((len(self._cuts), mark["label"].decode()))
            self._cuts.append((mark.start(), position, b""))
        self._words_end = end

    def _close_entity(self, mark: re.Match[bytes]) -> None:
        if not self._unclosed:
            self._faults.append(Fault("stray-end-tag", *mark.span(), "']' closes nothing."))
            return
        opening_cut, label = self._unclosed.pop()
        self._opening_cuts.append(opening_cut)
        self._closing_cuts.append(len(self._cuts))
        self._labels.append(label)
        self._documents.append(len(self._shows) - 1)

    def _is_noise(self, mark: re.Match[bytes]) -> bool:
        """Noise marks use the same brackets: `[rire]`, `[b-]`, `[bruit de bouche]`."""
        label = mark["label"].decode()
        if not label:
            return True
        if mark["rest"] is None:
            return False
        words = mark["rest"].removesuffix(b"]")
        if not words:
            return True
        bracket_stands_apart = words[-1:].isspace() and not words.isspace()
        return not (bracket_stands_apart or "." in label or self._reading.task.declares(label))


def _markers(label: str) -> tuple[str, str]:
    return f"[{label} ", " ]"


def _relabel(marker: str, label: str) -> str:
    return f"[{label} " if marker.startswith("[") else marker
