"""The record of what the rules did."""

from collections.abc import Iterable, Iterator

import numpy as np

from normalizer.model.arrays import Ints, ints
from normalizer.model.changes import Change
from normalizer.model.corpus import Corpus
from normalizer.model.mentions import mentions_in_context
from normalizer.rules.engine import Step


def describe(corpus: Corpus, steps: Iterable[Step]) -> tuple[list[Change], Ints]:
    """The changes that some steps made, in reading order, and the row of each one's span."""
    changes: list[Change] = []
    rows: list[int] = []
    for step in steps:
        changes += _changes_of(corpus, step)
        rows += step.rows.tolist()
    order = np.argsort(rows, kind="stable")
    return [changes[index] for index in order.tolist()], ints(rows)[order]


def _changes_of(corpus: Corpus, step: Step) -> Iterator[Change]:
    starts, _ = corpus.origin.locate_spans(corpus.spans, step.rows)
    paths, lines, columns = corpus.source.coordinates(starts)
    documents = [corpus.names[document] for document in step.before.document.tolist()]
    rule_ids = [step.rule.id] * len(documents)
    before = mentions_in_context(corpus, step.before)
    after = mentions_in_context(corpus, step.after)
    # By column, as a log may have a change for every span.
    return map(Change, paths, lines, columns, documents, rule_ids, before, after)
