"""Documents that bear the same id, which may lie in different batches."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from normalizer.model.arrays import ints
from normalizer.model.corpus import Corpus
from normalizer.model.findings import Finding, Place
from normalizer.model.source import Coordinates

_Spot = tuple[str, int, int]  # a path, a line and a column


class NamedDocuments(NamedTuple):
    """The documents of one batch that have an id, and where each starts."""

    ids: list[str]
    starts: Coordinates

    @classmethod
    def of(cls, corpus: Corpus) -> "NamedDocuments":
        """Those of a corpus."""
        named = [number for number, given in enumerate(corpus.ids) if given is not None]
        ids = [corpus.names[number] for number in named]
        return cls(ids, corpus.source.coordinates(corpus.anchors[ints(named)]))


def repeated_documents(
    batches: Sequence[NamedDocuments], known: Iterable[Finding]
) -> list[Finding]:
    """Documents whose id was used before in their file or, with one to a file, their folder."""
    places = (finding.place for finding in known if finding.code == "repeated-document")
    reported = {(place.path, place.line, place.column) for place in places}
    documents_in_file = Counter(path for batch in batches for path in batch.starts.paths)
    first_uses: dict[tuple[str, str], _Spot] = {}
    findings = []
    for batch in batches:
        for name, path, line, column in zip(batch.ids, *batch.starts, strict=True):
            spot = (path, line, column)
            scope = path if documents_in_file[path] > 1 else os.path.dirname(path)
            first_use = first_uses.setdefault((scope, name), spot)
            if first_use is not spot and spot not in reported:
                findings.append(_repetition(name, spot, first_use))
    return findings


def _repetition(name: str, spot: _Spot, first_use: _Spot) -> Finding:
    here = Place(*spot, name, (0, len(name)))
    message = f"Document '{name}' occurs more than once."
    return Finding.at(here, "repeated-document", message, related=Place(*first_use))
