"""The ids of documents: in an attribute of their start tag, or in an element within them."""

import re
from collections.abc import Sequence

import numpy as np

from normalizer.formats.inline.lexer import OPEN, Tags, attributes
from normalizer.formats.inline.stripping import Stripped
from normalizer.formats.inline.vocabulary import Vocabulary
from normalizer.model import utf8
from normalizer.model.arrays import Bools, Ints, changes, piece_of
from normalizer.model.source import Source


def document_ids(
    source: Source,
    tags: Tags,
    stripped: Stripped,
    document_tags: Ints,
    is_markup: Bools,
    vocabulary: Vocabulary,
) -> list[str | None]:
    """For each document's start tag, the first of the task's `ids` that has a value there."""
    spellings = utf8.strings(source.data, tags.start[document_tags], tags.end[document_tags])
    ids: list[str | None] = [None] * len(spellings)
    for place in vocabulary.task.markup.ids:
        if None not in ids:
            break
        if place.startswith("<"):
            may_hold_id = tags.named(vocabulary.among([place.strip("<>")])) & is_markup
            values = _first_texts(source, tags, stripped, document_tags, may_hold_id)
        else:
            values = _attribute_values(spellings, place.lower())
        for document, value in values.items():
            ids[document] = ids[document] or value.strip() or None
    return ids


def _attribute_values(start_tags: Sequence[str], key: str) -> dict[int, str]:
    """By document, the value of an attribute whose name is given in lower case."""
    # Most tags hold nothing else, and those need not be parsed into all their attributes.
    alone = re.compile(rf"""<[^\s>]+ {re.escape(key)}=["']([^"'&]*)["']>""")
    values = {}
    for document, tag in enumerate(start_tags):
        if found := alone.fullmatch(tag):
            values[document] = found[1]
        elif key in tag.lower():
            values[document] = attributes(tag).get(key, "")
    return values


def _first_texts(
    source: Source, tags: Tags, stripped: Stripped, document_tags: Ints, is_wanted: Bools
) -> dict[int, str]:
    """By document, the text from its first wanted start tag to the next tag."""
    wanted = np.flatnonzero((is_wanted & (tags.kind == OPEN))[:-1])
    documents = piece_of(document_tags, wanted)
    is_first = changes(documents) & (documents >= 0)
    wanted = wanted[is_first]
    documents = documents[is_first]
    files = source.file_of(tags.start[wanted])
    is_in_own_file = files == source.file_of(tags.start[document_tags[documents]])
    wanted = wanted[is_in_own_file]
    starts = stripped.position_of(wanted)
    texts = utf8.strings(stripped.text, starts, stripped.position_of(wanted + 1))
    return dict(zip(documents[is_in_own_file].tolist(), texts, strict=True))
