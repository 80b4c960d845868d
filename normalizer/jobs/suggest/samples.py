"""The boundary pairs that rules are learnt from."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from normalizer.jobs.suggest.boundary_pairs import BoundaryPairs
from normalizer.jobs.suggest.observations import Observation, observe
from normalizer.model.arrays import Bools, Floats, Ints, piece_of
from normalizer.rules.engine import UnsettledError
from normalizer.rules.rule import Rule

_MOST_PAIRS = 10_000  # to learn from, over all systems: more add time, and no rules


@dataclass(frozen=True, eq=False)
class TrainingSample:
    """Some of one system's pairs, each with what was observed of it and a weight.

    A mention that recurs in its document is one piece of evidence: its repeats share one weight.
    """

    system: BoundaryPairs
    pairs: Ints
    observations: Sequence[list[Observation]]
    weights: Floats

    @classmethod
    def of(cls, system: BoundaryPairs, system_count: int) -> "TrainingSample":
        """Evenly spaced pairs of a system, up to its share of the most that are learnt from."""
        stride = max(math.ceil(len(system) * system_count / _MOST_PAIRS), 1)
        pairs = np.arange(0, len(system), stride)
        return cls(
            system=system,
            pairs=pairs,
            observations=observe(system, pairs),
            weights=_weights(system, pairs),
        )

    @property
    def rows(self) -> Ints:
        """The hypothesis's span in each pair."""
        return self.system.rows[self.pairs]

    @property
    def documents(self) -> Ints:
        """The reference's document of each pair."""
        reference = self.system.pairing.reference
        return piece_of(reference.ink.offsets(reference.bounds), self.system.places[self.rows])

    def wanted_mentions(self) -> list[str]:
        """The reference's mention in each pair."""
        return self.system.corpus.mentions(self.system.target[self.pairs])

    def only(self, kept: Bools) -> "TrainingSample":
        """The sample without the pairs that are not kept."""
        return replace(
            self,
            pairs=self.pairs[kept],
            observations=list(compress(self.observations, kept)),
            weights=self.weights[kept],
        )


def right_edges_under(rules: Sequence[Rule], samples: Sequence[TrainingSample]) -> Bools | None:
    """`BoundaryPairs.right_edges` after some rules, for all the samples. None if they fight."""
    tables = []
    for sample in samples:
        try:
            run = sample.system.run(rules, sample.rows)
        except UnsettledError:
            return None
        tables.append(sample.system.right_edges(run.spans, sample.pairs))
    return np.concatenate(tables, axis=1)


def _weights(system: BoundaryPairs, pairs: Ints) -> Floats:
    spans = system.corpus.spans[system.rows[pairs]]
    given = system.corpus.mentions(spans)
    wanted = system.corpus.mentions(system.target[pairs])
    cases = list(zip(spans.document.tolist(), given, wanted, strict=True))
    repeats = Counter(cases)
    return np.array([1 / repeats[case] for case in cases])
