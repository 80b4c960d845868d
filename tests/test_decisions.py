"""Logs, decisions and `diff`: propose, decide, apply, and prove what changed."""

import json
import re
from collections import Counter
from dataclasses import asdict, replace
from itertools import pairwise

import pytest
from conftest import SAMPLES, files_in, xml
from hypothesis import given
from hypothesis import strategies as st

import normalizer
from normalizer import Document


def decide(log, verdict):
    """Fill in a log's decisions. `verdict` is one, or gives one for a line's number and record."""
    records = [json.loads(line) for line in log.read_text("utf-8").splitlines()]
    for number, record in enumerate(records):
        record["decision"] = verdict(number, record) if callable(verdict) else verdict
    log.write_text("".join(json.dumps(record) + "\n" for record in records))
    return records


@pytest.fixture
def log(tmp_path):
    return tmp_path / "log.jsonl"


@pytest.fixture
def apply(log):
    """Applies the log in place, and gives the findings. A second run must change nothing."""

    def apply(path, **options):
        result = normalizer.normalize(path, decisions=log, in_place=True, **options)
        again = normalizer.normalize(path, decisions=log, **options)
        assert not again.changed_entities
        assert [own.code for own in again.findings] == [own.code for own in result.findings]
        return [(own.code, own.message) for own in result.findings]

    return apply


TWICE = "in <loc>Oslo,</loc> and\nin <loc>Oslo,</loc> and\nin <loc>(Rome).</loc> Then\n"


def test_a_log_has_each_spans_net_change(annonorm, write, log):
    assert annonorm("normalize", write("a.txt", TWICE), "--log", log).status == 0
    records = decide(log, lambda _, record: record["decision"])
    assert [(own["rule"], own["after"]["text"], own["decision"]) for own in records] == [
        ("trailing-separator", "Oslo", None),
        ("trailing-separator", "Oslo", None),
        ("final-period, brackets", "Rome", None),
    ]


def test_one_of_two_identical_changes_is_refused(write, log, apply):
    path = write("a.txt", TWICE)
    normalizer.normalize(path, log=log)
    decide(log, lambda number, _: [None, "refuse", "accept"][number])
    assert apply(path) == []
    assert (
        path.read_text()
        == "in <loc>Oslo</loc>, and\nin <loc>Oslo,</loc> and\nin (<loc>Rome</loc>). Then\n"
    )


@pytest.mark.parametrize(
    ("before", "settled"),
    [
        ("<pers>Kim X.</pers> He", "<pers>Kim X</pers>. He"),
        ("<ref>Ito (Wiley</ref>, Tokyo) on", "<ref>Ito (Wiley, Tokyo)</ref> on"),
        ("(in <ref>Tokyo) Ito</ref> on", "<ref>(in Tokyo) Ito</ref> on"),
        ("<ref>Ito (Wiley</ref> on", "<ref>Ito</ref> (Wiley on"),
        ("<pers>, Kim X.</pers> He", ", <pers>Kim X</pers>. He"),
        ("a <ref>,</ref> b", "a , b"),
    ],
)
def test_a_doubt_is_settled_only_if_accepted(write, log, apply, before, settled):
    path = write("a.txt", before)
    normalizer.normalize(path, log=log, doubts=True)
    assert {code for code, _ in apply(path)} in ({"needs-review"}, {"change-blocked"})
    left = path.read_text()

    for verdict, after in [("refuse", left), ("accept", settled)]:
        path.write_text(before)
        decide(log, lambda _, record, own=verdict: "accept" if record["kind"] == "change" else own)
        assert (apply(path), path.read_text()) == ([], after)


DOUBTFUL = "<pers>, Kim X.</pers> He"


@pytest.mark.parametrize(
    ("verdicts", "rules", "codes", "after"),
    [
        (["refuse", "accept"], "punctuation", ["stale-decision"], DOUBTFUL),
        (["accept", None], "punctuation", ["needs-review"], ", <pers>Kim X.</pers> He"),
        (["accept", "accept"], "none", [], ", <pers>Kim X</pers>. He"),
        (["accept", "refuse"], "none", [], ", <pers>Kim X.</pers> He"),
    ],
)
def test_a_change_and_a_doubt_on_one_span(write, log, apply, verdicts, rules, codes, after):
    path = write("a.txt", DOUBTFUL)
    normalizer.normalize(path, log=log, doubts=True)
    decide(log, lambda number, _: verdicts[number])
    assert [code for code, _ in apply(path, rules=rules)] == codes
    assert path.read_text() == after


