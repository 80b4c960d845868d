"""`annonorm rules`."""

from dataclasses import dataclass

from normalizer.console.command import Call, Command, Display, Operand
from normalizer.console.output import CLEAN, FAULTY, emit
from normalizer.jobs.rules import view
from normalizer.rules.examples import check_examples
from normalizer.rules.ruleset import built_in_rules, load_rules
from normalizer.settings import Flag, Takes, option
from normalizer.tasks.datafiles import RULE_SETS


@dataclass(frozen=True, kw_only=True)
class _Display(Display):
    explain: bool = option(
        False, Flag("show each rule in full, with its examples", takes=Takes.NOTHING)
    )
    test: bool = option(False, Flag("run each rule on its examples", takes=Takes.NOTHING))


def _run(call: Call[_Display]) -> int:
    built_in_sets = RULE_SETS.names()
    rule_ids = {rule.id for rule in built_in_rules().rules} - set(built_in_sets)
    single_rules = [name for name in call.operands if name in rule_ids]
    named_sets = [name for name in call.operands if name not in rule_ids]
    chosen = load_rules(*(named_sets if call.operands else built_in_sets), enable=single_rules)

    if call.display.test:
        results = check_examples(chosen)
        emit(call.display.format, {"examples": results}, lambda: view.examples_page(results))
        return CLEAN if all(result.passed for result in results) else FAULTY

    if call.display.explain or single_rules:
        page = [view.explanation(rule) for rule in chosen.rules]
    elif call.operands:
        page = [view.rules_table(chosen.rules)]
    else:
        sets = [load_rules(name) for name in built_in_sets]
        page = [view.sets_table(sets), view.rules_table(chosen.rules)]
    records = [view.rule_record(rule) for rule in chosen.rules]
    emit(call.display.format, {"rules": records}, lambda: page)
    return CLEAN


COMMAND = Command(
    examples=[
        "annonorm rules                    every built-in set and rule",
        "annonorm rules patent             the rules of a set, or of your own file",
        "annonorm rules --explain brackets",
        "annonorm rules mine.toml --test",
    ],
    operands=[Operand("NAME_OR_FILE", "*", "rule sets, files or single rules' ids")],
    display=_Display,
    run=_run,
)
