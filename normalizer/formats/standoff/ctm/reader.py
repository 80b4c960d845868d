"""Reading CTM's timed words, and the entities that they are marked with."""

import re
from collections.abc import Iterable, Sequence

from normalizer.formats.format import Reading
from normalizer.formats.speech import is_unscored
from normalizer.formats.standoff.collector import Collector
from normalizer.formats.standoff.countings import CODE_POINTS, Range
from normalizer.model.corpus import Corpus
from normalizer.model.source import Source

_COMMENT = ";;"
_NO_TIME = "*"
_TIME = r"(\d+\.?\d*|\.\d+|\*)"
_LINE = re.compile(rf"\s*(?!{_COMMENT})(\S+)\s+\S+\s+{_TIME}\s+{_TIME}\s+(\S+)")
_ENTITY = re.compile(r"--([^\W\d](?:[\w.]|-(?!-))*)--(\d+)(?=--|$)")
_NOISE = re.compile(r"\[[^\[\]]*\]")
_MALFORMED = "A word needs a show, a channel, a start, a duration and its text."

_Entity = tuple[str, str]  # a label, and the number that tells it from a neighbour with that label


def read_ctm(source: Source, reading: Reading) -> Corpus:
    """A document for each run of lines with one show, without noise and unscored words."""
    collector = Collector(CODE_POINTS.name)
    for file in range(len(source.files)):
        _read_file(source.text_lines(file), reading, collector)
    return collector.corpus(source, extras=("times and noise marks",))


def _read_file(
    lines: Iterable[tuple[int, int, str]], reading: Reading, collector: Collector
) -> None:
    show: _Show | None = None
    for start, end, line in lines:
        fields = _LINE.match(line)
        if fields is None:
            if not line.lstrip().startswith(_COMMENT):
                collector.add_malformed(start, end, _MALFORMED)
            continue
        name, time, duration, word = fields.groups()
        if show is None or name != show.name:
            if show is not None:
                show.finish()
            show = _Show(name, start, collector)

        entities = _ENTITY.findall(word) if "--" in word else ()
        if entities:
            word = _ENTITY.sub("", word)
        if not word or (word[0] == "[" and _NOISE.fullmatch(word)):
            continue
        if reading.unscored and _is_unscored_word(reading, name, time, duration):
            continue
        show.add_word(word, entities, start, end)
    if show is not None:
        show.finish()


def _is_unscored_word(reading: Reading, show: str, time: str, duration: str) -> bool:
    if _NO_TIME in (time, duration):
        return False
    start = float(time)
    return is_unscored(reading, show, start, start + float(duration))


class _Show:
    """The collector's current document, whose text is its words with a space after each."""

    def __init__(self, name: str, anchor: int, collector: Collector) -> None:
        self.name = name
        self._collector = collector
        self._words: list[str] = []
        self._characters = 0
        self._bytes = 0
        # Where each entity that the last word is part of starts, and the line of its first word.
        self._running: dict[_Entity, tuple[int, Range]] = {}
        self._spans: list[tuple[int, int, str, Range]] = []
        collector.start_document(name, "", anchor)

    def add_word(
        self, word: str, entities: Sequence[_Entity], line_start: int, line_end: int
    ) -> None:
        """Add a word, which starts or continues the given entities and ends all others."""
        if self._running:
            self._end_entities_besides(entities)
        for entity in entities:
            if entity not in self._running:
                self._running[entity] = self._characters, (line_start, line_end)
        self._collector.add_piece(self._bytes, line_start)
        self._words.append(word)
        self._characters += len(word) + 1
        self._bytes += len(word.encode()) + 1

    def _end_entities_besides(self, continued: Sequence[_Entity]) -> None:
        for entity in list(self._running):
            if entity not in continued:
                label, _ = entity
                start, line = self._running.pop(entity)
                self._spans.append((start, self._characters - 1, label, line))

    def finish(self) -> None:
        """Give the collector the text and the spans."""
        self._end_entities_besides(())
        self._collector.add_text(" ".join([*self._words, ""]))
        for start, end, label, line in self._spans:
            self._collector.add_span(start, end, label, None, line)
