"""A rule's regular expressions, run over many texts with a time limit."""

import unicodedata
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Literal

import numpy as np
import regex

from normalizer.model import limits, utf8
from normalizer.model.arrays import Bools, Ints, ints

Edge = Literal["start", "end"]
Lists = Mapping[str, Sequence[str]]

CONTEXT_BYTES = 200  # how far a pattern can see on either side of a span

_LIST = regex.compile(r"\\L<([^>]*)>")
_PROPERTY = regex.compile(r"\\[pP]\{[^}]*\}")
_BACK_REFERENCE = regex.compile(r"\\[1-9g]|\(\?P=|\(\?\(")
# These test a character without telling a partial match that they ran out of text.
_UNSCREENABLE = regex.compile(r"\\[bBmMXKG]|\(\?\(|\(\*|\(\?[a-zA-Z]*[mrw]|\{[^}]*[<eids]")
# What matches a probe's end, inside a negation, or cannot be given back, may fail a probe alone.
_NEGATION = regex.compile(r"\(\?<?!|\(\?>|[*+?}]\+")
_PLAIN_NEGATION = regex.compile(r"\(\?<?!(?:\\[^AZz]|\[\^?(?:\\.|[^]\\])+\]|[^][()^$\\])*\)")
_KEEP_OUT = regex.compile(r"(?<!\\)(?:\\\\)*\\K")
_NEVER = "(?!)"

# A probe is two ASCII characters, as a little-endian number.
_PROBE_BYTES = 2
_PHRASE_BYTES = 28  # the most that `utf8.intern` tells apart quickly
_PROBE_BITS = 0x7F7F
_NOT_ASCII_IN_TWO_BYTES = 0x8080
_NOT_ASCII_IN_THREE_BYTES = 0x808080


