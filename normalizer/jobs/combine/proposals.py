"""What a system proposes, and what its ids mean in terms that hold for every system."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from normalizer.jobs.combine.voting import OUTVOTED
from normalizer.model.arrays import Ints
from normalizer.model.corpus import Corpus
from normalizer.model.details import Details, Link, Statement
from normalizer.model.origin import Origin
from normalizer.model.shapes import Shape, shapes_of
from normalizer.model.spans import Spans

_DEEPEST_NESTING = 100  # of statements that name statements; deeper ones go by their ids

# A document's number and an id in it. A plain pair, as there is one for each span.
Name = tuple[int, str]


class Claim(NamedTuple):
    """A link or a statement. Systems that say the same make equal claims, whatever their ids."""

    kind: str
    meaning: Hashable


@dataclass(eq=False)
class Proposal:
    """One system's annotation of a batch."""

    spans: Spans  # on the first system's text, the dropped ones too
    homes: Ints  # the system's own document of each span, in which its id holds
    origin: Origin
    partner: Ints | None  # the first system's document for each of its own, if they are alike

    @cached_property
    def details(self) -> list[Details]:
        """Those of each span."""
        return self.spans.each_details()

    @cached_property
    def links(self) -> dict[Link, list[int]]:
        """Each link, with the rows of the spans that take part in it."""
        rows = defaultdict(list)
        for row, details in enumerate(self.details if self.spans.detail is not None else ()):
            for link in details.links:
                rows[link].append(row)
        return rows

    @cached_property
    def statements(self) -> dict[Statement, int]:
        """Each statement, and how often it is made."""
        return Counter(self.origin.statements())

    def unlisted(self) -> Counter[str]:
        """Counts of the annotation beyond spans of which the format lists no statements."""
        counts = Counter(self.origin.annotations_beyond_spans())
        for statement, times in self.statements.items():
            if statement.kind:
                counts[statement.kind] -= times
        return +counts


class Places:
    """Where some spans of a corpus are, worked out only if it is asked."""

    def __init__(self, corpus: Corpus, spans: Spans) -> None:
        self._corpus = corpus
        self._spans = spans

    @cached_property
    def each(self) -> Sequence[Shape]:
        """The place of each span."""
        return shapes_of(self._corpus, self._spans)


class Meanings:
    """What the ids of one proposal stand for: a span for its place, and a statement for its sense.

    `backed` gives each span's row in `places`. `senses` numbers the statements of all proposals.
    """

    def __init__(
        self, proposal: Proposal, backed: Ints, places: Places, senses: dict[Hashable, int]
    ) -> None:
        self.proposal = proposal
        self.backed = backed
        self._places = places
        self._senses = senses
        self._statements = {(own.document, own.id): own for own in proposal.statements if own.id}
        self._resolved: dict[Name, Hashable] = {}

    def of_id(self, document: int, id: str, depth: int = 0) -> Hashable:
        """None for an outvoted span, and the id itself if the format does not say what it names."""
        name = document, id
        if name in self._rows:
            winner = self.backed.item(self._rows[name])
            return None if winner == OUTVOTED else self._places.each[winner]
        if name not in self._resolved:
            self._resolved[name] = id  # which ends a cycle
            if name in self._statements and depth < _DEEPEST_NESTING:
                self._resolved[name] = self._sense(self._statements[name], depth + 1)
        return self._resolved[name]

    def of_link(self, link: Link) -> Claim:
        """What a link says. The order of its roles does not count."""
        document = self.home_of(link)
        arguments = sorted(link.arguments, key=_role_of)
        filled = tuple((role, self.of_id(document, id)) for role, id in arguments)
        return Claim(link.kind, (link.type, filled))

    def home_of(self, link: Link) -> int:
        """The system's own document in which a link's ids hold."""
        home: int = self.proposal.homes.item(self.proposal.links[link][0])
        return home

    def beyond_spans(self) -> Counter[Claim]:
        """What the statements say that are in no span's details."""
        claims = Counter[Claim]()
        for statement, times in self.proposal.statements.items():
            if statement.kind:
                claims[Claim(statement.kind, self._sense(statement, 0))] += times
        return claims

    @cached_property
    def statement_ids(self) -> dict[Hashable, str]:
        """The id of the statement with each meaning."""
        return {self.of_id(document, id): id for document, id in self._statements}

    @cached_property
    def _rows(self) -> dict[Name, int]:
        """The first span with each id."""
        rows: dict[Name, int] = {}
        spans = zip(self.proposal.homes.tolist(), self.proposal.details, strict=True)
        for row, (document, details) in enumerate(spans):
            if details.id is not None:
                rows.setdefault((document, details.id), row)
        return rows

    def _sense(self, statement: Statement, depth: int) -> int:
        partner = self.proposal.partner
        document = None if partner is None else partner.item(statement.document)
        targets = tuple(self.of_id(statement.document, id, depth) for id in statement.targets)
        return self._senses.setdefault((document, statement.content, targets), len(self._senses))


def _role_of(argument: tuple[str, str]) -> str:
    role, _ = argument
    return role
