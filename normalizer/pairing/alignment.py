"""Carrying boundaries from a noisy text (ASR, OCR) to the clean one.

Both texts are reduced to lower-case letters and digits, with one space between words. Words are
aligned first; each stretch of differing words is then aligned by characters.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Editops

from normalizer.model.arrays import Bools, Ints, offsets
from normalizer.model.corpus import Corpus
from normalizer.model.spans import Spans
from normalizer.pairing.alternatives import Alternatives, Replaced
from normalizer.pairing.edits import find_edits
from normalizer.pairing.letters import Letters, word_codes

# About how many edits to expect.
_WORDS_PER_EDIT = 8
_CHARACTERS_PER_EDIT = 4


class _Stretch(NamedTuple):
    """Words of the clean text, and those of the noisy text that answer them."""

    clean: range
    noisy: range
    is_equal: bool


class _CharacterAlignment(NamedTuple):
    """Where a span that starts, or ends, with each noisy character does so in the clean string."""

    starts: Ints
    ends: Ints
    is_matched: Bools  # for each clean character: the noisy string has it too


class Alignment:
    """The letters of a hypothesis's noisy text, aligned with those of the reference's clean one.

    `partner` gives the reference's document for each document of the hypothesis.

    Attributes:
        clean, noisy: The letters of the reference, and those of the hypothesis.
        words: How many words the reference has.
        word_errors: How many edits of whole words turn the reference into the hypothesis.
    """

    def __init__(self, reference: Corpus, hypothesis: Corpus, partner: Ints) -> None:
        self._reference = reference
        self.clean = Letters(reference)
        self.noisy = Letters(hypothesis)
        # Where a span that starts, or ends, with each noisy letter does so in the clean letters.
        self._starts = np.zeros(len(self.noisy.text) + 1, np.int64)
        self._ends = np.zeros(len(self.noisy.text) + 1, np.int64)
        self._alternatives = Alternatives(reference, self.clean)

        document_words = np.diff(self.clean.document_bounds)
        self.words = int(document_words.sum())
        # Every word of a missing document is an error.
        self.word_errors = self.words - int(document_words[partner].sum())
        for noisy_document, clean_document in enumerate(partner.tolist()):
            clean_words = self.clean.words_of(clean_document)
            noisy_words = self.noisy.words_of(noisy_document)
            self._align_document(clean_words, noisy_words)

    def place_reference(self, spans: Spans) -> Spans:
        """The reference's spans in its ink, each from its first letter to its last."""
        first, stop = self.clean.within(spans)
        if self._reference.alternations:
            spans, first, stop = self._alternatives.as_read(spans, first, stop)
        return self._inked(spans, first, stop)

    def place_hypothesis(self, spans: Spans) -> Spans:
        """The hypothesis's spans in the reference's ink, over the letters that theirs answer."""
        first, stop = self.noisy.within(spans)
        clean_first = self._starts[first]
        clean_stop = np.where(stop > first, self._ends[stop - 1], clean_first)
        return self._inked(spans, clean_first, clean_stop)

    def _inked(self, spans: Spans, first: Ints, stop: Ints) -> Spans:
        """Spans moved onto ranges of clean letters. One without a letter is empty."""
        start = np.append(self.clean.start, len(self._reference.text))[first]
        end_of_last = np.append(0, self.clean.end)[stop]
        end = np.where(stop > first, end_of_last, start)
        return self._reference.inked(replace(spans, start=start, end=end))

    def _align_document(self, clean_words: range, noisy_words: range) -> None:
        """Align a document and its partner, by the readings that the partner follows."""
        clean_done = clean_words.start
        noisy_done = noisy_words.start
        for replaced in self._alternatives.follow(clean_words, self.noisy, noisy_words):
            self._align_words(
                range(clean_done, replaced.clean.start), range(noisy_done, replaced.noisy.start)
            )
            self._align_replaced(replaced)
            clean_done = replaced.clean.stop
            noisy_done = replaced.noisy.stop
        self._align_words(range(clean_done, clean_words.stop), range(noisy_done, noisy_words.stop))

    def _align_replaced(self, replaced: Replaced) -> None:
        """Another reading answers the whole of the main one, however unlike the two are."""
        self.words += replaced.words - len(replaced.clean)
        self.word_errors += replaced.errors
        if not replaced.noisy:
            return
        self._align_stretch(_Stretch(replaced.clean, replaced.noisy, is_equal=False))
        if not replaced.errors:
            clean = self.clean.letters_of(replaced.clean)
            noisy = self.noisy.letters_of(replaced.noisy)
            self._starts[noisy.start] = clean.start
            self._ends[noisy.stop - 1] = clean.stop
            self.clean.is_misrecognised[clean] = False
            self.noisy.is_misrecognised[noisy] = False

    def _align_words(self, clean_words: range, noisy_words: range) -> None:
        """Align some words of a document with those of its partner that answer them."""
        vocabulary: dict[str, int] = {}
        clean = word_codes(self.clean.spelt(clean_words), vocabulary)
        noisy = word_codes(self.noisy.spelt(noisy_words), vocabulary)
        edits = find_edits(clean, noisy, expected=len(clean) // _WORDS_PER_EDIT)
        self.word_errors += len(edits)
        for stretch in _stretches(edits, clean_words, noisy_words):
            self._align_stretch(stretch)

    def _align_stretch(self, stretch: _Stretch) -> None:
        clean = self.clean.letters_of(stretch.clean)
        noisy = self.noisy.letters_of(stretch.noisy)
        if not stretch.is_equal:
            self.clean.is_misrecognised[clean] = True
            self.noisy.is_misrecognised[noisy] = True
        # Equal words differ in length where only one side composes its accents.
        if stretch.is_equal and clean.stop - clean.start == noisy.stop - noisy.start:
            self._starts[noisy] = np.arange(clean.start, clean.stop)
            self._ends[noisy] = np.arange(clean.start + 1, clean.stop + 1)
        else:
            self._starts[noisy], self._ends[noisy] = self._align_letters(stretch, clean.start)

    def _align_letters(self, stretch: _Stretch, first_letter: int) -> tuple[Ints, Ints]:
        """For each noisy letter of a stretch, the start and the end among the clean letters."""
        noisy_words = self.noisy.spelt(stretch.noisy)
        noisy = " ".join(noisy_words)
        clean = " ".join(self.clean.spelt(stretch.clean))
        aligned = _align_characters(clean, noisy)

        letter_at = first_letter + offsets(_is_not_space(clean))
        _widen_to_words(aligned, noisy_words, is_edge=self.clean.follows_gap[letter_at])
        is_letter = _is_not_space(noisy)
        return letter_at[aligned.starts[is_letter]], letter_at[aligned.ends[is_letter]]


def _stretches(edits: Editops, clean_words: range, noisy_words: range) -> Iterator[_Stretch]:
    """Runs of equal words, and the whole runs of differing words between them."""
    clean_done = 0
    noisy_done = 0
    # The last block is an empty one, at the end of both texts.
    for clean_start, noisy_start, size in edits.as_matching_blocks():
        clean = clean_words[clean_done:clean_start]
        noisy = noisy_words[noisy_done:noisy_start]
        if clean or noisy:
            yield _Stretch(clean, noisy, is_equal=False)
        clean_done = clean_start + size
        noisy_done = noisy_start + size
        if size:
            clean = clean_words[clean_start:clean_done]
            noisy = noisy_words[noisy_start:noisy_done]
            yield _Stretch(clean, noisy, is_equal=True)


def _is_not_space(text: str) -> Bools:
    return np.array([character != " " for character in text], bool)


def _align_characters(clean: str, noisy: str) -> _CharacterAlignment:
    starts = np.zeros(len(noisy), np.int64)
    ends = np.zeros(len(noisy), np.int64)
    is_matched = np.zeros(len(clean) + 1, bool)
    opcodes = find_edits(clean, noisy, expected=len(clean) // _CHARACTERS_PER_EDIT).as_opcodes()
    for operation, clean_start, clean_end, noisy_start, noisy_end in opcodes.as_list():
        characters = slice(noisy_start, noisy_end)
        if operation == "insert":
            starts[characters] = clean_start
            ends[characters] = clean_start
        elif operation in ("equal", "replace"):
            starts[characters] = np.arange(clean_start, clean_end)
            ends[characters] = np.arange(clean_start + 1, clean_end + 1)
            is_matched[clean_start:clean_end] = operation == "equal"
    return _CharacterAlignment(starts, ends, is_matched)


def _widen_to_words(aligned: _CharacterAlignment, noisy_words: list[str], is_edge: Bools) -> None:
    """At a noisy word's edge, take in the rest of a clean word that nothing else matches.

    `is_edge` says whether a word starts or ends at each offset of the clean string.
    """
    first = 0
    for word in noisy_words:
        start = aligned.starts[first]
        while not is_edge[start] and not aligned.is_matched[start - 1]:
            start -= 1
        if is_edge[start]:
            aligned.starts[first] = start

        last = first + len(word) - 1
        end = aligned.ends[last]
        while not is_edge[end] and not aligned.is_matched[end]:
            end += 1
        if is_edge[end]:
            aligned.ends[last] = end
        first += len(word) + len(" ")
