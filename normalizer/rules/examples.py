"""Running the examples that rules carry."""

from dataclasses import dataclass

from normalizer.formats.format import Reading
from normalizer.formats.registry import format_named
from normalizer.model.corpus import Corpus
from normalizer.model.errors import AnnonormError
from normalizer.model.source import File, Source
from normalizer.model.splice import Splice
from normalizer.rules.engine import Engine
from normalizer.rules.rule import Example, Rule
from normalizer.rules.ruleset import RuleSet
from normalizer.rules.run import Run
from normalizer.tasks.task import EntityElement, Markup, Task

_MARKUP = Markup(entity=[EntityElement("entity", attribute="type")])
EXAMPLE_TASK = Task("examples", markup=_MARKUP)  # every tag is a label
_REPORTED = " (reported)"


@dataclass(frozen=True)
class ExampleResult:
    """What a rule should make of an example, and what it does: tagged text, or an error."""

    rule: str
    before: str
    expected: str
    actual: str
    passed: bool


def check_examples(rules: RuleSet) -> list[ExampleResult]:
    """Run each rule, by itself, on each of its examples."""
    return [try_example(rule, example) for rule in rules.rules for example in rule.examples]


def try_example(rule: Rule, example: Example) -> ExampleResult:
    """Run a rule by itself on one example. An example that cannot be run fails."""
    expected = example.before if example.after is None else example.after
    try:
        corpus = _read(example.before, rule.id)
        run = Engine(corpus, [rule]).run([rule])
    except AnnonormError as error:
        actual = error.message
        passed = False
    else:
        if rule.should_report(example):
            expected += _REPORTED
        actual = _outcome(corpus, run)
        passed = actual == expected
    return ExampleResult(
        rule=rule.id, before=example.before, expected=expected, actual=actual, passed=passed
    )


def _read(tagged_text: str, name: str) -> Corpus:
    source = Source.of([File(name, name)], [tagged_text.encode()])
    corpus = format_named("tagged").read(source, Reading(EXAMPLE_TASK))
    if fatal := corpus.fatal_findings():
        raise AnnonormError(fatal[0].message)
    if not len(corpus.spans):
        raise AnnonormError("The example has no tagged span.")
    return corpus


def _outcome(corpus: Corpus, run: Run) -> str:
    """The tagged text after a run, marked if the rule had anything to report."""
    edits = corpus.origin.edits(corpus.text, corpus.spans, run.spans)
    tagged_text = Splice.of(edits).apply(corpus.source.data).decode()
    if any(len(notice.rows) for notice in run.notices):
        return tagged_text + _REPORTED
    return tagged_text
