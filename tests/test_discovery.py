"""`audit` and `suggest`."""

import random
import tomllib
from dataclasses import replace

import pytest
from conftest import SAMPLES
from hypothesis import example, given
from hypothesis import strategies as st

import normalizer
from normalizer import Document, Span
from normalizer.jobs.suggest.rulefile import rule_file
from normalizer.rules.rule import Rule


def test_audit_tells_an_owed_closer_from_the_sentences(annonorm, write):
    text = "<c>A (1</c>) x <c>B (2</c>) x <c>C (3)</c> x (<c>D 4</c>) x (<c>E 5)</c> x"
    edges = annonorm.json("audit", write("a.txt", text))["edges"]
    assert [(e["item"], e["role"], e["inside"], e["outside"], e["rule"]) for e in edges] == [
        (")", "owed", 1, 2, "brackets"),
        (")", "of the sentence", 1, 1, "brackets"),
    ]
    assert edges[0]["outside_examples"][0]["mention"]["text"] == "A (1"


def test_audit_finds_strings_marked_in_several_ways(annonorm, write):
    write("c/a.txt", "<org>the Bank</org> and <loc>Oslo</loc>, Oslo, Osloite")
    folder = write("c/b.txt", "the <org>Bank</org> and <org>Oslo</org>, <loc>Rome</loc>").parent
    write("c/c.txt", "Rome")
    result = annonorm.json("audit", folder)
    assert (result["documents"], result["entities"]) == (3, 5)
    assert [(s["kind"], s["text"], s["rule"]) for s in result["strings"]] == [
        ("boundaries", "the Bank", "determiner-en"),
        ("labels", "Oslo", None),
        ("unmarked", "Oslo", None),
    ]
    assert "the ⟦Bank⟧" in annonorm("audit", folder).out


def corpus(seed=0):
    chance, documents = random.Random(seed), []
    for number in range(80):
        text, spans = "", []
        for _ in range(8):
            text += chance.choice(["We saw the ", "With purified ", "Then ", "And in "])
            name = f"{chance.choice(['Ab', 'Cd', 'Ef'])}{chance.randint(1, 99)}"
            name += chance.choice(["", "", " kinase"])
            spans.append(Span(len(text), len(text) + len(name), "gene"))
            text += name + chance.choice(
                [" locus here. ", " binds. ", ". ", " is high. ", " too. "]
            )
        documents.append(Document(str(number), text, spans))
    return documents


def moved(documents, move):
    return [replace(doc, spans=[move(doc.text, span) for span in doc.spans]) for doc in documents]


def planted(documents, share):
    chance = random.Random(1)

    def move(text, span):
        start = span.start - 9 * (
            text.endswith("purified ", 0, span.start) and chance.random() < share
        )
        tail = next((tail for tail in (" locus", ".") if text.startswith(tail, span.end)), "")
        return Span(start, span.end + len(tail) * (chance.random() < share), span.label)

    return moved(documents, move)


def test_planted_conventions_are_recovered(tmp_path):
    result = normalizer.suggest(corpus(), planted(corpus(), 0.5))
    assert result.gain.net_fixed == result.gain.boundary_errors > 100
    assert all(rule.reference_changed == 0 and rule.broken == 0 for rule in result.rules)
    path = tmp_path / "learnt.toml"
    path.write_text(result.rule_file, "utf-8")
    examples = normalizer.check_examples(normalizer.load_rules(path))
    assert all(tried.passed for tried in examples)
    assert {tried.rule for tried in examples} == {rule.rule for rule in result.rules}
    unseen = normalizer.impact(corpus(5), planted(corpus(5), 1), rules=path)
    assert (unseen.systems[0].after.ser, unseen.reference_changed) == (0, 0)


def test_a_rule_for_the_reference_is_marked_and_claims_no_gain():
    result = normalizer.suggest(planted(corpus(), 0.3), corpus())
    period = next(rule for rule in result.rules if rule.rule == "final-period")
    assert (
        result.gain is None and period.reference_changed and "disagrees with itself" in period.why
    )


def by_characters(chance, text, span):
    return Span(
        max(span.start + chance.randint(-2, 1), 0), span.end + chance.randint(-1, 2), span.label
    )


def by_words(chance, text, span):
    if chance.random() < 0.5:
        return span._replace(start=text.rfind(" ", 0, span.start - 1) + 1)
    return span._replace(end=text.index(" ", span.end + 1))


