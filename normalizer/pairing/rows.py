"""Pairing column files by row, for runs that altered, dropped or added a few, or lost breaks."""

import unicodedata
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from normalizer.model import utf8
from normalizer.model.arrays import Bools, Ints, ints, piece_of, ranges
from normalizer.model.corpus import Corpus, Tokens
from normalizer.model.findings import Finding, Place
from normalizer.model.spans import Spans
from normalizer.pairing.documents import NO_PARTNER, DocumentPairs
from normalizer.pairing.row_alignment import RowAligner

_MOST_ALTERED = 0.1  # of the rows
_WORD_BYTES = 8  # as many as `utf8.words` reads at once
_BITS_IN_BYTE = 8


class RowPairs(NamedTuple):
    """A hypothesis whose rows answer the reference's, but for a few."""

    spans: Spans  # the hypothesis's, on the reference's text
    altered: Ints  # the hypothesis's rows whose token is not the reference's
    added: Ints  # the hypothesis's rows that answer none
    dropped: Ints  # for each row that has no answer, the hypothesis's row nearest to the gap
    lost_markers: int  # of documents

    @property
    def can_be_aligned(self) -> bool:
        """Whether there are tokens to align, in documents that still pair."""
        differences = len(self.altered) + len(self.added) + len(self.dropped)
        return differences > 0 and not self.lost_markers

    def findings(self, hypothesis: Corpus) -> list[Finding]:
        """A warning for each way in which the hypothesis's rows and markers differ."""
        differences = {
            "Tokens that differ from the reference's": self.altered,
            "Rows that the reference lacks": self.added,
            "Rows of the reference that are missing": self.dropped,
        }
        findings = []
        for kind, rows in differences.items():
            if len(rows):
                message = f"{kind}: {len(rows):,}. The first is here."
                place = _row_place(hypothesis, rows[0])
                findings.append(Finding.at(place, "altered-rows", message))
        if self.lost_markers:
            message = f"Document markers that are lost: {self.lost_markers:,}."
            [place] = hypothesis.document_places(ints([0]))
            findings.append(Finding.at(place, "altered-rows", message))
        return findings


class _Stretches(NamedTuple):
    """The hypothesis's rows in consecutive stretches, and the reference's that each answers."""

    bounds: Ints
    reference_starts: Ints
    reference_sizes: Ints
    lost_markers: int


class _RowPartners(NamedTuple):
    partner: Ints  # the reference's row for each of the hypothesis's, or NO_PARTNER
    altered: Ints
    dropped: Ints
    lost_markers: int

    @property
    def added(self) -> Ints:
        return np.flatnonzero(self.partner == NO_PARTNER)

    @property
    def differences(self) -> int:
        return len(self.altered) + len(self.added) + len(self.dropped)


def pair_rows(reference: Corpus, hypothesis: Corpus, pairs: DocumentPairs) -> RowPairs | None:
    """Pair two corpora by row, given how their documents pair.

    Gives None unless both have rows, and at most one in ten is altered, added or dropped.
    """
    if reference.tokens is None or hypothesis.tokens is None:
        return None
    if not len(reference.tokens.start) or not len(hypothesis.tokens.start):
        return None
    rows = _partners(reference, hypothesis, _by_document(reference, hypothesis, pairs))
    if rows is None or _may_have_lost_markers(rows, pairs):
        in_order = _partners(reference, hypothesis, _in_order(reference, hypothesis))
        if in_order and (rows is None or in_order.differences < rows.differences):
            rows = in_order
    if rows is None:
        return None
    moved = _on_reference(reference, hypothesis, rows.partner)
    return RowPairs(moved, rows.altered, rows.added, rows.dropped, rows.lost_markers)


def _may_have_lost_markers(rows: _RowPartners, pairs: DocumentPairs) -> bool:
    """Whether rows that seem added may belong to another document."""
    return len(rows.added) > 0 and (len(pairs.missing) > 0 or len(rows.dropped) > 0)


def _tokens(corpus: Corpus) -> Tokens:
    assert corpus.tokens is not None
    return corpus.tokens


def _row_place(corpus: Corpus, row: int) -> Place:
    tokens = _tokens(corpus)
    starts, ends = corpus.origin.locate(tokens.start[[row]], tokens.end[[row]])
    [place] = corpus.source.places(starts, ends)
    return place


def _by_document(reference: Corpus, hypothesis: Corpus, pairs: DocumentPairs) -> _Stretches | None:
    """A stretch for each document, if each has a partner."""
    if len(pairs.extra):
        return None
    reference_bounds = np.searchsorted(_tokens(reference).start, reference.bounds)
    return _Stretches(
        bounds=np.searchsorted(_tokens(hypothesis).start, hypothesis.bounds),
        reference_starts=reference_bounds[pairs.partner],
        reference_sizes=np.diff(reference_bounds)[pairs.partner],
        lost_markers=0,
    )


