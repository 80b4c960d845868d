"""What a command declares, and what it is given when it runs."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar

from normalizer.console.progress import progress_bar
from normalizer.model.hints import HYPOTHESIS_PREFIX, SIDED_OPTIONS
from normalizer.settings import Flag, Option, Scope, Settings, option, options_of

Result = TypeVar("Result")
# The options of every job that mean nothing to one without a second side.
TWO_SIDED_OPTIONS = tuple(HYPOTHESIS_PREFIX + key for key in SIDED_OPTIONS)
FORMAT_HELP = "of the results (default: text)"


@dataclass(frozen=True, kw_only=True)
class Display(Settings):
    """The options that only the command line has: how a result is shown."""

    format: str = option("text", Flag(FORMAT_HELP, choices=("text", "json")))


@dataclass(frozen=True, kw_only=True)
class ReportDisplay(Display):
    """For a result that has a page."""

    report: str | None = option(None, Flag("also write a self-contained page", "FILE.html"))


@dataclass(frozen=True, kw_only=True)
class TableDisplay(ReportDisplay):
    """For a result that is made of tables."""

    format: str = option(
        "text", Flag(FORMAT_HELP, choices=("text", "json", "csv", "markdown", "latex"))
    )


Shown = TypeVar("Shown", bound=Display)


class Operand(NamedTuple):
    """An argument that is no option. `nargs` is argparse's."""

    metavar: str
    nargs: int | str = "+"
    help: str | None = None

    @property
    def is_hypothesis(self) -> bool:
        """Whether it is the side that is judged, and so may be somebody else's work."""
        return self.metavar in ("HYP", "NEW")


class Call(NamedTuple, Generic[Shown]):
    """One use of a command."""

    operands: Sequence[str]
    options: Mapping[str, Any]  # the job's keywords that the user gave
    display: Shown

    def run(self, job: Callable[..., Result], **implied: Any) -> Result:
        """Run a job of the API, on all cores and with a progress bar. `implied` adds keywords."""
        keywords = {**self.options, **implied}
        with progress_bar() as progress:
            return job(*self.operands, **keywords, progress=progress, may_start_processes=True)


@dataclass(frozen=True, kw_only=True)
class Command:
    """Each job's `command` module has one `COMMAND`. Options are named by their flags."""

    examples: Sequence[str]
    operands: Sequence[Operand]
    run: Callable[[Call[Any]], int]  # gives the exit status
    settings: type[Settings] = Settings  # the job's
    display: type[Display] = Display
    left_out: Collection[str] = ()
    required: Collection[str] = ()  # though the API can do without them
    at_most_one_of: Collection[str] = ()  # these options exclude each other
    unshared: Collection[str] = ()  # it does not take these from the top of a settings file

    @cached_property
    def options(self) -> dict[str, Option]:
        """All of its options, by key."""
        declared = (*options_of(self.settings), *options_of(self.display))
        return {own.key: own for own in declared if own.key not in self.left_out}

    @cached_property
    def settable(self) -> dict[str, Option]:
        """The options that its table in a settings file may set."""
        return {key: own for key, own in self.options.items() if own.flag.scope != Scope.NOWHERE}

    @cached_property
    def shared(self) -> dict[str, Option]:
        """The options that it takes from the top of a settings file."""
        return {
            key: own
            for key, own in self.options.items()
            if own.flag.scope is Scope.SHARED and key not in self.unshared
        }
