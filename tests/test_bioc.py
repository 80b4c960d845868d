"""BioC, in both of its syntaxes."""

import contextlib
import json
from html import escape

import pytest
from conftest import with_damage
from hypothesis import given
from hypothesis import strategies as st

import normalizer
from normalizer import AnnonormError
from normalizer.formats.reader import Reader
from normalizer.formats.rewriting import reannotate
from normalizer.formats.settings import ReadingSettings
from normalizer.tasks.task import load_task

RULE = 'version = 1\n[[rule]]\nid = "r"\nwhy = "Test."\nlabels = ["x"]\naction = '
DROP_X = RULE + '"drop"\n'
RELABEL_X = RULE + '"relabel"\nto = "y"\n'


def annotation(text, *locations, id="1", type="Gene", **infons):
    places = [{"offset": offset, "length": length} for offset, length in locations]
    return {"id": id, "infons": {"type": type, **infons}, "locations": places, "text": text}


def passage(offset, text, *annotations, **more):
    return {"offset": offset, "text": text, "annotations": list(annotations), **more}


def relation(*refids, id="R1", **infons):
    nodes = [{"refid": refid, "role": "arg"} for refid in refids]
    return {"id": id, "infons": {"type": "binds", **infons}, "nodes": nodes}


def document(*passages, id="d", **more):
    return {"id": id, "passages": list(passages), **more}


def as_json(*documents):
    collection = {"source": "", "date": "", "key": "", "documents": documents}
    return json.dumps(collection, indent=1, ensure_ascii=False)


def as_xml(*documents):
    body = "".join(element("document", own) for own in documents)
    return f"<collection><source/><date/><key/>{body}\n</collection>"


def element(name, record):
    if name in ("location", "node"):
        attributes = "".join(f' {key}="{value}"' for key, value in record.items())
        return f"<{name}{attributes}/>"
    has_id_attribute = name in ("annotation", "relation")
    children = []
    for key, value in record.items():
        if key == "infons":
            children += [f'<infon key="{own}">{text}</infon>' for own, text in value.items()]
        elif isinstance(value, list):
            children += [element(key.removesuffix("s"), own) for own in value]
        elif not (key == "id" and has_id_attribute):
            children.append(f"<{key}>{escape(str(value))}</{key}>")
    id = f' id="{record["id"]}"' if has_id_attribute else ""
    return f"\n<{name}{id}>{''.join(children)}</{name}>"


@pytest.fixture(params=[as_xml, as_json])
def syntax(request):
    return request.param


def marked(path, **options):
    documents = normalizer.load(path, **options)
    return [(span.start, own.mention(span), span.label) for own in documents for span in own.spans]


def codes(annonorm, *arguments):
    return [code for code, _, _ in annonorm.findings(*arguments)]


P53 = document(passage(0, "é p53 binds", annotation("p53", (2, 3))))


def test_the_same_word_in_another_place_is_another_span(annonorm, write, syntax):
    def file(name, offset):
        return write(name, syntax(document(passage(0, "ab or ab", annotation("ab", (offset, 2))))))

    assert annonorm.counts(file("a", 0), file("b", 6)) == {"D": 1, "I": 1}


@pytest.mark.parametrize("suffix", [".xml", ".json", ".jsonl", ".txt", ".bioc", ""])
def test_content_shows_the_format(write, syntax, suffix):
    assert marked(write(f"a{suffix}", "\ufeff" + syntax(P53))) == [(2, "p53", "Gene")]


