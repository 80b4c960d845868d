"""Reading rule files, each of which may extend, adjust and disable what came before it."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import regex

from normalizer.model.errors import PATTERN_ERRORS, AnnonormError, suggestion
from normalizer.rules.evidence.signs import MARKED_ALONE
from normalizer.rules.rule import Rule
from normalizer.tasks.datafiles import RULE_SETS, Table

_ADDED_TO = ("except_labels", "exceptions")  # the lists that `adjust` extends, and does not replace
_MEASURED = ("pattern", "gap")  # the keys whose match a boundary moves over


class _Definition(NamedTuple):
    """A rule's table, and the file that defines it."""

    table: Table
    path: Path

    def fault(self, key: str, problem: str) -> AnnonormError:
        """An error that names the file, the rule and one of its keys."""
        return AnnonormError(f"{self.path}: rule '{self.table['id']}', key '{key}': {problem}")


class Loader:
    """Gathers the rules and lists of some files. Rules are made last, when all lists are whole."""

    def __init__(self) -> None:
        self.description = ""
        self.lists: dict[str, list[str]] = {}
        self._definitions: dict[str, _Definition] = {}
        self._disabled: set[str] = set()
        self._loaded: set[Path] = set()

    def load(self, path: Path, extended_by: Sequence[Path] = ()) -> None:
        """Add a file after those that it extends, unless it has been added already."""
        resolved = path.resolve()
        if resolved in extended_by:
            raise AnnonormError(f"{path}: key 'extends': the rule set extends itself.")
        if resolved in self._loaded:
            return
        content = RULE_SETS.read(path)
        for parent in content.get("extends", ()):
            self.load(_find_parent(parent, path), [*extended_by, resolved])
        self._add(content, path)
        self._loaded.add(resolved)

    def enable(self, rule_id: str) -> None:
        """Switch a rule back on, or fetch it from whichever built-in set has it."""
        if rule_id not in self._definitions:
            built_in = Loader()
            for name in RULE_SETS.names():
                built_in.load(RULE_SETS.find(name))
            _require(rule_id, [*self._definitions, *built_in._definitions])
            self._definitions[rule_id] = built_in._definitions[rule_id]
            self.lists = built_in.lists | self.lists
        self._disabled.discard(rule_id)

    def disable(self, rule_id: str, where: str = "") -> None:
        """Switch a rule off. `where` begins the error if there is no such rule."""
        _require(rule_id, list(self._definitions), where)
        self._disabled.add(rule_id)

    def enabled_rules(self) -> tuple[Rule, ...]:
        """The rules that are on, in order. A faulty pattern is an error that names its place."""
        return tuple(
            self._make_rule(definition)
            for rule_id, definition in self._definitions.items()
            if rule_id not in self._disabled
        )

    def _add(self, content: Table, path: Path) -> None:
        self.description = content.get("description", "")
        for name, items in content.get("lists", {}).items():
            self.lists.setdefault(name, []).extend(items)
        self._define(content.get("rule", ()), path)
        for rule_id, changes in content.get("adjust", {}).items():
            _require(rule_id, list(self._definitions), f"{path}: key 'adjust': ")
            inherited = self._definitions[rule_id]
            adjusted = _adjusted(inherited.table, changes)
            self._definitions[rule_id] = inherited._replace(table=adjusted)
        for rule_id in content.get("disable", ()):
            self.disable(rule_id, f"{path}: key 'disable': ")

    def _define(self, tables: Sequence[Table], path: Path) -> None:
        """Add one file's rules. A rule with an inherited id takes that rule's place."""
        own_ids: set[str] = set()
        for table in tables:
            rule_id = table["id"]
            definition = _Definition(table, path)
            if rule_id in own_ids:
                raise definition.fault("id", "used twice.")
            own_ids.add(rule_id)
            self._definitions[rule_id] = definition
            self._disabled.discard(rule_id)

    def _make_rule(self, definition: _Definition) -> Rule:
        rule = Rule.from_table(definition.table, self.lists, definition.path.stem)
        for key, pattern in rule.patterns.items():
            if pattern.missing_lists:
                raise definition.fault(key, f"there is no list named '{pattern.missing_lists[0]}'.")
        # The built-in patterns compile when they are first used.
        if definition.path.parent != RULE_SETS.folder:
            _check_syntax(rule, definition)
        return rule


def _find_parent(name: str, child: Path) -> Path:
    try:
        return RULE_SETS.find(name, child.parent)
    except AnnonormError as error:
        raise AnnonormError(f"{child}: key 'extends': {error}") from error


def _require(rule_id: str, known: list[str], where: str = "") -> None:
    if rule_id not in known:
        advice = suggestion(rule_id, known) or "`annonorm rules` lists them."
        raise AnnonormError(f"{where}There is no rule '{rule_id}' here. {advice}")


def _adjusted(table: Table, changes: Table) -> Table:
    """A rule's table with the changes that a file's `adjust` makes to it."""
    adjusted = table | changes
    for key in _ADDED_TO:
        if key in table and key in changes:
            adjusted[key] = table[key] + changes[key]
    if "unless" in table and "unless" in changes:
        adjusted["unless"] = f"(?:{table['unless']})|{changes['unless']}"
    if "evidence" in changes:
        adjusted["evidence"] = changes["evidence"] + table.get("evidence", [{"then": "apply"}])
    if "labels" in changes or "except_labels" in changes:
        adjusted["examples"] = []  # they were written for other labels
    return adjusted


def _check_syntax(rule: Rule, definition: _Definition) -> None:
    if not rule.moves_boundaries and any(own.corpus == MARKED_ALONE for own in rule.evidence):
        problem = f"'{MARKED_ALONE}' needs a moved boundary, as every span marks its own mention."
        raise definition.fault("evidence", problem)
    for key, pattern in rule.patterns.items():
        try:
            pattern.compiled  # noqa: B018
        except (regex.error, *PATTERN_ERRORS) as error:
            raise definition.fault(key, f"this is no regular expression: {error}.") from error
        if key in _MEASURED and rule.moves_boundaries and pattern.keeps_out:
            raise definition.fault(key, r"\K cannot move a boundary. Write a lookbehind, (?<=…).")
