"""Places where a string that a document marks stands in it unmarked."""

import string
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from normalizer.model import utf8
from normalizer.model.arrays import NONE, Bools, Ints, among, covered, distinct, mask, piece_of
from normalizer.model.asides import Role
from normalizer.model.corpus import Corpus
from normalizer.model.spans import Spans
from normalizer.model.words import is_in_word

_ALPHANUMERIC = utf8.one_of((string.ascii_letters + string.digits).encode())
# Beyond ASCII, the bytes 0xC2 and 0xE2 start punctuation.
_STARTS_WORD = _ALPHANUMERIC | utf8.one_of(bytes([*b"_", *range(0xC3, 0xE2), *range(0xE3, 0xF5)]))
_CHARACTER_BYTES = 4
_PAIRS = 2**16  # of bytes
_SCATTER = np.uint64(0x9E3779B97F4A7C15)  # Knuth's multiplier, which spreads numbers over 64 bits


def unmarked_mentions(corpus: Corpus, spans: Spans) -> Iterator[tuple[int, int, int]]:
    """The document, start and end of each place outside the spans where a mention recurs.

    Mentions are found as whole words, and the longest first.
    """
    text = corpus.text
    is_sought = _STARTS_WORD[utf8.byte_at(text, spans.start)]
    is_sought &= utf8.character_end(text, spans.start) < spans.end  # else it recurs by chance
    sought = spans[is_sought]
    starts = _possible_starts(corpus, sought)
    starts = starts[covered(spans.start, spans.end, starts) == 0]
    documents = piece_of(corpus.bounds, starts)
    next_spans = np.append(spans.start, len(text))[piece_of(spans.start, starts) + 1]
    limits = np.minimum(next_spans, corpus.bounds[documents + 1])

    mentions = _Mentions(text, sought[among(sought.document, documents)])
    resume = 0
    columns = documents, starts, limits, _are_annotated(corpus, starts)
    for document, start, limit, is_annotated in zip(
        *(own.tolist() for own in columns), strict=True
    ):
        if start >= resume and (end := mentions.longest_at(document, start, limit)):
            resume = end
            if is_annotated:
                yield document, start, end


def _possible_starts(corpus: Corpus, spans: Spans) -> Ints:
    """In order, the places where a word starts as a mention of its document does."""
    text = corpus.text
    prefixes = utf8.words(text, spans.start)
    sizes = np.minimum(spans.end - spans.start, utf8.WORD_BYTES)
    tables = []
    for size in distinct(sizes).tolist():
        own = sizes == size
        keys = distinct(_keys(prefixes[own], size, spans.document[own]))
        tables.append((size, mask(_PAIRS, prefixes[own].astype(np.uint16)), keys))

    found = [NONE]
    for starts in _word_starts(text):
        words = utf8.words(text, starts)
        pairs = words.astype(np.uint16)
        for size, begins_mention, keys in tables:
            rows = np.flatnonzero(begins_mention[pairs])
            documents = piece_of(corpus.bounds, starts[rows])
            found.append(starts[rows[among(_keys(words[rows], size, documents), keys)]])
    return distinct(np.concatenate(found))


def _word_starts(text: bytes) -> Iterator[Ints]:
    """Block by block, the places that follow no ASCII letter or digit."""
    yield np.zeros(1, np.int64)
    for offset, block in utf8.blocks(text):
        yield np.flatnonzero(~_ALPHANUMERIC.take(block)) + offset + 1


def _keys(prefixes: NDArray[np.uint64], size: int, documents: Ints) -> Ints:
    """A hash of the first bytes of each prefix, and its document."""
    first_bytes = prefixes & np.uint64(256**size - 1)
    return (first_bytes ^ (documents.astype(np.uint64) * _SCATTER)).view(np.int64)


def _are_annotated(corpus: Corpus, positions: Ints) -> Bools:
    """Some parts of a text are not meant to be, such as a list of references."""
    asides = corpus.asides
    is_unread = (asides.role == Role.ANSWER) | (asides.role == Role.OMITTED)
    are_outside: Bools = covered(asides.start[is_unread], asides.end[is_unread], positions) == 0
    return are_outside


class _Mentions:
    """The mentions of some spans, by document."""

    def __init__(self, text: bytes, spans: Spans) -> None:
        self._text = text
        mentions = utf8.slices(text, spans.start, spans.end)
        self._mentions = set(zip(spans.document.tolist(), mentions, strict=True))
        sizes = defaultdict(set)
        for document, mention in self._mentions:
            sizes[document, mention[:2]].add(len(mention))
        self._sizes = {beginning: sorted(own, reverse=True) for beginning, own in sizes.items()}

    def longest_at(self, document: int, start: int, limit: int) -> int | None:
        """The end of the longest mention that stands as whole words at `start`."""
        text = self._text
        for size in self._sizes.get((document, text[start : start + 2]), ()):
            end = start + size
            if end <= limit and (document, text[start:end]) in self._mentions:
                mention = text[start:end].decode()
                before = text[max(start - _CHARACTER_BYTES, 0) : start].decode(errors="ignore")
                after = text[end : end + _CHARACTER_BYTES].decode(errors="ignore")
                if not (_goes_on(mention[0], before[-1:]) or _goes_on(mention[-1], after[:1])):
                    return end
        return None


def _goes_on(inside: str, outside: str) -> bool:
    """Whether a word goes on beyond a mention, given the characters on either side of its edge."""
    return is_in_word(inside) if outside == "_" else any(map(is_in_word, outside))
