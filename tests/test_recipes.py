"""The manual's recipes, run with the wheel outside the checkout."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile

import pytest
from conftest import ROOT, SAMPLES

pytestmark = pytest.mark.one_size


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    zipfile.ZipFile(next(folder.glob("*.whl"))).extractall(folder)
    return folder


@pytest.fixture
def python(site, tmp_path):
    """Runs the interpreter on the wheel, in a folder that holds only the samples."""
    shutil.copytree(SAMPLES, tmp_path / "corpora_samples")

    def python(*arguments):
        command = [sys.executable, *arguments]
        environment = os.environ | {"PYTHONPATH": str(site)}
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    assert python("-c", "import normalizer; print(normalizer.__file__)").stdout.startswith(
        str(site)
    )
    return python


def blocks(user, language):
    recipe = (ROOT / "docs/recipes" / f"{user}.md").read_text("utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", recipe, re.DOTALL | re.MULTILINE)


def follow(user, python):
    commands = [shlex.split(line) for block in blocks(user, "sh") for line in block.splitlines()]
    return [python("-m", "normalizer", *arguments) for _, *arguments in commands]


def test_the_organiser(python, tmp_path):
    steps = follow("organiser", python)
    assert [step.returncode for step in steps] == [0, 0, 1, 0, 0, 0]
    _, _, verdicts, ranking, lenient, published = (step.stdout for step in steps)
    assert re.search(r"^tagger +accepted", verdicts, re.MULTILINE)
    assert "Not accepted: untouched test text." in (tmp_path / "reports/test-text.txt").read_text()
    assert "Rank" in ranking and "|alternatives:" in lenient
    assert "System & SER & Precision & Recall & F-measure" in published
    assert 'id="data"' in (tmp_path / "inside.html").read_text()
    assert 'id="data"' not in (tmp_path / "public.html").read_text()


def test_the_maintainer(python, tmp_path):
    (settings,) = blocks("maintainer", "toml")
    (tmp_path / "annonorm.toml").write_text(settings)
    steps = follow("maintainer", python)
    assert [step.returncode for step in steps] == [0, 0, 0]
    assert all("Settings from annonorm.toml" in step.stderr for step in steps)


def test_the_researcher(python):
    steps = follow("researcher", python)
    assert [step.returncode for step in steps] == [0, 0, 0]
    tests, breakdowns, errors = (step.stdout for step in steps)
    assert "Paired tests of Strict F1" in tests
    assert "Length" in breakdowns and "unseen" in breakdowns
    assert errors.startswith("System,Outcome,")
    (code,) = blocks("researcher", "python")
    notebook = python("-c", f"{code}\nprint(*f1.columns, len(missed))")
    assert notebook.stdout == "patterns tagger 6\n", notebook.stderr
