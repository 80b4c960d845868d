"""The record of what the rules did."""

from collections.abc import Iterable, Iterator

import numpy as np

from normalizer.model.arrays import Ints, ints
from normalizer.model.changes import Change
from normalizer.model.corpus import Corpus
from normalizer.model.mentions import mentions_in_context
from normalizer.model.spans import Spans
from normalizer.rules.engine import Step


def describe(corpus: Corpus, steps: Iterable[Step]) -> tuple[list[Change], Ints]:
    """The changes that some steps made, in reading order, and the row of each one's span."""
    changes: list[Change] = []
    rows: list[int] = []
    for step in steps:
        changes += changes_between(corpus, step.rows, step.before, step.after, step.rule.id)
        rows += step.rows.tolist()
    order = np.argsort(rows, kind="stable")
    return [changes[index] for index in order.tolist()], ints(rows)[order]


def changes_between(
    corpus: Corpus, rows: Ints, before: Spans, after: Spans, cause: str
) -> Iterator[Change]:
    """A change for each of some rows of the corpus's spans, given two versions of those."""
    starts, _ = corpus.origin.locate_spans(corpus.spans, rows)
    paths, lines, columns = corpus.source.coordinates(starts)
    documents = [corpus.names[document] for document in before.document.tolist()]
    causes = [cause] * len(documents)
    old = mentions_in_context(corpus, before)
    new = mentions_in_context(corpus, after)
    # By column, as a log may have a change for every span.
    return map(Change, paths, lines, columns, documents, causes, old, new)
