"""Finding the borders in a large file, block by block."""

import codecs

import numpy as np

from normalizer.formats.borders import REACH, Borders, Finder, Walk
from normalizer.model import thresholds
from normalizer.model.arrays import NONE, Ints
from normalizer.model.source import BOM
from normalizer.storage.resources import Resource

_ALL_BYTES = bytes(range(256))
_ASCII_BYTES = _ALL_BYTES[:128]


def can_be_scanned(encoding: str) -> bool:
    """Whether a byte that looks like ASCII is that, wherever in a file it stands."""
    if codecs.lookup(encoding).name == "utf-8":
        return True
    characters = _ALL_BYTES.decode(encoding, "replace")
    return len(characters) == len(_ALL_BYTES) and characters.startswith(_ASCII_BYTES.decode())


def document_starts(file: Resource, borders: Borders) -> Ints | None:
    """Where each document starts, the first with the file. None if it must not be cut."""
    starts = _scanned(file, borders.documents)
    return None if starts is None else np.append(0, starts[1:])


def sentence_starts(file: Resource, borders: Borders) -> Ints | None:
    """Likewise for its sentences."""
    starts = _scanned(file, borders.sentences) if borders.sentences else None
    return None if starts is None else np.append(0, starts[starts > len(BOM)])


def _scanned(file: Resource, find: Finder | Walk) -> Ints | None:
    if isinstance(find, Walk):
        with file.open() as stream:
            return find.through(stream)
    found = [NONE]
    size = thresholds.SCANNED_BYTES_AT_ONCE
    with file.open() as stream:
        for start in range(0, file.size, size):
            first = max(start - REACH, 0)
            stream.seek(first)
            window = stream.read(start + size + REACH - first)
            if first == 0:  # a finder need not know the first line from the others
                content = window.removeprefix(BOM)
                first = len(window) - len(content) - 1
                window = b"\n" + content
            offsets = find(window)
            if offsets is None:
                return None
            offsets = offsets + first
            found.append(offsets[(offsets >= start) & (offsets < start + size)])
    return np.concatenate(found)
