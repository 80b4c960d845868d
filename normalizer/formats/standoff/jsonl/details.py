"""What a JSON record says of a span besides its range and label."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from normalizer.formats.standoff.countings import Range
from normalizer.formats.standoff.jsonl.records import annotation_key, narrowed, parse, span_keys
from normalizer.model.details import Attribute, Details, Link
from normalizer.model.source import Source

# Any other key of a span is an attribute.
OWN_SPAN_KEYS = frozenset(
    (
        "id",
        "label",
        "text",
        "start",
        "end",
        "start_offset",
        "end_offset",
        "token_start",
        "token_end",
    )
)
# For each role in a relation, the key that names its span.
_DOCCANO_ROLES = {"from": "from_id", "to": "to_id"}
_PRODIGY_ROLES = {"head": "head_span", "child": "child_span"}


class RecordDetails(NamedTuple):
    """The details of a record's spans, as listed, and how many of its relations name no span."""

    spans: list[Details]
    loose_relations: int


class DetailsReader:
    """Builds details by parsing a record again: keeping its values would fill the memory.

    The stub of a span that has nothing but an id is that id. For any other it is a pair: its
    record's line, and its number in that record.
    """

    def __init__(self, source: Source, chosen_key: str | None) -> None:
        self._source = source
        self._chosen_key = chosen_key
        self._records: dict[Range, RecordDetails] = {}  # those asked for so far, by line

    def build(self, stub: Any) -> Details:
        """A span's details, from its stub."""
        if not isinstance(stub, tuple):
            return Details(str(stub))
        line, number = stub
        details: Details = self.record_at(line).spans[number]
        return details

    def record_at(self, line: Range) -> RecordDetails:
        """The details in the record, with a text and spans, on a line of the source."""
        if line not in self._records:
            self._records[line] = self._read_record(line)
        return self._records[line]

    def _read_record(self, line: Range) -> RecordDetails:
        start, end = line
        record = narrowed(parse(self._source.data[start:end].decode()), self._chosen_key)
        key = annotation_key(record, is_tagged=False)
        spans = record[key] if key else []
        return _record_details(spans, relations_of(record), start)


def relations_of(record: dict[str, Any]) -> Sequence[Any]:
    """The relations that a record lists."""
    relations = record.get("relations")
    return relations if isinstance(relations, list) else ()


def repeats_offsets(relations: Sequence[Any]) -> bool:
    """Whether some relations are Prodigy's, which repeat the offsets of their spans."""
    return any(isinstance(relation, dict) and "head" in relation for relation in relations)


def _record_details(spans: list[Any], relations: Sequence[Any], line_start: int) -> RecordDetails:
    ids = [_id_of(span) for span in spans]
    numbers = _numbers_by_name(spans, ids, relations)
    links: dict[int, tuple[Link, ...]] = {}  # by the number of the span that holds them
    loose_relations = 0
    for position, relation in enumerate(relations):
        holders = set()
        arguments = []
        for role, name in _names_by_role(relation).items():
            number = numbers.get(name)
            if number is None:
                arguments.append((role, name))
                continue
            id = ids[number] or name  # a span without an id goes by its offsets
            ids[number] = id
            holders.add(number)
            arguments.append((role, id))
        if not holders:
            loose_relations += 1
            continue
        place = line_start + position  # on the record's line, and no other relation's
        link = Link("relation", place, _type_of(relation), tuple(arguments))
        for number in holders:
            links[number] = (*links.get(number, ()), link)
    details = [
        Details(ids[number], (), _attributes_of(span), links.get(number, ()))
        for number, span in enumerate(spans)
    ]
    return RecordDetails(details, loose_relations)


def _id_of(span: Any) -> str | None:
    id = span.get("id") if isinstance(span, dict) else None
    return None if id is None else str(id)


def _attributes_of(span: Any) -> tuple[Attribute, ...]:
    if not isinstance(span, dict):
        return ()
    attributes = []
    for key in span:
        if key not in OWN_SPAN_KEYS:
            attributes.append(Attribute("attribute", key, span[key]))
    return tuple(attributes)


def _type_of(relation: dict[str, Any]) -> str:
    return str(relation.get("type", relation.get("label", "")))


def _numbers_by_name(
    spans: list[Any], ids: list[str | None], relations: Sequence[Any]
) -> dict[str, int]:
    """The first span that goes by each name by which the relations may refer to one."""
    numbers: dict[str, int] = {}
    if not relations:
        return numbers
    for number, id in enumerate(ids):
        if id is not None:
            numbers.setdefault(id, number)
    if repeats_offsets(relations):
        for number, span in enumerate(spans):
            keys = span_keys(span)
            numbers.setdefault(_offsets_name(span[keys.start], span[keys.end]), number)
    return numbers


def _names_by_role(relation: Any) -> dict[str, str]:
    """How a relation names the span in each role: doccano's by id, Prodigy's by offsets."""
    if not isinstance(relation, dict):
        return {}
    names = {role: str(relation[key]) for role, key in _DOCCANO_ROLES.items() if key in relation}
    for role, key in _PRODIGY_ROLES.items():
        span = relation.get(key)
        if isinstance(span, dict):
            names[role] = _offsets_name(span.get("start"), span.get("end"))
    return names


def _offsets_name(start: object, end: object) -> str:
    return f"{start}-{end}"
