"""Finding the tags in a source. One lexer serves XML and tagged text, well-formed or not."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from html import unescape
from typing import NamedTuple

import numpy as np

from normalizer.model import utf8
from normalizer.model.arrays import Bools, Ints, ints, piece_of
from normalizer.model.source import Source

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
    angles = np.append(utf8.where(data, lambda block: block | 2 == ord(">")), [len(data)] * 2)
    closes = utf8.byte_at(data, angles) == ord(">")
    closes[-2:] = False
    at = np.flatnonzero(~closes[:-2])
    start, end = angles[at], angles[at + 1] + 1
    is_tag, closes_twice = closes[at + 1], closes[at + 2]
    del angles, closes, at

    second = utf8.byte_at(data, start + 1)
    opaque = _opaque_ranges(source, not_text, start[(second == ord("!")) | (second == ord("?"))])
    visible = np.ones(len(start), bool)
    first, stop = np.searchsorted(start, opaque.start), np.searchsorted(start, opaque.end)
    visible[first] = False
    for row in np.flatnonzero(stop - first > 1).tolist():
        visible[first[row] : stop[row]] = False

    is_close = second == ord("/")
    name_start = start + 1 + is_close
    name_end = utf8.skip(data, name_start, NAME, LONGEST_NAME)
    is_tag &= visible & _NAME_START[utf8.byte_at(data, name_start)]
    is_tag &= _AFTER_NAME[utf8.byte_at(data, name_end)]
    # The first '>' ends a tag, unless it lies in an attribute value: then another must follow.
    unsure = np.flatnonzero(is_tag & closes_twice & (name_end < end - 1))
    for row, position in zip(unsure.tolist(), start[unsure].tolist(), strict=True):
        if whole := _QUOTED_TAG.match(data, position):
            end[row] = whole.end()
    last = np.searchsorted(start, source.ends) - 1
    last, file_ends = last[last >= 0], source.ends[last >= 0]
    is_tag[last[end[last] > file_ends]] = False

    strays = start[visible & ~is_tag]
    start, end, is_close = start[is_tag], end[is_tag], is_close[is_tag]
    name, names = utf8.intern(data, name_start[is_tag], name_end[is_tag])
    kind = (utf8.byte_at(data, end - 2) != ord("/")).astype(np.int8)
    kind[is_close] = CLOSE
    return Lexed(Tags(start, end, kind, name, names), opaque, strays)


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
