"""The edits that give an entry other offsets or another label."""

import json
from collections.abc import Iterator
from typing import Any

from normalizer.formats.standoff.countings import Range
from normalizer.formats.standoff.jsonl import jsonedit
from normalizer.formats.standoff.jsonl.layouts import Layout, Path, Unit, value_at
from normalizer.formats.standoff.jsonl.records import Record
from normalizer.formats.standoff.origin import Revision
from normalizer.model.splice import Edit


def values_of(span: Revision, record: Record, layout: Layout, model: Any) -> dict[Path, object]:
    """What an entry like `model` stores of a span, by path."""
    start, end = stated_offsets(span, record, layout)
    values: dict[Path, object] = {layout.start: start, layout.end: end}
    values[layout.label] = _spelt_like(span.label, value_at(model, layout.label), layout)
    if layout.mention and value_at(model, layout.mention) is not None:
        values[layout.mention] = span.mention
    if isinstance(model, dict) and model.keys() & {"token_start", "token_end"} and record.tokens:
        first, last = record.tokens_of(span.start, span.end)
        token_values: dict[Path, object] = {("token_start",): first, ("token_end",): last}
        values |= {path: value for path, value in token_values.items() if path[0] in model}
    return values


def stated_offsets(span: Revision, record: Record, layout: Layout) -> Range:
    """A span's start and end, as a layout counts."""
    if layout.counts_characters:
        return span.start, span.end
    first, last = record.tokens_of(span.start, span.end)
    return first, last if layout.unit is Unit.TOKENS_INCLUSIVE else last + 1


def _spelt_like(label: str, old: Any, layout: Layout) -> object:
    if layout.has_label_lists and not isinstance(old, str):
        return [label]
    return number_if_possible(label) if type(old) is int else label


def number_if_possible(name: str) -> str | int:
    """A label or an id, for a file that numbers them."""
    is_number = name.isascii() and name.isdigit() and name == str(int(name))
    return int(name) if is_number else name


def entry_edits(span: Revision, record: Record, place: Range) -> Iterator[Edit]:
    """The edits to those values of the entry at a place that differ from a span's."""
    layout = record.layout
    old = json.loads(record.data[slice(*place)])
    values = values_of(span, record, layout, old)
    old_label = value_at(old, layout.label)
    if isinstance(old_label, list) and span.label in old_label:
        del values[layout.label]  # the entry's other labels stay
    members = jsonedit.members(record.data, place)
    for path, value in values.items():
        if value != value_at(old, path):
            start, end = jsonedit.find(record.data, members[path[0]], path[1:])
            yield start, end, jsonedit.spelt(value, escapes=record.escapes)
