"""The record of what the rules did, and of what they left."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from normalizer.model.arrays import NONE, Ints, among, ints
from normalizer.model.changes import Change, Kind
from normalizer.model.corpus import Corpus
from normalizer.model.notes import joined
from normalizer.model.proposals import Proposals
from normalizer.model.spans import DROPPED, Spans
from normalizer.rules.boundaries import REASONS
from normalizer.rules.run import Run, Step, union


def describe(corpus: Corpus, steps: Iterable[Step]) -> tuple[list[Change], Ints]:
    """The changes that some steps made, in reading order, and the row of each one's span."""
    changes: list[Change] = []
    rows: list[int] = []
    for step in steps:
        changes += step.proposals().changes(corpus)
        rows += step.rows.tolist()
    order = np.argsort(rows, kind="stable")
    return [changes[index] for index in order.tolist()], ints(rows)[order]


def net_changes(corpus: Corpus, run: Run, rows: Ints) -> Proposals:
    """For each of some sorted rows, what all of a run's steps together did to its span."""
    rules = defaultdict(list)
    reasons = defaultdict(list)
    for step in run.steps:
        own = step.only(np.flatnonzero(among(step.rows, rows)))
        for row, reason in zip(own.rows.tolist(), own.reasons, strict=True):
            rules[row].append(own.rule.id)
            reasons[row].append(reason)
    return Proposals(
        rows=rows,
        before=corpus.spans[rows],
        after=run.spans[rows],
        causes=[joined(rules[row]) for row in rows.tolist()],
        reasons=["; ".join(filter(None, reasons[row])) for row in rows.tolist()],
    )


def unmade_changes(corpus: Corpus, run: Run) -> Iterator[Proposals]:
    """What would settle each span's first doubt or blocked change, from where the run leaves it."""
    noticed = NONE
    for notice in run.notices:
        rule, rows, obstacle, wanted = notice.without(noticed)
        if not len(rows):
            continue
        noticed = union([noticed, rows])
        before = run.spans[rows]
        kind: Kind
        if wanted is None:
            kind, reason = "doubt", rule.action.report_text(rule.why)
            after = rule.action.settle(corpus, before).applied_to(before)
        else:
            kind, reason = "blocked", REASONS[obstacle]
            after = _dropped_where_empty(before, wanted)
        yield Proposals(rows, before, after, [rule.id] * len(rows), [reason] * len(rows), kind)


def _dropped_where_empty(old: Spans, new: Spans) -> Spans:
    is_empty = new.start >= new.end
    return replace(
        new,
        start=np.where(is_empty, old.start, new.start),
        end=np.where(is_empty, old.end, new.end),
        label=np.where(is_empty, DROPPED, new.label),
    )
