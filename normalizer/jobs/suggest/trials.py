"""The proposed rules, tried on one system."""

from collections.abc import Sequence
from typing import NamedTuple

from normalizer.jobs.suggest.boundary_pairs import BoundaryPairs
from normalizer.model.arrays import Bools
from normalizer.rules.rule import Rule
from normalizer.rules.run import Run


class Trial(NamedTuple):
    """Which of a system's spans were right, and which are once the rules have changed each side."""

    system: BoundaryPairs
    run: Run
    was_right: Bools
    is_right: Bools

    @classmethod
    def of(cls, rules: Sequence[Rule], system: BoundaryPairs, settled: BoundaryPairs) -> "Trial":
        """`settled` pairs the same system with the reference after its own rules."""
        run = system.run(rules)
        return cls(system, run, system.are_right(system.corpus.spans), settled.are_right(run.spans))
