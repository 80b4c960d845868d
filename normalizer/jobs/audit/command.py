"""Show where a corpus's annotation disagrees with itself.

example:
  annonorm audit reference/ --report audit.html
"""

from argparse import ArgumentParser, Namespace

import normalizer
from normalizer.console.arguments import (
    TABLE_FORMATS,
    add_format,
    add_reading,
    add_report,
    positive,
    reading,
)

_SHOWN = 10


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH")
    help = f"findings of each kind (default: {_SHOWN} as text, else 200)"
    parser.add_argument("--top", type=positive, metavar="N", help=help)
    add_report(parser)
    add_format(parser, TABLE_FORMATS)
    add_reading(parser)


def run(arguments: Namespace) -> int:
    from normalizer.console.output import CLEAN, FAULTY, complain, emit, guard_output
    from normalizer.jobs.audit.job import TOP
    from normalizer.jobs.audit.view import audit_page

    guard_output(arguments.report, [*arguments.paths, arguments.task])
    with reading(arguments) as options:
        result = normalizer.audit(*arguments.paths, top=arguments.top or TOP, **options)
    if arguments.report:
        normalizer.write_report(result, arguments.report)
    shown = arguments.top or (_SHOWN if arguments.format == "text" else TOP)
    emit(arguments.format, result, lambda: audit_page(result, shown))
    if result.findings:
        complain("Some files cannot be read, and were left out.", result.findings)
    return FAULTY if result.findings else CLEAN
