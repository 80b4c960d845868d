"""Rules that heed the corpus: its words, its marks, its habits, and the paragraph's symbols."""

import json
import random
import re
from itertools import product

import pytest
from conftest import files_in, xml
from hypothesis import given
from hypothesis import strategies as st

import normalizer
from normalizer import Document
from normalizer.model.brackets import BRACKETS, Pairs

# Enough words for a word's absence to count. "Then" starts sentences, and -ingen ends plain words.
PROSE = "we went from singen to tuttlingen and then to solingen where all was quiet\n" * 80


def mentions(path):
    return [doc.text[start:end] for doc in normalizer.load(path) for start, end, _ in doc.spans]


@pytest.mark.parametrize(
    ("line", "after"),
    [
        ("<loc>Thun.</loc> Boats leave Thun daily", "Thun"),
        ("<loc>Thun.</loc> Boats leave daily", "Thun."),
        ("<loc>Thun.</loc> Then boats leave", "Thun"),
        ("<loc>Thun.</loc> Then Thun. Then Thun. Then", "Thun."),
        ("<loc>Thun.</loc> Boats: Thun. Thun and Thun", "Thun"),
        ("<loc>Thun.</loc> Boats: Thun. Thun. Thun, Thun and Thun", "Thun."),
        ("<loc>Hedelfingen.</loc> Boats leave", "Hedelfingen"),
        ("<loc>Hedelfingerstr.</loc> Boats leave", "Hedelfingerstr."),
        ("<loc>Thun.</loc> boats leave Thun daily", "Thun"),
        ("<pers>Thuc.</pers> 3, 82 and Thuc 4 and Thuc 5", "Thuc."),
        ("<loc>Hauptweg 12.</loc> Boats leave", "Hauptweg 12"),
        ("<pers>Erik 14.</pers> var konge", "Erik 14."),
        ("<loc>Тверь.</loc> Поезд в Тверь идёт", "Тверь"),
        ("<loc>Тверская обл.</loc> Поезд, обл. Центр", "Тверская обл."),
        ("<loc>Gene\u0300ve.</loc> Boats leave Genève daily", "Gene\u0300ve"),
        ("<loc>Thun .</loc> Boats leave Thun daily", "Thun"),
    ],
)
def test_a_period_goes_only_on_evidence(normalized, tmp_path, line, after):
    normalized("a.txt", f"{line}\n{PROSE}")
    assert mentions(tmp_path / "a.txt") == [after]


@pytest.mark.parametrize(
    ("line", "after"),
    [
        ("<loc>London.</loc> Then", "London"),
        ("<org>IBM.</org> Then", "IBM"),
        ("<loc>London.</loc> Then London. It", "London"),
        ("<time>1990.</time> godine", "1990."),
        ("<pers>Verg.</pers> Aen. and Verg. Ecl.", "Verg."),
        ("<org>Tagbl. Wbl.</org> Then", "Tagbl. Wbl."),
        ("<loc>London.</loc>\n1990 was", "London"),
        ("<loc>पटना।</loc> फिर", "पटना"),
        ("<loc>تونس،</loc> ثم", "تونس"),
        ("<loc>Երևան։</loc> Ապա", "Երևան"),
        ("<org>Yahoo!</org> Then", "Yahoo!"),
    ],
)
def test_a_tiny_corpus_goes_by_shape(normalized, tmp_path, line, after):
    normalized("a.txt", line)
    assert mentions(tmp_path / "a.txt") == [after]


def test_a_sentences_start_is_evidence_in_columns_too(normalized):
    prose = "".join(f"{word} O\n" for word in PROSE.split())
    before = f"Thun B-LOC\n. I-LOC\n\nThen O\n{prose}"
    assert normalized("a.conll", before) == before.replace("I-LOC", "O")


def test_a_title_in_capitals_holds_no_symbol(normalized):
    before = "<gene>HEAT SHOCK PROTEIN</gene> <gene>heat shock protein</gene> <gene>P53 GENE</gene>"
    assert normalized("a.txt", before, "--task", "gene") == before.replace(
        " GENE</gene>", "</gene> GENE"
    )


