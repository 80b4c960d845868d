"""Counts of outcomes, and the ratios defined on them. An undefined ratio is None."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from normalizer.matching.pairs import TF, C, D, F, I, T
from normalizer.tasks.task import Costs

Row = Sequence[int]  # how often each outcome occurs, indexed by its code


class Weights(NamedTuple):
    """What one occurrence of each outcome counts for. The fields are in the order of a row."""

    C: float = 0
    T: float = 0
    F: float = 0
    TF: float = 0
    I: float = 0  # noqa: E741
    D: float = 0


COST: dict[Costs, Weights] = {
    "half": Weights(T=0.5, F=0.5, TF=1, I=1, D=1),
    "full": Weights(T=1, F=1, TF=1, I=1, D=1),
}
CREDIT: dict[Costs, Weights] = {
    "half": Weights(C=1, T=0.5, F=0.5),
    "full": Weights(C=1),
}
IN_REFERENCE = Weights(C=1, T=1, F=1, TF=1, D=1)
IN_HYPOTHESIS = Weights(C=1, T=1, F=1, TF=1, I=1)
STRICT_HIT = Weights(C=1)
TYPE_HIT = Weights(C=1, F=1)
FULL_MATCH = Weights(C=1, T=1)
_PARTIAL_MATCH = Weights(F=1, TF=1)


def weigh(row: Row, weights: Sequence[float]) -> float:
    """The sum of a row's counts, each times its outcome's weight."""
    return sum(count * weight for count, weight in zip(row, weights, strict=True))


def ratio(part: float, whole: float) -> float | None:
    """`part / whole`, or None if the whole is 0."""
    return part / whole if whole else None


def ser(row: Row, costs: Costs) -> float | None:
    """The slot error rate: the cost of the errors over the number of reference entities."""
    return ratio(weigh(row, COST[costs]), weigh(row, IN_REFERENCE))


def floor(row: Row, costs: Costs) -> float | None:
    """The SER if every boundary error were gone."""
    cost = COST[costs]
    cost_without_boundaries = cost._replace(F=cost.C, TF=cost.T)
    return ratio(weigh(row, cost_without_boundaries), weigh(row, IN_REFERENCE))


@dataclass(frozen=True)
class Counts:
    """How many entities the reference (R) and the hypothesis (H) have, and each outcome's count."""

    R: int
    H: int
    C: int
    T: int
    F: int
    TF: int
    I: int  # noqa: E741
    D: int


@dataclass(frozen=True)
class HypothesisCounts:
    """The wrong pairs that the hypothesis's spans of one row are in. Its precision counts these."""

    T: int
    F: int
    TF: int


class Rates(NamedTuple):
    """Precision, recall and their harmonic mean."""

    precision: float | None
    recall: float | None
    f_measure: float | None


@dataclass(frozen=True)
class Sides:
    """Outcomes seen from each side. They differ where a pair's two spans are in different rows."""

    reference: Row
    hypothesis: Row

    @property
    def reference_size(self) -> int:
        """How many entities the reference has."""
        return int(weigh(self.reference, IN_REFERENCE))

    @property
    def hypothesis_size(self) -> int:
        """How many entities the hypothesis has."""
        return int(weigh(self.hypothesis, IN_HYPOTHESIS))

    @property
    def counts(self) -> Counts:
        """The size of each side, and the outcomes as the reference sees them."""
        row = self.reference
        return Counts(
            R=self.reference_size,
            H=self.hypothesis_size,
            C=row[C],
            T=row[T],
            F=row[F],
            TF=row[TF],
            I=row[I],
            D=row[D],
        )

    @property
    def hypothesis_counts(self) -> HypothesisCounts:
        """The wrong pairs, as the hypothesis sees them."""
        row = self.hypothesis
        return HypothesisCounts(T=row[T], F=row[F], TF=row[TF])

    def rates(self, credit: Sequence[float]) -> Rates:
        """Precision, recall and their harmonic mean, given the credit for each outcome."""
        precision = ratio(weigh(self.hypothesis, credit), self.hypothesis_size)
        recall = ratio(weigh(self.reference, credit), self.reference_size)
        if precision and recall:
            f_measure = 2 * precision * recall / (precision + recall)
        elif precision is None and recall is None:
            f_measure = None
        else:
            f_measure = 0.0
        return Rates(precision, recall, f_measure)


@dataclass(frozen=True)
class Detection:
    """Plain precision and recall, for some definition of a hit."""

    true_positives: int
    false_positives: int
    false_negatives: int
    precision: float | None
    recall: float | None
    f1: float | None
    true_positives_in_hypothesis: int  # which the precision counts

    @classmethod
    def of(cls, sides: Sides, hit: Sequence[float]) -> "Detection":
        """The figures when the outcomes that weigh 1 in `hit` are hits."""
        hits = int(weigh(sides.reference, hit))
        hypothesis_hits = int(weigh(sides.hypothesis, hit))
        rates = sides.rates(hit)
        return cls(
            true_positives=hits,
            false_positives=sides.hypothesis_size - hypothesis_hits,
            false_negatives=sides.reference_size - hits,
            precision=rates.precision,
            recall=rates.recall,
            f1=rates.f_measure,
            true_positives_in_hypothesis=hypothesis_hits,
        )


@dataclass(frozen=True)
class Spatial:
    """Atdag and Labatut's measures of position, which ignore the type."""

    full_matches: int
    partial_matches: int
    wrong_hits: int
    complete_misses: int
    full_precision: float | None
    partial_precision: float | None
    full_recall: float | None
    partial_recall: float | None
    full_f1: float | None
    # The precisions count these.
    full_matches_in_hypothesis: int
    partial_matches_in_hypothesis: int

    @classmethod
    def of(cls, sides: Sides) -> "Spatial":
        """The figures for the outcomes of the spatial matching."""
        row = sides.reference
        full = sides.rates(FULL_MATCH)
        partial = sides.rates(_PARTIAL_MATCH)
        return cls(
            full_matches=row[C] + row[T],
            partial_matches=row[F] + row[TF],
            wrong_hits=row[I],
            complete_misses=row[D],
            full_precision=full.precision,
            partial_precision=partial.precision,
            full_recall=full.recall,
            partial_recall=partial.recall,
            full_f1=full.f_measure,
            full_matches_in_hypothesis=int(weigh(sides.hypothesis, FULL_MATCH)),
            partial_matches_in_hypothesis=int(weigh(sides.hypothesis, _PARTIAL_MATCH)),
        )


@dataclass(frozen=True)
class Macro:
    """The mean over labels of the strict figures, an undefined one counting as 0."""

    precision: float | None
    recall: float | None
    f1: float | None

    @classmethod
    def of(cls, labels: Sequence[Detection]) -> "Macro":
        """The means, given each label's figures."""
        return cls(
            precision=_mean([label.precision for label in labels]),
            recall=_mean([label.recall for label in labels]),
            f1=_mean([label.f1 for label in labels]),
        )


def _mean(values: Sequence[float | None]) -> float | None:
    total = sum(value or 0 for value in values)
    return ratio(total, len(values))


def difference(first: float | None, second: float | None) -> float | None:
    """How much the second figure exceeds the first, if both are defined."""
    return None if first is None or second is None else second - first
