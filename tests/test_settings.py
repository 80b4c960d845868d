"""Settings files, and options as the API takes them."""

import json
import re
import subprocess
import sys
import zipfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT, SAMPLES, files_in

import normalizer
from normalizer.cli.commands import COMMANDS, command_named
from normalizer.jobs.audit import command as audit_command
from normalizer.jobs.audit.job import AuditSettings
from normalizer.jobs.combine.job import CombinationSettings
from normalizer.jobs.impact.job import ImpactSettings
from normalizer.settings import Flag, Scope, Takes, option

TEXT = "In <loc>Oslo,</loc> <pers>An</pers>a met <org>IBM</org>."
TRIM = "version = 1\n[[rule]]\nid='comma'\nwhy='x'\naction='trim'\nedge='end'\npattern=','"
MANUAL = (ROOT / "docs" / "settings.md").read_text("utf-8")


@pytest.fixture(autouse=True)
def _repository(write, tmp_path, monkeypatch):
    for folder in ("gold", "run"):
        write(f"{folder}/a.txt", TEXT)
    write("comma.toml", TRIM)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def entities(annonorm):
    return lambda *arguments: annonorm.json("validate", *arguments)["entities"]


@pytest.fixture
def scored(annonorm):
    return lambda *arguments: annonorm.json("score", *arguments)["systems"][0]["counts"]["R"]


def test_a_note_names_the_file_and_leaves_the_result_parseable(annonorm, write, monkeypatch):
    write("annonorm.toml", "labels = ['loc']\nmeasures = 'all'\n[validate]\nignore = 'mid-word'")
    monkeypatch.chdir("gold")
    outcome = annonorm("validate", ".", "--format", "json")
    assert outcome.err == "note: Settings from ../annonorm.toml: labels, ignore.\n"
    assert json.loads(outcome.out)["entities"] == 1


def test_the_nearest_file_wins_and_files_are_not_merged(entities, write, monkeypatch):
    write("annonorm.toml", "labels = ['loc']")
    write("sub/pyproject.toml", "[project]\ndependencies = ['annonorm']")
    monkeypatch.chdir("sub")
    assert entities("../gold") == 1
    write("sub/pyproject.toml", "[tool.annonorm.validate]\nlabels = ['loc', 'org']")
    assert entities("../gold") == 2
    write("sub/annonorm.toml", "")
    assert entities("../gold") == 3
    assert entities("../gold", "--config", "pyproject.toml") == 2
    assert entities("../gold", "--config", "../annonorm.toml") == 1


def test_another_tools_broken_file_is_no_matter(entities, write):
    write("pyproject.toml", "[tool")
    assert entities("gold") == 3


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it(entities, write, encoding):
    write("pyproject.toml", "[tool.annonorm]\r\nlabels = 'loc,org'", encoding)
    assert entities("gold") == 2


def test_paths_start_from_the_file(annonorm, write, monkeypatch):
    write("conf/mine.toml", "rules = ['none', '../comma.toml']")
    write("conf/local.toml", "rules = './gene'")
    write("conf/gene", TRIM)
    monkeypatch.chdir("run")
    for name in ("mine", "local"):
        result = annonorm.json("normalize", ".", "--check", "--config", f"../conf/{name}.toml")
        assert result["by_rule"] == {"comma": 1}


def test_flags_replace_and_undo_keys(annonorm, entities, write):
    write("annonorm.toml", "labels = ['loc', 'pers']\n[validate]\nstrict = true")
    assert entities("gold") == 2
    assert entities("gold", "--labels", "org") == 1
    assert entities("gold", "--no-labels") == entities("gold", "--isolated") == 3
    assert annonorm("validate", "gold").status == 1
    assert annonorm("validate", "gold", "--no-strict").status == 0


def test_flags_win_over_related_keys(annonorm, write):
    write("annonorm.toml", "rules = 'comma.toml'\ndisable = ['comma']\nignore = ['mid-word']")

    def changed(*flags):
        return annonorm.json("normalize", "gold", "--check", *flags)["changed_entities"]

    assert (changed(), changed("--enable", "comma"), changed("--rules", "none")) == (0, 1, 0)
    assert annonorm.findings("gold") == []
    assert [code for code, *_ in annonorm.findings("gold", "--select", "mid-word")] == ["mid-word"]


def test_shared_rules_reach_only_the_commands_that_apply_rules(annonorm, write):
    write("annonorm.toml", "rules = 'comma.toml'")
    assert annonorm("score", "gold", "run").err == ""
    assert annonorm("combine", "gold", "run", "-o", "plain").status == 0
    assert Path("plain/a.txt").read_text() == TEXT
    write("annonorm.toml", "rules = 'none'\n[combine]\nrules = 'comma.toml'")
    assert annonorm("combine", "gold", "run", "-o", "ruled").status == 0
    assert Path("ruled/a.txt").read_text() == TEXT.replace(",</loc>", "</loc>,")


