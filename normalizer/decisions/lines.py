"""A log of changes as JSON lines. With decisions filled in, it is a decisions file."""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from typing import Any, NamedTuple, get_args

from normalizer.model.changes import Anchor, Change, Decision, Kind
from normalizer.model.errors import AnnonormError
from normalizer.model.findings import Finding, Place
from normalizer.model.ink import ink_of
from normalizer.model.mentions import Mention
from normalizer.storage.listing import one_resource
from normalizer.storage.resources import Resource
from normalizer.tasks.datafiles import NameOrPath

_VERSION = 1  # of a line that states none
_DIGEST_DIGITS = 12
_IN_MEMORY = "decisions"  # in place of a path
# JSON allows these raw, but tools take them for the end of a line, or let them reorder one.
_ESCAPES = {
    code: f"\\u{code:04x}"
    for code in (*range(0x7F, 0xA0), *range(0x2028, 0x202F), *range(0x2066, 0x206A))
}
_VERDICT = re.compile(rb'"decision"\s*:\s*"(\w+)"')  # also in a file that has a faulty line
_KEYS = {kind: [field.name for field in fields(kind)] for kind in (Change, Mention, Anchor)}


def log_line(change: Change) -> str:
    """A change as one line, with its text as it is, so that a person can read it."""
    line = json.dumps(change, default=_json_object, ensure_ascii=False)
    if not line.isascii():  # a path need not be valid Unicode
        line = line.translate(_ESCAPES).encode(errors="backslashreplace").decode()
    return line + "\n"


def log_content(changes: Iterable[Change]) -> Iterator[bytes]:
    """A whole log, line by line."""
    return (log_line(change).encode() for change in changes)


def _json_object(record: Any) -> dict[str, Any]:
    return {key: getattr(record, key) for key in _KEYS[type(record)]}


class Ruling(NamedTuple):
    """A change with a decision, and the number of its line."""

    line: int
    change: Change

    @property
    def accepts(self) -> bool:
        """Whether the change is to be made."""
        return self.change.decision == "accept"

    @property
    def is_on_rules(self) -> bool:
        """Whether the change is one that the rules make by themselves."""
        return self.change.kind == "change"


@dataclass(frozen=True)
class Decisions:
    """The decided lines of a file."""

    path: str
    rulings: list[Ruling]

    @classmethod
    def load(cls, given: NameOrPath | Iterable[Change]) -> "Decisions":
        """From a file, or from changes in memory. A faulty line is an error that names it."""
        if not isinstance(given, str | os.PathLike):
            rulings = map(Ruling._make, enumerate(given, 1))
            return cls(_IN_MEMORY, [own for own in rulings if _decision(own.change.decision)])
        path = os.fspath(given)
        try:
            text = one_resource(path).read().decode("utf-8-sig")
        except OSError as error:
            raise AnnonormError(f"Cannot read {path}: {error.strerror}.") from error
        except UnicodeDecodeError as error:
            raise AnnonormError(f"{path} is not in UTF-8. Save it so.") from error
        found = (_ruling(path, number, line) for number, line in enumerate(text.split("\n"), 1))
        return cls(path, list(filter(None, found)))

    @property
    def digest(self) -> str:
        """A hash of what is decided, whatever the order of the lines and the files' layout."""
        meanings = sorted({_meaning(ruling.change) for ruling in self.rulings})
        return hashlib.sha256(json.dumps(meanings).encode()).hexdigest()[:_DIGEST_DIGITS]

    def records(self) -> list[dict[str, Any]]:
        """Each decided line as JSON would give it."""
        return [json.loads(log_line(ruling.change)) for ruling in self.rulings]

    def finding(self, ruling: Ruling, code: str, problem: str) -> Finding:
        """A finding at a decision's line."""
        change = ruling.change
        subject = f"{change.before.text!r} in {change.document} is to be {change.verb}"
        if not ruling.accepts:
            subject = f"{change.before.text!r} in {change.document} is not to be {change.verb}"
        return Finding.at(Place(self.path, ruling.line, 1), code, f"{subject}, but {problem}.")


