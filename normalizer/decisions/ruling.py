"""Running the rules on what the decisions leave open."""

from collections.abc import Sequence
from dataclasses import replace

from normalizer.decisions.carrying import Decided
from normalizer.decisions.orders import Located
from normalizer.model.arrays import Ints, among, ints
from normalizer.model.corpus import Corpus
from normalizer.rules.engine import Engine
from normalizer.rules.evidence.knowledge import Evidence
from normalizer.rules.rule import Rule
from normalizer.rules.run import Run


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
    engine = Engine(corpus.with_spans(decided.all_spans), rules, evidence)
    run = engine.run(rules, open_rows(located, rows))
    own = run.spans[: len(corpus.spans)]
    spans = replace(corpus.spans, start=own.start, end=own.end, label=own.label, labels=own.labels)
    return replace(run, spans=spans).excusing(ints(sorted(located.excused)))
