"""The lists and mappings in a result, as tables of flat records.

The declared types of the fields say where the tables are. A field's metadata may give the `keys`
of a mapping their names, and rename a `column`. What JSON leaves out is left out here too.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import Field, fields, is_dataclass
from functools import cache
from typing import Any, NamedTuple, get_args, get_origin

from normalizer.model.findings import Finding

Record = dict[str, Any]

_UNPREFIXED = {"counts", "place", "change"}  # the parts of these go by their own names


class Part(NamedTuple):
    """A field of a dataclass, as tables see it."""

    name: str
    column: str
    inner: type | None  # the dataclass that it is, may be, or is a collection of
    is_table: bool
    is_text: bool
    is_on_request: bool  # it is None unless it was asked for
    key_columns: Sequence[str]  # if it is a mapping


Path = tuple[Part, ...]  # from a result to one of its tables


@cache
def published_fields(kind: type) -> list[Field[Any]]:
    """A dataclass's fields, without those that have `{"json": False}` as their metadata."""
    return [field for field in fields(kind) if field.metadata.get("json", True)]


def table_paths(kind: type) -> Iterator[Path]:
    """The way to each table in a kind of record, also to those inside others."""
    for part in _parts_of(kind):
        if part.is_table:
            yield (part,)
        if part.inner:
            yield from ((part, *path) for path in table_paths(part.inner))


def records_at(holder: Any, path: Path) -> Iterator[Record]:
    """A table's rows. Those of a table inside another begin with what names the outer row."""
    part, rest = path[0], path[1:]
    content = getattr(holder, part.name)
    if not part.is_table:
        if content is not None:
            yield from records_at(content, rest)
        return
    for keys, item in _items(content, part.key_columns):
        if not rest:
            yield keys | flattened(item)
            continue
        names = keys | _names_of(item)
        for record in records_at(item, rest):
            outer = {}
            for key, name in names.items():
                clashes = record.get(key, name) != name
                outer[f"{part.name}_{key}" if clashes else key] = name
            yield outer | record


def flattened(item: Any) -> Record:
    """A record's values, with those of the records in it, but not its tables."""
    if not is_dataclass(item):
        return {"count" if isinstance(item, int) else "value": item}
    values = dict(_values(type(item), item))
    if isinstance(item, Finding):
        values |= {"severity": item.severity, "effects": len(item.effects)}
    return {"system": values["system"]} | values if "system" in values else values


def main_values(item: Any) -> Record:
    """A record's own values and its counts, without those that are undefined."""
    kind: type = type(item)
    prefixes = tuple(f"{part.name}_" for part in _parts_of(kind) if part.inner)
    own = {part.column for part in _parts_of(kind)}
    return {
        name: value
        for name, value in flattened(item).items()
        if value is not None and (name in own or not name.startswith(prefixes))
    }


def _values(kind: type, item: Any) -> Iterator[tuple[str, Any]]:
    """For an absent item, each value is None."""
    for part in _parts_of(kind):
        value = None if item is None else getattr(item, part.name)
        if part.is_table or (value is None and part.is_on_request):
            continue
        if part.inner:
            prefix = "" if part.name in _UNPREFIXED else f"{part.name}_"
            yield from ((prefix + name, own) for name, own in _values(part.inner, value))
        else:
            yield part.column, value


def _names_of(item: Any) -> Record:
    kind: type = type(item)
    return {part.column: getattr(item, part.name) for part in _parts_of(kind) if part.is_text}


def _items(content: Any, key_columns: Sequence[str]) -> Iterator[tuple[Record, Any]]:
    """Each item of a list, or each value of a mapping or of mappings in it, with its keys."""
    if not isinstance(content, Mapping):
        yield from (({}, item) for item in content)
        return
    column, *inner_columns = key_columns
    for key, value in content.items():
        inner = _items(value, inner_columns) if inner_columns else [({}, value)]
        yield from (({column: key} | keys, item) for keys, item in inner)


@cache
def _parts_of(kind: type) -> list[Part]:
    """A pair of numbers, such as where a snippet is marked, fits no cell."""
    parts = [(_part(field), get_origin(field.type)) for field in published_fields(kind)]
    return [part for part, origin in parts if part.is_table or origin is not tuple]


def _part(field: Field[Any]) -> Part:
    inner = _record_in(field.type)
    origin = get_origin(field.type)
    _, _, after_by = field.name.partition("by_")
    return Part(
        name=field.name,
        column=field.metadata.get("column", field.name),
        inner=inner,
        is_table=origin is dict or (origin in (list, tuple, Sequence) and inner is not None),
        is_text=field.type is str,
        is_on_request=field.default is None,
        key_columns=field.metadata.get("keys", [after_by or "kind"]),
    )


def _record_in(annotation: Any) -> type | None:
    if get_origin(annotation):
        return next(filter(None, map(_record_in, get_args(annotation))), None)
    return annotation if isinstance(annotation, type) and is_dataclass(annotation) else None
