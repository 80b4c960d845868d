"""The signature that makes a score reproducible."""

import hashlib
import zlib
from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from normalizer.model.arrays import ints
from normalizer.model.corpus import Corpus
from normalizer.version import VERSION


def fingerprint(corpus: Corpus) -> int:
    """A sum of each document's hash, so that neither order nor division into files matters.

    It covers what scoring sees: the ink, and the spans in it with their labels.
    """
    spans = corpus.inked(corpus.spans).in_order()
    bounds = corpus.ink.offsets(corpus.bounds)
    labels = ints(zlib.crc32(label.casefold().encode()) for label in spans.labels)
    table = np.empty((len(spans), 3), "<u4")
    table[:, 0], table[:, 1] = (edge - bounds[spans.document] for edge in (spans.start, spans.end))
    table[:, 2] = labels[spans.label]
    rows, first = table.tobytes(), np.searchsorted(spans.document, np.arange(len(corpus) + 1))
    edges = (first * 3 * table.itemsize).tolist()
    total = 0
    for document, digest in enumerate(_ink_hashes(corpus, np.diff(bounds).tolist())):
        digest.update(b"\0" + rows[edges[document] : edges[document + 1]])
        total += int.from_bytes(digest.digest())
    return total


def _ink_hashes(corpus: Corpus, sizes: list[int]) -> Iterator["hashlib._Hash"]:
    blocks, block = corpus.ink.blocks(), memoryview(b"")
    for size in sizes:
        digest = hashlib.sha256()
        while size > len(block):
            digest.update(block)
            size, block = size - len(block), next(blocks).data
        digest.update(block[:size])
        block = block[size:]
        yield digest


def signature(fingerprints: Iterable[int], settings: Mapping[str, str]) -> str:
    """Empty settings are left out."""
    reference = f"{sum(fingerprints) % 2**256:064x}"[:12]
    fields = {"annonorm": VERSION, **settings, "ref": reference}
    return "|".join(f"{key}:{value}" for key, value in fields.items() if value)
