"""The entities and documents among XML's elements, and which entities may change."""

from dataclasses import replace

import numpy as np

from normalizer.formats.format import Reading
from normalizer.formats.inline.answers import AnswerFinder
from normalizer.formats.inline.aside_elements import AsideElements
from normalizer.formats.inline.assembly import Entities, assemble
from normalizer.formats.inline.labelling import Labelled, label_elements
from normalizer.formats.inline.lexer import Tags
from normalizer.formats.inline.markers import InlineOrigin, Wrappers
from normalizer.formats.inline.nesting import Elements
from normalizer.formats.inline.parting import block_tags, part_tokens, part_words
from normalizer.formats.inline.presumption import NO_PRESUMPTION, presume
from normalizer.formats.inline.prologs import Prologs
from normalizer.formats.inline.tree import ink_sizes, parents
from normalizer.formats.inline.vocabulary import Vocabulary, named_labels
from normalizer.formats.inline.xml_parsing import Parsed, parse
from normalizer.model import utf8
from normalizer.model.arrays import Bools, Ints, among, distinct
from normalizer.model.asides import Asides
from normalizer.model.corpus import Corpus
from normalizer.model.source import Source
from normalizer.model.spans import DROPPED

_TAGS_OF_TWO_CHILDREN = 4
_PLAIN_ROOTS = {"document", "corpus"}  # those that `convert` writes


def read(source: Source, reading: Reading) -> Corpus:
    """The documents of some files, with the elements that the task takes for entities."""
    parsed = parse(source, reading.schema)
    tags = parsed.tags
    stripped = parsed.stripped
    prologs = Prologs(source, parsed)
    vocabulary = _vocabulary_of(prologs, parsed, reading)
    subsets = prologs.subsets()
    labelled = label_elements(source.data, tags, parsed.elements, vocabulary, subsets)
    label = labelled.label
    label[_unlike_entities(tags, parsed.elements, label != DROPPED, vocabulary)] = DROPPED
    presumption = NO_PRESUMPTION
    if vocabulary.presumes:
        has_labels = bool(reading.settings.labels)
        presumption = presume(source, parsed, prologs, label != DROPPED, vocabulary, has_labels)
        label[presumption.not_entities] = DROPPED
    entities = _entities(source.data, parsed, labelled, vocabulary)
    presumed = np.flatnonzero(among(entities.opening, presumption.presumed_tags))
    entities = replace(entities, presumed=presumed, subsets=subsets)

    documents = _outermost(parsed.elements, tags.named(vocabulary.is_document))
    asides = _lay_out(source, parsed, entities, documents, presumption.field_tags, vocabulary)
    faults = parsed.faults + labelled.faults + presumption.refusals
    answers = AnswerFinder.if_needed(source, parsed, entities, vocabulary)
    del parsed  # frees the elements: a large file's memory peaks in the next step
    corpus = assemble(source, tags, stripped, entities, documents, vocabulary, faults)
    assert isinstance(corpus.origin, InlineOrigin)
    corpus.origin.find_answers = answers.edits if answers else None
    notes = [*presumption.notes, *corpus.notes]
    return replace(corpus, asides=asides, notes=notes, file_choices=presumption.choices)


def _vocabulary_of(prologs: Prologs, parsed: Parsed, reading: Reading) -> Vocabulary:
    """A run is read under its reference's task, which may not know the run's own markup."""
    task = reading.task
    if task.presumes and reading.settings.task is None:
        task = prologs.common_task() or task
    roots = parsed.elements.opening[parsed.elements.depth == 0]
    root_names = {parsed.tags.names[code] for code in distinct(parsed.tags.name[roots]).tolist()}
    named = named_labels(task, reading.settings)
    return Vocabulary(task, is_xml=True, named=named, is_plain=root_names <= _PLAIN_ROOTS)


def _lay_out(
    source: Source,
    parsed: Parsed,
    entities: Entities,
    documents: Ints,
    field_tags: Ints,
    vocabulary: Vocabulary,
) -> Asides:
    """Put whitespace into the text where markup parts words, and find what is no running text."""
    tags = parsed.tags
    is_markup = ~entities.own_tags(tags)
    blocks = block_tags(source.data, tags, is_markup, vocabulary)
    aside_elements = AsideElements(parsed, is_markup, vocabulary)
    parting = distinct(np.append(blocks.parting, field_tags)) if len(field_tags) else blocks.parting
    part_words(source, tags, parsed.stripped, parting, documents, aside_elements.edge_tags)
    part_tokens(tags, parsed.stripped, is_markup, vocabulary)
    return aside_elements.in_text(blocks.joining)


def _entities(data: bytes, parsed: Parsed, labelled: Labelled, vocabulary: Vocabulary) -> Entities:
    tags = parsed.tags
    elements = parsed.elements
    label = labelled.label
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
    return Entities(
        opening=opening,
        closing=closing,
        label=label[rows],
        labels=labelled.labels,
        wrappers=wrappers,
        frozen=np.flatnonzero(is_frozen),
        pinned=np.flatnonzero(is_pinned),
    )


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
    parent = parents(elements.depth)
    ink_size = ink_sizes(elements, parsed.stripped)
    ink_in_children = np.bincount(parent[is_child], ink_size[is_child], len(parent))
    is_record = may_be_record & (ink_size <= ink_in_children)
    is_field: Bools = is_child & is_record[parent]
    return is_field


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
