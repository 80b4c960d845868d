"""What an action must tell, and what several actions share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple

import numpy as np

from normalizer.model import utf8
from normalizer.model.arrays import Bools, Ints
from normalizer.model.corpus import Corpus
from normalizer.model.spans import DROPPED, Spans
from normalizer.rules.conditions import Conditions
from normalizer.rules.keys import Anchors, KeyGroup
from normalizer.rules.patterns import Edge, Pattern
from normalizer.tasks.datafiles import Table

SAME_LABEL = DROPPED - 1
_SPACE = ord(" ")
Screen = Callable[[Spans], Bools]


class Verdicts(NamedTuple):
    """What an action makes of each of some spans."""

    start: Ints
    end: Ints
    label: Ints  # an index of the spans' labels, DROPPED or SAME_LABEL
    reported: Bools  # the span is left to a person

    @classmethod
    def of(
        cls, spans: Spans, *, label: Ints | None = None, reported: Bools | None = None
    ) -> "Verdicts":
        """The boundaries of these spans. Unless given, labels stay and nothing is reported."""
        if label is None:
            label = np.full(len(spans), SAME_LABEL)
        if reported is None:
            reported = np.zeros(len(spans), bool)
        return cls(start=spans.start, end=spans.end, label=label, reported=reported)

    def only(self, rows: Ints) -> "Verdicts":
        """The verdicts on some of the spans."""
        return Verdicts._make(column[rows] for column in self)

    def followed_by(self, others: "Verdicts") -> "Verdicts":
        """These verdicts and some others, as one table."""
        return Verdicts._make(map(np.concatenate, zip(self, others, strict=True)))

    def applied_to(self, spans: Spans) -> Spans:
        """The spans that were judged, as they should become."""
        label = np.where(self.label == SAME_LABEL, spans.label, self.label)
        return replace(spans, start=self.start, end=self.end, label=label)


class Action(KeyGroup, ABC):
    """What a rule does to the spans that meet its conditions.

    A subclass is a frozen dataclass whose fields are its keys in a rule file. It only proposes:
    the engine decides which changes are safe.
    """

    name: ClassVar[str]  # as rule files spell it
    changes_spans: ClassVar[bool] = True
    moves_boundaries: ClassVar[bool] = False

    @abstractmethod
    def judge(self, corpus: Corpus, spans: Spans) -> Verdicts:
        """A verdict on each span. It is remembered by range, so it must not depend on the label."""

    def screen_for(self, corpus: Corpus) -> Screen:
        """A cheap test for a corpus's spans, which fails only those that `judge` would leave."""
        return lambda spans: np.ones(len(spans), bool)

    def settle(self, corpus: Corpus, spans: Spans) -> Verdicts:
        """The change that would settle its doubt about each span. By default the span goes."""
        return Verdicts.of(spans, label=np.full(len(spans), DROPPED))

    def are_conventions(self, corpus: Corpus, old: Spans, new: Spans) -> Bools:
        """Which of its changes a corpus may rightly do without. The others mend a fault."""
        return np.zeros(len(old), bool)

    def conform(self, corpus: Corpus, spans: Spans, conditions: Conditions) -> Bools:
        """Which spans could have broken its convention, and keep to it."""
        return np.zeros(len(spans), bool)

    @property
    def new_labels(self) -> Mapping[str, str]:
        """The labels that it gives to spans, each under the key that names it."""
        return {}

    def report_text(self, why: str) -> str:
        """What to say of a span that it reports, given the reason for its rule."""
        return why


@dataclass(frozen=True, eq=False, kw_only=True)
class WholeSpanAction(Action):
    """Acts on a span if `pattern`, where given, matches at the `edge` or, without one, anywhere."""

    edge: Edge | None = None
    pattern: Pattern | None = None

    @classmethod
    def pattern_anchors(cls, table: Table) -> Anchors:
        """The pattern matches the mention, at the rule's edge if it has one."""
        return {"pattern": table.get("edge")}

    def screen_for(self, corpus: Corpus) -> Screen:
        """Rule out the mentions that the pattern cannot match."""
        pattern = self.pattern
        if pattern is None:
            return super().screen_for(corpus)
        return lambda spans: pattern.screen(corpus.text, spans.start, spans.end)

    def matches(self, corpus: Corpus, spans: Spans) -> Bools:
        """Which of the spans to act on."""
        if self.pattern is None:
            return np.ones(len(spans), bool)
        return self.pattern.found(corpus.mentions(spans))


def without_bared_whitespace(text: bytes, old: Spans, new: Spans) -> Spans:
    """The new spans, less any whitespace that a boundary's move inwards has left at that edge."""
    stripped = new.stripped(text)
    start = np.where(new.start > old.start, stripped.start, new.start)
    end = np.where(new.end < old.end, stripped.end, new.end)
    return replace(new, start=start, end=end)


def past_a_space(text: bytes, spans: Spans) -> Spans:
    """The spans with the space on either side, which in tokenised text parts them from a mark."""
    start = spans.start - (utf8.byte_at(text, spans.start - 1) == _SPACE)
    end = spans.end + (utf8.byte_at(text, spans.end) == _SPACE)
    return replace(spans, start=np.maximum(start, 0), end=np.minimum(end, len(text)))


def dropped_if_futile(old: Spans, new: Spans) -> Verdicts:
    """The new boundaries or, where they are the old ones or hold nothing, the span's removal."""
    is_futile = (new.start >= new.end) | ~new.differs_from(old)
    return Verdicts(
        start=np.where(is_futile, old.start, new.start),
        end=np.where(is_futile, old.end, new.end),
        label=np.where(is_futile, DROPPED, SAME_LABEL),
        reported=np.zeros(len(old), bool),
    )
