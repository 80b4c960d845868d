"""Finding each decision's span in one batch of a corpus."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from normalizer.decisions.anchors import Anchorage
from normalizer.decisions.lines import Decisions, Ruling
from normalizer.decisions.shapes import Shape, rows_by_shape
from normalizer.formats.inputs import Input
from normalizer.model.changes import UNMADE, Change
from normalizer.model.corpus import Corpus
from normalizer.model.errors import AnnonormError
from normalizer.model.findings import Finding
from normalizer.model.proposals import NEW
from normalizer.model.spans import Spans
from normalizer.model.sums import Partial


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

    orders: list[Order] = field(default_factory=list)
    final: set[int] = field(default_factory=set)  # the rows that no rule may change or report
    excused: set[int] = field(default_factory=set)  # those that no rule may report
    tally: Tally = field(default_factory=Tally)


class _Placed(NamedTuple):
    """A decision whose text has been found."""

    ruling: Ruling
    document: int
    before: Shape
    after: Shape


class Locator:
    """Finds decisions in the batches of a job's inputs."""

    def __init__(self, decisions: Decisions, inputs: Sequence[Input]) -> None:
        self.decisions = decisions
        self._paths = {os.path.realpath(file.path) for own in inputs for file in own.files()}
        # A single file may be a copy under another name, after which its documents are named.
        self._may_be_renamed = len(inputs) == 1 and len(inputs[0].entries) == 1
        real_paths = {own.change.path: "" for own in decisions.rulings}
        self._real_paths = {path: os.path.realpath(path) for path in real_paths if path}

    def locate(self, corpus: Corpus, by_rules: Spans) -> Located:
        """The decisions on a batch, given its spans as the rules alone would leave them."""
        located = Located()
        placed = list(self._placed(corpus, located.tally))
        if placed:
            _SpanFinder(corpus, by_rules, placed, located).find_all()
        return located

    def findings(self, tally: Tally) -> tuple[list[Finding], list[str]]:
        """Of the whole job: the stale decisions, and a note on those that are for other files."""
        findings = []
        elsewhere = 0
        for ruling in self.decisions.rulings:
            problems = tally.problems.get(ruling.line)
            if tally.found[ruling.line] > 1:
                raise AnnonormError(
                    f"{self.decisions.path}:{ruling.line}: several documents have the name "
                    f"'{ruling.change.document}' and this text. Normalize them apart."
                )
            if tally.found[ruling.line]:
                continue
            if problems is None and self._is_for_another_file(ruling.change):
                elsewhere += 1
                continue
            problem = problems[0] if problems else "there is no such document"
            findings.append(self.decisions.finding(ruling, "stale-decision", problem))
        note = (
            f"{self.decisions.path}: {elsewhere:,} × a decision is for a file that was not given, "
            "and is stale here."
        )
        return findings, [note] if elsewhere else []

    def _is_for_another_file(self, change: Change) -> bool:
        path = self._real_paths.get(change.path, "")
        return path not in self._paths and os.path.isfile(path)

    def _placed(self, corpus: Corpus, tally: Tally) -> Iterator[_Placed]:
        anchorage = Anchorage(corpus)
        documents = _Documents(corpus, anchorage, may_be_renamed=self._may_be_renamed)
        for ruling in self.decisions.rulings:
            change = ruling.change
            path = self._real_paths.get(change.path)
            for document in documents.meant_by(change, path if path in self._paths else None):
                if ranges := anchorage.find(document, change):
                    old, new = ranges
                    before = (*old, change.before.label.casefold())
                    yield _Placed(ruling, document, before, (*new, change.after.label.casefold()))
                else:
                    tally.problems[ruling.line] = ["its text has changed"]


class _Documents:
    """A batch's documents, by what a change says of its own."""

    def __init__(self, corpus: Corpus, anchorage: Anchorage, *, may_be_renamed: bool) -> None:
        self._corpus = corpus
        self._anchorage = anchorage
        files = corpus.source.files
        self._file_names = {os.path.realpath(file.path): file.name for file in files}
        self._by_name = defaultdict(list)
        self._by_number = defaultdict(list)
        for document, (name, id) in enumerate(zip(corpus.names, corpus.ids, strict=True)):
            self._by_name[name].append(document)
            if may_be_renamed and id is None:
                self._by_number[_number_in(name)].append(document)

    def meant_by(self, change: Change, path: str | None) -> list[int]:
        """Those that may be a change's. `path` is its file's, if that is among the job's."""
        named = self._by_name.get(change.document, [])
        if path is not None:
            file_name = self._file_names.get(path)
            return [own for own in named if self._corpus.file_names[own] == file_name]
        if named or change.anchor is None:
            return named
        numbered = self._by_number.get(_number_in(change.document), [])
        return [own for own in numbered if self._anchorage.digest(own) == change.anchor.digest]


def _number_in(name: str) -> str:
    """A document's number in its file, as its name gives it; nothing for a file's only one."""
    _, separator, number = name.rpartition("#")
    return number if separator else ""


class _SpanFinder:
    """Finds the spans of decisions whose text has been found."""

    def __init__(
        self, corpus: Corpus, by_rules: Spans, placed: Sequence[_Placed], located: Located
    ) -> None:
        self._placed = placed
        self._located = located
        shapes = [shape for own in placed for shape in (own.before, own.after)]
        self._rows = rows_by_shape(corpus, corpus.spans, shapes)
        self._rows_after_rules = rows_by_shape(corpus, by_rules, shapes)
        self._continued = {own.before for own in placed if own.ruling.accepts}
        self._refused = {(own.before, own.after) for own in placed if not own.ruling.accepts}

    def find_all(self) -> None:
        """Fill in what is located."""
        orders: dict[object, list[Order]] = defaultdict(list)
        for placed in self._placed:
            if not placed.ruling.accepts:
                self._refuse(placed)
            elif (placed.before, placed.after) in self._refused:
                self._give_up(placed.ruling, "another line refuses that")
            elif order := self._accept(placed):
                is_new = order.row == NEW
                orders[(order.after, _twins(placed)) if is_new else order.row].append(order)
        for rivals in orders.values():
            self._choose(rivals)

    def _refuse(self, placed: _Placed) -> None:
        row = self._old_row(placed)
        if row is None and placed.before not in self._continued:
            self._give_up(placed.ruling, "there is no such span")
            return
        self._located.tally.found[placed.ruling.line] += 1
        if row is not None and row != NEW:
            is_doubt = placed.ruling.change.kind in UNMADE
            rows = self._located.excused if is_doubt else self._located.final
            rows.add(row)

    def _accept(self, placed: _Placed) -> Order | None:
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

    def _old_row(self, placed: _Placed) -> int | None:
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


def _twins(placed: _Placed) -> tuple[int, int]:
    anchor = placed.ruling.change.anchor
    return anchor.twins if anchor else (0, 0)
