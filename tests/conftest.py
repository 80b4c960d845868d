import json
import os
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from normalizer.cli import main
from normalizer.model import thresholds
from normalizer.tasks.datafiles import validator

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "corpora_samples"

# A longer search: pytest --hypothesis-profile long
_COMMON = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", max_examples=60, derandomize=True, **_COMMON)
settings.register_profile("long", max_examples=600, derandomize=False, **_COMMON)
settings.load_profile("quick")

# With these, small files take the paths of large ones.
SMALL_THRESHOLDS = {
    "BATCH_BYTES": 1,
    "UNCUT_BYTES": 1,
    "SAMPLED_BYTES": 1,
    "SCANNED_BYTES_AT_ONCE": 512,
    "PARTS_THAT_PAY": 2,
    "SPOOL_MEMORY_BYTES": 16,
    "RECORDS_IN_MEMORY": 1,
    "BLOCK_BYTES": 16,
    "LEXED_BYTES_AT_ONCE": 32,
    "RANGES_AT_ONCE": 2,
    "EDITS_AT_ONCE": 2,
    "ROWS_AT_ONCE": 2,
    "RESAMPLED_CELLS_AT_ONCE": 64,
    "LARGE_XML_BYTES": 1,
    "PARSED_BYTES_AT_ONCE": 16,
    "WIDE_ELEMENT_CHILDREN": 2,
    "CHILDREN_IN_GROUP": 2,
}


def pytest_addoption(parser):
    parser.addoption("--small-thresholds", action="store_true", help="shrink every size threshold")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--small-thresholds"):
        items[:] = [item for item in items if not item.get_closest_marker("one_size")]


@pytest.fixture(autouse=True)
def _thresholds(request, monkeypatch):
    if request.config.getoption("--small-thresholds"):
        for name, size in SMALL_THRESHOLDS.items():
            monkeypatch.setattr(thresholds, name, size)


@pytest.fixture(autouse=True, scope="session")
def _no_outer_settings(tmp_path_factory):
    """An empty file ends the search for settings, as the empty table in pyproject.toml does."""
    (tmp_path_factory.getbasetemp() / "annonorm.toml").touch()


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


class Command:
    """The command line, run in this process."""

    def __init__(self, capsys):
        self._capsys = capsys

    def __call__(self, *arguments):
        status = main([str(argument) for argument in arguments])
        return Outcome(status, *self._capsys.readouterr())

    def json(self, command, *arguments):
        """The JSON output, which must follow the published schema."""
        outcome = self(command, *arguments, "--format", "json")
        assert outcome.out, outcome.err
        value, schema = json.loads(outcome.out), validator("output")
        definition = "rule_tests" if "--test" in arguments else command
        own = {"$defs": schema.schema["$defs"], "$ref": f"#/$defs/{definition}"}
        schema.evolve(schema=own).validate(value)
        return value

    def counts(self, *arguments):
        """The first system's counts that are not zero."""
        counts = self.json("score", *arguments)["systems"][0]["counts"]
        return {key: count for key, count in counts.items() if count and key not in "RH"}

    def findings(self, *arguments):
        """Each finding's code and place. Many a small example has no entity, which is left out."""
        found = self.json("validate", *arguments)["findings"]
        found = [finding for finding in found if finding["code"] != "no-entities"]
        return [(finding["code"], finding["line"], finding["column"]) for finding in found]


@pytest.fixture
def annonorm(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    return Command(capsys)


@pytest.fixture
def write(tmp_path):
    def write(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write


@pytest.fixture
def normalized(annonorm, write):
    """A file's content after `normalize --in-place`, which a second run must leave as it is."""

    def normalized(name, content, *options):
        path = write(name, content)
        outcome = annonorm("normalize", path, "--in-place", *options)
        assert outcome.status == 0, outcome
        assert annonorm("normalize", path, "--check", *options).status == 0
        return path.read_bytes().decode()

    return normalized


@pytest.fixture(scope="session")
def shared():
    if "ANNONORM_SHARED" not in os.environ:
        pytest.skip("set ANNONORM_SHARED to the folder that holds the real corpora and cases")
    return Path(os.environ["ANNONORM_SHARED"])


@pytest.fixture(scope="session")
def corpora(shared):
    return shared / "corpora"


def xml(body, root="p"):
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<{root}>{body}</{root}>\n'


def files_in(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def with_damage(content, damage):
    """Each damage is a place as a share of the text, how much to cut, and what to put there."""
    for where, size, scrap in damage:
        at = int(where * len(content))
        content = content[:at] + scrap + content[at + size :]
    return content


def unfolded(findings):
    """The findings, with each cause's effects in its place."""
    return [own for finding in findings for own in finding.effects or [finding]]


def span_lists(last_start, longest, most):
    """A strategy for spans with two labels, which lie so close that many overlap."""
    span = st.builds(
        lambda start, size, label: (start, start + size, label),
        st.integers(0, last_start),
        st.integers(1, longest),
        st.sampled_from("ab"),
    )
    return st.lists(span, max_size=most)
