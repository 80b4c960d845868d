"""Finding the tags in a source. One lexer serves XML and tagged text, well-formed or not."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from html import unescape
from typing import NamedTuple

import numpy as np

from normalizer.model import thresholds, utf8
from normalizer.model.arrays import Bools, Ints, ints, offsets, piece_of, ranges
from normalizer.model.source import Source
from normalizer.model.threads import in_threads

OPEN, EMPTY, CLOSE = 1, 0, -1
_LETTERS = b"_:ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz" + bytes(range(128, 256))
_NAME_START = utf8.one_of(_LETTERS)
NAME = utf8.one_of(_LETTERS + b"0123456789.-")
_AFTER_NAME = utf8.one_of(b" \t\r\n/>")
LONGEST_NAME = 1024

_OPAQUE = re.compile(
    rb"""<!--.*?-->|<!\[CDATA\[.*?\]\]>|<\?xml\s[^<>]*>|<\?.*?\?>
    |<!DOCTYPE(?:[^\[>"']|"[^"]*"|'[^']*')*+
     (?:\[(?:<!--.*?-->|<\?.*?\?>|[^\]"']|"[^"]*"|'[^']*')*+\]\s*)?>""",
    re.DOTALL | re.VERBOSE,
)
_UNENDED = re.compile(rb"<!--|<!\[CDATA\[|<\?|<!DOCTYPE")
_QUOTED_TAG = re.compile(rb"""<(?:[^<>"']|"[^"<]*"|'[^'<]*')*+>""")
ATTRIBUTE = re.compile(r"""\s([^\s=<>"']+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s<>"']+))""")


class Ranges(NamedTuple):
    """Sorted, disjoint ranges of the source."""

    start: Ints
    end: Ints

    def hold(self, positions: Ints) -> Bools:
        if not len(self.start):
            return np.zeros(len(positions), bool)
        latest = piece_of(self.start, positions)
        return (latest >= 0) & (positions < self.end[latest])


@dataclass(frozen=True, eq=False)
class Tags:
    """Tags in source order. `name` indexes `names`."""

    start: Ints
    end: Ints
    kind: Ints
    name: Ints
    names: list[str]

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, rows: Ints | Bools) -> "Tags":
        return Tags(self.start[rows], self.end[rows], self.kind[rows], self.name[rows], self.names)

    def named(self, test: Callable[[str], bool]) -> Bools:
        passes: Bools = np.array([test(name) for name in self.names], bool)[self.name]
        return passes

    def extent(self, tag: int) -> tuple[int, int]:
        return int(self.start[tag]), int(self.end[tag])


class Lexed(NamedTuple):
    tags: Tags
    opaque: Ranges  # comments, processing instructions, DOCTYPEs and CDATA sections
    strays: Ints  # each '<' that starts none of the above


def lex(source: Source, not_text: re.Pattern[bytes] = _OPAQUE) -> Lexed:
    data = source.data
    tags = _every_candidate(data)
    start, end, name = tags.start, tags.end, tags.name
    last = np.searchsorted(start, source.ends.astype(start.dtype)) - 1
    name[last[last >= 0][end[last[last >= 0]] > source.ends[last >= 0]]] = (
        0  # ends in the next file
    )

    others = start[name == 0].astype(np.int64)
    second = utf8.byte_at(data, others + 1)
    opaque = _opaque_ranges(source, not_text, others[(second == ord("!")) | (second == ord("?"))])
    first, stop = (np.searchsorted(start, edge.astype(start.dtype)) for edge in opaque)
    name[ranges(first, stop - first)] = 0
    return Lexed(tags[name != 0], opaque, others[~opaque.hold(others)])


def _every_candidate(data: bytes) -> Tags:
    """With one table of names, in which the empty one is 0."""
    stretches = list(_stretches(data))
    sizes = in_threads(
        lambda s: np.count_nonzero(utf8.view(data)[s[0] : s[1]] == ord("<")), stretches
    )
    first = offsets(np.array(sizes))
    start, end, name = (np.empty(first[-1], utf8.offset_type(data)) for _ in range(3))
    kind = np.empty(first[-1], np.int8)

    def fill(number: int) -> list[str]:
        part, rows = _candidates(data, *stretches[number]), slice(*first[number : number + 2])
        start[rows], end[rows], kind[rows], name[rows] = part.start, part.end, part.kind, part.name
        return part.names

    names = {"": 0}
    for number, own in enumerate(in_threads(fill, range(len(stretches)))):
        codes = name[first[number] : first[number + 1]]
        codes[:] = ints(names.setdefault(spelling, len(names)) for spelling in own)[codes]
    return Tags(start, end, kind, name, list(names))


def _stretches(data: bytes) -> Iterator[tuple[int, int]]:
    """Parts that fit the processor's cache and cut no tag in two."""
    start = 0
    while (end := data.find(b"<", start + thresholds.LEXED_BYTES_AT_ONCE)) >= 0:
        yield start, end
        start = end
    yield start, len(data)


def _candidates(data: bytes, low: int, high: int) -> Tags:
    """Each '<' of a stretch as a tag. What is none has an empty name."""
    angles = np.append(np.flatnonzero(utf8.view(data)[low:high] | 2 == ord(">")) + low, [high] * 2)
    closes = utf8.byte_at(data, angles) == ord(">")
    closes[-2:] = False
    at = np.flatnonzero(~closes[:-2])
    start, end, is_tag = angles[at], angles[at + 1] + 1, closes[at + 1]
    is_close = utf8.byte_at(data, start + 1) == ord("/")
    name_start = start + 1 + is_close
    name_end = utf8.skip(data, name_start, NAME, LONGEST_NAME)
    is_tag &= (
        _NAME_START[utf8.byte_at(data, name_start)] & _AFTER_NAME[utf8.byte_at(data, name_end)]
    )
    # The first '>' ends a tag, unless it lies in an attribute value: then another must follow.
    for row in np.flatnonzero(is_tag & closes[at + 2] & (name_end < end - 1)).tolist():
        if whole := _QUOTED_TAG.match(data, start[row]):
            end[row] = whole.end()
    name, names = utf8.intern(data, name_start, np.where(is_tag, name_end, name_start))
    kind = (utf8.byte_at(data, end - 2) != ord("/")).astype(np.int8)
    kind[is_close] = CLOSE
    return Tags(start, end, kind, name, names)


def _opaque_ranges(source: Source, pattern: re.Pattern[bytes], candidates: Ints) -> Ranges:
    starts, ends = [], []
    resume = 0
    file_ends = source.ends[source.file_of(candidates)]
    for start, file_end in zip(candidates.tolist(), file_ends.tolist(), strict=True):
        if start < resume:
            continue
        if match := pattern.match(source.data, start, file_end):
            starts.append(start)
            ends.append(resume := match.end())
        elif _UNENDED.match(source.data, start):
            resume = file_end  # searching again from each later one would take quadratic time
    return Ranges(ints(starts), ints(ends))


def attributes(tag: str) -> dict[str, str]:
    """A start tag's attributes, by their names in lower case."""
    found = ATTRIBUTE.findall(tag)
    return {name.lower(): unescape(a or b or bare) for name, a, b, bare in found}


def local_name(name: str) -> str:
    return name.rpartition(":")[2] or name
