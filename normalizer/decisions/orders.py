"""What the decisions whose text has been found ask of a batch's spans."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from normalizer.decisions.lines import Ruling
from normalizer.model.changes import UNMADE
from normalizer.model.corpus import Corpus
from normalizer.model.proposals import NEW
from normalizer.model.shapes import Shape, rows_by_shape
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
    confirmed: set[int] = field(default_factory=set)  # those that end as the rules would have them
    tally: Tally = field(default_factory=Tally)


class SpanFinder:
    """Finds the spans of decisions whose text has been found.

    One line may build on another, as a doubt does on the rules' change, or a later round of review
    on an earlier. The last of such a chain takes the span from wherever it has got to.
    """

    def __init__(self, corpus: Corpus, by_rules: Spans, located: Located) -> None:
        placed = located.placed
        self._located = located
        shapes = [shape for own in placed for shape in (own.before, own.after)]
        self._rows = rows_by_shape(corpus, corpus.spans, shapes)
        self._rows_after_rules = rows_by_shape(corpus, by_rules, shapes)
        self._refused = {(own.before, own.after) for own in placed if not own.ruling.accepts}
        self._sources = {own.after: own.before for own in placed if _can_be_built_on(own)}
        self._continued = {
            own.before
            for own in placed
            if own.ruling.accepts and own.before != own.after and not self._is_refused(own)
        }
        made = (own.after for own in placed if own.ruling.accepts)
        self._made = {row for shape in made for row in self._rows.get(shape, [])}
        self._kept: set[int] = set()  # the rows that a refusal leaves where they are

    def find_all(self) -> None:
        """Fill in what is located."""
        orders: dict[object, list[Order]] = defaultdict(list)
        for placed in sorted(self._located.placed, key=lambda own: own.ruling.accepts):
            if not placed.ruling.accepts:
                self._refuse(placed)
            elif contradiction := self._contradiction(placed):
                self._give_up(placed.ruling, contradiction)
            elif self._is_overtaken(placed):
                self._located.tally.found[placed.ruling.line] += 1
            elif order := self._accept(placed):
                is_new = order.row == NEW
                orders[(order.after, _twins(placed)) if is_new else order.row].append(order)
        for rivals in orders.values():
            self._choose(rivals)
        self._located.final |= self._kept
        self._located.confirmed -= self._kept

    def _is_refused(self, placed: Placed) -> bool:
        return (placed.before, placed.after) in self._refused

    def _is_overtaken(self, placed: Placed) -> bool:
        """Whether another line takes the span on from where this one leaves it."""
        is_continued = placed.after in self._continued and not _is_absent(placed.after)
        return is_continued and _can_be_built_on(placed)

    def _contradiction(self, placed: Placed) -> str | None:
        """What other lines say against an accepted change."""
        if self._is_refused(placed):
            return "another line refuses that"
        _, *earlier = self._history(placed.before)
        if placed.after in earlier:
            return "another line accepts the reverse"
        if placed.before not in self._rows and self._old_row(placed) in self._kept:
            return "another line refuses the change that it builds on"
        return None

    def _refuse(self, placed: Placed) -> None:
        row = self._old_row(placed)
        if row is None and placed.before not in self._continued:
            self._give_up(placed.ruling, "there is no such span")
            return
        self._located.tally.found[placed.ruling.line] += 1
        if row is not None and row != NEW:
            # The refusal of a later step does not stop the steps that lead to it.
            rows = self._kept if placed.before in self._rows else self._located.excused
            rows.add(row)

    def _accept(self, placed: Placed) -> Order | None:
        """An order, unless the change has been made already or its span is gone."""
        _, twins_after = _twins(placed)
        results = self._rows.get(placed.after, [])
        row = self._old_row(placed)
        is_removal = not placed.ruling.change.after.label
        only_spacing = placed.before == placed.after
        is_due = only_spacing or len(results) <= twins_after
        if row is not None and is_due and not (is_removal and row == NEW):
            return Order(placed.ruling, placed.document, row, placed.after)
        if results or is_removal or placed.after in self._continued:
            self._located.tally.found[placed.ruling.line] += 1
            self._located.final.update(results)
            self._confirm(placed.ruling, results, placed.after)
        else:
            self._give_up(placed.ruling, "there is no such span")
        return None

    def _old_row(self, placed: Placed) -> int | None:
        twins_before, _ = _twins(placed)
        for shape in self._history(placed.before):
            if _is_absent(shape):
                return NEW
            rows = self._rows.get(shape, [])
            if not rows and placed.ruling.change.kind in UNMADE:
                # No rule takes a span on from where an accepted change has left it.
                rows = [
                    own for own in self._rows_after_rules.get(shape, []) if own not in self._made
                ]
            if rows:
                return rows[twins_before] if twins_before < len(rows) else None
        return None

    def _history(self, shape: Shape) -> list[Shape]:
        """A shape, and back from it those of which other lines make it."""
        history = [shape]
        while (source := self._sources.get(history[-1])) and source not in history:
            history.append(source)
        return history

    def _choose(self, rivals: Sequence[Order]) -> None:
        """The orders for one span must agree."""
        chosen = rivals[0]
        if any(own.after != chosen.after for own in rivals):
            self._located.final.add(chosen.row)
            for order in rivals:
                self._give_up(order.ruling, "another line accepts another change of that span")
            return
        self._located.orders.append(chosen)
        self._located.tally.found.update(order.ruling.line for order in rivals)
        self._confirm(chosen.ruling, [chosen.row], chosen.after)

    def _confirm(self, ruling: Ruling, rows: Iterable[int], after: Shape) -> None:
        if ruling.is_on_rules:
            self._located.confirmed |= set(rows) & set(self._rows_after_rules.get(after, []))

    def _give_up(self, ruling: Ruling, problem: str) -> None:
        self._located.tally.problems[ruling.line] = [problem]


def _can_be_built_on(placed: Placed) -> bool:
    """Whether a line that starts where this one ends must mean the same span."""
    _, twins_after = _twins(placed)
    is_meant = placed.ruling.accepts or placed.ruling.is_on_rules
    return is_meant and not twins_after and placed.before != placed.after


def _is_absent(shape: Shape) -> bool:
    _, _, label = shape
    return not label


def _twins(placed: Placed) -> tuple[int, int]:
    anchor = placed.ruling.change.anchor
    return anchor.twins if anchor else (0, 0)
