"""Loading rule sets from TOML."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path

import regex

from normalizer.model.errors import AnnonormError, suggestion
from normalizer.rules.patterns import expand_lists
from normalizer.rules.rule import PATTERN_KEYS, Example, Rule
from normalizer.tasks.datafiles import RULE_SETS, NameOrPath, Table
from normalizer.tasks.task import Task

_ADDED = ("except_labels", "exceptions")  # what `adjust` extends rather than replaces
_WITHOUT_EFFECT = ("id", "why", "examples", "support", "rule_set", *PATTERN_KEYS)


@dataclass(frozen=True)
class RuleSet:
    name: str
    rules: tuple[Rule, ...]
    description: str = ""
    lists: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @property
    def digest(self) -> str:
        """A hash of what the rules do, whatever they are called and however they are explained."""
        keys = [key.name for key in fields(Rule) if key.name not in _WITHOUT_EFFECT]
        behaviour = [{key: getattr(rule, key) for key in keys} for rule in self.rules]
        return hashlib.sha256(json.dumps(behaviour, sort_keys=True).encode()).hexdigest()[:12]

    def for_reference(self) -> tuple[Rule, ...]:
        return tuple(rule for rule in self.rules if rule.side == "both")


def load_rules(
    *sets: NameOrPath, enable: Iterable[str] = (), disable: Iterable[str] = ()
) -> RuleSet:
    """Built-in sets by name and users' by path, in order, with single rules on or off by id."""
    loader = _Loader()
    paths = [RULE_SETS.find(wanted) for wanted in sets]
    for path in paths:
        loader.load(path, ())
    for rule in enable:
        loader.enable(rule)
    for rule in disable:
        loader.disable(rule, "")
    return loader.rule_set("+".join(path.stem for path in paths) or "none")


def built_in_rules(*first: NameOrPath) -> RuleSet:
    """Every built-in rule, after those of the given sets."""
    return load_rules(*first, *RULE_SETS.names())


def boundary_rules(task: Task) -> RuleSet:
    """The built-in rules that move boundaries, the task's own first."""
    everything = built_in_rules(*(name for name in task.rules if isinstance(name, str)))
    moving = ("trim", "extend", "balance")
    return replace(everything, rules=tuple(r for r in everything.rules if r.action in moving))


def make_rule(table: Table, lists: Mapping[str, Sequence[str]], rule_set: str = "") -> Rule:
    """A rule from its table in a file. A KeyError names a pattern's key and its unknown list."""
    expanded = {}
    for key in [key for key in PATTERN_KEYS if key in table]:
        try:
            expanded[key] = expand_lists(table[key], lists)
        except KeyError as error:
            raise KeyError(key, error.args[0]) from error
    examples = [Example(**example) for example in table.get("examples", ())]
    settings: Table = table | {"examples": examples}
    return Rule(**settings, rule_set=rule_set, expanded=expanded)


class _Loader:
    def __init__(self) -> None:
        self.tables: dict[str, tuple[Table, Path]] = {}
        self.disabled: set[str] = set()
        self.lists: dict[str, list[str]] = defaultdict(list)
        self.files: list[Path] = []
        self.description = ""

    def load(self, path: Path, children: tuple[Path, ...]) -> None:
        if path.resolve() in children:
            raise AnnonormError(f"{path}: key 'extends': the rule set extends itself.")
        if path.resolve() not in self.files:
            self.add(RULE_SETS.read(path), path, (*children, path.resolve()))
            self.files.append(path.resolve())

    def add(self, table: Table, path: Path, children: tuple[Path, ...]) -> None:
        for parent in table.get("extends", ()):
            try:
                found = RULE_SETS.find(parent, path.parent)
            except AnnonormError as error:
                raise AnnonormError(f"{path}: key 'extends': {error}") from error
            self.load(found, children)
        self.description = table.get("description", "")
        for name, items in table.get("lists", {}).items():
            self.lists[name] += items
        own: set[str] = set()
        for rule in table.get("rule", ()):
            if rule["id"] in own:
                raise AnnonormError(f"{path}: rule '{rule['id']}', key 'id': used twice.")
            own.add(rule["id"])
            self.tables[rule["id"]] = rule, path  # a rule with an inherited id takes its place
            self.disabled.discard(rule["id"])
        for name, changes in table.get("adjust", {}).items():
            self._require(name, f"{path}: key 'adjust': ")
            rule, origin = self.tables[name]
            merged = changes | {k: rule.get(k, []) + changes[k] for k in _ADDED if k in changes}
            if "unless" in changes and "unless" in rule:
                merged["unless"] = f"(?:{rule['unless']})|{changes['unless']}"
            if "labels" in changes or "except_labels" in changes:
                merged["examples"] = []  # they were written for other labels
            self.tables[name] = rule | merged, origin
        for name in table.get("disable", ()):
            self.disable(name, f"{path}: key 'disable': ")

    def _require(self, name: str, where: str, known: Sequence[str] = ()) -> None:
        if name not in self.tables and name not in known:
            advice = suggestion(name, [*self.tables, *known]) or "`annonorm rules` lists them."
            raise AnnonormError(f"{where}There is no rule '{name}' here. {advice}")

    def disable(self, name: str, where: str) -> None:
        self._require(name, where)
        self.disabled.add(name)

    def enable(self, name: str) -> None:
        """Switch a rule back on, or fetch it from whichever built-in set has it."""
        if name not in self.tables:
            everything = _Loader()
            for built_in in RULE_SETS.names():
                everything.load(RULE_SETS.find(built_in), ())
            self._require(name, "", list(everything.tables))
            self.tables[name] = everything.tables[name]
            self.lists = everything.lists | self.lists
        self.disabled.discard(name)

    def rule_set(self, name: str) -> RuleSet:
        enabled = [entry for id, entry in self.tables.items() if id not in self.disabled]
        rules = tuple(self._rule(table, path) for table, path in enabled)
        return RuleSet(name, rules, self.description, dict(self.lists))

    def _rule(self, table: Table, path: Path) -> Rule:
        def fault(key: str, message: str) -> AnnonormError:
            return AnnonormError(f"{path}: rule '{table['id']}', key '{key}': {message}")

        try:
            rule = make_rule(table, dict(self.lists), path.stem)
        except KeyError as error:
            raise fault(error.args[0], f"there is no list named '{error.args[1]}'.") from error
        if path.parent != RULE_SETS.folder:  # the built-in ones compile when they are first used
            for key, pattern in rule.patterns.items():
                try:
                    pattern.compiled  # noqa: B018
                except (regex.error, ValueError, RecursionError, OverflowError, KeyError) as error:
                    raise fault(key, f"this is no regular expression: {error}.") from error
        return rule