def test_a_shared_key_means_the_same_to_all_commands():
    flags = {}
    for name in COMMANDS:
        for key, declared in command_named(name).shared.items():
            assert flags.setdefault(key, declared.flag) == declared.flag, key


@pytest.mark.parametrize(
    ("table", "line"),
    [
        ("normalize", "output = 'out'"),
        ("normalize", "log = 'log.jsonl'"),
        ("normalize", "in-place = true"),
        ("score", "report = 'r.html'"),
        ("convert", "allow-loss = true"),
        ("tag", "save = 'm'"),
        ("tag", "with = 'os:getcwd'"),
    ],
)
def test_a_file_never_writes_or_runs(annonorm, write, tmp_path, table, line):
    key = line.split()[0]
    for content, place in ((line, key), (f"[{table}]\n{line}", f"{table}.{key}")):
        write("annonorm.toml", content)
        before = files_in(tmp_path)
        outcome = annonorm("normalize", "gold", "--check")
        assert (outcome.status, files_in(tmp_path)) == (2, before)
        assert outcome.err.startswith(f"error: annonorm.toml: key '{place}': give it on the comm")


@dataclass(frozen=True, kw_only=True)
class Extended(AuditSettings):
    depth: int = option(1, Flag("how far to look", "N", parse=int, scope=Scope.COMMAND))
    erase: bool = option(False, Flag("remove the inputs", takes=Takes.NOTHING))


def test_a_new_option_is_a_key_only_if_it_says_so(annonorm, write, monkeypatch):
    calls = []
    command = replace(audit_command.COMMAND, settings=Extended, run=calls.append)
    monkeypatch.setattr(audit_command, "COMMAND", command)
    write("annonorm.toml", "[audit]\ndepth = 2")
    annonorm("audit", "gold")
    write("annonorm.toml", "[audit]\nerase = true")
    assert annonorm("audit", "gold").status == 2
    assert [call.options for call in calls] == [{"depth": 2}]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("ruls = 'x'", "unknown key 'ruls'. Did you mean 'rules'?"),
        ("[scores]", "unknown key 'scores'. Did you mean 'score'?"),
        ("[score]\nalign = 'no'", "key 'score.align': 'no' is not of type 'boolean'"),
        ("[rules]", "key 'rules': {} is not of type 'array', 'string'"),
        ("top = 3", "key 'top': put it in the table of its command: [audit]."),
        ("task = 'patnt'", "key 'task': There is no file patnt. Did you mean 'patent'?"),
        ("task = '-'", "key 'task': There is no file -."),
        ("jobs = 0", "key 'jobs': --jobs must be at least 1."),
        ("map = 'PER'", "key 'map': 'PER' is no pair. Write OLD=NEW, as in PER=pers,LOC=loc."),
        ("version = 0", "key 'version': 1 was expected"),
        (
            "version = 2\nnovelty = 1",
            "these settings are of version 2, and this annonorm reads version 1. Upgrade annonorm.",
        ),
        ("task = x", "cannot read these settings: Invalid value (at line 1, column 8)"),
    ],
)
def test_a_faulty_file_is_refused(annonorm, write, content, message):
    write("annonorm.toml", content)
    assert annonorm("validate", "gold") == (2, "", f"error: annonorm.toml: {message}\n")
    assert annonorm("validate", "gold", "--isolated").status == 0


def test_a_named_file_must_hold_settings(annonorm, write):
    write("pyproject.toml", "[project]")
    assert "no table [tool.annonorm]" in annonorm("audit", "gold", "--config", "pyproject.toml").err
    assert "x.toml does not exist" in annonorm("audit", "gold", "--config", "x.toml").err


@pytest.mark.parametrize(
    "arguments",
    [
        "score ../gold .",
        "score ../gold/a.txt a.txt",
        "score ../gold ../gold ../link",
        "impact ../gold ../run",
        "diff ../gold .",
        "combine . ../gold -o ../merged",
        "validate . --against ../gold",
        "validate a.txt --against ../gold",
    ],
)
def test_a_file_in_a_submission_is_not_opened(annonorm, write, monkeypatch, arguments):
    write("annonorm.toml", "labels = ['loc']")
    write("run/annonorm.toml", "not even TOML")
    Path("link").symlink_to("run")
    monkeypatch.chdir("run")
    outcome = annonorm(*arguments.split())
    assert outcome.status == 0
    assert outcome.err.splitlines()[:2] == [
        "note: annonorm.toml is not read, as it lies in a submission.",
        "note: Settings from ../annonorm.toml: labels.",
    ]


def test_below_a_submission_and_beside_one(scored, write, monkeypatch):
    write("run/annonorm.toml", "labels = ['loc']")
    write("run/b.log", "")
    write("run/deep/annonorm.toml", "labels = ['loc']")
    with zipfile.ZipFile("run/deep/run.zip", "w") as archive:
        archive.writestr("a.txt", TEXT)
        archive.writestr("annonorm.toml", "labels = ['loc', 'org']")
    assert scored("gold", "run") == scored("gold", "run/deep/run.zip") == 3
    monkeypatch.chdir("run/deep")
    assert scored("../../gold", "..") == 3
    assert scored("../../gold", "run.zip") == 1
    monkeypatch.chdir("..")
    assert scored("a.txt", "a.txt") == 1


