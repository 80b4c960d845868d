"""The words and symbols at the edges of spans: what a rule could take in or leave out."""

import unicodedata
from collections.abc import Iterable, Sequence

import regex

DOTTED = r"(?<!\w)(?:\p{L}\.){2,}"  # U.S.
# In a script without spaces each character is an item, as nothing shows where a word ends.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
LETTER = rf"[^\W{_UNSPACED}]"  # of a word between spaces
# A hyphen or an apostrophe goes with the word that is further from the span's middle.
_FORMS = {
    True: rf"{DOTTED}|[-/'’]?{LETTER}+|\S",
    False: rf"{DOTTED}|{LETTER}+[-/'’]?|\S",
}
_FIRST = {at_end: regex.compile(rf"\s*({form})") for at_end, form in _FORMS.items()}
_LAST = {at_end: regex.compile(rf"({form})\s*", regex.REVERSE) for at_end, form in _FORMS.items()}
COMPOUND = rf"{LETTER}+(?:[-/]{LETTER}+)+"
_FIRST_COMPOUND = regex.compile(rf"\s*({COMPOUND})")
_LAST_COMPOUND = regex.compile(rf"({COMPOUND})\s*", regex.REVERSE)
_UNSPACED_RUN = regex.compile(f"[{_UNSPACED}]+")
WORD_LENGTHS = (2, 3, 4)  # in characters, of what may be a longer word in such a script
CONTEXT_BYTES = 48


def inner(mention: str, *, at_end: bool) -> regex.Match[str] | None:
    """The item at a mention's edge, with the whitespace that parts it from the edge."""
    return (_LAST if at_end else _FIRST)[at_end].match(mention)


def inner_whole(mention: str, *, at_end: bool) -> regex.Match[str] | None:
    """Like `inner`, but a hyphenated word is one item."""
    compound = (_LAST_COMPOUND if at_end else _FIRST_COMPOUND).match(mention)
    return compound or inner(mention, at_end=at_end)


def outer(context: str, *, at_end: bool) -> regex.Match[str] | None:
    """The item just outside an edge, given the text beyond it."""
    return (_FIRST if at_end else _LAST)[at_end].match(context)


def is_spaced(found: regex.Match[str]) -> bool:
    """Whether whitespace parts an item from the edge."""
    return len(found[0]) > len(found[1])


def spelling(found: regex.Match[str] | None) -> str:
    """An item with its accents composed, or nothing if none was found."""
    item = found[1] if found else ""
    return item if item.isascii() else unicodedata.normalize("NFC", item)


def inner_items(mentions: Sequence[str], *, at_end: bool) -> list[str]:
    """Nothing for a mention that is a single item, as it has none to spare."""
    items = [spelling(inner(mention, at_end=at_end)) for mention in mentions]
    return [
        item if len(item) < len(mention) else ""
        for item, mention in zip(items, mentions, strict=True)
    ]


def outer_items(contexts: Sequence[str], *, at_end: bool) -> list[str]:
    """The item just outside each edge, given the text beyond it."""
    return [spelling(outer(context, at_end=at_end)) for context in contexts]


def runs_at(texts: Sequence[str], length: int, *, at_end: bool) -> list[str]:
    """So many characters from one end of each text, if all are of a script without spaces."""
    runs = (text[-length:] if at_end else text[:length] for text in texts)
    return [run if len(run) == length and _UNSPACED_RUN.fullmatch(run) else "" for run in runs]


def has_unspaced(items: Iterable[str]) -> bool:
    """Whether any item is of a script without spaces."""
    return any(map(_UNSPACED_RUN.fullmatch, set(items)))
