"""`normalize`: apply rules, and write the files back with only their annotation changed."""

import os
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from normalizer.decisions.lines import log_content
from normalizer.decisions.locating import Locator
from normalizer.decisions.settings import DecisionSettings
from normalizer.formats.inputs import Annotated, Input
from normalizer.jobs.normalize.applying import Listing, Normalized, Normalizer
from normalizer.model.changes import UNMADE, Change
from normalizer.model.document import Document
from normalizer.model.errors import AnnonormError
from normalizer.model.findings import Finding, passes
from normalizer.model.notes import joined
from normalizer.model.review import Review
from normalizer.rules.evidence.knowledge import Knowledge
from normalizer.rules.evidence.lessons import Lessons
from normalizer.rules.rule import Rule
from normalizer.rules.settings import RuleSettings
from normalizer.running import outputs
from normalizer.running.batches import Batches
from normalizer.running.heeding import Heeded, Witness
from normalizer.running.inventory import check_named_labels, lines_on, notes_on_rules
from normalizer.running.results import Result, formats_of, in_file_order
from normalizer.running.reviews import applying_command, check_log
from normalizer.running.settings import LOG_FLAG, OUTPUT_FLAG, STRICT_FLAG, JobSettings
from normalizer.settings import Flag, Takes, option
from normalizer.storage.targets import refuse_writing_inside
from normalizer.storage.transaction import Log
from normalizer.tasks.datafiles import NameOrPath


@dataclass(frozen=True, kw_only=True)
class NormalizationSettings(DecisionSettings, RuleSettings, JobSettings):
    """The options of `normalize`."""

    log: NameOrPath | None = option(None, LOG_FLAG)
    doubts: bool = option(
        False,
        Flag("list each doubt too, with the change that would settle it", takes=Takes.NOTHING),
    )
    output: NameOrPath | None = option(None, OUTPUT_FLAG)
    in_place: bool = option(False, Flag("overwrite the inputs", takes=Takes.NOTHING))
    strict: bool = option(False, STRICT_FLAG)
    list_changes: bool = True  # in the result
    changes_on_disk: bool = False  # those wait in a nameless file, and are no list
    details: bool = False  # gather the review, for a report

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.output is not None and self.in_place:
            raise AnnonormError("Give at most one of output and in_place.")

    @property
    def listing(self) -> Listing:
        """Which records of the changes are needed."""
        return Listing(
            steps=self.list_changes,
            unmade_steps=self.doubts,
            net_changes=self.details or self.log is not None,
            doubts=self.details or self.doubts,
            documents=self.details,
        )

    @property
    def writes_corpus(self) -> bool:
        """Whether the changes are saved."""
        return self.in_place or self.output is not None

    def withholds(self, stale: Sequence[Finding]) -> bool:
        """Whether nothing is written, as a stale decision may be meant to prevent a change."""
        return self.strict and self.writes_corpus and bool(stale)


@dataclass(frozen=True, kw_only=True)
class NormalizationResult(Result):
    """What the rules changed, and what they left."""

    rule_set: str
    files: int
    entities: int
    changed_entities: int
    changed_files: list[str]
    by_rule: dict[str, int]  # how many entities each rule changed
    changes: Sequence[Change]  # one for each rule that changes a span; the log has their sum
    findings: list[Finding]  # what was left alone, and why
    habits: list[str]  # a line on each convention of the corpus that a rule left or reversed
    written: bool = field(compare=False)  # whether the changes were saved
    strict: bool = field(default=False, metadata={"json": False})
    documents: list[Document] = field(default_factory=list, metadata={"json": False})
    review: Review | None = field(default=None, metadata={"json": False})  # only with `details`

    @property
    def ok(self) -> bool:
        """Whether every file could be read and, where it had to be, rewritten.

        With `strict`, there must be no warning either.
        """
        return passes(self.findings, strict=self.strict)


