"""What a text alone tells of each token, as numbers."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import ArrayLike, NDArray

from normalizer.model.brackets import BRACKETS
from normalizer.taggers.tokens import BREAK, Tokens

Traits = dict[str, ArrayLike]
_Positions = NDArray[np.intp]

_YEARS = frozenset(map(str, range(1500, 2100)))
_DIGITS = re.compile(r"\d+")
_KINDS = {"Lu": "A", "Ll": "a", "Nd": "0", "Mn": ""}  # by Unicode's categories
_OPENERS = {pair[0] for pair in BRACKETS}
_CLOSERS = {pair[1] for pair in BRACKETS}
_QUOTES = set('"“”„«»')
_DEEPEST = 2
_LONGEST_SHAPE = 8
_OPENING = 25  # the tokens that hold a text's title or topic
# Numbers are told apart only by the steps between which they lie.
_DISTANCE_STEPS = (1, 2, 4, 7, 12, 20, 35)
_COUNT_STEPS = (2, 3, 5)


class _Form(NamedTuple):
    """A word's spelling, with the values for `Abc12`."""

    word: str
    lower: str
    stem: str  # abc0
    shape: str  # Aaa00
    outline: str  # Aa0
    prefix3: str
    prefix4: str
    suffix2: str
    suffix3: str
    suffix4: str


def hashed(text: str) -> int:
    """A number for a text, the same in every process."""
    return crc32(text.encode(errors="surrogatepass"))


def traits_of(tokens: Tokens) -> Traits:
    """Each trait's value for each token."""
    words = tokens.words
    hashes = np.frombuffer(b"".join(map(_hashed_form, words)), np.uint32).reshape(len(words), -1)
    form = dict(zip(_Form._fields, hashes.T, strict=True))
    in_lower_case = set(filter(str.islower, words))
    return {
        **form,
        **_year_distances(words),
        **_other_mentions(words, form),
        "gap": [bool(gap) + ("\n" in gap) for gap in tokens.gaps],
        "enclosure": _enclosures(words),
        "also_lower": [word.lower() in in_lower_case for word in words],
    }


@lru_cache(maxsize=1 << 16)
def _hashed_form(word: str) -> bytes:
    lower = word.lower()
    stem = _DIGITS.sub("0", lower)
    shape = "".join(map(_kind_of, word))
    outline = "".join(kind for kind, _ in groupby(shape))
    prefixes = lower[:3], lower[:4]
    suffixes = lower[-2:], lower[-3:], lower[-4:]
    form = _Form(word, lower, stem, shape[:_LONGEST_SHAPE], outline, *prefixes, *suffixes)
    return np.array(list(map(hashed, form)), np.uint32).tobytes()


@lru_cache(maxsize=1 << 13)
def _kind_of(character: str) -> str:
    category = unicodedata.category(character)
    if category == "Lo":  # a letter without case is told by the initial of its script
        return unicodedata.name(character, "?")[0].lower()
    return _KINDS.get(category, character)


def _enclosures(words: Sequence[str]) -> list[int]:
    """Each token's depth in brackets, and whether it is in quotes, as one number."""
    depth = 0
    is_quoted = False
    enclosures = []
    for word in words:
        if word in _OPENERS:
            depth = min(depth + 1, _DEEPEST)
        elif word in _CLOSERS:
            depth = max(depth - 1, 0)
        elif word in _QUOTES:
            is_quoted = not is_quoted
        elif word == BREAK:
            depth, is_quoted = 0, False
        enclosures.append(2 * depth + is_quoted)
    return enclosures


def _year_distances(words: Sequence[str]) -> Traits:
    positions = np.arange(len(words))
    years = np.array([-np.inf, *(i for i, word in enumerate(words) if word in _YEARS), np.inf])
    following = np.searchsorted(years, positions)
    return {
        "to_year": np.digitize(years[following] - positions, _DISTANCE_STEPS),
        "from_year": np.digitize(positions - years[following - 1], _DISTANCE_STEPS),
    }


def _other_mentions(words: Sequence[str], form: dict[str, NDArray[np.uint32]]) -> Traits:
    """For words that look like names, how the rest of the text uses them."""
    _, firsts, groups, counts = np.unique_all(form["word"])
    first = firsts[groups]
    preceding, following = _neighbouring_mentions(groups, first)
    traits = {
        "count": np.digitize(counts, _COUNT_STEPS)[groups],
        "in_opening": first < _OPENING,
        # An abbreviation first stands after its long form and a bracket.
        "long_form": form["stem"].take(first - 2, mode="clip"),
        "long_form_suffix": form["suffix3"].take(first - 2, mode="clip"),
    }
    for name, mention in (("first", first), ("preceding", preceding), ("following", following)):
        traits[f"before_{name}"] = form["stem"].take(mention - 1, mode="clip")
        traits[f"after_{name}"] = form["stem"].take(mention + 1, mode="clip")
    like_name = np.array(list(map(_looks_like_name, words)))
    return {name: values * like_name for name, values in traits.items()}


def _neighbouring_mentions(groups: _Positions, first: _Positions) -> tuple[_Positions, _Positions]:
    """Where each word stands last before and next after. Its first place follows its last."""
    in_groups = np.argsort(groups, kind="stable")
    following = np.empty_like(groups)
    following[in_groups] = np.roll(in_groups, -1)
    following = np.where(groups[following] == groups, following, first)
    return np.argsort(following), following


def _looks_like_name(word: str) -> bool:
    return not word.islower() and len(word) > 1 and word.isalnum() and not word.isdigit()
