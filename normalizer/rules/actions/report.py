"""The `report` action."""

from normalizer.model.corpus import Corpus
from normalizer.model.spans import Spans
from normalizer.rules.actions.base import Verdicts, WholeSpanAction


class Report(WholeSpanAction):
    """Leaves a span as it is, and asks a person to look at it."""

    name = "report"
    changes_spans = False

    def judge(self, corpus: Corpus, spans: Spans) -> Verdicts:
        """Report each span that matches."""
        return Verdicts.of(spans, reported=self.matches(corpus, spans))
