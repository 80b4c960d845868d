"""The manual against the product."""

import json
import re
import shlex
from dataclasses import fields
from importlib import import_module

import pytest
from conftest import ROOT, SAMPLES

import normalizer
from normalizer.cli.commands import COMMANDS
from normalizer.formats.registry import FORMATS
from normalizer.model import limits
from normalizer.model.findings import CODES
from normalizer.rules.ruleset import built_in_rules
from normalizer.running.settings import JobSettings
from normalizer.tasks.datafiles import RULE_SETS, SCHEMAS, TASKS

pytestmark = pytest.mark.one_size

API_KEYWORDS = {
    field.name
    for name in COMMANDS
    for field in fields(import_module(f"normalizer.jobs.{name}.command").COMMAND.settings)
}


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text("utf-8")


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def keys(name, *paths):
    schema = json.loads((SCHEMAS / f"{name}.schema.json").read_bytes())
    parts = [schema, *(schema[a][b] for a, b in paths)]
    return [key for part in parts for key in part["properties"]]


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    (tmp_path / "corpora_samples").symlink_to(SAMPLES)
    monkeypatch.chdir(tmp_path)


def test_the_walkthrough_runs(annonorm, checkout):
    commands = [line for block in blocks(page("walkthrough"), "sh") for line in block.splitlines()]
    assert len(commands) > 10
    for command in commands:
        _, job, *arguments = shlex.split(command)
        assert annonorm(job, *arguments).status == (1 if job == "diff" else 0), command
    assert normalizer.load_rules("out/learnt.toml").rules


def test_the_readme_shows_real_output(annonorm):
    paths = (SAMPLES / "patent" / name for name in ("reference", "tagger", "patterns"))
    shown = annonorm("impact", *paths).out.splitlines()
    (quoted,) = blocks((ROOT / "README.md").read_text("utf-8"), "text")
    assert [line for line in quoted.splitlines() if line not in (*shown, "…")] == []


def test_the_examples_work(annonorm, checkout, write):
    exec("".join(blocks(page("api"), "python")), {})
    assert (
        annonorm("rules", write("r.toml", blocks(page("rules"), "toml")[0]), "--test").status == 0
    )
    task = write("t.toml", blocks(page("tasks"), "toml")[0])
    body = '<rs type="person">Ana</rs> <rs type="ship">Ark</rs>'
    path = write("a.xml", f'<TEI xmlns="http://www.tei-c.org/ns/1.0"><p>{body}</p></TEI>')
    assert normalizer.load(path, task=task)[0].spans == ((0, 3, "persName"),)


def test_the_comparison_of_tools_runs(annonorm, corpora, write, tmp_path, monkeypatch):
    (tmp_path / "nerwip").symlink_to(corpora / "nerwip")
    stand_in = """
import re
def find(text):
    found = re.finditer("Adenauer|Paris|Catholic", text)
    labels = {"Adenauer": "PER", "Paris": "LOC", "Catholic": "MISC"}
    return [dict(entity_group=labels[own[0]], start=own.start(), end=own.end()) for own in found]
"""
    write("bert.py", stand_in)
    monkeypatch.chdir(tmp_path)
    for command in blocks(page("tagging"), "sh")[-1].splitlines():
        outcome = annonorm(*shlex.split(command)[1:])
        assert outcome.status == 0, outcome
    assert "vote: Spatial" in outcome.out and "POLITICS" in outcome.out


def test_the_example_of_the_four_offsets(write):
    text = page("architecture")
    source = re.search(r"The span in `(.+?)`", text)[1]
    reader = JobSettings().reader
    (entry,) = reader.open(write("a.xml", source), "").entries
    corpus = reader.read([entry], reader.task_of(entry))
    spans = corpus.spans
    inked = corpus.inked(spans)
    ranges = [
        corpus.origin.locate(spans.start, spans.end),
        (spans.start, spans.end),
        (inked.start, inked.end),
        corpus.document_offsets(spans),
    ]
    assert re.findall(r"\| (\d+–\d+) \|", text) == [f"{a[0]}–{b[0]}" for a, b in ranges]


def test_the_table_of_findings():
    rows = re.findall(r"^\| `(.+?)` \| (\w+) \| (.+) \|$", page("findings"), re.MULTILINE)
    assert rows == [(k, "fatal" if c.fatal else c.severity, c.meaning) for k, c in CODES.items()]
    for name, value in vars(limits).items():
        assert not name.isupper() or f"{int(value):,}" in page("findings"), name


@pytest.mark.parametrize(
    ("name", "terms"),
    [
        ("formats", list(FORMATS)),
        ("tasks", TASKS.names() + keys("task", ("properties", "markup"))),
        ("rules", RULE_SETS.names() + [rule.id for rule in built_in_rules().rules]),
        ("rules", keys("rules", ("$defs", "rule"))),
        ("api", [*normalizer.__all__, *API_KEYWORDS]),
    ],
)
def test_each_name_is_in_the_manual(name, terms):
    assert [term for term in terms if not re.search(rf"\b{term}\b", page(name))] == []


def test_each_option_is_in_the_manual_and_no_other(annonorm):
    helps = "".join(annonorm(name, "--help").out for name in COMMANDS)
    option = re.compile(r"(?<![\w-])--[a-z][a-z-]+[a-z]\b(?!-)")
    assert set(option.findall(page("commands"))) == set(option.findall(helps)) - {"--help"}
