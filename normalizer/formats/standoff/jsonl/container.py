"""Finding the records in a file: one on each line, in one array, or in one object."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from normalizer.formats.standoff.countings import Range
from normalizer.formats.standoff.jsonl import jsonedit
from normalizer.formats.standoff.jsonl.plans import has_known_list, has_text, is_pair
from normalizer.model.source import Source

_LINE = re.compile(rb"\S[^\r\n]*")
_SPACE = re.compile(r"[ \t\r\n]*")
_PAIR_START = re.compile(r'\[\s*"')


class Unreadable(NamedTuple):
    """Stands in for a record that is no JSON."""

    reason: str


Found = tuple[Range, Any]  # a record's place and its value: a plain pair, as there are many


def _number(spelling: str) -> float | int:
    """Data frames write the offset 13 as 13.0, which JSON Schema takes for an integer too."""
    value = float(spelling)
    return int(value) if value.is_integer() else value


_DECODER = json.JSONDecoder(parse_float=_number)


def parse(text: str) -> Any:
    """A JSON text's value. An object with nothing before it is spared two searches for space."""
    if text.startswith("{"):
        value, end = _DECODER.raw_decode(text)
        if not text[end:].strip(" \t"):
            return value
    return _DECODER.decode(text)


def records_in(source: Source, file: int) -> Iterator[Found]:
    """A file's records, parsed one by one: all of them at once would fill the memory."""
    start = source.starts.item(file)
    end = source.bounds.item(file + 1) - 1
    if _has_record_on_each_line(source.data, start, end):
        return _records_on_lines(source, file)
    return _Scanner(source.data, start, end).records()


def _has_record_on_each_line(data: bytes, start: int, end: int) -> bool:
    """Whether the first of several lines is whole, or is a damaged record before a whole one."""
    lines = _LINE.finditer(data, start, end)
    first = next(lines, None)
    second = next(lines, None)
    if first is None or second is None:
        return False
    if _is_json(first[0]):
        return True
    goes_on = first[0].startswith(b"[") or first[0].rstrip().endswith((b"[", b"{", b":"))
    return not goes_on and _is_json(second[0])


def _is_json(line: bytes) -> bool:
    try:
        parse(line.decode())
    except (ValueError, RecursionError):
        return False
    return True


def _records_on_lines(source: Source, file: int) -> Iterator[Found]:
    for start, end, line in source.text_lines(file):
        try:
            value = parse(line)
            if "\\u" in line:
                jsonedit.require_unicode(value, line)
        except (ValueError, RecursionError) as error:
            yield _unreadable(error, line, start, fallback=(start, end))
        else:
            yield (start, end), value


def _unreadable(error: Exception, text: str, text_start: int, fallback: Range) -> Found:
    if not isinstance(error, json.JSONDecodeError):
        return fallback, Unreadable(f"This JSON cannot be read: {error}.")
    place = text_start + len(text[: error.pos].encode())
    return (place, place), Unreadable(f"This is not JSON: {error.msg}.")


class _Scanner:
    """Walks through values that may span lines, knowing its place in the source's bytes."""

    def __init__(self, data: bytes, start: int, end: int) -> None:
        self._data = data
        self._start = start
        self._text = data[start:end].decode()
        self._position = 0  # in the text
        self._byte = start

    def records(self) -> Iterator[Found]:
        """The records, up to the first fault of syntax."""
        try:
            while character := self._peek():
                if character == "[" and not _PAIR_START.match(self._text, self._position):
                    yield from self._items()
                else:
                    yield from self._unwrapped(*self._value())
        except (ValueError, RecursionError) as error:
            yield _unreadable(error, self._text, self._start, fallback=(self._byte, self._byte))

    def _unwrapped(self, place: Range, value: Any) -> Iterator[Found]:
        """An object with no text and just one list of annotated records stands for that list."""
        is_wrapper = isinstance(value, dict) and not has_text(value)
        keys = [key for key in value if _lists_records(value[key])] if is_wrapper else []
        if len(keys) != 1 or not any(map(_is_annotated, value[keys[0]])):
            yield place, value
            return
        array = jsonedit.find(self._data, place, keys)
        places = jsonedit.members(self._data, array).values()
        for own_place, record in zip(places, value[keys[0]], strict=True):
            if record is not None:
                yield own_place, record

    def _items(self) -> Iterator[Found]:
        self._take("[")
        is_first = True
        while self._peek() != "]":
            if not is_first:
                self._take(",")
                self._peek()
            is_first = False
            place, record = self._value()
            if record is not None:  # annotation tools write null for a skipped text
                yield place, record
        self._take("]")

    def _value(self) -> Found:
        value, end = _DECODER.raw_decode(self._text, self._position)
        spelling = self._text[self._position : end]
        jsonedit.require_unicode(value, spelling)
        start = self._byte
        self._position = end
        self._byte += len(spelling.encode())
        return (start, self._byte), value

    def _peek(self) -> str:
        """Passes whitespace, and gives the next character, if any."""
        space = _SPACE.match(self._text, self._position)
        assert space is not None
        self._byte += space.end() - self._position
        self._position = space.end()
        return self._text[self._position : self._position + 1]

    def _take(self, character: str) -> None:
        if self._peek() != character:
            raise json.JSONDecodeError(f"Expecting '{character}'", self._text, self._position)
        self._position += 1
        self._byte += 1


def _lists_records(value: Any) -> bool:
    if not isinstance(value, list):
        return False
    first = next((item for item in value if item is not None), None)
    return has_text(first) if isinstance(first, dict) else is_pair(first)


def _is_annotated(record: Any) -> bool:
    """What tells a record from a span, which may have a `text` too."""
    return is_pair(record) or (isinstance(record, dict) and has_known_list(record))
