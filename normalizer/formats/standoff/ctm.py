"""NIST's CTM, one timed word a line, with ESTER's `word--type--number` entities."""

import re
from itertools import groupby
from typing import NamedTuple

from normalizer.formats.registry import Reading
from normalizer.formats.speech import is_unscored
from normalizer.formats.standoff.collector import Collector
from normalizer.model.corpus import Corpus
from normalizer.model.source import Source

_LINE = re.compile(r"\s*(\S+)\s+\S+\s+(\d+\.?\d*|\.\d+|\*)\s+(\d+\.?\d*|\.\d+|\*)\s+(\S+)")
_ENTITY = re.compile(r"--([^\W\d](?:[\w.]|-(?!-))*)--(\d+)(?=--|$)")
_NOISE = re.compile(r"\[[^\[\]]*\]")


class _Word(NamedTuple):
    show: str
    text: str
    entities: list[tuple[str, str]]
    start: int  # in the source
    line: tuple[int, int]


def read(source: Source, reading: Reading) -> Corpus:
    collector = Collector()
    for file in range(len(source.files)):
        words = []
        for start, end, line in source.text_lines(file):
            if line.lstrip().startswith(";;"):
                continue
            if not (fields := _LINE.match(line)):
                message = "A word needs a show, a channel, a start, a duration and its text."
                collector.malformed(start, end, message)
                continue
            show, time, duration, word = fields.groups()
            text = _ENTITY.sub("", word) if "--" in word else word
            is_timed = reading.unscored and "*" not in (time, duration)
            if is_timed and is_unscored(reading, show, float(time), float(time) + float(duration)):
                text = ""
            at = start + len(line[: fields.start(4)].encode())
            text = "" if _NOISE.fullmatch(text) else text
            words.append(_Word(show, text, _ENTITY.findall(word), at, (start, end)))
        for show, spoken in groupby(words, lambda word: word.show):
            _add_show(collector, show, list(spoken))
    return collector.corpus(source, extras=("times and noise marks",))


def _add_show(collector: Collector, show: str, words: list[_Word]) -> None:
    anchor = words[0].line[0]
    words = [word for word in words if word.text]
    collector.document(show, "".join(f"{word.text} " for word in words), anchor)
    running: dict[tuple[str, str], tuple[int, tuple[int, int]]] = {}
    at = in_bytes = 0
    for word in [*words, None]:
        current = word.entities if word else []
        for entity in [entity for entity in running if entity not in current]:
            start, line = running.pop(entity)
            collector.span(start, at - 1, entity[0], None, line)
        if word:
            for entity in current:
                running.setdefault(entity, (at, word.line))
            collector.piece(in_bytes, word.start)
            at += len(word.text) + 1
            in_bytes += len(word.text.encode()) + 1
