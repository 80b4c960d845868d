"""What the jobs that propose changes share: their log, and the command that applies decisions."""

import os
from collections.abc import Iterable, Iterator, Sequence

from normalizer.decisions.lines import log_content, verdicts_in
from normalizer.formats.inputs import Input
from normalizer.formats.settings import ReadingSettings
from normalizer.model.changes import Change
from normalizer.model.errors import AnnonormError
from normalizer.running.outputs import check_output
from normalizer.settings import Option, Settings, Takes, options_of
from normalizer.storage.resources import existing_file
from normalizer.storage.targets import TargetChecker
from normalizer.storage.transaction import save
from normalizer.tasks.datafiles import NameOrPath


def check_log(
    log: NameOrPath | None, read: Iterable[object], settings: Settings, *, applies: bool = False
) -> None:
    """Refuse, before any work, a log that cannot be written or would replace what is needed.

    A job that `applies` decisions logs the accepted ones, and so may replace such a record.
    """
    if log is None:
        return
    path = os.fspath(log)
    check_output(path, read, settings)
    TargetChecker().writable(path)
    old = existing_file(path)
    if old and verdicts_in(old) - ({"accept"} if applies else set()):
        raise AnnonormError(
            f"{path} holds decisions, which a new log would erase. "
            "Choose another name, or remove the file."
        )


def write_log(log: NameOrPath | None, changes: Iterable[Change]) -> None:
    """Write the log of a job that writes nothing else, if one is wanted."""
    if log is not None:
        save(os.fspath(log), log_content(changes))


def applying_command(
    inputs: Sequence[Input], settings: Settings, *kept: type[Settings]
) -> list[str]:
    """`normalize` on some inputs, read as a job read them, and with the options of `kept`."""
    words = ["annonorm", "normalize", *(given.path or "PATH" for given in inputs)]
    bases: list[type[Settings]] = [ReadingSettings, *kept]
    for base in bases:
        defaults = base()
        for declared in options_of(base):
            value = getattr(settings, declared.keyword)
            is_one_sided = not declared.key.startswith("hypothesis") and declared.key != "top-level"
            if is_one_sided and value and value != getattr(defaults, declared.keyword):
                words += _words(declared, value)
    return words


def _words(declared: Option, value: object) -> Iterator[str]:
    flag = f"--{declared.key}"
    if declared.flag.takes is Takes.NOTHING:
        yield flag
    elif isinstance(value, dict):
        yield from (flag, ",".join(f"{old}={new}" for old, new in value.items()))
    elif declared.flag.takes is Takes.NAMES and isinstance(value, Iterable):
        yield from (flag, ",".join(value))
    else:
        for each in value if isinstance(value, list | tuple) else [value]:
            # A task or a rule set in memory goes by its name.
            is_plain = isinstance(each, str | int | os.PathLike)
            yield from (flag, str(each) if is_plain else getattr(each, "name", "NAME"))
