"""What a settings file may hold: a JSON schema, made from the declarations of the options."""

from collections.abc import Mapping
from typing import Any

from normalizer.cli.commands import COMMANDS, command_named
from normalizer.cli.discovery import SettingsFile
from normalizer.console.command import Command
from normalizer.model.errors import AnnonormError
from normalizer.settings import Option, Takes
from normalizer.tasks.datafiles import Table, check_table

_VERSION = 1
_STRING = {"type": "string", "minLength": 1}
_ONLY_A_FLAG = (
    "give it on the command line. "
    "A settings file never chooses what a job works on, writes or runs."
)


def check(file: SettingsFile, chosen: str) -> None:
    """Refuse a file that breaks the schema anywhere, also in the tables of other commands."""
    from jsonschema import Draft202012Validator  # 46 ms, which only a settings file costs

    version = file.table.get("version")
    if isinstance(version, int) and version > _VERSION:
        raise AnnonormError(
            f"{file.path}: these settings are of version {version}, and this annonorm reads "
            f"version {_VERSION}. Upgrade annonorm."
        )
    schema = _schema(_commands_concerned(file.table, chosen), file.table)
    check_table(file.table, Draft202012Validator(schema), str(file.path))


def _commands_concerned(table: Table, chosen: str) -> dict[str, Command]:
    """Enough commands to explain every key, as importing them all would be felt."""
    with_tables = [key for key, value in table.items() if _is_command_table(key, value)]
    commands = {name: command_named(name) for name in [chosen, *with_tables]}
    shared_keys = table.keys() - {"version", *with_tables}
    for name in COMMANDS:
        if shared_keys <= {key for command in commands.values() for key in command.shared}:
            break
        commands[name] = command_named(name)
    return commands


def _is_command_table(key: str, value: object) -> bool:
    """`rules` is an option, and also a command that has no settings."""
    return key in COMMANDS and isinstance(value, dict) and bool(command_named(key).settable)


def _schema(commands: Mapping[str, Command], table: Table) -> Table:
    shared: Table = {"version": {"const": _VERSION}}
    refused = {"tool": "only pyproject.toml has this table. Here, leave out [tool.annonorm]."}
    tables: Table = {}
    for name, command in commands.items():
        shared |= _properties(command.shared)
        only_flags = dict.fromkeys(command.options.keys() - command.settable.keys(), _ONLY_A_FLAG)
        refused |= only_flags
        if command.settable:
            tables[name] = _table(_properties(command.settable), only_flags)
    for key in table:
        if owners := [f"[{name}]" for name, own in commands.items() if key in own.settable]:
            refused[key] = f"put it in the table of its command: {', '.join(owners)}."
    return _table(shared | tables, refused)


def _table(properties: Table, refused: Mapping[str, str]) -> Table:
    """`refused` says why some other keys may not stand in it."""
    refusals = {key: {"not": {}, "description": why} for key, why in sorted(refused.items())}
    return {"type": "object", "properties": refusals | properties, "additionalProperties": False}


def _properties(options: Mapping[str, Option]) -> Table:
    return {key: _value_schema(declared) for key, declared in options.items()}


def _value_schema(declared: Option) -> dict[str, Any]:
    flag = declared.flag
    match flag.takes:
        case Takes.NOTHING:
            return {"type": "boolean"}
        case Takes.PAIRS:
            return {"type": ["object", "string"], "additionalProperties": _STRING}
        case Takes.NAMES | Takes.VALUE_EACH_TIME | Takes.SEVERAL_VALUES:
            return {"type": ["array", "string"], "items": _STRING}
    if flag.parse is int:
        return {"type": "integer"}
    if flag.parse is float:
        return {"type": "number"}
    if not flag.is_input and declared.admits(1):
        return {"type": ["string", "integer"]}
    return _STRING
