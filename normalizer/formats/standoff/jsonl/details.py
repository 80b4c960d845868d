"""What a JSON record says of a span besides its range and label."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

from normalizer.formats.standoff.jsonl.entries import RELATION
from normalizer.formats.standoff.jsonl.layouts import Layout, value_at
from normalizer.formats.standoff.jsonl.plans import Fields
from normalizer.formats.standoff.jsonl.records import Record, Records
from normalizer.model.details import Attribute, Details, Link


class Naming(Enum):
    """How a relation names a span."""

    ID = auto()
    OFFSETS = auto()
    NUMBER = auto()  # of its entry in the list


class RelationStyle(NamedTuple):
    """How one tool writes a relation."""

    keys: Mapping[str, str]  # for each role, the key that names its span
    naming: Naming


BY_ID = RelationStyle({"from": "from_id", "to": "to_id"}, Naming.ID)  # doccano, Label Studio
BY_OFFSETS = RelationStyle({"head": "head_span", "child": "child_span"}, Naming.OFFSETS)  # Prodigy
BY_NUMBER = RelationStyle({"head": "head", "tail": "tail"}, Naming.NUMBER)  # SpERT


class Relation(NamedTuple):
    """A relation as a record lists it, and the number of the entry in each role that has one."""

    value: Any
    style: RelationStyle | None
    entries: dict[str, int]

    @property
    def type(self) -> str:
        """What kind of relation it is."""
        if self.value.get("type") == "relation":  # Label Studio's
            return str(value_at(self.value, ("labels", 0)) or "")
        return str(self.value.get("type", self.value.get("label", "")))


class DetailsReader:
    """Builds details from stubs.

    The stub of a span that has nothing but an id is that id. For any other it is a pair: where
    its record starts, and the number of its entry.
    """

    records: Records  # given once all are read

    def __init__(self) -> None:
        self._details: dict[int, dict[int, Details]] = {}  # of the records asked for so far

    def build(self, stub: Any) -> Details:
        """A span's details."""
        if not isinstance(stub, tuple):
            return Details(str(stub))
        start, number = stub
        if start not in self._details:
            self._details[start] = _details_by_entry(self.records[self.records.document_at(start)])
        return self._details[start][number]


def listed_relations(fields: Fields) -> Sequence[Any]:
    """The relations that a record lists under a key of their own."""
    relations = fields.get("relations")
    return relations if isinstance(relations, list) else ()


def style_of(relation: Any) -> RelationStyle | None:
    """The style that a relation's keys show, if any."""
    if isinstance(relation, dict):
        for style in (BY_ID, BY_OFFSETS, BY_NUMBER):
            if all(key in relation for key in style.keys.values()):
                return style
    return None


def relations_of(record: Record) -> list[Relation]:
    """A record's relations: those among its entries, then those under their own key."""
    others = record.listing.others
    values = [record.items[number] for number in others if others[number] == RELATION]
    values += listed_relations(record.fields)
    numbers: dict[tuple[Naming, str], int] = {}
    for entry in record.listing.entries if values else ():
        numbers[Naming.NUMBER, str(entry.number)] = entry.number
        numbers.setdefault((Naming.OFFSETS, f"{entry.start}-{entry.end}"), entry.number)
        if (id := id_of(record.items[entry.number])) is not None:
            numbers.setdefault((Naming.ID, id), entry.number)
    relations = []
    for value in values:
        style = style_of(value)
        entries = {}
        for role, name in _names(value, style).items():
            if style and (style.naming, name) in numbers:
                entries[role] = numbers[style.naming, name]
        relations.append(Relation(value, style, entries))
    return relations


def _names(relation: Any, style: RelationStyle | None) -> dict[str, str]:
    """How a relation names the span in each role."""
    if style is None:
        return {}
    if style.naming is not Naming.OFFSETS:
        return {role: str(relation[key]) for role, key in style.keys.items()}
    return {
        role: f"{value_at(relation, (key, 'start'))}-{value_at(relation, (key, 'end'))}"
        for role, key in style.keys.items()
    }


def _details_by_entry(record: Record) -> dict[int, Details]:
    items = record.items
    layout = record.layout
    if not (layout.has_other_entries or listed_relations(record.fields)):  # it has no links
        each = (Details(id_of(item), (), attributes_of(item, layout)) for item in items)
        return dict(enumerate(each))
    ids = {entry.number: id_of(items[entry.number]) for entry in record.listing.entries}
    links: dict[int, list[Link]] = defaultdict(list)
    record_start, _ = record.place
    # Each relation gets a place within its record that is no other's.
    for place, relation in enumerate(relations_of(record), record_start):
        if not relation.entries:
            continue
        names = _names(relation.value, relation.style)
        for role, number in relation.entries.items():
            ids[number] = names[role] = ids[number] or names[role]  # as good a name as an id
        link = Link("relation", place, relation.type, tuple(names.items()))
        for number in set(relation.entries.values()):
            links[number].append(link)
    return {
        number: Details(id, (), attributes_of(items[number], layout), tuple(links[number]))
        for number, id in ids.items()
    }


def id_of(item: Any) -> str | None:
    """An entry's id, if it has one."""
    id = item.get("id") if isinstance(item, dict) else None
    return None if id is None else str(id)


def attributes_of(item: Any, layout: Layout) -> tuple[Attribute, ...]:
    """An entry's other keys. The further items of a list go by their numbers, from 1."""
    own_keys = layout.own_keys
    if isinstance(item, list):
        values = {str(index + 1): own for index, own in enumerate(item) if index not in own_keys}
    elif len(layout.start) == 1:
        values = item
    else:
        values = {key: own for table in tables_of(item, layout) for key, own in table.items()}
    if layout.has_other_entries:  # its tool writes every key, whether it is used or not
        values = {key: own for key, own in values.items() if own not in (None, {})}
    names = [key for key in values if key not in own_keys]
    return tuple([Attribute("attribute", name, values[name]) for name in names])


def tables_of(item: dict[str, Any], layout: Layout) -> list[dict[str, Any]]:
    """An entry, and the object within it that has the offsets, if they are in one."""
    return [item, item[str(layout.start[0])]] if len(layout.start) > 1 else [item]
