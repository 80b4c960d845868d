"""The strings that a corpus marks, each under its label."""

import unicodedata
from typing import NamedTuple

from normalizer.model.corpus import Corpus
from normalizer.model.spans import Spans


class Mark(NamedTuple):
    """A mention and its label, in a form that case and spacing do not change."""

    label: str
    text: str

    @classmethod
    def of(cls, label: str, mention: str) -> "Mark":
        """The mark that a span makes."""
        spaced = " ".join(mention.split())
        return cls(label.casefold(), unicodedata.normalize("NFC", spaced).casefold())


def marks_of(corpus: Corpus, spans: Spans) -> set[Mark]:
    """The marks that some spans of a corpus make."""
    alive = spans[spans.alive]
    distinct = set(zip(alive.names(), corpus.mentions(alive), strict=True))
    return {Mark.of(label, mention) for label, mention in distinct}
