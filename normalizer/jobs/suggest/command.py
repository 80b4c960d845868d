"""Learn a rule set from a reference and systems.

example:
  annonorm suggest reference/ run/ -o learnt.toml
  annonorm impact reference/ run/ --rules learnt.toml
"""

from argparse import ArgumentParser, Namespace

import normalizer
from normalizer.console.arguments import add_format, add_reading, reading


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("reference", metavar="REF")
    add("hypotheses", nargs="+", metavar="HYP")
    add("-o", "--output", required=True, metavar="RULES.toml", help="the rule file to write")
    add(
        "--seed",
        type=int,
        default=0,
        metavar="N",
        help="of the folds and the interval (default: 0)",
    )
    add_format(parser)
    add_reading(parser, two_sides=True)


def run(arguments: Namespace) -> int:
    from normalizer.console.output import emit, guard_output, status_of
    from normalizer.jobs.suggest.view import suggestion_page
    from normalizer.storage.saving import save

    paths = [arguments.reference, *arguments.hypotheses]
    guard_output(arguments.output, [*paths, arguments.task])
    with reading(arguments) as options:
        result = normalizer.suggest(*paths, seed=arguments.seed, **options)
    save(arguments.output, result.rule_file.encode())
    emit(arguments.format, result, lambda: suggestion_page(result, arguments.output))
    return status_of(result.failures)
