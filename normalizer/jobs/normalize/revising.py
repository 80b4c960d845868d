"""The new version of one batch's spans and files: first the decisions, then the rules."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from normalizer.decisions.carrying import Decided, carry_out, rows_to_mark_anew
from normalizer.decisions.locating import Located, Order
from normalizer.decisions.ruling import run_rules_after
from normalizer.formats.format import Format, Reading
from normalizer.formats.rewriting import Rewritten, rewrite
from normalizer.model.arrays import Ints, mask
from normalizer.model.corpus import Corpus
from normalizer.model.details import NO_DETAILS
from normalizer.model.errors import AnnonormError
from normalizer.model.spans import DROPPED, Spans
from normalizer.rules.evidence.knowledge import Evidence
from normalizer.rules.rule import Rule
from normalizer.rules.run import Run

_MOST_TRIALS = 200  # of rewriting a batch, to find the changes that its files cannot hold
_UNWRITABLE = "the file cannot hold it, or would no longer be valid"


class Revised(NamedTuple):
    """What the decisions and the rules make of a batch."""

    decided: Decided | None
    run: Run  # on the corpus's own spans
    spans: Spans  # those and any added ones, with their labels as they are to be written
    rewritten: Rewritten

    @property
    def decided_spans(self) -> Spans:
        """Those that accepted changes have made."""
        if self.decided is None:
            return self.spans[:0]
        return self.decided.spans[self.decided.changed_rows].followed_by(self.decided.added)


class Reviser(NamedTuple):
    """Revises one batch. `corpus` has the labels that the rules see."""

    as_written: Corpus
    corpus: Corpus
    format: Format
    reading: Reading

    def by_rules(self, run: Run) -> Revised:
        """Where there is no decision."""
        after = self._as_spelt(run.spans)
        return Revised(None, run, after, self._rewrite(after))

    def by_decisions(
        self, located: Located, rules: Sequence[Rule], rows: Ints, evidence: Evidence
    ) -> Revised:
        """The rules may change `rows`, unless a decision concerns them."""
        task = self.reading.task
        decided = carry_out(self.corpus, located.orders, task)
        if not self._can_write(decided):
            unwritable = dict.fromkeys(self._culprits(decided.made), _UNWRITABLE)
            orders = [order for order in located.orders if order not in unwritable]
            decided = carry_out(self.corpus, orders, task)
            decided.blocked.update(unwritable)
        run = run_rules_after(self.corpus, decided, located, rules, rows, evidence)
        after = self._as_spelt(run.spans)
        added = decided.added.renamed(str, first=after.labels)
        return Revised(decided, run, after.followed_by(added), self._write(decided, after))

    def _can_write(self, decided: Decided) -> bool:
        try:
            return not self._write(decided, self._as_spelt(decided.spans)).faults
        except AnnonormError:  # some formats refuse a span at once
            return False

    def _culprits(self, orders: Sequence[Order]) -> list[Order]:
        """The orders that spoil the rewriting, found by halving. Each format's limits show so."""
        sound: list[Order] = []
        culprits: list[Order] = []
        waiting = [list(orders)] if orders else []
        for _ in range(_MOST_TRIALS):
            if not waiting:
                break
            group = waiting.pop()
            if self._can_write(carry_out(self.corpus, sound + group, self.reading.task)):
                sound += group
            elif len(group) == 1:
                culprits += group
            else:
                half = len(group) // 2
                waiting += [group[half:], group[:half]]
        return culprits + [order for group in waiting for order in group]

    def _write(self, decided: Decided, after: Spans) -> Rewritten:
        """A span whose markers cannot move loses them, and gets new ones with its attributes."""
        anew = rows_to_mark_anew(self.corpus, decided)
        added = after[anew].followed_by(decided.added.renamed(str, first=after.labels))
        details = after[anew].each_details() + [NO_DETAILS] * len(decided.added)
        added = replace(added, detail=np.arange(len(added)), details=details)
        staying = np.where(mask(len(after), anew), DROPPED, after.label)
        return self._rewrite(replace(after, label=staying), added)

    def _rewrite(self, after: Spans, added: Spans | None = None) -> Rewritten:
        if not self.format.is_editable:
            return Rewritten({}, [])
        return rewrite(
            self.as_written, after, self.format, self.reading, added=added, keep_valid=True
        )

    def _as_spelt(self, result: Spans) -> Spans:
        """A label map tells what labels mean. It does not change how one is written."""
        written = self.as_written.spans
        spelt = result.renamed(str, first=written.labels)
        keeps_label = result.label == self.corpus.spans.label
        return replace(spelt, label=np.where(keeps_label, written.label, spelt.label))
