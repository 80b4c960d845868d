"""The `trim` action."""

from dataclasses import dataclass, replace

from normalizer.model.corpus import Corpus
from normalizer.model.spans import Spans
from normalizer.rules.actions.base import Action, Screen, Verdicts, without_bared_whitespace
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
