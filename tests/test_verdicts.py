"""A verdict and a report for each entrant, with each cause named before its effects."""

import json
import shutil
import zipfile
from dataclasses import astuple
from pathlib import Path

import pytest
from conftest import files_in, unfolded, with_damage, xml
from hypothesis import given
from hypothesis import strategies as st

import normalizer
from normalizer.jobs.validate.job import ValidationSettings

TEXTS = {
    f"d{number}": f"Oslo has {word} café{number} près du port, où l'été a {number} jours de plus."
    for number, word in enumerate(["one", "two", "three", "four", "five", "six", "seven", "eight"])
}
OTHERS = {f"e{number}": f"Rome was not built in {number} days" for number in range(6)}
CAUSES = ["empty-file", "truncated-file", "wrong-encoding", "wrong-ids", "wrong-documents"]


def as_xml(texts, label):
    def marked(text):
        return f"<{label}>{text[:4]}</{label}>{text[4:]}" if label else text

    return {f"{id}.xml": xml(f"\n{marked(text)}\n", "doc") for id, text in texts.items()}


def as_brat(texts, label):
    files = {f"{id}.txt": text for id, text in texts.items()}
    lines = {id: f"T1\t{label} 0 4\t{text[:4]}\n" if label else "" for id, text in texts.items()}
    return files | {f"{id}.ann": line for id, line in lines.items()}


def as_jsonl(texts, label):
    spans = [{"start": 0, "end": 4, "label": label}] if label else []
    records = ({"id": id, "text": text, "spans": spans} for id, text in texts.items())
    return {"all.jsonl": "".join(json.dumps(own, ensure_ascii=False) + "\n" for own in records)}


def as_pubtator(texts, label):
    def block(id, text):
        line = f"{id}\t0\t4\t{text[:4]}\t{label}\t1\n" if label else ""
        return f"{id}|t|{text}\n{id}|a|\n{line}\n"

    return {"all.pubtator": "".join(block(*own) for own in texts.items())}


def as_columns(texts, label):
    def block(id, text):
        first, *rest = text.split()
        rows = [f"{first}\t{f'B-{label}' if label else 'O'}", *(f"{word}\tO" for word in rest)]
        return f"# document_id = {id}\n" + "\n".join(rows) + "\n\n"

    return {"all.conll": "".join(block(*own) for own in texts.items())}


FORMATS = [as_xml, as_brat, as_jsonl, as_pubtator, as_columns]


