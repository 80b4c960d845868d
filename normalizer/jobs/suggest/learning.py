"""Choosing rules by what they gain on the hypotheses alone, against the untouched reference."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from normalizer.jobs.suggest.boundary_pairs import BoundaryPairs, count_right_spans
from normalizer.jobs.suggest.candidates import candidates
from normalizer.jobs.suggest.conventions import systematic_edges
from normalizer.jobs.suggest.observations import Observation
from normalizer.jobs.suggest.samples import TrainingSample, right_edges_under
from normalizer.matching.pairs import C, F
from normalizer.measures.headlines import HEADLINES
from normalizer.measures.scorecard import Request, Scorecard, gather
from normalizer.measures.significance import FEWEST_UNITS, Interval, Resampler, Units
from normalizer.model.arrays import Bools, Floats, Ints, piece_of
from normalizer.model.spans import DROPPED, Spans
from normalizer.rules.engine import UnsettledError
from normalizer.rules.rule import Rule
from normalizer.tasks.task import Costs

FOLDS = 5
_FEWEST_EDGES_FIXED = 2  # by a candidate alone, for it to be tried with the others
_FEWEST_SPANS_FIXED = 2  # by a rule among all the others, for it to stay
_STANDARD_DEVIATIONS = 2  # of the sign test
_ROUNDING_ERROR = 1e-9


@dataclass(frozen=True, kw_only=True)
class Gain:
    """Of rules learnt on the other folds and applied to the hypotheses alone, over all systems."""

    folds: int
    unit: str
    ser_before: float
    ser_after: float
    interval: Interval  # of the fall in SER
    boundary_errors: int  # F, before
    net_fixed: int  # correct pairs gained, less those broken


class _Choice(NamedTuple):
    """Some rules, and which edges of the samples' pairs they leave right."""

    rules: list[Rule]
    right_edges: Bools


_Trying = Callable[[list[Rule]], _Choice | None]  # None if the rules fight


class _Totals(NamedTuple):
    """The scores of all systems together."""

    cost_by_unit: Floats
    correct: int
    boundary_errors: int


class Learner:
    """Learns rules from some samples, and again from parts of them."""

    def __init__(self, samples: Sequence[TrainingSample], built_in: Sequence[Rule]) -> None:
        self.samples = samples
        self._built_in = built_in
        # The folds try much the same rules. Each list runs once, and a fold counts its own pairs.
        self._right_edges = cache(partial(right_edges_under, samples=samples))
        self._met: dict[str, Rule] = {}

    def learn(self, kept: Sequence[Bools] | None = None) -> list[Rule]:
        """The built-in and candidate rules that clearly help: none, if errors are only noise.

        `kept` tells which pairs of each sample to learn from, if not from all.
        """
        kept = kept or [np.ones(len(sample.pairs), bool) for sample in self.samples]
        samples = [sample.only(own) for sample, own in zip(self.samples, kept, strict=True)]
        try_rules = partial(self._try_rules, np.concatenate(kept))
        edges = systematic_edges(samples)
        choice = try_rules([])
        if not edges or choice is None:
            return []
        weights = np.concatenate([sample.weights for sample in samples])
        marked = {mention for sample in samples for mention in sample.wanted_mentions()}
        made = candidates(_weighted_observations(samples), edges, marked)
        for candidate in [*self._built_in, *map(self._as_first_met, made)]:
            choice = _add_if_better(candidate, choice, try_rules, weights)
        # Later rules may have made earlier ones needless.
        for rule in reversed(choice.rules):
            choice = _remove_if_needless(rule, choice, try_rules)
        return choice.rules

    def _try_rules(self, is_kept: Bools, rules: list[Rule]) -> _Choice | None:
        right_edges = self._right_edges(tuple(rules))
        return None if right_edges is None else _Choice(rules, right_edges[:, is_kept])

    def _as_first_met(self, rule: Rule) -> Rule:
        """Rules compare by identity, so a candidate that recurs must be the very same."""
        return self._met.setdefault(repr((rule.id, rule.why, rule.behaviour())), rule)


def _weighted_observations(samples: Sequence[TrainingSample]) -> dict[Observation, float]:
    """What one author repeats is no convention, so where there are many, each counts once."""
    by_document = defaultdict[tuple[Observation, int], float](float)
    for sample in samples:
        documents = sample.documents.tolist()
        columns = zip(sample.observations, sample.weights.tolist(), documents, strict=True)
        for of_pair, weight, document in columns:
            for observation in of_pair:
                by_document[observation, document] += weight
    has_many = len(samples[0].system.pairing.reference) >= FEWEST_UNITS
    observed = defaultdict[Observation, float](float)
    for (observation, _), weight in by_document.items():
        observed[observation] += min(weight, 1) if has_many else weight
    return observed


