"""The record of a change to a span."""

from dataclasses import dataclass

from normalizer.model.mentions import Mention


@dataclass(frozen=True, slots=True)
class Change:
    """One rule's change to one span. The place is the span's in the unchanged file."""

    path: str
    line: int
    column: int
    document: str
    rule: str
    before: Mention
    after: Mention
    evidence: str = ""  # in a few words, where the change needed any
