"""Results as JSON, in the shape that `schemas/output.schema.json` publishes."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import is_dataclass
from typing import Any

from normalizer.model.findings import Finding, Place
from normalizer.model.records import published_fields
from normalizer.storage.ledger import Ledger


def as_json(result: object) -> Iterator[str]:
    """The parts of a result on one line and in ASCII, which is quick, and safe in any terminal."""
    encode = json.JSONEncoder(default=_json_object, allow_nan=False).encode
    if not is_dataclass(result):
        yield f"{encode(result)}\n"
        return
    yield "{"
    for number, (key, value) in enumerate(_json_object(result).items()):
        yield f"{', ' if number else ''}{encode(key)}: "
        yield from _array(map(encode, value)) if isinstance(value, Ledger) else [encode(value)]
    yield "}\n"


def _array(items: Iterable[str]) -> Iterator[str]:
    yield "["
    for number, item in enumerate(items):
        yield f", {item}" if number else item
    yield "]"


def _json_object(record: Any) -> dict[str, Any]:
    """The keys and values of a record that `json` does not know."""
    if isinstance(record, Finding):
        return _finding_object(record)
    kind: type = type(record)
    if is_dataclass(record):
        return {field.name: getattr(record, field.name) for field in published_fields(kind)}
    raise TypeError(f"{kind.__name__} has no JSON form.")


def _finding_object(finding: Finding) -> dict[str, Any]:
    return {
        **_place_object(finding.place),
        "code": finding.code,
        "severity": finding.severity,
        "message": finding.message,
        "hint": finding.hint,
        "related": _place_object(finding.related) if finding.related else None,
        "effects": list(map(_finding_object, finding.effects)),
        "submission": finding.submission,
    }


def _place_object(place: Place) -> dict[str, Any]:
    return {
        "path": place.path,
        "line": place.line,
        "column": place.column,
        "snippet": place.snippet,
    }
