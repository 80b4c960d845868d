"""The annotations that the cells of some rows make."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from normalizer.formats.columns.webanno.escapes import unescape_value
from normalizer.formats.columns.webanno.layers import CHAIN, RELATION, Layer, UnreadableError
from normalizer.formats.columns.webanno.sentences import Body, Row
from normalizer.formats.standoff.countings import Range

_NOTHING = "_"
_NO_VALUE = "*"
# One of a cell's stacked values, with the number that it has on each row of its span.
_STACKED = re.compile(r"(?:^|\|)((?:[^\\|\[]++|\\.?|\[(?!\d+\](?:\||$)))*+)(?:\[(\d+)\])?")
_TARGET = re.compile(r"\d+-\d+")
_CHAIN_POSITION = re.compile(r"(?<!\\)->(\d+-\d+)")
_WORD_CHARACTER = re.compile(r"\w")


@dataclass(slots=True)
class Span:
    """A span of one layer, with the value of each feature that has one."""

    start: int
    end: int
    place: Range  # of its first row
    values: dict[str, str]


def spans_of(layer: Layer, body: Body) -> list[Span]:
    """A layer's spans. Rows that have the same number in brackets are one."""
    spans = []
    numbered: dict[str, Span] = {}
    for row in body.rows:
        for number, values in _stacked(layer, row):
            span = numbered.get(number)
            if span is None:
                spans.append(Span(row.start, row.end, row.place, values))
                if number:
                    numbered[number] = spans[-1]
                continue
            if values != span.values or _WORD_CHARACTER.search(body.text, span.end, row.start):
                message = f"[{number}] is already the number of another span."
                hint = "Give each span its own number, and put it on each of its tokens."
                raise UnreadableError("malformed-line", row.place, message, hint)
            span.start = min(span.start, row.start)
            span.end = max(span.end, row.end)
    return spans


def _stacked(layer: Layer, row: Row) -> list[tuple[str, dict[str, str]]]:
    """The number, if any, and the values of each of a layer's annotations on a row."""
    annotations: list[tuple[str, dict[str, str]]] = []
    # A layer without plain features still marks its spans, in its first cell.
    features = layer.features or {"": layer.cells.start}
    for feature, cell in features.items():
        if row.cells[cell] == _NOTHING:
            continue
        stack = _stack_in(row.cells[cell])
        if not annotations:
            annotations = [(number, {}) for _, number in stack]
        if len(stack) != len(annotations):
            message = f"The features of {layer.short_name} have different numbers of values."
            raise UnreadableError("malformed-line", row.place, message)
        for (value, _), (_, values) in zip(stack, annotations, strict=True):
            if feature and value:
                values[feature] = value
    if not annotations and any(row.cells[cell] != _NOTHING for cell in layer.slot_targets):
        return [("", {})]  # its slots are unset, and it has nothing else to show
    return annotations


@lru_cache(maxsize=2**14)
def _stack_in(cell: str) -> list[tuple[str, str]]:
    """Each value, which is empty if it is unset, and its number. Documents share most cells."""
    return [
        ("" if value in (_NO_VALUE, _NOTHING) else unescape_value(value), number)
        for value, number in _STACKED.findall(cell)
    ]


def count_others(layers: Sequence[Layer], chosen: Layer | None, body: Body) -> Counter[str]:
    """How much annotation there is besides the spans of the chosen layer."""
    counts = Counter[str]()
    for layer in layers:
        if layer.kind == RELATION:
            sources = (row.cells[layer.cells[-1]] for row in body.rows)
            counts["relation"] += sum(own.count("|") + 1 for own in sources if own != _NOTHING)
        elif layer.kind == CHAIN:
            cells = (row.cells[cell] for row in body.rows for cell in layer.cells)
            counts["chain link"] += len(set(_CHAIN_POSITION.findall("\t".join(cells))))
        else:
            counts["filled slot"] += len(set(_slots(layer, body.rows)))
            if layer is not chosen:
                counts[f"{layer.short_name} annotation"] += _count_spans(layer, body.rows)
    return counts


def _count_spans(layer: Layer, rows: Sequence[Row]) -> int:
    numbers = [number for row in rows for number, _ in _stacked(layer, row)]
    return numbers.count("") + len(set(numbers) - {""})


def _slots(layer: Layer, rows: Sequence[Row]) -> Iterator[tuple[object, int, int]]:
    """Each filled slot as its span, its cell and its position, on each row of that span."""
    for cell in layer.slot_targets:
        for row in rows:
            stack = zip(_stacked(layer, row), row.cells[cell].split("|"), strict=False)
            for (number, _), targets in stack:
                for position in range(len(_TARGET.findall(targets))):
                    yield number or row.place, cell, position
