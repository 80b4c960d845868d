"""The geometry of the page's charts. Positions are percentages of a chart's width."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import astuple
from typing import NamedTuple

from normalizer.jobs.impact.job import SystemImpact
from normalizer.jobs.report.rows import OUTCOMES
from normalizer.matching.pairs import OUTCOMES as CODES
from normalizer.measures.figures import COST
from normalizer.measures.scores import SystemScore
from normalizer.tasks.task import Costs


class Axis:
    """A scale over some fractions, with round ticks."""

    def __init__(self, values: Iterable[float | None]) -> None:
        known = [value for value in values if value is not None] or [0]
        width = max(max(known) - min(known), 0.004)
        unit = 10 ** math.floor(math.log10(width / 5))
        step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= width / 6)
        first = max(math.ceil(min(known) / step) - 1, 0)
        self.ticks: list[float] = [
            step * tick for tick in range(first, math.floor(max(known) / step) + 2)
        ]

    def at(self, value: float) -> float:
        return round(100 * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 2)

    def extent(self, one: float, other: float) -> str:
        return f"left:{self.at(min(one, other))}%;width:{abs(self.at(one) - self.at(other)):.2f}%"

    @staticmethod
    def label(tick: float) -> str:
        return f"{round(100 * tick, 4):g}"


def score_axis(scores: Iterable[SystemScore]) -> Axis:
    return Axis(
        value
        for score in scores
        for value in (
            score.ser,
            *((score.interval.low, score.interval.high) if score.interval else ()),
        )
    )


class Fall(NamedTuple):
    rule: str
    start: float
    end: float


def waterfall(system: SystemImpact) -> tuple[Axis, list[Fall]]:
    """Each rule's step, as the rules are added one by one."""
    level, steps = system.before.ser or 0, []
    for rule in system.rules:
        if change := rule.ser_change_in_order:
            steps.append(Fall(rule.rule, level, level + change))
            level += change
    return Axis([system.before.ser, system.after.ser, *(step.end for step in steps)]), steps


class Share(NamedTuple):
    code: str
    name: str
    errors: int
    points: float  # of SER
    width: float


def make_up(score: SystemScore, costs: Costs, others: Sequence[SystemScore]) -> list[Share]:
    """What each kind of error adds to the SER, on a scale shared with other scores."""
    widest, size = max(other.ser or 0 for other in others) or 1, score.counts.R or 1
    kinds = zip(CODES, astuple(score.counts)[2:], COST[costs], strict=True)
    return [
        Share(
            code, OUTCOMES[code], errors, errors * cost / size, 100 * errors * cost / size / widest
        )
        for code, errors, cost in kinds
        if cost
    ]
