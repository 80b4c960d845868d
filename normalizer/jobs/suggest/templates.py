"""The form of a learnt rule: which way an edge moves, and what guards the name."""

from collections.abc import Sequence
from typing import NamedTuple

import regex

from normalizer.jobs.suggest import names
from normalizer.jobs.suggest.observations import Direction, Observation
from normalizer.rules.actions.extend import Extend
from normalizer.rules.actions.trim import Trim
from normalizer.rules.evidence.signs import MARKED_ALONE
from normalizer.rules.rule import Rule
from normalizer.tasks.datafiles import Table

LISTED = r"\L<>"  # stands for any item of a candidate's own list
OUTSIDE_WORD = r"(?!(?<=\w)\w)"
_OUTSIDE_COMPOUND = r"(?!(?<=\w)-?\w|(?<=\w-)\w)"
_OUTSIDE_AFFIX = r"(?!(?<=[\p{LC}\d])[\p{LC}\d])"  # which lets a Chinese character touch the next


class Shape(NamedTuple):
    """A class of items. `kind` goes into a rule's id, and `description` into its reason."""

    kind: str
    description: str
    pattern: str


class Template(NamedTuple):
    """A rule but for its pattern.

    Trims down to a symbol are learnt apart from those that leave plain words, and each kind is
    applied only where it was seen: "protein" may go before p53, and not before "kinase C".
    """

    direction: Direction
    label: str | None  # None for every label
    leaves_symbol: bool = False
    needs_mark: bool = False  # the corpus must mark the rest by itself somewhere

    def covers(self, observation: Observation) -> bool:
        """Whether a rule of this template could make an observed move."""
        return (
            observation.direction == self.direction
            and self.label in (None, observation.label)
            and observation.leaves_symbol == self.leaves_symbol
        )

    def over_item(self, item: str, *, is_word: bool) -> str:
        """The pattern that moves the edge over an item. A word must stand between spaces."""
        if self.direction.inwards:
            near = ""
            far = r"\s+" if is_word else ""
            moves_right = self.direction.edge == "start"
        else:
            near = r"\s+" if is_word else r"\s*"
            far = _OUTSIDE_COMPOUND if is_word else _OUTSIDE_AFFIX
            moves_right = self.direction.edge == "end"
        pattern = near + item + far if moves_right else far + item + near
        # A trim goes all the way to the symbol, or is not made: half a description is no name.
        return f"(?:{pattern})+" if self.leaves_symbol and is_word else pattern

    def rule(self, shape: Shape, listed: Sequence[str] = (), leaves: str = "") -> Rule:
        """The rule that moves the edge over a shape, whose pattern may refer to listed items."""
        action = Trim if self.direction.inwards else Extend
        rule_id = self._rule_id(action.name, shape.kind)
        table: Table = {
            "id": rule_id,
            "why": self._reason(shape.description),
            "labels": [self.label] if self.label else [],
            "action": action.name,
            "edge": self.direction.edge,
            "pattern": shape.pattern.replace(LISTED, rf"\L<{rule_id}>"),
            "keeps_brackets": True,
        }
        if self.direction.inwards:
            table["leaves"] = leaves or self._rest()
        if self.needs_mark:
            table["evidence"] = [{"corpus": MARKED_ALONE, "then": "apply"}]
        return Rule.from_table(table, {**names.LISTS, rule_id: listed})

    def _rest(self) -> str:
        return names.symbol_at(self.direction.edge) if self.leaves_symbol else names.PLAIN_WORDS

    def _rule_id(self, action: str, kind: str) -> str:
        parts = [action, self.direction.edge, kind]
        if self.label:
            parts.append(regex.sub(r"[^\w.-]", "-", self.label))
        if self.leaves_symbol:
            parts.append("by-symbol")
        if self.needs_mark:
            parts.append("if-marked")
        return "-".join(parts)

    def _reason(self, description: str) -> str:
        verb = "leaves out" if self.direction.inwards else "takes in"
        reason = f"At its {self.direction.edge}, the reference {verb} {description} "
        reason += "where the systems do not."
        if self.leaves_symbol:
            reason += " A symbol must then stand at that edge."
        if self.needs_mark:
            reason += " The rest must be marked alone elsewhere."
        return reason
