"""WebAnno TSV 3."""

import pytest
from conftest import with_damage
from hypothesis import given
from hypothesis import strategies as st

import normalizer

ENTITY = "#T_SP=de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity|value"
POS = "#T_SP=de.tudarmstadt.ukp.dkpro.core.api.lexmorph.type.pos.POS|PosValue"
TERM = "#T_SP=webanno.custom.Term|kind"


def tsv(layers, *lines, version="3.3"):
    """A file. The spaces of a row stand for tabs."""
    body = [line if line.startswith("#") else line.replace(" ", "\t") + "\t" for line in lines]
    header = [f"#FORMAT=WebAnno TSV {version}", *layers, "", ""]
    return "\n".join([*header, *body, ""]).replace("\t\n#", "\t\n\n#")


def oslo(layers, cells):
    return tsv(layers, "#Text=Oslo", f"1-1 0-4 Oslo {cells}")


def marked(path, **options):
    documents = normalizer.load(path, **options)
    return [(span.start, own.mention(span), span.label) for own in documents for span in own.spans]


def only_finding(path, **options):
    (finding,) = normalizer.validate(path, **options).findings
    return finding


BANK = tsv(
    [ENTITY],
    "#Text=The Oslo Bank's",
    "1-1 0-3 The _",
    "1-2 4-8 Oslo ORG[1]|LOC[2]",
    "1-3 9-15 Bank's _",
    "1-3.1 9-13 Bank ORG[1]",
    "#Sentence.id=2",
    "#Text=😀\\tAda",
    "#Text=Lee",
    "2-1 20-22 😀 _",
    "2-2 23-26 Ada PER[3]",
    "2-3 27-30 Lee PER[3]",
)
BANK_SPANS = [(4, "Oslo Bank", "ORG"), (4, "Oslo", "LOC"), (22, "Ada\nLee", "PER")]


@pytest.mark.parametrize(
    "content",
    [
        BANK,
        "\ufeff" + BANK.replace("\n", "\r\n"),
        BANK.replace("\n", "\r"),
        BANK.replace("\t\n", "\n").replace("\n\n", "\n").rstrip(),
        BANK.replace("\n", "\t\t\n"),
    ],
    ids=["exported", "windows", "mac", "tight", "spreadsheet"],
)
def test_stacked_multi_token_and_sub_token_spans(write, content):
    assert marked(write("a.tsv", content)) == BANK_SPANS


def test_the_numbers_of_spans_are_no_part_of_their_labels(annonorm, write):
    run = BANK.replace("[3]", "[7]").replace("|LOC[2]", "")
    assert annonorm.counts(write("a.tsv", BANK), write("b.tsv", run)) == {"C": 2, "D": 1}


def test_only_numbered_values_join_rows(write):
    rows = [f"1-{n} {2 * n}-{2 * n + 1} x A|B[1]" for n in (1, 2, 3)]
    unnumbered = write("a.tsv", tsv([ENTITY], "#Text=x x x", *rows))
    assert marked(unnumbered) == [(2, "x x x", "B"), (2, "x", "A"), (4, "x", "A"), (6, "x", "A")]


def test_files_end_to_end_are_their_own_documents(write):
    assert marked(write("a.tsv", BANK + BANK)) == BANK_SPANS + BANK_SPANS


def test_code_points_are_read_and_reported(write):
    path = write("a.tsv", tsv([ENTITY], "#Text=😀 Ada", "1-1 0-1 😀 _", "1-2 2-5 Ada PER"))
    assert marked(path) == [(2, "Ada", "PER")]
    assert only_finding(path).code == "miscounted-offsets"


@pytest.mark.parametrize(
    ("cell", "labels"),
    [
        (r"A\_B\|C\[1\]", ["A_B|C[1]"]),
        (r"A\\[1]|\*[2]", ["*", "A\\"]),
        ("*", ["NamedEntity"]),
        ("B-X", ["B-X"]),
    ],
)
def test_values(write, cell, labels):
    found = marked(write("a.tsv", oslo([ENTITY], cell)))
    assert sorted(label for _, _, label in found) == labels


def test_early_versions_escape_text_as_java_does(write):
    content = tsv([ENTITY], r"#Text=Troms\u00F8", "1-1 0-6 Tromsø LOC", version="3.1")
    assert marked(write("a.tsv", content)) == [(0, "Tromsø", "LOC")]


