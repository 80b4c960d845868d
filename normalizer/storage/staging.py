"""Files that are written, but not yet in their place. Workers stage; only a transaction commits."""

import contextlib
import os
import stat
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import BinaryIO, NamedTuple

from normalizer.model.errors import AnnonormError
from normalizer.storage.packing import packed_as_named
from normalizer.storage.resources import Resource, Stored

_COPIED_AT_ONCE = 2**20

Content = bytes | Iterable[bytes]  # of a file: whole, or in chunks


class Fragment(NamedTuple):
    """What a draft is, if it is only one piece's share of its target."""

    is_first: bool
    is_changed: bool = True


class Staged(NamedTuple):
    """A draft, and the path that it is meant for."""

    target: str
    draft: str
    # For a change in place, the file's size and time when it was read, which it must still have.
    original: tuple[int, int] | None = None
    made_from: str | None = None  # the path of the input file of which it is a version
    fragment: Fragment | None = None


class _Kept(NamedTuple):
    path: str

    def open(self) -> BinaryIO:
        return open(self.path, "rb")


class Stage(NamedTuple):
    """The hidden folder of one transaction's drafts."""

    folder: str

    def put(self, target: str, content: Content) -> Staged:
        """Write a draft, compressed if the target's name says so."""
        chunks = [content] if isinstance(content, bytes) else content
        return Staged(target, self.write_draft(target, packed_as_named(target, chunks)))

    def put_in_place(self, original: Resource, content: bytes) -> Staged:
        """Write a draft that is to replace an input."""
        draft = self.write_draft(original.path, [content])
        return Staged(original.path, draft, (original.size, original.modified), original.path)

    def put_fragment(self, target: str, content: bytes, fragment: Fragment) -> Staged:
        """Write a piece's share of a target. `joined` makes the whole draft."""
        return Staged(target, self.write_draft(self.folder, [content]), fragment=fragment)

    def joined(self, drafts: Sequence[Staged]) -> list[Staged]:
        """The drafts with each run of fragments made one. None replaces an input by itself."""
        runs: list[list[Staged]] = []
        for staged in drafts:
            if _begins_target(staged):
                runs.append([])
            runs[-1].append(staged)
        return [self._joined(run) for run in runs if not _leaves_input_alone(run)]

    def _joined(self, run: Sequence[Staged]) -> Staged:
        first = run[0]
        if first.fragment is None:
            return first
        chunks = (chunk for staged in run for chunk in taken_chunks(staged.draft))
        content = chunks if first.original else packed_as_named(first.target, chunks)
        return first._replace(draft=self.write_draft(first.target, content), fragment=None)

    def keep(self, chunks: Iterable[bytes]) -> Stored:
        """Put bytes aside for a later stage of the job, so that they take no memory."""
        return _Kept(self.write_draft(self.folder, chunks))

    def write_draft(self, target: str, chunks: Iterable[bytes]) -> str:
        """Write bytes as they are, with the permissions of any file that they are to replace."""
        draft = os.path.join(self.folder, os.urandom(8).hex())
        try:
            with open(draft, "xb") as file:
                file.writelines(chunks)
                if os.path.isfile(target):
                    _inherit_permissions(draft, os.stat(target))
                    # The old content may go only once the new is on the disk.
                    file.flush()
                    os.fsync(file.fileno())
        except OSError as error:
            raise cannot_write(target, error.strerror) from error
        return draft


def targets_of(drafts: Iterable[Staged]) -> list[str]:
    """The paths that some drafts are meant for."""
    return [staged.target for staged in drafts if _begins_target(staged)]


def taken_chunks(draft: str) -> Iterator[bytes]:
    """The bytes of a draft, which is then removed."""
    with open(draft, "rb") as file:
        yield from iter(partial(file.read, _COPIED_AT_ONCE), b"")
    os.remove(draft)


def _begins_target(staged: Staged) -> bool:
    return staged.fragment is None or staged.fragment.is_first


def _leaves_input_alone(run: Sequence[Staged]) -> bool:
    is_changed = any(own.fragment is None or own.fragment.is_changed for own in run)
    return run[0].original is not None and not is_changed


def _inherit_permissions(draft: str, old: os.stat_result) -> None:
    os.chmod(draft, stat.S_IMODE(old.st_mode))
    with contextlib.suppress(OSError, AttributeError):  # only root may, and Windows cannot
        os.chown(draft, old.st_uid, old.st_gid)


def cannot_write(path: str, reason: str | None) -> AnnonormError:
    """The error for a failure before any file has changed."""
    return AnnonormError(f"Cannot write {path}: {reason}. No file was changed.")
