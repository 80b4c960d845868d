"""The elements that a task sets apart from the running text, and their ranges in the text."""

from collections.abc import Sequence

import numpy as np

from normalizer.formats.inline.tree import parents
from normalizer.formats.inline.vocabulary import Vocabulary
from normalizer.formats.inline.xml_parsing import Parsed
from normalizer.model import utf8
from normalizer.model.arrays import NONE, Bools, Ints, changes, distinct, ints
from normalizer.model.asides import NO_ASIDES, Asides, Role

_RUNNING = -1  # in place of a role


class AsideElements:
    """The asides of some files, as elements.

    Attributes:
        edge_tags: In order, the tags of those that must not touch the running text.
    """

    def __init__(self, parsed: Parsed, is_markup: Bools, vocabulary: Vocabulary) -> None:
        self._tags = parsed.tags
        self._elements = parsed.elements
        self._stripped = parsed.stripped
        self._vocabulary = vocabulary
        self._rows = NONE
        self._roles = NONE
        self._before_gaps = NONE  # the tags after which whitespace only lays out a choice
        markup = vocabulary.task.markup
        names = [*markup.notes, *markup.omitted, *markup.one_of, *markup.answers.elements]
        if any(map(vocabulary.among(names), parsed.tags.names)):
            self._find(is_markup[parsed.elements.opening])
        apart = self._rows[self._roles != Role.READING]
        edges = np.append(self._elements.opening[apart], self._elements.closing[apart])
        self.edge_tags = distinct(edges)

    def in_text(self, joining_tags: Ints) -> Asides:
        """Their ranges, and the whitespace that lies within a word, as around some tags."""
        if not len(self._rows) and not len(joining_tags):
            return NO_ASIDES
        stripped = self._stripped
        starts = stripped.position_of(self._elements.opening[self._rows])
        ends = stripped.position_after(self._elements.closing[self._rows])
        gap_starts, gap_ends = self._gaps(joining_tags)
        return Asides.of(
            start=np.append(starts, gap_starts),
            end=np.append(ends, gap_ends),
            role=np.append(self._roles, np.full(len(gap_starts), Role.OMITTED)),
        )

    def _find(self, is_markup: Bools) -> None:
        markup = self._vocabulary.task.markup
        role = np.full(len(is_markup), _RUNNING)
        role[self._named(markup.notes) & is_markup] = Role.NOTE
        role[self._named(markup.omitted) & is_markup] = Role.OMITTED
        for container, preferred in markup.one_of.items():
            self._choose_readings(container, preferred, role)
        has_two_tags = self._elements.opening < self._elements.closing
        rows = np.flatnonzero((role != _RUNNING) & has_two_tags)
        # An answer may have another role besides, and is then two asides.
        answers = np.flatnonzero(self._named(markup.answers.elements) & is_markup & has_two_tags)
        self._rows = np.append(rows, answers)
        self._roles = np.append(role[rows], np.full(len(answers), Role.ANSWER))

    def _choose_readings(self, container: str, preferred: Sequence[str], role: Ints) -> None:
        """Give the children of each container their roles: one is read, and the others omitted."""
        elements = self._elements
        is_container = self._named([container])
        if not is_container.any():
            return
        parent = parents(elements.depth)
        children = np.flatnonzero(is_container[parent] & (elements.depth > 0))
        start_tags = elements.opening[is_container & (elements.opening < elements.closing)]
        before_gaps = [self._before_gaps, start_tags, elements.closing[children]]
        self._before_gaps = np.concatenate(before_gaps)

        children = children[role[children] == _RUNNING]
        is_preferred = self._named(preferred)[children]
        children = children[np.lexsort((~is_preferred, parent[children]))]
        role[children] = np.where(changes(parent[children]), Role.READING, Role.OMITTED)

    def _named(self, names: Sequence[str]) -> Bools:
        is_named: Bools = self._tags.named(self._vocabulary.among(names))[self._elements.opening]
        return is_named

    def _gaps(self, joining_tags: Ints) -> tuple[Ints, Ints]:
        """The whitespace after the tags of choices, and on both sides of the joining tags."""
        starts, texts = self._texts_after(np.append(self._before_gaps, joining_tags))
        leading_ends = starts + ints(len(text) - len(text.lstrip()) for text in texts)
        earlier_starts, texts = self._texts_after(joining_tags[joining_tags > 0] - 1)
        trailing_starts = earlier_starts + ints(len(text.rstrip()) for text in texts)
        trailing_ends = earlier_starts + ints(map(len, texts))
        return np.append(starts, trailing_starts), np.append(leading_ends, trailing_ends)

    def _texts_after(self, tags: Ints) -> tuple[Ints, list[bytes]]:
        """The text between each of some tags and the next, and where it starts."""
        tags = tags[tags + 1 < len(self._tags)]
        starts = self._stripped.position_after(tags)
        ends = self._stripped.position_of(tags + 1)
        return starts, utf8.slices(self._stripped.text, starts, ends)
