"""A reference and a hypothesis, with the way to put their spans on the reference's ink."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from normalizer.model.arrays import NONE, Ints, mask, piece_of
from normalizer.model.corpus import Corpus
from normalizer.model.findings import Finding
from normalizer.model.spans import DROPPED, Spans
from normalizer.pairing.documents import (
    NO_PARTNER,
    DocumentPairs,
    has_ids,
    pair_documents,
    unpaired_findings,
)
from normalizer.pairing.rows import RowPairs, pair_rows
from normalizer.pairing.texts import changed_documents, text_findings

if TYPE_CHECKING:
    from normalizer.pairing.alignment import Alignment


@dataclass(frozen=True, eq=False)
class PairedCorpora:
    """A reference and a hypothesis whose spans can be compared. Placed spans keep their details."""

    reference: Corpus
    hypothesis: Corpus
    partner: Ints | None  # of each hypothesis document; None if the ink is the same throughout
    findings: Sequence[Finding] = ()  # any error among them forbids scoring
    alignment: "Alignment | None" = None
    aligned: Ints = field(default_factory=lambda: NONE)  # the reference's documents that needed it

    def place_reference(self, spans: Spans) -> Spans:
        """Spans of the reference, on its ink."""
        placed = self.reference.inked(spans)
        if self.alignment is None:
            return placed
        return self._aligned_where_needed(placed, self.alignment.place_reference(spans))

    def place_hypothesis(self, spans: Spans) -> Spans:
        """Spans of the hypothesis, on the reference's ink and in the reference's documents.

        Those of a document without a partner are dropped.
        """
        placed = self._placed_exactly(spans)
        if self.alignment is None:
            return placed
        return self._aligned_where_needed(placed, self.alignment.place_hypothesis(spans))

    def on_reference(self, spans: Spans) -> Spans:
        """Spans of the hypothesis, on the reference's text, without whitespace at their edges."""
        placed = self.place_hypothesis(spans)
        start, end = self.reference.ink.text_range(placed.start, placed.end)
        return replace(placed, start=start, end=end)

    def _placed_exactly(self, spans: Spans) -> Spans:
        """Spans of the hypothesis on the reference's ink, given that partners have the same ink."""
        # Equal texts share the reference's ink, which spares computing a second one.
        is_same_text = self.hypothesis.text == self.reference.text
        ink = self.reference.ink if is_same_text else self.hypothesis.ink
        start = ink.offsets(spans.start)
        end = ink.offsets(spans.end)
        reference_bounds = self.reference.ink.offsets(self.reference.bounds)
        if self.partner is None:
            document = piece_of(reference_bounds[:-1], start)
            return replace(spans, start=start, end=end, document=document)

        document_starts = ink.offsets(self.hypothesis.bounds[:-1])
        document_shifts = reference_bounds[self.partner] - document_starts
        shift = document_shifts[spans.document]
        document = self.partner[spans.document]
        label = np.where(document == NO_PARTNER, DROPPED, spans.label)
        return replace(spans, start=start + shift, end=end + shift, label=label, document=document)

    def _aligned_where_needed(self, exact: Spans, aligned: Spans) -> Spans:
        """Documents with the same ink are compared exactly, so aligning changes nothing there."""
        is_needed = mask(len(self.reference), self.aligned)[exact.document]
        start = np.where(is_needed, aligned.start, exact.start)
        end = np.where(is_needed, aligned.end, exact.end)
        label = np.where(aligned.label == DROPPED, DROPPED, exact.label)
        return replace(exact, start=start, end=end, label=label)


def pair(
    reference: Corpus,
    hypothesis: Corpus,
    *,
    by_order: bool,
    align: bool = False,
    every_change: bool = False,
) -> PairedCorpora:
    """Pair two corpora. What keeps them from being compared is among the result's findings.

    `by_order` lets documents pair by their order where their names do not serve. `align` carries
    spans across texts that differ, which is otherwise a fault. `every_change` reports each place
    where a document's text differs, and not only the first.
    """
    pairs = pair_documents(reference, hypothesis, by_order=by_order)
    if pairs.are_in_order and _have_same_text(reference, hypothesis):
        hypothesis = replace(hypothesis, text=reference.text)  # one copy is enough
        if align:
            return _paired_by_alignment(reference, hypothesis, pairs, changed=NONE)
        return PairedCorpora(reference, hypothesis, pairs.partner, findings=[])

    rows = pair_rows(reference, hypothesis, pairs)
    if rows is not None and not (align and rows.can_be_aligned):
        return _paired_by_row(reference, hypothesis, pairs, rows)
    if pairs.unpaired and _differ_in_division_alone(reference, hypothesis, by_order):
        return PairedCorpora(reference, hypothesis, partner=None)

    changed = changed_documents(reference, hypothesis, pairs.partner)
    if align and not len(pairs.extra):
        return _paired_by_alignment(reference, hypothesis, pairs, changed)
    findings = unpaired_findings(reference, hypothesis, pairs)
    findings += text_findings(
        reference, hypothesis, pairs.partner, changed, every_change=every_change
    )
    return PairedCorpora(reference, hypothesis, pairs.partner, findings)


def _have_same_text(reference: Corpus, hypothesis: Corpus) -> bool:
    """Whether the texts are equal to the byte, and divided alike."""
    return np.array_equal(reference.bounds, hypothesis.bounds) and reference.text == hypothesis.text


def _differ_in_division_alone(reference: Corpus, hypothesis: Corpus, by_order: bool) -> bool:
    """Formats divide one text differently: by sentence, by article or not at all."""
    if not len(reference) or not len(hypothesis):
        return False
    if has_ids(reference) and has_ids(hypothesis):
        return False
    are_same_files = by_order or set(reference.file_names) == set(hypothesis.file_names)
    return are_same_files and reference.ink.data == hypothesis.ink.data


def _paired_by_row(
    reference: Corpus, hypothesis: Corpus, pairs: DocumentPairs, rows: RowPairs
) -> PairedCorpora:
    """A pairing whose hypothesis is the reference's text, with the hypothesis's spans on it."""
    findings = rows.findings(hypothesis)
    if not rows.lost_markers:
        findings += unpaired_findings(reference, hypothesis, pairs)
    moved = reference.with_spans(rows.spans)
    return PairedCorpora(reference, moved, np.arange(len(reference)), findings)


def _paired_by_alignment(
    reference: Corpus, hypothesis: Corpus, pairs: DocumentPairs, changed: Ints
) -> PairedCorpora:
    """A pairing that aligns the `changed` documents of the hypothesis with their partners."""
    # It brings in rapidfuzz, which would add 15 ms to the start of every command.
    from normalizer.pairing.alignment import Alignment

    return PairedCorpora(
        reference=reference,
        hypothesis=hypothesis,
        partner=pairs.partner,
        findings=unpaired_findings(reference, hypothesis, pairs),
        alignment=Alignment(reference, hypothesis, pairs.partner),
        aligned=pairs.partner[changed],
    )
