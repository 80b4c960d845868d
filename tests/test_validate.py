import pytest
from conftest import SAMPLES, xml

REFERENCE = SAMPLES / "patent/reference"


@pytest.mark.parametrize(
    ("body", "code", "column", "words"),
    [
        ("AT&T", "raw-ampersand", 6, "&amp;"),
        ("p < 0.05", "raw-less-than", 6, "&lt;"),
        ("<loc>x", "unclosed-element", 4, "<loc> is not closed before </p>"),
        ("x</loc>", "stray-end-tag", 5, "</loc>"),
        ("&eacute;", "unresolved-entity", 4, "&eacute;"),
        ("«<loc a=1>x</loc>", "malformed-xml", 12, "quotation marks"),
        ("<loc>Oslo </loc>is cold", "edge-whitespace", 4, "Oslo </loc>"),
        ("a<loc> </loc>b", "empty-span", 5, "only whitespace"),
        ("<pers>Mar</pers>ia", "mid-word", 4, "inside a word"),
        ("Konto<id>4711</id>", "mid-word", 9, "inside a word"),
        ("<a><a>x</a></a>", "duplicate-span", 7, "twice"),
        ("<a>x (y</a>)", "unbalanced-bracket", 4, "'('"),
    ],
)
def test_each_fault_has_a_code_a_place_and_a_cause(annonorm, write, body, code, column, words):
    path = write("a.xml", xml(body))
    assert annonorm.findings(path) == [(code, 2, column)]
    outcome = annonorm("validate", path)
    assert words in outcome.out and f"a.xml:2:{column}" in outcome.out
    assert outcome.status == ("error[" in outcome.out)


def test_the_missing_question_mark_is_named(annonorm, write):
    path = write("a.xml", '<?xml version="1.0" encoding="UTF-8">\n<p>x</p>')
    assert annonorm.findings(path) == [("broken-declaration", 1, 1)]
    assert "'?'" in annonorm("validate", path).out


def test_every_fault_of_every_file_in_one_run(annonorm, write):
    write("run/a.xml", xml("R&D\n<gnee>x</gnee>\n1 < 2"))
    folder = write("run/b.xml", xml("<gene>a <gene>b</gene></gene>", "title")).parent
    assert [code for code, _, _ in annonorm.findings(folder, "--task", "gene")] == [
        *["raw-ampersand", "unknown-label", "raw-less-than"],
        *["schema-violation", "nested-span"],
    ]
    assert "Did you mean 'gene'?" in annonorm("validate", folder, "--task", "gene").out


def test_words_in_other_scripts_and_across_markup_are_not_cut(annonorm, write):
    assert annonorm.findings(write("a.xml", xml("在<loc>北京</loc>的 <sup>2</sup><a>H</a>"))) == []


@pytest.mark.parametrize(
    "task", ["patent", "patent-epo", "patent-grobid", "gene", "oldpress", "ester2"]
)
def test_the_samples_have_no_error(annonorm, task):
    for path in (SAMPLES / task).iterdir():
        assert annonorm("validate", path, "--task", task).status == 0


def test_selecting_ignoring_and_summarising(annonorm, write):
    path = write("a.xml", xml("<a>x </a>y<a>z</a>\n" * 30))
    assert {code for code, _, _ in annonorm.findings(path, "--select", "mid-word")} == {"mid-word"}
    assert len(annonorm.findings(path, "--ignore", "mid-word")) == 30
    task = write("task.toml", 'version = 1\nignore = ["mid-word", "edge-whitespace"]')
    assert annonorm.findings(path, "--task", task) == []
    shown = annonorm("validate", path).out
    assert shown.count("warning[") == 20 and "40 more" in shown and "Count" in shown
    assert "Did you mean 'mid-word'?" in annonorm("validate", path, "--ignore", "midword").err


SCHEMAS = {
    "s.dtd": "<!ELEMENT d (p*)><!ELEMENT p (#PCDATA)><!ATTLIST p n CDATA #REQUIRED>",
    "s.xsd": """<schema xmlns="http://www.w3.org/2001/XMLSchema"><element name="d"><complexType>
        <sequence><element name="p" maxOccurs="unbounded"><complexType mixed="true">
        <attribute name="n" use="required"/></complexType></element></sequence></complexType>
        </element></schema>""",
    "s.rng": """<element name="d" xmlns="http://relaxng.org/ns/structure/1.0"><zeroOrMore>
        <element name="p"><attribute name="n"/><text/></element></zeroOrMore></element>""",
}


@pytest.mark.parametrize("name", SCHEMAS)
def test_a_users_schema_with_places_past_line_65535(annonorm, write, name):
    path = write("a.xml", xml("\n" * 70_000 + '<p n="1">é</p><p>y</p>', "d"))
    found = annonorm.findings(path, "--schema", write(name, SCHEMAS[name]))
    assert set(found) == {("schema-violation", 70_002, 15)}


@pytest.mark.parametrize(
    ("row", "errors"), [("<p>x</p>\n", 5_000), (f'<p n="1">{"x" * 300}</p>\n', 0)]
)
def test_thousands_of_siblings(annonorm, write, row, errors):
    schema = "--schema", write("s.dtd", SCHEMAS["s.dtd"])
    found = annonorm.findings(write("a.xml", xml("\n" + row * 5_000, "d")), *schema)
    assert [line for _, line, _ in found] == list(range(3, 3 + errors))
    found = annonorm.findings(write("a.xml", xml("\n" + row * 5_000 + "loose text", "d")), *schema)
    assert len(found) == errors + 1 and found[0] == ("schema-violation", 2, 1)


