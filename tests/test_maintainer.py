"""The maintainer's recipe and the pre-commit hooks, as they are written."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
import yaml
from conftest import ROOT, SAMPLES

RECIPE = (ROOT / "docs" / "recipes" / "maintainer.md").read_text("utf-8")
HOOKS = {hook["id"]: hook for hook in yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())}


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", RECIPE, re.DOTALL | re.MULTILINE)


@pytest.fixture
def statuses(annonorm, write, tmp_path, monkeypatch):
    shutil.copytree(SAMPLES, tmp_path / "corpora_samples")
    write("annonorm.toml", *blocks("toml"))
    monkeypatch.chdir(tmp_path)
    return lambda lines: [annonorm(*shlex.split(line)[1:]).status for line in lines]


def test_the_recipe_runs(statuses):
    config, workflow = map(yaml.safe_load, blocks("yaml"))
    used = config["repos"][0]["hooks"]
    hooks = [" ".join([HOOKS[hook["id"]]["entry"], *hook["args"]]) for hook in used]
    steps = [step.get("run", "") for step in workflow["jobs"]["corpus"]["steps"]]
    checks = [step for step in steps if step.startswith("annonorm")]

    assert statuses(checks) == [1, 1]
    assert statuses(blocks("sh")[0].splitlines()) == [0, 0, 0]
    assert statuses(checks) == [0, 0]

    path = Path("corpora_samples/patent/reference/antenna.xml")
    clean = path.read_bytes()
    path.write_bytes(clean.replace(b"1998)</nplcit>", b"1998</nplcit>)"))
    assert statuses(checks) == [1, 1]
    assert statuses(hooks) == [0, 0]
    assert path.read_bytes() == clean


def test_each_hook_reads_the_whole_corpus(statuses):
    assert re.findall(r"^\| `(.+?)`", RECIPE, re.MULTILINE) == list(HOOKS)
    assert all(hook["always_run"] and not hook["pass_filenames"] for hook in HOOKS.values())
    check = HOOKS["annonorm-normalize-check"]["entry"] + " corpora_samples/patent/reference"
    assert statuses([check, check]) == [1, 1]
