"""Validating XML against a DTD, an XSD or a RELAX NG schema that the user or the task names."""

import re
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from lxml import etree

from normalizer.formats.inline import libxml, wellformed
from normalizer.formats.inline.concatenation import documents_in
from normalizer.formats.inline.dtd import Violation, dtd_violations, is_large_and_valid
from normalizer.formats.inline.lexer import CLOSE, lex
from normalizer.formats.inline.schema_files import SchemaFiles, Validator
from normalizer.model.findings import Fault
from normalizer.model.source import File, Source

_XSI = "{http://www.w3.org/2001/XMLSchema-instance}"
_DOCTYPE = b"<!DOCTYPE"
_PATH_STEP = re.compile(r"(?P<name>[^/\[]+)(?:\[(?P<number>\d+)\])?")
_LONGEST_MESSAGE = 300


def schema_faults(source: Source, schema: SchemaFiles | None) -> list[Fault]:
    """Where some files break a schema or, without one, their internal subsets.

    The faults are of no worth for a file that is not well-formed.
    """
    return _Checker(schema).faults(source)


def newly_invalid(
    source: Source, changed: Mapping[int, bytes], schema: SchemaFiles | None
) -> list[Fault]:
    """A fault in each file that was valid, and with its changed content, in UTF-8, is not."""
    checker = _Checker(schema)
    files = [source.files[file] for file in changed]
    invalid_after = checker.invalid_files(files, list(changed.values()))
    if not invalid_after:
        return []
    invalid_before = checker.invalid_files(files, [source.content(file) for file in changed])
    starts = source.starts[list(changed)].tolist()
    return [
        Fault("not-rewritable", starts[file], starts[file], f"It would break its schema: {message}")
        for file, message in invalid_after.items()
        if file not in invalid_before
    ]


class _Checker:
    """Validates files, and loads each schema once."""

    def __init__(self, schema: SchemaFiles | None) -> None:
        self._schema = schema
        self._loaded: dict[str, Validator] = {}
        self._parser = wellformed.parser(builds_tree=True)

    def faults(self, source: Source) -> list[Fault]:
        faults: list[Fault] = []
        for first_byte, end in documents_in(source).extents():
            start = wellformed.document_start(source, first_byte, end)
            if self._schema or source.data.find(_DOCTYPE, start, end) >= 0:
                faults += self._document_faults(source.data[start:end], start)
        return faults

    def invalid_files(self, files: Sequence[File], contents: Sequence[bytes]) -> dict[int, str]:
        """The index of each invalid file, with the message of its last violation."""
        source = Source.of(files, contents)
        return {
            int(source.file_of(np.array(fault.start))): fault.message
            for fault in self.faults(source)
            if fault.code == "schema-violation"
        }

    def _document_faults(self, content: bytes, start: int) -> list[Fault]:
        """Those of one document, which lies at `start` in its source."""
        if self._schema and is_large_and_valid(content, self._schema):
            return []
        root = self._tree(content)
        if root is None:
            return []
        wanted = _schema_named_by(root)
        validator = self._validator(root, wanted)
        if validator is not None:
            return list(_located(root, _violations(root, validator), content, start))
        if not wanted and self._schema is None:
            return []
        reason = f"{wanted} is not at hand" if wanted else "it names no schema"
        at = start + max(content.find(_DOCTYPE), 0)
        return [Fault("schema-missing", at, at, f"Not validated: {reason}.")]

    def _tree(self, content: bytes) -> etree._Element | None:
        """The root of a document, if it is well-formed."""
        try:
            root = libxml.parse(content, self._parser)
        except etree.XMLSyntaxError:
            return None
        for error in self._parser.error_log.filter_from_errors():
            # An entity may well be defined in the DTD, which this parser does not read.
            if "UNDECLARED_ENTITY" not in error.type_name and error.domain_name != "VALID":
                return None
        return root

    def _validator(self, root: etree._Element, wanted: str) -> Validator | None:
        if self._schema is None:
            return None if wanted else _internal_dtd(root)
        name = wanted if self._schema.is_choice else self._schema.schemas[0]
        if name not in self._schema.schemas:
            return None
        if name not in self._loaded:
            self._loaded[name] = self._schema.load(name)
        return self._loaded[name]


