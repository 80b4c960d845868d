"""`validate` and `normalize` as checks in CI."""

import gzip
import json
import re
import shutil

import pytest
from conftest import xml
from hypothesis import given
from hypothesis import strategies as st

import normalizer
from normalizer.views.github import Annotation, workflow_command

SPACED = xml("<loc>Oslo </loc>is cold")
COMMAND = re.compile(r"::(error|warning|notice) ([^:]*)::(.*)")


@pytest.fixture(autouse=True)
def _in_the_repository(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def unescaped(text, characters):
    for character in characters + "%":
        text = text.replace(f"%{ord(character):02X}", character)
    return text


def parsed(line):
    """A command's level, properties and message, as GitHub's runner reads them."""
    level, listed, message = COMMAND.fullmatch(line).groups()
    pairs = (own.split("=", 1) for own in listed.split(","))
    properties = {key: unescaped(value, "\r\n:,") for key, value in pairs}
    return level, properties, unescaped(message, "\r\n")


def annotations(outcome):
    assert not outcome.err
    return [parsed(line) for line in outcome.out.splitlines() if line.startswith("::")]


def test_strict_fails_on_a_warning(annonorm, write):
    path = write("a.xml", SPACED)
    assert annonorm("validate", path).status == 0
    assert annonorm("validate", path, "--strict").status == 1
    assert annonorm("validate", path, "--strict", "--ignore", "edge-whitespace").status == 0
    assert normalizer.validate(path).ok and not normalizer.validate(path, strict=True).ok


def test_strict_writes_nothing_past_a_stale_decision(annonorm, write, tmp_path):
    path = write("a.xml", SPACED)
    annonorm("normalize", path, "--log", "log.jsonl")
    refusal = json.loads((tmp_path / "log.jsonl").read_text()) | {"decision": "refuse"}
    deciding = "--decisions", write("decisions.jsonl", json.dumps(refusal))
    assert annonorm("normalize", path, "--in-place", "--strict", *deciding).status == 0

    edited = xml("Now <loc>Bergen </loc>is wet")
    write("a.xml", edited)
    before = set(tmp_path.iterdir())
    for output in (["--in-place"], ["-o", "out.xml", "--log", "new.jsonl", "--report", "r.html"]):
        outcome = annonorm("normalize", path, *output, "--strict", *deciding)
        assert outcome.status == 1 and "Nothing was written" in outcome.err
        assert "stale-decision" in outcome.out and "Would change 1 of 1 span" in outcome.out
        assert path.read_text() == edited and set(tmp_path.iterdir()) == before
    assert annonorm("normalize", path, "--in-place", *deciding).status == 0
    assert path.read_text() != edited


def test_check_names_the_files_that_it_would_change(annonorm, write):
    write("corpus/a.xml", SPACED)
    write("corpus/b.xml", xml("<loc>Oslo</loc>"))
    shown = annonorm("normalize", "corpus", "--check").out
    assert "Would change corpus/a.xml\n" in shown and "b.xml" not in shown


def test_a_finding_is_an_annotation_at_its_place(annonorm, write):
    outcome = annonorm("validate", write("corpus/a.xml", SPACED), "--format", "github")
    [(level, properties, message)] = annotations(outcome)
    assert (outcome.status, level) == (0, "warning")
    place = {"file": "corpus/a.xml", "line": "2", "col": "4"}
    assert properties == {"title": "annonorm (edge-whitespace)", **place}
    assert "The span ends with whitespace.\n  | <p><loc>Oslo </loc>" in message
    assert outcome.out.endswith("\n0 errors, 1 warning in 1 file, 1 document, 1 entity.\n")


@pytest.mark.parametrize(("flag", "level"), [("--check", "error"), ("--diff", "notice")])
def test_a_change_is_an_annotation(annonorm, write, flag, level):
    outcome = annonorm("normalize", write("a.xml", SPACED), flag, "--format", "github")
    [(shown_level, properties, message)] = annotations(outcome)
    assert (shown_level, properties["file"], properties["line"]) == (level, "a.xml", "2")
    assert "+ ⟦Oslo⟧ is cold" in message and outcome.status == (flag == "--check")


def test_a_packed_file_is_annotated_as_a_whole(annonorm, write):
    shutil.make_archive("run", "zip", write("run/a.xml", SPACED).parent)
    write("b.xml.gz", gzip.compress(SPACED.encode()))
    for name, place in [("run.zip", "run.zip/a.xml:2:4"), ("b.xml.gz", "b.xml.gz:2:4")]:
        [(_, properties, message)] = annotations(annonorm("validate", name, "--format", "github"))
        assert properties == {"title": "annonorm (edge-whitespace)", "file": name}
        assert message.startswith(place)


@pytest.mark.parametrize("command", [["validate"], ["normalize", "--check"]])
def test_names_and_text_form_no_command(annonorm, write, command):
    name = "::notice::a,line=9%0A\n::notice::b.xml"
    write(name, xml("<loc>##[group]x\n::notice::y </loc>"))
    outcome = annonorm(*command, name, "--format", "github")
    assert len(outcome.out.splitlines()) == 2
    assert annotations(outcome)[0][1]["file"] == name
    failed = annonorm(*command, "##[group]absent", "--format", "github")
    assert failed.status == 2
    assert annotations(failed) == [
        ("error", {"title": "annonorm"}, "##[group]absent does not exist.")
    ]


@given(st.lists(st.sampled_from(["%", "0A", "25", "\n", "\r", ":", "::", ",", "=", "x"])))
def test_any_title_comes_back_from_one_line(pieces):
    text = "".join(pieces)
    [line] = workflow_command(Annotation("error", [[text]], text)).splitlines()
    assert parsed(line)[1] == {"title": text}
