"""Spans in their context, on one line."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from normalizer.model.brackets import BRACKETS, QUOTES, Pairs
from normalizer.model.changes import Change
from normalizer.model.mentions import Mention
from normalizer.views.page import Line, Piece

# In characters: the context on each side, and the most that is shown of a span.
_CONTEXT = 16
_LONGEST = 40
_AROUND_SYMBOL = 8
_LONE_SHOWN = 3  # of the openers, and of the closers
_PAIRED_SYMBOLS = (Pairs(BRACKETS), Pairs(QUOTES))
# Corpora hardly use these brackets, so they need no colour.
_OPEN = "⟦"
_CLOSE = "⟧"


class Stretch(NamedTuple):
    """A piece of text that no edge of two versions of a span divides."""

    text: str
    is_inside: bool = False  # of the span that is shown
    differs: bool = False  # it is inside just one of the versions


def marked(mention: Mention, context: int = _CONTEXT, longest: int = _LONGEST) -> list[Piece]:
    """`before ⟦mention⟧ after`, with so many characters at most. A dropped span has no brackets."""
    text = _shortened(mention.text, longest)
    span = Piece(f"{_OPEN}{text}{_CLOSE}", "span") if mention.label else Piece(text)
    before = Piece(_on_one_line(mention.left[-context:]))
    after = Piece(_on_one_line(mention.right[:context]))
    return [before, span, after]


def stretches(mention: Mention, other: Mention | None) -> list[Stretch]:
    """A span's text, cut at the edges of another version, between its left and right context.

    Two spans on the same text give the same stretches, so they line up.
    """
    if other is None or not _on_same_text(mention, other):
        other = mention
    first = other if other.start < mention.start else mention
    last = other if other.end > mention.end else mention
    text = first.text
    if beyond_first := last.end - first.end:
        text += last.text[len(last.text) - beyond_first :]

    is_dropped = not mention.label
    found = [Stretch(first.left)]
    for start, end in pairwise(sorted({mention.start, mention.end, other.start, other.end})):
        in_mention = mention.start <= start < mention.end
        in_other = other.start <= start < other.end
        piece = text[start - first.start : end - first.start]
        found.append(Stretch(piece, in_mention and not is_dropped, in_mention != in_other))
    found.append(Stretch(last.right))
    return found


def diff_lines(change: Change) -> list[Line]:
    """A `-` line for the span before a change, and a `+` line for the span after it."""
    old = change.before
    new = change.after
    relabelling = ""
    if old.label != new.label:
        relabelling = f"  {old.label} → {new.label or 'dropped'}"
    return [
        [Piece("- ", "faint"), *_highlighted(old, new)],
        [Piece("+ ", "faint"), *_highlighted(new, old), relabelling],
    ]


def evidence_of(change: Change) -> list[Piece]:
    """The evidence for a change, to follow its rule's name."""
    return [Piece(f" ({_on_one_line(change.evidence)})", "faint")] if change.evidence else []


def _on_one_line(text: str) -> str:
    return text.replace("\r\n", " ").replace("\n", " ")


def _shortened(text: str, longest: int, kept: Iterable[int] = ()) -> str:
    """A text on one line. A long one loses its middle, except around the `kept` indices."""
    if len(text) <= longest:
        return _on_one_line(text)
    half = longest // 2
    islands = [(index - _AROUND_SYMBOL, index + 1 + _AROUND_SYMBOL) for index in sorted(kept)]
    shown_to = half - 1
    shown = text[:shown_to]
    for start, end in sorted([*islands, (len(text) - half, len(text))]):
        if start > shown_to + 1:  # an ellipsis for one character would save nothing
            shown += "…"
            shown_to = start
        shown += text[shown_to:end]
        shown_to = max(shown_to, end)
    return _on_one_line(shown)


def _lone_symbols(text: str) -> list[int]:
    """Where a long text has brackets and quotes without a partner, which make rules move edges."""
    if len(text) <= _LONGEST:
        return []
    indices = []
    for symbols in _PAIRED_SYMBOLS:
        balance = symbols.balance(text)
        indices += balance.openers[-_LONE_SHOWN:] + balance.closers[:_LONE_SHOWN]
    return indices


def _on_same_text(one: Mention, other: Mention) -> bool:
    """Whether two spans touch or overlap, and agree on the text that they share."""
    start = max(one.start, other.start)
    end = min(one.end, other.end)
    if start > end:
        return False
    in_one = one.text[start - one.start : end - one.start]
    in_other = other.text[start - other.start : end - other.start]
    return in_one == in_other


def _highlighted(mention: Mention, other: Mention) -> list[Piece]:
    """Like `marked`, with the characters that differ from the other version highlighted."""
    left, *middle, right = stretches(mention, other)
    pieces = [Piece(_on_one_line(left.text[-_CONTEXT:]))]
    is_open = False
    for stretch in middle:
        if stretch.is_inside != is_open:
            pieces.append(Piece(_CLOSE if is_open else _OPEN, "span"))
            is_open = stretch.is_inside
        text = _shortened(stretch.text, _LONGEST, _lone_symbols(stretch.text))
        pieces.append(Piece(text, _style(stretch)))
    if is_open:
        pieces.append(Piece(_CLOSE, "span"))
    pieces.append(Piece(_on_one_line(right.text[:_CONTEXT])))
    return pieces


def _style(stretch: Stretch) -> str:
    if stretch.differs:
        return "moved"
    return "span" if stretch.is_inside else ""
