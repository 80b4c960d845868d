"""What moving each edge of a system's span by one word or symbol would do."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import regex

from normalizer.jobs.audit import items
from normalizer.jobs.suggest.boundary_pairs import BoundaryPairs
from normalizer.jobs.suggest.names import SUBSTANCE, SYMBOLIC
from normalizer.model.arrays import Ints
from normalizer.rules.patterns import Edge

_SYMBOLIC = regex.compile(SYMBOLIC)
_SUBSTANCE = regex.compile(SUBSTANCE)
_DEEPEST = 4  # items from the edge
_REACH_BYTES = items.CONTEXT_BYTES * _DEEPEST


class Direction(NamedTuple):
    """One edge of a span, and the way that it moves: inwards for a trim, or else outwards."""

    edge: Edge
    inwards: bool


class Observation(NamedTuple):
    """An edge's move over one item, which is a word or a symbol."""

    direction: Direction
    item: str
    label: str
    leaves_symbol: bool  # it is a trim, and what is left holds a word like a symbol
    helps: bool  # the move goes towards the reference's boundary, and not past it


_TRIM_START = Direction("start", inwards=True)
_EXTEND_START = Direction("start", inwards=False)
_TRIM_END = Direction("end", inwards=True)
_EXTEND_END = Direction("end", inwards=False)


def observe(system: BoundaryPairs, pairs: Ints) -> list[list[Observation]]:
    """For each pair, the moves up to the right boundary and the first wrong one on either side."""
    corpus = system.corpus
    spans = system.given(pairs)
    target = system.target[pairs]
    surpluses_at_start = (target.start - spans.start).tolist()
    surpluses_at_end = (spans.end - target.end).tolist()
    # The surplus comes off first; then an extension is tried from the right boundary.
    shared = replace(
        spans, start=np.maximum(spans.start, target.start), end=np.minimum(spans.end, target.end)
    )
    mentions = corpus.mentions(spans)
    befores = corpus.before(shared, _REACH_BYTES)
    afters = corpus.after(shared, _REACH_BYTES)

    observations = []
    for index, label in enumerate(spans.names()):
        at_start = surpluses_at_start[index]
        at_end = surpluses_at_end[index]
        of_pair = [
            *_moves(_TRIM_START, label, mentions[index], room=at_start),
            *_moves(_EXTEND_START, label, befores[index], room=-at_start),
            *_moves(_TRIM_END, label, mentions[index], room=at_end),
            *_moves(_EXTEND_END, label, afters[index], room=-at_end),
        ]
        observations.append(of_pair)
    return observations


def _moves(direction: Direction, label: str, text: str, room: int) -> Iterator[Observation]:
    """Items off one side of a text, of which `room` bytes are right to move over."""
    find_item = items.inner_whole if direction.inwards else items.outer
    at_end = direction.edge == "end"
    for _ in range(_DEEPEST):
        found = find_item(text, at_end=at_end)
        if not found:
            return
        text = text[: found.start()] + text[found.end() :]
        if direction.inwards and not _SUBSTANCE.search(text):
            return
        room -= len(found[0].encode())
        yield Observation(
            direction=direction,
            item=items.spelling(found),
            label=label,
            leaves_symbol=direction.inwards and bool(_SYMBOLIC.search(text)),
            helps=room >= 0,
        )
        if room < 0:
            return
