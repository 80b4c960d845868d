"""Unpacking compressed files and archives into a spool."""

import lzma
import re
import stat
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import IO, BinaryIO, TypeVar

from normalizer.model import limits
from normalizer.model.errors import AnnonormError
from normalizer.storage.packing import SIGNATURE_BYTES, compression_of
from normalizer.storage.resources import Resource
from normalizer.storage.spool import Extent, Spool

Member = TypeVar("Member")
_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")
_ENCRYPTED = 0x1  # among a zip member's flags
_DAMAGE = (
    EOFError,
    NotImplementedError,
    OSError,
    ValueError,
    lzma.LZMAError,
    struct.error,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
)


class Unpacker:
    """Unpacks what belongs to the input at `path`, under one allowance."""

    def __init__(self, path: str) -> None:
        self._spool = Spool(path)

    def keep_stream(self, stream: IO[bytes], path: str, name: str) -> Resource:
        """All that comes through a stream, as a resource."""
        extent = self._spool.keep(stream)
        if not extent.size:
            raise AnnonormError(f"Nothing came through {path}. A stream can be read only once.")
        return Resource(path, name, extent.size, stored=extent)

    def count_as_packed(self, resource: Resource) -> None:
        """Let the allowance grow with a file that the user gave, as against a member of one."""
        self._spool.count_as_packed(resource.size)

    def decompressed(self, resource: Resource) -> Resource:
        """Its content if it is compressed. Browsers unpack a download and keep its name."""
        with _refusing_damage(resource):
            compression = compression_of(resource.read(SIGNATURE_BYTES))
            if compression is None:
                return resource
            with resource.open() as packed, compression.open(packed) as stream:
                extent = self._spool.keep(stream)
        return resource._replace(size=extent.size, stored=extent)

    def zip_members(self, archive: Resource, is_wanted: Callable[[str], bool]) -> list[Resource]:
        """The files in a zip archive. Those whose name is not wanted are listed without bytes."""
        with _refusing_damage(archive), archive.open() as stream, _open_zip(stream) as opened:
            files = _by_name(archive, _zip_files(archive, opened))
            wanted = {name: info for name, info in files.items() if is_wanted(name)}
            self._spool.require_room(sum(info.file_size for info in wanted.values()))
            extents = {}
            for name, info in wanted.items():
                if info.flag_bits & _ENCRYPTED:
                    raise _refusal(archive, name, "is encrypted")
                with opened.open(info) as member:
                    extents[name] = self._spool.keep(member)
        return [_member(archive, name, extents.get(name)) for name in files]

    def tar_members(self, archive: Resource) -> list[Resource]:
        """The files in a tar archive that is not compressed. Each is a range of it."""
        with _refusing_damage(archive):
            whole = self._as_extent(archive)
            with tarfile.open(fileobj=whole.open(), mode="r:") as opened:
                files = _by_name(archive, _tar_files(archive, opened))
                # tarfile takes a damaged or missing header for the end of the archive.
                end_mark = whole.part(opened.offset, tarfile.BLOCKSIZE).read()
            if end_mark != tarfile.NUL * tarfile.BLOCKSIZE:
                raise EOFError("it has no end mark")
        return [
            _member(archive, name, whole.part(info.offset_data, info.size))
            for name, info in files.items()
        ]

    def _as_extent(self, resource: Resource) -> Extent:
        if isinstance(resource.stored, Extent):
            return resource.stored
        with resource.open() as stream:
            return self._spool.keep(stream)


@contextmanager
def _refusing_damage(resource: Resource) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        if isinstance(error, OSError) and error.strerror:
            raise AnnonormError(f"{resource.path} cannot be unpacked: {error.strerror}.") from error
        raise AnnonormError(
            f"{resource.path} cannot be unpacked ({error}). It may be damaged or cut short."
        ) from error


def _open_zip(stream: BinaryIO) -> zipfile.ZipFile:
    # macOS writes names in UTF-8 without saying so. The standard's default is an old code page.
    try:
        return zipfile.ZipFile(stream, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        return zipfile.ZipFile(stream)


def _zip_files(archive: Resource, opened: zipfile.ZipFile) -> Iterator[tuple[str, zipfile.ZipInfo]]:
    for info in opened.infolist():
        name = _safe_name(archive, info.filename)
        if stat.S_ISLNK(info.external_attr >> 16):
            raise _refusal(archive, name, "is a link")
        if not info.filename.endswith(("/", "\\")):
            yield name, info


def _tar_files(archive: Resource, opened: tarfile.TarFile) -> Iterator[tuple[str, tarfile.TarInfo]]:
    for number, info in enumerate(opened, 1):
        _require_few(archive, number)
        name = _safe_name(archive, info.name)
        if info.issym() or info.islnk():
            raise _refusal(archive, name, "is a link")
        if info.isdir():
            continue
        if not info.isfile() or info.issparse():
            raise _refusal(archive, name, "is no plain file")
        yield name, info


def _by_name(archive: Resource, files: Iterable[tuple[str, Member]]) -> dict[str, Member]:
    by_name: dict[str, Member] = {}
    for name, member in files:
        if name in by_name:
            raise _refusal(archive, name, "is there twice")
        by_name[name] = member
        _require_few(archive, len(by_name))
    return by_name


def _require_few(archive: Resource, members: int) -> None:
    if members > limits.ARCHIVE_MEMBERS:
        raise AnnonormError(
            f"{archive.path} has more than {limits.ARCHIVE_MEMBERS:,} members, which is the limit."
        )


def _safe_name(archive: Resource, spelling: str) -> str:
    """A member's path in plain steps. Some Windows tools part them with backslashes."""
    path = spelling.replace("\\", "/")
    steps = [step for step in path.split("/") if step not in ("", ".")]
    if _ABSOLUTE.match(path) or ".." in steps:
        raise _refusal(archive, spelling, "leads out of it")
    return "/".join(steps)


def _refusal(archive: Resource, name: str, reason: str) -> AnnonormError:
    return AnnonormError(
        f"{archive.path} is refused: '{name}' {reason}. "
        "Pack it again, from plain files in a folder."
    )


def _member(archive: Resource, name: str, extent: Extent | None) -> Resource:
    path = f"{archive.path}/{name}"
    if extent is None:
        return Resource.missing(path, name)
    return Resource(path, name, extent.size, stored=extent)
