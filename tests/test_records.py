"""Results as records and as CSV, at a prompt and in a notebook."""

import io

import pandas
import pytest
from conftest import SAMPLES, xml
from lxml import html

import normalizer
from normalizer import AnnonormError, Document

REFERENCE, *RUNS = (SAMPLES / "patent" / name for name in ("reference", "tagger", "patterns"))
EVERYTHING = {"measures": "all", "by": ["document", "length"], "errors": True, "seed": 1}
JOBS = {
    "score": lambda: normalizer.score(REFERENCE, *RUNS, "missing", **EVERYTHING),
    "system": lambda: normalizer.score(REFERENCE, RUNS[0], **EVERYTHING).systems[0],
    "impact": lambda: normalizer.impact(REFERENCE, *RUNS, details=True, **EVERYTHING),
    "validate": lambda: normalizer.validate(REFERENCE),
    "normalize": lambda: normalizer.normalize(REFERENCE),
    "diff": lambda: normalizer.diff(REFERENCE, RUNS[0]),
    "audit": lambda: normalizer.audit(REFERENCE),
    "combine": lambda: normalizer.combine(*RUNS, method="weighted", weights_from=[REFERENCE]),
    "suggest": lambda: normalizer.suggest(REFERENCE, *RUNS),
    "tag": lambda: normalizer.tag(REFERENCE, method="patterns"),
}


@pytest.mark.parametrize("job", JOBS)
def test_every_table_is_flat_and_the_repr_is_short(job):
    result = JOBS[job]()
    assert result.records() == result.records(result.tables[0])
    for name in result.tables:
        records = result.records(name)
        kinds = {type(value) for record in records for value in record.values()}
        assert kinds <= {str, int, float, bool, type(None)}, name
        assert len(pandas.DataFrame(records)) == len(records) > 0
    assert len(repr(result).splitlines()) <= 20 and len(repr(result)) < 2_000
    rows = html.fromstring(result._repr_html_()).findall(".//tr")
    assert len(rows) == 1 + len(result.records())


def test_records_have_the_figures_unrounded_under_their_owners():
    result = normalizer.score(REFERENCE, *RUNS, measures="strict")
    frame = pandas.DataFrame(result.records("by_label")).set_index(["system", "label"])
    patents = result.systems[1].by_label["patcit"]
    row = frame.loc["patterns", "patcit"]
    assert (row.R, row.ser, row.strict_f1) == (patents.counts.R, patents.ser, patents.strict.f1)
    assert result.records("errors") == []
    with pytest.raises(AnnonormError, match="Did you mean 'by_label'"):
        result.records("by-label")


def test_a_repr_shows_a_score_of_zero():
    assert "ser=0.0000" in repr(normalizer.score_tags([["B-x"]], [["B-x"]]))


def test_a_label_stays_text_in_a_notebook_and_at_a_prompt():
    document = Document("d", "a b", [(0, 1, "<script>x</script>"), (2, 3, "\x1b[31m")])
    (system,) = normalizer.score(document, document).systems
    assert "<script>" not in system._repr_html_() and "&lt;script&gt;" in system._repr_html_()
    assert "\x1b" not in repr(system)


def frame_of(outcome):
    return pandas.read_csv(io.StringIO(outcome.out))


@pytest.mark.parametrize("job", ["score", "impact"])
def test_the_errors_in_a_csv_are_bare_and_have_their_offsets(annonorm, write, job):
    reference = write("r.xml", xml("é <loc>New York</loc> and <loc>Oslo</loc>"))
    run = write("h.xml", xml("é New <org>York</org> and Oslo"))
    frame = frame_of(annonorm(job, reference, run, run, "--errors", "--format", "csv"))
    assert frame["Outcome"].tolist() == ["TF", "D"] * 2
    spans = frame.iloc[0, -8:].tolist()
    assert spans == ["loc", 2, 10, "New York", "org", 6, 10, "York"]
    assert frame["Hypothesis start"].isna().tolist() == [False, True] * 2


@pytest.mark.parametrize(
    "arguments",
    [
        ["score", REFERENCE, *RUNS, "--measures", "all", "--by", "label,document", "--seed", "1"],
        ["impact", REFERENCE, *RUNS, "--per-system", "--examples", "--significance"],
        ["diff", REFERENCE, RUNS[0]],
        ["audit", REFERENCE, "--places"],
    ],
)
def test_every_csv_is_one_table(annonorm, arguments):
    outcome = annonorm(*arguments, "--format", "csv")
    frame = frame_of(outcome)
    assert len(frame) == len(outcome.out.splitlines()) - 1
    assert not any("." in heading or "Unnamed" in heading for heading in frame.columns)


def test_a_breakdown_of_several_systems_has_a_row_for_each_system_and_group(annonorm):
    options = "--by", "label", "--measures", "ser,strict", "--format", "csv"
    frame = frame_of(annonorm("score", REFERENCE, *RUNS, *options)).set_index(["System", "Label"])
    assert frame.loc["tagger", "all"][["SER", "Strict F1"]].tolist() == [28.57, 50]
