"""XML vocabularies: TEI, patents, blocks, and XML that no task describes."""

import random
import re
from collections import Counter

import pytest
from conftest import xml

import normalizer
from normalizer import AnnonormError, Document, Span
from normalizer.formats.format import Reading
from normalizer.formats.registry import format_named
from normalizer.formats.settings import ReadingSettings
from normalizer.model.source import File, Source
from normalizer.model.splice import Splice

NAMESPACE = ' xmlns="http://www.tei-c.org/ns/1.0"'
HEADER = "<teiHeader><title>Letters of <persName key='k'>Ada</persName></title></teiHeader>"


def tei(body, namespace=NAMESPACE, header=HEADER):
    return f"<?xml version='1.0'?><TEI{namespace}>{header}<text><p>{body}</p></text></TEI>"


def mentions(document):
    return [(document.mention(span), span.label) for span in document.spans]


def read(path, **options):
    return [pair for own in normalizer.load(path, **options) for pair in mentions(own)]


def counts(reference, hypothesis, **options):
    found = normalizer.score(reference, hypothesis, **options).systems[0].counts
    return {
        key: getattr(found, key) for key in ("C", "T", "F", "TF", "I", "D") if getattr(found, key)
    }


@pytest.fixture
def converted(write, tmp_path):
    """The one document that `convert` makes of some XML."""

    def converted(content, **options):
        output = tmp_path / "out.jsonl"
        normalizer.convert(write("in.xml", content), to="jsonl", output=output, **options)
        [document] = normalizer.load(output)
        return document

    return converted


@pytest.fixture
def stripped(write, tmp_path):
    """Some XML as a test text, which must still answer its source."""

    def stripped(content):
        path = write("in.xml", content)
        output = tmp_path / "test.xml"
        normalizer.convert(path, to="xml", output=output, strip=True)
        assert counts(path, output).keys() <= {"D"}
        return output.read_text()

    return stripped


# TEI

EDITION = tei(
    "We met <persName><choice><abbr>Wm</abbr><expan>William</expan></choice> Hay</persName>"
    "<note>Born in <placeName>Leith</placeName>.</note>, <del>never </del>in "
    "<placeName>Edin\n  <lb break='no'/>burgh</placeName>."
)


@pytest.mark.parametrize("namespace", [NAMESPACE, ""])
def test_tei_has_names_and_typed_references_outside_the_header(write, namespace):
    body = (
        "<persName><forename>Ada</forename></persName>, <rs type='place'>there</rs>, <rs>he</rs>, "
        "<name type='ship'>Argo</name>, <name>Bo</name>, <orgName>UN</orgName>, <date>May</date>"
    )
    assert read(write("a.xml", tei(body, namespace))) == [
        ("Ada", "persName"),
        ("there", "placeName"),
        ("Argo", "ship"),
        ("UN", "orgName"),
    ]


def test_convert_gives_one_reading_and_then_the_notes(converted):
    document = converted(EDITION)
    running, note = document.text.strip().split("\n", 1)
    assert running == "We met William Hay, in Edinburgh."
    assert note.strip() == "Born in Leith."
    assert [text for text, _ in mentions(document)] == ["William Hay", "Edinburgh", "Leith"]


def test_the_layout_of_a_choice_parts_no_word(converted):
    body = "re<choice>\n <sic>cie</sic>\n <corr>cei</corr>\n</choice>ve colo<del>u</del>r"
    assert converted(tei(body)).text.strip() == "receive color"


def test_a_name_in_a_deletion_is_a_loss(converted):
    with pytest.raises(AnnonormError, match="deletion"):
        converted(tei("To <del><persName>Ada</persName></del> you"))


@pytest.mark.parametrize(
    ("run", "correct"),
    [
        ("We met <P>William Hay</P>, in <L>Edinburgh</L>.", 2),
        ("We met <P>Wm Hay</P>, never in <L>Edinburgh</L>.", 2),
        ("We met <P>William Hay</P> Born in <L>Leith</L>. , in <L>Edinburgh</L>.", 3),
        ("We met <P>William Hay</P>, in <L>Edinburgh</L>.\nBorn in <L>Leith</L>.", 3),
        ("Letters of Ada We met <P>WmWilliam Hay</P>, in <L>Edinburgh</L>.", 2),
    ],
)
def test_a_run_is_scored_on_the_text_that_it_has(write, run, correct):
    edition = write("a.xml", EDITION)
    run = write("a.txt", run.replace("P>", "persName>").replace("L>", "placeName>"))
    assert counts(edition, run) == {"C": correct}
    assert counts(run, edition) == {"C": correct}
    said = any("not scored" in note for note in normalizer.score(edition, run).notes)
    assert said == (correct == 2)


