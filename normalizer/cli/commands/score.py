"""Score systems against a reference: Slot Error Rate and more.

examples:
  annonorm score reference/ run/ --errors
  annonorm score gold.conll runs/* --measures ser,strict --significance
  annonorm score conlleval-input.txt
"""

from argparse import ArgumentParser, Namespace

import normalizer
from normalizer.cli.arguments import add_measuring, add_reading, is_resampled, measures, measuring


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("reference", metavar="REF")
    help = "without any, REF holds both tags in its last two columns, as for conlleval"
    parser.add_argument("hypotheses", nargs="*", metavar="HYP", help=help)
    add_measuring(parser)
    add_reading(parser, two_sides=True)


def run(arguments: Namespace) -> int:
    from normalizer.cli.output import emit, guard_output, status_of
    from normalizer.reports.scores import score_page

    paths = [arguments.reference, *arguments.hypotheses]
    guard_output(arguments.report, [*paths, arguments.task, arguments.categories])
    with measuring(arguments) as options:
        result = normalizer.score(*paths, **options)
    if arguments.report:
        normalizer.write_report(result, arguments.report)
    view = measures(arguments), arguments.by
    flags = {
        "resampled": is_resampled(arguments),
        "errors": arguments.errors,
        "flat": arguments.format != "text",
    }
    emit(arguments.format, result, lambda: score_page(result, *view, **flags))
    return status_of(result.failures)
