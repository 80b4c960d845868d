"""From each token's probabilities to the spans that are worth marking."""

from collections.abc import Iterator, Sequence

import numpy as np

from normalizer.model.arrays import Floats
from normalizer.taggers.dictionary import Dictionary
from normalizer.taggers.tags import END, INSIDE, OUTSIDE, PLACES
from normalizer.taggers.tokens import Match

# Below a half, as a CRF underrates names that it has not seen.
_LIKELY = 0.45
_POSSIBLE = 0.01  # enough for a name that is likely elsewhere in the text


def decoded(words: Sequence[str], probabilities: Floats, labels: Sequence[str]) -> list[Match]:
    """The likely spans, and the other mentions of their names, in order."""
    in_span = 1 - probabilities[:, OUTSIDE]
    by_label = probabilities[:, OUTSIDE + 1 :].reshape(len(words), len(labels), len(PLACES))
    likely = [
        Match(run, labels[by_label[run].sum(axis=(0, 2)).argmax()])
        for run in _likely_runs(in_span, by_label[:, :, [INSIDE, END]].sum(axis=(1, 2)))
    ]
    names = Dictionary({" ".join(words[run.start : run.stop]): label for run, label in likely})
    repeated = [
        match
        for match in names.matches(words)
        if in_span[match.covered].max() <= _LIKELY and in_span[match.covered].mean() > _POSSIBLE
    ]
    return sorted([*likely, *repeated], key=lambda match: match.covered.start)


def _likely_runs(in_span: Floats, continuing: Floats) -> Iterator[range]:
    """Runs of likely tokens, cut where a token more probably begins a span than continues one."""
    is_marked = in_span > _LIKELY
    is_joined = is_marked[:-1] & is_marked[1:] & (continuing > in_span / 2)[1:]
    firsts = np.flatnonzero(is_marked & np.append(True, ~is_joined))
    lasts = np.flatnonzero(is_marked & np.append(~is_joined, True))
    return map(range, firsts.tolist(), (lasts + 1).tolist())
