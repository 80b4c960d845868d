"""The resources that a user's argument stands for: a file, a folder, an archive or a stream."""

import contextlib
import io
import os
import posixpath
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, BinaryIO

from normalizer.model.errors import AnnonormError
from normalizer.storage import packing
from normalizer.storage.resources import (
    STANDARD_INPUT,
    Resource,
    existing_file,
    file_resource,
    is_stream,
    open_stream,
)

if TYPE_CHECKING:
    from normalizer.storage.archives import Unpacker

Location = str | os.PathLike[str] | BinaryIO
NameTest = Callable[[str], bool]
UNNAMED_STREAM = "<stream>"  # the path that messages show for an open stream
_RESOURCE_FORKS = "__MACOSX"


@dataclass(kw_only=True)
class Listing:
    """What was found at one path. Names are relative to it."""

    path: str
    name: str  # what it goes by: the last part of its path, without suffixes
    files: list[Resource] = field(default_factory=list)
    is_folder: bool = False  # or an archive
    is_nameless: bool = False  # a stream, whose name says nothing of its format
    # The folders around all of an archive's files, which are left out of names.
    wrappers: tuple[str, ...] = ()
    links: list[str] = field(default_factory=list)  # which are not followed
    skipped: list[str] = field(default_factory=list)


def list_resources(location: Location, is_wanted: NameTest = bool) -> Listing:
    """Open whatever is at a location. Of a folder or an archive, only wanted files are taken."""
    with _refusing_failure():
        if not isinstance(location, str | os.PathLike):
            return _Lister(UNNAMED_STREAM, is_wanted).stream(location, "stream")
        path = os.fspath(location)
        if path == STANDARD_INPUT:
            return _Lister("<stdin>", is_wanted).stream(open_stream(path), "stdin")
        lister = _Lister(path, is_wanted)
        if os.path.isdir(path):
            return lister.folder()
        if is_stream(path):
            with open_stream(path) as stream:
                return lister.stream(stream, os.path.basename(path))
        if file := existing_file(path):
            return lister.file(file)
    reason = "is not a regular file" if os.path.lexists(path) else "does not exist"
    raise AnnonormError(f"{path} {reason}.")


def one_resource(location: Location) -> Resource:
    """The single file at a location, such as a rule set."""
    listing = list_resources(location)
    if len(listing.files) != 1 or os.path.isdir(listing.path):
        raise AnnonormError(f"{listing.path} is not a single file.")
    return listing.files[0]


def add_neighbours(listing: Listing, names: Iterable[str]) -> None:
    """Add to the listing of one file those beside it that have one of some names."""
    (file,) = listing.files
    if not os.path.isfile(file.path):
        return
    folder = os.path.dirname(file.path)
    seen = {file.name.lower()}  # a file system may ignore letter case
    for name in names:
        for spelling in dict.fromkeys([name + file.compression, name]):
            path = os.path.join(folder, spelling)
            if name.lower() in seen or not os.path.isfile(path):
                continue
            if os.path.islink(path):
                listing.links.append(name)
            else:
                listing.files.append(one_resource(path))
                seen.add(name.lower())


def is_location(given: object) -> bool:
    """Whether something is a path or an open binary stream."""
    if isinstance(given, io.TextIOBase):
        raise TypeError("Open the stream in binary mode, so that its encoding can be read.")
    return isinstance(given, str | os.PathLike) or hasattr(given, "read")


@contextlib.contextmanager
def _refusing_failure() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        raise AnnonormError(f"{place}{error.strerror or error}.") from error


