"""Carrying boundaries from a noisy text (ASR, OCR) to the clean one.

Both texts are reduced to lower-case letters and digits, with one space between words. Words are
aligned first; each stretch of differing words is then aligned by characters.
"""

import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np
from rapidfuzz.distance import Levenshtein

from normalizer.model import utf8
from normalizer.model.arrays import Bools, Ints, factorize, ints, offsets, piece_of
from normalizer.model.corpus import Corpus
from normalizer.model.spans import Spans

_Stretch = tuple[int, int, int, int]  # a range of reference words, and one of hypothesis words


class _Letters:
    """A corpus's letters and digits, and the words that they make."""

    def __init__(self, corpus: Corpus) -> None:
        text = np.frombuffer(corpus.text.decode().encode("utf-32-le"), "<u4")
        code, table = factorize(text)
        characters = list(map(chr, table.tolist()))
        is_letter = np.array([unicodedata.category(c)[0] in "LNM" for c in characters], bool)[code]
        is_space = np.array([c.isspace() for c in characters], bool)[code]
        lower = np.array([ord(c.casefold()[0]) for c in characters], "<u4")[code]
        index = np.flatnonzero(is_letter)
        self.text = lower[index].tobytes().decode("utf-32-le")
        self.start = utf8.CodePoints(corpus.text).to_bytes(index)
        self.end = utf8.character_end(corpus.text, self.start)

        document = piece_of(corpus.bounds[:-1], self.start)
        paragraph = piece_of(corpus.breaks, self.start)
        starts_word = np.diff(np.cumsum(is_space)[index] + document + paragraph, prepend=-2) > 0
        self.words = np.append(np.flatnonzero(starts_word), len(index))  # as letter offsets
        self.documents = np.searchsorted(self.start[self.words[:-1]], corpus.bounds)  # as words
        # A word's edge, or punctuation, stands before these letters.
        self.follows_gap = np.append(starts_word | (np.diff(index, prepend=-2) > 1), True)
        self.is_misrecognised = np.zeros(len(index), bool)

    def spelt(self, first: int, stop: int) -> list[str]:
        edges = self.words[first : stop + 1].tolist()
        return [self.text[start:end] for start, end in pairwise(edges)]

    def within(self, spans: Spans) -> tuple[Ints, Ints]:
        return np.searchsorted(self.start, spans.start), np.searchsorted(self.start, spans.end)

    def noisy(self, spans: Spans) -> Bools:
        first, stop = self.within(spans)
        count = offsets(self.is_misrecognised)
        noisy: Bools = count[stop] > count[first]
        return noisy


class Alignment:
    def __init__(self, reference: Corpus, hypothesis: Corpus, partner: Ints) -> None:
        self._reference = reference
        self.clean, self.noisy = _Letters(reference), _Letters(hypothesis)
        # Where a span that starts, or ends, with each noisy letter does so in the clean letters.
        self._starts, self._ends = np.zeros((2, len(self.noisy.text) + 1), np.int64)
        self.words = len(self.clean.words) - 1
        sizes = np.diff(self.clean.documents)
        self.word_errors = self.words - int(sizes[partner].sum())  # of missing documents
        for document, other in enumerate(partner.tolist()):
            clean = self.clean.documents[other : other + 2].tolist()
            self._align_words(*clean, *self.noisy.documents[document : document + 2].tolist())

    def _align_words(self, first: int, stop: int, other_first: int, other_stop: int) -> None:
        numbers: dict[str, int] = {}
        clean, noisy = (
            [numbers.setdefault(unicodedata.normalize("NFC", w), len(numbers)) for w in words]
            for words in (self.clean.spelt(first, stop), self.noisy.spelt(other_first, other_stop))
        )
        edits = Levenshtein.editops(clean, noisy, score_hint=len(clean) // 8)
        self.word_errors += len(edits)
        for same, (a, b, c, d) in _stretches(edits.as_opcodes().as_list()):
            words = a + first, b + first, c + other_first, d + other_first
            start, end = self.clean.words[[words[0], words[1]]].tolist()
            other_start, other_end = self.noisy.words[[words[2], words[3]]].tolist()
            if same and end - start == other_end - other_start:
                self._starts[other_start:other_end] = np.arange(start, end)
                self._ends[other_start:other_end] = np.arange(start + 1, end + 1)
                continue
            self.clean.is_misrecognised[start:end] = not same
            self.noisy.is_misrecognised[other_start:other_end] = not same
            self._align_letters(words, start, other_start)

    def _align_letters(self, words: _Stretch, start: int, other_start: int) -> None:
        clean, noisy = (
            " ".join(self.clean.spelt(*words[:2])),
            " ".join(self.noisy.spelt(*words[2:])),
        )
        letter = start + offsets(np.array([c != " " for c in clean], bool))
        starts, ends = np.zeros((2, len(noisy)), np.int64)
        matched = np.zeros(len(clean) + 1, bool)
        for tag, a, b, c, d in Levenshtein.opcodes(
            clean, noisy, score_hint=len(clean) // 4
        ).as_list():
            if tag == "insert":
                starts[c:d] = ends[c:d] = a
            elif tag != "delete":
                starts[c:d], ends[c:d] = np.arange(a, b), np.arange(a + 1, b + 1)
                matched[a:b] = tag == "equal"

        # At a noisy word's edge, take in the rest of a clean word that nothing else matches.
        is_edge = self.clean.follows_gap[letter]
        for index, character in enumerate(noisy):
            if character != " " and noisy[index - 1 : index] in ("", " "):
                at = starts[index]
                while not is_edge[at] and not matched[at - 1]:
                    at -= 1
                starts[index] = at if is_edge[at] else starts[index]
            if character != " " and noisy[index + 1 : index + 2] in ("", " "):
                at = ends[index]
                while not is_edge[at] and not matched[at]:
                    at += 1
                ends[index] = at if is_edge[at] else ends[index]
        letters = ints(index for index, character in enumerate(noisy) if character != " ")
        own = slice(other_start, other_start + len(letters))
        self._starts[own], self._ends[own] = letter[starts[letters]], letter[ends[letters]]

    def place_reference(self, spans: Spans) -> Spans:
        """In the reference's ink, from each span's first letter to its last."""
        return self._inked(spans, *self.clean.within(spans))

    def place_hypothesis(self, spans: Spans) -> Spans:
        first, stop = self.noisy.within(spans)
        starts = self._starts[first]
        return self._inked(spans, starts, np.where(stop > first, self._ends[stop - 1], starts))

    def _inked(self, spans: Spans, first: Ints, stop: Ints) -> Spans:
        start = np.append(self.clean.start, len(self._reference.text))[first]
        end = np.where(stop > first, np.append(0, self.clean.end)[stop], start)
        return self._reference.inked(replace(spans, start=start, end=end))


def _stretches(opcodes: list[tuple[str, int, int, int, int]]) -> Iterator[tuple[bool, _Stretch]]:
    """Runs of equal words, and the whole runs of differing words between them."""
    clean = noisy = 0
    for tag, a, b, c, d in opcodes:
        if tag == "equal":
            if (clean, noisy) != (a, c):
                yield False, (clean, a, noisy, c)
            yield True, (a, b, c, d)
            clean, noisy = b, d
    if opcodes and opcodes[-1][0] != "equal":
        yield False, (clean, opcodes[-1][2], noisy, opcodes[-1][4])
