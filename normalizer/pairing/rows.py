"""Pairing column files by row, for runs that altered a few tokens or lost their breaks."""

import unicodedata
from typing import NamedTuple

import numpy as np

from normalizer.model import utf8
from normalizer.model.arrays import Ints, ints, piece_of, ranges
from normalizer.model.corpus import Corpus, Tokens
from normalizer.model.findings import Finding
from normalizer.model.spans import Spans
from normalizer.pairing.documents import DocumentPairs

MOST_ALTERED = 0.1


class RowPairs(NamedTuple):
    spans: Spans  # the hypothesis's, on the reference's text
    altered: Ints  # rows of the hypothesis
    lost_markers: int

    def findings(self, hypothesis: Corpus) -> list[Finding]:
        assert hypothesis.tokens is not None
        starts, ends = (edge[self.altered[:1]] for edge in hypothesis.tokens)
        places = hypothesis.source.places(*hypothesis.origin.locate(starts, ends))
        message = (
            f"Tokens that differ from the reference's: {len(self.altered):,}. The first is here."
        )
        findings = [Finding.at(place, "altered-rows", message) for place in places]
        if self.lost_markers:
            message = f"Document markers that are lost: {self.lost_markers:,}."
            place = hypothesis.document_places(ints([0]))[0]
            findings.append(Finding.at(place, "altered-rows", message))
        return findings


def pair_rows(reference: Corpus, hypothesis: Corpus, pairs: DocumentPairs) -> RowPairs | None:
    """None unless both sides have rows, as many of them, and nine in ten with the same token."""
    wanted, given = reference.tokens, hypothesis.tokens
    if wanted is None or given is None or not len(given.start):
        return None
    wanted_first = np.searchsorted(wanted.start, reference.bounds)
    given_first = np.searchsorted(given.start, hypothesis.bounds)
    sizes = np.diff(given_first)
    lost = 0
    if not len(pairs.extra) and np.array_equal(np.diff(wanted_first)[pairs.partner], sizes):
        target = ranges(wanted_first[pairs.partner], sizes)
    elif len(wanted.start) == len(given.start) and _no_foreign_id(reference, hypothesis):
        target = np.arange(len(given.start))
        lost = max(abs(len(reference) - len(hypothesis)), 1)
    else:
        return None
    altered = _altered(reference.text, Tokens(*(edge[target] for edge in wanted)), hypothesis)
    if len(altered) > MOST_ALTERED * len(target):
        return None
    if len(altered) and not lost and reference.ink.data == hypothesis.ink.data:
        return None  # the same text, only cut into other tokens

    spans = hypothesis.spans
    first, last = piece_of(given.start, spans.start), np.searchsorted(given.end, spans.end)
    return RowPairs(_on_reference(reference, spans, target[first], target[last]), altered, lost)


def _no_foreign_id(reference: Corpus, hypothesis: Corpus) -> bool:
    return None in reference.ids or set(hypothesis.ids) <= {*reference.ids, None}


def _altered(text: bytes, wanted: Tokens, hypothesis: Corpus) -> Ints:
    given = hypothesis.tokens
    assert given is not None
    sizes = given.end - given.start
    difference = utf8.words(text, wanted.start) ^ utf8.words(hypothesis.text, given.start)
    starts_alike = difference << (64 - 8 * np.minimum(sizes, 8)).astype(np.uint64) == 0
    unsure = np.flatnonzero(~starts_alike | (sizes != wanted.end - wanted.start) | (sizes > 8))
    old = utf8.strings(text, wanted.start[unsure], wanted.end[unsure])
    new = utf8.strings(hypothesis.text, given.start[unsure], given.end[unsure])
    return ints(
        row
        for row, a, b in zip(unsure.tolist(), old, new, strict=True)
        if a != b and unicodedata.normalize("NFC", a) != unicodedata.normalize("NFC", b)
    )


def _on_reference(reference: Corpus, spans: Spans, first: Ints, last: Ints) -> Spans:
    """Spans over the reference's rows. Its breaks end an entity, which then starts again."""
    assert reference.tokens is not None
    start, end = reference.tokens
    breaks = np.append(np.searchsorted(start, reference.breaks), len(start))
    sentence = piece_of(breaks, first)
    pieces = piece_of(breaks, last) - sentence + 1
    owner, sentence = np.repeat(np.arange(len(first)), pieces), ranges(sentence, pieces)
    first = np.maximum(first[owner], breaks[sentence])
    last = np.minimum(last[owner], breaks[sentence + 1] - 1)
    document = piece_of(reference.bounds[:-1], start[first])
    moved = Spans(
        start[first].astype(np.int64),
        end[last].astype(np.int64),
        spans.label[owner],
        document,
        spans.labels,
    )
    return moved[moved.reading_order()]
