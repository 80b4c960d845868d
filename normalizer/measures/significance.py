"""Intervals and paired tests, from statistics computed once for each document.

Units with the same statistics are interchangeable, so a resample draws only how many of each kind
it holds. That is exact, quick, and independent of the order of the documents.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from normalizer.measures.figures import IN_REFERENCE
from normalizer.measures.headlines import Ratio
from normalizer.measures.scorecard import Scorecard, has_few_documents
from normalizer.model import thresholds
from normalizer.model.arrays import Floats, Ints, factorize

FEWEST_UNITS = 10
LEVEL = 0.05  # below which a p-value is commonly called significant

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
class Difference:
    """How much a second result exceeds a first, and how often chance would part them as far."""

    difference: float | None
    p_value: float | None
    adjusted_p_value: float | None  # by Holm's method, over all pairs that were tested


@dataclass(frozen=True)
class Units:
    """What each unit adds to the part and to the whole of a ratio, such as a cost and a size."""

    name: str
    part: Floats
    whole: Floats
    entities: Floats | None = None  # of the reference, unless they are the whole

    @classmethod
    def of(cls, card: Scorecard, ratio: Ratio, like: "Units | None" = None) -> "Units":
        """A system's documents or, where those are few, its smaller units.

        Given `like`, the choice is the one that was made there, so that the two can be paired.
        """
        tally = card.tallies[ratio.objective]
        name = "document"
        outcomes = tally.documents
        wants_smaller = has_few_documents(outcomes) if like is None else like.name != name
        if wants_smaller and tally.by_unit is not None:
            name = card.unit
            outcomes = tally.by_unit.array
        part = outcomes @ np.array(ratio.part, float)
        whole = outcomes @ np.array(ratio.whole, float)
        entities = outcomes @ np.array(IN_REFERENCE, float)
        return cls(name, part, whole, entities)

    @property
    def are_enough(self) -> bool:
        """Whether so many units have reference entities that resampling means something."""
        entities = self.whole if self.entities is None else self.entities
        return bool(np.count_nonzero(entities) >= FEWEST_UNITS)


class _Kinds(NamedTuple):
    """The distinct combinations of a part and a whole, and how many units have each."""

    part: Floats
    whole: Floats
    units: Ints


@dataclass(frozen=True)
class Resampler:
    """Draws `samples` resamples. The same seed gives the same figures."""

    samples: int = 1_000
    seed: int = 0

    def interval(self, units: Units) -> Interval | None:
        """The bootstrap interval of the units' total part over their total whole.

        It is None if the units are too few.
        """
        if not units.are_enough:
            return None
        kinds = _kinds(units.part, units.whole)
        unit_count = int(kinds.units.sum())
        shares = kinds.units / unit_count
        random = np.random.default_rng(self.seed)

        def draw_with_replacement(samples: int) -> Ints:
            return random.multinomial(unit_count, shares, samples)

        part, whole = self._totals(kinds, draw_with_replacement)
        low, high = _percentiles(_ratio(part, whole), _widened_tail(unit_count))
        return Interval(low=low, high=high, unit=units.name, units=unit_count)

    def p_value(self, one: Units, other: Units) -> float | None:
        """How often swapping the two results in random units gives as large a difference.

        Units that are too few or do not pair up give None, or 1 if the results are the same.
        """
        can_swap = one.are_enough and other.are_enough and len(one.part) == len(other.part)
        if not can_swap:
            return 1.0 if _are_same(one, other) else None
        kinds = _kinds(other.part - one.part, other.whole - one.whole)
        random = np.random.default_rng(self.seed)

        def draw_swaps(samples: int) -> Ints:
            return random.binomial(kinds.units, _SWAP_CHANCE, (samples, len(kinds.units)))

        moved_part, moved_whole = self._totals(kinds, draw_swaps)
        drawn = _difference(one, other, moved_part, moved_whole)
        observed = _difference(one, other, moved_part=np.zeros(1), moved_whole=np.zeros(1))
        as_large = int(np.count_nonzero(drawn >= observed - _ROUNDING_ERROR))
        # The observed result counts as one more sample, so that no p-value is 0.
        return (as_large + 1) / (self.samples + 1)

    def _totals(self, kinds: _Kinds, draw: Callable[[int], Ints]) -> tuple[Floats, Floats]:
        """The total part and the total whole of each sample.

        `draw` gives, for some number of samples, how many units of each kind each sample holds.
        """
        cells_in_sample = max(len(kinds.units), 1)
        samples_at_once = max(thresholds.RESAMPLED_CELLS_AT_ONCE // cells_in_sample, 1)
        parts = []
        wholes = []
        for done in range(0, self.samples, samples_at_once):
            samples = min(samples_at_once, self.samples - done)
            drawn = draw(samples).astype(float)
            parts.append(drawn @ kinds.part)
            wholes.append(drawn @ kinds.whole)
        return np.concatenate(parts), np.concatenate(wholes)


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """The p-values of several tests, raised so that they bound the chance of any false finding."""
    known = sorted((value, index) for index, value in enumerate(p_values) if value is not None)
    adjusted: list[float | None] = [None] * len(p_values)
    highest = 0.0
    for rank, (value, index) in enumerate(known):
        highest = max(highest, value * (len(known) - rank))
        adjusted[index] = min(highest, 1.0)
    return adjusted


def _kinds(part: Floats, whole: Floats) -> _Kinds:
    """The kinds of the units, sorted by part and then whole, without those where both are 0."""
    # On a million units, np.unique on the rows of a two-column table takes 10 times as long.
    counts_for_something = (part != 0) | (whole != 0)
    part_codes, parts = factorize(part[counts_for_something])
    whole_codes, wholes = factorize(whole[counts_for_something])
    combinations, units = np.unique(part_codes * len(wholes) + whole_codes, return_counts=True)
    part_of_kind, whole_of_kind = np.divmod(combinations, len(wholes))
    return _Kinds(part=parts[part_of_kind], whole=wholes[whole_of_kind], units=units)


def _ratio(part: Floats, whole: Floats) -> Floats:
    """Part over whole. A sample without entities is taken to have one."""
    return part / np.maximum(whole, 1)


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


def _difference(one: Units, other: Units, moved_part: Floats, moved_whole: Floats) -> Floats:
    """How far apart two results are, once some part and whole have moved from `other` to `one`."""
    one_ratio = _ratio(one.part.sum() + moved_part, one.whole.sum() + moved_whole)
    other_ratio = _ratio(other.part.sum() - moved_part, other.whole.sum() - moved_whole)
    return np.abs(one_ratio - other_ratio)


def _are_same(one: Units, other: Units) -> bool:
    return np.array_equal(one.part, other.part) and np.array_equal(one.whole, other.whole)
