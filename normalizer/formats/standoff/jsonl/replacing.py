"""The edits that put wholly other spans, with their details, in place of a record's own."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from typing import Any, NamedTuple

from normalizer.formats.standoff.jsonl import jsonedit
from normalizer.formats.standoff.jsonl.details import (
    BY_ID,
    BY_NUMBER,
    BY_OFFSETS,
    Naming,
    Relation,
    RelationStyle,
    attributes_of,
    id_of,
    listed_relations,
    relations_of,
    tables_of,
)
from normalizer.formats.standoff.jsonl.entries import RELATION
from normalizer.formats.standoff.jsonl.layouts import Layout, Path, value_at
from normalizer.formats.standoff.jsonl.plans import has_list
from normalizer.formats.standoff.jsonl.records import Record
from normalizer.formats.standoff.jsonl.revising import number_if_possible, values_of
from normalizer.formats.standoff.origin import Revision
from normalizer.model.details import Link
from normalizer.model.splice import Edit


class Model(NamedTuple):
    """What new entries imitate."""

    layout: Layout
    key: str  # of their list, in a record that has none
    entry: Any  # None if there is none to imitate


class _Placed(NamedTuple):
    """A span in the new list."""

    span: Revision
    number: int
    entry: Any


class Replacement:
    """Writes one record's spans. What is no entity stays, as does an entry that is still right."""

    def __init__(self, record: Record, spans: Sequence[Revision], usual: Model) -> None:
        self._record = record
        self._model = own_model(record) or usual
        self._layout = self._model.layout
        self._old_relations = relations_of(record)
        self._links = list(dict.fromkeys(link for span in spans for link in span.details.links))
        self._style = self._relation_style()

        self._items: list[Any] = []
        self._by_id: dict[str | None, _Placed] = {}
        self._by_old_number: dict[int, _Placed] = {}
        self._list_entries(spans)

    def edits(self) -> Iterator[Edit]:
        """The changes to the record's list of entries, and to its relations."""
        relations = self._relations()
        if self._layout.within:
            yield from self._list_edits(self._items + relations)
            return
        yield from self._list_edits(self._items)
        yield from self._member_edits("relations", listed_relations(self._record.fields), relations)

    def _list_entries(self, spans: Sequence[Revision]) -> None:
        """Fill the new list: first what has a place in the old one, in that order."""
        record = self._record
        old_numbers = {
            (entry.start, entry.end, entry.label): entry.number
            for entry in reversed(record.listing.entries)
        }
        successors: dict[int, Revision] = {}
        added = []
        for span in spans:
            number = old_numbers.get((span.start, span.end, span.label))
            if number is None or number in successors:
                added.append(span)
            else:
                successors[number] = span
        others = record.listing.others
        for number, item in enumerate(record.items):
            if number in successors:
                self._by_old_number[number] = self._add(successors[number], item)
            elif number in others and others[number] != RELATION:
                self._items.append(item)
        for span in added:
            self._add(span, None)

    def _add(self, span: Revision, old: Any) -> _Placed:
        placed = _Placed(span, len(self._items), self._entry(span, old))
        self._items.append(placed.entry)
        self._by_id[span.details.id] = placed
        return placed

    def _entry(self, span: Revision, old: Any) -> Any:
        """A span's entry, made from the old one with its range and label, if there is one."""
        layout = self._layout
        model = old or self._model.entry or _blank_entry(layout)
        values = values_of(span, self._record, layout, model)
        attributes = {attribute.name: attribute.value for attribute in span.details.attributes}
        if layout.has_list_entries:
            further = [value for name, value in attributes.items() if name.isdigit()]
            return [values[layout.start], values[layout.end], values[layout.label], *further]

        if old is None:
            entry = self._new_entry(model, values)
        else:
            entry = deepcopy(old)
            _put(entry, layout.label, values[layout.label])
        old_attributes = {own.name: own.value for own in attributes_of(entry, layout)}
        for name, value in old_attributes.items():
            if name not in attributes or attributes[name] != value:
                for table in tables_of(entry, layout):
                    table.pop(name, None)
        kept = {own.name for own in attributes_of(entry, layout)} | layout.own_keys
        entry |= {name: value for name, value in attributes.items() if name not in kept}
        self._write_id(entry, span, model)
        return entry

    def _new_entry(self, model: dict[str, Any], values: dict[Path, object]) -> dict[str, Any]:
        """With its keys in the model's order."""
        layout = self._layout
        entry = {key: model.get(key, default) for key, default in layout.required.items()}
        for path, value in values.items():
            _put(entry, path, value)
        if layout.annotator in model:
            entry[layout.annotator] = model[layout.annotator]
        return {key: entry[key] for key in (*model, *entry) if key in entry}

    def _write_id(self, entry: dict[str, Any], span: Revision, model: dict[str, Any]) -> None:
        id = span.details.id
        # Where relations name spans in another way, a span's id may only stand for that name.
        is_only_a_name = bool(span.details.links) and self._style.naming is not Naming.ID
        if id is None or id == id_of(entry) or (is_only_a_name and "id" not in model):
            return
        entry["id"] = id if isinstance(model.get("id"), str) else number_if_possible(id)

    def _relation_style(self) -> RelationStyle:
        for relation in self._old_relations:
            if relation.style:
                return relation.style
        if not self._layout.counts_characters:
            return BY_NUMBER
        roles = {role for link in self._links for role, _ in link.arguments}
        return BY_OFFSETS if roles == BY_OFFSETS.keys.keys() else BY_ID

    def _relations(self) -> list[Any]:
        """The old relations that are still meant or that name no span, then the new ones."""
        wanted: dict[tuple[object, ...], list[list[_Placed]]] = {}
        for link in self._links:
            if ends := self._ends_of(link):
                wanted.setdefault((link.type, *(end.number for end in ends)), []).append(ends)
        relations = []
        for old in self._old_relations:
            if not old.entries:
                relations.append(old.value)
            elif alike := wanted.get(self._successor_of(old)):
                relations.append(self._with_ends(old.value, alike.pop(), old.style or self._style))
        ids = [value_at(old.value, ("id",)) for old in self._old_relations]
        last_id = max((id for id in ids if type(id) is int), default=None)
        for (type_name, *_), alike in wanted.items():
            for ends in alike:
                relation = self._with_ends({}, ends, self._style) | self._typed(str(type_name))
                if last_id is not None:
                    last_id += 1
                    relation = {"id": last_id} | relation
                relations.append(relation)
        return relations

    def _ends_of(self, link: Link) -> list[_Placed]:
        """The two spans of a relation; none for any other link, which JSON cannot hold."""
        ends = [self._by_id[id] for _, id in link.arguments if id in self._by_id]
        is_pair = len(ends) == len(link.arguments) == len(self._style.keys)
        return ends if link.kind == "relation" and is_pair else []

    def _successor_of(self, old: Relation) -> tuple[object, ...]:
        ends = [self._by_old_number.get(number) for number in old.entries.values()]
        return old.type, *(end and end.number for end in ends)

    def _with_ends(
        self, old: dict[str, Any], ends: Sequence[_Placed], style: RelationStyle
    ) -> dict[str, Any]:
        relation = dict(old)
        for (role, key), end in zip(style.keys.items(), ends, strict=True):
            if style.naming is Naming.ID:
                relation[key] = value_at(end.entry, ("id",))
            elif style.naming is Naming.NUMBER:
                relation[key] = end.number
            elif key not in old:
                relation |= self._prodigys_end(role, key, end.span)
        return relation

    def _prodigys_end(self, role: str, key: str, span: Revision) -> dict[str, Any]:
        named: dict[str, Any] = {"start": span.start, "end": span.end, "label": span.label}
        if not self._record.tokens:
            return {key: named}
        first, last = self._record.tokens_of(span.start, span.end)
        return {role: last, key: named | {"token_start": first, "token_end": last}}

    def _typed(self, name: str) -> dict[str, Any]:
        if self._layout.within:
            return {"type": "relation", "direction": "right", "labels": [name] if name else []}
        return {"label" if self._style is BY_OFFSETS else "type": name}

    def _list_edits(self, items: list[Any]) -> Iterator[Edit]:
        record = self._record
        path = record.plan.entries
        if items == record.items:
            return
        if has_list(record.plan):
            place = record.find(path)
            yield jsonedit.relist(record.data, place, record.items, items, escapes=record.escapes)
        elif self._layout.within and path:
            work = jsonedit.spelt({self._layout.within: items}, escapes=record.escapes)
            yield jsonedit.append(record.data, record.find(path), work)
        else:
            listed = [{self._layout.within: items}] if self._layout.within else items
            yield from self._member_edits(self._model.key, (), listed)

    def _member_edits(self, key: str, old: Sequence[Any], new: list[Any]) -> Iterator[Edit]:
        """Give one of the record's keys a list, in place of a list, of null or of nothing."""
        record = self._record
        if new == list(old):
            return
        spelt = jsonedit.spelt(new, escapes=record.escapes)
        if old:
            yield jsonedit.relist(record.data, record.find([key]), old, new, escapes=record.escapes)
        elif key not in record.fields:
            member = jsonedit.spelt(key, escapes=record.escapes) + b": " + spelt
            yield jsonedit.append(record.data, record.fields_place, member)
        elif not record.fields[key]:
            start, end = record.find([key])
            yield start, end, spelt