def test_a_name_missed_in_a_note_is_a_deletion(write):
    run = write("run.xml", EDITION.replace("<placeName>Leith</placeName>", "Leith"))
    run.write_text(run.read_text().replace("Letters of", "Tagged letters of"))
    assert counts(write("a.xml", EDITION), run) == {"C": 2, "D": 1}


def test_changed_running_text_is_located_or_aligned(annonorm, write):
    edition = write("a.xml", EDITION)
    run = write("a.txt", "We mot <persName>William Hay</persName>, in Edinburgh.")
    assert annonorm.findings(run, "--against", edition) == [("changed-text", 1, 5)]
    assert counts(edition, run, align=True) == {"C": 1, "D": 1}


def test_a_missing_edition_counts_as_deletions(write):
    write("ref/a.xml", EDITION)
    reference = write("ref/b.xml", EDITION).parent
    run = write("run/b.txt", "We met <persName>William Hay</persName>, in Edinburgh.").parent
    assert counts(reference, run, missing="deletions") == {"C": 1, "D": 4}


@pytest.mark.parametrize("command", ["impact", "suggest"])
def test_rules_are_measured_on_the_shared_text(annonorm, write, tmp_path, command):
    edition = write("a.xml", tei("To <persName>Ada <del>Long Name</del>Hay</persName>,"))
    run = write("a.txt", "To <persName>Ada Hay,</persName>")
    options = ["-o", tmp_path / "r.toml"] if command == "suggest" else []
    assert annonorm(command, edition, run, *options).status == 0


def test_a_run_in_sentences_answers_an_edition(write):
    edition = write("a.xml", tei("<persName>Ada</persName><note>Who?</note> came. Bo left."))
    run = [
        Document(id="", text="Ada came.", spans=[Span(0, 3, "persName")]),
        Document(id="", text="Bo left.", spans=[]),
    ]
    assert counts(edition, run) == {"C": 1}


def test_combining_keeps_a_choice_inside_its_name(write, tmp_path):
    edition = write("a.xml", EDITION)
    run = "We met <persName>William Hay</persName>, in <placeName>Edinburgh</placeName>."
    normalizer.combine(edition, write("b.txt", run), output=tmp_path / "o.xml", method="union")
    assert (tmp_path / "o.xml").read_text() == EDITION


def test_no_text_enters_or_leaves_a_note(annonorm, write):
    body = (
        "<persName>Ada<note>Hi.</note></persName> <persName>Bo (B</persName><del>)</del>"
        "<note>In <placeName>Rome,{}</note>"
    )
    path = write("a.xml", tei(body.format("</placeName>")))
    annonorm("normalize", path, "--in-place")
    assert path.read_text() == tei(body.replace(",{}", "</placeName>,"))


def test_rules_know_that_a_persname_is_a_person(normalized):
    body = "M. de <persName>la Fayette</persName>, <rs type='person'>{}</rs>"
    result = normalized(
        "a.xml", tei(body.format("Dr. Ito")), "--rules", "titles", "--rules", "determiners-fr"
    )
    assert result == tei(body.replace("<rs", "Dr. <rs").format("Ito"))


def random_content(chance, words, depth=0):
    parts = []
    for _ in range(chance.randint(1, 4)):
        if depth == 3 or chance.random() < 0.4:
            parts.append(chance.choice(["", " ", "\n"]) + f"é{next(words)}" + chance.choice(" ,"))
            continue
        inner = random_content(chance, words, depth + 1)
        name = chance.choice(["persName", "persName", "note", "del", "hi", "l", "choice", "lb"])
        if name == "choice":
            inner = f" <sic>x{next(words)}</sic><corr>{inner}</corr>"
        element = f"<{name}>{inner}</{name}>"
        parts.append(
            f"<lb break='{chance.choice(['no', 'yes'])}'/>{inner}" if name == "lb" else element
        )
    return "".join(parts)


@pytest.mark.parametrize("seed", range(25))
def test_any_edition_scores_perfectly_against_its_conversion(write, tmp_path, seed):
    chance = random.Random(seed)
    content = tei(random_content(chance, iter(range(10_000))))
    edition = write("a.xml", content)
    output = tmp_path / "a.jsonl"
    result = normalizer.convert(edition, to="jsonl", output=output, allow_loss=True)
    assert counts(edition, output) == +Counter(C=result.entities)
    normalizer.normalize(edition, in_place=True)
    assert re.sub("</?persName>", "", edition.read_text()) == re.sub("</?persName>", "", content)


