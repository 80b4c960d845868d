"""What is not recognised is refused, and a name that matches nothing is reported."""

import os
import subprocess
import sys
import zlib

import pytest
from conftest import files_in

import normalizer

FOREIGN = [
    ("a.parquet", b"PAR1\x15\4\x15\0", "Parquet"),
    ("a.spacy", zlib.compress(b"\x85tokens"), "DocBin"),
    ("a.xlsx", b"PK\3\4\x14\0", "office document"),
    ("a.jsonl", bytes(range(64)), "binary data"),
    ("a.conll", "#begin document (x); part 000\nx 0 0 Bonn NNP * (GPE) -\n", "CoNLL-2012"),
    ("a", "x 0 0 Lena NNP (NP* - - - - * -\nx 0 1 Roth NNP *) - - - - * -\n", "CoNLL-2012"),
    ("a.csv", "doc,start,end,label\na,0,3,PER\n", "table of offsets"),
    ("a.tsv", "label\tStart Char\tEnd Char\nPER\t0\t3\n", "table of offsets"),
    ("a.txt", "d1\t0\t3\tPER\tAda\nd1\t8\t12\tLOC\tLyon\n", "table of offsets"),
    ("a.csv", "id,sentence\n1,Ada saw Lyon\n", "without a column of tags"),
    ("a.txt", "Ada/PERSON saw/O Lyon/LOCATION ./O\n", "tag after each word"),
    ("a.txt", "Ada|B-PER\nsaw|O\nLyon|B-LOC\n", "tag after each word"),
    ("a.txt", "我们/o 去/o 北京/ns\n", "tag after each word"),
    ("a.txt", "Ada Lee left\nB-PER I-PER O\n\nIt did\nO O\n", "line of tags"),
    ("a.txt", "Ada 1\nsaw 0\nit 0\n\n" * 4, "never say O"),
    ("a.txt", "id,text,entities\n1,Ada saw Lyon,Ada;Lyon\n", "a text in each row"),
    ("a.tsv", "text\tlabel\nAda saw Lyon\tgood\nIt rained there\tbad\n", "a text in each row"),
    ("a.tsv", "tokens\tner_tags\n['Ada', 'saw', 'it']\t['B-PER', 'O', 'O']\n", "a text in each"),
    ("a.txt", "Ada <B-PER> Lee <E-PER> left .\n", "Flair"),
    ("a.jsonl", '{"text": "<PER>Ada</PER> left."}\n', "entities in tags"),
    ("a.txt", "<START:person> Ada <END> left .\n", "OpenNLP"),
    ("a.txt", "- fly to [Lyon](city)\n", "in brackets"),
    ("a.txt", 'DATA = [("Ada", {"entities": [(0, 3, "PER")]})]\n', "Python"),
    ("a.con", 'c="pain" 1:2 1:2||t="problem"\n', "i2b2"),
]
PLAIN = [
    "",
    "Ada saw Lyon.\n",
    "1 2 3 go\n4 5 6 stop\n",
    "Slow I/O and/or CPU use, as in an I/O TCP/IP stack.\n",
    "From start to end, the tests pass.\n",
    "[Fe](III), [Ru(bpy)3](PF6) and H/O ratios [1](a).\n",
    "In 1990, 12,345,678 people; and/or more.\n",
    "s1\tAda saw Lyon.\ns2\tIt rained.\n",
]


def unwrapped(text):
    return " ".join(text.split())


@pytest.mark.parametrize(("name", "content", "seems"), FOREIGN)
def test_a_foreign_file_is_refused_by_every_job(annonorm, write, tmp_path, name, content, seems):
    path = write(name, content)
    before = files_in(tmp_path)
    for command in (
        ["validate", path],
        ["score", path, path],
        ["audit", path],
        ["normalize", path, "--in-place"],
        ["convert", path, "--to", "jsonl", "-o", tmp_path / "out"],
        ["combine", path, path, "-o", tmp_path / "out"],
    ):
        outcome = annonorm(*command)
        assert outcome.status and seems in unwrapped(outcome.out + outcome.err), command
    assert files_in(tmp_path) == before


@pytest.mark.parametrize("text", PLAIN)
def test_plain_text_is_fine_and_said_to_hold_no_entity(annonorm, write, tmp_path, text):
    path = write("a.txt", text)
    result = normalizer.validate(path)
    assert result.ok and [finding.code for finding in result.findings] == ["no-entities"]
    for command in (["score", path, path], ["audit", path], ["normalize", path, "--check"]):
        outcome = annonorm(*command)
        assert outcome.status == 0 and "holds no entity" in unwrapped(outcome.err)


def test_one_entity_in_any_batch_is_enough(annonorm, write):
    write("in/a.txt", "nothing")
    folder = write("in/b.txt", "<a>x</a>").parent
    assert not normalizer.validate(folder).findings and not normalizer.score(folder, folder).notes


