"""XML that no task describes: what may be taken for an entity, and which files to refuse."""

import re
from collections.abc import Hashable, Iterator
from typing import NamedTuple

import numpy as np

from normalizer.formats.inline.prologs import Foreign, Prologs
from normalizer.formats.inline.records import Shapes
from normalizer.formats.inline.vocabulary import Vocabulary
from normalizer.formats.inline.xml_parsing import Parsed
from normalizer.model import utf8
from normalizer.model.arrays import NONE, Bools, Ints, ints, mask
from normalizer.model.findings import Fault
from normalizer.model.notes import a_few
from normalizer.model.source import Source

# The names under which standoff formats give where an annotation starts, or its whole range.
_OFFSET_NAME = (
    r"(?:\w*[_-]|char\w*)?(?:start|begin|from|offsets?|spans?)(?:[_-]?(?:node|offset|char))?"
)
_OFFSET_ATTRIBUTE = re.compile(rf"""\s{_OFFSET_NAME}\s*=\s*["']\d+(?:[-~,; ]\d+)*["']""", re.I)
_OFFSET_ELEMENT = re.compile(_OFFSET_NAME, re.IGNORECASE)
_DIGITS = utf8.one_of(b"0123456789")
_EXPORT = "Export it as inline XML, or in another of the formats that `--from` lists."


class Presumption(NamedTuple):
    """What reading makes of the elements that nothing names."""

    not_entities: Ints  # elements that were labelled, and must not be
    presumed_tags: Ints  # the start tags of those that are only taken for entities
    field_tags: Ints  # the tags of records and their fields, which part words
    refusals: list[Fault]
    notes: list[str]
    choices: Hashable = ()  # those that rest on all of an XML document


NO_PRESUMPTION = Presumption(NONE, NONE, NONE, [], [])


def presume(
    source: Source,
    parsed: Parsed,
    prologs: Prologs,
    is_labelled: Bools,
    vocabulary: Vocabulary,
    has_labels: bool,
) -> Presumption:
    """Judge each document. With `has_labels`, the user has listed all the labels of interest."""
    shapes = Shapes(source.data, parsed, vocabulary)
    judge = _Judge(source, parsed, shapes, vocabulary)
    is_entity = is_labelled & ~judge.is_field
    is_declared = shapes.named(vocabulary.is_declared)
    is_presumed = is_entity & ~is_declared & ~shapes.named(vocabulary.is_common)

    foreign = prologs.foreign()
    # An unknown namespace or DTD may be the annotators' own, if their labels leave no doubt.
    is_doubtful = judge.documents_with(is_presumed)
    is_doubtful |= judge.documents_with(judge.is_field) & ~judge.documents_with(is_entity)
    foreign = {key: own for key, own in foreign.items() if own.is_known or is_doubtful[key]}
    is_named = judge.documents_with(shapes.named(vocabulary.is_named))
    reasons = {
        document: judge.foreign_reason(document, own)
        for document, own in foreign.items()
        if not has_labels and not is_named[document]
    }
    reasons |= dict(judge.textless_reasons(is_entity, foreign))
    refusals = [
        Fault("unknown-format", int(prologs.root_starts[key]), int(prologs.root_ends[key]), *reason)
        for key, reason in sorted(reasons.items())
    ]

    count = len(parsed.documents.starts)
    is_refused = mask(count, ints(reasons))[shapes.document]
    is_entity &= ~is_refused & (is_declared | ~mask(count, ints(foreign))[shapes.document])
    is_presumed &= is_entity
    notes = [] if has_labels else _notes(shapes, is_presumed, ~is_entity & ~is_refused, vocabulary)
    elements = parsed.elements
    return Presumption(
        not_entities=np.flatnonzero(is_labelled & ~is_entity),
        presumed_tags=elements.opening[is_presumed],
        field_tags=np.append(elements.opening[judge.is_field], elements.closing[judge.is_field]),
        refusals=refusals,
        notes=notes,
        choices=(frozenset(shapes.names_of(judge.is_field)), bool(foreign)) if count == 1 else (),
    )


class _Reason(NamedTuple):
    """Why a document is refused."""

    message: str
    hint: str


