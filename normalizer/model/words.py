"""Which characters make up words."""

import unicodedata
from collections.abc import Iterable
from functools import cache

_WORD_CATEGORIES = "LNM"  # Unicode's letters, numbers and marks
# The inside of a character class of `regex`: the scripts that part no words by spaces.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
# By the names of their characters, and with Korean, whose particles touch a name.
_SCRIPTS_WITHOUT_SPACES = (
    "CJK",
    "HIRAGANA",
    "KATAKANA",
    "HANGUL",
    "THAI",
    "LAO",
    "KHMER",
    "MYANMAR",
    "TIBETAN",
)


@cache
def is_in_word(character: str) -> bool:
    """Whether a character belongs to a word that spaces or punctuation would end."""
    is_alphanumeric = unicodedata.category(character)[0] in _WORD_CATEGORIES
    return is_alphanumeric and not is_unspaced(character)


@cache
def is_unspaced(character: str) -> bool:
    """Whether a character is of a script in which a name may touch the next word."""
    return unicodedata.name(character, "").startswith(_SCRIPTS_WITHOUT_SPACES)


def fit_words(text: str, ranges: Iterable[tuple[int, int]]) -> bool:
    """Whether some ranges neither cut a word nor have whitespace at an edge."""
    for start, end in ranges:
        if start == end or text[start].isspace() or text[end - 1].isspace():
            return False
        for edge in (start, end):
            if 0 < edge < len(text) and is_in_word(text[edge - 1]) and is_in_word(text[edge]):
                return False
    return True


def without_spaces(text: str) -> str:
    """A text with all its whitespace taken out."""
    return "".join(text.split())
