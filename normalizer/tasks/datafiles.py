"""Finding, reading and checking the TOML files that define tasks and rule sets."""

import json
import os
import tomllib
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from normalizer.model.errors import AnnonormError, suggestion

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
        return sorted(path.stem for path in self.folder.glob("*.toml"))

    def find(self, wanted: NameOrPath, beside: Path = Path()) -> Path:
        """A bare name is a built-in file if there is one; anything else is a path."""
        if isinstance(wanted, str) and wanted in self.names():
            return self.folder / f"{wanted}.toml"
        if (beside / wanted).is_file():
            return beside / wanted
        advice = suggestion(str(wanted), self.names()) or f"Built in: {', '.join(self.names())}."
        raise AnnonormError(f"'{wanted}' is neither a built-in {self.kind} nor a file. {advice}")

    def read(self, path: Path) -> Table:
        try:
            table = tomllib.loads(path.read_text("utf-8-sig"))
        except (OSError, ValueError, RecursionError) as error:
            raise AnnonormError(f"{path}: cannot read this {self.kind}: {error}") from error
        # The tests check the built-in files, which spares every run jsonschema's slow import.
        if path.parent != self.folder:
            self.check(table, str(path))
        return table

    def check(self, table: Table, path: str) -> None:
        faults = [_explain(error, table) for error in validator(self.schema).iter_errors(table)]
        if faults:
            raise AnnonormError("\n".join(f"{path}: {fault}" for fault in dict.fromkeys(faults)))


TASKS = Catalogue("task", SCHEMAS, "task")
RULE_SETS = Catalogue("rule set", _DATA / "rules", "rules")


@cache
def validator(name: str) -> "Draft202012Validator":
    from jsonschema import Draft202012Validator

    return Draft202012Validator(json.loads((SCHEMAS / f"{name}.schema.json").read_bytes()))


def _explain(error: "ValidationError", table: Table) -> str:
    keys, where = list(error.absolute_path), []
    if len(keys) > 1 and keys[0] == "rule" and isinstance(keys[1], int):
        rule = table["rule"][keys[1]]
        name = rule.get("id") if isinstance(rule, dict) else None
        where.append(f"rule '{name}'" if name else f"rule number {keys[1] + 1}")
        keys = keys[2:]
    if keys:
        where.append(f"key '{'.'.join(map(str, keys))}'")
    schema: Any = error.schema
    instance: Any = error.instance
    message = error.message
    if error.validator == "additionalProperties":
        known = list(schema["properties"])
        unknown = [key for key in instance if key not in known]
        message = " ".join(f"unknown key '{key}'. {suggestion(key, known)}" for key in unknown)
    elif error.validator == "not":
        message = schema["description"]
    return f"{', '.join(where)}: {message}".removeprefix(": ").strip()
