"""The elements of well-formed XML as a table, from which whole columns of values are taken."""

import re
from collections import defaultdict
from collections.abc import Collection
from functools import cached_property
from html import unescape
from itertools import compress

import numpy as np
from lxml import etree

from normalizer.formats.inline import libxml, wellformed
from normalizer.formats.inline.lexer import CLOSE, lex
from normalizer.formats.inline.tree import parents
from normalizer.formats.standoff.bioc.records import depths, partners
from normalizer.formats.standoff.countings import Range
from normalizer.model import utf8
from normalizer.model.arrays import Bools, Ints, ints, mask
from normalizer.model.findings import Fault
from normalizer.model.source import Source

NO_PARENT = -1
_STAND_INS = 2  # at the end of the source, so that two quotation marks follow every position
_SIGNS = "&<\r"  # of a text that is not to be taken literally
_NOT_LITERAL = re.compile(f"[{_SIGNS}]")
_PREDEFINED_REFERENCE = re.compile("&(?:amp|lt|gt|quot|apos);")


class Elements:
    """Elements go by their row, in source order. `parent` holds rows; `name` indexes `names`."""

    def __init__(self, source: Source, skipped_files: Collection[int]) -> None:
        tags = lex(source).tags
        if skipped_files:
            is_skipped = mask(len(source.files), np.array(list(skipped_files)))
            tags = tags[~is_skipped[source.file_of(tags.start)]]
        opening = np.flatnonzero(tags.kind != CLOSE)
        closing = partners(tags.kind)[opening]
        depth = depths(tags.kind)[opening]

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
        is_named: Bools = np.array([name in names for name in self.names], bool).take(self.name)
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

    def raw_attributes(self, rows: Ints, name: str) -> tuple[Ints, list[str]]:
        """A code for an attribute of each of some elements, and its spellings; empty if absent."""
        data = self.source.data
        starts, ends = np.zeros((2, len(rows)), np.int64)
        name_sizes = ints(len(f"<{own}".encode()) for own in self.names)
        position = self.start[rows] + name_sizes[self.name[rows]]
        waiting = np.arange(len(rows))
        while len(waiting):  # each round looks at the next attribute of the tags that have one
            opening, closing = self._next_quotes(position)
            is_in_tag = opening < self.content_start[rows[waiting]]
            codes, leads = utf8.intern(data, position, np.where(is_in_tag, opening, position))
            is_found = np.array([lead.strip("= \t\r\n") == name for lead in leads])[codes]
            starts[waiting[is_found]] = opening[is_found] + 1
            ends[waiting[is_found]] = closing[is_found]
            goes_on = is_in_tag & ~is_found
            waiting = waiting[goes_on]
            position = closing[goes_on] + 1
        return utf8.intern(data, starts, ends)

    def _next_quotes(self, positions: Ints) -> tuple[Ints, Ints]:
        """The first quotation mark from each position, and the next one of its kind."""
        double, single = self._quotes
        next_double = np.searchsorted(double[:-_STAND_INS], positions)
        next_single = np.searchsorted(single[:-_STAND_INS], positions)
        is_double = double[next_double] < single[next_single]
        opening = np.where(is_double, double[next_double], single[next_single])
        return opening, np.where(is_double, double[next_double + 1], single[next_single + 1])

    @cached_property
    def _quotes(self) -> list[Ints]:
        data = self.source.data
        return [np.append(utf8.find(data, own), [len(data)] * _STAND_INS) for own in (b'"', b"'")]

    def attributes(self, rows: Ints, name: str) -> list[str]:
        """An attribute of each of some elements; empty where it is absent."""
        codes, spellings = self.raw_attributes(rows, name)
        values: list[str] = np.array(list(map(unescape, spellings)), object)[codes].tolist()
        return values

    def texts(self, rows: Ints) -> list[str]:
        """The text of each of some elements that hold no other."""
        texts = utf8.strings(self.source.data, self.content_start[rows], self.content_end[rows])
        joined = "".join(texts)
        if not any(sign in joined for sign in _SIGNS):
            return texts
        for_parser = defaultdict(list)
        files = self.source.file_of(self.start[rows]).tolist()
        for number in compress(range(len(texts)), map(_NOT_LITERAL.search, texts)):
            text = texts[number]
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
