"""Validating XML against a DTD, an XSD or a RELAX NG schema that the user or the task names."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from lxml import etree

from normalizer.formats.inline import libxml, wellformed
from normalizer.formats.inline.concatenation import documents_in
from normalizer.formats.inline.doctype import Doctype, doctype_of, last_part, parse_with_dtd
from normalizer.formats.inline.dtd import Violation, dtd_violations, is_large_and_valid
from normalizer.formats.inline.lexer import CLOSE, lex
from normalizer.formats.inline.schema_choice import SchemaChoice, hinted_schema
from normalizer.formats.inline.schema_files import SchemaFiles, Validator
from normalizer.model.findings import Fault
from normalizer.model.source import File, Source

_DOCTYPE = b"<!DOCTYPE"
_PATH_STEP = re.compile(r"(?P<name>[^/\[]+)(?:\[(?P<number>\d+)\])?")
_LONGEST_MESSAGE = 300
_MOST_ERRORS_IN_A_PARSE = 100  # libxml2 reports no more


class _Verdict(NamedTuple):
    root: etree._Element
    violations: list[Violation]


class _NoSchemaError(Exception):
    """Why a document cannot be validated."""


class _MalformedError(Exception):
    """A breach of syntax, which may show only once the DTD's entities are known."""


def schema_faults(source: Source, schema: SchemaFiles | None) -> list[Fault]:
    """Where some files break a schema or, without one, their internal subsets.

    The faults are of no worth for a document that is not well-formed.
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
        self._choice = SchemaChoice(schema) if schema else None
        self._sound_dtds: set[str] = set()  # those that a document was valid against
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
        doctype = doctype_of(content)
        if doctype is None or (self._schema and is_large_and_valid(content, self._schema)):
            return []
        try:
            verdict = self._verdict(content, doctype)
        except _NoSchemaError as reason:
            at = start + max(content.find(_DOCTYPE, 0, doctype.root_start), 0)
            return [Fault("schema-missing", at, at, f"Not validated: {reason}.")]
        except _MalformedError as breach:
            at = start + doctype.root_start
            return [Fault("schema-violation", at, at, _as_sentence(str(breach)))]
        return list(_located(verdict.root, verdict.violations, content, start)) if verdict else []

    def _verdict(self, content: bytes, doctype: Doctype) -> _Verdict | None:
        """None if there is nothing to report, or nothing that the check of syntax does not."""
        schema = self._schema
        if schema and (dtd := schema.dtd_for(doctype.file_name)):
            return self._by_dtd(content, doctype.naming(schema, dtd), dtd)
        is_on_its_own = not doctype.address and doctype.declares_elements
        if schema is None and is_on_its_own:
            return self._while_parsing(content, doctype, dtd=None)
        if schema is None and doctype.address:
            raise _NoSchemaError(f"{doctype.file_name} is not at hand")

        root = self._tree(content)
        if root is None:
            return None
        wanted = doctype.file_name or hinted_schema(root)
        if name := self._schema_for(root, wanted):
            if schema and schema.is_dtd(name):
                return self._by_dtd(content, doctype.naming(schema, name), name)
            return _Verdict(root, _validate(root, self._load(name)))
        if is_on_its_own:
            return self._while_parsing(content, doctype, dtd=None)
        if wanted or schema:
            raise _NoSchemaError(f"{wanted} is not at hand" if wanted else "it names no schema")
        return None

    def _schema_for(self, root: etree._Element, wanted: str) -> str | None:
        """The sole schema, the one that a document names, or the one for its root's namespace."""
        if self._schema is None or self._choice is None:
            return None
        if not self._schema.is_choice:
            return self._schema.schemas[0]
        if wanted in self._schema.schemas:
            return wanted
        has_namespace = str(root.tag).startswith("{")
        if wanted and not has_namespace:
            return None
        candidates = self._choice.candidates(root)
        if len(candidates) > 1:
            raise _NoSchemaError(
                f"it names none of {', '.join(candidates)}, which all fit its root"
            )
        return candidates[0] if candidates else None

    def _by_dtd(self, content: bytes, doctype: Doctype, dtd: str) -> _Verdict | None:
        """Most documents are valid, and proving that need not parse the DTD again for each."""
        if doctype.is_plain and dtd in self._sound_dtds and self._fits(content, doctype, dtd):
            return None
        verdict = self._while_parsing(content, doctype, dtd)
        if doctype.is_plain and not verdict.violations:
            self._sound_dtds.add(dtd)
        return verdict

    def _fits(self, content: bytes, doctype: Doctype, dtd: str) -> bool:
        """Whether a document is valid even without the DTD's entities and defaults."""
        root = self._tree(content)
        if root is None or self._parser.error_log or _qualified_name(root) != doctype.name.decode():
            return False
        return not _tree_violations(root, self._load(dtd))

    def _while_parsing(self, content: bytes, doctype: Doctype, dtd: str | None) -> _Verdict:
        """Validate as `xmllint --valid` does, with the internal subset and the external DTD."""
        body = content[doctype.root_start :]
        root, errors, missing = parse_with_dtd(doctype, body, self._schema, validates=True)
        breaches = [error.message for error in errors if not _is_of_validity(error)]
        if root is None or breaches:
            if dtd:
                self._load(dtd)  # raises if the fault is the DTD's
            raise _MalformedError(breaches[0] if breaches else "The document cannot be parsed")
        if errors and missing:
            raise _NoSchemaError(f"{last_part(missing[0])} is not at hand")
        paths = _Paths(root)
        violations = [Violation(paths.follow(error.path), error.message) for error in errors]
        # The rest are found in the tree, which lxml can check against only one of two subsets.
        if len(errors) >= _MOST_ERRORS_IN_A_PARSE and not (dtd and doctype.subset):
            validator = self._load(dtd) if dtd else root.getroottree().docinfo.internalDTD
            violations += _later_violations(root, validator, violations)
        return _Verdict(root, violations)

    def _tree(self, content: bytes) -> etree._Element | None:
        """The root of a document, if it is well-formed."""
        try:
            root = libxml.parse(content, self._parser)
        except etree.XMLSyntaxError:
            return None
        errors = self._parser.error_log.filter_from_errors()
        return root if all(map(_is_of_validity, errors)) else None

    def _load(self, name: str) -> Validator:
        assert self._schema is not None
        if name not in self._loaded:
            self._loaded[name] = self._schema.load(name)
        return self._loaded[name]


def _is_of_validity(error: etree._LogEntry) -> bool:
    """An entity that is not declared breaks no syntax, as a DTD that was not read may have it."""
    return error.domain_name in ("VALID", "DTD") or "UNDECLARED_ENTITY" in error.type_name


def _tree_violations(root: etree._Element, dtd: Any) -> list[Violation]:
    return dtd_violations(root, dtd, _validate)


def _later_violations(
    root: etree._Element, dtd: Any, known: Sequence[Violation]
) -> list[Violation]:
    """Those of the elements that have none yet."""
    reported = {violation.element for violation in known}
    return [
        violation
        for violation in _tree_violations(root, dtd)
        # lxml takes any DTD for an external one, on which a standalone document may not rely.
        if violation.element not in reported and not violation.message.startswith("standalone")
    ]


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
    local_name = str(element.tag).rpartition("}")[2]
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