def _add_if_better(
    candidate: Rule, choice: _Choice, try_rules: _Trying, weights: Floats
) -> _Choice:
    """Judged by edges, a rule gets credit even where the span's other edge is still wrong."""
    alone = try_rules([candidate])
    if alone is None:
        return choice
    if np.count_nonzero(alone.right_edges & ~choice.right_edges) < _FEWEST_EDGES_FIXED:
        return choice
    trial = try_rules([*choice.rules, candidate])
    if trial is not None and _is_better(trial.right_edges, choice.right_edges, weights):
        return trial
    return choice


def _is_better(new: Bools, old: Bools, weights: Floats) -> bool:
    """A sign test of the edges that were fixed against those that were broken."""
    fixed = float(np.sum((new & ~old) @ weights))
    broken = float(np.sum((old & ~new) @ weights))
    margin = _STANDARD_DEVIATIONS * math.sqrt(fixed + broken)
    return fixed > 0 and fixed - broken + _ROUNDING_ERROR >= margin


def _remove_if_needless(rule: Rule, choice: _Choice, try_rules: _Trying) -> _Choice:
    """In the end only whole spans count."""
    trial = try_rules([other for other in choice.rules if other is not rule])
    if trial is None:
        return choice
    spans_lost = count_right_spans(choice.right_edges) - count_right_spans(trial.right_edges)
    return trial if spans_lost < _FEWEST_SPANS_FIXED else choice


def cross_validate(learner: Learner, costs: Costs, seed: int) -> Gain | None:
    """What learning gains on text that it has not seen.

    None if the corpus has too few documents, and too few paragraphs, to tell.
    """
    systems = [sample.system for sample in learner.samples]
    evidence_before = [_score(system, system.corpus.spans, costs) for system in systems]
    units = Units.of(evidence_before[0], HEADLINES["ser"].ratio(costs))
    if not units.are_enough:
        return None
    held_out = _held_out_spans(learner, _assign_folds(systems, units, seed))
    evidence_after = [
        _score(system, spans, costs) for system, spans in zip(systems, held_out, strict=True)
    ]

    before = _add_up(evidence_before, costs, units)
    after = _add_up(evidence_after, costs, units)
    entities_by_unit = units.whole * len(systems)
    savings = Units(units.name, before.cost_by_unit - after.cost_by_unit, entities_by_unit)
    interval = Resampler(seed=seed).interval(savings)
    assert interval is not None  # as the units are enough
    return Gain(
        folds=FOLDS,
        unit=units.name,
        ser_before=float(before.cost_by_unit.sum() / entities_by_unit.sum()),
        ser_after=float(after.cost_by_unit.sum() / entities_by_unit.sum()),
        interval=interval,
        boundary_errors=before.boundary_errors,
        net_fixed=after.correct - before.correct,
    )


def _score(system: BoundaryPairs, spans: Spans, costs: Costs) -> Scorecard:
    """Match a version of a system's spans with the untouched reference."""
    pairing = system.pairing
    evidence, _ = gather(pairing, pairing.reference.spans, spans, Request(costs, resampling=True))
    return evidence


def _add_up(by_system: Sequence[Scorecard], costs: Costs, units: Units) -> _Totals:
    ser = HEADLINES["ser"].ratio(costs)
    unit_costs = [Units.of(evidence, ser, units).part for evidence in by_system]
    outcomes = np.sum([evidence.tallies[costs].total for evidence in by_system], axis=0)
    return _Totals(
        cost_by_unit=np.sum(unit_costs, axis=0),
        correct=int(outcomes[C]),
        boundary_errors=int(outcomes[F]),
    )


def _assign_folds(systems: Sequence[BoundaryPairs], units: Units, seed: int) -> list[Ints]:
    """The fold of each span of each system. Units that hold an entity are dealt out at random."""
    reference = systems[0].pairing.reference
    starts = reference.bounds[:-1] if units.name == "document" else reference.unit_starts()
    shuffled = np.random.default_rng(seed).permutation(np.flatnonzero(units.whole))
    fold_of_unit = np.zeros(len(starts), np.int64)
    fold_of_unit[shuffled] = np.arange(len(shuffled)) % FOLDS
    inked_starts = reference.ink.offsets(starts)
    return [fold_of_unit[piece_of(inked_starts, system.places)] for system in systems]


def _held_out_spans(learner: Learner, folds: Sequence[Ints]) -> list[Spans]:
    """Each system's spans, with every fold changed by the rules that the other folds teach."""
    samples = learner.samples
    held_out = [sample.system.run([]).spans for sample in samples]  # copies, to be changed
    folds_of_pairs = [own[sample.rows] for sample, own in zip(samples, folds, strict=True)]
    for fold in range(FOLDS):
        rules = learner.learn([own != fold for own in folds_of_pairs])
        for sample, fold_of_span, spans in zip(samples, folds, held_out, strict=True):
            rows = np.flatnonzero((fold_of_span == fold) & (spans.label != DROPPED))
            try:
                changed = sample.system.run(rules, rows).spans[rows]
            except UnsettledError:
                continue
            spans.start[rows] = changed.start
            spans.end[rows] = changed.end
    return held_out
