"""The record of what the rules did."""

from collections.abc import Iterable

import numpy as np

from normalizer.model.arrays import Ints
from normalizer.model.changes import Change
from normalizer.model.corpus import Corpus
from normalizer.model.mentions import mentions_in_context
from normalizer.rules.engine import Step


def part_of(step: Step, chosen: Ints) -> Step:
    return Step(step.rule, step.rows[chosen], step.before[chosen], step.after[chosen])


def describe(corpus: Corpus, steps: Iterable[Step]) -> tuple[list[Change], Ints]:
    """The changes in reading order, and the span of each."""
    changes: list[Change] = []
    rows = []
    for step in steps:
        places = corpus.source.coordinates(corpus.origin.locate_spans(corpus.spans, step.rows)[0])
        documents = [corpus.names[document] for document in step.before.document.tolist()]
        versions = (mentions_in_context(corpus, spans) for spans in (step.before, step.after))
        changes += map(Change, *places, documents, [step.rule.id] * len(documents), *versions)
        rows += step.rows.tolist()
    order = np.argsort(rows, kind="stable")
    return [changes[index] for index in order.tolist()], np.array(rows, np.int64)[order]
