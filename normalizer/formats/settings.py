"""The options that say how files are read."""

import codecs
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from normalizer.formats.decoding import python_name
from normalizer.formats.registry import FORMATS
from normalizer.formats.standoff.countings import COUNTINGS
from normalizer.model.errors import AnnonormError
from normalizer.settings import Flag, Scope, Settings, Takes, option
from normalizer.tasks.datafiles import TASKS, NameOrPath
from normalizer.tasks.task import Task


@dataclass(frozen=True, kw_only=True)
class ReadingSettings(Settings, section="reading"):
    """Every job takes these."""

    task: Task | NameOrPath | None = option(
        None,
        Flag(
            "see `annonorm tasks` (default: recognised)",
            "NAME_OR_FILE",
            is_input=True,
            built_in=TASKS.names,
            scope=Scope.SHARED,
        ),
    )
    format: str | None = option(
        None,
        Flag(
            f"{', '.join(sorted(FORMATS))} (default: recognised)",
            "FORMAT",
            name="from",
            choices=FORMATS,
            scope=Scope.SHARED,
        ),
    )
    hypothesis_format: str | None = option(
        None,
        Flag(
            "where it differs from --from",
            "FORMAT",
            name="hypothesis-from",
            choices=FORMATS,
            noun="format",
            scope=Scope.COMMAND,
        ),
    )
    encoding: str = option(
        "utf-8", Flag("of text formats (default: UTF-8); XML declares its own", scope=Scope.SHARED)
    )
    column: str | int | None = option(
        None,
        Flag(
            "of a column file's tags: a heading, or a number from 1 or from -1", scope=Scope.SHARED
        ),
    )
    hypothesis_column: str | int | None = option(
        None, Flag("where it differs from --column", "COLUMN", scope=Scope.COMMAND)
    )
    offsets: str | None = option(
        None,
        Flag(
            "how a file that stores no mentions counts",
            choices=COUNTINGS,
            noun="way to count",
            scope=Scope.SHARED,
        ),
    )
    hypothesis_offsets: str | None = option(
        None,
        Flag(
            "where it differs from --offsets",
            "UNIT",
            choices=COUNTINGS,
            noun="way to count",
            scope=Scope.COMMAND,
        ),
    )
    tag_names: Sequence[str] = option(
        (),
        Flag(
            "names of JSON's numbered tags, in order: O,B-PER,...",
            "TAGS",
            Takes.NAMES,
            scope=Scope.SHARED,
        ),
    )
    label_map: Mapping[str, str] = option(
        {}, Flag("read a label as another", "OLD=NEW", Takes.PAIRS, name="map", scope=Scope.SHARED)
    )
    labels: Sequence[str] = option(
        (), Flag("take only these labels, after --map", "LABELS", Takes.NAMES, scope=Scope.SHARED)
    )
    top_level: bool = option(
        False, Flag("read pers.hum as pers", takes=Takes.NOTHING, scope=Scope.SHARED)
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "encoding", _codec_named(self.encoding))

    def for_hypotheses(self) -> Self:
        """With the hypotheses' own format, column and offsets, where those are given."""
        return replace(
            self,
            format=self.hypothesis_format or self.format,
            column=self.hypothesis_column or self.column,
            offsets=self.hypothesis_offsets or self.offsets,
        )

    def signature_fields(self) -> dict[str, str]:
        """The options that change a score, as its signature shows them."""
        return {
            "column": _for_both_sides(self.column, self.hypothesis_column),
            "offsets": _for_both_sides(self.offsets, self.hypothesis_offsets),
            "map": ",".join(f"{old}={new}" for old, new in sorted(self.label_map.items())),
            "labels": ",".join(sorted(self.labels)),
            "level": "top" if self.top_level else "",
        }


def _for_both_sides(*values: object) -> str:
    return ",".join(dict.fromkeys(str(value) for value in values if value is not None))


def _codec_named(name: str) -> str:
    try:
        name = python_name(name)
        "".encode(name)
    except (LookupError, ValueError) as error:
        raise AnnonormError(f"There is no text encoding '{name}'.") from error
    return codecs.lookup(name).name.removesuffix("-sig")
