"""Telling elements that stand in running text from the fields of records, by their shape."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from normalizer.formats.inline.tree import ink_sizes, lie_within, parents
from normalizer.formats.inline.vocabulary import Vocabulary
from normalizer.formats.inline.xml_parsing import Parsed
from normalizer.model import utf8
from normalizer.model.arrays import Bools, Ints, among, distinct

_NO_TEXT = utf8.one_of(b"<> \t\r\n\0")
# What bears one of these names, or holds as many spaces, is prose even as a record's field.
_PROSE_NAMES = ("text", "body", "content", "abstract", "p", "paragraph", "s", "sentence")
_SPACES_IN_PROSE = 6


class Shapes:
    """The shapes of some files' elements. Each array has an entry for each element.

    Attributes:
        is_child, is_empty: Whether it has a parent, and whether it is a single tag.
        document: The XML document that it is in.
    """

    def __init__(self, data: bytes, parsed: Parsed, vocabulary: Vocabulary) -> None:
        self._data = data
        self._parsed = parsed
        self._tags = parsed.tags
        self._elements = parsed.elements
        self._vocabulary = vocabulary
        self._name = self._tags.name[self._elements.opening]
        self.is_child: Bools = self._elements.depth > 0
        self.is_empty: Bools = self._elements.opening == self._elements.closing
        self.document = parsed.documents.document_of(self._tags.start[self._elements.opening])

    def named(self, test: Callable[[str], bool]) -> Bools:
        """Which elements have a name that passes a test."""
        passes: Bools = np.array([test(name) for name in self._tags.names], bool).take(self._name)
        return passes

    def names_of(self, is_chosen: Bools) -> list[str]:
        """The names of some elements, the most frequent first."""
        counts = np.bincount(self._name[is_chosen], minlength=len(self._tags.names))
        codes = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        names = (self._vocabulary.plain(self._tags.names[code]) for code in codes.tolist())
        return list(dict.fromkeys(names))

    def touch_text(self, rows: Ints) -> Bools:
        """Whether text stands beside each of some elements, at most a space away. It is quick."""
        before = self._tags.start[self._elements.opening[rows]] - 1
        before -= utf8.byte_at(self._data, before) == ord(" ")
        after = self._tags.end[self._elements.closing[rows]]
        after += utf8.byte_at(self._data, after) == ord(" ")
        has_text_before = ~_NO_TEXT[utf8.byte_at(self._data, before)]
        has_text_after = ~_NO_TEXT[utf8.byte_at(self._data, after)]
        touches: Bools = (has_text_before | has_text_after) & self.is_child[rows]
        return touches

    @cached_property
    def ink_size(self) -> Ints:
        """How much each holds besides whitespace."""
        return ink_sizes(self._elements, self._parsed.stripped)

    @cached_property
    def is_inline(self) -> Bools:
        """Which stand in running text: an ancestor has text of its own, or holds tokens."""
        return lie_within(self._elements, self._is_running)

    @cached_property
    def is_field(self) -> Bools:
        """Which are records or parts of one, whatever their names may suggest."""
        vocabulary = self._vocabulary
        is_record = self._is_record
        records = self._elements.opening[is_record]
        first_within = np.searchsorted(records, self._elements.opening)
        holds_record = np.searchsorted(records, self._elements.closing) > first_within
        is_deep_in_record = lie_within(self._elements, is_record) & self._is_unheard_of
        is_deep_in_record &= self.named(vocabulary.is_unknown)[self._parent]
        is_field = is_record[self._parent] | holds_record | is_deep_in_record
        is_field &= self.is_child & ~self.is_inline & ~self.named(vocabulary.is_declared)

        # A name that also stands in the document's running text is a label throughout.
        name_in_document = self.document * len(self._tags.names) + self._name
        is_label = among(name_in_document, distinct(name_in_document[self.is_inline]))
        fields: Bools = is_field & ~is_label
        return fields

    @cached_property
    def is_prose(self) -> Bools:
        """Which have text of their own that is more than the value of a field."""
        stripped = self._parsed.stripped
        starts = stripped.position_of(self._elements.opening)
        spaces = stripped.position_of(self._elements.closing) - starts - self.ink_size
        is_value = (self._is_record & self._has_unlike_children)[self._parent]
        is_value &= (spaces < _SPACES_IN_PROSE) & ~self.named(self._vocabulary.among(_PROSE_NAMES))
        is_prose: Bools = self._has_own_ink & ~is_value
        return is_prose

    @cached_property
    def _parent(self) -> Ints:
        return parents(self._elements.depth)

    def _children_that(self, is_chosen: Bools) -> Ints:
        """How many of the chosen elements each element has for children."""
        return np.bincount(self._parent[is_chosen & self.is_child], minlength=len(self._parent))

    @cached_property
    def _has_own_ink(self) -> Bools:
        children = self.is_child
        in_children = np.bincount(self._parent[children], self.ink_size[children], len(children))
        has_own_ink: Bools = self.ink_size > in_children
        return has_own_ink

    @cached_property
    def _has_unlike_children(self) -> Bools:
        children = np.flatnonzero(self.is_child)
        some_name = np.zeros(len(self._parent), self._name.dtype)
        some_name[self._parent[children]] = self._name[children]
        return self._children_that(self._name != some_name[self._parent]) > 0

    @cached_property
    def _is_unheard_of(self) -> Bools:
        return self.named(self._vocabulary.is_unknown) & ~self.named(self._vocabulary.is_common)

    @cached_property
    def _is_whole_text(self) -> Bools:
        return ~self.is_child | self.named(self._vocabulary.is_document)

    @cached_property
    def _is_running(self) -> Bools:
        # A text that is all entities has nothing of its own but single spaces between them.
        after = self._tags.end[self._elements.closing].astype(np.int64)
        is_spaced = utf8.starts_with(self._data, after, b" <")
        is_spaced &= utf8.byte_at(self._data, after + len(b" <")) != ord("/")
        is_spaced &= self._is_whole_text[self._parent] & self._has_own_ink
        is_token = self.named(self._vocabulary.is_word) & self._has_own_ink
        return self._has_own_ink | (self._children_that(is_spaced | is_token) > 0)

    @cached_property
    def _is_record(self) -> Bools:
        """Which have no text of their own, and several children that are not just the usual."""
        vocabulary = self._vocabulary
        has_several = self._children_that(self.ink_size > 0) > 1
        has_odd_child = self._children_that(self._is_unheard_of & (self.ink_size > 0)) > 0
        is_form = self._has_unlike_children & ~self._is_whole_text
        is_form &= self._children_that(self.named(vocabulary.is_unknown) & (self.ink_size > 0)) > 0
        may_be_record = ~self._is_running & ~self.is_inline & ~self.named(vocabulary.is_paragraph)
        is_record: Bools = may_be_record & has_several & (has_odd_child | is_form)
        return is_record
