import random
import string

import pytest
from conftest import SAMPLES

import normalizer


@pytest.mark.parametrize(
    ("noisy", "counts"),
    [
        ("dr <pers>ana ruiz</pers> of <org>acme inc</org> spoke", {"C": 2}),
        ("Dr. <pers>A na Rniz</pers> of <org>AcmeInc.</org> spoke.", {"C": 2}),
        ("Dr.<pers>Ana Ruiz</pers>of <org>Acme</org> Inc. spoke.", {"C": 1, "F": 1}),
        ("Dr. of <org>Acme Inc.</org> spoke <pers>um</pers>", {"C": 1, "D": 1, "I": 1}),
        ("", {"D": 2}),
    ],
)
def test_boundaries_are_carried_across(annonorm, write, noisy, counts):
    reference = write("r.txt", "Dr. <pers>Ana Ruiz</pers> of <org>Acme Inc.</org> spoke.")
    assert annonorm.counts(reference, write("h.txt", noisy), "--align") == counts


def test_word_errors_are_reported(annonorm, write):
    paths = (
        write("r.txt", "<a>One</a>, <a>two</a>, three, four."),
        write("h.txt", "won two three four"),
    )
    noise = annonorm.json("score", *paths, "--align")["systems"][0]["noise"]
    assert (noise["word_error_rate"], noise["errors_on_misrecognised_words"]) == (0.25, 1)


def test_identical_texts_score_as_without(annonorm):
    paths = SAMPLES / "patent/reference", SAMPLES / "patent/tagger"
    assert annonorm.counts(*paths, "--align") == annonorm.counts(*paths)


@pytest.mark.parametrize(
    "name", ["patent/reference", "gene/reference.xml", "oldpress/reference.txt"]
)
@pytest.mark.parametrize("noise", [string.ascii_lowercase, string.ascii_letters + "0123456789"])
def test_a_tenth_of_the_letters_corrupted(name, noise):
    chance, reference = random.Random(1), normalizer.load(SAMPLES / name)

    def corrupted(text):
        return "".join(
            chance.choice(noise) if c.isalnum() and chance.random() < 0.1 else c for c in text
        )

    copy = [normalizer.Document(doc.id, corrupted(doc.text), doc.spans) for doc in reference]
    counts = normalizer.score(reference, copy, align=True).systems[0].counts
    assert counts.C >= 0.98 * counts.R
