"""Strings that are marked in more than one way, or marked here and not there."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from normalizer.jobs.audit import items
from normalizer.jobs.audit.edges import Sighting
from normalizer.model.corpus import Corpus
from normalizer.model.spans import Spans

_WORD = re.compile(rb"(?:\w|[\xc3-\xe1\xe3-\xf4][\x80-\xbf]+)++")  # \xc2 and \xe2 start punctuation
_SHORTEST_UNMARKED = 2  # bytes: a lone letter recurs by chance
UNMARKED = ""


class Way(NamedTuple):
    """One way to mark a string: the text left out on either side, and the label."""

    left: str
    marked: str
    right: str
    label: str


@dataclass
class StringCounts:
    marked: Counter[tuple[str, str]] = field(default_factory=Counter)  # by string and label
    partly: Counter[Way] = field(default_factory=Counter)  # with one more item on a side
    unmarked: Counter[str] = field(default_factory=Counter)
    sightings: dict[object, Sighting] = field(default_factory=dict)
    # Where a string first stands unmarked: a batch, a range and a document.
    omissions: dict[str, tuple[int, int, int, int]] = field(default_factory=dict)

    def update(self, other: "StringCounts") -> None:
        self.marked.update(other.marked)
        self.partly.update(other.partly)
        self.unmarked.update(other.unmarked)
        for key, sighting in other.sightings.items():
            self.sightings.setdefault(key, sighting)
        for text, omission in other.omissions.items():
            self.omissions.setdefault(text, omission)


class Conflict(NamedTuple):
    kind: str  # boundaries, labels or unmarked
    text: str
    ways: list[tuple[Way, int]]  # the commonest first

    @property
    def at_stake(self) -> int:
        return sum(count for _, count in self.ways[1:])


def _folded(text: str) -> str:
    text = " ".join(text.split())
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def count_strings(corpus: Corpus, batch: int) -> StringCounts:
    """The corpus's spans must have no whitespace at their edges."""
    rows = np.flatnonzero((corpus.spans.label >= 0) & (corpus.spans.end > corpus.spans.start))
    spans, result = corpus.spans[rows], StringCounts()
    marked = list(zip(map(_folded, corpus.mentions(spans)), spans.names(), strict=True))
    contexts = corpus.before(spans, items.CONTEXT_BYTES), corpus.after(spans, items.CONTEXT_BYTES)
    sightings = [(batch, row) for row in rows.tolist()]
    result.marked.update(marked)
    result.sightings.update(zip(reversed(marked), reversed(sightings), strict=True))
    for at_end, own in enumerate(contexts):
        for (mention, label), context, sighting in zip(marked, own, sightings, strict=True):
            if found := items.outer(context, at_end=bool(at_end)):
                item, gap = items.spelling(found), " " * (len(found[0]) > len(found[1]))
                way = (
                    Way("", mention, gap + item, label)
                    if at_end
                    else Way(item + gap, mention, "", label)
                )
                result.partly[way] += 1
                result.sightings.setdefault(way, sighting)
    first = np.searchsorted(spans.document, np.arange(len(corpus) + 1)).tolist()
    for document, (low, high) in enumerate(pairwise(first)):
        for start, end in _unmarked(corpus, document, spans[low:high]) if high > low else ():
            text = _folded(corpus.text[start:end].decode())
            result.unmarked[text] += 1
            result.omissions.setdefault(text, (batch, start, end, document))
    return result


def _unmarked(corpus: Corpus, document: int, spans: Spans) -> Iterator[tuple[int, int]]:
    """The places outside any span where one of the document's mentions stands as whole words."""
    text = corpus.text
    starts, ends = spans.start.tolist(), spans.end.tolist()
    mentions = {text[start:end] for start, end in zip(starts, ends, strict=True)}
    sizes = defaultdict(set)  # of the mentions that start with each word
    for mention in mentions:
        if len(mention) >= _SHORTEST_UNMARKED and (word := _WORD.match(mention)):
            sizes[word[0]].add(len(mention))
    longest_first = {word: sorted(own, reverse=True) for word, own in sizes.items()}
    gap_starts = [int(corpus.bounds[document]), *np.maximum.accumulate(spans.end).tolist()]
    for resume, gap_end in zip(
        gap_starts, [*starts, int(corpus.bounds[document + 1])], strict=True
    ):
        if longest_first.keys().isdisjoint(_WORD.findall(text, resume, gap_end)):
            continue
        for word in _WORD.finditer(text, resume, gap_end):
            start = word.start()
            for size in longest_first.get(word[0], ()) if start >= resume else ():
                end = start + size
                if (
                    end <= gap_end
                    and text[start:end] in mentions
                    and _stands_alone(text, start, end)
                ):
                    yield start, end
                    resume = end
                    break


def _stands_alone(text: bytes, start: int, end: int) -> bool:
    before = text[max(start - 4, 0) : start].decode(errors="ignore")[-1:]
    return not before.isalnum() and not text[end : end + 4].decode(errors="ignore")[:1].isalnum()


def conflicts(counted: StringCounts) -> list[Conflict]:
    by_text: dict[str, list[tuple[Way, int]]] = defaultdict(list)
    for (text, label), count in counted.marked.items():
        by_text[text].append((Way("", text, "", label), count))
    narrower = defaultdict(list)
    for way, count in counted.partly.items():
        if (text := "".join(way[:3])) in by_text:
            narrower[text].append((way, count))

    def conflict(kind: str, text: str, others: Sequence[tuple[Way, int]] = ()) -> Conflict:
        return Conflict(kind, text, sorted([*by_text[text], *others], key=lambda w: (-w[1], w[0])))

    found = [conflict("boundaries", text, ways) for text, ways in narrower.items()]
    found += [conflict("labels", text) for text, ways in by_text.items() if len(ways) > 1]
    found += [
        conflict("unmarked", text, [(Way(text, "", "", UNMARKED), count)])
        for text, count in counted.unmarked.items()
    ]
    return sorted(found, key=lambda conflict: (-conflict.at_stake, conflict.text))
