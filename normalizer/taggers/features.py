"""The CRF's features: combinations of the traits of a token and of its neighbours."""

from collections.abc import Mapping

import numpy as np

from normalizer.taggers.chain import Keys
from normalizer.taggers.traits import hashed

TEMPLATES = [
    "word",
    "lower",
    "shape",
    "outline",
    "stem",
    "prefix2",
    "prefix3",
    "prefix4",
    "suffix2",
    "suffix3",
    "suffix4",
    "lower@-1",
    "lower@1",
    "lower@-2",
    "lower@2",
    "shape@-1",
    "shape@1",
    "outline@-2",
    "outline@2",
    "suffix3@-1",
    "suffix3@1",
    "stem@-1,stem",
    "stem,stem@1",
    "stem@-2,stem@-1",
    "stem@1,stem@2",
    "outline@-1,gap,outline",
    "outline,gap@1,outline@1",
    "outline@-2,outline@-1,outline",
    "outline,outline@1,outline@2",
    "outline@-1,outline,outline@1",
    "lower@-1,outline",
    "outline,lower@1",
    "gap,gap@1",
    "enclosure",
    "next_year",
    "last_year",
    "also_lower,outline",
    "name",
    "name@-1",
    "name@1",
    "name,outline",
    "pattern",
    "pattern@-1",
    "pattern@1",
]
BAG = 5
_REACH = 10
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def _parse(t):
    return hashed(t), [(p.partition("@")[0], int(p.partition("@")[2] or 0)) for p in t.split(",")]


def build():
    global _T
    _T = [_parse(t) for t in TEMPLATES] + [
        (s + 7, [("stem", s * d)]) for s in (-1, 1) for d in range(1, BAG + 1)
    ]


build()


def features_of(traits: Mapping[str, Keys]) -> Keys:
    """A row of hashed features for each token."""
    length = len(traits["word"])
    padding = np.zeros(_REACH, np.uint64)
    padded = {name: np.concatenate([padding, values, padding]) for name, values in traits.items()}
    features = np.empty((len(_T), length), np.uint64)
    for keys, (seed, parts) in zip(features, _T, strict=True):
        keys[:] = seed
        for trait, offset in parts:
            keys *= _MIXER
            keys += padded[trait][_REACH + offset : _REACH + offset + length]
    return features.T
