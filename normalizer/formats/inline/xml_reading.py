"""The entities and documents among XML's elements, and which entities may change."""

import numpy as np

from normalizer.formats.format import Reading
from normalizer.formats.inline.assembly import Entities, assemble
from normalizer.formats.inline.labelling import label_elements
from normalizer.formats.inline.lexer import Tags
from normalizer.formats.inline.markers import Wrappers
from normalizer.formats.inline.nesting import Elements
from normalizer.formats.inline.stripping import Stripped
from normalizer.formats.inline.vocabulary import Vocabulary
from normalizer.formats.inline.xml_parsing import Parsed, parse
from normalizer.model import utf8
from normalizer.model.arrays import NONE, Bools, Ints
from normalizer.model.corpus import Corpus
from normalizer.model.findings import Fault
from normalizer.model.ink import Ink
from normalizer.model.source import Source
from normalizer.model.spans import DROPPED

_TAGS_OF_TWO_CHILDREN = 4


def read(source: Source, reading: Reading) -> Corpus:
    """The documents of some files, with the elements that the task takes for entities."""
    vocabulary = Vocabulary(reading.task, is_xml=True)
    parsed = parse(source, reading.schema)
    entities, label_faults = _entities(source.data, parsed, vocabulary)
    documents = _outermost(parsed.elements, parsed.tags.named(vocabulary.is_document))
    tags = parsed.tags
    stripped = parsed.stripped
    faults = parsed.faults + label_faults
    del parsed  # frees the elements: a large file's memory peaks in the next step
    return assemble(source, tags, stripped, entities, documents, vocabulary, faults)


def _entities(data: bytes, parsed: Parsed, vocabulary: Vocabulary) -> tuple[Entities, list[Fault]]:
    tags = parsed.tags
    elements = parsed.elements
    label, labels, faults = label_elements(data, tags, elements, vocabulary)
    label[_unlike_entities(tags, elements, label != DROPPED, vocabulary)] = DROPPED
    is_entity = label != DROPPED
    rows = np.flatnonzero(is_entity)
    opening = elements.opening[rows]
    closing = elements.closing[rows]

    is_root = elements.depth[rows] == 0
    is_frozen = is_root | _fields_of_records(parsed, is_entity, vocabulary)[rows]
    is_pinned = is_root
    wrappers = None
    if vocabulary.task.markup.wrapper:
        is_wrapped = _wrapped(data, tags, elements, rows, tags.named(vocabulary.is_wrapper))
        wrappers = Wrappers(
            opening=np.where(is_wrapped, opening + 1, opening),
            closing=np.where(is_wrapped, closing - 1, closing),
        )
        # Other children mean element content, where moved text would be invalid.
        has_children = closing > opening + 1
        is_frozen |= has_children & ~is_wrapped
        is_pinned = is_frozen | is_wrapped
    entities = Entities(
        opening=opening,
        closing=closing,
        label=label[rows],
        labels=labels,
        wrappers=wrappers,
        frozen=np.flatnonzero(is_frozen),
        pinned=np.flatnonzero(is_pinned),
    )
    return entities, faults


def _unlike_entities(
    tags: Tags, elements: Elements, is_labelled: Bools, vocabulary: Vocabulary
) -> Ints:
    """The labelled elements that the task does not declare, and are a root or hold a paragraph."""
    is_declared = tags.named(vocabulary.is_declared)[elements.opening]
    rows = np.flatnonzero(is_labelled & ~is_declared)
    paragraph_tags = np.flatnonzero(tags.named(vocabulary.is_paragraph))
    before_start = np.searchsorted(paragraph_tags, elements.opening[rows])
    before_end = np.searchsorted(paragraph_tags, elements.closing[rows])
    holds_paragraph = before_end > before_start
    unlike: Ints = rows[(elements.depth[rows] == 0) | holds_paragraph]
    return unlike


def _fields_of_records(parsed: Parsed, is_entity: Bools, vocabulary: Vocabulary) -> Bools:
    """Which elements have an unknown parent that has no text of its own, and so may allow none."""
    elements = parsed.elements
    is_child = elements.depth > 0
    is_unknown = parsed.tags.named(vocabulary.is_unknown)[elements.opening]
    has_several_children = elements.closing - elements.opening > _TAGS_OF_TWO_CHILDREN
    may_be_record = is_child & is_unknown & (~is_entity | has_several_children)
    if not may_be_record.any():
        return np.zeros(len(is_child), bool)
    parent = _parents(elements)
    ink_size = _ink_sizes(elements, parsed.stripped)
    ink_in_children = np.bincount(parent[is_child], ink_size[is_child], len(parent))
    is_record = may_be_record & (ink_size <= ink_in_children)
    is_field: Bools = is_child & is_record[parent]
    return is_field


def _parents(elements: Elements) -> Ints:
    """Each element's parent: the last one before it that is one level up. A root's is arbitrary."""
    count = len(elements.opening)
    keys = elements.depth.astype(np.int64) * count + np.arange(count)
    order = np.argsort(keys, kind="stable")
    keys_one_level_up = keys - count
    last_before = np.searchsorted(keys[order], keys_one_level_up) - 1
    return order[np.maximum(last_before, 0)]


def _ink_sizes(elements: Elements, stripped: Stripped) -> Ints:
    """How much each element holds besides whitespace."""
    ink = Ink(stripped.text, NONE)
    starts = ink.offsets(stripped.position_of(elements.opening))
    ends = ink.offsets(stripped.position_of(elements.closing))
    return ends - starts


def _outermost(elements: Elements, is_wanted: Bools) -> Ints:
    """The wanted start tags that lie within no other wanted element."""
    rows = np.flatnonzero(is_wanted[elements.opening])
    furthest_end = np.maximum.accumulate(elements.closing[rows])
    reaches_further = np.diff(furthest_end, prepend=-1) > 0
    return elements.opening[rows[reaches_further]]


def _wrapped(data: bytes, tags: Tags, elements: Elements, rows: Ints, is_wrapper: Bools) -> Bools:
    """Which of some elements hold nothing but one wrapper element, and perhaps whitespace."""
    opening = elements.opening[rows]
    closing = elements.closing[rows]
    child = np.minimum(rows + 1, len(elements.opening) - 1)
    is_wrapped: Bools = is_wrapper[elements.opening[child]]
    is_wrapped &= elements.opening[child] == opening + 1
    is_wrapped &= elements.closing[child] == closing - 1
    is_wrapped &= elements.opening[child] < elements.closing[child]
    for tag_before_gap in (opening, closing - 1):
        candidates = np.flatnonzero(is_wrapped)
        is_wrapped[candidates] = _only_space_follows(data, tags, tag_before_gap[candidates])
    return is_wrapped


def _only_space_follows(data: bytes, tags: Tags, rows: Ints) -> Bools:
    """Whether nothing but whitespace lies between each of some tags and the next."""
    starts = tags.end[rows]
    ends = tags.start[rows + 1]
    is_blank: Bools = ends <= starts
    apart = np.flatnonzero(~is_blank)
    is_blank[apart] = [gap.isspace() for gap in utf8.slices(data, starts[apart], ends[apart])]
    return is_blank
