import csv
import io
import shutil

import pytest
from conftest import SAMPLES, xml

import normalizer
from normalizer import AnnonormError, Document

PATENT = SAMPLES / "patent"


@pytest.mark.parametrize(
    ("reference", "hypothesis", "counts", "ser"),
    [
        ("<p1>Ana Ruiz</p1>", "<p1>Ana</p1> <p1>Ruiz</p1>", {"F": 1, "I": 1}, 1.5),
        ("<p1>Ana</p1> <p1>Ruiz</p1>", "<p1>Ana Ruiz</p1>", {"F": 1, "D": 1}, 0.75),
        ("<org>IBM</org> x", "<loc><org>IBM x</org></loc>", {"F": 1, "I": 1}, 1.5),
        ("<org>IBM</org> x", "<org><loc>IBM x</loc></org>", {"F": 1, "I": 1}, 1.5),
        ("<org>Lower Canada College</org>", "Lower <loc>Canada</loc> College", {"TF": 1}, 1),
        ("<a>Oslo</a>Rome", "Oslo<a>Rome</a>", {"I": 1, "D": 1}, 2),
        ("<a>Oslo</a>", "<a><a>Oslo</a></a>", {"C": 1, "I": 1}, 1),
        ("<loc>Oslo</loc> Volvo", "<loc>Oslo</loc> <prod>Volvo</prod>", {"C": 1, "I": 1}, 1),
        ("<loc>Oslo </loc>is cold", "<loc>Oslo</loc>\n\tis\u00a0cold", {"C": 1}, 0),
        ("<loc>New\nDelhi</loc>", "<LOC>New Delhi</LOC>", {"C": 1}, 0),
        ("<loc>Genève</loc> été", "<loc>Gene\u0300ve</loc> e\u0301te\u0301", {"C": 1}, 0),
        ("<pers>Maria</pers>", "<pers>Mar</pers>ia", {"F": 1}, 0.5),
        ("<a>Oslo</a>", "Oslo", {"D": 1}, 1),
        ("Oslo", "<a>Oslo</a>", {"I": 1}, None),
        ("", "", {}, None),
    ],
)
def test_outcomes(annonorm, write, reference, hypothesis, counts, ser):
    paths = write("r.txt", reference), write("h.txt", hypothesis)
    assert annonorm.counts(*paths) == counts
    assert annonorm.json("score", *paths)["systems"][0]["ser"] == ser
    assert ("n/a" in annonorm("score", *paths).out) >= (ser is None)


def test_a_label_that_the_task_lacks_is_scored(annonorm, write):
    paths = write("r.xml", xml("<gene>a</gene> b")), write("h.xml", xml("a <prod>b</prod>"))
    assert annonorm.counts(*paths, "--task", "gene") == {"I": 1, "D": 1}


def test_costs_and_ratios(annonorm, write):
    paths = write("r.txt", "<a>x y</a> <a>z</a>"), write("h.txt", "<a>x</a> y <a>z</a>")
    half, full = (
        annonorm.json("score", *paths, "--costs", c)["systems"][0] for c in ("half", "full")
    )
    assert (half["ser"], half["precision"], half["recall"], half["f_measure"]) == (
        0.25,
        *[0.75] * 3,
    )
    assert (full["ser"], full["precision"]) == (0.5, 0.5)
    gene = annonorm.json("score", SAMPLES / "gene/reference.xml", SAMPLES / "gene/tagger.xml")
    system = gene["systems"][0]
    assert (
        system["second_ser"]
        == (system["counts"]["R"] - system["counts"]["C"]) / system["counts"]["R"]
    )


def test_different_texts_are_refused_and_located(annonorm, write):
    outcome = annonorm(
        "score", write("r.txt", "in\n<loc>Rome</loc>"), write("h.txt", "in <loc>Oslo</loc>")
    )
    assert (outcome.status, outcome.out) == (2, "")
    assert "h.txt:1:9" in outcome.err and "r.txt:2:6" in outcome.err and "--align" in outcome.err


def test_missing_and_extra_documents(annonorm, tmp_path):
    run = shutil.copytree(PATENT / "reference", tmp_path / "run")
    (run / "sensor.xml").unlink()
    outcome = annonorm("score", PATENT / "reference", run)
    assert outcome.status == 2 and "'sensor'" in outcome.err
    assert annonorm.counts(PATENT / "reference", run, "--missing", "deletions") == {
        "C": 22,
        "D": 13,
    }
    outcome = annonorm("score", run, PATENT / "reference", "--missing", "deletions")
    assert outcome.status == 2 and "extra-document" in outcome.err


def test_documents_pair_by_id_whatever_their_files_are_called(annonorm, write):
    for name, source in [("sensor", "antenna"), ("antenna", "sensor"), ("other", "catalyst")]:
        path = write(f"run/{name}.xml", (PATENT / "tagger" / f"{source}.xml").read_bytes())
    expected = annonorm.counts(PATENT / "reference", PATENT / "tagger")
    assert annonorm.counts(PATENT / "reference", path.parent) == expected


def test_one_invalid_submission_does_not_stop_the_others(annonorm):
    paths = (
        PATENT / "reference",
        PATENT / "patterns",
        SAMPLES / "invalid/malformed",
        PATENT / "tagger",
    )
    result = annonorm.json("score", *paths)
    assert [system["name"] for system in result["systems"]] == ["patterns", "tagger"]
    assert [failure["name"] for failure in result["failures"]] == ["malformed"]
    outcome = annonorm("score", *paths)
    assert outcome.status == 1 and outcome.out.index("tagger") < outcome.out.index("patterns")


