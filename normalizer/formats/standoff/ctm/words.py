"""CTM's words, and the entities that they are marked with."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from normalizer.formats.standoff.ctm.lines import WORD, Lines
from normalizer.model import utf8
from normalizer.model.arrays import Bools, Ints, changes, ints, offsets, ranges

_MARK_START = b"--"
_ENTITY = re.compile(r"--([^\W\d](?:[\w.]|-(?!-))*)--(\d+)(?=--|$)")

Entity = tuple[str, str]  # a label, and the number that tells it from a neighbour with that label


class Runs(NamedTuple):
    """The first and the last row of each entity, and its label."""

    first: Ints
    last: Ints
    labels: list[str]


@dataclass(frozen=True, eq=False)
class Words:
    """The word of each of some lines. `text` indexes `texts`, and `mark` indexes `marks`."""

    lines: Lines
    transcript: Ints
    text: Ints
    mark: Ints
    texts: list[str]
    marks: list[list[Entity]]

    @classmethod
    def of(cls, lines: Lines, transcript: Ints) -> "Words":
        """Take the marks off the words. Each distinct one is parsed once."""
        data = lines.data
        starts, ends = lines.field(WORD)
        dashes = np.append(utf8.find(data, _MARK_START), len(data))
        mark_starts = np.minimum(dashes[np.searchsorted(dashes, starts)], ends)
        text, texts = utf8.intern(data, starts, mark_starts)
        mark, spellings = utf8.intern(data, mark_starts, ends)
        words = cls(lines, transcript, text, mark, texts, list(map(_ENTITY.findall, spellings)))
        rests = [_ENTITY.sub("", spelling) for spelling in spellings]  # dashes that mark nothing
        for row in np.flatnonzero(ints(map(len, rests))[mark]).tolist():
            words.respell(row, words.text_at(row) + rests[mark[row]])
        return words

    def __getitem__(self, rows: Ints | Bools) -> "Words":
        return replace(
            self,
            lines=self.lines.rows(rows),
            transcript=self.transcript[rows],
            text=self.text[rows],
            mark=self.mark[rows],
        )

    def text_at(self, row: int) -> str:
        """One word."""
        return self.texts[self.text.item(row)]

    def entities_at(self, row: int) -> list[Entity]:
        """Those that one word is part of."""
        return self.marks[self.mark.item(row)]

    def respell(self, row: int, text: str) -> None:
        """Give one row another word."""
        self.text[row] = len(self.texts)
        self.texts.append(text)

    def measured(self, measure: Callable[[str], int]) -> Ints:
        """A number for each word. The measure is asked once for each text."""
        return ints(map(measure, self.texts))[self.text]

    def runs(self) -> Runs:
        """An entity lasts as long as a transcript's words in a row are marked with it."""
        marked = list(chain.from_iterable(self.marks))
        codes: dict[Entity, int] = {}
        code_of_marked = ints(codes.setdefault(entity, len(codes)) for entity in marked)
        sizes = ints(map(len, self.marks))
        # One item for each entity of each word.
        row = np.repeat(np.arange(len(self.mark)), sizes[self.mark])
        item = ranges(offsets(sizes)[self.mark], sizes[self.mark])
        order = np.argsort(code_of_marked[item], kind="stable")
        row, item = row[order], item[order]

        starts_run = changes(code_of_marked[item]) | changes(self.transcript[row])
        starts_run[1:] |= np.diff(row) > 1
        firsts, lasts = np.flatnonzero(starts_run), np.flatnonzero(np.roll(starts_run, -1))
        as_marked = np.argsort(order[firsts])
        firsts, lasts = firsts[as_marked], lasts[as_marked]
        return Runs(row[firsts], row[lasts], [marked[own][0] for own in item[firsts].tolist()])
