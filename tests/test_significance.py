from itertools import product

import numpy as np
import pytest
from conftest import SAMPLES
from scipy import stats

import normalizer
from normalizer.measures.significance import FEWEST_UNITS, Resampler, Units, holm
from normalizer.model import thresholds

REFERENCE, TAGGER = SAMPLES / "patent/reference", SAMPLES / "patent/tagger"


def campaign(chance, documents, rates):
    """Documents of varied size and difficulty, in which each system misses some entities."""
    sizes, difficulty = chance.integers(1, 15, documents), chance.uniform(0.5, 1.5, documents)
    spans = [[(i, i + 1, "a") for i in range(size)] for size in sizes]
    found = [
        [
            own[chance.binomial(len(own), rate * d) :]
            for own, d in zip(spans, difficulty, strict=True)
        ]
        for rate in rates
    ]
    return spans, *found


def test_the_interval_covers_the_true_ser():
    chance = np.random.default_rng(0)
    intervals = [
        normalizer.score_spans(
            *campaign(chance, 40, [0.3]), significance=True, samples=400, seed=trial
        ).interval
        for trial in range(1_000)
    ]
    assert 0.93 <= np.mean([interval.low <= 0.3 <= interval.high for interval in intervals]) <= 0.97


@pytest.mark.parametrize(("rates", "differ"), [((0.3, 0.3), False), ((0.2, 0.4), True)])
def test_the_paired_test(rates, differ):
    sides = campaign(np.random.default_rng(1), 60, rates)
    corpora = [
        [normalizer.Document(str(i), "x" * 15, own) for i, own in enumerate(side)] for side in sides
    ]
    result = normalizer.score(*corpora, significance=True)
    assert (result.tests[0].p_value < 0.05) == differ
    assert normalizer.score(*(corpus[::-1] for corpus in corpora), significance=True) == result


def random_units(seed, count):
    chance = np.random.default_rng(seed)
    cost = chance.integers(0, 9, count) / 2
    size = chance.integers(1, 6, count).astype(float)
    return Units("document", cost, size)


def test_with_few_units_the_interval_is_as_wide_as_students():
    cost = np.arange(10.0)
    interval = Resampler(samples=100_000).interval(Units("document", cost, np.ones(10)))
    low, high = stats.t.interval(0.95, df=9, loc=cost.mean(), scale=stats.sem(cost))
    assert (interval.low, interval.high) == pytest.approx((low, high), abs=0.1)


def test_the_p_value_is_that_of_all_possible_swaps():
    one = random_units(1, 10)
    other = random_units(2, 10)

    def difference(swapped):
        first = np.where(swapped, [other.part, other.whole], [one.part, one.whole]).sum(axis=1)
        second = np.where(swapped, [one.part, one.whole], [other.part, other.whole]).sum(axis=1)
        return round(abs(first[0] / first[1] - second[0] / second[1]), 9)

    differences = np.array([difference(swapped) for swapped in product([False, True], repeat=10)])
    exact = np.mean(differences >= difference(False))
    assert 0.05 < exact < 0.95
    assert Resampler(samples=50_000).p_value(one, other) == pytest.approx(exact, abs=0.01)


def test_no_p_value_is_zero():
    perfect = Units("document", np.zeros(40), np.ones(40))
    hopeless = Units("document", np.ones(40), np.ones(40))
    assert Resampler(samples=99).p_value(perfect, hopeless) == 0.01


def test_only_units_with_reference_entities_make_enough():
    enough = random_units(0, FEWEST_UNITS)
    too_few = Units("document", enough.part, np.append(enough.whole[1:], 0))
    assert Resampler().interval(enough).units == FEWEST_UNITS
    assert Resampler().interval(too_few) is None
    assert Resampler().p_value(enough, too_few) is None
    assert Resampler().p_value(too_few, too_few) == 1


def test_empty_units_change_no_interval():
    units = random_units(0, 30)
    padded = Units("document", np.append(units.part, [0, 0]), np.append(units.whole, [0, 0]))
    assert Resampler().interval(padded) == Resampler().interval(units)


