"""A task's definition, and how one is chosen for a file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from normalizer.model.errors import AnnonormError, suggestion
from normalizer.model.findings import CODES
from normalizer.model.spans import top_level
from normalizer.tasks.datafiles import RULE_SETS, TASKS, NameOrPath, Table

Costs = Literal["half", "full"]
_BASE = "generic"  # what a task extends unless it says otherwise
_CUMULATIVE = ("structure", "xml_structure", "ids", "entity", "blocks", "joined")
_NOT_INHERITED: Table = {"description": "", "recognise": (), "patterns": ()}


class EntityElement(NamedTuple):
    """An element that marks an entity under another name than its label."""

    element: str
    namespace: str | None = None
    label: str | None = None
    attribute: str | None = None  # its value is the label, or a key of `labels`
    labels: Mapping[str, str] | None = None


class JoinedElement(NamedTuple):
    """A block or a break that parts no words: always, or where an attribute has a value."""

    element: str
    attribute: str | None = None
    value: str | None = None


class Answers(NamedTuple):
    """What gives the entities away besides their own tags, and so has no place in a test text."""

    elements: Sequence[str] = ()  # with all that they hold
    tags: Sequence[str] = ()  # their text stays
    attributes: Sequence[str] = ()


class Markup(NamedTuple):
    """How the task's entities and documents are marked in XML and tagged text."""

    entity: Sequence[EntityElement] = ()
    structure: Sequence[str] = ()
    xml_structure: Sequence[str] = ()
    other_elements: Literal["labels", "markup", "presumed"] | None = None
    # In place of `other_elements`, for tagged text and for XML such as `convert` writes.
    other_plain_elements: Literal["labels", "markup"] | None = None
    common_labels: Sequence[str] = ()
    outside: Sequence[str] = ()
    wrapper: str | None = None
    documents: Sequence[str] = ()
    ids: Sequence[str] = ()
    paragraphs: Sequence[str] = ()
    blocks: Sequence[str] = ()
    joined: Sequence[JoinedElement] = ()
    words: Sequence[str] = ()
    notes: Sequence[str] = ()
    omitted: Sequence[str] = ()
    one_of: Mapping[str, Sequence[str]] = {}
    answers: Answers = Answers()


class Clues(NamedTuple):
    """What a file's beginning tells about its task."""

    format: str
    doctype: str = ""
    root: str = ""
    root_attributes: tuple[str, ...] = ()

    def show(self, sign: Mapping[str, str]) -> bool:
        """Whether they have every part of one of a task's signs."""
        seen = {
            "format": [self.format],
            "doctype": [self.doctype],
            "root": [self.root],
            "root_attribute": list(self.root_attributes),
        }
        return all(sign[key] in seen[key] for key in sign)


@dataclass(frozen=True, eq=False)
class Task:
    """What the labels are, how they are marked up, and which schema, rules and costs apply."""

    name: str
    description: str = ""
    labels: Sequence[str] = ()  # none: every label that the files use
    aliases: Mapping[str, str] = field(default_factory=dict)
    subtypes: bool = False
    nesting: bool = True
    costs: Costs = "half"
    second_costs: Costs | None = None
    rules: Sequence[NameOrPath] = ()
    names_rules: bool = True  # and does not merely have those that serve any corpus
    schema: Path | None = None
    ignore: Sequence[str] = ()
    markup: Markup = field(default_factory=Markup)
    recognise: Sequence[Mapping[str, str]] = ()
    patterns: Sequence[Mapping[str, str]] = ()  # each a `label` and a `pattern`, not compiled

    @property
    def presumes(self) -> bool:
        """Whether it does not know the files' vocabulary, and merely takes elements for labels."""
        return self.markup.other_elements == "presumed"

    def declares(self, label: str) -> bool:
        """Whether the task lists this label, in any letter case."""
        name = top_level(label) if self.subtypes else label
        return name.casefold() in map(str.casefold, (*self.labels, *self.aliases))

    def accepts(self, label: str) -> bool:
        """Whether this is one of its labels, as any is if it lists none."""
        return not self.labels or self.declares(label)


