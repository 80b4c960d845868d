"""Giving each winner the details of the systems that proposed it."""

import string
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple

import numpy as np

from normalizer.jobs.combine.proposals import Claim, Meanings, Name, Places, Proposal
from normalizer.jobs.combine.voting import OUTVOTED, Outcome
from normalizer.model.corpus import Corpus
from normalizer.model.details import NO_DETAILS, Details, Link
from normalizer.model.spans import Spans


class United(NamedTuple):
    """All that the combination should hold."""

    spans: Spans  # the winners, with their details
    places: Places
    claims: Counter[Claim]  # the links between winners, and the statements beyond spans
    unlisted: Counter[str]  # the most that any system has of each other kind beyond spans
    senses: dict[Hashable, int]  # the numbers by which the claims name statements


def unite(first: Corpus, proposals: Sequence[Proposal], outcome: Outcome) -> United:
    """The winners with their details, and what else the systems state.

    The first system's spans keep their ids and links as they are, and no other span takes one of
    its ids. So whatever stays in its files still names what it named.
    """
    winners = outcome.winners
    places = Places(first, winners)
    senses: dict[Hashable, int] = {}
    systems = [
        Meanings(proposal, backed, places, senses)
        for proposal, backed in zip(proposals, outcome.backed, strict=True)
    ]
    claims = Counter[Claim]()
    unlisted = Counter[str]()
    for system in systems:
        claims |= system.beyond_spans()
        unlisted |= system.proposal.unlisted()

    if any(proposal.spans.detail is not None for proposal in proposals):
        uniter = _Uniter(winners, systems[0])
        for system in systems:
            uniter.add_spans(system)
        for system in systems:
            uniter.add_links(system)
        claims += uniter.claims
        winners = replace(winners, detail=np.arange(len(winners)), details=uniter.details())
    return United(winners, places, claims, unlisted, senses)


class _Ids:
    """Hands out ids that are unique in their documents."""

    def __init__(self, first: Proposal) -> None:
        spans = zip(first.homes.tolist(), first.details, strict=True)
        self._reserved = {(document, own.id) for document, own in spans if own.id is not None}
        self._reserved.update((own.document, own.id) for own in first.statements if own.id)
        self._given: set[Name] = set()
        self._numbers: dict[Name, Iterator[int]] = defaultdict(lambda: count(1))  # by prefix

    def take(self, document: int, wish: str, *, is_first: bool) -> str:
        """The wish if it is free, and otherwise the same with another number at its end."""
        name = document, wish
        while name in self._given or (name in self._reserved and not is_first):
            prefix = wish.rstrip(string.digits)
            name = document, f"{prefix}{next(self._numbers[document, prefix])}"
            is_first = False
        self._given.add(name)
        _, id = name
        return id


class _Uniter:
    """Takes the spans of the systems in their order, and then their links."""

    def __init__(self, winners: Spans, first: Meanings) -> None:
        self.claims = Counter[Claim]()
        self._first = first
        self._documents: list[int] = winners.document.tolist()
        self._ids = _Ids(first.proposal)
        self._details: dict[int, Details] = {}  # by winner, without links
        self._links: dict[int, list[Link]] = defaultdict(list)
        self._foreign_places = count(-1, -1)  # which are none in the first system's files

    def add_spans(self, system: Meanings) -> None:
        """The earliest system gives a winner its id and fragments, and wins an attribute's name."""
        is_first = system is self._first
        for winner, own in zip(system.backed.tolist(), system.proposal.details, strict=True):
            if winner == OUTVOTED:
                continue
            earlier = self._details.get(winner)
            if earlier is None:
                self._details[winner] = self._adopted(winner, own, is_first=is_first)
            elif own.attributes and own.attributes != earlier.attributes:
                taken = {attribute.name for attribute in earlier.attributes}
                added = tuple(each for each in own.attributes if each.name not in taken)
                self._details[winner] = earlier._replace(attributes=earlier.attributes + added)

    def _adopted(self, winner: int, details: Details, *, is_first: bool) -> Details:
        if details.id is None:
            return details
        id = self._ids.take(self._documents[winner], details.id, is_first=is_first)
        if id == details.id and not details.links:
            return details
        return details._replace(id=id, links=())

    def add_links(self, system: Meanings) -> None:
        """Add the links of which all spans win, unless an earlier system has the same."""
        own_claims = Counter[Claim]()
        for link, rows in system.proposal.links.items():
            winners = {system.proposal.details[row].id: system.backed.item(row) for row in rows}
            if OUTVOTED in winners.values():
                continue
            claim = system.of_link(link)
            own_claims[claim] += 1
            if own_claims[claim] <= self.claims[claim]:
                continue
            self.claims[claim] += 1
            if renamed := self._renamed(link, system, winners):
                for winner in winners.values():
                    self._links[winner].append(renamed)

    def _renamed(self, link: Link, system: Meanings, winners: dict[str | None, int]) -> Link | None:
        """A link with the new ids; None if the first system's files lack what it names."""
        if len({self._documents[winner] for winner in winners.values()}) > 1:
            return None
        is_first = system is self._first
        arguments = []
        for role, id in link.arguments:
            if id in winners:
                new_id = self._id_of(winners[id], id)
            elif is_first:
                new_id = id
            elif (meaning := system.of_id(system.home_of(link), id)) in self._first.statement_ids:
                new_id = self._first.statement_ids[meaning]
            else:
                return None
            arguments.append((role, new_id))
        place = link.place if is_first else next(self._foreign_places)
        return link._replace(place=place, arguments=tuple(arguments))

    def _id_of(self, winner: int, wish: str) -> str:
        """A winner that has no id gets one when a link names it."""
        details = self._details[winner]
        if details.id is not None:
            return details.id
        id = self._ids.take(self._documents[winner], wish, is_first=False)
        self._details[winner] = details._replace(id=id)
        return id

    def details(self) -> list[Details]:
        """Those of each winner."""
        table = [self._details.get(winner, NO_DETAILS) for winner in range(len(self._documents))]
        for winner, links in self._links.items():
            table[winner] = table[winner]._replace(links=tuple(links))
        return table