@pytest.mark.parametrize(
    ("layers", "cells", "column", "label"),
    [
        ([POS, ENTITY, TERM], "NN LOC city", None, "LOC"),
        ([ENTITY.replace("|", "|identifier|")], "Q585 LOC", None, "LOC"),
        ([TERM], "city", None, "city"),
        (["#T_SP=webanno.custom.Place|"], "*", None, "Place"),
        ([POS, ENTITY, TERM], "NN LOC city", "term", "city"),
        ([POS, ENTITY, TERM], "NN LOC city", "PosValue", "NN"),
        ([POS, ENTITY, TERM], "NN LOC city", "4", "NN"),
        ([POS, ENTITY, TERM], "NN LOC city", -1, "city"),
        ([TERM + "|size"], "city big", "Term.size", "big"),
    ],
)
def test_the_choice_of_a_layer(write, layers, cells, column, label):
    assert marked(write("a.tsv", oslo(layers, cells)), column=column) == [(0, "Oslo", label)]


@pytest.mark.parametrize(
    ("layers", "cells", "column"),
    [
        ([POS, TERM], "NN city", None),
        ([POS], "NN", None),
        ([TERM + "|size"], "city big", None),
        ([ENTITY, TERM], "_ city", None),
        ([ENTITY], "LOC", "valeu"),
        ([ENTITY, "#T_SP=webanno.custom.Term|value"], "LOC city", "value"),
    ],
)
def test_a_doubtful_choice_is_refused(write, layers, cells, column):
    finding = only_finding(write("a.tsv", oslo(layers, cells)), column=column)
    assert finding.code == "unknown-format"
    assert "--column" in finding.hint


@pytest.mark.parametrize(
    ("content", "code", "line"),
    [
        (BANK.replace("4-8", "5-9"), "wrong-offsets", 7),
        (BANK.replace("The\t_", "The"), "ragged-row", 6),
        (BANK.replace("PER[3]", "LOC[2]"), "malformed-line", 15),
        (BANK.replace("#Text=The Oslo Bank's\n", ""), "malformed-line", 5),
        (BANK.partition("\n")[2], "unknown-format", 1),
        ("# Mine\n" + BANK, "unknown-format", 1),
    ],
    ids=["offsets", "columns", "number", "text", "header", "comment"],
)
def test_faults_are_located(write, content, code, line):
    finding = only_finding(write("a.tsv", content))
    assert (finding.code, finding.place.line) == (code, line)


@pytest.mark.parametrize(
    ("version", "content"),
    [
        (1, "#id=1\n#text=Oslo\n1\tOslo\t_\tNN\tB-LOC\tO\t0\tROOT\t_\t_\n"),
        (2, " # webanno.custom.Term | kind\n\n#id=1\n#text=Oslo\n1-1\tOslo\tB-city\t\n"),
    ],
)
def test_old_versions_are_refused_by_name(write, version, content):
    assert f"WebAnno TSV {version}" in only_finding(write("a.tsv", content)).message


def test_convert_counts_what_it_would_lose(annonorm, write, tmp_path):
    layers = [
        POS,
        ENTITY.replace("|", "|identifier|") + "|ROLE_a.B:c_a.D|uima.tcas.Annotation",
        "#T_CH=webanno.custom.Coref|referenceType|referenceRelation",
        "#T_RL=webanno.custom.Near|value|BT_a.B",
    ]
    path = write("a.tsv", oslo(layers, "NN Q585 LOC in 1-1 city[1] *->1-1 near 1-1"))
    outcome = annonorm("convert", path, "--to", "conll", "-o", tmp_path / "b.conll")
    said = " ".join((outcome.out + outcome.err).split())
    assert outcome.status != 0
    for loss in ("POS annotation", "identifier", "filled slot", "chain link", "relation"):
        assert loss in said


def test_convert_keeps_tokens_and_sentences(annonorm, write, tmp_path):
    rows = ["#Text=St. Olav", "1-1 0-3 St. _", "1-2 4-8 Olav PER", "#Text=x-y", "2-1 9-12 x-y _"]
    target = tmp_path / "b.conll"
    annonorm("convert", write("a.tsv", tsv([ENTITY], *rows)), "--to", "conll", "-o", target)
    assert "St.\tO\nOlav\tB-PER\n\nx-y\tO\n" in target.read_text().replace(" ", "\t")


SCRAPS = [*"#=|[]_*\\-.019 \t\r\né😀", "", "#Text=", "\\ud800", "99999999999", "#T_SP=\n"]


@given(st.lists(st.tuples(st.floats(0, 1), st.integers(0, 6), st.sampled_from(SCRAPS)), max_size=2))
def test_damage_gives_spans_or_a_finding(tmp_path_factory, damage):
    content = with_damage(BANK, damage)
    path = tmp_path_factory.mktemp("fuzz") / "a.tsv"
    path.write_text(content, "utf-8")
    result = normalizer.validate(path, format="webanno")
    assert result.entities or result.findings
