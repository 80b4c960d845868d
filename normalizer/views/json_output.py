"""Results as JSON, in the shape that `schemas/output.schema.json` publishes."""

import json
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any

from normalizer.model.findings import Finding, Place


@cache
def _keys(kind: type) -> list[str]:
    return [field.name for field in fields(kind) if field.metadata.get("json", True)]


def _place(place: Place) -> dict[str, Any]:
    return {
        "path": place.path,
        "line": place.line,
        "column": place.column,
        "snippet": place.snippet,
    }


def _plain(value: Any) -> dict[str, Any]:
    if isinstance(value, Finding):
        return _place(value.place) | {
            "code": value.code,
            "severity": value.severity,
            "message": value.message,
            "hint": value.hint,
            "related": value.related and _place(value.related),
        }
    kind: type = type(value)
    if is_dataclass(value):
        return {key: getattr(value, key) for key in _keys(kind)}
    raise TypeError(f"{type(value).__name__} has no JSON form.")


def as_json(result: object) -> str:
    """On one line and in ASCII, which is quick, and safe in any terminal."""
    return json.dumps(result, default=_plain, allow_nan=False) + "\n"
