"""A curator's decisions, on the reference and on the systems."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from normalizer.decisions.carrying import carry_out
from normalizer.decisions.locating import Locator
from normalizer.decisions.orders import Located, Order, Placed
from normalizer.decisions.ruling import open_rows
from normalizer.jobs.impact.ablation import Start
from normalizer.model.arrays import ints
from normalizer.model.changes import UNMADE
from normalizer.model.corpus import Corpus
from normalizer.model.proposals import NEW
from normalizer.model.shapes import shapes_of
from normalizer.model.spans import DROPPED, label_among
from normalizer.pairing.paired import PairedCorpora
from normalizer.tasks.task import Task

_OF_RULES = ("change", *UNMADE)


class Decider(NamedTuple):
    """Gives each side the spans from which its rules start."""

    locator: Locator
    task: Task
    labels: Sequence[str]  # that are scored, if not all

    def start(self, corpus: Corpus, located: Located) -> Start:
        """One side, with the accepted changes made."""
        spans = carry_out(corpus, located.orders, self.task).all_spans
        if self.labels:
            is_scored = spans.label_passes(partial(label_among, wanted=self.labels))
            spans = replace(spans, label=np.where(is_scored, spans.label, DROPPED))
        return Start(spans, open_rows(located, corpus.spans.alive), ints(sorted(located.excused)))


def for_hypothesis(paired: PairedCorpora, of_reference: Located) -> Located:
    """The decisions on rules, for the system's spans that are the same as the reference's.

    A refusal would otherwise break a correct pair. Corrections that no rule proposed stay with the
    reference, as they would give a system the answers.
    """
    spans = paired.hypothesis.spans
    placed = paired.place_hypothesis(spans)
    shapes = zip(
        placed.start.tolist(), placed.end.tolist(), map(str.casefold, placed.names()), strict=True
    )
    row_of = {shape: row for row, shape in enumerate(shapes)}
    shifts = paired.hypothesis.inked(spans).start - placed.start

    located = Located()
    for ruling, _, before, (start, end, label) in _as_carried_out(paired, of_reference):
        row = row_of.get(before)
        if row is None or ruling.change.kind not in _OF_RULES:
            continue
        if not ruling.accepts:
            rows = located.excused if ruling.change.kind in UNMADE else located.final
            rows.add(row)
        elif paired.alignment is None and row not in located.final:
            shift = shifts.item(row)
            after = start + shift, end + shift, label
            located.orders.append(Order(ruling, spans.document.item(row), row, after))
            located.final.add(row)
    return located


def _as_carried_out(paired: PairedCorpora, located: Located) -> Iterator[Placed]:
    """The decisions that are not stale, and first each order from where its span stands."""
    reference = paired.reference
    orders = [order for order in located.orders if order.row != NEW]
    shapes = shapes_of(reference, reference.spans[ints(order.row for order in orders)])
    corrected = {own.before for own in located.placed if _is_correction(own)}
    for order, shape in zip(orders, shapes, strict=True):
        if shape not in corrected:
            yield Placed(order.ruling, order.document, shape, order.after)
    yield from (own for own in located.placed if own.ruling.line not in located.tally.problems)


def _is_correction(placed: Placed) -> bool:
    return placed.ruling.accepts and placed.ruling.change.kind not in _OF_RULES
