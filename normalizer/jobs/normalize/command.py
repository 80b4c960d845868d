"""Move boundaries by rules, and change nothing else.

examples:
  annonorm normalize reference/ --diff
  annonorm normalize reference/ -o cleaned/ --log changes.jsonl
  annonorm normalize run.conll --rules oldpress --enable title --in-place
"""

import os
from argparse import ArgumentParser, Namespace

import normalizer
from normalizer.console.arguments import add_format, add_reading, add_rules, reading


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH")
    add = parser.add_mutually_exclusive_group(required=True).add_argument
    add("-o", "--output", metavar="OUT", help="a file for one file, else a folder")
    add("--in-place", action="store_true", help="overwrite the inputs")
    add("--diff", action="store_true", help="show each change in context, and write nothing")
    add("--check", action="store_true", help="write nothing; exit with 1 if anything would change")
    parser.add_argument("--log", metavar="FILE", help="write every change as a line of JSON")
    add_format(parser)
    add_rules(parser)
    add_reading(parser, filters=False)


def run(arguments: Namespace) -> int:
    from normalizer.console.output import CLEAN, FAULTY, emit, guard_output
    from normalizer.jobs.normalize.view import normalization_page
    from normalizer.model.errors import AnnonormError
    from normalizer.storage.saving import refuse_writing_inside, save
    from normalizer.views.json_output import as_json

    guard_output(arguments.log, arguments.paths)
    for path in filter(None, [arguments.log, arguments.output]):
        if path.lower().endswith(".toml"):
            raise AnnonormError(f"{path} is the name of a rule set or a task, not of an output.")
    if arguments.log:
        refuse_writing_inside(arguments.log, filter(None, [arguments.output]))
        folder = os.path.dirname(arguments.log) or "."
        if os.path.isdir(arguments.log) or not os.access(folder, os.W_OK):
            raise AnnonormError(f"Cannot write {arguments.log}.")  # before any file has changed
    with reading(arguments) as options:
        result = normalizer.normalize(
            *arguments.paths,
            rules=arguments.rules,
            enable=arguments.enable,
            disable=arguments.disable,
            output=arguments.output,
            in_place=arguments.in_place,
            list_changes=bool(arguments.diff or arguments.log or arguments.format == "json"),
            **options,
        )
    if arguments.log:
        save(arguments.log, "".join(map(as_json, result.changes)).encode())
    written = not (arguments.diff or arguments.check)
    emit(
        arguments.format,
        result,
        lambda: normalization_page(result, diff=arguments.diff, written=written),
    )
    return FAULTY if not result.ok or (arguments.check and result.changed_entities) else CLEAN