def test_the_log_and_the_diff_give_the_evidence(annonorm, write, tmp_path):
    path = write("a.txt", f"<loc>Thun.</loc> Boats leave Thun for Thun\n{PROSE}")
    outcome = annonorm("normalize", path, "--diff", "--log", tmp_path / "log.jsonl")
    evidence = "elsewhere 'Thun' has a period 0 times in 2"
    assert f"final-period ({evidence})" in outcome.out
    assert json.loads((tmp_path / "log.jsonl").read_text())["evidence"] == evidence


def test_a_doubt_is_reported_once_for_each_string(write):
    write("c/b.txt", "<pers>Kim X.</pers> Go\n<pers>Kim X.</pers> Go X or X or X or X\n")
    folder = write("c/a.txt", "\n<pers>Kim X.</pers> Go <pers>Kim Y.</pers> Go").parent
    write("c/c.txt", "<pers>Kim Z.</pers> Go, Z. Go and <pers>Kim Q.</pers>, who")
    findings = normalizer.normalize(folder).findings
    assert [(own.place.path[-5:], own.place.line) for own in findings] == [("a.txt", 2)] * 2
    assert [own.message.endswith("It occurs 3 times.") for own in findings] == [True, False]


def quoted(inside, outside, label="org"):
    lines = [f"at <{label}>„Inn {number}“</{label}> we" for number in range(inside)]
    lines += [f"at „<{label}>Bar {number}</{label}>“ we" for number in range(outside)]
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize(
    ("inside", "outside", "options", "changed", "line"),
    [
        (20, 1, {}, 0, "quotes left a convention of the corpus, which 20 of 21 spans follow."),
        (20, 1, {"task": "generic"}, 0, "quotes left"),
        (20, 1, {"enable": ["title"]}, 0, "quotes left"),
        (20, 15, {}, 20, None),
        (5, 0, {}, 5, None),
        (20, 1, {"rules": "punctuation"}, 20, "quotes reverses a habit of the corpus, which 20 of"),
        (20, 1, {"enable": ["quotes"]}, 20, "quotes reverses"),
        (20, 1, {"task": "oldpress"}, 20, "quotes reverses"),
    ],
)
def test_a_habit_yields_only_to_chosen_rules(write, inside, outside, options, changed, line):
    result = normalizer.normalize(write("a.txt", quoted(inside, outside)), **options)
    assert result.changed_entities == changed
    assert [own[: len(line)] for own in result.habits] == ([line] if line else [])


def test_a_label_may_have_a_habit_of_its_own(annonorm, write):
    path = write("a.txt", quoted(9, 0, "work") + quoted(3, 30))
    out = annonorm("normalize", path, "--check").out
    assert "which 9 of 9 'work' spans follow" in out and "Would change 3 of" in out


def test_faults_are_mended_however_common(normalized):
    line = "see <ref> Ito (1976</ref>) and <org>„Inn“,</org> or <org>x</org>, <org>y</org>,\n"
    after = "see  <ref>Ito (1976)</ref> and <org>„Inn“</org>, or <org>x</org>, <org>y</org>,\n"
    assert normalized("a.txt", line * 10) == after * 10


@pytest.mark.parametrize("line", ["<ref>Cell {}.</ref> Go\n", "in <loc>U.S</loc>. {} go\n"])
def test_periods_may_be_a_habit_and_then_raise_no_doubt(write, line):
    result = normalizer.normalize(write("a.txt", "".join(map(line.format, range(100, 120)))))
    assert (result.changed_entities, result.findings, len(result.habits)) == (0, [], 1)


def test_a_signature_tells_rules_that_yield_from_chosen_ones(write):
    path = write("a.txt", quoted(20, 0))
    left, chosen = (normalizer.impact(path, path, rules=rules) for rules in (None, "punctuation"))
    assert (left.reference_changed, chosen.reference_changed) == (0, 20)
    assert left.signature != chosen.signature


@pytest.mark.parametrize("apply", ["both", "hypothesis"])
def test_impact_judges_both_sides_by_the_reference(write, apply):
    reference = write("r.txt", quoted(20, 0))
    run = write("h.txt", re.sub("<org>(„Inn (?:..|[0-5])“)</org>", r"\1", quoted(20, 0)))
    assert normalizer.normalize(run).changed_entities == 4
    assert normalizer.impact(reference, run, apply=apply).systems[0].hypothesis_changed == 0

    reference = write("r.txt", "<gene>actin</gene> gene, <gene>actin</gene>")
    run = write("h.txt", "<gene>actin gene</gene>, actin")
    assert normalizer.impact(reference, run, task="gene", apply=apply).systems[0].fixed == 1