def test_a_change_is_made_though_its_doubt_cannot_be_settled(write, log, apply):
    path = write("a.conll", ", B-pers\nKim I-pers\nX. I-pers\nHe O\n")
    normalizer.normalize(path, log=log, doubts=True)
    decide(log, "accept")
    assert [code for code, _ in apply(path)] == ["change-blocked"]
    assert path.read_text() == ", O\nKim B-pers\nX. I-pers\nHe O\n"


def test_a_refused_change_is_not_made_once_its_obstacle_is_gone(log):
    document = Document("d", "( Oslo and", [(0, 6, "loc"), (0, 1, "loc")])
    listed = normalizer.normalize(document, doubts=True).changes
    verdicts = {"( Oslo": "refuse", "(": "accept"}
    decided = [replace(own, decision=verdicts[own.before.text]) for own in listed]
    [result] = normalizer.normalize(document, decisions=decided).documents
    assert result.spans == ((0, 6, "loc"),)


@pytest.mark.parametrize(
    ("versions", "start", "end", "stale"),
    [
        (["<a>New</a> York", "<a>New York</a>", "<d>New York</d>"], 0, 2, 0),
        (["New York", "<a>New</a> York", "<a>New York</a>"], 0, 2, 0),
        (["New York", "<a>New</a> York", "<a>New York</a>"], 1, 2, 0),
        (["<a>New</a> York", "<a>New York</a>", "New York"], 0, 2, 0),
        (["<a>New</a> York", "New York", "<d>New</d> York"], 0, 2, 0),
        (["<a>New</a> York", "<a>New York</a>", "<a>New</a> York"], 1, 1, 2),
        (["New York", "<a>New</a> York", "New York"], 1, 1, 2),
    ],
)
def test_two_rounds_of_review_in_one_file(write, log, apply, versions, start, end, stale):
    versions = [f"<c>To</c> {own}" for own in versions]
    records = []
    for old, new in pairwise(versions):
        normalizer.diff(write("a.txt", old), write("b.txt", new), log=log)
        records += decide(log, "accept")
        log.unlink()
    log.write_text("\n".join(map(json.dumps, records)))
    path = write("a.txt", versions[start])
    assert [code for code, _ in apply(path)] == ["stale-decision"] * stale
    assert path.read_text() == versions[end]


def test_a_line_for_each_rule_without_an_anchor(write, log, apply):
    path = write("a.txt", "in <loc>(Rome).</loc> Then")
    steps = normalizer.normalize(path).changes
    records = [
        {"document": own.document, "before": asdict(own.before), "after": asdict(own.after)}
        for own in steps
    ]
    log.write_text("\n".join(json.dumps(own | {"decision": "accept"}) for own in records))
    assert (len(steps), apply(path)) == (2, [])
    assert path.read_text() == "in (<loc>Rome</loc>). Then"


@pytest.mark.parametrize("job", ["normalize", "audit", "diff"])
def test_a_log_does_not_erase_decisions(annonorm, write, log, job):
    path = write("a.txt", TWICE)
    for _ in range(2):
        assert annonorm("normalize", path, "--log", log).status == 0
    decide(log, "accept")
    decided = log.read_text()
    outcome = annonorm(job, *[path] * (2 if job == "diff" else 1), "--log", log)
    assert outcome.status == 2 and "holds decisions" in " ".join(outcome.err.split())
    assert log.read_text() == decided


def test_the_record_of_accepted_changes_is_written_again(annonorm, write, log, tmp_path):
    path = write("a.txt", TWICE)
    normalizer.normalize(path, log=log)
    decide(log, "accept")
    for _ in range(2):
        assert (
            annonorm("normalize", path, "--decisions", log, "--log", tmp_path / "made").status == 0
        )


