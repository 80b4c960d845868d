"""The options that several jobs share."""

from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import cached_property

from normalizer.formats.reader import Reader
from normalizer.formats.settings import ReadingSettings
from normalizer.model.threads import cores
from normalizer.running.runner import Progress, Runner
from normalizer.settings import Flag, Scope, Takes, option
from normalizer.tasks.task import load_task


@dataclass(frozen=True, kw_only=True)
class JobSettings(ReadingSettings, section="running"):
    """The base of every job's settings: how it reads, and where it runs."""

    jobs: int | None = option(
        None,
        Flag(
            "processes for many files (default: one a core, if it pays)",
            "N",
            parse=int,
            least=1,
            scope=Scope.SHARED,
        ),
    )
    executor: Executor | None = None
    progress: Progress | None = None
    # A library starts no process unless it is asked to. The command line asks.
    may_start_processes: bool = False

    @cached_property
    def reader(self) -> Reader:
        """For a reference, or for a job's only side."""
        task = None if self.task is None else load_task(self.task)
        return Reader(self.narrowed(ReadingSettings), task)

    @cached_property
    def hypothesis_reader(self) -> Reader:
        """For the systems' outputs."""
        return Reader(self.reader.settings.for_hypotheses(), self.reader.task)

    @property
    def runner(self) -> Runner:
        """What runs the job's batches."""
        default = None if self.may_start_processes else 1
        return Runner(self.executor, self.jobs or default, self.progress)

    @property
    def runner_for_slow_work(self) -> Runner:
        """For work that pays for a process with every batch."""
        return replace(self.runner, processes=self.runner.processes or cores())


STRICT_FLAG = Flag("fail on warnings too", takes=Takes.NOTHING, scope=Scope.COMMAND)

# For the settings of each job that writes corpus files.
OUTPUT_FLAG = Flag("a file for one file, else a folder", "OUT", letter="o")
LOG_FLAG = Flag("write each change as a line of JSON, with room for a decision", "FILE")
