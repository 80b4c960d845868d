"""Recognising why a document's text is not its partner's."""

import re
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from normalizer.formats.misdecoding import is_misdecoded
from normalizer.model import utf8
from normalizer.model.arrays import ints
from normalizer.model.corpus import Corpus
from normalizer.model.findings import Cause

MISDECODED = Cause(
    "wrong-encoding",
    "This text is UTF-8 that was read as Latin-1 or Windows-1252.",
    "Declare the encoding that the file is saved in, and read it so in every tool.",
    is_of_file=True,
)
_MISDECODED_REFERENCE = replace(
    MISDECODED,
    message="The reference is UTF-8 that was read as Latin-1 or Windows-1252.",
    summary="wrong encoding in the reference",
    is_of_file=False,
)
_LOST_CHARACTERS = Cause(
    "wrong-encoding", "Characters outside ASCII have become '?' or '\ufffd'.", is_of_file=True
)
_TRUNCATED = Cause("truncated-file", "The file stops short of its end.", is_of_file=True)
_OUT_OF_STEP = Cause(
    "wrong-documents",
    "From here on, documents hold the text of another document of the reference.",
    "Keep every document, in the given order and with its own id.",
    summary="documents out of step",
)
_OTHER_TEXT = Cause(
    "wrong-documents",
    "This is another text than the reference's: the two share few words.",
    summary="another text",
)

_FEWEST_BYTES_CUT = 40  # fewer are a word or two that a system dropped
_FEWEST_WORDS = 8  # to tell one text from another
_SHARED_WORDS = 1 / 3  # more than unrelated texts have in common
_WORD = re.compile(r"\w+")
_AT_RISK = b"?" + bytes(range(0x80, 0x100))  # what a wrong encoding alters, or leaves instead


class _Text(NamedTuple):
    """One document."""

    data: bytes
    ink: bytes

    @classmethod
    def of(cls, corpus: Corpus, document: int) -> "_Text":
        start, end = bounds = corpus.bounds[document : document + 2]
        ink_start, ink_end = corpus.ink.offsets(bounds)
        return cls(corpus.text[start:end], corpus.ink.data[ink_start:ink_end])

    def is_misdecoded(self) -> bool:
        return is_misdecoded(self.data, 0, len(self.data))

    def count_stand_ins(self) -> int:
        return self.data.count(b"?") + self.data.count("\ufffd".encode())

    def count_outside_ascii(self) -> int:
        text = self.data.decode().replace("\ufffd", "")
        return len(text) - len(text.encode("ascii", "ignore"))

    def words(self) -> set[str]:
        return set(_WORD.findall(self.data.decode().casefold()))


class Diagnosis(NamedTuple):
    """What is known of why two documents differ."""

    cause: Cause | None = None
    is_complete: bool = True  # if not, other changes were made as well

    @property
    def has_places(self) -> bool:
        """Whether each change has a meaning, as it has not between unrelated or cut texts."""
        return self.cause is None or self.cause.code == "wrong-encoding"

    def cause_of(self, wanted: bytes, given: bytes) -> Cause | None:
        """The cause of one change, given the ink that it replaced and the ink in its place."""
        return self.cause if self.is_complete or _agree_in_ascii(wanted, given) else None


class TextExaminer:
    """Tells why documents of a hypothesis differ from those of a reference."""

    def __init__(self, reference: Corpus, hypothesis: Corpus) -> None:
        self._reference = reference
        self._hypothesis = hypothesis

    def diagnosis(self, partner: int, document: int) -> Diagnosis:
        """For a document whose ink is not its partner's."""
        wanted = _Text.of(self._reference, partner)
        given = _Text.of(self._hypothesis, document)
        if given.ink and given.ink in self._reference_inks:
            return Diagnosis(_OUT_OF_STEP)
        is_cut = len(wanted.ink) - len(given.ink) >= _FEWEST_BYTES_CUT
        if is_cut and wanted.ink.startswith(given.ink) and self._ends_its_file(document):
            return Diagnosis(truncation(self._hypothesis, int(self._hypothesis.files[document])))
        if cause := _encoding_cause(wanted, given):
            return Diagnosis(cause, is_complete=_agree_in_ascii(wanted.ink, given.ink))
        return Diagnosis(_OTHER_TEXT if _are_unrelated(wanted, given) else None)

    @cached_property
    def _reference_inks(self) -> set[bytes]:
        return set(inks_of(self._reference))

    def _ends_its_file(self, document: int) -> bool:
        files = self._hypothesis.files
        return document + 1 == len(files) or bool(files[document + 1] != files[document])


def inks_of(corpus: Corpus) -> list[bytes]:
    """The ink of each document."""
    bounds = corpus.ink.offsets(corpus.bounds)
    return utf8.slices(corpus.ink.data, bounds[:-1], bounds[1:])


def truncation(corpus: Corpus, file: int) -> Cause:
    """The cause that a file is cut short, placed at its end."""
    source = corpus.source
    end = ints([source.bounds[file] + len(source.content(file).rstrip())])
    [place] = source.places(end, end)
    return replace(_TRUNCATED, place=place)


def _encoding_cause(wanted: _Text, given: _Text) -> Cause | None:
    in_reference = wanted.is_misdecoded()
    if in_reference != given.is_misdecoded():
        return _MISDECODED_REFERENCE if in_reference else MISDECODED
    gained = given.count_stand_ins() - wanted.count_stand_ins()
    if gained > 0 and given.count_outside_ascii() < wanted.count_outside_ascii():
        return _LOST_CHARACTERS
    return None


def _agree_in_ascii(wanted: bytes, given: bytes) -> bool:
    return wanted.translate(None, _AT_RISK) == given.translate(None, _AT_RISK)


def _are_unrelated(wanted: _Text, given: _Text) -> bool:
    fewer, more = sorted([wanted.words(), given.words()], key=len)
    return len(fewer) >= _FEWEST_WORDS and len(fewer & more) < _SHARED_WORDS * len(fewer)