@pytest.mark.parametrize(
    ("folder", "given"), [(".", "ref/one"), ("ref/one", "."), ("ref", "one/a.txt")]
)
def test_a_part_of_the_corpus_from_any_folder(
    write, log, apply, tmp_path, monkeypatch, folder, given
):
    names = ["ref/a.txt", "ref/one/a.txt", "ref/one/b.txt"]
    paths = [write(name, "in <loc>Oslo,</loc> and <loc>Bern,</loc> on") for name in names]
    kept = {"a": "Bern,", "one/a": "Oslo,", "one/b": "Bern,"}
    monkeypatch.chdir(tmp_path)
    normalizer.normalize("ref", log=log)
    decide(log, lambda _, own: "refuse" if own["before"]["text"] == kept[own["document"]] else None)
    monkeypatch.chdir(folder)
    assert apply(given) == []
    assert paths[1].read_text() == "in <loc>Oslo,</loc> and <loc>Bern</loc>, on"


def test_doubts_are_logged_only_on_request(annonorm, write, log):
    path = write("a.txt", "<pers>Kim X.</pers> He")
    annonorm("normalize", path, "--log", log)
    assert log.read_text() == ""
    assert "only if accepted" in annonorm("normalize", path, "--diff", "--doubts").out


def test_a_decision_outlasts_other_changes_and_another_layout(write, log, apply, tmp_path):
    normalizer.normalize(write("a.txt", TWICE), log=log)
    decide(log, lambda number, _: "refuse" if number == 1 else None)
    body = "\n <p>in\t<org>Oslo</org>, <loc>and</loc></p>\r\n"
    body += "<p> in  <loc>Oslo,</loc> and in (Rome). Then</p>"
    path = write("renamed.xml", xml(body, "doc"))
    assert apply(path) == []
    assert path.read_bytes().decode() == xml(body, "doc")


LONG = "some words that fill the context of a span, on either side of it, up to the brim"
LINES = [f"{LONG} <loc>{name},</loc> {LONG}\n" for name in ("Oslo", "Oslo", "Rome", "Bern")]


@pytest.mark.parametrize(
    ("edited", "kept", "stale"),
    [
        (["New text.\n", *LINES, "More.\n"], ["Rome,", "Bern,"], 2),
        (LINES[1:], ["Rome,", "Bern,"], 2),
        ([*LINES[:2], LINES[3]], ["Bern,"], 3),
        ([*LINES, LINES[2]], ["Bern,"], 3),
        ([own.replace("Rome", "Roma") for own in LINES], ["Bern,"], 3),
        (
            [own.replace("<loc>Rome,</loc>", "Rome,") for own in LINES],
            ["Oslo,", "Oslo,", "Bern,"],
            1,
        ),
    ],
)
def test_in_an_edited_text_a_decision_is_found_surely_or_is_stale(
    write, log, apply, edited, kept, stale
):
    normalizer.normalize(write("a.txt", "".join(LINES)), log=log)
    decide(log, "refuse")
    path = write("a.txt", "".join(edited))
    assert [code for code, _ in apply(path)] == ["stale-decision"] * stale
    assert re.findall(r"<loc>(\w+,)</loc>", path.read_text()) == kept


def test_a_decision_does_not_pass_to_the_document_that_takes_its_number(write, log, apply):
    texts = {"Oslo, and": 0, "Not in Oslo, and so on": 7, "At Bern, too": 3}
    spans = ({"start": start, "end": start + 5, "label": "loc"} for start in texts.values())
    lines = [json.dumps({"text": text, "spans": [next(spans)]}) + "\n" for text in texts]
    normalizer.normalize(write("a.jsonl", "".join(lines)), log=log)
    decide(log, lambda number, _: None if number else "refuse")
    path = write("a.jsonl", "".join(lines[1:]))
    assert [code for code, _ in apply(path)] == ["stale-decision"]
    assert normalizer.load(path)[0].spans == ((7, 11, "loc"),)


