"""The one step that changes a user's files: it verifies a job's drafts, then commits them."""

import contextlib
import os
import shutil
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from normalizer.model.errors import AnnonormError
from normalizer.storage.interrupts import files_committed, uninterrupted
from normalizer.storage.packing import packed_as_named
from normalizer.storage.staging import Content, Stage, Staged, cannot_write, taken_chunks
from normalizer.storage.targets import (
    Folder,
    Target,
    TargetChecker,
    nearest_existing,
    refuse_overwriting,
    require_plain_output,
)

_STAGE_PREFIX = ".annonorm-"


class Log(NamedTuple):
    """A record of a job's changes, which is committed with them."""

    path: str
    content: Callable[[Collection[str]], Iterable[bytes]]  # given the targets left unwritten


class _Move(NamedTuple):
    staged: Staged
    target: Target


class Transaction:
    """Workers put drafts on `stage`. Until `commit`, no file of the user's changes."""

    def __init__(self, inputs: Sequence[str]) -> None:
        self._inputs = inputs
        self._stages: list[str] = []
        self._stages_by_device: dict[int, str] = {}

    @property
    def stage(self) -> Stage:
        """Where drafts go."""
        return Stage(self._stages[0])

    def commit(self, files: Sequence[Staged], log: Log | None = None) -> None:
        """Put every draft in its place or, if any cannot go there, none."""
        files = self.stage.joined(files)
        if log:
            files = [*files, self.stage.put(log.path, log.content(()))]
        moves = [self._within_reach(move) for move in self._verified(files)]
        with uninterrupted():
            try:
                for folder in {move.target.folder.path for move in moves}:
                    os.makedirs(folder, exist_ok=True)
                for move in moves:
                    os.replace(move.staged.draft, move.target.path)
            except (OSError, KeyboardInterrupt) as error:
                _remove_empty_new_folders({move.target.folder for move in moves})
                raise _cut_short(moves, log, error) from error
            if moves:
                files_committed.set()

    def _verified(self, files: Sequence[Staged]) -> list[_Move]:
        checker = TargetChecker()
        moves: dict[str, _Move] = {}
        for staged in files:
            target = checker.writable(staged.target)
            if target.path in moves:
                raise AnnonormError(f"Several outputs would be written to {staged.target}.")
            now = target.old and (target.old.st_size, target.old.st_mtime_ns)
            if staged.original and staged.original != now:
                raise cannot_write(staged.target, "another program changed it meanwhile")
            moves[target.path] = _Move(staged, target)
        for folder in {move.target.folder for move in moves.values()}:
            for path in _new_folders(folder):
                if path in moves:
                    raise cannot_write(path, "it would be both a file and a folder")
        replacing = (move.staged for move in moves.values() if move.target.old)
        refuse_overwriting((own.target for own in replacing if not own.original), self._inputs)
        return list(moves.values())

    def _within_reach(self, move: _Move) -> _Move:
        """With the draft on its target's device, as only there is a rename atomic."""
        folder = move.target.folder
        try:
            if folder.device not in self._stages_by_device:
                self.open_stage(folder.nearest)
            stage = self._stages_by_device[folder.device]
            if move.staged.draft.startswith(stage):
                return move
            draft = Stage(stage).write_draft(move.staged.target, taken_chunks(move.staged.draft))
        except OSError as error:
            raise cannot_write(move.staged.target, error.strerror) from error
        return move._replace(staged=move.staged._replace(draft=draft))

    def open_stage(self, folder: str) -> None:
        """Make a hidden folder for drafts in the given one."""
        stage = os.path.join(folder, _STAGE_PREFIX + os.urandom(6).hex())
        with uninterrupted():
            os.mkdir(stage, 0o700)
            self._stages.append(stage)
        self._stages_by_device[os.stat(stage).st_dev] = stage

    def close(self) -> None:
        """Remove whatever was not committed."""
        with uninterrupted():
            for stage in self._stages:
                shutil.rmtree(stage, ignore_errors=True)


@contextlib.contextmanager
def transaction(near: str, inputs: Sequence[str] = ()) -> Iterator[Transaction]:
    """A transaction whose drafts lie near a path, and which replaces none of the `inputs`."""
    folder = nearest_existing(os.path.realpath(near))
    opened = Transaction(inputs)
    try:
        try:
            opened.open_stage(folder if os.path.isdir(folder) else os.path.dirname(folder))
        except OSError:
            # Nothing may need writing there. If something does, the commit says why it cannot.
            import tempfile

            opened.open_stage(tempfile.gettempdir())
        yield opened
    finally:
        opened.close()


def save(path: str, content: Content) -> None:
    """Write one file, which is always either the old one or the new one."""
    require_plain_output(path)
    with transaction(path) as own:
        own.commit([own.stage.put(path, content)])


def _new_folders(folder: Folder) -> Iterator[str]:
    """The folders that must be made for this one, from the innermost."""
    path = folder.path
    while path != folder.nearest:
        yield path
        path = os.path.dirname(path)


def _remove_empty_new_folders(folders: Collection[Folder]) -> None:
    paths = {path for folder in folders for path in _new_folders(folder)}
    for path in sorted(paths, key=len, reverse=True):
        with contextlib.suppress(OSError):
            os.rmdir(path)


def _cut_short(moves: Sequence[_Move], log: Log | None, error: BaseException) -> AnnonormError:
    """Bring the log into line with what happened, and make the error that tells it."""
    reason = error.strerror if isinstance(error, OSError) else "Interrupted"
    waiting = [move.staged.target for move in moves if os.path.exists(move.staged.draft)]
    unwritten = set(waiting)
    written = [move.staged.target for move in moves if move.staged.target not in unwritten]
    if not written:
        return cannot_write(waiting[0], reason)
    stopped = f" at {waiting[0]}" if waiting else ""
    lines = [f"Writing stopped{stopped}: {reason}. These files changed, and no others:"]
    lines += [f"  {path}" for path in written]
    if log and log.path in unwritten:
        try:
            # A rename has just failed, so this is written straight to its place.
            os.makedirs(moves[-1].target.folder.path, exist_ok=True)
            with open(log.path, "wb") as file:
                file.writelines(packed_as_named(log.path, log.content(unwritten)))
            lines.append(f"The log {log.path} lists the changes in those files.")
        except OSError as log_error:
            lines.append(f"The log {log.path} could not be written: {log_error.strerror}.")
    return AnnonormError("\n".join(lines))
