"""Whitespace between the words that only markup parts.

The separator is the text of a tag, as a character is that of a reference, so it has its place in
the source. It is no ink, and so changes no score.
"""

from typing import NamedTuple

import numpy as np

from normalizer.formats.inline.lexer import CLOSE, OPEN, Tags, attributes
from normalizer.formats.inline.markers import is_blank
from normalizer.formats.inline.stripping import Stripped
from normalizer.formats.inline.vocabulary import Vocabulary
from normalizer.model import utf8
from normalizer.model.arrays import NONE, Bools, Ints, among, changes, distinct
from normalizer.model.source import Source
from normalizer.model.words import is_in_word

_CLOSING_PUNCTUATION = utf8.one_of(b",.;:!?)]")


class BlockTags(NamedTuple):
    """The tags of blocks and breaks."""

    parting: Ints
    joining: Ints  # these say, by an attribute, that they stand inside a word


def block_tags(data: bytes, tags: Tags, is_markup: Bools, vocabulary: Vocabulary) -> BlockTags:
    """Which of the tags that mark no entity part words, and which join them."""
    is_parting = tags.named(vocabulary.is_block) & is_markup
    is_joining = np.zeros(len(tags), bool)
    for code, name in enumerate(tags.names):
        for join in vocabulary.joins_for(name):
            rows = np.flatnonzero((tags.name == code) & is_markup)
            if join.attribute is None:
                is_parting[rows] = False
                continue
            spelling, spellings = tags.spellings(data, rows)
            values = [attributes(tag).get(join.attribute.lower()) for tag in spellings]
            rows = rows[np.array([value == join.value for value in values], bool)[spelling]]
            is_joining[rows] = True
            is_joining[_end_tags_right_after(tags, rows)] = True
    return BlockTags(np.flatnonzero(is_parting & ~is_joining), np.flatnonzero(is_joining))


def _end_tags_right_after(tags: Tags, rows: Ints) -> Ints:
    """Some writers spell an empty element with two tags."""
    start_tags = rows[(tags.kind[rows] == OPEN) & (rows + 1 < len(tags))]
    following = start_tags + 1
    end_tags: Ints = following[tags.kind[following] == CLOSE]
    return end_tags


def part_words(
    source: Source,
    tags: Tags,
    stripped: Stripped,
    parting: Ints,
    document_tags: Ints,
    aside_tags: Ints = NONE,
) -> None:
    """Put a line feed at the parting tags where no whitespace is, and at the edges of asides.

    The running text stays parted if an aside is taken out, along with its own line feeds.
    """
    data = source.data
    following = utf8.byte_at(data, tags.end[parting])
    is_needless = utf8.BLANK[following] | is_blank(data, tags.start[parting] - 1)
    # Punctuation shows that an element such as `title` stands within a sentence.
    is_needless |= (tags.kind[parting] == CLOSE) & _CLOSING_PUNCTUATION[following]
    parting = parting[~is_needless]
    if not len(parting) and not len(aside_tags):
        return
    document_starts = np.append(source.bounds, tags.start[document_tags])

    positions = stripped.position_of(parting)
    is_wanted = touch(stripped.text, positions) | among(positions, stripped.position_of(aside_tags))
    is_wanted &= ~among(positions, distinct(stripped.cuts.forward(document_starts)))
    parting = parting[is_wanted]
    is_first = changes(positions[is_wanted]) | changes(np.searchsorted(aside_tags, parting))
    stripped.separate_at(parting[is_first & ~among(parting, aside_tags)], b"\n")

    positions = stripped.position_of(aside_tags)
    is_wanted = touch(stripped.text, positions) & changes(positions)
    is_wanted &= ~among(positions, distinct(stripped.cuts.forward(document_starts)))
    stripped.separate_at(aside_tags[is_wanted], b"\n")


def part_tokens(tags: Tags, stripped: Stripped, is_markup: Bools, vocabulary: Vocabulary) -> None:
    """Put a space where one token's element ends and another's starts, within what seems a word."""
    if not any(map(vocabulary.is_word, tags.names)):
        return
    rows = np.flatnonzero(tags.named(vocabulary.is_word) & is_markup)
    positions = stripped.position_of(rows)
    meets_next = (tags.kind[rows[:-1]] == CLOSE) & (tags.kind[rows[1:]] == OPEN)
    meets_next &= positions[:-1] == positions[1:]
    rows = rows[:-1][meets_next]
    positions = positions[:-1][meets_next]
    text = stripped.text
    is_in_a_word = utf8.characters_pass(text, positions, is_in_word)
    is_in_a_word &= utf8.characters_pass(text, utf8.character_start(text, positions), is_in_word)
    stripped.separate_at(rows[is_in_a_word], b" ")


def touch(text: bytes, positions: Ints) -> Bools:
    """Whether no whitespace stands on either side of each position."""
    return ~is_blank(text, positions - 1) & ~is_blank(text, positions)
