"""The page's data, in which each text and each annotation of a document is stored once.

Records go in as JSON arrays, so `data.js` relies on the order of their fields.
"""

import base64
import gzip
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile
from typing import Any

from normalizer.jobs.report.rows import Row
from normalizer.measures.scenes import Sight
from normalizer.model.document import Document

_COMPRESSION_LEVEL = 5  # higher ones take twice the time, to save a twentieth


class _Numbering(dict[Any, int]):
    """Gives each new value the next number."""

    def __missing__(self, value: Any) -> int:
        number = self[value] = len(self)
        return number


class _Packer:
    """Replaces what rows share by its number in a table."""

    def __init__(self) -> None:
        self.words = _Numbering()
        self.paths = _Numbering()
        self.texts = _Numbering()
        self.layers = _Numbering()  # of a document's name, its text and its spans
        self._layer_by_identity: dict[int, int] = {}

    def row(self, row: Row) -> list[Any]:
        words = (row.kind, row.outcome, row.system, row.side, row.rule, row.note)
        place = [self.paths[row.place.path], row.place.line, row.place.column]
        first, second = map(self._version, row.captions, row.scene)
        facts = [self.words[word] for word in words]
        return [facts, place, first, second, row.effects or None, row.record]

    def _version(self, caption: str, sight: Sight) -> list[int]:
        start, end, label = sight.span
        return [self.words[caption], self._layer(sight.document), start, end, self.words[label]]

    def _layer(self, document: Document) -> int:
        if id(document) not in self._layer_by_identity:
            spans = tuple((start, end, self.words[label]) for start, end, label in document.spans)
            layer = (document.id, self.texts[document.text], spans)
            self._layer_by_identity[id(document)] = self.layers[layer]
        return self._layer_by_identity[id(document)]


def packed(rows: Sequence[Row], extras: Mapping[str, Any]) -> str:
    """Some rows and other data as compressed JSON in base64, which no text can break out of."""
    packer = _Packer()
    packed_rows = list(map(packer.row, rows))
    data = {
        "rows": packed_rows,
        "words": list(packer.words),
        "paths": short_paths(packer.paths),
        "texts": list(packer.texts),
        "layers": list(packer.layers),
        **extras,
    }
    content = json.dumps(data, separators=(",", ":")).encode()
    return base64.b64encode(gzip.compress(content, _COMPRESSION_LEVEL, mtime=0)).decode()


def short_paths(paths: Iterable[str]) -> list[str]:
    """Each path without the folders that all of them share."""
    parts = [path.split(os.sep) for path in paths]
    levels = zip(*(own[:-1] for own in parts), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    return [os.sep.join(own[shared:]) for own in parts]
