"""The words and symbols at the edges of spans: what a rule could take in or leave out."""

import unicodedata
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import regex

from normalizer.model import utf8
from normalizer.model.arrays import Bools, Ints, distinct, ints
from normalizer.model.corpus import Corpus
from normalizer.model.spans import Spans, encode_labels
from normalizer.model.words import UNSPACED

DOTTED = r"(?<!\w)(?:\p{L}\.){2,}"  # U.S.
# In a script without spaces each character is an item, as nothing shows where a word ends.
LETTER = rf"[^\W{UNSPACED}]"  # of a word between spaces
# A hyphen or an apostrophe goes with the word that is further from the span's middle.
_FORMS = {
    True: rf"{DOTTED}|[-/'’]?{LETTER}+|\S",
    False: rf"{DOTTED}|{LETTER}+[-/'’]?|\S",
}
_FIRST = {at_end: regex.compile(rf"\s*({form})") for at_end, form in _FORMS.items()}
_LAST = {at_end: regex.compile(rf"({form})\s*", regex.REVERSE) for at_end, form in _FORMS.items()}
COMPOUND = rf"{LETTER}+(?:[-/]{LETTER}+)+"
_FIRST_COMPOUND = regex.compile(rf"\s*({COMPOUND})")
_LAST_COMPOUND = regex.compile(rf"({COMPOUND})\s*", regex.REVERSE)
_UNSPACED_RUN = regex.compile(f"[{UNSPACED}]+")
WORD_LENGTHS = (2, 3, 4)  # in characters, of what may be a longer word in such a script
CONTEXT_BYTES = 48
# The bytes that start a character which cannot be whitespace.
_STARTS_INK = utf8.one_of(bytes([*range(0x21, 0x7F), *range(0xC3, 0xE1), *range(0xE4, 0xF5)]))


class Items(NamedTuple):
    """An item for each of some spans. `codes` index `table`, which starts with "" for none."""

    codes: Ints
    table: Sequence[str]

    @classmethod
    def of(cls, spellings: Sequence[str]) -> "Items":
        """Some strings, in their order."""
        codes, table = encode_labels(["", *spellings])
        return cls(codes[1:], table)

    def only(self, is_kept: Bools) -> "Items":
        """With no item for the other spans."""
        return self._replace(codes=np.where(is_kept, self.codes, 0))

    def pass_test(self, test: Callable[[str], bool]) -> Bools:
        """Which spans have an item that passes a test."""
        passes: Bools = np.array([*map(test, self.table)])[self.codes]
        return passes

    def each(self) -> list[str]:
        """The item of each span."""
        return list(map(self.table.__getitem__, self.codes.tolist()))

    def has_unspaced(self) -> bool:
        """Whether any item is of a script without spaces."""
        used = distinct(self.codes).tolist()
        return any(_UNSPACED_RUN.fullmatch(self.table[code]) for code in used)


class Beyond(NamedTuple):
    """The items just outside one edge of some spans."""

    items: Items
    is_spaced: Bools  # whitespace parts the item from the edge


def inner(mention: str, *, at_end: bool) -> regex.Match[str] | None:
    """The item at a mention's edge, with the whitespace that parts it from the edge."""
    return (_LAST if at_end else _FIRST)[at_end].match(mention)


def inner_whole(mention: str, *, at_end: bool) -> regex.Match[str] | None:
    """Like `inner`, but a hyphenated word is one item."""
    compound = (_LAST_COMPOUND if at_end else _FIRST_COMPOUND).match(mention)
    return compound or inner(mention, at_end=at_end)


def outer(context: str, *, at_end: bool) -> regex.Match[str] | None:
    """The item just outside an edge, given the text beyond it."""
    return (_FIRST if at_end else _LAST)[at_end].match(context)


def spelling(found: regex.Match[str] | None) -> str:
    """An item with its accents composed, or nothing if none was found."""
    item = found[1] if found else ""
    return item if item.isascii() else unicodedata.normalize("NFC", item)


def inner_items(corpus: Corpus, spans: Spans, *, at_end: bool) -> Items:
    """Nothing for a mention that is a single item, as it has none to spare."""
    edges, limits = (spans.end, spans.start) if at_end else (spans.start, spans.end)
    reached = _past_first_word(corpus.text, edges, limits, backwards=at_end)
    codes, words = _between(corpus.text, edges, reached)
    found = Items.of([spelling(inner(word, at_end=at_end)) for word in words])
    fills_word = ints(map(len, found.each())) >= ints(map(len, words))
    is_single = fills_word[codes] & (reached == limits)
    return Items(found.codes[codes], found.table).only(~is_single)


def outer_items(corpus: Corpus, spans: Spans, *, at_end: bool) -> Beyond:
    """The item just outside one edge of each span."""
    if at_end:
        edges = spans.end
        limits = np.minimum(edges + CONTEXT_BYTES, corpus.bounds[spans.document + 1])
    else:
        edges = spans.start
        limits = np.maximum(edges - CONTEXT_BYTES, corpus.bounds[spans.document])
    reached = _past_first_word(corpus.text, edges, limits, backwards=not at_end)
    codes, words = _between(corpus.text, edges, reached)
    matches = [outer(word, at_end=at_end) for word in words]
    found = Items.of(list(map(spelling, matches)))
    is_spaced = np.array([own is not None and own[0] != own[1] for own in matches], bool)
    return Beyond(Items(found.codes[codes], found.table), is_spaced[codes])


def _past_first_word(text: bytes, edges: Ints, limits: Ints, *, backwards: bool) -> Ints:
    """The first blank after some ink, on the way from each edge to its limit; or that limit.

    No item goes further, and such short stretches recur, so that each is matched only once.
    """
    step = -1 if backwards else 1
    reached = limits.astype(np.int64)
    rows = np.arange(len(edges))
    has_ink = np.zeros(len(rows), bool)
    for distance in range(CONTEXT_BYTES):
        positions = edges[rows] + step * distance
        ahead = utf8.byte_at(text, positions - backwards)
        stops = (has_ink & utf8.BLANK[ahead]) | (positions == limits[rows])
        reached[rows[stops]] = positions[stops]
        has_ink = (has_ink | _STARTS_INK[ahead])[~stops]
        rows = rows[~stops]
    return reached


def _between(text: bytes, ones: Ints, others: Ints) -> tuple[Ints, list[str]]:
    return utf8.intern(text, np.minimum(ones, others), np.maximum(ones, others))


def runs_at(texts: Sequence[str], length: int, *, at_end: bool) -> Items:
    """So many characters from one end of each text, if all are of a script without spaces."""
    runs = Items.of([text[-length:] if at_end else text[:length] for text in texts])
    is_run = runs.pass_test(lambda run: len(run) == length and bool(_UNSPACED_RUN.fullmatch(run)))
    return runs.only(is_run)
