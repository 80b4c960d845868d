"""Scores by label, length and novelty, whose rows a reader can recompute."""

import csv
import io
import random

import pytest

import normalizer
from normalizer import AnnonormError, Document

WORDS = "aa bb cc aa dd bb ee cc aa ff"


def random_corpus(chance):
    def spans():
        firsts = sorted(chance.sample(range(8), 3))
        return [(3 * i, 3 * (i + chance.randint(1, 2)) - 1, chance.choice("xy")) for i in firsts]

    return [Document(str(number), WORDS, spans()) for number in range(12)]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("by", ["label", "length", "seen"])
def test_each_ratio_follows_from_its_row(annonorm, tmp_path, seed, by):
    chance = random.Random(seed)
    paths = [tmp_path / f"{name}.jsonl" for name in ("reference", "run", "training")]
    corpora = random_corpus(chance), random_corpus(chance), random_corpus(chance)[:1]
    for corpus, path in zip(corpora, paths, strict=True):
        normalizer.convert(corpus, to="jsonl", output=path)
    options = ["--train", paths[2]] if by == "seen" else ["--by", by]
    options += ["--measures", "ser,strict,spatial,type", "--format", "csv", "--decimals", "6"]
    rows = list(csv.DictReader(io.StringIO(annonorm("score", *paths[:2], *options).out)))
    assert len(rows) > 2
    for row in rows:
        row.pop(by.title())
        n = {key: float(value) for key, value in row.items() if value not in ("", "n/a")}
        own = {key: n.get(f"{key}(H)", value) for key, value in n.items()}
        over_r = {
            "SER": (n["T"] + n["F"]) / 2 + n["TF"] + n["I"] + n["D"],
            "Rec": n["C"] + (n["T"] + n["F"]) / 2,
            "Strict Rec": n["Strict TP"],
            "Spatial Full rec": n["Spatial FM"],
            "Spatial Part rec": n["Spatial PM"],
            "Type Rec": n["Type TP"],
        }
        over_h = {
            "Prec": n["C"] + (own["T"] + own["F"]) / 2,
            "Strict Prec": own["Strict TP"],
            "Spatial Full prec": own["Spatial FM"],
            "Spatial Part prec": own["Spatial PM"],
            "Type Prec": own["Type TP"],
        }
        for parts, whole in ((over_r, n["R"]), (over_h, n["H"])):
            for heading, part in parts.items():
                assert n.get(heading) == (pytest.approx(100 * part / whole) if whole else None)
        assert own["Spatial FM"] + own["Spatial PM"] + n["Spatial WH"] == n["H"]
        assert own["Type TP"] + n["Type FP"] == n["H"]


def sizes(scores):
    return {
        name: (score.counts.R, score.counts.H, score.counts.C) for name, score in scores.items()
    }


def test_by_length_counts_words_and_the_letters_of_unspaced_scripts():
    text = "Oslo, New  York, 北京市, a b c d e f"
    reference = Document("d", text, [(0, 4, "x"), (6, 15, "x"), (17, 20, "x"), (22, 33, "x")])
    run = Document("d", text, [(0, 4, "x"), (11, 15, "x")])
    (system,) = normalizer.score(reference, run, by="length").systems
    assert sizes(system.by_length) == {
        "1": (1, 2, 1),
        "2": (1, 0, 0),
        "3": (1, 0, 0),
        "5+": (1, 0, 0),
    }


def test_by_length_counts_the_tokens_of_tags():
    score = normalizer.score_tags([["B-x", "I-x", "B-x"]], [["B-x", "I-x", "O"]], by="length")
    assert sizes(score.by_length) == {"1": (1, 0, 0), "2": (1, 1, 1)}


def test_a_mention_is_seen_if_the_training_corpus_marks_it():
    training = Document("t", "New York and Oslo and rome", [(0, 8, "org"), (22, 26, "loc")])
    spans = [(0, 9, "loc"), (11, 15, "loc"), (17, 21, "loc")]
    reference = Document("d", "New\n York, Oslo, Rome", spans)
    run = Document("d", reference.text, spans[:2])
    result = normalizer.score(reference, run, train=training)
    assert sizes(result.systems[0].by_seen) == {"seen": (1, 1, 1), "unseen": (2, 1, 1)}
    assert "|train:" in result.signature


def test_what_lacks_its_source_is_refused():
    document = Document("d", "a", [(0, 1, "x")])
    with pytest.raises(AnnonormError, match="--train"):
        normalizer.score(document, document, by="seen")
    with pytest.raises(AnnonormError, match="holds no entity"):
        normalizer.score(document, document, train=Document("t", "a"))
    for options in ({"by": "length"}, {"train": document}, {"alternatives": document}):
        with pytest.raises(AnnonormError, match="need the text"):
            normalizer.score_spans([document.spans], [document.spans], **options)
