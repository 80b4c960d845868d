"""Choosing among a reference's alternative readings those that a hypothesis follows best.

Words are numbers here, equal where the words are.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from normalizer.model.arrays import Ints, ints
from normalizer.pairing.edits import find_edits
from normalizer.pairing.route import Point

# A run of this many right words on both sides of a place settles the alignment there.
_SETTLING_WORDS = 4

Words = Sequence[int]


class Choice(NamedTuple):
    """Some words of the reference, and the words that may stand in their place."""

    clean: range
    others: Sequence[Words]


class Departure(NamedTuple):
    """A choice at which the hypothesis follows another reading, with the words that do."""

    choice: int
    other: int
    noisy: range


def departures(clean: Words, noisy: Words, choices: Sequence[Choice]) -> Iterator[Departure]:
    """The other readings that make for the fewest word errors. A tie goes to the main one."""
    first = 0
    for start, end in pairwise(_settled_points(clean, noisy, choices)):
        stop = first
        while stop < len(choices) and choices[stop].clean.stop <= end.clean:
            stop += 1
        if stop > first:
            yield from _best_path(clean, noisy, choices, range(first, stop), start, end)
        first = stop


def _settled_points(clean: Words, noisy: Words, choices: Sequence[Choice]) -> Iterator[Point]:
    """The texts' ends, and places that no choice can move, between which the search is small."""
    words = list(clean)
    for choice in choices:
        words[choice.clean.start : choice.clean.stop] = [-1] * len(choice.clean)
    yield Point(0, 0)
    edits = find_edits(words, noisy, expected=len(choices))
    for clean_start, noisy_start, size in edits.as_matching_blocks():
        if size >= 2 * _SETTLING_WORDS:
            for offset in (_SETTLING_WORDS, size - _SETTLING_WORDS):
                yield Point(clean_start + offset, noisy_start + offset)
    yield Point(len(clean), len(noisy))


def _best_path(
    clean: Words,
    noisy: Words,
    choices: Sequence[Choice],
    numbers: range,
    start: Point,
    end: Point,
) -> list[Departure]:
    """The departures between two points, by edit distance over all the readings."""
    heard = ints(noisy[start.noisy : end.noisy])

    def readings(choice: Choice) -> list[Words]:
        return [clean[choice.clean.start : choice.clean.stop], *choice.others]

    # Forwards: the least errors up to each choice, for each number of words heard.
    errors_before = []
    errors = np.arange(len(heard) + 1, dtype=np.int32)
    position = start.clean
    for number in numbers:
        choice = choices[number]
        errors = _extended(errors, clean[position : choice.clean.start], heard)
        errors_before.append(errors)
        errors = np.min([_extended(errors, own, heard) for own in readings(choice)], axis=0)
        position = choice.clean.stop

    # Backwards: settle each choice, given those after it.
    found = []
    remaining = len(heard)
    position = end.clean
    for number, before in zip(reversed(numbers), reversed(errors_before), strict=True):
        choice = choices[number]
        ways = [_extended(before, own, heard) for own in readings(choice)]
        errors_after = np.min(ways, axis=0)
        stop = _best_start(errors_after, clean[choice.clean.stop : position], heard[:remaining])
        reading = int(np.argmin([way[stop] for way in ways]))
        remaining = _best_start(before, readings(choice)[reading], heard[:stop])
        if reading:
            words = range(start.noisy + remaining, start.noisy + stop)
            found.append(Departure(number, reading - 1, words))
        position = choice.clean.start
    return found[::-1]


def _extended(errors: Ints, words: Words, heard: Ints) -> Ints:
    """The row of an edit distance table that follows some more words of the reference."""
    steps = np.arange(len(errors), dtype=errors.dtype)
    for word in words:
        following = errors + 1
        np.minimum(following[1:], errors[:-1] + (heard != word), out=following[1:])
        # Each insertion costs one, which a running minimum gives once the slope is taken out.
        errors = np.minimum.accumulate(following - steps) + steps
    return errors


def _best_start(errors_before: Ints, words: Words, heard: Ints) -> int:
    """Where in the heard words some words of the reference start best, if both end together."""
    steps = np.arange(len(heard) + 1, dtype=errors_before.dtype)
    errors_from_end = _extended(steps, words[::-1], heard[::-1])
    totals = errors_before[: len(heard) + 1][::-1] + errors_from_end
    return len(heard) - int(totals.argmin())
