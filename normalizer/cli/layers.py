"""A command's options in layers: the top of a settings file, the command's table, the flags."""

import os
from argparse import SUPPRESS, ArgumentParser
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from normalizer.cli import discovery, schema
from normalizer.cli.commands import command_named
from normalizer.cli.discovery import Search, SettingsFile
from normalizer.console.command import Command
from normalizer.console.flags import operands_in
from normalizer.console.output import remark
from normalizer.model.errors import AnnonormError, suggestion
from normalizer.settings import Flag, Option
from normalizer.storage.resources import is_stream
from normalizer.tasks.datafiles import Table

_UNSET = "unset"


def add_settings_flags(parser: ArgumentParser, command: Command) -> None:
    """Give a parser the flags that choose a settings file, and that undo its keys."""
    if not command.settable:
        return
    group = parser.add_argument_group(
        "settings file",
        "The nearest annonorm.toml, or pyproject.toml with [tool.annonorm], gives\n"
        "defaults. A flag replaces its key there, and --no-KEY leaves the key out.",
    )
    alternatives = group.add_mutually_exclusive_group()
    alternatives.add_argument("--config", metavar="FILE", help="use this settings file")
    alternatives.add_argument("--isolated", action="store_true", help="use no settings file")
    for key in command.settable:
        group.add_argument(
            f"--no-{key}", dest=_UNSET, action="append_const", const=key, help=SUPPRESS
        )


def with_settings_file(name: str, flags: Table) -> Table:
    """A parsed command line, with what a settings file adds to it. A note says what that is."""
    command = command_named(name)
    if not command.settable:
        return flags
    _refuse_as_corpus(operands_in(flags))
    file, in_submissions = _chosen_file(command, flags)
    remark([f"{path} is not read, as it lies in a submission." for path in in_submissions])
    if file is None or not file.table:
        return flags
    schema.check(file, name)
    taken = _taken(file, name, flags)
    if taken:
        remark([f"Settings from {file.path}: {', '.join(taken)}."])
    return taken | flags


def _refuse_as_corpus(operands: list[str]) -> None:
    """In a folder it is passed over, but `corpus/*` names it."""
    for path in operands:
        if os.path.basename(path) in discovery.FILE_NAMES:
            raise AnnonormError(
                f"{path} is no corpus file. Name the corpus's folder or, to use these settings, "
                "give them with --config."
            )


def _chosen_file(command: Command, flags: Table) -> Search:
    if flags["isolated"]:
        return Search(None)
    if flags["config"] is not None:
        return Search(discovery.named_file(flags["config"]))
    return discovery.search(command, flags)


def _taken(file: SettingsFile, name: str, flags: Table) -> Table:
    """The file's values for a command, without those that the flags override."""
    command = command_named(name)
    options = command.settable
    shared = {key: value for key, value in file.table.items() if key in command.shared}
    own = file.table.get(name, {})
    stored: Table = {}
    for layer in (shared, own):
        checked = _checked(layer, options, file)
        stored = _left_by(checked, stored, options) | checked

    taken = {}
    for key, value in _left_by(flags, stored, options).items():
        if key not in (flags[_UNSET] or ()):
            with _blaming(file, key):
                taken[key] = _located(value, options[key].flag, file.path.parent)
    return taken


def _checked(layer: Table, options: Mapping[str, Option], file: SettingsFile) -> Table:
    checked = {}
    for key, value in layer.items():
        with _blaming(file, key):
            checked[key] = options[key].checked(value)
    return checked


def _left_by(upper: Table, lower: Table, options: Mapping[str, Option]) -> Table:
    """What a layer leaves of the one below it."""
    left = dict(lower)
    for key in upper.keys() & options.keys():
        flag = options[key].flag
        for replaced in (key, *flag.resets):
            left.pop(replaced, None)
        if flag.opposes in left:
            left[flag.opposes] = [name for name in left[flag.opposes] if name not in upper[key]]
    return left


def _located(value: Any, flag: Flag, folder: Path) -> Any:
    """A value, with any paths in it starting from the settings file's folder."""
    if not flag.is_input:
        return value
    if not isinstance(value, str):
        return [_located(each, flag, folder) for each in value]
    if value in flag.built_in():
        return value
    path = folder / value
    if is_stream(str(path)) or not os.path.exists(path):
        advice = suggestion(value, flag.built_in())
        raise AnnonormError(f"There is no file {path}. {advice}".strip())
    return path


@contextmanager
def _blaming(file: SettingsFile, key: str) -> Iterator[None]:
    try:
        yield
    except (AnnonormError, TypeError) as error:
        raise AnnonormError(f"{file.path}: key '{key}': {error}") from error