class Pattern:
    r"""A regular expression that matches at a text's `edge` or, without one, anywhere.

    `written` is the expression as its file gives it, where `\L<name>` stands for any item of one
    of the `lists`. Accents are composed first, in the expression and in the texts.
    """

    def __init__(self, written: str, lists: Lists, edge: Edge | None = None) -> None:
        self.written = written
        self.edge = edge
        names = _LIST.findall(_composed(written))
        self.lists = {name: lists[name] for name in names if name in lists}
        self.missing_lists = [name for name in names if name not in lists]
        self._probe_results: dict[int, bool] = {}

    @cached_property
    def source(self) -> str:
        """The expression with its lists filled in."""
        return _LIST.sub(lambda found: _any_of(self.lists[found[1]]), _composed(self.written))

    @cached_property
    def backwards(self) -> bool:
        """Whether matching begins at a text's end."""
        if self.edge is not None:
            return self.edge == "end"
        # A search that must end at the end is far quicker backwards.
        return self.source.endswith("$") and not _BACK_REFERENCE.search(self.source)

    @cached_property
    def compiled(self) -> regex.Pattern[str]:
        """The compiled expression. Asking for it raises any fault of syntax."""
        return regex.compile(self.source, regex.REVERSE if self.backwards else 0)

    @property
    def keeps_out(self) -> bool:
        r"""Whether it uses `\K`, which parts the match from the edge at which it was sought."""
        return bool(_KEEP_OUT.search(self.source))

    @cached_property
    def turned(self) -> "Pattern":
        """The same expression, to match at the other edge of a text."""
        return Pattern(self.written, self.lists, "start" if self.edge == "end" else "end")

    def found(self, texts: Sequence[str]) -> Bools:
        """Which of the texts match."""
        return np.fromiter(map(bool, self._matches(texts)), bool, len(texts))

    def follows(self, texts: Sequence[str], contexts: Sequence[str]) -> Bools:
        """Whether each context starts with a match, which may look back into its text."""
        match = self.compiled.match
        seconds = limits.PATTERN_SECONDS
        pairs = zip(map(_composed, texts), map(_composed, contexts), strict=True)
        found = (match(text + context, len(text), timeout=seconds) for text, context in pairs)
        return np.fromiter(map(bool, found), bool, len(texts))

    def sizes(self, texts: Sequence[str]) -> Ints:
        """How many bytes match at the edge of each text."""
        pairs = zip(texts, self._matches(texts), strict=True)
        return ints(
            len(self._stretch(text, match).encode()) if match else 0 for text, match in pairs
        )

    def length(self, text: str) -> int:
        """How many characters match at the edge of one text."""
        composed = _composed(text)
        match = self._find(composed, timeout=limits.PATTERN_SECONDS)
        return len(self._stretch(text, match)) if match else 0

    def screen(self, text: bytes, starts: Ints, ends: Ints) -> Bools:
        """Which ranges of a text could match, judging by the two bytes where matching begins.

        Most spans need no rule, so this spares nearly all the calls of the pattern.
        """
        if not len(starts) or not self._can_be_screened:
            return np.ones(len(starts), bool)
        if self.backwards:
            window = utf8.words(text, np.maximum(ends - _PROBE_BYTES, 0))
            not_ascii = window & _NOT_ASCII_IN_TWO_BYTES != 0
        else:
            window = utf8.words(text, starts)
            # An accent in the third byte would change the second character.
            not_ascii = window & _NOT_ASCII_IN_THREE_BYTES != 0
        too_short = ends - starts < _PROBE_BYTES
        probes = (window & _PROBE_BITS).astype(np.intp)
        could_match: Bools = self._begin_matches(probes) | not_ascii | too_short
        return could_match

    def stands_in(self, text: bytes, starts: Ints, ends: Ints) -> Bools:
        """Which ranges of a text have a match at the pattern's edge that cuts no word."""
        stands = np.zeros(len(starts), bool)
        rows = np.flatnonzero(self.screen(text, starts, ends))
        # Most matches are a mark, which shows in the few distinct probes.
        for size in (_PROBE_BYTES, _PHRASE_BYTES):
            if self.backwards:
                window = np.maximum(starts[rows], ends[rows] - size), ends[rows]
            else:
                window = starts[rows], np.minimum(ends[rows], starts[rows] + size)
            codes, windows = utf8.intern(text, *window)
            found = [match and self._cuts_no_word(match) for match in self._matches(windows)]
            stands[rows] = np.array(found, bool)[codes]
            rows = rows[~stands[rows]]
        return stands

    def _cuts_no_word(self, match: regex.Match[str]) -> bool:
        """A word at the far end of the text may go on beyond it."""
        if self.backwards:
            last, beyond = match[0][:1], match.string[: match.start()][-1:]
        else:
            last, beyond = match[0][-1:], match.string[match.end() :][:1]
        return not last.isalnum() or (beyond != "" and not beyond.isalnum())

    @cached_property
    def _can_be_screened(self) -> bool:
        # The braces of a Unicode property would pass for those of a fuzzy match or a repeat.
        source = _PROPERTY.sub("p", self.source)
        return not (
            _UNSCREENABLE.search(source) or _NEGATION.search(_PLAIN_NEGATION.sub("", source))
        )

    @property
    def _find(self) -> Callable[..., regex.Match[str] | None]:
        return self.compiled.search if self.edge is None else self.compiled.match

    def _matches(self, texts: Sequence[str]) -> list[regex.Match[str] | None]:
        find = self._find
        seconds = limits.PATTERN_SECONDS
        # Testing for ASCII in place saves a call for nearly every text.
        return [
            find(text if text.isascii() else _composed(text), timeout=seconds) for text in texts
        ]

    def _stretch(self, text: str, match: regex.Match[str]) -> str:
        if match.string == text:
            return match[0]
        # The match is in the composed text: find the same stretch with its accents decomposed.
        for length in range(len(text) + 1):
            stretch = text[len(text) - length :] if self.backwards else text[:length]
            if _composed(stretch) == match[0]:
                return stretch
        return ""

    def _begin_matches(self, probes: Ints) -> Bools:
        """Which probes a match can begin with. The pattern is tried once on each distinct one."""
        by_probe = np.zeros(_PROBE_BITS + 1, bool)
        by_probe[probes] = True
        results = self._probe_results
        for probe in np.flatnonzero(by_probe).tolist():
            if probe not in results:
                characters = probe.to_bytes(_PROBE_BYTES, "little").decode()
                found = self._find(characters, partial=True, timeout=limits.PATTERN_SECONDS)
                results[probe] = found is not None
            by_probe[probe] = results[probe]
        return by_probe[probes]


def _any_of(items: Sequence[str]) -> str:
    """An expression for any item, the longest first. Spaces and apostrophes match any kind."""
    ordered = sorted(set(map(_composed, items)), key=lambda item: (-len(item), item))
    alternatives = "|".join(regex.escape(item, literal_spaces=True) for item in ordered)
    alternatives = regex.sub("['’] ?", r"['’]\\s*", alternatives)
    alternatives = alternatives.replace(" ", r"\s+")
    return f"(?:{alternatives or _NEVER})"


def _composed(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFC", text)