def verdicts_in(file: Resource) -> set[str]:
    """The decisions that some lines of a file have, whatever else is wrong with it."""
    with file.open() as lines:
        return {found.decode().lower() for line in lines for found in _VERDICT.findall(line)}


def _meaning(change: Change) -> tuple[object, ...]:
    offset = change.anchor.offset if change.anchor else change.before.start
    versions = [(own.label, ink_of(own.text).decode()) for own in (change.before, change.after)]
    return change.document, offset, change.decision, change.kind, *versions


def _ruling(path: str, number: int, line: str) -> Ruling | None:
    if not line.strip():
        return None
    try:
        record = json.loads(line)
        if not isinstance(record, dict) or "decision" not in record:
            raise ValueError("it is no change with the key 'decision'")
        if not _decision(record["decision"]):
            return None
        if record.get("kind") == "offsets":
            if record["decision"] == "refuse":
                raise ValueError("miscounted offsets are always put right, which moves no span")
            return None
        return Ruling(number, _change(record))
    except json.JSONDecodeError as error:
        problem = f"it is no JSON ({error.msg} at column {error.colno})"
    except (ValueError, RecursionError, AnnonormError) as error:
        problem = str(error).rstrip(".")
    raise AnnonormError(f"{path}:{number}: {problem}. Decisions are the lines of a log.")


def _decision(value: object) -> Decision | None:
    if value is not None and value not in get_args(Decision):
        raise AnnonormError(f'The decision {value!r} is not "accept", "refuse" or null.')
    return value  # type: ignore[return-value]


def _change(record: dict[str, Any]) -> Change:
    if record.get("version", _VERSION) != _VERSION:
        raise ValueError("it is of a later version of annonorm")
    if record.get("kind", "change") not in get_args(Kind):
        raise ValueError("its 'kind' is unknown")
    before, after = record.get("before"), record.get("after")
    old = _mention(before or after, is_absent=before is None)
    new = _mention(after or before, is_absent=after is None)
    if not (old.label or new.label):
        raise ValueError("it has no span, neither before nor after")
    path = _value(record, "path", "")
    if b"\0" in os.fsencode(path):
        raise ValueError(f"its 'path' cannot be {path!r}")
    return Change(
        path=path,
        line=_value(record, "line", 0),
        column=_value(record, "column", 0),
        document=_value(record, "document", "", is_needed=True),
        rule=_value(record, "rule", "decision"),
        before=old,
        after=new,
        evidence=_value(record, "evidence", ""),
        kind=record.get("kind", "change"),
        anchor=_anchor(record["anchor"]) if record.get("anchor") else None,
        decision=record["decision"],
    )


def _mention(record: Any, *, is_absent: bool) -> Mention:
    text = _value(record, "text", "", is_needed=True)
    start = _value(record, "start", 0, is_needed=True)
    mention = Mention(
        label="" if is_absent else _value(record, "label", "", is_needed=True),
        start=start,
        end=_value(record, "end", start + len(text)),
        text=text,
        left=_value(record, "left", ""),
        right=_value(record, "right", ""),
    )
    if mention.end - start != len(text):
        raise ValueError(f"the offsets {start}–{mention.end} do not fit the text {text!r}")
    (mention.label + mention.left + text + mention.right).encode()  # refuses half a surrogate pair
    return mention


def _anchor(record: Any) -> Anchor:
    twins = _value(record, "twins", [0, 0])
    if len(twins) != 2 or not all(type(count) is int and count >= 0 for count in twins):
        raise ValueError("its 'twins' are not two counts")
    return Anchor(
        digest=_value(record, "digest", ""),
        offset=_value(record, "offset", 0, is_needed=True),
        is_unique=_value(record, "is_unique", False),
        twins=tuple(twins),
    )


def _value(record: Any, key: str, default: Any, *, is_needed: bool = False) -> Any:
    """A value of the same type as its default."""
    if not isinstance(record, dict) or (is_needed and key not in record):
        raise ValueError(f"it lacks the key '{key}'")
    value = record.get(key, default)
    if type(value) is not type(default) or (type(value) is int and not 0 <= value < 2**62):
        raise ValueError(f"its '{key}' cannot be {value!r}")
    return value