def test_a_test_text_has_no_trace_of_a_name(stripped):
    header = "<teiHeader><listPerson><person>Ada</person></listPerson></teiHeader>"
    body = (
        "<persName ref='#a'><surname>Hay</surname></persName> <rs>she</rs> <q ref='#a' n='1'>x</q>"
    )
    expected = tei("Hay she <q n='1'>x</q>", header="<teiHeader></teiHeader>")
    assert stripped(tei(body, header=header)) == expected


def test_real_editions_and_patents(corpora, tmp_path):
    labels = Counter(label for _, label in read(corpora / "tei"))
    assert labels == {"persName": 3404, "placeName": 556, "orgName": 30, "event": 5}
    normalizer.convert(corpora / "tei", to="jsonl", output=tmp_path / "out", allow_loss=True)
    assert counts(corpora / "tei", tmp_path / "out") == {"C": labels.total()}
    assert read(corpora / "uspto") == []


# Patents

GRANT = (
    '<?xml version="1.0"?>\n<us-patent-grant id="us-patent-grant"><us-bibliographic-data-grant>'
    "<doc-number>{}</doc-number><invention-title>Widget</invention-title><us-references-cited>"
    "<patcit><text>US 2</text></patcit></us-references-cited></us-bibliographic-data-grant>"
    "<description><p>See <figref>FIG. 1</figref>, <patcit><text>US 2</text></patcit>.</p>"
    "</description><claims><claim-text>a lever;</claim-text></claims></us-patent-grant>\n"
)


def test_a_weekly_file_has_a_document_for_each_number(write):
    documents = normalizer.load(write("a.xml", GRANT.format(7) + GRANT.format(8)))
    assert [(own.id, mentions(own)) for own in documents] == [
        ("7", [("US 2", "patcit")]),
        ("8", [("US 2", "patcit")]),
    ]


def test_claims_and_the_front_page_are_no_running_text(converted, normalized, stripped):
    grant = GRANT.format(7)
    assert converted(grant).text.split() == ["Widget", "See", "FIG.", "1,", "US", "2."]
    assert normalized("a.xml", grant) == grant
    assert stripped(grant).count("US 2") == 1


def test_an_epo_test_text_has_no_reference_list(stripped, converted):
    citation = "<patcit id='c'><document-id><country>US</country> 1</document-id></patcit>"
    listed = f"<ep-reference-list><p>{citation}<crossref>[1]</crossref></p></ep-reference-list>"
    content = xml(f"<p>See {citation}.</p>{listed}", "ep-patent-document")
    assert stripped(content) == xml("<p>See US 1.</p>", "ep-patent-document")
    assert converted(content, strip=True).text.strip() == "See US 1."


# Any XML


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (
            "<p>Jean<br/>Roy</p><tr><td>1</td><td>2</td></tr><head>T</head>x",
            "Jean\nRoy\n1\n2\nT\nx",
        ),
        ("a <title>T</title>, H<sub>2</sub>O<lb break='no'></lb>s", "a T, H2Os"),
        ("<w>a</w><w>b</w><w>.</w>", "a b."),
    ],
)
def test_blocks_part_words(converted, body, text):
    assert converted(xml(body, "doc")).text == text


def test_a_separator_is_in_no_span(write):
    path = write("a.xml", xml("a<PER><br/>Bo<br/>Ek<br/></PER>c"))
    assert read(path) == [("Bo\nEk", "PER")]
    assert not normalizer.validate(path).findings


def test_a_task_says_which_blocks_part_no_words(write, converted):
    task = write("t.toml", 'version = 1\n[markup]\nblocks = ["x"]\njoined = [{ element = "br" }]')
    assert converted(xml("a<br/>b<x/>c"), task=task).text == "ab\nc"


def test_an_id_may_be_a_child(write):
    body = "".join(f"<doc><id> {n} </id><text>Hi <PER>Bo</PER></text></doc>" for n in "ab")
    documents = normalizer.load(write("a.xml", xml(body, "corpus")))
    assert [(own.id, mentions(own)) for own in documents] == [(n, [("Bo", "PER")]) for n in "ab"]


def test_each_doctype_gives_its_defaults_and_entities(write):
    template = (
        '<!DOCTYPE doc [<!ATTLIST entity type CDATA "{}"><!ENTITY l "LOC">]>'
        '<doc><entity>Anna</entity> in <entity type="&l;">Lyon</entity></doc>'
    )
    write("in/a.xml", template.format("PER"))
    folder = write("in/b.xml", template.format("ORG")).parent
    assert [label for _, label in read(folder)] == ["PER", "LOC", "ORG", "LOC"]