def test_a_mark_that_a_rule_makes_is_evidence_at_once(normalized):
    before = "<gene>actin gene</gene> and <gene>the Actin,</gene> <gene>myosin gene</gene>"
    after = "<gene>actin</gene> gene and the <gene>Actin</gene>, <gene>myosin gene</gene>"
    assert normalized("a.txt", before, "--task", "gene") == after


USERS_RULE = """version = 1
[[rule]]
id = "river"
why = "A river goes by its bare name, if it ever does."
action = "trim"
edge = "end"
pattern = ' River'
evidence = [{ when = '^Red', then = "leave" }, { corpus = "marked-alone", then = "%s" }]
"""


def test_a_users_rule_can_ask_for_evidence(annonorm, write, normalized):
    before = (
        "<loc>Po River</loc> <loc>Po</loc> <loc>Red River</loc> <loc>Red</loc> <loc>Fly River</loc>"
    )
    after = before.replace("Po River</loc>", "Po</loc> River")
    assert normalized("a.txt", before, "--rules", write("r.toml", USERS_RULE % "apply")) == after
    assert "can only permit" in annonorm("rules", write("r.toml", USERS_RULE % "leave")).err
    dropping = USERS_RULE.replace('"trim"', '"drop"') % "apply"
    assert "needs a moved boundary" in annonorm("rules", write("r.toml", dropping)).err


def test_adjust_puts_a_ground_before_the_inherited_ones(write, normalized):
    rules = """version = 1
    extends = ["punctuation"]
    adjust.final-period.evidence = [{ labels = ["work"], then = "leave" }]
    adjust.trailing-separator.evidence = [{ labels = ["work"], then = "leave" }]"""
    before = "<work>Ajax.</work> <work>Ion,</work> <loc>Oslo.</loc> <loc>Rome,</loc>"
    after = "<work>Ajax.</work> <work>Ion,</work> <loc>Oslo</loc>. <loc>Rome</loc>,"
    assert normalized("a.txt", before, "--rules", write("r.toml", rules)) == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("(<a>Doe, Steps 1) and 2, 1-11</a>).", None),
        ("(see <a>Act 4 lit. e)</a>).", None),
        ("see <a>Act 4 lit. e)</a>.", None),
        ("(see <a>Act 4, 12)</a> and b) more", "(see <a>Act 4, 12</a>) and b) more"),
        ("see <a>Abs. 1 aa)</a> or <a>§3a)</a> or <a>Nr. 1.2)</a> or <a>3(1)b)</a>", None),
        ("(<a>a) Doe</a>", "<a>(a) Doe</a>"),
        ("(far back, " + "x " * 200 + "<a>Doe (Wiley</a>) on", None),
        ("(far back, " + "x " * 200 + "\n\n<a>Doe (Wiley</a>) on", ...),
        ("<a>Doe {Notes 3, 2006)</a>.", None),
        ("[see <a>Doe (1985]</a> on", "[see <a>Doe (1985</a>] on"),
        ("<a>[CuCl(PPh3)L]</a> and <a>{Cd2(OH)2}</a>", None),
        ("<a>[Doe (1976)]</a>", "[<a>Doe (1976)</a>]"),
        ('<a>„Revue"</a> and <a>die „Revue"</a>', None),
        ("“far back " + "x " * 200 + "<a>Doe”</a>", "“far back " + "x " * 200 + "<a>Doe</a>”"),
        ('"one" and <a>Disk 3.5"</a>', None),
        ('他说<a>"北京"</a>很好', '他说"<a>北京</a>"很好'),
    ],
)
def test_a_partner_is_sought_in_the_paragraph(normalized, before, after):
    if after is ...:
        after = before.replace("</a>)", ")</a>")
    assert normalized("a.txt", before.replace("a>", "ref>")) == (after or before).replace(
        "a>", "ref>"
    )


def test_context_ends_with_the_paragraph(normalized):
    before = xml(
        "<p>in <loc>London.</loc></p><p>1. Next <loc>Rome (Lazio</loc></p><p>) on</p>", "doc"
    )
    assert normalized("a.xml", before) == before.replace(".</loc>", "</loc>.")


