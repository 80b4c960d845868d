"""Cross-validation: each text is tagged by a tagger that has not seen it."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from normalizer.jobs.tag.settings import FEWEST_FOLDS
from normalizer.jobs.tag.training import Learner
from normalizer.model.document import Document, Span
from normalizer.model.errors import AnnonormError
from normalizer.model.sums import Partial
from normalizer.running.runner import Runner


class CrossValidated(NamedTuple):
    """The spans that were found in each of a reference's texts."""

    spans: dict[str, list[Span]]
    folds: int  # fewer than were asked for, if the documents are
    unit: str  # what was dealt to the folds


class _Part(NamedTuple):
    """A document, or a run of its lines."""

    document: Document
    whole_text: str
    start: int
    fold: int


@dataclass
class _Found(Partial):
    spans: dict[str, list[Span]]  # by the whole text


def cross_validate(
    documents: Sequence[Document], learner: Learner, folds: int, runner: Runner
) -> CrossValidated:
    """Deal the documents to the folds or, if there is but one, runs of its lines."""
    has_one_text = len({document.text for document in documents}) == 1
    parts = list(_runs_of_lines(documents[0], folds) if has_one_text else _dealt(documents, folds))
    if len({part.fold for part in parts if part.document.spans}) < FEWEST_FOLDS:
        raise AnnonormError(
            "Cross-validation needs entities in at least two folds of documents, or of lines."
        )
    used = sorted({part.fold for part in parts})
    found = runner.total(partial(_tag_fold, learner, parts), used)
    return CrossValidated(found.spans, len(used), "runs of lines" if has_one_text else "documents")


def _dealt(documents: Sequence[Document], folds: int) -> Iterator[_Part]:
    """Only the texts decide, so copies share a fold, and other spans leave the folds alone."""
    texts = {document.text for document in documents}
    shuffled = sorted(texts, key=lambda text: hashlib.sha256(text.encode()).digest())
    fold_of = {text: rank % folds for rank, text in enumerate(shuffled)}
    for document in documents:
        yield _Part(document, document.text, 0, fold_of[document.text])


def _runs_of_lines(document: Document, folds: int) -> Iterator[_Part]:
    text = document.text
    line_starts = [text.rfind("\n", 0, len(text) * fold // folds) + 1 for fold in range(folds)]
    cuts = sorted({*line_starts, len(text)})
    for fold, (start, end) in enumerate(pairwise(cuts)):
        inside = [span for span in document.spans if start <= span.start and span.end <= end]
        yield _Part(Document(None, text[start:end], _shifted(inside, -start)), text, start, fold)


def _tag_fold(learner: Learner, parts: Sequence[_Part], fold: int) -> _Found:
    tagger = learner.learn([part.document for part in parts if part.fold != fold])
    own = (part for part in parts if part.fold == fold)
    return _Found(
        {part.whole_text: _shifted(tagger(part.document.text), part.start) for part in own}
    )


def _shifted(spans: Sequence[Span], distance: int) -> list[Span]:
    return [Span(start + distance, end + distance, label) for start, end, label in spans]
