"""What a rule would make of some spans, before the engine asks whether that is safe."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from normalizer.model.arrays import NONE, Bools, Ints, among
from normalizer.model.corpus import Corpus
from normalizer.model.spans import Spans
from normalizer.rules.actions.base import Verdicts
from normalizer.rules.evidence.grounds import Reasons, weigh
from normalizer.rules.evidence.knowledge import Evidence
from normalizer.rules.rule import Rule

_LENGTH_BITS = 31  # a range's key holds its start above its length, which the size of files bounds


class Proposal(NamedTuple):
    """`rows` index the spans that were offered, and `spans` is what those should become."""

    rows: Ints
    spans: Spans
    reasons: Reasons  # the evidence for each change
    reported: Ints = NONE  # rows that the rule leaves to a person
    habitual: Ints = NONE  # rows that it leaves to the corpus's convention


class Proposer:
    """Makes one rule's proposals for the spans of one corpus.

    An action's verdict depends on the text and the range alone, so it is reached only once.
    """

    def __init__(self, rule: Rule, corpus: Corpus) -> None:
        self._rule = rule
        self._action = rule.action
        self._conditions = rule.conditions
        self._corpus = corpus
        self._screen = rule.action.screen_for(corpus)
        # The sorted keys of the ranges that have been judged, and the verdict on each.
        self._known_keys = NONE
        self._known = Verdicts.of(corpus.spans[NONE])

    def propose(self, spans: Spans, evidence: Evidence) -> Proposal:
        """The changes that the rule wants among some spans, and those that it reports."""
        rows = self._screened(spans)
        old = spans[rows]
        if not len(rows):
            return Proposal(NONE, old, np.empty(0, object))
        verdicts = self._recall(old)
        new = verdicts.applied_to(old)
        acted_on = np.flatnonzero(new.differs_from(old) | verdicts.reported)
        rows, old, new = rows[acted_on], old[acted_on], new[acted_on]

        applies, reasons = weigh(self._rule.evidence, evidence, self._corpus, old, new)
        is_changed = applies & new.differs_from(old)
        is_habitual = is_changed & self._go_against_habit(old, new, evidence)
        is_changed &= ~is_habitual
        return Proposal(
            rows=rows[is_changed],
            spans=new[is_changed],
            reasons=reasons[is_changed],
            reported=rows[applies & verdicts.reported[acted_on]],
            habitual=rows[is_habitual],
        )

    def _go_against_habit(self, old: Spans, new: Spans, evidence: Evidence) -> Bools:
        """Which changes would undo a convention to which the rule yields."""
        if not (self._rule.yields and evidence.knows_habits):
            return np.zeros(len(old), bool)
        has_habit = old.label_passes(partial(evidence.is_against_habit, self._rule.id))
        return has_habit & self._action.are_conventions(self._corpus, old, new)

    def _screened(self, spans: Spans) -> Ints:
        """The rows that cheap tests cannot rule out."""
        rows = np.flatnonzero(spans.label_passes(self._conditions.cover))
        # Most rules are for every label, and need no copy of the spans.
        covered = spans if len(rows) == len(spans) else spans[rows]
        rows = rows[self._screen(covered)]
        return rows[self._conditions.screen(self._corpus, spans[rows])]

    def _recall(self, spans: Spans) -> Verdicts:
        """The verdicts on some spans, after judging those whose ranges are new."""
        keys = (spans.start << _LENGTH_BITS) + (spans.end - spans.start)
        unseen = np.flatnonzero(~among(keys, self._known_keys))
        if len(unseen):
            self._remember(keys[unseen], self._judge(spans[unseen]))
        return self._known.only(np.searchsorted(self._known_keys, keys))

    def _remember(self, keys: Ints, verdicts: Verdicts) -> None:
        all_keys = np.concatenate([self._known_keys, keys])
        order = np.argsort(all_keys, kind="stable")
        self._known_keys = all_keys[order]
        self._known = self._known.followed_by(verdicts).only(order)

    def _judge(self, spans: Spans) -> Verdicts:
        """The action's verdict where the conditions hold. Other spans stay as they are."""
        rows = self._conditions.rows_that_pass(self._corpus, spans)
        old = spans[rows]
        wanted = self._action.judge(self._corpus, old)
        new = replace(old, start=wanted.start, end=wanted.end)
        moved = np.flatnonzero(new.differs_from(old))
        moved = moved[self._conditions.accept_results(self._corpus, old[moved], new[moved])]

        verdicts = Verdicts.of(replace(spans, start=spans.start.copy(), end=spans.end.copy()))
        verdicts.start[rows[moved]] = wanted.start[moved]
        verdicts.end[rows[moved]] = wanted.end[moved]
        verdicts.label[rows] = wanted.label
        verdicts.reported[rows] = wanted.reported
        return verdicts
