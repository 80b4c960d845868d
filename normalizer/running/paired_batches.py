"""Batches for a job with several sides: a reference's files, with each system's answers."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeVar

from normalizer.formats.inputs import Entry, Input
from normalizer.model.findings import Finding
from normalizer.model.sums import Partial
from normalizer.running.batches import packed
from normalizer.running.runner import Runner
from normalizer.storage.listing import common_folders

_UNPAIRED_CODES = {"missing-document", "extra-document"}


class Answers(NamedTuple):
    """One system's files in a batch."""

    entries: Sequence[Entry]
    by_order: bool = False  # whether documents without ids may pair by their order


class PairedBatch(NamedTuple):
    """Entries of the reference, and those of each system that should answer them."""

    reference: Sequence[Entry]
    systems: Sequence[Answers]


@dataclass
class PairedPartial(Partial):
    """The base of what a job finds in a paired batch: it tells of documents left unpaired."""

    batches_with_unpaired: Counter[int] = field(default_factory=Counter)  # by system
    systems_with_extra: set[int] = field(default_factory=set)

    def note_unpaired(self, system: int, findings: Iterable[Finding]) -> None:
        """Take note of what pairing a system in one batch found."""
        codes = {finding.code for finding in findings}
        if codes & _UNPAIRED_CODES:
            self.batches_with_unpaired[system] += 1
        if "extra-document" in codes:
            self.systems_with_extra.add(system)

    @property
    def may_pair_across_batches(self) -> bool:
        """Whether the documents that one batch lacks may be those that another has too many."""
        return any(self.batches_with_unpaired[system] > 1 for system in self.systems_with_extra)


Found = TypeVar("Found", bound=PairedPartial)


def total_over_pairs(
    runner: Runner, work: Callable[[PairedBatch], Found], reference: Input, systems: Sequence[Input]
) -> Found:
    """Run a job in batches or, if files with the same name hold other documents, undivided."""
    systems = [named_like(reference, system) for system in systems]
    total = runner.total(work, _paired_batches(reference, systems))
    if total.may_pair_across_batches:
        return runner.total(work, [undivided(reference, systems)])
    return total


def are_one_batch(reference: Input, systems: Sequence[Input]) -> bool:
    """Whether a job on these sides has the whole reference at hand."""
    return len(_paired_batches(reference, [named_like(reference, own) for own in systems])) == 1


def undivided(reference: Input, systems: Sequence[Input]) -> PairedBatch:
    """Everything in one batch."""
    answers = []
    for system in systems:
        has_single_side = len(reference.entries) == 1 or len(system.entries) == 1
        answers.append(Answers(system.entries, by_order=has_single_side))
    return PairedBatch(reference.entries, answers)


def _paired_batches(reference: Input, systems: Sequence[Input]) -> list[PairedBatch]:
    """Files with the same name go together. What is left over is paired by id, in one batch."""
    inputs = [reference, *systems]
    if not all(given.is_folder for given in inputs):
        return [undivided(reference, systems)]
    tables = [_by_name(given) for given in inputs]
    shared = [name for name in tables[0] if all(len(table.get(name, ())) == 1 for table in tables)]
    if not shared:
        return [undivided(reference, systems)]

    # A row is one file of each input.
    rows = [[table.pop(name)[0] for table in tables] for name in shared]
    groups = packed(
        rows,
        kind_of=lambda row: tuple(entry.format for entry in row),
        size_of=lambda row: row[0].size,
    )
    batches = [_batch(*zip(*group, strict=True)) for group in groups]
    if any(tables):
        left_over = [[entry for own in table.values() for entry in own] for table in tables]
        batches.append(_batch(*left_over))
    return batches


def _batch(reference: Sequence[Entry], *systems: Sequence[Entry]) -> PairedBatch:
    return PairedBatch(reference, [Answers(entries) for entries in systems])


def _by_name(given: Input) -> dict[str, list[Entry]]:
    table = defaultdict(list)
    for entry in given.entries:
        table[entry.name].append(entry)
    return table


def named_like(reference: Input, system: Input) -> Input:
    """A system with its files under the reference's names, where only their folders differ.

    An archive often has a folder too many around its files, and the reference may have one too.
    """
    wanted = {entry.name for entry in reference.entries}
    names = [entry.name for entry in system.entries]
    if not (reference.is_folder and system.is_folder) or (
        not system.wrappers and {*names} <= wanted
    ):
        return system
    own_folders = common_folders(names)
    around = (*system.wrappers, *own_folders)
    candidates = [around[level:] for level in range(len(around) + 1)]
    candidates.append(common_folders(wanted))

    def renamed(folders: Sequence[str]) -> list[Entry]:
        entries = []
        for entry in system.entries:
            steps = entry.name.split("/")[len(own_folders) :]
            moved = entry._replace(name="/".join([*folders, *steps]))
            # The reference keeps the extension of files whose names are otherwise the same.
            if moved.name not in wanted and moved.full_name in wanted:
                moved = moved._replace(name=moved.full_name)
            entries.append(moved)
        return entries

    def shared(entries: Sequence[Entry]) -> int:
        return sum(entry.name in wanted for entry in entries)

    best = max(map(renamed, dict.fromkeys(candidates)), key=shared)
    return replace(system, entries=best) if shared(best) else system
