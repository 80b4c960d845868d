"""A system's spans beside the reference boundaries that they should have had."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from normalizer.matching.pairs import comparable, match
from normalizer.model.arrays import Bools, Ints, mask
from normalizer.model.spans import Spans
from normalizer.pairing.paired import PairedCorpora
from normalizer.rules.engine import Engine
from normalizer.rules.rule import Rule
from normalizer.rules.run import Run
from normalizer.tasks.task import Costs


class BoundaryPairs:
    """Each span of one hypothesis that has a partner in the reference, with that partner's range.

    Pair `i` is the hypothesis's span `rows[i]` and `target[i]`, both on the hypothesis's own text.
    `places` is where each of its spans, paired or not, starts in the reference's ink.
    """

    def __init__(self, pairing: PairedCorpora, costs: Costs) -> None:
        self.pairing = pairing
        self.corpus = pairing.hypothesis
        self.engine = Engine(self.corpus, ())

        wanted, given = comparable(
            pairing.place_reference(pairing.reference.spans),
            pairing.place_hypothesis(self.corpus.spans),
        )
        matching = match(wanted, given, costs)
        paired = np.flatnonzero((matching.reference >= 0) & (matching.hypothesis >= 0))
        # A range that holds an aside which the hypothesis lacks has no like in its text.
        in_reference = wanted[matching.reference[paired]]
        in_hypothesis = given[matching.hypothesis[paired]]
        paired = paired[pairing.are_unbroken(in_reference, in_hypothesis)]
        paired = paired[np.argsort(matching.hypothesis[paired])]
        self.rows = matching.hypothesis[paired]
        self.places = given.start

        spans = self.corpus.spans[self.rows]
        partners = wanted[matching.reference[paired]]
        to_own_ink = self.corpus.inked(spans).start - self.places[self.rows]
        inked = replace(spans, start=partners.start + to_own_ink, end=partners.end + to_own_ink)
        start, end = self.corpus.ink.text_range(inked.start, inked.end)
        self.target = replace(spans, start=start, end=end)
        self._inked_target = inked

    def __len__(self) -> int:
        return len(self.rows)

    def given(self, pairs: Ints) -> Spans:
        """The hypothesis's spans in some pairs, without whitespace at their edges."""
        return self.corpus.spans[self.rows[pairs]].stripped(self.corpus.text)

    def run(self, rules: Sequence[Rule], rows: Ints | None = None) -> Run:
        """Apply boundary rules to some of the hypothesis's spans, or to all."""
        return self.engine.run(rules, rows)

    def right_edges(self, spans: Spans, pairs: Ints) -> Bools:
        """Which edges of some pairs are the reference's, in a version of the hypothesis's spans.

        The table has a row for starts, a row for ends, and a column for each pair.
        """
        own = self.corpus.inked(spans[self.rows[pairs]])
        target = self._inked_target[pairs]
        return np.stack([own.start == target.start, own.end == target.end])

    def are_right(self, spans: Spans) -> Bools:
        """Which spans of a version of the hypothesis have their partner's boundaries."""
        is_right = right_spans(self.right_edges(spans, np.arange(len(self))))
        return mask(len(spans), self.rows[is_right])


def right_spans(right_edges: Bools) -> Bools:
    """Which pairs have both their edges right."""
    both: Bools = np.logical_and.reduce(right_edges)
    return both


def count_right_spans(right_edges: Bools) -> int:
    """How many pairs have both their edges right."""
    return int(np.count_nonzero(right_spans(right_edges)))
