"""Report every fault of every file.

examples:
  annonorm validate submission/ --against test-text/
  annonorm validate patents/ --schema dtds/ --ignore mid-word
"""

from argparse import ArgumentParser, Namespace

import normalizer
from normalizer.console.arguments import add_format, add_list, add_reading, reading


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", metavar="PATH")
    add("--against", metavar="REFERENCE", help="the reference, or the unannotated test text")
    add("--schema", metavar="FILE_OR_FOLDER", help="a DTD, XSD or RELAX NG, or a folder of DTDs")
    add_list(parser, "--select", "CODES", "report only these codes")
    add_list(parser, "--ignore", "CODES", "leave these codes out")
    add("--all", action="store_true", help="show every finding, however many")
    add_format(parser)
    add_reading(parser, two_sides=True, filters=False)


def run(arguments: Namespace) -> int:
    from normalizer.console.output import CLEAN, FAULTY, emit
    from normalizer.jobs.validate.view import validation_page

    with reading(arguments) as options:
        result = normalizer.validate(
            *arguments.paths,
            against=arguments.against,
            schema=arguments.schema,
            select=arguments.select,
            ignore=arguments.ignore,
            **options,
        )
    emit(arguments.format, result, lambda: validation_page(result, every=arguments.all))
    return CLEAN if result.ok else FAULTY
