"""A tagger that learns from a reference: a linear-chain conditional random field."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from normalizer.model.document import Document, Span
from normalizer.model.errors import AnnonormError
from normalizer.taggers.chain import ITERATIONS, Example, Keys, Weights, fitted, marginals
from normalizer.taggers.dictionary import Dictionary
from normalizer.taggers.features import features_of
from normalizer.taggers.patterns import Patterns
from normalizer.taggers.tags import (
    OUTSIDE,
    Floats,
    allowed_transitions,
    likely_spans,
    tag_count,
    tags_of,
)
from normalizer.taggers.tokens import BREAK, Tokens, passages, tokenize
from normalizer.taggers.traits import traits_of

__all__ = ["ITERATIONS", "Crf"]

_DICTIONARY_FOLDS = 5


@dataclass(frozen=True, eq=False)
class Crf:
    """A trained model. The matches of its dictionary and patterns are among its features."""

    labels: Sequence[str]
    dictionary: Dictionary
    patterns: Patterns
    weights: Weights

    @classmethod
    def trained(
        cls,
        documents: Sequence[Document],
        patterns: Patterns,
        on_iteration: Callable[[], None] | None = None,
    ) -> Self:
        """Learn the outermost spans. `on_iteration` is called at most `ITERATIONS` times."""
        parts = [part for document in documents for part in _parts_of(document)]
        labels = sorted({span.label for part in parts for span in part.spans})
        if not labels:
            raise AnnonormError("The training data has no spans, so there is nothing to learn.")
        weights = fitted(_examples(parts, labels, patterns), tag_count(labels), on_iteration)
        return cls(labels, Dictionary.learnt(parts), patterns, weights)

    def __call__(self, text: str) -> list[Span]:
        """The spans of a text, in order and without overlaps."""
        return [
            Span(offset + start, offset + end, label)
            for offset, passage in passages(text)
            for start, end, label in self._spans_of(passage)
        ]

    def _spans_of(self, text: str) -> list[Span]:
        tokens = tokenize(text)
        if not tokens.words:
            return []
        found = likely_spans(self._probabilities(text, tokens), self.labels)
        return [tokens.span(covered, label) for covered, label in found]

    def _probabilities(self, text: str, tokens: Tokens) -> Floats:
        scores = self.weights.scores(_features(text, tokens, self.dictionary, self.patterns))
        potentials = np.exp(scores - scores.max(axis=1, keepdims=True))
        is_break = np.array([word == BREAK for word in tokens.words])
        potentials[is_break] = 0
        potentials[is_break, OUTSIDE] = 1
        return marginals(potentials, self._transitions)

    @cached_property
    def _transitions(self) -> Floats:
        return np.exp(self.weights.transitions) * allowed_transitions(self.labels)


def _parts_of(document: Document) -> Iterator[Document]:
    """A document's passages, each with the spans that lie wholly in it."""
    for offset, text in passages(document.text):
        spans = [
            Span(start - offset, end - offset, label)
            for start, end, label in document.spans
            if offset <= start < end <= offset + len(text)
        ]
        yield Document(document.id, text, spans)


def _examples(
    documents: Sequence[Document], labels: Sequence[str], patterns: Patterns
) -> Iterator[Example]:
    for fold in range(_DICTIONARY_FOLDS):
        # A dictionary that knew the document's own names would be trusted far too much.
        others = [other for i, other in enumerate(documents) if i % _DICTIONARY_FOLDS != fold]
        dictionary = Dictionary.learnt(others)
        for document in documents[fold::_DICTIONARY_FOLDS]:
            tokens = tokenize(document.text)
            if tokens.words:
                tags = tags_of(tokens.outermost(document.spans), labels, len(tokens.words))
                yield Example(_features(document.text, tokens, dictionary, patterns), tags)


def _features(text: str, tokens: Tokens, dictionary: Dictionary, patterns: Patterns) -> Keys:
    names = dictionary.matches(tokens.words)
    matches = tokens.outermost(patterns(text))
    return features_of(traits_of(tokens, name=names, pattern=matches))
