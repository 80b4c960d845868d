"""Where each rule, by itself, would move a corpus's spans."""

from collections.abc import Sequence
from typing import NamedTuple

from normalizer.model.arrays import Ints
from normalizer.model.corpus import Corpus
from normalizer.model.spans import Spans
from normalizer.rules.engine import Engine, UnsettledError
from normalizer.rules.rule import Rule


class Move(NamedTuple):
    """The spans that one rule moves, before and after."""

    rule: str
    rows: Ints
    before: Spans
    after: Spans

    def growth(self, *, at_end: bool) -> Ints:
        """By how many bytes each span grows at one edge."""
        return self.after.end - self.before.end if at_end else self.before.start - self.after.start


def moves_of(corpus: Corpus, rules: Sequence[Rule], engine: Engine) -> list[Move]:
    """A move for each rule that settles by itself. The engine is the corpus's."""
    moves = []
    for rule in rules:
        try:
            run = engine.run([rule])
        except UnsettledError:
            continue
        rows = run.changed_by(rule)
        moves.append(Move(rule.id, rows, corpus.spans[rows], run.spans[rows]))
    return moves
