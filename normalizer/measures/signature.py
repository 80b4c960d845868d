"""The signature that makes a score reproducible."""

import hashlib
import weakref
import zlib
from collections.abc import Iterator, Mapping
from typing import NamedTuple, Self

import numpy as np

from normalizer.model import thresholds
from normalizer.model.arrays import Ints, ints
from normalizer.model.corpus import Corpus
from normalizer.model.ink import Ink
from normalizer.version import VERSION

_OFFSET = np.dtype("<u4")
# How a span is hashed: its offsets in its document's ink, and a checksum of its label.
_SPAN_RECORD = np.dtype([("start", _OFFSET), ("end", _OFFSET), ("label", "<u4")])
_END_OF_INK = b"\0"  # no ink holds this byte
_HASH_BYTES = 32
_SHOWN_DIGITS = 12


class _Share(NamedTuple):
    """What one piece holds of a document that goes on in others."""

    ink: bytes
    records: bytes  # with offsets in that ink
    is_last: bool


class _OpenDocument:
    """The hash of a document that comes in pieces. Its spans wait in a file for all its ink."""

    def __init__(self) -> None:
        from tempfile import TemporaryFile  # 3 ms that only such a document needs

        self._digest = hashlib.sha256()
        self._ink_size = 0
        self._records = TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._records.close)

    def take(self, share: _Share) -> None:
        records = np.frombuffer(share.records, _SPAN_RECORD).copy()
        shift = np.array(self._ink_size).astype(_OFFSET)
        records["start"] += shift
        records["end"] += shift
        self._records.write(records.tobytes())
        self._digest.update(share.ink)
        self._ink_size += len(share.ink)

    def hashed(self) -> int:
        self._digest.update(_END_OF_INK)
        self._records.seek(0)
        while block := self._records.read(thresholds.BATCH_BYTES):
            self._digest.update(block)
        return int.from_bytes(self._digest.digest())


class Fingerprint:
    """A sum of each document's hash, so that neither order nor division into files matters.

    It covers what scoring sees: the ink, and the spans in it with their labels and fragments.
    Those of a job's batches add up, in their order.
    """

    def __init__(self, total: int = 0, share: _Share | None = None) -> None:
        self._total = total
        self._share = share
        self._open: _OpenDocument | None = None

    @classmethod
    def of(cls, corpus: Corpus) -> Self:
        """That of one batch."""
        ink_bounds = corpus.ink.offsets(corpus.bounds)
        records, record_bounds = _span_records(corpus, ink_bounds)
        part = corpus.source.part
        if part and part.whole.is_one_document:
            return cls(share=_Share(corpus.ink.data, records, part.is_last))
        fragments = _fragments_by_document(corpus, ink_bounds)
        total = 0
        for document, digest in enumerate(_ink_hashes(corpus.ink, ink_bounds)):
            own_records = records[record_bounds[document] : record_bounds[document + 1]]
            digest.update(_END_OF_INK + own_records)
            if document in fragments:
                digest.update(repr(sorted(fragments[document])).encode())
            total += int.from_bytes(digest.digest())
        return cls(total)

    def __iadd__(self, later: Self) -> Self:
        self._total += later._total
        for share in filter(None, [self._share, later._share]):
            self._open = self._open or _OpenDocument()
            self._open.take(share)
            if share.is_last:
                self._total += self._open.hashed()
                self._open = None
        self._share = None
        return self

    def __str__(self) -> str:
        """Its first digits, as a signature shows them."""
        total: int = self._total % 256**_HASH_BYTES
        return total.to_bytes(_HASH_BYTES).hex()[:_SHOWN_DIGITS]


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


def signature(reference: Fingerprint, settings: Mapping[str, str]) -> str:
    """The version, the settings that are not empty, and a hash of the reference, in one line."""
    fields = {"annonorm": VERSION, **settings, "ref": str(reference)}
    return "|".join(f"{key}:{value}" for key, value in fields.items() if value)
