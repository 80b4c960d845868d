"""How results are shown: in a terminal, as exports, in excerpts and in the report's charts."""

import io
import json
from dataclasses import dataclass, field, replace

import pytest
from conftest import SAMPLES

import normalizer
from normalizer.jobs.report import charts
from normalizer.model.changes import Change
from normalizer.model.findings import Finding, Place
from normalizer.model.mentions import Mention
from normalizer.views.excerpts import diff_lines, marked, stretches
from normalizer.views.exports import as_csv, as_latex, as_markdown
from normalizer.views.findings import finding_blocks
from normalizer.views.json_output import as_json
from normalizer.views.page import Piece, Table, count, counted, percent, plain, points, probability
from normalizer.views.terminal import Screen

TABLE = Table("Runs", ["Name", "Change"], [["-a_b", points(-0.5)], ["all", points(0)]], True)
PATENT = [SAMPLES / "patent" / name for name in ("reference", "patterns", "tagger")]


class Terminal(io.StringIO):
    def isatty(self):
        return True


def shown(page, width=80, stream=io.StringIO):
    file = stream()
    Screen(file, width).show(page)
    return file.getvalue()


def words_by_line(text):
    return [line.split() for line in text.splitlines()]


def mention(text, part, label="a"):
    start = text.index(part)
    end = start + len(part)
    return Mention(label, start, end, part, left=text[:start], right=text[end:])


def finding(code="empty-span", snippet="", mark=(0, 0)):
    place = Place(path="f.txt", line=1, column=1, snippet=snippet, mark=mark)
    return Finding.at(place, code, "Wrong.")


@pytest.fixture
def scored(annonorm, write):
    """What `score` prints for two tagged texts."""

    def scored(reference, run, *options):
        outcome = annonorm("score", write("r.txt", reference), write("h.txt", run), *options)
        assert outcome.status == 0, outcome
        return outcome.out

    return scored


# Figures and exports


def test_figures_are_formatted():
    assert [percent(0.12345), percent(0), percent(None)] == ["12.35", "0.00", "n/a"]
    assert [points(0.01), points(-0.01), points(0), points(None)] == [
        "+1.00",
        "-1.00",
        "0.00",
        "n/a",
    ]
    assert [probability(0.05), probability(0.0001), probability(None)] == ["0.050", "1e-04", "n/a"]
    assert [counted(1, "entity"), counted(2000, "entity"), counted(0, "file")] == [
        "1 entity",
        "2,000 entities",
        "0 files",
    ]


def test_csv_guards_names_but_not_figures_and_is_always_one_table():
    rows = "Name,Change\n'-a_b,-50.00\nall,0.00\n"
    assert "".join(as_csv([TABLE, [["A note."]]])) == rows
    other = Table("More", ["Name", "Size"], [["c", "3"]])
    stacked = "Table,Name,Change,Size\nRuns,'-a_b,-50.00,\nRuns,all,0.00,\nMore,c,,3\n"
    assert "".join(as_csv([TABLE, other])) == stacked


def test_markdown():
    assert "".join(as_markdown([TABLE, [], [["*One*"], ["two"]]])).splitlines() == [
        "**Runs**",
        "",
        "| Name | Change |",
        "| :--- | ---: |",
        r"| -a\_b | -50.00 |",
        "| all | 0.00 |",
        "",
        r"\*One\*  ",
        "two",
    ]


def test_latex():
    assert "".join(as_latex([TABLE, [["One\ntwo"]]])).splitlines() == [
        "% Runs",
        r"\begin{tabular}{lr}",
        r"\hline",
        r"Name & Change \\",
        r"\hline",
        r"-a\_b & -50.00 \\",
        r"\hline",
        r"all & 0.00 \\",
        r"\hline",
        r"\end{tabular}",
        "",
        "% One↵two",
    ]


