"""Pairing start tags with end tags."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from normalizer.formats.inline.lexer import CLOSE, EMPTY, OPEN, Tags
from normalizer.model import limits
from normalizer.model.arrays import Ints, changes, piece_of
from normalizer.model.findings import Fault


class Elements(NamedTuple):
    """Each element's start tag and end tag, in source order. An empty element has only one."""

    opening: Ints
    closing: Ints
    depth: Ints  # 0 outside any other element


def nest(bounds: Ints, tags: Tags, identity: Ints) -> tuple[Elements, list[Fault]]:
    """Pair the tags that have the same `identity`. Those left without a partner are faults.

    No pair reaches across `bounds`, which divide the source into parts: files or XML documents.
    Tags are paired by depth, all at once. Only a part in which that fails is walked tag by tag.
    """
    tag_bounds = tags.count_before(bounds)
    index_type = tags.start.dtype
    kind = tags.kind.copy()
    is_unpaired = np.zeros(len(tags), bool)
    faults: list[Fault] = []
    broken_parts = _unbalanced_parts(tags, tag_bounds)
    while True:
        for part in broken_parts.tolist():
            rows = slice(int(tag_bounds[part]), int(tag_bounds[part + 1]))
            for tag, fault in _unpaired_tags(tags, identity, rows):
                kind[tag] = EMPTY
                is_unpaired[tag] = True
                faults.append(fault)
        depth = np.cumsum(kind, dtype=np.int32) - (kind == OPEN)
        # Among the tags of one depth, start and end tags alternate.
        by_depth = _sorted_by_depth(depth, kind).astype(index_type)
        start_tags = by_depth[0::2]
        end_tags = by_depth[1::2]
        is_mismatched = (kind[start_tags] != OPEN) | (identity[start_tags] != identity[end_tags])
        if not is_mismatched.any():
            break
        mismatches_in_part = np.bincount(piece_of(bounds, tags.start[start_tags[is_mismatched]]))
        broken_parts = np.flatnonzero(mismatches_in_part)

    partner = np.arange(len(tags), dtype=index_type)
    partner[start_tags] = end_tags
    opening = np.flatnonzero((kind != CLOSE) & ~is_unpaired).astype(index_type)
    elements = Elements(opening, partner[opening], depth[opening])
    return elements, faults + _depth_faults(bounds, tags, elements)


def _unbalanced_parts(tags: Tags, tag_bounds: Ints) -> Ints:
    """The parts that have more start tags than end tags, or fewer."""
    depth_before = np.zeros(len(tags) + 1, np.int32)
    np.cumsum(tags.kind, dtype=np.int32, out=depth_before[1:])
    return np.flatnonzero(np.diff(depth_before[tag_bounds]))


def _sorted_by_depth(depth: Ints, kind: Ints) -> Ints:
    """The start and end tags by depth, and within a depth in source order."""
    fits_16_bits = np.abs(depth).max(initial=0) < np.iinfo(np.int16).max
    key_type = np.int16 if fits_16_bits else np.int32  # 16 bits sort in linear time
    keys = depth.astype(key_type)
    keys[kind == EMPTY] = np.iinfo(key_type).max
    return np.argsort(keys, kind="stable")[: np.count_nonzero(kind)]


def _depth_faults(bounds: Ints, tags: Tags, elements: Elements) -> list[Fault]:
    """A fault at the first element of each part that lies too deep."""
    starts = tags.start[elements.opening[elements.depth == limits.NESTING_DEPTH]]
    first_in_part = starts[changes(piece_of(bounds, starts))]
    message = f"Elements nest more than {limits.NESTING_DEPTH} deep."
    return [Fault("limit-exceeded", at, at, message) for at in first_in_part.tolist()]


def _unpaired_tags(tags: Tags, identity: Ints, rows: slice) -> Iterator[tuple[int, Fault]]:
    """The tags of one part that have no partner, each with its fault."""
    open_tags: list[tuple[int, int]] = []  # each with its identity, the innermost last
    open_counts = Counter[int]()
    kinds_and_keys = zip(tags.kind[rows].tolist(), identity[rows].tolist(), strict=True)
    for tag, (kind, key) in enumerate(kinds_and_keys, rows.start):
        if kind == OPEN:
            open_tags.append((tag, key))
            open_counts[key] += 1
        elif kind == CLOSE and not open_counts[key]:
            innermost, _ = open_tags[-1] if open_tags else (None, None)
            yield tag, _stray(tags, tag, innermost)
        elif kind == CLOSE:
            while True:
                open_tag, open_key = open_tags.pop()
                open_counts[open_key] -= 1
                if open_key == key:
                    break
                yield open_tag, _unclosed(tags, open_tag, ended_by=tag)
    for open_tag, _ in open_tags:
        yield open_tag, _unclosed(tags, open_tag, ended_by=None)


def _stray(tags: Tags, tag: int, innermost: int | None) -> Fault:
    message = f"</{tags.name_of(tag)}> closes nothing"
    if innermost is None:
        return Fault("stray-end-tag", *tags.extent(tag), f"{message}.")
    message += f"; <{tags.name_of(innermost)}> is open here."
    return Fault("stray-end-tag", *tags.extent(tag), message, related=tags.extent(innermost))


def _unclosed(tags: Tags, tag: int, ended_by: int | None) -> Fault:
    name = tags.name_of(tag)
    place = "the end of the file" if ended_by is None else f"</{tags.name_of(ended_by)}>"
    related = None if ended_by is None else tags.extent(ended_by)
    message = f"<{name}> is not closed before {place}."
    hint = f"Add </{name}>, or remove the start tag."
    return Fault("unclosed-element", *tags.extent(tag), message, hint, related)
