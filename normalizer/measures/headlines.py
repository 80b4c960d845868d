"""The one figure of each family of measures by which systems are ranked and tested."""

from collections.abc import Sequence
from typing import NamedTuple

from normalizer.matching.pairs import Objective
from normalizer.measures import figures
from normalizer.measures.figures import Weights
from normalizer.tasks.task import Costs

# Twice the hits over this is their F1.
_IN_EITHER_SIDE = Weights(C=2, T=2, F=2, TF=2, I=1, D=1)


class Ratio(NamedTuple):
    """One weighted sum of a matching's outcomes over another."""

    objective: Objective
    part: Sequence[float]
    whole: Sequence[float]

    def of(self, outcomes: figures.Row) -> float | None:
        """Its value, given how often each outcome occurs."""
        part = figures.weigh(outcomes, self.part)
        return figures.ratio(part, figures.weigh(outcomes, self.whole))


class Headline(NamedTuple):
    """The SER or, given what counts as a hit, an F1."""

    title: str
    path: str  # to its value in a score
    hit: Weights | None = None

    @property
    def is_error_rate(self) -> bool:
        """Whether lower is better."""
        return self.hit is None

    def ratio(self, costs: Costs) -> Ratio:
        """How it is computed."""
        if self.hit is None:
            return Ratio(costs, figures.COST[costs], figures.IN_REFERENCE)
        return Ratio("spatial", [2 * weight for weight in self.hit], _IN_EITHER_SIDE)


HEADLINES = {
    "ser": Headline("SER", "ser"),
    "strict": Headline("Strict F1", "strict.f1", figures.STRICT_HIT),
    "spatial": Headline("Spatial full F1", "spatial.full_f1", figures.FULL_MATCH),
    "type": Headline("Type F1", "type.f1", figures.TYPE_HIT),
}


def with_headline(measures: Sequence[str]) -> list[str]:
    """Those of some measures that have a headline, or else the SER. The first ranks the systems."""
    return [family for family in HEADLINES if family in measures] or ["ser"]