def test_the_user_may_insist_on_plain_text(write):
    path = write("a.txt", "- fly to [Lyon](city)")
    assert normalizer.load(path, format="tagged")[0].text == path.read_text()


def test_foreign_files_are_passed_over_only_beside_a_corpus_of_another_kind(annonorm, write):
    write("in/model.bin", bytes(range(64)))
    folder = write("in/categories.csv", "a,news\n").parent
    assert annonorm.findings(folder) == [("unknown-format", 1, 1)]
    write("in/a.txt", "<a>x</a>")
    outcome = annonorm("validate", folder)
    assert outcome.status == 0 and "categories.csv, model.bin" in unwrapped(outcome.err)
    write("in/b.txt", bytes(range(64)))
    assert annonorm.findings(folder) == [("unknown-format", 1, 1)]


def test_a_foreign_run_fails_alone(annonorm, write):
    reference = write("gold/a.txt", "<a>x</a>").parent
    result = annonorm.json(
        "score", reference, write("run/a.parquet", FOREIGN[0][1]).parent, reference
    )
    assert len(result["systems"]) == 1
    assert result["failures"][0]["findings"][0]["code"] == "unknown-format"


def test_an_empty_file_is_the_only_one_blamed(annonorm, write, tmp_path):
    for name in "abc":
        content = f'<?xml version="1.0"?><patent id="{name}"><p>Text {name}.</p></patent>'
        write(f"test/{name}.xml", content)
        write(f"run/{name}.xml", "" if name == "b" else content)
    (finding,) = normalizer.validate(tmp_path / "run", against=tmp_path / "test").findings
    assert finding.place.path.endswith("b.xml") and "empty" in finding.message


@pytest.mark.parametrize(
    ("option", "words"),
    [
        (["--labels", "lco"], "Did you mean 'loc'"),
        (["--labels", "loc,preson"], "Did you mean 'PERSON'"),
        (["--labels", "gene"], "The labels are PERSON, loc.admi"),
        (["--map", "PERSN=pers"], "Did you mean 'PERSON'"),
        (["--map", "PERSON=who", "--labels", "PERSON"], "matches no label"),
    ],
)
def test_a_name_that_matches_no_label_is_an_error(annonorm, write, tmp_path, option, words):
    path = write("a.txt", "<PERSON>Ada,</PERSON> <loc.admi>Lyon</loc.admi>")
    for command in (
        ["score", path, path],
        ["validate", path],
        ["audit", path],
        ["convert", path, "--to", "jsonl", "-o", tmp_path / "out"],
        ["normalize", path, "-o", tmp_path / "out"],
        ["combine", path, path, "-o", tmp_path / "out"],
    ):
        outcome = annonorm(*command, *option)
        assert outcome.status == 2 and words in unwrapped(outcome.err), command
    assert os.listdir(tmp_path) == ["a.txt"]


def test_a_list_for_a_whole_corpus_serves_on_a_part(write):
    reference = write("a.txt", "<pers>Ada</pers>")
    run = write("b.txt", "<PER>Ada</PER>")
    result = normalizer.score(reference, run, label_map={"PER": "pers", "LOC": "loc"})
    assert result.systems[0].ser == 0
    assert result.notes == ["--map names 'LOC', which matches no label."]
    assert normalizer.score(reference, reference, task="oldpress", labels=["org"]).notes == []


def test_a_rule_that_names_no_label_is_reported(write):
    rules = write("r.toml", "version = 1\n[[rule]]\nid='r'\nwhy='x'\naction='drop'\nlabels=['lco']")
    path = write("a.txt", "<loc>Lyon</loc>")
    note = "Rule 'r' names 'lco', which matches no label. Did you mean 'loc'?"
    assert normalizer.normalize(path, rules=rules).notes == [note]
    assert normalizer.impact(path, path, rules=rules).notes == [note]
    assert normalizer.normalize(path, rules="oldpress").notes == []


def test_normalize_changes_only_the_chosen_labels(normalized):
    assert normalized("a.txt", "<a>x,</a> <c>y,</c>", "--labels", "c") == "<a>x,</a> <c>y</c>,"


def test_labels_that_the_task_lacks_are_noted(write):
    reference = write("a.txt", "<loc>Lyon</loc>")
    (note,) = normalizer.score(reference, write("b.txt", "<foo>Lyon</foo>"), task="oldpress").notes
    assert note.startswith("b: ") and "foo" in note


def test_data_is_utf8_under_any_code_page(write):
    path = write("a.txt", "<地名>x</地名>")
    command = [sys.executable, "-m", "normalizer", "score", path, path, "--format", "csv"]
    done = subprocess.run(
        command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"}
    )
    assert "地名" in done.stdout.decode()
