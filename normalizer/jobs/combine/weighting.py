"""The weight of each system's votes, learnt from a development reference."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from normalizer.formats.inputs import Annotated, Input
from normalizer.jobs.combine.contest import Weights
from normalizer.jobs.score.job import scorer_against
from normalizer.measures.scorecard import Request
from normalizer.measures.scores import SystemScore, system_score
from normalizer.model.errors import AnnonormError
from normalizer.running.comparison import Comparison
from normalizer.running.settings import JobSettings

_PRIOR_SPANS = 5  # at a system's overall precision, to steady that of a rare label
_LEAST_PRECISION = 1e-9  # so that no mean is zero
_DECIMALS = 3


def learn_weights(
    development: Sequence[Annotated], systems: Sequence[Input], settings: JobSettings
) -> Weights:
    """Each system's precision for each label, over the mean of all the systems'."""
    reference, *outputs = development
    if outputs and len(outputs) != len(systems):
        raise AnnonormError(
            f"--weights-from takes a reference, then {len(systems)} outputs or none."
        )
    request = Request("half")
    comparison = Comparison(reference, outputs or systems, settings, reads_alike=True)
    tolerated = [] if outputs else ["extra-document"]
    compared = comparison.run(partial(scorer_against, request), tolerated=tolerated)
    if compared.failures:
        failure = compared.failures[0]
        raise AnnonormError(failure.message, failure.findings)

    scores = [system_score(name, card, request) for name, card in compared.systems.items()]
    labels = sorted({label for score in scores for label in score.by_label})
    precisions = np.array([[_precision(score, label) for label in labels] for score in scores])
    relative = np.round(precisions / precisions.mean(axis=0), _DECIMALS)
    return [dict(zip(labels, row, strict=True)) for row in relative.tolist()]


def _precision(score: SystemScore, label: str) -> float:
    spans = _PRIOR_SPANS
    credit = _PRIOR_SPANS * (score.precision or 0)
    if own := score.by_label.get(label):
        spans += own.counts.H
        credit += own.counts.H * (own.precision or 0)
    return credit / spans + _LEAST_PRECISION
