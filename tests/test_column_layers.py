"""Several tag columns, link columns, and rows that pair by alignment."""

import random

import pytest

import normalizer

GERMEVAL = "#\tsrc [2020]\n1\tDie\tO\tO\n2\tUni\tB-ORG\tO\n3\tBonn\tI-ORG\tB-LOC\n"


def hipe(*rows):
    header = "TOKEN NE-COARSE-LIT NE-FINE-LIT NEL-LIT"
    return "".join(row.replace(" ", "\t") + "\n" for row in (header, *rows))


def test_several_columns_are_nested_spans(annonorm, write, tmp_path):
    output = tmp_path / "out.jsonl"
    path = write("a.tsv", GERMEVAL)
    assert annonorm("convert", path, "--to", "jsonl", "-o", output, "--column", "3,4").status == 0
    assert list(normalizer.load(output)[0].spans) == [(4, 12, "ORG"), (8, 12, "LOC")]


@pytest.mark.parametrize(
    ("content", "is_refused"),
    [
        (GERMEVAL, True),
        (hipe("Rome B-loc _ Q1", "x O _ _"), True),
        (hipe("Rome B-loc _ _", "x O _ Q1"), True),
        ("Rome\tB-loc\tRome_(city)\nx\tO\t_\n", True),
        ("1\tAda\t_\tX\t_\t_\t0\troot\t_\tNE=B-PER|Entity=(e1-person)\n", True),
        ("1\tva\tO\n2-3\tau\tB-LOC\n2\tà\tO\n3\tle\tO\n", True),
        (hipe("Rome B-loc O _", "x O _ _"), False),
        ("Rome NNP B-NP B-LOC\nis VBZ B-VP O\n", False),
        ("Rome\tB-loc\tSpaceAfter=No\n.\tO\t_\n", False),
    ],
)
def test_convert_refuses_to_lose_other_annotation(annonorm, write, tmp_path, content, is_refused):
    command = ("convert", write("a.tsv", content), "--to", "brat", "-o", tmp_path / "out")
    assert ("--allow-loss" in annonorm(*command).err) == is_refused
    assert annonorm(*command, "--allow-loss").status == 0


def test_all_layers_and_their_links_move_together(normalized):
    before = hipe("Rome B-loc B-loc.adm Q1", ", I-loc I-loc.adm Q1", "x O O _")
    after = hipe("Rome B-loc B-loc.adm Q1", ", O O _", "x O O _")
    assert normalized("a.tsv", before, "--column", "NE-COARSE-LIT,NE-FINE-LIT") == after


def test_a_link_grows_with_its_span(normalized):
    rows = ["A B-org _ Q1", "( I-org _ Q1", "b I-org _ Q1"]
    assert normalized("a.tsv", hipe(*rows, ") O _ _")) == hipe(*rows, ") I-org _ Q1")


def test_a_link_stays_with_the_column_that_it_describes(normalized):
    before = hipe("Rome B-loc B-loc.adm Q1", ", I-loc I-loc.adm Q1", "x O O _")
    assert normalized("a.tsv", before, "--column", 3) == before.replace("I-loc.adm", "O")


def test_nested_spans_are_combined(annonorm, write, tmp_path):
    flat = write("a.tsv", GERMEVAL.replace("B-ORG", "O").replace("I-ORG\tB-LOC", "B-LOC\tO"))
    others = [write(name, GERMEVAL) for name in ("b.tsv", "c.tsv")]
    output = tmp_path / "out.tsv"
    annonorm.json("combine", flat, *others, "-o", output, "--column", "3,4")
    assert output.read_text() == GERMEVAL


def test_a_span_that_loses_the_vote_takes_its_link_along(annonorm, write, tmp_path):
    empty = hipe("Rome O _ _", "x O _ _")
    first = write("a.tsv", hipe("Rome B-loc _ Q1", "x O _ _"))
    output = tmp_path / "out.tsv"
    annonorm.json("combine", first, write("b.tsv", empty), write("c.tsv", empty), "-o", output)
    assert output.read_text() == empty


ROWS = [f"w{number}\t{'B-LOC' if number % 2 else 'O'}\n" for number in range(100)]


def documents(rows, marked):
    markers = {"w0": "# document_id = a\n", "w50": "# document_id = b\n"} if marked else {}
    return "".join(markers.get(row.split()[0], "") + row for row in rows)


@pytest.mark.parametrize("marked", [True, False])
@pytest.mark.parametrize(("dropped", "added"), [(1, 1), (3, 0), (0, 2), (2, 4)])
def test_rows_pair_by_alignment(annonorm, write, marked, dropped, added):
    chance = random.Random(dropped)
    rows = list(ROWS)
    for row in chance.sample(ROWS[2:50:2], dropped):
        rows.remove(row)
    for _ in range(added):
        rows.insert(chance.randrange(60, 90), "new\tO\n")
    paths = write("r.conll", documents(ROWS, True)), write("h.conll", documents(rows, marked))
    assert annonorm.counts(*paths) == {"C": 50}
    notes = annonorm("score", *paths).err
    assert (f"missing: {dropped}." in notes) == bool(dropped)
    assert (f"lacks: {added}." in notes) == bool(added)
    assert ("markers that are lost" in notes) != marked


def test_entities_on_dropped_and_added_rows_still_count(annonorm, write):
    rows = [*ROWS[:11], *ROWS[12:61], "new\tB-LOC\n", *ROWS[61:]]
    paths = write("r.conll", "".join(ROWS)), write("h.conll", "".join(rows))
    assert annonorm.counts(*paths) == {"C": 49, "D": 1, "I": 1}


def test_many_dropped_rows_are_a_changed_text(annonorm, write):
    outcome = annonorm(
        "score", write("r.conll", "".join(ROWS)), write("h.conll", "".join(ROWS[20:]))
    )
    assert outcome.status == 2 and "changed-text" in outcome.err
