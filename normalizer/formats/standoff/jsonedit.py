"""Changing values inside a JSON text while every other character stays."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

_SEPARATOR = re.compile(r"[\s,:]*")
_decode = json.JSONDecoder().raw_decode

Change = tuple[int, int, str]


class Member(NamedTuple):
    value: Any
    start: int
    end: int


def members(text: str, start: int) -> dict[str | int, Member]:
    """The members of the object, or the items of the array, that begins at `start`."""

    def values() -> Iterator[Member]:
        at = start + 1
        while (gap := _SEPARATOR.match(text, at)) and text[gap.end()] not in "]}":
            value, at = _decode(text, gap.end())
            yield Member(value, gap.end(), at)

    found = list(values())
    if text[start] == "[":
        return dict(enumerate(found))
    return {key.value: value for key, value in zip(found[0::2], found[1::2], strict=True)}


def assign(text: str, member: Member, value: object) -> list[Change]:
    """Write a value, with escapes if the text has nothing but ASCII."""
    if value == member.value:
        return []
    return [(member.start, member.end, json.dumps(value, ensure_ascii=text.isascii()))]


def remove(items: list[Member], indices: set[int]) -> list[Change]:
    """Remove items of an array, each with one of its commas."""
    last_kept = max(set(range(len(items))) - indices, default=-1)
    changes = [(items[i].start, items[i + 1].start, "") for i in indices if i < last_kept]
    if last_kept < len(items) - 1:
        changes.append(
            (items[last_kept].end if last_kept >= 0 else items[0].start, items[-1].end, "")
        )
    return changes


def apply(text: str, changes: list[Change]) -> str:
    parts, done = list[str](), 0
    for start, end, replacement in sorted(changes):
        parts += text[done:start], replacement
        done = end
    return "".join(parts) + text[done:]
