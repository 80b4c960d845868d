"""A linear chain's weights: fitted by CRFsuite, and applied with NumPy.

CRFsuite trusts the files that it reads, so it never sees a model that it did not just write.
"""

from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pycrfsuite
from numpy.typing import NDArray

from normalizer.taggers.tags import Floats

Keys = NDArray[np.uint64]

ITERATIONS = 60
_SETTINGS = {
    "c1": 0.05,
    "c2": 0.05,
    "max_iterations": ITERATIONS,
    "feature.possible_transitions": True,
}


class Example(NamedTuple):
    """A sequence to learn from: a row of features and a tag for each token."""

    features: Keys
    tags: list[int]


class Weights(NamedTuple):
    """The known features in order, a row for each with its weight for each tag, and a row for
    each tag with its weight for each next tag."""

    features: Keys
    states: Floats
    transitions: Floats

    def scores(self, features: Keys) -> Floats:
        """Each token's score for each tag."""
        scores = np.zeros((len(features), len(self.transitions)))
        if len(self.features):
            rows = np.searchsorted(self.features[:-1], features)
            is_known = self.features[rows] == features
            scores += np.einsum(
                "tf,tfk->tk", is_known.astype(float), self.states.take(rows, axis=0)
            )
        return scores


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
    examples: Iterable[Example], tag_count: int, on_iteration: Callable[[], None] | None
) -> Weights:
    """The weights that explain the examples best."""
    trainer = _Trainer("lbfgs", _SETTINGS)
    trainer.on_iteration = on_iteration
    for features, tags in examples:
        distinct, positions = np.unique(features, return_inverse=True)
        names = np.array([b"%x" % key for key in distinct.tolist()], dtype=object)
        trainer.append(names[positions].tolist(), list(map(str, tags)))
    with TemporaryDirectory() as folder:
        path = str(Path(folder, "model"))
        trainer.train(path)
        tagger = pycrfsuite.Tagger()
        with tagger.open(path):
            model = tagger.info()

    keys = sorted({int(name, 16) for name, _ in model.state_features})
    rows = {key: row for row, key in enumerate(keys)}
    states = np.zeros((len(keys), tag_count))
    for (name, tag), weight in model.state_features.items():
        states[rows[int(name, 16)], int(tag)] = weight
    transitions = np.zeros((tag_count, tag_count))
    for (tag, next_tag), weight in model.transitions.items():
        transitions[int(tag), int(next_tag)] = weight
    return Weights(np.array(keys, np.uint64), states, transitions)
