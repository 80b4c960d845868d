"""libxml2's verdict on well-formedness, as faults in plain words."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from lxml import etree

from normalizer.formats.inline import libxml
from normalizer.formats.inline.concatenation import XmlDocuments
from normalizer.formats.inline.doctype import parse_with_dtd, with_dtd_at_hand
from normalizer.formats.inline.schema_files import SchemaFiles
from normalizer.model import utf8
from normalizer.model.arrays import Ints, ints, piece_of
from normalizer.model.findings import Fault
from normalizer.model.source import Source


class Complaint(NamedTuple):
    """What libxml2 objects to. It counts line feeds alone as line ends, and characters from 1."""

    document_start: int  # in the source
    kind: str
    message: str = ""
    line: int = 1
    column: int = 1


class _Wording(NamedTuple):
    code: str
    message: str
    hint: str = ""


_LEADING_SPACE = re.compile(rb"\s+(?=<\?xml\s)")
_DECLARATION = re.compile(rb"<\?xml\s[^<>]*>", re.IGNORECASE)
_LONGEST_CHARACTER_BYTES = 4
_LATE_DECLARATION = "late declaration"  # a kind of our own: libxml2 is not shown the whitespace
_UNBOUND_PREFIX = "NS_ERR_UNDEFINED_NAMESPACE"
# What libxml2 goes on to say about a document once something earlier has broken its nesting.
_AFTERMATH = {
    "ERR_TAG_NAME_MISMATCH",
    "ERR_TAG_NOT_FINISHED",
    "ERR_DOCUMENT_END",
    "ERR_GT_REQUIRED",
    "ERR_INTERNAL_ERROR",
}
_ROOTLESS = "Wrap the text in one element, or read it as tagged text with --from tagged."
_RAW_AMPERSAND = _Wording("raw-ampersand", "'&' starts no reference; XML reserves it.")
_EMPTY_FILE = _Wording("malformed-xml", "The file is empty.", "Check that it was written whole.")
_PLAIN_WORDS = {
    "ERR_DOCUMENT_EMPTY": _Wording(
        "malformed-xml", "The file has no root element here.", _ROOTLESS
    ),
    "ERR_DOCUMENT_END": _Wording("malformed-xml", "Something follows the root element.", _ROOTLESS),
    "ERR_ENTITYREF_SEMICOL_MISSING": _RAW_AMPERSAND,
    "ERR_LT_IN_ATTRIBUTE": _Wording("raw-less-than", "An attribute value holds a '<'."),
    "ERR_ATTRIBUTE_NOT_STARTED": _Wording(
        "malformed-xml", "An attribute value has no quotation marks.", 'Write name="value".'
    ),
    "ERR_MISPLACED_CDATA_END": _Wording(
        "malformed-xml", "']]>' stands in the text.", "Write ]]&gt;."
    ),
    "ERR_RESERVED_XML_NAME": _Wording("broken-declaration", "This declaration is misplaced."),
    "ERR_RESOURCE_LIMIT": _Wording("limit-exceeded", "Entities expand or elements nest too far."),
    "ERR_ENTITY_LOOP": _Wording("limit-exceeded", "An entity refers to itself."),
}


class _NoTree:
    def close(self) -> None:
        """A parser target with no other method builds nothing."""


class _NoOtherFile(etree.Resolver):
    def resolve(self, url: str | None, id: str | None, context: Any) -> Any:
        return self.resolve_string("", context)


def parser(*, builds_tree: bool, expands: bool = True) -> "etree.XMLParser":
    """A parser that opens no other file, and goes on after a fault."""
    # collect_ids=False would make libxml2 load external DTDs and parameter entities.
    made: etree.XMLParser = etree.XMLParser(  # type: ignore[call-overload]
        encoding="utf-8",
        resolve_entities="internal" if builds_tree and expands else False,
        huge_tree=True,
        recover=True,
        target=None if builds_tree else _NoTree(),
    )
    made.resolvers.add(_NoOtherFile())
    return made


def document_start(source: Source, start: int, end: int) -> int:
    """Where the XML in a range of the source starts: after any whitespace before a declaration."""
    space = _LEADING_SPACE.match(source.data, start, end)
    return space.end() if space else start


def complaints(source: Source, documents: XmlDocuments | None = None) -> list[Complaint]:
    """What libxml2 objects to in each document. By default each file is one."""
    documents = documents or XmlDocuments.one_in_each_file(source)
    checker = parser(builds_tree=False)
    found: list[Complaint] = []
    for first_byte, end in documents.extents():
        start = document_start(source, first_byte, end)
        if start > first_byte:
            found.append(Complaint(start, _LATE_DECLARATION))
        try:
            libxml.parse(source.data[start:end] or b" ", checker)
        except etree.XMLSyntaxError as error:
            if not checker.error_log:
                found.append(Complaint(start, kind="", message=str(error)))
        if log := checker.error_log:
            found += [
                Complaint(start, entry.type_name, entry.message.strip(), entry.line, entry.column)
                for entry in log.filter_from_errors()
            ]
    return found


def unless_settled_by_dtd(
    source: Source, documents: XmlDocuments, found: list[Complaint], schema: SchemaFiles | None
) -> list[Complaint]:
    """Without the complaints of prefixes that the DTD binds, by an attribute's default."""
    settled = set()
    for start in {own.document_start for own in found if own.kind == _UNBOUND_PREFIX}:
        content = source.data[start : documents.ends[documents.document_of(np.array(start))]]
        if doctype := with_dtd_at_hand(content, schema):
            body = content[doctype.root_start :]
            errors = parse_with_dtd(doctype, body, schema, validates=False).errors
            if all(error.type_name != _UNBOUND_PREFIX for error in errors):
                settled.add(start)
    return [
        own for own in found if own.kind != _UNBOUND_PREFIX or own.document_start not in settled
    ]


