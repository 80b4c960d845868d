"""A rule: an action, and the conditions under which it applies."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, Literal, NamedTuple

from normalizer.model.brackets import Pairs
from normalizer.model.spans import label_among
from normalizer.rules.patterns import Edge, Pattern

Action = Literal["trim", "extend", "balance", "relabel", "drop", "report"]
PATTERN_KEYS = ("pattern", "when", "unless", "leaves", "preceded_by", "followed_by", "gap")


class Example(NamedTuple):
    """Tagged text before and after the rule. Without `after`, nothing may change."""

    before: str
    after: str | None = None
    reported: bool | None = None


@dataclass(frozen=True, eq=False)
class Rule:
    id: str
    why: str
    action: Action
    edge: Edge | None = None
    pattern: str | None = None
    labels: Sequence[str] = ()
    except_labels: Sequence[str] = ()
    when: str | None = None
    unless: str | None = None
    leaves: str | None = None
    preceded_by: str | None = None
    followed_by: str | None = None
    exceptions: Sequence[str] = ()
    pairs: Sequence[str] = ()
    gap: str | None = None
    unwrap: bool = False
    trim_strays: bool = False
    to: str | None = None
    side: Literal["both", "hypothesis"] = "both"
    examples: Sequence[Example] = ()
    support: Mapping[str, int] = field(default_factory=dict)  # the evidence that `suggest` found
    rule_set: str = ""
    expanded: Mapping[str, str] = field(default_factory=dict)  # patterns with their lists filled in

    def table(self) -> dict[str, Any]:
        """The rule as its file gives it."""
        keys = [key.name for key in fields(self) if key.name not in ("rule_set", "expanded")]
        table = {key: getattr(self, key) for key in keys if getattr(self, key)}
        if self.examples:
            table["examples"] = [
                {key: value for key, value in example._asdict().items() if value is not None}
                for example in self.examples
            ]
        return table

    @property
    def changes_spans(self) -> bool:
        """Whether it does more than report."""
        return self.action != "report"

    def covers(self, label: str) -> bool:
        wanted = not self.labels or label_among(label, self.labels)
        return wanted and not label_among(label, self.except_labels)

    @cached_property
    def patterns(self) -> dict[str, Pattern]:
        """Each pattern by its key, anchored where it meets the span."""
        outward: Edge = "start" if self.edge == "end" else "end"
        edges: dict[str, Edge | None] = {
            "pattern": outward if self.action == "extend" else self.edge,
            "preceded_by": "end",
            "followed_by": "start",
            "gap": "start",
        }
        return {key: Pattern(source, edges.get(key)) for key, source in self.expanded.items()}

    @cached_property
    def symbols(self) -> Pairs:
        return Pairs(self.pairs)

    @cached_property
    def _exceptions(self) -> frozenset[str]:
        return frozenset(map(_loosely, self.exceptions))

    def excepts(self, mention: str) -> bool:
        return _loosely(mention) in self._exceptions


def _loosely(text: str) -> str:
    """Exceptions hold in any letter case and spacing, so that they serve tokenised text too."""
    return unicodedata.normalize("NFC", "".join(text.split())).casefold().replace("’", "'")
