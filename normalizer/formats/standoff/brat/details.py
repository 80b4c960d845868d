"""What brat says of an entity besides its range and label."""

import re
from collections.abc import Sequence
from functools import lru_cache
from operator import itemgetter
from typing import Literal, NamedTuple

from normalizer.model.details import Attribute, Details, Link

# A line that refers to others. Its mark, the first character of its id, gives its kind.
REFERRING_LINE = re.compile(r"(?P<mark>[REAMN#*])\S*[ \t]+(?P<type>\S+)(?P<arguments>[^\t]*)")
EVENT_MARK = "E"
_LINK_KINDS: dict[str, Literal["relation", "event"]] = {
    "R": "relation",
    "*": "relation",
    EVENT_MARK: "event",
}
_ATTRIBUTE_KINDS: dict[str, Literal["attribute", "identifier", "note"]] = {
    "A": "attribute",
    "M": "attribute",
    "N": "identifier",
    "#": "note",
}
KINDS: dict[str, str] = {**_LINK_KINDS, **_ATTRIBUTE_KINDS}
TRIGGER_ROLE = "trigger"
# BioNLP 2013 names the two arguments of a normalisation, which may stand in either order.
_TARGET_ROLE = "Annotation:"
_ENTRY_ROLE = "Referent:"
# After a coreference, BioNLP 2011 lists the proteins that its antecedent holds.
_LISTED_IDS = re.compile(r"\t\[(T\d+(?:, *T\d+)*)\]\s*")

ReferringLine = tuple[int, str]  # its start in the source, and its text


class EntityStub(NamedTuple):
    """What is kept of an entity that has more than an id. For any other, the id is the stub."""

    id: str
    referring_lines: Sequence[ReferringLine]


class Entry(str):
    """A database's entry, which carries along the name that brat shows for it."""

    shown = ""


def targets_of(fields: re.Match[str]) -> list[str]:
    """The ids that a referring line names, but for an event's trigger."""
    if fields["mark"] in _LINK_KINDS:
        return [id for _, id in _arguments(fields)]
    target, _ = _target_and_value(fields)
    return [target] if target else []


def trigger_of(fields: re.Match[str]) -> str | None:
    """The id of an event's trigger."""
    if fields["mark"] != EVENT_MARK:
        return None
    _, colon, trigger = fields["type"].rpartition(":")
    return trigger if colon else None


def content_of(fields: re.Match[str]) -> tuple[str, tuple[str, ...]]:
    """What a referring line says without any id, and the ids that it names, in a fixed order."""
    if fields["mark"] not in _LINK_KINDS:
        return repr(_attribute(fields)), tuple(targets_of(fields))
    link = _link(fields, 0)
    arguments = sorted(link.arguments, key=itemgetter(0))
    roles = [role for role, _ in arguments]
    return repr([link.kind, link.type, *roles]), tuple(id for _, id in arguments)


def _arguments(fields: re.Match[str]) -> list[tuple[str, str]]:
    """Each role of a relation or an event, with its id. An equivalence's roles are empty."""
    arguments = []
    for argument in fields["arguments"].split():
        role, _, target = argument.rpartition(":")
        arguments.append((role, target))
    if listed := _LISTED_IDS.fullmatch(fields.string, fields.end()):
        arguments += [("", id.strip()) for id in listed[1].split(",")]
    return arguments


def _target_and_value(fields: re.Match[str]) -> tuple[str, str]:
    """The id to which a normalisation, an attribute or a note belongs, and its other words."""
    words = fields["arguments"].split()
    if not words:
        return "", ""
    if words[0].startswith(_ENTRY_ROLE):
        words.reverse()
    target, *others = words
    value = " ".join(others)
    if target.startswith(_TARGET_ROLE):
        return target.removeprefix(_TARGET_ROLE), value.removeprefix(_ENTRY_ROLE)
    return target, value


def build_details(stub: str | EntityStub) -> Details:
    """An entity's details, from its stub."""
    if isinstance(stub, str):
        return _details_of_id(stub)
    attributes = []
    links = []
    for place, line in stub.referring_lines:
        fields = REFERRING_LINE.match(line)
        assert fields is not None
        if fields["mark"] in _LINK_KINDS:
            links.append(_link(fields, place))
        else:
            attributes.append(_attribute(fields))
    return Details(stub.id, attributes=tuple(attributes), links=tuple(links))


@lru_cache(maxsize=2**12)
def _details_of_id(id: str) -> Details:
    """Those of an entity that has nothing else. Most documents use the same few ids."""
    return Details(id)


def _link(fields: re.Match[str], place: int) -> Link:
    """A relation or an event."""
    link_type = fields["type"]
    arguments = _arguments(fields)
    if trigger := trigger_of(fields):
        link_type = link_type.removesuffix(f":{trigger}")
        arguments.insert(0, (TRIGGER_ROLE, trigger))
    return Link(_LINK_KINDS[fields["mark"]], place, link_type, tuple(arguments))


def _attribute(fields: re.Match[str]) -> Attribute:
    """The value is a note's text, a database's entry, or an attribute's: True for a mere flag."""
    kind = _ATTRIBUTE_KINDS[fields["mark"]]
    _, value = _target_and_value(fields)
    after_tab = fields.string[fields.end() + 1 :]
    if kind == "note":
        return Attribute(kind, fields["type"], after_tab or value)
    if kind == "identifier":
        entry = Entry(value)
        entry.shown = after_tab
        return Attribute(kind, fields["type"], entry)
    return Attribute(kind, fields["type"], value or True)
