"""Which rules a job applies."""

import os
from collections.abc import Iterable, Sequence

from normalizer.model.errors import AnnonormError
from normalizer.rules.ruleset import RuleSet, load_rules
from normalizer.tasks.datafiles import NameOrPath
from normalizer.tasks.task import Task

Rules = RuleSet | NameOrPath | Sequence[NameOrPath] | None


def rules_for(
    task: Task, rules: Rules, enable: Iterable[str] = (), disable: Iterable[str] = ()
) -> RuleSet:
    """The given rules, or else the task's. It is an error if one gives a label foreign to it."""
    if isinstance(rules, RuleSet):
        if enable or disable:
            raise TypeError("Switch rules on and off in load_rules, which made this RuleSet.")
        rule_set = rules
    elif isinstance(rules, str | os.PathLike):
        rule_set = load_rules(rules, enable=enable, disable=disable)
    else:
        sets = task.rules if rules is None else rules
        rule_set = load_rules(*sets, enable=enable, disable=disable)
    _check_new_labels(rule_set, task)
    return rule_set


def _check_new_labels(rule_set: RuleSet, task: Task) -> None:
    for rule in rule_set.rules:
        for key, label in rule.new_labels.items():
            if not task.accepts(label):
                problem = f"'{label}' is not a label of the task '{task.name}'."
                raise AnnonormError(f"Rule '{rule.id}', key '{key}': {problem}")