def _in_order(reference: Corpus, hypothesis: Corpus) -> _Stretches | None:
    """One stretch of all rows, whatever the documents."""
    if _has_foreign_id(reference, hypothesis) or len(reference) == len(hypothesis) == 1:
        return None
    size = len(_tokens(hypothesis).start)
    reference_size = len(_tokens(reference).start)
    if size != reference_size and len(hypothesis) > len(reference) > 1:
        return None  # it has a document too many
    return _Stretches(
        bounds=ints([0, size]),
        reference_starts=ints([0]),
        reference_sizes=ints([reference_size]),
        # With as many documents on each side, a marker has moved, which counts as one lost.
        lost_markers=max(abs(len(reference) - len(hypothesis)), 1),
    )


def _partners(
    reference: Corpus, hypothesis: Corpus, stretches: _Stretches | None
) -> _RowPartners | None:
    """Rows paired within stretches: by their place, and by alignment where that fails."""
    if stretches is None:
        return None
    sizes = np.diff(stretches.bounds)
    allowed = int(_MOST_ALTERED * max(sizes.sum(), stretches.reference_sizes.sum()))
    if np.abs(sizes - stretches.reference_sizes).sum() > allowed:
        return None
    partner = ranges(stretches.reference_starts, sizes)
    is_uneven = sizes != stretches.reference_sizes
    if is_uneven.any():
        partner[np.repeat(is_uneven, sizes)] = NO_PARTNER
    altered = _altered_rows(reference, hypothesis, partner)
    may_be_retokenized = is_uneven.any() or (len(altered) and not stretches.lost_markers)
    if may_be_retokenized and reference.ink.data == hypothesis.ink.data:
        return None  # the same text, only cut into other tokens

    aligner = RowAligner(reference, hypothesis, partner, allowed)
    for stretch in np.flatnonzero(is_uneven).tolist():
        start = stretches.reference_starts[stretch]
        wanted = slice(start, start + stretches.reference_sizes[stretch])
        if not aligner.align(wanted, slice(*stretches.bounds[stretch : stretch + 2])):
            return None
    aligner.align_shifted(altered, stretches.bounds)
    if aligner.has_aligned:
        altered = _altered_rows(reference, hypothesis, partner)
    rows = _RowPartners(partner, altered, ints(sorted(aligner.dropped)), stretches.lost_markers)
    return rows if rows.differences <= allowed else None


def _has_foreign_id(reference: Corpus, hypothesis: Corpus) -> bool:
    """Whether the hypothesis names a document that the reference is known not to have."""
    if None in reference.ids:
        return False
    return not set(hypothesis.ids) <= {*reference.ids, None}


def _altered_rows(reference: Corpus, hypothesis: Corpus, partner: Ints) -> Ints:
    """The hypothesis's rows whose token is not their partner's, in any form of its accents."""
    wanted = Tokens(_tokens(reference).start[partner], _tokens(reference).end[partner])
    given = _tokens(hypothesis)
    is_equal = _plainly_equal(reference.text, wanted, hypothesis.text, given)
    unsure = np.flatnonzero(~is_equal & (partner != NO_PARTNER))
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


def _on_reference(reference: Corpus, hypothesis: Corpus, partner: Ints) -> Spans:
    """The hypothesis's spans on the rows of the reference, in reading order.

    A break of the reference ends an entity, which then starts again. Each part has its details.
    A span that has only added rows becomes an empty one, so that it still counts.
    """
    spans = hypothesis.spans
    own_first = piece_of(_tokens(hypothesis).start, spans.start)
    own_last = np.searchsorted(_tokens(hypothesis).end, spans.end)
    paired = np.flatnonzero(partner != NO_PARTNER)
    if len(paired) == len(partner):
        first_row = partner[own_first]
        last_row = partner[own_last]
        is_empty = np.zeros(len(spans), bool)
    else:
        first_paired = np.searchsorted(paired, own_first)
        last_paired = piece_of(paired, own_last)
        is_empty = first_paired > last_paired
        first_row = partner[paired.take(first_paired, mode="clip")]
        last_row = np.where(is_empty, first_row, partner[paired[last_paired]])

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
    end = np.where(is_empty[owner], start, tokens.end[last_row])
    document = piece_of(reference.bounds[:-1], start)
    moved = replace(spans[owner], start=start, end=end, document=document)
    return moved[moved.reading_order()]
