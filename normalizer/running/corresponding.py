"""Cutting files that answer each other, so that their pieces hold the same documents."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from normalizer.formats.inputs import Entry, Input
from normalizer.formats.reader import Reader
from normalizer.model.arrays import Ints, piece_of
from normalizer.model.parts import Sections, WholeFileNeeded
from normalizer.model.sums import Stacked
from normalizer.model.threads import cores
from normalizer.running.cutting import CutFile, cut
from normalizer.running.runner import Runner
from normalizer.tasks.task import Task

_KEY_BYTES = 8

Groups = Sequence[Sections]  # for each piece, its sections


class OtherOrder(WholeFileNeeded):
    """A piece's documents are not those of the reference's at `path`, but may be elsewhere."""


class Side(NamedTuple):
    """One of the files that answer each other."""

    input: Input
    entry: Entry
    reader: Reader


def corresponding_pieces(
    sides: Sequence[Side], task: Task, runner: Runner, by_sentence: bool
) -> list[tuple[list[Entry], ...]] | None:
    """For each piece of the first side, that and each other side's, if it has any of them.

    Sides with as many sections are taken to have the same order, until that proves wrong.
    """

    def cut_side(side: Side) -> CutFile | None:
        return cut(side.input, side.entry, side.reader, task, by_sentence=by_sentence)

    with ThreadPoolExecutor(cores()) as threads:  # scanning seldom holds the GIL
        files = [file for file in threads.map(cut_side, sides) if file]
    if len(files) < len(sides) or len({file.whole.is_one_document for file in files}) > 1:
        return None
    runs = files[0].runs()
    if len(runs) == 1:
        return None
    groups: Sequence[Groups] | None = [runs] * len(files)
    is_reordered = sides[0].entry.files[0].path in sides[0].input.cuts.reordered
    if is_reordered or len({file.whole.sections for file in files}) > 1:
        groups = _grouped_by_id(sides, files, runs, task, runner)
    if groups is None:
        return None
    with ThreadPoolExecutor(cores()) as threads:
        return list(zip(*threads.map(_pieces, files, groups), strict=True))


def _pieces(file: CutFile, groups: Groups) -> list[list[Entry]]:
    pieces = iter(file.pieces([group for group in groups if len(group)]))
    return [[next(pieces)] if len(group) else [] for group in groups]


def _grouped_by_id(
    sides: Sequence[Side],
    files: Sequence[CutFile],
    runs: Sequence[range],
    task: Task,
    runner: Runner,
) -> list[Groups] | None:
    """None unless each document has an id of its own, which the first side has too."""
    if files[0].whole.is_one_document:
        return None
    keys = []
    for side, file in zip(sides, files, strict=True):
        work = partial(_keys_of_ids, side.reader, task)
        try:
            keys.append(runner.total(work, file.pieces(file.runs())).array)
        except WholeFileNeeded:
            return None
    wanted, *others = keys
    if any(len(np.unique(own)) < len(own) or not np.isin(own, wanted).all() for own in keys):
        return None
    return [runs, *(_following(runs, wanted, own) for own in others)]


def _keys_of_ids(reader: Reader, task: Task, piece: Entry) -> Stacked:
    """A number for each document's id. Should two be equal, the files are only read whole."""
    ids = reader.read_as_written([piece], task).ids
    if None in ids:
        raise WholeFileNeeded(piece.files[0].path)
    digests = (blake2b(str(id).encode(), digest_size=_KEY_BYTES).digest() for id in ids)
    return Stacked([np.frombuffer(b"".join(digests), np.int64)])


def _following(runs: Sequence[range], wanted: Ints, given: Ints) -> Groups:
    """For each run of the wanted keys, where those of them stand that are given."""
    order = np.argsort(wanted)
    partners = order[np.searchsorted(wanted, given, sorter=order)]
    run_of = piece_of(np.array([run.start for run in runs]), partners)
    by_run = np.argsort(run_of, kind="stable")
    return np.split(by_run, np.searchsorted(run_of[by_run], np.arange(1, len(runs))))
