"""Roughly which parts of two long texts answer each other, found as read mappers find it.

Rare runs of items that both texts have are seeds. A seed after which the texts go on alike is an
anchor, and the route is the best chain of anchors.
"""

from collections.abc import Iterator, Sequence
from math import ceil, log
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from normalizer.model.arrays import Ints, factorize, ints

Text = str | Sequence[int]  # characters, or words as numbers

_BLOCK = 2**9  # items of the noisy text that give one seed, and that its anchor speaks for
_PLACES_ON_EITHER_SIDE = 2  # that are tried for a seed which the clean text repeats
_LONGEST_SEED = 16
_COMPARED = 2**7  # items from a seed on
_LEAST_LIKENESS = 0.25
_ANCHORS_IN_REACH = 2**11  # of the next one in a chain
_HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)


class Point(NamedTuple):
    """A place in both texts."""

    clean: int
    noisy: int


class _Anchor(NamedTuple):
    point: Point
    likeness: float  # of the texts that follow, from 0 to 1


class Route:
    """A line from the start of both texts to their `end`, which is straight between anchors."""

    def __init__(self, clean: Text, noisy: Text) -> None:
        self.end = Point(len(clean), len(noisy))
        points = _best_chain(list(_anchors(clean, noisy)), self.end)
        self._clean, self._noisy = np.array(points).T

    def past(self, point: Point) -> Point:
        """The first place on the route that is as far as a point in both texts, or the end."""
        if point.clean >= self.end.clean or point.noisy >= self.end.noisy:
            return self.end
        clean = int(np.interp(point.noisy, self._noisy, self._clean))
        noisy = int(np.interp(point.clean, self._clean, self._noisy))
        return Point(max(point.clean, clean), max(point.noisy, noisy))


def _anchors(clean: Text, noisy: Text) -> Iterator[_Anchor]:
    """The anchors, block by block."""
    for seed in _seeds(_numbers(clean), _numbers(noisy)):
        likeness = Levenshtein.normalized_similarity(
            clean[seed.clean : seed.clean + _COMPARED], noisy[seed.noisy : seed.noisy + _COMPARED]
        )
        if likeness >= _LEAST_LIKENESS:
            yield _Anchor(seed, likeness)


def _seeds(clean: Ints, noisy: Ints) -> Iterator[Point]:
    """The rarest run of each block. If it has many places, those nearest the diagonal serve."""
    size = _seed_size(clean)
    clean_runs = _hashed_runs(clean, size)
    noisy_runs = _hashed_runs(noisy, size)
    places = np.argsort(clean_runs, kind="stable")
    ordered = clean_runs[places]
    for start in range(0, len(noisy_runs), _BLOCK):
        runs = noisy_runs[start : start + _BLOCK]
        first = np.searchsorted(ordered, runs)
        counts = np.searchsorted(ordered, runs, "right") - first
        shared = np.flatnonzero(counts)
        if not len(shared):
            continue
        rarest = int(shared[counts[shared].argmin()])
        own_places = places[first[rarest] : first[rarest] + counts[rarest]]
        noisy_at = start + rarest
        nearest = np.searchsorted(own_places, noisy_at * len(clean) // len(noisy))
        tried = slice(max(nearest - _PLACES_ON_EITHER_SIDE, 0), nearest + _PLACES_ON_EITHER_SIDE)
        for clean_at in own_places[tried].tolist():
            yield Point(clean_at, noisy_at)


def _numbers(text: Text) -> Ints:
    return ints(map(ord, text) if isinstance(text, str) else text)


def _seed_size(items: Ints) -> int:
    """How many items a run needs, so that it is unlikely to stand in a text by chance."""
    codes, _ = factorize(items)
    shares = np.bincount(codes) / len(items)
    chance_of_equal = float(shares @ shares)
    if chance_of_equal**_LONGEST_SEED * len(items) >= 1:
        return _LONGEST_SEED
    return ceil(log(len(items)) / -log(chance_of_equal)) + 1


def _hashed_runs(items: Ints, size: int) -> Ints:
    """A hash of the `size` items from each position on. A collision only makes a poor seed."""
    count = len(items) - size + 1
    hashes = np.zeros(count, np.uint64)
    for offset in range(size):
        hashes += items[offset : offset + count].view(np.uint64)
        hashes *= _HASH_FACTOR
    return hashes.view(np.int64)


def _best_chain(anchors: list[_Anchor], end: Point) -> list[Point]:
    """The points that promise the fewest edits, from the start of both texts to their end.

    From one point to the next, each item of the longer stretch is an edit, but for those of an
    anchor's block that are alike.
    """
    points = [Point(0, 0), *(anchor.point for anchor in anchors), end]
    savings = [0, *(anchor.likeness * _BLOCK for anchor in anchors), 0]
    clean, noisy = np.array(points).T
    edits = np.zeros(len(points))
    previous = [0] * len(points)
    for number, point in enumerate(points[1:], 1):
        # The start is always in reach, so that each point has a way to it.
        earlier = np.append(0, np.arange(max(number - _ANCHORS_IN_REACH, 1), number))
        clean_steps = point.clean - clean[earlier]
        noisy_steps = point.noisy - noisy[earlier]
        shorter = np.minimum(clean_steps, noisy_steps)
        saved = savings[number] * np.minimum(shorter / _BLOCK, 1)
        totals = edits[earlier] + np.maximum(clean_steps, noisy_steps) - saved
        totals[1:][shorter[1:] <= 0] = np.inf
        best = totals.argmin()
        edits[number] = totals[best]
        previous[number] = int(earlier[best])

    chain = [len(points) - 1]
    while chain[-1]:
        chain.append(previous[chain[-1]])
    return [points[number] for number in reversed(chain)]
