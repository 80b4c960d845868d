"""The formats that list spans by offset: their details, their faults and their way back."""

import json
import random
from importlib import import_module

import pytest

import normalizer
from normalizer.formats.format import Reading
from normalizer.model.details import NO_DETAILS, Attribute, Details, Fragment, count_details
from normalizer.model.source import File, Source

DROP_ALL = "version = 1\n[[rule]]\nid = 'all'\nwhy = 'x'\naction = 'drop'\n"
DROP_X = DROP_ALL + "labels = ['x']\n"


def read(format, files):
    """The corpus in some files, given the content of each by its name."""
    contents = [content.encode() for content in files.values()]
    source = Source.of([File(name, name) for name in files], contents)
    module = import_module(f"normalizer.formats.standoff.{format}")
    return module.FORMAT.read(source, Reading(normalizer.load_task("generic")))


def links_of(details):
    return [(link.kind, link.type, link.arguments) for link in details.links]


def records(*values):
    return "".join(json.dumps(value) + "\n" for value in values)


def mentions(path, **options):
    documents = normalizer.load(path, **options)
    return [(doc.mention(span), span.label) for doc in documents for span in doc.spans]


@pytest.fixture
def losses(annonorm, tmp_path):
    def losses(path, *options):
        arguments = ["--to", "tagged", "-o", tmp_path / "out", "--allow-loss", *options]
        return annonorm.json("convert", path, *arguments)["losses"]

    return losses


@pytest.fixture
def combined(annonorm, write, tmp_path):
    """The first system's file, after two others that agree have outvoted it."""

    def combined(suffix, first, others):
        paths = [write(f"s{n}{suffix}", text) for n, text in enumerate([first, others, others])]
        annonorm.json("combine", *paths, "-o", tmp_path / f"out{suffix}", "--allow-loss")
        return (tmp_path / f"out{suffix}").read_bytes().decode()

    return combined


BRAT_TEXT = "Ana saw Côte and Mont Blanc in Rome"
# Not in reading order, so that details must follow their spans when those are sorted.
BRAT_LINES = [
    "T1\tloc 31 35\tRome",
    "T2\tloc 8 12;22 27\tCôte Blanc",
    "T3\tpers 0 3\tAna",
    "T4\tSee 4 7\tsaw",
    "T5\tloc 17 21\tMont",
    "E1\tSee:T4 Agent:T3",
    "R1\tIn Arg1:T3 Arg2:T1",
    "*\tEquiv T1 T2",
    "A1\tFamous T1",
    "M1\tConfidence T1 high",
    "N1\tReference T1 Wiki:T2\tRoma",
    "#1\tAnnotatorNotes T3\tas in T1",
    "A2\tNegated E1",
    "E2\tSee:T4",
]


def test_brat_details_are_on_their_spans():
    corpus = read("brat", {"a.txt": BRAT_TEXT, "a.ann": "\n".join(BRAT_LINES)})
    ana, cote, mont, rome = corpus.spans.each_details()
    relation = ("relation", "In", (("Arg1", "T3"), ("Arg2", "T1")))
    equivalence = ("relation", "Equiv", (("", "T1"), ("", "T2")))

    assert mont == Details(id="T5")
    assert ana.attributes == (Attribute("note", "AnnotatorNotes", "as in T1"),)
    assert links_of(ana) == [("event", "See", (("trigger", "T4"), ("Agent", "T3"))), relation]
    assert cote.attributes == ()
    assert links_of(cote) == [equivalence]
    assert rome.attributes == (
        Attribute("attribute", "Famous", True),
        Attribute("attribute", "Confidence", "high"),
        Attribute("identifier", "Reference", "Wiki:T2"),
    )
    assert links_of(rome) == [relation, equivalence]
    beyond = corpus.origin.annotations_beyond_spans()
    assert beyond == {"event trigger": 1, "event": 1, "attribute": 1}


