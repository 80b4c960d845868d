import numpy as np
import pytest
from conftest import SAMPLES

import normalizer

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
