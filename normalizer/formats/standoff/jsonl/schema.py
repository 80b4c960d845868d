"""Checking a JSON lines record against the published schema.

jsonschema-rs gives the verdict, and jsonschema only words a fault. A record of Prodigy's takes
26 µs to parse, and to check 5 µs with jsonschema-rs, 43 with fastjsonschema, 730 with jsonschema.
"""

import json
from typing import Any

import jsonschema_rs

from normalizer.formats.standoff.jsonl.records import Record, annotation_key, has_tags
from normalizer.tasks.datafiles import SCHEMAS, validator

_SCHEMA = json.loads((SCHEMAS / "jsonl.schema.json").read_bytes())
_is_valid = jsonschema_rs.Draft202012Validator(_SCHEMA).is_valid


def schema_fault(record: Any) -> str | None:
    """The first thing that the schema objects to in the parts of a record that are read."""
    checked = _parts_read(record) if isinstance(record, dict) else record
    if _is_valid(checked):
        return None
    error = next(validator("jsonl").iter_errors(checked))
    place = ".".join(key for key in error.absolute_path if isinstance(key, str))
    subject = f"A value in '{place}'" if place else "The record"
    if error.validator == "type":
        wanted: Any = error.validator_value
        types = wanted if isinstance(wanted, str) else " or ".join(wanted)
        return f"{subject} must be of type {types}."
    if error.validator == "minItems":
        return f"{subject} must list a start, an end and a label."
    return f"{subject} is incomplete: {error.message}."


def _parts_read(record: Record) -> Record:
    """The id, text, tokens and annotation. Any other key for annotation may hold anything."""
    parts: Record = {key: record[key] for key in ("id", "text", "tokens") if key in record}
    is_tagged = has_tags(record)
    key = annotation_key(record, is_tagged)
    if key == "labels" and is_tagged:  # the schema has spans under this key
        parts["tags"] = record[key]
    elif key is not None:
        parts[key] = record[key]
    return parts
