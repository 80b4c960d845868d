"""The layouts of a JSON lines record, and its check against the published schema."""

import json
from functools import lru_cache
from itertools import accumulate
from typing import Any

from normalizer.formats.columns.tags import is_tag
from normalizer.tasks.datafiles import validator

Record = dict[str, Any]
SPAN_KEYS = ("spans", "entities", "label", "labels")
TAG_KEYS = ("ner_tags", "tags", "labels")
_SPAN_FIELDS = ("label", "text", "start", "end", "start_offset", "end_offset")
_EXAMPLES = {str: '""', int: "0", float: "0.5", bool: "true", list: "[]", dict: "{}"}


def _number(spelling: str) -> float | int:
    """Data frames write the offset 13 as 13.0, which JSON Schema takes for an integer too."""
    value = float(spelling)
    return int(value) if value.is_integer() else value


parse = json.JSONDecoder(parse_float=_number).decode


def narrowed(record: Any, key: str | None) -> Any:
    """The record with the annotation under the user's key as its only one, under a usual key."""
    if key is None or not isinstance(record, dict):
        return record
    rest = {name: value for name, value in record.items() if name not in SPAN_KEYS + TAG_KEYS}
    items = record.get(key)
    is_tags = isinstance(items, list) and all(isinstance(item, str | int) for item in items)
    return rest | {"ner_tags" if is_tags and (items or "text" not in rest) else "spans": items}


def stray_annotation(record: Record) -> str | None:
    """A key that is none of the usual ones, but seems to hold tags or spans."""
    for key, items in record.items():
        first = items[0] if isinstance(items, list) and items and key != "tokens" else None
        is_tags = (
            isinstance(first, str)
            and len(items) == len(record.get("tokens") or ())
            and is_tag(first)
        )
        is_span = (isinstance(first, dict) and {"start", "label"} <= first.keys()) or (
            isinstance(first, list) and list(map(type, first[:3])) == [int, int, str]
        )
        if is_tags or is_span:
            return key
    return None


def has_tags(record: Record) -> bool:
    """Whether the record is in Hugging Face's layout: tokens as strings, and no spans."""
    tokens = record.get("tokens")
    if not isinstance(tokens, list) or (tokens and not isinstance(tokens[0], str)):
        return False
    return "text" not in record or "ner_tags" in record or "tags" in record


def key_of(record: Record, tagged: bool) -> str | None:
    """The key that holds the record's annotation. Prodigy's `label` may be a mere string."""
    keys = [key for key in (TAG_KEYS if tagged else SPAN_KEYS) if record.get(key) is not None]
    return next((key for key in keys if record[key]), keys[0] if keys else None)


def span_fields(span: Any) -> tuple[Any, Any, Any]:
    """The keys of a span's start, end and label."""
    if isinstance(span, list):
        return 0, 1, 2
    return (
        ("start_offset", "end_offset", "label")
        if "start_offset" in span
        else ("start", "end", "label")
    )


def token_ranges(record: Record) -> list[tuple[int, int]]:
    """Where the record's tokens lie in its text, if it says."""
    tokens = record.get("tokens") or []
    if not has_tags(record):
        return [(token["start"], token["end"]) for token in tokens if isinstance(token, dict)]
    starts = accumulate((len(token) + 1 for token in tokens), initial=0)
    return [(start, start + len(token)) for start, token in zip(starts, tokens, strict=False)]


def schema_fault(record: Any) -> str | None:
    """What the schema objects to. It speaks of types alone, so each shape is checked once."""
    if not isinstance(record, dict):
        return _fault(_example(record))
    tagged = has_tags(record)
    key = key_of(record, tagged)
    parts = [f'"{name}":{_example(record[name])}' for name in ("id", "text") if name in record]
    if "tokens" in record:
        parts.append(f'"tokens":{_list_example(record["tokens"], ("start", "end"))}')
    if key:
        name = "tags" if tagged and key == "labels" else key
        parts.append(f'"{name}":{_list_example(record[key], _SPAN_FIELDS)}')
    return _fault(f"{{{','.join(parts)}}}")


def _example(value: Any) -> str:
    return _EXAMPLES.get(type(value), "null")


def _list_example(items: Any, fields: tuple[str, ...]) -> str:
    """A list with one item of each shape that the given one has."""
    if not isinstance(items, list):
        return _example(items)
    kinds = set(map(type, items))
    examples = {_EXAMPLES.get(kind, "null") for kind in kinds - {list, dict}}
    if list in kinds:
        for types in {tuple(map(type, item)) for item in items if type(item) is list}:
            examples.add(f"[{','.join(_EXAMPLES.get(kind, 'null') for kind in types[:3])}]")
    if dict in kinds:
        shapes = {(*item, *map(type, item.values())) for item in items if type(item) is dict}
        for shape in shapes:
            pairs = zip(shape[: len(shape) // 2], shape[len(shape) // 2 :], strict=True)
            known = (
                f'"{key}":{_EXAMPLES.get(kind, "null")}' for key, kind in pairs if key in fields
            )
            examples.add(f"{{{','.join(known)}}}")
    return f"[{','.join(sorted(examples))}]"


@lru_cache(maxsize=1024)
def _fault(example: str) -> str | None:
    for error in validator("jsonl").iter_errors(json.loads(example)):
        place = ".".join(key for key in error.absolute_path if isinstance(key, str))
        subject = f"A value in '{place}'" if place else "The record"
        wanted: Any = error.validator_value
        if error.validator == "type":
            types = [wanted] if isinstance(wanted, str) else wanted
            return f"{subject} must be of type {' or '.join(types)}."
        if error.validator == "minItems":
            return f"{subject} must list a start, an end and a label."
        return f"{subject} is incomplete: {error.message}."
    return None
