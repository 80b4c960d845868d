"""List, explain and test rules.

examples:
  annonorm rules                    every built-in set and rule
  annonorm rules patent             the rules of a set, or of your own file
  annonorm rules --explain brackets
  annonorm rules mine.toml --test
"""

from argparse import ArgumentParser, Namespace

from normalizer.console.arguments import add_format


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME_OR_FILE", help="rule sets, files or single rules' ids")
    add("--explain", action="store_true", help="show each rule in full, with its examples")
    add("--test", action="store_true", help="run each rule on its examples")
    add_format(parser)


def run(arguments: Namespace) -> int:
    from normalizer.console.output import CLEAN, FAULTY, emit
    from normalizer.jobs.rules import view as catalogue
    from normalizer.rules.examples import check_examples
    from normalizer.rules.ruleset import built_in_rules, load_rules
    from normalizer.tasks.datafiles import RULE_SETS

    built_in = RULE_SETS.names()
    ids = {rule.id for rule in built_in_rules().rules} - {*built_in}
    singles = [name for name in arguments.names if name in ids]
    sets = [name for name in arguments.names if name not in ids] if arguments.names else built_in
    chosen = load_rules(*sets, enable=singles)
    if arguments.test:
        results = check_examples(chosen)
        emit(arguments.format, {"examples": results}, lambda: catalogue.examples_page(results))
        return CLEAN if all(result.passed for result in results) else FAULTY
    if arguments.explain or singles:
        page = [catalogue.explanation(rule) for rule in chosen.rules]
    else:
        page = [] if arguments.names else [catalogue.sets_table([load_rules(s) for s in built_in])]
        page.append(catalogue.rules_table(chosen.rules))
    emit(arguments.format, {"rules": list(map(catalogue.rule_record, chosen.rules))}, lambda: page)
    return CLEAN
