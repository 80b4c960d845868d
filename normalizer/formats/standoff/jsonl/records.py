"""The records that were read, parsed again when needed: keeping them would fill the memory."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from operator import itemgetter
from typing import Any

from normalizer.formats.standoff.countings import Range
from normalizer.formats.standoff.jsonl import jsonedit
from normalizer.formats.standoff.jsonl.container import parse
from normalizer.formats.standoff.jsonl.entries import Listing, listing_of, text_of, token_ranges
from normalizer.formats.standoff.jsonl.plans import Fields, Plan, fields_of, items_of
from normalizer.model.source import Source

_start_of = itemgetter(0)
_end_of = itemgetter(1)


class Record:
    """One sound record. Each of its parts is worked out when it is first asked for."""

    def __init__(self, data: bytes, place: Range, plan: Plan) -> None:
        self.data = data
        self.place = place
        self.plan = plan
        self.layout = plan.layout
        self._spelling = data[slice(*place)]

    @cached_property
    def escapes(self) -> bool:
        """Whether it is nothing but ASCII, as whatever is written into it should then be."""
        return self._spelling.isascii()

    @cached_property
    def fields(self) -> Fields:
        """Its values, by key."""
        return fields_of(parse(self._spelling.decode()))

    @property
    def fields_place(self) -> Range:
        """Where the object with its annotation is, which in a pair is the second item."""
        is_pair = self._spelling.lstrip().startswith(b"[")
        return jsonedit.find(self.data, self.place, [1]) if is_pair else self.place

    def find(self, path: Sequence[str | int]) -> Range:
        """Where one of its values is."""
        return jsonedit.find(self.data, self.fields_place, path)

    @property
    def items(self) -> list[Any]:
        """Its list of entries or of tags."""
        return items_of(self.fields, self.plan)

    @cached_property
    def listing(self) -> Listing:
        """Its entities, unless it has tags."""
        return listing_of(self.fields, self.plan, text_of(self.fields, self.plan))

    @cached_property
    def tokens(self) -> list[Range]:
        """Its tokens' offsets, if it has any."""
        is_bare = self.plan.text == ("text",) and b'"tokens"' not in self._spelling
        return [] if is_bare else token_ranges(self.fields, self.plan)

    def tokens_of(self, start: int, end: int) -> Range:
        """The number of the first and of the last token that some offsets touch."""
        first = bisect_left(self.tokens, start + 1, key=_start_of) - 1
        return first, bisect_left(self.tokens, end, key=_end_of)


class Records:
    """The record of each document."""

    def __init__(self, source: Source, places: Sequence[Range], plans: Sequence[Plan]) -> None:
        self._source = source
        self.places = places
        self.plans = plans
        self._item_places: dict[int, list[Range]] = {}  # of the documents asked for so far

    def __getitem__(self, document: int) -> Record:
        return Record(self._source.data, self.places[document], self.plans[document])

    def document_at(self, start: int) -> int:
        """The document whose record starts at a position of the source."""
        return bisect_left(self.places, start, key=_start_of)

    def item_places(self, document: int) -> list[Range]:
        """Where each entry or tag of a document is."""
        if document not in self._item_places:
            record = self[document]
            array = record.find(record.plan.entries)
            self._item_places[document] = list(jsonedit.members(record.data, array).values())
        return self._item_places[document]
