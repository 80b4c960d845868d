"""The options that choose a job's rules."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from normalizer.model.errors import AnnonormError
from normalizer.rules.ruleset import RuleSet, load_rules
from normalizer.settings import Flag, Scope, Settings, Takes, option
from normalizer.tasks.datafiles import RULE_SETS, NameOrPath
from normalizer.tasks.task import Task

Rules = RuleSet | NameOrPath | Sequence[NameOrPath] | None


@dataclass(frozen=True, kw_only=True)
class RuleSettings(Settings, section="rules"):
    """Which rules apply, in place of the task's or besides them."""

    rules: Rules = option(
        None,
        Flag(
            "a rule set in place of the task's; repeat it to chain several",
            "NAME_OR_FILE",
            Takes.VALUE_EACH_TIME,
            is_input=True,
            built_in=RULE_SETS.names,
            scope=Scope.SHARED,
            resets=("enable", "disable"),
        ),
    )
    enable: Sequence[str] = option(
        (),
        Flag(
            "add single rules by id; see `annonorm rules`",
            "RULES",
            Takes.NAMES,
            scope=Scope.SHARED,
            opposes="disable",
        ),
    )
    disable: Sequence[str] = option(
        (), Flag("leave single rules out", "RULES", Takes.NAMES, scope=Scope.SHARED)
    )

    def rule_set(self, task: Task) -> RuleSet:
        """The given rules, or else the task's. One that gives a label foreign to it is an error."""
        rule_set = self._given_rules or self._rules_of(task)
        for rule in rule_set.rules:
            for key, label in rule.new_labels.items():
                if not task.accepts(label):
                    problem = f"'{label}' is not a label of the task '{task.name}'."
                    raise AnnonormError(f"Rule '{rule.id}', key '{key}': {problem}")
        return rule_set

    @cached_property
    def _given_rules(self) -> RuleSet | None:
        """Loaded once for all tasks, as they may come through a pipe."""
        if self.rules is None:
            return None
        if isinstance(self.rules, RuleSet):
            if self.enable or self.disable:
                raise TypeError("Switch rules on and off in load_rules, which made this RuleSet.")
            return self.rules
        if isinstance(self.rules, str | os.PathLike):
            return self._loaded([self.rules])
        return self._loaded(self.rules)

    def _rules_of(self, task: Task) -> RuleSet:
        """Rules that neither the task nor the user has chosen yield to a corpus's conventions."""
        rule_set = self._loaded(task.rules)
        if task.names_rules:
            return rule_set
        rules = [replace(rule, yields=rule.id not in self.enable) for rule in rule_set.rules]
        return replace(rule_set, rules=tuple(rules))

    def _loaded(self, sets: Sequence[NameOrPath]) -> RuleSet:
        return load_rules(*sets, enable=self.enable, disable=self.disable)
