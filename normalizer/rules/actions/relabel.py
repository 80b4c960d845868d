"""The `relabel` action."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from normalizer.model.corpus import Corpus
from normalizer.model.spans import Spans
from normalizer.rules.actions.base import SAME_LABEL, Verdicts, WholeSpanAction


@dataclass(frozen=True, eq=False)
class Relabel(WholeSpanAction):
    """Gives a span the label `to`."""

    name = "relabel"

    to: str

    @property
    def new_labels(self) -> Mapping[str, str]:
        """The one label that it gives."""
        return {"to": self.to}

    def judge(self, corpus: Corpus, spans: Spans) -> Verdicts:
        """The new label for each span that matches."""
        new_label = spans.labels.index(self.to)
        label = np.where(self.matches(corpus, spans), new_label, SAME_LABEL)
        return Verdicts.of(spans, label=label)
