"""The `drop` action."""

import numpy as np

from normalizer.model.corpus import Corpus
from normalizer.model.spans import DROPPED, Spans
from normalizer.rules.actions.base import SAME_LABEL, Verdicts, WholeSpanAction


class Drop(WholeSpanAction):
    """Removes a span, and leaves its text."""

    name = "drop"

    def judge(self, corpus: Corpus, spans: Spans) -> Verdicts:
        """Drop each span that matches."""
        label = np.where(self.matches(corpus, spans), DROPPED, SAME_LABEL)
        return Verdicts.of(spans, label=label)
