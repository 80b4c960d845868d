"""Documents end to end, DTDs as xmllint reads them, folders of schemas, and encodings."""

import os
import random
import shutil
import subprocess

import pytest
from conftest import xml

import normalizer

DTD = """
<!ENTITY org "Acme"> <!ENTITY firm "&org; Ltd"> <!ENTITY kind "a">
<!ELEMENT d (h?, p+)> <!ELEMENT h EMPTY> <!ELEMENT p (#PCDATA | PER)*> <!ELEMENT PER (#PCDATA)>
<!ATTLIST d xmlns:x CDATA #FIXED "urn:x" version CDATA #FIXED "1">
<!ATTLIST PER k (a | b) #IMPLIED id ID #IMPLIED same IDREF #IMPLIED x:link CDATA #IMPLIED>
<!ATTLIST h level NMTOKEN "1">
"""


def document(body, subset="", standalone=""):
    declaration = f'<?xml version="1.0" encoding="UTF-8"{standalone}?>'
    return f'{declaration}\n<!DOCTYPE d SYSTEM "d.dtd" [{subset}]>\n<d>{body}</d>\n'


@pytest.fixture
def dtd(write):
    return write("d.dtd", DTD)


# Documents end to end


@pytest.mark.parametrize("seam", ["", "\r\n", "\ufeff", "<!-- next -->\n"])
def test_documents_end_to_end_keep_every_other_byte(normalized, seam):
    def week(entity):
        first = document(f"<p>&own; {entity}</p>", '<!ENTITY own "one">').rstrip()
        second = document(f"<p><![CDATA[<?xml v?><d>]]> {entity} &own;</p>", '<!ENTITY own "two">')
        return seam.join([first, second, first])

    assert normalized("a.xml", week("<PER>Anna,</PER>")) == week("<PER>Anna</PER>,")


def test_each_document_is_checked_by_itself(annonorm, write, dtd):
    documents = [
        document("<p>&own;</p>", '<!ENTITY own "one">'),
        document("<p>cut short").replace("</d>", ""),
        document("<p>é</p><h/>"),
        document("<p>&own;</p>"),
        document("<p>é <PER k=a>x</PER></p>"),
        document("<p>fine</p>"),
    ]
    assert annonorm.findings(write("a.xml", "".join(documents)), "--schema", dtd) == [
        ("unclosed-element", 6, 1),
        ("unclosed-element", 6, 4),
        ("schema-violation", 9, 1),
        ("unresolved-entity", 12, 7),
        ("malformed-xml", 15, 16),
    ]


def test_a_missing_dtd_is_told_once_in_a_file(annonorm, write):
    path = write("a.xml", document("<p><PER>Anna</PER></p>") * 3)
    assert annonorm.findings(path) == [("schema-missing", 2, 1)]


def test_a_declaration_inside_an_element_starts_no_document(annonorm, write):
    path = write("a.xml", xml(xml("<PER>Anna</PER>"), "corpus"))
    assert annonorm.findings(path) == [("broken-declaration", 2, 14)]


def test_a_later_document_cannot_change_the_encoding(annonorm, write):
    first = xml("<PER>Zoé</PER>").replace("UTF-8", "ISO-8859-1").encode("latin-1")
    path = write("a.xml", first + xml("<PER>Zoe</PER>").encode() + xml("<PER>Zoé</PER>").encode())
    assert annonorm.findings(path) == [("undecodable", 5, 1)]


# DTDs


def random_document(chance):
    """One that follows DTD, but for a few slips."""

    def slip(right, wrong):
        return chance.choice(wrong if chance.random() < 0.06 else right)

    def person():
        right = ["", ' k="a"', ' k=" b "', ' k="&kind;"', ' x:link="y"', ' id=" i "', ' n="1"']
        attribute = slip(right, [' k="c"', ' k="&org;"', ' same="j"', ' y:link="y"', ' k="&no;"'])
        return f"<PER{attribute}>{slip(['Anna', '&firm;'], ['<h/>', '&no;', '&eacute;'])}</PER>"

    subsets = ["", "", "<!ATTLIST PER n CDATA #IMPLIED>", '<!ENTITY kind "b">']
    subsets.append("<!ENTITY % more '<!ATTLIST PER n NMTOKEN #IMPLIED>'>%more;")
    subset = slip(
        subsets, ['<!ENTITY kind "c">', "<!ELEMENT p ANY>", "<!ATTLIST p n ID #REQUIRED>"]
    )
    head = slip(["", "<h/>", '<h level=" 2"/>', "\n"], ["<h> </h>", "text", "&org;"])
    body = head + "".join(f"<p>{person()}</p>" for _ in range(slip([1, 2], [0])))
    standalone = slip(["", ' standalone="no"'], [' standalone="yes"'])
    content = document(body, subset, standalone)
    if chance.random() < 0.2:
        content = content.replace('SYSTEM "d.dtd" [', "[").replace("]>", f"{DTD}]>")
    return content.replace("DOCTYPE d", slip(["DOCTYPE d"], ["DOCTYPE p"]))


