"""The `report` action."""

from normalizer.model.corpus import Corpus
from normalizer.model.spans import Spans
from normalizer.rules.actions.base import Verdicts, WholeSpanAction, dropped_if_futile
from normalizer.rules.actions.trim import Trim


class Report(WholeSpanAction):
    """Leaves a span as it is, and asks a person to look at it."""

    name = "report"
    changes_spans = False

    def judge(self, corpus: Corpus, spans: Spans) -> Verdicts:
        """Report each span that matches."""
        return Verdicts.of(spans, reported=self.matches(corpus, spans))

    def settle(self, corpus: Corpus, spans: Spans) -> Verdicts:
        """Leave out what matches at the edge. A span goes if that is all of it, or is anywhere."""
        if self.edge is None or self.pattern is None:
            return super().settle(corpus, spans)
        trimmed = Trim(self.edge, self.pattern).judge(corpus, spans).applied_to(spans)
        return dropped_if_futile(spans, trimmed)
