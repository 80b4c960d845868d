"""The built-in rules that settle a reference's disagreements with itself, on both sides."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np

from normalizer.jobs.audit.edges import count_edges, disagreements, surroundings
from normalizer.jobs.audit.moves import moves_of
from normalizer.jobs.audit.sightings import Watch
from normalizer.jobs.suggest.boundary_pairs import BoundaryPairs
from normalizer.matching.pairs import C
from normalizer.measures import figures
from normalizer.measures.scorecard import Request, gather
from normalizer.pairing.paired import PairedCorpora
from normalizer.rules.engine import Engine, UnsettledError
from normalizer.rules.evidence.habits import HabitCounts
from normalizer.rules.evidence.knowledge import Habit
from normalizer.rules.rule import Rule
from normalizer.tasks.task import Costs

_FEWEST_SPANS = 3  # that a rule must change in the reference, and that it must put right


@dataclass(frozen=True, kw_only=True)
class Settlement:
    """What the settling rules gain by themselves, on both sides and over all systems."""

    rules: list[str]
    reference_changed: int
    ser_before: float
    ser_after: float


class _Score(NamedTuple):
    ser: float
    correct: int
    reference_changed: int


class BothSides:
    """Scores systems and a reference that rules have changed, all on the reference's evidence."""

    def __init__(self, systems: Sequence[BoundaryPairs], costs: Costs) -> None:
        self._reference = systems[0].pairing.reference
        self._costs = costs
        self.engine = Engine(self._reference, ())  # the reference's
        self._pairings = [system.pairing for system in systems]
        self._engines = [system.engine.on_evidence(self.engine.evidence) for system in systems]
        # The same rules come up again and again, and each run is over a whole corpus.
        self._run = cache(Engine.run)
        self._score = cache(self._score_anew)

    def settling_rules(self, built_in: Sequence[Rule]) -> list[Rule]:
        """Those that `audit` names for the reference, as far as each fixes errors."""
        chosen: list[Rule] = []
        for rule in self._named_by_audit(built_in):
            if self._pays_on_reference(rule, chosen) and self._follows_majority(rule):
                chosen.append(rule)
        return chosen

    def settled(self, rules: Sequence[Rule]) -> list[PairedCorpora]:
        """Each system, paired with the reference as some settling rules leave it."""
        reference = self._reference.with_spans(self._run(self.engine, tuple(rules)).spans)
        return [replace(paired, reference=reference) for paired in self._pairings]

    def settlement(self, rules: Sequence[Rule]) -> Settlement | None:
        """The gain of some settling rules; None if there are none."""
        if not rules:
            return None
        before = self.score([])
        after = self.score(rules)
        if not (before and after):
            return None
        return Settlement(
            rules=[rule.id for rule in rules],
            reference_changed=after.reference_changed,
            ser_before=before.ser,
            ser_after=after.ser,
        )

    def score(self, rules: Sequence[Rule], one_sided: Sequence[Rule] = ()) -> _Score | None:
        """After some rules on both sides, and more on the systems alone.

        None if they fight, or there is no entity.
        """
        on_reference = tuple(rule for rule in rules if rule.side == "both")
        return self._score(on_reference, (*rules, *one_sided))

    def _score_anew(
        self, on_reference: tuple[Rule, ...], on_systems: tuple[Rule, ...]
    ) -> _Score | None:
        try:
            wanted = self._run(self.engine, on_reference).spans
            given = [self._run(engine, on_systems).spans for engine in self._engines]
        except UnsettledError:
            return None
        counts = [
            gather(paired, wanted, spans, Request(self._costs)).matching.counts()
            for paired, spans in zip(self._pairings, given, strict=True)
        ]
        outcomes = np.sum(counts, axis=0).tolist()
        ser = figures.ser(outcomes, self._costs)
        changed = int(np.count_nonzero(wanted.differs_from(self._reference.spans)))
        return None if ser is None else _Score(ser, outcomes[C], changed)

    def _named_by_audit(self, rules: Sequence[Rule]) -> list[Rule]:
        reference = self._reference
        stripped = reference.with_spans(reference.spans.stripped(reference.text))
        engine = self.engine
        if stripped.spans.differs_from(reference.spans).any():
            engine = Engine(stripped, (), engine.evidence)
        moves = moves_of(stripped, rules, engine)
        counts = count_edges(stripped, surroundings(stripped), moves, Watch(batch=0))
        named = {found.rule for found in disagreements(counts, rules)}
        return [rule for rule in rules if rule.id in named]

    def _pays_on_reference(self, rule: Rule, chosen: Sequence[Rule]) -> bool:
        """Whether a rule fixes errors, and the reference has a real part in that."""
        without = self.score(chosen)
        on_both = self.score([*chosen, rule])
        pays = (
            without
            and on_both
            and on_both.ser < without.ser
            and on_both.correct - without.correct >= _FEWEST_SPANS
            and on_both.reference_changed - without.reference_changed >= _FEWEST_SPANS
        )
        on_systems = self.score(chosen, [rule]) if pays else None
        return bool(on_both and on_systems and on_both.correct >= on_systems.correct)

    def _follows_majority(self, rule: Rule) -> bool:
        """Any rule that shortens both sides gains something, also against the reference's ways."""
        run = self._run(self.engine, (rule,))
        rows = self._reference.spans.alive
        counts = HabitCounts.of(self._reference, [rule], run, rows, is_whole=False)
        return counts.against[Habit(rule.id)] <= counts.conforming[Habit(rule.id)]
