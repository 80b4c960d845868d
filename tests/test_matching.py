"""The matching against independent solvers and scorers."""

import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from seqeval import metrics

import normalizer

spans = st.lists(
    st.builds(
        lambda start, size, label: (start, start + size, label),
        st.integers(0, 14),
        st.integers(1, 6),
        st.sampled_from("ab"),
    ),
    max_size=12,
)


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


def test_a_long_chain_of_overlaps():
    reference = [(5 * i + 2, 5 * i + 7, "a") for i in range(5_000)]
    hypothesis = [(5 * i, 5 * i + 5, "a") for i in range(5_000)]
    assert normalizer.score_spans([reference], [hypothesis]).counts.F == 5_000


def test_a_pile_of_spans_is_refused():
    pile = [[(0, 5, "a")] * 5_000]
    with pytest.raises(normalizer.AnnonormError, match="the limit is 256"):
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
