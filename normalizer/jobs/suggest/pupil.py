"""A system's spans beside the reference boundaries that they should have had."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from normalizer.matching.pairs import comparable, match
from normalizer.model.arrays import Bools, Ints
from normalizer.model.spans import Spans
from normalizer.pairing.paired import PairedCorpora
from normalizer.rules.engine import Engine, Run
from normalizer.rules.rule import Rule
from normalizer.tasks.task import Costs


class Pupil:
    """`rows` are the hypothesis's paired spans, and `target` their partners, on its own text."""

    def __init__(self, pairing: PairedCorpora, costs: Costs) -> None:
        self.pairing, self.corpus = pairing, pairing.hypothesis
        wanted, given = comparable(
            pairing.place_reference(pairing.reference.spans),
            pairing.place_hypothesis(self.corpus.spans),
        )
        matching = match(wanted, given, costs)
        paired = np.flatnonzero((matching.reference >= 0) & (matching.hypothesis >= 0))
        paired = paired[np.argsort(matching.hypothesis[paired])]
        self.rows, self.places = matching.hypothesis[paired], given.start
        partners, spans = wanted[matching.reference[paired]], self.corpus.spans[self.rows]
        shift = self.corpus.inked(spans).start - given.start[self.rows]
        self._inked_target = replace(spans, start=partners.start + shift, end=partners.end + shift)
        start, end = self.corpus.ink.text_range(self._inked_target.start, self._inked_target.end)
        self.target = replace(spans, start=start, end=end)
        self._engine = Engine(self.corpus, ())

    def run(self, rules: Sequence[Rule], rows: Ints | None = None) -> Run:
        return self._engine.run(rules, rows)

    def right_edges(self, spans: Spans, pairs: Ints) -> Bools:
        """Whether the start (first row) and the end of some pairs are the reference's."""
        own, target = self.corpus.inked(spans[self.rows[pairs]]), self._inked_target[pairs]
        return np.stack([own.start == target.start, own.end == target.end])
