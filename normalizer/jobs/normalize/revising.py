"""The new version of one batch's spans and files: first the decisions, then the rules."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from normalizer.decisions.carrying import Decided, carry_out, rows_to_mark_anew
from normalizer.decisions.orders import Located, Order
from normalizer.decisions.ruling import run_rules_after
from normalizer.formats.format import Format, Reading
from normalizer.formats.rewriting import Rewritten, rewrite
from normalizer.model import limits
from normalizer.model.arrays import Ints, mask
from normalizer.model.corpus import Corpus
from normalizer.model.details import NO_DETAILS
from normalizer.model.errors import AnnonormError
from normalizer.model.shapes import lost_in
from normalizer.model.spans import DROPPED, Spans
from normalizer.rules.evidence.knowledge import Evidence
from normalizer.rules.rule import Rule
from normalizer.rules.run import Run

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
        return self.decided.all_spans[self.decided.made_rows]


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
        decided = self._writable(located.orders)
        run = run_rules_after(self.corpus, decided, located, rules, rows, evidence)
        after = self._as_spelt(run.spans)
        added = decided.added.renamed(str, first=after.labels)
        return Revised(decided, run, after.followed_by(added), self._write(decided, after))

    def _writable(self, orders: Sequence[Order]) -> Decided:
        """The orders carried out, but for those that reading the new files back does not bear out.

        That shows every limit of every format, without a list of them.
        """
        unwritable: list[Order] = []
        while True:
            given_up = set(unwritable)
            left = [order for order in orders if order not in given_up]
            decided = carry_out(self.corpus, left, self.reading.task)
            rewritten = self._try(decided)
            culprits = []
            if rewritten is None or rewritten.faults:
                culprits = self._misread(decided, rewritten) or self._spoilers(decided.made)
            if not culprits:
                decided.blocked.update(dict.fromkeys(unwritable, _UNWRITABLE))
                return decided
            unwritable += culprits

    def _try(self, decided: Decided) -> Rewritten | None:
        try:
            return self._write(decided, self._as_spelt(decided.spans))
        except AnnonormError:  # some formats refuse a span at once
            return None

    def _misread(self, decided: Decided, rewritten: Rewritten | None) -> list[Order]:
        """The orders whose spans the new files lack, if those still have the text."""
        if rewritten is None or rewritten.reread is None:
            return []
        spelt = self._as_spelt(decided.spans)
        intended = spelt.followed_by(decided.added.renamed(str, first=spelt.labels))
        lost = lost_in(rewritten.reread, self.corpus, intended[decided.made_rows])
        pairs = zip(decided.made, lost.tolist(), strict=True)
        return [order for order, is_lost in pairs if is_lost and order.ruling.change.after.label]

    def _spoilers(self, orders: Sequence[Order]) -> list[Order]:
        """The orders that spoil a whole file, as by breaking its schema. Halving finds them."""
        if not self._can_write([]):
            return []
        sound: list[Order] = []
        culprits: list[Order] = []
        waiting = [list(orders)]
        for _ in range(limits.DECISION_TRIALS):
            if not waiting:
                return culprits
            group = waiting.pop()
            if self._can_write(sound + group):
                sound += group
            elif len(group) == 1:
                culprits += group
            else:
                half = len(group) // 2
                waiting += [group[half:], group[:half]]
        line = min(order.ruling.line for order in culprits or orders)
        raise AnnonormError(
            f"Too many accepted changes would make the files invalid, such as that of line {line}."
        )

    def _can_write(self, orders: Sequence[Order]) -> bool:
        rewritten = self._try(carry_out(self.corpus, orders, self.reading.task))
        return rewritten is not None and not rewritten.faults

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
