"""Records that wait in a nameless file, since a job may list millions of them."""

import pickle
import weakref
from collections.abc import Iterable, Iterator, Sequence
from io import SEEK_END
from itertools import islice
from typing import IO, Any, NamedTuple, Self, TypeVar

from normalizer.model import thresholds

Record = TypeVar("Record")


class _Filed(NamedTuple):
    """Where one batch's pickled records lie."""

    start: int
    size: int


_Page = list[Any] | bytes | _Filed  # one batch's records: as they are, pickled, or in the file


class Ledger(Sequence[Record]):
    """A partial result that adds up as a list does. It is meant to be read from start to end."""

    def __init__(self, records: Iterable[Record] = ()) -> None:
        page = list(records)
        self._pages: list[_Page] = [page]
        self._count = len(page)
        self._file: IO[bytes] | None = None

    def __iadd__(self, later: Self) -> Self:
        self._count += len(later)
        is_long = self._count > thresholds.RECORDS_IN_MEMORY
        for page in later._pages:
            stays = not is_long and not isinstance(page, _Filed)
            self._pages.append(page if stays else self._filed(later._pickled(page)))
        return self

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Record]:
        for page in self._pages:
            yield from page if isinstance(page, list) else pickle.loads(self._pickled(page))

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return list(self)[index]
        return next(islice(self, range(self._count)[index], None))

    def __getstate__(self) -> dict[str, Any]:
        """A worker sends its records pickled, so that they can be filed without being read."""
        return vars(self) | {"_pages": list(map(self._pickled, self._pages)), "_file": None}

    def _pickled(self, page: _Page) -> bytes:
        if not isinstance(page, _Filed):
            return page if isinstance(page, bytes) else pickle.dumps(page)
        assert self._file is not None
        self._file.seek(page.start)
        return self._file.read(page.size)

    def _filed(self, content: bytes) -> _Filed:
        if self._file is None:
            from tempfile import TemporaryFile  # 3 ms that only a long list needs

            self._file = TemporaryFile()  # noqa: SIM115
            weakref.finalize(self, self._file.close)
        start = self._file.seek(0, SEEK_END)
        self._file.write(content)
        return _Filed(start, len(content))