def test_json_is_ascii_and_leaves_out_unpublished_fields():
    @dataclass
    class Record:
        name: str
        private: int = field(default=0, metadata={"json": False})

    assert "".join(as_json(Record("é"))) == '{"name": "\\u00e9"}\n'
    related = replace(finding(), related=replace(finding().place, line=7))
    assert json.loads("".join(as_json(related)))["related"]["line"] == 7


# The terminal


def test_a_wide_table_goes_on_below_with_its_names():
    headings = ["Name", "A", "B", "C"]
    table = Table("", headings, [["run", count(1111111), count(2222222), count(3333333)]])
    lines = words_by_line(shown([table], width=22))
    assert [line for line in lines if "run" in line] == [
        ["run", "1111111", "2222222"],
        ["run", "3333333"],
    ]


def test_a_long_table_is_aligned_too():
    table = Table("", ["Name", "N"], [[f"r{number}", count(number)] for number in range(1000)])
    lines = shown([table]).splitlines()
    assert [*lines[:3], lines[-1]] == ["Name    N", "─────────", "r0      0", "r999  999"]


def test_wide_characters_keep_a_table_aligned():
    table = Table("", ["Name", "N"], [["北京市", count(1)], ["Rome", count(20)]])
    assert shown([table]).splitlines()[2:] == ["北京市   1", "Rome    20"]


def test_a_stream_in_ascii_gets_a_rule_of_hyphens():
    stream = io.TextIOWrapper(io.BytesIO(), "ascii", write_through=True)
    Screen(stream, 80).show([Table("", ["Name"], [["Ada"]])])
    assert stream.buffer.getvalue().splitlines() == [b"Name", b"----", b"Ada"]