class Addition(Replacement):
    """Gives a record more spans. All of its entries and relations stay as they are."""

    def edits(self) -> Iterator[Edit]:
        """The changes to the record's list of entries."""
        record = self._record
        if not record.items:
            yield from self._list_edits(self._items)
            return
        place = record.find(record.plan.entries)
        yield jsonedit.extend(record.data, place, self._items, escapes=record.escapes)

    def _list_entries(self, spans: Sequence[Revision]) -> None:
        for span in spans:
            self._add(span, None)


def own_model(record: Record) -> Model | None:
    """A record's first entity, or else whatever its list has first."""
    numbers = [entry.number for entry in record.listing.entries]
    if not numbers and (not record.items or record.layout.has_other_entries):
        return None
    return Model(record.layout, str(record.plan.entries[0]), record.items[min(numbers, default=0)])


def _blank_entry(layout: Layout) -> dict[str, Any]:
    """An entry with all the keys that a layout's tool writes."""
    entry: dict[str, Any] = {}
    if layout.has_list_entries:
        return entry
    for path in (layout.start, layout.end, layout.label):
        _put(entry, path, None)
    if layout.mention and (layout.has_label_lists or layout.has_loose_mentions):
        _put(entry, layout.mention, "")
    return entry | dict.fromkeys(["token_start", "token_end"])


def _put(entry: dict[Any, Any], path: Path, value: object) -> None:
    *outer, last = path
    for key in outer:
        entry = entry.setdefault(key, {})
    entry[last] = value
