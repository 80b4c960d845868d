"""A job that writes, writes all or nothing, and replaces no file that the user would not expect."""

import errno
import json
import os
import random
import signal
import subprocess
import sys

import pytest
from conftest import SAMPLES, files_in

import normalizer
from normalizer.model import thresholds

OLD = "<a>x,</a>"
NEW = "<a>x</a>,"
FIGHTING_RULES = """version = 1
[[rule]]
id = "in"
why = "x"
action = "extend"
edge = "end"
pattern = "!"
[[rule]]
id = "out"
why = "x"
action = "trim"
edge = "end"
pattern = "[!,]"
"""


def everything_in(folder):
    """Folders too, so that a forgotten one shows."""
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def fail(number):
    raise OSError(number, os.strerror(number))


@pytest.fixture
def corpus(write, monkeypatch):
    """A folder of three files that the rules change, each a batch of its own."""
    monkeypatch.setattr(thresholds, "BATCH_BYTES", 1)
    for stem in "abc":
        path = write(f"in/{stem}.txt", OLD)
    return path.parent


def writing_commands(corpus, output):
    return [
        ["normalize", corpus, "--in-place", "--log", output.with_suffix(".jsonl")],
        ["normalize", corpus, "-o", output, "--log", output.with_suffix(".jsonl")],
        ["convert", corpus, "--to", "brat", "-o", output],
        ["combine", corpus, corpus, "-o", output],
    ]


@pytest.mark.parametrize("jobs", [1, 2])
def test_every_batch_is_written(annonorm, corpus, tmp_path, jobs):
    for command, expected in [
        (["normalize", corpus], {f"{stem}.txt": NEW for stem in "abc"}),
        (["combine", corpus, corpus], {f"{stem}.txt": OLD for stem in "abc"}),
        (["convert", corpus, "--to", "conll"], dict.fromkeys(["a.conll", "b.conll", "c.conll"])),
    ]:
        output = tmp_path / command[0]
        assert annonorm(*command, "-o", output, "--jobs", jobs).status == 0
        assert sorted(os.listdir(output)) == list(expected)
        for name, content in expected.items():
            assert content is None or (output / name).read_text() == content
    assert annonorm.counts(corpus, tmp_path / "convert") == {"C": 3}


@pytest.mark.parametrize("jobs", [1, 2])
def test_rules_that_fight_in_one_file_change_none(annonorm, corpus, write, tmp_path, jobs):
    write("in/b.txt", "<a>x!</a>")
    rules = write("fight.toml", FIGHTING_RULES)
    before = everything_in(tmp_path)
    for command in writing_commands(corpus, tmp_path / "new/out"):
        if command[0] != "convert":
            outcome = annonorm(*command, "--rules", rules, "--jobs", jobs)
            assert outcome.status == 2 and "undo each other" in outcome.err
            assert everything_in(tmp_path) == before


@pytest.mark.parametrize("jobs", [1, 2])
def test_one_read_only_file_stops_all(annonorm, corpus, tmp_path, jobs):
    (corpus / "b.txt").chmod(0o444)
    before = everything_in(tmp_path)
    outcome = annonorm("normalize", corpus, "--in-place", "--log", tmp_path / "log", "--jobs", jobs)
    assert outcome.status == 2 and "read-only" in outcome.err
    assert everything_in(tmp_path) == before


def test_a_loss_in_the_last_batch_writes_nothing(annonorm, corpus, write, tmp_path):
    write("in/c.txt", "<a><loc>x</loc> y</a>")
    assert annonorm("convert", corpus, "--to", "conll", "-o", tmp_path / "out").status == 2
    assert os.listdir(tmp_path) == ["in"]


@pytest.mark.parametrize("seed", range(12))
def test_an_interruption_at_any_batch_changes_nothing(corpus, tmp_path, seed):
    chance = random.Random(seed)
    moment = chance.randint(1, 3)

    def interrupt(done, _total):
        if done == moment:
            raise KeyboardInterrupt

    job, options = [
        (normalizer.normalize, {"in_place": True, "log": tmp_path / "log"}),
        (normalizer.normalize, {"output": tmp_path / "out"}),
        (normalizer.convert, {"output": tmp_path / "out", "to": "brat"}),
        (lambda path, **own: normalizer.combine(path, path, **own), {"output": tmp_path / "out"}),
    ][seed % 4]
    before = everything_in(tmp_path)
    with pytest.raises(KeyboardInterrupt):
        job(corpus, progress=interrupt, jobs=chance.randint(1, 2), **options)
    assert everything_in(tmp_path) == before


