"""Finding and changing values inside valid JSON, in bytes, while every other byte stays."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from normalizer.formats.standoff.countings import Range
from normalizer.model.splice import Edit

_SEPARATORS = re.compile(r"[\s,:]*")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_decode = json.JSONDecoder().raw_decode


def members(data: bytes, place: Range) -> dict[Any, Range]:
    """Where each member of an object is, by key, or each item of an array, by index."""
    start, end = place
    text = data[start:end].decode("latin-1")  # which makes a character of each byte
    position = len(text) - len(text.lstrip())
    is_object = text[position] == "{"
    places: dict[Any, Range] = {}
    position += 1
    while True:
        position = _SEPARATORS.match(text, position).end()  # type: ignore[union-attr]
        if text[position] in "]}":
            return places
        key: str | int = len(places)
        if is_object:
            name, name_end = _decode(text, position)
            key = name if name.isascii() else json.loads(data[start + position : start + name_end])
            position = _SEPARATORS.match(text, name_end).end()  # type: ignore[union-attr]
        _, value_end = _decode(text, position)
        places[key] = start + position, start + value_end
        position = value_end


def find(data: bytes, place: Range, path: Iterable[str | int]) -> Range:
    """Where the value is to which a path leads."""
    for step in path:
        place = members(data, place)[step]
    return place


def require_unicode(value: Any, spelling: str) -> None:
    """Raises ValueError for half a surrogate pair, which is no text."""
    if _SURROGATE.search(spelling):
        try:
            json.dumps(value, ensure_ascii=False).encode()
        except UnicodeEncodeError:
            raise ValueError("it holds half a surrogate pair") from None


def spelt(value: object, *, escapes: bool) -> bytes:
    """A value as JSON. With `escapes`, it is nothing but ASCII."""
    if type(value) is int:
        return b"%d" % value
    return json.dumps(value, ensure_ascii=escapes).encode()


def append(data: bytes, place: Range, addition: bytes) -> Edit:
    """The edit that gives an object one more member, or an array one more item."""
    start, _ = place
    ends = [end for _, end in members(data, place).values()]
    if not ends:
        return start + 1, start + 1, addition
    return max(ends), max(ends), b", " + addition


def remove(items: Sequence[Range], indices: Collection[int]) -> Iterator[Edit]:
    """The edits that remove items of an array, each with one of its commas."""
    starts = [start for start, _ in items]
    ends = [end for _, end in items]
    last_kept = max(set(range(len(items))).difference(indices), default=None)
    if last_kept is None:
        yield starts[0], ends[-1], b""
        return
    # An item takes the comma after it or, past the last one that is kept, the comma before it.
    for index in indices:
        if index < last_kept:
            yield starts[index], starts[index + 1], b""
    if last_kept < len(items) - 1:
        yield ends[last_kept], ends[-1], b""


def relist(
    data: bytes, place: Range, old: Sequence[Any], new: Sequence[Any], *, escapes: bool
) -> Edit:
    """The edit that gives an array other items. One that it had keeps its spelling."""
    start, end = place
    items = list(members(data, place).values())
    spellings = {repr(value): data[slice(*item)] for value, item in zip(old, items, strict=True)}
    written = [spellings.get(repr(value)) or spelt(value, escapes=escapes) for value in new]
    if not items or not written:
        return start, end, b"[" + b", ".join(written) + b"]"
    starts, ends = zip(*items, strict=True)
    separator = data[ends[0] : starts[1]] if len(items) > 1 else b", "
    return starts[0], ends[-1], separator.join(written)


def extend(data: bytes, place: Range, new: Sequence[Any], *, escapes: bool) -> Edit:
    """The edit that gives an array with items some more, parted as its first two are."""
    starts, ends = zip(*members(data, place).values(), strict=True)
    separator = data[ends[0] : starts[1]] if len(starts) > 1 else b", "
    written = b"".join(separator + spelt(value, escapes=escapes) for value in new)
    return ends[-1], ends[-1], written
