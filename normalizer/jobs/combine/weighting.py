"""The weight of each system's votes, learnt from a development reference."""

from collections.abc import Sequence

import numpy as np

from normalizer.formats.inputs import Annotated, Input
from normalizer.jobs.combine.voting import Weights
from normalizer.jobs.score.job import ScoreStudy
from normalizer.measures.evidence import Evidence, Request
from normalizer.measures.scores import system_score
from normalizer.model.errors import AnnonormError
from normalizer.running.comparison import Comparison
from normalizer.running.options import Setup

_PRIOR = 5  # spans' worth of a system's overall precision, to steady that of a rare label


def learn_weights(
    development: Sequence[Annotated], systems: Sequence[Input], setup: Setup
) -> Weights:
    """Each system's precision for each label, over the mean of all the systems'."""
    reference, *outputs = development
    if outputs and len(outputs) != len(systems):
        raise AnnonormError(
            f"--weights-from takes a reference, then {len(systems)} outputs or none."
        )
    request = Request("half")
    comparison = Comparison(reference, outputs or systems, setup)
    compared = comparison.run(ScoreStudy(request), tolerated=[] if outputs else ["extra-document"])
    for failure in compared.failures:
        raise AnnonormError(failure.message, failure.findings)
    scores = [
        system_score(name, Evidence.merged(parts), request, {}, {}, None)
        for name, parts in compared.systems
    ]
    labels = sorted({label for score in scores for label in score.by_label})
    precision = np.zeros((len(scores), len(labels)))
    for row, score in zip(precision, scores, strict=True):
        for column, label in enumerate(labels):
            own = score.by_label.get(label)
            size, rate = (own.counts.H, own.precision or 0) if own else (0, 0)
            row[column] = (size * rate + _PRIOR * (score.precision or 0)) / (size + _PRIOR) + 1e-9
    relative = np.round(precision / precision.mean(axis=0), 3)
    return [dict(zip(labels, row, strict=True)) for row in relative.tolist()]