@pytest.mark.skipif(not shutil.which("xmllint"), reason="xmllint is the oracle")
def test_validity_agrees_with_xmllint(write):
    chance = random.Random(1)
    folder = write("in/d.dtd", DTD).parent
    paths = [write(f"in/{number}.xml", random_document(chance)) for number in range(200)]

    def is_refused(path):
        command = ["xmllint", "--valid", "--noout", "--nonet", path]
        outcome = subprocess.run(command, capture_output=True, check=False)
        return outcome.returncode != 0 or b"error" in outcome.stderr

    expected = {str(path) for path in paths if is_refused(path)}
    findings = normalizer.validate(*paths, schema=folder).findings
    assert 40 < len(expected) < 160
    assert {own.place.path for own in findings if own.severity == "error"} == expected


def test_a_standalone_document_may_rely_on_its_own_subset(annonorm, write):
    content = '<?xml version="1.0" standalone="yes"?><!DOCTYPE d [{}]><d>\n{}</d>'
    assert annonorm.findings(write("a.xml", content.format(DTD, "<p>a</p>\n"))) == []
    found = annonorm.findings(write("a.xml", content.format(DTD, "<p n='1'>a</p>\n" * 150)))
    assert len(found) == 150


def test_a_breach_of_syntax_that_only_the_dtd_shows_is_reported(annonorm, write):
    dtd = write("d.dtd", DTD + '<!ENTITY tag "<h/>">')
    path = write("a.xml", document('<p><PER x:link="&tag;">Anna</PER></p>'))
    assert annonorm.findings(path, "--schema", dtd) == [("schema-violation", 3, 1)]


def test_a_given_dtd_replaces_a_grammar_that_stands_alone(annonorm, write, dtd):
    content = "<!DOCTYPE d [<!ELEMENT d ANY><!ELEMENT s EMPTY><!ENTITY e 'x'>]>\n<d>{}</d>"
    assert annonorm.findings(write("a.xml", content.format("<p>&e;</p>")), "--schema", dtd) == []
    assert annonorm.findings(write("a.xml", content.format("<s/>")), "--schema", dtd)


def test_the_tasks_dtd_gives_its_entities_to_every_job(annonorm, write, normalized, dtd):
    task = "--task", write("t.toml", 'version = 1\nlabels = ["PER"]\nschema = "d.dtd"')
    reference = write("ref.xml", document("<p><PER>&firm;</PER> &org;</p>", '<!ENTITY org "Bix">'))
    run = write("run.txt", "<PER>Bix Ltd</PER> Bix")
    assert annonorm.counts(reference, run, *task) == {"C": 1}
    content = document("<p><PER>&firm;,</PER> x</p>")
    assert normalized("a.xml", content, *task) == content.replace(",</PER>", "</PER>,")


@pytest.mark.parametrize(
    ("subset", "code"),
    [
        ('<!ENTITY % m SYSTEM "{}">%m;', "unresolved-entity"),
        ('<!ENTITY e SYSTEM "{}">', "unresolved-entity"),
        ('<!ENTITY % m SYSTEM "{}">%m;<!ENTITY e "x">', "schema-missing"),
    ],
)
def test_a_document_with_a_dtd_opens_no_file(annonorm, write, dtd, tmp_path, subset, code):
    os.mkfifo(tmp_path / "pipe")  # opening it would hang the test
    write("module.ent", '<!ENTITY e "x"><!ATTLIST p n CDATA #IMPLIED>')
    for address in ("pipe", (tmp_path / "pipe").as_uri(), "module.ent"):
        path = write("a.xml", document("<p n='1'><PER>a&e;</PER></p>", subset.format(address)))
        assert [own for own, _, _ in annonorm.findings(path, "--schema", dtd)] == [code]


# Folders of schemas

XSD = '<schema xmlns="http://www.w3.org/2001/XMLSchema" targetNamespace="{}">{}</schema>'
RNG = '<element xmlns="http://relaxng.org/ns/structure/1.0" ns="{}" name="d"><text/></element>'
TEXT_ONLY = '<element name="d" type="string"/>'
XSI = 'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation'


