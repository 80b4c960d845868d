"""A linear chain's weights: fitted by CRFsuite, and applied with NumPy.

CRFsuite trusts the files that it reads, so it never sees a model that it did not just write.
"""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pycrfsuite  # type: ignore[import-untyped]
from numpy.typing import NDArray

from normalizer.model.arrays import Floats
from normalizer.taggers.tags import OUTSIDE

Keys = NDArray[np.uint64]

ITERATIONS = 45
_SETTINGS = {
    "c1": 0.1,
    "c2": 0.1,
    "max_iterations": ITERATIONS,
    "feature.possible_transitions": True,
}
_BLOCK = 256  # tokens whose weights are gathered at once, few enough to stay in the cache
_COMMON = 4  # occurrences, below which a feature that is never in a span is left out


class Example(NamedTuple):
    """A sequence to learn from: a row of features and a tag for each token."""

    features: Keys
    tags: list[int]


class Weights(NamedTuple):
    """What training finds."""

    features: Keys  # in ascending order
    states: Floats  # by feature and tag
    transitions: Floats  # by tag and next tag

    def scores(self, features: Keys) -> Floats:
        """Each token's score for each tag, given its row of features."""
        if not len(self.features):
            return np.zeros((len(features), len(self.transitions)))
        blocks = np.split(features, range(_BLOCK, len(features), _BLOCK))
        return np.concatenate(list(map(self._block_scores, blocks)))

    def _block_scores(self, features: Keys) -> Floats:
        rows, is_known = _look_up(features, self.features)
        sums: Floats = is_known[:, None, :].astype(float) @ self.states.take(rows, axis=0)
        return sums[:, 0]


def marginals(potentials: Floats, transitions: Floats) -> Floats:
    """Each token's probability of each tag, by the forward-backward algorithm."""
    before = _messages(potentials, transitions)
    after = _messages(potentials[::-1], transitions.T)[::-1]
    joint = before * potentials * after
    probabilities: Floats = joint / joint.sum(axis=1, keepdims=True)
    return probabilities


def _messages(potentials: Floats, transitions: Floats) -> Floats:
    """What the tokens before each token say of its tag."""
    ones = np.ones(len(transitions))
    message = ones
    messages = []
    for potential in potentials:
        messages.append(message)
        message = (message * potential).dot(transitions)
        message /= message.dot(ones)
    return np.array(messages)


class _Trainer(pycrfsuite.BaseTrainer):  # type: ignore[misc]
    on_iteration: Callable[[], None] | None = None

    def message(self, message: str) -> None:
        if self.on_iteration and message.startswith("***** Iteration"):
            self.on_iteration()


def fitted(
    examples: Sequence[Example], tag_count: int, on_iteration: Callable[[], None] | None
) -> Weights:
    """The weights that explain the examples best."""
    trainer = _Trainer("lbfgs", _SETTINGS)
    trainer.on_iteration = on_iteration
    useful = _useful_features(examples)
    names = np.array([b"%d" % row for row in range(len(useful))], object)
    for features, tags in examples:
        rows, is_known = _look_up(features, useful)
        items = [names[row[known]].tolist() for row, known in zip(rows, is_known, strict=True)]
        trainer.append(items, list(map(str, tags)))
    with TemporaryDirectory() as folder:
        path = str(Path(folder, "model"))
        trainer.train(path)
        tagger = pycrfsuite.Tagger()
        with tagger.open(path):
            model = tagger.info()
    states = _matrix(model.state_features, len(useful), tag_count)
    transitions = _matrix(model.transitions, tag_count, tag_count)
    has_weight = states.any(axis=1)
    return Weights(useful[has_weight], states[has_weight], transitions)


def _useful_features(examples: Sequence[Example]) -> Keys:
    everywhere = np.concatenate([features for features, _ in examples])
    tags = np.concatenate([tags for _, tags in examples])
    distinct, counts = np.unique(everywhere, return_counts=True)
    return np.union1d(distinct[counts >= _COMMON], everywhere[tags != OUTSIDE])


def _look_up(features: Keys, known: Keys) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """Each feature's place among the known ones, and whether it is really there."""
    # Column by column, the search meets the same keys again and again, which is faster.
    rows = np.searchsorted(known[:-1], features.T).T
    return rows, known[rows] == features


def _matrix(weights: Mapping[tuple[str, str], float], rows: int, columns: int) -> Floats:
    matrix = np.zeros((rows, columns))
    for (row, column), weight in weights.items():
        matrix[int(row), int(column)] = weight
    return matrix
