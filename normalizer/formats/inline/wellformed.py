"""libxml2's verdict on well-formedness, as faults in plain words."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from lxml import etree

from normalizer.model import utf8
from normalizer.model.arrays import ints, piece_of
from normalizer.model.findings import Fault
from normalizer.model.source import Source

_LEADING_SPACE = re.compile(rb"\s+(?=<\?xml\s)")
_DECLARATION = re.compile(rb"<\?xml\s[^<>]*>", re.IGNORECASE)
# What libxml2 goes on to say about a file once something earlier has broken its nesting.
_AFTERMATH = {
    "ERR_TAG_NAME_MISMATCH",
    "ERR_TAG_NOT_FINISHED",
    "ERR_DOCUMENT_END",
    "ERR_GT_REQUIRED",
    "ERR_INTERNAL_ERROR",
}
_ROOTLESS = "Wrap the text in one element, or read it as tagged text with --from tagged."
_RAW_AMPERSAND = ("raw-ampersand", "'&' starts no reference; XML reserves it.", "")
_PLAIN_WORDS = {
    "ERR_DOCUMENT_EMPTY": ("malformed-xml", "The file has no root element here.", _ROOTLESS),
    "ERR_DOCUMENT_END": ("malformed-xml", "Something follows the root element.", _ROOTLESS),
    "ERR_ENTITYREF_SEMICOL_MISSING": _RAW_AMPERSAND,
    "ERR_LT_IN_ATTRIBUTE": ("raw-less-than", "An attribute value holds a '<'.", ""),
    "ERR_ATTRIBUTE_NOT_STARTED": (
        "malformed-xml",
        "An attribute value has no quotation marks.",
        'Write name="value".',
    ),
    "ERR_MISPLACED_CDATA_END": ("malformed-xml", "']]>' stands in the text.", "Write ]]&gt;."),
    "ERR_RESERVED_XML_NAME": ("broken-declaration", "This declaration is misplaced.", ""),
    "ERR_RESOURCE_LIMIT": ("limit-exceeded", "Entities expand or elements nest too far.", ""),
    "ERR_ENTITY_LOOP": ("limit-exceeded", "An entity refers to itself.", ""),
}

Complaint = tuple[int, int, int, str, str]  # where parsing began, line, column, type, message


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
    space = _LEADING_SPACE.match(source.data, start, end)
    return space.end() if space else start


def complaints(source: Source) -> list[Complaint]:
    """What libxml2 objects to in each file."""
    checker = parser(builds_tree=False)
    found: list[Complaint] = []
    for first, end in source.extents():
        start = document_start(source, first, end)
        if start > first:
            found.append((start, 1, 1, "LATE", ""))
        try:
            etree.fromstring(source.data[start:end] or b" ", checker)
        except etree.XMLSyntaxError as error:
            if not checker.error_log:
                found.append((start, 1, 1, "", str(error)))
        if log := checker.error_log:
            errors = log.filter_from_errors()
            found += [(start, e.line, e.column, e.type_name, e.message.strip()) for e in errors]
    return found


def explain(source: Source, found: Sequence[Complaint], known: Sequence[Fault]) -> list[Fault]:
    """The faults that the lexer has not already described, one a line."""
    if not found:
        return []
    lines, feeds = source.lines, utf8.find(source.data, b"\n")
    known_starts = ints(fault.start for fault in known)
    described = set(piece_of(lines.start, known_starts).tolist())
    broken = set(source.file_of(known_starts).tolist())
    faults = []
    for start, number, column, kind, message in found:
        file = int(source.file_of(np.array(start)))
        end = int(source.ends[file])
        # libxml2 counts line feeds alone, and columns in characters.
        feed = int(np.searchsorted(feeds, start)) + number - 2
        line_start = min(int(feeds[feed]) + 1, end) if number > 1 and feed < len(feeds) else start
        before = source.data[line_start : min(end, line_start + 4 * column)]
        at = line_start + len(before.decode(errors="ignore")[: max(column - 1, 0)].encode())
        line = int(piece_of(lines.start, np.array(at)))
        declaration = _DECLARATION.match(source.data, start)
        if kind == "LATE":
            message = "Whitespace precedes the XML declaration."
            faults.append(Fault("late-declaration", start, start + 5, message))
            continue
        if declaration and at <= declaration.end():
            if faults and faults[-1][:2] == ("broken-declaration", start):
                continue
            if not declaration[0].endswith(b"?>"):
                message = "The XML declaration ends in '>': the '?' before it is missing."
            fault = Fault("broken-declaration", start, declaration.end(), message)
        elif line in described or (file in broken and kind in _AFTERMATH):
            continue
        else:
            code, message, hint = _PLAIN_WORDS.get(kind, ("malformed-xml", f"{message}.", ""))
            if "EntityRef" in message:
                code, message, hint = _RAW_AMPERSAND
            fault = Fault(code, at, at, message, hint)
        faults.append(fault)
        described.add(line)
        broken.add(file)
    return faults
