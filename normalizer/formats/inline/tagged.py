"""Tagged text: inline tags without a root element, where '&' and a lone '<' are plain text."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from normalizer.formats.format import Capacity, Draft, Format, Reading
from normalizer.formats.head import Head
from normalizer.formats.inline.assembly import (
    Cuts,
    Entities,
    Stripped,
    assemble,
    file_edges,
    line_ends,
)
from normalizer.formats.inline.labelling import Vocabulary, label_elements
from normalizer.formats.inline.lexer import ATTRIBUTE, CLOSE, EMPTY, OPEN, Ranges, Tags, lex
from normalizer.formats.inline.markers import is_blank
from normalizer.formats.inline.nesting import nest
from normalizer.formats.inline.writing import as_element, with_tags
from normalizer.model import utf8
from normalizer.model.arrays import NONE, Bools, Ints, among, distinct, ints
from normalizer.model.corpus import Corpus
from normalizer.model.findings import Fault
from normalizer.model.source import Source
from normalizer.model.spans import DROPPED, encode_labels

# Less is markup here than in XML: OCR makes many a stray "<?" and "<!".
_NOT_TEXT = re.compile(rb"<!--.*?-->|<\?xml[^<>]*>|<!DOCTYPE[^<>]*>", re.DOTALL)
_LEFT_OPEN = ("p", "br")  # by custom in SGML
_WHOLE_TAG = re.compile(rf"</?[^\s<>/]+(?:\s*{ATTRIBUTE.pattern})*+\s*/?>")


class TaggedFormat(Format):
    """Text with SGML-like tags around its entities."""

    name = "tagged"
    capacity = Capacity(crossing_spans=False, only_inline_annotation=True)
    is_editable = True
    written_suffixes = (".txt",)

    def recognises(self, head: Head) -> bool:
        """Whether an end tag stands in the head."""
        return head.has_end_tag

    def read(self, source: Source, reading: Reading) -> Corpus:
        """The documents of some files, with the elements that the task takes for entities."""
        return _read(source, reading)

    def write(self, name: str, drafts: Sequence[Draft]) -> Sequence[str]:
        """One file of `doc` elements. A lone document needs none if the file's name says its id."""
        if len(drafts) == 1 and drafts[0].id in (None, os.path.basename(name)):
            return [with_tags(drafts[0].document, quote=str)]
        return ["".join(as_element("doc", draft, quote=str) for draft in drafts)]


FORMAT = TaggedFormat()


def _read(source: Source, reading: Reading) -> Corpus:
    vocabulary = Vocabulary(reading.task, is_xml=False)
    tags, opaque, _ = lex(source, _NOT_TEXT)
    tags = tags[_well_spelt(source.data, tags)]
    identity = encode_labels(name.casefold() for name in tags.names)[0][tags.name]
    is_text = _never_closed(source, tags, identity, vocabulary)
    faults = [
        Fault("tag-as-text", *tags.extent(tag), f"<{tags.names[tags.name[tag]]}> is read as text.")
        for tag in np.flatnonzero(is_text).tolist()
    ]
    tags, identity = tags[~is_text], identity[~is_text]

    # Only entities need to nest properly.
    loose = tags.named(lambda n: vocabulary.is_structure(n) and not vocabulary.is_declared(n))
    kinds = np.where(loose, EMPTY, tags.kind).astype(np.int8)
    elements, unpaired = nest(source, replace(tags, kind=kinds), identity)
    label, labels, unlabelled = label_elements(source.data, tags, elements, vocabulary)
    rows = np.flatnonzero(label != DROPPED)
    opening, closing = elements.opening[rows], elements.closing[rows]

    padded = np.flatnonzero(_padded(source, tags, opening, closing))
    markers = Ranges(tags.start.copy(), tags.end.copy())
    markers.end[opening[padded]] += 1
    markers.start[closing[padded]] -= 1
    others = [
        *file_edges(source, source.starts, source.ends),
        Cuts.of(*opaque),
        line_ends(source, [markers, opaque]),
    ]
    entities = Entities(
        opening=opening,
        closing=closing,
        label=label[rows],
        labels=labels,
        frozen=NONE,
        pinned=NONE,
        padded=padded,
    )
    starts_document = tags.named(lambda n: vocabulary.is_among(n, reading.task.markup.documents))
    documents = np.flatnonzero(starts_document & (tags.kind == OPEN))
    stripped = Stripped(source, markers, others)
    faults += unpaired + unlabelled
    return assemble(source, tags, stripped, entities, documents, vocabulary, faults)


def _well_spelt(data: bytes, tags: Tags) -> Bools:
    """Tell tags from prose such as `a <b and c> d`."""
    bare_size = ints(len(name.encode()) + 2 for name in tags.names)[tags.name]
    spelt: Bools = tags.end - tags.start == bare_size + (tags.kind != OPEN)
    rows = np.flatnonzero(~spelt)
    code, spellings = utf8.intern(data, tags.start[rows], tags.end[rows])
    spelt[rows] = np.array([bool(_WHOLE_TAG.fullmatch(tag)) for tag in spellings], bool)[code]
    return spelt


def _never_closed(source: Source, tags: Tags, identity: Ints, vocabulary: Vocabulary) -> Bools:
    """Start tags, such as `<laugh>`, that are no label and that their file never closes."""
    unknown = tags.named(lambda n: not vocabulary.is_declared(n) and n.lower() not in _LEFT_OPEN)
    keys = source.file_of(tags.start) * len(tags.names) + identity
    is_start: Bools = tags.kind == OPEN
    return unknown & is_start & ~among(keys, distinct(keys[tags.kind == CLOSE]))


def _padded(source: Source, tags: Tags, opening: Ints, closing: Ints) -> Bools:
    """Which entities stand between spaces like words, as in `à <loc> Paris </loc> hier`."""
    data = source.data
    first, last = tags.end[opening], tags.start[closing] - 1
    padded: Bools = (utf8.byte_at(data, first) == 32) & (utf8.byte_at(data, last) == 32)
    before = tags.start[opening]
    padded &= is_blank(data, before - 1) | among(before, source.starts)
    return padded & is_blank(data, tags.end[closing]) & (first < last)
