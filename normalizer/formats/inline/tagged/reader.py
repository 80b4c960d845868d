"""Reading tagged text, in which not all that looks like a tag is one."""

import re
from dataclasses import replace

import numpy as np

from normalizer.formats.format import Reading
from normalizer.formats.inline.assembly import Entities, assemble
from normalizer.formats.inline.labelling import label_elements
from normalizer.formats.inline.lexer import ATTRIBUTE, CLOSE, EMPTY, OPEN, Ranges, Tags, lex
from normalizer.formats.inline.markers import is_blank
from normalizer.formats.inline.nesting import Elements, nest
from normalizer.formats.inline.parting import block_tags, part_words
from normalizer.formats.inline.stripping import Cuts, Stripped, file_edges, line_ends
from normalizer.formats.inline.subsets import NO_SUBSETS
from normalizer.formats.inline.vocabulary import Vocabulary, named_labels
from normalizer.model import utf8
from normalizer.model.arrays import Bools, Ints, among, changes, distinct
from normalizer.model.corpus import Corpus
from normalizer.model.findings import Fault
from normalizer.model.source import Source
from normalizer.model.spans import DROPPED, encode_labels

# Less is markup here than in XML: OCR makes many a stray "<?" and "<!".
_NOT_TEXT = re.compile(rb"<!--.*?-->|<\?xml[^<>]*>|<!DOCTYPE[^<>]*>", re.DOTALL)
_LEFT_OPEN = ("p", "br")  # by custom in SGML
_IEER_START = re.compile("b_(?:ena|nu|ti)mex", re.IGNORECASE)
_WHOLE_TAG = re.compile(rf"</?[^\s<>/]+(?:\s*{ATTRIBUTE.pattern})*+\s*/?>")


def read_tagged(source: Source, reading: Reading) -> Corpus:
    """The documents of some files."""
    vocabulary = Vocabulary(
        reading.task, is_xml=False, named=named_labels(reading.task, reading.settings)
    )
    tags, opaque, _ = lex(source, _NOT_TEXT)
    tags = tags[_well_spelt(source.data, tags)]
    is_text = _never_closed(source, tags, vocabulary)
    faults = _faults_of_text_tags(source, tags[is_text])
    tags = tags[~is_text]

    elements, nesting_faults = _nest_entities(source, tags, vocabulary)
    labelled = label_elements(source.data, tags, elements, vocabulary, NO_SUBSETS)
    faults += nesting_faults + labelled.faults
    rows = np.flatnonzero(labelled.label != DROPPED)
    opening = elements.opening[rows]
    closing = elements.closing[rows]
    entities = Entities(
        opening=opening,
        closing=closing,
        label=labelled.label[rows],
        labels=labelled.labels,
        padded=np.flatnonzero(_padded(source, tags, opening, closing)),
    )
    documents = np.flatnonzero(tags.named(vocabulary.is_document) & (tags.kind == OPEN))
    stripped = _strip(source, tags, opaque, entities)
    blocks = block_tags(source.data, tags, ~entities.own_tags(tags), vocabulary)
    part_words(source, tags, stripped, blocks.parting, documents)
    return assemble(source, tags, stripped, entities, documents, vocabulary, faults)


def _well_spelt(data: bytes, tags: Tags) -> Bools:
    """Tell tags from prose such as `a <b and c> d`."""
    is_well_spelt = tags.are_bare(slice(None))
    doubtful = np.flatnonzero(~is_well_spelt)
    spelling, spellings = tags.spellings(data, doubtful)
    is_whole = np.array([bool(_WHOLE_TAG.fullmatch(tag)) for tag in spellings], bool)
    is_well_spelt[doubtful] = is_whole[spelling]
    return is_well_spelt


def _caseless_names(tags: Tags) -> Ints:
    """A code for each tag's name, which is the same in any letter case."""
    codes, _ = encode_labels(name.casefold() for name in tags.names)
    return codes[tags.name]


def _never_closed(source: Source, tags: Tags, vocabulary: Vocabulary) -> Bools:
    """Start tags, such as `<laugh>`, that are no label and that their file never closes."""

    def may_be_text(name: str) -> bool:
        return not vocabulary.is_declared(name) and name.lower() not in _LEFT_OPEN

    name_in_file = source.file_of(tags.start) * len(tags.names) + _caseless_names(tags)
    is_ever_closed = among(name_in_file, distinct(name_in_file[tags.kind == CLOSE]))
    is_start_tag: Bools = tags.kind == OPEN
    return tags.named(may_be_text) & is_start_tag & ~is_ever_closed


def _faults_of_text_tags(source: Source, tags: Tags) -> list[Fault]:
    """A warning for each tag that is read as text, or a refusal where such tags mark entities."""
    markers = np.flatnonzero(tags.named(lambda name: bool(_IEER_START.fullmatch(name))))
    marker_files = source.file_of(tags.start[markers])
    message = "The file seems to be IEER's SGML, in which a tag such as <e_enamex> ends an entity."
    hint = 'Write <ENAMEX TYPE="PERSON"> and </ENAMEX> in place of <b_enamex> and <e_enamex>.'
    refusals = [
        Fault("unknown-format", *tags.extent(tag), message, hint)
        for tag in markers[changes(marker_files)].tolist()
    ]
    is_in_refused_file = among(source.file_of(tags.start), distinct(marker_files))
    return refusals + [
        Fault("tag-as-text", *tags.extent(tag), f"<{tags.name_of(tag)}> is read as text.")
        for tag in np.flatnonzero(~is_in_refused_file).tolist()
    ]


def _nest_entities(
    source: Source, tags: Tags, vocabulary: Vocabulary
) -> tuple[Elements, list[Fault]]:
    """Only entities need to nest properly, so each tag of the structure counts as empty."""

    def is_mere_structure(name: str) -> bool:
        return vocabulary.is_structure(name) and not vocabulary.is_declared(name)

    kind = tags.kind.copy()
    kind[tags.named(is_mere_structure)] = EMPTY
    return nest(source.bounds, replace(tags, kind=kind), _caseless_names(tags))


def _padded(source: Source, tags: Tags, opening: Ints, closing: Ints) -> Bools:
    """Which entities stand between spaces like words, as in `à <loc> Paris </loc> hier`."""
    data = source.data
    first_inside = tags.end[opening]
    last_inside = tags.start[closing] - 1
    is_padded: Bools = first_inside < last_inside
    is_padded &= utf8.byte_at(data, first_inside) == ord(" ")
    is_padded &= utf8.byte_at(data, last_inside) == ord(" ")
    starts = tags.start[opening]
    is_padded &= is_blank(data, starts - 1) | among(starts, source.starts)
    is_padded &= is_blank(data, tags.end[closing])
    return is_padded


def _strip(source: Source, tags: Tags, opaque: Ranges, entities: Entities) -> Stripped:
    """The text. The spaces that pad an entity are cut with its tags."""
    markers = Ranges(tags.start.copy(), tags.end.copy())
    markers.end[entities.opening[entities.padded]] += 1
    markers.start[entities.closing[entities.padded]] -= 1
    others = [
        *file_edges(source, Ranges(source.starts, source.ends)),
        Cuts.of(opaque.start, opaque.end),
        line_ends(source, [markers, opaque]),
    ]
    return Stripped(source, markers, others)