@pytest.mark.parametrize("noise", [by_characters, by_words, lambda chance, text, span: span])
@pytest.mark.parametrize("seed", range(3))
def test_noise_teaches_nothing(noise, seed):
    chance = random.Random(seed)
    run = moved(
        corpus(), lambda text, span: noise(chance, text, span) if chance.random() < 0.3 else span
    )
    result = normalizer.suggest(corpus(), run)
    assert (result.gain, result.rules) == (None, [])


def test_suggest_writes_a_file_that_loads(annonorm, tmp_path):
    paths, output = (
        (SAMPLES / "gene/reference.xml", SAMPLES / "gene/tagger.xml"),
        tmp_path / "r.toml",
    )
    assert annonorm.json("suggest", *paths, "-o", output)["gain"]["interval"]["low"] > 0
    assert annonorm("rules", output, "--test").status == 0
    assert "Nothing is proposed" in annonorm("suggest", paths[0], paths[0], "-o", output).out
    assert annonorm.json("rules", output)["rules"] == []


def test_the_sample_teaches_built_in_rules():
    result = normalizer.suggest(SAMPLES / "gene/reference.xml", SAMPLES / "gene/tagger.xml")
    assert [rule.rule for rule in result.rules] == ["gene-head-noun", "gene-product"]
    assert (result.gain.net_fixed, result.gain.boundary_errors) == (25, 28)
    assert r"pattern = '(?i)\s(?:gene|protein)s?'" in result.rule_file


awkward_texts = st.text("a é\\\"'\n\r\t\x00\x1b\x7f\u2028#", min_size=1, max_size=8)


@given(awkward_texts, st.lists(awkward_texts, max_size=30))
@example("\n\\s", ["\x1b"])
@example("\\s'''", ["\\s\r\n"])
@example("'\\s\n''", ["'\\s'"])
def test_a_rule_file_reads_back_as_it_was_given(text, items):
    table = {
        "id": "mine",
        "why": text,
        "action": "trim",
        "edge": "end",
        "pattern": r"\L<pers.été>",
        "unless": text,
        "side": "hypothesis",
        "examples": [{"before": text, "after": text}, {"before": text, "reported": True}],
        "support": {"changed": 2},
    }
    rule = Rule.from_table(table, {"pers.été": items, "unused": ["x"]})
    assert tomllib.loads(rule_file([rule], text, "A remark.")) == {
        "version": 1,
        "description": text,
        "lists": {"pers.été": items},
        "rule": [table],
    }


def test_audit_shows_the_first_occurrence_of_each_variant(annonorm, write):
    for name in "ab":
        path = write(f"in/{name}.txt", "<loc>Rome</loc>\n<loc>Rome</loc>\n<org>Rome</org>\n")
    (conflict,) = annonorm.json("audit", path.parent)["strings"]
    examples = [marking["example"] for marking in conflict["markings"]]
    assert [(own["path"][-5:], own["line"]) for own in examples] == [("a.txt", 1), ("a.txt", 3)]


@pytest.mark.parametrize(
    "text",
    [
        "<loc>U.S.</loc> and <loc>Oslo</loc>. <org>Acme Inc.</org> and <org>Ruag</org>.",
        "<loc>U . S .</loc> and <loc>Oslo</loc> .",
        "<org><loc>Oslo</loc> University</org> or <org>the <org>UN</org> Council</org>",
        "<pers><name>Favre</name></pers>, <pers>Jo <name>Favre</name></pers>; <pers>Favre</pers>",
        "<loc>京</loc>来到东京",
    ],
)
def test_audit_sees_no_disagreement_in_abbreviations_or_nesting(write, text):
    result = normalizer.audit(write("a.txt", text))
    assert (result.edges, result.strings) == ([], [])


def test_audit_reads_a_script_without_spaces(write):
    text = (
        "我在<loc>北京市</loc>工作，他去<loc>北京</loc>市开会，<org>清华</org>很大，她在清华读书。"
    )
    result = normalizer.audit(write("a.txt", text))
    assert [(own.item, own.inside, own.outside) for own in result.edges] == [("市", 1, 1)]
    conflicts = {(own.kind, own.text) for own in result.strings}
    assert conflicts == {("boundaries", "北京市"), ("unmarked", "清华")}


def citations(closed):
    """A citation in each of 30 documents, with its closing bracket or, mostly, without."""
    text = "See Ito, Cell 9 (1976) for more."
    return [Document(str(own), text, [(4, 22 if closed(own) else 21, "c")]) for own in range(30)]


