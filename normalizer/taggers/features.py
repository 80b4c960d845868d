"""The CRF's features: hashed combinations of the traits of a token and of its neighbours."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from normalizer.taggers.chain import Keys
from normalizer.taggers.dictionary import Dictionary, names_in
from normalizer.taggers.lexicon import Lexicon
from normalizer.taggers.patterns import Patterns
from normalizer.taggers.tags import places_of
from normalizer.taggers.tokens import Annotated, Match, Tokens
from normalizer.taggers.traits import Traits, hashed, traits_of

# A comma joins traits in one feature, and `@-1` takes the trait of the token before.
_TEMPLATES = """
    word lower stem shape outline prefix3 prefix4 suffix2 suffix3 suffix4
    lower@-2 lower@-1 lower@1 lower@2 word@-1
    outline@-2 shape@-1 shape@1 outline@2 suffix3@-1
    stem@-1,stem stem,stem@1
    stem@-3,outline word@-2,word@-1,outline word@-1,outline outline,lower@1
    outline@-1,gap,outline outline,gap@1,outline@1 gap,gap@1
    outline@-2,outline@-1,outline outline@-1,outline,outline@1 outline,outline@1,outline@2
    enclosure to_year from_year
    also_lower,outline count,outline in_opening long_form long_form_suffix
    before_first before_preceding before_following after_first after_preceding after_following
    usage@-1 usage usage@1 usage,outline cased_usage,outline
    common,outline stem@-1,common,outline common@-1,outline@-1,outline outline,common@1,outline@1
    name@-1 name name@1 name,outline
    pattern@-1 pattern pattern@1
"""
_REACH = 5  # the stems this near on each side are features, whatever their distance
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # odd, so that multiplying by it loses nothing


class Knowledge(NamedTuple):
    """What the features know beyond the text."""

    dictionary: Dictionary
    lexicon: Lexicon
    patterns: Patterns

    @classmethod
    def learnt(cls, corpus: Sequence[Annotated], patterns: Patterns) -> Self:
        """The names and the use of words in a corpus, beside a task's patterns."""
        return cls(Dictionary(names_in(corpus)), Lexicon.learnt(corpus), patterns)

    def features(self, text: str, tokens: Tokens) -> Keys:
        """A row of features for each token."""
        length = len(tokens.words)
        traits = traits_of(tokens) | self.lexicon.traits(tokens.words)
        traits["name"] = _places(self.dictionary.matches(tokens.words), length)
        traits["pattern"] = _places(tokens.outermost(self.patterns(text)), length)
        return _combined(traits, length)


class _Feature(NamedTuple):
    seed: int
    parts: list[tuple[str, int]]  # traits, each with its token's offset


class _Step(NamedTuple):
    """The first part of every feature, or the second of those that have one, and so on."""

    features: NDArray[np.intp]
    traits: NDArray[np.intp]
    starts: NDArray[np.intp]  # in the padded traits


def _parsed(template: str) -> _Feature:
    parts = [part.partition("@") for part in template.split(",")]
    return _Feature(hashed(template), [(trait, int(offset or 0)) for trait, _, offset in parts])


def _step(rank: int) -> _Step:
    parts = {row: own.parts[rank] for row, own in enumerate(_FEATURES) if rank < len(own.parts)}
    return _Step(
        features=np.array(list(parts)),
        traits=np.array([_TRAITS.index(trait) for trait, _ in parts.values()]),
        starts=np.array([_REACH + offset for _, offset in parts.values()]),
    )


_FEATURES = [
    *map(_parsed, _TEMPLATES.split()),
    *(_Feature(hashed("left"), [("stem", -1 - distance)]) for distance in range(_REACH)),
    *(_Feature(hashed("right"), [("stem", 1 + distance)]) for distance in range(_REACH)),
]
_TRAITS = sorted({trait for feature in _FEATURES for trait, _ in feature.parts})
_SEEDS = np.array([[feature.seed] for feature in _FEATURES], np.uint64)
_STEPS = [_step(rank) for rank in range(max(len(feature.parts) for feature in _FEATURES))]


def _places(matches: Iterable[Match], length: int) -> Keys:
    """For each token, its place in a match together with the label, or 0."""
    values = np.zeros(length, np.uint64)
    for covered, label in matches:
        values[covered] = [hashed(f"{place}{label}") for place in places_of(covered)]
    return values


def _combined(traits: Traits, length: int) -> Keys:
    padded = np.zeros((len(_TRAITS), length + 2 * _REACH), np.uint64)
    padded[:, _REACH:-_REACH] = np.array([traits[name] for name in _TRAITS], np.uint64)
    shifted = sliding_window_view(padded, length, axis=1)
    columns = _SEEDS.repeat(length, axis=1)
    for step in _STEPS:
        columns[step.features] = columns[step.features] * _MIXER + shifted[step.traits, step.starts]
    return columns.T
