"""Files that are written, but not yet in their place. Workers stage; only a transaction commits."""

import contextlib
import os
import stat
from typing import BinaryIO, NamedTuple

from normalizer.model.errors import AnnonormError
from normalizer.storage.packing import packed_as_named
from normalizer.storage.resources import Resource, Stored


class Staged(NamedTuple):
    """A draft, and the path that it is meant for."""

    target: str
    draft: str
    # For a change in place, the file's size and time when it was read, which it must still have.
    original: tuple[int, int] | None = None
    made_from: str | None = None  # the path of the input file of which it is a version


class _Kept(NamedTuple):
    path: str

    def open(self) -> BinaryIO:
        return open(self.path, "rb")


class Stage(NamedTuple):
    """The hidden folder of one transaction's drafts."""

    folder: str

    def put(self, target: str, content: bytes) -> Staged:
        """Write a draft, compressed if the target's name says so."""
        return Staged(target, self.write_draft(target, packed_as_named(target, content)))

    def put_in_place(self, original: Resource, content: bytes) -> Staged:
        """Write a draft that is to replace an input."""
        draft = self.write_draft(original.path, content)
        return Staged(original.path, draft, (original.size, original.modified), original.path)

    def keep(self, content: bytes) -> Stored:
        """Put bytes aside for a later stage of the job, so that they take no memory."""
        return _Kept(self.write_draft(self.folder, content))

    def write_draft(self, target: str, content: bytes) -> str:
        """Write bytes as they are, with the permissions of any file that they are to replace."""
        draft = os.path.join(self.folder, os.urandom(8).hex())
        try:
            with open(draft, "xb") as file:
                file.write(content)
                if os.path.isfile(target):
                    _inherit_permissions(draft, os.stat(target))
                    # The old content may go only once the new is on the disk.
                    file.flush()
                    os.fsync(file.fileno())
        except OSError as error:
            raise cannot_write(target, error.strerror) from error
        return draft


def _inherit_permissions(draft: str, old: os.stat_result) -> None:
    os.chmod(draft, stat.S_IMODE(old.st_mode))
    with contextlib.suppress(OSError, AttributeError):  # only root may, and Windows cannot
        os.chown(draft, old.st_uid, old.st_gid)


def cannot_write(path: str, reason: str | None) -> AnnonormError:
    """The error for a failure before any file has changed."""
    return AnnonormError(f"Cannot write {path}: {reason}. No file was changed.")
