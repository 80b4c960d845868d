"""BIOES tags as numbers."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from normalizer.taggers.tokens import Match

# Tag 0 is outside every span. Each label then has a tag for each place in a span.
OUTSIDE = 0
PLACES = BEGIN, INSIDE, END, SINGLE = range(4)


def tag_count(labels: Sequence[str]) -> int:
    """How many tags some labels have."""
    return 1 + len(PLACES) * len(labels)


def places_of(covered: range) -> list[int]:
    """The place of each token of a span."""
    return [SINGLE] if len(covered) == 1 else [BEGIN, *[INSIDE] * (len(covered) - 2), END]


def tags_of(matches: Iterable[Match], labels: Sequence[str], length: int) -> list[int]:
    """The tag of each token."""
    tags = [OUTSIDE] * length
    for covered, label in matches:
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
