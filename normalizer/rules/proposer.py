"""What a rule would make of some spans, before the engine asks whether that is safe."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from normalizer.model.arrays import NONE, Ints, among
from normalizer.model.corpus import Corpus
from normalizer.model.spans import Spans
from normalizer.rules.actions.base import Verdicts
from normalizer.rules.rule import Rule

_LENGTH_BITS = 31  # a range's key holds its start above its length, which the size of files bounds


class Proposal(NamedTuple):
    """`rows` index the spans that were offered, and `spans` is what those should become."""

    rows: Ints
    spans: Spans
    reported: Ints  # rows that the rule leaves to a person


class Proposer:
    """Makes one rule's proposals for the spans of one corpus.

    A verdict depends on the text and the range alone, so it is reached only once.
    """

    def __init__(self, rule: Rule, corpus: Corpus) -> None:
        self._action = rule.action
        self._conditions = rule.conditions
        self._corpus = corpus
        self._screen = rule.action.screen_for(corpus)
        # The sorted keys of the ranges that have been judged, and the verdict on each.
        self._known_keys = NONE
        self._known = Verdicts.of(corpus.spans[NONE])

    def propose(self, spans: Spans) -> Proposal:
        """The changes that the rule wants among some spans, and those that it reports."""
        rows = self._screened(spans)
        old = spans[rows]
        if not len(rows):
            return Proposal(NONE, old, NONE)
        verdicts = self._recall(old)
        new = verdicts.applied_to(old)
        changed = np.flatnonzero(new.differs_from(old))
        return Proposal(rows[changed], new[changed], rows[verdicts.reported])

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
        moved = moved[self._conditions.accept_results(self._corpus, new[moved])]

        verdicts = Verdicts.of(replace(spans, start=spans.start.copy(), end=spans.end.copy()))
        verdicts.start[rows[moved]] = wanted.start[moved]
        verdicts.end[rows[moved]] = wanted.end[moved]
        verdicts.label[rows] = wanted.label
        verdicts.reported[rows] = wanted.reported
        return verdicts