@pytest.mark.parametrize(
    "content",
    [
        as_xml(P53).replace("<source/>", f"<source>{'x' * 9000}</source>"),
        as_xml(P53).replace("<source/>", f"<!-- {'<a> ' * 3000} -->"),
        '<!DOCTYPE collection SYSTEM "BioC.dtd">' + as_xml(P53),
        element("document", P53),
        json.dumps({"infons": {"licence": "x" * 9000}, "documents": [P53]}),
        json.dumps({"source": "", "date": "", "key": "x" * 9000, "documents": [P53]}),
        json.dumps({"PubTator3": [P53]}),
        json.dumps([P53]),
        f"[{as_json()}, {as_json(P53)}]",
        json.dumps(document(passage(0, "{"), id="e")) + "\r\n" + json.dumps(P53),
    ],
    ids=lambda content: content[:24],
)
def test_variants(write, content):
    assert marked(write("a.txt", content)) == [(2, "p53", "Gene")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.xml", "<collection><document>To <loc>Oslo</loc></document></collection>"),
        ("a.jsonl", '{"meta": {"infons": {}}, "text": "To Oslo", "label": [[3, 7, "loc"]]}'),
    ],
)
def test_lookalikes_keep_their_format(write, name, content):
    assert marked(write(name, content)) == [(3, "Oslo", "loc")]


def test_a_folder_may_hold_both_syntaxes(annonorm, write, tmp_path):
    write("in/a.json", as_json(P53))
    write("in/b.xml", as_xml(P53 | {"id": "e"}))
    write("in/c.xml", as_xml(P53).replace("</passage>", ""))
    result = annonorm.json("validate", tmp_path / "in")
    assert result["entities"] == 2
    assert {finding["path"][-5:] for finding in result["findings"]} == {"c.xml"}


def test_gaps_and_empty_passages_shift_nothing(write, syntax):
    sentences = [passage(40, "So p53.", annotation("p53", (43, 3))), passage(47, "MDM2 too")]
    content = document(
        passage(5, "BRCA1", annotation("BRCA1", (5, 5))),
        {"offset": 20},
        {"offset": 40, "sentences": sentences},
        annotations=[annotation("MDM2", (47, 4))],
    )
    found = marked(write("a", syntax(content)))
    assert found == [(5, "BRCA1", "Gene"), (43, "p53", "Gene"), (47, "MDM2", "Gene")]


@pytest.mark.parametrize("offset", [0, 2, 10**12])
def test_a_passage_at_an_odd_offset_keeps_its_spans(normalized, syntax, offset):
    def content(mention):
        span = annotation(mention, (offset + 3, len(mention)))
        return syntax(document(passage(0, "A title"), passage(offset, "So p53, then", span)))

    assert normalized("a", content("p53,")) == content("p53")


@pytest.mark.parametrize("passages_count", [len, lambda text: len(text.encode())])
@pytest.mark.parametrize("spans_count", [len, lambda text: len(text.encode())])
def test_bytes_and_code_points_are_both_kept(normalized, syntax, passages_count, spans_count):
    def content(mention):
        offset = passages_count("αβγ ")
        span = annotation(mention, (offset + spans_count("é & "), spans_count(mention)))
        return syntax(document(passage(0, "αβγ"), passage(offset, "é & IFN-γ, too", span)))

    assert normalized("a", content("IFN-γ,")) == content("IFN-γ")


def test_utf16_is_read_reported_and_mended(annonorm, write, normalized, syntax):
    def content(offset):
        second = passage(10, "😀 p53 x", annotation("p53", (offset, 3)))
        return syntax(document(passage(0, "😀😀"), second))

    assert codes(annonorm, write("a", content(13))) == ["miscounted-offsets"]
    assert normalized("a", content(13)) == content(12)


def test_a_mention_that_differs_is_reported(annonorm, write, syntax):
    content = syntax(document(passage(0, "IFN-γ", annotation("IFN-g", (0, 5)))))
    assert codes(annonorm, write("a", content)) == ["mention-mismatch"]


@pytest.mark.parametrize("mention", ["lung cancer", "lung [...] cancer", "lung or skin cancer"])
def test_several_locations_are_one_span(annonorm, write, syntax, mention):
    def file(name, span):
        return write(name, syntax(document(passage(0, "lung or skin cancer", span))))

    parted = file("a", annotation(mention, (0, 4), (13, 6)))
    whole = file("b", annotation("lung or skin cancer", (0, 19)))
    assert codes(annonorm, parted) == []
    assert annonorm.counts(parted, whole) == {"F": 1}


