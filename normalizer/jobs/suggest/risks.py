"""The changes that a curator should see before signing some rules."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from normalizer.jobs.suggest.trials import Trial
from normalizer.model.changes import Change
from normalizer.rules.changes import net_changes

_MOST_RISKS = 5
_SPANS_TRIED = 50  # of each system, among which to find different mentions


@dataclass(frozen=True)
class Risk:
    """A change to a system's span that the reference does not bear out."""

    breaks_pair: bool  # the span was right before
    change: Change

    @property
    def order(self) -> tuple[bool, float]:
        """The key that puts broken pairs first, and then the spans that change most."""
        lengths = sorted([len(self.change.before.text), len(self.change.after.text)])
        return not self.breaks_pair, lengths[0] / lengths[1]


def riskiest_changes(trials: Sequence[Trial]) -> list[Risk]:
    """The few changes that do most harm or go furthest, each of another mention."""
    risks = [risk for trial in trials for risk in _risks_in(trial)]
    by_mention: dict[str, Risk] = {}
    for risk in sorted(risks, key=lambda risk: risk.order):
        by_mention.setdefault(risk.change.before.text, risk)
    return list(by_mention.values())[:_MOST_RISKS]


def _risks_in(trial: Trial) -> list[Risk]:
    system, run, was_right, is_right = trial
    old = system.corpus.spans
    new = run.spans
    rows = np.flatnonzero(new.differs_from(old) & ~is_right)
    sizes = np.sort([(old.end - old.start)[rows], (new.end - new.start)[rows]], axis=0)
    worst_first = np.lexsort((sizes[0] / sizes[1], ~was_right[rows]))
    rows = np.sort(rows[worst_first[:_SPANS_TRIED]])
    changes = net_changes(system.corpus, run, rows).changes(system.corpus)
    return list(map(Risk, was_right[rows].tolist(), changes))
