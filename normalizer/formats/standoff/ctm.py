"""NIST's CTM, one timed word a line, with ESTER's `word--type--number` entities."""

import re
from collections.abc import Iterator
from itertools import chain, groupby
from operator import itemgetter

from normalizer.formats.format import Format, Reading
from normalizer.formats.head import Head
from normalizer.formats.speech import is_unscored
from normalizer.formats.standoff.collector import Collector
from normalizer.model.corpus import Corpus
from normalizer.model.source import Source

_LINE = re.compile(r"\s*(\S+)\s+\S+\s+(\d+\.?\d*|\.\d+|\*)\s+(\d+\.?\d*|\.\d+|\*)\s+(\S+)")
_ENTITY = re.compile(r"--([^\W\d](?:[\w.]|-(?!-))*)--(\d+)(?=--|$)")
_NOISE = re.compile(r"\[[^\[\]]*\]")


def _read(source: Source, reading: Reading) -> Corpus:
    collector = Collector()
    for file in range(len(source.files)):
        for show, words in groupby(_words(source, file, reading, collector), itemgetter(0)):
            _add_show(collector, show, words)
    return collector.corpus(source, extras=("times and noise marks",))


_Word = tuple[str, str, list[tuple[str, str]], int, int]  # show, text, entities, its line's range


def _words(source: Source, file: int, reading: Reading, collector: Collector) -> Iterator[_Word]:
    """Noise and unscored words come with no text."""
    for start, end, line in source.text_lines(file):
        fields = _LINE.match(line)
        if fields and not fields[1].startswith(";;"):
            show, time, duration, word = fields.groups()
            entities = _ENTITY.findall(word) if "--" in word else []
            text = _ENTITY.sub("", word) if entities else word
            is_timed = reading.unscored and "*" not in (time, duration)
            if (text.startswith("[") and _NOISE.fullmatch(text)) or (
                is_timed and is_unscored(reading, show, float(time), float(time) + float(duration))
            ):
                text = ""
            yield show, text, entities, start, end
        elif not line.lstrip().startswith(";;"):
            message = "A word needs a show, a channel, a start, a duration and its text."
            collector.malformed(start, end, message)


def _add_show(collector: Collector, show: str, words: Iterator[_Word]) -> None:
    first = next(words)
    collector.document(show, "", first[3])
    texts, spans = [], []
    running: dict[tuple[str, str], tuple[int, tuple[int, int]]] = {}
    at = in_bytes = 0
    for _, text, entities, start, end in chain([first], words):
        if not text:
            continue
        if running or entities:
            for entity in [entity for entity in running if entity not in entities]:
                spans.append((entity[0], at - 1, *running.pop(entity)))
            for entity in entities:
                running.setdefault(entity, (at, (start, end)))
        collector.piece(in_bytes, start)
        texts.append(text)
        at += len(text) + 1
        in_bytes += len(text.encode()) + 1
    collector.add_text(" ".join([*texts, ""]))
    spans += [(label, at - 1, *begun) for (label, _), begun in running.items()]
    for label, last, begin, line in spans:
        collector.span(begin, last, label, None, line)


_TIME = r"[ \t]+\d+(?:\.\d*)?"
_FIRST_LINE = re.compile(rf"\S+[ \t]+\w{{1,2}}[ \t]+\d+\.\d+{_TIME}[ \t]+\S+(?:{_TIME})?\s*$")


class Ctm(Format):
    """A recogniser's output. Each run of lines with one show is a document."""

    name = "ctm"
    own_suffixes = (".ctm",)

    def recognises(self, head: Head) -> bool:
        """Whether it starts with a show, a channel, two times, a word and perhaps a confidence."""
        return _FIRST_LINE.match(head.first_line) is not None

    def read(self, source: Source, reading: Reading) -> Corpus:
        """The documents in some files."""
        return _read(source, reading)


FORMAT = Ctm()
