"""Dividing inputs into batches, so that memory does not grow with the corpus.

The division depends on the files alone, never on the number of workers.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, TypeVar

from normalizer.formats.format import Format
from normalizer.formats.inputs import Entry, Input
from normalizer.formats.reader import Reader
from normalizer.model import thresholds
from normalizer.model.parts import WholeFileNeeded
from normalizer.running.cutting import cut, is_large
from normalizer.running.runner import Division
from normalizer.tasks.task import Task

Item = TypeVar("Item")


class Batch(NamedTuple):
    """Entries of one input that share a format and a task."""

    number: int  # among the job's batches
    input: int
    entries: Sequence[Entry]
    task: Task

    @property
    def format(self) -> Format:
        """The entries' format."""
        return self.entries[0].format


class Batches(Division[Batch]):
    """The batches of a job that has one side.

    `task` overrides the one that each file shows. With `by_sentence`, a piece of a file may be less
    than a document.
    """

    def __init__(
        self,
        inputs: Sequence[Input],
        reader: Reader,
        task: Task | None = None,
        *,
        by_sentence: bool = False,
    ) -> None:
        self._inputs = inputs
        self._reader = reader
        self._task = task
        self._by_sentence = by_sentence
        self._batches: list[Batch] | None = None

    @cached_property
    def uncut(self) -> list[Batch]:
        """The batches as they are if no file is cut."""

        def kind_of(entry: Entry) -> Hashable:
            return entry.format, self._reader.task_of(entry)

        batches: list[Batch] = []
        for number, given in enumerate(self._inputs):
            for entries in packed(given.entries, kind_of, lambda entry: entry.size):
                task = self._task or self._reader.task_of(entries[0])
                batches.append(Batch(len(batches), number, entries, task))
        return batches

    @property
    def tasks(self) -> list[Task]:
        """Each task that a batch has, in their order."""
        return list(dict.fromkeys(batch.task for batch in self.uncut))

    def listed(self) -> list[Batch]:
        """The batches, with each large file in pieces if it can be cut."""
        if self._batches is None:
            batches = (own for batch in self.uncut for own in self._divided(batch))
            self._batches = [own._replace(number=number) for number, own in enumerate(batches)]
        return self._batches

    def heed(self, need: WholeFileNeeded) -> None:
        """Leave a file whole from now on."""
        for given in self._inputs:
            given.cuts.needed_whole.add(need.path)
        self._batches = None

    def _divided(self, batch: Batch) -> list[Batch]:
        entry, *others = batch.entries
        if others or not is_large(entry):
            return [batch]
        given = self._inputs[batch.input]
        file = cut(given, entry, self._reader, batch.task, by_sentence=self._by_sentence)
        if file is None or len(runs := file.runs()) == 1:
            return [batch]
        return [batch._replace(entries=[piece]) for piece in file.pieces(runs)]


def packed(
    items: Iterable[Item], kind_of: Callable[[Item], Hashable], size_of: Callable[[Item], int]
) -> Iterator[list[Item]]:
    """Runs of items of one kind, each up to the batch size or a single item."""
    kinds = defaultdict(list)
    for item in items:
        kinds[kind_of(item)].append(item)
    for members in kinds.values():
        batch: list[Item] = []
        total = 0
        for item in members:
            size = size_of(item)
            if batch and total + size > thresholds.BATCH_BYTES:
                yield batch
                batch = []
                total = 0
            batch.append(item)
            total += size
        yield batch
