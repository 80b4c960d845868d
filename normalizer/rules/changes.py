"""The record of what the rules did."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import repeat

import numpy as np

from normalizer.model.arrays import Ints, among, ints
from normalizer.model.changes import Change
from normalizer.model.corpus import Corpus
from normalizer.model.mentions import mentions_in_context
from normalizer.model.notes import joined
from normalizer.model.spans import Spans
from normalizer.rules.run import Run, Step


def describe(corpus: Corpus, steps: Iterable[Step]) -> tuple[list[Change], Ints]:
    """The changes that some steps made, in reading order, and the row of each one's span."""
    changes: list[Change] = []
    rows: list[int] = []
    for step in steps:
        changes += changes_between(
            corpus, step.rows, step.before, step.after, repeat(step.rule.id), step.reasons
        )
        rows += step.rows.tolist()
    order = np.argsort(rows, kind="stable")
    return [changes[index] for index in order.tolist()], ints(rows)[order]


def net_changes(corpus: Corpus, run: Run, rows: Ints) -> list[Change]:
    """For each of some sorted rows, what all of a run's steps together did to its span."""
    rules = defaultdict(list)
    reasons = defaultdict(list)
    for step in run.steps:
        own = step.only(np.flatnonzero(among(step.rows, rows)))
        for row, reason in zip(own.rows.tolist(), own.reasons, strict=True):
            rules[row].append(own.rule.id)
            reasons[row].append(reason)
    causes = [joined(rules[row]) for row in rows.tolist()]
    evidence = ["; ".join(filter(None, reasons[row])) for row in rows.tolist()]
    return list(
        changes_between(corpus, rows, corpus.spans[rows], run.spans[rows], causes, evidence)
    )


def changes_between(
    corpus: Corpus,
    rows: Ints,
    before: Spans,
    after: Spans,
    causes: Iterable[str],
    reasons: Iterable[str],
) -> Iterator[Change]:
    """A change for each of some rows of the corpus's spans, given two versions of those."""
    starts, _ = corpus.origin.locate_spans(corpus.spans, rows)
    paths, lines, columns = corpus.source.coordinates(starts)
    documents = [corpus.names[document] for document in before.document.tolist()]
    old = mentions_in_context(corpus, before)
    new = mentions_in_context(corpus, after)
    # By column, as a log may have a change for every span.
    return map(Change, paths, lines, columns, documents, causes, old, new, reasons)
