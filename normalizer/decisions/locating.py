"""Finding each decision's document, and its place in that text."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence

from normalizer.decisions.anchors import Anchorage
from normalizer.decisions.lines import Decisions
from normalizer.decisions.orders import Located, Placed, SpanFinder, Tally
from normalizer.formats.inputs import Input
from normalizer.model.changes import Change
from normalizer.model.corpus import Corpus
from normalizer.model.errors import AnnonormError
from normalizer.model.findings import Finding
from normalizer.model.spans import Spans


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
        located.placed = list(self._placed(corpus, located.tally))
        if located.placed:
            SpanFinder(corpus, by_rules, located).find_all()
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

    def _placed(self, corpus: Corpus, tally: Tally) -> Iterator[Placed]:
        anchorage = Anchorage(corpus)
        documents = _Documents(corpus, anchorage, may_be_renamed=self._may_be_renamed)
        for ruling in self.decisions.rulings:
            change = ruling.change
            path = self._real_paths.get(change.path)
            for document in documents.meant_by(change, path if path in self._paths else None):
                if ranges := anchorage.find(document, change):
                    old, new = ranges
                    before = (*old, change.before.label.casefold())
                    yield Placed(ruling, document, before, (*new, change.after.label.casefold()))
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
