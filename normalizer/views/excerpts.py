"""Spans in their context, on one line."""

from itertools import pairwise

from normalizer.model.changes import Change
from normalizer.model.mentions import Mention
from normalizer.views.page import Line, Piece

_SIDE, _LONGEST = 16, 40


def _flat(text: str) -> str:
    return text.replace("\r\n", " ").replace("\n", " ")


def _shortened(text: str, longest: int) -> str:
    half = longest // 2
    return _flat(text if len(text) <= longest else f"{text[: half - 1]}…{text[-half:]}")


def marked(mention: Mention, side: int = _SIDE, longest: int = _LONGEST) -> list[Piece]:
    """`before ⟦mention⟧ after`. Corpora hardly use these brackets, so they need no colour."""
    span = _shortened(mention.text, longest)
    inner = Piece(f"⟦{span}⟧", "span") if mention.label else Piece(span)
    return [Piece(_flat(mention.left[-side:])), inner, Piece(_flat(mention.right[:side]))]


def as_text(mention: Mention, side: int = _SIDE, longest: int = _LONGEST) -> str:
    return "".join(piece.text for piece in marked(mention, side, longest))


def _on_same_text(one: Mention, other: Mention) -> bool:
    start, end = max(one.start, other.start), min(one.end, other.end)
    shared = [m.text[start - m.start : end - m.start] for m in (one, other)]
    return start <= end and shared[0] == shared[1]


def segments(mention: Mention, other: Mention | None) -> list[tuple[str, bool, bool]]:
    """The text around a span in stretches: each with whether it is inside, and inside just one.

    Two spans on the same text give the same stretches, so they line up.
    """
    other = other if other and _on_same_text(mention, other) else mention
    first = min(mention, other, key=lambda m: m.start)
    last = max(mention, other, key=lambda m: m.end)
    text = first.text + last.text[len(last.text) - (last.end - first.end) :] * (
        last.end > first.end
    )
    edges = sorted({mention.start, mention.end, other.start, other.end})
    stretches = [(first.left, False, False)]
    for start, end in pairwise(edges):
        inside, in_other = mention.start <= start < mention.end, other.start <= start < other.end
        stretches.append(
            (text[start - first.start : end - first.start], inside, inside != in_other)
        )
    return [*stretches, (last.right, False, False)]


def diff_lines(change: Change) -> list[Line]:
    old, new = change.before, change.after
    labels = f"  {old.label} → {new.label or 'dropped'}" * (old.label != new.label)
    return [
        [Piece("- ", "faint"), *_moved(old, new)],
        [Piece("+ ", "faint"), *_moved(new, old), labels],
    ]


def _moved(mention: Mention, other: Mention) -> list[Piece]:
    """Like `marked`, with the characters that differ from the other version highlighted."""
    (left, _, _), *middle, (right, _, _) = segments(mention, other)
    pieces, was_inside = [Piece(_flat(left[-_SIDE:]))], False
    for text, inside, differs in [*middle, (right[:_SIDE], False, False)]:
        inside = inside and bool(mention.label)
        if inside != was_inside:
            pieces.append(Piece("⟦" if inside else "⟧", "span"))
        pieces.append(Piece(_shortened(text, _LONGEST), "moved" if differs else "span" * inside))
        was_inside = inside
    return pieces
