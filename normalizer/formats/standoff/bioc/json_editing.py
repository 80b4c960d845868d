"""Changing the records of BioC's JSON while every other byte stays."""

import json
from collections.abc import Iterator, Sequence

from normalizer.formats.standoff.bioc.records import Amendment, Annotation, Kind, Relation, Unit
from normalizer.formats.standoff.countings import Range
from normalizer.formats.standoff.jsonl import jsonedit
from normalizer.model.splice import Edit


def amend(data: bytes, annotation: Annotation, amendment: Amendment) -> Iterator[Edit]:
    """The edits of the values that change in an annotation."""
    members = jsonedit.members(data, annotation.place)
    escapes = data[slice(*annotation.place)].isascii()
    if amendment.label:
        key, label = amendment.label
        has_infons = "infons" in members and _value_at(data, members["infons"])
        infons = jsonedit.members(data, members["infons"]) if has_infons else {}
        yield from _assigned(data, infons.get(key) or members[key], label, escapes=escapes)
    if amendment.mention is not None:
        yield from _assigned(data, members["text"], amendment.mention, escapes=escapes)
    if amendment.locations is not None:
        items = list(jsonedit.members(data, members["locations"]).values())
        order = sorted(range(len(items)), key=lambda number: annotation.locations[number])
        for number, location in zip(order, amendment.locations, strict=False):
            yield from _moved(data, items[number], location)
        yield from jsonedit.remove(items, order[len(amendment.locations) :])


def _moved(data: bytes, item: Range, location: Range) -> Iterator[Edit]:
    """A number that the file spells as a string stays one."""
    start, end = location
    members = jsonedit.members(data, item)
    for key, number in (("offset", start), ("length", end - start)):
        is_string = isinstance(_value_at(data, members[key]), str)
        yield from _assigned(data, members[key], str(number) if is_string else number)


def _assigned(data: bytes, place: Range, value: object, *, escapes: bool = True) -> Iterator[Edit]:
    if _value_at(data, place) != value:
        yield *place, jsonedit.spelt(value, escapes=escapes)


def _value_at(data: bytes, place: Range) -> object:
    return json.loads(data[slice(*place)])


def exchange(
    data: bytes, unit: Unit, kind: Kind, removed: set[Range], added: Sequence[Annotation | Relation]
) -> Iterator[Edit]:
    """Remove those of a unit's records that lie at some places, and add others after the rest."""
    records = unit.records(kind)
    items = [record.place for record in records]
    indices = {number for number, place in enumerate(items) if place in removed}
    if indices:
        yield from jsonedit.remove(items, indices)
    if not added:
        return
    # With escapes, which suit a file in any encoding.
    new_items = ", ".join(json.dumps(_object(record)) for record in added)
    key = f"{kind}s"
    if items:
        _, last_end = items[-1]
        comma = ", " if len(indices) < len(items) else ""
        yield last_end, last_end, (comma + new_items).encode()
    elif empty := jsonedit.members(data, unit.place).get(key):
        yield *empty, f"[{new_items}]".encode()
    else:
        yield jsonedit.append(data, unit.place, f'"{key}": [{new_items}]'.encode())


def _object(record: Annotation | Relation) -> dict[str, object]:
    common: dict[str, object] = {"id": record.id, "infons": dict(record.infons)}
    if isinstance(record, Relation):
        return common | {"nodes": [{"refid": own.refid, "role": own.role} for own in record.nodes]}
    locations = [{"offset": start, "length": end - start} for start, end in record.locations]
    return common | {"text": record.mention, "locations": locations}