def test_a_decision_stays_with_its_own_file(write, log, apply, tmp_path):
    paths = [write(f"{folder}/a.txt", "in <loc>Oslo,</loc> and") for folder in ("one", "two")]
    normalizer.normalize(*paths, log=log)
    decide(log, lambda number, _: "refuse" if number else None)
    normalizer.normalize(*paths, decisions=log, in_place=True)
    assert ["Oslo,<" in path.read_text() for path in paths] == [False, True]

    other = normalizer.normalize(write("b.txt", "<loc>Bern</loc>"), decisions=log)
    assert (
        other.findings == [] and "1 × a decision is for a file that was not given" in other.notes[0]
    )
    copies = [write(f"copy{number}/a.txt", "in <loc>Oslo,</loc> and") for number in (1, 2)]
    with pytest.raises(normalizer.AnnonormError, match="several documents"):
        normalizer.normalize(*copies, decisions=log, in_place=True)
    assert all("Oslo,<" in path.read_text() for path in copies)


def test_decisions_that_contradict_each_other_are_not_applied(write, log, apply):
    path = write("a.txt", "<loc>New York</loc> City")
    lines = []
    for new in ("<loc>New York City</loc>", "New <loc>York</loc> City"):
        normalizer.diff(path, write("b.txt", new), log=log)
        lines += decide(log, "accept")
        log.unlink()
    log.write_text("\n\n".join(map(json.dumps, lines)))
    assert [code for code, _ in apply(path)] == ["stale-decision"] * 2
    assert path.read_text() == "<loc>New York</loc> City"


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda line: line.replace("null", '"yes"'), "log.jsonl:1: The decision 'yes' is not"),
        (lambda line: line.replace("null", '"accept"').replace(".txt", r"\u0000"), "'path' cannot"),
        (lambda line: line.replace("null", '"accept"').replace(".txt", r"\ud800"), "log.jsonl:1"),
        (lambda line: line[:-9], "log.jsonl:1: it is no JSON"),
        (lambda line: '{"text": "a corpus"}', "no change with the key 'decision'"),
        (lambda line: line.replace("null", '"accept", "version": 2'), "later version"),
        (lambda line: line.replace("null", '"accept"').replace('"Oslo"', '"Os"'), "do not fit"),
        (
            lambda line: line.replace("null", '"accept"').replace('"loc"', "3"),
            "'label' cannot be 3",
        ),
    ],
)
def test_a_faulty_line_stops_the_job(annonorm, write, log, edit, message):
    path = write("a.txt", "in <loc>Oslo,</loc> and")
    normalizer.normalize(path, log=log)
    log.write_text(edit(log.read_text()))
    outcome = annonorm("normalize", path, "--decisions", log, "--in-place")
    assert outcome.status == 2 and message in " ".join(outcome.err.split())
    assert path.read_text() == "in <loc>Oslo,</loc> and"


def test_a_file_saved_on_windows_and_a_line_written_by_hand(write, log, apply):
    path = write("a.txt", "à <loc>Oslo</loc> et Bern")
    before = {"label": "loc", "start": 2, "text": "Oslo"}
    records = [
        {"document": "a", "before": before, "after": before | {"label": "org"}},
        {"document": "a", "before": None, "after": {"label": "loc", "start": 10, "text": "Bern"}},
    ]
    lines = (json.dumps(record | {"decision": "accept"}) + "\r\n" for record in records)
    log.write_bytes("".join(lines).encode("utf-8-sig"))
    assert (apply(path), path.read_text("utf-8")) == ([], "à <org>Oslo</org> et <loc>Bern</loc>")


def test_decisions_in_memory():
    old = Document("d", "Oslo and Bern", [(0, 4, "loc")])
    new = replace(old, spans=[(0, 4, "org"), (9, 13, "loc")])
    accepted = [replace(own, decision="accept") for own in normalizer.diff(old, new).changes]
    assert normalizer.normalize(old, decisions=accepted).documents == [new]


