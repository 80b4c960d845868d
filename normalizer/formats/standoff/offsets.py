"""Checking stored offsets against the stored mention, and naming the cause of a mismatch."""

import unicodedata
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from normalizer.model.arrays import Ints, offsets

WRONG_OFFSETS = "wrong-offsets"
_NEARBY_CHARACTERS = 10
_MOST_UNITS_FOR_A_CHARACTER = 4  # in any way of counting
_FIRST_ACCENT = 0x300
_LAST_ACCENT = 0x36F


def same_mention(one: str, other: str) -> bool:
    """Formats store line ends and tabs as spaces, and editors compose accents."""
    return one == other or _composed_words(one) == _composed_words(other)


def _composed_words(text: str) -> list[str]:
    return unicodedata.normalize("NFC", text).split()


class Explanation(NamedTuple):
    """The wording of a fault in a span's offsets."""

    code: str
    message: str
    hint: str = ""


class Diagnosis:
    """The other ways in which one text's offsets may have been counted."""

    def __init__(self, text: str) -> None:
        self._text = text

    def explain(self, start: int, end: int, mention: str | None) -> Explanation:
        """What is wrong with offsets that are no range of the text, or do not give the mention."""
        stated = f"Offsets {start}–{end}"
        size = len(self._text)
        could_be_range = 0 <= start <= end <= _MOST_UNITS_FOR_A_CHARACTER * size
        if mention and mention.strip() and could_be_range:
            for cause, low, high in self._candidates(start, end, mention):
                if high <= size and same_mention(self._text[low:high], mention):
                    right = self._tight_offsets(low, high)
                    message = f"{stated} {cause}: '{mention}' is at {right}."
                    hint = f"Write {right}: code points, end exclusive."
                    return Explanation(WRONG_OFFSETS, message, hint)
        if 0 <= start <= end <= size:
            held = self._text[start:end]
            return Explanation("mention-mismatch", f"{stated} hold '{held}', not '{mention}'.")
        return Explanation(WRONG_OFFSETS, f"{stated} are no range of the text's {size} characters.")

    def _candidates(self, start: int, end: int, mention: str) -> Iterator[tuple[str, int, int]]:
        """Each possible cause, the likeliest first, with the range that the offsets then mean."""
        for cause, counted in self._countings.items():
            yield cause, int(np.searchsorted(counted, start)), int(np.searchsorted(counted, end))
        if len(mention) != end - start:
            yield "have an inclusive end", start, end + 1
            return
        earliest = max(start - _NEARBY_CHARACTERS, 0)
        found = self._text.find(mention, earliest, end + _NEARBY_CHARACTERS)
        if found >= 0:
            yield f"are off by {start - found:+}", found, found + len(mention)

    @cached_property
    def _countings(self) -> dict[str, Ints]:
        """For each way of counting, the offset that it gives to each character."""
        code = np.frombuffer(self._text.encode("utf-32-le"), "<u4")
        utf16_units = np.where(code > 0xFFFF, 2, 1)
        utf8_bytes = 1 + np.searchsorted([0x7F, 0x7FF, 0xFFFF], code)
        is_accent = (code >= _FIRST_ACCENT) & (code <= _LAST_ACCENT)
        sizes = {
            "count UTF-16 units": utf16_units,
            "count UTF-8 bytes": utf8_bytes,
            "ignore the CR of CRLF line ends": np.where(code == ord("\r"), 0, 1),
            "count CRLF line ends, but the text has LF": np.where(code == ord("\n"), 2, 1),
            "count composed accents, but the text's are decomposed": np.where(is_accent, 0, 1),
        }
        return {cause: offsets(size) for cause, size in sizes.items()}

    def _tight_offsets(self, start: int, end: int) -> str:
        """A range without the whitespace at its edges, as a message shows it."""
        held = self._text[start:end]
        start += len(held) - len(held.lstrip())
        return f"{start}–{start + len(held.strip())}"