@pytest.mark.parametrize("stream", [io.StringIO, Terminal])
def test_lines_are_never_wrapped_and_hold_no_control_character(stream, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    text = shown([[[Piece("place", "strong"), " word" * 30 + "\a\u202e"]]], stream=stream)
    assert text.endswith(" word" * 30 + "��\n")
    assert ("\x1b[1m" in text) == (stream is Terminal)


# Excerpts


def test_an_excerpt_is_short_and_on_one_line():
    span = "a" * 30 + "z" * 30
    text = f"{'x' * 30}\n{span}\r\n{'y' * 30}"
    excerpt = f"{'x' * 15} ⟦{'a' * 19}…{'z' * 20}⟧ {'y' * 14}"
    assert plain(marked(mention(text, span))) == excerpt


@pytest.mark.parametrize(
    ("part", "label", "line", "moved"),
    [
        ("Oslo", "a", "+ in (⟦Oslo⟧) now", [")"]),
        ("(Oslo", "a", "+ in ⟦(Oslo⟧) now", ["(", ")"]),
        ("Oslo)", "b", "+ in (⟦Oslo)⟧ now  a → b", []),
        ("Oslo)", "", "+ in (Oslo) now  a → dropped", []),
    ],
)
def test_a_change_shows_what_moved(part, label, line, moved):
    text = "in (Oslo) now"
    change = Change("f", 1, 1, "d", "rule", mention(text, "Oslo)"), mention(text, part, label))
    before, after = diff_lines(change)
    assert (plain(before), plain(after)) == ("- in (⟦Oslo)⟧ now", line)
    pieces = [piece for piece in after if isinstance(piece, Piece)]
    assert [piece.text for piece in pieces if piece.style == "moved"] == moved


@pytest.mark.parametrize("other", [mention("in Rome now", "Rome n"), mention("in Oslo now", "now")])
def test_spans_on_other_text_are_not_laid_over_each_other(other):
    found = stretches(mention("in Oslo now", "Oslo"), other)
    assert [stretch.text for stretch in found] == ["in ", "Oslo", " now"]


# Findings


def test_carets_stand_under_wide_characters():
    [lines] = finding_blocks([finding(snippet="東京 と 大阪 です", mark=(5, 7))])
    assert [plain(line) for line in lines[1:3]] == ["  | 東京 と 大阪 です", "  |         ^^^^"]


def test_a_long_snippet_is_cut_to_the_line():
    [lines] = finding_blocks([finding(snippet="x" * 50 + "m" * 100 + "y" * 50, mark=(50, 150))])
    assert plain(lines[1]) == f"  | {'x' * 24}{'m' * 24}…{'m' * 25}"


def test_a_long_list_shows_the_first_of_each_code_and_counts_them_all():
    findings = [finding("mid-word")] + [finding()] * 40
    assert len(finding_blocks(findings[:40])) == 40

    *paragraphs, notice, table = finding_blocks(findings)
    assert len(paragraphs) == 11
    assert plain(notice[0]).startswith("30 more")
    assert [(row[0], row[2]) for row in table.rows] == [("empty-span", "40"), ("mid-word", "1")]
    assert len(finding_blocks(findings, every=True)) == 42


def validated(spans, text="abc def ghi jkl", **options):
    """The findings for one document."""
    return normalizer.validate(normalizer.Document("d", text, spans), **options).findings


def test_a_word_ends_with_its_document():
    documents = [normalizer.Document(name, "word", [(0, 4, "a")]) for name in "xy"]
    assert not normalizer.validate(documents).findings


def test_a_token_is_a_word_even_without_a_space_after_it(annonorm, write):
    rows = "TOKEN\tNE-COARSE-LIT\tMISC\nOslo\tB-loc\tNoSpaceAfter\ns\tO\t_\n"
    path = write("r.tsv", rows)
    assert normalizer.load(path)[0].text.startswith("Oslos")
    assert annonorm.findings(path) == []


def test_a_duplicate_in_any_letter_case_is_not_also_an_overlap():
    found = validated([(0, 3, "gene"), (0, 3, "GENE")], task="gene")
    assert [finding.code for finding in found] == ["duplicate-span"]


def test_each_span_within_a_long_one_points_to_it():
    found = validated([(0, 15, "gene"), (4, 7, "gene"), (12, 15, "gene")], task="gene")
    assert [(finding.place.column, finding.related.column) for finding in found] == [
        (5, 1),
        (13, 1),
    ]


def labelled(*labels):
    """A document of eleven words, of which the first have these labels."""
    spans = [(2 * index, 2 * index + 1, label) for index, label in enumerate(labels)]
    return normalizer.Document("d", "x " * 11, spans)


@pytest.mark.parametrize(
    ("common", "uses", "rare", "warnings"),
    [
        ("person", 10, "persn", 1),
        ("person", 10, "perosn", 1),
        ("organisation", 10, "organizaton", 1),
        ("LOCATION", 10, "CREATION", 0),
        ("person", 9, "persn", 0),
        ("person", 10, "Person", 0),
        ("pers.ind", 10, "pers.in", 0),
    ],
)
def test_a_label_is_misspelt_if_a_like_one_is_ten_times_as_common(common, uses, rare, warnings):
    found = normalizer.validate(labelled(rare, *[common] * uses)).findings
    assert [finding.code for finding in found] == ["similar-label"] * warnings


def test_the_references_labels_are_taken_as_right():
    [finding] = normalizer.validate(labelled("persn"), against=labelled("person")).findings
    assert finding.message == "The reference has no 'persn', but it has 'person'."

    reference = labelled("perso.n", *["person"] * 10)
    assert not normalizer.validate(reference, against=reference).findings


# The pages of the jobs


def test_each_column_shows_the_figure_of_its_heading(annonorm):
    options = *PATENT, "--measures", "all"
    [system, _] = annonorm.json("score", *options)["systems"]
    tables = annonorm("score", *options, "--format", "markdown").out.splitlines()
    rows = [
        line[:-2].split(" | ")[1:] for line in tables if line.startswith(f"| {system['name']} |")
    ]
    ser, strict, spatial, by_type, boundaries = rows

    def cells(record, counts, fractions=""):
        whole = [str(record[key]) for key in counts.split()]
        return whole + [f"{100 * record[key]:.2f}" for key in fractions.split()]

    detection = "true_positives false_positives false_negatives", "precision recall f1"
    rates = cells(system, "", "ser precision recall f_measure")
    assert ser == cells(system["counts"], "R H C T F TF I D") + rates
    macro = cells(system["strict_macro"], "", "precision recall f1")
    assert strict == cells(system["strict"], *detection) + macro
    assert spatial == cells(
        system["spatial"],
        "full_matches partial_matches wrong_hits complete_misses",
        "full_precision partial_precision full_recall partial_recall full_f1",
    )
    assert by_type == cells(system["type"], *detection)
    edges = "start_too_early start_too_late end_too_early end_too_late both_edges"
    assert boundaries == cells(system["boundary_errors"], edges)


def test_confusion_has_the_reference_down_and_the_run_across(scored):
    options = "--measures", "confusion", "--format", "csv"
    table = scored("<a>x</a> <c>y</c> z", "<c>x</c> y <a>z</a>", *options)
    assert table.splitlines() == [
        "Reference,a,c,(deleted)",
        "a,0,1,0",
        "c,0,0,1",
        "(inserted),1,0,0",
    ]


def test_errors_are_exported_as_a_table(scored):
    table = scored("<a>x y</a> z", "x <c>y</c> z", "--errors", "--format", "markdown")
    assert "| TF | a | ⟦x y⟧ z | c | x ⟦y⟧ z |\n" in table


def test_the_leaderboard_shows_a_change_of_rank(annonorm, write):
    reference = write("r.txt", "<a>Oslo</a>, <a>Rome</a>, <a>Kiel</a>, <a>New York</a> too")
    loose = write("loose.txt", "<a>Oslo,</a> <a>Rome,</a> <a>Kiel</a>, <a>New York</a> too")
    short = write("short.txt", "<a>Oslo</a>, <a>Rome</a>, <a>Kiel</a>, New <a>York</a> too")
    options = "--rules", "punctuation", "--format", "csv"
    lines = annonorm("impact", reference, short, loose, *options).out.splitlines()
    assert lines[:3] == [
        "System,SER before,After,Change,Floor,Fixed,Broken,Rank",
        "loose,25.00,0.00,-25.00,0.00,2,0,2 → 1",
        "short,12.50,12.50,0.00,0.00,0,0,1 → 2",
    ]


def test_normalize_says_whether_it_wrote(annonorm, write):
    path = write("r.txt", "in <a>Oslo,</a> or <a>Rome</a>")
    assert "Would change 1 of 2 spans, in 1 of 1 file." in annonorm("normalize", path, "--diff").out
    assert "Changed 1 of 2 spans" in annonorm("normalize", path, "--in-place").out


# The report


@pytest.mark.parametrize(
    ("values", "labels"),
    [
        ([0.12, None, 0.37], ["10", "15", "20", "25", "30", "35", "40"]),
        ([0, 1], ["0", "20", "40", "60", "80", "100", "120"]),
        ([None], ["0", "0.1"]),
    ],
)
def test_an_axis_encloses_its_values_in_round_ticks(values, labels):
    axis = charts.Axis(values)
    assert [axis.label(tick) for tick in axis.ticks] == labels
    assert axis.extent(axis.ticks[-1], axis.ticks[0]) == "left:0.0%;width:100.00%"


@pytest.mark.parametrize("costs", ["half", "full"])
def test_the_shares_of_the_errors_add_up_to_the_ser(costs):
    systems = normalizer.score(*PATENT, costs=costs).systems
    highest = max(system.ser for system in systems)
    for system in systems:
        shares = charts.make_up(system, costs, systems)
        assert sum(share.points for share in shares) == pytest.approx(system.ser)
        assert sum(share.width for share in shares) == pytest.approx(100 * system.ser / highest)


def test_the_waterfall_leads_from_the_ser_before_to_the_ser_after():
    for system in normalizer.impact(*PATENT, details=True).systems:
        steps = charts.waterfall(system).steps
        assert steps[0].start == system.before.ser
        assert steps[-1].end == pytest.approx(system.after.ser)
