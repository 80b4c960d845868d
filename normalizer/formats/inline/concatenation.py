"""Finding the XML documents in a source. USPTO's weekly files hold thousands, end to end."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from normalizer.formats.inline.lexer import CLOSE, OPEN, Lexed, Tags, lex
from normalizer.model import utf8
from normalizer.model.arrays import Ints, ints, piece_of
from normalizer.model.source import BOM, Source

_DECLARATION = b"<?xml"


class XmlDocuments(NamedTuple):
    """The documents of a source, each with its own prolog and root. Most files hold one."""

    bounds: Ints  # these divide all the source between the documents
    starts: Ints  # after any byte order mark
    ends: Ints

    @classmethod
    def one_in_each_file(cls, source: Source) -> "XmlDocuments":
        """The files themselves."""
        return cls(source.bounds, source.starts, source.ends)

    def extents(self) -> Iterator[tuple[int, int]]:
        """The start and the end of each document."""
        return zip(self.starts.tolist(), self.ends.tolist(), strict=True)

    def document_of(self, positions: Ints) -> Ints:
        """The document that holds each position."""
        return piece_of(self.bounds, positions)


def documents_in(source: Source) -> XmlDocuments:
    """Like `find_documents`, for a source that has not been lexed and seldom needs to be."""
    # A question mark is far rarer than the other bytes, and so quicker to look for.
    instructions = utf8.find(source.data, b"<?")
    if np.isin(_declarations(source, instructions), source.starts).all():
        return XmlDocuments.one_in_each_file(source)
    return find_documents(source, lex(source))


def find_documents(source: Source, lexed: Lexed) -> XmlDocuments:
    """A document starts with each file, and at each declaration that stands between two roots."""
    later_starts = ints(_later_starts(source, lexed))
    if not len(later_starts):
        return XmlDocuments.one_in_each_file(source)
    has_mark = utf8.starts_with(source.data, later_starts - len(BOM), BOM)
    seams = np.where(has_mark, later_starts - len(BOM), later_starts)
    return XmlDocuments(
        bounds=np.sort(np.concatenate([source.bounds, seams])),
        starts=np.sort(np.concatenate([source.starts, later_starts])),
        ends=np.sort(np.concatenate([source.ends, seams])),
    )


def _declarations(source: Source, positions: Ints) -> Ints:
    """Those of some positions at which an XML declaration starts."""
    starts = positions[utf8.starts_with(source.data, positions, _DECLARATION)]
    return starts[utf8.BLANK[utf8.byte_at(source.data, starts + len(_DECLARATION))]]


def _later_starts(source: Source, lexed: Lexed) -> Iterator[int]:
    """The declarations that start a document which is not the first of its file."""
    tags = lexed.tags
    starts = _declarations(source, lexed.opaque.start)
    file_bounds = tags.count_before(source.bounds)
    files = source.file_of(starts)
    next_tags = tags.count_before(starts)
    is_later = next_tags > file_bounds[files]

    root = 0  # the first tag of the current document
    for row in np.flatnonzero(is_later).tolist():
        file = files[row]
        next_tag = int(next_tags[row])
        root = max(root, int(file_bounds[file]))
        if next_tag == root:
            continue
        has_next_tag = next_tag < file_bounds[file + 1]
        # The second sign finds the document after one that was cut short.
        if _ends(tags, next_tag - 1, root) or (has_next_tag and _repeats(tags, next_tag, root)):
            root = next_tag
            yield int(starts[row])


def _ends(tags: Tags, tag: int, root: int) -> bool:
    return bool(tags.name[tag] == tags.name[root] and tags.kind[tag] != OPEN)


def _repeats(tags: Tags, tag: int, root: int) -> bool:
    return bool(tags.name[tag] == tags.name[root] and tags.kind[tag] != CLOSE)
