"""A reference and a hypothesis, with the way to put their spans on the reference's ink."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from normalizer.model.arrays import NONE, Bools, Ints, mask, piece_of
from normalizer.model.corpus import Corpus
from normalizer.model.findings import Finding
from normalizer.model.spans import DROPPED, Spans
from normalizer.pairing.documents import DocumentPairs, has_ids, pair_documents, unpaired_findings
from normalizer.pairing.rows import pair_rows
from normalizer.pairing.texts import differing, text_findings

if TYPE_CHECKING:
    from normalizer.pairing.alignment import Alignment


@dataclass(frozen=True, eq=False)
class PairedCorpora:
    reference: Corpus
    hypothesis: Corpus
    partner: Ints | None  # of each hypothesis document; None if the ink is the same throughout
    findings: Sequence[Finding] = ()  # any error among them forbids scoring
    alignment: "Alignment | None" = None
    aligned: Ints = field(default_factory=lambda: NONE)  # the reference's documents that needed it

    def place_reference(self, spans: Spans) -> Spans:
        placed = self.reference.inked(spans)
        return (
            self._merged(placed, self.alignment.place_reference(spans))
            if self.alignment
            else placed
        )

    def place_hypothesis(self, spans: Spans) -> Spans:
        """On the reference's ink, and in the reference's documents."""
        same_text = self.hypothesis.text == self.reference.text
        inked = self.reference if same_text else self.hypothesis
        placed = inked.inked(spans)
        wanted = self.reference.ink.offsets(self.reference.bounds)
        if self.partner is None:
            return replace(placed, document=piece_of(wanted[:-1], placed.start))
        shift = (wanted[self.partner] - inked.ink.offsets(self.hypothesis.bounds[:-1]))[
            spans.document
        ]
        document = self.partner[spans.document]
        label = np.where(document < 0, DROPPED, spans.label)
        placed = Spans(placed.start + shift, placed.end + shift, label, document, spans.labels)
        return (
            self._merged(placed, self.alignment.place_hypothesis(spans))
            if self.alignment
            else placed
        )

    def on_reference(self, spans: Spans) -> Spans:
        """The hypothesis's spans on the reference's text, without whitespace at their edges."""
        placed = self.place_hypothesis(spans)
        start, end = self.reference.ink.text_range(placed.start, placed.end)
        return replace(placed, start=start, end=end)

    def _merged(self, exact: Spans, aligned: Spans) -> Spans:
        """Documents with the same ink are compared exactly, so aligning changes nothing there."""
        needed: Bools = mask(len(self.reference), self.aligned)[exact.document]
        start = np.where(needed, aligned.start, exact.start)
        return replace(exact, start=start, end=np.where(needed, aligned.end, exact.end))


def pair(
    reference: Corpus,
    hypothesis: Corpus,
    *,
    by_order: bool,
    align: bool = False,
    every_change: bool = False,
) -> PairedCorpora:
    pairs = pair_documents(reference, hypothesis, by_order=by_order)
    in_order = not pairs.unpaired and np.array_equal(pairs.partner, np.arange(len(reference)))
    same = in_order and np.array_equal(reference.bounds, hypothesis.bounds)
    same = same and reference.text == hypothesis.text
    if same:
        hypothesis = replace(hypothesis, text=reference.text)  # one copy is enough
    elif rows := pair_rows(reference, hypothesis, pairs):
        findings = rows.findings(hypothesis)
        if not rows.lost_markers:
            findings += unpaired_findings(reference, hypothesis, pairs)
        if not (align and len(rows.altered) and not rows.lost_markers):
            moved = reference.with_spans(rows.spans)
            return PairedCorpora(reference, moved, np.arange(len(reference)), findings)
    if pairs.unpaired and _differ_in_division_alone(reference, hypothesis, by_order):
        return PairedCorpora(reference, hypothesis, None)

    findings = unpaired_findings(reference, hypothesis, pairs)
    changed = NONE if same else differing(reference, hypothesis, pairs.partner)
    if align and not len(pairs.extra):
        return _aligned(reference, hypothesis, pairs, changed, findings)
    if len(changed):
        findings += text_findings(
            reference, hypothesis, pairs.partner, changed, every_change=every_change
        )
    return PairedCorpora(reference, hypothesis, pairs.partner, findings)


def _differ_in_division_alone(reference: Corpus, hypothesis: Corpus, by_order: bool) -> bool:
    """Formats divide one text differently: by sentence, by article or not at all."""
    if not len(reference) or not len(hypothesis) or (has_ids(reference) and has_ids(hypothesis)):
        return False
    same_files = by_order or {*reference.file_names} == {*hypothesis.file_names}
    return same_files and reference.ink.data == hypothesis.ink.data


def _aligned(
    reference: Corpus,
    hypothesis: Corpus,
    pairs: DocumentPairs,
    changed: Ints,
    findings: list[Finding],
) -> PairedCorpora:
    from normalizer.pairing.alignment import Alignment

    alignment = Alignment(reference, hypothesis, pairs.partner)
    return PairedCorpora(
        reference, hypothesis, pairs.partner, findings, alignment, pairs.partner[changed]
    )
