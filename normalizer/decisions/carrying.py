"""Carrying out accepted changes on a corpus's spans, as far as its files can hold them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from normalizer.decisions.orders import Order
from normalizer.matching.overlaps import overlapping
from normalizer.model.arrays import NONE, Bools, Ints, ints, mask
from normalizer.model.corpus import Corpus
from normalizer.model.proposals import NEW, Proposals
from normalizer.model.spans import DROPPED, Spans
from normalizer.rules.boundaries import REASONS, Boundaries, Obstacle
from normalizer.tasks.task import Task

Blocked = dict[Order, str]  # each with the reason


class Decided(NamedTuple):
    """A corpus's spans after some orders."""

    spans: Spans  # a version of the corpus's own
    added: Spans
    made: list[Order]
    blocked: Blocked

    @property
    def changed_rows(self) -> Ints:
        """The corpus's own spans that the orders concern."""
        return ints(order.row for order in self.made if order.row != NEW)

    @property
    def made_rows(self) -> Ints:
        """Where each order's span stands among `all_spans`."""
        rows = ints(order.row for order in self.made)
        rows[rows == NEW] = len(self.spans) + np.arange(len(self.added))
        return rows

    @property
    def all_spans(self) -> Spans:
        """The corpus's own, and then the added ones."""
        return self.spans.followed_by(self.added) if self.added else self.spans

    def proposals(self, corpus: Corpus) -> Proposals:
        """The changes that were made."""
        rows = ints(order.row for order in self.made)
        placed = self.made_rows
        before = replace(corpus.spans, labels=self.spans.labels).followed_by(self.added.dropped())
        changes = [order.ruling.change for order in self.made]
        causes = [change.rule for change in changes]
        reasons = [change.evidence for change in changes]
        return Proposals(
            rows, before[placed], self.all_spans[placed], causes, reasons, decision="accept"
        )


def carry_out(corpus: Corpus, orders: Sequence[Order], task: Task) -> Decided:
    """Make the changes of some orders together, but for those that the files or the task forbid."""
    rows = ints(order.row for order in orders)
    wanted = _wanted_spans(corpus, orders, rows)
    reasons = _own_obstacles(corpus, orders, wanted, task)
    is_new = rows == NEW
    takes_new_room = _take_new_room(corpus, rows, wanted)
    while True:
        is_made = np.array([not reason for reason in reasons], bool)
        spans = _with_rows(corpus.spans, rows[is_made & ~is_new], wanted[is_made & ~is_new])
        added = wanted[is_made & is_new]
        # A change that is given up puts its old span back, which may be in another's way.
        placed = rows.copy()
        placed[is_made & is_new] = len(spans) + np.arange(len(added))
        moved = np.flatnonzero(is_made & takes_new_room)
        clashes = _clashes(corpus, spans.followed_by(added), placed[moved], task)
        if not clashes:
            break
        for index, reason in clashes.items():
            reasons[moved[index]] = reason

    is_made[is_made & ~is_new] &= spans.differs_from(corpus.spans)[rows[is_made & ~is_new]]
    return Decided(
        spans=spans,
        added=added,
        made=[order for order, made in zip(orders, is_made.tolist(), strict=True) if made],
        blocked={order: reason for order, reason in zip(orders, reasons, strict=True) if reason},
    )


def rows_to_mark_anew(corpus: Corpus, decided: Decided) -> Ints:
    """The spans whose markers cannot simply move, as they would pass others or other markup."""
    if not corpus.origin.has_markers:
        return NONE
    boundaries = Boundaries(corpus).copy(decided.spans.labels)
    waiting = np.sort(decided.changed_rows)
    while len(waiting):
        is_blocked = boundaries.change(waiting, decided.spans[waiting]) != Obstacle.NONE
        if is_blocked.all():
            break
        waiting = waiting[is_blocked]
    return waiting


def _wanted_spans(corpus: Corpus, orders: Sequence[Order], rows: Ints) -> Spans:
    """Each order's span. A label is spelt as the corpus spells it."""
    labels = list(corpus.spans.labels)
    codes = {"": DROPPED}
    for code, label in enumerate(labels):
        codes.setdefault(label.casefold(), code)
    for label in (order.ruling.change.after.label for order in orders):
        if label.casefold() not in codes:
            codes[label.casefold()] = len(labels)
            labels.append(label)

    ink_starts = ints(start for start, _, _ in (order.after for order in orders))
    ink_ends = ints(end for _, end, _ in (order.after for order in orders))
    start, end = corpus.ink.text_range(ink_starts, ink_ends)
    label_codes = ints(codes[order.ruling.change.after.label.casefold()] for order in orders)
    documents = ints(order.document for order in orders)
    wanted = Spans(start, end, label_codes, documents, tuple(labels))
    for index in np.flatnonzero(rows != NEW).tolist():
        _keep_what_stays(corpus.spans[rows[index : index + 1]], wanted, index, orders[index])
    return wanted


