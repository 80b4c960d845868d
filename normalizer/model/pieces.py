"""Joining the tagged tokens of a transformers pipeline into entities."""

from collections.abc import Sequence
from typing import NamedTuple

from normalizer.model.document import Span, trimmed

OUTSIDE = "O"
_OPENING = ("B-", "S-", "U-")
_CLOSING = ("E-", "L-", "S-", "U-")
PREFIXES = ("I-", *_OPENING, *_CLOSING)


class Piece(NamedTuple):
    """A pipeline's token, whose span has a tag such as B-PER for its label."""

    span: Span
    is_inside_word: bool

    @property
    def label(self) -> str:
        """Its tag without the prefix."""
        tag = self.span.label
        return tag[2:] if tag.startswith(PREFIXES) else tag

    def ends_word_of(self, last: "Piece") -> bool:
        """Whether it is a further piece of the word that the last one is in."""
        return self.is_inside_word and self.span.start == last.span.end

    def continues(self, last: "Piece", text: str) -> bool:
        """Whether its tag and its place carry on the last piece's entity."""
        if self.span.label.startswith(_OPENING) or last.span.label.startswith(_CLOSING):
            return False
        if self.label != last.label or self.span.start < last.span.start:
            return False
        # A pipeline leaves out the tokens that are in no entity.
        return not text[last.span.end : self.span.start].strip()


def joined(pieces: Sequence[Piece], text: str) -> list[Span]:
    """The entities that some pieces of a text make up."""
    spans: list[Span] = []
    last = None
    for word in _whole_words(pieces):
        if last and word.continues(last, text):
            spans[-1] = spans[-1]._replace(end=word.span.end)
        else:
            spans.append(word.span._replace(label=word.label))
        last = word
    # A token may be mere white space, as a tokenizer of bytes makes it.
    entities = (trimmed(span, text) for span in spans if span.label != OUTSIDE)
    return [span for span in entities if span.start < span.end]


def _whole_words(pieces: Sequence[Piece]) -> list[Piece]:
    """Each word under its first piece's tag, as models are trained on no other."""
    words: list[Piece] = []
    for piece in pieces:
        if words and piece.ends_word_of(words[-1]):
            span = words[-1].span._replace(end=piece.span.end)
            words[-1] = words[-1]._replace(span=span)
        else:
            words.append(piece)
    return words
