"""Counts of outcomes, and the ratios defined on them. An undefined ratio is None."""

from collections.abc import Sequence
from dataclasses import dataclass

from normalizer.matching.pairs import TF, C, D, F, I, T
from normalizer.tasks.task import Costs

Row = Sequence[int]  # how often each outcome occurs
# By outcome: C, T, F, TF, I, D.
COST: dict[Costs, Sequence[float]] = {"half": (0, 0.5, 0.5, 1, 1, 1), "full": (0, 1, 1, 1, 1, 1)}
CREDIT: dict[Costs, Sequence[float]] = {"half": (1, 0.5, 0.5, 0, 0, 0), "full": (1, 0, 0, 0, 0, 0)}
IN_REFERENCE, IN_HYPOTHESIS = (1, 1, 1, 1, 0, 1), (1, 1, 1, 1, 1, 0)


def weigh(row: Row, weights: Sequence[float]) -> float:
    return sum(count * weight for count, weight in zip(row, weights, strict=True))


def ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def ser(row: Row, costs: Costs) -> float | None:
    return ratio(weigh(row, COST[costs]), weigh(row, IN_REFERENCE))


def floor(row: Row, costs: Costs) -> float | None:
    """The SER if every boundary error were gone."""
    return ser((row[C] + row[F], row[T] + row[TF], 0, 0, row[I], row[D]), costs)


@dataclass(frozen=True)
class Counts:
    R: int
    H: int
    C: int
    T: int
    F: int
    TF: int
    I: int  # noqa: E741
    D: int


@dataclass(frozen=True)
class Sides:
    """Outcomes seen from each side. They differ only for one label, where types are confused."""

    reference: Row
    hypothesis: Row

    @property
    def counts(self) -> Counts:
        totals = weigh(self.reference, IN_REFERENCE), weigh(self.hypothesis, IN_HYPOTHESIS)
        return Counts(*map(int, totals), *self.reference)

    def rates(self, credit: Sequence[float]) -> tuple[float | None, float | None, float | None]:
        """Precision, recall and their harmonic mean."""
        counts = self.counts
        precision = ratio(weigh(self.hypothesis, credit), counts.H)
        recall = ratio(weigh(self.reference, credit), counts.R)
        if precision and recall:
            return precision, recall, 2 * precision * recall / (precision + recall)
        return precision, recall, 0.0 if counts.R or counts.H else None


@dataclass(frozen=True)
class Detection:
    """Plain precision and recall, for some definition of a hit."""

    true_positives: int
    false_positives: int
    false_negatives: int
    precision: float | None
    recall: float | None
    f1: float | None

    @classmethod
    def of(cls, sides: Sides, hit: Sequence[int]) -> "Detection":
        hits, counts = int(weigh(sides.reference, hit)), sides.counts
        return cls(hits, counts.H - hits, counts.R - hits, *sides.rates(hit))


STRICT_HIT, TYPE_HIT = (1, 0, 0, 0, 0, 0), (1, 0, 1, 0, 0, 0)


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

    @classmethod
    def of(cls, sides: Sides) -> "Spatial":
        row = sides.reference
        full, partial = sides.rates((1, 1, 0, 0, 0, 0)), sides.rates((0, 0, 1, 1, 0, 0))
        counts = row[C] + row[T], row[F] + row[TF], row[I], row[D]
        return cls(*counts, full[0], partial[0], full[1], partial[1])


@dataclass(frozen=True)
class Macro:
    """The mean over labels of the strict figures, an undefined one counting as 0."""

    precision: float | None
    recall: float | None
    f1: float | None

    @classmethod
    def of(cls, labels: Sequence[Detection]) -> "Macro":
        columns = [(label.precision, label.recall, label.f1) for label in labels]
        return cls(*(ratio(sum(row[i] or 0 for row in columns), len(labels)) for i in range(3)))
