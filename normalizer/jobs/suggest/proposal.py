"""From chosen rules to a proposal: their side, their support and their examples."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from normalizer.formats.inline.vocabulary import Vocabulary
from normalizer.jobs.audit.edges import count_edges, disagreements
from normalizer.jobs.suggest.candidates import Candidate
from normalizer.jobs.suggest.learning import Lesson, conventional_edges, right_edges
from normalizer.matching.pairs import C
from normalizer.measures.evidence import Request, gather
from normalizer.model.arrays import Ints
from normalizer.model.corpus import Corpus
from normalizer.model.mentions import Mention, mentions_in_context
from normalizer.rules.engine import Engine, UnsettledError
from normalizer.rules.examples import EXAMPLE_TASK, try_example
from normalizer.rules.rule import Example, Rule
from normalizer.tasks.task import Costs

_FEWEST_FIXED = 3
_EXAMPLES, _CONTEXT = 3, 16
_MARK = " The reference disagrees with itself here, so this rule changes it too."


def with_sides(
    chosen: Sequence[Candidate],
    lessons: Sequence[Lesson],
    built_in: Sequence[Candidate],
    costs: Costs,
) -> list[Candidate]:
    """Only a built-in rule that settles a disagreement of the reference may change it.

    Such a rule is added, too, if it fixes errors on both sides and costs the hypotheses nothing.
    """
    reference = lessons[0].pupil.pairing.reference
    tight = reference.with_spans(reference.spans.stripped(reference.text))
    rules = [candidate.rule for candidate in built_in]
    settling = {found.rule for found in disagreements(count_edges(tight, rules, 0), rules)}
    for_both = [candidate for candidate in chosen if candidate.rule.id in settling]
    chosen = list(chosen)
    for candidate in built_in if conventional_edges(lessons) else ():
        if candidate.rule.id not in settling or any(candidate is other for other in chosen):
            continue
        old, new = right_edges(lessons, chosen), right_edges(lessons, [candidate, *chosen])
        if old is None or new is None or new.all(axis=0).sum() < old.all(axis=0).sum():
            continue
        versions = (for_both, chosen), ([candidate, *for_both], [candidate, *chosen])
        before, after = (_correct(lessons, *version, costs) for version in versions)
        if after - before >= _FEWEST_FIXED:
            for_both, chosen = versions[1]
    return [
        candidate._replace(rule=replace(candidate.rule, why=candidate.rule.why + _MARK))
        if any(candidate is other for other in for_both)
        else candidate._replace(rule=replace(candidate.rule, side="hypothesis"))
        for candidate in chosen
    ]


def _correct(
    lessons: Sequence[Lesson],
    for_both: Sequence[Candidate],
    chosen: Sequence[Candidate],
    costs: Costs,
) -> int:
    reference = lessons[0].pupil.pairing.reference
    try:
        wanted = Engine(reference, ()).run([candidate.rule for candidate in for_both]).spans
        given = [
            lesson.pupil.run([candidate.rule for candidate in chosen]).spans for lesson in lessons
        ]
    except UnsettledError:
        return 0
    pairs = zip(lessons, given, strict=True)
    return sum(
        int(gather(x.pupil.pairing, wanted, s, Request(costs))[1].counts()[C]) for x, s in pairs
    )


def with_evidence(chosen: Sequence[Candidate], lessons: Sequence[Lesson]) -> list[Candidate]:
    """Each rule with what it did to all the systems' spans, and with real examples."""
    rules = [candidate.rule for candidate in chosen]
    reference = lessons[0].pupil.pairing.reference
    on_reference = Engine(reference, ()).run([rule for rule in rules if rule.side == "both"])
    runs = [(lesson.pupil, lesson.pupil.run(rules)) for lesson in lessons]
    proposed = []
    for candidate, rule in zip(chosen, rules, strict=True):
        support = {"changed": 0, "fixed": 0, "broken": 0}
        sightings = [(reference, on_reference.changed_by(rule))]
        for pupil, run in runs:
            changed = run.changed_by(rule)
            pairs = np.flatnonzero(np.isin(pupil.rows, changed))
            was, now = (
                pupil.right_edges(s, pairs).all(axis=0) for s in (pupil.corpus.spans, run.spans)
            )
            support["changed"] += len(changed)
            support["fixed"] += int(np.count_nonzero(now & ~was))
            support["broken"] += int(np.count_nonzero(was & ~now))
            sightings = [
                (pupil.corpus, pupil.rows[pairs[now & ~was]]),
                *sightings,
                (pupil.corpus, changed),
            ]
        if rule.side == "both":
            support["reference_changed"] = len(on_reference.changed_by(rule))
        examples: dict[str, Example] = {}
        for corpus, rows in sightings:
            for removed, example in (
                _examples(rule, corpus, rows[:50]) if len(examples) < _EXAMPLES else ()
            ):
                examples.setdefault(removed, example)
        rule = replace(rule, support=support, examples=list(examples.values())[:_EXAMPLES])
        proposed.append(candidate._replace(rule=rule))
    return proposed


def _examples(rule: Rule, corpus: Corpus, rows: Ints) -> Iterator[tuple[str, Example]]:
    """What the rule alone does to some real spans, each with the text that it moves over."""
    before, after = corpus.spans[rows], Engine(corpus, ()).run([rule], rows).spans[rows]
    for old, new in zip(
        *(mentions_in_context(corpus, spans) for spans in (before, after)), strict=True
    ):
        example = Example(_tagged(old, old, new), _tagged(new, old, new))
        if old != new and try_example(rule, example).passed:
            yield (
                max(old.text, new.text, key=len).replace(min(old.text, new.text, key=len), ""),
                example,
            )


def _tagged(mention: Mention, old: Mention, new: Mention) -> str:
    """One version as tagged text, in a few words of context that both versions share."""
    first, last = min(old, new, key=lambda m: m.start), max(old, new, key=lambda m: m.end)
    left = first.left[-_CONTEXT:].partition(" ")[2]
    right = last.right[:_CONTEXT].rpartition(" ")[0]
    left += first.text[: mention.start - first.start]
    right = last.text[len(last.text) - (last.end - mention.end) :] + right
    opening, closing = Vocabulary(EXAMPLE_TASK, is_xml=False).markers(mention.label)
    return " ".join(f"{left}{opening}{mention.text}{closing}{right}".split())
