"""How a tag is spelt, and which prefixes each scheme gives to an entity's tokens."""

import re
from functools import lru_cache
from typing import NamedTuple

OUTSIDE_TAGS = ("O", "o", "_", "-")
EMPTY_CELLS = ("", "_", "-", "*")
CHUNK_TAGS = ("B-NP", "I-NP", "B-VP", "I-VP")
UNTYPED = "entity"  # the label of a tag that is only a prefix
# These stand in for the prefix of a label that has none, and of what is no tag at all.
BARE = "?"
BAD = "!"

_PREFIXED = re.compile(r"([BIESLUM])(?:-(.+))?", re.IGNORECASE | re.DOTALL)
_MISSPELT = re.compile(r"(?i:[BIESLUMO][-_].*|.*-[BIESLU]|.*_[BI])|[\d\W]*")
_FOREIGN_NOTATION = re.compile(
    r"""\(\w.* | \*\)+             # brackets, as in CoNLL-2012 and CorefUD
    | \d+:[^\W\d].*                # PARSEME's numbered spans
    | .+\[\d+\]                    # WebAnno's
    | .+\|(?:[BIESLU]-.+|O)        # several tags in one cell
    | (?:[BIESLU]-.+|O)\|.+=.*     # a tag among other items
    | .+\|(?:[BIESLU]-.+|O)\|.+""",
    re.VERBOSE,
)


class Tag(NamedTuple):
    """A tag's two parts. The prefix is one of OBIESLU, or BARE or BAD."""

    prefix: str
    label: str


class Scheme(NamedTuple):
    """The prefix of a lone token, and of the first, an inner and the last of a longer entity."""

    lone: str
    first: str
    inner: str
    last: str

    def prefixes(self, token_count: int, follows_its_like: bool) -> str:
        """One for each token of an entity, which may directly follow another with its label."""
        if token_count == 1:
            prefixes = self.lone
        else:
            prefixes = self.first + self.inner * (token_count - 2) + self.last
        if follows_its_like and self.first == "I":
            return "B" + prefixes[1:]
        return prefixes


SCHEMES = {
    "BIO": Scheme(lone="B", first="B", inner="I", last="I"),
    "BIOES": Scheme(lone="S", first="B", inner="I", last="E"),
    "BILOU": Scheme(lone="U", first="B", inner="I", last="L"),
    "IOB1": Scheme(lone="I", first="I", inner="I", last="I"),
    "IO": Scheme(lone="I", first="I", inner="I", last="I"),
}


@lru_cache(maxsize=4096)
def is_tag(cell: str) -> bool:
    """Whether a cell is O or has a prefix. A bare label could be anything, and does not count."""
    return cell == "O" or bool(_PREFIXED.fullmatch(cell))


def split_tag(tag: str) -> Tag:
    """A tag's prefix and label. M, for the middle, is read as I."""
    if tag in OUTSIDE_TAGS:
        return Tag("O", "")
    if prefixed := _PREFIXED.fullmatch(tag):
        prefix, label = prefixed.groups()
        return Tag(prefix.upper().replace("M", "I"), label or UNTYPED)
    if _MISSPELT.fullmatch(tag):
        return Tag(BAD, "")
    return Tag(BARE, tag)


def is_labelled_tag(cell: str) -> bool:
    """Whether a cell has a prefix and a label. A prefix alone may be a part of speech."""
    return len(cell) > 1 and is_tag(cell)


def is_foreign_notation(cell: str) -> bool:
    """Whether a cell marks spans in some other way than by one tag a token."""
    return _FOREIGN_NOTATION.fullmatch(cell) is not None
