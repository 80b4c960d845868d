"""The `trim` action."""

from dataclasses import dataclass, replace

import numpy as np

from normalizer.model.arrays import Bools
from normalizer.model.corpus import Corpus
from normalizer.model.spans import Spans
from normalizer.rules.actions.base import (
    Action,
    Screen,
    Verdicts,
    past_a_space,
    without_bared_whitespace,
)
from normalizer.rules.conditions import Conditions
from normalizer.rules.keys import Anchors
from normalizer.rules.patterns import Edge, Pattern
from normalizer.tasks.datafiles import Table


@dataclass(frozen=True, eq=False)
class Trim(Action):
    """Leaves out what `pattern` matches at the `edge`, and the whitespace that this bares."""

    name = "trim"
    moves_boundaries = True

    edge: Edge
    pattern: Pattern

    @classmethod
    def pattern_anchors(cls, table: Table) -> Anchors:
        """The pattern matches the mention at the rule's edge."""
        return {"pattern": table["edge"]}

    def screen_for(self, corpus: Corpus) -> Screen:
        """Rule out the mentions that the pattern cannot match."""
        return lambda spans: self.pattern.screen(corpus.text, spans.start, spans.end)

    def judge(self, corpus: Corpus, spans: Spans) -> Verdicts:
        """Each span with its edge moved inwards, past any match."""
        sizes = self.pattern.sizes(corpus.mentions(spans))
        if self.edge == "start":
            trimmed = replace(spans, start=spans.start + sizes)
        else:
            trimmed = replace(spans, end=spans.end - sizes)
        return Verdicts.of(without_bared_whitespace(corpus.text, spans, trimmed))

    def are_conventions(self, corpus: Corpus, old: Spans, new: Spans) -> Bools:
        """Whitespace at an edge is a fault, however common."""
        stripped = old.stripped(corpus.text)
        loses_text: Bools = (new.start > stripped.start) | (new.end < stripped.end)
        return loses_text

    def conform(self, corpus: Corpus, spans: Spans, conditions: Conditions) -> Bools:
        """Which spans have a match just outside the edge, or one space away."""
        stand_outside = self._stand_outside(corpus, spans)
        spaced = past_a_space(corpus.text, spans)
        rows = np.flatnonzero(~stand_outside)
        stand_outside[rows] = self._stand_outside(corpus, spaced[rows])
        return stand_outside

    def _stand_outside(self, corpus: Corpus, spans: Spans) -> Bools:
        outside = self.pattern.turned
        if self.edge == "start":
            starts = np.minimum(corpus.bounds[spans.document], spans.start)
            return outside.stands_in(corpus.text, starts, spans.start)
        ends = np.maximum(corpus.bounds[spans.document + 1], spans.end)
        return outside.stands_in(corpus.text, spans.end, ends)
