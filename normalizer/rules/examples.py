"""Running the examples that rules carry."""

from dataclasses import dataclass

from normalizer.formats.format import Reading
from normalizer.formats.registry import FORMATS
from normalizer.model.errors import AnnonormError
from normalizer.model.source import File, Source
from normalizer.model.splice import Splice
from normalizer.rules.engine import Engine
from normalizer.rules.rule import Example, Rule
from normalizer.rules.ruleset import RuleSet
from normalizer.tasks.task import EntityElement, Markup, Task

_MARKUP = Markup(entity=[EntityElement("entity", attribute="type")])
EXAMPLE_TASK = Task("examples", markup=_MARKUP)  # every tag is a label


@dataclass(frozen=True)
class ExampleResult:
    rule: str
    before: str
    expected: str
    actual: str
    passed: bool


def check_examples(rules: RuleSet) -> list[ExampleResult]:
    """Run each rule, by itself, on each of its examples."""
    return [try_example(rule, example) for rule in rules.rules for example in rule.examples]


def try_example(rule: Rule, example: Example) -> ExampleResult:
    expected = example.before if example.after is None else example.after
    should_report = rule.action == "report" if example.reported is None else example.reported
    source = Source.of([File(rule.id, rule.id)], [example.before.encode()])
    corpus = FORMATS["tagged"].read(source, Reading(EXAMPLE_TASK))
    try:
        if fatal := corpus.fatal_findings():
            raise AnnonormError(fatal[0].message)
        if not len(corpus.spans):
            raise AnnonormError("The example has no tagged span.")
        run = Engine(corpus, [rule]).run([rule])
    except AnnonormError as error:
        return ExampleResult(rule.id, example.before, expected, error.message, False)
    edits = corpus.origin.edits(corpus.text, corpus.spans, run.spans)
    actual = Splice.of(edits).apply(source.data).decode()
    expected += " (reported)" * should_report
    actual += " (reported)" * any(len(notice.rows) for notice in run.notices)
    return ExampleResult(rule.id, example.before, expected, actual, actual == expected)
