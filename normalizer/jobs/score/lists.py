"""Scoring lists of tags and of spans, which have no text."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from normalizer.formats.columns.taglists import read_tag_lists
from normalizer.formats.inputs import Input
from normalizer.formats.standoff.spanlists import SpanLists, read_span_lists
from normalizer.jobs.score.job import score
from normalizer.measures.scores import SystemScore
from normalizer.model.arrays import ints
from normalizer.model.corpus import Corpus
from normalizer.model.errors import AnnonormError

TagLists = Sequence[Sequence[str]]


def score_tags(reference: TagLists, hypothesis: TagLists, **options: Any) -> SystemScore:
    """Score lists of tag lists, as seqeval takes them. The strict measures are included."""
    _check_lengths(reference, hypothesis)
    sizes = ints(map(len, reference))
    hypothesis_sizes = ints(map(len, hypothesis))
    if not np.array_equal(sizes, hypothesis_sizes):
        index = int(np.argmax(sizes != hypothesis_sizes))
        raise AnnonormError(
            f"List {index} has {sizes[index]} tags in the reference "
            f"and {hypothesis_sizes[index]} in the hypothesis."
        )
    sides = {"reference": reference, "hypothesis": hypothesis}
    with ThreadPoolExecutor(2) as both:  # one side's arrays are decoded while the other is listed
        reads = {
            name: both.submit(read_tag_lists, tags, sizes, name) for name, tags in sides.items()
        }
        corpora = {name: read.result() for name, read in reads.items()}
    return _score_corpora(corpora, options)


def score_spans(reference: SpanLists, hypothesis: SpanLists, **options: Any) -> SystemScore:
    """Score a list of (start, end, label) for each document, with no text. Ends are exclusive."""
    _check_lengths(reference, hypothesis)
    corpora = read_span_lists({"reference": reference, "hypothesis": hypothesis})
    return _score_corpora(corpora, options)


def _score_corpora(corpora: Mapping[str, Corpus], options: Mapping[str, Any]) -> SystemScore:
    reference, hypothesis = (Input.in_memory(corpus, name) for name, corpus in corpora.items())
    result = score(reference, hypothesis, **{"measures": ("ser", "strict"), **options})
    return result.systems[0]


def _check_lengths(reference: Sequence[object], hypothesis: Sequence[object]) -> None:
    if len(reference) != len(hypothesis):
        raise AnnonormError(
            f"The reference has {len(reference)} lists; the hypothesis, {len(hypothesis)}."
        )
