"""Column files, against the rows that they were made from, however the reader divides its work."""

import random

import pytest

import normalizer
from normalizer.model import thresholds

WORDS = ["Rome", "é", "#tag", "-", "東京", "x"]
# Each file's row. Files with different layouts may share a block of rows.
LAYOUTS = ["{word} {tag}\n", "{word}\tNN\t{tag}\r\n", "{tag}  {word}\n"]


def random_file(chance, layout):
    """A file's content, its text and its spans."""
    content = chance.choice(["", "\ufeff"])
    text = ""
    spans = []
    for _ in range(chance.randint(2, 4)):
        for _ in range(chance.randint(2, 4)):
            label = chance.choice(["a", "b", None])
            start = len(text)
            for prefix in "BII"[: chance.randint(1, 3)]:
                word = chance.choice(WORDS)
                content += layout.format(word=word, tag=f"{prefix}-{label}" if label else "O")
                text += word + " "
            if label:
                spans.append((start, len(text) - 1, label))
        content += "\n"
        text = text[:-1] + "\n"
    return content, text, spans


@pytest.fixture(params=[1, 3, 7, thresholds.ROWS_AT_ONCE])
def any_block_size(request, monkeypatch):
    monkeypatch.setattr(thresholds, "ROWS_AT_ONCE", request.param)


@pytest.mark.parametrize("seed", range(3))
def test_files_give_the_text_and_spans_of_their_rows(any_block_size, write, tmp_path, seed):
    chance = random.Random(seed)
    expected = []
    for number, layout in enumerate(LAYOUTS * 2):
        content, text, spans = random_file(chance, layout)
        write(f"{number}.conll", content)
        expected.append((text, spans))
    assert [(doc.text, list(doc.spans)) for doc in normalizer.load(tmp_path)] == expected


def test_only_tag_cells_are_rewritten(any_block_size, normalized):
    sentence = "l\tO\tNoSpaceAfter\nRome\tB-a\tNoSpaceAfter\n,\tI-a\t_\nx\tO\t_\n\n"
    before = "TOKEN\tNE\tMISC\n" + sentence * 5
    assert normalized("a.tsv", before) == before.replace("I-a", "O")


def test_each_file_keeps_its_own_scheme(annonorm, write, tmp_path):
    row = "Rome {}\n, {}\nx O\n"
    paths = [
        write("in/1.conll", row.format("B-a", "E-a")),
        write("in/2.conll", row.format("B-a", "L-a")),
        write("in/3.conll", row.format("B-a", "I-a")),
    ]
    annonorm.json("normalize", tmp_path / "in", "--in-place")
    expected = [row.format(tag, "O") for tag in ("S-a", "U-a", "B-a")]
    assert [path.read_text() for path in paths] == expected


def test_a_neighbour_that_is_left_alone_loses_its_begin_tag(normalized):
    assert normalized("a.conll", "Rome I-a\n, I-a\nOslo B-a\n") == "Rome I-a\n, O\nOslo I-a\n"


def test_an_entity_ends_with_its_sentence(write):
    (document,) = normalizer.load(write("a.conll", "Rome I-a\n\nOslo I-a\n"))
    assert list(document.spans) == [(0, 4, "a"), (5, 9, "a")]


def test_chunks_are_not_taken_for_entities(write):
    (document,) = normalizer.load(write("a.conll", "Rome NN B-a B-NP\nis VB O B-VP\n"))
    assert list(document.spans) == [(0, 4, "a")]
