"""The limit on spans that cover one character holds wherever a corpus is read."""

import json

import pytest

import normalizer
from normalizer import AnnonormError, Document

_TEXT = "Ada Ruiz, spoke."
_MESSAGE = "error[limit-exceeded] More than 256 spans cover the first character of this one."


def _record(depth):
    spans = [[0, 3, "loc"], *([4, 9, f"l{number}"] for number in range(depth))]
    return json.dumps({"text": _TEXT, "label": spans}) + "\n"


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("validate a.jsonl", 1),
        ("normalize a.jsonl --check", 1),
        ("audit a.jsonl", 1),
        ("score a.jsonl a.jsonl", 2),
        ("impact a.jsonl a.jsonl", 2),
        ("diff a.jsonl a.jsonl", 2),
        ("convert a.jsonl --to brat -o out", 2),
        ("combine a.jsonl a.jsonl -o out.jsonl", 2),
        ("suggest a.jsonl a.jsonl -o out.toml", 2),
        ("tag a.jsonl --folds 2 -o out.jsonl", 2),
    ],
)
def test_every_job_refuses(annonorm, write, monkeypatch, command, status):
    monkeypatch.chdir(write("a.jsonl", _record(1) + _record(257)).parent)
    done = annonorm(*command.split())
    assert done.status == status
    assert f"a.jsonl:2:55: {_MESSAGE}" in done.out + done.err


def test_the_limit_itself_is_allowed(write):
    assert normalizer.validate(write("a.jsonl", _record(256))).ok


def test_a_long_span_over_many_is_no_stack():
    spans = [(0, 1_000, "a"), *((at, at + 1, "b") for at in range(1_000))]
    assert normalizer.score_spans([spans], [spans]).counts.C == 1_001


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.pubtator", f"1|t|{_TEXT}\n1|a|Yes.\n" + "1\t0\t3\tAda\tpers\n" * 300),
        ("a.stm", "r 1 s 0.0 1.0 <o> " + "[pers " * 300 + "Ada" + " ]" * 300 + "\n"),
        ("a.txt", "<pers>" * 300 + "Ada" + "</pers>" * 300),
    ],
    ids=["pubtator", "stm", "tagged"],
)
def test_a_stack_is_one_finding(write, name, content):
    findings = normalizer.validate(write(name, content)).findings
    assert [finding.code for finding in findings] == ["limit-exceeded"]


def test_the_file_is_copied_as_it_is(write, tmp_path):
    path = write("a.jsonl", _record(1) + _record(257))
    normalizer.normalize(path, output=tmp_path / "out.jsonl")
    assert (tmp_path / "out.jsonl").read_bytes() == path.read_bytes()


@pytest.mark.parametrize(
    "job",
    [
        normalizer.load,
        normalizer.normalize,
        normalizer.audit,
        lambda document: normalizer.score(document, document),
        lambda document: normalizer.score_spans([document.spans], [[]]),
    ],
)
def test_documents_in_memory_are_refused(job):
    with pytest.raises(AnnonormError) as refusal:
        job(Document("d", _TEXT, [(4, 9, "pers")] * 257))
    assert [finding.code for finding in refusal.value.findings] == ["limit-exceeded"]
