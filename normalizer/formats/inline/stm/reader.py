"""Reading STM's segments, and the way back into them."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import partial

import numpy as np

from normalizer.formats.format import Reading
from normalizer.formats.inline.markers import InlineOrigin, is_blank
from normalizer.formats.inline.reordering import read_reordered
from normalizer.formats.inline.stm.alternations import AlternationError, Extent, read_alternations
from normalizer.formats.speech import (
    Channel,
    alternation_notes,
    count_alternatives,
    document_ids,
    is_unscored,
)
from normalizer.model.alternations import Alternation, Variant
from normalizer.model.arrays import Bools, Ints, ints, piece_of
from normalizer.model.corpus import Corpus
from normalizer.model.findings import Fault
from normalizer.model.source import Source
from normalizer.model.spans import Spans, encode_labels
from normalizer.model.splice import Edit, Splice

_HEADER = re.compile(
    rb"""
    \s* (?P<show>\S+) \s+ (?P<channel>\S+) \s+ \S+  # then the speaker
    \s+ (?P<start>\d+\.?\d*|\.\d+) \s+ (?P<end>\d+\.?\d*|\.\d+)
    (?: \s+ <[^<>]*> )? (?: \s+ | $ )
    """,
    re.VERBOSE,
)
_BRACKET = re.compile(
    rb"""
    [\[\]]  # a pattern that starts with one set is found several times as fast
    (?: (?<=\])
      | (?P<label>[^\s\[\]]*+) (?: (?P<rest>[^\[\]]*+\]) | [ \t] | $ )  # rest: up to its partner
    )
    """,
    re.VERBOSE,
)
_IGNORED = re.compile(rb"\[?ignore_time_segment_in_scoring\]?\s*$", re.IGNORECASE)


@dataclass(eq=False, kw_only=True)
class _StmOrigin(InlineOrigin):
    beyond_spans: Counter[str]

    def annotations_beyond_spans(self) -> Counter[str]:
        return +self.beyond_spans

    def can_cut(self, text: bytes, positions: Ints, *, at_end: bool) -> Bools:
        """Words are the tokens of a transcript."""
        return is_blank(text, positions if at_end else positions - 1)


def read_stm(source: Source, reading: Reading) -> Corpus:
    """The documents of some files."""
    transcript = _Transcript(source, reading)
    for file in range(len(source.files)):
        transcript.read_file(file)
    if transcript.has_channels_in_turns:
        lines = piece_of(source.lines.start, transcript.segments_by_channel())
        return read_reordered(source, lines, partial(read_stm, reading=reading))
    return transcript.finish()


class _Transcript:
    """Gathers what is cut from the source, and which cuts mark entities."""

    def __init__(self, source: Source, reading: Reading) -> None:
        self._source = source
        self._data = source.data
        self._reading = reading
        self._cuts: list[Edit] = []
        self._done = 0  # in the source, up to where all is cut or taken
        self._is_line_open = False  # words were taken, and their line feed is yet to come
        self._ids: list[str | None] = []
        self._anchors: list[int] = []
        self._unscored: dict[str, dict[str, list[tuple[float, float]]]] = defaultdict(dict)
        self._alternations: list[Alternation] = []  # with their ranges in the source
        # The start of each segment, by channel, for each run of lines with one show.
        self._runs: list[dict[str, list[int]]] = []
        self.has_channels_in_turns = False
        self._faults: list[Fault] = []
        self._unclosed: list[tuple[int, str]] = []  # each open bracket's cut and label
        # The entities by column, in the order in which they close.
        self._opening_cuts: list[int] = []
        self._closing_cuts: list[int] = []
        self._labels: list[str] = []
        self._documents: list[int] = []

    def read_file(self, file: int) -> None:
        """Take the segments of the next file. One without any is a document that has no id."""
        channels: list[Channel] = []  # one for each document
        current = None
        for start, end, line in self._source.text_lines(file):
            if line.lstrip().startswith(";;"):
                continue
            header = _HEADER.match(self._data, start, end)
            if not header:
                message = "A segment needs a show, a channel, a speaker, a start and an end."
                self._faults.append(Fault("malformed-line", start, end, message))
                continue
            times = float(header["start"]), float(header["end"])
            if header.group("show", "channel") != current:
                current = header.group("show", "channel")
                channel = Channel(header["show"].decode(), header["channel"].decode().upper())
                segment_starts = self._turn_to(channel, channels, start)
                unscored_times = channel.unscored_times(self._reading)
            segment_starts.append(start)
            if _IGNORED.match(self._data, header.end(), end):
                self._unscored[channel.show][channel.name].append(times)
            elif not (unscored_times and is_unscored(unscored_times, *times)):
                self._end_line(start)
                self._cuts.append((start, header.end(), b""))
                self._read_segment(header.end(), end, line)
        self._ids += document_ids(channels, self._reading)
        if not channels:
            self._begin_document(int(self._source.starts[file]))
            self._ids.append(None)

    def segments_by_channel(self) -> Ints:
        """The start of each segment, with those of each channel of a show brought together."""
        return ints(start for run in self._runs for starts in run.values() for start in starts)

    def finish(self) -> Corpus:
        """The corpus of all that was read."""
        self._end_document()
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
            beyond_spans=count_alternatives(self._alternations),
        )
        return Corpus(
            text=text,
            bounds=np.append(cuts.forward(anchors), len(text)),
            ids=self._ids,
            anchors=anchors,
            spans=spans,
            origin=origin,
            unscored=dict(self._unscored),
            alternations=_in_text(self._alternations, cuts),
            faults=self._faults,
            notes=alternation_notes(self._alternations),
        )

    def _turn_to(self, channel: Channel, channels: list[Channel], start: int) -> list[int]:
        """Go on with a channel, after those of the file so far. Gives its list of segments."""
        if not channels or channel.show != channels[-1].show:
            self._runs.append({})
        run = self._runs[-1]
        if not channels or channel != channels[-1]:
            self.has_channels_in_turns |= channel.name in run
            channels.append(channel)
            self._begin_document(start)
            self._unscored[channel.show].setdefault(channel.name, [])
        return run.setdefault(channel.name, [])

    def _begin_document(self, start: int) -> None:
        self._end_document()
        self._end_line(start)  # its line feed belongs to the document before
        self._anchors.append(start)

    def _end_document(self) -> None:
        for cut, label in self._unclosed:
            start, end, _ = self._cuts[cut]
            message = f"[{label} is never closed."
            self._faults.append(Fault("unclosed-element", start, end, message, "Add ' ]'."))
        self._unclosed.clear()

    def _end_line(self, resume: int) -> None:
        """Cut all from the last words to `resume`, and leave a line feed if there were any."""
        if resume > self._done or self._is_line_open:
            self._cuts.append((self._done, resume, b"\n" if self._is_line_open else b""))
        self._done = resume
        self._is_line_open = False

    def _read_segment(self, start: int, end: int, line: str) -> None:
        """Cut all out of a segment's transcript but the words of its main reading."""
        position = start
        if "{" in line or "(" in line:
            for hidden_start, hidden_end in self._hidden_by_alternations(start, end):
                position = self._read_words(position, hidden_start, end)
                if position < hidden_end:  # or else it lies in a noise mark
                    self._cuts.append((max(position, hidden_start), hidden_end, b""))
                    position = hidden_end
        self._read_words(position, end, end)
        self._done = end
        self._is_line_open = True

    def _hidden_by_alternations(self, start: int, end: int) -> list[Extent]:
        try:
            segment = read_alternations(self._data, start, end, self._variant)
        except AlternationError as error:
            self._faults.append(error.fault)
            return []
        self._alternations += segment.alternations
        return segment.hidden

    def _variant(self, position: int, end: int) -> Variant:
        """The words and the labels in a range, of which nothing is cut."""
        words = []
        labels = []
        while mark := _BRACKET.search(self._data, position, end):
            words += self._data[position : mark.start()].split()
            position = mark.end()
            if mark["label"] is not None and not self._is_noise(mark):
                position = mark.end("label")
                labels.append(mark["label"].decode())
        words += self._data[position:end].split()
        return Variant(b" ".join(words).decode(), tuple(labels))

    def _read_words(self, position: int, stop: int, end: int) -> int:
        """Cut the brackets of entities that start before `stop`, and noise marks whole.

        Gives the end of the last cut. `end` is the segment's.
        """
        while mark := _BRACKET.search(self._data, position, end):
            start = mark.start()
            label = mark["label"]
            if label is None and start > position and self._data[start - 1] in b" \t":
                start -= 1  # the space before a closing bracket goes with it
            if start >= stop:
                break
            position = mark.end()
            if label is None:
                self._close_entity(start, position)
            elif not self._is_noise(mark):
                position = min(mark.end("label") + 1, end)  # with the space after the label
                self._unclosed.append((len(self._cuts), label.decode()))
            self._cuts.append((start, position, b""))
        return position

    def _close_entity(self, start: int, end: int) -> None:
        if not self._unclosed:
            self._faults.append(Fault("stray-end-tag", start, end, "']' closes nothing."))
            return
        opening_cut, label = self._unclosed.pop()
        self._opening_cuts.append(opening_cut)
        self._closing_cuts.append(len(self._cuts))
        self._labels.append(label)
        self._documents.append(len(self._anchors) - 1)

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


def _in_text(alternations: list[Alternation], cuts: Splice) -> list[Alternation]:
    starts = cuts.forward(ints(own.start for own in alternations)).tolist()
    ends = cuts.forward(ints(own.end for own in alternations)).tolist()
    ranges = zip(alternations, starts, ends, strict=True)
    return [own._replace(start=start, end=end) for own, start, end in ranges]


def _markers(label: str) -> tuple[str, str]:
    return f"[{label} ", " ]"


def _relabel(marker: str, label: str) -> str:
    return f"[{label} " if marker.startswith("[") else marker
