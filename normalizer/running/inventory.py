"""What reading an input showed, and whether the user's names for labels match any of it."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from normalizer.formats.inputs import Input
from normalizer.formats.reader import Reader
from normalizer.model.corpus import Corpus
from normalizer.model.errors import AnnonormError, closest
from normalizer.model.findings import CODES
from normalizer.model.notes import Note, Notes, Subject, a_few, said_once
from normalizer.model.spans import label_among, top_level
from normalizer.model.sums import Partial
from normalizer.tasks.datafiles import RULE_SETS
from normalizer.tasks.task import Task

if TYPE_CHECKING:  # the rules take 25 ms to import, and scoring needs none
    from normalizer.rules.rule import Rule

_NO_ENTITIES = Note(f"it holds no entity. {CODES['no-entities'].hint}")
_TYPO_LIKENESS = 0.6  # which two swapped letters of three still reach


@dataclass
class Inventory(Partial):
    """The labels and markup in some batches of one input, and the notes on reading them."""

    notes: Notes = field(default_factory=Notes)
    labels: set[str] = field(default_factory=set)  # as the files spell them
    markup: set[str] = field(default_factory=set)  # the elements that were not taken for entities
    broken_files: int = 0

    @classmethod
    def of(cls, corpus: Corpus) -> "Inventory":
        """With the choices that reading made, and a count of each fault that is not fatal."""
        notes = Notes(Note(text) for text in corpus.notes)
        codes = Counter(fault.code for fault in corpus.faults if not CODES[fault.code].fatal)
        for code, count in codes.items():
            notes[Note.on_findings(code)] = count
        written = corpus.labels_as_written
        return cls(
            notes=notes,
            labels=set(corpus.spans.labels_used() if written is None else written),
            markup=set(corpus.origin.markup),
            broken_files=len(corpus.broken_files()),
        )

    @property
    def lacks_entities(self) -> bool:
        """Whether all of it could be read, and holds no entity at all."""
        return not self.labels and not self.broken_files

    @property
    def all_notes(self) -> Notes:
        """Those on reading it and, if it holds no entity, one that says so."""
        return self.notes + Notes([_NO_ENTITIES] if self.lacks_entities else [])


def subjects_of(
    given: Input, name: str, notes: Notes, *, is_hypothesis: bool = False
) -> list[Subject]:
    """An input by its path, for what was passed over in it, and by its name, for other notes."""
    return [Subject(given.path or given.name, given.notes), Subject(name, notes, is_hypothesis)]


def lines_on(inputs: Sequence[Input], inventories: dict[int, Inventory]) -> list[str]:
    """What was passed over in the inputs, and the notes on what was read, each said once."""
    subjects = []
    for number, given in enumerate(inputs):
        subjects += subjects_of(given, given.name, inventories[number].all_notes)
    return said_once(subjects)


def check_named_labels(
    reader: Reader, tasks: Iterable[Task], inventories: Collection[Inventory]
) -> list[str]:
    """Refuse a name in `--map` or `--labels` that matches nothing, or else note it.

    A note is enough where the option's other names do match and no label is like this one: a list
    for a whole corpus may be used on a part of it.
    """
    settings = reader.settings
    if not (settings.label_map or settings.labels) or any(own.broken_files for own in inventories):
        return []
    used = {label for own in inventories for label in own.labels}
    declared = {label for task in tasks for label in (*task.labels, *task.aliases)}
    elements = {element for own in inventories for element in own.markup}
    notes = []
    if used:  # a map cannot matter to a text without entities
        notes += _check("--map", settings.label_map, used | declared, settings.label_map.values())
    mapped = {reader.mapped(label) for label in used}
    return notes + _check("--labels", settings.labels, mapped | declared, also_like=elements)


def _check(
    flag: str,
    names: Collection[str],
    labels: Collection[str],
    targets: Iterable[str] = (),
    also_like: Iterable[str] = (),
) -> list[str]:
    unmatched = _unmatched(names, labels)
    meant = {name.casefold() for name in (*names, *targets)}
    others = [
        label for label in _with_types([*labels, *also_like]) if label.casefold() not in meant
    ]
    notes = []
    for name in unmatched:
        message = f"{flag} names '{name}', which matches no label."
        if like := closest(name, others, _TYPO_LIKENESS):
            raise AnnonormError(f"{message} Did you mean '{like}'?")
        if len(unmatched) == len(names) and not set(targets) & set(labels):
            raise AnnonormError(f"{message} {_listing(labels)}")
        notes.append(message)
    return notes


def notes_on_rules(
    rules: Iterable["Rule"], reader: Reader, tasks: Iterable[Task], inventories: Iterable[Inventory]
) -> list[str]:
    """A note for each label that one of the user's own rules names, and that matches nothing."""
    labels = {reader.mapped(label) for own in inventories for label in own.labels}
    for task in tasks:
        labels.update(task.labels, task.aliases.values())
    built_in = RULE_SETS.names()
    notes = []
    for rule in rules:
        if rule.rule_set in built_in:  # those name the labels of many corpora
            continue
        for name in _unmatched([*rule.conditions.labels, *rule.conditions.except_labels], labels):
            like = closest(name, _with_types(labels), _TYPO_LIKENESS)
            advice = f"Did you mean '{like}'?" if like else _listing(labels)
            notes.append(f"Rule '{rule.id}' names '{name}', which matches no label. {advice}")
    return list(dict.fromkeys(notes))


def _unmatched(names: Iterable[str], labels: Collection[str]) -> list[str]:
    return [name for name in names if not any(label_among(label, [name]) for label in labels)]


def _with_types(labels: Iterable[str]) -> list[str]:
    """The labels, and the types of which they are subtypes."""
    return sorted({name for label in labels for name in (label, top_level(label))})


def _listing(labels: Collection[str]) -> str:
    return f"The labels are {a_few(sorted(labels), most=12)}." if labels else "There is no entity."
