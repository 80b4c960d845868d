"""Intervals and paired tests, from statistics computed once for each document.

Units with the same statistics are interchangeable, so a resample draws only how many of each kind
it holds. That is exact, quick, and independent of the order of the documents.
"""

import math
from dataclasses import dataclass

import numpy as np

from normalizer.measures.evidence import Evidence, has_few_documents
from normalizer.measures.figures import COST, IN_REFERENCE
from normalizer.model import thresholds
from normalizer.model.arrays import Floats, Ints, changes
from normalizer.tasks.task import Costs

FEWEST_UNITS = 10
_Z = 1.959964  # the normal quantile of a 95% interval


@dataclass(frozen=True)
class Interval:
    """A 95% interval, from `units` resampled documents, paragraphs, sentences or lines."""

    low: float
    high: float
    unit: str
    units: int


@dataclass(frozen=True)
class Units:
    """The cost and the number of reference entities in each unit."""

    name: str
    cost: Floats
    size: Floats

    @classmethod
    def of(cls, evidence: Evidence, costs: Costs, like: "Units | None" = None) -> "Units":
        name, table = "document", evidence.tallies[costs].documents
        is_small = like.name != name if like else has_few_documents(table)
        if is_small and evidence.units is not None:
            name, table = evidence.unit, evidence.units
        return cls(
            name, table @ np.array(COST[costs], float), table @ np.array(IN_REFERENCE, float)
        )

    @property
    def are_enough(self) -> bool:
        return bool(np.count_nonzero(self.size) >= FEWEST_UNITS)


@dataclass(frozen=True)
class Resampler:
    samples: int = 1_000
    seed: int = 0

    def interval(self, units: Units) -> Interval | None:
        """The bootstrap interval of the units' total cost over their total size."""
        if not units.are_enough:
            return None
        kinds, counts = _kinds(units.cost, units.size)
        total, random = int(counts.sum()), np.random.default_rng(self.seed)
        sums = np.concatenate(
            [random.multinomial(total, counts / total, size) @ kinds for size in self._parts(kinds)]
        )
        ratios = np.sort(sums[:, 0] / np.maximum(sums[:, 1], 1))
        # Plain percentiles cover too little with few units: widen them as Student's t would.
        t = _Z + (_Z**3 + _Z) / (4 * (total - 1))
        tail = math.erfc(t * math.sqrt(total / (total - 1) / 2)) / 2
        ranks = np.array([tail, 1 - tail]) * (len(ratios) + 1) - 1
        low, high = np.interp(ranks, np.arange(len(ratios)), ratios).tolist()
        return Interval(low, high, units.name, total)

    def p_value(self, one: Units, other: Units) -> float | None:
        """How often swapping the two results in random units gives as large a difference."""
        if not one.are_enough or not other.are_enough or len(one.cost) != len(other.cost):
            same = np.array_equal(one.cost, other.cost) and np.array_equal(one.size, other.size)
            return 1.0 if same else None
        kinds, counts = _kinds(other.cost - one.cost, other.size - one.size)
        random = np.random.default_rng(self.seed)
        moved = np.concatenate(
            [
                random.binomial(counts, 0.5, (size, len(counts))) @ kinds
                for size in self._parts(kinds)
            ]
        )
        first, second = (np.array([units.cost.sum(), units.size.sum()]) for units in (one, other))
        observed = abs(first[0] / first[1] - second[0] / second[1])
        left, right = first + moved, second - moved
        drawn = np.abs(
            left[:, 0] / np.maximum(left[:, 1], 1) - right[:, 0] / np.maximum(right[:, 1], 1)
        )
        return (1 + int(np.count_nonzero(drawn >= observed - 1e-12))) / (1 + self.samples)

    def _parts(self, kinds: Floats) -> list[int]:
        step = max(thresholds.RESAMPLED_CELLS_AT_ONCE // max(len(kinds), 1), 1)
        return [min(step, self.samples - done) for done in range(0, self.samples, step)]


def _kinds(first: Floats, second: Floats) -> tuple[Floats, Ints]:
    """The distinct pairs other than (0, 0), and how often each occurs."""
    pairs = np.sort(first + 1j * second)
    pairs = pairs[pairs != 0]
    starts = np.flatnonzero(changes(pairs))
    return np.stack([pairs[starts].real, pairs[starts].imag], 1), np.diff(starts, append=len(pairs))
