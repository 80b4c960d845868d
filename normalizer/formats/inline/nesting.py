"""Pairing start tags with end tags."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from normalizer.formats.inline.lexer import CLOSE, EMPTY, OPEN, Tags
from normalizer.model import limits
from normalizer.model.arrays import Ints
from normalizer.model.findings import Fault
from normalizer.model.source import Source


class Elements(NamedTuple):
    """Each element's start tag and end tag, in source order. An empty element has only one."""

    opening: Ints
    closing: Ints
    depth: Ints  # 0 outside any other element


def nest(source: Source, tags: Tags, identity: Ints) -> tuple[Elements, list[Fault]]:
    """Pair the tags that have the same `identity`. Those left without a partner are faults."""
    first = np.searchsorted(tags.start, source.bounds.astype(tags.start.dtype))
    broken = np.diff(np.cumsum(np.append(np.int8(0), tags.kind), dtype=np.int32)[first]) != 0
    faults: list[Fault] = []
    kind = tags.kind.copy()
    unpaired = np.zeros(len(tags), bool)
    while True:
        for file in np.flatnonzero(broken).tolist():
            for tag, fault in _mismatches(tags, identity, first[file], first[file + 1]):
                kind[tag], unpaired[tag] = EMPTY, True
                faults.append(fault)
        depth = np.cumsum(kind, dtype=np.int32) - (kind == OPEN)
        opening, closing = _alternating(depth, kind, tags.start.dtype.type)
        wrong = opening[(kind[opening] != OPEN) | (identity[opening] != identity[closing])]
        if not len(wrong):
            break
        broken = np.bincount(source.file_of(tags.start[wrong])) > 0
    partner = np.arange(len(tags), dtype=opening.dtype)
    partner[opening] = closing
    opening = np.flatnonzero((kind != CLOSE) & ~unpaired).astype(opening.dtype)
    too_deep = tags.start[opening[depth[opening] == limits.NESTING_DEPTH]]
    message = f"Elements nest more than {limits.NESTING_DEPTH} deep."
    first_in_file = dict(zip(source.file_of(too_deep[::-1]), too_deep[::-1].tolist(), strict=True))
    faults += [Fault("limit-exceeded", at, at, message) for at in first_in_file.values()]
    return Elements(opening, partner[opening], depth[opening]), faults


def _alternating(depth: Ints, kind: Ints, index_type: type[np.integer[Any]]) -> tuple[Ints, Ints]:
    """Among the tags of one depth, start and end tags alternate."""
    small = np.abs(depth).max(initial=0) < 2**15 - 1  # these sort in linear time
    levels = depth.astype(np.int16 if small else np.int32)
    levels[kind == EMPTY] = 2**15 - 1 if small else 2**31 - 1
    paired = np.argsort(levels, kind="stable")[: np.count_nonzero(kind)].astype(index_type)
    return paired[0::2], paired[1::2]


def _mismatches(tags: Tags, identity: Ints, first: int, stop: int) -> list[tuple[int, Fault]]:
    """The tags of one file that have no partner."""
    found = []
    stack: list[tuple[int, int]] = []
    waiting = Counter[int]()

    def name(tag: int) -> str:
        return tags.names[int(tags.name[tag])]

    def unclosed(tag: int, ended_by: int | None) -> tuple[int, Fault]:
        where = "the end of the file" if ended_by is None else f"</{name(ended_by)}>"
        related = None if ended_by is None else tags.extent(ended_by)
        message = f"<{name(tag)}> is not closed before {where}."
        hint = f"Add </{name(tag)}>, or remove the start tag."
        return tag, Fault("unclosed-element", *tags.extent(tag), message, hint, related)

    rows = zip(tags.kind[first:stop].tolist(), identity[first:stop].tolist(), strict=True)
    for tag, (kind, key) in enumerate(rows, int(first)):
        if kind == OPEN:
            stack.append((tag, key))
            waiting[key] += 1
        elif kind == CLOSE and not waiting[key]:
            inside = f"; <{name(stack[-1][0])}> is open here" if stack else ""
            related = tags.extent(stack[-1][0]) if stack else None
            message = f"</{name(tag)}> closes nothing{inside}."
            found.append((tag, Fault("stray-end-tag", *tags.extent(tag), message, "", related)))
        elif kind == CLOSE:
            while True:
                opening, open_key = stack.pop()
                waiting[open_key] -= 1
                if open_key == key:
                    break
                found.append(unclosed(opening, tag))
    return found + [unclosed(tag, None) for tag, _ in stack]
