"""Dividing inputs into batches, so that memory follows the largest file and not the corpus.

The division depends on the files alone, never on the number of workers.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from normalizer.formats.format import Format
from normalizer.formats.inputs import Entry, Input
from normalizer.formats.reader import Reader
from normalizer.model import thresholds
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


def batches_of(inputs: Sequence[Input], reader: Reader) -> list[Batch]:
    """The batches of a job that has one side."""

    def kind_of(entry: Entry) -> Hashable:
        return entry.format, reader.task_of(entry)

    batches: list[Batch] = []
    for number, given in enumerate(inputs):
        for entries in packed(given.entries, kind_of, lambda entry: entry.size):
            batches.append(Batch(len(batches), number, entries, reader.task_of(entries[0])))
    return batches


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
