"""Tokens and sentences, for a format that is written by them."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from operator import itemgetter

import regex

from normalizer.formats.format import Sentences, Token
from normalizer.model.arrays import piece_of
from normalizer.model.corpus import Corpus
from normalizer.model.document import Document
from normalizer.model.words import UNSPACED, without_spaces

# A word, or one other character. Scripts that part no words by spaces get a character a token.
_TOKEN = regex.compile(rf"[^\W{UNSPACED}ー]+|[^\s\x00-\x20]\p{{M}}*")
_WORD = re.compile(r"\S+")
_LINE_END = re.compile("\n")
_START = itemgetter(0)  # of a token
_END = itemgetter(1)


def sentences_of(document: Document, corpus: Corpus, number: int) -> Sentences:
    """Tokens, cut at every span's edge, in sentences that end at line ends outside spans.

    The document has that number in the corpus. Its sentences are made as they are written, and
    can be read only once, for those of a whole batch would fill the memory.
    """
    tokens = _tokens_of(document.text, _given_tokens(corpus, number))
    yield from _in_sentences(document, _cut_at_edges(document, tokens))


def _given_tokens(corpus: Corpus, document: int) -> Sequence[Token]:
    """A document's tokens, where its source has any."""
    if corpus.tokens is None:
        return corpus.origin.words(document)
    bounds = corpus.bounds[document : document + 2]
    first, stop = piece_of(corpus.tokens.start, bounds - 1) + 1
    in_code_points = corpus.code_points.from_bytes
    base, _ = in_code_points(bounds)
    starts, ends = (in_code_points(edges[first:stop]) - base for edges in corpus.tokens)
    return list(zip(starts.tolist(), ends.tolist(), strict=True))


def _cut_at_edges(document: Document, tokens: list[Token]) -> list[Token]:
    def cuts_token(edge: int) -> bool:
        begun = bisect_left(tokens, edge, key=_START)
        return begun > 0 and edge < _END(tokens[begun - 1])

    cuts = {edge for span in document.spans for edge in (span.start, span.end) if cuts_token(edge)}
    if not cuts:
        return tokens
    starts = sorted([*cuts, *map(_START, tokens)])
    ends = sorted([*cuts, *map(_END, tokens)])
    return list(zip(starts, ends, strict=True))


def _tokens_of(text: str, given: Sequence[Token]) -> list[Token]:
    """The given tokens, parted at spaces, if they make up the whole text."""
    tokens = [word.span() for start, end in given for word in _WORD.finditer(text, start, end)]
    covered = "".join(text[start:end] for start, end in tokens)
    if covered == without_spaces(text):
        return tokens
    return [token.span() for token in _TOKEN.finditer(text)]


def _in_sentences(document: Document, tokens: Sequence[Token]) -> Sentences:
    line_ends = (found.start() for found in _LINE_END.finditer(document.text))
    after_line_ends = {bisect_left(tokens, line_end, key=_START) for line_end in line_ends}
    spans = iter(document.spans)
    span = next(spans, None)
    first = 0
    for token in sorted(after_line_ends - {0, len(tokens)}):
        start, _ = tokens[token]
        while span and span.end <= start:
            span = next(spans, None)
        if span is None or span.start >= start:
            yield tokens[first:token]
            first = token
    if tokens:
        yield tokens[first:]
