"""A document as the library's users see it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple


class Span(NamedTuple):
    """A labelled range of a text, in code points, with an exclusive end."""

    start: int
    end: int
    label: str


def trimmed(span: Span, text: str) -> Span:
    """A span without the white space at its edges, and empty if it holds nothing else."""
    mention = text[span.start : span.end]
    start = span.end - len(mention.lstrip())
    return Span(start, start + len(mention.strip()), span.label)


@dataclass(frozen=True)
class Document:
    """A text and its spans. Documents whose id is None pair by their order."""

    id: str | None
    text: str
    spans: Sequence[Span] = ()
    metadata: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        # Callers may give plain tuples. A frozen dataclass takes a new value only in this way.
        spans = tuple(self.spans)
        if set(map(type, spans)) - {Span}:
            spans = tuple(map(Span._make, spans))
        object.__setattr__(self, "spans", spans)

    def mention(self, span: Span) -> str:
        """The text that a span covers."""
        return self.text[span.start : span.end]
