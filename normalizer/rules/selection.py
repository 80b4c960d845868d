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
    """The given rules, or the task's."""
    if isinstance(rules, RuleSet):
        if enable or disable:
            raise TypeError("Switch rules on and off in load_rules, which made this RuleSet.")
        loaded = rules
    else:
        sets = (
            task.rules
            if rules is None
            else [rules]
            if isinstance(rules, str | os.PathLike)
            else rules
        )
        loaded = load_rules(*sets, enable=enable, disable=disable)
    for rule in loaded.rules:
        if rule.to and not task.accepts(rule.to):
            raise AnnonormError(
                f"Rule '{rule.id}', key 'to': '{rule.to}' is not a label of the task '{task.name}'."
            )
    return loaded
