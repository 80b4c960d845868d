"""Finding where a hypothesis changed the text."""

from typing import NamedTuple

import numpy as np

from normalizer.model import utf8
from normalizer.model.arrays import NONE, Ints, ints
from normalizer.model.corpus import Corpus
from normalizer.model.findings import CODES, Cause, Finding, Place
from normalizer.pairing.causes import TextExaminer
from normalizer.pairing.documents import NO_PARTNER

_MOST_EDITS = 2_000  # beyond which two texts are simply different
_MOST_WORK = 2**33  # which grows with the length times the edits allowed
_LIKELY_EDITS = 32
_SAME_CHANGE_BYTES = 12  # edits closer than this are reported as one
_QUOTED_BYTES = 40
_QUOTED_WORDS = 4


class _Difference(NamedTuple):
    """A range of a reference document's ink, and the range that its partner has in its place."""

    reference_start: int
    reference_end: int
    hypothesis_start: int
    hypothesis_end: int


class _Passage(NamedTuple):
    """One side of a difference, for a reader."""

    place: Place
    quotation: str


def changed_documents(reference: Corpus, hypothesis: Corpus, partner: Ints) -> Ints:
    """The paired documents of the hypothesis whose ink is not their partner's."""
    documents = np.flatnonzero(partner != NO_PARTNER)
    wanted_starts, wanted_ends = _ink_ranges(reference, partner[documents])
    given_starts, given_ends = _ink_ranges(hypothesis, documents)
    wanted = reference.ink.data
    given = hypothesis.ink.data
    is_divided_alike = np.all((wanted_starts == given_starts) & (wanted_ends == given_ends))
    if is_divided_alike and wanted == given:
        return NONE

    rows = zip(
        documents.tolist(),
        wanted_starts.tolist(),
        wanted_ends.tolist(),
        given_starts.tolist(),
        given_ends.tolist(),
        strict=True,
    )
    return ints(
        document
        for document, wanted_start, wanted_end, given_start, given_end in rows
        if wanted[wanted_start:wanted_end] != given[given_start:given_end]
    )


def text_findings(
    reference: Corpus, hypothesis: Corpus, partner: Ints, changed: Ints, *, every_change: bool
) -> list[Finding]:
    """The first change, or every one, in each `changed` document, located in both files."""
    if not len(changed):
        return []
    wanted_starts, wanted_ends = _ink_ranges(reference, partner[changed])
    given_starts, given_ends = _ink_ranges(hypothesis, changed)
    differences: list[_Difference] = []
    owners: list[int] = []
    causes: list[Cause | None] = []
    examiner = TextExaminer(reference, hypothesis)
    for index, document in enumerate(changed.tolist()):
        wanted = reference.ink.data[wanted_starts[index] : wanted_ends[index]]
        given = hypothesis.ink.data[given_starts[index] : given_ends[index]]
        diagnosis = examiner.diagnosis(int(partner[document]), document)
        for difference in _differences(wanted, given, every_change and diagnosis.has_places):
            old = wanted[difference.reference_start : difference.reference_end]
            new = given[difference.hypothesis_start : difference.hypothesis_end]
            causes.append(diagnosis.cause_of(old, new))
            differences.append(difference)
            owners.append(document)

    documents = ints(owners)
    old_passages = _passages(
        reference,
        partner[documents],
        starts=ints(difference.reference_start for difference in differences),
        ends=ints(difference.reference_end for difference in differences),
    )
    new_passages = _passages(
        hypothesis,
        documents,
        starts=ints(difference.hypothesis_start for difference in differences),
        ends=ints(difference.hypothesis_end for difference in differences),
    )
    return list(map(_changed_text, old_passages, new_passages, causes))


def _changed_text(old: _Passage, new: _Passage, cause: Cause | None) -> Finding:
    message = f"Here is {new.quotation} where the reference has {old.quotation}."
    hint = ""
    if cause and cause.code == "wrong-encoding":
        message += f" {cause.message}"
        hint = cause.hint or CODES[cause.code].hint
    return Finding.at(new.place, "changed-text", message, hint, old.place, cause=cause)


