"""Telling how a document's offsets count: from its stored mentions, or from its words' edges."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from normalizer.formats.standoff.countings import (
    CODE_POINTS,
    COUNTINGS,
    PROVABLE,
    Counting,
    Range,
    Ruler,
    counts_alike,
)
from normalizer.model.document import Document
from normalizer.model.findings import Fault
from normalizer.model.words import fit_words

NEARBY_CHARACTERS = 10
_CLEAR_MAJORITY = 10  # times as many spans put right as left wrong


class StatedSpan(NamedTuple):
    """A span as its file gives it."""

    parts: Sequence[Range]  # several if it is discontinuous
    mention: str | None
    declaration: Range  # in the source

    def read(self, ruler: Ruler) -> list[Range] | None:
        """Its parts in code points, if a way of counting makes each a range of the text."""
        parts = [part for start, end in self.parts if (part := ruler.read(start, end))]
        return parts if len(parts) == len(self.parts) else None

    @property
    def offsets(self) -> str:
        """For a message."""
        return _spelt(self.parts)


@dataclass
class StatedDocument:
    """A text, and its spans as its file gives them."""

    text: str
    has_mentions: bool  # whether any span stores its text
    list_spans: Callable[[], list[StatedSpan]]

    @classmethod
    def of(cls, text: str, spans: list[StatedSpan]) -> "StatedDocument":
        """A document whose spans are at hand."""
        return cls(text, any(span.mention is not None for span in spans), spans.copy)

    @cached_property
    def spans(self) -> list[StatedSpan]:
        """Listed when they are needed, as most documents pass on a look at their text."""
        return self.list_spans()

    def holds_mention(self, span: StatedSpan, parts: Sequence[Range]) -> bool:
        """Whether some ranges hold a span's mention, as is taken on trust if it has none."""
        if span.mention is None:
            return True
        start, end = hull(parts)
        if same_mention(self.text[start:end], span.mention):
            return True
        pieces = [self.text[start:end] for start, end in parts]
        return len(parts) > 1 and _ink("".join(pieces)) == _ink(span.mention)


def hull(parts: Sequence[Range]) -> Range:
    """From the first start to the last end."""
    return min(start for start, _ in parts), max(end for _, end in parts)


def same_mention(one: str, other: str) -> bool:
    """Formats store line ends and tabs as spaces, and editors compose accents."""
    return one == other or _composed_words(one) == _composed_words(other)


def proven_counting(document: StatedDocument, native: Sequence[Counting]) -> Counting | None:
    """The way of counting that finds every stored mention that any way finds.

    The format's `native` ways come first. None means that the mentions contradict each other.
    """
    stored = {number for number, span in enumerate(document.spans) if span.mention is not None}
    found = {}
    for counting in dict.fromkeys([*native, *PROVABLE]):
        # A foreign way must not pass merely by taking in a space.
        found[counting] = set(_found(document, counting, exactly=counting not in native))
        if found[counting] == stored:
            return counting
    findable = set().union(*found.values())
    return next((counting for counting, own in found.items() if own == findable), None)


def _found(document: StatedDocument, counting: Counting, *, exactly: bool) -> Iterator[int]:
    ruler = Ruler(document.text, counting)
    for number, span in enumerate(document.spans):
        parts = span.read(ruler)
        if span.mention is None or parts is None or not document.holds_mention(span, parts):
            continue
        start, end = hull(parts)
        if not exactly or _edge_spaces(document.text[start:end]) == _edge_spaces(span.mention):
            yield number


def explain(document: StatedDocument, span: StatedSpan, parts: Sequence[Range] | None) -> Fault:
    """What is wrong with a span whose `parts` are no ranges, or do not hold its mention."""
    stated = f"Offsets {span.offsets}"
    for cause, right_parts in _other_readings(document, span):
        if document.holds_mention(span, right_parts):
            right = _spelt([_tight(document.text, *part) for part in right_parts])
            message = f"{stated} {cause}: '{span.mention}' is at {right}."
            hint = f"Write {right}: code points, end exclusive."
            return Fault("wrong-offsets", *span.declaration, message, hint)
    if parts is None:
        message = f"{stated} are no range of the text's {len(document.text)} characters."
        return Fault("wrong-offsets", *span.declaration, message)
    held = " ".join(document.text[start:end] for start, end in parts)
    message = f"{stated} hold '{held}', not '{span.mention}'."
    return Fault("mention-mismatch", *span.declaration, message)


def _other_readings(
    document: StatedDocument, span: StatedSpan
) -> Iterator[tuple[str, list[Range]]]:
    """Each possible cause, the likeliest first, with the ranges that the offsets then mean."""
    if not span.mention or span.mention.isspace():
        return
    for counting in PROVABLE:
        if parts := span.read(Ruler(document.text, counting)):
            yield counting.description, parts
    start, end = hull(span.parts)
    if start >= 0 and len(span.mention) == end - start:
        earliest = max(start - NEARBY_CHARACTERS, 0)
        found = document.text.find(span.mention, earliest, end + NEARBY_CHARACTERS)
        if found >= 0:
            yield f"are off by {start - found:+}", [(found, found + len(span.mention))]


def would_be_doubted(document: Document) -> bool:
    """Whether a reader would take a document's offsets for another unit, given no mentions."""
    ranges = [(span.start, span.end) for span in document.spans]
    if counts_alike(document.text) or fit_words(document.text, ranges):
        return False
    spans = [StatedSpan([own], None, own) for own in ranges]
    stated = [StatedDocument.of(document.text, spans)]
    return any(span_put_right(stated, CODE_POINTS, other) for other in COUNTINGS.values())


def span_put_right(
    documents: Sequence[StatedDocument], assumed: Counting, other: Counting
) -> StatedSpan | None:
    """A span that only another counting puts on words' edges, if that one fits clearly better.

    Spans that both countings read alike say nothing either way.
    """
    put_right = []
    left_wrong = 0
    for document in documents:
        text = document.text
        if not (assumed.irregular.search(text) or other.irregular.search(text)):
            continue
        assumed_ruler = Ruler(text, assumed)
        other_ruler = Ruler(text, other)
        for span in document.spans:
            assumed_parts = span.read(assumed_ruler)
            other_parts = span.read(other_ruler)
            if assumed_parts == other_parts:
                continue
            if not (other_parts and fit_words(text, other_parts)):
                left_wrong += 1
            elif not (assumed_parts and fit_words(text, assumed_parts)):
                put_right.append(span)
            if left_wrong > len(put_right) + _CLEAR_MAJORITY:
                return None  # which spares a large file the rest
    return put_right[0] if len(put_right) > _CLEAR_MAJORITY * left_wrong else None


def _composed_words(text: str) -> list[str]:
    return unicodedata.normalize("NFC", text).split()


def _ink(text: str) -> str:
    return "".join(_composed_words(text))


def _edge_spaces(text: str) -> tuple[bool, bool]:
    return text[:1].isspace(), text[-1:].isspace()


def _tight(text: str, start: int, end: int) -> Range:
    held = text[start:end]
    start += len(held) - len(held.lstrip())
    return start, start + len(held.strip())


def _spelt(parts: Sequence[Range]) -> str:
    return " and ".join(f"{start}–{end}" for start, end in parts)