def _internal_dtd(root: etree._Element) -> etree.DTD | None:
    """A document's internal subset, if that declares any element."""
    subset = root.getroottree().docinfo.internalDTD
    return subset if subset is not None and subset.elements() else None


def _schema_named_by(root: etree._Element) -> str:
    """Only the last part of the address is used: a file cannot lead to any other folder."""
    address = root.getroottree().docinfo.system_url
    if not address:
        hints = root.get(f"{_XSI}noNamespaceSchemaLocation") or root.get(f"{_XSI}schemaLocation")
        address = hints.split()[-1] if hints and hints.strip() else ""
    return re.split(r"[/\\]", address)[-1]


def _violations(root: etree._Element, validator: Validator) -> list[Violation]:
    if not isinstance(validator, etree.DTD):
        return _validate(root, validator)
    violations = []
    # lxml does not check the root against the DOCTYPE.
    doctype = root.getroottree().docinfo.internalDTD
    name = _qualified_name(root)
    if doctype is not None and doctype.name != name:
        message = f"The root is <{name}>, but the DOCTYPE says <{doctype.name}>"
        violations.append(Violation(root, message))
    return violations + dtd_violations(root, validator, _validate)


def _validate(root: etree._Element, validator: Validator) -> list[Violation]:
    try:
        if validator.validate(root):
            return []
    except etree.LxmlError as error:
        return [Violation(root, f"The file cannot be validated: {error}")]
    paths = _Paths(root)
    return [Violation(paths.follow(error.path), error.message) for error in validator.error_log]


class _Paths:
    """Follows libxml2's paths of errors: its line numbers fail past 65,535, and lack a column."""

    def __init__(self, root: etree._Element) -> None:
        self._root = root
        self._children: dict[tuple[etree._Element, str], list[etree._Element]] = {}

    def follow(self, path: str | None) -> etree._Element | None:
        """The element at the end of a path, or the last one that exists along it."""
        if not path:
            return None
        element = self._root
        steps_below_root = _PATH_STEP.findall(path)[1:]
        for name, number in steps_below_root:
            namesakes = self._children_named(element, name)
            index = int(number or 1) - 1
            if index >= len(namesakes):
                break
            element = namesakes[index]
        return element

    def _children_named(self, parent: etree._Element, name: str) -> list[etree._Element]:
        if (parent, name) not in self._children:
            self._children[parent, name] = [
                child for child in parent.iterchildren("*") if name in ("*", _qualified_name(child))
            ]
        return self._children[parent, name]


def _qualified_name(element: etree._Element) -> str:
    local_name = etree.QName(element).localname
    return f"{element.prefix}:{local_name}" if element.prefix else local_name


def _located(
    root: etree._Element, violations: Sequence[Violation], content: bytes, start: int
) -> Iterator[Fault]:
    """Each violation at its element's start tag: elements and start tags have the same order."""
    if not violations:
        return
    tags = lex(Source.of([], [content])).tags
    start_tags = np.flatnonzero(tags.kind != CLOSE)
    at_fault = {violation.element for violation in violations}
    numbers = {
        element: number for number, element in enumerate(root.iter("*")) if element in at_fault
    }
    for element, message in violations:
        number = 0 if element is None else numbers[element]
        tag_start, tag_end = tags.extent(start_tags[number])
        yield Fault("schema-violation", start + tag_start, start + tag_end, _as_sentence(message))


def _as_sentence(message: str) -> str:
    message = message.strip().rstrip(".")
    if len(message) >= _LONGEST_MESSAGE:
        message = f"{message[:_LONGEST_MESSAGE]} …"
    return f"{message}."
