"""What an organiser publishes: ranks, faulty runs, tables for print, and a page of figures."""

import io

import pandas
import pytest
from conftest import SAMPLES, xml

import normalizer

PATENT = [SAMPLES / "patent" / name for name in ("reference", "tagger", "patterns")]


@pytest.fixture
def campaign(write):
    """A reference, then two runs that tie, a worse one with errors, and one with another text."""
    tags = {"ref": "B I O B", "zeta": "B I O O", "alpha": "O O O B", "faulty": "O I O O"}
    words = ["New", "Secretville", "and", "Oslo"]

    def rows(own):
        return "".join(f"{w} {t}{'-loc' * (t != 'O')}\n" for w, t in zip(words, own, strict=True))

    paths = [write(f"{name}.conll", rows(own.split())) for name, own in tags.items()]
    paths[-1].write_text(rows("BIOO").replace("New B-loc", "New B-org"))
    return [*paths, write("failed.conll", "Old B-loc\ntext O\n")]


def table(outcome):
    return pandas.read_csv(io.StringIO(outcome.out), keep_default_na=False)


def test_ties_errors_and_failures_are_all_in_the_table(annonorm, campaign):
    outcome = annonorm("score", *campaign, "--format", "csv")
    assert outcome.status == 1
    assert table(outcome)[["System", "Rank", "Validation"]].to_numpy().tolist() == [
        ["alpha", "1", ""],
        ["zeta", "1", ""],
        ["faulty", "3", "1 error"],
        ["failed", "", "not scored"],
    ]
    assert "faulty fails validation with 1 error (tag-sequence)" in outcome.err


@pytest.mark.parametrize("job", ["score", "impact"])
@pytest.mark.parametrize("format", ["text", "markdown", "latex"])
def test_every_form_shows_them(annonorm, campaign, job, format):
    lines = annonorm(job, *campaign, "--format", format).out.splitlines()
    assert any("faulty" in line and "1 error" in line and "fails" not in line for line in lines)
    assert any("failed" in line and "not scored" in line for line in lines)


def test_the_count_of_errors_is_that_of_validate(write):
    reference = write("r.xml", xml("<gene>a</gene> b c"))
    run = write("h.xml", xml("<gene>a <gene>b</gene></gene> <gene> </gene>c"))
    found = normalizer.validate(run, against=reference, task="gene", ignore="schema-violation")
    codes = sorted(own.code for own in found.findings if own.severity == "error")
    (system,) = normalizer.score(reference, run, task="gene").systems
    assert codes == ["empty-span", "nested-span"]
    assert system.validation_errors == dict.fromkeys(codes, 1)


def test_systems_are_ranked_by_the_measure_that_is_shown():
    def run(*spans):
        return normalizer.Document("d", "aa bb cc dd", [(*span, "x") for span in spans])

    sides = run((0, 2), (3, 5), (6, 8)), run((0, 1), (3, 4), (6, 7)), run((0, 2))
    assert [own.rank for own in normalizer.score(*sides).systems] == [1, 2]
    strict = normalizer.score(*sides, measures="strict")
    assert (strict.ranked_by, [own.rank for own in strict.systems]) == ("strict", [2, 1])


def test_print_has_the_four_measures_of_the_paper(annonorm):
    assert annonorm("score", *PATENT[:2], "--format", "markdown").out.splitlines()[:4] == [
        "| System | SER | Precision | Recall | F-measure |",
        "| :--- | ---: | ---: | ---: | ---: |",
        "| tagger | 28.57 | 75.76 | 71.43 | 73.53 |",
        "",
    ]


def test_columns_and_decimals_can_be_chosen(annonorm):
    options = "--format", "latex", "--show", "strict_f1,ser,C,rank", "--decimals", "3"
    lines = annonorm("score", *PATENT, *options).out.splitlines()
    assert lines[2] == r"System & Strict F1 & SER & C & Rank \\"
    assert lines[4] == r"tagger & 50.000 & 28.571 & 17 & 1 \\"
    assert "Did you mean 'strict_f1'?" in annonorm("score", *PATENT, "--show", "strictf1").err


@pytest.mark.parametrize("job", ["score", "impact"])
def test_a_page_of_figures_holds_no_text(annonorm, campaign, tmp_path, job):
    page = tmp_path / "page.html"
    annonorm(job, *campaign, "--report", page)
    assert 'id="data"' in page.read_text()
    annonorm(job, *campaign, "--report", page, "--figures-only", "--errors")
    text = page.read_text()
    assert "50.00" in text and "failed was not scored" in text
    assert 'id="data"' not in text and "Secretville" not in text and str(tmp_path) not in text


