"""Inline XML. libxml2 judges the syntax; the text and spans come from the bytes themselves."""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from normalizer.formats.format import Reading
from normalizer.formats.inline import wellformed
from normalizer.formats.inline.assembly import (
    Cuts,
    Entities,
    Stripped,
    assemble,
    file_edges,
    line_ends,
)
from normalizer.formats.inline.labelling import Vocabulary, label_elements
from normalizer.formats.inline.lexer import Ranges, Tags, lex
from normalizer.formats.inline.nesting import Elements, nest
from normalizer.formats.inline.references import find_references
from normalizer.model import utf8
from normalizer.model.arrays import NONE, Bools, Ints, interleave, ints
from normalizer.model.corpus import Corpus
from normalizer.model.findings import Fault
from normalizer.model.ink import Ink
from normalizer.model.source import Source
from normalizer.model.spans import DROPPED

_CDATA_START, _CDATA_END = b"<![CDATA[", b"]]>"


class Parsed(NamedTuple):
    tags: Tags
    elements: Elements
    stripped: Stripped
    faults: list[Fault]


def parse(source: Source) -> Parsed:
    with ThreadPoolExecutor(1) as background:  # libxml2 runs without the GIL
        complaints = background.submit(wellformed.complaints, source)
        tags, opaque, strays = lex(source)
        elements, faults = nest(source, tags, tags.name)
        message = "'<' starts no tag; XML reserves it."
        faults += [Fault("raw-less-than", at, at + 1, message) for at in strays.tolist()]

        starts, ends = _root_extents(source, tags)
        is_cdata = utf8.starts_with(source.data, opaque.start, _CDATA_START[:8])
        hidden = Ranges(opaque.start[~is_cdata], opaque.end[~is_cdata])
        cdata = Ranges(opaque.start[is_cdata], opaque.end[is_cdata])
        edges = Ranges(interleave(source.bounds[:-1], ends), interleave(starts, source.bounds[1:]))
        in_tags = Ranges(tags.start, tags.end)
        references, unresolved = find_references(source, [in_tags, opaque, edges], starts)
        others = [
            *file_edges(source, starts, ends),
            Cuts.of(*hidden).outside(edges),
            Cuts.of(cdata.start, cdata.start + len(_CDATA_START)).outside(edges),
            Cuts.of(cdata.end - len(_CDATA_END), cdata.end).outside(edges),
            references,
            line_ends(source, [in_tags, hidden, edges]),
        ]
        stripped = Stripped(source, in_tags, others)
        faults += unresolved
        faults += wellformed.explain(source, complaints.result(), faults)
    return Parsed(tags, elements, stripped, faults)


def read(source: Source, reading: Reading) -> Corpus:
    tags, elements, stripped, faults = parse(source)
    vocabulary = Vocabulary(reading.task, is_xml=True)
    label, labels, unlabelled = label_elements(source.data, tags, elements, vocabulary)
    # An unknown element is no entity if it is the root, or holds a paragraph.
    unknown = np.flatnonzero(
        (label != DROPPED) & ~tags.named(vocabulary.is_declared)[elements.opening]
    )
    is_paragraph = tags.named(
        lambda name: vocabulary.is_among(name, reading.task.markup.paragraphs)
    )
    first, last = (
        np.searchsorted(np.flatnonzero(is_paragraph), tag[unknown]) for tag in elements[:2]
    )
    label[unknown[(elements.depth[unknown] == 0) | (last > first)]] = DROPPED

    rows = np.flatnonzero(label != DROPPED)
    opening, closing = elements.opening[rows], elements.closing[rows]
    frozen = elements.depth[rows] == 0
    inner, pinned = None, np.flatnonzero(frozen)
    is_unknown = tags.named(lambda n: not (vocabulary.is_structure(n) or vocabulary.is_declared(n)))
    has_several_children = elements.closing - elements.opening > 4
    is_record = is_unknown[elements.opening] & ((label == DROPPED) | has_several_children)
    if (is_record := is_record & (elements.depth > 0)).any():
        frozen |= _among_elements_only(elements, stripped, is_record)[rows]
    if wrapper := reading.task.markup.wrapper:
        is_wrapper = tags.named(lambda name: vocabulary.is_among(name, [wrapper]))
        wrapped = _wrapped(source.data, tags, elements, rows, is_wrapper)
        inner = opening + wrapped, closing - wrapped
        # Other children mean element content, where moved text would be invalid.
        frozen |= (closing > opening + 1) & ~wrapped
        pinned = np.flatnonzero(frozen | wrapped)
    names = reading.task.markup.documents
    documents = _outermost(elements, tags.named(lambda name: vocabulary.is_among(name, names)))
    entities = Entities(
        opening=opening,
        closing=closing,
        label=label[rows],
        labels=labels,
        inner=inner,
        frozen=np.flatnonzero(frozen),
        pinned=pinned,
        padded=NONE,
    )
    del elements, label, rows  # a large file's memory peaks in the next step
    return assemble(source, tags, stripped, entities, documents, vocabulary, faults + unlabelled)


def _among_elements_only(elements: Elements, stripped: Stripped, may_be_record: Bools) -> Bools:
    """Which elements are fields of a record: their parent has no text, so may allow none."""
    count = len(elements.opening)
    keys = elements.depth.astype(np.int64) * count + np.arange(count)
    order = np.argsort(keys, kind="stable")
    parent = order[np.maximum(np.searchsorted(keys[order], keys - count) - 1, 0)]
    ink = Ink(stripped.text, NONE)
    size = np.subtract(
        *(ink.offsets(stripped.position_of(t)) for t in (elements.closing, elements.opening))
    )
    is_child = elements.depth > 0
    has_text = size > np.bincount(parent[is_child], size[is_child], count)
    fields: Bools = is_child & (may_be_record & ~has_text)[parent]
    return fields


def _outermost(elements: Elements, is_wanted: Bools) -> Ints:
    """The wanted start tags that lie within no other wanted element."""
    rows = np.flatnonzero(is_wanted[elements.opening])
    reach = np.maximum.accumulate(elements.closing[rows])
    return elements.opening[rows][np.diff(reach, prepend=-1) > 0]


def _root_extents(source: Source, tags: Tags) -> tuple[Ints, Ints]:
    """From each file's first tag to its last."""
    first = np.searchsorted(tags.start, source.bounds.astype(tags.start.dtype))
    has_tags = np.flatnonzero(np.diff(first))
    starts, ends = source.ends.copy(), source.ends.copy()
    starts[has_tags], ends[has_tags] = (
        tags.start[first[has_tags]],
        tags.end[first[has_tags + 1] - 1],
    )
    return starts, ends


def _wrapped(data: bytes, tags: Tags, elements: Elements, rows: Ints, is_wrapper: Bools) -> Bools:
    """Which of some elements hold nothing but one wrapper element, and perhaps whitespace."""
    opening, closing = elements.opening[rows], elements.closing[rows]
    child = np.minimum(rows + 1, len(elements.opening) - 1)
    wrapped: Bools = (
        (elements.opening[child] == opening + 1)
        & (elements.closing[child] == closing - 1)
        & (closing > opening + 2)
        & is_wrapper[elements.opening[child]]
    )
    for before in (opening, closing - 1):
        found = np.flatnonzero(wrapped)
        starts, ends = tags.end[before[found]], tags.start[before[found] + 1]
        apart = np.flatnonzero(ends > starts)
        gaps = utf8.slices(data, starts[apart], ends[apart])
        wrapped[found[apart]] = ints(gap.isspace() for gap in gaps)
    return wrapped
