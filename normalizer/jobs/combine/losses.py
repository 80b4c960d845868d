"""Counting the annotation that a combination should hold, and does not."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from normalizer.jobs.combine.proposals import Meanings, Places, Proposal
from normalizer.jobs.combine.uniting import United
from normalizer.model.corpus import Corpus
from normalizer.model.details import Attribute, Details
from normalizer.model.shapes import Shape
from normalizer.model.spans import Spans


def missing_from(written: Corpus | None, united: United) -> Counter[str]:
    """How much of each kind the new files lack, as they read back. None stands for bare spans."""
    claims = united.claims
    unlisted = united.unlisted
    described = _described(united.spans, united.places)
    found: dict[Shape, list[Details]] = {}
    if written is not None and (claims or unlisted or described):
        spans = written.spans
        places = Places(written, spans)
        proposal = Proposal(spans, spans.document, written.origin, np.arange(len(written)))
        if claims:
            meanings = Meanings(proposal, np.arange(len(spans)), places, united.senses)
            claims = claims - meanings.beyond_spans()
            claims -= Counter(map(meanings.of_link, proposal.links))
        unlisted = unlisted - proposal.unlisted()
        for place, details in zip(places.each, proposal.details, strict=True):
            found.setdefault(place, []).append(details)

    missing = Counter(claim.kind for claim in claims.elements()) + unlisted
    for place, details in described:
        if details not in (there := found.get(place, ())):
            missing.update(_missing_kinds(details, there))
    return missing


def voteless_winners(systems: Sequence[Spans], quorum: float | None) -> Counter[str]:
    """How many of the spans that have no vote are marked by enough systems to win."""
    backers = Counter[Shape]()
    for spans in systems:
        labels = map(str.casefold, spans.names())
        backers.update(set(zip(spans.start.tolist(), spans.end.tolist(), labels, strict=True)))
    return Counter(
        "span that cuts a token" if end > start else "empty span"
        for (start, end, _), votes in backers.items()
        if votes >= (quorum or 0)
    )


def _described(spans: Spans, places: Places) -> list[tuple[Shape, Details]]:
    """The spans that have fragments or attributes."""
    if spans.detail is None:
        return []
    each = enumerate(spans.each_details())
    return [(places.each[row], own) for row, own in each if own.fragments or own.attributes]


def _missing_kinds(wanted: Details, there: Sequence[Details]) -> Iterator[str]:
    """The kind of each of a winner's details that no span at its place has."""
    if wanted.fragments and all(wanted.fragments != own.fragments for own in there):
        yield "discontinuous span"
    found = [attribute for own in there for attribute in own.attributes]
    for attribute in wanted.attributes:
        if not any(_says_the_same(attribute, other) for other in found):
            yield attribute.kind


def _says_the_same(one: Attribute, other: Attribute) -> bool:
    """Most formats hold a value only as text, and each has its own name for an identifier."""
    is_named_alike = one.name == other.name or one.kind == other.kind == "identifier"
    return is_named_alike and (one.value == other.value or str(one.value) == str(other.value))
