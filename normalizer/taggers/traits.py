"""What is known of each token, as hashed numbers."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple
from zlib import crc32

import numpy as np

from normalizer.model.brackets import BRACKETS
from normalizer.taggers.chain import Keys
from normalizer.taggers.tags import places_of
from normalizer.taggers.tokens import BREAK, Tokens

_YEAR = re.compile(r"(1[5-9]|20)\d\d")
_OPENERS = {pair[0] for pair in BRACKETS}
_CLOSERS = {pair[1] for pair in BRACKETS}
_DISTANCES = (1, 2, 4, 7, 12, 20, 35)


class _Form(NamedTuple):
    word: str
    lower: str
    shape: str
    outline: str
    stem: str
    prefix2: str
    prefix3: str
    prefix4: str
    suffix2: str
    suffix3: str
    suffix4: str


def hashed(text: str) -> int:
    """A number for a text, the same in every process."""
    return crc32(text.encode(errors="surrogatepass"))


def traits_of(tokens: Tokens, **matches: Iterable[tuple[range, str]]) -> dict[str, Keys]:
    """Each trait's value for each token. `matches` are other taggers' findings, by trait."""
    words = tokens.words
    forms = np.frombuffer(b"".join(map(_hashed_form, words)), np.uint64).reshape(len(words), -1)
    traits = dict(zip(_Form._fields, forms.T, strict=True))
    traits["gap"] = np.array([bool(gap) + ("\n" in gap) for gap in tokens.gaps], np.uint64)
    traits["enclosure"] = _enclosures(words)
    years = np.array(
        [i for i, word in enumerate(words) if len(word) == 4 and _YEAR.match(word)], int
    )
    positions = np.arange(len(words))
    following = np.searchsorted(years, positions)
    far = len(words) + 100
    years = np.concatenate([[-far], years, [far]])
    traits["next_year"] = np.digitize(years[following + 1] - positions, _DISTANCES).astype(
        np.uint64
    )
    traits["last_year"] = np.digitize(positions - years[following], _DISTANCES).astype(np.uint64)
    for name, found in matches.items():
        traits[name] = _match_places(found, len(words))
    lowercase = {word for word in words if word.islower()}
    traits["also_lower"] = np.array([word.lower() in lowercase for word in words], np.uint64)
    return traits


@lru_cache(maxsize=1 << 16)
def _hashed_form(word: str) -> bytes:
    lower = word.lower()
    shape = "".join(map(_kind_of, word))
    outline = "".join(kind for kind, _ in groupby(shape))
    stem = re.sub(r"\d+", "0", lower)
    form = _Form(
        word,
        lower,
        shape[:8],
        outline,
        stem,
        lower[:2],
        lower[:3],
        lower[:4],
        lower[-2:],
        lower[-3:],
        lower[-4:],
    )
    return np.array(list(map(hashed, form)), np.uint64).tobytes()


@lru_cache(maxsize=1 << 12)
def _kind_of(character: str) -> str:
    category = unicodedata.category(character)
    if category == "Lo":  # a letter without case is told by its script
        return unicodedata.name(character, "o")[0].lower()
    return {"Lu": "A", "Ll": "a", "Nd": "0", "Mn": ""}.get(category, character)


def _enclosures(words: list[str]) -> Keys:
    depth = 0
    is_quoted = False
    enclosures = []
    for word in words:
        if word in _OPENERS:
            depth = min(depth + 1, 2)
        elif word in _CLOSERS:
            depth = max(depth - 1, 0)
        elif word in '"“”«»':
            is_quoted = not is_quoted
        elif word == BREAK:
            depth, is_quoted = 0, False
        enclosures.append(2 * depth + is_quoted)
    return np.array(enclosures, np.uint64)


def _match_places(matches: Iterable[tuple[range, str]], length: int) -> Keys:
    values = np.zeros(length, np.uint64)
    for covered, label in matches:
        values[covered.start : covered.stop] = [
            hashed(label) + 1 + place for place in places_of(covered)
        ]
    return values