def test_suggest_settles_a_reference_and_states_that_gain_apart():
    result = normalizer.suggest(citations(lambda own: own < 5), citations(lambda own: own % 2))
    assert [(own.rule, own.broken, own.reference_changed) for own in result.rules] == [
        ("brackets", 0, 25)
    ]
    assert (result.settlement.ser_after, result.gain, result.risks) == (0, None, [])
    assert "on both sides" in result.verdict and "No rule" not in result.verdict


def test_suggest_leaves_a_convention_that_the_reference_mostly_follows():
    text = "We met the Royal Society there."

    def side(with_article):
        spans = ([(7 if with_article(own) else 11, 24, "org")] for own in range(40))
        return [Document(str(number), text, own) for number, own in enumerate(spans)]

    result = normalizer.suggest(side(lambda own: own > 5), side(lambda own: own % 2))
    assert result.settlement is None and not any(own.reference_changed for own in result.rules)


@pytest.mark.parametrize("tail", ["-2", " H", " III", " 70", " alpha", "-like"])
def test_no_evidence_teaches_a_rule_to_cut_a_name(tail):
    def side(extra):
        names = (f"Abc{number}X" for number in range(10, 70))
        return [Document(own, f"of {own}{tail} in", [(3, 9 + extra, "gene")]) for own in names]

    assert normalizer.suggest(side(0), side(len(tail))).rules == []


def test_suggest_shows_its_riskiest_changes(annonorm, tmp_path):
    reference = corpus()
    run = planted(reference, 0.9)
    text = "See Ab7 locus here."
    for side in (reference, run):
        side.append(Document("odd", text, [(4, 13, "gene")]))
    (risk,) = normalizer.suggest(reference, run).risks
    assert (risk.breaks_pair, risk.change.after.text) == (True, "Ab7")

    for name, side in [("r.jsonl", reference), ("h.jsonl", run)]:
        normalizer.convert(side, to="jsonl", output=tmp_path / name)
    outcome = annonorm(
        "suggest", tmp_path / "r.jsonl", tmp_path / "h.jsonl", "-o", tmp_path / "o.toml"
    )
    assert "breaks a correct pair\n- See ⟦Ab7 locus⟧ here." in outcome.out


def addressed(with_title):
    """Chinese names, each followed by a title that some spans take in."""
    names = [first + second for first in "王李张刘陈杨" for second in "明华伟芳娜强磊军"]
    text = "我见{0}先生和{0}了。"
    return [
        Document(name, text.format(name), [(2, 6 if with_title(at) else 4, "pers"), (7, 9, "pers")])
        for at, name in enumerate(names)
    ]


def test_a_word_of_several_characters_is_found_and_learnt():
    run = addressed(lambda number: number % 5 == 0)
    assert [(own.item, own.inside) for own in normalizer.audit(run).edges] == [("先生", 10)]
    assert normalizer.suggest(addressed(lambda _: True), run).gain.net_fixed == 38


def audited(text, *ranges):
    return normalizer.audit([Document("d", text, [Span(*own, "x") for own in ranges])])


@pytest.mark.parametrize(
    ("text", "end", "starts"),
    [
        ("p53, p53x xp53 p53_a a_p53 (p53) ép53", 3, [28]),
        ("New York Times, New York Timesx New York Times", 14, [32]),
        ("दिल्ली और दिल्ली।", 6, [10]),
        ("北京在_北京市", 2, [4]),
        ("a or a", 1, []),
    ],
)
def test_audit_finds_an_unmarked_repeat_only_as_whole_words(text, end, starts):
    conflicts = audited(text, (0, end)).strings
    markings = [marking for conflict in conflicts for marking in conflict.markings]
    assert [own.example.mention.start for own in markings if not own.marked] == starts
    assert all(own.count == 1 for own in markings)


@pytest.mark.parametrize("gap", [" ", "\n  ", " \xa0 ", " \u3000 "])
def test_audit_finds_an_item_beyond_any_whitespace(gap):
    text = f"the Bank, the{gap}Mint"
    edges = audited(text, (0, 8), (len(text) - 4, len(text))).edges
    assert [(own.item, own.inside, own.outside) for own in edges] == [("the", 1, 1)]


def test_an_empty_span_does_not_hide_that_another_is_nested():
    text = "the Bank, old the Mint"
    assert audited(text, (0, 8), (10, 22), (18, 22), (18, 18)).edges == []
