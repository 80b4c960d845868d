"""The option that names a job's decisions."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from normalizer.decisions.lines import Decisions
from normalizer.model.changes import Change
from normalizer.settings import Flag, Scope, Settings, option
from normalizer.tasks.datafiles import NameOrPath


@dataclass(frozen=True, kw_only=True)
class DecisionSettings(Settings, section="rules"):
    """Which changes a curator has accepted or refused."""

    decisions: NameOrPath | Iterable[Change] | None = option(
        None,
        Flag(
            "a log in which changes are accepted or refused",
            "FILE",
            is_input=True,
            scope=Scope.SHARED,
        ),
    )

    @cached_property
    def loaded_decisions(self) -> Decisions | None:
        """Read only once, as they may come through a pipe."""
        return None if self.decisions is None else Decisions.load(self.decisions)
