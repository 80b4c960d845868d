"""What brat says of an entity besides its range and label."""

import re
from collections.abc import Sequence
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
_TARGET = re.compile(r"(?<![^\s:])[TER]\d+(?!\S)")

ReferringLine = tuple[int, str]  # its start in the source, and its text


class EntityStub(NamedTuple):
    """What is kept of an entity that has more than an id. For any other, the id is the stub."""

    id: str
    referring_lines: Sequence[ReferringLine]


def targets_of(mark: str, arguments: str) -> list[str]:
    """The ids that a referring line names in its arguments."""
    if mark in _LINK_KINDS:
        return _TARGET.findall(arguments)
    # Of a normalisation, an attribute or a note, only the first argument is an id.
    words = arguments.split(None, 1)
    return _TARGET.findall(words[0]) if words else []


def build_details(stub: str | EntityStub) -> Details:
    """An entity's details, from its stub."""
    if isinstance(stub, str):
        return Details(stub)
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


def _link(fields: re.Match[str], place: int) -> Link:
    """A relation or an event. An equivalence's roles are empty; a trigger's is `trigger`."""
    mark, link_type, stated_arguments = fields.groups()
    arguments = []
    if mark == EVENT_MARK and ":" in link_type:
        link_type, _, trigger = link_type.rpartition(":")
        arguments.append(("trigger", trigger))
    for argument in stated_arguments.split():
        role, _, target = argument.rpartition(":")
        arguments.append((role, target))
    return Link(kind=_LINK_KINDS[mark], place=place, type=link_type, arguments=tuple(arguments))


def _attribute(fields: re.Match[str]) -> Attribute:
    """The value is a note's text, a database's entry, or an attribute's: True for a mere flag."""
    kind = _ATTRIBUTE_KINDS[fields["mark"]]
    _target, *words = fields["arguments"].split()
    value = " ".join(words)
    if kind == "note":
        after_tab = fields.string[fields.end() + 1 :]
        return Attribute(kind, fields["type"], after_tab or value)
    if kind == "attribute" and not value:
        return Attribute(kind, fields["type"], True)
    return Attribute(kind, fields["type"], value)
