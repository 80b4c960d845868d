"""Scoring lists of tags and of spans, which have no text."""

from collections.abc import Sequence
from typing import Unpack

from normalizer.formats.columns.taglists import read_tag_lists
from normalizer.formats.inputs import Input
from normalizer.formats.standoff.spanlists import read_span_lists
from normalizer.jobs.scoring import ScoreOptions, score
from normalizer.measures.scores import SystemScore
from normalizer.model.errors import AnnonormError


def score_tags(
    reference: Sequence[Sequence[str]],
    hypothesis: Sequence[Sequence[str]],
    **options: Unpack[ScoreOptions],
) -> SystemScore:
    """Score lists of tag lists, as seqeval takes them. The strict measures are included."""
    _check_lengths(reference, hypothesis)
    if (sizes := list(map(len, reference))) != (others := list(map(len, hypothesis))):
        index = next(
            i for i, (size, other) in enumerate(zip(sizes, others, strict=True)) if size != other
        )
        raise AnnonormError(
            f"List {index} has {sizes[index]} tags in the reference "
            f"and {others[index]} in the hypothesis."
        )
    sides = {"reference": reference, "hypothesis": hypothesis}
    inputs = [Input.in_memory(read_tag_lists(tags, name), name) for name, tags in sides.items()]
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
