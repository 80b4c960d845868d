"""Asking the formats which of them a file has."""

from collections.abc import Mapping

from normalizer.formats import foreign
from normalizer.formats.decoding import encoding_of, read_source
from normalizer.formats.format import Format, Reading
from normalizer.formats.head import Head
from normalizer.formats.registry import FORMATS, format_named
from normalizer.storage.resources import Resource
from normalizer.tasks.task import load_task

_HEAD_BYTES = 2**13
_LONGEST_PROLOG_BYTES = 2**22


def head_of(resource: Resource, encoding: str, *, is_nameless: bool = False) -> Head:
    """A resource's beginning, up to its root element if it starts as XML does."""
    suffix = None if is_nameless else resource.suffix
    head = _head(resource, suffix, encoding, _HEAD_BYTES)
    if head.ends_in_prolog:
        return _head(resource, suffix, encoding, _LONGEST_PROLOG_BYTES)
    return head


def _head(resource: Resource, suffix: str | None, encoding: str, size: int) -> Head:
    try:
        data = resource.read(size)
        text = data.decode(encoding_of(data, encoding), "ignore")
    except (OSError, LookupError, UnicodeError):
        return Head(suffix, "")  # reading the file will say what is wrong with it
    return Head(suffix, text.lstrip("\ufeff"), data)


def recognise(head: Head) -> Format | None:
    """The format that a file shows, which may be a foreign one. None for plain text."""
    if kind := foreign.binary_kind(head):
        return kind
    for name in FORMATS:
        format = format_named(name)
        if head.suffix in format.own_suffixes or format.recognises(head):
            return format
    return foreign.annotated_kind(head)


def format_as_chosen(file: Resource, head: Head, chosen: Format, encoding: str) -> Format:
    """The format that the user has chosen, unless a file is provably in another.

    It is if it holds entities as the format that it shows, and no fatal fault. Tags prove nothing,
    as any text may hold some.
    """
    if kind := foreign.binary_kind(head):
        return kind
    shown = recognise(head)
    if shown is None or shown.is_foreign or shown.capacity.only_inline_annotation:
        return chosen
    if isinstance(chosen, type(shown)):
        return chosen
    source, _ = read_source([file], [file.name], encoding)
    corpus = shown.read(source, Reading(load_task("generic")))
    if len(corpus.spans) and not corpus.broken_files().size:
        return foreign.misnamed(shown.name, chosen.name)
    return chosen


def format_among(
    file: Resource, shown: Format | None, neighbours: Mapping[str, Format], *, is_named: bool
) -> Format | None:
    """The format of a file that has `shown` none that is read. None if it is no corpus file.

    `neighbours` are the formats of the files that do show one, by suffix. Plain text has that of
    its like. Beside files of quite another kind, it is somebody's notes or data.
    """
    if file.suffix in neighbours:
        return shown or neighbours[file.suffix]
    tagged_text = format_named("tagged")
    if shown:
        return None if neighbours else shown
    if file.suffix == ".csv":
        return foreign.TABLE if is_named else None
    if file.suffix == ".tsv" and file.size and not neighbours:
        return foreign.TABLE
    if file.suffix == ".xml":
        return tagged_text if file.size else format_named("xml")
    if not neighbours or tagged_text in neighbours.values():
        return tagged_text
    return None


def format_under_schema(format: Format) -> Format:
    """A schema says that text with tags is meant to be XML."""
    return format_named("xml") if format is format_named("tagged") else format
