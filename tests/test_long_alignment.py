"""Texts longer than a window are aligned piece by piece, and as well as if they were whole."""

import random

import pytest
from rapidfuzz.distance import Levenshtein

import normalizer
from normalizer import Document

_WORDS = 60_000


def _words(count, seed):
    return [f"w{number}" for number in random.Random(seed).choices(range(5_000), k=count)]


def _misheard(words):
    """Every fifth word is wrong, and none of those stands in an entity."""
    return ["um" if at % 5 == 4 else word for at, word in enumerate(words)]


def _document(words, space=" "):
    """The second and third of each twenty words are an entity."""
    spans, at = [], 0
    for number, word in enumerate(words):
        if number % 20 == 1:
            spans.append((at, at + len(word + space + words[number + 1]), "pers"))
        at += len(word + space)
    return Document("d", space.join(words), spans)


def _scored(clean, noisy, space=" "):
    sides = _document(clean, space), _document(noisy, space)
    return normalizer.score(*sides, align=True).systems[0]


@pytest.mark.parametrize(
    ("period", "gap", "side"),
    [
        (80_000, slice(20_000, 60_000), "hypothesis"),
        (80_000, slice(0, 40_000), "reference"),
        (80_000, slice(40_000, None), "hypothesis"),
        (7_000, slice(20_000, 60_000), "reference"),
        (20, slice(20_000, 60_000), "hypothesis"),
    ],
)
def test_a_missing_stretch_costs_only_its_own_entities(period, gap, side):
    clean = (_words(period, seed=1) * (80_000 // period + 1))[:80_000]
    noisy = _misheard(clean)
    del (clean if side == "reference" else noisy)[gap]
    system = _scored(clean, noisy)
    assert system.noise.word_errors == Levenshtein.distance(clean, noisy)
    # A word beside the gap may find its like within it.
    assert system.counts.C in range(1_998, 2_001)


def test_a_moved_passage_misleads_nothing():
    clean = _words(_WORDS, seed=1)
    noisy = _misheard(clean[:10_000] + clean[50_000:52_000] + clean[10_000:50_000] + clean[52_000:])
    system = _scored(clean, noisy)
    assert system.noise.word_errors == Levenshtein.distance(clean, noisy, score_hint=_WORDS // 4)
    assert (system.counts.C, system.counts.I, system.counts.D) == (2_900, 100, 100)


def test_texts_with_nothing_in_common():
    assert _scored(["a"] * _WORDS, ["b"] * 40_000).noise.word_errors == _WORDS


def test_a_script_without_spaces():
    clean = [chr(number) for number in random.Random(1).choices(range(0x4E00, 0x5E00), k=_WORDS)]
    noisy = _misheard(clean[:20_000] + clean[30_000:])
    counts = _scored(clean, noisy, space="").counts
    assert (counts.C, counts.H, counts.D) == (2_500, 2_500, 500)
