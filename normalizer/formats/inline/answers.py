"""Taking out of XML all that would tell an entrant where the entities are."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from normalizer.formats.inline.assembly import Entities
from normalizer.formats.inline.lexer import ATTRIBUTE, Tags
from normalizer.formats.inline.nesting import Elements
from normalizer.formats.inline.tree import lie_within
from normalizer.formats.inline.vocabulary import Vocabulary
from normalizer.formats.inline.xml_parsing import Parsed
from normalizer.model.arrays import Bools, among, distinct
from normalizer.model.source import Source
from normalizer.model.splice import Edit
from normalizer.tasks.task import Answers


class AnswerFinder(NamedTuple):
    """Finds the edits that make a test text of a source."""

    source: Source
    tags: Tags
    elements: Elements
    entities: Entities
    vocabulary: Vocabulary

    @classmethod
    def if_needed(
        cls, source: Source, parsed: Parsed, entities: Entities, vocabulary: Vocabulary
    ) -> "AnswerFinder | None":
        """None if the entities' own tags are all the answers, so that no tag need be kept."""
        if vocabulary.task.markup.answers == Answers():
            return None
        return cls(source, parsed.tags, parsed.elements, entities, vocabulary)

    def edits(self) -> Iterator[Edit]:
        """Remove whole elements, then the tags of those that are left, then attributes."""
        tags = self.tags
        elements = self.elements
        is_entity = among(elements.opening, self.entities.opening)
        is_answer = self._named(self._answers.elements) & ~is_entity
        is_in_answer = lie_within(elements, is_answer)
        removed = is_answer & ~is_in_answer
        starts = tags.start[elements.opening[removed]]
        ends = tags.end[elements.closing[removed]]

        is_left = ~is_answer & ~is_in_answer
        is_unwrapped = self._tell_by_their_tags(is_entity) & is_left & (elements.depth > 0)
        lost_tags = np.append(elements.opening[is_unwrapped], elements.closing[is_unwrapped])
        lost_tags = distinct(lost_tags)
        starts = np.append(starts, tags.start[lost_tags])
        ends = np.append(ends, tags.end[lost_tags])
        for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
            yield start, end, b""
        if self._answers.attributes:
            yield from self._attribute_edits(is_left & ~is_unwrapped)

    @property
    def _answers(self) -> Answers:
        return self.vocabulary.task.markup.answers

    def _named(self, names: Sequence[str]) -> Bools:
        is_named: Bools = self.tags.named(self.vocabulary.among(names))[self.elements.opening]
        return is_named

    def _tell_by_their_tags(self, is_entity: Bools) -> Bools:
        """The elements whose tags must go, while their text stays."""
        vocabulary = self.vocabulary
        elements = self.elements

        def is_always_entity(name: str) -> bool:
            rules = vocabulary.rules_for(name)
            return vocabulary.is_declared(name) and not any(rule.attribute for rule in rules)

        # Where nothing is an entity, as in a header, markup is data and must stay valid.
        is_outside = lie_within(elements, self._named(vocabulary.task.markup.outside))
        tells = is_entity | (self._named(self._answers.tags) & ~is_outside)
        tells |= self.tags.named(is_always_entity)[elements.opening]
        if vocabulary.task.markup.wrapper:
            tells |= lie_within(elements, is_entity)  # the wrapper, or the fields of a citation
        return tells

    def _attribute_edits(self, is_kept: Bools) -> Iterator[Edit]:
        keys = {name.lower() for name in self._answers.attributes}

        def unless_an_answer(attribute: re.Match[str]) -> str:
            return "" if attribute[1].lower() in keys else attribute[0]

        rows = self.elements.opening[is_kept]
        rows = rows[~self.tags.are_bare(rows)]
        spelling, spellings = self.tags.spellings(self.source.data, rows)
        cleaned = [ATTRIBUTE.sub(unless_an_answer, tag) for tag in spellings]
        for tag, code in zip(rows.tolist(), spelling.tolist(), strict=True):
            if cleaned[code] != spellings[code]:
                yield *self.tags.extent(tag), cleaned[code].encode()
