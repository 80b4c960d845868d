"""XML's character and entity references, resolved without opening any other file."""

from html.entities import html5

import numpy as np
from lxml import etree

from normalizer.formats.inline import wellformed
from normalizer.formats.inline.assembly import Cuts
from normalizer.formats.inline.lexer import LONGEST_NAME, NAME, Ranges
from normalizer.model import limits, utf8
from normalizer.model.arrays import Ints, distinct
from normalizer.model.findings import Fault
from normalizer.model.source import Source

_PREDEFINED = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'"}
_REFERENCE = NAME | utf8.one_of(b"#")


class _UnresolvedError(Exception):
    """Why an entity has no text, and the code of the finding."""


def find_references(
    source: Source, markup: list[Ranges], root_starts: Ints
) -> tuple[Cuts, list[Fault]]:
    """The references in the text, with a fault for each '&' that starts none."""
    data = source.data
    start = utf8.find(data, b"&")
    for ranges in markup:
        start = start[~ranges.hold(start)]
    end = utf8.skip(data, start + 1, _REFERENCE, LONGEST_NAME) + 1
    whole = (utf8.byte_at(data, end - 1) == ord(";")) & (end > start + 2) & (end <= len(data))
    message = "'&' starts no reference; XML reserves it."
    faults = [Fault("raw-ampersand", at, at + 1, message) for at in start[~whole].tolist()]
    start, end = start[whole], end[whole]
    code, names = utf8.intern(data, start + 1, end - 1)
    known = [_built_in(name) for name in names]
    values = [value or "" for value in known]

    # Any other entity has the value that its own file gives it.
    custom = np.flatnonzero(np.array([value is None for value in known], bool)[code])
    file = source.file_of(start[custom])
    for number in distinct(file).tolist():
        rows = custom[slice(*np.searchsorted(file, [number, number + 1]))]
        entities = _Entities(data[source.starts[number] : root_starts[number]].lstrip())
        used = code[rows]
        for name_code in distinct(used).tolist():
            uses = rows[used == name_code]
            try:
                value = entities.expand(names[name_code], len(uses))
            except _UnresolvedError as error:
                value = ""
                kind, message, hint = error.args
                faults += [Fault(kind, int(start[u]), int(end[u]), message, hint) for u in uses]
            code[uses] = len(values)
            values.append(value)
    return Cuts(start, end, code, values), faults


def _built_in(name: str) -> str | None:
    if not name.startswith("#"):
        return _PREDEFINED.get(name)
    try:
        character = chr(int(name[2:], 16) if name.startswith("#x") else int(name[1:]))
        return character.encode().decode()
    except (ValueError, OverflowError):
        return "\ufffd"  # the check of well-formedness reports it


class _Entities:
    """The general entities that one file's DOCTYPE declares."""

    def __init__(self, prolog: bytes) -> None:
        self._prolog = prolog
        self._budget = limits.ENTITY_EXPANSION_BYTES

    def expand(self, name: str, uses: int) -> str:
        value = self._value(name)
        self._budget -= uses * len(value.encode()) + len(self._prolog)
        if self._budget < 0:
            raise self._too_much()
        return value

    def _too_much(self) -> _UnresolvedError:
        message = f"Entities expand to more than {limits.ENTITY_EXPANSION_BYTES:,} bytes."
        return _UnresolvedError("limit-exceeded", message, "")

    def _value(self, name: str) -> str:
        if self._budget < 0:
            raise self._too_much()
        probe = self._prolog + f"<probe>&{name};</probe>".encode()
        parser = wellformed.parser(builds_tree=True, expands=False)
        try:
            root = etree.fromstring(probe, parser)
        except etree.XMLSyntaxError:
            root = None
        if any(entry.type_name == "ERR_RESOURCE_LIMIT" for entry in parser.error_log):
            raise self._too_much()
        info = None if root is None else root.getroottree().docinfo
        declared = info and info.internalDTD
        contents = {str(e.name): e.content for e in declared.iterentities()} if declared else {}
        if name not in contents:
            # Published DTDs take their names from the ISO sets, as HTML does; none is opened.
            if info and info.system_url and f"{name};" in html5:
                return html5[f"{name};"]
            hint = "Write the character itself, or write the '&' as &amp;."
            raise _UnresolvedError("unresolved-entity", f"&{name}; is not defined.", hint)
        if not _is_plain_text(name, contents):
            message = f"&{name}; is external or holds markup."
            raise _UnresolvedError("unresolved-entity", message, "")
        assert root is not None
        return str(root.xpath("string()"))


def _is_plain_text(name: str, contents: dict[str, str | None]) -> bool:
    """Whether an entity, and each that it refers to, is internal and holds no tags."""
    waiting, seen = [name], set()
    while waiting:
        name = waiting.pop()
        if name in seen or _built_in(name):
            continue
        seen.add(name)
        content = contents.get(name)
        if content is None or "<" in content:
            return False
        waiting += [part.partition(";")[0] for part in content.split("&")[1:]]
    return True