def explain(
    source: Source, documents: XmlDocuments, found: Sequence[Complaint], known: Sequence[Fault]
) -> list[Fault]:
    """The faults that the lexer has not already described, one a line."""
    if not found:
        return []
    line_starts = source.lines.start
    line_feeds = utf8.find(source.data, b"\n")
    known_starts = ints(fault.start for fault in known)
    described_lines = set(piece_of(line_starts, known_starts).tolist())
    broken_documents = set(documents.document_of(known_starts).tolist())
    broken_declarations = set()
    faults = []
    for complaint in found:
        start = complaint.document_start
        if complaint.kind == _LATE_DECLARATION:
            message = "Whitespace precedes the XML declaration."
            faults.append(Fault("late-declaration", start, start + len("<?xml"), message))
            continue
        document = int(documents.document_of(np.array(start)))
        at = _position(complaint, source.data, int(documents.ends[document]), line_feeds)
        line = int(piece_of(line_starts, np.array(at)))
        declaration = _DECLARATION.match(source.data, start)
        if declaration and at <= declaration.end():
            if document in broken_declarations:
                continue
            broken_declarations.add(document)
            faults.append(_declaration_fault(complaint, declaration))
        elif line in described_lines or (
            document in broken_documents and complaint.kind in _AFTERMATH
        ):
            continue
        else:
            is_empty = start >= documents.ends[document]
            wording = _EMPTY_FILE if is_empty else _wording(complaint)
            faults.append(Fault(wording.code, at, at, wording.message, wording.hint))
        described_lines.add(line)
        broken_documents.add(document)
    return faults


def _position(complaint: Complaint, data: bytes, document_end: int, line_feeds: Ints) -> int:
    """The offset in the source of a complaint's line and column."""
    line_start = complaint.document_start
    if complaint.line > 1:
        first_feed = int(np.searchsorted(line_feeds, complaint.document_start))
        feed_before_line = first_feed + complaint.line - 2
        if feed_before_line < len(line_feeds):
            line_start = min(int(line_feeds[feed_before_line]) + 1, document_end)
    furthest = min(line_start + _LONGEST_CHARACTER_BYTES * complaint.column, document_end)
    characters = data[line_start:furthest].decode(errors="ignore")
    before = characters[: max(complaint.column - 1, 0)]
    return line_start + len(before.encode())


def _declaration_fault(complaint: Complaint, declaration: re.Match[bytes]) -> Fault:
    message = complaint.message
    if not declaration[0].endswith(b"?>"):
        message = "The XML declaration ends in '>': the '?' before it is missing."
    return Fault("broken-declaration", declaration.start(), declaration.end(), message)


def _wording(complaint: Complaint) -> _Wording:
    if complaint.kind in _PLAIN_WORDS:
        return _PLAIN_WORDS[complaint.kind]
    if "EntityRef" in complaint.message:
        return _RAW_AMPERSAND
    return _Wording("malformed-xml", f"{complaint.message}.")