def load_task(task: Task | NameOrPath) -> Task:
    """A built-in task by its name, or a user's by its path."""
    if isinstance(task, Task):
        return task
    path = TASKS.find(task)
    table = _with_inherited(path, descendants=())
    _check_references(table, path)
    markup = dict(table.pop("markup"))
    markup["entity"] = [EntityElement(**entity) for entity in markup["entity"]]
    markup["joined"] = [JoinedElement(**joined) for joined in markup["joined"]]
    markup["answers"] = Answers(**markup.get("answers", {}))
    inherited = table.pop("inherited_patterns")
    return _with_patterns(Task(name=path.stem, markup=Markup(**markup), **table), inherited, path)


_built_in_task = cache(load_task)


def built_in_tasks() -> tuple[Task, ...]:
    """All of them, by name."""
    return tuple(map(_built_in_task, TASKS.names()))


@lru_cache(maxsize=1024)
def recognise_task(clues: Clues) -> Task:
    """The first built-in task that recognises a file, or else the generic one."""
    for name in TASKS.names():
        # Only its signs are looked at, as making every task would slow each command's start.
        if any(map(clues.show, TASKS.read(TASKS.find(name)).get("recognise", ()))):
            return _built_in_task(name)
    return _built_in_task(_BASE)


def _with_inherited(path: Path, descendants: tuple[Path, ...]) -> Table:
    """A task's keys, over those of the task that it extends."""
    if path.resolve() in descendants:
        raise AnnonormError(f"{path}: key 'extends': the task extends itself.")
    table = _with_paths_resolved(TASKS.read(path), path.parent)
    del table["version"]
    parent_path = TASKS.find(table.pop("extends", _BASE), path.parent)
    is_base = parent_path == path and path.parent == TASKS.folder
    if "rules" in table:
        table["names_rules"] = not is_base
    if is_base:
        return table | {"inherited_patterns": ()}
    parent = _with_inherited(parent_path, (*descendants, path.resolve()))
    own_markup = table.get("markup", {})
    markup = parent["markup"] | own_markup
    if markup.get("other_elements") == "presumed":
        # Whoever writes a task knows the files, so its elements are not merely presumed.
        markup["other_elements"] = own_markup.get("other_elements")
    for key in _CUMULATIVE:
        markup[key] = own_markup.get(key, []) + parent["markup"][key]
    table["inherited_patterns"] = [*parent.get("patterns", ()), *parent["inherited_patterns"]]
    return parent | _NOT_INHERITED | table | {"markup": markup}


def _with_patterns(task: Task, inherited: Sequence[Table], path: Path) -> Task:
    """The task with the inherited patterns after its own, but for those of labels that it lacks."""
    for label in (pattern["label"] for pattern in task.patterns):
        if not task.accepts(label):
            advice = suggestion(label, task.labels) or f"Its labels: {', '.join(task.labels)}."
            raise AnnonormError(f"{path}: key 'patterns': the task has no '{label}'. {advice}")
    kept = [pattern for pattern in inherited if task.accepts(pattern["label"])]
    return replace(task, patterns=(*task.patterns, *kept))


def _with_paths_resolved(table: Table, folder: Path) -> Table:
    if "schema" in table:
        table["schema"] = folder / table["schema"] if table["schema"] else None
    if "rules" in table:
        built_in = RULE_SETS.names()
        table["rules"] = [name if name in built_in else folder / name for name in table["rules"]]
    return table


def _check_references(table: Table, path: Path) -> None:
    for code in table.get("ignore", ()):
        if code not in CODES:
            advice = suggestion(code, list(CODES))
            raise AnnonormError(f"{path}: key 'ignore': no finding has the code '{code}'. {advice}")
    for needed in (table.get("schema"), *table.get("rules", ())):
        if isinstance(needed, Path) and not needed.exists():
            raise AnnonormError(f"{path}: {needed} does not exist.")
