"""Which of the arguments are whose submission, and what each is called."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, cast

from normalizer.formats.inputs import Annotated, Entry, Input
from normalizer.formats.reader import Reader
from normalizer.formats.recognition import format_under_schema
from normalizer.jobs.validate.checking import Checker
from normalizer.model.errors import AnnonormError


class Submission(NamedTuple):
    """What one entrant sent. One that cannot be opened has a `refusal` for an input."""

    name: str
    path: str | None  # None for documents in memory
    input: Input | None
    refusal: AnnonormError | None = None


def open_submissions(
    arguments: Sequence[Annotated | Input], reference: Input | None, checker: Checker
) -> list[Submission]:
    """In the arguments' order. For a tolerant checker, one that does not open stops no other."""
    reader = checker.reader
    opened = [_open(argument, reader, tolerant=checker.is_tolerant) for argument in arguments]
    inputs = [own.input for own in opened if own.input]
    if inputs or not opened:
        inputs = reader.open_all(cast(list[Annotated], inputs))  # which takes each file once
    if reader.schema is not None:
        inputs = [_under_schema(given) for given in inputs]
    if reference is not None:
        inputs = _with_parts_joined(inputs, reference, checker)

    position: dict[str | None, int] = {}
    for number, own in enumerate(opened):
        position.setdefault(own.path, number)
    submissions = [*map(_submission, inputs), *(own for own in opened if own.refusal)]
    submissions.sort(key=lambda own: position.get(own.path, len(opened)))
    return _told_apart(submissions)


def _open(argument: Annotated | Input, reader: Reader, *, tolerant: bool) -> Submission:
    try:
        return _submission(reader.open(argument, "documents"))
    except AnnonormError as error:
        # A path that leads nowhere is the caller's mistake, not an entrant's.
        if not (tolerant and isinstance(argument, str | os.PathLike) and os.path.exists(argument)):
            raise
        path = os.fspath(argument)
        return Submission(_last_part(path), path, None, error)


def _submission(given: Input) -> Submission:
    return Submission(_last_part(given.path) if given.path else given.name, given.path, given)


def _last_part(path: str) -> str:
    return os.path.basename(os.path.abspath(path))


def _under_schema(given: Input) -> Input:
    entries = [entry.read_as(format_under_schema(entry.format)) for entry in given.entries]
    return replace(given, entries=entries)


def _with_parts_joined(inputs: list[Input], reference: Input, checker: Checker) -> list[Input]:
    """Against a folder, files that were named one by one may be the parts of one submission."""
    loose = [given for given in inputs if given.path and not given.is_folder]
    if not reference.is_folder or len(loose) < 2:
        return inputs
    # Two entrants' ids may differ too, and a report must never hold another entrant's file.
    may_go_by_ids = not checker.is_reporting
    if not (
        _are_named_as_parts(loose, reference)
        or (may_go_by_ids and _have_own_ids(loose, checker.reader))
    ):
        return inputs
    entries = [entry for given in loose for entry in given.entries]
    entries.sort(key=lambda entry: entry.name)
    folder = os.path.commonpath([os.path.abspath(str(given.path)) for given in loose])
    joined = replace(
        loose[0], name=_last_part(folder), path=folder, entries=entries, is_folder=True
    )
    return [*(given for given in inputs if given not in loose), joined]


def _are_named_as_parts(loose: Sequence[Input], reference: Input) -> bool:
    """Whether most of the files have the name of a reference's file, each that of another."""
    wanted = Counter(map(_stem, reference.entries))
    given = Counter(_stem(own.entries[0]) for own in loose)
    return 2 * (wanted & given).total() > len(loose)


def _stem(entry: Entry) -> str:
    return os.path.splitext(entry.files[0].base_name)[0]


def _have_own_ids(loose: Sequence[Input], reader: Reader) -> bool:
    """Whether each of the files has documents with ids, which no other has."""
    seen: set[str | None] = {None}
    for given in loose:
        try:
            ids = reader.read(given.entries, reader.task_of(given.entries[0])).ids
        except AnnonormError:  # its check will say why
            return False
        if not ids or not seen.isdisjoint(ids):
            return False
        seen.update(ids)
    return True


def _told_apart(submissions: Sequence[Submission]) -> list[Submission]:
    """Namesakes go by as much of their paths as differs, and then by number."""
    namesakes = Counter(own.name.casefold() for own in submissions)
    paths = {
        own.path: os.path.abspath(own.path)
        for own in submissions
        if own.path and namesakes[own.name.casefold()] > 1
    }
    folder = os.path.commonpath([os.path.dirname(path) for path in paths.values()] or [""])
    uses = Counter[str]()
    named = []
    for own in submissions:
        name = os.path.relpath(paths[own.path], folder) if own.path in paths else own.name
        uses[name.casefold()] += 1
        number = uses[name.casefold()]
        named.append(own._replace(name=name if number == 1 else f"{name} ({number})"))
    return named
