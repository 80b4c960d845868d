"""What a piece of a large file knows of the whole.

A piece is read as a small file of its own: some of the documents, in what the format needs around
them. Whatever a piece cannot settle as the whole file would, has that file read whole.
"""

from collections.abc import Hashable
from typing import NamedTuple

from normalizer.model.arrays import Ints

Sections = range | Ints


class WholeFileNeeded(Exception):
    """A piece cannot stand for its part of the file at `path`. The runner starts again."""

    def __init__(self, path: str) -> None:
        super().__init__(path)
        self.path = path


class Frame(NamedTuple):
    """What stands before a file's first document and after its last, such as the root's tags."""

    opening: bytes = b""
    closing: bytes = b""

    def content_of(self, framed: bytes) -> bytes | None:
        """What lies between the two; None if they are not there."""
        if not (framed.startswith(self.opening) and framed.endswith(self.closing)):
            return None
        return framed[len(self.opening) : len(framed) - len(self.closing)]


class Whole(NamedTuple):
    """A file that is read in pieces."""

    size: int
    encoding: str
    beginning: bytes  # in UTF-8, for a format that learns a file's layout from it
    frame: Frame
    sections: int  # the documents or sentences at whose borders it is cut
    is_one_document: bool  # so that they are sentences
    choices: Hashable | None = None  # that reading made for its beginning, once they are known


class Part(NamedTuple):
    """Which of a file's sections a piece holds."""

    whole: Whole
    sections: Sections  # in ascending order, counted from 0

    @property
    def is_first(self) -> bool:
        """Whether it starts where the file does."""
        return bool(self.sections[0] == 0)

    @property
    def is_last(self) -> bool:
        """Whether it ends where the file does."""
        return bool(self.sections[-1] == self.whole.sections - 1)

    @property
    def continues_document(self) -> bool:
        """Whether its only document began in an earlier piece."""
        return self.whole.is_one_document and not self.is_first

    def within(self, frame: Frame) -> Frame:
        """What must be put around it. The first and the last piece have their own end."""
        return Frame(
            b"" if self.is_first else frame.opening, b"" if self.is_last else frame.closing
        )
