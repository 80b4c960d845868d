"""Cells that hold `key=value` items between bars, as CoNLL-U's MISC does."""

import re
from collections.abc import Sequence
from itertools import islice

from normalizer.formats.columns import headings
from normalizer.formats.columns.tags import CHUNK_TAGS, is_labelled_tag

_NO_ITEMS = "_"
_VALUES_JUDGED = 64
_MOST = 4 / 5  # of those values
_TAG_VALUE = re.compile(rb'=(?:O(?![^|\s",;])|[BIESLU]-\w)')
_KEY_BEFORE = re.compile(rb'[|\s",;]([\w:.-]+)\Z')
_LONGEST_KEY_BYTES = 40


def items_of(cell: str) -> list[str]:
    """The items of a cell."""
    return [] if cell in ("", _NO_ITEMS) else cell.split("|")


def value_of(cell: str, key: str) -> str | None:
    """The value that a cell gives to a key, if any."""
    for item in items_of(cell):
        name, _, value = item.partition("=")
        if name == key:
            return value
    return None


def with_value(cell: str, key: str, value: str | None) -> str:
    """A cell with a key's value set or, for None, with the key taken out."""
    items = items_of(cell)
    keys = [item.partition("=")[0] for item in items]
    place = keys.index(key) if key in keys else len(items)
    items[place : place + 1] = [] if value is None else [f"{key}={value}"]
    return "|".join(items) or _NO_ITEMS


def names_entities(key: str) -> bool:
    """Whether a key says that its values are about entities."""
    return key == "name" or headings.ENTITY.fullmatch(headings.plain(key)) is not None


def are_tags(key: str, values: Sequence[str]) -> bool:
    """Whether a key's values are tags. A gloss or a spelling may look like one by chance."""
    if names_entities(key):
        return "O" in values or any(map(is_labelled_tag, values))
    tags = [value for value in values if value == "O" or is_labelled_tag(value)]
    begins_entity = any(tag.startswith("B-") for tag in tags)
    return len(tags) >= _MOST * len(values) and (begins_entity or "O" in tags)


def first_values(content: bytes, key: str) -> list[str]:
    """The first values that a file gives to a key."""
    item = re.compile(re.escape(key.encode()) + rb'=([^|\s",;]*)')
    found = (each for each in item.finditer(content) if content[each.start() - 1] in b'|\t ",;')
    return [each[1].decode() for each in islice(found, _VALUES_JUDGED)]


def key_of_tags(content: bytes) -> str | None:
    """The key under which a file has its tags. Only the tokens of entities need to bear it."""
    judged = set()
    fallback = None
    for value in _TAG_VALUE.finditer(content):
        before = content[max(value.start() - _LONGEST_KEY_BYTES, 0) : value.start()]
        found = _KEY_BEFORE.search(before)
        if found is None or found[1] in judged:
            continue
        judged.add(found[1])
        key = found[1].decode()
        values = first_values(content, key)
        if not values or not are_tags(key, values):
            continue
        if names_entities(key):
            return key
        is_chunk = any(tag in CHUNK_TAGS for tag in values)
        if fallback is None and not is_chunk:
            fallback = key
    return fallback
