"""The tagger that marks what a task's regular expressions match."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import regex

from normalizer.model import limits
from normalizer.model.document import Span, trimmed
from normalizer.model.errors import PATTERN_ERRORS, AnnonormError

_MARKED = "span"  # the group that is marked in place of the whole match, each time it matches


class Patterns:
    """Finds spans by tables of a `label` and a `pattern`, as a task's `patterns` key holds them."""

    def __init__(self, tables: Sequence[Mapping[str, str]]) -> None:
        self._patterns = [_compiled(table, number) for number, table in enumerate(tables, 1)]
        self.tables = tuple(map(dict, tables))

    def __call__(self, text: str) -> list[Span]:
        """The spans in order. Of two that overlap the longer stays, or else the earlier table's."""
        found = [span for pattern in self._patterns for span in pattern.spans(text)]
        return sorted(_longest(found, len(text)))


class _Pattern(NamedTuple):
    name: str
    label: str
    expression: regex.Pattern[str]

    def spans(self, text: str) -> list[Span]:
        seconds = limits.PATTERN_SECONDS * (1 + len(text) // limits.PATTERN_CHARACTERS)
        try:
            matches = self.expression.finditer(text, timeout=seconds)
            places = [place for match in matches for place in _places(match)]
        except (TimeoutError, MemoryError):
            raise AnnonormError(
                f"{self.name} did not get through {len(text):,} characters in {seconds:g} s. "
                "Look for nested repeats, such as (a+)+."
            ) from None
        spans = (trimmed(Span(start, end, self.label), text) for start, end in places)
        return [span for span in spans if span.start < span.end]


def _compiled(table: object, number: int) -> _Pattern:
    # A saved model's tables have met no schema.
    match table:
        case {"label": str(label), "pattern": str(source)} if label and source:
            name = f"The task's pattern {number}, for '{label}',"
        case _:
            raise AnnonormError(f"The task's pattern {number} needs a 'label' and a 'pattern'.")
    try:
        return _Pattern(name, label, regex.compile(source))
    except (regex.error, *PATTERN_ERRORS) as error:
        raise AnnonormError(f"{name} is no regular expression: {error}.") from error


def _places(match: regex.Match[str]) -> list[tuple[int, int]]:
    return match.spans(_MARKED if _MARKED in match.re.groupindex else 0)


def _longest(spans: Iterable[Span], length: int) -> Iterator[Span]:
    """The spans that no longer one has taken a character from."""
    taken = bytearray(length)
    for span in sorted(spans, key=lambda span: span.start - span.end):
        if 1 not in taken[span.start : span.end]:
            taken[span.start : span.end] = b"\1" * (span.end - span.start)
            yield span