def test_a_rule_sees_where_a_decision_puts_its_neighbour(write, log, apply):
    path = write("a.txt", "<ref>Ito (1976</ref><loc>) Oslo</loc> and <ref>Abe (1977</ref>) Bern")
    new = write("b.txt", "<ref>Ito (1976</ref>) Oslo and <ref>Abe (1977</ref><loc>) Bern</loc>")
    normalizer.diff(path, new, log=log)
    decide(log, "accept")
    assert [code for code, _ in apply(path)] == ["change-blocked"]
    assert path.read_text() == new.read_text().replace("(1976</ref>)", "(1976)</ref>")


def test_a_brat_span_with_an_attribute_is_relabelled_but_not_removed(write, log, apply):
    write("c/a.txt", "Oslo and Bern")
    lines = "T1\tloc 0 4\tOslo\nA1\tSure T1\nT2\tloc 9 13\tBern\n#1\tAnnotatorNotes T2\tcheck\n"
    path = write("c/a.ann", lines)
    normalizer.diff(path, write("a.txt", "<org>Oslo</org> <x>and</x> Bern"), log=log)
    decide(log, "accept")
    [(code, message)] = apply(path)
    assert code == "change-blocked" and "'Bern' was not removed" in message
    assert path.read_text() == lines.replace("loc 0", "org 0") + "T3\tx 5 8\tand\n"


@pytest.mark.parametrize(
    ("name", "old", "spans", "after", "reason"),
    [
        (
            "a.xml",
            xml('<gene id="1">a <i>b</i></gene> c <i>d e</i> f'),
            [(2, 5, "gene"), (8, 11, "gene")],
            xml('a <gene id="1"><i>b</i> c</gene> <i>d e</i> f'),
            "the file cannot hold it",
        ),
        (
            "a.conll",
            "ab B-x\nc O\n",
            [(0, 1, "x"), (3, 4, "y")],
            "ab B-x\nc B-y\n",
            "enter a token",
        ),
        ("a.conll", "a B-x\nb I-x\n", [(0, 3, "x"), (2, 3, "y")], "a B-x\nb I-x\n", "cannot hold"),
        (
            "a.conll",
            "a O\n\nb O\nc B-x\n",
            [(0, 3, "x"), (4, 5, "y")],
            "a O\n\nb O\nc B-y\n",
            "cannot hold",
        ),
        ("a.txt", "<x>a b</x> c", [(0, 3, "x"), (2, 5, "y")], "<x>a b</x> c", "cross another"),
    ],
)
def test_what_a_file_cannot_hold_is_reported_and_the_rest_is_made(
    write, log, apply, name, old, spans, after, reason
):
    path = write(name, old)
    [document] = normalizer.load(path)
    normalizer.diff(path, replace(document, spans=spans), log=log)
    decide(log, "accept")
    [(code, message)] = apply(path, rules="none")
    assert code == "change-blocked" and reason in message
    assert path.read_text() == after


def test_a_decision_keeps_a_file_valid_for_its_task(write, log, apply):
    path = write("a.xml", xml("<gene>p53 and ras</gene> or myc"))
    [document] = normalizer.load(path)
    spans = [*document.spans, (0, 3, "gene"), (15, 18, "drug")]
    normalizer.diff(path, replace(document, spans=spans), log=log)
    decide(log, "accept")
    nested, foreign = (message for _, message in apply(path, task="gene"))
    assert "the task 'gene' forbids" in nested and "has no label 'drug'" in foreign


def test_diff_lists_sums_and_measures(annonorm, write):
    long = "very " * 20
    old = write(
        "old.txt", f"<a>{long}long</a> one <a>two</a> <a>three</a> four <c>five</c> <a>six</a> x"
    )
    new = write(
        "new.txt", f"<a>{long}long one</a> <c>two</c> three <c>four</c> <C>five</C> <c>six x</c>"
    )
    outcome = annonorm("diff", old, new)
    verbs = re.findall(r"old.txt:1:\d+: (.*)", outcome.out)
    assert verbs == ["moved", "relabelled", "removed", "added", "moved and relabelled"]
    assert outcome.status == 1 and f"⟦{long}long one⟧" in outcome.out

    forth, back = annonorm.json("diff", old, new), annonorm.json("diff", new, old)
    assert forth["by_label"]["c"] == dict.fromkeys(forth["counts"], 0) | {"same": 1, "added": 1}
    figures = ["boundary_share", "strict_f", "half_point_f"]
    assert [forth[key] for key in figures] == [back[key] for key in figures] == [0.2, 0.2, 0.4]
    assert annonorm("diff", old, old).status == 0
    assert annonorm("diff", old, write("other.txt", "<a>other</a> text")).status == 2


