"""Which proposed rules may change the reference, and not only the hypotheses."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from normalizer.jobs.audit.edges import count_edges, disagreements
from normalizer.jobs.suggest.boundary_pairs import count_right_spans
from normalizer.jobs.suggest.conventions import systematic_edges
from normalizer.jobs.suggest.samples import TrainingSample, right_edges_under
from normalizer.matching.pairs import C
from normalizer.measures.scorecard import Request, gather
from normalizer.model.corpus import Corpus
from normalizer.rules.engine import Engine, UnsettledError
from normalizer.rules.rule import Rule
from normalizer.tasks.task import Costs

_FEWEST_FIXED = 3  # pairs, for a rule that was not learnt to be added
_REMARK = " The reference disagrees with itself here, so this rule changes it too."


class _RulesBySide(NamedTuple):
    reference: list[Rule]
    hypothesis: list[Rule]  # all the rules


def with_sides(
    learnt: Sequence[Rule],
    samples: Sequence[TrainingSample],
    built_in: Sequence[Rule],
    costs: Costs,
) -> list[Rule]:
    """The rules to propose, each with its `side`.

    Only a built-in rule that settles a disagreement of the reference may change it. Such a rule
    is added, too, if it fixes errors on both sides and costs the hypotheses nothing.
    """
    settling = _settling_ids(samples[0].system.pairing.reference, built_in)
    for_reference = [rule for rule in learnt if rule.id in settling]
    chosen = _RulesBySide(reference=for_reference, hypothesis=list(learnt))
    if systematic_edges(samples):
        for rule in built_in:
            if rule.id in settling and rule not in learnt:
                chosen = _add_if_better(rule, chosen, samples, costs)

    proposed = []
    for rule in chosen.hypothesis:
        if rule in chosen.reference:
            proposed.append(replace(rule, why=rule.why + _REMARK))
        else:
            proposed.append(replace(rule, side="hypothesis"))
    return proposed


def _settling_ids(reference: Corpus, rules: Sequence[Rule]) -> set[str]:
    """The rules that `audit` names as settling a disagreement of the reference."""
    stripped = reference.with_spans(reference.spans.stripped(reference.text))
    counts = count_edges(stripped, rules, batch=0)
    return {found.rule for found in disagreements(counts, rules) if found.rule}


def _add_if_better(
    rule: Rule, chosen: _RulesBySide, samples: Sequence[TrainingSample], costs: Costs
) -> _RulesBySide:
    """Put a rule first on both sides, if it pays there and does the hypotheses no harm alone."""
    trial = _RulesBySide([rule, *chosen.reference], [rule, *chosen.hypothesis])
    old = right_edges_under(chosen.hypothesis, samples)
    new = right_edges_under(trial.hypothesis, samples)
    if old is None or new is None or count_right_spans(new) < count_right_spans(old):
        return chosen
    fixed = _count_correct(trial, samples, costs) - _count_correct(chosen, samples, costs)
    return trial if fixed >= _FEWEST_FIXED else chosen


def _count_correct(rules: _RulesBySide, samples: Sequence[TrainingSample], costs: Costs) -> int:
    """The correct pairs of all systems when each side has had its rules; 0 if those fight."""
    systems = [sample.system for sample in samples]
    try:
        wanted = Engine(systems[0].pairing.reference, ()).run(rules.reference).spans
        given = [system.run(rules.hypothesis).spans for system in systems]
    except UnsettledError:
        return 0
    correct = 0
    for system, spans in zip(systems, given, strict=True):
        _, matching = gather(system.pairing, wanted, spans, Request(costs))
        correct += int(matching.counts()[C])
    return correct
