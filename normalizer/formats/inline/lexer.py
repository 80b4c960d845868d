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

# The kinds of tag, each as the change that it makes to the depth.
OPEN = 1
EMPTY = 0
CLOSE = -1

_LETTERS = b"_:ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz" + bytes(range(128, 256))
_NAME_START = utf8.one_of(_LETTERS)
NAME = utf8.one_of(_LETTERS + b"0123456789.-")
_AFTER_NAME = utf8.one_of(b" \t\r\n/>")
LONGEST_NAME = 1024
_NO_TAG = 0  # the code of the empty name, which a '<' has if it starts no tag
_BIT_BETWEEN_ANGLES = ord("<") ^ ord(">")

_OPAQUE = re.compile(
    rb"""
      <!--.*?-->
    | <!\[CDATA\[.*?\]\]>
    | <\?xml\s[^<>]*>  # even if it lacks its last '?'
    | <\?.*?\?>
    | <!DOCTYPE (?: [^\[>"'] | "[^"]*" | '[^']*' )*+
      (?: \[ (?: <!--.*?--> | <\?.*?\?> | [^\]"'] | "[^"]*" | '[^']*' )*+ \] \s* )? >
    """,
    re.DOTALL | re.VERBOSE,
)
_OPAQUE_START = re.compile(rb"<!--|<!\[CDATA\[|<\?|<!DOCTYPE")
_QUOTED_TAG = re.compile(rb"""<(?:[^<>"']|"[^"<]*"|'[^'<]*')*+>""")
# A name, and its value in double quotes, in single quotes or bare.
ATTRIBUTE = re.compile(r"""\s([^\s=<>"']+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s<>"']+))""")


class Ranges(NamedTuple):
    """Sorted, disjoint ranges of the source."""

    start: Ints
    end: Ints

    def hold(self, positions: Ints) -> Bools:
        """Whether each position lies in a range."""
        if not len(self.start):
            return np.zeros(len(positions), bool)
        latest = piece_of(self.start, positions)
        return (latest >= 0) & (positions < self.end[latest])

    def where(self, is_kept: Bools) -> "Ranges":
        """Some of the ranges."""
        return Ranges(self.start[is_kept], self.end[is_kept])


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
        """Whether each tag's name passes a test, which is asked once for each name."""
        passes: Bools = np.array([test(name) for name in self.names], bool).take(self.name)
        return passes

    def name_of(self, tag: int) -> str:
        """One tag's name, as it is written."""
        return self.names[int(self.name[tag])]

    def extent(self, tag: int) -> tuple[int, int]:
        """Where one tag starts and ends."""
        return int(self.start[tag]), int(self.end[tag])

    def count_before(self, positions: Ints) -> Ints:
        """How many tags start before each position."""
        # In the tags' type: NumPy would otherwise widen them all.
        return np.searchsorted(self.start, positions.astype(self.start.dtype))

    def spellings(self, data: bytes, rows: Ints) -> tuple[Ints, list[str]]:
        """A code for the text of each of some tags, and the distinct texts."""
        return utf8.intern(data, self.start[rows], self.end[rows])

    def are_bare(self, rows: Ints | slice) -> Bools:
        """Whether each of some tags holds nothing but its name, and a slash if its kind has one."""
        sizes_with_angles = ints(len(f"<{name}>".encode()) for name in self.names)
        has_slash = self.kind[rows] != OPEN
        bare_sizes = sizes_with_angles[self.name[rows]] + has_slash
        are_bare: Bools = self.end[rows] - self.start[rows] == bare_sizes
        return are_bare


class Lexed(NamedTuple):
    """What each '<' of a source starts."""

    tags: Tags
    opaque: Ranges  # comments, processing instructions, DOCTYPEs and CDATA sections
    strays: Ints  # each '<' that starts none of the above


def lex(source: Source, opaque_pattern: re.Pattern[bytes] = _OPAQUE) -> Lexed:
    """The tags of some files. What matches the pattern at a `<!` or a `<?` hides any tag in it."""
    candidates = _all_candidates(source.data)
    candidates.name[_reaching_next_file(source, candidates)] = _NO_TAG

    non_tags = candidates.start[candidates.name == _NO_TAG].astype(np.int64)
    following = utf8.byte_at(source.data, non_tags + 1)
    may_be_opaque = (following == ord("!")) | (following == ord("?"))
    opaque = _opaque_ranges(source, opaque_pattern, non_tags[may_be_opaque])

    first_hidden = candidates.count_before(opaque.start)
    hidden_counts = candidates.count_before(opaque.end) - first_hidden
    candidates.name[ranges(first_hidden, hidden_counts)] = _NO_TAG
    tags = candidates[candidates.name != _NO_TAG]
    return Lexed(tags, opaque, strays=non_tags[~opaque.hold(non_tags)])


