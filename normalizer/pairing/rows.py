"""Pairing column files by row, for runs that altered a few tokens or lost their breaks."""

import unicodedata
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from normalizer.model import utf8
from normalizer.model.arrays import Bools, Ints, ints, piece_of, ranges
from normalizer.model.corpus import Corpus, Tokens
from normalizer.model.findings import Finding, Place
from normalizer.model.spans import Spans
from normalizer.pairing.documents import DocumentPairs

_MOST_ALTERED = 0.1  # of the rows
_WORD_BYTES = 8  # as many as `utf8.words` reads at once
_BITS_IN_BYTE = 8


class RowPairs(NamedTuple):
    """A hypothesis whose rows answer the reference's one to one."""

    spans: Spans  # the hypothesis's, on the reference's text
    altered: Ints  # the hypothesis's rows whose token is not the reference's
    lost_markers: int  # of documents

    @property
    def can_be_aligned(self) -> bool:
        """Whether there are tokens to align, in documents that still pair."""
        return len(self.altered) > 0 and not self.lost_markers

    def findings(self, hypothesis: Corpus) -> list[Finding]:
        """A warning if the hypothesis has altered tokens, and one if it has lost markers."""
        findings = []
        if altered := len(self.altered):
            message = f"Tokens that differ from the reference's: {altered:,}. The first is here."
            place = _row_place(hypothesis, self.altered[0])
            findings.append(Finding.at(place, "altered-rows", message))
        if self.lost_markers:
            message = f"Document markers that are lost: {self.lost_markers:,}."
            [place] = hypothesis.document_places(ints([0]))
            findings.append(Finding.at(place, "altered-rows", message))
        return findings


class _RowPartners(NamedTuple):
    partner: Ints  # the reference's row for each of the hypothesis's
    lost_markers: int


def pair_rows(reference: Corpus, hypothesis: Corpus, pairs: DocumentPairs) -> RowPairs | None:
    """Pair two corpora by row, given how their documents pair.

    Gives None unless both have rows, as many of them, and nine in ten with the same token.
    """
    if reference.tokens is None or hypothesis.tokens is None or not len(hypothesis.tokens.start):
        return None
    rows = _partners_in_documents(reference, hypothesis, pairs)
    if rows is None:
        rows = _partners_in_order(reference, hypothesis)
    if rows is None:
        return None

    altered = _altered_rows(reference, hypothesis, rows.partner)
    if len(altered) > _MOST_ALTERED * len(rows.partner):
        return None
    if len(altered) and not rows.lost_markers and reference.ink.data == hypothesis.ink.data:
        return None  # the same text, only cut into other tokens

    spans = hypothesis.spans
    first_row = rows.partner[piece_of(hypothesis.tokens.start, spans.start)]
    last_row = rows.partner[np.searchsorted(hypothesis.tokens.end, spans.end)]
    moved = _on_reference(reference, spans, first_row, last_row)
    return RowPairs(moved, altered, rows.lost_markers)


def _tokens(corpus: Corpus) -> Tokens:
    assert corpus.tokens is not None
    return corpus.tokens


def _row_place(corpus: Corpus, row: int) -> Place:
    tokens = _tokens(corpus)
    starts, ends = corpus.origin.locate(tokens.start[[row]], tokens.end[[row]])
    [place] = corpus.source.places(starts, ends)
    return place


def _partners_in_documents(
    reference: Corpus, hypothesis: Corpus, pairs: DocumentPairs
) -> _RowPartners | None:
    """Rows paired document by document, if each has a partner with as many rows."""
    if len(pairs.extra):
        return None
    reference_bounds = np.searchsorted(_tokens(reference).start, reference.bounds)
    hypothesis_bounds = np.searchsorted(_tokens(hypothesis).start, hypothesis.bounds)
    sizes = np.diff(hypothesis_bounds)
    partner_sizes = np.diff(reference_bounds)[pairs.partner]
    if not np.array_equal(sizes, partner_sizes):
        return None
    partner = ranges(reference_bounds[pairs.partner], sizes)
    return _RowPartners(partner, lost_markers=0)


def _partners_in_order(reference: Corpus, hypothesis: Corpus) -> _RowPartners | None:
    """Rows paired from first to last, whatever the documents, if the sides have as many."""
    size = len(_tokens(hypothesis).start)
    if size != len(_tokens(reference).start) or _has_foreign_id(reference, hypothesis):
        return None
    # With as many documents on each side, a marker has moved, which counts as one lost.
    lost_markers = max(abs(len(reference) - len(hypothesis)), 1)
    return _RowPartners(np.arange(size), lost_markers)


def _has_foreign_id(reference: Corpus, hypothesis: Corpus) -> bool:
    """Whether the hypothesis names a document that the reference is known not to have."""
    if None in reference.ids:
        return False
    return not set(hypothesis.ids) <= {*reference.ids, None}


def _altered_rows(reference: Corpus, hypothesis: Corpus, partner: Ints) -> Ints:
    """The hypothesis's rows whose token is not their partner's, in any form of its accents."""
    wanted = Tokens(_tokens(reference).start[partner], _tokens(reference).end[partner])
    given = _tokens(hypothesis)
    unsure = np.flatnonzero(~_plainly_equal(reference.text, wanted, hypothesis.text, given))
    old_tokens = utf8.strings(reference.text, wanted.start[unsure], wanted.end[unsure])
    new_tokens = utf8.strings(hypothesis.text, given.start[unsure], given.end[unsure])
    return ints(
        row
        for row, old, new in zip(unsure.tolist(), old_tokens, new_tokens, strict=True)
        if old != new and unicodedata.normalize("NFC", old) != unicodedata.normalize("NFC", new)
    )


def _plainly_equal(text: bytes, tokens: Tokens, other_text: bytes, others: Tokens) -> Bools:
    """Which tokens are short, and equal to the byte. This settles most rows without a loop."""
    sizes = tokens.end - tokens.start
    difference = utf8.words(text, tokens.start) ^ utf8.words(other_text, others.start)
    # The bytes that follow a token are the high ones, which the shift drops.
    bits_beyond = _BITS_IN_BYTE * (_WORD_BYTES - np.minimum(sizes, _WORD_BYTES))
    difference <<= bits_beyond.astype(np.uint64)
    is_same_size = sizes == others.end - others.start
    is_equal: Bools = is_same_size & (sizes <= _WORD_BYTES) & (difference == 0)
    return is_equal


def _on_reference(reference: Corpus, spans: Spans, first_row: Ints, last_row: Ints) -> Spans:
    """Spans moved onto rows of the reference, in reading order.

    A break of the reference ends an entity, which then starts again. Each part has its details.
    """
    tokens = _tokens(reference)
    sentence_starts = np.searchsorted(tokens.start, reference.breaks)
    sentence_bounds = np.append(sentence_starts, len(tokens.start))
    first_sentence = piece_of(sentence_bounds, first_row)
    part_counts = piece_of(sentence_bounds, last_row) - first_sentence + 1

    # From here on, arrays have an item for each part.
    owner = np.repeat(np.arange(len(spans)), part_counts)
    sentence = ranges(first_sentence, part_counts)
    first_row = np.maximum(first_row[owner], sentence_bounds[sentence])
    last_row = np.minimum(last_row[owner], sentence_bounds[sentence + 1] - 1)
    start = tokens.start[first_row].astype(np.int64)
    end = tokens.end[last_row].astype(np.int64)
    document = piece_of(reference.bounds[:-1], start)
    moved = replace(spans[owner], start=start, end=end, document=document)
    return moved[moved.reading_order()]