def test_locations_with_only_a_space_between_can_be_trimmed(normalized, syntax):
    def content(span):
        return syntax(document(passage(0, "So skin cancer, then", span)))

    before = content(annotation("skin cancer,", (8, 7), (3, 4)))
    assert normalized("a", before) == content(annotation("skin cancer", (3, 11)))


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (document(passage(0, "", annotation("p53", (2, 3)))), "wrong-offsets"),
        (
            document(passage(0, "Title"), passage(6, "p53", annotation("p53", (0, 3)))),
            "wrong-offsets",
        ),
        (document(passage(0, "p53", annotation("p53"))), "unknown-format"),
        (document(passage(0, "p53", annotation("p53", ("x", 3)))), "malformed-line"),
        (document({"text": "p53", "infons": {"type": "title"}}), "malformed-line"),
        (document(passage(0, "p53", entities=[{"start": 0, "end": 3}])), "unknown-format"),
    ],
)
def test_refusals(annonorm, write, syntax, content, code):
    assert codes(annonorm, write("a", syntax(content))) == [code]


def test_column_names_the_infon_with_the_label(annonorm, write, syntax):
    path = write("a", syntax(document(passage(0, "p53", annotation("p53", (0, 3), kind="K")))))
    assert marked(path, column="kind") == [(0, "p53", "K")]
    assert codes(annonorm, path, "--column", "knid") == ["unknown-format"]


def test_references_and_cdata_are_text_and_stay_as_spelt(normalized):
    def content(length, mention):
        return (
            '<!DOCTYPE collection [<!ENTITY g "γ">]><collection><document><id>1</id><passage>\r\n'
            "<offset> 0 </offset><text>&#233;\r\n<![CDATA[<]]> &g;&amp;b, c</text><annotation>"
            "<!-- <location offset='9' length='9'/> --><infon key='type'>G</infon><location\r\n"
            f"length = '{length}' offset='4'></location><text>{mention}</text></annotation>"
            "</passage></document></collection>"
        )

    assert normalized("a.xml", content(4, "&g;&amp;b,")) == content(3, "γ&amp;b")


def test_an_external_entity_is_not_read(annonorm, write):
    other = write("other.txt", "binds")
    doctype = f'<!DOCTYPE collection [<!ENTITY e SYSTEM "{other}">]>'
    path = write("a.xml", doctype + as_xml(P53).replace("binds", "&e;"))
    assert codes(annonorm, path) == ["unresolved-entity"]


def test_a_schema_is_checked(annonorm, write):
    schema = write("s.dtd", "<!ELEMENT collection (document)>")
    assert "schema-violation" in codes(annonorm, write("a.xml", as_xml(P53)), "--schema", schema)
    assert codes(annonorm, write("a.xml", as_xml(P53)), "--task", "gene") == []


def test_rules_relabel_a_span_that_a_relation_needs_but_do_not_drop_it(write, normalized, syntax):
    def content(*labels):
        spans = [
            annotation("abc"[number], (2 * number, 1), id=str(number), type=label)
            for number, label in enumerate(labels)
        ]
        return syntax(document(passage(0, "a b c", *spans), relations=[relation("0")]))

    dropped = normalized("a", content(*"xxx"), "--rules", write("r.toml", DROP_X))
    assert dropped == content("x")
    relabelled = normalized("a", content(*"xxx"), "--rules", write("r.toml", RELABEL_X))
    assert relabelled == content(*"yyy")


