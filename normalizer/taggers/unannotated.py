"""Telling documents that nobody annotated from those that have no entity."""

from collections.abc import Sequence
from typing import NamedTuple

from normalizer.model.document import Document
from normalizer.taggers.dictionary import Dictionary, names_in
from normalizer.taggers.tokens import Annotated

_ENOUGH_NAMES = 20  # fewer may be chance


class _Mentions(NamedTuple):
    """How often a dictionary's names stand in some texts."""

    in_spans: int
    unmarked: int
    tokens: int


def has_unannotated(documents: Sequence[Document]) -> bool:
    """Whether the documents without spans are as full of names as the others.

    Names are taken from one half of the annotated documents, and counted in the other half. A
    document without entities holds only as many as stay unmarked there. One that was never
    annotated holds the marked ones too. The documents without spans are judged together.
    """
    annotated = [document for document in documents if document.spans]
    bare = [document for document in documents if not document.spans]
    if not bare:
        return False
    dictionary = Dictionary(names_in(map(Annotated.of, annotated[::2])))
    usual = _mentions(dictionary, annotated[1::2])
    found = _mentions(dictionary, bare)
    if min(usual.in_spans, found.unmarked) < _ENOUGH_NAMES:
        return False
    halfway = (usual.unmarked + usual.in_spans / 2) / usual.tokens
    return found.unmarked / found.tokens > halfway


def _mentions(dictionary: Dictionary, documents: Sequence[Document]) -> _Mentions:
    in_spans = unmarked = length = 0
    for _, tokens, matches in map(Annotated.of, documents):
        marked = {position for match in matches for position in match.covered}
        for mention in dictionary.matches(tokens.words):
            if marked.isdisjoint(mention.covered):
                unmarked += 1
            else:
                in_spans += 1
        length += len(tokens.words)
    return _Mentions(in_spans, unmarked, length)
