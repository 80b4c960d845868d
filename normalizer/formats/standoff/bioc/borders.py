"""Where a file of BioC can be cut: at its documents, in either syntax."""

import re
from functools import partial
from typing import BinaryIO

from normalizer.formats.borders import Borders, Walk
from normalizer.formats.inline.borders import xml_borders
from normalizer.formats.inline.schema_files import SchemaFiles
from normalizer.formats.standoff.bioc.signs import json_files
from normalizer.formats.standoff.brackets import starts_at_depth, still_open
from normalizer.model.arrays import Ints
from normalizer.model.parts import Frame
from normalizer.model.source import Source

_PASSAGES = re.compile(rb'"passages"\s*:')
_CLOSING = bytes.maketrans(b"[{", b"]}")
# A piece of an array ends in a comma. What follows it is a collection without a document.
_FILLER = b'{"documents":[]}'


def bioc_borders(beginning: Source, schema: SchemaFiles | None) -> Borders | None:
    """Only the first piece of XML has the collection's header, which no document depends on."""
    if json_files(beginning):
        return _json_borders(beginning.data)
    return xml_borders(beginning, lambda name: name == "document", schema)


def _json_borders(beginning: bytes) -> Borders | None:
    """The objects that lie as deep as the first one with passages."""
    passages = _PASSAGES.search(beginning)
    unclosed = still_open(beginning[: passages.start()]) if passages else []
    if not unclosed:
        return None
    *around, first = unclosed
    closing = bytes(beginning[start] for start in reversed(around)).translate(_CLOSING)
    frame = Frame(beginning[:first], _FILLER + closing) if around else Frame()
    return Borders(Walk(partial(_documents, first=first, depth=len(around))), frame)


def _documents(stream: BinaryIO, first: int, depth: int) -> Ints:
    starts = starts_at_depth(stream, depth)
    return starts[starts >= first]
