"""The options that `score` and `impact` share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from normalizer.formats.inputs import Annotated
from normalizer.measures.scorecard import BREAKDOWNS, MEASURES, Request
from normalizer.measures.significance import Resampler
from normalizer.model.errors import AnnonormError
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
            f"break down by {', '.join(BREAKDOWNS)}",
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
    train: Annotated | None = option(
        None,
        Flag(
            "the training corpus, whose mentions are seen",
            "PATH",
            is_input=True,
            scope=Scope.COMMAND,
        ),
    )
    alternatives: Annotated | None = option(
        None,
        Flag(
            "other spans that count as the reference's", "PATH", is_input=True, scope=Scope.SHARED
        ),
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
    samples: int | None = option(
        None,
        Flag(
            f"resamples (default: {Resampler.samples}); implies --significance",
            "N",
            parse=int,
            least=100,
            most=1_000_000,
            scope=Scope.COMMAND,
        ),
    )
    seed: int | None = option(
        None,
        Flag(
            "of the resampling (default: 0); implies --significance",
            "N",
            parse=int,
            least=0,
            scope=Scope.COMMAND,
        ),
    )
    details: bool = False  # keep what only a report shows: documents, and every change

    def __post_init__(self) -> None:
        super().__post_init__()
        if "seen" in self.by and self.train is None:
            raise AnnonormError("--by seen needs the training corpus: give it with --train.")

    @property
    def named_measures(self) -> Sequence[str]:
        """The families of measures that the user asks for, each by its own name."""
        return MEASURES if _ALL in self.measures else self.measures

    @property
    def breakdowns(self) -> Sequence[str]:
        """Those that are named, and those that other options imply."""
        sources = {"category": self.categories, "seen": self.train}
        implied = [name for name, source in sources.items() if source is not None]
        return tuple(dict.fromkeys([*self.by, *implied]))

    @property
    def is_resampled(self) -> bool:
        """Whether intervals and tests are wanted."""
        return self.significance or self.samples is not None or self.seed is not None

    @property
    def resampler(self) -> Resampler:
        """What draws the samples."""
        return Resampler(self.samples or Resampler.samples, self.seed or Resampler.seed)

    def request(self, task: Task, seen: frozenset[bytes]) -> Request:
        """What is to be computed for files of a task, given the training corpus's mentions."""
        costs = self.costs or task.costs
        return Request(
            costs=costs,
            second_costs=task.second_costs if task.second_costs != costs else None,
            measures=self.named_measures or ("ser",),
            by=self.breakdowns,
            errors=self.errors,
            resampling=self.is_resampled,
            details=self.details,
            seen=seen,
        )
