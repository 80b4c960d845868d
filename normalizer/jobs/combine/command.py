"""Merge several systems' outputs into one submission.

examples:
  annonorm combine run-a/ run-b/ run-c/ -o merged/ --rules patent
  annonorm combine a.test b.test c.test -o merged --weights-from gold.dev a.dev b.dev c.dev
"""

from argparse import ArgumentParser, Namespace

import normalizer
from normalizer.console.arguments import add_format, add_reading, add_rules, positive, reading


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "hypotheses",
        nargs="+",
        metavar="HYP",
        help="in order of priority; the first gives the layout",
    )
    add("-o", "--output", required=True, metavar="OUT", help="a file for files, else a folder")
    add(
        "--method",
        choices=("vote", "union", "weighted"),
        help="default: vote, or weighted with --weights-from",
    )
    add(
        "--min-votes",
        type=positive,
        metavar="N",
        help="default: half of the systems, and at least 2",
    )
    add(
        "--weights-from",
        nargs="+",
        default=[],
        metavar="DEV",
        help="a development reference, then each system's output on it unless the HYPs cover it",
    )
    add_format(parser)
    add_rules(parser)
    add_reading(parser)


def run(arguments: Namespace) -> int:
    from normalizer.console.output import CLEAN, emit
    from normalizer.jobs.combine.view import combination_page

    with reading(arguments) as options:
        result = normalizer.combine(
            *arguments.hypotheses,
            output=arguments.output,
            method=arguments.method,
            min_votes=arguments.min_votes,
            weights_from=arguments.weights_from,
            rules=arguments.rules,
            enable=arguments.enable,
            disable=arguments.disable,
            **options,
        )
    emit(arguments.format, result, lambda: combination_page(result))
    return CLEAN
