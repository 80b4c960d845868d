"""Finding and reading the settings file."""

import os
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from normalizer.console.command import Command
from normalizer.console.flags import operands_in
from normalizer.formats.decoding import encoding_of
from normalizer.model.errors import AnnonormError
from normalizer.storage.listing import one_resource
from normalizer.storage.packing import names_archive
from normalizer.tasks.datafiles import Table

_TOOL = "annonorm"
_PYPROJECT = "pyproject.toml"
FILE_NAMES = (f"{_TOOL}.toml", _PYPROJECT)  # in one folder, the first wins


class SettingsFile(NamedTuple):
    """A file's settings, not yet checked."""

    path: Path
    table: Table


class Search(NamedTuple):
    """The nearest settings file, and the nearer files that were not opened."""

    found: SettingsFile | None
    in_submissions: Sequence[Path] = ()


def named_file(path: str) -> SettingsFile:
    """The settings in a file that the user has named."""
    found = _read(Path(path))
    if found is None:
        raise AnnonormError(f"{path} has no table [tool.{_TOOL}].")
    return found


def search(command: Command, flags: Mapping[str, Any]) -> Search:
    """Look in the working folder and then above it, but in no submission."""
    in_submissions = []
    submissions = None
    for path in _candidates():
        if submissions is None:
            submissions = _submission_folders(command, flags)
        if any(_lies_in(path, folder) for folder in submissions):
            in_submissions.append(path)
        elif found := _read(path):
            return Search(found, in_submissions)
    return Search(None, in_submissions)


def _candidates() -> Iterator[Path]:
    """Relative to the working folder, the nearest first."""
    try:
        depth = len(Path.cwd().parents)
    except OSError:  # it has been removed
        return
    for level in range(depth + 1):
        for name in FILE_NAMES:
            path = Path(*[os.pardir] * level, name)
            if os.path.isfile(path):
                yield path


def _read(path: Path) -> SettingsFile | None:
    """None for a pyproject.toml that holds no settings of ours."""
    try:
        data = one_resource(path).read()
        text = data.decode(encoding_of(data, "utf-8")).removeprefix("\ufeff")
        if path.name != _PYPROJECT:
            return SettingsFile(path, tomllib.loads(text))
        tools = tomllib.loads(text).get("tool") if _TOOL in text else None
    except (OSError, LookupError, ValueError, RecursionError) as error:
        raise AnnonormError(f"{path}: cannot read these settings: {error}") from error
    if not isinstance(tools, dict) or _TOOL not in tools:
        return None
    if not isinstance(tools[_TOOL], dict):
        raise AnnonormError(f"{path}: tool.{_TOOL} must be a table.")
    return SettingsFile(path, tools[_TOOL])


def _submission_folders(command: Command, flags: Mapping[str, Any]) -> list[str]:
    """The folders whose content a command judges.

    A run that is given file by file makes its folder one, unless the reference is in there too.
    """
    reference, submissions = _sides(command, flags)
    folders = list(filter(os.path.isdir, submissions))
    if reference is None:
        return folders
    loose = (path for path in submissions if os.path.isfile(path) and not names_archive(path))
    around_loose = {os.path.dirname(path) or os.curdir for path in loose}
    return folders + [folder for folder in around_loose if not _lies_in(reference, folder)]


def _sides(command: Command, flags: Mapping[str, Any]) -> tuple[str | None, list[str]]:
    """The path of the reference, if there is one, and those of the submissions."""
    operands = operands_in(flags)
    if "against" in flags:
        return flags["against"], operands
    if command.operands[0].is_hypothesis:
        return None, operands
    if command.operands[-1].is_hypothesis:
        return operands[0], operands[1:]
    return None, []


def _lies_in(path: str | Path, folder: str) -> bool:
    """Whether a path is in a folder, or is a link that leads there."""
    places = [Path(os.path.abspath(path)), Path(os.path.realpath(path))]
    above = {parent for place in places for parent in place.parents}
    return any(os.path.isdir(parent) and os.path.samefile(parent, folder) for parent in above)