def test_figures_only_needs_a_page_of_scores(annonorm, tmp_path):
    assert "Give --report" in annonorm("score", *PATENT, "--figures-only").err
    with pytest.raises(normalizer.AnnonormError, match="Only the pages of"):
        normalizer.write_report(normalizer.audit(PATENT[0]), tmp_path / "a.html", figures_only=True)


@pytest.mark.parametrize("job", ["score", "impact"])
@pytest.mark.parametrize("format", ["csv", "markdown", "latex"])
def test_a_report_adds_nothing_to_an_exported_table(annonorm, tmp_path, job, format):
    command = job, *PATENT, "--format", format
    with_report = annonorm(*command, "--report", tmp_path / "page.html").out
    assert with_report.count("\n") == annonorm(*command).out.count("\n")
    assert "bootstrap" not in with_report and "Paired" not in with_report


@pytest.fixture
def rivals(write):
    """A reference, the better run by the SER, and the better one by the strict F1."""
    texts = {
        "ref": "<x>a b</x> <x>c d</x> <x>e f</x>",
        "near": "<x>a</x> b <x>c</x> d <x>e</x> f",
        "exact": "<x>a b</x> c d e f",
    }
    return [write(f"{name}.txt", text) for name, text in texts.items()]


@pytest.mark.parametrize(
    ("columns", "best", "measure"),
    [("H,strict_f1", "exact", "Strict F1"), ("strict_f1,ser", "near", "SER"), ("H", "near", "SER")],
)
def test_chosen_columns_rank_by_the_measure_among_them(annonorm, rivals, columns, best, measure):
    outcome = annonorm("score", *rivals, "--show", f"{columns},rank", "--format", "csv")
    assert table(outcome).System[0] == best
    assert f"Ranked by {measure}." in outcome.err


def test_no_chosen_column_is_dropped_in_silence(annonorm, rivals):
    assert "no other costs" in annonorm("score", *rivals, "--show", "second_ser").err
    assert "Recall" in annonorm("impact", *rivals, "--show", "recall").out


@pytest.mark.parametrize(("job", "first"), [("score", "Scores"), ("impact", "Leaderboard")])
def test_each_row_of_a_stacked_csv_names_its_table(annonorm, job, first):
    titles = table(annonorm(job, *PATENT, "--significance", "--format", "csv")).Table
    assert titles[0] == first and all(titles)


def test_a_breakdown_names_the_only_run_that_was_scored(annonorm, campaign):
    reference, zeta, *_, failed = campaign
    outcome = annonorm("score", reference, zeta, failed, "--by", "label", "--format", "csv")
    assert list(table(outcome).System) == ["zeta", "zeta"]


def test_a_page_leads_with_the_measure_that_ranks(annonorm, rivals, tmp_path):
    page = tmp_path / "page.html"
    annonorm("score", *rivals, "--measures", "strict", "--report", page)
    text = page.read_text()
    assert "exact has the highest Strict F1, 50.00%, on 3 entities." in text
    assert "Higher is better." in text and '"unit">Strict F1, %' in text


def test_a_page_of_impact_corrects_for_the_number_of_systems(annonorm, tmp_path):
    page = tmp_path / "page.html"
    annonorm("impact", *PATENT, "--report", page)
    assert "Paired tests of SER, before and after" in page.read_text()


def test_a_result_at_a_prompt_hides_no_faulty_run(campaign):
    result = normalizer.score(*campaign, measures="spatial")
    for shown in (repr(result), result._repr_html_(), repr(normalizer.impact(*campaign))):
        assert "failures=[1" in shown and "validation_errors=[1" in shown
    assert "spatial_full_f1" in repr(result)


def test_one_system_of_impact_prints_without_its_changes():
    (system,) = normalizer.impact(*PATENT[:2], details=True).systems
    assert system.changes and "Effect(" not in repr(system)


def test_a_run_that_cannot_be_opened_shows_no_folder(annonorm, campaign, tmp_path):
    page = tmp_path / "page.html"
    arguments = *campaign[:2], tmp_path / "lost.zip", "--report", page, "--figures-only"
    table = annonorm("score", *arguments, "--format", "markdown").out
    assert "| lost.zip |" in table and str(tmp_path) not in table + page.read_text()
