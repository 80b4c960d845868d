"""Aligning the rows of two column files, where one has dropped or added some."""

import numpy as np

from normalizer.model import utf8
from normalizer.model.arrays import Ints, changes, piece_of
from normalizer.model.corpus import Corpus
from normalizer.pairing.documents import NO_PARTNER

# Altered rows with no more than so many between them may all be shifted: tokens repeat by chance.
_EQUAL_BY_CHANCE = 4
_EDITS_OF_A_SHIFT = 2  # a row is dropped, and another is added
_LIKELY_EDITS = 64


class RowAligner:
    """Fills in `partner`, the reference's row for each of the hypothesis's, stretch by stretch."""

    def __init__(self, reference: Corpus, hypothesis: Corpus, partner: Ints, allowed: int) -> None:
        self._reference = reference
        self._hypothesis = hypothesis
        self._partner = partner
        self._allowed = allowed  # edits
        self.dropped: list[int] = []  # the hypothesis's row nearest to each row that it lacks
        self.has_aligned = False

    def align(self, wanted: slice, given: slice) -> bool:
        """Align stretches of unequal size. False if they are too unlike to be one text."""
        half = max(wanted.stop - wanted.start, given.stop - given.start) // 2
        return self._align(wanted, given, most_edits=max(half, _EDITS_OF_A_SHIFT))

    def align_shifted(self, altered: Ints, bounds: Ints) -> None:
        """Align each run of altered rows that fewer edits explain as shifted.

        No run crosses the `bounds` of the hypothesis's stretches.
        """
        starts_run = changes(piece_of(bounds, altered))
        starts_run[1:] |= np.diff(altered) > _EQUAL_BY_CHANCE + 1
        firsts = np.flatnonzero(starts_run)
        counts = np.diff(firsts, append=len(altered))
        is_long = counts > _EDITS_OF_A_SHIFT
        for first, count in zip(firsts[is_long].tolist(), counts[is_long].tolist(), strict=True):
            given = slice(int(altered[first]), int(altered[first + count - 1]) + 1)
            start = int(self._partner[given.start])
            self._align(slice(start, start + given.stop - given.start), given, count - 1)

    def _align(self, wanted: slice, given: slice, most_edits: int) -> bool:
        # It would add 15 ms to the start of every command.
        from rapidfuzz.distance import Levenshtein

        old = _tokens_in(self._reference, wanted)
        new = _tokens_in(self._hypothesis, given)
        cutoff = min(most_edits, self._allowed)
        edits = Levenshtein.distance(old, new, score_cutoff=cutoff, score_hint=_LIKELY_EDITS)
        if edits > cutoff:
            return False
        partner = self._partner[given]
        last_row = len(self._partner) - 1
        for block in Levenshtein.opcodes(old, new, score_hint=edits):
            rows = np.arange(block.src_start, block.src_end) + wanted.start
            if block.tag == "delete":
                self.dropped += [min(given.start + block.dest_start, last_row)] * len(rows)
            elif block.tag == "insert":
                partner[block.dest_start : block.dest_end] = NO_PARTNER
            else:
                partner[block.dest_start : block.dest_end] = rows
        self.has_aligned = True
        return True


def _tokens_in(corpus: Corpus, rows: slice) -> list[bytes]:
    assert corpus.tokens is not None
    return utf8.slices(corpus.text, corpus.tokens.start[rows], corpus.tokens.end[rows])
