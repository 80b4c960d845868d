"""A text reduced to what alignment compares: words of lower-case letters and digits."""

import unicodedata
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from normalizer.model import utf8
from normalizer.model.arrays import Bools, Ints, changes, factorize, offsets, piece_of
from normalizer.model.corpus import Corpus
from normalizer.model.spans import Spans

_LETTER_CATEGORIES = "LNM"  # Unicode's letters, numbers and marks
# An encoding and an array type with one item for each code point.
_WIDE_ENCODING = "utf-32-le"
_CODE_POINT = "<u4"


class Letters:
    """A corpus's letters and digits, and the words that they make.

    Attributes:
        text: The letters in lower case, with nothing between them.
        start, end: The range of each letter in the corpus's text.
        word_bounds: The letter that starts each word, and the number of letters.
        document_bounds: The word that starts each document, and the number of words.
        follows_gap: Whether a word's edge, or punctuation, stands before each letter.
        is_misrecognised: Whether each letter's word differs in the other text. `Alignment` sets it.
    """

    def __init__(self, corpus: Corpus) -> None:
        found = _find_letters(corpus.text)
        self.text = found.lower_case
        self.start = utf8.CodePoints(corpus.text).to_bytes(found.position)
        self.end = utf8.character_end(corpus.text, self.start)

        document = piece_of(corpus.bounds[:-1], self.start)
        paragraph = piece_of(corpus.breaks, self.start)
        starts_word = changes(found.spaces_before) | changes(document) | changes(paragraph)
        first_letters = np.flatnonzero(starts_word)
        self.word_bounds = np.append(first_letters, len(self.text))
        self.document_bounds = np.searchsorted(self.start[first_letters], corpus.bounds)

        non_letters_before = found.position - np.arange(len(self.text))
        self.follows_gap = np.append(starts_word | changes(non_letters_before), True)
        self.is_misrecognised = np.zeros(len(self.text), bool)

    def words_of(self, document: int) -> range:
        """The numbers of a document's words."""
        return range(self.document_bounds[document], self.document_bounds[document + 1])

    def letters_of(self, words: range) -> slice:
        """The letters of some consecutive words."""
        return slice(self.word_bounds.item(words.start), self.word_bounds.item(words.stop))

    def spelt(self, words: range) -> list[str]:
        """The text of each of some consecutive words."""
        bounds = self.word_bounds[words.start : words.stop + 1].tolist()
        return [self.text[start:end] for start, end in pairwise(bounds)]

    def within(self, spans: Spans) -> tuple[Ints, Ints]:
        """The first letter of each span, and the one after its last."""
        first = np.searchsorted(self.start, spans.start)
        stop = np.searchsorted(self.start, spans.end)
        return first, stop

    def noisy(self, spans: Spans) -> Bools:
        """Which spans hold a letter of a misrecognised word."""
        first, stop = self.within(spans)
        misrecognised_before = offsets(self.is_misrecognised)
        is_noisy: Bools = misrecognised_before[stop] > misrecognised_before[first]
        return is_noisy


def word_codes(words: list[str], vocabulary: dict[str, int]) -> list[int]:
    """A number for each word, whatever the form of its accents. New words join the vocabulary."""
    return [
        vocabulary.setdefault(unicodedata.normalize("NFC", word), len(vocabulary)) for word in words
    ]


class _FoundLetters(NamedTuple):
    lower_case: str
    position: Ints  # in code points
    spaces_before: Ints


def _find_letters(text: bytes) -> _FoundLetters:
    """The letters of a text. Python looks at each distinct character only once."""
    code_points = np.frombuffer(text.decode().encode(_WIDE_ENCODING), _CODE_POINT)
    codes, distinct = factorize(code_points)
    alphabet = [chr(code_point) for code_point in distinct.tolist()]
    is_letter = np.array([_is_letter(character) for character in alphabet], bool)
    is_space = np.array([character.isspace() for character in alphabet], bool)
    folded = np.array([ord(character.casefold()[0]) for character in alphabet], _CODE_POINT)

    position = np.flatnonzero(is_letter[codes])
    lower_case = folded[codes[position]].tobytes().decode(_WIDE_ENCODING)
    spaces_before = np.cumsum(is_space[codes])[position]
    return _FoundLetters(lower_case, position, spaces_before)


def _is_letter(character: str) -> bool:
    return unicodedata.category(character)[0] in _LETTER_CATEGORIES
