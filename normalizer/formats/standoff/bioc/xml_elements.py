"""The elements of well-formed XML as a table, from which whole columns of values are taken."""

import re
from collections import defaultdict
from collections.abc import Collection
from html import unescape

import numpy as np
from lxml import etree

from normalizer.formats.inline import libxml, wellformed
from normalizer.formats.inline.lexer import CLOSE, OPEN, lex
from normalizer.formats.inline.tree import parents
from normalizer.formats.standoff.bioc.records import partners
from normalizer.formats.standoff.countings import Range
from normalizer.model import utf8
from normalizer.model.arrays import Bools, Ints, mask
from normalizer.model.findings import Fault
from normalizer.model.source import Source

NO_PARENT = -1
_NOT_LITERAL = re.compile("[&<\r]")
_PREDEFINED_REFERENCE = re.compile("&(?:amp|lt|gt|quot|apos);")


def attribute_pattern(name: str) -> re.Pattern[bytes]:
    """Matches a start tag up to an attribute's end. The last group that matches is its value."""
    other = r"""[^\s=>]++\s*+=\s*+(?:"[^"]*+"|'[^']*+')\s++"""
    return re.compile(
        rf"""<[^\s>]++\s++(?:{other})*?{name}\s*=\s*(?:"([^"]*)"|'([^']*)')""".encode()
    )


class Elements:
    """Elements go by their row, in source order. `parent` holds rows; `name` indexes `names`."""

    def __init__(self, source: Source, skipped_files: Collection[int]) -> None:
        tags = lex(source).tags
        if skipped_files:
            is_skipped = mask(len(source.files), np.array(list(skipped_files)))
            tags = tags[~is_skipped[source.file_of(tags.start)]]
        opening = np.flatnonzero(tags.kind != CLOSE)
        closing = partners(tags.kind)[opening]
        depth = (np.cumsum(tags.kind, dtype=np.int32) - (tags.kind == OPEN))[opening]

        self.source = source
        self.names = tags.names
        self.name = tags.name[opening]
        self.parent = np.where(depth > 0, parents(depth), NO_PARENT)
        self.start = tags.start[opening]
        self.end = tags.end[closing]
        self.content_start = tags.end[opening]
        self.content_end = np.maximum(tags.start[closing], self.content_start)
        self.faults: list[Fault] = []

    def named(self, *names: str) -> Bools:
        """Which elements have one of some names."""
        is_named: Bools = np.array([name in names for name in self.names], bool)[self.name]
        return is_named

    def places(self, rows: Ints) -> list[Range]:
        """The range of each of some elements, with its tags."""
        return list(zip(self.start[rows].tolist(), self.end[rows].tolist(), strict=True))

    def contents(self, rows: Ints) -> list[Range]:
        """The range between the tags of each of some elements."""
        starts = self.content_start[rows].tolist()
        return list(zip(starts, self.content_end[rows].tolist(), strict=True))

    def add_fault(self, row: int, code: str, message: str, hint: str = "") -> None:
        """Note a fault at an element's start tag."""
        start_tag = int(self.start[row]), int(self.content_start[row])
        self.faults.append(Fault(code, *start_tag, message, hint))

    def raw_attributes(self, rows: Ints, name: str) -> list[bytes]:
        """An attribute of each of some elements, as it is spelt; empty where it is absent."""
        match = attribute_pattern(name).match
        data = self.source.data
        matches = (match(data, start) for start in self.start[rows].tolist())
        return [(found[1] or found[2] or b"") if found else b"" for found in matches]

    def attributes(self, rows: Ints, name: str) -> list[str]:
        """An attribute of each of some elements; empty where it is absent."""
        raw = self.raw_attributes(rows, name)
        values = {spelling: unescape(spelling.decode()) for spelling in set(raw)}
        return [values[spelling] for spelling in raw]

    def texts(self, rows: Ints) -> list[str]:
        """The text of each of some elements that hold no other."""
        texts = utf8.strings(self.source.data, self.content_start[rows], self.content_end[rows])
        if not _NOT_LITERAL.search("".join(texts)):
            return texts
        for_parser = defaultdict(list)
        files = self.source.file_of(self.start[rows]).tolist()
        for number, text in enumerate(texts):
            if not _NOT_LITERAL.search(text):
                continue
            if _NOT_LITERAL.search(_PREDEFINED_REFERENCE.sub("", text)):
                for_parser[files[number]].append(number)
            else:
                texts[number] = unescape(text)
        for file, numbers in for_parser.items():
            for number, text in zip(numbers, self._parsed_texts(file, rows[numbers]), strict=False):
                texts[number] = text
        return texts

    def _parsed_texts(self, file: int, rows: Ints) -> list[str]:
        """Let libxml2 resolve references, CDATA and line ends, under the file's own prolog."""
        data = self.source.data
        file_start = self.source.starts[file]
        root = np.searchsorted(self.start, file_start.astype(self.start.dtype))
        prolog = data[file_start : self.start[root]].lstrip()
        contents = utf8.slices(data, self.content_start[rows], self.content_end[rows])
        probe = b"%s<probe><t>%s</t></probe>" % (prolog, b"</t><t>".join(contents))
        parser = wellformed.parser(builds_tree=True)
        try:
            parsed = libxml.parse(probe, parser)
        except etree.XMLSyntaxError:
            parsed = None
        if parsed is None or parser.error_log.filter_from_errors() or parsed.xpath("*/*"):
            has_entity = [re.search(rb"&(?!#|(amp|lt|gt|quot|apos);)", own) for own in contents]
            first = next((number for number, found in enumerate(has_entity) if found), 0)
            message = "An entity here or further on is external, undefined or holds markup."
            self.add_fault(rows[first], "unresolved-entity", message)
            return []
        return [str(element.xpath("string()")) for element in parsed]
