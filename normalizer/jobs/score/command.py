"""Score systems against a reference: Slot Error Rate and more.

examples:
  annonorm score reference/ run/ --errors
  annonorm score gold.conll runs/* --measures ser,strict --significance
  annonorm score conlleval-input.txt
"""

from argparse import ArgumentParser, Namespace

import normalizer
from normalizer.console.arguments import add_measuring, add_reading, measuring


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("reference", metavar="REF")
    help = "without any, REF holds both tags in its last two columns, as for conlleval"
    parser.add_argument("hypotheses", nargs="*", metavar="HYP", help=help)
    add_measuring(parser)
    add_reading(parser, two_sides=True)


def run(arguments: Namespace) -> int:
    from normalizer.console.output import guard_output, present
    from normalizer.jobs.score.view import score_page

    paths = [arguments.reference, *arguments.hypotheses]
    guard_output(arguments.report, [*paths, arguments.task, arguments.categories])
    with measuring(arguments) as options:
        result = normalizer.score(*paths, **options)
    return present(arguments, result, score_page)