@pytest.mark.parametrize("first", ["Côte", "Co\u0302te", "C\u00a0ôte"])
def test_fragments_count_ink_from_the_spans_start(first):
    text = f"à {first} and Blanc"
    last = text.index("Blanc")
    line = f"T1\tloc {last} {len(text)};2 {2 + len(first)}\tBlanc {first}"
    corpus = read("brat", {"a.txt": text, "a.ann": line})
    (details,) = corpus.spans.each_details()
    assert not corpus.faults
    assert details.fragments == (Fragment(0, 5), Fragment(8, 13))
    assert corpus.ink.data == "àCôteandBlanc".encode()


def test_parts_with_only_a_line_end_between_are_no_fragments():
    corpus = read("brat", {"a.txt": "New\nDelhi", "a.ann": "T1\tloc 0 3;4 9\tNew Delhi"})
    assert corpus.spans.each_details() == [Details(id="T1")]


def test_each_brat_annotation_is_one_loss(write, losses, tmp_path):
    for name in "ab":  # equal links in two documents are not one link
        write(f"in/{name}.txt", BRAT_TEXT)
        write(f"in/{name}.ann", "\n".join(BRAT_LINES))
    assert losses(tmp_path / "in") == {
        "attribute": 6,
        "discontinuous span": 2,
        "event": 4,
        "event trigger": 2,
        "identifier": 2,
        "note": 2,
        "relation": 4,
    }


def test_an_id_used_twice_does_not_double_its_attributes():
    corpus = read("brat", {"a.txt": "x y", "a.ann": "T1\ta 0 1\tx\nT1\ta 2 3\ty\nA1\tFlag T1"})
    assert count_details(corpus.spans.each_details()) == {"attribute": 1}


def test_bionlp_has_entities_in_both_files():
    given = "T1\tTitle 0 13\tp53 binds DNA\nT2\tgene 0 3\tp53"
    answers = "T3\tBind 4 9\tbinds\nT4\tsite 10 13\tDNA\nE1\tBind:T3 Theme:T2 Site:T4"
    corpus = read("brat", {"a.txt": "p53 binds DNA", "a.a1": given, "a.a2": answers})
    assert corpus.spans.names() == ["gene", "site"]
    beyond = corpus.origin.annotations_beyond_spans()
    assert beyond == {"event trigger": 1, "title or paragraph mark": 1}


@pytest.mark.parametrize(("name", "more"), [("a.ann", ""), ("a.a2", ""), ("a.a1", "A1\tOld T1")])
def test_a_title_is_an_entity_unless_it_is_layout(name, more):
    corpus = read("brat", {"a.txt": "Dr No", name: f"T1\tTitle 0 2\tDr\n{more}"})
    assert corpus.spans.names() == ["Title"]


@pytest.mark.parametrize(
    "line",
    [
        "A1\tNeg T2a",
        "N1\tOntoBiotope Annotation:T2a Referent:OBT:1",
        "N1\tOntoBiotope Referent:OBT:1 Annotation:T2a",
        "R1\tSame Arg1:T2a Arg2:T2a",
        "*\tEquiv T2a T2a",
        "#1\tAnnotatorNotes T2a\tunlike T1",
    ],
)
def test_any_line_that_names_a_span_pins_it(write, normalized, line):
    write("a.txt", "Anna met Bob.")
    kept = f"T2a\tPER 9 12\tBob\n{line}\n"
    rules = write("r.toml", DROP_ALL)
    assert normalized("a.ann", f"T1\tPER 0 4\tAnna\n{kept}", "--rules", rules) == kept


def test_a_coreference_pins_the_proteins_that_it_lists(write, normalized):
    write("a.txt", "p53 it")
    lines = "T1\ta 0 3\tp53\nT2\tb 4 6\tit\nR1\tCoref Anaphora:T2 Antecedent:T2\t[T1]\n"
    assert normalized("a.ann", lines, "--rules", write("r.toml", DROP_ALL)) == lines


def test_mending_brat_offsets_takes_in_fragments_and_triggers(write, normalized):
    def lines(ana, saw, cote_blanc):
        return (
            f"T1\tpers {ana}\tAna\nT2\tSee {saw}\tsaw\nT3\tloc {cote_blanc}\tCôte Blanc\n"
            "E1\tSee:T2 Agent:T1\n"
        )

    write("a.txt", "é Ana saw Côte and Blanc")
    in_bytes = lines("3 6", "7 10", "11 16;21 26")
    assert normalized("a.ann", in_bytes) == lines("2 5", "6 9", "10 14;19 24")