def _reaching_next_file(source: Source, candidates: Tags) -> Ints:
    """The candidates that end in a later file than they start in."""
    last_in_file = candidates.count_before(source.ends) - 1
    exists = last_in_file >= 0
    last_in_file = last_in_file[exists]
    return last_in_file[candidates.end[last_in_file] > source.ends[exists]]


class _Block(NamedTuple):
    start: int
    end: int


def _blocks(data: bytes) -> Iterator[_Block]:
    """Parts that fit the processor's cache and cut no tag in two."""
    start = 0
    while (end := data.find(b"<", start + thresholds.LEXED_BYTES_AT_ONCE)) >= 0:
        yield _Block(start, end)
        start = end
    yield _Block(start, len(data))


def _all_candidates(data: bytes) -> Tags:
    """Each '<' as a tag. The blocks are counted first, so that each can fill its rows in place."""
    blocks = list(_blocks(data))

    def count(block: _Block) -> int:
        return int(np.count_nonzero(utf8.view(data)[block.start : block.end] == ord("<")))

    row_bounds = offsets(ints(in_threads(count, blocks)))
    total = row_bounds[-1]
    start = np.empty(total, utf8.offset_type(data))
    end = np.empty_like(start)
    name = np.empty_like(start)
    kind = np.empty(total, np.int8)

    def rows_of(number: int) -> slice:
        return slice(row_bounds[number], row_bounds[number + 1])

    def fill(number: int) -> list[str]:
        part = _candidates(data, blocks[number])
        rows = rows_of(number)
        start[rows] = part.start
        end[rows] = part.end
        kind[rows] = part.kind
        name[rows] = part.name
        return part.names

    codes = {"": _NO_TAG}
    for number, own_names in enumerate(in_threads(fill, range(len(blocks)))):
        shared_codes = ints(codes.setdefault(own, len(codes)) for own in own_names)
        rows = rows_of(number)
        name[rows] = shared_codes[name[rows]]
    return Tags(start, end, kind, name, list(codes))


def _candidates(data: bytes, block: _Block) -> Tags:
    """Each '<' of a block as a tag, with a table of names of its own."""
    is_angle = utf8.view(data)[block.start : block.end] | _BIT_BETWEEN_ANGLES == ord(">")
    # With two stand-ins at the end, every '<' has two angles after it.
    angles = np.append(np.flatnonzero(is_angle) + block.start, [block.end, block.end])
    is_greater = utf8.byte_at(data, angles) == ord(">")
    is_greater[-2:] = False
    less = np.flatnonzero(~is_greater[:-2])
    start = angles[less]
    end = angles[less + 1] + 1

    is_end_tag = utf8.byte_at(data, start + 1) == ord("/")
    name_start = start + 1 + is_end_tag
    name_end = utf8.skip(data, name_start, NAME, LONGEST_NAME)
    is_tag = is_greater[less + 1]
    is_tag &= _NAME_START[utf8.byte_at(data, name_start)]
    is_tag &= _AFTER_NAME[utf8.byte_at(data, name_end)]

    # The first '>' ends a tag, unless it lies in an attribute value: then another must follow.
    may_end_later = is_tag & is_greater[less + 2] & (name_end < end - 1)
    for row in np.flatnonzero(may_end_later).tolist():
        if whole := _QUOTED_TAG.match(data, start[row]):
            end[row] = whole.end()

    name, names = utf8.intern(data, name_start, np.where(is_tag, name_end, name_start))
    kind = np.full(len(start), OPEN, np.int8)
    kind[utf8.byte_at(data, end - 2) == ord("/")] = EMPTY
    kind[is_end_tag] = CLOSE
    return Tags(start, end, kind, name, names)


def _opaque_ranges(source: Source, pattern: re.Pattern[bytes], candidates: Ints) -> Ranges:
    starts = []
    ends = []
    resume = 0
    file_ends = source.ends[source.file_of(candidates)]
    for start, file_end in zip(candidates.tolist(), file_ends.tolist(), strict=True):
        if start < resume:
            continue
        if match := pattern.match(source.data, start, file_end):
            resume = match.end()
            starts.append(start)
            ends.append(resume)
        elif _OPAQUE_START.match(source.data, start):
            # It never ends. Searching again from each later one would take quadratic time.
            resume = file_end
    return Ranges(ints(starts), ints(ends))


def attributes(tag: str) -> dict[str, str]:
    """A start tag's attributes, by their names in lower case."""
    return {
        name.lower(): unescape(double_quoted or single_quoted or bare)
        for name, double_quoted, single_quoted, bare in ATTRIBUTE.findall(tag)
    }


def local_name(name: str) -> str:
    """A name without its namespace prefix."""
    return name.rpartition(":")[2] or name
