"""The spans that rules leave to a person: one finding for each string, with its count."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from normalizer.model.arrays import ints
from normalizer.model.corpus import Corpus
from normalizer.model.findings import Finding
from normalizer.model.sums import add
from normalizer.rules.rule import Rule
from normalizer.rules.run import Run

Doubts = dict[tuple[str, str], "Doubt"]  # by the rule's id and the mention


@dataclass(frozen=True)
class Doubt:
    """One rule's doubt about all the spans that hold one string."""

    first: Finding
    count: int

    def __add__(self, other: "Doubt") -> "Doubt":
        first = min(self.first, other.first, key=lambda finding: finding.order)
        return Doubt(first, self.count + other.count)

    def finding(self) -> Finding:
        """At the first of the spans."""
        if self.count == 1:
            return self.first
        return replace(self.first, message=f"{self.first.message} It occurs {self.count:,} times.")


def doubts_of(corpus: Corpus, rules: Sequence[Rule], run: Run) -> Doubts:
    """What each rule reported in a run."""
    doubts: Doubts = {}
    for rule in rules:
        rows = run.reported_by(rule)
        if not len(rows):
            continue
        mentions = [" ".join(mention.split()) for mention in corpus.mentions(run.spans[rows])]
        files = corpus.files[run.spans.document[rows]].tolist()
        # Files are not read in the order of their paths, so each has its first span located.
        keys = list(zip(mentions, files, strict=True))
        first_rows = dict(zip(reversed(keys), reversed(rows.tolist()), strict=True))
        starts, ends = corpus.origin.locate_spans(corpus.spans, ints(first_rows.values()))
        counts = Counter(keys)
        for key, place in zip(first_rows, corpus.source.places(starts, ends), strict=True):
            doubt = Doubt(Finding.at(place, "needs-review", rule.report_text), counts[key])
            doubts = add(doubts, {(rule.id, key[0]): doubt})
    return doubts
