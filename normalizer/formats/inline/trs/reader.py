"""Reading Transcriber's text and events."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from normalizer.formats.format import Reading
from normalizer.formats.inline import xml
from normalizer.formats.inline.lexer import CLOSE, Tags, attributes, local_name
from normalizer.formats.inline.nesting import Elements
from normalizer.formats.inline.parting import touch
from normalizer.formats.inline.stripping import Stripped
from normalizer.model import utf8
from normalizer.model.arrays import Ints, distinct, ints
from normalizer.model.corpus import Corpus
from normalizer.model.findings import Fault
from normalizer.model.origin import Origin
from normalizer.model.source import Source
from normalizer.model.spans import Spans, encode_labels
from normalizer.model.splice import Splice

_NEXT_WORD = re.compile(rb"\s*\S*")
_LONGEST_WORD = 256


@dataclass(eq=False, kw_only=True)
class _TrsOrigin(Origin):
    cuts: Splice
    spaces: Splice  # made after the cuts

    def locate(self, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        starts = self.spaces.backward(starts, late=True)
        ends = self.spaces.backward(ends, late=False)
        return self.cuts.backward(starts, late=True), self.cuts.backward(ends, late=False)


class _Event(NamedTuple):
    """An `Event` element of the type "entities"."""

    tag: int
    position: int  # in the text
    file: int
    label: str
    extent: str | None  # what it applies to


class _Entities:
    """The entities that events mark, by column, and the faults of events that lack a partner."""

    def __init__(self, tags: Tags, text: bytes, bounds: Ints) -> None:
        self._tags = tags
        self._text = text
        self._bounds = bounds
        self._begun: dict[tuple[int, str], list[_Event]] = defaultdict(list)  # by file and label
        self.starts: list[int] = []
        self.ends: list[int] = []
        self.labels: list[str] = []
        self.files: list[int] = []
        self.first_tags: list[int] = []
        self.last_tags: list[int] = []
        self.faults: list[Fault] = []

    def take(self, event: _Event) -> None:
        """Note the next event."""
        if event.extent == "begin":
            self._begun[event.file, event.label].append(event)
        elif event.extent != "end":
            self._add(event, event, *self._range_beside(event))
        elif begun := self._begun[event.file, event.label]:
            first = begun.pop()
            self._add(first, event, first.position, event.position)
        else:
            message = f"The entity '{event.label}' ends here, but never began."
            self.faults.append(Fault("stray-end-tag", *self._tags.extent(event.tag), message))

    def finish(self) -> None:
        """Report the entities that are still open."""
        for begun in self._begun.values():
            for event in begun:
                message = f"The entity '{event.label}' begins here, but never ends."
                extent = self._tags.extent(event.tag)
                self.faults.append(Fault("unclosed-element", *extent, message))

    def _add(self, first: _Event, last: _Event, start: int, end: int) -> None:
        self.starts.append(start)
        self.ends.append(end)
        self.labels.append(first.label)
        self.files.append(first.file)
        self.first_tags.append(first.tag)
        self.last_tags.append(last.tag)

    def _range_beside(self, event: _Event) -> tuple[int, int]:
        """A lone event applies to the word after it, the word before it, or none."""
        at = event.position
        if event.extent == "next":
            furthest = min(at + _LONGEST_WORD, self._bounds[event.file + 1])
            return at, at + _first_word_end(self._text[at:furthest])
        if event.extent == "previous":
            furthest = max(at - _LONGEST_WORD, self._bounds[event.file])
            backwards = self._text[furthest:at][::-1]
            return at - _first_word_end(backwards), at
        return at, at


def _foreign_roots(tags: Tags, elements: Elements) -> list[Fault]:
    roots = elements.opening[elements.depth == 0]
    is_transcript = tags.named(lambda name: local_name(name) == "Trans")
    message = "This is no transcript: the root of Transcriber's files is <Trans>."
    hint = "If its entities are elements in the text: --from xml."
    foreign = roots[~is_transcript[roots]].tolist()
    return [Fault("unknown-format", *tags.extent(root), message, hint) for root in foreign]


def read_trs(source: Source, reading: Reading) -> Corpus:
    """The documents of some files."""
    tags, elements, stripped, faults, _ = xml.parse(source, reading.schema)
    faults += _foreign_roots(tags, elements)
    file_starts = stripped.cuts.forward(source.bounds[:-1])
    spaces = _spaces_between_words(tags, stripped, file_starts)
    text = spaces.apply(stripped.text)
    bounds = np.append(spaces.forward(file_starts), len(text))
    entities = _Entities(tags, text, bounds)
    for event in _entity_events(source, tags, stripped, spaces):
        entities.take(event)
    entities.finish()

    label, labels = encode_labels(entities.labels)
    spans = Spans(ints(entities.starts), ints(entities.ends), label, ints(entities.files), labels)
    # Transcriber puts each event on a line of its own: that whitespace is layout, not a boundary.
    spans = spans.stripped(text)
    order = spans.reading_order()
    first_tags = ints(entities.first_tags)[order]
    last_tags = ints(entities.last_tags)[order]
    is_turn = tags.named(lambda name: name == "Turn")
    turns = elements.opening[is_turn[elements.opening]]
    return Corpus(
        text=text,
        bounds=bounds,
        ids=[None] * len(source.files),
        anchors=source.bounds[:-1],
        spans=spans[order],
        origin=_TrsOrigin(
            source=source,
            cuts=stripped.cuts,
            spaces=spaces,
            declarations=(tags.start[first_tags], tags.end[last_tags]),
            extras=("times, speakers and noise marks",),
        ),
        breaks=spaces.forward(stripped.position_of(turns)),
        unit="turn",
        faults=faults + entities.faults,
    )


def _spaces_between_words(tags: Tags, stripped: Stripped, file_starts: Ints) -> Splice:
    """A space wherever a tag alone parts two words. An event may touch a mark, as in `l'`."""
    text = stripped.text
    positions = stripped.position_of(np.arange(len(tags)))
    touching = np.flatnonzero(touch(text, positions))
    positions = positions[touching]
    follows_letter = utf8.characters_pass(text, utf8.character_start(text, positions), str.isalnum)
    is_between_letters = follows_letter & utf8.characters_pass(text, positions, str.isalnum)
    is_event = tags.named(lambda name: name == "Event")[touching]
    places = distinct(positions[is_between_letters | ~is_event])
    places = places[~np.isin(places, file_starts)]
    return Splice.coded(places, places, np.zeros(len(places), np.int64), [b" "])


def _entity_events(
    source: Source, tags: Tags, stripped: Stripped, spaces: Splice
) -> Iterator[_Event]:
    rows = np.flatnonzero(tags.named(lambda name: name == "Event") & (tags.kind != CLOSE))
    spelling, spellings = tags.spellings(source.data, rows)
    attributes_by_spelling = [attributes(tag) for tag in spellings]
    events = zip(
        rows.tolist(),
        spelling.tolist(),
        spaces.forward(stripped.position_of(rows)).tolist(),
        source.file_of(tags.start[rows]).tolist(),
        strict=True,
    )
    for tag, spelling_code, position, file in events:
        given = attributes_by_spelling[spelling_code]
        if given.get("type") == "entities":
            label = given.get("desc", "").strip()
            yield _Event(tag, position, file, label, given.get("extent"))


def _first_word_end(text: bytes) -> int:
    word = _NEXT_WORD.match(text)
    return word.end() if word else 0
