"""The `extend` action."""

from dataclasses import dataclass, replace

import numpy as np

from normalizer.model.arrays import Bools, mask
from normalizer.model.corpus import Corpus
from normalizer.model.spans import Spans
from normalizer.rules.actions.base import Action, Screen, Verdicts
from normalizer.rules.actions.trim import Trim
from normalizer.rules.conditions import Conditions
from normalizer.rules.keys import Anchors
from normalizer.rules.patterns import CONTEXT_BYTES, Edge, Pattern
from normalizer.tasks.datafiles import Table


@dataclass(frozen=True, eq=False)
class Extend(Action):
    """Takes in what `pattern` matches just outside the `edge`."""

    name = "extend"
    moves_boundaries = True

    edge: Edge
    pattern: Pattern

    @classmethod
    def pattern_anchors(cls, table: Table) -> Anchors:
        """The pattern matches the context, whose end meets the span's start and vice versa."""
        return {"pattern": "end" if table["edge"] == "start" else "start"}

    def screen_for(self, corpus: Corpus) -> Screen:
        """Rule out the spans whose context the pattern cannot match."""

        def screen(spans: Spans) -> Bools:
            if self.edge == "start":
                document_starts = corpus.bounds[spans.document]
                return self.pattern.screen(corpus.text, document_starts, spans.start)
            document_ends = corpus.bounds[spans.document + 1]
            return self.pattern.screen(corpus.text, spans.end, document_ends)

        return screen

    def judge(self, corpus: Corpus, spans: Spans) -> Verdicts:
        """Each span with its edge moved outwards, past any match."""
        if self.edge == "start":
            sizes = self.pattern.sizes(corpus.before(spans, CONTEXT_BYTES))
            return Verdicts.of(replace(spans, start=spans.start - sizes))
        sizes = self.pattern.sizes(corpus.after(spans, CONTEXT_BYTES))
        return Verdicts.of(replace(spans, end=spans.end + sizes))

    def are_conventions(self, corpus: Corpus, old: Spans, new: Spans) -> Bools:
        """What a span takes in is always a choice."""
        return np.ones(len(old), bool)

    def conform(self, corpus: Corpus, spans: Spans, conditions: Conditions) -> Bools:
        """Which spans have a match just inside the edge, and else would be extended."""
        trim = Trim(self.edge, self.pattern.turned)
        rows = np.flatnonzero(trim.screen_for(corpus)(spans))
        shorter = trim.judge(corpus, spans[rows]).applied_to(spans[rows])
        has_match = shorter.differs_from(spans[rows])
        rows = rows[has_match][conditions.rows_that_pass(corpus, shorter[has_match])]
        return mask(len(spans), rows)