def test_audit_proposes_what_settles_each_inconsistency(annonorm, write, log, apply):
    lines = [
        "<loc>Oslo</loc> / <loc>Oslo</loc> / <org>Oslo</org> / Oslo",
        "<org>Acme Ltd</org> ; <org>Acme Ltd</org> ; <org>Acme</org> Ltd ; <org>Bore</org> Ltd",
        "<org>Zeta Ltd</org> ; <pers>Will</pers> : Will : Will",
    ]
    path = write("a.txt", "\n".join(lines))
    result = annonorm.json("audit", path, "--log", log)
    [labels] = [own for own in result["strings"] if own["kind"] == "labels"]
    assert [[place["column"] for place in own["places"]] for own in labels["markings"]] == [
        [1, 19],
        [37],
    ]
    assert [len(result["edges"][0][key]) for key in ("inside_places", "outside_places")] == [3, 2]
    assert "a.txt:1:19" in annonorm("audit", path, "--places").out

    assert apply(path) == [] and path.read_text() == "\n".join(lines)
    decide(log, "accept")
    assert apply(path) == []
    assert not any(normalizer.audit(path).totals.values())
    assert Counter(re.findall(r"<(\w+)>(.*?)</", path.read_text())) == {
        ("loc", "Oslo"): 4,
        ("org", "Acme Ltd"): 3,
        ("org", "Bore Ltd"): 1,
        ("org", "Zeta Ltd"): 1,
    }


def test_audit_counts_no_broken_file_and_no_reference_list(write):
    citation = "<patcit><text>US 1234567</text></patcit>"
    body = f"<description><p>See {citation}.</p></description>"
    body += f"<ep-reference-list><p>{citation}</p></ep-reference-list>"
    folder = write("c/a.xml", xml(body, "ep-patent-document")).parent
    write("c/b.xml", xml("<p>AT&T</p>", "ep-patent-document"))
    result = normalizer.audit(folder)
    assert (result.documents, result.entities, result.strings) == (1, 1, [])


def test_impact_takes_decisions_on_rules_to_both_sides(annonorm, write, log):
    text = "<loc>Oslo,</loc> and <pers>Kim X.</pers> He and <loc>Bern,</loc> on"
    reference, run = (
        write("r.txt", text),
        write("h.txt", text.replace("Bern,</loc>", "Bern</loc>,")),
    )
    normalizer.normalize(reference, log=log, doubts=True)
    decide(log, lambda number, _: ["refuse", "accept", None][number])
    result = annonorm.json("impact", reference, run, "--decisions", log)
    (system,) = result["systems"]
    assert (result["reference_changed"], system["hypothesis_changed"]) == (2, 1)
    assert (system["after"]["ser"], system["fixed"], system["broken"]) == (0, 1, 0)

    decide(log, "refuse")
    other = annonorm.json("impact", reference, run, "--decisions", log)
    digests = [re.search(r"\|decisions:(\w+)", own["signature"])[1] for own in (result, other)]
    assert digests[0] != digests[1] and other["reference_changed"] == 0


@pytest.mark.parametrize("on_change", [None, "accept", "refuse"])
def test_impact_settles_a_doubt_after_a_change_on_both_sides(annonorm, write, log, on_change):
    reference, run = write("r.txt", DOUBTFUL), write("h.txt", DOUBTFUL)
    normalizer.normalize(reference, log=log, doubts=True)
    decide(log, lambda number, _: "accept" if number else on_change)
    (system,) = annonorm.json("impact", reference, run, "--decisions", log)["systems"]
    assert (system["after"]["ser"], system["broken"]) == (0, 0)


