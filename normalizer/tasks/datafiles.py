"""Finding, reading and checking the TOML files that define tasks and rule sets."""

import json
import os
import tomllib
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from normalizer.model.errors import AnnonormError, suggestion
from normalizer.storage.listing import one_resource
from normalizer.storage.resources import is_stream

if TYPE_CHECKING:
    from jsonschema import Draft202012Validator, ValidationError

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel carries the data inside the package; a checkout keeps it beside the package.
_DATA = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent
SCHEMAS = _DATA / "schemas"

Table = dict[str, Any]
NameOrPath = str | os.PathLike[str]


class Catalogue(NamedTuple):
    """The built-in files of one kind, and the way to a user's own."""

    kind: str
    folder: Path
    schema: str

    def names(self) -> list[str]:
        """The names of the built-in files."""
        return list(_stems(self.folder))

    def find(self, wanted: NameOrPath, beside: Path = Path()) -> Path:
        """A bare name is a built-in file if there is one; anything else is a path."""
        if isinstance(wanted, str) and wanted in self.names():
            return self.folder / f"{wanted}.toml"
        path = beside / wanted
        if path.is_file() or is_stream(str(path)):
            return path
        advice = suggestion(str(wanted), self.names()) or f"Built in: {', '.join(self.names())}."
        raise AnnonormError(f"'{wanted}' is neither a built-in {self.kind} nor a file. {advice}")

    def read(self, path: Path) -> Table:
        """A file's content, checked against the schema. Only its top level may be changed."""
        is_built_in = path.parent == self.folder
        try:
            table = dict(_built_in_table(path)) if is_built_in else _table_in(path)
        except (OSError, ValueError, RecursionError) as error:
            raise AnnonormError(f"{path}: cannot read this {self.kind}: {error}") from error
        # The tests check the built-in files, which spares every run jsonschema's slow import.
        if not is_built_in:
            self.check(table, str(path))
        return table

    def check(self, table: Table, path: str) -> None:
        """Refuse a table that breaks the schema, with every reason."""
        check_table(table, validator(self.schema), path)


TASKS = Catalogue("task", SCHEMAS, "task")
RULE_SETS = Catalogue("rule set", _DATA / "rules", "rules")


@cache
def validator(name: str) -> "Draft202012Validator":
    """The checker for one of the published JSON schemas."""
    from jsonschema import Draft202012Validator  # 46 ms, which only a user's own file costs

    schema = one_resource(SCHEMAS / f"{name}.schema.json").read()
    return Draft202012Validator(json.loads(schema))


def check_table(table: Table, checker: "Draft202012Validator", path: str) -> None:
    """Refuse a file's table if it breaks a schema, with every reason."""
    faults = dict.fromkeys(_explained(error, table) for error in checker.iter_errors(table))
    if faults:
        raise AnnonormError("\n".join(f"{path}: {fault}" for fault in faults))


def _table_in(path: Path) -> Table:
    return tomllib.loads(one_resource(path).read().decode("utf-8-sig"))


_built_in_table = cache(_table_in)


@cache
def _stems(folder: Path) -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in folder.glob("*.toml")))


def _explained(error: "ValidationError", table: Table) -> str:
    place = _place_of(list(error.absolute_path), table)
    message = _message_of(error).strip()
    return f"{place}: {message}" if place else message


def _place_of(keys: list[str | int], table: Table) -> str:
    parts = []
    match keys:
        case ["rule", int(index), *keys]:
            rule = table["rule"][index]
            name = rule.get("id") if isinstance(rule, dict) else None
            parts.append(f"rule '{name}'" if name else f"rule number {index + 1}")
    if keys:
        parts.append(f"key '{'.'.join(map(str, keys))}'")
    return ", ".join(parts)


def _message_of(error: "ValidationError") -> str:
    schema: Any = error.schema
    instance: Any = error.instance
    if error.validator == "additionalProperties":
        known = list(schema["properties"])
        unknown = [key for key in instance if key not in known]
        return " ".join(f"unknown key '{key}'. {suggestion(key, known)}" for key in unknown)
    if error.validator == "not":
        return str(schema["description"])
    return error.message
