"""What an audit tells of a corpus."""

from dataclasses import dataclass

from normalizer.model.mentions import Mention


@dataclass(frozen=True, slots=True)
class Occurrence:
    """A place in a file."""

    path: str
    line: int
    column: int


@dataclass(frozen=True)
class Example:
    """A mention, and its place in a file."""

    path: str
    line: int
    column: int
    mention: Mention


@dataclass(frozen=True)
class LabelProfile:
    """Span lengths are in words."""

    label: str
    entities: int
    median_length: int
    mean_length: float
    longest: int


@dataclass(frozen=True, kw_only=True)
class EdgeInconsistency:
    """An item that is sometimes inside a span's edge, and sometimes just outside it."""

    label: str
    edge: str
    item: str
    role: str  # for a bracket or quote: "owed" to a partner in the span, or "of the sentence"
    inside: int
    outside: int
    at_stake: int
    rule: str | None  # the built-in rule that would settle it
    settled: int  # the spans that this rule would change
    inside_examples: list[Example]
    outside_examples: list[Example]
    inside_places: list[Occurrence]  # of every occurrence, if they are listed
    outside_places: list[Occurrence]


@dataclass(frozen=True)
class Marking:
    """One way in which a string is marked. Unmarked, it is all in `left` and has no label."""

    left: str
    marked: str
    right: str
    label: str
    count: int
    example: Example
    places: list[Occurrence]  # of every occurrence, if they are listed


@dataclass(frozen=True)
class StringConflict:
    """A string that is marked in several ways."""

    kind: str
    text: str
    at_stake: int
    rule: str | None
    markings: list[Marking]