def test_a_settings_file_is_no_corpus_file(annonorm, write, monkeypatch):
    write("gold/annonorm.toml", "labels = ['loc'] # <loc>Rome</loc>")
    write("gold/pyproject.toml", "# <loc>Rome</loc>")
    monkeypatch.chdir("gold")
    result = annonorm.json("validate", ".")
    assert (result["files"], result["entities"]) == (1, 1)
    assert "annonorm.toml is no corpus file" in annonorm("validate", "a.txt", "annonorm.toml").err


def test_the_api_reads_no_file(write):
    write("annonorm.toml", "labels = ['loc']")
    assert normalizer.validate("gold").entities == 3


def test_only_settings_cost_the_schema_and_no_other_command(write):
    script = (
        "import sys; from normalizer.cli import main; main(['validate', 'gold']); "
        "print([name in sys.modules for name in ('jsonschema', 'normalizer.jobs.score.job')])"
    )

    def imported():
        done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
        return done.stdout.splitlines()[-1]

    assert imported() == "[False, False]"
    write("annonorm.toml", "labels = ['loc']")
    assert imported() == "[True, False]"


def test_the_entry_point_sets_the_process_up_before_numpy_is_loaded():
    script = "import sys, normalizer.cli; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_the_manual_lists_the_keys_that_a_file_may_set():
    commands = list(map(command_named, COMMANDS))
    shared = {key for command in commands for key in command.shared}
    settable = {key for command in commands for key in command.settable}
    rows = re.findall(r"^\| (?:At the top|Only in a table).*", MANUAL, re.MULTILINE)
    assert [set(re.findall("`(.+?)`", row)) for row in rows] == [shared, settable - shared]


def test_the_example_in_the_manual(annonorm, write):
    example, note = re.findall(r"```\w+\n(.*?)```", MANUAL, re.DOTALL)
    write("annonorm.toml", example)
    assert annonorm("validate", SAMPLES / "patent" / "reference").err.startswith(note)


@pytest.mark.parametrize(
    ("keyword", "given", "kept"),
    [
        ("measures", "ser, strict", ("ser", "strict")),
        ("measures", "all", ("all",)),
        ("labels", "a,b", ("a", "b")),
        ("labels", ["a,b"], ("a,b",)),
        ("labels", np.array(["a"]), ("a",)),
        ("label_map", "PER=pers,LOC=loc", {"PER": "pers", "LOC": "loc"}),
        ("label_map", ["PER=pers", "LOC=loc"], {"PER": "pers", "LOC": "loc"}),
        ("label_map", {"a,b": "c=d"}, {"a,b": "c=d"}),
        ("label_map", [("a", "b")], {"a": "b"}),
        ("samples", "200", 200),
        ("seed", np.int64(3), 3),
        ("align", np.True_, True),
        ("column", -1, -1),
        ("rules", "patent", "patent"),
    ],
)
def test_the_api_takes_what_the_command_line_does(keyword, given, kept):
    settings = ImpactSettings(**{keyword: given})
    assert getattr(settings, keyword) == getattr(replace(settings), keyword) == kept


def test_strings_give_the_result_of_the_flags(annonorm):
    flags = ["--measures", "ser,strict", "--map", "pers=who,org=who", "--labels", "who,loc"]
    options = {"measures": "ser,strict", "label_map": "pers=who,org=who", "labels": "who,loc"}
    result = normalizer.score("gold", "run", **options)
    assert result.signature == annonorm.json("score", "gold", "run", *flags)["signature"]
    assert list(result.systems[0].by_label) == ["loc", "who"]
    assert CombinationSettings(weights_from="gold").weights_from == ("gold",)
    rules = normalizer.load_rules(enable="brackets,quotes").rules
    assert [rule.id for rule in rules] == ["brackets", "quotes"]


@pytest.mark.parametrize(
    ("keyword", "given", "wanted"),
    [
        ("align", "false", "True or False"),
        ("labels", 3, "a list of strings"),
        ("labels", ["a", 3], "a list of strings"),
        ("label_map", {1: "a"}, "a dictionary of strings"),
        ("label_map", 3, "a dictionary of strings"),
        ("samples", 200.5, "a whole number"),
        ("jobs", True, "a whole number"),
        ("task", ["gene"], "a name or a path"),
        ("rules", 3, "a name or a path"),
        ("encoding", 8, "a string"),
        ("costs", 0.5, "a string"),
    ],
)
def test_a_wrong_type_names_its_option(keyword, given, wanted):
    with pytest.raises(TypeError, match=f"The option '{keyword}' takes {wanted}"):
        normalizer.impact("gold", "run", **{keyword: given})
