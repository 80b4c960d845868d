"""The layouts of a JSON lines record: where its annotation, its offsets and its tokens are."""

import json
from itertools import accumulate
from typing import Any, NamedTuple

from normalizer.formats.columns.tags import is_tag

Record = dict[str, Any]
# Where the annotation may be, the likeliest first.
_SPAN_KEYS = ("spans", "entities", "label", "labels")
_TAG_KEYS = ("ner_tags", "tags", "labels")
_ANNOTATION_KEYS = frozenset(_SPAN_KEYS + _TAG_KEYS)


class SpanKeys(NamedTuple):
    """The keys, or in a list the indices, of a span's start, end and label."""

    start: str | int
    end: str | int
    label: str | int


_LIST_KEYS = SpanKeys(0, 1, 2)
_PRODIGY_KEYS = SpanKeys("start", "end", "label")
_DOCCANO_KEYS = SpanKeys("start_offset", "end_offset", "label")


def _number(spelling: str) -> float | int:
    """Data frames write the offset 13 as 13.0, which JSON Schema takes for an integer too."""
    value = float(spelling)
    return int(value) if value.is_integer() else value


parse = json.JSONDecoder(parse_float=_number).decode


def narrowed(record: Any, chosen_key: str | None) -> Any:
    """The record with the annotation under the user's key as its only one, under a usual key."""
    if chosen_key is None or not isinstance(record, dict):
        return record
    rest = {key: value for key, value in record.items() if key not in _ANNOTATION_KEYS}
    items = record.get(chosen_key)
    could_be_tags = isinstance(items, list) and all(isinstance(item, str | int) for item in items)
    could_be_spans = not items and "text" in rest
    usual_key = "ner_tags" if could_be_tags and not could_be_spans else "spans"
    return rest | {usual_key: items}


def has_tags(record: Record) -> bool:
    """Whether the record is in Hugging Face's layout: tokens as strings, and no spans."""
    tokens = record.get("tokens")
    if not isinstance(tokens, list) or (tokens and not isinstance(tokens[0], str)):
        return False
    return "text" not in record or "ner_tags" in record or "tags" in record


def annotation_key(record: Record, is_tagged: bool) -> str | None:
    """The first usual key that holds anything; failing that, the first that is not null.

    Prodigy's `label` may be a mere string, and comes after its `spans`.
    """
    first_empty = None
    for key in _TAG_KEYS if is_tagged else _SPAN_KEYS:
        items = record.get(key)
        if items:
            return key
        if items is not None and first_empty is None:
            first_empty = key
    return first_empty


def stray_annotation(record: Record) -> str | None:
    """A key that is none of the usual ones, but seems to hold tags or spans."""
    token_count = len(record.get("tokens") or ())
    for key, items in record.items():
        if key == "tokens" or not isinstance(items, list) or not items:
            continue
        first = items[0]
        holds_tags = isinstance(first, str) and len(items) == token_count and is_tag(first)
        if holds_tags or _looks_like_span(first):
            return key
    return None


def _looks_like_span(item: Any) -> bool:
    if isinstance(item, dict):
        return "start" in item and "label" in item
    return isinstance(item, list) and [type(value) for value in item[:3]] == [int, int, str]


def span_keys(span: Any) -> SpanKeys:
    """Where a span, which is a list or an object, has its start, end and label."""
    if isinstance(span, list):
        return _LIST_KEYS
    return _DOCCANO_KEYS if "start_offset" in span else _PRODIGY_KEYS


def token_ranges(record: Record) -> list[tuple[int, int]]:
    """Where the record's tokens lie in its text, if it says. Bare tokens have a space between."""
    tokens = record.get("tokens") or []
    if not has_tags(record):
        return [(token["start"], token["end"]) for token in tokens if isinstance(token, dict)]
    starts = accumulate((len(token) + 1 for token in tokens), initial=0)
    return [(start, start + len(token)) for start, token in zip(starts, tokens, strict=False)]
