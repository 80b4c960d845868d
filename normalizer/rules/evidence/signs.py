"""The signs that a rule can seek in the corpus.

Each gives what it found in a few words, or nothing if it does not hold.
"""

import unicodedata
from collections.abc import Callable
from typing import NamedTuple

import regex

from normalizer.rules.evidence.knowledge import Evidence
from normalizer.rules.evidence.marks import Mark
from normalizer.rules.evidence.words import WORD, Uses, ending_of

_FEWEST_WORDS = 1_000  # in a corpus, for a word's absence from it to mean something
_PLAIN_RATIO = 2  # of bare uses to dotted ones, as OCR loses many an abbreviation's period
_LAST_WORD = regex.compile(rf"({WORD}) ?\.$", regex.REVERSE)
_NEXT_WORD = regex.compile(rf"\s*({WORD})")


class Case(NamedTuple):
    """A span that a rule would act on."""

    label: str
    mention: str
    result: str  # the mention as it would become
    following: str  # the text after the span

    @property
    def dotted_word(self) -> str:
        """The word before the period that ends the mention or its result; nothing without one."""
        found = _LAST_WORD.match(self.mention) or _LAST_WORD.match(self.result)
        return unicodedata.normalize("NFC", found[1]) if found else ""


def _abbreviation(evidence: Evidence, case: Case) -> str:
    uses = _uses_elsewhere(evidence, case.dotted_word)
    if uses.dotted and uses.dotted >= uses.bare:
        return _tell_uses(case.dotted_word, uses)
    return ""


def _plain_word(evidence: Evidence, case: Case) -> str:
    uses = _uses_elsewhere(evidence, case.dotted_word)
    if uses.bare and uses.bare >= _PLAIN_RATIO * uses.dotted:
        return _tell_uses(case.dotted_word, uses)
    return ""


def _plain_ending(evidence: Evidence, case: Case) -> str:
    ending = ending_of(case.dotted_word)
    if ending in evidence.lexicon.plain_endings:
        return f"words in -{ending} mostly stand without a period"
    return ""


def _sentence_follows(evidence: Evidence, case: Case) -> str:
    found = _NEXT_WORD.match(unicodedata.normalize("NFC", case.following))
    if found and found[1] in evidence.lexicon.openers:
        return f"'{found[1]}' starts a sentence"
    return ""


def _marked_alone(evidence: Evidence, case: Case) -> str:
    if evidence.has_mark(Mark.of(case.label, case.result)):
        return f"'{case.result}' is marked alone elsewhere"
    return ""


def _tiny(evidence: Evidence, _case: Case) -> str:
    if evidence.lexicon.size < _FEWEST_WORDS:
        return "the corpus is too small to speak against it"
    return ""


def _uses_elsewhere(evidence: Evidence, word: str) -> Uses:
    uses = evidence.lexicon.uses.get(word)
    return Uses() if uses is None else uses._replace(dotted=uses.dotted - 1)


def _tell_uses(word: str, uses: Uses) -> str:
    return f"elsewhere '{word}' has a period {uses.dotted:,} times in {sum(uses):,}"


MARKED_ALONE = "marked-alone"
SIGNS: dict[str, Callable[[Evidence, Case], str]] = {
    "abbreviation": _abbreviation,
    "plain-word": _plain_word,
    "plain-ending": _plain_ending,
    "sentence-follows": _sentence_follows,
    MARKED_ALONE: _marked_alone,
    "tiny": _tiny,
}
