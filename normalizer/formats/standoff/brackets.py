"""The nesting of JSON, found from its brackets without parsing it."""

from typing import BinaryIO, NamedTuple

import numpy as np

from normalizer.model import thresholds, utf8
from normalizer.model.arrays import NONE, Bools, Bytes, Ints, changes

_CASE_BIT = ord("{") ^ ord("[")  # it also tells "}" from "]"


class Brackets(NamedTuple):
    """The square and curly brackets outside strings, and what the last bytes leave unfinished."""

    start: Ints
    step: Ints  # 1 where one opens, and -1 where one closes
    unfinished: bytes  # the quote of an open string, and the backslash of an open escape


def brackets_in(content: bytes) -> Brackets:
    """The content must start outside any string, and may end anywhere."""
    marks = utf8.where(content, _is_quote_or_bracket)
    escaped = _escaped(content)
    values = utf8.byte_at(content, marks)
    is_quote = values == ord('"')
    is_quote[np.searchsorted(marks, escaped[utf8.byte_at(content, escaped) == ord('"')])] = False
    is_in_string = np.logical_xor.accumulate(is_quote)
    brackets = np.flatnonzero(~(is_quote | is_in_string))
    opens = (values[brackets] | _CASE_BIT) == ord("{")
    unfinished = b'"' * bool(is_in_string[-1:].any()) + b"\\" * (len(content) in escaped[-1:])
    return Brackets(marks[brackets], np.where(opens, 1, -1), unfinished)


def _escaped(content: bytes) -> Ints:
    """What follows each backslash that starts an escape: in a run of them, every other one does."""
    backslashes = utf8.find(content, b"\\")
    starts_run = changes(backslashes - np.arange(len(backslashes)))
    run_starts = np.maximum.accumulate(backslashes * starts_run)
    escaped: Ints = backslashes[(backslashes - run_starts) % 2 == 0] + 1
    return escaped


def _is_quote_or_bracket(block: Bytes) -> Bools:
    curly = block | _CASE_BIT
    is_mark: Bools = (block == ord('"')) | (curly == ord("{")) | (curly == ord("}"))
    return is_mark


def still_open(content: bytes) -> list[int]:
    """Where the objects and arrays start that some content leaves open, from the outermost."""
    starts, steps, _ = brackets_in(content)
    depths = np.cumsum(steps)
    lowest_from_here = np.minimum.accumulate(depths[::-1])[::-1]
    unclosed: list[int] = starts[(steps > 0) & (depths == lowest_from_here)].tolist()
    return unclosed


def starts_at_depth(stream: BinaryIO, depth: int) -> Ints:
    """Where each object or array of a file starts that lies within so many others."""
    found = [NONE]
    unfinished = b""
    reached = 0
    offset = 0
    while block := stream.read(thresholds.SCANNED_BYTES_AT_ONCE):
        brackets = brackets_in(unfinished + block)
        depths = reached + np.cumsum(brackets.step)
        starts = brackets.start[(brackets.step > 0) & (depths == depth + 1)]
        found.append(starts + offset - len(unfinished))
        unfinished = brackets.unfinished
        reached += int(brackets.step.sum())
        offset += len(block)
    return np.concatenate(found)