def test_impact_keeps_corrections_to_the_reference(annonorm, write, log, tmp_path):
    reference = write("r.txt", "<loc>New</loc> York and Bern and Oslo and <loc>of</loc>")
    run = write("h.txt", "<loc>New</loc> York and <loc>Bern</loc> and Oslo and of")
    new = write("n.txt", "<loc>New York</loc> and <loc>Bern</loc> and <loc>Oslo</loc> and of")
    normalizer.diff(reference, new, log=log)
    decide(log, "accept")
    options = ["--decisions", log, "--errors", "--report", tmp_path / "page.html"]
    (system,) = annonorm.json("impact", reference, run, *options)["systems"]
    assert system["after"]["counts"] == annonorm.json("score", new, run)["systems"][0]["counts"]
    assert (system["hypothesis_changed"], system["fixed"], system["broken"]) == (0, 2, 1)
    assert [own["column"] for own in system["after"]["errors"]] == [1, 34]


# The property of `diff`, in every writable format.
WORDS = ["Ab", "cé", "(", "x", "🙂", "&", "de"]
LABELS = ["loc", "org"]


def converted(format):
    def write(folder, document):
        normalizer.convert(document, to=format, output=f"{folder}/", allow_loss=True)

    return write


def as_pubtator(folder, document):
    rows = [f"1\t{a}\t{b}\t{document.text[a:b]}\t{label}\tD{a}\n" for a, b, label in document.spans]
    (folder / "d.pubtator").write_text(f"1|t|{document.text}\n1|a|\n{''.join(rows)}\n", "utf-8")


def as_bioc_xml(folder, document):
    def quoted(text):
        return text.replace("&", "&amp;")

    annotations = "".join(
        f'\n  <annotation id="{number}"><infon key="type">{label}</infon><!-- {number} -->'
        f'<location offset="{a}" length="{b - a}"/>'
        f"<text>{quoted(document.text[a:b])}</text></annotation>"
        for number, (a, b, label) in enumerate(document.spans)
    )
    passage = (
        f"<passage><offset>0</offset><text>{quoted(document.text)}</text>{annotations}\n</passage>"
    )
    content = (
        f"<collection><source/><date/><key/><document><id>d</id>{passage}</document></collection>"
    )
    (folder / "d.xml").write_text(content, "utf-8")


def as_bioc_json(folder, document):
    annotations = [
        {
            "id": str(number),
            "infons": {"type": label},
            "text": document.text[a:b],
            "locations": [{"offset": a, "length": b - a}],
        }
        for number, (a, b, label) in enumerate(document.spans)
    ]
    passage = {"offset": 0, "infons": {}, "text": document.text, "annotations": annotations}
    content = {"source": "", "documents": [{"id": "d", "infons": {}, "passages": [passage]}]}
    (folder / "d.json").write_text(json.dumps(content, indent=1), "utf-8")


def as_stm(folder, document):
    text = document.text
    last_start = len(text) + 1
    for a, b, label in sorted(document.spans, reverse=True):
        if b < last_start:
            text = f"{text[:a]}[{label} {text[a:b]} ]{text[b:]}"
            last_start = a
    (folder / "d.stm").write_text(f"d 1 s 0.0 9.0 <o> {text}\n", "utf-8")


def without(pattern):
    return lambda content: re.sub(pattern, "", content, flags=re.DOTALL)


# How to write each format, what is left of a file without its spans, and how spans may overlap.
FORMATS = {
    "xml": (converted("xml"), without(r"</?(?:loc|org|entity)\b[^>]*>"), "nested"),
    "tagged": (converted("tagged"), without(r"</?(?:loc|org)>"), "nested"),
    "stm": (as_stm, without(r"\[(?:loc|org)|\]|\s"), "nested"),
    "conll": (converted("conll"), without(r"[BI]-\w+|O\b"), "flat"),
    "tokens": (converted("tokens"), without(r'"(?:[BI]-\w+|O)"'), "flat"),
    "brat": (converted("brat"), without(r"T\d+\t[^\n]*\n"), "any"),
    "jsonl": (converted("jsonl"), without(r'\{"start[^}]*\}|\[\d+, \d+, "\w+"\]|, '), "any"),
    "pubtator": (as_pubtator, without(r"\n1\t[^\n]*"), "any"),
    "bioc-xml": (as_bioc_xml, without(r"\s*<annotation.*?</annotation>"), "any"),
    "bioc-json": (as_bioc_json, without(r'"annotations": \[.*\](?=\s*\}\s*\]\s*\}\s*\])'), "any"),
}


