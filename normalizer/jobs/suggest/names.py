"""What a learnt trim may leave of a name, and what it must never take, as patterns."""

import unicodedata

from normalizer.rules.patterns import Edge, Lists

LISTS: Lists = {
    "greek-letters": [unicodedata.name(letter).split()[-1].lower() for letter in "αβγδεζηθκμστω"]
}

# A letter or a number that tells a name from its kin, as in RNase H, factor VIII and TNF alpha.
DESIGNATOR = r"(?:\p{L}|\d+\p{L}?|[IVX]+\p{L}?|\L<greek-letters>)"
ENDS_IN_DESIGNATOR = rf"(?<![^\s-]){DESIGNATOR}$"
# In lower case, and whole if it is a compound.
COMMON_WORD = r"\p{Ll}{2,}(?:-\p{Ll}+)*(?<!(?<!\p{L})\L<greek-letters>)"

# A digit or an inner capital makes a word look like a symbol.
SYMBOLIC = r"\p{L}\p{Lu}|\p{L}-?\d|\d\p{L}"
# A symbol that can be a name by itself, unlike D2, VIII, factor-6 and CREB-binding.
SYMBOL = (
    r"(?=\w\S\S)(?![IVX]+\b|\p{Ll}{4})"
    rf"\S*(?:{SYMBOLIC})\S*(?<!-(?!\L<greek-letters>)\p{{Ll}}{{4,}})"
)
LONE_SYMBOL = rf"^{SYMBOL}$"
SUBSTANCE = r"\p{L}\w|\w\p{L}|\d\d\d"  # what any trim must leave: more than a letter or a number
PLAIN_WORDS = rf"(?s)^(?!.*(?:{SYMBOLIC})).*(?:{SUBSTANCE})"


def symbol_at(edge: Edge) -> str:
    """A mention that has a symbol at one edge."""
    return rf"(?<!\S){SYMBOL}$" if edge == "end" else rf"^{SYMBOL}(?!\S)"
