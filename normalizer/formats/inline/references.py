"""XML's character and entity references, resolved without opening any other file."""

import re
from collections.abc import Mapping, Sequence
from html.entities import html5
from typing import NamedTuple

import numpy as np
from lxml import etree

from normalizer.formats.inline import libxml, wellformed
from normalizer.formats.inline.concatenation import XmlDocuments
from normalizer.formats.inline.doctype import parse_with_dtd, with_dtd_at_hand
from normalizer.formats.inline.lexer import LONGEST_NAME, NAME, Ranges
from normalizer.formats.inline.schema_files import SchemaFiles
from normalizer.formats.inline.stripping import Cuts
from normalizer.model import limits, utf8
from normalizer.model.arrays import Ints, distinct
from normalizer.model.findings import Fault
from normalizer.model.source import Source

_PREDEFINED = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'"}
_IN_NAME = NAME | utf8.one_of(b"#")
_MAY_OVERRIDE = re.compile(rb"""%|<!ENTITY\s+\S+\s+["']""")  # in an internal subset


class _DtdEntity(NamedTuple):
    address: str  # of the DTD
    name: str


class _UnresolvedError(Exception):
    """Why an entity has no text, in the terms of a finding."""

    def __init__(self, code: str, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.hint = hint


def find_references(
    source: Source,
    markup: Sequence[Ranges],
    documents: XmlDocuments,
    root_starts: Ints,
    schema: SchemaFiles | None,
) -> tuple[Cuts, list[Fault]]:
    """The references outside some markup, with a fault for each '&' that starts none."""
    data = source.data
    ampersands = utf8.find(data, b"&")
    for ranges in markup:
        ampersands = ampersands[~ranges.hold(ampersands)]
    name_ends = utf8.skip(data, ampersands + 1, _IN_NAME, LONGEST_NAME)
    has_name = name_ends > ampersands + 1
    has_semicolon = (utf8.byte_at(data, name_ends) == ord(";")) & (name_ends < len(data))
    is_reference = has_name & has_semicolon
    message = "'&' starts no reference; XML reserves it."
    raw = ampersands[~is_reference].tolist()
    faults = [Fault("raw-ampersand", at, at + 1, message) for at in raw]

    references = Ranges(ampersands[is_reference], name_ends[is_reference] + 1)
    cuts, unresolved = _resolved(source, references, documents, root_starts, schema)
    return cuts, faults + unresolved


def _resolved(
    source: Source,
    references: Ranges,
    documents: XmlDocuments,
    root_starts: Ints,
    schema: SchemaFiles | None,
) -> tuple[Cuts, list[Fault]]:
    """What each reference stands for. One that is not built in has its own document's value."""
    name, names = utf8.intern(source.data, references.start + 1, references.end - 1)
    built_in = [_built_in(own) for own in names]
    values = [value or "" for value in built_in]
    code = name.copy()
    faults = []
    dtd_values: dict[_DtdEntity, str] = {}

    custom = np.flatnonzero(np.array([value is None for value in built_in], bool)[name])
    owners = documents.document_of(references.start[custom])
    for document in distinct(owners).tolist():
        first, stop = np.searchsorted(owners, [document, document + 1])
        rows = custom[first:stop]
        prolog = source.data[documents.starts[document] : root_starts[document]]
        entities = _Entities(prolog.lstrip(), schema, dtd_values)
        own_names = name[rows]
        for name_code in distinct(own_names).tolist():
            uses = rows[own_names == name_code]
            code[uses] = len(values)
            try:
                values.append(entities.expand(names[name_code], len(uses)))
            except _UnresolvedError as error:
                values.append("")
                for use in uses.tolist():
                    extent = int(references.start[use]), int(references.end[use])
                    faults.append(Fault(error.code, *extent, error.message, error.hint))
    return Cuts(references.start, references.end, code, values), faults


def _built_in(name: str) -> str | None:
    """The character for a number, or for one of the five names that XML defines."""
    if not name.startswith("#"):
        return _PREDEFINED.get(name)
    try:
        number = int(name[2:], 16) if name.startswith("#x") else int(name[1:])
        character = chr(number)
        character.encode()  # fails for a surrogate
    except (ValueError, OverflowError):
        return "\ufffd"  # the check of well-formedness reports it
    return character


class _Entities:
    """The general entities that one document's DOCTYPE declares, or its DTD if that is at hand.

    `dtd_values` is shared between documents, as a large DTD takes 10 ms to parse.
    """

    def __init__(
        self, prolog: bytes, schema: SchemaFiles | None, dtd_values: dict[_DtdEntity, str]
    ) -> None:
        self._prolog = prolog
        self._schema = schema
        self._doctype = with_dtd_at_hand(prolog + b"<probe/>", schema)
        self._dtd_values = dtd_values
        self._budget = limits.ENTITY_EXPANSION_BYTES

    def expand(self, name: str, uses: int) -> str:
        """An entity's text. All its uses, and parsing the prolog again, count against the limit."""
        self._require_budget()
        value = self._shared_value(name)
        self._budget -= uses * len(value.encode()) + len(self._prolog)
        self._require_budget()
        return value

    def _require_budget(self) -> None:
        if self._budget < 0:
            raise _too_much()

    def _shared_value(self, name: str) -> str:
        doctype = self._doctype
        if (
            doctype is None
            or _MAY_OVERRIDE.search(doctype.subset)
            or name.encode() in doctype.subset
        ):
            return self._value(name)
        entity = _DtdEntity(doctype.address, name)
        if entity not in self._dtd_values:
            self._dtd_values[entity] = self._value(name)
        return self._dtd_values[entity]

    def _value(self, name: str) -> str:
        probe = self._probe(name)
        if probe is None:
            raise _undefined(name)
        doctype = probe.getroottree().docinfo
        subsets = [doctype.externalDTD, doctype.internalDTD]  # the later one wins
        declared = [entity for subset in subsets if subset for entity in subset.iterentities()]
        contents = {str(entity.name): entity.content for entity in declared}
        if name not in contents:
            # Published DTDs take their names from the ISO sets, as HTML does.
            if doctype.system_url and f"{name};" in html5:
                return html5[f"{name};"]
            raise _undefined(name)
        if not _is_plain_text(name, contents):
            raise _UnresolvedError("unresolved-entity", f"&{name}; is external or holds markup.")
        return str(probe.xpath("string()"))

    def _probe(self, name: str) -> etree._Element | None:
        """A document of the prolog and one reference, for libxml2 to expand."""
        body = f"<probe>&{name};</probe>".encode()
        if self._doctype:
            root, errors, _ = parse_with_dtd(self._doctype, body, self._schema, validates=False)
        else:
            parser = wellformed.parser(builds_tree=True, expands=False)
            try:
                root = libxml.parse(self._prolog + body, parser)
            except etree.XMLSyntaxError:
                root = None
            errors = list(parser.error_log)
        if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in errors):
            raise _too_much()
        return root


def _too_much() -> _UnresolvedError:
    message = f"Entities expand to more than {limits.ENTITY_EXPANSION_BYTES:,} bytes."
    return _UnresolvedError("limit-exceeded", message)


def _undefined(name: str) -> _UnresolvedError:
    hint = "Write the character itself, or write the '&' as &amp;."
    return _UnresolvedError("unresolved-entity", f"&{name}; is not defined.", hint)


def _is_plain_text(name: str, contents: Mapping[str, str | None]) -> bool:
    """Whether an entity, and each that it refers to, is internal and holds no tags."""
    waiting = [name]
    seen = set()
    while waiting:
        name = waiting.pop()
        if name in seen or _built_in(name):
            continue
        seen.add(name)
        content = contents.get(name)
        if content is None or "<" in content:
            return False
        after_ampersands = content.split("&")[1:]
        waiting += [part.partition(";")[0] for part in after_ampersands]
    return True
