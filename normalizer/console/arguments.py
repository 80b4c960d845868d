"""The options that several commands share, and their meaning for the API."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from normalizer.formats.registry import FORMATS

if TYPE_CHECKING:
    from normalizer.jobs.score.job import ScoreOptions
    from normalizer.running.options import Options

TABLE_FORMATS = ("text", "json", "csv", "markdown", "latex")


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _mapping(text: str) -> list[tuple[str, str]]:
    pairs = [(old.strip(), new.strip()) for old, _, new in (n.partition("=") for n in _names(text))]
    if not pairs or not all(old and new for old, new in pairs):
        raise ArgumentTypeError("write OLD=NEW, as in PER=pers,LOC=loc")
    return pairs


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError("give a whole number, from 1")
    return int(text)


def add_list(parser: Any, flag: str, metavar: str, help: str) -> None:
    """An option whose values may be repeated or joined by commas."""
    parser.add_argument(flag, type=_names, action="extend", default=[], metavar=metavar, help=help)


def add_format(parser: ArgumentParser, choices: tuple[str, ...] = ("text", "json")) -> None:
    parser.add_argument(
        "--format", choices=choices, default="text", help="of the results (default: text)"
    )


def add_reading(parser: ArgumentParser, *, two_sides: bool = False, filters: bool = True) -> None:
    group = parser.add_argument_group("reading")
    add = group.add_argument
    add("--task", metavar="NAME_OR_FILE", help="see `annonorm tasks` (default: recognised)")
    add(
        "--from",
        dest="source",
        choices=FORMATS,
        metavar="FORMAT",
        help=f"{', '.join(FORMATS)} (default: recognised)",
    )
    add("--encoding", help="of text formats (default: UTF-8); XML declares its own")
    add("--column", help="of a column file's tags: a heading, or a number from 1 or from -1")
    if two_sides:
        add(
            "--hypothesis-from",
            choices=FORMATS,
            metavar="FORMAT",
            help="where it differs from --from",
        )
        add("--hypothesis-column", metavar="COLUMN", help="where it differs from --column")
    add_list(group, "--tag-names", "TAGS", "names of JSON's numbered tags, in order: O,B-PER,...")
    add(
        "--map",
        type=_mapping,
        action="extend",
        default=[],
        metavar="OLD=NEW",
        help="read a label as another",
    )
    if filters:
        add_list(group, "--labels", "LABELS", "take only these labels, after --map")
        add("--top-level", action="store_true", help="read pers.hum as pers")
    add(
        "--jobs",
        type=positive,
        metavar="N",
        help="processes for many files (default: one a core, if it pays)",
    )


def add_rules(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("rules")
    help = "a rule set in place of the task's; repeat it to chain several"
    group.add_argument("--rules", action="append", metavar="NAME_OR_FILE", help=help)
    add_list(group, "--enable", "RULES", "add single rules by id; see `annonorm rules`")
    add_list(group, "--disable", "RULES", "leave single rules out")


def add_measuring(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("measuring")
    add = group.add_argument
    add(
        "--costs",
        choices=("half", "full"),
        help="of a wrong type or boundary (default: the task's)",
    )
    add_list(
        group,
        "--measures",
        "NAMES",
        "ser (default), strict, spatial, type, confusion, boundaries, or all",
    )
    add_list(group, "--by", "NAMES", "break down by label, document or category")
    add("--categories", metavar="FILE", help="two columns: document and category")
    add("--errors", action="store_true", help="list each error in context")
    add("--align", action="store_true", help="score ASR or OCR text against the clean reference")
    add(
        "--missing",
        choices=("error", "deletions"),
        default="error",
        help="what a missing document is (default: error)",
    )
    add("--significance", action="store_true", help="add bootstrap intervals and paired tests")
    add(
        "--samples",
        type=positive,
        metavar="N",
        help="resamples (default: 1000); implies --significance",
    )
    add(
        "--seed",
        type=int,
        metavar="N",
        help="of the resampling (default: 0); implies --significance",
    )
    add_report(parser)
    add_format(parser, TABLE_FORMATS)


def add_report(parser: ArgumentParser) -> None:
    parser.add_argument("--report", metavar="FILE.html", help="also write a self-contained page")


@contextmanager
def reading(arguments: Namespace) -> Iterator["Options"]:
    """The API's options, with the workers and the progress bar that live as long as the job."""
    from normalizer.console.workers import Workers, progress_bar

    given = vars(arguments)
    with Workers(arguments.jobs) as executor, progress_bar() as progress:
        yield {
            "task": arguments.task,
            "format": arguments.source,
            "hypothesis_format": given.get("hypothesis_from"),
            "encoding": arguments.encoding,
            "column": arguments.column,
            "hypothesis_column": given.get("hypothesis_column"),
            "tag_names": arguments.tag_names,
            "label_map": dict(arguments.map),
            "labels": given.get("labels", ()),
            "top_level": given.get("top_level", False),
            "executor": executor,
            "progress": progress,
        }


def measures(arguments: Namespace) -> list[str]:
    from normalizer.measures.evidence import MEASURES

    return list(MEASURES) if "all" in arguments.measures else arguments.measures or ["ser"]


def is_resampled(arguments: Namespace) -> bool:
    return bool(
        arguments.significance
        or arguments.samples
        or arguments.seed is not None
        or arguments.report
    )


@contextmanager
def measuring(arguments: Namespace) -> Iterator["ScoreOptions"]:
    from normalizer.formats.categories import read_categories
    from normalizer.measures.significance import Resampler

    categories = arguments.categories and read_categories(arguments.categories, arguments.encoding)
    with reading(arguments) as options:
        yield {
            **options,
            "costs": arguments.costs,
            "measures": measures(arguments),
            "by": arguments.by,
            "categories": categories,
            "errors": bool(arguments.errors or arguments.report),
            "align": arguments.align,
            "missing": arguments.missing,
            "significance": is_resampled(arguments),
            "samples": arguments.samples or Resampler.samples,
            "seed": arguments.seed or 0,
        }
