"""The ways in which files count offsets."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable
from typing import NamedTuple

Range = tuple[int, int]  # a plain pair, as there is one for each span


class Counting(NamedTuple):
    """One way to count. Each code point is one unit, but for the `irregular` stretches."""

    name: str
    description: str  # it completes "The offsets …"
    irregular: re.Pattern[str] = re.compile(r"\A(?!)")
    size: Callable[[str], int] = len  # of an irregular stretch
    has_inclusive_end: bool = False

    def length(self, text: str) -> int:
        """How many units a text has."""
        surplus = sum(self.size(found) - len(found) for found in self.irregular.findall(text))
        return len(text) + surplus


CODE_POINTS = Counting("code-points", "count code points")
UTF16 = Counting("utf16", "count UTF-16 units", re.compile("[\U00010000-\U0010ffff]"), lambda _: 2)
BYTES = Counting(
    "bytes", "count UTF-8 bytes", re.compile(r"[^\0-\x7f]"), lambda found: len(found.encode())
)
LF = Counting("lf", "ignore the CR of CRLF line ends", re.compile("\r\n"), lambda _: 1)
# Those that `--offsets` can name.
COUNTINGS = {counting.name: counting for counting in (CODE_POINTS, UTF16, BYTES, LF)}
# Those that stored mentions can prove, the likeliest first.
PROVABLE = (
    *COUNTINGS.values(),
    Counting(
        "crlf", "count CRLF line ends, but the text has LF", re.compile("(?<!\r)\n"), lambda _: 2
    ),
    Counting(
        "composed",
        "count composed accents, but the text's are decomposed",
        re.compile(r"\w[\u0300-\u036f]+"),
        lambda found: len(unicodedata.normalize("NFC", found)),
    ),
    Counting("inclusive", "have an inclusive end", has_inclusive_end=True),
)


def counts_alike(text: str) -> bool:
    """Whether every way that `--offsets` can name gives a text the same offsets."""
    return text.isascii() and "\r" not in text


class Ruler:
    """Converts one text's offsets between a counting and code points."""

    def __init__(self, text: str, counting: Counting) -> None:
        self._end_shift = 1 if counting.has_inclusive_end else 0
        # The regular runs between the irregular stretches: where each starts, in code points and
        # in units, and where it ends.
        self._run_starts = [0]
        self._run_units = [0]
        self._run_ends = []
        for found in counting.irregular.finditer(text):
            run_length = found.start() - self._run_starts[-1]
            self._run_ends.append(found.start())
            self._run_starts.append(found.end())
            self._run_units.append(self._run_units[-1] + run_length + counting.size(found[0]))
        self._run_ends.append(len(text))

    def read(self, start: int, end: int) -> Range | None:
        """The code points that stated offsets mean; None if they are no range of whole ones."""
        first = self._position(start)
        last = self._position(end + self._end_shift)
        if first is None or last is None or last < first:
            return None
        return first, last

    def state(self, start: int, end: int) -> Range:
        """The offsets to write for a range of code points."""
        return self._units(start), self._units(end) - self._end_shift

    def _position(self, offset: int) -> int | None:
        if offset < 0:
            return None
        run = bisect_right(self._run_units, offset) - 1
        position = self._run_starts[run] + offset - self._run_units[run]
        return position if position <= self._run_ends[run] else None

    def _units(self, position: int) -> int:
        run = bisect_right(self._run_starts, position) - 1
        return self._run_units[run] + min(position, self._run_ends[run]) - self._run_starts[run]
