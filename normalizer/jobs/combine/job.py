"""`combine`: several systems' outputs as one."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Unpack

from normalizer.formats.inputs import Annotated
from normalizer.formats.reader import Reader
from normalizer.formats.registry import FORMATS
from normalizer.formats.rewriting import reannotate
from normalizer.jobs.combine.voting import Ballot, merge
from normalizer.jobs.combine.weighting import learn_weights
from normalizer.jobs.load import require_sound
from normalizer.model.arrays import Bools
from normalizer.model.corpus import Corpus
from normalizer.model.details import count_details
from normalizer.model.document import Document
from normalizer.model.errors import AnnonormError
from normalizer.model.spans import Spans
from normalizer.pairing.paired import pair
from normalizer.rules.engine import Engine
from normalizer.rules.rule import Rule
from normalizer.rules.selection import Rules, rules_for
from normalizer.running.batches import Matched, matched
from normalizer.running.comparison import distinct_names
from normalizer.running.options import Options, Setup, chosen
from normalizer.running.outputs import check_targets, destinations
from normalizer.running.results import Result, has_errors, joined, notes_from, remarks
from normalizer.storage.saving import save_files
from normalizer.tasks.datafiles import NameOrPath
from normalizer.tasks.task import Task

Method = Literal["vote", "union", "weighted"]


@dataclass(frozen=True, kw_only=True)
class CombinationResult(Result):
    method: Method
    min_votes: int | None
    proposed: dict[str, int]  # entities, by system
    entities: int
    weights: dict[str, dict[str, float]]  # by system and label
    written: list[str]
    documents: list[Document] = field(default_factory=list, metadata={"json": False})


@dataclass
class _Merged:
    proposed: list[int]
    entities: int
    remarks: list[Counter[str]]
    documents: list[Document]


@dataclass(frozen=True)
class _Worker:
    reader: Reader
    task: Task
    rules: Sequence[Rule]
    ballot: Ballot
    names: Sequence[str]

    def __call__(self, job: tuple[Matched, Mapping[str, str] | None]) -> _Merged:
        batch, targets = job
        as_written = require_sound(self.reader.read_as_written(batch.reference, self.task))
        first = as_written.with_spans(as_written.spans.renamed(self.reader.renamer(self.task)))
        others = [require_sound(self.reader.read(entries, self.task)) for entries in batch.systems]
        noted = [remarks(corpus) for corpus in (first, *others)]
        proposals = []
        for index, corpus in enumerate((first, *others)):
            pairing = pair(first, corpus, by_order=[True, *batch.by_order][index])
            if has_errors(pairing.findings):
                message = (
                    f"{self.names[index]} does not have the documents and text of {self.names[0]}."
                )
                raise AnnonormError(message, pairing.findings)
            noted[index].update(f"paired by row. {finding.message}" for finding in pairing.findings)
            spans = pairing.hypothesis.spans
            if self.rules:
                spans = Engine(pairing.hypothesis, self.rules).run(self.rules).spans
            spans = pairing.on_reference(spans[spans.alive])
            proposals.append(spans[_expressible(first, spans)])
            if lost := len(spans) - len(proposals[-1]):
                noted[index][f"{lost:,} empty spans, or spans inside a token, have no vote."] += 1
        merged = merge(proposals, self.ballot)
        beyond = first.origin.annotations_beyond_spans()
        if beyond := beyond + count_details(first.spans.each_details()):
            noted[0][f"only spans are merged, not: {joined(sorted(beyond))}."] += 1
        if targets:
            format = FORMATS[batch.reference[0].clues.format]
            contents, faults = reannotate(
                as_written, merged, format, self.reader.reading(self.task)
            )
            if faults:
                raise AnnonormError(
                    f"The merged spans do not fit the files of {self.names[0]}.",
                    first.source.findings(faults),
                )
            save_files(first.source, contents, targets)
        documents = first.with_spans(merged).documents() if targets is None else []
        return _Merged(list(map(len, proposals)), len(merged), noted, documents)


def _expressible(corpus: Corpus, spans: Spans) -> Bools:
    can_cut = corpus.origin.can_cut
    whole = can_cut(corpus.text, spans.start, at_end=False) & can_cut(
        corpus.text, spans.end, at_end=True
    )
    return whole & (spans.end > spans.start)


def combine(
    *hypotheses: Annotated,
    output: NameOrPath | None = None,
    method: Method | None = None,
    min_votes: int | None = None,
    weights_from: Sequence[Annotated] = (),
    rules: Rules = None,
    enable: Sequence[str] = (),
    disable: Sequence[str] = (),
    **options: Unpack[Options],
) -> CombinationResult:
    """Merge the hypotheses into files like the first one's or, without `output`, into documents.

    `weights_from` is a development reference, then each system's output on it. Without those,
    the weights come from the documents that the hypotheses share with that reference.
    """
    setup = Setup.of(options)
    method = method or ("weighted" if weights_from else "vote")
    chosen(method, ("vote", "union", "weighted"), "method")
    if len(hypotheses) < 2:
        raise AnnonormError("Give at least two systems to combine.")
    if (method == "weighted") != bool(weights_from):
        raise AnnonormError("The weighted method, and no other, takes --weights-from.")
    if min_votes is not None and (method == "union" or not 1 <= min_votes <= len(hypotheses)):
        raise AnnonormError(f"--min-votes is for a vote, and runs from 1 to {len(hypotheses)}.")
    inputs = [setup.reader.open(given, f"system {n}") for n, given in enumerate(hypotheses, 1)]
    names, first = distinct_names(inputs), inputs[0]
    task, format = (
        setup.reader.task_of(first.entries[0]),
        FORMATS.get(first.entries[0].clues.format),
    )
    targets = None
    if output is not None:
        if format and not format.writable:
            raise AnnonormError(f"{format.name} files are only read. Convert the first system.")
        targets = destinations([first], os.fspath(output))
        development = [setup.reader.open(given, "") for given in weights_from]
        check_targets(list(targets.values()), [*inputs, *development], os.fspath(output))

    weights = learn_weights(weights_from, inputs, setup) if weights_from else []
    votes = None if method == "union" else min_votes or max(2, (len(inputs) + 1) // 2)
    # Weights average 1, so a little slack lets two middling systems pass as two votes.
    nesting = task.nesting and not (format and format.name == "conll")
    ballot = Ballot(votes and votes - 0.25, weights, nesting)
    acting = rules_for(task, rules or (), enable, disable).rules
    worker = _Worker(setup.reader, task, acting, ballot, names)
    # What is left over may not pair, so it goes first: nothing is written before that is known.
    parts = matched(first, inputs[1:])
    jobs = [
        (part, targets and {p: targets[p] for e in part.reference for p in e.paths})
        for part in parts
    ]
    last = setup.map(worker, jobs[-1:])
    done = setup.map(worker, jobs[:-1]) + last
    return CombinationResult(
        task=task.name,
        format=joined(entry.clues.format for given in inputs for entry in given.entries),
        notes=[
            note
            for index, name in enumerate(names)
            for note in (
                *inputs[index].notes,
                *notes_from(name, sum((d.remarks[index] for d in done), Counter())),
            )
        ],
        method=method,
        min_votes=votes,
        proposed={
            name: sum(part.proposed[index] for part in done) for index, name in enumerate(names)
        },
        entities=sum(part.entities for part in done),
        weights={name: dict(own) for name, own in zip(names, weights, strict=False)},
        written=list((targets or {}).values()),
        documents=[document for part in done for document in part.documents],
    )