@pytest.mark.parametrize(
    ("attributes", "codes"),
    [
        (f'xmlns="urn:m" {XSI}="urn:m main.xsd urn:o other.xsd"', ["schema-violation"]),
        (f'xmlns="urn:m" {XSI}="urn:o other.xsd"', ["schema-violation"]),
        ('xmlns="urn:m"', ["schema-violation"]),
        ('xmlns="urn:r"', ["schema-violation"]),
        ('xmlns="urn:o"', []),
        ('xmlns="urn:none"', ["schema-missing"]),
        ('xmlns="urn:v"', ["schema-missing"]),
        (f'xmlns="urn:v" {XSI}="urn:v schemas/v2.xsd"', []),
    ],
)
def test_the_schema_is_that_of_the_roots_namespace(annonorm, write, attributes, codes):
    write("s/main.xsd", XSD.format("urn:m", '<include schemaLocation="part.xsd"/>'))
    write("s/part.xsd", XSD.format("urn:m", TEXT_ONLY))
    write("s/other.xsd", XSD.format("urn:o", '<element name="d"/>'))
    write("s/v1.xsd", XSD.format("urn:v", TEXT_ONLY))
    write("s/v2.xsd", XSD.format("urn:v", '<element name="d"/>'))
    folder = write("s/r.rng", RNG.format("urn:r")).parent
    path = write("a.xml", f"<d {attributes}><PER>Anna</PER></d>")
    found = annonorm.findings(path, "--schema", folder)
    assert sorted({code for code, _, _ in found}) == codes


# Encodings


def test_a_windows_code_page_is_read_by_its_registered_name(annonorm, write):
    path = write("a.xml", xml("<PER>สมชาย</PER> x").replace("UTF-8", "windows-874"), "cp874")
    assert annonorm.counts(path, write("b.txt", "<PER>สมชาย</PER> x")) == {"C": 1}
    columns = write("a.conll", "สมชาย\tB-PER\n", "cp874")
    assert annonorm.findings(columns, "--encoding", "windows-874") == []


def test_an_unknown_encoding_is_refused_with_a_name_that_works(annonorm, write):
    content = xml("<PER>山田</PER> x")
    path = write("a.xml", content.replace("UTF-8", "x-sjis"), "sjis")
    (finding,) = annonorm.json("validate", path)["findings"]
    assert "'x-sjis'" in finding["message"] and "'sjis'" in finding["hint"]
    assert annonorm.findings(write("a.xml", content.replace("UTF-8", "sjis"), "sjis")) == []


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("a.xml", xml("in <loc>Città</loc>").replace("UTF-8", "ISO-8859-1"), []),
        ("a.xml", xml("l’<loc>Città</loc>").replace("UTF-8", "windows-1252"), []),
        ("a.txt", "in <loc>Città</loc>", ["--encoding", "latin-1"]),
        ("a.txt", "\ufeffin <loc>CittÃ\xa0</loc>", []),
    ],
)
def test_misdecoded_text_is_reported_and_left_alone(
    annonorm, write, normalized, name, content, options
):
    found = annonorm.findings(write(name, content), *options)
    assert "misdecoded-text" in [code for code, _, _ in found]
    assert normalized(name, content, *options) == content


@pytest.mark.parametrize("text", ["SÃO PAULO", "NESTLÉ’s", "Ã© is how é breaks", "Zoé"])
def test_sound_text_is_not_taken_for_misdecoded(annonorm, write, text):
    assert annonorm.findings(write("a.txt", f"<PER>Anna</PER> {text}")) == []


def test_misdecoding_is_given_as_the_cause_of_changed_text(annonorm, write):
    right = write("right.xml", xml("<loc>Città</loc> è qui"))
    wrong = write("wrong.xml", right.read_bytes().replace(b"UTF-8", b"ISO-8859-1"))
    assert "This text is UTF-8 that was read as Latin-1" in annonorm("score", right, wrong).err
    assert "The reference is UTF-8 that" in annonorm("score", wrong, right).err


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.conll", "à\tO\nLyon\tB-LOC\n"),
        ("a.txt", "in <loc>Lyon</loc>"),
        ("a.jsonl", '{"text": "Lyon", "label": [[0, 4, "loc"]]}'),
        ("a.stm", "show A anna 0 1 <o> [loc Lyon ]\n"),
    ],
)
def test_a_null_character_is_not_text(annonorm, write, name, content, encoding):
    path = write(name, content, encoding)
    (finding,) = annonorm.json("validate", path)["findings"]
    assert f"--encoding {encoding}" in finding["hint"]
    assert annonorm.counts(path, path, "--encoding", encoding) == {"C": 1}