def test_brat_is_written_in_the_unit_that_the_user_names(write, normalized):
    write("a.txt", "é Nîmes\nRhône, x")
    assert normalized("a.ann", "T1\tloc 3 17\n", "--offsets", "bytes") == "T1\tloc 3 9;10 16\n"


@pytest.mark.parametrize(("before", "after"), [("2 7", "2 6"), ("3 8", "3 7")])
def test_brat_may_count_the_byte_order_mark_or_not(write, normalized, before, after):
    write("a.txt", "\ufeffà Rome, x")
    assert normalized("a.ann", f"T1\tloc {before}\tRome,\n") == f"T1\tloc {after}\tRome\n"


def test_a_brat_mention_may_hold_its_line_end(write, normalized):
    write("a.txt", "New\nDelhi, x")
    assert normalized("a.ann", "T1\tloc 0 10\tNew\nDelhi,\n") == "T1\tloc 0 3;4 9\tNew Delhi\n"


def test_brat_lines_keep_their_own_separators(write, normalized):
    write("a.txt", "Rome, Oslo, x")
    before = "T1  loc  0 5 Rome,\nT2\tloc 6 11"
    assert normalized("a.ann", before) == "T1  loc  0 4 Rome\nT2\tloc 6 10"


def test_dropping_a_files_last_line_spares_the_next_file(annonorm, write, tmp_path):
    for name in "ab":
        write(f"in/{name}.txt", "Rome")
        write(f"in/{name}.ann", "T1\tloc 0 4\tRome")
    annonorm.json("normalize", tmp_path / "in", "--in-place", "--rules", write("r.toml", DROP_ALL))
    assert [path.read_text() for path in sorted((tmp_path / "in").iterdir())] == ["", "Rome"] * 2


PUBTATOR = (
    "1|t|é p53\r\n1|a|binds MDM2\r\n"
    "1\t12\t16\tMDM2\tGene\t4193\r\n1\t6\t11\tbinds\tVerb\t \r\n1\t2\t5\tp53\tGene\t7157\r\n"
    "1\tBind\t7157\t4193\r\n\r\n2|t|p53\r\n2\t0\t3\tp53\tGene\t7157\r\n"
)


def test_pubtator_identifiers_are_on_their_spans(write, losses):
    details = read("pubtator", {"a": PUBTATOR}).spans.each_details()
    values = [[attribute.value for attribute in own.attributes] for own in details]
    assert values == [["7157"], [], ["4193"], ["7157"]]
    assert losses(write("a.pubtator", PUBTATOR)) == {"identifier": 3, "relation": 1}


def test_combining_pubtator_keeps_what_the_winners_have(combined):
    others = "1|t|é p53\n1|a|binds MDM2\n1\t0\t1\té\tx\tE\n1\t2\t5\tp53\tGene\n\n2|t|p53\n"
    assert combined(".pubtator", PUBTATOR, others) == (
        "1|t|é p53\r\n1|a|binds MDM2\r\n1\t0\t1\té\tx\tE\r\n1\t2\t5\tp53\tGene\t7157\r\n"
        "1\tBind\t7157\t4193\r\n\r\n2|t|p53\r\n"
    )


@pytest.mark.parametrize("columns", ["\tD1|D2\tA x|B x", "\t\tA x|B x"])
def test_a_composite_mention_keeps_its_columns(combined, normalized, columns):
    wanted = f"1|t|A or B x, y\n1\t0\t8\tA or B x\ta{columns}\n"
    assert combined(".pubtator", "1|t|A or B x, y\n", wanted) == wanted
    assert normalized("a.pubtator", wanted.replace("8\tA or B x", "9\tA or B x,")) == wanted


def passages(second="2\t5\tp53", third="0\t4\tMDM2"):
    return (
        f"1|t|Rôles\n1|a|\n\n1|t|é p53, x\n1|a|\n1\t{second}\tGene\n\n"
        f"1|t|MDM2\n1\t{third}\tGene\n\n1|t|MDM2\n\n2|t|Rôles\n"
    )