class _Judge:
    """Tells what the documents are that hold no inline annotation."""

    def __init__(
        self, source: Source, parsed: Parsed, shapes: Shapes, vocabulary: Vocabulary
    ) -> None:
        self._data = source.data
        self._parsed = parsed
        self._shapes = shapes
        self._vocabulary = vocabulary
        self._is_odd = shapes.is_child & ~shapes.named(vocabulary.is_structure)
        # Most files show at a glance that all is inline, and are spared the study of shapes.
        self._is_all_inline = bool(shapes.touch_text(np.flatnonzero(self._is_odd)).all())
        self.is_field = np.zeros(len(self._is_odd), bool)
        if not self._is_all_inline:
            self.is_field = shapes.is_field & self._is_odd

    def documents_with(self, is_chosen: Bools) -> Bools:
        """Which documents hold one of some elements."""
        return mask(len(self._parsed.documents.starts), self._shapes.document[is_chosen])

    def foreign_reason(self, document: int, foreign: Foreign) -> _Reason:
        """The reason to refuse a document in someone else's vocabulary."""
        message = f"The file seems to be {foreign.description}, not inline annotation."
        return _Reason(message, self._how_to_name(document))

    def textless_reasons(
        self, is_entity: Bools, foreign: dict[int, Foreign]
    ) -> Iterator[tuple[int, _Reason]]:
        """The documents that hold standoff annotation or mere records, each with its reason."""
        if self._is_all_inline:
            return
        shapes = self._shapes
        has_text = self.documents_with(shapes.ink_size > 0)
        has_only_empty_entities = self.documents_with(is_entity) & ~has_text
        is_entity = is_entity & (shapes.ink_size > 0)
        lacks_inline = ~self.documents_with(is_entity & shapes.is_inline)
        is_standoff = lacks_inline & self.documents_with(self._state_offsets(lacks_inline))
        lacks_prose = ~self.documents_with(shapes.is_prose) & self.documents_with(self._is_odd)
        is_named = self.documents_with(is_entity & shapes.named(self._vocabulary.is_declared))
        is_records = lacks_inline & lacks_prose & ~is_named & ~has_only_empty_entities
        for document in np.flatnonzero(is_standoff | is_records).tolist():
            known = foreign.get(document)
            kind = f"{known.description}: " if known and known.is_known else ""
            if is_standoff[document]:
                message = f"The file seems to be {kind}standoff XML, which marks by offsets."
                yield document, _Reason(message, _EXPORT)
            elif has_text[document]:
                message = f"The file seems to be {kind}XML records, with no running text."
                yield document, _Reason(message, self._how_to_name(document))
            else:
                message = f"The file seems to be {kind}XML with no text outside its attributes."
                yield document, _Reason(message, _EXPORT)

    def _state_offsets(self, is_wanted_document: Bools) -> Bools:
        """Which elements of some documents give an offset, in an attribute or as their text."""
        shapes = self._shapes
        is_wanted = self._is_odd & is_wanted_document[shapes.document]
        rows = np.flatnonzero(is_wanted)
        start_tags = self._parsed.elements.opening[rows]
        spelling, spellings = self._parsed.tags.spellings(self._data, start_tags)
        has_offset = np.array([bool(_OFFSET_ATTRIBUTE.search(tag)) for tag in spellings], bool)
        states_offset = mask(len(is_wanted), rows[has_offset[spelling]])

        is_offset = shapes.named(lambda name: bool(_OFFSET_ELEMENT.fullmatch(name)))
        rows = np.flatnonzero(is_offset & is_wanted & self.is_field)
        text_starts = self._parsed.tags.end[self._parsed.elements.opening[rows]]
        states_offset[rows[_DIGITS[utf8.byte_at(self._data, text_starts)]]] = True
        return states_offset

    def _how_to_name(self, document: int) -> str:
        shapes = self._shapes
        names = shapes.names_of(self._is_odd & (shapes.document == document))
        own = f" It has {a_few(names)}." if names else ""
        return f"Name the elements that are entities with --labels, or in a --task file.{own}"


def _notes(
    shapes: Shapes, is_presumed: Bools, is_markup: Bools, vocabulary: Vocabulary
) -> list[str]:
    """One note for each name, so that the notes do not depend on how files fall into batches."""
    notes = [
        f"<{name}> is taken for an entity, though no task or --labels names it."
        for name in shapes.names_of(is_presumed)
    ]
    # These names are labels in some schemes, and blocks would not stand within a sentence.
    may_be_label = shapes.named(vocabulary.among(vocabulary.task.markup.xml_structure))
    rows = np.flatnonzero(may_be_label & is_markup & ~shapes.is_empty)
    is_doubtful = mask(len(is_markup), rows[shapes.touch_text(rows)])
    notes += [
        f"<{name}> is read as markup, not as an entity. To make it one: --labels."
        for name in shapes.names_of(is_doubtful)
    ]
    return notes
