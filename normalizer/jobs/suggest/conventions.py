"""Whether boundary errors follow any convention.

Boundaries that are moved at random also give rules a gain, but one that means nothing.
"""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import compress

from normalizer.jobs.audit import items
from normalizer.jobs.suggest.samples import TrainingSample
from normalizer.model import utf8
from normalizer.model.arrays import Bools, Ints
from normalizer.model.words import is_in_word
from normalizer.rules.patterns import Edge

_EDGES: tuple[Edge, ...] = ("start", "end")
_FEWEST_SIGHTINGS = 2  # of an item, for it to be tested
_LEAST_RATIO = 2  # of an item's rate of errors to that of the others
_LEAST_ODDS = 100  # against chance


def systematic_edges(samples: Sequence[TrainingSample]) -> list[Edge]:
    """The edges at which, in some system, an item draws errors far more often than the rest do."""
    return [edge for edge in _EDGES if any(_is_systematic(sample, edge) for sample in samples)]


def _is_systematic(sample: TrainingSample, edge: Edge) -> bool:
    corpus = sample.system.corpus
    spans = sample.system.given(sample.pairs)
    target = sample.system.target[sample.pairs]
    at_end = edge == "end"
    if at_end:
        surplus = spans.end - target.end
        cuts_word = _is_inside_word(corpus.text, spans.end)
    else:
        surplus = target.start - spans.start
        cuts_word = _is_inside_word(corpus.text, spans.start)

    # An error counts for an item only if it leaves no word cut in two.
    is_wrong = surplus != 0
    outside = items.outer_items(corpus, target, at_end=at_end).items.each()
    if _has_culprit(outside, (surplus > 0) & ~cuts_word, is_wrong):
        return True
    inside = items.inner_items(corpus, target, at_end=at_end).each()
    return _has_culprit(inside, (surplus < 0) & ~cuts_word, is_wrong)


def _is_inside_word(text: bytes, positions: Ints) -> Bools:
    previous = utf8.character_start(text, positions)
    follows_word = utf8.characters_pass(text, previous, is_in_word)
    precedes_word = utf8.characters_pass(text, positions, is_in_word)
    return follows_word & precedes_word


def _has_culprit(edge_items: Sequence[str], is_crossed: Bools, is_wrong: Bools) -> bool:
    """Whether some items draw errors beyond chance.

    For each pair, it takes the item beside the reference's edge, whether the system's edge lies
    across that item, and whether that edge is wrong in any way.
    """
    sightings = Counter(edge_items)
    crossings = Counter(compress(edge_items, is_crossed.tolist()))
    errors = Counter(compress(edge_items, is_wrong.tolist()))
    all_errors = errors.total()
    items_tested = sum(count >= _FEWEST_SIGHTINGS for count in sightings.values())

    evidence = 0.0
    for item, crossed in crossings.items():
        if not item or crossed < _FEWEST_SIGHTINGS:
            continue
        other_errors = all_errors - errors[item]
        other_sightings = len(edge_items) - sightings[item]
        usual_rate = (other_errors + 1) / (other_sightings + 2)  # by Laplace's rule of succession
        if crossed / sightings[item] >= _LEAST_RATIO * usual_rate:
            surprise = _surprise(crossed, sightings[item], usual_rate)
            price_of_trying_all = math.log(items_tested)
            evidence += max(surprise - price_of_trying_all, 0)
    return evidence > math.log(_LEAST_ODDS)


def _surprise(hits: int, trials: int, usual_rate: float) -> float:
    """Minus the logarithm of Chernoff's bound on the binomial chance of so many hits."""
    rate = hits / trials
    surprise = hits * math.log(rate / usual_rate)
    if hits < trials:
        surprise += (trials - hits) * math.log((1 - rate) / (1 - usual_rate))
    return surprise
