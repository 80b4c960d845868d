"""Checking stored offsets against the stored mention, and naming the cause of a mismatch."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from normalizer.model.arrays import Ints, ints, offsets

_NEARBY = 10  # characters


def same_mention(one: str, other: str) -> bool:
    """Formats store line ends and tabs as spaces, and editors compose accents."""

    def fold(text: str) -> list[str]:
        return unicodedata.normalize("NFC", text).split()

    return one == other or fold(one) == fold(other)


class Diagnosis:
    """The other ways in which one text's offsets may have been counted."""

    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def _countings(self) -> dict[str, Ints]:
        """For each way, the offset that it gives to each character."""
        code = np.frombuffer(self._text.encode("utf-32-le"), "<u4").astype(np.int64)
        marks = ints(m.start() for m in re.finditer("[\u0300-\u036f]", self._text))
        composed = np.ones(len(code), np.int64)
        composed[marks] = 0
        sizes = {
            "count UTF-16 units": 1 + (code > 0xFFFF),
            "count UTF-8 bytes": 1 + (code > 0x7F) + (code > 0x7FF) + (code > 0xFFFF),
            "ignore the CR of CRLF line ends": (code != 13).astype(np.int64),
            "count CRLF line ends, but the text has LF": 1 + (code == 10),
            "count composed accents, but the text's are decomposed": composed,
        }
        return {cause: offsets(size) for cause, size in sizes.items()}

    def _candidates(self, start: int, end: int, mention: str) -> Iterator[tuple[str, int, int]]:
        for cause, counted in self._countings.items():
            yield cause, int(np.searchsorted(counted, start)), int(np.searchsorted(counted, end))
        if len(mention) != end - start:
            yield "have an inclusive end", start, end + 1
        found = self._text.find(mention, max(start - _NEARBY, 0), end + _NEARBY)
        if found >= 0 and len(mention) == end - start:
            yield f"are off by {start - found:+}", found, found + len(mention)

    def explain(self, start: int, end: int, mention: str | None) -> tuple[str, str, str]:
        """The code, message and hint for offsets that do not give the mention."""
        text, stated = self._text, f"Offsets {start}–{end}"
        in_range = 0 <= start <= end <= len(text)
        if mention and mention.strip() and 0 <= start <= end <= 4 * len(text):
            for cause, low, high in self._candidates(start, end, mention):
                if high <= len(text) and same_mention(found := text[low:high], mention):
                    low += len(found) - len(found.lstrip())
                    right = f"{low}–{low + len(found.strip())}"
                    message = f"{stated} {cause}: '{mention}' is at {right}."
                    return "wrong-offsets", message, f"Write {right}: code points, end exclusive."
        if in_range:
            return "mention-mismatch", f"{stated} hold '{text[start:end]}', not '{mention}'.", ""
        return "wrong-offsets", f"{stated} are no range of the text's {len(text)} characters.", ""
