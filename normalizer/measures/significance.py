"""Intervals and paired tests, from statistics computed once for each document.

Units with the same statistics are interchangeable, so a resample draws only how many of each kind
it holds. That is exact, quick, and independent of the order of the documents.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from normalizer.measures.figures import COST, IN_REFERENCE
from normalizer.measures.scorecard import Scorecard, has_few_documents
from normalizer.model import thresholds
from normalizer.model.arrays import Floats, Ints, factorize
from normalizer.tasks.task import Costs

FEWEST_UNITS = 10

_NORMAL_QUANTILE = 1.959964  # of a 95% interval
_ROUNDING_ERROR = 1e-12  # differences of ratios that are closer than this are equal
_SWAP_CHANCE = 0.5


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
    def of(cls, card: Scorecard, costs: Costs, like: "Units | None" = None) -> "Units":
        """A system's documents or, where those are few, its smaller units.

        Given `like`, the choice is the one that was made there, so that the two can be paired.
        """
        name = "document"
        outcomes = card.tallies[costs].documents
        wants_smaller = has_few_documents(outcomes) if like is None else like.name != name
        if wants_smaller and card.units is not None:
            name = card.unit
            outcomes = card.units
        cost = outcomes @ np.array(COST[costs], float)
        size = outcomes @ np.array(IN_REFERENCE, float)
        return cls(name, cost, size)

    @property
    def are_enough(self) -> bool:
        """Whether so many units have reference entities that resampling them means something."""
        return bool(np.count_nonzero(self.size) >= FEWEST_UNITS)


class _Kinds(NamedTuple):
    """The distinct combinations of a cost and a size, and how many units have each."""

    cost: Floats
    size: Floats
    units: Ints


@dataclass(frozen=True)
class Resampler:
    """Draws `samples` resamples. The same seed gives the same figures."""

    samples: int = 1_000
    seed: int = 0

    def interval(self, units: Units) -> Interval | None:
        """The bootstrap interval of the units' total cost over their total size.

        It is None if the units are too few.
        """
        if not units.are_enough:
            return None
        kinds = _kinds(units.cost, units.size)
        unit_count = int(kinds.units.sum())
        shares = kinds.units / unit_count
        random = np.random.default_rng(self.seed)

        def draw_with_replacement(samples: int) -> Ints:
            return random.multinomial(unit_count, shares, samples)

        cost, size = self._totals(kinds, draw_with_replacement)
        low, high = _percentiles(_ratio(cost, size), _widened_tail(unit_count))
        return Interval(low=low, high=high, unit=units.name, units=unit_count)

    def p_value(self, one: Units, other: Units) -> float | None:
        """How often swapping the two results in random units gives as large a difference.

        Units that are too few or do not pair up give None, or 1 if the results are the same.
        """
        can_swap = one.are_enough and other.are_enough and len(one.cost) == len(other.cost)
        if not can_swap:
            return 1.0 if _are_same(one, other) else None
        kinds = _kinds(other.cost - one.cost, other.size - one.size)
        random = np.random.default_rng(self.seed)

        def draw_swaps(samples: int) -> Ints:
            return random.binomial(kinds.units, _SWAP_CHANCE, (samples, len(kinds.units)))

        moved_cost, moved_size = self._totals(kinds, draw_swaps)
        drawn = _difference(one, other, moved_cost, moved_size)
        observed = _difference(one, other, moved_cost=np.zeros(1), moved_size=np.zeros(1))
        as_large = int(np.count_nonzero(drawn >= observed - _ROUNDING_ERROR))
        # The observed result counts as one more sample, so that no p-value is 0.
        return (as_large + 1) / (self.samples + 1)

    def _totals(self, kinds: _Kinds, draw: Callable[[int], Ints]) -> tuple[Floats, Floats]:
        """The total cost and the total size of each sample.

        `draw` gives, for some number of samples, how many units of each kind each sample holds.
        """
        cells_in_sample = max(len(kinds.units), 1)
        samples_at_once = max(thresholds.RESAMPLED_CELLS_AT_ONCE // cells_in_sample, 1)
        costs = []
        sizes = []
        for done in range(0, self.samples, samples_at_once):
            samples = min(samples_at_once, self.samples - done)
            drawn = draw(samples).astype(float)
            costs.append(drawn @ kinds.cost)
            sizes.append(drawn @ kinds.size)
        return np.concatenate(costs), np.concatenate(sizes)


def _kinds(cost: Floats, size: Floats) -> _Kinds:
    """The kinds of the units, sorted by cost and then size, without those where both are 0."""
    # On a million units, np.unique on the rows of a two-column table takes 10 times as long.
    counts_for_something = (cost != 0) | (size != 0)
    cost_codes, costs = factorize(cost[counts_for_something])
    size_codes, sizes = factorize(size[counts_for_something])
    combinations, units = np.unique(cost_codes * len(sizes) + size_codes, return_counts=True)
    cost_of_kind, size_of_kind = np.divmod(combinations, len(sizes))
    return _Kinds(cost=costs[cost_of_kind], size=sizes[size_of_kind], units=units)


def _ratio(cost: Floats, size: Floats) -> Floats:
    """Cost over size. A sample without reference entities is taken to have one."""
    return cost / np.maximum(size, 1)


def _widened_tail(unit_count: int) -> float:
    """The share of the samples that the interval leaves out at each end.

    Plain percentiles cover too little with few units: this widens them as Student's t would.
    """
    freedom = unit_count - 1
    # The first two terms of the expansion of Student's quantile around the normal one.
    correction = (_NORMAL_QUANTILE**3 + _NORMAL_QUANTILE) / (4 * freedom)
    student_quantile = _NORMAL_QUANTILE + correction
    # The bootstrap's variance divides by the number of units, not by the degrees of freedom.
    variance_ratio = unit_count / freedom
    return math.erfc(student_quantile * math.sqrt(variance_ratio / 2)) / 2


def _percentiles(values: Floats, tail: float) -> tuple[float, float]:
    """The values that cut off a share `tail` at the low and at the high end."""
    # This is np.quantile's "weibull" method, whose first call spends 15 ms on importing numpy.ma.
    shares = np.array([tail, 1 - tail])
    ranks = shares * (len(values) + 1) - 1
    low, high = np.interp(ranks, np.arange(len(values)), np.sort(values)).tolist()
    return low, high


def _difference(one: Units, other: Units, moved_cost: Floats, moved_size: Floats) -> Floats:
    """How far apart two results are, once some cost and size have moved from `other` to `one`."""
    one_ratio = _ratio(one.cost.sum() + moved_cost, one.size.sum() + moved_size)
    other_ratio = _ratio(other.cost.sum() - moved_cost, other.size.sum() - moved_size)
    return np.abs(one_ratio - other_ratio)


def _are_same(one: Units, other: Units) -> bool:
    return np.array_equal(one.cost, other.cost) and np.array_equal(one.size, other.size)
