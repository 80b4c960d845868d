"""A reference's alternations in an alignment: which readings a hypothesis follows, to what end."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from normalizer.model.arrays import Ints, ints, offsets
from normalizer.model.corpus import Corpus
from normalizer.model.document import Document
from normalizer.model.spans import DROPPED, Spans
from normalizer.pairing.letters import Letters, word_codes
from normalizer.pairing.readings import Choice, departures


class Replaced(NamedTuple):
    """Words of the reference for which the hypothesis has another of their readings."""

    clean: range
    noisy: range
    words: int  # how many that reading counts for
    errors: int  # against that reading


class Alternatives:
    """The alternations of a reference whose letters are `clean`."""

    def __init__(self, reference: Corpus, clean: Letters) -> None:
        self._clean = clean
        first = _words_before(clean, ints(own.start for own in reference.alternations))
        stop = _words_before(clean, ints(own.end for own in reference.alternations))
        with_words = np.flatnonzero(stop > first)
        self._alternations = [reference.alternations[row] for row in with_words.tolist()]
        self._first = first[with_words]
        self._stop = stop[with_words]
        self._spellings = _spellings({own.words for at in self._alternations for own in at.others})
        # For each letter: the reading that was followed has no word there, or no entity.
        self._is_left_out = np.zeros(len(clean.text), bool)
        self._is_unmarked = np.zeros(len(clean.text), bool)

    def follow(self, clean_words: range, noisy: Letters, noisy_words: range) -> Iterator[Replaced]:
        """Where a document's partner follows other readings than the main ones, in order."""
        if not self._alternations:
            return
        rows = range(*np.searchsorted(self._first, [clean_words.start, clean_words.stop]))
        if not rows:
            return
        vocabulary: dict[str, int] = {}
        clean = word_codes(self._clean.spelt(clean_words), vocabulary)
        heard = word_codes(noisy.spelt(noisy_words), vocabulary)
        choices = [self._choice(row, clean_words.start, vocabulary) for row in rows]
        for number, other, own_words in departures(clean, heard, choices):
            alternation = self._alternations[rows[number]]
            main = choices[number].clean
            reading = choices[number].others[other]
            replaced = Replaced(
                clean=clean_words[main.start : main.stop],
                noisy=noisy_words[own_words.start : own_words.stop],
                words=len(main) if alternation.is_optional_word else len(reading),
                errors=Levenshtein.distance(reading, heard[own_words.start : own_words.stop]),
            )
            letters = self._clean.letters_of(replaced.clean)
            loses_entities = bool(alternation.main.labels) and not alternation.others[other].labels
            self._is_left_out[letters] = not reading
            self._is_unmarked[letters] = not reading or loses_entities
            yield replaced

    def as_read(self, spans: Spans, first: Ints, stop: Ints) -> tuple[Spans, Ints, Ints]:
        """The reference's spans, and their letters, in the readings that were followed.

        An entity that those readings lack is dropped, and none starts or ends with a word left out.
        """
        unmarked_before = offsets(self._is_unmarked)
        is_gone = (stop > first) & (unmarked_before[stop] - unmarked_before[first] == stop - first)
        said = np.append(np.flatnonzero(~self._is_left_out), len(self._is_left_out))
        first_said = np.searchsorted(said, first)
        stop_said = np.searchsorted(said, stop)
        has_words = stop_said > first_said
        return (
            replace(spans, label=np.where(is_gone, DROPPED, spans.label)),
            np.where(has_words, said[first_said], first),
            np.where(has_words, said[stop_said - 1] + 1, stop),
        )

    def _choice(self, row: int, first_word: int, vocabulary: dict[str, int]) -> Choice:
        words = range(self._first[row] - first_word, self._stop[row] - first_word)
        others = self._alternations[row].others
        return Choice(words, [word_codes(self._spellings[own.words], vocabulary) for own in others])


def _words_before(letters: Letters, positions: Ints) -> Ints:
    return np.searchsorted(letters.word_bounds, np.searchsorted(letters.start, positions))


def _spellings(texts: set[str]) -> dict[str, list[str]]:
    """The words of each text, as alignment compares them."""
    if not texts:
        return {}
    letters = Letters(Corpus.of([Document(id=None, text=text) for text in texts]))
    return {text: letters.spelt(letters.words_of(number)) for number, text in enumerate(texts)}
