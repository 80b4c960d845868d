"""Results as JSON, in the shape that `schemas/output.schema.json` publishes."""

import json
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any

from normalizer.model.findings import Finding, Place


def as_json(result: object) -> str:
    """A result on one line and in ASCII, which is quick, and safe in any terminal."""
    return json.dumps(result, default=_json_object, allow_nan=False) + "\n"


def _json_object(record: Any) -> dict[str, Any]:
    """The keys and values of a record that `json` does not know."""
    if isinstance(record, Finding):
        return _finding_object(record)
    kind: type = type(record)
    if is_dataclass(record):
        return {name: getattr(record, name) for name in _published_fields(kind)}
    raise TypeError(f"{kind.__name__} has no JSON form.")


@cache
def _published_fields(kind: type) -> list[str]:
    """A dataclass's fields, without those that have `{"json": False}` as their metadata."""
    return [field.name for field in fields(kind) if field.metadata.get("json", True)]


def _finding_object(finding: Finding) -> dict[str, Any]:
    return {
        **_place_object(finding.place),
        "code": finding.code,
        "severity": finding.severity,
        "message": finding.message,
        "hint": finding.hint,
        "related": _place_object(finding.related) if finding.related else None,
    }


def _place_object(place: Place) -> dict[str, Any]:
    return {
        "path": place.path,
        "line": place.line,
        "column": place.column,
        "snippet": place.snippet,
    }
