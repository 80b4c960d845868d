"""Running the rules on what the decisions leave open."""

from collections.abc import Sequence
from dataclasses import replace

from normalizer.decisions.carrying import Decided
from normalizer.decisions.orders import Located
from normalizer.model.arrays import Ints, among, ints
from normalizer.model.changes import UNMADE
from normalizer.model.corpus import Corpus
from normalizer.rules.engine import Engine
from normalizer.rules.evidence.knowledge import Evidence
from normalizer.rules.rule import Rule
from normalizer.rules.run import Notice, Run, union


def open_rows(located: Located, rows: Ints) -> Ints:
    """Those of some rows that the rules may still change."""
    closed = located.final | {order.row for order in located.orders}
    return rows[~among(rows, ints(sorted(closed)))]


def run_rules_after(
    corpus: Corpus,
    decided: Decided,
    located: Located,
    rules: Sequence[Rule],
    rows: Ints,
    evidence: Evidence,
) -> Run:
    """A run on the corpus's own spans, with the decided and the added ones as their neighbours."""
    # Where a doubt cannot be settled, the rules still take the span as far as they can.
    unsettled = {own.row for own in decided.blocked if own.ruling.change.kind in UNMADE}
    orders = [order for order in located.orders if order.row not in unsettled]
    engine = Engine(corpus.with_spans(decided.all_spans), rules, evidence)
    run = engine.run(rules, open_rows(replace(located, orders=orders), rows))

    confirmed = located.confirmed - {order.row for order in decided.blocked}
    notices = _notices_on(rows[among(rows, ints(sorted(confirmed)))], engine, rules)
    own = run.spans[: len(corpus.spans)]
    spans = replace(corpus.spans, start=own.start, end=own.end, label=own.label, labels=own.labels)
    run = replace(run, spans=spans, notices=run.notices + notices)
    return run.excusing(ints(sorted(located.excused | unsettled)))


def _notices_on(confirmed: Ints, engine: Engine, rules: Sequence[Rule]) -> list[Notice]:
    """Accepting the rules' change of a span does not settle a doubt that they leave about it."""
    if not len(confirmed):
        return []
    run = engine.run(rules, confirmed)
    moved = union(step.rows for step in run.steps)
    return run.excusing(moved).notices
