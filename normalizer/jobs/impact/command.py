"""Show what each rule does to the Slot Error Rate.

examples:
  annonorm impact reference/ run-a/ run-b/
  annonorm impact reference/ run/ --rules mine.toml --apply hypothesis --report impact.html
"""

from argparse import ArgumentParser, Namespace

import normalizer
from normalizer.console.arguments import (
    add_measuring,
    add_reading,
    add_rules,
    measuring,
)


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("reference", metavar="REF")
    parser.add_argument("hypotheses", nargs="+", metavar="HYP")
    sides = ("both", "reference", "hypothesis")
    parser.add_argument(
        "--apply", choices=sides, default="both", help="the side to change (default: both)"
    )
    add_rules(parser)
    add_measuring(parser)
    add_reading(parser, two_sides=True)


def run(arguments: Namespace) -> int:
    from normalizer.console.output import guard_output, present
    from normalizer.jobs.impact.view import impact_page

    paths = [arguments.reference, *arguments.hypotheses]
    guard_output(
        arguments.report, [*paths, arguments.task, arguments.categories, *(arguments.rules or ())]
    )
    with measuring(arguments) as options:
        result = normalizer.impact(
            *paths,
            rules=arguments.rules,
            enable=arguments.enable,
            disable=arguments.disable,
            apply=arguments.apply,
            details=bool(arguments.report),
            **options,
        )
    return present(arguments, result, impact_page)
