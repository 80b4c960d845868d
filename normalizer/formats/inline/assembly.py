"""From tags and other cuts to a corpus: the part that XML and tagged text share."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from normalizer.formats.inline.document_ids import document_ids
from normalizer.formats.inline.lexer import CLOSE, Tags
from normalizer.formats.inline.markers import InlineOrigin, Wrappers
from normalizer.formats.inline.stripping import Stripped
from normalizer.formats.inline.subsets import NO_SUBSETS, Subsets
from normalizer.formats.inline.tag_details import TagDetails, notes_on_types
from normalizer.formats.inline.vocabulary import Vocabulary
from normalizer.model.arrays import NONE, Bools, Ints, changes, mask, offsets, piece_of, ranges
from normalizer.model.corpus import Corpus
from normalizer.model.findings import Fault
from normalizer.model.source import Source
from normalizer.model.spans import Spans


@dataclass(frozen=True, kw_only=True)
class Entities:
    """The tags that mark spans, by their index. The lists of spans are those of `InlineOrigin`."""

    opening: Ints
    closing: Ints
    label: Ints
    labels: tuple[str, ...]
    wrappers: Wrappers | None = None
    frozen: Ints = field(default_factory=lambda: NONE)
    pinned: Ints = field(default_factory=lambda: NONE)
    padded: Ints = field(default_factory=lambda: NONE)
    presumed: Ints = field(default_factory=lambda: NONE)
    subsets: Subsets = NO_SUBSETS  # which have a part in the tags' attributes

    def own_tags(self, tags: Tags) -> Bools:
        """Which tags mark an entity."""
        return mask(len(tags), self.opening) | mask(len(tags), self.closing)


def assemble(
    source: Source,
    tags: Tags,
    stripped: Stripped,
    entities: Entities,
    document_tags: Ints,
    vocabulary: Vocabulary,
    faults: Sequence[Fault],
) -> Corpus:
    """The corpus that some tags mark. `document_tags` are the start tags of its documents."""
    is_markup = ~entities.own_tags(tags)
    given_ids = document_ids(source, tags, stripped, document_tags, is_markup, vocabulary)
    documents = _documents(source, tags, document_tags, given_ids)
    bounds = np.append(stripped.cuts.forward(documents.starts), len(stripped.text))
    markup = _other_markup(tags, entities.opening, document_tags, vocabulary)
    origin = _origin(source, stripped, entities, vocabulary, markup)

    innermost = origin.wrappers or origin
    start, end = stripped.without_separators(
        stripped.cuts.new_starts(innermost.opening), stripped.cuts.new_starts(innermost.closing)
    )
    spans = Spans(
        start=start,
        end=end,
        label=entities.label,
        document=piece_of(documents.starts, tags.start[entities.opening]),
        labels=entities.labels,
    )
    notes = []
    if not tags.are_bare(entities.opening).all():
        notes = notes_on_types(source.data, tags, entities.opening, vocabulary)
        details = TagDetails(origin, vocabulary, entities.subsets)
        spans = replace(spans, detail=np.arange(len(spans), dtype=np.int32), details=details)

    overrunning = entities.opening[spans.end > bounds[spans.document + 1]]
    message = "The entity is not closed before the next document."
    unclosed = [Fault("unclosed-element", *tags.extent(tag), message) for tag in overrunning]
    paragraphs = np.flatnonzero(
        tags.named(vocabulary.is_paragraph) & (tags.kind != CLOSE) & is_markup
    )
    return Corpus(
        text=stripped.text,
        bounds=bounds,
        ids=documents.ids,
        anchors=documents.anchors,
        spans=spans,
        origin=origin,
        breaks=stripped.position_of(paragraphs),
        unit="paragraph" if len(paragraphs) else "line",
        faults=[*faults, *unclosed],
        notes=notes,
    )


def _origin(
    source: Source,
    stripped: Stripped,
    entities: Entities,
    vocabulary: Vocabulary,
    markup: dict[str, tuple[int, int]],
) -> InlineOrigin:
    wrappers = None
    if entities.wrappers:
        wrappers = Wrappers(
            opening=stripped.cut_of(entities.wrappers.opening),
            closing=stripped.cut_of(entities.wrappers.closing),
        )
    return InlineOrigin(
        source=source,
        cuts=stripped.cuts,
        opening=stripped.cut_of(entities.opening),
        closing=stripped.cut_of(entities.closing),
        wrappers=wrappers,
        characters=stripped.characters,
        padded=entities.padded,
        frozen=entities.frozen,
        pinned=entities.pinned,
        presumed=entities.presumed,
        relabel=vocabulary.relabel,
        markers=vocabulary.markers,
        markup=markup,
    )


def _other_markup(
    tags: Tags, entity_tags: Ints, document_tags: Ints, vocabulary: Vocabulary
) -> dict[str, tuple[int, int]]:
    """The elements that are neither entities nor documents, each with its first tag's range."""
    is_other = tags.kind != CLOSE
    is_other[entity_tags] = False
    is_other[document_tags] = False
    # Of several assignments to one place the last holds, so they go backwards.
    backwards = np.flatnonzero(is_other)[::-1]
    first_uses = np.full(len(tags.names), -1)
    first_uses[tags.name[backwards]] = backwards
    return {
        vocabulary.plain(name): tags.extent(tag)
        for name, tag in zip(tags.names, first_uses.tolist(), strict=True)
        if tag >= 0
    }


class _Documents(NamedTuple):
    starts: Ints  # in the source
    anchors: Ints  # where each is marked
    ids: list[str | None]


def _documents(
    source: Source, tags: Tags, document_tags: Ints, given_ids: Sequence[str | None]
) -> _Documents:
    """Documents divide a file between them, so that no text is left out of the comparison.

    A file that marks none is one document.
    """
    tag_starts = tags.start[document_tags]
    files = source.file_of(tag_starts)
    marked_in_file = np.bincount(files, minlength=len(source.files))
    documents_in_file = np.maximum(marked_in_file, 1)
    first_in_file = offsets(documents_in_file)[:-1]
    marked = ranges(first_in_file, marked_in_file)

    starts = np.repeat(source.bounds[:-1], documents_in_file)
    anchors = starts.copy()
    anchors[marked] = tag_starts
    not_first = marked[~changes(files)]
    starts[not_first] = anchors[not_first]

    ids: list[str | None] = [None] * len(starts)
    for document, given_id in zip(marked.tolist(), given_ids, strict=True):
        ids[document] = given_id
    return _Documents(starts, anchors, ids)