def test_passages_with_one_pmid_are_one_article(annonorm, write):
    path = write("a.pubtator", passages())
    assert [document.id for document in normalizer.load(path)] == ["1", "2"]
    assert mentions(path) == [("p53", "Gene"), ("MDM2", "Gene")]
    assert annonorm.findings(path) == []


@pytest.mark.parametrize("second", ["2\t6\tp53,", "3\t6\tp53"])
def test_a_passage_is_rewritten_in_its_own_offsets(normalized, combined, second):
    assert normalized("a.pubtator", passages(second)) == passages()
    assert combined(".pubtator", passages(second, "0\t3\tMDM"), passages()) == passages()


@pytest.mark.parametrize("between", ["", "1|t|Methods\n", "2|t|Other\n"])
def test_an_article_that_starts_again_is_a_repeat(annonorm, write, between):
    path = write("a.pubtator", f"1|t|Title\n1|a|x\n\n{between}\n1|t|Title\n1|a|y\n")
    assert [code for code, _, _ in annonorm.findings(path)] == ["repeated-document"]


def test_only_the_article_in_bytes_is_mended(normalized):
    def articles(offsets):
        return f"6|t|é A1\n6\t2\t4\tA1\tGene\t1\n\n7|t|é A1\n7\t{offsets}\tA1\tGene\t1\n"

    assert normalized("a.pubtator", articles("3\t5")) == articles("2\t4")


def test_a_wrong_mention_that_bytes_do_not_affect_stays_as_it_is(annonorm, write):
    lines = "7|t|B2 é A1\n7\t0\t2\tB9\tGene\n7\t{}\tA1\tGene\n"
    path = write("a.pubtator", lines.format("6\t8"))
    annonorm("normalize", path, "--in-place")
    assert path.read_text() == lines.format("5\t7")


@pytest.mark.parametrize("suffix", [".ann", ".pubtator"])
def test_damaged_lines_give_a_result_or_a_message(annonorm, write, tmp_path, suffix):
    sound = "\n".join(BRAT_LINES) if suffix == ".ann" else passages() + PUBTATOR
    generator = random.Random(7)
    for round in range(25):
        for system in "ab":
            characters = list(sound)
            for _ in range(generator.randrange(3)):
                characters[generator.randrange(len(sound))] = generator.choice(["", *"\t\n 1:TE"])
            write(f"{system}/d{suffix}", "".join(characters))
            if suffix == ".ann":
                write(f"{system}/d.txt", BRAT_TEXT)
        output = tmp_path / f"out{round}"
        outcome = annonorm("combine", tmp_path / "a", tmp_path / "b", "-o", output, "--allow-loss")
        assert outcome.status == 0 or "error: " in outcome.err
        assert output.exists() == (outcome.status == 0)


@pytest.mark.parametrize("line", ["2\t0\t1\tx\ta", "1\t-1\t1\tx\ta", "1\t0\tx", "2\tCID\tA\tB"])
def test_faulty_pubtator_lines(annonorm, write, line):
    assert annonorm.findings(write("a.txt", f"1|t|x\n{line}\n")) == [("malformed-line", 2, 1)]


DOCCANO = {
    "text": "Ana in Rome now",
    "entities": [
        {"id": 7, "start_offset": 7, "end_offset": 11, "label": "loc", "score": 0.5},
        {"id": 0, "start_offset": 0, "end_offset": 3, "label": "pers"},
        {"id": 9, "start_offset": 12, "end_offset": 15, "label": "time"},
    ],
    "relations": [
        {"from_id": 0, "to_id": 7, "type": "in"},
        {"from_id": 0, "to_id": 7, "type": "in"},
        {"from_id": 4, "to_id": 5, "type": "lost"},
    ],
}
PRODIGY = {
    "text": "Ana in Rome, now",
    "spans": [{"start": 0, "end": 3, "label": "pers"}, {"start": 7, "end": 12, "label": "loc"}],
    "relations": [
        {
            "head": 0,
            "head_span": {"start": 0, "end": 3},
            "child_span": {"start": 7, "end": 12},
            "label": "in",
        }
    ],
}