class _Lister:
    def __init__(self, path: str, is_wanted: NameTest) -> None:
        self._path = path
        self._is_wanted = is_wanted

    @cached_property
    def _unpacker(self) -> "Unpacker":
        # zipfile, tarfile and tempfile take 6 ms to import, which plain files need not pay.
        from normalizer.storage.archives import Unpacker

        return Unpacker(self._path)

    def stream(self, stream: BinaryIO, name: str) -> Listing:
        resource = self._unpacker.keep_stream(stream, self._path, name)
        return self.file(resource, is_nameless=not resource.suffix)

    def file(self, resource: Resource, *, is_nameless: bool = False) -> Listing:
        resource = _under_plain_name(resource)
        beginning = _beginning_of(resource)
        is_compressed = packing.compression_of(beginning) is not None
        if is_compressed:
            self._unpacker.count_as_packed(resource)
            resource = self._unpacker.decompressed(resource)
            beginning = _beginning_of(resource)
        listing = Listing(path=self._path, name=os.path.splitext(resource.name)[0])

        # Office documents and spaCy's files are zip archives too, so a zip must be named as one.
        is_zip = resource.suffix == packing.ZIP_SUFFIX or (
            is_nameless and packing.is_zip(beginning)
        )
        is_tar = resource.suffix in packing.TAR_SUFFIXES or packing.is_tar(beginning)
        if not is_zip and not is_tar:
            listing.files = [resource]
            listing.is_nameless = is_nameless
            return listing
        if not is_compressed:
            self._unpacker.count_as_packed(resource)
        if is_zip:
            members = self._unpacker.zip_members(resource, self._is_worth_unpacking)
        else:
            members = self._unpacker.tar_members(resource)
        members = [member for member in members if not _lies_hidden(member.name)]
        listing.wrappers = common_folders(member.name for member in members)
        wrapping = "".join(f"{folder}/" for folder in listing.wrappers)
        self._take(listing, [own._replace(name=own.name.removeprefix(wrapping)) for own in members])
        return listing

    def folder(self) -> Listing:
        listing = Listing(path=self._path, name=os.path.basename(os.path.abspath(self._path)))
        files = []
        waiting = [(self._path, "")]
        while waiting:
            folder, prefix = waiting.pop()
            with os.scandir(folder) as items:
                for item in items:
                    name = prefix + item.name
                    if _is_hidden(item.name):
                        continue
                    if item.is_symlink():
                        listing.links.append(name)
                    elif item.is_dir():
                        waiting.append((item.path, f"{name}/"))
                    elif item.is_file():
                        files.append(file_resource(item.path, name, item.stat()))
                    else:
                        listing.skipped.append(name)
        self._take(listing, files)
        return listing

    def _is_worth_unpacking(self, name: str) -> bool:
        plain_name, _ = packing.split_compression(name)
        is_readable = not _lies_hidden(name) and not packing.names_archive(name)
        return is_readable and self._is_wanted(plain_name.rpartition("/")[2])

    def _take(self, listing: Listing, files: list[Resource]) -> None:
        """Put the wanted files of a folder or an archive in its listing, decompressed."""
        listing.is_folder = True
        taken = {file.name for file in files}
        for stored in sorted(files, key=lambda file: file.name):
            file = _under_plain_name(stored)
            is_backup = bool(file.compression) and file.name in taken
            is_archive = file.suffix == packing.ZIP_SUFFIX or file.suffix in packing.TAR_SUFFIXES
            if is_backup or is_archive or not self._is_wanted(file.base_name):
                listing.skipped.append(stored.name)
                continue
            if file.compression:
                if file.stored is None:
                    self._unpacker.count_as_packed(file)
                file = self._unpacker.decompressed(file)
                taken.add(file.name)
            listing.files.append(file)


def common_folders(names: Iterable[str]) -> tuple[str, ...]:
    """The folders, from the outermost, that hold every one of some paths."""
    folders = {posixpath.dirname(name) for name in names}
    shared = posixpath.commonpath(folders) if folders else ""
    return tuple(shared.split("/")) if shared else ()


def _under_plain_name(resource: Resource) -> Resource:
    name, compression = packing.split_compression(resource.name)
    return resource._replace(name=name, compression=compression) if compression else resource


def _beginning_of(resource: Resource) -> bytes:
    try:
        return resource.read(packing.SIGNATURE_BYTES)
    except OSError:
        return b""  # reading the file will say what is wrong with it


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name == _RESOURCE_FORKS


def _lies_hidden(path: str) -> bool:
    return any(map(_is_hidden, path.split("/")))
