"""A reference and a hypothesis, with the way to put their spans on the reference's ink."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from normalizer.model.arrays import NONE, Bools, Ints, ints, mask, piece_of
from normalizer.model.corpus import Corpus
from normalizer.model.excerpt import Excerpt, Layout
from normalizer.model.findings import Finding
from normalizer.model.spans import DROPPED, Spans
from normalizer.pairing.documents import (
    NO_PARTNER,
    DocumentPairs,
    has_ids,
    pair_documents,
    unpaired_findings,
)
from normalizer.pairing.layouts import Counterparts, layout_like, unshared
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
    alternatives: Spans | None = None  # other forms of the reference's spans, on its text

    def placed_alternatives(self) -> Spans | None:
        """The alternatives, if there are any, on the reference's ink."""
        return None if self.alternatives is None else self.place_reference(self.alternatives)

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

    def misrecognised(self, reference: Spans, hypothesis: Spans) -> tuple[Bools, Bools]:
        """Which spans of either side hold a word that differs in the other, aligned text."""
        assert self.alignment is not None
        return self.alignment.clean.noisy(reference), self.alignment.noisy.noisy(hypothesis)

    def are_unbroken(self, reference: Spans, hypothesis: Spans) -> Bools:
        """For pairs of placed spans, whether both sides have all the text that the two cover."""
        return np.ones(len(reference), bool)

    def count_unshared(self) -> int:
        """How many spans, of either side, lie in asides that the other side lacks."""
        return 0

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


@dataclass(frozen=True, eq=False, kw_only=True)
class _PairedExcerpts(PairedCorpora):
    """Two corpora that are compared on the text that both have. Other spans are dropped."""

    reference_excerpt: Excerpt
    hypothesis_excerpt: Excerpt
    excerpts: PairedCorpora

    def place_reference(self, spans: Spans) -> Spans:
        placed = self.excerpts.place_reference(self.reference_excerpt.carry(spans))
        return self._on_whole_ink(placed)

    def place_hypothesis(self, spans: Spans) -> Spans:
        placed = self.excerpts.place_hypothesis(self.hypothesis_excerpt.carry(spans))
        return self._on_whole_ink(placed)

    def on_reference(self, spans: Spans) -> Spans:
        """An edge that is a reference span's, but for an aside between them, becomes just that."""
        placed = super().on_reference(spans)
        ink = self.reference.ink
        own = self.reference.spans.stripped(self.reference.text)
        own_placed = self.place_reference(own)
        own_starts, own_ends = ink.text_range(own_placed.start, own_placed.end)
        alive = own_placed.alive
        start = _translated(placed.start, own_starts[alive], own.start[alive])
        end = _translated(placed.end, own_ends[alive], own.end[alive])
        return replace(placed, start=start, end=np.where(placed.label == DROPPED, start, end))

    def misrecognised(self, reference: Spans, hypothesis: Spans) -> tuple[Bools, Bools]:
        return self.excerpts.misrecognised(
            self.reference_excerpt.carry(reference), self.hypothesis_excerpt.carry(hypothesis)
        )

    def are_unbroken(self, reference: Spans, hypothesis: Spans) -> Bools:
        excerpt = self.reference_excerpt
        ink_starts = np.minimum(reference.start, hypothesis.start)
        ink_ends = np.maximum(reference.end, hypothesis.end)
        start, end = self.reference.ink.text_range(ink_starts, ink_ends)
        shared = excerpt.corpus.inked(excerpt.carry(replace(reference, start=start, end=end)))
        are_unbroken: Bools = shared.end - shared.start == ink_ends - ink_starts
        return are_unbroken

    def count_unshared(self) -> int:
        sides = (self.reference_excerpt, self.hypothesis_excerpt)
        return sum(len(side.whole.spans.alive) - len(side.corpus.spans.alive) for side in sides)

    def _on_whole_ink(self, placed: Spans) -> Spans:
        """Spans on the ink of the reference's excerpt, moved to the reference's own."""
        excerpt = self.reference_excerpt
        # A span that was dropped may lie anywhere.
        is_alive = placed.label != DROPPED
        ink_starts = np.where(is_alive, placed.start, 0)
        ink_ends = np.where(is_alive, placed.end, 0)
        start, end = excerpt.in_whole_text(*excerpt.corpus.ink.text_range(ink_starts, ink_ends))
        return self.reference.inked(replace(placed, start=start, end=end))


def _translated(positions: Ints, old: Ints, new: Ints) -> Ints:
    """The positions, with the new one in place of each that is among the old."""
    table = dict(zip(old.tolist(), new.tolist(), strict=True))
    return ints(table.get(position, position) for position in positions.tolist())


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

    has_asides = reference.asides.exist or hypothesis.asides.exist
    if has_asides and reference.ink.data != hypothesis.ink.data:
        pair_again = partial(pair, by_order=by_order, align=align, every_change=every_change)
        return _paired_on_shared_text(reference, hypothesis, pairs, pair_again)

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


def _paired_on_shared_text(
    reference: Corpus,
    hypothesis: Corpus,
    pairs: DocumentPairs,
    pair_again: Callable[[Corpus, Corpus], PairedCorpora],
) -> PairedCorpora:
    """A pairing that leaves out of each side the asides which the other lacks."""
    counterparts = _counterparts(reference, hypothesis, pairs)
    if reference.asides.exist:
        given = Excerpt(hypothesis, unshared(hypothesis, reference))
        wanted = Excerpt(reference, layout_like(reference, given.corpus, counterparts))
    else:
        mirrored = [Counterparts(own=other, other=own) for own, other in counterparts]
        given = Excerpt(hypothesis, layout_like(hypothesis, reference, mirrored))
        wanted = Excerpt(reference, Layout.without(reference.asides))
    excerpts = pair_again(wanted.corpus, given.corpus)
    return _PairedExcerpts(
        reference=reference,
        hypothesis=hypothesis,
        partner=excerpts.partner,
        findings=excerpts.findings,
        alignment=excerpts.alignment,
        reference_excerpt=wanted,
        hypothesis_excerpt=given,
        excerpts=excerpts,
    )


def _counterparts(
    reference: Corpus, hypothesis: Corpus, pairs: DocumentPairs
) -> list[Counterparts]:
    """Each document with its partner or, if the sides divide the same files otherwise, all."""
    may_be_divided_otherwise = not (has_ids(reference) and has_ids(hypothesis))
    has_every_file = len(set(reference.file_names)) <= len(set(hypothesis.file_names))
    is_one_file = len(set(hypothesis.file_names)) == 1 and len(pairs.extra) > 0
    if pairs.unpaired and may_be_divided_otherwise and (has_every_file or is_one_file):
        return [Counterparts(range(len(reference)), range(len(hypothesis)))]
    return [
        Counterparts(range(partner, partner + 1), range(document, document + 1))
        for document, partner in enumerate(pairs.partner.tolist())
        if partner != NO_PARTNER
    ]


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
