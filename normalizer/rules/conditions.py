"""The conditions under which a rule applies, whatever its action."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from normalizer.model.arrays import Bools, Ints, ints
from normalizer.model.brackets import BRACKETS, Pairs
from normalizer.model.corpus import Corpus
from normalizer.model.spans import Spans, label_among
from normalizer.model.words import without_spaces
from normalizer.rules import context
from normalizer.rules.keys import Anchors, KeyGroup
from normalizer.rules.patterns import Pattern
from normalizer.tasks.datafiles import Table

_BRACKETS = Pairs(BRACKETS)


@dataclass(frozen=True, eq=False)
class Conditions(KeyGroup):
    """Tests of a span's label, its mention and its context. All that are given must hold."""

    labels: Sequence[str] = ()
    except_labels: Sequence[str] = ()
    when: Pattern | None = None
    unless: Pattern | None = None
    leaves: Pattern | None = None  # tests the mention as it would become
    keeps_brackets: bool = False  # that mention must have no more lone brackets than it had
    preceded_by: Pattern | None = None
    followed_by: Pattern | None = None
    exceptions: Sequence[str] = ()

    @classmethod
    def pattern_anchors(cls, table: Table) -> Anchors:
        """A mention is searched all through, and a context matched where it meets the span."""
        return {
            "when": None,
            "unless": None,
            "leaves": None,
            "preceded_by": "end",
            "followed_by": "start",
        }

    def cover(self, label: str) -> bool:
        """Whether the rule is for spans with this label."""
        if self.labels and not label_among(label, self.labels):
            return False
        return not label_among(label, self.except_labels)

    def screen(self, corpus: Corpus, spans: Spans) -> Bools:
        """Which spans a cheap test cannot rule out."""
        if self.when is None:
            return np.ones(len(spans), bool)
        return self.when.screen(corpus.text, spans.start, spans.end)

    def rows_that_pass(self, corpus: Corpus, spans: Spans) -> Ints:
        """The spans whose mention and context qualify. Each test sees only those that are left."""
        rows = np.arange(len(spans))
        if self.when:
            mentions = corpus.mentions(spans)
            rows = rows[self.when.found(mentions)]
        if self.unless:
            mentions = corpus.mentions(spans[rows])
            rows = rows[~self.unless.found(mentions)]
        if self.preceded_by:
            contexts = context.before(corpus, spans[rows])
            rows = rows[self.preceded_by.found(contexts)]
        if self.followed_by:
            remaining = spans[rows]
            contexts = context.after(corpus, remaining)
            rows = rows[self.followed_by.follows(corpus.mentions(remaining), contexts)]
        if self.exceptions:
            mentions = corpus.mentions(spans[rows])
            rows = rows[~self._are_exceptions(mentions)]
        return rows

    def accept_results(self, corpus: Corpus, old: Spans, new: Spans) -> Bools:
        """Which spans, given with their old and new boundaries, the rule may leave like that."""
        accepted = np.ones(len(new), bool)
        if self.leaves:
            accepted &= self.leaves.found(corpus.mentions(new))
        if self.keeps_brackets:
            accepted &= _lone_brackets(corpus, new) <= _lone_brackets(corpus, old)
        return accepted

    @cached_property
    def _loose_exceptions(self) -> frozenset[str]:
        return frozenset(map(_loosely, self.exceptions))

    def _are_exceptions(self, mentions: Sequence[str]) -> Bools:
        exceptions = self._loose_exceptions
        return np.array([_loosely(mention) in exceptions for mention in mentions], bool)


def _lone_brackets(corpus: Corpus, spans: Spans) -> Ints:
    return ints(len(_BRACKETS.balance(mention).lone) for mention in corpus.mentions(spans))


def _loosely(text: str) -> str:
    """Exceptions hold in any letter case and spacing, so that they serve tokenised text too."""
    unspaced = without_spaces(text)
    return unicodedata.normalize("NFC", unspaced).casefold().replace("’", "'")