def test_type_is_a_detail_unless_it_gives_the_label(converted, write, tmp_path):
    content = xml('a <PER type="x &amp; y">Bo</PER> <entity type="LOC">Rome</entity>')
    with pytest.raises(AnnonormError, match="attribute: 1"):
        converted(content)
    corpus = xml_corpus(content)
    bare = xml_corpus(xml("a Bo Rome"))
    edits = bare.origin.replacement(bare.text, bare.spans, corpus.spans)
    written = Splice.of(edits).apply(bare.source.data).decode()
    assert written == xml('a <PER type="x &amp; y">Bo</PER> <LOC>Rome</LOC>')


# XML that no task describes


def xml_corpus(content, **options):
    source = Source.of([File("a.xml", "a")], [content.encode()])
    reading = Reading(
        normalizer.load_task(options.get("task", "generic")), ReadingSettings(**options)
    )
    return format_named("xml").read(source, reading)


@pytest.mark.parametrize(
    ("options", "presumed"),
    [({}, ["drug", "fn"]), ({"labels": ["drug"]}, ["fn"]), ({"label_map": {"FN": "x"}}, ["drug"])],
)
def test_elements_that_nothing_names_are_presumed(options, presumed):
    body = "a <pers.ind>b</pers.ind> <drug>c</drug> <ENAMEX TYPE='x'>d</ENAMEX> <fn>e</fn>"
    corpus = xml_corpus(xml(body), **options)
    assert corpus.spans[corpus.origin.presumed].names() == presumed


def test_a_users_task_presumes_nothing(write):
    corpus = xml_corpus(xml("a <drug>c</drug>"), task=write("t.toml", "version = 1"))
    assert corpus.spans.names() == ["drug"] and not len(corpus.origin.presumed)


def test_labels_make_any_element_an_entity(write):
    path = write("a.xml", xml("He read <title>Hamlet</title> by <drug>x</drug>", "doc"))
    notes = " ".join(normalizer.validate(path).notes)
    assert "<title> is read as markup" in notes and "<drug> is taken for an entity" in notes
    assert read(path, labels=["title"]) == [("Hamlet", "title")]


FOREIGN = {
    "DocBook": '<a xmlns="http://docbook.org/ns/docbook">Ask <x>Ada</x><fn>Hi.</fn></a>',
    "JATS": '<!DOCTYPE a SYSTEM "JATS-archivearticle1.dtd"><a>Ask <x>Ada</x> <date>1</date></a>',
    "urn:other": '<a xmlns="urn:other">Ask <x>Ada</x></a>',
    "other.dtd": '<!DOCTYPE a SYSTEM "other.dtd"><a>Ask <x>Ada</x></a>',
    "records": "<rows><row><x>Ada</x><age>3</age></row></rows>",
    "no running text": "<rows><record><x>Ada</x><person>B</person><loc>C</loc></record></rows>",
}


@pytest.mark.parametrize("sign", FOREIGN)
def test_another_vocabulary_is_refused_until_its_entities_are_named(write, sign):
    path = write("a.xml", FOREIGN[sign])
    [refusal] = normalizer.validate(path, select=["unknown-format"]).findings
    assert sign in refusal.message and "--labels" in refusal.hint
    assert read(path, labels=["x"]) == [("Ada", "x")]


@pytest.mark.parametrize(
    "content",
    [
        '<r><TEXT>Ada left</TEXT><TAGS><PER start="0" end="3"/></TAGS></r>',
        '<r><text>Ada left</text><entity type="PER" begin="0" end="3">Ada</entity></r>',
        '<r><sentence text="Ada left"><entity charOffset="0-2" type="PER"/></sentence></r>',
        "<r><text>Ada left</text><mark><start>0</start><end>3</end><x>PER</x></mark></r>",
        '<r><T><Node id="0"/>Ada<Node id="3"/></T><Set><A StartNode="0" EndNode="3"/></Set></r>',
    ],
)
@pytest.mark.parametrize("labels", [[], ["PER"]])
def test_standoff_xml_is_refused(write, content, labels):
    with pytest.raises(AnnonormError, match="standoff"):
        normalizer.load(write("a.xml", content), labels=labels)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('<doc xmlns="urn:own"><PER>Ada</PER> left</doc>', ["Ada"]),
        ("<doc><x>Ada</x> <y>Bo</y></doc>", ["Ada", "Bo"]),
        ("<doc><s><x><w>Ada</w></x>\n<w>left</w></s></doc>", ["Ada"]),
        ("<c><tweet>Hi <x>Ada</x></tweet><tweet><x>Bo</x></tweet></c>", ["Ada", "Bo"]),
        ("<c><tweet>Hi</tweet><tweet>Ho</tweet></c>", []),
        ("<doc><meta><by>Bo</by><date>May</date></meta><p>Hi <x>Ada</x></p></doc>", ["Ada"]),
    ],
)
def test_running_text_is_told_from_fields(write, content, expected):
    assert [text for text, _ in read(write("a.xml", content))] == expected


