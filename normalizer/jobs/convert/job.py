"""`convert`: the same annotations in another format, or the bare text."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Unpack
from urllib.parse import quote

from normalizer.formats.format import Draft, Reading
from normalizer.formats.inputs import Annotated, Input
from normalizer.formats.reader import Reader
from normalizer.formats.registry import FORMATS, TARGETS
from normalizer.formats.rewriting import rewrite, unfaithful_files
from normalizer.formats.writers import WRITERS, brat_files
from normalizer.jobs.convert.fitting import drafts
from normalizer.jobs.load import require_sound
from normalizer.model.corpus import Corpus
from normalizer.model.details import count_details
from normalizer.model.errors import AnnonormError
from normalizer.model.source import File, Source
from normalizer.running.batches import Batch, batches
from normalizer.running.options import Options, Setup, chosen
from normalizer.running.outputs import check_targets, names_one_file, sibling_target
from normalizer.running.results import Result, joined, notes_from, remarks
from normalizer.storage.saving import save
from normalizer.tasks.datafiles import NameOrPath
from normalizer.tasks.task import load_task

_LOSS_HINT = "To convert all the same: --allow-loss."


@dataclass(frozen=True, kw_only=True)
class ConversionResult(Result):
    to: str
    documents: int
    entities: int
    written: list[str]
    losses: dict[str, int]


@dataclass
class _Converted:
    files: list[tuple[str, bytes]]
    losses: Counter[str]
    counts: Counter[str]
    remarks: Counter[str]


@dataclass(frozen=True)
class _Job:
    batch: Batch
    folder: str  # where its files go
    file: str | None  # the one output file that the user named, if so


@dataclass(frozen=True)
class _Worker:
    reader: Reader
    to: str
    strip: bool
    writes: bool
    keeps_content: bool

    def __call__(self, job: _Job) -> _Converted:
        batch = job.batch
        corpus = require_sound(self.reader.read_as_written(batch.entries, batch.task))
        rename = self.reader.renamer(replace(batch.task, aliases={}))
        spans = (
            corpus.spans.dropped()
            if self.strip
            else corpus.spans.renamed(rename, corpus.spans.labels)
        )
        losses, noted, entities = Counter[str](), remarks(corpus), len(spans.alive)
        # Other columns and keys may hold answers too, so only inline formats are stripped in place.
        is_inline = self.to in ("xml", "tagged")
        drops_pinned = not self.strip and (spans.label[corpus.origin.pinned] < 0).any()
        if batch.format == self.to and (is_inline or not (self.strip or drops_pinned)):
            contents, faults = rewrite(
                corpus, spans, FORMATS[self.to], self.reader.reading(batch.task)
            )
            if faults:
                raise AnnonormError(
                    "Some files cannot be rewritten.", corpus.source.findings(faults)
                )
            files = list(self._same_format(job, corpus, contents))
        else:
            if not self.strip:
                losses += corpus.origin.annotations_beyond_spans()
                losses += count_details(corpus.spans.each_details())
                losses["stored mention that differs from the text"] = noted["mention-mismatch"]
            extras = [*corpus.origin.extras, *["markup"] * bool(corpus.origin.markup)]
            extras += ["metadata"] * (bool(corpus.metadata) and self.to != "jsonl")
            noted.update(
                f"only text, ids and spans are converted, not {extra}." for extra in extras
            )
            metadata = {} if self.strip else corpus.metadata
            fitted = drafts(replace(corpus, spans=spans, metadata=metadata), self.to, losses)
            files = list(self._other_format(job, corpus, fitted))
            entities = sum(len(draft.document.spans) for draft in fitted)
        if self.writes:
            for path, content in files:
                save(path, content)
        counts = Counter(documents=len(corpus), entities=entities)
        return _Converted([(p, c * self.keeps_content) for p, c in files], +losses, counts, noted)

    def _same_format(
        self, job: _Job, corpus: Corpus, contents: dict[int, bytes]
    ) -> Iterator[tuple[str, bytes]]:
        entries = {path: entry for entry in job.batch.entries for path in entry.paths}
        for file, (path, name, _) in enumerate(corpus.source.files):
            target = job.file and sibling_target(entries[path], path, job.file)
            if file not in contents:
                with open(path, "rb") as original:
                    contents[file] = original.read()
            yield (
                target or os.path.join(job.folder, name + os.path.splitext(path)[1]),
                contents[file],
            )

    def _other_format(
        self, job: _Job, corpus: Corpus, fitted: list[Draft]
    ) -> Iterator[tuple[str, bytes]]:
        names = corpus.file_names if job.batch.entries[0].paths else ["documents"] * len(corpus)
        by_file: dict[str, list[Draft]] = defaultdict(list)
        for name, draft in zip(names, fitted, strict=True):
            by_file[name].append(draft)
        texts: list[tuple[str, str]] = []
        for name, own in by_file.items():
            if self.to != "brat":
                target = job.file or os.path.join(job.folder, name + FORMATS[self.to].suffix)
                if self.to == "tagged" and len(own) == 1 and own[0].id == os.path.basename(name):
                    own = [own[0]._replace(id=None)]  # the file's name says it
                texts.append((target, WRITERS[self.to](own)))
                continue
            for document, given, _ in own:
                stem = name if len(own) == 1 and job.batch.entries[0].paths else str(document.id)
                if given is not None and stem != name:
                    stem = os.path.join(os.path.dirname(name), _file_name(given))
                path = os.path.join(job.folder, stem)
                if job.file and len(own) == 1 and job.file.lower().endswith((".ann", ".txt")):
                    path = job.file[:-4]
                texts += [(path + suffix, text) for suffix, text in brat_files(document).items()]
        files = [(path, text.encode()) for path, text in texts]
        self._verify(files, fitted)
        return iter(files)

    def _verify(self, files: Sequence[tuple[str, bytes]], intended: Sequence[Draft]) -> None:
        source = Source.of(
            [File(path, path) for path, _ in files], [content for _, content in files]
        )
        reread = FORMATS[self.to].read(source, Reading(load_task("generic")))
        meant = Corpus.of([draft.document for draft in intended])
        if wrong := sorted(unfaithful_files(meant, reread)) or reread.fatal_findings():
            raise AnnonormError(
                f"As {self.to}, '{wrong[0]}' would read back differently: its text or labels look "
                "like that format's markup. JSON lines can hold any text."
            )


def _file_name(id: str) -> str:
    """An id may hold anything, but must not lead out of the folder or hide its file."""
    name = "".join(c if c.isalnum() or c in " #()+,-.=@_" else quote(c, safe="") for c in id)
    return f"%2E{name[1:]}" if name.startswith(".") else name


def convert(
    *inputs: Annotated,
    to: str,
    output: NameOrPath,
    strip: bool = False,
    allow_loss: bool = False,
    **options: Unpack[Options],
) -> ConversionResult:
    """Write the inputs in the format `to`. Nothing is written if annotation would be lost."""
    setup, output = Setup.of(options), os.fspath(output)
    chosen(to, TARGETS, "format to convert to")
    opened = setup.reader.open_all(inputs)
    file = output if names_one_file(opened, output) else None
    jobs = [
        _Job(batch, os.path.join(output, _subfolder(opened, batch)), file)
        for batch in batches(opened, setup.reader)
    ]
    # A trial run finds every loss and clash before anything is written.
    worker = _Worker(setup.reader, to, strip, writes=False, keeps_content=len(jobs) == 1)
    parts = setup.map(worker, jobs)
    losses = sum((part.losses for part in parts), Counter[str]())
    if losses and not allow_loss:
        listed = "; ".join(f"{kind}: {count:,}" for kind, count in sorted(losses.items()))
        raise AnnonormError(f"Converting to {to} would lose annotation ({listed}). {_LOSS_HINT}")
    written = [path for part in parts for path, _ in part.files]
    check_targets(written, opened, output)
    if worker.keeps_content:
        for path, content in parts[0].files:
            save(path, content)
    else:
        setup.map(replace(worker, writes=True), jobs)

    counts = sum((part.counts for part in parts), Counter[str]())
    noted = sum((part.remarks for part in parts), Counter[str]())
    return ConversionResult(
        task=joined(job.batch.task.name for job in jobs),
        format=joined(job.batch.format for job in jobs),
        notes=[
            *(n for given in opened for n in given.notes),
            *notes_from(joined(g.name for g in opened[:3]), noted),
        ],
        to=to,
        documents=counts["documents"],
        entities=counts["entities"],
        written=written,
        losses=dict(sorted(losses.items())),
    )


def _subfolder(inputs: Sequence[Input], batch: Batch) -> str:
    given = inputs[batch.input]
    return given.name if len(inputs) > 1 and given.is_folder else ""
