"""Saving files so that each is always either the old one or the new one."""

import contextlib
import errno
import os
import stat
from collections.abc import Iterable, Mapping

from normalizer.model.errors import AnnonormError
from normalizer.model.source import Source


def save(path: str, content: bytes) -> None:
    target = os.path.realpath(path)
    folder = os.path.dirname(target)
    draft = os.path.join(folder, f".annonorm-{os.urandom(6).hex()}")
    try:
        old = os.stat(target) if os.path.exists(target) else None
        is_stream = os.path.abspath(path).startswith(("/dev/std", "/dev/fd/", "/proc/"))
        if is_stream or (old and not stat.S_ISREG(old.st_mode)):
            raise AnnonormError(f"Cannot write {path}: it is not a regular file.")
        if old and not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        os.makedirs(folder, exist_ok=True)
        with open(draft, "xb") as file:
            if old:
                os.chmod(draft, stat.S_IMODE(old.st_mode))
                with contextlib.suppress(OSError, AttributeError):
                    os.chown(draft, old.st_uid, old.st_gid)
            file.write(content)
            if old:  # the old content may go only once the new is on the disk
                file.flush()
                os.fsync(file.fileno())
        os.replace(draft, target)
    except BaseException as error:
        with contextlib.suppress(OSError):
            os.remove(draft)
        if isinstance(error, OSError):
            raise AnnonormError(f"Cannot write {path}: {error.strerror}.") from error
        raise


def refuse_overwriting(outputs: Iterable[str], inputs: Iterable[str]) -> None:
    """Stop if an output is one of the inputs, under any name."""
    existing = {identity: path for path in outputs if (identity := _identity(path))}
    for path in inputs if existing else ():
        if (identity := _identity(path)) in existing:
            raise AnnonormError(f"The output {existing[identity]} is also an input.")


def refuse_writing_inside(output: str, folders: Iterable[str]) -> None:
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


def save_files(source: Source, contents: Mapping[int, bytes], targets: Mapping[str, str]) -> None:
    """Save each file that has a target: its new content, or a copy of it if it goes elsewhere."""
    for file, (path, _, _) in enumerate(source.files):
        target = targets.get(path)
        if target and file in contents:
            save(target, contents[file])
        elif target and target != path and os.path.isfile(path):
            try:
                with open(path, "rb") as original:
                    save(target, original.read())
            except OSError as error:
                raise AnnonormError(f"Cannot copy {path}: {error.strerror}.") from error
