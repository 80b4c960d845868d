"""Where streams and unpacked files are kept: end to end, in one file that has no name.

The system frees such a file however the process ends, and no name in an archive can steer it.
"""

import io
import threading
import weakref
from typing import IO, BinaryIO, cast

from normalizer.model import limits, thresholds
from normalizer.model.errors import AnnonormError
from normalizer.storage.resources import InMemory

_COPIED_AT_ONCE = 2**20


class Spool:
    """The unpacked bytes of the input at `path`, up to the stated limits."""

    def __init__(self, path: str) -> None:
        from tempfile import SpooledTemporaryFile  # 3 ms that plain files need not pay

        self._path = path
        self._file = SpooledTemporaryFile(thresholds.SPOOL_MEMORY_BYTES)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._lock = threading.Lock()
        self._size = 0
        self._packed_size = 0

    def count_as_packed(self, size: int) -> None:
        """Note the size of something that is about to be unpacked, which raises the allowance."""
        self._packed_size += size

    def require_room(self, size: int) -> None:
        """Refuse the input if that many more bytes would pass a limit."""
        total = self._size + size
        if total > limits.UNPACKED_BYTES:
            raise AnnonormError(
                f"{self._path} holds more than {limits.UNPACKED_BYTES:,} bytes, which is the limit "
                "for an archive or a stream. Give its files unpacked, in a folder."
            )
        allowance = self._packed_size * limits.PACKING_RATIO
        if self._packed_size and total > max(allowance, limits.UNPACKED_BYTES_ALWAYS_ALLOWED):
            raise AnnonormError(
                f"{self._path} unpacks to more than {limits.PACKING_RATIO} times its size, which "
                "is the limit. If you trust it, unpack it yourself."
            )

    def keep(self, stream: IO[bytes]) -> "Extent":
        """Read a stream to its end."""
        start = self._size
        while block := stream.read(_COPIED_AT_ONCE):
            self.require_room(len(block))
            with self._lock:
                self._file.seek(self._size)
                self._file.write(block)
            self._size += len(block)
        return Extent(self, start, self._size - start)

    def read(self, start: int, size: int) -> bytes:
        """Some of the kept bytes. Any thread may ask."""
        with self._lock:
            self._file.seek(start)
            return self._file.read(size)


class Extent:
    """A range of a spool. Sent to a worker, it takes its bytes along."""

    def __init__(self, spool: Spool, start: int, size: int) -> None:
        self._spool = spool
        self._start = start
        self.size = size

    def part(self, start: int, size: int) -> "Extent":
        """A range of this one, cut short at its end."""
        return Extent(self._spool, self._start + start, max(min(size, self.size - start), 0))

    def read(self) -> bytes:
        """All its bytes."""
        return self._spool.read(self._start, self.size)

    def open(self) -> BinaryIO:
        """A stream over its bytes that can seek."""
        return cast(BinaryIO, _ExtentStream(self))

    def __reduce__(self) -> tuple[type[InMemory], tuple[bytes]]:
        return InMemory, (self.read(),)


class _ExtentStream(io.BufferedIOBase):
    def __init__(self, extent: Extent) -> None:
        self._extent = extent
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        bases = {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self._extent.size}
        self._position = max(bases[whence] + offset, 0)
        return self._position

    def read(self, size: int | None = -1) -> bytes:
        if size is None or size < 0:
            size = self._extent.size
        data = self._extent.part(self._position, size).read()
        self._position += len(data)
        return data
