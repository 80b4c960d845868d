"""Undoing OCR's misspellings of known words."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import extractOne

_SHORTEST_WORD = 6  # shorter words are too often one letter away from another word


class Speller:
    """Corrects one wrong, lost or added letter inside a long word.

    The first and last letters must be right, as a change there mostly makes another word:
    `Italien` is not `Italie`. Known words with digits must be exact.
    """

    def __init__(self, vocabulary: Iterable[str]) -> None:
        self._known = set(vocabulary)
        self._by_ends: defaultdict[str, list[str]] = defaultdict(list)
        for word in sorted(self._known):
            if len(word) >= _SHORTEST_WORD and word.isalpha():
                self._by_ends[_ends_of(word)].append(word)

    def corrected(self, words: Sequence[str]) -> list[str]:
        """The words, with each misspelling replaced by the known word."""
        nearest = {word: self._nearest(word) for word in set(words) - self._known}
        return [nearest.get(word, word) for word in words]

    def _nearest(self, word: str) -> str:
        if len(word) < _SHORTEST_WORD:
            return word
        candidates = self._by_ends.get(_ends_of(word), [])
        found = extractOne(word, candidates, scorer=Levenshtein.distance, score_cutoff=1)
        return found[0] if found else word


def _ends_of(word: str) -> str:
    return word[0] + word[-1]
