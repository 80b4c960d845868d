"""Applying rules, round after round, until no span changes."""

import copy
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from normalizer.model import limits
from normalizer.model.arrays import NONE, Bools, Ints, distinct
from normalizer.model.corpus import Corpus
from normalizer.model.errors import AnnonormError
from normalizer.model.findings import Finding
from normalizer.model.spans import Spans
from normalizer.rules.boundaries import Boundaries, Obstacle
from normalizer.rules.evidence.knowledge import Evidence
from normalizer.rules.proposer import Proposal, Proposer
from normalizer.rules.rule import Rule
from normalizer.rules.run import Notice, Run, Step, union

_QUIET_ROUNDS = 3  # most spans settle by then, so a watch for fights costs little afterwards
_TEMPORARY_OBSTACLES = (Obstacle.NEIGHBOUR, Obstacle.DUPLICATE)


class UnsettledError(AnnonormError):
    """The rules never stop changing a span."""


class _Round:
    """One pass of the rules over the spans that are still active."""

    def __init__(self, boundaries: Boundaries, active: Ints) -> None:
        self._boundaries = boundaries
        self._active = active
        self.spans = boundaries.spans[active]  # kept up to date, so that it is copied only once
        self.steps: list[Step] = []
        self.notices: list[Notice] = []
        self._habitual = NONE  # spans that follow the corpus's convention, and so raise no doubt

    def carry_out(self, rule: Rule, proposal: Proposal) -> None:
        """Make the safe changes of a proposal for `spans`, and note the rest."""
        if len(proposal.habitual):
            self._habitual = union([self._habitual, self._active[proposal.habitual]])
        if len(proposal.reported):
            report = Notice(rule, self._active[proposal.reported], Obstacle.NONE)
            self.notices.append(report.without(self._habitual))
        if not len(proposal.rows):
            return
        rows = self._active[proposal.rows]
        obstacles = self._boundaries.change(rows, proposal.spans)
        for obstacle in distinct(obstacles).tolist():
            chosen = obstacles == obstacle
            if obstacle == Obstacle.NONE:
                self._record(rule, proposal, chosen)
            else:
                notice = Notice(rule, rows[chosen], Obstacle(obstacle), proposal.spans[chosen])
                self.notices.append(notice)

    def _record(self, rule: Rule, proposal: Proposal, chosen: Bools) -> None:
        indices = proposal.rows[chosen]
        after = proposal.spans[chosen]
        step = Step(
            rule=rule,
            rows=self._active[indices],
            before=self.spans[indices],
            after=after,
            reasons=proposal.reasons[chosen],
        )
        self.steps.append(step)
        self.spans.start[indices] = after.start
        self.spans.end[indices] = after.end
        self.spans.label[indices] = after.label


class _History:
    """What the rounds of a run have done so far."""

    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.notices: list[Notice] = []
        self.considered: list[Ints] = []
        self.last_steps: list[Step] = []
        self.last_changed = NONE
        # For each state that a span has had, how many steps had been taken by then.
        self._steps_until: dict[tuple[int, ...], int] = {}

    def add(self, steps: list[Step], notices: list[Notice]) -> Ints:
        """Take in one round's work, and return the rows that need another round."""
        changed = union(step.rows for step in steps)
        blocked = [notice for notice in notices if notice.obstacle != Obstacle.NONE]
        active = changed
        if len(changed):
            # A neighbour that was in the way may have moved.
            waiting = [notice.rows for notice in blocked if notice.obstacle in _TEMPORARY_OBSTACLES]
            active = union([changed, *waiting])

        self.steps += steps
        # A span that is looked at again gets its notices then.
        self.notices += [notice.without(active) for notice in notices]
        self.considered.append(changed)
        self.considered += [notice.rows for notice in blocked]
        self.last_steps = steps
        self.last_changed = changed
        return active

    def find_cycle(self, spans: Spans) -> tuple[int, list[Step]] | None:
        """A row that the last round put back as an earlier call saw it, and the steps since."""
        changed = spans[self.last_changed]
        columns = (changed.start.tolist(), changed.end.tolist(), changed.label.tolist())
        for row, start, end, label in zip(self.last_changed.tolist(), *columns, strict=True):
            state = (row, start, end, label)
            if state in self._steps_until:
                return row, self.steps[self._steps_until[state] :]
            self._steps_until[state] = len(self.steps)
        return None


class Engine:
    """Runs any selection of some rules on one corpus. Every run has the same table of labels.

    Unless other evidence is given, the corpus is taken as whole, and speaks for itself.
    """

    def __init__(
        self, corpus: Corpus, rules: Sequence[Rule], evidence: Evidence | None = None
    ) -> None:
        self._corpus = corpus
        self.evidence = evidence or Evidence(corpus)
        self._proposers: dict[Rule, Proposer] = {}
        new_labels = [label for rule in rules for label in rule.new_labels.values()]
        self._labels = tuple(dict.fromkeys([*corpus.spans.labels, *new_labels]))

    def on_evidence(self, evidence: Evidence) -> "Engine":
        """An engine for the same corpus, which shares the verdicts that need no evidence."""
        twin = copy.copy(self)
        twin.evidence = evidence
        return twin

    def run(self, rules: Sequence[Rule], rows: Ints | None = None) -> Run:
        """Apply rules to the given spans, or to all. Raises UnsettledError if they never stop."""
        boundaries = self._original.copy(self._labels)
        active = boundaries.spans.alive if rows is None else rows
        history = _History()
        for number in range(limits.RULE_ROUNDS):
            active = self._play_round(rules, _Round(boundaries, active), history)
            if not len(active):
                return Run(
                    spans=boundaries.spans,
                    steps=history.steps,
                    notices=history.notices,
                    considered=union(history.considered),
                )
            if number >= _QUIET_ROUNDS and (cycle := history.find_cycle(boundaries.spans)):
                row, steps = cycle
                raise self._unsettled("undo each other", row, steps)
        problem = f"do not settle in {limits.RULE_ROUNDS:,} rounds"
        raise self._unsettled(problem, int(history.last_changed[0]), history.last_steps)

    @cached_property
    def _original(self) -> Boundaries:
        return Boundaries(self._corpus)

    def _play_round(self, rules: Sequence[Rule], current: _Round, history: _History) -> Ints:
        """Give each rule its turn, and return the rows that need another round."""
        for rule in rules:
            current.carry_out(rule, self._propose(rule, current.spans))
        return history.add(current.steps, current.notices)

    def _propose(self, rule: Rule, spans: Spans) -> Proposal:
        if rule not in self._proposers:
            self._proposers[rule] = Proposer(rule, self._corpus)
        try:
            return self._proposers[rule].propose(spans, self.evidence)
        except TimeoutError:
            raise AnnonormError(
                f"Rule '{rule.id}': a pattern took more than {limits.PATTERN_SECONDS:g} s on "
                "one span. Look for nested repeats, such as (a+)+."
            ) from None

    def _unsettled(self, problem: str, row: int, steps: Sequence[Step]) -> UnsettledError:
        """An error that shows a span, and names the rules that changed it in some steps."""
        culprits = dict.fromkeys(step.rule.id for step in steps if row in step.rows)
        names = " and ".join(f"'{rule_id}'" for rule_id in culprits)
        [place] = self._corpus.span_places(np.array([row]))
        hint = "Give one of the rules an exception, or switch it off with --disable."
        finding = Finding.at(place, "change-blocked", "This span never comes to rest.", hint)
        return UnsettledError(f"The rules {names} {problem}.", [finding])