def test_a_folder_of_dtds_and_the_doctype(annonorm, write):
    folder = write("dtds/s.dtd", SCHEMAS["s.dtd"]).parent
    doctype = '<!DOCTYPE {} SYSTEM "../elsewhere/{}"><d/>'
    assert annonorm.findings(write("a.xml", doctype.format("d", "s.dtd")), "--schema", folder) == []
    found = annonorm.findings(write("a.xml", doctype.format("e", "s.dtd")), "--schema", folder)
    assert [code for code, _, _ in found] == ["schema-violation"]
    found = annonorm.findings(write("a.xml", doctype.format("d", "t.dtd")), "--schema", folder)
    assert [code for code, _, _ in found] == ["schema-missing"]


def test_against_the_unannotated_test_text(annonorm, tmp_path, write):
    text = tmp_path / "text"
    assert annonorm("convert", REFERENCE, "--to", "xml", "--strip", "-o", text).status == 0
    assert annonorm("validate", SAMPLES / "patent/tagger", "--against", text).status == 0
    found = annonorm.json("validate", SAMPLES / "invalid/careless", "--against", text)["findings"]
    assert {"missing-document", "changed-text"} <= {finding["code"] for finding in found}
    changed = next(finding for finding in found if finding["code"] == "changed-text")
    assert (changed["line"], changed["related"]["line"]) == (6, 6)
    assert "°C" in changed["related"]["snippet"]


def test_repeated_and_extra_documents_and_each_change(annonorm, write):
    def corpus(*documents):
        return xml("".join(f'\n<doc id="{id}">{text}</doc>' for id, text in documents), "corpus")

    filler = " and a long way further on "
    reference = write("r.xml", corpus(("a", f"one{filler}two"), ("b", "x")))
    run = write("h.xml", corpus(("b", "x"), ("a", f"eno{filler}tw"), ("b", "x"), ("c", "y")))
    assert [(code, line) for code, line, _ in annonorm.findings(run, "--against", reference)] == [
        *[("changed-text", 4)] * 2,
        ("repeated-document", 5),
        ("extra-document", 6),
    ]
    assert annonorm.findings(run) == [("repeated-document", 5, 1)]


def test_a_users_task_for_tei(annonorm, write, normalized):
    task = "--task", write("tei.toml", 'version = 1\nlabels = ["persName", "placeName"]')
    tei = '<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><p>{} <date>1900</date></p></text></TEI>'
    before = tei.format('<persName ref="#a">Ana Ruiz,</persName>')
    assert normalized("a.xml", before, *task) == tei.format(
        '<persName ref="#a">Ana Ruiz</persName>,'
    )
    assert annonorm.json("validate", write("a.xml", before), *task)["entities"] == 1
    misspelt = write("b.xml", tei.format("<persNam>Ana</persNam>"))
    assert [code for code, _, _ in annonorm.findings(misspelt, *task)] == ["similar-label"]
    faulty = write("bad.toml", 'version = 1\nlabel = ["a"]')
    assert "unknown key 'label'. Did you mean 'labels'?" in annonorm("tasks", faulty).err


def test_labels_by_attribute_and_namespace(annonorm, write):
    body = (
        '<t:bibl xmlns:t="http://www.tei-c.org/ns/1.0" '
        'type="book">a</t:bibl> <bibl type="book">b</bibl> '
        '<ref type="npl">c</ref> <ref typ="npl">d</ref>'
    )
    result = annonorm.json("validate", write("a.xml", xml(body, "patent-document")))
    assert (result["task"], result["entities"]) == ("patent-grobid", 3)
    assert [finding["hint"] for finding in result["findings"]] == [
        "Did you mean 'type' instead of 'typ'?"
    ]


@pytest.mark.parametrize(
    "text", ["<patent><p>x</p></patent>\nDone", 'x<?xml version="1.0"?><p>y</p>']
)
def test_broken_xml_does_not_pass_for_tagged_text(annonorm, write, text):
    assert annonorm("validate", write("a.xml", text)).status == 1


def test_a_schema_applies_whatever_the_file_is_called(annonorm, write):
    found = annonorm.findings(
        write("a.txt", "<d><p>x</p></d>"), "--schema", write("s.dtd", SCHEMAS["s.dtd"])
    )
    assert found == [("schema-violation", 1, 4)]


def test_the_task_is_recognised_after_a_long_prolog(annonorm, write):
    path = write("a.xml", f"<!-- {'x' * 20_000} --><ep-patent-document/>")
    assert annonorm.json("validate", path)["task"] == "patent-epo"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_places_with_any_line_end(annonorm, write, line_end):
    path = write("a.xml", xml("\n<p>é</p>\n<p a=1>x</p>", "d").replace("\n", line_end))
    assert annonorm.findings(path) == [("malformed-xml", 4, 6)]


def test_an_id_may_recur_in_another_folder_or_submission(annonorm, write, tmp_path):
    for path in ("one/news/a.txt", "one/talk/a.txt", "two/news/a.txt"):
        write(path, '<doc id="d"><a>x</a></doc>')
    assert annonorm.findings(tmp_path / "one", tmp_path / "two") == []
    write("two/news/b.txt", '<doc id="d"><a>x</a></doc>')
    assert annonorm.findings(tmp_path / "one", tmp_path / "two") == [("repeated-document", 1, 1)]
