"""The options that every job takes."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import TypedDict, TypeVar

from normalizer.formats.files import check_encoding
from normalizer.formats.reader import Reader
from normalizer.formats.registry import format_named
from normalizer.model.errors import AnnonormError, suggestion
from normalizer.tasks.datafiles import NameOrPath
from normalizer.tasks.task import Task, load_task

Item = TypeVar("Item")
Result = TypeVar("Result")


class Options(TypedDict, total=False):
    task: Task | NameOrPath | None
    format: str | None
    hypothesis_format: str | None  # where it is not `format`
    encoding: str | None
    column: str | int | None
    hypothesis_column: str | int | None  # where it is not `column`
    tag_names: Sequence[str]
    label_map: Mapping[str, str]
    labels: Sequence[str]
    top_level: bool
    executor: Executor | None
    progress: Callable[[int, int], None] | None  # batches done, and in all


@dataclass(frozen=True)
class Setup:
    reader: Reader
    hypothesis_reader: Reader
    executor: Executor | None
    progress: Callable[[int, int], None] | None

    @classmethod
    def of(cls, options: Options) -> "Setup":
        for key in options.keys() - Options.__annotations__.keys():
            raise TypeError(
                f"Unknown option '{key}'. {suggestion(key, [*Options.__annotations__])}"
            )
        task, format = options.get("task"), options.get("format")
        other_format = options.get("hypothesis_format") or format
        reader = Reader(
            task=None if task is None else load_task(task),
            format=format and format_named(format).name,
            encoding=check_encoding(options.get("encoding") or "utf-8"),
            column=options.get("column"),
            tag_names=listed(options.get("tag_names", ())),
            label_map=dict(options.get("label_map", {})),
            labels=listed(options.get("labels", ())),
            top_level=options.get("top_level", False),
        )
        other = replace(
            reader,
            format=other_format and format_named(other_format).name,
            column=options.get("hypothesis_column") or reader.column,
        )
        return cls(reader, other, options.get("executor"), options.get("progress"))

    def map(self, work: Callable[[Item], Result], batches: Sequence[Item]) -> list[Result]:
        """The results in order, whoever computes them."""
        results = []
        for result in (self.executor.map if self.executor else map)(work, batches):
            results.append(result)
            if self.progress:
                self.progress(len(results), len(batches))
        return results

    def signature_fields(self) -> dict[str, str]:
        reader, other = self.reader, self.hypothesis_reader
        columns = dict.fromkeys(str(r.column) for r in (reader, other) if r.column is not None)
        return {
            "column": ",".join(columns),
            "map": ",".join(f"{old}={new}" for old, new in sorted(reader.label_map.items())),
            "labels": ",".join(sorted(reader.labels)),
            "level": "top" * reader.top_level,
        }


def listed(names: Iterable[str]) -> tuple[str, ...]:
    """A lone string is one name, not its letters."""
    return (names,) if isinstance(names, str) else tuple(names)


def chosen(names: Iterable[str], known: Sequence[str], kind: str) -> tuple[str, ...]:
    for name in listed(names):
        if name not in known:
            advice = suggestion(name, known) or f"Known: {', '.join(known)}."
            raise AnnonormError(f"There is no {kind} '{name}'. {advice}")
    return listed(names)
