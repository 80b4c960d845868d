"""What the terminal says: excerpts, notes and hints."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import normalizer
from normalizer.views.excerpts import diff_lines
from normalizer.views.page import plain

TWO_COLUMNS = "Oslo B-LOC B-CITY\nis O O\n"
PICKS = "Tags were read from column 3; {} picks another."


def test_a_diff_shows_the_bracket_that_caused_the_change(annonorm, write):
    cited = "Ito and others, Enzymes of the liver (Second and much enlarged edition, Tokyo, 1976"
    path = write("a.txt", f"See <cit>{cited}</cit>) now")
    assert annonorm("normalize", path, "--diff").out.splitlines()[1:3] == [
        "- See ⟦Ito and others, Enz…e liver (Second a…edition, Tokyo, 1976⟧) now",
        "+ See ⟦Ito and others, Enz…e liver (Second a…edition, Tokyo, 1976)⟧ now",
    ]


@given(st.integers(1, 70), st.integers(1, 70), st.sampled_from(["()", "[]", "“”", "«»"]))
def test_wherever_the_opener_is(before, after, pair):
    opener, closer = pair
    text = f"{'a' * before} {opener}{'b' * after}{closer}"
    document = normalizer.Document("d", text, [(0, len(text) - 1, "x")])
    (change,) = normalizer.normalize(document).changes
    for line in diff_lines(change):
        assert f"a {opener}b" in plain(line)


def test_a_note_is_said_once(write):
    paths = [write(f"{name}.conll", TWO_COLUMNS) for name in "abcde"]
    once = [f"a, b, c and 2 more: {PICKS.format('--column')}"]
    assert normalizer.score(*paths).notes == once
    assert normalizer.normalize(*paths).notes == once
    assert normalizer.combine(*paths).notes == once


def test_a_counted_note_keeps_each_count(write):
    reference = write("gold.conll", "a B-X\nb B-Y\nc B-X\n")
    runs = write("one.conll", "a B-X\nb I-Y\nc O\n"), write("two.conll", "a B-X\nb I-Y\nc I-X\n")
    (note,) = normalizer.score(reference, *runs).notes
    assert note.startswith("two (2), one (1): 3 × tag-sequence: ")


def test_a_note_on_runs_alone_names_their_option(write):
    reference = write("gold.conll", "Oslo B-CITY\nis O\n")
    run = write("run.conll", TWO_COLUMNS)
    assert normalizer.score(reference, run).notes == [f"run: {PICKS.format('--hypothesis-column')}"]
    assert normalizer.score(run, reference).notes == [f"run: {PICKS.format('--column')}"]


@pytest.mark.parametrize(
    ("arguments", "flag"),
    [
        ("score good.conll bad.conll", "--hypothesis-column"),
        ("impact good.conll bad.conll", "--hypothesis-column"),
        ("diff good.conll bad.conll", "--hypothesis-column"),
        ("validate bad.conll --against good.conll", "--hypothesis-column"),
        ("score bad.conll good.conll", "--column"),
        ("validate good.conll --against bad.conll", "--column"),
        ("validate bad.conll", "--column"),
        ("combine good.conll bad.conll -o out --weights-from good.conll", "--column"),
    ],
)
def test_a_hint_names_the_option_that_helps(
    annonorm, write, tmp_path, monkeypatch, arguments, flag
):
    write("good.conll", "a B-X\nb O\nc O\nd O\n" * 5)
    write("bad.conll", "a B-X\nb O\nc O\nd O\n" * 4 + "a B-X\nb O\nc O\nd ?\n")
    monkeypatch.chdir(tmp_path)
    outcome = annonorm(*arguments.split())
    assert f"; {flag} picks another column." in outcome.out + outcome.err
