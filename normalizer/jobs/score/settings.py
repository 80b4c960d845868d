"""The options that `score` and `impact` share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from normalizer.measures.scorecard import BREAKDOWNS, MEASURES, Request
from normalizer.measures.significance import Resampler
from normalizer.running.settings import JobSettings
from normalizer.settings import Flag, Scope, Takes, option
from normalizer.storage.listing import Location
from normalizer.tasks.task import Costs, Task

Missing = Literal["error", "deletions"]
_ALL = "all"


@dataclass(frozen=True, kw_only=True)
class ScoreSettings(JobSettings, section="measuring"):
    """What is measured, and how."""

    costs: Costs | None = option(
        None,
        Flag(
            "of a wrong type or boundary (default: the task's)",
            choices=get_args(Costs),
            scope=Scope.SHARED,
        ),
    )
    measures: Sequence[str] = option(
        (),
        Flag(
            f"{', '.join(MEASURES)} or {_ALL} (default: ser)",
            "NAMES",
            Takes.NAMES,
            choices=(*MEASURES, _ALL),
            noun="measure",
            scope=Scope.SHARED,
        ),
    )
    by: Sequence[str] = option(
        (),
        Flag(
            "break down by label, document or category",
            "NAMES",
            Takes.NAMES,
            choices=BREAKDOWNS,
            noun="breakdown",
            scope=Scope.SHARED,
        ),
    )
    # By document, in place of the files' metadata.
    categories: Mapping[str, str] | Location | None = option(
        None, Flag("two columns: document and category", "FILE", is_input=True, scope=Scope.SHARED)
    )
    errors: bool = option(
        False, Flag("list each error in context", takes=Takes.NOTHING, scope=Scope.COMMAND)
    )
    align: bool = option(
        False,
        Flag(
            "score ASR or OCR text against the clean reference",
            takes=Takes.NOTHING,
            scope=Scope.COMMAND,
        ),
    )
    missing: Missing = option(
        "error",
        Flag(
            "what a missing document is (default: error)",
            choices=get_args(Missing),
            noun="choice for missing",
            scope=Scope.SHARED,
        ),
    )
    significance: bool = option(
        False,
        Flag("add bootstrap intervals and paired tests", takes=Takes.NOTHING, scope=Scope.COMMAND),
    )
    samples: int = option(
        Resampler.samples,
        Flag(
            f"resamples (default: {Resampler.samples}); implies --significance",
            "N",
            parse=int,
            least=100,
            most=1_000_000,
            scope=Scope.COMMAND,
        ),
    )
    seed: int = option(
        0,
        Flag(
            "of the resampling (default: 0); implies --significance",
            "N",
            parse=int,
            least=0,
            scope=Scope.COMMAND,
        ),
    )
    details: bool = False  # keep what only a report shows: documents, and every change

    @property
    def wanted_measures(self) -> Sequence[str]:
        """The families of measures, each by its own name."""
        if _ALL in self.measures:
            return MEASURES
        return self.measures or ("ser",)

    def request(self, task: Task) -> Request:
        """What is to be computed for files of a task."""
        costs = self.costs or task.costs
        return Request(
            costs=costs,
            second_costs=task.second_costs if task.second_costs != costs else None,
            measures=self.wanted_measures,
            by=(*self.by, "category") if self.categories else self.by,
            errors=self.errors,
            resampling=self.significance,
            details=self.details,
        )
