"""Batches for a job with several sides: a reference's files, with each system's answers."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeVar

from normalizer.formats.inputs import Entry, Input
from normalizer.formats.reader import Reader
from normalizer.model.findings import Finding
from normalizer.model.parts import WholeFileNeeded
from normalizer.model.sums import Partial
from normalizer.running.batches import packed
from normalizer.running.corresponding import OtherOrder, Side, corresponding_pieces
from normalizer.running.cutting import is_large
from normalizer.running.runner import Division, Runner
from normalizer.storage.listing import common_folders
from normalizer.tasks.task import Task

_UNPAIRED_CODES = {"missing-document", "extra-document"}


class Answers(NamedTuple):
    """One system's files in a batch."""

    entries: Sequence[Entry]
    by_order: bool = False  # whether documents without ids may pair by their order


class PairedBatch(NamedTuple):
    """Entries of the reference, and those of each system that should answer them."""

    reference: Sequence[Entry]
    systems: Sequence[Answers]

    def confirm(self, findings: Sequence[Finding], *, may_lack_documents: bool = False) -> None:
        """Given what pairing found, stop a piece whose sides do not plainly correspond.

        Only the whole files show why they differ, and whether that matters.
        """
        if not findings or not self.reference or self.reference[0].part is None:
            return
        path = self.reference[0].files[0].path
        codes = {finding.code for finding in findings}
        if may_lack_documents and codes == {"missing-document"}:
            return
        raise OtherOrder(path) if "extra-document" in codes else WholeFileNeeded(path)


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


class PairedBatches(Division[PairedBatch]):
    """The batches of a reference and some systems, which `readers` read, the reference's first.

    With `by_sentence`, a piece of a file may be less than a document.
    """

    def __init__(
        self,
        inputs: Sequence[Input],
        readers: Sequence[Reader],
        task: Task,
        runner: Runner,
        *,
        by_sentence: bool = False,
    ) -> None:
        self.reference, *systems = inputs
        self._systems = [named_like(self.reference, system) for system in systems]
        self._readers = readers
        self.task = task
        self._runner = runner
        self._by_sentence = by_sentence
        self._batches: list[PairedBatch] | None = None

    def total(self, work: Callable[[PairedBatch], Found]) -> Found:
        """Run a job in batches or, if files with the same name hold other documents, undivided."""
        total = self._runner.total(work, self)
        if total.may_pair_across_batches:
            return self._runner.total(work, [undivided(self.reference, self._systems)])
        return total

    def listed(self) -> list[PairedBatch]:
        """The batches, with large files that answer each other in pieces, if they can be cut."""
        if self._batches is None:
            uncut = _paired_batches(self.reference, self._systems)
            self._batches = [own for batch in uncut for own in self._divided(batch)]
        return self._batches

    def heed(self, need: WholeFileNeeded) -> None:
        """Pair a file's documents by their ids or, if that has been tried, leave it whole."""
        self._batches = None
        reordered = self.reference.cuts.reordered
        if isinstance(need, OtherOrder) and need.path not in reordered:
            reordered.add(need.path)
            return
        for given in (self.reference, *self._systems):
            given.cuts.needed_whole.add(need.path)

    def _divided(self, batch: PairedBatch) -> Iterator[PairedBatch]:
        rows = [batch.reference, *(answers.entries for answers in batch.systems)]
        pieces = None
        if all(len(entries) == 1 for entries in rows) and is_large(batch.reference[0]):
            inputs = [self.reference, *self._systems]
            sides = list(map(Side, inputs, (entries[0] for entries in rows), self._readers))
            pieces = corresponding_pieces(sides, self.task, self._runner, self._by_sentence)
        if pieces is None:
            yield batch
            return
        for reference, *systems in pieces:
            answers = zip(batch.systems, systems, strict=True)
            yield PairedBatch(reference, [own._replace(entries=piece) for own, piece in answers])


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
