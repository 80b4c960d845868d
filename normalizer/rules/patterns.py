"""A rule's regular expressions, run over many texts with a time limit."""

import unicodedata
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Literal

import numpy as np
import regex

from normalizer.model import limits, utf8
from normalizer.model.arrays import Bools, Ints, ints

Edge = Literal["start", "end"]
_LIST = regex.compile(r"\\L<([^>]*)>")
_BACK_REFERENCE = regex.compile(r"\\[1-9g]|\(\?P=|\(\?\(")
# These test a character without telling a partial match that they ran out of text.
_UNSCREENABLE = regex.compile(r"\\[bBmMXKG]|\(\?\(|\(\*|\(\?[a-zA-Z]*[mrw]|\{[^}]*[<eids]")


def expand_lists(source: str, lists: Mapping[str, Sequence[str]]) -> str:
    r"""Replace each `\L<name>` by its items. Their spaces and apostrophes match any kind."""

    def alternatives(found: regex.Match[str]) -> str:
        items = sorted({_composed(item) for item in lists[found[1]]}, key=lambda i: (-len(i), i))
        escaped = "|".join(regex.escape(item, literal_spaces=True) for item in items) or "(?!)"
        return "(?:" + regex.sub("['’] ?", r"['’]\\s*", escaped).replace(" ", r"\s+") + ")"

    return _LIST.sub(alternatives, _composed(source))


def _composed(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFC", text)


class Pattern:
    """Matches at a text's `edge` or, without one, anywhere. Accents are composed first."""

    def __init__(self, source: str, edge: Edge | None = None) -> None:
        self.source, self._is_anchored = source, edge is not None
        # A search that must end at the end is far quicker backwards.
        ends_at_end = source.endswith("$") and not _BACK_REFERENCE.search(source)
        self.backwards = edge == "end" or (edge is None and ends_at_end)
        self._possible: dict[int, bool] = {}

    @cached_property
    def compiled(self) -> regex.Pattern[str]:
        return regex.compile(self.source, regex.REVERSE if self.backwards else 0)

    def _matches(self, texts: Sequence[str]) -> list[regex.Match[str] | None]:
        find = self.compiled.match if self._is_anchored else self.compiled.search
        seconds = limits.PATTERN_SECONDS
        return [find(t if t.isascii() else _composed(t), timeout=seconds) for t in texts]

    def found(self, texts: Sequence[str]) -> Bools:
        return np.fromiter(map(bool, self._matches(texts)), bool, len(texts))

    def follows(self, texts: Sequence[str], contexts: Sequence[str]) -> Bools:
        """Whether each context starts with a match, which may look back into its text."""
        match, seconds = self.compiled.match, limits.PATTERN_SECONDS
        pairs = zip(map(_composed, texts), map(_composed, contexts), strict=True)
        found = (match(text + context, len(text), timeout=seconds) for text, context in pairs)
        return np.fromiter(map(bool, found), bool, len(texts))

    def sizes(self, texts: Sequence[str]) -> Ints:
        """How many bytes match at the edge of each text."""
        pairs = zip(texts, self._matches(texts), strict=True)
        return ints(self._size(text, match) if match else 0 for text, match in pairs)

    def _size(self, text: str, match: regex.Match[str]) -> int:
        if match.string == text:
            return len(match[0].encode())
        for size in range(len(text) + 1):  # find the same stretch with its accents decomposed
            stretch = text[len(text) - size :] if self.backwards else text[:size]
            if _composed(stretch) == match[0]:
                return len(stretch.encode())
        return 0

    def screen(self, text: bytes, starts: Ints, ends: Ints) -> Bools:
        """Which ranges could match, judging by the two bytes where matching begins.

        Most spans need no rule, so this spares nearly all the calls of the pattern.
        """
        if _UNSCREENABLE.search(self.source.replace("\\p{", "")) or not len(starts):
            return np.ones(len(starts), bool)
        window = utf8.words(text, np.maximum(ends - 2, 0) if self.backwards else starts)
        # An accent in the third byte would change the second character.
        unsure = (window & (0x8080 if self.backwards else 0x808080) != 0) | (ends - starts < 2)
        keys = (window & 0x7F7F).astype(np.intp)
        possible = np.zeros(2**15, bool)
        possible[keys] = True
        find = self.compiled.match if self._is_anchored else self.compiled.search
        for key in np.flatnonzero(possible).tolist():
            if key not in self._possible:
                probe = chr(key & 0x7F) + chr(key >> 8)
                found = find(probe, partial=True, timeout=limits.PATTERN_SECONDS)
                self._possible[key] = found is not None
            possible[key] = self._possible[key]
        could: Bools = possible[keys] | unsure
        return could
