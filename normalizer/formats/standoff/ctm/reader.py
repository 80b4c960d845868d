"""Reading CTM's timed words, and the entities that they are marked with."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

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
from normalizer.formats.standoff.ctm.transcript import Transcript
from normalizer.model.alternations import Alternation
from normalizer.model.corpus import Corpus
from normalizer.model.source import Source

_COMMENT = ";;"
_NO_TIME = "*"
_TIME = r"(\d+\.?\d*|\.\d+|\*)"
_LINE = re.compile(rf"\s*(?!{_COMMENT})(\S+)\s+(\S+)\s+{_TIME}\s+{_TIME}\s+(\S+)")
_ENTITY = re.compile(r"--([^\W\d](?:[\w.]|-(?!-))*)--(\d+)(?=--|$)")
_NOISE = re.compile(r"\[[^\[\]]*\]")
_MALFORMED = "A word needs a show, a channel, a start, a duration and its text."


def read_ctm(source: Source, reading: Reading) -> Corpus:
    """A document for each channel of a show, without noise and unscored words."""
    collector = Collector(CODE_POINTS.name)
    files = [
        _read_file(source.text_lines(file), reading, collector) for file in range(len(source.files))
    ]
    channels: dict[str, dict[str, Times]] = defaultdict(dict)
    for transcripts in files:
        for transcript in transcripts:
            channels[transcript.channel.show][transcript.channel.name] = ()

    documents = []
    for transcripts in files:
        transcripts += _silent_channels(transcripts, channels, reading)
        ids = document_ids([transcript.channel for transcript in transcripts], reading)
        for transcript, id in zip(transcripts, ids, strict=True):
            transcript.give_to(collector, id)
        documents += transcripts
    alternations = list(_alternations(documents))
    corpus = collector.corpus(
        source, extras=("times and noise marks",), beyond_spans=count_alternatives(alternations)
    )
    notes = [*corpus.notes, *alternation_notes(alternations)]
    return replace(corpus, unscored=dict(channels), alternations=alternations, notes=notes)


def _read_file(
    lines: Iterable[tuple[int, int, str]], reading: Reading, collector: Collector
) -> list[Transcript]:
    """A transcript for each channel in each run of lines with one show."""
    transcripts: list[Transcript] = []
    of_this_show: dict[Channel, Transcript] = {}
    current_show = None
    current_channel = None
    for start, end, line in lines:
        fields = _LINE.match(line)
        if fields is None:
            if not line.lstrip().startswith(_COMMENT):
                collector.add_malformed(start, end, _MALFORMED)
            continue
        show, channel_name, time, duration, word = fields.groups()
        if show != current_show or channel_name != current_channel:
            if show != current_show:
                of_this_show.clear()
            current_show = show
            current_channel = channel_name
            channel = Channel(show, channel_name.upper())
            if channel not in of_this_show:
                of_this_show[channel] = Transcript(channel, start)
                transcripts.append(of_this_show[channel])
            transcript = of_this_show[channel]
            unscored_times = channel.unscored_times(reading)

        entities = _ENTITY.findall(word) if "--" in word else ()
        if entities:
            word = _ENTITY.sub("", word)
        if not word or (word[0] == "[" and _NOISE.fullmatch(word)):
            continue
        if unscored_times and _is_unscored_word(unscored_times, time, duration):
            continue
        transcript.take(word, entities, start, end)
    return transcripts


def _is_unscored_word(unscored_times: Times, time: str, duration: str) -> bool:
    if _NO_TIME in (time, duration):
        return False
    start = float(time)
    return is_unscored(unscored_times, start, start + float(duration))


def _silent_channels(
    transcripts: Sequence[Transcript], channels: dict[str, dict[str, Times]], reading: Reading
) -> list[Transcript]:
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
                silent.append(Transcript(Channel(show, name), transcripts[-1].anchor))
    return silent


def _alternations(documents: Sequence[Transcript]) -> Iterator[Alternation]:
    """Those of all documents, with their ranges in the corpus's text."""
    offset = 0
    for document in documents:
        for own in document.alternations:
            yield own._replace(start=offset + own.start, end=offset + own.end)
        offset += document.size
