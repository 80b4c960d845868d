"""A tagger that learns from a reference: a linear-chain conditional random field."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from normalizer.model.arrays import Floats
from normalizer.model.document import Document, Span
from normalizer.model.errors import AnnonormError
from normalizer.taggers.chain import ITERATIONS, Example, Weights, fitted, marginals
from normalizer.taggers.decoding import decoded
from normalizer.taggers.features import Knowledge
from normalizer.taggers.patterns import Patterns
from normalizer.taggers.tags import OUTSIDE, allowed_transitions, tag_count, tags_of
from normalizer.taggers.tokens import BREAK, Annotated, Tokens, passages, tokenize

__all__ = ["ITERATIONS", "Crf"]

_FOLDS = 5
_LEAST_SCORE = -200  # keeps every tag possible where its probability would underflow


@dataclass(frozen=True, eq=False)
class Crf:
    """A trained model."""

    labels: Sequence[str]
    knowledge: Knowledge
    weights: Weights

    @classmethod
    def trained(
        cls,
        documents: Sequence[Document],
        patterns: Patterns,
        on_iteration: Callable[[], None] | None = None,
    ) -> Self:
        """Learn the outermost spans. `on_iteration` is called at most `ITERATIONS` times."""
        parts = [Annotated.of(part) for document in documents for part in _parts_of(document)]
        labels = sorted({match.label for part in parts for match in part.matches})
        if not labels:
            raise AnnonormError("The training data has no spans, so there is nothing to learn.")
        examples = list(_examples(parts, labels, patterns))
        weights = fitted(examples, tag_count(labels), on_iteration)
        return cls(labels, Knowledge.learnt(parts, patterns), weights)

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
        matches = decoded(tokens.words, self._probabilities(text, tokens), self.labels)
        return list(map(tokens.span, matches))

    def _probabilities(self, text: str, tokens: Tokens) -> Floats:
        scores = self.weights.scores(self.knowledge.features(text, tokens))
        scores -= scores.max(axis=1, keepdims=True)
        potentials = np.exp(scores.clip(min=_LEAST_SCORE))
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
    parts: Sequence[Annotated], labels: Sequence[str], patterns: Patterns
) -> Iterator[Example]:
    for fold in range(_FOLDS):
        # Knowledge of a text's own spans would be trusted far more than it deserves.
        others = [part for number, part in enumerate(parts) if number % _FOLDS != fold]
        knowledge = Knowledge.learnt(others, patterns)
        for text, tokens, matches in parts[fold::_FOLDS]:
            if tokens.words:
                tags = tags_of(matches, labels, len(tokens.words))
                yield Example(knowledge.features(text, tokens), tags)
