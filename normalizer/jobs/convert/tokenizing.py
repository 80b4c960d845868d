"""Tokens and sentences, for a format that is written by them."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import regex

from normalizer.formats.format import Sentences, Token
from normalizer.model.corpus import Corpus
from normalizer.model.document import Document
from normalizer.model.words import UNSPACED

# A word, or one other character. Scripts that part no words by spaces get a character a token.
_TOKEN = regex.compile(rf"[^\W{UNSPACED}ー]+|[^\s\x00-\x20]\p{{M}}*")
_WORD = re.compile(r"\S+")


def given_tokens(corpus: Corpus) -> Iterator[list[Token]]:
    """Each document's tokens, where its source has any."""
    if corpus.tokens is None:
        yield from map(corpus.origin.words, range(len(corpus)))
        return
    in_code_points = corpus.code_points.from_bytes
    starts = in_code_points(corpus.tokens.start)
    ends = in_code_points(corpus.tokens.end)
    document_starts = in_code_points(corpus.bounds[:-1])
    first_tokens = np.searchsorted(corpus.tokens.start, corpus.bounds)
    for base, (first, stop) in zip(document_starts, pairwise(first_tokens), strict=True):
        own_starts = (starts[first:stop] - base).tolist()
        own_ends = (ends[first:stop] - base).tolist()
        yield list(zip(own_starts, own_ends, strict=True))


def sentences_of(document: Document, given: Sequence[Token]) -> Sentences:
    """Tokens, cut at every span's edge, in sentences that end at line ends outside spans."""
    tokens = _tokens_of(document.text, given)
    starts = [start for start, _ in tokens]
    ends = [end for _, end in tokens]

    def cuts_token(edge: int) -> bool:
        token = bisect_right(starts, edge) - 1
        return token >= 0 and starts[token] < edge < ends[token]

    cuts = {edge for span in document.spans for edge in (span.start, span.end) if cuts_token(edge)}
    if cuts:
        tokens = list(zip(sorted([*cuts, *starts]), sorted([*cuts, *ends]), strict=True))
    return _in_sentences(document, tokens)


def _tokens_of(text: str, given: Sequence[Token]) -> list[Token]:
    """The given tokens, parted at spaces, if they make up the whole text."""
    tokens = [word.span() for start, end in given for word in _WORD.finditer(text, start, end)]
    covered = "".join(text[start:end] for start, end in tokens)
    if covered == "".join(text.split()):
        return tokens
    return [token.span() for token in _TOKEN.finditer(text)]


def _in_sentences(document: Document, tokens: Sequence[Token]) -> Sentences:
    sentences: list[list[Token]] = []
    spans = iter(document.spans)
    span = next(spans, None)
    previous_end = 0
    for token in tokens:
        start, end = token
        while span and span.end <= start:
            span = next(spans, None)
        continues_span = span is not None and span.start < start
        starts_line = "\n" in document.text[previous_end:start]
        if not sentences or (starts_line and not continues_span):
            sentences.append([])
        sentences[-1].append(token)
        previous_end = end
    return sentences
