"""BIOES tags as numbers: from spans to tags, and from the tags' probabilities to spans."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# Tag 0 is outside every span. Each label then has a tag for each place in a span.
OUTSIDE = 0
PLACES = BEGIN, INSIDE, END, SINGLE = range(4)
LEAST_PROBABILITY = 0.5


def tag_count(labels: Sequence[str]) -> int:
    """How many tags some labels have."""
    return 1 + len(PLACES) * len(labels)


def places_of(covered: range) -> list[int]:
    """The place of each token of a span."""
    return [SINGLE] if len(covered) == 1 else [BEGIN, *[INSIDE] * (len(covered) - 2), END]


def tags_of(spans: Iterable[tuple[range, str]], labels: Sequence[str], length: int) -> list[int]:
    """The tag of each token, given the tokens that spans cover."""
    tags = [OUTSIDE] * length
    for covered, label in spans:
        first_tag = 1 + len(PLACES) * labels.index(label)
        tags[covered.start : covered.stop] = [first_tag + place for place in places_of(covered)]
    return tags


def allowed_transitions(labels: Sequence[str]) -> NDArray[np.bool_]:
    """For each tag, the tags that may follow it."""
    label, place = np.divmod(np.arange(tag_count(labels)) - 1, len(PLACES))
    # The outside tag comes out as a span of one token, and follows the same laws.
    is_open = np.isin(place, (BEGIN, INSIDE))[:, None]
    continues = np.isin(place, (INSIDE, END))
    return np.where(is_open, continues & np.equal.outer(label, label), ~continues)


def likely_spans(probabilities: Floats, labels: Sequence[str]) -> Iterator[tuple[range, str]]:
    """The runs of tokens that are probably in one span, with their likeliest label."""
    by_label = probabilities[:, 1:].reshape(len(probabilities), len(labels), len(PLACES))
    in_span = 1 - probabilities[:, OUTSIDE]
    continuing = by_label[:, :, [INSIDE, END]].sum(axis=(1, 2))
    is_marked = in_span > LEAST_PROBABILITY
    is_joined = is_marked[:-1] & is_marked[1:] & (continuing > in_span / 2)[1:]
    firsts = np.flatnonzero(is_marked & np.append(True, ~is_joined))
    lasts = np.flatnonzero(is_marked & np.append(~is_joined, True))
    for first, last in zip(firsts.tolist(), lasts.tolist(), strict=True):
        label = by_label[first : last + 1].sum(axis=(0, 2)).argmax()
        yield range(first, last + 1), labels[label]
