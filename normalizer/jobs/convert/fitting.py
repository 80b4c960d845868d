"""Making documents fit a target format, and counting what that loses."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import regex

from normalizer.formats.format import Draft, Token
from normalizer.model import utf8
from normalizer.model.arrays import among, distinct
from normalizer.model.corpus import Corpus
from normalizer.model.document import Document, Span
from normalizer.model.splice import Splice

_TOKEN = regex.compile(r"\w+|[^\s\x00-\x20]\p{M}*")
_WORD = re.compile(r"\S+")
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_Range = tuple[int, int]


def drafts(corpus: Corpus, target: str, losses: Counter[str]) -> list[Draft]:
    words = _given_tokens(corpus) if target == "conll" else None
    result = []
    for number, document in enumerate((corpus if corpus.tokens else _parted(corpus)).documents()):
        if target == "xml" and (illegal := len(_NOT_XML.findall(document.text))):
            losses["control character"] += illegal
            document = replace(document, text=_NOT_XML.sub(" ", document.text))
        document = replace(document, spans=list(_fitting_spans(document, target, losses)))
        sentences = _sentences(document, next(words), losses) if words else []
        tokens = [list(map(Token._make, sentence)) for sentence in sentences]
        result.append(Draft(document, corpus.ids[number], tokens))
    return result


def _parted(corpus: Corpus) -> Corpus:
    """With a line feed between paragraphs that only markup kept apart."""
    breaks = distinct(corpus.breaks[~among(corpus.breaks, corpus.bounds)])
    blank = [utf8.BLANK[utf8.byte_at(corpus.text, breaks - side)] for side in (0, 1)]
    breaks = breaks[~blank[0] & ~blank[1]]
    if not len(breaks):
        return corpus
    splice = Splice(breaks, breaks, np.ones_like(breaks), b"\n" * len(breaks))
    spans = corpus.spans
    start = splice.forward(spans.start)
    end = np.maximum(spans.end + np.searchsorted(breaks, spans.end), start)
    spans = replace(spans, start=start, end=end)
    return replace(
        corpus, text=splice.apply(corpus.text), bounds=splice.forward(corpus.bounds), spans=spans
    )


def _given_tokens(corpus: Corpus) -> Iterator[list[_Range]]:
    """Each document's tokens, where its source has any."""
    if corpus.tokens is None:
        yield from map(corpus.origin.words, range(len(corpus)))
        return
    count = corpus.code_points.from_bytes
    starts, ends = map(count, corpus.tokens)
    rows = np.searchsorted(corpus.tokens.start, corpus.bounds)
    for base, (first, stop) in zip(count(corpus.bounds), pairwise(rows), strict=False):
        yield list(
            zip(
                (starts[first:stop] - base).tolist(),
                (ends[first:stop] - base).tolist(),
                strict=True,
            )
        )


def _fitting_spans(document: Document, target: str, losses: Counter[str]) -> Iterator[Span]:
    """The spans that the target can hold. Of two that clash, the outer or earlier one stays."""
    spans = document.spans
    if target == "conll":
        spans = sorted((_tight(document, span) for span in spans), key=lambda s: (s.start, -s.end))
    open_ends: list[int] = []
    for span in spans:
        while open_ends and open_ends[-1] <= span.start:
            open_ends.pop()
        if target == "conll" and (open_ends or span.start == span.end):
            losses["nested or overlapping span" if open_ends else "empty span"] += 1
        elif target in ("xml", "tagged") and open_ends and span.end > open_ends[-1]:
            losses["crossing span"] += 1
        else:
            open_ends.append(span.end)
            if target in ("conll", "brat") and len(span.label.split()) > 1:
                losses["label with a space"] += 1
                span = span._replace(label="_".join(span.label.split()))
            yield span


def _tight(document: Document, span: Span) -> Span:
    mention = document.mention(span)
    start = span.end - len(mention.lstrip())
    return Span(start, start + len(mention.strip()), span.label)


def _sentences(
    document: Document, given: Sequence[_Range], losses: Counter[str]
) -> list[list[_Range]]:
    """Tokens, cut at every boundary, in sentences that end at line ends outside entities."""
    text = document.text
    tokens = [word.span() for start, end in given for word in _WORD.finditer(text, start, end)]
    if "".join(text[a:b] for a, b in tokens) != "".join(text.split()):
        tokens = [token.span() for token in _TOKEN.finditer(text)]
    starts, cuts = [token[0] for token in tokens], set()
    for span in document.spans:
        inside = {
            edge
            for edge in span[:2]
            if (index := bisect_right(starts, edge) - 1) >= 0
            and tokens[index][0] < edge < tokens[index][1]
        }
        losses["span that cuts a token"] += bool(inside)
        cuts |= inside
    if cuts:
        ends = sorted([*cuts, *(token[1] for token in tokens)])
        tokens = list(zip(sorted([*cuts, *starts]), ends, strict=True))

    sentences: list[list[_Range]] = []
    spans, previous_end = iter(document.spans), 0
    current = next(spans, None)
    for token in tokens:
        while current and current.end <= token[0]:
            current = next(spans, None)
        continues = current is not None and current.start < token[0]
        if not sentences or ("\n" in text[previous_end : token[0]] and not continues):
            sentences.append([])
        sentences[-1].append(token)
        previous_end = token[1]
    return sentences
