"""The tokens that the taggers see, and the passages in which they read a long text."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple, Self

import regex

from normalizer.model.document import Document, Span
from normalizer.model.words import UNSPACED

BREAK = "\n\n"  # the word of the token that stands for a blank line
PASSAGE_LENGTH = 20_000  # in code points: it bounds the memory that a text needs

# In these scripts a name may touch the next word, so each character is a token.
_UNSPACED = rf"{UNSPACED}ー\p{{Hangul}}"
_SPACES = r"\s\x00-\x20"
_BLANK_LINE = r"\n[^\S\n]*+\n\s*"
_TOKEN = regex.compile(rf"([^\W_{_UNSPACED}]+|[^{_SPACES}]\p{{M}}*|{_BLANK_LINE})")
_CUTS_BEST_FIRST = ("\n\n", "\n", ". ", "。", " ")


class Match(NamedTuple):
    """A span that counts tokens."""

    covered: range
    label: str


class Tokens(NamedTuple):
    """A text's words, signs and blank lines, each with the spacing before it and its range."""

    words: list[str]
    gaps: list[str]
    starts: list[int]
    ends: list[int]

    def span(self, match: Match) -> Span:
        """The span of some tokens."""
        return Span(self.starts[match.covered[0]], self.ends[match.covered[-1]], match.label)

    def outermost(self, spans: Iterable[Span]) -> Iterator[Match]:
        """The tokens that each span touches. Of spans that overlap, the first and longest stays."""
        free = 0
        for start, end, label in sorted(spans, key=lambda span: (span.start, -span.end)):
            touched = range(bisect_right(self.ends, start), bisect_left(self.starts, end))
            if start < end and touched and touched.start >= free:
                free = touched.stop
                yield Match(touched, label)


class Annotated(NamedTuple):
    """A text to learn from, with its tokens and the outermost spans on them."""

    text: str
    tokens: Tokens
    matches: list[Match]

    @classmethod
    def of(cls, document: Document) -> Self:
        """A document, tokenized."""
        tokens = tokenize(document.text)
        return cls(document.text, tokens, list(tokens.outermost(document.spans)))


def tokenize(text: str) -> Tokens:
    """The tokens of a text in any language, with their accents composed."""
    pieces = _TOKEN.split(text)  # a gap, a token, a gap, and so on
    edges = list(accumulate(map(len, pieces)))
    words = [BREAK if word[0] == "\n" else word for word in pieces[1::2]]
    if not unicodedata.is_normalized("NFC", text):
        words = [unicodedata.normalize("NFC", word) for word in words]
    return Tokens(words, gaps=pieces[:-1:2], starts=edges[:-1:2], ends=edges[1::2])


def passages(text: str) -> Iterator[tuple[int, str]]:
    """Parts of bounded length, each with its offset, cut where a span is least likely."""
    start = 0
    while len(text) - start > PASSAGE_LENGTH:
        end = _best_cut(text, start + PASSAGE_LENGTH // 2, start + PASSAGE_LENGTH)
        yield start, text[start:end]
        start = end
    yield start, text[start:]


def _best_cut(text: str, earliest: int, latest: int) -> int:
    for mark in _CUTS_BEST_FIRST:
        found = text.rfind(mark, earliest, latest)
        if found >= 0:
            return found + len(mark)
    return latest
