"""The lines that declare no entity: which of them can stay, and how new ones are written."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from normalizer.formats.standoff.brat.details import (
    EVENT_MARK,
    REFERRING_LINE,
    TRIGGER_ROLE,
    Entry,
    targets_of,
    trigger_of,
)
from normalizer.model.details import Attribute, Link

TRIGGER = "event trigger"
LAYOUT = "title or paragraph mark"

_WORD = re.compile(r"\S+")
_ROLE = re.compile(r"[^\s:]+")
_ENTRY = re.compile(r"[^\s:]+:\S+")  # a database, and an id in it
_VALUE = re.compile(r"\S+(?: \S+)*")
_NOTE = re.compile(r"[^\r\n]+")
_RELATION_ARGUMENTS = 2


class OtherLine(NamedTuple):
    """A line that declares no entity, and its range in the source."""

    start: int
    end: int
    text: str
    kind: str | None  # as it is counted beyond spans; None if it is among an entity's details

    @property
    def is_text_bound(self) -> bool:
        """Whether it has offsets."""
        return self.kind in (TRIGGER, LAYOUT)


class FreeIds:
    """Hands out the ids that a document does not use."""

    def __init__(self, used: Iterable[str]) -> None:
        self._used = set(used)
        self._numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(1))

    def take(self, mark: str, wish: str | None = None) -> str:
        """The wish if it is a free id with that mark, and otherwise the lowest that is."""
        id = wish if wish and wish[:1] == mark and wish[1:].isdecimal() else None
        while id is None or id in self._used:
            id = f"{mark}{next(self._numbers[mark])}"
        self._used.add(id)
        return id


def id_of(line: str) -> str:
    """A line's first word."""
    return line.split(None, 1)[0]


def stranded(lines: Sequence[str], removed_ids: set[str]) -> set[int]:
    """The numbers of the lines that must go with some entities.

    Those are the lines that name something that goes, and the triggers of no other event.
    """
    naming = defaultdict(list)  # the lines that name each id
    triggers = {}  # of each event's line
    events = defaultdict(set)  # the lines that have each trigger
    for number, line in enumerate(lines):
        if fields := REFERRING_LINE.match(line):
            for target in targets_of(fields):
                naming[target].append(number)
            if trigger := trigger_of(fields):
                triggers[number] = trigger
                events[trigger].add(number)
    numbers = {id_of(line): number for number, line in enumerate(lines)}

    gone = set()
    waiting = [number for id in removed_ids for number in naming[id]]
    while waiting:
        number = waiting.pop()
        if number in gone:
            continue
        gone.add(number)
        waiting += naming[id_of(lines[number])]
        if trigger := triggers.get(number):
            events[trigger].discard(number)
            if not events[trigger] and trigger in numbers:
                waiting.append(numbers[trigger])
    return gone


def attribute_line(attribute: Attribute, target: str, ids: FreeIds) -> str | None:
    """The line that gives an entity an attribute, if brat can hold it."""
    if not _WORD.fullmatch(attribute.name) or not isinstance(attribute.value, str | int | float):
        return None
    head = f"\t{attribute.name} {target}"
    value = str(attribute.value)
    if attribute.kind == "note":
        return f"{ids.take('#')}{head}\t{value}" if _NOTE.fullmatch(value) else None
    if attribute.kind == "identifier" and _ENTRY.fullmatch(value):
        shown = attribute.value.shown if isinstance(attribute.value, Entry) else ""
        return f"{ids.take('N')}{head} {value}\t{shown}"
    if attribute.value is True:
        return ids.take("A") + head
    return f"{ids.take('A')}{head} {value}" if _VALUE.fullmatch(value) else None


def link_line(link: Link, entity_ids: Mapping[str | None, str], ids: FreeIds) -> str | None:
    """The line of a relation or an event, if brat can hold it. `entity_ids` renames its spans."""
    if not _ROLE.fullmatch(link.type):
        return None
    roles = [role for role, _ in link.arguments]
    targets = [entity_ids.get(id, id) for _, id in link.arguments]
    if link.kind == "relation" and not any(roles):
        return f"*\t{link.type} {' '.join(targets)}"
    if not all(map(_ROLE.fullmatch, roles)):
        return None
    arguments = [f"{role}:{target}" for role, target in zip(roles, targets, strict=True)]
    if link.kind == "relation":
        is_binary = len(arguments) == _RELATION_ARGUMENTS
        return f"{ids.take('R')}\t{link.type} {' '.join(arguments)}" if is_binary else None
    role, trigger = link.arguments[0]
    if role != TRIGGER_ROLE or trigger in entity_ids:  # which would be an entity no more
        return None
    return f"{ids.take(EVENT_MARK)}\t{link.type}:{trigger} {' '.join(arguments[1:])}"
