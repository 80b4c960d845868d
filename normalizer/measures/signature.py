"""The signature that makes a score reproducible."""

import hashlib
import zlib
from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from normalizer.model.arrays import Ints, ints
from normalizer.model.corpus import Corpus
from normalizer.model.ink import Ink
from normalizer.version import VERSION

# How a span is hashed: its offsets in its document's ink, and a checksum of its label.
_SPAN_RECORD = np.dtype([("start", "<u4"), ("end", "<u4"), ("label", "<u4")])
_END_OF_INK = b"\0"  # no ink holds this byte
_HASH_BYTES = 32
_SHOWN_DIGITS = 12


def fingerprint(corpus: Corpus) -> int:
    """A sum of each document's hash, so that neither order nor division into files matters.

    It covers what scoring sees: the ink, and the spans in it with their labels and fragments.
    """
    ink_bounds = corpus.ink.offsets(corpus.bounds)
    records, record_bounds = _span_records(corpus, ink_bounds)
    fragments = _fragments_by_document(corpus, ink_bounds)
    total = 0
    for document, digest in enumerate(_ink_hashes(corpus.ink, ink_bounds)):
        own_records = records[record_bounds[document] : record_bounds[document + 1]]
        digest.update(_END_OF_INK + own_records)
        if document in fragments:
            digest.update(repr(sorted(fragments[document])).encode())
        total += int.from_bytes(digest.digest())
    return total


def _span_records(corpus: Corpus, ink_bounds: Ints) -> tuple[bytes, list[int]]:
    """The records of all spans in reading order, and the bounds of each document's in them."""
    spans = corpus.inked(corpus.spans).in_order()
    checksums = ints(zlib.crc32(label.casefold().encode()) for label in spans.labels)
    records = np.empty(len(spans), _SPAN_RECORD)
    records["start"] = spans.start - ink_bounds[spans.document]
    records["end"] = spans.end - ink_bounds[spans.document]
    records["label"] = checksums[spans.label]

    first_span = np.searchsorted(spans.document, np.arange(len(corpus) + 1))
    bounds = first_span * _SPAN_RECORD.itemsize
    return records.tobytes(), bounds.tolist()


def _fragments_by_document(corpus: Corpus, ink_bounds: Ints) -> dict[int, list[list[int]]]:
    """For each discontinuous span, the edges of its fragments in its document's ink."""
    by_document: dict[int, list[list[int]]] = {}
    fragments = corpus.spans.fragments()
    spans = corpus.inked(corpus.spans[ints(fragments)])
    starts = spans.start - ink_bounds[spans.document]
    rows = zip(spans.document.tolist(), starts.tolist(), spans.names(), strict=True)
    for (document, start, label), own in zip(rows, fragments.values(), strict=True):
        if label:
            edges = [start + edge for fragment in own for edge in fragment]
            by_document.setdefault(document, []).append(edges)
    return by_document


def _ink_hashes(ink: Ink, bounds: Ints) -> Iterator["hashlib._Hash"]:
    """A hash of each document's ink, which is read by blocks and never held whole."""
    blocks = ink.blocks()
    unread = memoryview(b"")  # the rest of the current block
    for size in np.diff(bounds).tolist():
        digest = hashlib.sha256()
        missing = size
        while missing > len(unread):
            digest.update(unread)
            missing -= len(unread)
            unread = next(blocks).data
        digest.update(unread[:missing])
        unread = unread[missing:]
        yield digest


def signature(fingerprints: Iterable[int], settings: Mapping[str, str]) -> str:
    """The version, the settings that are not empty, and a hash of the reference, in one line.

    `fingerprints` are those of the reference's parts.
    """
    fields = {"annonorm": VERSION, **settings, "ref": digits_of(sum(fingerprints))}
    return "|".join(f"{key}:{value}" for key, value in fields.items() if value)


def digits_of(fingerprint: int) -> str:
    """A fingerprint, or a sum of them, as a signature shows it."""
    total: int = fingerprint % 256**_HASH_BYTES
    return total.to_bytes(_HASH_BYTES).hex()[:_SHOWN_DIGITS]
