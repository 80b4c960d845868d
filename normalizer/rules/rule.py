"""A rule: an action, and the conditions under which it applies."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from normalizer.rules.actions import ACTIONS
from normalizer.rules.actions.base import Action
from normalizer.rules.conditions import Conditions
from normalizer.rules.evidence.grounds import Ground
from normalizer.rules.patterns import Lists, Pattern
from normalizer.tasks.datafiles import Table

# A listing says where a rule acts, then its conditions, then its action's other keys.
_LISTED_FIRST = ("edge", "pattern")

# Published signatures hash these keys for every rule, given or not. Never add to them: any other
# key is hashed only where a rule gives it, so that it leaves the other rules' hashes alone.
_ALWAYS_HASHED: Table = {
    "edge": None,
    "labels": (),
    "except_labels": (),
    "exceptions": (),
    "pairs": (),
    "unwrap": False,
    "trim_strays": False,
    "to": None,
}


class Example(NamedTuple):
    """Tagged text before and after the rule. Without `after`, nothing may change."""

    before: str
    after: str | None = None
    reported: bool | None = None

    def table(self) -> Table:
        """The example as a rule file gives it."""
        return {key: value for key, value in self._asdict().items() if value is not None}


@dataclass(frozen=True, eq=False, kw_only=True)
class Rule:
    """One convention of annotation: what to do, to which spans, and why."""

    id: str
    why: str
    action: Action
    conditions: Conditions
    evidence: Sequence[Ground] = ()
    side: Literal["both", "hypothesis"] = "both"
    yields: bool = False  # to a corpus's own convention, as nobody chose the rule for that corpus
    examples: Sequence[Example] = ()
    support: Mapping[str, int] = field(default_factory=dict)  # the counts that `suggest` found
    rule_set: str = ""  # the name of the file that defines it

    @classmethod
    def from_table(cls, table: Table, lists: Lists, rule_set: str = "") -> "Rule":
        """A rule from a table that follows the schema, and the lists that its patterns may name."""
        return cls(
            id=table["id"],
            why=table["why"],
            action=ACTIONS[table["action"]].from_table(table, lists),
            conditions=Conditions.from_table(table, lists),
            evidence=[Ground.from_table(ground, lists) for ground in table.get("evidence", ())],
            side=table.get("side", "both"),
            examples=[Example(**example) for example in table.get("examples", ())],
            support=table.get("support", {}),
            rule_set=rule_set,
        )

    @property
    def changes_spans(self) -> bool:
        """Whether it does more than report."""
        return self.action.changes_spans

    @property
    def moves_boundaries(self) -> bool:
        """Whether it changes where spans start or end."""
        return self.action.moves_boundaries

    @property
    def new_labels(self) -> Mapping[str, str]:
        """The labels that it gives to spans, each under the key that names it."""
        return self.action.new_labels

    @property
    def report_text(self) -> str:
        """What to say of a span that it reports."""
        return f"{self.id}: {self.action.report_text(self.why)}"

    @property
    def patterns(self) -> dict[str, Pattern]:
        """The patterns of its action, its conditions and its evidence, by key."""
        keys = self._keys()
        for number, ground in enumerate(self.evidence, 1):
            keys |= {f"evidence.{number}.{key}": value for key, value in ground.given().items()}
        return {key: value for key, value in keys.items() if isinstance(value, Pattern)}

    def seeks(self, sign: str, label: str) -> bool:
        """Whether it may look for a sign in the corpus, for a span with this label."""
        grounds = (ground for ground in self.evidence if ground.corpus == sign)
        return self.conditions.cover(label) and any(own.conditions.cover(label) for own in grounds)

    def should_report(self, example: Example) -> bool:
        """Whether an example expects a finding. By default it does if the rule only reports."""
        if example.reported is None:
            return not self.changes_spans
        return example.reported

    def table(self) -> Table:
        """The rule as its file gives it."""
        table: Table = {"id": self.id, "why": self.why, "action": self.action.name}
        table |= _as_written(self._keys())
        if self.evidence:
            table["evidence"] = list(map(_ground_table, self.evidence))
        table["side"] = self.side
        if self.examples:
            table["examples"] = [example.table() for example in self.examples]
        if self.support:
            table["support"] = self.support
        return table

    def behaviour(self) -> Table:
        """All that decides what the rule does, and nothing else, in the form that is hashed."""
        others = _without_patterns(self._keys())
        if self.evidence:
            others["evidence"] = [_without_patterns(ground.given()) for ground in self.evidence]
        if self.yields:
            others["yields"] = True
        return {
            **_ALWAYS_HASHED,
            **others,
            "action": self.action.name,
            "side": self.side,
            "expanded": {key: pattern.source for key, pattern in self.patterns.items()},
        }

    def _keys(self) -> dict[str, Any]:
        """The keys that its action and its conditions give, in the order of a listing."""
        of_action = self.action.given()
        first = {key: of_action[key] for key in _LISTED_FIRST if key in of_action}
        return first | self.conditions.given() | of_action


def _as_written(keys: Table) -> Table:
    return {
        key: value.written if isinstance(value, Pattern) else value for key, value in keys.items()
    }


def _without_patterns(keys: Table) -> Table:
    return {key: value for key, value in keys.items() if not isinstance(value, Pattern)}


def _ground_table(ground: Ground) -> Table:
    return _as_written(ground.given()) | ({"why": ground.why} if ground.why else {})