def test_convert_counts_what_it_would_lose(annonorm, write, syntax, tmp_path):
    spans = [annotation("p53", (0, 3), identifier="7157"), annotation("", id="2")]
    relations = [relation("1"), relation(id="R2")]
    path = write("a", syntax(document(passage(0, "p53", *spans), relations=relations)))
    outcome = annonorm("convert", path, "--to", "conll", "-o", tmp_path / "b.conll")
    said = " ".join((outcome.out + outcome.err).split())
    assert outcome.status != 0
    for loss in ("identifier", "relation: 2", "without a location"):
        assert loss in said


def test_combine_writes_into_the_first_file(annonorm, write, syntax, tmp_path):
    def content(first, second):
        passages = passage(0, "é p53", *first), passage(7, "ü MDM2", *second)
        return syntax(document(*passages, relations=[relation(id="R9", entity1="7157")]))

    old = write("a", content([annotation("p53", (3, 3))], []))
    new = write("b", content([], [annotation("MDM2", (10, 4))]))
    outcome = annonorm("combine", old, new, write("c", new.read_text()), "-o", tmp_path / "out")
    assert outcome.status == 0, outcome
    assert annonorm.counts(new, tmp_path / "out") == {"C": 1}
    assert codes(annonorm, tmp_path / "out") == []
    assert "7157" in (tmp_path / "out").read_text()


def test_a_replacement_writes_details(write, syntax):
    spans = [annotation("a c", (0, 1), (4, 1), cui="C1"), annotation("b", (2, 1), id="2")]
    content = document(passage(0, "a b c", *spans), relations=[relation("1", "2", score="0.5")])
    reader = Reader(ReadingSettings())
    task = load_task("generic")
    entries = reader.open(write("a", syntax(content)), "a").entries
    corpus = reader.read(entries, task)
    contents, faults, _ = reannotate(corpus, corpus.spans, entries[0].format, reader.reading(task))
    assert not faults
    parse = json.loads if syntax is as_json else str.split
    written = contents[0].decode().replace("\n", "")
    assert parse(written) == parse(syntax(content).replace("\n", ""))


@pytest.mark.parametrize(
    ("name", "count"),
    [("BC5CDR-example", 6), ("tutorial-example", 9), ("elliptic-coordination", 9)],
)
def test_real_documents_agree_across_formats(annonorm, corpora, name, count):
    in_xml = corpora / f"bioc/bioc_xml/{name}.xml"
    assert annonorm.counts(in_xml, corpora / f"bioc/bioc_json/{name}.json") == {"C": count}
    if not name.startswith("elliptic"):
        assert annonorm.counts(in_xml, corpora / f"bioc/pubtator/{name}.txt") == {"C": count}


def test_every_element_is_read(annonorm, corpora):
    folder = corpora / "bioc/everything"
    assert annonorm.counts(folder / "everything.xml", folder / "everything.json") == {"C": 5}


FUZZED = document(
    passage(0, "é p53, x", annotation("p53,", (2, 4)), annotation("é x", (0, 1), (7, 1), id="2")),
    {"offset": 9, "sentences": [passage(9, "MDM2.", annotation("MDM2.", (9, 5), id="3"))]},
    relations=[relation("1", "2")],
)
SCRAPS = [*'<>&/"{}[],:019 -\r\n\\é😀', "", "null", "<text/>", "&e;", "\\ud800", "<!--", "99999"]


@pytest.mark.parametrize("syntax", [as_xml, as_json])
@given(st.lists(st.tuples(st.floats(0, 1), st.integers(0, 6), st.sampled_from(SCRAPS)), max_size=2))
def test_damage_gives_spans_or_a_finding(tmp_path_factory, syntax, damage):
    content = with_damage(syntax(FUZZED), damage)
    path = tmp_path_factory.mktemp("fuzz") / "a"
    path.write_text(content, "utf-8")
    result = normalizer.validate(path, format="bioc")
    assert result.entities or result.findings
    with contextlib.suppress(AnnonormError):
        normalizer.normalize(path, in_place=True)
    assert normalizer.validate(path, format="bioc").entities == result.entities
