"""Move boundaries by rules, and change nothing else.

examples:
  annonorm normalize reference/ --diff
  annonorm normalize reference/ -o cleaned/ --log changes.jsonl
  annonorm normalize run.conll --rules oldpress --enable title --in-place
"""

from argparse import ArgumentParser, Namespace

import normalizer
from normalizer.cli.arguments import add_format, add_reading, add_rules, reading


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
    from normalizer.cli.output import CLEAN, FAULTY, emit, guard_output
    from normalizer.formats.saving import refuse_overwriting, save
    from normalizer.model.errors import AnnonormError
    from normalizer.reports.changes import normalization_page
    from normalizer.reports.json_output import as_json

    settings = [arguments.task, *(arguments.rules or ())]
    guard_output(arguments.log, [*arguments.paths, *settings])
    refuse_overwriting(filter(None, [arguments.output]), filter(None, settings))
    if arguments.log and arguments.log == arguments.output:
        raise AnnonormError("The log and the output need different names.")
    if arguments.log:
        save(arguments.log, b"")  # fail now, not once the files have changed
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
