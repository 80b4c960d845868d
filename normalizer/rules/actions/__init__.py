"""What rules can do. Each action is a module here, and a part of `rules.schema.json`."""

from normalizer.rules.actions import balance, drop, extend, relabel, report, trim
from normalizer.rules.actions.base import Action

_REGISTERED: list[type[Action]] = [
    trim.Trim,
    extend.Extend,
    balance.Balance,
    relabel.Relabel,
    drop.Drop,
    report.Report,
]
ACTIONS = {action.name: action for action in _REGISTERED}
