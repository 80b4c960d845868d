"""Scoring lists of tags and of spans, which have no text."""

from collections.abc import Iterable, Mapping, Sequence, Sized
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from normalizer.formats.columns.tagarrays import SKIPPED, CodedTags, TagNames, names_by_number
from normalizer.formats.columns.taglists import TagLists
from normalizer.formats.inputs import Input
from normalizer.formats.standoff.spanlists import SpanLists, listed, read_span_lists
from normalizer.jobs.score.job import score
from normalizer.jobs.score.settings import ScoreSettings
from normalizer.measures.scores import SystemScore
from normalizer.model.corpus import Corpus, Tokens
from normalizer.model.errors import AnnonormError

Tags = Iterable[Iterable[Any]]  # names or numbers, in lists or in arrays


@dataclass(frozen=True, kw_only=True)
class TagScore(SystemScore):
    """The score of some tags, and how many illegal sequences were repaired on each side."""

    reference_repairs: int
    hypothesis_repairs: int


def score_tags(
    reference: Tags, hypothesis: Tags, *, tag_names: TagNames | None = None, **options: Any
) -> TagScore:
    """Score sequences of tags, as seqeval takes them. The strict measures are included.

    Numbered tags need `tag_names`. A position where the reference has -100 is skipped.
    """
    names = names_by_number(tag_names)
    sides = CodedTags.of(reference, "reference"), CodedTags.of(hypothesis, "hypothesis")
    _check_sizes(*sides)
    is_skipped = sides[0].rows_with(SKIPPED)
    wanted, given = (TagLists.of(side.without(is_skipped).named(names)) for side in sides)
    reference_corpus = wanted.corpus()
    if "length" in _breakdowns(options):  # each character of the placeholder text is a token
        starts = np.arange(len(reference_corpus.text))
        reference_corpus = replace(reference_corpus, tokens=Tokens(starts, starts + 1))
    system = _score_corpora({"reference": reference_corpus, "hypothesis": given.corpus()}, options)
    return TagScore(
        **{field.name: getattr(system, field.name) for field in fields(system)},
        reference_repairs=wanted.count_illegal(wanted),
        hypothesis_repairs=given.count_illegal(wanted),
    )


def score_spans(reference: SpanLists, hypothesis: SpanLists, **options: Any) -> SystemScore:
    """Score a list of spans for each document, which needs no text. Ends are exclusive."""
    sides = {"reference": listed(reference), "hypothesis": listed(hypothesis)}
    _check_lengths(*sides.values())
    if "length" in _breakdowns(options):
        raise AnnonormError("Lengths count words, which need the text. Give `score` documents.")
    return _score_corpora(read_span_lists(sides), options)


def _breakdowns(options: Mapping[str, Any]) -> Sequence[str]:
    settings = ScoreSettings.layered(options)
    if settings.train is not None or settings.alternatives is not None:
        raise AnnonormError("`train` and `alternatives` need the text. Give `score` documents.")
    return settings.breakdowns


def _score_corpora(corpora: Mapping[str, Corpus], options: Mapping[str, Any]) -> SystemScore:
    reference, hypothesis = (Input.in_memory(corpus, name) for name, corpus in corpora.items())
    result = score(reference, hypothesis, **{"measures": ("ser", "strict"), **options})
    return result.systems[0]


def _check_sizes(reference: CodedTags, hypothesis: CodedTags) -> None:
    sizes = np.diff(reference.bounds)
    hypothesis_sizes = np.diff(hypothesis.bounds)
    _check_lengths(sizes, hypothesis_sizes)
    if not np.array_equal(sizes, hypothesis_sizes):
        index = int(np.argmax(sizes != hypothesis_sizes))
        raise AnnonormError(
            f"List {index} has {sizes[index]} tags in the reference "
            f"and {hypothesis_sizes[index]} in the hypothesis."
        )


def _check_lengths(reference: Sized, hypothesis: Sized) -> None:
    if len(reference) != len(hypothesis):
        raise AnnonormError(
            f"The reference has {len(reference)} lists; the hypothesis, {len(hypothesis)}."
        )
