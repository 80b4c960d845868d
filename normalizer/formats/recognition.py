"""Asking the formats which of them a file has."""

from collections.abc import Mapping
from functools import cache

from normalizer.formats.decoding import encoding_of
from normalizer.formats.format import Format
from normalizer.formats.head import Head
from normalizer.formats.registry import FORMATS, all_formats, format_named
from normalizer.storage.resources import Resource

_HEAD_BYTES = 2**13
_LONGEST_PROLOG_BYTES = 2**22


def head_of(resource: Resource, encoding: str, *, is_nameless: bool = False) -> Head:
    """A resource's beginning, up to its root element if it starts as XML does."""
    suffix = None if is_nameless else resource.suffix
    head = Head(suffix, _beginning(resource, encoding, _HEAD_BYTES))
    if head.ends_in_prolog:
        return Head(suffix, _beginning(resource, encoding, _LONGEST_PROLOG_BYTES))
    return head


def _beginning(resource: Resource, encoding: str, size: int) -> str:
    try:
        data = resource.read(size)
        return data.decode(encoding_of(data, encoding), "ignore").lstrip("\ufeff")
    except (OSError, LookupError, UnicodeError):
        return ""  # reading the file will say what is wrong with it


def recognise(head: Head) -> Format | None:
    """The format that a file shows. None for plain text, which shows none."""
    if owner := _owner_of(head.suffix):
        rivals = (format for format in all_formats() if format.overrules_suffixes)
        return next((format for format in rivals if format.recognises(head)), owner)
    for name in FORMATS:
        format = format_named(name)
        if format.recognises(head):
            return format
    return None


@cache
def _owner_of(suffix: str | None) -> Format | None:
    return next((format for format in all_formats() if suffix in format.own_suffixes), None)


def format_of_plain_text(file: Resource, neighbours: Mapping[str, Format]) -> Format | None:
    """Plain text has the format of the files with its suffix, given those that show one.

    Beside files of quite another kind it is somebody's notes, and has none.
    """
    if file.suffix in neighbours:
        return neighbours[file.suffix]
    tagged_text = format_named("tagged")
    if file.suffix == ".xml":
        return tagged_text if file.size else format_named("xml")
    if not neighbours or tagged_text in neighbours.values():
        return tagged_text
    return None


def format_under_schema(format: Format) -> Format:
    """A schema says that text with tags is meant to be XML."""
    return format_named("xml") if format is format_named("tagged") else format