def test_signature_follows_the_reference_but_not_its_layout(annonorm, write):
    def signature(text, *options):
        path = write("r.txt", text)
        return annonorm.json("score", path, path, *options)["signature"]

    plain = signature("<a>x</a> é")
    assert plain == signature("\ufeff<a>x </a>\r\ne\u0301\n")
    others = signature("<c>x</c> é"), signature("x <a>é</a>"), signature("<a>x</a> e")
    assert len({plain, *others, signature("<a>x</a> é", "--costs", "full")}) == 5
    assert "|samples:200|seed:3|" in signature("<a>x</a> é", "--samples", 200, "--seed", 3)


def test_labels_are_mapped_filtered_and_folded(annonorm, write):
    paths = (
        write("r.txt", "<pers.hum>A</pers.hum> <loc>B</loc>"),
        write("h.txt", "<PER>A</PER> <LOC>B</LOC>"),
    )
    assert annonorm.counts(*paths) == {"C": 1, "T": 1}
    assert "LOC = loc" in annonorm("score", *paths).err
    assert annonorm.counts(*paths, "--map", "PER=pers", "--top-level") == {"C": 2}
    assert annonorm.counts(*paths, "--labels", "pers") == {"D": 1}


def test_breakdowns_and_error_list(annonorm, write):
    write("r/one.txt", "<a>x y</a> <c>z</c>"), write("r/two.txt", "<a>u</a> v")
    write("h/one.txt", "x <a>y</a> <a>z</a>")
    folder = write("h/two.txt", "u <c>v</c>").parent
    options = "--by", "document", "--categories", write("c.csv", "one,news\r\n"), "--errors"
    result = annonorm.json("score", folder.parent / "r", folder, *options, "--measures", "all")
    system = result["systems"][0]
    assert {key: score["ser"] for key, score in system["by_document"].items()} == {
        "one": 0.5,
        "two": 2,
    }
    assert {key: score["ser"] for key, score in system["by_category"].items()} == {
        "news": 0.5,
        "(none)": 2,
    }
    assert {key: score["ser"] for key, score in system["by_label"].items()} == {"a": 0.75, "c": 1.5}
    assert {"reference": "c", "hypothesis": "a", "count": 1} in system["confusion"]
    assert {kind for kind, count in system["boundary_errors"].items() if count} == {
        "start_too_late"
    }
    assert [(e["outcome"], e["column"]) for e in system["errors"]] == [
        ("F", 1),
        ("T", 12),
        ("D", 1),
        ("I", 3),
    ]
    assert (system["type"]["true_positives"], system["type"]["false_positives"]) == (1, 2)
    assert (system["spatial"]["full_matches"], system["spatial"]["partial_matches"]) == (1, 1)
    assert "ref ⟦x y⟧ z" in annonorm("score", folder.parent / "r", folder, *options).out


def test_tables_keep_names_as_text(annonorm, write):
    reference = write("r.txt", "<a>x</a> [bold]\x1b[31m")
    paths = (
        reference,
        write("=1+1.txt", "x <a>[bold]</a>\x1b[31m"),
        write("a|b_&.txt", reference.read_bytes()),
    )
    rows = list(csv.reader(io.StringIO(annonorm("score", *paths, "--format", "csv").out)))
    assert [row[0] for row in rows] == ["System", "a|b_&", "'=1+1"]
    assert r"| a\|b\_\& |" in annonorm("score", *paths, "--format", "markdown").out
    assert r"a\textbar{}b\_\& &" in annonorm("score", *paths, "--format", "latex").out
    shown = annonorm("score", *paths, "--errors").out
    assert "⟦[bold]⟧" in shown and "\x1b" not in shown


def test_tables_fit_80_columns(annonorm):
    shown = annonorm(
        "score", SAMPLES / "gene/reference.xml", SAMPLES / "gene/tagger.xml", "--measures", "all"
    )
    assert max(map(len, shown.out.splitlines())) <= 80 and "…" not in shown.out


def test_documents_in_memory_give_the_numbers_of_files():
    paths = PATENT / "reference", PATENT / "tagger"
    on_disk, in_memory = (
        normalizer.score(*paths),
        normalizer.score(*map(normalizer.load, paths), task="patent"),
    )
    assert in_memory.systems[0].by_label == on_disk.systems[0].by_label
    assert in_memory.signature == on_disk.signature
    with pytest.raises(AnnonormError, match="no range"):
        normalizer.score(Document("a", "x", [(0, 2, "a")]), Document("a", "x"))


def test_lists_of_tags_and_of_spans():
    tags = normalizer.score_tags([["S-PER", "S-PER"], ["I-PER"]], [["B-PER", "I-PER"], ["I-PER"]])
    assert (tags.counts.R, tags.counts.H, tags.counts.C, tags.strict.f1) == (
        3,
        2,
        1,
        pytest.approx(0.4),
    )
    spans = normalizer.score_spans(
        [[(0, 4, "a")], [(0, 3, "org")]], [[(4, 8, "a")], [(0, 5, "org")]]
    )
    assert (spans.counts.D, spans.counts.I, spans.counts.F) == (1, 1, 1)
    with pytest.raises(AnnonormError, match="List 0 has 1 tags"):
        normalizer.score_tags([["O"]], [["O", "O"]])


def test_a_rare_labels_weight_is_drawn_to_the_systems_overall_precision():
    def document(last_label):
        spans = [(start, start + 1, "a") for start in range(0, 8, 2)]
        return normalizer.Document("d", "x x x x x", [*spans, (8, 9, last_label)])

    right, wrong = document("a"), document("rare")
    weights = normalizer.combine(right, wrong, weights_from=[right]).weights
    # Half a point of 1 span, and 5 spans' worth of 0.9, against the other system's 1.
    assert weights["system 2"]["rare"] == round(2 * (5 / 6) / (1 + 5 / 6), 3)
