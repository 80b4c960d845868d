"""What one run of the rules did, and what it left."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from normalizer.model.arrays import NONE, Ints, among, distinct
from normalizer.model.corpus import Corpus
from normalizer.model.findings import Fault
from normalizer.model.proposals import Proposals
from normalizer.model.spans import Spans
from normalizer.rules.boundaries import REASONS, Obstacle
from normalizer.rules.evidence.grounds import Reasons
from normalizer.rules.rule import Rule


class Step(NamedTuple):
    """One rule's changes in one round. `rows` index the corpus's spans."""

    rule: Rule
    rows: Ints
    before: Spans
    after: Spans
    reasons: Reasons  # the evidence for each change

    def proposals(self) -> Proposals:
        """The changes, ready to become records."""
        causes = [self.rule.id] * len(self.rows)
        return Proposals(self.rows, self.before, self.after, causes, self.reasons.tolist())

    def only(self, indices: Ints) -> "Step":
        """Some of the changes, by their positions in this step."""
        return self._replace(
            rows=self.rows[indices],
            before=self.before[indices],
            after=self.after[indices],
            reasons=self.reasons[indices],
        )


class Notice(NamedTuple):
    """Spans that a rule reports or, with an obstacle, could not change."""

    rule: Rule
    rows: Ints
    obstacle: Obstacle
    wanted: Spans | None = None  # what the blocked changes would have made

    def without(self, rows: Ints) -> "Notice":
        """The same notice for all but some rows, which must be sorted."""
        is_kept = ~among(self.rows, rows)
        wanted = None if self.wanted is None else self.wanted[is_kept]
        return self._replace(rows=self.rows[is_kept], wanted=wanted)


@dataclass(frozen=True, eq=False)
class Run:
    """The spans as some rules left them, with what the rules did and could not do."""

    spans: Spans
    steps: list[Step]
    notices: list[Notice]
    considered: Ints  # the spans that some rule wanted to change; fewer rules change no others

    def changed_by(self, rule: Rule) -> Ints:
        """The sorted rows of the spans that a rule changed."""
        return union(step.rows for step in self.steps if step.rule is rule)

    def excusing(self, rows: Ints) -> "Run":
        """Without any notice of some sorted rows."""
        return replace(self, notices=[notice.without(rows) for notice in self.notices])

    def reported_by(self, rule: Rule) -> Ints:
        """The sorted rows of the spans that a rule leaves to a person."""
        reports = (notice for notice in self.notices if notice.obstacle == Obstacle.NONE)
        return union(notice.rows for notice in reports if notice.rule is rule)

    def blocked_changes(self, corpus: Corpus) -> Iterator[Fault]:
        """A fault for each change that was not safe, at its place in the corpus's source."""
        for rule, rows, obstacle, _ in self.notices:
            if obstacle != Obstacle.NONE:
                message = f"{rule.id} left this span: {REASONS[obstacle]}."
                starts, ends = corpus.origin.locate_spans(corpus.spans, rows)
                for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
                    yield Fault("change-blocked", start, end, message)


def union(rows: Iterable[Ints]) -> Ints:
    """The rows that any of some arrays holds, sorted."""
    return distinct(np.concatenate([NONE, *rows]))
