"""The one matching from which every count, breakdown and error list comes."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from normalizer.matching.fragments import compare_fragments
from normalizer.matching.overlaps import overlapping
from normalizer.matching.rivals import Criterion, Rivals, choose
from normalizer.model.arrays import Bools, Ints, is_increasing, mask
from normalizer.model.spans import DROPPED, Spans

# The outcomes of Galibert et al., and their codes.
OUTCOMES = ("C", "T", "F", "TF", "I", "D")
C = 0  # correct
T = 1  # the wrong type
F = 2  # a wrong frontier, or boundary
TF = 3  # both
I = 4  # an insertion  # noqa: E741
D = 5  # a deletion

_ABSENT = -1

# Costs are saved against leaving the two spans as a deletion and an insertion.
_HALF_POINTS_SAVED = Criterion(C=4, T=3, F=3, TF=2)
_POINTS_SAVED = Criterion(C=2, T=1, F=1, TF=1)
_CREDIT_IN_HALVES = Criterion(C=2, T=1, F=1)
_CORRECT = Criterion(C=1)
_ONE_FAULT = Criterion(T=1, F=1)
_ONLY_TYPE_WRONG = Criterion(T=1)
_SAME_RANGE = Criterion(C=1, T=1)
_SAME_TYPE = Criterion(C=1, F=1)
_ANY_PAIR = Criterion(C=1, T=1, F=1, TF=1)

Objective = Literal["half", "full", "spatial"]
# What each objective wants the most of, most important first.
_CRITERIA: dict[Objective, Sequence[Criterion]] = {
    "half": [_HALF_POINTS_SAVED, _CREDIT_IN_HALVES, _CORRECT, _ONLY_TYPE_WRONG],
    "full": [_POINTS_SAVED, _CORRECT, _ONE_FAULT, _ONLY_TYPE_WRONG],
    "spatial": [_SAME_RANGE, _CORRECT, _ANY_PAIR, _SAME_TYPE],
}


class Matching(NamedTuple):
    """A row for each pair, deletion and insertion. The absent side is -1."""

    reference: Ints
    hypothesis: Ints
    outcome: Ints

    def counts(self) -> Ints:
        """How often each outcome occurs."""
        return np.bincount(self.outcome, minlength=len(OUTCOMES))

    def column(self, of_reference: Ints, of_hypothesis: Ints) -> Ints:
        """For each row, a value of its reference span or, for an insertion, its hypothesis's."""
        is_insertion = self.reference == _ABSENT
        rows = np.where(is_insertion, len(of_reference) + self.hypothesis, self.reference)
        return np.concatenate([of_reference, of_hypothesis])[rows]


def comparable(reference: Spans, hypothesis: Spans) -> tuple[Spans, Spans]:
    """Both with one table of labels, in which letter case does not count."""
    reference_labels = [label.casefold() for label in reference.labels]
    hypothesis = hypothesis.renamed(str.casefold, first=reference_labels)
    reference = reference.renamed(str.casefold, first=hypothesis.labels)
    return reference, hypothesis


def match(
    reference: Spans, hypothesis: Spans, objective: Objective, alternatives: Spans | None = None
) -> Matching:
    """The best matching of spans that are `comparable` and lie on the same ink.

    Its pairs come first, then its deletions, then its insertions. `alternatives` are other forms
    that the reference's spans may take.
    """
    pairs = _best_pairs(reference, hypothesis, objective, alternatives)
    deleted = _unpaired(reference, pairs.reference)
    inserted = _unpaired(hypothesis, pairs.hypothesis)
    deletions = Matching(
        reference=deleted,
        hypothesis=np.full(len(deleted), _ABSENT),
        outcome=np.full(len(deleted), D),
    )
    insertions = Matching(
        reference=np.full(len(inserted), _ABSENT),
        hypothesis=inserted,
        outcome=np.full(len(inserted), I),
    )
    parts = [pairs, deletions, insertions]
    return Matching(
        reference=np.concatenate([part.reference for part in parts]),
        hypothesis=np.concatenate([part.hypothesis for part in parts]),
        outcome=np.concatenate([part.outcome for part in parts]),
    )


def _best_pairs(
    reference: Spans, hypothesis: Spans, objective: Objective, alternatives: Spans | None
) -> Matching:
    """The best matching, without its deletions and insertions."""
    reference_rows, reference = _pairable(reference)
    hypothesis_rows, hypothesis = _pairable(hypothesis)
    candidates = _candidates(reference, hypothesis)
    if alternatives is not None:
        others = _other_forms(reference, alternatives, hypothesis.labels)
        candidates = _with_accepted_forms(candidates, hypothesis, others)

    # Nearly all candidates have no rival, and need no weighing.
    is_chosen = _occurs_once(candidates.reference) & _occurs_once(candidates.hypothesis)
    rivals = _rivals(candidates, np.flatnonzero(~is_chosen), reference, hypothesis)
    is_chosen[choose(rivals, _CRITERIA[objective])] = True
    return Matching(
        reference=reference_rows[candidates.reference[is_chosen]],
        hypothesis=hypothesis_rows[candidates.hypothesis[is_chosen]],
        outcome=candidates.outcome[is_chosen],
    )


