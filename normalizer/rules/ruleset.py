"""Rule sets, built in and users' own."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from normalizer.rules.loader import Loader
from normalizer.rules.patterns import Lists
from normalizer.rules.rule import Rule
from normalizer.settings import names_in
from normalizer.tasks.datafiles import RULE_SETS, NameOrPath
from normalizer.tasks.task import Task

_DIGEST_DIGITS = 12


@dataclass(frozen=True)
class RuleSet:
    """Rules in the order that they run, and the lists that their patterns can name."""

    name: str
    rules: tuple[Rule, ...]
    description: str = ""
    lists: Lists = field(default_factory=dict)

    @property
    def digest(self) -> str:
        """A hash of what the rules do, whatever they are called and however they are explained."""
        behaviour = json.dumps([rule.behaviour() for rule in self.rules], sort_keys=True)
        return hashlib.sha256(behaviour.encode()).hexdigest()[:_DIGEST_DIGITS]

    @property
    def signature(self) -> str:
        """The name and the digest, as a result cites the rules."""
        return f"{self.name}@{self.digest}"

    def for_reference(self) -> tuple[Rule, ...]:
        """The rules that may change a reference, and not only a hypothesis."""
        return tuple(rule for rule in self.rules if rule.side == "both")


def load_rules(
    *sets: NameOrPath, enable: Iterable[str] = (), disable: Iterable[str] = ()
) -> RuleSet:
    """Built-in sets by name and users' by path, in order, with single rules on or off by id."""
    paths = [RULE_SETS.find(wanted) for wanted in sets]
    loader = Loader()
    for path in paths:
        loader.load(path)
    for rule_id in _ids(enable):
        loader.enable(rule_id)
    for rule_id in _ids(disable):
        loader.disable(rule_id)
    return RuleSet(
        name="+".join(path.stem for path in paths) or "none",
        rules=loader.enabled_rules(),
        description=loader.description,
        lists=loader.lists,
    )


def _ids(given: Iterable[str]) -> Iterable[str]:
    return names_in(given) if isinstance(given, str) else given


def built_in_rules(*first: NameOrPath) -> RuleSet:
    """Every built-in rule, after those of the given sets."""
    return load_rules(*first, *RULE_SETS.names())


def boundary_rules(task: Task) -> RuleSet:
    """The built-in rules that move boundaries, the task's own first."""
    own_sets = [name for name in task.rules if isinstance(name, str)]
    everything = built_in_rules(*own_sets)
    moving = tuple(rule for rule in everything.rules if rule.moves_boundaries)
    return replace(everything, rules=moving)
