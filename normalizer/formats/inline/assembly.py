"""From tags and other cuts to a corpus: the part that XML and tagged text share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from normalizer.formats.inline.labelling import Vocabulary
from normalizer.formats.inline.lexer import CLOSE, Ranges, Tags, attributes
from normalizer.formats.inline.markers import InlineOrigin
from normalizer.model import utf8
from normalizer.model.arrays import NONE, Ints, changes, offsets, piece_of, ranges
from normalizer.model.corpus import Corpus
from normalizer.model.findings import Fault
from normalizer.model.source import Source
from normalizer.model.spans import Spans
from normalizer.model.splice import Splice


class Cuts(NamedTuple):
    """Ranges of the source, other than tags, that stand for the text `values[code]`."""

    start: Ints
    end: Ints
    code: Ints
    values: Sequence[str]

    @classmethod
    def of(cls, start: Ints, end: Ints, value: str = "") -> "Cuts":
        return cls(start, end, np.zeros(len(start), np.int64), [value])

    def outside(self, excluded: Ranges) -> "Cuts":
        kept = ~excluded.hold(self.start)
        return Cuts(self.start[kept], self.end[kept], self.code[kept], self.values)


def line_ends(source: Source, excluded: Sequence[Ranges]) -> Cuts:
    """Each CR LF as one line feed, so that no boundary falls between the two."""
    found = utf8.find(source.data, b"\r\n") if b"\r" in source.data else NONE
    found = found[found + 1 < source.ends[source.file_of(found)]]
    cuts = Cuts.of(found, found + 2, "\n")
    for ranges_ in excluded:
        cuts = cuts.outside(ranges_)
    return cuts


def file_edges(source: Source, starts: Ints, ends: Ints) -> list[Cuts]:
    """What lies before the given start and after the given end in each file."""
    after = np.minimum(source.bounds[1:], len(source.data))
    edges = [(source.bounds[:-1], starts), (ends, after)]
    return [Cuts.of(start[start < end], end[start < end]) for start, end in edges]


class Stripped:
    """A source's text: what is left once its tags and some other ranges are cut."""

    def __init__(self, source: Source, tags: Ranges, others: Sequence[Cuts]) -> None:
        values = [value for cuts in others for value in cuts.values]
        bases = offsets(np.array([len(cuts.values) for cuts in others]))
        start = np.concatenate([cuts.start for cuts in others])
        order = np.argsort(start, kind="stable")
        end = np.concatenate([cuts.end for cuts in others])[order]
        code = np.concatenate([c.code + base for c, base in zip(others, bases, strict=False)])[
            order
        ]
        rest = Splice.coded(start[order], end, code, [value.encode() for value in values])

        self._rest_before = np.searchsorted(tags.start, rest.starts.astype(tags.start.dtype))
        places = self._rest_before + np.arange(len(code))
        sizes = np.zeros(len(tags.start) + len(code), np.int32)
        sizes[places] = rest.sizes
        starts = np.insert(tags.start, self._rest_before, rest.starts)
        ends = np.insert(tags.end, self._rest_before, rest.ends)
        self.cuts = Splice(starts, ends, sizes, rest.inserted)
        self.characters = places[np.array([len(value) == 1 for value in values], bool)[code]]
        self.text = self.cuts.apply(source.data)

    def cut_of(self, tags: Ints) -> Ints:
        return np.add(
            tags, np.searchsorted(self._rest_before, tags, "right"), dtype=self.cuts.starts.dtype
        )

    def position_of(self, tags: Ints) -> Ints:
        return self.cuts.new_starts(self.cut_of(tags))


@dataclass(frozen=True, kw_only=True)
class Entities:
    """The tags that mark spans, by their index."""

    opening: Ints
    closing: Ints
    label: Ints
    labels: tuple[str, ...]
    inner: tuple[Ints, Ints] | None = None
    frozen: Ints
    pinned: Ints
    padded: Ints


def assemble(
    source: Source,
    tags: Tags,
    stripped: Stripped,
    entities: Entities,
    document_tags: Ints,
    vocabulary: Vocabulary,
    faults: list[Fault],
) -> Corpus:
    markup = vocabulary.task.markup
    starts, anchors, ids = _documents(source, tags, document_tags, markup.ids)
    opening, closing = stripped.cut_of(entities.opening), stripped.cut_of(entities.closing)
    inner = entities.inner and (
        stripped.cut_of(entities.inner[0]),
        stripped.cut_of(entities.inner[1]),
    )
    start, end = map(stripped.cuts.new_starts, inner or (opening, closing))
    bounds = np.append(stripped.cuts.forward(starts), len(stripped.text))
    document = piece_of(starts, tags.start[entities.opening])
    for row in np.flatnonzero(end > bounds[document + 1]).tolist():
        message = "The entity is not closed before the next document."
        faults.append(Fault("unclosed-element", *tags.extent(entities.opening[row]), message))

    is_paragraph = tags.named(lambda name: vocabulary.is_among(name, markup.paragraphs))
    paragraphs = np.flatnonzero(is_paragraph & (tags.kind != CLOSE))
    is_markup = tags.kind != CLOSE
    is_markup[entities.opening] = is_markup[document_tags] = False
    others = np.flatnonzero(is_markup)[::-1]
    first_use = np.full(len(tags.names), -1)
    first_use[tags.name[others]] = others
    origin = InlineOrigin(
        source=source,
        cuts=stripped.cuts,
        opening=opening,
        closing=closing,
        inner=inner,
        characters=stripped.characters,
        padded=entities.padded,
        frozen=entities.frozen,
        pinned=entities.pinned,
        relabel=vocabulary.relabel,
        markers=vocabulary.markers,
        label_attributes=frozenset((rule.attribute or "").lower() for rule in markup.entity),
        markup={
            vocabulary.plain(name): tags.extent(tag)
            for name, tag in zip(tags.names, first_use.tolist(), strict=True)
            if tag >= 0
        },
    )
    return Corpus(
        text=stripped.text,
        bounds=bounds,
        ids=ids,
        anchors=anchors,
        spans=Spans(start, end, entities.label, document, entities.labels),
        origin=origin,
        breaks=stripped.position_of(paragraphs),
        unit="paragraph" if len(paragraphs) else "line",
        faults=faults,
    )


def _documents(
    source: Source, tags: Tags, marked: Ints, id_attributes: Sequence[str]
) -> tuple[Ints, Ints, list[str | None]]:
    """Where each document starts in the source, where it is marked, and its id.

    Documents divide a file between them, so that no text is left out of the comparison.
    """
    file = source.file_of(tags.start[marked])
    marked_in_file = np.bincount(file, minlength=len(source.files))
    counts = np.maximum(marked_in_file, 1)
    starts = np.repeat(source.bounds[:-1], counts)
    anchors = starts.copy()
    slots = ranges(offsets(counts)[:-1], marked_in_file)
    anchors[slots] = tags.start[marked]
    later = slots[~changes(file)]
    starts[later] = anchors[later]
    ids: list[str | None] = [None] * len(starts)
    keys = [name.lower() for name in id_attributes]
    spelt = utf8.strings(source.data, tags.start[marked], tags.end[marked])
    for slot, given in zip(slots.tolist(), map(attributes, spelt), strict=True):
        for key in keys:
            if value := given.get(key, "").strip():
                ids[slot] = value
                break
    return starts, anchors, ids
