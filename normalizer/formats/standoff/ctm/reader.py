"""From CTM's timed words to a corpus."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from normalizer.formats.format import Reading
from normalizer.formats.speech import (
    Channel,
    Times,
    alternation_notes,
    count_alternatives,
    document_ids,
    is_unscored,
)
from normalizer.formats.standoff.collector import Collector
from normalizer.formats.standoff.countings import CODE_POINTS
from normalizer.formats.standoff.ctm.alternations import MainReading
from normalizer.formats.standoff.ctm.lines import (
    CHANNEL,
    DURATION,
    NO_TIME,
    SHOW,
    START,
    Lines,
    lines_of,
)
from normalizer.formats.standoff.ctm.words import Words
from normalizer.model import utf8
from normalizer.model.arrays import Bools, Ints, changes, ints, offsets
from normalizer.model.corpus import Corpus
from normalizer.model.source import Source

_NOISE = re.compile(r"(?:\[[^\[\]]*\])?")  # or nothing but the marks of entities

_Channels = dict[str, dict[str, Times]]  # by show


class _Transcript(NamedTuple):
    """One channel in a run of lines with one show, which is a document."""

    channel: Channel
    anchor: int


def read_ctm(source: Source, reading: Reading) -> Corpus:
    """A document for each channel of a show, without noise and unscored words."""
    lines, faults = lines_of(source)
    files, anchors = _transcripts_by_file(source, lines)
    channels: _Channels = defaultdict(dict)
    for show, name in (own.channel for own in chain.from_iterable(files)):
        channels[show][name] = ()
    ids = []
    for own in files:
        own += _silent_channels(own, channels, reading)
        ids += document_ids([transcript.channel for transcript in own], reading)
    transcripts = list(chain.from_iterable(files))

    # A silent channel shares its anchor with a transcript before it.
    numbers = np.searchsorted(ints(own.anchor for own in transcripts), anchors)
    words = Words.of(lines, numbers)[np.argsort(numbers, kind="stable")]
    words = words[(words.measured(_is_noise) == 0) & _are_scored(words, transcripts, reading)]
    main = MainReading(words)
    positions = offsets(words.measured(_bytes_with_space) * main.is_text)
    alternations = [
        own._replace(start=positions.item(own.start), end=positions.item(own.end))
        for own in main.alternations
    ]

    collector = Collector(CODE_POINTS.name)
    collector.faults += faults + main.faults
    _collect(words[main.is_text], transcripts, ids, collector)
    corpus = collector.corpus(
        source, extras=("times and noise marks",), beyond_spans=count_alternatives(alternations)
    )
    notes = [*corpus.notes, *alternation_notes(alternations)]
    return replace(corpus, unscored=dict(channels), alternations=alternations, notes=notes)


def _transcripts_by_file(source: Source, lines: Lines) -> tuple[list[list[_Transcript]], Ints]:
    """Also gives, for each line, the anchor of its transcript."""
    show_starts, _ = lines.field(SHOW)
    _, channel_ends = lines.field(CHANNEL)
    spelling, _ = utf8.intern(source.data, show_starts, channel_ends)
    file_of_line = source.file_of(lines.start)
    first_rows = np.flatnonzero(changes(spelling) | changes(file_of_line))
    turns = lines.rows(first_rows)
    columns = file_of_line[first_rows].tolist(), turns.texts(SHOW), turns.texts(CHANNEL)

    files: list[list[_Transcript]] = [[] for _ in source.files]
    anchors = []
    of_this_show: dict[Channel, int] = {}
    current = None
    for start, file, show, name in zip(turns.start.tolist(), *columns, strict=True):
        if (file, show) != current:
            of_this_show.clear()
        current = file, show
        channel = Channel(show, name.upper())
        if channel not in of_this_show:
            of_this_show[channel] = start
            files[file].append(_Transcript(channel, start))
        anchors.append(of_this_show[channel])
    return files, np.repeat(ints(anchors), np.diff(first_rows, append=len(lines.start)))


def _silent_channels(
    transcripts: Sequence[_Transcript], channels: _Channels, reading: Reading
) -> list[_Transcript]:
    """The reference's other channels of a file's shows, which join the known `channels`.

    A channel in which no word was heard has no line, and yet is not missing.
    """
    silent = []
    for show in dict.fromkeys(transcript.channel.show for transcript in transcripts):
        in_reference = reading.unscored.get(show, {})
        if len(in_reference) == 1:
            continue
        for name in in_reference:
            if name not in channels[show]:
                channels[show][name] = ()
                silent.append(_Transcript(Channel(show, name), transcripts[-1].anchor))
    return silent


def _are_scored(words: Words, transcripts: Sequence[_Transcript], reading: Reading) -> Bools:
    is_scored = np.ones(len(words.text), bool)
    for transcript, rows in zip(transcripts, _shares(words.transcript, transcripts), strict=True):
        if unscored_times := transcript.channel.unscored_times(reading):
            lines = words.lines.rows(rows)
            timings = zip(lines.texts(START), lines.texts(DURATION), strict=True)
            is_scored[rows] = [not _is_unscored_word(unscored_times, *own) for own in timings]
    return is_scored


def _is_unscored_word(unscored_times: Times, time: str, duration: str) -> bool:
    if NO_TIME in (time, duration):
        return False
    start = float(time)
    return is_unscored(unscored_times, start, start + float(duration))


def _collect(
    words: Words, transcripts: Sequence[_Transcript], ids: Sequence[str], collector: Collector
) -> None:
    """A document's text is its words, with a space after each."""
    texts = np.array([f"{text} " for text in words.texts], object)[words.text].tolist()
    in_bytes = offsets(words.measured(_bytes_with_space))
    in_characters = offsets(words.measured(len) + 1)
    first, last, labels = words.runs()
    owners = words.transcript[first]
    document_starts = in_characters[np.searchsorted(words.transcript, owners)]
    starts = (in_characters[first] - document_starts).tolist()
    ends = (in_characters[last + 1] - 1 - document_starts).tolist()
    declared = words.lines.rows(first)
    places = zip(declared.start.tolist(), declared.end.tolist(), strict=True)
    spans = list(zip(starts, ends, labels, places, strict=True))

    shares = _shares(words.transcript, transcripts), _shares(owners, transcripts)
    for transcript, id, rows, own in zip(transcripts, ids, *shares, strict=True):
        collector.start_document(id, "".join(texts[rows]), transcript.anchor)
        collector.add_pieces(in_bytes[rows] - in_bytes[rows.start], words.lines.start[rows])
        for start, end, label, place in spans[own]:
            collector.add_span(start, end, label, None, place)


def _shares(owners: Ints, transcripts: Sequence[_Transcript]) -> Iterator[slice]:
    """Each transcript's share of some items, given their transcripts in ascending order."""
    bounds = np.searchsorted(owners, np.arange(len(transcripts) + 1)).tolist()
    return (slice(first, stop) for first, stop in pairwise(bounds))


def _is_noise(word: str) -> bool:
    return _NOISE.fullmatch(word) is not None


def _bytes_with_space(word: str) -> int:
    return len(word.encode()) + 1