@pytest.fixture(autouse=True)
def _at_the_organisers(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def folder(write):
    def folder(name, files, change=str.encode):
        for file, content in files.items():
            write(f"{name}/{file}", change(content))
        return name

    return folder


def zipped(name):
    return Path(shutil.make_archive(name, "zip", name)).name


def codes(result):
    return [finding.code for finding in result.findings]


def cut(content):
    """Inside a word, so that a half of the documents, or of each, is lost."""
    kept = content.rfind("café", 0, len(content) // 2 + 30)
    return content[: kept + 2].encode() if kept > 0 else content.encode()


DAMAGE = {
    "empty file": lambda _: b"",
    "truncated file": cut,
    "wrong encoding: Latin-1": lambda content: content.encode("latin-1"),
    "wrong encoding: twice": lambda content: content.encode().decode("latin-1").encode(),
    "wrong encoding: lost": lambda content: content.encode("ascii", "replace"),
}


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_run_has_one_finding(folder, format, damage):
    text = folder("text", format(TEXTS, None))
    run = zipped(folder("run", format(TEXTS, "LOC"), DAMAGE[damage]))
    [verdict] = normalizer.validate(run, against=text).submissions
    assert (verdict.errors, verdict.warnings, verdict.cause) == (1, 0, damage.partition(":")[0])


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(
    ("texts", "label", "cause"),
    [
        (TEXTS, None, "untouched test text"),
        (OTHERS, "LOC", "another test set"),
        ({f"run_{id}": text for id, text in TEXTS.items()}, "LOC", "wrong ids"),
        ({id: TEXTS[id] for id in ("d1", "d7")}, "LOC", "6 documents missing"),
        (TEXTS | OTHERS, "LOC", "6 extra documents"),
    ],
)
def test_a_mistaken_run_has_one_finding(folder, format, texts, label, cause):
    text = folder("text", format(TEXTS, None))
    [verdict] = normalizer.validate(folder("run", format(texts, label)), against=text).submissions
    assert (verdict.accepted, verdict.errors, verdict.cause) == (False, 1, cause)


def test_a_dropped_record_puts_the_rest_out_of_step(write):
    lines = [json.dumps({"text": text, "label": [[0, 4, "a"]]}) + "\n" for text in TEXTS.values()]
    run = write("run.jsonl", "".join([lines[0], *lines[2:]]))
    result = normalizer.validate(run, against=write("text.jsonl", "".join(lines)))
    assert codes(result) == ["wrong-documents", "missing-document"]
    assert (result.findings[0].place.line, len(result.findings[0].effects)) == (2, 6)


def test_a_wrong_label_is_one_finding_with_all_its_places(annonorm, folder):
    run = folder("run", {f"{n}.xml": xml("<p><cit>EP 1</cit></p>", "patent") for n in range(6)})
    [finding] = normalizer.validate(run).findings
    assert finding.code == "unknown-label" and len(finding.repeats) == 6
    assert {own.code for own in finding.effects} == {"unknown-label", "schema-violation"}
    assert annonorm("validate", run, "--all").out.count("error[unknown-label]") == 7
    assert annonorm("validate", run, "--format", "github").out.count("::error ") == 6


def test_a_label_that_the_reference_never_uses(folder):
    reference = folder("reference", as_jsonl(TEXTS, "LOC"))
    result = normalizer.validate(folder("run", as_jsonl(TEXTS, "CITY")), against=reference)
    [verdict] = result.submissions
    assert (verdict.accepted, verdict.warnings, verdict.cause) == (True, 1, "foreign label")


def test_an_independent_fault_stands_beside_a_cause(folder):
    text = folder("text", as_xml(TEXTS, None))
    files = as_xml(TEXTS | {"d2": TEXTS["d2"].replace("plus", "moins")}, "LOC")
    garbled = folder("garbled", files, DAMAGE["wrong encoding: twice"])
    assert codes(normalizer.validate(garbled, against=text)) == ["wrong-encoding", "changed-text"]
    files["d0.xml"] = files["d0.xml"].replace("has", "R&D")
    shortened = folder("cut", {"d0.xml": files["d0.xml"]}, lambda content: content[:-12].encode())
    assert codes(normalizer.validate(shortened, against=text)) == [
        *["missing-document", "truncated-file", "raw-ampersand"]
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.xml", '<?xml version="1.0"?><doc><a>x</a><doc>'),
        ("a.xml", '<?xml version="1.0"?><doc><a>x</a></dco>'),
        ("a.jsonl", '{"text": "x", "label": []}\n{"text": x}'),
    ],
)
def test_no_cut_is_guessed(write, name, content):
    result = normalizer.validate(write(name, content))
    assert not result.ok and "truncated-file" not in codes(result)


def test_causes_can_be_selected_and_ignored(folder):
    options = {"against": folder("text", as_xml(TEXTS, None))}
    run = folder("run", as_xml(TEXTS, "LOC"), cut)
    assert codes(normalizer.validate(run, select=CAUSES, **options)) == ["truncated-file"]
    assert codes(normalizer.validate(run, ignore=CAUSES, **options)) == ["unclosed-element"] * 8


SCRAPS = st.sampled_from(["", "?", "Ã©", "<", "\n", "x", '"'])
DAMAGES = st.lists(
    st.tuples(st.floats(0, 1), st.sampled_from([0, 3, 90, 9999]), SCRAPS), max_size=3
)


@given(st.sampled_from(FORMATS), DAMAGES)
def test_naming_causes_loses_no_finding(folder, format, damage):
    text = folder(f"{format.__name__}-text", format(TEXTS, None))
    files = format(TEXTS, "LOC")
    run = folder(format.__name__, files, lambda content: with_damage(content, damage).encode())
    named = normalizer.validate(run, against=text)
    plain = normalizer.validate(run, against=text, ignore=CAUSES)
    assert named.ok == plain.ok
    assert sorted(map(str, unfolded(named.findings))) == sorted(map(str, unfolded(plain.findings)))


@pytest.fixture
def entries(folder, write):
    folder("text", as_xml(TEXTS, None))
    zipfile.ZipFile("hollow.zip", "w").close()
    good = zipped(folder("good", as_xml(TEXTS, "LOC")))
    short = zipped(folder("short", as_xml(TEXTS, "LOC"), cut))
    return [short, write("broken.zip", "PK").name, good, "hollow.zip"]


def test_each_entrant_has_a_verdict(annonorm, entries):
    result = normalizer.validate(*entries, against="text")
    assert [astuple(own)[1:6] for own in result.submissions] == [
        ("short.zip", False, 1, 0, "truncated file"),
        ("broken.zip", False, 1, 0, "unreadable submission"),
        ("good.zip", True, 0, 0, ""),
        ("hollow.zip", False, 1, 0, "unreadable submission"),
    ]
    assert [own.submission for own in result.findings] == ["short.zip", "broken.zip", "hollow.zip"]
    outcome = annonorm("validate", *entries, "--against", "text")
    rows = [line.split() for line in outcome.out.splitlines()]
    assert outcome.status == 1 and ["good.zip", "accepted", "0", "0"] in rows
    assert annonorm.json("validate", *entries)["submissions"][2]["accepted"]
    assert annonorm("validate", *entries, "absent.zip", "--against", "text").status == 2
    assert not normalizer.validate("broken.zip", against="text", select=["mid-word"]).ok


def test_opened_inputs_are_taken(entries):
    reader = ValidationSettings().reader
    run, text = reader.open("good.zip", ""), reader.open("text", "")
    assert normalizer.validate(run, against=text).ok


def test_one_corpus_gets_no_table(annonorm, entries):
    loose = sorted(Path("good").iterdir())
    for arguments in (["good.zip", "--against", "text"], loose, [*loose, "--against", "text"]):
        outcome = annonorm("validate", *arguments)
        assert outcome.status == 0 and "Verdict" not in outcome.out


def test_whole_runs_in_single_files_are_told_apart(folder):
    text = folder("text", as_jsonl(TEXTS, None))
    runs = [folder(f"in/{team}", as_jsonl(TEXTS, "LOC")) + "/all.jsonl" for team in "ab"]
    result = normalizer.validate(*runs, against=text, reports="out")
    assert [(own.name, own.accepted, own.report) for own in result.submissions] == [
        ("a/all.jsonl", True, "out/a_all.jsonl.txt"),
        ("b/all.jsonl", True, "out/b_all.jsonl.txt"),
    ]


def test_a_report_names_nobody_else_and_no_folder(entries, tmp_path):
    paths = [tmp_path / name for name in entries]
    result = normalizer.validate(*paths, against=tmp_path / "text", reports="out")
    for verdict in result.submissions:
        report = Path(verdict.report).read_text()
        assert [name for name in entries if name in report] == [verdict.name]
        assert tmp_path.name not in report and "text/" not in report
    assert Path("out/good.zip.txt").read_text() == (
        "Validation report for good.zip\n\n"
        "Accepted.\n0 errors, 0 warnings in 8 files, 8 documents, 8 entities.\n"
    )
    assert "  short.zip/d7.xml\n" in Path("out/short.zip.txt").read_text()


@pytest.mark.parametrize("format", FORMATS)
def test_a_report_is_the_same_whatever_the_reference_marks(folder, format):
    texts = {id: text.replace("jours", "nuits") for id, text in TEXTS.items() if id != "d3"}
    run = folder("run", format(texts | {"d5": TEXTS["d5"]}, "PLACES"))
    reports = set()
    for label in (None, "PLACE", "SECRET"):
        reference = folder(f"reference-{label}", format(TEXTS, label))
        normalizer.validate(run, against=reference, reports="out")
        reports.add(Path("out/run.txt").read_text())
    assert len(reports) == 1


def test_reports_are_written_all_or_none(annonorm, entries, write, tmp_path):
    notes = write("out/hollow.zip.txt", "My notes")
    outcome = annonorm("validate", *entries, "--reports", "out")
    assert outcome.status == 2 and "is in the way" in outcome.err
    assert files_in(tmp_path / "out") == {Path(notes.name): b"My notes"}
    assert annonorm("validate", "good", "--reports", "good/out").status == 2


def test_score_and_json_name_the_cause_too(annonorm, folder):
    reference = folder("reference", as_xml(TEXTS, "LOC"))
    run = folder("run", as_xml(TEXTS, "LOC"), cut)
    [failure] = annonorm.json("score", reference, reference, run)["failures"]
    [finding] = failure["findings"]
    assert failure["message"].startswith("run was not scored. The file stops short of its end.")
    assert (finding["code"], len(finding["effects"])) == ("truncated-file", 8)