def _pairable(spans: Spans) -> tuple[Ints, Spans]:
    """The rows of the spans that hold something, and those spans.

    Their order does not depend on how they were listed.
    """
    rows = np.flatnonzero((spans.label != DROPPED) & (spans.end > spans.start))
    if len(rows) < len(spans):
        spans = spans[rows]
    if is_increasing(spans.start):
        return rows, spans
    order = spans.reading_order()
    return rows[order], spans[order]


def _candidates(reference: Spans, hypothesis: Spans) -> Matching:
    """Every overlapping pair with its outcome. A span may be in several."""
    reference_rows, hypothesis_rows = overlapping(reference, hypothesis)
    wrong_type = reference.label[reference_rows] != hypothesis.label[hypothesis_rows]
    wrong_start = reference.start[reference_rows] != hypothesis.start[hypothesis_rows]
    wrong_end = reference.end[reference_rows] != hypothesis.end[hypothesis_rows]
    wrong_boundary = wrong_start | wrong_end
    fragmented = compare_fragments(reference, hypothesis, reference_rows, hypothesis_rows)
    wrong_boundary[fragmented.differ] = True

    outcome = np.full(len(reference_rows), C, np.int8)
    outcome[wrong_type] = T
    outcome[wrong_boundary] = F
    outcome[wrong_type & wrong_boundary] = TF
    candidates = Matching(reference_rows, hypothesis_rows, outcome)
    # One span may lie wholly in the gaps of another.
    apart = fragmented.numbers[fragmented.shared == 0]
    if len(apart):
        return Matching._make(np.delete(column, apart) for column in candidates)
    return candidates


def _other_forms(reference: Spans, alternatives: Spans, labels: Sequence[str]) -> Spans:
    """The alternatives that repeat no reference span, which would stand for those around it too."""
    _, alternatives = _pairable(alternatives.renamed(str.casefold, first=labels))
    pairs = _candidates(reference, alternatives)
    return alternatives[~mask(len(alternatives), pairs.hypothesis[pairs.outcome == C])]


def _with_accepted_forms(candidates: Matching, hypothesis: Spans, alternatives: Spans) -> Matching:
    """The candidates, with better outcomes where the hypothesis's span is an alternative."""
    forms = _candidates(alternatives, hypothesis)

    def span_has(pairs: Matching, *outcomes: int) -> Bools:
        """Whether each candidate's span of the hypothesis has such an outcome in some pairs."""
        rows = pairs.hypothesis[np.isin(pairs.outcome, outcomes)]
        return mask(len(hypothesis), rows)[candidates.hypothesis]

    is_accepted = span_has(forms, C)
    # An alternative stands for a span of another type only if it overlaps none of its own.
    is_other_type = ~span_has(candidates, C, F)
    outcome = candidates.outcome.copy()
    outcome[span_has(forms, T) & (outcome == TF)] = T
    outcome[is_accepted & ((outcome == F) | is_other_type)] = C
    return candidates._replace(outcome=outcome)


def _occurs_once(rows: Ints) -> Bools:
    once: Bools = np.bincount(rows)[rows] == 1
    return once


def _rivals(candidates: Matching, numbers: Ints, reference: Spans, hypothesis: Spans) -> Rivals:
    """The candidates with the given numbers, sorted and with the length of their overlap."""
    order = np.lexsort((candidates.hypothesis[numbers], candidates.reference[numbers]))
    numbers = numbers[order]
    reference_rows = candidates.reference[numbers]
    hypothesis_rows = candidates.hypothesis[numbers]
    overlap_start = np.maximum(reference.start[reference_rows], hypothesis.start[hypothesis_rows])
    overlap_end = np.minimum(reference.end[reference_rows], hypothesis.end[hypothesis_rows])
    overlap = overlap_end - overlap_start
    fragmented = compare_fragments(reference, hypothesis, reference_rows, hypothesis_rows)
    overlap[fragmented.numbers] = fragmented.shared
    return Rivals(
        number=numbers,
        reference=reference_rows,
        hypothesis=hypothesis_rows,
        outcome=candidates.outcome[numbers],
        overlap=overlap,
    )


def _unpaired(spans: Spans, paired_rows: Ints) -> Ints:
    """The rows of the spans that are neither paired nor dropped."""
    is_paired = mask(len(spans), paired_rows)
    return np.flatnonzero(~is_paired & (spans.label != DROPPED))
