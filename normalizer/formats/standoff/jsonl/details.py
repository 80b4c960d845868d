"""What a JSON record says of a span besides its range and label."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from normalizer.formats.standoff.collector import Range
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
        self._last_read: tuple[Range, RecordDetails] | None = None

    def build(self, stub: Any) -> Details:
        """A span's details, from its stub."""
        if not isinstance(stub, tuple):
            return Details(str(stub))
        line, number = stub
        details: Details = self.record_at(line).spans[number]
        return details

    def record_at(self, line: Range) -> RecordDetails:
        """The details in the record, with a text and spans, on a line of the source."""
        if self._last_read is not None:  # a record's spans are asked for one after another
            last_line, details = self._last_read
            if line == last_line:
                return details
        start, end = line
        record = narrowed(parse(self._source.data[start:end].decode()), self._chosen_key)
        key = annotation_key(record, is_tagged=False)
        spans = record[key] if key else []
        details = _record_details(spans, relations_of(record), start)
        self._last_read = line, details
        return details


def relations_of(record: dict[str, Any]) -> Sequence[Any]:
    """The relations that a record lists."""
    relations = record.get("relations")
    return relations if isinstance(relations, list) else ()


def repeats_offsets(relations: Sequence[Any]) -> bool:
    """Whether some relations are Prodigy's, which repeat the offsets of their spans."""
    return any(isinstance(relation, dict) and "head" in relation for relation in relations)


def _record_details(spans: list[Any], relations: Sequence[Any], line_start: int) -> RecordDetails:
    details = [_own_details(span) for span in spans]
    if not relations:
        return RecordDetails(details, 0)
    numbers = _numbers_by_name(spans, details)
    loose_relations = 0
    for position, relation in enumerate(relations):
        names = _names_by_role(relation)
        holders = {numbers[name]: name for name in names.values() if name in numbers}
        if not holders:
            loose_relations += 1
            continue
        for number, name in holders.items():
            if details[number].id is None:  # it goes by its offsets
                details[number] = details[number]._replace(id=name)
        arguments = tuple(
            (role, str(details[numbers[name]].id) if name in numbers else name)
            for role, name in names.items()
        )
        link = Link(
            kind="relation",
            place=line_start + position,  # on the record's line, and no other relation's
            type=str(relation.get("type", relation.get("label", ""))),
            arguments=arguments,
        )
        for number in holders:
            details[number] = details[number]._replace(links=(*details[number].links, link))
    return RecordDetails(details, loose_relations)


def _own_details(span: Any) -> Details:
    """A span's id and attributes."""
    if not isinstance(span, dict):
        return Details()
    id = span.get("id")
    attributes = [
        Attribute("attribute", key, value)
        for key, value in span.items()
        if key not in OWN_SPAN_KEYS
    ]
    return Details(id=None if id is None else str(id), attributes=tuple(attributes))


def _numbers_by_name(spans: list[Any], details: list[Details]) -> dict[str, int]:
    """The first span that has each id, and the first that has each pair of offsets."""
    numbers: dict[str, int] = {}
    for number, (span, own) in enumerate(zip(spans, details, strict=True)):
        if own.id is not None:
            numbers.setdefault(own.id, number)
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
