"""Checking that files can be written, and that none of them is an input."""

import errno
import os
import stat
from collections.abc import Iterable
from typing import NamedTuple

from normalizer.model.errors import AnnonormError
from normalizer.storage.packing import names_archive
from normalizer.storage.resources import STANDARD_INPUT, names_descriptor
from normalizer.storage.staging import cannot_write

_ANYONE_MAY_WRITE = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


class Folder(NamedTuple):
    """A folder to write in, which may be yet to make."""

    path: str  # with links resolved
    nearest: str  # itself, or the nearest one above it that exists
    device: int


class Target(NamedTuple):
    """A place at which a file can be written."""

    path: str  # with links resolved
    folder: Folder
    old: os.stat_result | None  # of the file that is there


class TargetChecker:
    """Looks at each folder only once, however many files go there."""

    def __init__(self) -> None:
        self._folders: dict[str, Folder] = {}

    def writable(self, path: str) -> Target:
        """The place that a path leads to. One that cannot be written is an error."""
        try:
            return self._target(path)
        except OSError as error:
            raise cannot_write(path, error.strerror) from error

    def _target(self, path: str) -> Target:
        folder_path, name = os.path.split(os.path.realpath(path) if os.path.islink(path) else path)
        if folder_path not in self._folders:
            self._folders[folder_path] = _writable_folder(folder_path)
        folder = self._folders[folder_path]
        resolved = os.path.join(folder.path, name)
        try:
            old = os.stat(resolved)
        except FileNotFoundError:
            return Target(resolved, folder, None)
        if not stat.S_ISREG(old.st_mode):
            raise cannot_write(path, "it is not a regular file")
        # A rename would replace a read-only file all the same, and root may write any.
        if not old.st_mode & _ANYONE_MAY_WRITE or not os.access(resolved, os.W_OK):
            raise cannot_write(path, "it is read-only")
        return Target(resolved, folder, old)


def _writable_folder(path: str) -> Folder:
    resolved = os.path.realpath(path)
    nearest = nearest_existing(resolved)
    status = os.stat(nearest)
    if not stat.S_ISDIR(status.st_mode):
        raise NotADirectoryError(errno.ENOTDIR, f"{nearest} is not a folder")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise PermissionError(errno.EACCES, f"the folder {nearest} is read-only")
    return Folder(resolved, nearest, status.st_dev)


def nearest_existing(path: str) -> str:
    """An absolute path or, if nothing is there, the nearest one above it that exists."""
    while not os.path.exists(path) and path != os.path.dirname(path):
        path = os.path.dirname(path)
    return path


def require_plain_output(path: str) -> None:
    """Refuse a name that promises something other than a file or a folder."""
    if path == STANDARD_INPUT or names_descriptor(path):
        raise AnnonormError(f"Cannot write {path}: it is not a regular file. Name a file.")
    if names_archive(path):
        raise AnnonormError(f"Cannot write {path}: archives are only read. Name a folder.")


def refuse_overwriting(outputs: Iterable[str], inputs: Iterable[str]) -> None:
    """Stop if an output is one of the inputs, under any name."""
    existing = {identity: path for path in outputs if (identity := _identity(path))}
    if not existing:
        return
    for path in inputs:
        identity = _identity(path)
        if identity in existing:
            raise AnnonormError(f"The output {existing[identity]} is also an input.")


def refuse_writing_inside(output: str, folders: Iterable[str]) -> None:
    """Stop if an output is one of some folders, or lies in one."""
    target = os.path.join(os.path.realpath(output), "")
    for folder in folders:
        if target.startswith(os.path.join(os.path.realpath(folder), "")):
            raise AnnonormError(f"The output {output} is, or lies in, {folder}.")


def _identity(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_dev, status.st_ino
