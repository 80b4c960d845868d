"""Dividing inputs into batches, so that memory follows the largest file and not the corpus.

The division depends on the files alone, never on the number of workers.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from normalizer.formats.inputs import Entry, Input
from normalizer.formats.reader import Reader
from normalizer.model import thresholds
from normalizer.tasks.task import Task

Item = TypeVar("Item")


class Batch(NamedTuple):
    """Entries of one input that share a format and a task."""

    input: int
    entries: Sequence[Entry]
    task: Task

    @property
    def format(self) -> str:
        return self.entries[0].clues.format


class Matched(NamedTuple):
    """Entries of the reference, and those of each system that should answer them."""

    reference: Sequence[Entry]
    systems: Sequence[Sequence[Entry]]
    by_order: Sequence[bool]


def _packed(items: Iterable[tuple[Hashable, int, Item]]) -> Iterator[list[Item]]:
    """Items of one kind, up to the batch size."""
    kinds = defaultdict(list)
    for kind, size, item in items:
        kinds[kind].append((size, item))
    for members in kinds.values():
        batch: list[Item] = []
        total = 0
        for size, item in members:
            if batch and total + size > thresholds.BATCH_BYTES:
                yield batch
                batch, total = [], 0
            batch.append(item)
            total += size
        yield batch


def batches(inputs: Sequence[Input], reader: Reader) -> list[Batch]:
    return [
        Batch(number, entries, reader.task_of(entries[0]))
        for number, given in enumerate(inputs)
        for entries in _packed(
            ((e.clues.format, reader.task_of(e)), e.size, e) for e in given.entries
        )
    ]


def whole(reference: Input, systems: Sequence[Input]) -> Matched:
    by_order = [min(len(reference.entries), len(system.entries)) == 1 for system in systems]
    return Matched(reference.entries, [system.entries for system in systems], by_order)


def matched(reference: Input, systems: Sequence[Input]) -> list[Matched]:
    """Files with the same name go together. What is left over is paired by id, in one batch."""
    inputs = [reference, *systems]
    named: list[dict[str, list[Entry]]] = [defaultdict(list) for _ in inputs]
    for table, given in zip(named, inputs, strict=True):
        for entry in given.entries:
            table[entry.name].append(entry)
    common = [name for name in named[0] if all(len(table.get(name, ())) == 1 for table in named)]
    if not common or any(not given.is_folder for given in inputs):
        return [whole(reference, systems)]
    rows = ([table.pop(name)[0] for table in named] for name in common)
    groups = _packed((tuple(e.clues.format for e in row), row[0].size, row) for row in rows)
    parts = [[list(column) for column in zip(*group, strict=True)] for group in groups]
    if any(named):
        parts.append(
            [[entry for entries in table.values() for entry in entries] for table in named]
        )
    return [Matched(part[0], part[1:], [False] * len(systems)) for part in parts]
