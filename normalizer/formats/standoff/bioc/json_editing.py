"""Changing the records of BioC's JSON while every other byte stays."""

import json
from collections.abc import Iterable, Iterator, Sequence

from normalizer.formats.standoff.bioc.records import Amendment, Annotation, Kind, Relation, Unit
from normalizer.formats.standoff.countings import Range
from normalizer.formats.standoff.jsonl import jsonedit
from normalizer.formats.standoff.jsonl.jsonedit import Change, Member
from normalizer.model.splice import Edit


def amend(data: bytes, annotation: Annotation, amendment: Amendment) -> Iterator[Edit]:
    """The edits of the values that change in an annotation."""
    start, end = annotation.place
    text = data[start:end].decode()
    members = jsonedit.members(text, 0)
    changes = []
    if amendment.label:
        key, label = amendment.label
        infons = jsonedit.members(text, members["infons"].start) if _has_infons(members) else {}
        changes += jsonedit.assign(text, infons.get(key) or members[key], label)
    if amendment.mention is not None:
        changes += jsonedit.assign(text, members["text"], amendment.mention)
    if amendment.locations is not None:
        items = list(jsonedit.members(text, members["locations"].start).values())
        order = sorted(range(len(items)), key=lambda number: annotation.locations[number])
        for number, location in zip(order, amendment.locations, strict=False):
            changes += _moved(text, items[number], location)
        changes += jsonedit.remove(items, set(order[len(amendment.locations) :]))
    return _in_source(text, start, changes)


def _has_infons(members: dict[str | int, Member]) -> bool:
    return "infons" in members and bool(members["infons"].value)


def _moved(text: str, item: Member, location: Range) -> Iterator[Change]:
    """A number that the file spells as a string stays one."""
    start, end = location
    members = jsonedit.members(text, item.start)
    for key, number in (("offset", start), ("length", end - start)):
        is_string = isinstance(members[key].value, str)
        yield from jsonedit.assign(text, members[key], str(number) if is_string else number)


def exchange(
    data: bytes, unit: Unit, kind: Kind, removed: set[Range], added: Sequence[Annotation | Relation]
) -> Iterator[Edit]:
    """Remove those of a unit's records that lie at some places, and add others after the rest."""
    records = unit.records(kind)
    items = [Member(None, *record.place) for record in records]
    indices = {number for number, record in enumerate(records) if record.place in removed}
    for start, end, _ in jsonedit.remove(items, indices):
        yield start, end, b""
    if not added:
        return
    # With escapes, which suit a file in any encoding.
    new_items = ", ".join(json.dumps(_object(record)) for record in added)
    if items:
        comma = ", " if len(indices) < len(items) else ""
        yield items[-1].end, items[-1].end, (comma + new_items).encode()
        return
    start, end = unit.place
    text = data[start:end].decode()
    key = f"{kind}s"
    if empty := jsonedit.members(text, 0).get(key):
        yield from _in_source(text, start, [(empty.start, empty.end, f"[{new_items}]")])
    else:
        yield end - 1, end - 1, f', "{key}": [{new_items}]'.encode()


def _object(record: Annotation | Relation) -> dict[str, object]:
    common: dict[str, object] = {"id": record.id, "infons": dict(record.infons)}
    if isinstance(record, Relation):
        return common | {"nodes": [{"refid": own.refid, "role": own.role} for own in record.nodes]}
    locations = [{"offset": start, "length": end - start} for start, end in record.locations]
    return common | {"text": record.mention, "locations": locations}


def _in_source(text: str, text_start: int, changes: Iterable[Change]) -> Iterator[Edit]:
    """Changes to a text that starts somewhere in the source, as edits of its bytes."""
    for start, end, replacement in changes:
        first = text_start + len(text[:start].encode())
        yield first, first + len(text[start:end].encode()), replacement.encode()
