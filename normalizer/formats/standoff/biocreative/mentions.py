"""Finding a listed mention in its sentence, and saying why it is not where its line says."""

import unicodedata
from typing import NamedTuple

from normalizer.formats.standoff.biocreative.lines import WITHOUT_SPACES
from normalizer.formats.standoff.countings import Range, Ruler
from normalizer.formats.standoff.offsets import NEARBY_CHARACTERS
from normalizer.model.findings import Fault
from normalizer.model.words import without_spaces

_HOW_TO_COUNT = "Count from 0 without whitespace, and give the mention's last character."


class Listed(NamedTuple):
    """A line of a list of mentions."""

    first: int
    last: int
    rest: str  # the mention, which is optional, and any further fields
    declaration: Range

    def place_in(self, sentence: str, ruler: Ruler) -> Range | None:
        """Its range in code points, if the offsets are one of the sentence."""
        found = ruler.read(self.first, self.last) if self.first <= self.last else None
        if found is None:
            return None
        start, end = found
        return start, start + len(sentence[start:end].rstrip())

    def mention(self, held: str) -> str:
        """The stored mention, given the text at its offsets, which may hold bars too."""
        return "|".join(self.rest.split("|")[: held.count("|") + 1])

    def fault(self, sentence: str, held: str | None) -> Fault | None:
        """What is wrong, if its offsets hold nothing, or not the stored mention."""
        mention = self.mention(held or "").strip()
        if held is not None and (not mention or _are_alike(mention, held)):
            return None
        stated = f"Offsets {self.first} {self.last}"
        if mention and (found := self._miscount(sentence, mention)):
            cause, first = found
            right = f"{first} {first + WITHOUT_SPACES.length(mention) - 1}"
            message = f"{stated} {cause}: '{mention}' is at {right}."
            return Fault("wrong-offsets", *self.declaration, message, _HOW_TO_COUNT)
        if held is None:
            size = WITHOUT_SPACES.length(sentence)
            message = f"{stated} are no range of the sentence's {size} characters without spaces."
            return Fault("wrong-offsets", *self.declaration, message, _HOW_TO_COUNT)
        message = f"{stated} hold '{held}', not '{mention}'."
        return Fault("mention-mismatch", *self.declaration, message)

    def _miscount(self, sentence: str, mention: str) -> tuple[str, int] | None:
        """Why the mention stands beside its offsets, if it does, and its right first offset."""
        first, last = self.first, self.last
        ink = without_spaces(sentence)
        wanted = without_spaces(mention)
        if ink[first:last] == wanted:
            return "have an exclusive end", first
        if mention in (sentence[first:last], sentence[first : last + 1]):
            return "count whitespace", len(without_spaces(sentence[:first]))
        found = ink.find(wanted, max(first - NEARBY_CHARACTERS, 0), last + 1 + NEARBY_CHARACTERS)
        if found >= 0 and len(wanted) == last + 1 - first:
            return f"are off by {first - found:+}", found
        return None


def _are_alike(one: str, other: str) -> bool:
    """A system may give a mention as its tokens, with spaces between."""
    return one == other or _composed_ink(one) == _composed_ink(other)


def _composed_ink(text: str) -> str:
    return unicodedata.normalize("NFC", without_spaces(text))