def run_with_signal(name, call, *arguments):
    """Run a command that is sent a signal when it makes a system call, in whichever process."""
    script = f"""
import os, signal
from normalizer.model import thresholds
thresholds.BATCH_BYTES = 1
command, original = os.getpid(), os.{call}
os.{call} = lambda *given: os.kill(command, signal.{name}) or original(*given)
signal.signal(signal.SIGINT, signal.default_int_handler)
from normalizer.cli import run
run()"""
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.one_size
@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_signal_while_drafting_leaves_no_trace(corpus, tmp_path, name, jobs):
    before = everything_in(tmp_path)
    command = writing_commands(corpus, tmp_path / "out")[0]
    done = run_with_signal(name, "fsync", *command, "--jobs", jobs)
    assert (done.returncode, done.stderr) == (128 + getattr(signal, name), "")
    assert everything_in(tmp_path) == before


@pytest.mark.one_size
def test_a_signal_does_not_cut_the_commit_short(corpus):
    done = run_with_signal("SIGINT", "replace", "normalize", corpus, "--in-place")
    assert done.returncode == 0 and "in 3 of 3 files" in done.stdout
    assert set(files_in(corpus).values()) == {NEW.encode()}


@pytest.mark.one_size
def test_a_kill_while_drafting_leaves_the_corpus_as_it_was(annonorm, corpus):
    done = run_with_signal("SIGKILL", "fsync", "normalize", corpus, "--in-place")
    assert done.returncode == -signal.SIGKILL
    assert [path.read_text() for path in corpus.glob("*.txt")] == [OLD] * 3
    assert annonorm.json("validate", corpus)["files"] == 3


@pytest.mark.parametrize("in_place", [True, False])
@pytest.mark.parametrize("renames", [0, 1, 2, 3])
def test_a_commit_that_is_cut_short_says_what_changed(
    corpus, tmp_path, monkeypatch, renames, in_place
):
    calls = iter([os.replace] * renames)
    monkeypatch.setattr(
        os, "replace", lambda *paths: (next(calls, None) or fail(errno.EIO))(*paths)
    )
    folder = corpus if in_place else tmp_path / "out"
    log = tmp_path / "log.jsonl"
    with pytest.raises(normalizer.AnnonormError) as raised:
        normalizer.normalize(
            corpus, log=log, in_place=in_place, output=None if in_place else folder
        )

    changed = sorted(path for path in folder.glob("*") if path.read_text() == NEW)
    assert len(changed) == renames
    listed = [line.strip() for line in raised.value.message.splitlines() if line.startswith("  ")]
    assert listed == list(map(str, changed))
    logged = [json.loads(line)["path"] for line in log.open()] if renames else []
    assert logged == [str(corpus / path.name) for path in changed]
    assert not list(tmp_path.rglob(".*")) and log.exists() == bool(renames)
    assert folder.exists() == (in_place or bool(renames))


def test_a_file_that_changes_meanwhile_is_not_replaced(corpus):
    def edit(done, total):
        if done == total:
            (corpus / "a.txt").write_text("<a>somebody's work,</a>")

    with pytest.raises(normalizer.AnnonormError, match="changed it meanwhile"):
        normalizer.normalize(corpus, in_place=True, progress=edit)
    assert (corpus / "b.txt").read_text() == OLD


def test_a_log_alone_changes_no_corpus_file(annonorm, corpus, tmp_path):
    assert annonorm("normalize", corpus, "--check", "--log", tmp_path / "log").status == 1
    assert len((tmp_path / "log").read_text().splitlines()) == 3
    assert set(files_in(corpus).values()) == {OLD.encode()}


