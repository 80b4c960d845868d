"""A rule's `evidence`: the grounds for acting on a span or leaving it, tried in order."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from normalizer.model.arrays import Bools, Ints
from normalizer.model.corpus import Corpus
from normalizer.model.spans import Spans
from normalizer.rules.conditions import Conditions
from normalizer.rules.evidence.knowledge import Evidence
from normalizer.rules.evidence.signs import SIGNS, Case
from normalizer.rules.patterns import Lists
from normalizer.tasks.datafiles import Table

_NEXT_WORD_BYTES = 60
Reasons = NDArray[np.object_]  # a few words for each span


@dataclass(frozen=True, eq=False, kw_only=True)
class Ground:
    """If its conditions hold, and its sign in the corpus, it decides whether the rule applies."""

    then: Literal["apply", "leave"]
    conditions: Conditions
    corpus: str | None = None  # the name of a sign
    why: str = ""  # for the log, where no sign tells what it found

    @classmethod
    def from_table(cls, table: Table, lists: Lists) -> "Ground":
        """A ground from a table that follows the schema."""
        return cls(
            then=table["then"],
            conditions=Conditions.from_table(table, lists),
            corpus=table.get("corpus"),
            why=table.get("why", ""),
        )

    def given(self) -> dict[str, Any]:
        """The keys that decide what it does, with their values."""
        sign = {"corpus": self.corpus} if self.corpus else {}
        return self.conditions.given() | sign | {"then": self.then}

    def rows_that_hold(
        self, evidence: Evidence, corpus: Corpus, old: Spans, new: Spans
    ) -> tuple[Ints, Reasons]:
        """The spans of which it is true, given them before and after the rule, and why it is."""
        rows = np.flatnonzero(old.label_passes(self.conditions.cover))
        rows = rows[self.conditions.rows_that_pass(corpus, old[rows])]
        rows = rows[self.conditions.accept_results(corpus, old[rows], new[rows])]
        if self.corpus is None:
            return rows, np.full(len(rows), self.why, object)
        seek = SIGNS[self.corpus]
        cases = _cases(corpus, old[rows], new[rows])
        reasons = np.array([seek(evidence, case) for case in cases], object)
        holds = reasons.astype(bool)
        return rows[holds], reasons[holds]


class Weighed(NamedTuple):
    """For each of some spans, whether the rule applies, and why."""

    applies: Bools
    reasons: Reasons


def weigh(
    grounds: Sequence[Ground], evidence: Evidence, corpus: Corpus, old: Spans, new: Spans
) -> Weighed:
    """The first ground that holds decides. If a rule has grounds and none holds, it cannot tell."""
    weighed = Weighed(np.full(len(old), not grounds), np.full(len(old), "", object))
    undecided = np.arange(len(old))
    for ground in grounds:
        if not len(undecided):
            break
        rows, reasons = ground.rows_that_hold(evidence, corpus, old[undecided], new[undecided])
        weighed.applies[undecided[rows]] = ground.then == "apply"
        weighed.reasons[undecided[rows]] = reasons
        undecided = np.delete(undecided, rows)
    return weighed


def _cases(corpus: Corpus, old: Spans, new: Spans) -> list[Case]:
    following = corpus.after(old, _NEXT_WORD_BYTES)  # which may start the next sentence
    return list(map(Case, old.names(), corpus.mentions(old), corpus.mentions(new), following))
