"""Changing values inside a JSON text while every other character stays."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

_SEPARATORS = re.compile(r"[\s,:]*")
_decode = json.JSONDecoder().raw_decode

Change = tuple[int, int, str]  # a range of the text, and what replaces it


class Member(NamedTuple):
    """A value, and its range in the text."""

    value: Any
    start: int
    end: int


def members(text: str, start: int) -> dict[str | int, Member]:
    """The members of the object, or the items of the array, that begins at `start`."""
    values = list(_values(text, start))
    if text[start] == "[":
        return dict(enumerate(values))
    keys = [key.value for key in values[0::2]]
    return dict(zip(keys, values[1::2], strict=True))


def _values(text: str, start: int) -> Iterator[Member]:
    """All that stands directly in the object or array that begins at `start`, keys included."""
    end = start + 1
    while True:
        gap = _SEPARATORS.match(text, end)
        assert gap is not None
        start = gap.end()
        if text[start] in "]}":
            return
        value, end = _decode(text, start)
        yield Member(value, start, end)


def assign(text: str, member: Member, value: object) -> list[Change]:
    """The change, if any, that writes a value: with escapes if the text has nothing but ASCII."""
    if value == member.value:
        return []
    return [(member.start, member.end, json.dumps(value, ensure_ascii=text.isascii()))]


def append(text: str, key: str, value: object) -> list[Change]:
    """The change that gives one more member to the object, not empty, that the text holds."""
    end = text.rindex("}")
    return [(end, end, f", {json.dumps(key)}: {json.dumps(value)}")]


def remove(items: Sequence[Member], indices: set[int]) -> list[Change]:
    """The changes that remove items of an array, each with one of its commas."""
    if not indices:
        return []
    kept = set(range(len(items))) - indices
    if not kept:
        return [(items[0].start, items[-1].end, "")]
    # An item takes the comma after it or, past the last one that is kept, the comma before it.
    last_kept = max(kept)
    changes = [
        (items[index].start, items[index + 1].start, "") for index in indices if index < last_kept
    ]
    if last_kept < len(items) - 1:
        changes.append((items[last_kept].end, items[-1].end, ""))
    return changes


def apply(text: str, changes: Iterable[Change]) -> str:
    """The text with some changes made, which must not overlap."""
    parts = []
    done = 0
    for start, end, replacement in sorted(changes):
        parts.append(text[done:start])
        parts.append(replacement)
        done = end
    parts.append(text[done:])
    return "".join(parts)