def normalize(*inputs: Annotated, **options: Any) -> NormalizationResult:
    """Apply the decisions and the rules. Files are written only with `output` or `in_place`.

    Documents given in memory come back in the result's `documents`. The options are the fields of
    `NormalizationSettings`.
    """
    settings = NormalizationSettings.layered(options)
    _check_outputs(inputs, settings)
    opened = settings.reader.open_all(inputs)
    if settings.writes_corpus:
        outputs.require_editable(opened, "Convert them, then normalize those.")
    if settings.in_place:
        outputs.require_plain_files(opened)
    batches = Batches(opened, settings.reader)
    tasks = batches.tasks
    rule_sets = {task: settings.rule_set(task) for task in tasks}
    decisions = settings.loaded_decisions
    normalizer = Normalizer(
        reader=settings.reader,
        rules={task.name: rule_set.rules for task, rule_set in rule_sets.items()},
        listing=settings.listing,
        locator=None if decisions is None else Locator(decisions, opened),
    )
    if settings.writes_corpus or settings.log is not None:
        done, habits = _run_and_commit(normalizer, opened, batches, settings)
    else:
        done, habits = run_heeding(normalizer, batches, settings)

    inventories = done.inventories.values()
    rules = [rule for rule_set in rule_sets.values() for rule in rule_set.rules]
    notes = lines_on(opened, done.inventories) + _presumed_note(done.presumed)
    notes += _one_sided_rules_note(rules)
    notes += check_named_labels(settings.reader, tasks, inventories)
    notes += notes_on_rules(rules, settings.reader, tasks, inventories)
    findings = done.findings + [own.finding() for own in done.doubts.values()]
    is_withheld = False
    if normalizer.locator:
        stale, on_decisions = normalizer.locator.findings(done.decisions)
        findings += stale
        notes += on_decisions
        is_withheld = settings.withholds(stale)
    if is_withheld:
        notes.append("Nothing was written: --strict allows no stale decision.")
    return NormalizationResult(
        task=joined(task.name for task in tasks),
        format=formats_of(opened),
        notes=notes,
        rule_set=joined(rules.signature for rules in rule_sets.values()),
        files=done.files,
        entities=done.entities,
        changed_entities=done.changed_entities,
        changed_files=list(dict.fromkeys(done.changed_files)),
        by_rule={rule: count for rule, count in done.by_rule.items() if count},
        changes=done.steps if settings.changes_on_disk else list(done.steps),
        findings=in_file_order(findings),
        habits=habits,
        written=settings.writes_corpus and not is_withheld,
        strict=settings.strict,
        documents=done.documents,
        review=_review(done, opened, settings) if settings.details else None,
    )


def _review(done: Normalized, opened: Sequence[Input], settings: NormalizationSettings) -> Review:
    decisions = settings.loaded_decisions
    command = applying_command(opened, settings, RuleSettings)
    return Review(done.recorded.documents, command, decisions.records() if decisions else [])


def _check_outputs(inputs: Sequence[Annotated], settings: NormalizationSettings) -> None:
    named = [os.fspath(path) for path in (settings.log, settings.output) if path is not None]
    for path in named:
        if path.lower().endswith(".toml"):
            raise AnnonormError(f"{path} is the name of a rule set or a task, not of an output.")
    check_log(settings.log, inputs, settings, applies=settings.decisions is not None)
    if settings.output is not None:
        outputs.check_output(os.fspath(settings.output), inputs, settings)
        if settings.log is not None:
            refuse_writing_inside(os.fspath(settings.log), [os.fspath(settings.output)])


def run_heeding(
    normalizer: Normalizer, batches: Batches, settings: JobSettings
) -> Heeded[Normalized]:
    """Normalize some batches, with all the evidence that they hold between them."""

    def job(knowledge: Knowledge) -> tuple[Normalized, Lessons]:
        done = settings.runner.total(partial(normalizer.normalize, knowledge), batches)
        return done, done.lessons

    rules = [rule for own in normalizer.rules.values() for rule in own]
    return Witness.alone(batches, settings, rules).heed(job)


def _run_and_commit(
    normalizer: Normalizer,
    opened: Sequence[Input],
    batches: Batches,
    settings: NormalizationSettings,
) -> Heeded[Normalized]:
    output = None if settings.output is None else os.fspath(settings.output)
    log_path = None if settings.log is None else os.fspath(settings.log)
    near = opened[0].path if settings.in_place else output or log_path
    with outputs.writing(near or os.curdir, opened, settings) as transaction:
        if settings.writes_corpus:
            destinations = outputs.destinations_of(opened, output, transaction.stage)
            normalizer = normalizer._replace(destinations=destinations)
        heeded = run_heeding(normalizer, batches, settings)
        done = heeded.found
        # A misspelt label or an ambiguous decision must stop the job before any file changes.
        if normalizer.locator:
            stale, _ = normalizer.locator.findings(done.decisions)
            if settings.withholds(stale):
                return heeded
        tasks = batches.tasks
        check_named_labels(settings.reader, tasks, done.inventories.values())
        log = Log(log_path, partial(_log_content, done, settings)) if log_path else None
        transaction.commit(done.staged, log)
    return heeded


def _log_content(
    done: Normalized, settings: NormalizationSettings, unwritten: Collection[str]
) -> Iterator[bytes]:
    """A line for each change, but for those in files that could not be written.

    A review has the doubts in any case, but the log only on request.
    """
    unchanged = {staged.made_from for staged in done.staged if staged.target in unwritten}
    made = (own for own in done.recorded.changes if own.path not in unchanged)
    return log_content(own for own in made if settings.doubts or own.kind not in UNMADE)


def _presumed_note(elements: Counter[str]) -> list[str]:
    if not elements:
        return []
    counts = joined(f"{name} ({count:,})" for name, count in sorted(elements.items()))
    return [
        f"These elements may be no entities, and were left as they are: {counts}. "
        "Name those that are with --labels, or in a task."
    ]


def _one_sided_rules_note(rules: Iterable[Rule]) -> list[str]:
    one_sided = joined(rule.id for rule in rules if rule.side != "both")
    if not one_sided:
        return []
    return [f"These rules are meant for a system's output, not a reference: {one_sided}."]
