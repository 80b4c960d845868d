"""The rows of a review: changes that await a decision."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from normalizer.decisions.lines import log_line
from normalizer.jobs.report.rows import Row
from normalizer.measures.scenes import Sight
from normalizer.model.changes import Change
from normalizer.model.document import Document, Span
from normalizer.model.mentions import CONTEXT_BYTES, Mention
from normalizer.model.review import Review

_DISCONTINUOUS = "This span is discontinuous, so it can only be changed by hand."


def review_rows(review: Review, captions: tuple[str, str]) -> Iterator[Row]:
    """A row for each change, between its document as it stands and with every change made."""
    for document, listed in review.documents:
        changes = [change for change in listed if change.kind != "offsets"]  # nobody decides those
        moves = list(map(_move, changes))
        changed = _with_moves(document, moves)
        for change, (old, new) in zip(changes, moves, strict=True):
            yield Row(
                kind=change.kind,
                outcome="" if old == new else change.verb,
                place=change,
                captions=captions,
                scene=(Sight(document, old), Sight(changed, new)),
                rule="" if change.rule == "diff" else change.rule,
                note=_DISCONTINUOUS if change.kind == "discontinuous" else change.evidence,
                record=_record(change, document.text),
            )


def _move(change: Change) -> tuple[Span, Span]:
    """The span before a change and after it."""
    return change.before.span, change.after.span


def _with_moves(document: Document, moves: Sequence[tuple[Span, Span]]) -> Document:
    spans = Counter(document.spans)
    spans -= Counter(old for old, _ in moves)
    spans += Counter(new for _, new in moves if new.label)
    return replace(document, spans=sorted(spans.elements()))


def _record(change: Change, text: str) -> dict[str, Any]:
    """A change's line of a log, without the strings that the page can take from the text."""
    record: dict[str, Any] = json.loads(log_line(change))
    for key, mention in (("before", change.before), ("after", change.after)):
        if _follows_from(text, mention):
            record[key] = {"label": mention.label, "start": mention.start, "end": mention.end}
    return record


def _follows_from(text: str, mention: Mention) -> bool:
    """Whether `records.js` would rebuild just this mention from its offsets."""
    left = text[max(mention.start - CONTEXT_BYTES, 0) : mention.start].encode()
    right = text[mention.end : mention.end + CONTEXT_BYTES].encode()
    return (
        mention.text == text[mention.start : mention.end]
        and mention.left == left[-CONTEXT_BYTES:].decode(errors="ignore")
        and mention.right == right[:CONTEXT_BYTES].decode(errors="ignore")
    )
