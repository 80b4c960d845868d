"""Spans in their context, on one line."""

from normalizer.model.mentions import Mention
from normalizer.reports.page import Piece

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


def segments(mention: Mention, other: Mention | None) -> list[tuple[str, bool, bool]]:
    """The text around a span in stretches: each with whether it is inside, and inside just one.

    Both spans must lie on the same text. Two spans give the same stretches, so they line up.
    """
    other = other or mention
    first = min(mention, other, key=lambda m: m.start)
    last = max(mention, other, key=lambda m: m.end)
    text = first.text + last.text[len(last.text) - (last.end - first.end) :] * (
        last.end > first.end
    )
    edges = sorted({mention.start, mention.end, other.start, other.end})
    stretches = [(first.left, False, False)]
    for start, end in zip(edges, edges[1:], strict=False):
        inside, in_other = mention.start <= start < mention.end, other.start <= start < other.end
        stretches.append(
            (text[start - first.start : end - first.start], inside, inside != in_other)
        )
    return [*stretches, (last.right, False, False)]


def moved(
    mention: Mention, other: Mention, side: int = _SIDE, longest: int = _LONGEST
) -> list[Piece]:
    """Like `marked`, with the characters that differ from the other version highlighted."""
    (left, _, _), *middle, (right, _, _) = segments(mention, other)
    pieces, was_inside = [Piece(_flat(left[-side:]))], False
    for text, inside, differs in [*middle, (right[:side], False, False)]:
        inside = inside and bool(mention.label)
        if inside != was_inside:
            pieces.append(Piece("⟦" if inside else "⟧", "span"))
        pieces.append(Piece(_shortened(text, longest), "moved" if differs else "span" * inside))
        was_inside = inside
    return pieces
