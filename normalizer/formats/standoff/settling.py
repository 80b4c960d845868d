"""From the offsets that files state to code points, with a fault wherever that is in doubt."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from normalizer.formats.standoff.countings import CODE_POINTS, COUNTINGS, Counting, Range, Ruler
from normalizer.formats.standoff.offsets import (
    StatedDocument,
    StatedSpan,
    explain,
    hull,
    proven_counting,
    span_put_right,
)
from normalizer.model.details import Fragments, fragments_of
from normalizer.model.findings import CODES, Fault


class Unsettled(NamedTuple):
    """A document whose offsets need a closer look."""

    document: int
    first_span: int
    native: Sequence[Counting]  # the ways of counting that are no fault in its format
    stated: StatedDocument
    is_plain: bool  # taken as code points, each span is one range of the text


@dataclass
class Settled:
    """What such documents' offsets mean. Spans go by their number as listed."""

    ranges: dict[int, list[Range]] = field(default_factory=dict)  # of each document's spans
    countings: dict[int, Counting] = field(default_factory=dict)  # to write in, if not code points
    fragments: dict[int, Fragments] = field(default_factory=dict)
    miscounted: dict[int, Range] = field(default_factory=dict)  # with their stated offsets
    unplaced: list[int] = field(default_factory=list)
    frozen: list[int] = field(default_factory=list)
    pinned: list[int] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def settle_offsets(files: Iterable[Sequence[Unsettled]], said: str | None) -> Settled:
    """Read the offsets of each file's documents. `said` is the user's `--offsets`."""
    settled = Settled()
    for documents in files:
        bare = [own for own in documents if not own.stated.has_mentions]
        if bare:
            counting = _counting_without_mentions(bare, said, settled)
            for document in bare:
                if counting is not CODE_POINTS or not document.is_plain:
                    _place(document, counting, counting, settled)
        for document in documents:
            if document.stated.has_mentions:
                _settle_by_mentions(document, settled)
    return settled


def _counting_without_mentions(
    documents: Sequence[Unsettled], said: str | None, settled: Settled
) -> Counting:
    """Words' edges prove nothing. They only raise a doubt, for the user to settle."""
    usual = documents[0].native[0]
    stated = [document.stated for document in documents]
    if said is not None:
        # One option serves both sides of a comparison, of which only one may need it.
        counting = COUNTINGS[said]
        if counting is not usual and span_put_right(stated, counting, usual):
            note = f"the offsets {usual.description}, as --offsets {said} would cut words."
            settled.notes.append(note)
            return usual
        return counting
    for other in COUNTINGS.values():
        if other is not usual and (span := span_put_right(stated, usual, other)):
            settled.faults.append(_doubt(span, usual, other))
            return other  # so that no further fault follows from this one
    return usual


def _doubt(span: StatedSpan, usual: Counting, other: Counting) -> Fault:
    message = f"Offsets {span.offsets} fit whole words only if they {other.description}."
    hint = f"Say how the file counts: --offsets {other.name}, or --offsets {usual.name}."
    return Fault("doubtful-offsets", *span.declaration, message, hint)


def _settle_by_mentions(document: Unsettled, settled: Settled) -> None:
    usual = document.native[0]
    counting = proven_counting(document.stated, document.native) or usual
    _place(document, counting, counting if counting in document.native else usual, settled)


def _place(document: Unsettled, counting: Counting, to_write: Counting, settled: Settled) -> None:
    """Read a document's offsets in one way. If they are to be written in another, report them."""
    stated = document.stated
    ruler = Ruler(stated.text, counting)
    ranges = settled.ranges[document.document] = []
    mismatched = []
    for number, span in enumerate(stated.spans, document.first_span):
        parts = span.read(ruler)
        ranges.append(hull(parts) if parts else (0, 0))
        if parts is None or not stated.holds_mention(span, parts):
            fault = explain(stated, span, parts)
            settled.faults.append(fault)
            mismatched.append(number)
            if CODES[fault.code].fatal:
                settled.unplaced.append(number)
        if parts and len(parts) > 1 and (fragments := fragments_of(stated.text, parts)):
            settled.fragments[number] = fragments
            settled.frozen.append(number)
    settled.frozen += mismatched  # rewriting one would lose its stored mention
    if to_write is not CODE_POINTS:
        settled.countings[document.document] = to_write
    if counting is not to_write:
        _report_miscounted(document, counting, to_write, settled, mismatched)


def _report_miscounted(
    document: Unsettled,
    counting: Counting,
    to_write: Counting,
    settled: Settled,
    mismatched: Sequence[int],
) -> None:
    stated = document.stated
    ruler = Ruler(stated.text, to_write)
    numbered = dict(enumerate(stated.spans, document.first_span))
    placed = zip(numbered.items(), settled.ranges[document.document], strict=True)
    wrong = {
        number: hull(span.parts)
        for (number, span), own in placed
        if ruler.state(*own) != hull(span.parts)
    }
    if not wrong:
        return
    first = numbered[min(wrong)]
    start, end = ruler.state(*settled.ranges[document.document][min(wrong) - document.first_span])
    message = (
        f"This document's offsets {counting.description}, as its mentions prove: "
        f"{first.offsets} is read as {start}–{end}."
    )
    settled.faults.append(Fault("miscounted-offsets", *first.declaration, message))
    if wrong.keys().isdisjoint(mismatched):  # a span that both ways read alike is no obstacle
        settled.miscounted |= wrong
    else:  # the document must not end up counted in two ways
        settled.frozen += numbered
        settled.pinned += numbered
