"""Finding each decision's document, and its place in that text."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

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
        stated = {own.change.path for own in decisions.rulings}
        self._real_paths = {path: self._real_path(path) for path in stated if path}
        self._stated_names = defaultdict(set)  # what the lines call each file
        for _, change in decisions.rulings:
            self._stated_names[self._real_paths.get(change.path)].add(_file_in(change.document))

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
            f"{self.decisions.path}: {elsewhere:,} × a decision is for a file that was not given."
        )
        return findings, [note] if elsewhere else []

    def _real_path(self, stated: str) -> str:
        """A log's paths start from where it was written: here, or else at or above its folder."""
        folders = [Path(), *Path(self.decisions.path).absolute().parents]
        existing = filter(os.path.exists, (folder / stated for folder in folders))
        return os.path.realpath(next(existing, stated))

    def _is_for_another_file(self, change: Change) -> bool:
        path = self._real_paths.get(change.path, "")
        return path not in self._paths and os.path.isfile(path)

    def _meant_by(self, change: Change, documents: "_Documents") -> list[int]:
        path = self._real_paths.get(change.path, "")
        if path in self._paths:
            return documents.in_file(path, change)
        copies = documents.copies(change)
        if not copies or not self._is_for_another_file(change):
            return copies
        return [own for own in copies if not self._is_known_otherwise(documents.paths(own), change)]

    def _is_known_otherwise(self, paths: Iterable[str], change: Change) -> bool:
        """A file that has lines under another name is the change's neighbour, not its copy."""
        names = {name for path in paths for name in self._stated_names.get(path, ())}
        return bool(names) and _file_in(change.document) not in names

    def _placed(self, corpus: Corpus, tally: Tally) -> Iterator[Placed]:
        anchorage = Anchorage(corpus)
        documents = _Documents(corpus, anchorage, may_be_renamed=self._may_be_renamed)
        for ruling in self.decisions.rulings:
            change = ruling.change
            for document in self._meant_by(change, documents):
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
        self._paths = defaultdict(list)
        for path, name in self._file_names.items():
            self._paths[name].append(path)
        self._by_name = defaultdict(list)
        self._by_number = defaultdict(list)
        self._by_file_and_id = defaultdict(list)
        self._by_file_and_number = defaultdict(list)
        columns = zip(corpus.names, corpus.ids, corpus.file_names, strict=True)
        for document, (name, id, file) in enumerate(columns):
            self._by_name[name].append(document)
            if id is not None:
                self._by_file_and_id[file, name].append(document)
                continue
            self._by_file_and_number[file, _number_in(name)].append(document)
            if may_be_renamed:
                self._by_number[_number_in(name)].append(document)

    def in_file(self, path: str, change: Change) -> list[int]:
        """Those of a change's own file that may be its document."""
        file = self._file_names.get(path, "")
        # A name that is made of a path varies with the folder that a job is given.
        numbered = self._by_file_and_number.get((file, _number_in(change.document)), [])
        named = self._by_file_and_id.get((file, change.document), numbered)
        return self._with_text_of(change, named) or named

    def copies(self, change: Change) -> list[int]:
        """Those that may be a copy of a change's document."""
        if named := self._by_name.get(change.document):
            return self._with_text_of(change, named) or named
        return self._with_text_of(change, self._by_number.get(_number_in(change.document), []))

    def paths(self, document: int) -> list[str]:
        """The files after which a document is named; none if it has an id."""
        has_id = self._corpus.ids[document] is not None
        return [] if has_id else self._paths[self._corpus.file_names[document]]

    def _with_text_of(self, change: Change, documents: Sequence[int]) -> list[int]:
        digest = change.anchor.digest if change.anchor else None
        return [own for own in documents if self._anchorage.digest(own) == digest]


def _number_in(name: str) -> str:
    """A document's number in its file, as its name gives it; nothing for a file's only one."""
    _, separator, number = name.rpartition("#")
    return number if separator else ""


def _file_in(name: str) -> str:
    """A document's name without its number."""
    return name.removesuffix(f"#{_number_in(name)}")
