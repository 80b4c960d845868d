"""A document as the library's users see it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from normalizer.model.errors import AnnonormError


class Span(NamedTuple):
    """A labelled range of a text, in code points, with an exclusive end."""

    start: int
    end: int
    label: str


_OWN = frozenset([Span])
_PLAIN = _OWN | {tuple, list}


def trimmed(span: Span, text: str) -> Span:
    """A span without the white space at its edges, and empty if it holds nothing else."""
    mention = text[span.start : span.end]
    start = span.end - len(mention.lstrip())
    return Span(start, start + len(mention.strip()), span.label)


@dataclass(frozen=True)
class Document:
    """A text and its spans. Documents whose id is None pair by their order.

    The spans may be given as tuples, as dictionaries, or as objects such as spaCy's.
    """

    id: str | None
    text: str
    spans: Sequence[Span] = ()
    metadata: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        spans = tuple(self.spans)
        kinds = set(map(type, spans))
        if not kinds <= _OWN:
            try:
                spans = tuple(map(Span._make, spans)) if kinds <= _PLAIN else self._read(spans)
            except TypeError:  # a tuple of another length
                spans = self._read(spans)
        object.__setattr__(self, "spans", spans)  # the only way into a frozen dataclass

    def _read(self, items: Sequence[object]) -> tuple[Span, ...]:
        from normalizer.model.span_objects import BadSpans, read_spans  # which needs `Span`

        try:
            return tuple(read_spans(items, self.text))
        except BadSpans as fault:
            document = f"Document '{self.id}'" if self.id else "A document"
            raise AnnonormError(f"{document} has {fault}.") from None

    def mention(self, span: Span) -> str:
        """The text that a span covers."""
        return self.text[span.start : span.end]


class Doc(Protocol):
    """What is needed of a spaCy document."""

    @property
    def text(self) -> str:
        """All of its text."""

    @property
    def ents(self) -> Sequence[Any]:
        """Its entities."""


Record = Mapping[str, Any]  # with a text, and a list of spans
DocumentLike = Document | Doc | Record | tuple[str, Record]