@pytest.mark.one_size
def test_no_change_leaves_more_symbols_unpaired():
    chance = random.Random(0)
    pieces = [*'()()[]"“”„«» .,', " ", "a", " 1", "Ito"]
    documents = []
    for number in range(6000):
        left, mention, right = ("".join(chance.choices(pieces, k=size)) for size in (3, 4, 3))
        span = (len(left), len(left + mention), "x")
        documents.append(Document(str(number), left + mention + right, [span]))
    changes = normalizer.normalize(documents, rules="punctuation").changes
    assert len(changes) > 2000
    kinds = [Pairs([pair]) for pair in BRACKETS[:2]]
    kinds.append(Pairs(normalizer.load_rules("quotes").rules[2].action.pairs))
    for change, kind in product(changes, kinds):
        if change.rule in ("brackets", "quotes") and not set(change.before.text).isdisjoint(
            kind.symbols
        ):
            lone_before, lone_after = (
                kind.balance(own.text).lone for own in (change.before, change.after)
            )
            assert len(lone_after) <= len(lone_before), change


names = st.sampled_from(["actin", "Actin", "p53", "Thun", "Verg", "la Côte", "Côte", "Hedelfingen"])
lines = st.builds(
    lambda label, left, name, right, outside: (
        f"{outside[0]}<{label}>{left}{name}{right}</{label}>{outside[1]}\n"
    ),
    st.sampled_from(["gene", "loc"]),
    st.sampled_from(["", "", "the ", "„"]),
    names,
    st.sampled_from(["", ".", " gene", " gene.", "“", "“,", ","]),
    st.sampled_from([("", " Then"), ("", ". Then"), ("„", "“"), ("Thun ", " on")]),
)
corpora = st.lists(
    st.builds(lambda line, times: line * times, lines, st.sampled_from([1, 1, 2, 9])),
    min_size=2,
    max_size=7,
)
CHOICES = st.sampled_from([{}, {"rules": ["gene", "determiners-fr"]}])


@given(corpora, st.sampled_from(["", PROSE]), CHOICES, st.randoms())
def test_evidence_depends_on_no_batch_or_order_and_serves_once(
    tmp_path_factory, monkeypatch, parts, prose, options, chance
):
    """Promise 10, with promises 2 and 5."""
    root = tmp_path_factory.mktemp("case")
    whole = root / "whole.txt"
    whole.write_text("\n".join([*parts, prose]), "utf-8")
    names = [f"{number}.txt" for number in chance.sample(range(10), len(parts) + 1)]
    (root / "parts").mkdir()
    for name, part in zip(names, [*parts, prose + "end"], strict=True):
        (root / "parts" / name).write_text(part, "utf-8")
    options = {"format": "tagged", **options}
    together = normalizer.impact(root / "parts", root / "parts", **options)
    expected = normalizer.normalize(whole, in_place=True, **options)

    with monkeypatch.context() as patch:
        patch.setattr("normalizer.model.thresholds.BATCH_BYTES", 1)
        apart = normalizer.impact(root / "parts", root / "parts", **options)
        found = normalizer.normalize(root / "parts", in_place=True, **options)
    written = [(root / "parts" / name).read_text("utf-8") for name in names[:-1]]
    assert "\n".join([*written, prose]) == whole.read_text("utf-8")
    assert (found.habits, found.by_rule) == (expected.habits, expected.by_rule)
    assert sorted(own.message for own in found.findings) == sorted(
        own.message for own in expected.findings
    )
    assert apart.reference_changed == together.reference_changed == expected.changed_entities

    saved = files_in(root)
    assert not normalizer.normalize(whole, in_place=True, **options).changes
    assert files_in(root) == saved


@given(st.text("abcdefghijklmnopqrstuvwxyz", min_size=3, max_size=7).map(str.capitalize))
def test_an_unknown_name_is_left_alone(word):
    """Promise 10: no list stands between these and damage."""
    name = "Zq" + word.lower()[:6]
    mentions = [f"{name}.", f"la {name}", f"le {name}", f"{name.lower()} gene", f"the {name}x"]
    documents = [Document("prose", PROSE, [])]
    for mention, label in zip(mentions, ["pers", "loc", "org", "gene", "loc"], strict=True):
        own = mention.replace("Zq", "Z" + "bcdfg"[len(documents) - 1])
        documents.append(Document(None, f"{own} Boats", [(0, len(own), label)]))
    assert not normalizer.normalize(documents, rules=["gene", "determiners-fr"]).changes
