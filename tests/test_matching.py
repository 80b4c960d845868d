"""The matching against independent solvers and scorers."""

import random
from collections import Counter

import numpy as np
import pytest
from conftest import span_lists
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from seqeval import metrics

import normalizer
from normalizer.matching.assignment import heaviest_matching
from normalizer.matching.overlaps import overlap_groups, overlapping
from normalizer.matching.pairs import OUTCOMES, match
from normalizer.model import limits
from normalizer.model.arrays import ints
from normalizer.model.spans import Spans

spans = span_lists(last_start=14, longest=6, most=12)


def best(reference, hypothesis, price):
    """The least cost, then the most credit, then the most C, by SciPy's solver."""
    gain = np.zeros((len(reference), len(hypothesis)))
    for i, (start, end, label) in enumerate(reference):
        for j, other in enumerate(hypothesis):
            if max(start, other[0]) < min(end, other[1]):
                cost = min(price * ((label != other[2]) + ((start, end) != other[:2])), 1)
                gain[i, j] = 10_000 * (2 - cost) + 100 * (1 - cost) + (cost == 0)
    return gain[linear_sum_assignment(gain, maximize=True)].sum()


@given(spans, spans, st.sampled_from(["half", "full"]))
def test_the_matching_is_optimal(reference, hypothesis, costs):
    k = normalizer.score_spans([reference], [hypothesis], costs=costs).counts
    price = 0.5 if costs == "half" else 1
    cost, credit = k.I + k.D + k.TF + price * (k.T + k.F), k.C + (1 - price) * (k.T + k.F)
    assert (len(reference), len(hypothesis)) == (k.R, k.H)
    assert 10_000 * (k.R + k.H - cost) + 100 * credit + k.C == best(reference, hypothesis, price)


@given(spans, spans, st.randoms())
def test_the_order_of_annotations_does_not_matter(reference, hypothesis, chance):
    shuffled = ([chance.sample(side, len(side))] for side in (reference, hypothesis))
    expected = normalizer.score_spans([reference], [hypothesis], measures=["strict", "boundaries"])
    assert normalizer.score_spans(*shuffled, measures=["strict", "boundaries"]) == expected
    assert expected.strict.true_positives == sum(
        min(reference.count(s), hypothesis.count(s)) for s in {*reference}
    )


def table(rows):
    return Spans(
        start=ints(start for start, _, _ in rows),
        end=ints(end for _, end, _ in rows),
        label=ints("ab".index(label) for _, _, label in rows),
        document=np.zeros(len(rows), np.int64),
        labels=("a", "b"),
    )


def crowded_spans(chance):
    """A few short spans on a short text, so that most have rivals and ties are common."""
    starts = [chance.randrange(6) for _ in range(chance.randint(0, 7))]
    return [(start, start + chance.randint(1, 3), chance.choice("ab")) for start in starts]


def overlap_of(one, other):
    return min(one[1], other[1]) - max(one[0], other[0])


def outcome_of(one, other):
    wrong_type = "T" if one[2] != other[2] else ""
    wrong_frontier = "F" if one[:2] != other[:2] else ""
    return wrong_type + wrong_frontier or "C"


def merit(one, other, objective):
    """What a pair is worth, by the objective's criteria in their order."""
    outcome = outcome_of(one, other)
    if objective == "spatial":
        criteria = [outcome in ("C", "T"), outcome == "C", 1, outcome in ("C", "F")]
    elif objective == "half":
        cost = {"C": 0, "T": 0.5, "F": 0.5, "TF": 1}[outcome]
        criteria = [2 - cost, 1 - cost, outcome == "C", outcome == "T"]
    else:
        cost = outcome != "C"
        criteria = [2 - cost, outcome == "C", outcome in ("T", "F"), outcome == "T"]
    total = 0
    for value in [*criteria, overlap_of(one, other)]:
        total = 1_000 * total + value
    return total


def assert_best_by_every_criterion(reference, hypothesis, objective):
    gain = np.zeros((len(reference), len(hypothesis)))
    for i, one in enumerate(reference):
        for j, other in enumerate(hypothesis):
            if overlap_of(one, other) > 0:
                gain[i, j] = merit(one, other, objective)

    matching = match(table(reference), table(hypothesis), objective)
    assert sorted(i for i in matching.reference if i >= 0) == list(range(len(reference)))
    assert sorted(j for j in matching.hypothesis if j >= 0) == list(range(len(hypothesis)))
    total = 0
    for i, j, outcome in zip(*matching, strict=True):
        if i < 0:
            assert OUTCOMES[outcome] == "I"
        elif j < 0:
            assert OUTCOMES[outcome] == "D"
        else:
            assert gain[i, j] > 0
            assert OUTCOMES[outcome] == outcome_of(reference[i], hypothesis[j])
            total += gain[i, j]
    assert total == gain[linear_sum_assignment(gain, maximize=True)].sum(), (reference, hypothesis)


