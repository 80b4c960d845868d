"""Writing proposed rules as a file that a person can read and edit.

tomlkit takes 6 ms to import against tomli-w's 0.5, but only it can write literal strings, which
spare a pattern its doubled backslashes, and put several items of a long list on each line.
"""

import textwrap
import zlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import tomlkit
from tomlkit.items import Array, InlineTable, Item, String, Table

from normalizer.rules.rule import Rule
from normalizer.storage.resources import Resource

_WIDTH = 100
_SHORT_ARRAY_WIDTH = 50  # up to which an array stays on its key's line
_INDENT = "    "


def rule_file(rules: Sequence[Rule], description: str, remark: str) -> str:
    """The rules as TOML, with the lists that they use, under a remark as a comment."""
    document = tomlkit.document()
    for line in textwrap.wrap(remark, _WIDTH - len("# ")):
        document.add(tomlkit.comment(line))
    document["version"] = 1
    document["description"] = _string(description)

    lists: dict[str, Sequence[str]] = {}
    for rule in rules:
        for pattern in rule.patterns.values():
            lists |= pattern.lists
    if lists:
        document["lists"] = _table(lists)

    if rules:
        tables = tomlkit.aot()
        for rule in rules:
            tables.append(_table(rule.table()))
        document["rule"] = tables
    body = tomlkit.dumps(document)
    return body + _seal(body.encode())


def is_as_written(file: Resource) -> bool:
    """Whether a file is one that `rule_file` made, and nobody has edited since."""
    try:
        content = file.read()
    except OSError:
        return False
    body = content[: -len(_seal(b""))]
    return content == body + _seal(body).encode()


def _seal(body: bytes) -> str:
    return f"\n# Checksum of this file as `annonorm suggest` wrote it: {zlib.crc32(body):08x}\n"


def _table(values: Mapping[str, Any]) -> Table:
    table = tomlkit.table()
    for key, value in values.items():
        table[key] = _item(value)
    return table


def _item(value: Any) -> Item:
    if isinstance(value, str):
        return _string(value)
    if isinstance(value, Mapping):
        return _inline_table(value)
    if isinstance(value, Sequence):
        return _array(value)
    item: Item = tomlkit.item(value)
    return item


def _string(text: str) -> String:
    """A literal string where that saves escapes and TOML allows it, or else a basic one."""
    saves_escapes = "\\" in text or '"' in text
    if saves_escapes and _can_be_literal(text):
        return tomlkit.string(text, literal=True, multiline="'" in text or "\n" in text)
    return tomlkit.string(text)


def _can_be_literal(text: str) -> bool:
    # A line break just after the opening quotes is not part of a string.
    if text.startswith("\n") or "'''" in text:
        return False
    return text.replace("\n", "").isprintable()


def _inline_table(values: Mapping[str, Any]) -> InlineTable:
    table = tomlkit.inline_table()
    for key, value in values.items():
        table[key] = _item(value)
    return table


def _array(values: Sequence[Any]) -> Array:
    items = [_item(value) for value in values]
    array = tomlkit.array()
    if sum(map(_width, items)) < _SHORT_ARRAY_WIDTH:
        array.extend(items)
        return array
    for line in _lines(items):
        array.add_line(*line, indent=_INDENT)
    array.add_line(indent="")
    return array


def _lines(items: Sequence[Item]) -> Iterator[list[Item]]:
    """As many items on each line as fit, but each table on a line of its own."""
    line: list[Item] = []
    width = len(_INDENT)
    for item in items:
        if line and (isinstance(item, InlineTable) or width + _width(item) > _WIDTH):
            yield line
            line = []
            width = len(_INDENT)
        line.append(item)
        width += _width(item)
    yield line


def _width(item: Item) -> int:
    return len(item.as_string()) + len(", ")
