"""Hugging Face's tokens with tags, as a format to write. It is read as any other JSON is."""

from bisect import bisect_left

from normalizer.formats.columns.conll import Conll
from normalizer.formats.format import Draft
from normalizer.formats.head import Head
from normalizer.formats.standoff.jsonl import JsonLines


class Tokens(JsonLines):
    """A line for each document, with its `tokens` and their `ner_tags` in BIO."""

    name = "tokens"
    capacity = Conll.capacity
    own_suffixes = ()

    def recognises(self, head: Head) -> bool:
        """Never, as such a file is JSON lines."""
        return False

    def record_of(self, draft: Draft) -> dict[str, object]:
        """A document's tokens, which no span cuts, and their tags."""
        document = draft.document
        tokens = [token for sentence in draft.sentences for token in sentence]
        starts = [start for start, _ in tokens]
        tags = ["O"] * len(tokens)
        for span in document.spans:
            first = bisect_left(starts, span.start)
            for token in range(first, bisect_left(starts, span.end)):
                tags[token] = f"{'B' if token == first else 'I'}-{span.label}"
        return {"tokens": [document.text[start:end] for start, end in tokens], "ner_tags": tags}


FORMAT = Tokens()
