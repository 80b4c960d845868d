"""The record of a change to a span, which `normalize`, `diff`, `audit` and the page all share."""

from dataclasses import dataclass
from typing import Literal

from normalizer.model.mentions import Mention
from normalizer.model.slotted import Slotted

# Only a "change" is made unless it is refused. The others are made only if they are accepted: what
# would settle a rule's doubt, what a rule could not do safely, and what `diff` or `audit` proposes.
# No decision can change a "discontinuous" span, or keep "offsets" from being put right.
Kind = Literal["change", "doubt", "blocked", "proposal", "discontinuous", "offsets"]
UNMADE = ("doubt", "blocked")  # these start from the span as the rules leave it
Decision = Literal["accept", "refuse"]


@dataclass(frozen=True, slots=True)
class Anchor(Slotted):
    """Where a change lies in its document, in terms that no markup or spacing alters."""

    digest: str  # of the document's ink
    offset: int  # the ink before the span as it was
    is_unique: bool  # the same context stands nowhere near, so it shows the span in an edited text
    twins: tuple[int, int] = (0, 0)  # other spans just like it, before the change and after


@dataclass(frozen=True, slots=True)
class Change(Slotted):
    """A change to one span. The place is the span's in the unchanged file.

    An added span has no label `before`, and a removed one none `after`.
    """

    path: str
    line: int
    column: int
    document: str
    rule: str  # the cause: one or more rules, or what proposed it
    before: Mention
    after: Mention
    evidence: str = ""  # in a few words, where the change needed any
    kind: Kind = "change"
    anchor: Anchor | None = None  # in a log
    decision: Decision | None = None

    @property
    def verb(self) -> str:
        """What happens to the span: it is added, removed, moved, relabelled, or both of those."""
        old, new = self.before, self.after
        if not old.label:
            return "added"
        if not new.label:
            return "removed"
        if old.label.casefold() == new.label.casefold():
            return "moved"
        has_moved = (old.start, old.end) != (new.start, new.end)
        return "moved and relabelled" if has_moved else "relabelled"
