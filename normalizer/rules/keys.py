"""What a rule's action and its conditions have in common: both are keys of its table."""

from dataclasses import dataclass, fields
from typing import Any, Self

from normalizer.rules.patterns import Edge, Lists, Pattern
from normalizer.tasks.datafiles import Table

Anchors = dict[str, Edge | None]


@dataclass(frozen=True, eq=False)
class KeyGroup:
    """Some keys of a rule, each a field of the same name.

    A new field is read, listed and hashed with no further code.
    """

    @classmethod
    def pattern_anchors(cls, table: Table) -> Anchors:
        """The keys that hold patterns, each with the edge of a text at which it must match."""
        return {}

    @classmethod
    def from_table(cls, table: Table, lists: Lists) -> Self:
        """Take this group's keys from a rule's table, with the lists that patterns may name."""
        values = {field.name: table[field.name] for field in fields(cls) if field.name in table}
        for key, edge in cls.pattern_anchors(table).items():
            if key in values:
                values[key] = Pattern(values[key], lists, edge)
        return cls(**values)

    def given(self) -> dict[str, Any]:
        """The keys that differ from their defaults, with their values."""
        given = {}
        for field in fields(self):
            value = vars(self)[field.name]
            is_default = value == field.default or (value == [] and field.default == ())
            if not is_default:
                given[field.name] = value
        return given