@pytest.mark.parametrize("objective", ["half", "full", "spatial"])
def test_ties_are_broken_by_each_criterion_in_turn(objective):
    chance = random.Random(objective)
    for _ in range(1_000):
        assert_best_by_every_criterion(crowded_spans(chance), crowded_spans(chance), objective)


def test_equally_good_rivals_are_chosen_whatever_their_order():
    chance = random.Random(0)

    def pairs(reference, hypothesis):
        matching = match(table(reference), table(hypothesis), "half")
        rows = zip(matching.reference, matching.hypothesis, strict=True)
        return Counter((reference[i], hypothesis[j]) for i, j in rows if i >= 0 and j >= 0)

    for _ in range(200):
        reference = crowded_spans(chance)
        hypothesis = crowded_spans(chance)
        assert pairs(reference, hypothesis) == pairs(reference[::-1], hypothesis[::-1])


def test_the_solver_finds_the_heaviest_matching():
    chance = np.random.default_rng(0)
    for _ in range(300):
        shape = chance.integers(1, 9, 2)
        weights = chance.integers(1, 6, shape) * (chance.random(shape) < 0.5)
        graph = [{j: weight for j, weight in enumerate(row) if weight} for row in weights.tolist()]
        column_of = heaviest_matching(graph)
        assert len(set(column_of.values())) == len(column_of)
        total = sum(graph[row][column] for row, column in column_of.items())
        assert total == weights[linear_sum_assignment(weights, maximize=True)].sum()


def test_every_overlap_is_found_once():
    chance = random.Random(0)
    for _ in range(200):
        reference = sorted(crowded_spans(chance))
        hypothesis = sorted(crowded_spans(chance))
        found = zip(*overlapping(table(reference), table(hypothesis)), strict=True)
        assert sorted(found) == [
            (i, j)
            for i, one in enumerate(reference)
            for j, other in enumerate(hypothesis)
            if overlap_of(one, other) > 0
        ]


def test_a_chain_of_overlaps_is_one_group_and_touching_is_no_overlap():
    groups = overlap_groups(starts=ints([9, 0, 1, 4, 7, 20]), ends=ints([10, 5, 2, 7, 10, 21]))
    assert groups.tolist() == [1, 0, 0, 0, 1, 2]


def test_too_many_candidate_pairs_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "CANDIDATE_PAIRS", 5)
    monkeypatch.setattr(limits, "CANDIDATE_PAIRS_PER_SPAN", 2)
    five = [[(0, 5, "a")] * 5]
    six = [[(0, 5, "a")] * 6]
    assert normalizer.score_spans(five, five).counts.C == 5
    with pytest.raises(normalizer.AnnonormError, match="30 pairs; the limit is 27"):
        normalizer.score_spans(five, six)


def test_a_long_chain_of_overlaps():
    reference = [(5 * i + 2, 5 * i + 7, "a") for i in range(5_000)]
    hypothesis = [(5 * i, 5 * i + 5, "a") for i in range(5_000)]
    assert normalizer.score_spans([reference], [hypothesis]).counts.F == 5_000


def test_a_pile_of_spans_is_refused():
    pile = [[(0, 5, "a")] * 5_000]
    with pytest.raises(normalizer.AnnonormError, match="past a limit"):
        normalizer.score_spans(pile, pile)


@pytest.mark.parametrize("prefixes", ["BI", "I", "BIES"])
def test_strict_figures_are_seqevals(prefixes):
    chance = random.Random(prefixes)
    tags = ["O"] * 4 + [
        f"{prefix}-{label}" for prefix in prefixes for label in ("PER", "LOC", "X-y")
    ]
    reference = [chance.choices(tags, k=chance.randint(1, 12)) for _ in range(300)]
    hypothesis = [
        [tag if chance.random() < 0.7 else chance.choice(tags) for tag in own] for own in reference
    ]
    score = normalizer.score_tags(reference, hypothesis)
    for ours, average in [(score.strict, "micro"), (score.strict_macro, "macro")]:
        functions = metrics.precision_score, metrics.recall_score, metrics.f1_score
        theirs = [function(reference, hypothesis, average=average) for function in functions]
        assert [ours.precision, ours.recall, ours.f1] == pytest.approx(theirs)
