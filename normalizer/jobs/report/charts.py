"""The geometry of the page's charts. Positions are percentages of a chart's width."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from normalizer.jobs.impact.job import SystemImpact
from normalizer.jobs.report.rows import ERROR_NAMES
from normalizer.matching.pairs import OUTCOMES
from normalizer.measures.figures import COST
from normalizer.measures.scores import SystemScore
from normalizer.tasks.task import Costs

_NARROWEST_RANGE = 0.004  # so that equal values still have an axis
_USUAL_STEPS = 5  # between the lowest value and the highest
_MOST_STEPS = 6
_ROUND_FACTORS = (1, 2, 5, 10)


class Axis:
    """A scale over some fractions, with round `ticks` that enclose them. None is passed over."""

    def __init__(self, values: Iterable[float | None]) -> None:
        known = [value for value in values if value is not None]
        low = min(known, default=0)
        high = max(known, default=0)
        step = _round_step(max(high - low, _NARROWEST_RANGE))
        first = max(math.ceil(low / step) - 1, 0)
        last = math.floor(high / step) + 1
        self.ticks = [step * number for number in range(first, last + 1)]

    def at(self, value: float) -> float:
        """The position of a value."""
        low = self.ticks[0]
        high = self.ticks[-1]
        return round(100 * (value - low) / (high - low), 2)

    def extent(self, one: float, other: float) -> str:
        """The CSS that lays a bar between two values."""
        left = self.at(min(one, other))
        width = abs(self.at(one) - self.at(other))
        return f"left:{left}%;width:{width:.2f}%"

    @staticmethod
    def label(tick: float) -> str:
        """A tick as a percentage, without needless decimals."""
        return f"{round(100 * tick, 4):g}"


class Step(NamedTuple):
    """The SER before and after one more rule is added."""

    rule: str
    start: float
    end: float


class Waterfall(NamedTuple):
    """A chart of the SER, as the rules are added one by one."""

    axis: Axis
    steps: list[Step]


class Share(NamedTuple):
    """What one kind of error adds to a SER."""

    code: str
    name: str
    errors: int
    points: float  # of SER
    width: float


def score_axis(scores: Iterable[SystemScore], family: str) -> Axis:
    """An axis that holds the headline of a family in each score, and its interval."""
    values = []
    for score in scores:
        values.append(score.headline(family))
        if interval := score.intervals.get(family):
            values += [interval.low, interval.high]
    return Axis(values)


def waterfall(system: SystemImpact) -> Waterfall:
    """A step for each rule that changes the system's SER, given the rules before it."""
    level = system.before.ser or 0
    steps = []
    for rule in system.rules:
        if change := rule.ser_change_in_order:
            steps.append(Step(rule.rule, level, level + change))
            level += change
    levels = [step.end for step in steps]
    return Waterfall(Axis([system.before.ser, system.after.ser, *levels]), steps)


def make_up(score: SystemScore, costs: Costs, others: Sequence[SystemScore]) -> list[Share]:
    """What each kind of error adds to a score's SER, on a scale shared with other scores."""
    counts = score.counts
    errors_by_code = {"T": counts.T, "F": counts.F, "TF": counts.TF, "I": counts.I, "D": counts.D}
    cost_by_code = dict(zip(OUTCOMES, COST[costs], strict=True))
    entities = counts.R or 1
    highest_ser = max(other.ser or 0 for other in others) or 1
    shares = []
    for code, errors in errors_by_code.items():
        cost = errors * cost_by_code[code]
        share = Share(
            code=code,
            name=ERROR_NAMES[code],
            errors=errors,
            points=cost / entities,
            width=100 * cost / entities / highest_ser,
        )
        shares.append(share)
    return shares


def _round_step(width: float) -> float:
    """A round distance between ticks, for values that spread over some width."""
    power_of_ten: float = 10 ** math.floor(math.log10(width / _USUAL_STEPS))
    steps = [power_of_ten * factor for factor in _ROUND_FACTORS]
    return min(step for step in steps if step >= width / _MOST_STEPS)