def test_files_with_one_stem_stay_apart(annonorm, write, tmp_path):
    for suffix, city in [("train", "Rome"), ("testa", "Oslo"), ("testb", "Bonn")]:
        folder = write(f"in/eng.{suffix}", f"{city} B-LOC\n").parent
    for number, given in enumerate([[folder], sorted(folder.iterdir())]):
        output = tmp_path / f"out{number}"
        assert annonorm("convert", *given, "--to", "jsonl", "-o", output).status == 0
        assert sorted(os.listdir(output)) == [f"eng.{s}.jsonl" for s in ("testa", "testb", "train")]
        (system,) = annonorm.json("score", folder, output, "--by", "document")["systems"]
        assert system["ser"] == 0 and len(system["by_document"]) == 3


def test_a_run_with_one_of_such_files_pairs_with_it(annonorm, write, tmp_path):
    write("gold/eng.train", "Rome B-LOC\n")
    write("gold/eng.testa", "Oslo B-LOC\n")
    run = write("run/eng.testa", "Oslo B-LOC\n").parent
    assert annonorm.counts(tmp_path / "gold", run, "--missing", "deletions") == {"C": 1, "D": 1}


@pytest.mark.parametrize(
    ("to", "bystander", "content"),
    [
        ("brat", "a.txt", "The raw text."),
        ("brat", "a.ann", "T1\tloc 0 1\tx\n"),
        ("tagged", "a.txt", "The raw text."),
        ("xml", "a.xml", "some notes"),
        ("tagged", "a.txt", "Oslo B-LOC\n"),
    ],
)
def test_a_bystander_is_not_replaced(annonorm, write, tmp_path, to, bystander, content):
    path = write("a.conll", "Rome B-LOC\n")
    write(bystander, content)
    before = everything_in(tmp_path)
    outcome = annonorm("convert", path, "--to", to, "-o", tmp_path)
    assert outcome.status == 2 and "in the way" in " ".join(outcome.err.split())
    assert everything_in(tmp_path) == before


@pytest.mark.parametrize("to", ["brat", "tagged", "xml", "conll", "jsonl"])
def test_a_job_runs_again_onto_its_own_output(annonorm, write, tmp_path, to):
    for label, options in [("LOC", []), ("ORG", ["--strip"]), ("PER", [])]:
        path = write("in/a.conll", f"Rome B-{label}\n")
        assert annonorm("convert", path, "--to", to, "-o", f"{tmp_path}/out/", *options).status == 0
    assert normalizer.load(tmp_path / "out")[0].spans == ((0, 4, "PER"),)


def test_a_path_is_never_both_a_file_and_a_folder(annonorm, write, tmp_path):
    write("in/a.txt", OLD)
    write("in/a.jsonl/b.txt", OLD)
    outcome = annonorm("convert", tmp_path / "in", "--to", "jsonl", "-o", tmp_path / "out")
    assert "both a file and a folder" in " ".join(outcome.err.split())
    assert not (tmp_path / "out").exists()


def test_two_inputs_never_share_an_output(annonorm, write, tmp_path):
    paths = [write(f"{folder}/a.txt", OLD) for folder in ("one", "two")]
    outcome = annonorm("normalize", *paths, "-o", tmp_path / "out")
    assert outcome.status == 2 and "Several outputs" in outcome.err
    assert not (tmp_path / "out").exists()


def test_with_nothing_to_propose_only_an_untouched_proposal_is_replaced(annonorm, write, tmp_path):
    reference = SAMPLES / "gene/reference.xml"
    own = write("own.toml", FIGHTING_RULES)
    outcome = annonorm("suggest", reference, reference, "-o", own)
    assert "left as it was" in " ".join(outcome.out.split()) and own.read_text() == FIGHTING_RULES

    learnt = tmp_path / "learnt.toml"
    runs = [SAMPLES / "gene" / name for name in ("dictionary.xml", "tagger.xml")]
    annonorm("suggest", reference, *runs, "-o", learnt)
    edited = write("edited.toml", learnt.read_text().replace('why = "', 'why = "Checked. ', 1))
    for path in (learnt, edited):
        assert normalizer.load_rules(path).rules
        assert annonorm("suggest", reference, reference, "-o", path).status == 0
    assert normalizer.load_rules(edited).rules and not normalizer.load_rules(learnt).rules
