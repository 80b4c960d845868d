"""Fitting new tags and attributes to the file that takes them."""

import re
from functools import cache

from normalizer.formats.inline.vocabulary import with_attributes
from normalizer.model.arrays import Ints
from normalizer.model.details import Details
from normalizer.model.source import Source

_XML_ID = re.compile(rb"""\sxml:id\s*=\s*["']([^"']*)""")
_START_TAG = re.compile(rb"<(?P<prefix>[^\s<>/!?:]+:)?[^\s<>/!?:]+[\s/>]")
_BEFORE_BARE_NAME = re.compile(r"</?(?=[^\s<>/:]+[\s>])")


class NewTags:
    """Writes markers for the files of a source, of which some ranges are to be removed."""

    def __init__(self, source: Source, removed_starts: Ints, removed_ends: Ints) -> None:
        self._prefix_of = cache(lambda file: _common_prefix(source.content(file)))
        self._taken_ids = _ids_outside(source, removed_starts, removed_ends)

    def in_namespace(self, marker: str, file: int) -> str:
        """A marker with the prefix that all the elements of a file have, if they have one."""
        prefix = self._prefix_of(file)
        if not prefix:
            return marker
        return _BEFORE_BARE_NAME.sub(lambda opener: opener[0] + prefix, marker)

    def with_details(self, marker: str, details: Details, file: int) -> str:
        """A start marker with those of a span's details that it can hold.

        It cannot hold an `xml:id` that names something else in the file.
        """
        if not details.attributes:
            return marker
        values = {
            attribute.name: attribute.value
            for attribute in details.attributes
            if attribute.kind == "attribute" and isinstance(attribute.value, str)
        }
        if "xml:id" in values:
            id_in_file = file, values["xml:id"]
            if id_in_file in self._taken_ids:
                del values["xml:id"]
            self._taken_ids.add(id_in_file)
        return with_attributes(marker, values)


def _common_prefix(content: bytes) -> str:
    prefixes = (tag["prefix"] for tag in _START_TAG.finditer(content))
    first = next(prefixes, None)
    if first is None or any(prefix != first for prefix in prefixes):
        return ""
    return first.decode()


def _ids_outside(source: Source, starts: Ints, ends: Ints) -> set[tuple[int, str]]:
    """Each file's number with each of its ids, but for those in some ranges."""
    if b"xml:id" not in source.data:
        return set()
    removed = {
        id.start()
        for start, end in zip(starts.tolist(), ends.tolist(), strict=True)
        for id in _XML_ID.finditer(source.data, start, end)
    }
    return {
        (file, id[1].decode())
        for file, (start, end) in enumerate(source.extents())
        for id in _XML_ID.finditer(source.data, start, end)
        if id.start() not in removed
    }