def _ink_ranges(corpus: Corpus, documents: Ints) -> tuple[Ints, Ints]:
    """Where each of some documents starts and ends in the corpus's ink."""
    bounds = corpus.ink.offsets(corpus.bounds)
    return bounds[documents], bounds[documents + 1]


def _differences(wanted: bytes, given: bytes, every_change: bool) -> list[_Difference]:
    """Where two inks differ: at each place, if that is asked and they are few, or at the first."""
    if every_change and (edits := _few_edits(wanted, given)):
        return _joined(edits)
    return [_first_difference(wanted, given)]


def _first_difference(wanted: bytes, given: bytes) -> _Difference:
    """The first byte at which two inks differ. If one ends there, its range is empty."""
    size = min(len(wanted), len(given))
    is_unequal = utf8.view(wanted)[:size] != utf8.view(given)[:size]
    first = int(is_unequal.argmax()) if is_unequal.any() else size
    return _Difference(
        reference_start=first,
        reference_end=min(first + 1, len(wanted)),
        hypothesis_start=first,
        hypothesis_end=min(first + 1, len(given)),
    )


def _few_edits(wanted: bytes, given: bytes) -> list[_Difference] | None:
    """The edits that turn one ink into the other, or None if they are too many to find."""
    # At the top, rapidfuzz would add 15 ms to the start of every command.
    from rapidfuzz.distance import Levenshtein

    size = min(len(wanted), len(given))
    most = min(_MOST_EDITS, _MOST_WORK // (size + 1))
    distance = Levenshtein.distance(wanted, given, score_cutoff=most, score_hint=_LIKELY_EDITS)
    if distance > most:
        return None
    return [
        _Difference(
            reference_start=opcode.src_start,
            reference_end=opcode.src_end,
            hypothesis_start=opcode.dest_start,
            hypothesis_end=opcode.dest_end,
        )
        for opcode in Levenshtein.opcodes(wanted, given, score_hint=distance)
        if opcode.tag != "equal"
    ]


def _joined(edits: list[_Difference]) -> list[_Difference]:
    """The edits, with those that stand close together made one."""
    joined: list[_Difference] = []
    for edit in edits:
        if joined and edit.reference_start - joined[-1].reference_end < _SAME_CHANGE_BYTES:
            joined[-1] = joined[-1]._replace(
                reference_end=edit.reference_end, hypothesis_end=edit.hypothesis_end
            )
        else:
            joined.append(edit)
    return joined


def _passages(corpus: Corpus, documents: Ints, starts: Ints, ends: Ints) -> list[_Passage]:
    """The place and the first words of some ranges, each counted in its own document's ink."""
    text = corpus.text
    document_start = corpus.bounds[documents]
    document_end = corpus.bounds[documents + 1]
    ink_before = corpus.ink.offsets(document_start)
    starts, ends = corpus.ink.text_range(ink_before + starts, ink_before + ends)
    starts = np.clip(starts, document_start, document_end)
    ends = np.clip(ends, document_start, document_end)

    # Inks are compared by byte, so they may first differ inside a character.
    is_in_character = utf8.is_continuation(utf8.byte_at(text, starts))
    starts = np.where(is_in_character, utf8.character_start(text, starts), starts)
    excerpts = utf8.strings(text, starts, np.minimum(starts + _QUOTED_BYTES, document_end))

    # A difference at the very end of a document is shown at its last character.
    last_character = np.maximum(utf8.character_start(text, document_end), document_start)
    starts = np.where(starts < document_end, starts, last_character)
    source_starts, source_ends = corpus.origin.locate(starts, np.maximum(ends, starts))
    # An empty document has no character that leads to its file.
    is_empty = document_start == document_end
    source_starts = np.where(is_empty, corpus.anchors[documents], source_starts)
    source_ends = np.where(is_empty, source_starts, source_ends)
    places = corpus.source.places(source_starts, source_ends)
    return [
        _Passage(place, _quoted(excerpt)) for place, excerpt in zip(places, excerpts, strict=True)
    ]


def _quoted(excerpt: str) -> str:
    words = excerpt.split()[:_QUOTED_WORDS]
    if not words:
        return "the end of the text"
    return f"'{' '.join(words)}'"
