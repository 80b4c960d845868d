"""Choosing rules by what they gain on the hypotheses alone, against the untouched reference."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, compress

import numpy as np

from normalizer.jobs.suggest.candidates import Candidate, candidates
from normalizer.jobs.suggest.observations import Observation, observe, systematic_edges
from normalizer.jobs.suggest.pupil import Pupil
from normalizer.matching.pairs import C, F
from normalizer.measures.evidence import Request, gather
from normalizer.measures.significance import Interval, Resampler, Units
from normalizer.model.arrays import Bools, Floats, Ints, piece_of
from normalizer.rules.engine import UnsettledError
from normalizer.tasks.task import Costs

FOLDS = 5
_MOST_PAIRS = 10_000  # to learn from: more add time, and no rules


@dataclass(frozen=True, eq=False)
class Lesson:
    """Some of one system's pairs to learn from, and what was observed of them.

    A mention that recurs in its document is one piece of evidence: its repeats share one weight.
    """

    pupil: Pupil
    pairs: Ints
    observed: Sequence[list[Observation]]
    weights: Floats

    @classmethod
    def of(cls, pupil: Pupil, pupils: int) -> "Lesson":
        pairs = np.arange(len(pupil.rows))[
            :: math.ceil(len(pupil.rows) * pupils / _MOST_PAIRS) or 1
        ]
        versions = pupil.corpus.spans[pupil.rows[pairs]], pupil.target[pairs]
        keys = list(
            zip(versions[0].document.tolist(), *map(pupil.corpus.mentions, versions), strict=True)
        )
        repeats = Counter(keys)
        return cls(
            pupil, pairs, observe(pupil, pairs), np.array([1 / repeats[key] for key in keys])
        )

    def only(self, kept: Bools) -> "Lesson":
        observed = list(compress(self.observed, kept))
        return Lesson(self.pupil, self.pairs[kept], observed, self.weights[kept])

    def right_edges(self, chosen: Sequence[Candidate]) -> Bools:
        run = self.pupil.run([candidate.rule for candidate in chosen], self.pupil.rows[self.pairs])
        return self.pupil.right_edges(run.spans, self.pairs)


def right_edges(lessons: Sequence[Lesson], chosen: Sequence[Candidate]) -> Bools | None:
    """For the start and the end of every pair. None if the rules fight."""
    try:
        return np.concatenate([lesson.right_edges(chosen) for lesson in lessons], axis=1)
    except UnsettledError:
        return None


def conventional_edges(lessons: Sequence[Lesson]) -> set[bool]:
    return {edge for lesson in lessons for edge in systematic_edges(lesson.pupil, lesson.pairs)}


def learn(lessons: Sequence[Lesson], built_in: Sequence[Candidate]) -> list[Candidate]:
    edges = conventional_edges(lessons)
    state = right_edges(lessons, [])
    if not edges or state is None:
        return []
    weights = np.concatenate([lesson.weights for lesson in lessons])
    observed = defaultdict[Observation, float](float)
    for own, weight in zip(
        chain.from_iterable(x.observed for x in lessons), weights.tolist(), strict=True
    ):
        for seen in own:
            observed[seen] += weight
    chosen: list[Candidate] = []
    # Judged by edges, a rule gets credit even where the span's other edge is still wrong.
    for candidate in [*built_in, *candidates(observed, edges)]:
        alone = right_edges(lessons, [candidate])
        if alone is None or np.count_nonzero(alone & ~state) < 2:
            continue
        trial = right_edges(lessons, [*chosen, candidate])
        if trial is not None and _is_better(trial, state, weights):
            chosen, state = [*chosen, candidate], trial
    # In the end only whole spans count. Later rules may have made earlier ones needless.
    for candidate in chosen[::-1]:
        rest = [other for other in chosen if other is not candidate]
        trial = right_edges(lessons, rest)
        if trial is not None and state.all(axis=0).sum() - trial.all(axis=0).sum() < 2:
            chosen, state = rest, trial
    return chosen


def _is_better(new: Bools, old: Bools, weights: Floats) -> bool:
    """A sign test at about two standard deviations."""
    fixed, broken = float(((new & ~old) @ weights).sum()), float(((old & ~new) @ weights).sum())
    return fixed > 0 and fixed - broken + 1e-9 >= 2 * math.sqrt(fixed + broken)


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


def cross_validate(
    lessons: Sequence[Lesson], built_in: Sequence[Candidate], costs: Costs, seed: int
) -> Gain | None:
    """None if the corpus has too few documents, and too few paragraphs, to tell."""
    request = Request(costs, resampling=True)
    reference = lessons[0].pupil.pairing.reference
    before = [
        gather(x.pupil.pairing, reference.spans, x.pupil.corpus.spans, request)[0] for x in lessons
    ]
    units = Units.of(before[0], costs)
    if not units.are_enough:
        return None
    starts = reference.bounds[:-1] if units.name == "document" else reference.unit_starts()
    fold = np.zeros(len(starts), np.int64)
    filled = np.flatnonzero(units.size)
    fold[np.random.default_rng(seed).permutation(filled)] = np.arange(len(filled)) % FOLDS
    folds = [fold[piece_of(reference.ink.offsets(starts), x.pupil.places)] for x in lessons]

    held_out = [lesson.pupil.run([]).spans for lesson in lessons]
    for number in range(FOLDS):
        training = [
            x.only(own[x.pupil.rows[x.pairs]] != number)
            for x, own in zip(lessons, folds, strict=True)
        ]
        rules = [candidate.rule for candidate in learn(training, built_in)]
        for lesson, own, spans in zip(lessons, folds, held_out, strict=True):
            rows = np.flatnonzero((own == number) & (spans.label >= 0))
            try:
                new = lesson.pupil.run(rules, rows).spans[rows]
            except UnsettledError:
                continue
            spans.start[rows], spans.end[rows] = new.start, new.end

    after = [
        gather(x.pupil.pairing, reference.spans, s, request)[0]
        for x, s in zip(lessons, held_out, strict=True)
    ]
    old, new = (
        np.sum([Units.of(e, costs, units).cost for e in side], axis=0) for side in (before, after)
    )
    size = units.size * len(lessons)
    interval = Resampler(seed=seed).interval(Units(units.name, old - new, size))
    assert interval is not None
    totals = [
        np.sum([evidence.tallies[costs].total for evidence in side], axis=0)
        for side in (before, after)
    ]
    return Gain(
        folds=FOLDS,
        unit=units.name,
        ser_before=float(old.sum() / size.sum()),
        ser_after=float(new.sum() / size.sum()),
        interval=interval,
        boundary_errors=int(totals[0][F]),
        net_fixed=int(totals[1][C] - totals[0][C]),
    )
