"""Resources: files, members of archives and streams alike. No other module opens an input."""

import errno
import io
import os
import stat
import sys
from typing import BinaryIO, NamedTuple, Protocol

from normalizer.model.errors import AnnonormError
from normalizer.model.parts import Part

STANDARD_INPUT = "-"
_DESCRIPTOR_PATHS = ("/dev/std", "/dev/fd/", "/proc/")


class Stored(Protocol):
    """Bytes that are kept elsewhere than in a file of their own."""

    def open(self) -> BinaryIO:
        """A stream over them that can seek."""


class InMemory(NamedTuple):
    """Bytes at hand."""

    data: bytes

    def open(self) -> BinaryIO:
        """A stream over them that can seek."""
        return io.BytesIO(self.data)


class Missing:
    """Stands for a file that a document needs and its input lacks. Nothing is opened for it."""

    def open(self) -> BinaryIO:
        """Fail as a file that does not exist would."""
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT))


class Resource(NamedTuple):
    """Some bytes that can be read any number of times, here or in a worker."""

    path: str  # as messages show it; a member of an archive stands below the archive's path
    name: str  # the path within its input, with slashes, and without any `compression`
    size: int
    modified: int = 0  # in nanoseconds, when it was listed
    stored: Stored | None = None  # None if the bytes are those of the file at `path`
    compression: str = ""  # the suffix that its name had, such as ".gz"
    part: Part | None = None  # if it is only a piece of the file at `path`

    @classmethod
    def missing(cls, path: str, name: str) -> "Resource":
        """A stand-in for a file that cannot be had."""
        return cls(path, name, 0, stored=Missing())

    @property
    def base_name(self) -> str:
        """Its name without folders."""
        return self.name.rpartition("/")[2]

    @property
    def suffix(self) -> str:
        """The extension of its name, in lower case."""
        return os.path.splitext(self.name)[1].lower()

    @property
    def is_missing(self) -> bool:
        """Whether it only stands for a file that should be there."""
        return isinstance(self.stored, Missing)

    def open(self) -> BinaryIO:
        """A stream over its bytes that can seek."""
        return self.stored.open() if self.stored else open(self.path, "rb")

    def read(self, most: int = -1) -> bytes:
        """Its bytes, or the first few. Raises OSError."""
        if self.stored:
            with self.stored.open() as stream:
                return stream.read(most)
        with open(self.path, "rb", buffering=0) as file:  # a buffer slows 50,000 small files
            return file.read(most)


def file_resource(path: str, name: str, status: os.stat_result) -> Resource:
    """A regular file on disk."""
    return Resource(path, name, status.st_size, status.st_mtime_ns)


def existing_file(path: str) -> Resource | None:
    """The regular file at a path, if there is one."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    if not stat.S_ISREG(status.st_mode):
        return None
    return file_resource(path, os.path.basename(path), status)


def names_descriptor(path: str) -> bool:
    """Whether a path stands for a file that this process has open, which no other can reach."""
    return os.path.abspath(path).startswith(_DESCRIPTOR_PATHS)


def is_stream(path: str) -> bool:
    """Whether what a path stands for can be read only once."""
    if path == STANDARD_INPUT:
        return True
    if not os.path.exists(path):
        return False
    mode = os.stat(path).st_mode
    return stat.S_ISFIFO(mode) or (names_descriptor(path) and not stat.S_ISDIR(mode))


def open_stream(path: str) -> BinaryIO:
    """A pipe or standard input, for the caller to close."""
    if path != STANDARD_INPUT:
        return open(path, "rb")
    if sys.stdin is None:
        raise AnnonormError("Standard input is closed.")
    return sys.stdin.buffer
