"""Scoring lists of tags and of spans, which have no text."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Unpack

import numpy as np

from normalizer.formats.columns.taglists import read_tag_lists
from normalizer.formats.inputs import Input
from normalizer.formats.standoff.spanlists import read_span_lists
from normalizer.jobs.score.job import ScoreOptions, score
from normalizer.measures.scores import SystemScore
from normalizer.model.arrays import ints
from normalizer.model.errors import AnnonormError


def score_tags(
    reference: Sequence[Sequence[str]],
    hypothesis: Sequence[Sequence[str]],
    **options: Unpack[ScoreOptions],
) -> SystemScore:
    """Score lists of tag lists, as seqeval takes them. The strict measures are included."""
    _check_lengths(reference, hypothesis)
    sizes, others = ints(map(len, reference)), ints(map(len, hypothesis))
    for index in np.flatnonzero(sizes != others)[:1]:
        raise AnnonormError(
            f"List {index} has {sizes[index]} tags in the reference "
            f"and {others[index]} in the hypothesis."
        )
    sides = {"reference": reference, "hypothesis": hypothesis}
    with ThreadPoolExecutor(2) as both:  # one side's arrays are decoded while the other is listed
        corpora = both.map(read_tag_lists, sides.values(), [sizes] * 2, sides)
        inputs = list(map(Input.in_memory, corpora, sides))
    options.setdefault("measures", ("ser", "strict"))
    return score(*inputs, **options).systems[0]


def score_spans(
    reference: Sequence[Sequence[tuple[int, int, str]]],
    hypothesis: Sequence[Sequence[tuple[int, int, str]]],
    **options: Unpack[ScoreOptions],
) -> SystemScore:
    """Score a list of (start, end, label) for each document, with no text. Ends are exclusive."""
    _check_lengths(reference, hypothesis)
    corpora = read_span_lists({"reference": reference, "hypothesis": hypothesis})
    options.setdefault("measures", ("ser", "strict"))
    return score(*(Input.in_memory(c, name) for name, c in corpora.items()), **options).systems[0]


def _check_lengths(reference: Sequence[object], hypothesis: Sequence[object]) -> None:
    if len(reference) != len(hypothesis):
        raise AnnonormError(
            f"The reference has {len(reference)} lists; the hypothesis, {len(hypothesis)}."
        )