@pytest.mark.parametrize("cells", [thresholds.RESAMPLED_CELLS_AT_ONCE, 150, 1])
def test_a_seed_gives_the_figures_of_earlier_versions(monkeypatch, cells):
    monkeypatch.setattr(thresholds, "RESAMPLED_CELLS_AT_ONCE", cells)
    index = np.arange(40)
    one = Units("document", index % 7 / 2, index % 5 + 1.0)
    other = Units("document", index % 8 / 2, index % 5 + 1.0)
    resampler = Resampler(samples=500, seed=7)
    interval = resampler.interval(one)
    assert (interval.low, interval.high) == pytest.approx((0.3710447378, 0.6124243616), abs=1e-9)
    assert resampler.p_value(one, other) == 121 / 501


def test_a_run_against_itself(annonorm):
    assert (
        annonorm.json("score", REFERENCE, TAGGER, TAGGER, "--significance")["tests"][0]["p_value"]
        == 1
    )
    assert (
        annonorm.json("impact", REFERENCE, TAGGER, "--rules", "none", "--seed", 1)["systems"][0][
            "p_value"
        ]
        == 1
    )


def test_few_documents_are_resampled_by_a_named_unit(annonorm, write):
    result = annonorm.json("impact", REFERENCE, TAGGER, "--significance")
    assert result["systems"][0]["before"]["interval"]["unit"] == "paragraph"
    assert "by paragraph" in result["notes"][0] and result["systems"][0]["p_value"] < 0.01
    path = write("a.txt", "<a>x</a>")
    result = annonorm.json("score", path, path, "--significance")
    assert result["systems"][0]["interval"] is None and "No interval" in result["notes"][0]


def test_holm_raises_each_p_by_the_tests_that_are_left():
    adjusted = holm([0.04, None, 0.01, 0.03, 0.5, 0.6])
    assert adjusted == pytest.approx([0.12, None, 0.05, 0.12, 1, 1])


def test_each_measure_gets_a_test_of_its_own():
    """One system misses a quarter, and the other cuts half: the SER is the same, but not the F1."""
    whole = [(0, 2, "a"), (2, 4, "a"), (4, 6, "a"), (6, 8, "a")]
    cut = [(0, 1, "a"), (2, 3, "a"), *whole[2:]]
    sides = [
        [normalizer.Document(str(number), "x" * 8, spans) for number in range(30)]
        for spans in (whole, whole[1:], cut)
    ]
    result = normalizer.score(*sides, measures="strict", samples=999)
    (test,) = result.tests
    assert (test.p_value, test.by_measure["ser"].p_value) == (1, 1)
    assert test.by_measure["strict"].p_value == 0.001
    assert test.by_measure["strict"].difference == pytest.approx(1 / 2 - 6 / 7)
    interval = result.systems[0].intervals["strict"]
    assert (interval.low, interval.high) == pytest.approx((6 / 7, 6 / 7))


def test_the_interval_of_an_f1_agrees_with_scipy():
    reference, run = campaign(np.random.default_rng(2), 300, [0.3])
    score = normalizer.score_spans(reference, run, samples=20_000)

    def f1(wanted, found, axis):
        return 2 * found.sum(axis) / (wanted.sum(axis) + found.sum(axis))

    sizes = [list(map(len, side)) for side in (reference, run)]
    expected = stats.bootstrap(sizes, f1, paired=True, method="percentile", random_state=0)
    interval = score.intervals["strict"]
    assert (interval.low, interval.high) == pytest.approx(expected.confidence_interval, abs=0.001)


@pytest.mark.parametrize("job", ["score", "impact"])
def test_the_tables_name_the_measure_that_was_asked_for(annonorm, job):
    runs = TAGGER, SAMPLES / "patent/patterns", REFERENCE
    page = annonorm(job, REFERENCE, *runs, "--measures", "strict", "--significance").out
    assert "Paired tests of Strict F1" in page and "Holm p" in page
    assert "Paired tests of SER" not in page


def test_too_few_samples_for_many_pairs_are_told():
    result = normalizer.score(REFERENCE, *[TAGGER] * 4, samples=100)
    assert "Among 6 pairs, 100 samples can give no adjusted p below 0.05" in result.notes[-1]


def test_insertions_do_not_make_a_small_reference_enough_for_an_f1():
    def corpus(marked):
        spans = [[(0, 1, "x")] * (number < marked) for number in range(30)]
        return [normalizer.Document(str(number), "a", own) for number, own in enumerate(spans)]

    result = normalizer.score(corpus(3), corpus(30), corpus(15), measures="strict", seed=0)
    assert "No interval or test" in result.notes[0]
    assert [system.intervals for system in result.systems] == [{}, {}]
    assert result.tests[0].by_measure["strict"].p_value is None
