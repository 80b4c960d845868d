"""Counting and listing what was done to one batch."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from normalizer.decisions.orders import ACCEPTED
from normalizer.decisions.recording import Recorded
from normalizer.jobs.normalize.revising import Revised
from normalizer.model.arrays import NONE, ints
from normalizer.model.changes import Change
from normalizer.model.corpus import Corpus
from normalizer.model.findings import CODES, Fault, Finding
from normalizer.model.proposals import NEW, Proposals
from normalizer.rules.changes import net_changes, unmade_changes
from normalizer.rules.rule import Rule
from normalizer.rules.run import union
from normalizer.storage.ledger import Ledger

_MENDING = "offsets"  # what a result calls the cause, where stated offsets are put right


class Outcome:
    """What is done to a batch, less the changes in files that cannot be read or rewritten."""

    def __init__(self, corpus: Corpus, revised: Revised, *, is_written: bool) -> None:
        self._corpus = corpus
        self._revised = revised
        self._is_written = is_written
        self._faults = [
            own for own in corpus.faults if CODES[own.code].fatal or own.code == "misdecoded-text"
        ]
        self._faults += revised.rewritten.faults
        is_sound = corpus.spans_outside(corpus.source.files_with(self._faults))

        steps = [step.only(np.flatnonzero(is_sound[step.rows])) for step in revised.run.steps]
        self._run = replace(revised.run, steps=steps)
        stepped = union(step.rows for step in steps)
        self._by_rules = stepped[self._run.spans[stepped].differs_from(corpus.spans[stepped])]
        miscounted = ints(sorted(corpus.origin.miscounted)) if is_written else NONE
        self._mended = miscounted[is_sound[miscounted]]
        self._accepted = self._accepted_changes()

    def count_changed(self) -> int:
        """How many spans change, come or go."""
        rows = np.concatenate([NONE, *(own.rows for own in self._accepted)])
        own_rows = union([self._by_rules, self._mended, rows[rows != NEW]])
        return len(own_rows) + int(np.count_nonzero(rows == NEW))

    def changed_files(self) -> list[str]:
        """Their paths. For files that are only read, those that hold a changed span."""
        corpus = self._corpus
        files = set(self._revised.rewritten.contents)
        if not self._is_written:
            documents = [own.before.document for own in self._accepted]
            documents.append(corpus.spans.document[self._by_rules])
            files = set(corpus.files[np.concatenate(documents)].tolist())
        return [corpus.source.files[file].path for file in sorted(files)]

    def counts_by_cause(self, rules: Sequence[Rule]) -> Counter[str]:
        """How many spans the decisions, each rule, and the mending of offsets change."""
        counts = Counter({ACCEPTED: sum(len(own.rows) for own in self._accepted)})
        counts.update({rule.id: len(self._run.changed_by(rule)) for rule in rules})
        counts[_MENDING] += len(self._mended)
        return counts

    def findings(self) -> list[Finding]:
        """The files that were left, and the changes that were not safe."""
        blocked = [*self._revised.run.blocked_changes(self._corpus), *self._blocked_orders()]
        return self._corpus.source.findings(self._faults + blocked)

    def steps(self, with_doubts: bool) -> Ledger[Change]:
        """Like `recorded`, but with a change for each rule that a span meets."""
        proposed = [*self._accepted, *(step.proposals() for step in self._run.steps)]
        return self._recorded(proposed, with_doubts, with_documents=False).changes

    def recorded(self, with_doubts: bool, with_documents: bool) -> Recorded:
        """Each span's net change and, if wanted, what the rules left to a person."""
        proposed = [*self._accepted, net_changes(self._corpus, self._run, self._by_rules)]
        return self._recorded(proposed, with_doubts, with_documents)

    def _recorded(
        self, proposed: list[Proposals], with_doubts: bool, with_documents: bool
    ) -> Recorded:
        if with_doubts:
            proposed += unmade_changes(self._corpus, self._run)
        recorded = Recorded.of(self._corpus, proposed, with_documents=with_documents)
        return replace(recorded, changes=Ledger([*self._mendings(), *recorded.changes]))

    def _accepted_changes(self) -> list[Proposals]:
        if self._revised.decided is None:
            return []
        corpus = self._corpus
        accepted = self._revised.decided.proposals(corpus)
        left = corpus.documents_in(corpus.source.files_with(self._revised.rewritten.faults))
        return [accepted.only(np.flatnonzero(~left[accepted.before.document]))]

    def _blocked_orders(self) -> Iterator[Fault]:
        corpus = self._corpus
        blocked = self._revised.decided.blocked if self._revised.decided else {}
        for order, reason in blocked.items():
            if order.row == NEW:
                start, end, _ = order.after
                places = corpus.origin.locate(*corpus.ink.text_range(ints([start]), ints([end])))
            else:
                places = corpus.origin.locate_spans(corpus.spans, ints([order.row]))
            change = order.ruling.change
            message = (
                f"{change.before.text!r} was not {change.verb}, as line {order.ruling.line} of the "
                f"decisions asks: {reason}."
            )
            first, last = (int(column.item()) for column in places)
            yield Fault("change-blocked", first, last, message)

    def _mendings(self) -> list[Change]:
        """For each miscounted span, the change from its stated offsets to the right ones."""
        rows = self._mended
        spans = self._corpus.spans[rows]
        unchanged = Proposals(rows, spans, spans, [_MENDING] * len(rows), [""] * len(rows))
        changes = []
        for row, change in zip(rows.tolist(), unchanged.changes(self._corpus), strict=True):
            start, end = self._corpus.origin.miscounted[row]
            stated = replace(change.before, start=start, end=end)
            changes.append(replace(change, before=stated, kind="offsets"))
        return changes
