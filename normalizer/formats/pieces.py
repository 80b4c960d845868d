"""Whether a piece of a file was read just as it would be as a part of the whole."""

from collections.abc import Hashable

from normalizer.model.corpus import Corpus
from normalizer.model.findings import CODES
from normalizer.model.parts import Part

# Each of these speaks of a whole file, or rests on all of it.
_FILE_CODES = {"misdecoded-text", "no-begin-tags", "short-row", "tag-as-text", "late-declaration"}


def choices_of(corpus: Corpus) -> Hashable:
    """All that reading has settled for a piece as if it were a file."""
    origin = corpus.origin
    return (
        corpus.file_choices,
        corpus.source.files[0].encoding,
        corpus.unit,
        origin.merges_neighbours,
        origin.holds_nested_spans,
    )


def stands_for(corpus: Corpus, part: Part) -> bool:
    """Whether a piece holds the documents that it should, with nothing amiss in the file."""
    whole = part.whole
    documents = 1 if whole.is_one_document else len(part.sections)
    codes = {fault.code for fault in corpus.faults}
    if len(corpus) != documents or any(CODES[own].fatal or own in _FILE_CODES for own in codes):
        return False
    return whole.choices in (None, choices_of(corpus))