def _keep_what_stays(old: Spans, wanted: Spans, index: int, order: Order) -> None:
    """An edge that the change does not move keeps its whitespace, and a label its letter case."""
    change = order.ruling.change
    is_removal = not change.after.label
    if is_removal or (
        change.after.start == change.before.start and change.after.text[:1].isspace()
    ):
        wanted.start[index] = old.start[0]
    if is_removal or (change.after.end == change.before.end and change.after.text[-1:].isspace()):
        wanted.end[index] = old.end[0]
    if old.names()[0].casefold() == change.after.label.casefold():
        wanted.label[index] = old.label[0]


def _own_obstacles(corpus: Corpus, orders: Sequence[Order], wanted: Spans, task: Task) -> list[str]:
    """What forbids each change by itself, or nothing."""
    rows = ints(order.row for order in orders)
    is_new = rows == NEW
    obstacles = np.zeros(len(rows), np.int64)
    obstacles[~is_new] = Boundaries(corpus).own_obstacles(rows[~is_new], wanted[~is_new])
    new = wanted[is_new]
    obstacles[is_new] = np.select(
        [new.start == new.end, ~corpus.can_mark(new)], [Obstacle.EMPTY, Obstacle.TOKEN]
    )

    is_broken = corpus.broken_documents()
    reasons = []
    for order, obstacle in zip(orders, obstacles.tolist(), strict=True):
        change = order.ruling.change
        if is_broken[order.document]:
            reasons.append("its file has a fault")
        elif change.kind == "discontinuous":
            reasons.append("a decision cannot change the fragments of a discontinuous span")
        elif change.after.label not in ("", change.before.label) and not task.accepts(
            change.after.label
        ):
            reasons.append(f"the task '{task.name}' has no label '{change.after.label}'")
        else:
            reasons.append(REASONS.get(Obstacle(obstacle), ""))
    return reasons


def _with_rows(spans: Spans, rows: Ints, new: Spans) -> Spans:
    changed = replace(
        spans,
        start=spans.start.copy(),
        end=spans.end.copy(),
        label=spans.label.copy(),
        labels=new.labels,
    )
    changed.start[rows] = new.start
    changed.end[rows] = new.end
    changed.label[rows] = new.label
    return changed


def _take_new_room(corpus: Corpus, rows: Ints, wanted: Spans) -> Bools:
    """Which changes add a span or move one."""
    is_new = rows == NEW
    old = corpus.spans[rows[~is_new]]
    kept = wanted[~is_new]
    takes_room: Bools = is_new.copy()
    takes_room[~is_new] = (old.start != kept.start) | (old.end != kept.end)
    return takes_room


def _clashes(corpus: Corpus, spans: Spans, moved: Ints, task: Task) -> dict[int, str]:
    """Why some of the moved rows cannot stay, by their index. Of two that clash, the later goes."""
    rank = np.full(len(spans), -1)
    rank[moved] = np.arange(len(moved))
    clashes: dict[int, str] = {}
    for first, second, reason in _forbidden_pairs(corpus, spans, moved, task):
        losers = np.maximum(rank[first], rank[second])
        clashes |= dict.fromkeys(losers.tolist(), reason)
    return clashes


def _forbidden_pairs(
    corpus: Corpus, spans: Spans, moved: Ints, task: Task
) -> Iterator[tuple[Ints, Ints, str]]:
    """Pairs of rows, of which the first has moved, that overlap in a way that is not allowed."""
    filled = np.flatnonzero((spans.label != DROPPED) & (spans.end > spans.start))
    filled = filled[np.argsort(spans.start[filled], kind="stable")]
    moved = filled[mask(len(spans), moved)[filled]]
    in_moved, in_filled = overlapping(spans[moved], spans[filled])
    first, second = moved[in_moved], filled[in_filled]
    is_other = first != second
    first, second = first[is_other], second[is_other]

    if not task.nesting:
        yield (
            first,
            second,
            f"it would overlap another entity, which the task '{task.name}' forbids",
        )
    elif not corpus.origin.holds_nested_spans:
        yield first, second, "it would overlap another entity, which these files cannot hold"
    elif corpus.origin.has_markers:
        start_order = np.sign(spans.start[first] - spans.start[second])
        end_order = np.sign(spans.end[first] - spans.end[second])
        crosses = start_order * end_order > 0
        yield first[crosses], second[crosses], "it would cross another entity, which tags cannot"
