"""What the decisions whose text has been found ask of a batch's spans."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from normalizer.decisions.lines import Ruling
from normalizer.decisions.shapes import Shape, rows_by_shape
from normalizer.model.changes import UNMADE
from normalizer.model.corpus import Corpus
from normalizer.model.proposals import NEW
from normalizer.model.spans import Spans
from normalizer.model.sums import Partial

ACCEPTED = "decisions"  # what a result calls their cause, beside the rules


class Placed(NamedTuple):
    """A decision whose text has been found."""

    ruling: Ruling
    document: int
    before: Shape
    after: Shape


class Order(NamedTuple):
    """An accepted change that is still to be made."""

    ruling: Ruling
    document: int
    row: int  # or NEW
    after: Shape

    def __hash__(self) -> int:
        return hash((self.ruling.line, self.document))  # a whole change is slow to hash


@dataclass
class Tally(Partial):
    """What became of the decisions in some batches, by their lines."""

    found: Counter[int] = field(default_factory=Counter)  # in so many documents
    problems: dict[int, list[str]] = field(default_factory=dict)


@dataclass
class Located:
    """The decisions that concern one batch."""

    placed: list[Placed] = field(default_factory=list)  # all whose text it has
    orders: list[Order] = field(default_factory=list)
    final: set[int] = field(default_factory=set)  # the rows that no rule may change or report
    excused: set[int] = field(default_factory=set)  # those that no rule may report
    tally: Tally = field(default_factory=Tally)


class SpanFinder:
    """Finds the spans of decisions whose text has been found."""

    def __init__(self, corpus: Corpus, by_rules: Spans, located: Located) -> None:
        placed = located.placed
        self._located = located
        shapes = [shape for own in placed for shape in (own.before, own.after)]
        self._rows = rows_by_shape(corpus, corpus.spans, shapes)
        self._rows_after_rules = rows_by_shape(corpus, by_rules, shapes)
        self._continued = {own.before for own in placed if own.ruling.accepts}
        self._refused = {(own.before, own.after) for own in placed if not own.ruling.accepts}

    def find_all(self) -> None:
        """Fill in what is located."""
        orders: dict[object, list[Order]] = defaultdict(list)
        for placed in self._located.placed:
            if not placed.ruling.accepts:
                self._refuse(placed)
            elif (placed.before, placed.after) in self._refused:
                self._give_up(placed.ruling, "another line refuses that")
            elif order := self._accept(placed):
                is_new = order.row == NEW
                orders[(order.after, _twins(placed)) if is_new else order.row].append(order)
        for rivals in orders.values():
            self._choose(rivals)

    def _refuse(self, placed: Placed) -> None:
        row = self._old_row(placed)
        if row is None and placed.before not in self._continued:
            self._give_up(placed.ruling, "there is no such span")
            return
        self._located.tally.found[placed.ruling.line] += 1
        if row is not None and row != NEW:
            is_doubt = placed.ruling.change.kind in UNMADE
            rows = self._located.excused if is_doubt else self._located.final
            rows.add(row)

    def _accept(self, placed: Placed) -> Order | None:
        """An order, unless the change has been made already or its span is gone."""
        _, twins_after = _twins(placed)
        results = self._rows.get(placed.after, [])
        row = self._old_row(placed)
        only_spacing = placed.before == placed.after
        if row is not None and (only_spacing or len(results) <= twins_after):
            return Order(placed.ruling, placed.document, row, placed.after)
        is_removal = not placed.ruling.change.after.label
        if results or is_removal or placed.after in self._continued:
            self._located.tally.found[placed.ruling.line] += 1
            self._located.final.update(results)
        else:
            self._give_up(placed.ruling, "there is no such span")
        return None

    def _old_row(self, placed: Placed) -> int | None:
        change = placed.ruling.change
        if not change.before.label:
            return NEW
        twins_before, _ = _twins(placed)
        rows = self._rows.get(placed.before, [])
        if not rows and change.kind in UNMADE:
            rows = self._rows_after_rules.get(placed.before, [])
        return rows[twins_before] if twins_before < len(rows) else None

    def _choose(self, rivals: Sequence[Order]) -> None:
        """Of the orders for one span, that on a doubt goes further than the rules' own change."""
        on_doubts = [own for own in rivals if own.ruling.change.kind in UNMADE]
        leading = on_doubts or rivals
        if len({own.after for own in leading}) > 1:
            self._located.final.add(leading[0].row)
            for order in rivals:
                self._give_up(order.ruling, "another line accepts another change of that span")
            return
        self._located.orders.append(leading[0])
        self._located.tally.found.update(order.ruling.line for order in rivals)

    def _give_up(self, ruling: Ruling, problem: str) -> None:
        self._located.tally.problems[ruling.line] = [problem]


def _twins(placed: Placed) -> tuple[int, int]:
    anchor = placed.ruling.change.anchor
    return anchor.twins if anchor else (0, 0)
