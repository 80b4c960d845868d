"""Applying rules, round after round, until no span changes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from normalizer.model import limits
from normalizer.model.arrays import NONE, Ints, among, distinct
from normalizer.model.corpus import Corpus
from normalizer.model.errors import AnnonormError
from normalizer.model.findings import Fault, Finding
from normalizer.model.spans import Spans
from normalizer.rules.actions import Proposer
from normalizer.rules.boundaries import REASONS, Boundaries, Obstacle
from normalizer.rules.rule import Rule

_QUIET_ROUNDS = 3  # most spans settle by then, so a watch for fights costs little afterwards


class UnsettledError(AnnonormError):
    """The rules never stop changing a span."""


class Step(NamedTuple):
    """One rule's changes in one round."""

    rule: Rule
    rows: Ints
    before: Spans
    after: Spans


class Notice(NamedTuple):
    """Spans that a rule reports or, with an obstacle, could not change."""

    rule: Rule
    rows: Ints
    obstacle: Obstacle


@dataclass(frozen=True, eq=False)
class Run:
    spans: Spans
    steps: list[Step]
    notices: list[Notice]
    considered: Ints  # the spans that some rule wanted to change; fewer rules change no others

    def changed_by(self, rule: Rule) -> Ints:
        return distinct(np.concatenate([NONE, *(s.rows for s in self.steps if s.rule is rule)]))

    def faults(self, corpus: Corpus) -> Iterator[Fault]:
        for rule, rows, obstacle in self.notices:
            code, message = "needs-review", f"{rule.id}: {rule.why}"
            if obstacle:
                code, message = "change-blocked", f"{rule.id} left this span: {REASONS[obstacle]}."
            elif rule.action == "balance":
                message = f"{rule.id}: a symbol here has no partner in the span or next to it."
            starts, ends = corpus.origin.locate_spans(corpus.spans, rows)
            for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
                yield Fault(code, start, end, message)


class Engine:
    """Runs any selection of some rules on one corpus. Every run has the same table of labels."""

    def __init__(self, corpus: Corpus, rules: Sequence[Rule]) -> None:
        self._corpus, self._proposer = corpus, Proposer(corpus)
        new_labels = (rule.to for rule in rules if rule.to)
        self._labels = tuple(dict.fromkeys([*corpus.spans.labels, *new_labels]))

    @cached_property
    def _original(self) -> Boundaries:
        return Boundaries(self._corpus)

    def run(self, rules: Sequence[Rule], rows: Ints | None = None) -> Run:
        """Apply rules to the given spans, or to all."""
        state = self._original.copy(self._labels)
        active = state.spans.alive if rows is None else rows
        steps: list[Step] = []
        notices: list[Notice] = []
        considered = [NONE]
        seen: dict[tuple[int, ...], int] = {}
        for number in range(limits.RULE_ROUNDS):
            first_step = len(steps)
            noticed = self._round(rules, state, active, steps)
            changed = distinct(np.concatenate([NONE, *(s.rows for s in steps[first_step:])]))
            blocked = [notice for notice in noticed if notice.obstacle]
            considered += [changed, *(notice.rows for notice in blocked)]
            # A neighbour that was in the way may have moved.
            waiting = [n.rows for n in blocked if n.obstacle <= Obstacle.DUPLICATE and len(changed)]
            active = distinct(np.concatenate([changed, *waiting]))
            notices += [n._replace(rows=n.rows[~among(n.rows, active)]) for n in noticed]
            if not len(active):
                return Run(state.spans, steps, notices, distinct(np.concatenate(considered)))
            if number >= _QUIET_ROUNDS:
                spans = state.spans[changed]
                columns = changed, spans.start, spans.end, spans.label
                for key in zip(*(column.tolist() for column in columns), strict=True):
                    if key in seen:
                        raise self._unsettled("undo each other", key[0], steps[seen[key] :])
                    seen[key] = len(steps)
        problem = f"do not settle in {limits.RULE_ROUNDS:,} rounds"
        raise self._unsettled(problem, int(changed[0]), steps[first_step:])

    def _round(
        self, rules: Sequence[Rule], state: Boundaries, active: Ints, steps: list[Step]
    ) -> list[Notice]:
        noticed = []
        current = state.spans[active]
        for rule in rules:
            try:
                proposal = self._proposer.propose(rule, current)
            except TimeoutError:
                raise AnnonormError(
                    f"Rule '{rule.id}': a pattern took more than {limits.PATTERN_SECONDS:g} s on "
                    "one span. Look for nested repeats, such as (a+)+."
                ) from None
            if len(proposal.reported):
                noticed.append(Notice(rule, active[proposal.reported], Obstacle.NONE))
            if not len(proposal.rows):
                continue
            rows, before = active[proposal.rows], current[proposal.rows]
            obstacle = state.change(rows, proposal.spans)
            for kind in distinct(obstacle).tolist():
                chosen = obstacle == kind
                if kind:
                    noticed.append(Notice(rule, rows[chosen], Obstacle(kind)))
                    continue
                after, made = proposal.spans[chosen], proposal.rows[chosen]
                steps.append(Step(rule, rows[chosen], before[chosen], after))
                current.start[made], current.end[made] = after.start, after.end
                current.label[made] = after.label
        return noticed

    def _unsettled(self, problem: str, row: int, steps: Sequence[Step]) -> UnsettledError:
        names = list(dict.fromkeys(f"'{step.rule.id}'" for step in steps if row in step.rows))
        place = self._corpus.span_places(np.array([row]))[0]
        hint = "Give one of the rules an exception, or switch it off with --disable."
        finding = Finding.at(place, "change-blocked", "This span never comes to rest.", hint)
        return UnsettledError(f"The rules {' and '.join(names)} {problem}.", [finding])
