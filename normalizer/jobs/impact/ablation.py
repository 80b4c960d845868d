"""The counts under other selections of the rules, found by matching only what differs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from normalizer.matching.overlaps import overlap_groups
from normalizer.matching.pairs import comparable, match
from normalizer.model.arrays import Ints, mask
from normalizer.model.corpus import Corpus
from normalizer.model.spans import Spans
from normalizer.pairing.paired import PairedCorpora
from normalizer.rules.engine import Engine, UnsettledError
from normalizer.rules.rule import Rule
from normalizer.tasks.task import Costs

Selection = tuple[Rule, ...]


class Normalized:
    """One side under all of its rules, and under any selection of them."""

    def __init__(self, corpus: Corpus, rules: Sequence[Rule]) -> None:
        self.corpus = corpus
        self.rules = tuple(rule for rule in rules if rule.changes_spans)
        self._engine = Engine(corpus, self.rules)
        self.run = self._engine.run(self.rules)
        self.rows = self.run.considered
        self.before = replace(corpus.spans, labels=self.run.spans.labels)
        self._known = {(): self.before[self.rows], self.rules: self.run.spans[self.rows]}

    def under(self, selection: Selection) -> Spans | None:
        """The considered spans under some rules; None if those do not settle by themselves."""
        own = tuple(rule for rule in self.rules if rule in selection)
        if own not in self._known:
            if all(step.rule in own for step in self.run.steps):
                return self._known[self.rules]
            try:
                self._known[own] = self._engine.run(own, self.rows).spans[self.rows]
            except UnsettledError:
                return None
        return self._known[own]


def count_changes(
    pairing: PairedCorpora,
    reference: Normalized,
    hypothesis: Normalized,
    steps: Sequence[tuple[Selection, Selection]],
    costs: Costs,
) -> list[Ints | None]:
    """How the counts change from the first selection of each step to its second."""
    placed: dict[Selection, tuple[Spans, Spans]] = {}
    for selection in {selection for step in steps for selection in step}:
        wanted, given = reference.under(selection), hypothesis.under(selection)
        if wanted is not None and given is not None:
            placed[selection] = comparable(
                pairing.place_reference(wanted), pairing.place_hypothesis(given)
            )
    whole = comparable(
        pairing.place_reference(reference.before), pairing.place_hypothesis(hypothesis.before)
    )
    considered = reference.rows, hypothesis.rows

    # Spans in different groups overlap under no selection, so groups are matched independently.
    starts, ends = [spans.start.copy() for spans in whole], [spans.end.copy() for spans in whole]
    for side, rows in enumerate(considered):
        versions = [version[side] for version in placed.values()]
        starts[side][rows] = np.minimum.reduce([starts[side][rows], *(v.start for v in versions)])
        ends[side][rows] = np.maximum.reduce([ends[side][rows], *(v.end for v in versions)])
    group = overlap_groups(np.concatenate(starts), np.concatenate(ends))
    groups = np.split(group, [len(whole[0])])

    def change(old: tuple[Spans, Spans], new: tuple[Spans, Spans]) -> Ints:
        differing = [groups[i][considered[i][new[i].differs_from(old[i])]] for i in (0, 1)]
        if not any(map(len, differing)):
            return np.zeros(6, np.int64)
        is_touched = mask(len(group), np.concatenate(differing))
        rows = [np.flatnonzero(is_touched[groups[i]]) for i in (0, 1)]

        def counts(version: tuple[Spans, Spans]) -> Ints:
            wanted, given = (
                _overlaid(whole[i], rows[i], considered[i], version[i]) for i in (0, 1)
            )
            return match(wanted, given, costs).counts()

        return counts(new) - counts(old)

    return [change(placed[a], placed[b]) if a in placed and b in placed else None for a, b in steps]


def _overlaid(whole: Spans, rows: Ints, considered: Ints, version: Spans) -> Spans:
    """Some rows of the whole, with the considered ones among them taken from a version."""
    spans = whole[rows]
    if len(considered):
        at = np.minimum(np.searchsorted(considered, rows), len(considered) - 1)
        hit = considered[at] == rows
        new = version[at[hit]]
        spans.start[hit], spans.end[hit], spans.label[hit] = new.start, new.end, new.label
    return spans
