import json

import pytest
from conftest import SAMPLES, files_in

import normalizer

TARGETS = ["xml", "tagged", "conll", "brat", "jsonl"]


@pytest.mark.parametrize("to", TARGETS)
@pytest.mark.parametrize(
    "name", ["patent/tagger", "gene/reference.xml", "ester2/reference.stm", "ester2/grammar.trs"]
)
def test_spans_survive_there_and_back(annonorm, tmp_path, name, to):
    source, there, back = SAMPLES / name, tmp_path / "there", tmp_path / "back"
    entities = annonorm.json("convert", source, "--to", to, "-o", there)["entities"]
    assert annonorm("convert", there, "--to", "jsonl", "-o", back).status == 0
    assert annonorm.counts(source, there) == annonorm.counts(source, back) == {"C": entities}


@pytest.mark.parametrize("to", TARGETS)
def test_a_span_across_lines_stays_one_entity(annonorm, write, tmp_path, to):
    source = write("a.txt", "in <loc>New\nDelhi</loc> & <my.x-1>co</my.x-1>")
    assert annonorm("convert", source, "--to", to, "-o", tmp_path / "out").status == 0
    assert annonorm.counts(source, tmp_path / "out") == {"C": 2}


@pytest.mark.parametrize(
    ("text", "to", "loss"),
    [
        ("<org><loc>Oslo</loc> IF</org>", "conll", "nested or overlapping span"),
        ('<pers ref="q1">Ana</pers>', "brat", "attribute"),
        ('{"text": "a b c", "label": [[0, 3, "x"], [2, 5, "y"]]}', "xml", "crossing span"),
    ],
)
def test_loss_is_refused_unless_allowed(annonorm, write, tmp_path, text, to, loss):
    arguments = "convert", write("a.txt", text), "--to", to, "-o", tmp_path / "out"
    outcome = annonorm(*arguments)
    assert outcome.status == 2 and loss in outcome.err and not (tmp_path / "out").exists()
    assert annonorm.json(*arguments, "--allow-loss")["losses"] == {loss: 1}


def test_text_that_looks_like_markup_is_refused(annonorm, write, tmp_path):
    source = write("a.jsonl", '{"text": "use <a>this</a>", "label": []}')
    assert annonorm("convert", source, "--to", "tagged", "-o", tmp_path / "out").status == 2
    assert annonorm("convert", source, "--to", "xml", "-o", tmp_path / "out").status == 0


def test_stripping_leaks_no_answer(annonorm, write, tmp_path):
    source = write("a.tsv", "TOKEN\tNE-COARSE-LIT\tNE-FINE-LIT\nRome\tB-loc\tB-loc.town\n")
    annonorm("convert", source, "--to", "conll", "--strip", "-o", tmp_path / "out.conll")
    assert (tmp_path / "out.conll").read_text() == "Rome\tO\n\n"
    annonorm(
        "convert", SAMPLES / "patent/reference", "--to", "xml", "--strip", "-o", tmp_path / "text"
    )
    assert annonorm.findings(tmp_path / "text") == []
    assert b"cit>" not in b"".join(files_in(tmp_path / "text").values())


def test_an_id_cannot_lead_out_of_the_folder(write, tmp_path):
    source = write(
        "a.jsonl", "\n".join(json.dumps({"id": id, "text": "x"}) for id in ("../up", "/abs"))
    )
    normalizer.convert(source, to="brat", output=tmp_path / "out")
    assert {path.parent.name for path in tmp_path.rglob("*.ann")} == {"out"}


def test_a_brat_pair_replaces_no_unnamed_file(annonorm, write, tmp_path):
    source, other = write("in.txt", "<a>x</a>"), write("out.txt", "mine")
    assert annonorm("convert", source, "--to", "brat", "-o", tmp_path / "out.ann").status == 2
    assert other.read_text() == "mine"


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("<per>王小虎</per>在IBM。", ["王 B-per", "小 I-per", "虎 I-per", "在 O", "IBM O", "。 O"]),
        ("<per>Mar</per>ia", ["Mar B-per", "ia O"]),
        ("<loc>서울</loc>에서 ก่อ", ["서울 B-loc", "에서 O", "ก่ O", "อ O"]),
    ],
)
def test_a_spans_edge_always_parts_tokens(annonorm, write, tmp_path, text, rows):
    output = tmp_path / "out.conll"
    assert annonorm("convert", write("a.txt", text), "--to", "conll", "-o", output).status == 0
    assert output.read_text().replace("\t", " ").strip().splitlines() == rows


def test_each_brat_document_goes_by_its_id(annonorm, write, tmp_path):
    write("in/one.pubtator", "17|t|BRCA1\n17|a|x\n17\t0\t5\tBRCA1\tGene\n")
    path = write("in/two.jsonl", '{"id":"","text":"a"}\n{"id":"b","text":"x"}\n')
    assert annonorm("convert", path.parent, "--to", "brat", "-o", tmp_path / "out").status == 0
    assert [own.id for own in normalizer.load(tmp_path / "out")] == ["17", "b", "two#1"]


@pytest.mark.parametrize("to", ["brat", "tagged"])
def test_a_text_that_starts_like_a_byte_order_mark_is_refused_with_the_cause(tmp_path, to):
    document = normalizer.Document(None, "\ufeffParis", [(1, 6, "loc")])
    with pytest.raises(normalizer.AnnonormError, match="byte order mark"):
        normalizer.convert(document, to=to, output=tmp_path)