def test_a_text_that_is_all_entities_reads_back(tmp_path):
    document = Document(id="", text="ab", spans=[Span(0, 1, "x"), Span(1, 2, "y")])
    normalizer.convert(document, to="xml", output=tmp_path / "a.xml")
    assert read(tmp_path / "a.xml") == [("a", "x"), ("b", "y")]


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("content", [EDITION, GRANT.format(7) * 2, FOREIGN["records"]], ids=len)
def test_a_damaged_file_gives_a_result_or_a_located_message(write, tmp_path, content, seed):
    chance = random.Random(seed)
    pieces = re.split("(<[^>]*>)", content)
    for _ in range(chance.randint(1, 3)):
        pieces[chance.randrange(len(pieces))] = chance.choice(["", "", "<note/>", *pieces])
    whole = write("whole.xml", content)
    damaged = write("damaged.xml", "".join(pieces))
    normalizer.validate(damaged)
    for job in (
        lambda: normalizer.score(whole, damaged, align=seed % 2 == 1),
        lambda: normalizer.score(damaged, whole),
        lambda: normalizer.convert(damaged, to="xml", output=tmp_path / "a.xml", strip=True),
    ):
        try:
            job()
        except AnnonormError as error:
            assert error.findings


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("<forename>Paul</forename><surname>Roth</surname> <w>is</w><w>in</w>", "Paul Roth is in"),
        (
            "To <gap><desc>blot</desc></gap> Graz<index><term>Styria</term></index> now",
            "To Graz now blot Styria",
        ),
        ("<app><rdgGrp><rdg>Anne</rdg><lem>Anna</lem></rdgGrp></app> left", "Anna left"),
        ("D<choice><am>r</am><ex>octor</ex></choice> Roth", "Doctor Roth"),
    ],
)
def test_the_running_text_of_an_edition(converted, body, words):
    assert converted(tei(body)).text.split() == words.split()


def test_the_type_of_an_ne_is_its_label(write):
    reference = write("a.xml", xml('Hi <ne type="PER">Ann</ne>.'))
    run = write("b.xml", xml('Hi <ne type="ORG">Ann</ne>.'))
    assert counts(reference, run) == {"T": 1}


@pytest.mark.parametrize(
    ("name", "options"), [("a.xml", {}), ("a.xml", {"labels": ["cons"]}), ("a.txt", {})]
)
def test_a_type_that_is_not_compared_is_named(write, name, options):
    text = 'The <cons lex="x" sem="G#lipid">fat</cons> of <PER type="nick">Al</PER>.'
    path = write(name, xml(text) if name == "a.xml" else text)
    notes = [own for own in normalizer.score(path, path, **options).notes if "whatever" in own]
    assert "<cons> has the label cons, whatever its sem=" in notes[0]
    assert not any("PER" in own for own in notes)


def test_the_fields_of_a_newswire_header_are_no_entities(write):
    header = "<STORYID cat=f> A1 </STORYID><NWORDS> 06 </NWORDS><DOCTYPE> NEWS </DOCTYPE>"
    text = '<TEXT>In <ENAMEX TYPE="LOCATION">Peru</ENAMEX>.</TEXT>'
    assert read(write("a.sgm", f"<DOC>{header}{text}</DOC>")) == [("Peru", "LOCATION")]


def test_ieer_is_refused(write):
    text = '<DOC><TEXT>In <b_enamex type="LOCATION">Peru<e_enamex>.</TEXT></DOC>'
    [finding] = normalizer.validate(write("a.sgm", text)).findings
    assert finding.code == "unknown-format"
    assert "IEER" in finding.message


def test_a_sequence_listing_is_no_text_of_the_grant_before_it(converted):
    declaration = '<?xml version="1.0"?>\n'
    grant = "<us-patent-grant><p>See <patcit>US 5</patcit>.</p></us-patent-grant>\n"
    listing = "<sequence-cwu><table><row><entry>atgc</entry></row></table></sequence-cwu>\n"
    document = converted(declaration + grant + declaration + listing)
    assert document.text.strip() == "See US 5."
