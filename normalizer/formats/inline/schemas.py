"""Validating XML against a DTD, an XSD or a RELAX NG schema that the user or the task names."""

import os
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
from lxml import etree

from normalizer.formats.inline import wellformed
from normalizer.formats.inline.dtd import dtd_errors, is_large_and_valid
from normalizer.formats.inline.lexer import CLOSE, lex
from normalizer.model.errors import AnnonormError
from normalizer.model.findings import Fault
from normalizer.model.source import Source

Validator = etree.DTD | etree.XMLSchema | etree.RelaxNG
_XSI = "{http://www.w3.org/2001/XMLSchema-instance}"
_STEP = re.compile(r"([^/\[]+)(?:\[(\d+)\])?")


def load_schema(path: str) -> Validator:
    try:
        suffix = os.path.splitext(path)[1].lower()
        if suffix == ".xsd":
            return etree.XMLSchema(file=path)
        if suffix == ".rng":
            return etree.RelaxNG(file=path)
        if suffix == ".dtd":
            return etree.DTD(path)
    except (etree.LxmlError, OSError) as error:
        raise AnnonormError(f"{path} cannot be read as a schema: {error}") from error
    raise AnnonormError(f"{path}: a schema's name must end in .dtd, .xsd or .rng.")


def newly_invalid(source: Source, contents: Mapping[int, bytes], schema: str | None) -> list[Fault]:
    """A fault for each changed file that was valid, and would be so no more."""
    files, schemas = [source.files[file] for file in contents], Schemas(schema)
    changed = [
        own.decode(f.encoding).encode() for f, own in zip(files, contents.values(), strict=True)
    ]

    def invalid(versions: list[bytes]) -> dict[int, str]:
        version = Source.of(files, versions)
        faults = [f for f in schemas.faults(version) if f.code == "schema-violation"]
        return {int(version.file_of(np.array(fault.start))): fault.message for fault in faults}

    after = invalid(changed)
    before = invalid(list(map(source.content, contents))) if after else {}
    starts = source.starts[list(contents)].tolist()
    return [
        Fault("not-rewritable", starts[i], starts[i], f"It would break its schema: {message}")
        for i, message in after.items()
        if i not in before
    ]


class Violation(NamedTuple):
    element: etree._Element | None
    message: str


class Schemas:
    """One schema for every file, or a folder in which each file's DOCTYPE picks one by name."""

    def __init__(self, location: str | None) -> None:
        self._location = location
        self._folder = set(os.listdir(location)) if location and os.path.isdir(location) else None
        self._dtd = location if location and location.lower().endswith(".dtd") else None
        self._loaded: dict[str, Validator] = {}

    def faults(self, source: Source) -> list[Fault]:
        """Of no worth for a file that is not well-formed."""
        return list(self._faults(source))

    def _faults(self, source: Source) -> Iterator[Fault]:
        parser = wellformed.parser(builds_tree=True)
        for first, end in source.extents():
            start = wellformed.document_start(source, first, end)
            if self._location is None and source.data.find(b"<!DOCTYPE", start, end) < 0:
                continue
            content = source.data[start:end]
            if self._dtd and is_large_and_valid(content, self._dtd):
                continue
            try:
                root = etree.fromstring(content, parser)
            except etree.XMLSyntaxError:
                continue
            if root is None or _is_broken(parser):
                continue
            wanted = _schema_named_by(root)
            schema = self._schema(root, wanted)
            if schema is not None:
                yield from _located(root, list(_violations(root, schema)), content, start)
            elif wanted or self._folder is not None:
                reason = f"{wanted} is not at hand" if wanted else "it names no schema"
                at = start + max(content.find(b"<!DOCTYPE"), 0)
                yield Fault("schema-missing", at, at, f"Not validated: {reason}.")

    def _schema(self, root: etree._Element, wanted: str) -> Validator | None:
        path = self._location
        if path is None:
            internal = root.getroottree().docinfo.internalDTD
            return internal if not wanted and internal is not None and internal.elements() else None
        if self._folder is not None:
            if wanted not in self._folder:
                return None
            path = os.path.join(path, wanted)
        if path not in self._loaded:
            self._loaded[path] = load_schema(path)
        return self._loaded[path]


def _is_broken(parser: etree.XMLParser) -> bool:
    """Entities that only the unread DTD defines do not count, nor do faults of validity."""
    errors = parser.error_log.filter_from_errors()
    return any("UNDECLARED_ENTITY" not in e.type_name and e.domain_name != "VALID" for e in errors)


def _schema_named_by(root: etree._Element) -> str:
    """Only the last part of the address is used: a file cannot lead to any other folder."""
    hints = root.get(f"{_XSI}noNamespaceSchemaLocation") or root.get(f"{_XSI}schemaLocation") or ""
    address = root.getroottree().docinfo.system_url or "".join(hints.split()[-1:])
    return re.split(r"[/\\]", address)[-1]


def _violations(root: etree._Element, schema: Validator) -> Iterator[Violation]:
    if isinstance(schema, etree.DTD):
        doctype = root.getroottree().docinfo.internalDTD
        name = _name(root)
        if doctype is not None and doctype.name != name:
            yield Violation(root, f"The root is <{name}>, but the DOCTYPE says <{doctype.name}>")
        errors = dtd_errors(root, schema, _errors)
    else:
        errors = _errors(root, schema)
    yield from map(Violation._make, errors)


def _errors(root: etree._Element, schema: Validator) -> list[tuple[etree._Element | None, str]]:
    try:
        if schema.validate(root):
            return []
    except etree.LxmlError as error:
        return [(root, f"The file cannot be validated: {error}")]
    children: dict[tuple[etree._Element, str], list[etree._Element]] = {}
    return [(_element_at(root, e.path or "", children), e.message) for e in schema.error_log]


def _name(element: etree._Element) -> str:
    local = etree.QName(element).localname
    return f"{element.prefix}:{local}" if element.prefix else local


def _element_at(
    root: etree._Element,
    path: str,
    children: dict[tuple[etree._Element, str], list[etree._Element]],
) -> etree._Element | None:
    """Follow libxml2's path for an error: its line numbers fail past 65,535, and lack a column."""
    element = root
    for name, number in _STEP.findall(path)[1:]:
        if (element, name) not in children:
            found = [child for child in element.iterchildren("*") if name in ("*", _name(child))]
            children[element, name] = found
        if int(number or 1) > len(children[element, name]):
            break
        element = children[element, name][int(number or 1) - 1]
    return element if path else None


def _located(
    root: etree._Element, violations: list[Violation], content: bytes, start: int
) -> Iterator[Fault]:
    if not violations:
        return
    tags = lex(Source.of([], [content])).tags
    openings = np.flatnonzero(tags.kind != CLOSE)
    wanted = {violation.element for violation in violations}
    number = {element: i for i, element in enumerate(root.iter("*")) if element in wanted}
    for element, message in violations:
        low, high = tags.extent(openings[0 if element is None else number[element]])
        message = message.strip().rstrip(".")
        message = message if len(message) < 300 else f"{message[:300]} …"
        yield Fault("schema-violation", start + low, start + high, f"{message}.")
