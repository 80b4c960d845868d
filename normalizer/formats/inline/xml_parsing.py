"""The tags, elements and text of XML. libxml2 judges the syntax, but the bytes are read here."""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from normalizer.formats.decoding import declared_encoding
from normalizer.formats.inline import wellformed
from normalizer.formats.inline.concatenation import XmlDocuments, find_documents
from normalizer.formats.inline.lexer import Ranges, Tags, lex
from normalizer.formats.inline.nesting import Elements, nest
from normalizer.formats.inline.references import find_references
from normalizer.formats.inline.schema_files import SchemaFiles
from normalizer.formats.inline.stripping import Cuts, Stripped, line_ends
from normalizer.model import utf8
from normalizer.model.arrays import interleave
from normalizer.model.findings import Fault
from normalizer.model.source import Source

_CDATA_START = b"<![CDATA["
_CDATA_END = b"]]>"


class Parsed(NamedTuple):
    """Some XML files, whatever their vocabulary, and their faults of syntax."""

    tags: Tags
    elements: Elements
    stripped: Stripped
    faults: list[Fault]
    documents: XmlDocuments


def parse(source: Source, schema: SchemaFiles | None = None) -> Parsed:
    """Read as much as can be read, even of files that are not well-formed.

    A DTD in the schema gives its entities to the documents that rely on it.
    """
    with ThreadPoolExecutor(1) as background:  # libxml2 runs without the GIL
        complaints = background.submit(wellformed.complaints, source)
        lexed = lex(source)
        tags, opaque, strays = lexed
        documents = find_documents(source, lexed)
        if len(documents.starts) > len(source.files):
            # The first check is cheap to discard, as it stops where the first document ends.
            complaints = background.submit(wellformed.complaints, source, documents)
        elements, faults = nest(documents.bounds, tags, tags.name)
        message = "'<' starts no tag; XML reserves it."
        faults += [Fault("raw-less-than", at, at + 1, message) for at in strays.tolist()]
        stripped, unresolved = _strip(source, documents, tags, opaque, schema)
        faults += unresolved
        found = wellformed.unless_settled_by_dtd(source, documents, complaints.result(), schema)
        faults += wellformed.explain(source, documents, found, faults)
    faults += _encoding_faults(source, documents)
    return Parsed(tags, elements, stripped, faults, documents)


def _encoding_faults(source: Source, documents: XmlDocuments) -> list[Fault]:
    """A file is decoded as its first document declares, which must suit the later ones too."""
    if len(documents.starts) == len(source.files):
        return []
    faults = []
    file_starts = source.starts[source.file_of(documents.starts)].tolist()
    for (start, end), file_start in zip(documents.extents(), file_starts, strict=True):
        own = declared_encoding(source.data, start)
        first = declared_encoding(source.data, file_start)
        if own != first and not source.data[start:end].isascii():
            message = f"This document is in {own.upper()}, but the file began in {first.upper()}."
            hint = "Save it as a file of its own."
            faults.append(Fault("undecodable", start, start + len("<?xml"), message, hint))
    return faults


def _strip(
    source: Source, documents: XmlDocuments, tags: Tags, opaque: Ranges, schema: SchemaFiles | None
) -> tuple[Stripped, list[Fault]]:
    """The text within the root elements, and the faults of its references."""
    roots = _root_ranges(documents, tags)
    next_documents = np.minimum(documents.bounds[1:], len(source.data))
    around_roots = Ranges(
        start=interleave(documents.bounds[:-1], roots.end),
        end=interleave(roots.start, next_documents),
    )
    is_cdata = utf8.starts_with(source.data, opaque.start, b"<![")
    cdata = opaque.where(is_cdata)
    hidden = opaque.where(~is_cdata)
    in_tags = Ranges(tags.start, tags.end)
    markup = [in_tags, opaque, around_roots]
    references, faults = find_references(source, markup, documents, roots.start, schema)
    others = [
        Cuts.of(*around_roots.where(around_roots.start < around_roots.end)),
        Cuts.of(hidden.start, hidden.end).outside(around_roots),
        Cuts.of(cdata.start, cdata.start + len(_CDATA_START)).outside(around_roots),
        Cuts.of(cdata.end - len(_CDATA_END), cdata.end).outside(around_roots),
        references,
        line_ends(source, [in_tags, hidden, around_roots]),
    ]
    return Stripped(source, in_tags, others), faults


def _root_ranges(documents: XmlDocuments, tags: Tags) -> Ranges:
    """From each document's first tag to its last, or an empty range at the end of one without."""
    tag_bounds = tags.count_before(documents.bounds)
    with_tags = np.flatnonzero(np.diff(tag_bounds))
    first_tags = tag_bounds[with_tags]
    last_tags = tag_bounds[with_tags + 1] - 1
    roots = Ranges(documents.ends.copy(), documents.ends.copy())
    roots.start[with_tags] = tags.start[first_tags]
    roots.end[with_tags] = tags.end[last_tags]
    return roots