def test_doccanos_relations_name_spans_by_id():
    ana, rome, now = read("jsonl", {"a": records(DOCCANO)}).spans.each_details()
    assert (ana.id, rome.id) == ("0", "7")
    assert now == Details(id="9")
    assert rome.attributes == (Attribute("attribute", "score", 0.5),)
    assert links_of(ana) == [("relation", "in", (("from", "0"), ("to", "7")))] * 2
    assert ana.links == rome.links


def test_prodigys_relations_name_spans_by_offsets():
    ana, rome = read("jsonl", {"a": records(PRODIGY)}).spans.each_details()
    assert links_of(ana) == [("relation", "in", (("head", ana.id), ("child", rome.id)))]
    assert ana.links == rome.links
    assert len({ana.id, rome.id, None}) == 3


def test_spans_without_relations_keep_their_ids_and_other_keys():
    span = {"start": 0, "end": 1, "label": "a", "text": "x", "token_start": 0}
    variants = [span, span | {"id": 0}, span | {"by": None}]
    lines = records(*({"text": "x", "spans": [variant]} for variant in variants))
    assert read("jsonl", {"a": lines}).spans.each_details() == [
        NO_DETAILS,
        Details(id="0"),
        Details(attributes=(Attribute("attribute", "by", None),)),
    ]


def test_each_json_annotation_is_one_loss(write, losses):
    bare = {"text": "x", "relations": ["of no known layout"]}
    path = write("a.jsonl", records(DOCCANO, PRODIGY, bare, DOCCANO))
    assert losses(path) == {"attribute": 2, "relation": 8}


def test_details_are_those_under_the_chosen_key(write, losses):
    span = {"start": 0, "end": 1, "label": "a"}
    record = {"text": "x", "spans": [span], "guess": [span | {"score": 1, "model": "m"}]}
    assert losses(write("a.jsonl", records(record)), "--column", "guess") == {
        "attribute": 2,
        "annotation under 'spans'": 1,
    }


def test_spans_in_relations_stay(write, normalized):
    lines = records(PRODIGY)
    assert normalized("a.jsonl", lines) == lines
    lines = records(DOCCANO)
    assert normalized("a.jsonl", lines, "--rules", write("r.toml", DROP_ALL)) == lines


@pytest.mark.parametrize("labels", ["xaa", "axa", "aax", "xxa", "axx", "xax", "xxx"])
def test_a_dropped_json_span_takes_one_comma(write, normalized, labels):
    def lines(kept):
        spans = [[4 - 2 * n, 5 - 2 * n, label] for n, label in enumerate(labels) if label in kept]
        return records({"text": "é", "label": [[0, 1, "a"]]}, {"text": "p q r", "label": spans})

    assert normalized("a.jsonl", lines("ax"), "--rules", write("r.toml", DROP_X)) == lines("a")


def test_tags_are_written_into_their_own_record(normalized):
    def lines(last_tags):
        return records(
            {"text": "Oslo", "label": [[0, 4, "a"]]},
            {"tokens": ["x", "Bern"], "tags": ["O", "B-a"]},
            {"tokens": ["Ana", "Rome", ",", "x"], "tags": last_tags.split()},
        )

    assert normalized("a.jsonl", lines("B-b B-a I-a O")) == lines("B-b B-a O O")


