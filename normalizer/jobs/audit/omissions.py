"""Places where a string that a document marks stands in it unmarked."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from normalizer.model.asides import Role
from normalizer.model.corpus import Corpus
from normalizer.model.spans import Spans
from normalizer.model.words import is_in_word

# In UTF-8: a character of the scripts without spaces, or else a run of letters and digits. The
# bytes \xc2 and \xe2 start punctuation.
_UNSPACED = rb"[\xe3-\xef][\x80-\xbf]{2}|(?:\xe0[\xb8-\xbf]|\xe1[\x80-\x82\x9e])[\x80-\xbf]"
_WORD = re.compile(rb"%s|(?:\w|(?!%s)[\xc3-\xe1\xf0-\xf4][\x80-\xbf]+)++" % (_UNSPACED, _UNSPACED))
_CHARACTER_BYTES = 4


def unmarked_mentions(corpus: Corpus, spans: Spans) -> Iterator[tuple[int, int, int]]:
    """The document, start and end of each place outside the spans where a mention recurs."""
    unannotated = _Unannotated(corpus)
    first_spans = np.searchsorted(spans.document, np.arange(len(corpus) + 1)).tolist()
    for document, (first, stop) in enumerate(pairwise(first_spans)):
        if first == stop:
            continue
        own = spans[first:stop]
        finder = _MentionFinder(corpus.text, own)
        gap_starts = [int(corpus.bounds[document]), *np.maximum.accumulate(own.end).tolist()]
        gap_ends = [*own.start.tolist(), int(corpus.bounds[document + 1])]
        for gap_start, gap_end in zip(gap_starts, gap_ends, strict=True):
            if finder.may_find(gap_start, gap_end):
                for start, end in finder.find(gap_start, gap_end):
                    if start not in unannotated:
                        yield document, start, end


class _Unannotated:
    """The parts of a text that are not meant to be annotated, such as a list of references."""

    def __init__(self, corpus: Corpus) -> None:
        asides = corpus.asides
        is_unread = (asides.role == Role.ANSWER) | (asides.role == Role.OMITTED)
        self._starts = asides.start[is_unread].tolist()
        self._reach = np.maximum.accumulate(asides.end[is_unread]).tolist()

    def __contains__(self, position: int) -> bool:
        begun = bisect_right(self._starts, position)
        return begun > 0 and position < self._reach[begun - 1]


class _MentionFinder:
    """Finds the mentions of some spans in their text, as whole words and the longest first."""

    def __init__(self, text: bytes, spans: Spans) -> None:
        self._text = text
        ranges = zip(spans.start.tolist(), spans.end.tolist(), strict=True)
        self._mentions = {text[start:end] for start, end in ranges}
        sizes = defaultdict(set)
        for mention in self._mentions:
            recurs_by_chance = len(mention.decode(errors="ignore")) == 1
            if not recurs_by_chance and (word := _WORD.match(mention)):
                sizes[word[0]].add(len(mention))
        self._sizes_by_first_word = {word: sorted(own, reverse=True) for word, own in sizes.items()}

    def may_find(self, start: int, end: int) -> bool:
        """Whether a range holds any mention's first word, which is quick to tell."""
        words = _WORD.findall(self._text, start, end)
        return not self._sizes_by_first_word.keys().isdisjoint(words)

    def find(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """The mentions in a range."""
        resume = start
        for word in _WORD.finditer(self._text, start, end):
            first = word.start()
            if first < resume:
                continue
            for size in self._sizes_by_first_word.get(word[0], ()):
                if first + size <= end and self._is_mention(first, first + size):
                    resume = first + size
                    yield first, resume
                    break

    def _is_mention(self, start: int, end: int) -> bool:
        text = self._text
        if text[start:end] not in self._mentions:
            return False
        before = text[max(start - _CHARACTER_BYTES, 0) : start].decode(errors="ignore")
        after = text[end : end + _CHARACTER_BYTES].decode(errors="ignore")
        return not any(map(is_in_word, before[-1:] + after[:1]))