@st.composite
def two_annotations(draw):
    words = ["Go", *draw(st.lists(st.sampled_from(WORDS), min_size=2, max_size=7))]
    starts = [len(" ".join([*words[:index], ""])) if index else 0 for index in range(len(words))]
    indices = st.integers(1, len(words) - 1)
    spans = st.builds(
        lambda pair, label: (starts[min(pair)], starts[max(pair)] + len(words[max(pair)]), label),
        st.tuples(indices, indices),
        st.sampled_from(LABELS),
    )
    text = " ".join(words)
    return [Document("d", text, draw(st.lists(spans, max_size=4))) for _ in range(2)]


def fits(spans, overlap):
    pairs = [
        (one, other) for at, one in enumerate(sorted(spans)) for other in sorted(spans)[at + 1 :]
    ]
    if overlap == "flat":
        return all(one[1] <= other[0] for one, other in pairs)
    return overlap == "any" or not any(
        one[0] < other[0] < one[1] < other[1] for one, other in pairs
    )


@pytest.mark.parametrize("name", FORMATS)
@given(versions=two_annotations())
def test_accepting_a_diff_gives_the_new_spans_and_leaves_the_rest(tmp_path_factory, name, versions):
    write, bare, overlap = FORMATS[name]
    old, new = versions
    folder, log = tmp_path_factory.mktemp("old"), tmp_path_factory.mktemp("log") / "log.jsonl"
    write(folder, old)
    format = {"tokens": "jsonl", "bioc-xml": "bioc", "bioc-json": "bioc"}.get(name, name)
    options = {"format": format}
    new = replace(new, id=normalizer.load(folder, **options)[0].id)
    before = files_in(folder)
    changes = normalizer.diff(folder, new, log=log, **options).changes
    decide(log, "accept")

    result = normalizer.normalize(folder, rules="none", decisions=log, in_place=True, **options)
    left = normalizer.diff(folder, new, **options).changes
    assert {own.code for own in result.findings} <= {"change-blocked"}
    assert result.changed_entities + len(result.findings) == len(changes)
    assert bool(left) == bool(result.findings) == (not fits(new.spans, overlap))
    after = files_in(folder)
    assert {key: bare(own.decode()) for key, own in after.items()} == {
        key: bare(own.decode()) for key, own in before.items()
    }
    normalizer.normalize(folder, rules="none", decisions=log, in_place=True, **options)
    assert files_in(folder) == after


def test_results_do_not_depend_on_batches(monkeypatch, log, tmp_path):
    paths = [SAMPLES / "patent" / name for name in ("reference", "patterns")]

    def results():
        compared = normalizer.diff(*paths, log=log, details=True)
        decide(log, lambda number, _: [None, "accept", "refuse"][number % 3])
        applied = normalizer.normalize(paths[0], decisions=log, details=True)
        log.unlink()
        return compared, applied.review, applied.by_rule, normalizer.audit(paths[0], details=True)

    expected = results()
    monkeypatch.setattr("normalizer.model.thresholds.BATCH_BYTES", 1)
    assert results() == expected


def test_a_removal_does_not_pass_to_a_span_that_another_decision_made(log):
    document = Document("d", ') " ( X.', [(0, 5, "org"), (2, 3, "org"), (4, 8, "loc")])
    normalizer.normalize(document, log=log, doubts=True)
    decide(log, "accept")
    once = normalizer.normalize(document, decisions=log).documents
    assert once[0].spans == ((0, 3, "org"), (6, 8, "loc"))
    assert normalizer.normalize(once, decisions=log).documents == once


def test_diff_advises_no_option_that_it_lacks(annonorm, write):
    outcome = annonorm("diff", write("a.txt", "<loc>Oslo</loc>"), write("b.txt", "<loc>Rome</loc>"))
    assert outcome.status == 2
    assert "Its text is not" in outcome.err
    assert "output: --align" not in outcome.err