def test_combining_json_imitates_the_spans_and_drops_their_relations(combined):
    other = records({"text": DOCCANO["text"], "label": [[4, 6, "x"]]}, {"text": "y", "label": []})
    first, second = combined(".jsonl", records(DOCCANO, {"text": "y"}), other).splitlines()
    span = {"start_offset": 4, "end_offset": 6, "label": "x"}
    assert json.loads(first) == DOCCANO | {
        "entities": [span],
        "relations": DOCCANO["relations"][2:],
    }
    assert second == '{"text": "y"}'


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("[1]", "The record must be of type object"),
        ('{"id": 1}', "has no 'text'"),
        ('{"text": "x", "id": NaN}', "'id' must be of type string or integer or null"),
        ('{"text": "x", "label": [[0, 1, "a"], [0, 1]]}', "must list a start, an end and a label"),
        ('{"text": "x", "label": [[false, 1, "a"]]}', "must be of type integer"),
        ('{"text": "x", "label": [[0, 1e30, "a"]]}', "no range of the text"),
        ('{"text": "x", "spans": [{"start_offset": 0, "label": "a"}]}', "unknown layout"),
        ('{"tokens": ["x"], "labels": [null]}', "must be of type string or integer"),
        ('{"tokens": ["x", {"start": 0, "end": 1}]}', "Tokens must all be strings"),
        ('{"text": "\\ud800"}', "cannot be read"),
        ('{"text": "x", "label": [[0, 1, " "]]}', "no label"),
        ('{"text": "x", "label": [[0, 1, "a"]], "answer": "reject"}', "'reject'"),
        ('{"tokens": ["x", "y"], "tags": ["B-a", "I-b"]}', "Token 2: I-b"),
    ],
)
def test_faulty_records_are_explained(annonorm, write, line, words):
    path = write("a.jsonl", '{"tokens": ["x"], "tags": ["O"]}\n' + line)
    (finding,) = annonorm.json("validate", path, "--ignore", "no-entities")["findings"]
    assert finding["line"] == 2
    assert words in finding["message"]


def test_keys_that_are_not_read_may_hold_anything(write):
    record = {"text": "x", "spans": [[0, 1, "a"]], "label": "NEWS", "tags": 3}
    assert mentions(write("a.jsonl", records(record))) == [("x", "a")]


def test_ctm_entities_end_with_their_number_or_their_show(write):
    words = ["s é--a--1", "s [b]", "s f--a--1--b--2", "s g--a--3", "t h--a--3", "t i"]
    lines = [word.replace(" ", f" 1 {time}.0 0.5 ") for time, word in enumerate(words)]
    path = write("a.ctm", "\n".join([";; s 1 0 1 comment", *lines]))
    assert [(doc.id, doc.text) for doc in normalizer.load(path)] == [("s", "é f g "), ("t", "h i ")]
    assert mentions(path) == [("é f", "a"), ("f", "b"), ("g", "a"), ("h", "a")]


def test_a_word_is_unscored_if_its_middle_is(annonorm, write):
    reference = write(
        "r.stm", "s 1 x 0 1 [a Ana ]\ns 1 x 1 2 ignore_time_segment_in_scoring\ns 1 x 2 3 [a Bo ]\n"
    )
    run = write("h.ctm", "s 1 0.0 1.0 Ana--a--1\ns 1 0.9 0.4 uh--a--2\ns 1 1.9 0.4 Bo--a--3\n")
    assert annonorm.counts(reference, run) == {"C": 2}


def test_nerwip_faults_have_their_own_place(annonorm, write):
    write("wiki/Ana/raw.txt", "Ana\nwas\nborn.")
    entities = '<entities>\n<a></a>\n <entity start="x" end="3" type="P"/>\n</entities>'
    folder = write("wiki/Ana/entities.xml", entities).parent
    assert annonorm.findings(folder) == [("malformed-line", 3, 2)]
    write("wiki/Ana/entities.xml", "<entities>\n<entity>\n</entities>")
    findings = annonorm.json("validate", folder)["findings"]
    assert {finding["path"] for finding in findings} == {str(folder / "entities.xml")}


def test_a_nerwip_articles_other_files_are_no_documents(annonorm, write, tmp_path):
    entities = '<entities><entity start="0" end="3" type="P"/></entities>'
    write("wiki/Ana/raw.txt", "Ana")
    write("wiki/Ana/entities.xml", entities)
    write("wiki/Ana/linked.txt", '<a href="/wiki/Ana">Ana</a>')
    write("wiki/Ana/STANFORD/entities.xml", entities)
    write("wiki/list.txt", "Ana")
    assert [document.id for document in normalizer.load(tmp_path / "wiki")] == ["Ana"]
    assert "Ana/linked.txt" in "".join(annonorm.json("validate", tmp_path / "wiki")["notes"])
