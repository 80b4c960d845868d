import json
import shutil

import pytest
from conftest import SAMPLES, files_in, xml

import normalizer
from normalizer import Document

REFERENCE = SAMPLES / "patent/reference"


@pytest.mark.parametrize(
    ("task", "before", "after"),
    [
        (
            "patent",
            "<nplcit>Ito [in Cell (1990</nplcit>)] x",
            "<nplcit>Ito [in Cell (1990)]</nplcit> x",
        ),
        (
            "patent",
            "<nplcit>Ito &amp; Li (1986</nplcit>&#41;",
            "<nplcit>Ito &amp; Li (1986&#41;</nplcit>",
        ),
        (
            "patent",
            "<patcit id='a>b'>US 1.\r\n</patcit>It",
            "<patcit id='a>b'>US 1</patcit>.\r\nIt",
        ),
        (
            "patent",
            "<nplcit><i>Cell</i> 9.</nplcit><!-- <x> -->",
            "<nplcit><i>Cell</i> 9</nplcit>.<!-- <x> -->",
        ),
        ("gene", "<gene>the Tat protein.</gene> It", "the <gene>Tat</gene> protein. It"),
        ("gene", "<gene>heat shock protein</gene>", None),
        ("oldpress", "<org>Acme Inc.</org> grew, <org>Nokia's</org> too", None),
        ("oldpress", "<pers>Le Goff</pers> et <org>P . T . T .</org>", None),
        ("oldpress", "<org><loc>Paris.</loc></org> Il", "<org><loc>Paris</loc></org>. Il"),
        ("oldpress", "<loc>Gene\u0300ve.</loc> Il", "<loc>Gene\u0300ve</loc>. Il"),
        ("ester2", "<loc>la de\u0301fense</loc>", None),
    ],
)
def test_default_rules(normalized, task, before, after):
    assert normalized("a.xml", xml(before), "--task", task) == xml(after or before)


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("<gene>a(b</gene><i>) c</i>", "cross other markup"),
        ("<gene>a(b</gene><![CDATA[) c]]>", "cross other markup"),
        ("<gene>a(b</gene><gene>)</gene>", "run into another entity"),
        ("a<gene> </gene>b", "leave the span empty"),
        ("<gene><gene>p53</gene> gene</gene>", "duplicate another entity"),
    ],
)
def test_an_unsafe_change_is_reported_and_not_made(annonorm, write, body, reason):
    path = write("a.xml", xml(body))
    outcome = annonorm("normalize", path, "--in-place", "--task", "gene")
    assert (outcome.status, path.read_text()) == (0, xml(body))
    assert reason in outcome.out


@pytest.mark.parametrize(
    ("declared", "codec", "mark"),
    [
        ("ISO-8859-1", "latin-1", ""),
        ("UTF-8", "utf-8", "\ufeff"),
        ("UTF-16", "utf-16-be", "\ufeff"),
    ],
)
def test_every_other_byte_stays(annonorm, write, declared, codec, mark):
    template = (
        f"{mark}<?xml version='1.0' encoding='{declared}'?>\r\n"
        '<!DOCTYPE p [<!ENTITY co "Société">]>\r\n<p  a '
        '= "é">&co; &#xE9; {}<br /></p >\r\n<!-- end -->'
    )
    path = write("a.xml", template.format("<loc>Genève,</loc>"), codec)
    assert annonorm("normalize", path, "--in-place").status == 0
    assert path.read_bytes() == template.format("<loc>Genève</loc>,").encode(codec)


def test_the_epo_wrapper_moves_with_its_citation(normalized):
    before = (
        '<p><nplcit id="a">\n<text>Ito (1986</text>\n</nplcit>'
        ").</p><SDOBI><patcit><text>x.</text></patcit></SDOBI>"
    )
    after = before.replace("</text>\n</nplcit>)", "\n)</text></nplcit>")
    assert normalized("a.xml", xml(before, "ep-patent-document")) == xml(
        after, "ep-patent-document"
    )


def test_a_change_that_would_break_the_file_is_refused(annonorm, write):
    rules = write(
        "r.toml",
        "version = 1\n[[rule]]\nid='x'\nwhy='y'\naction='trim'\nedge='end'\npattern='\\]+'",
    )
    path = write("a.xml", xml("<org>x]]</org>>"))
    outcome = annonorm("normalize", path, "--in-place", "--rules", rules)
    assert (outcome.status, path.read_text()) == (1, xml("<org>x]]</org>>"))
    assert "not-rewritable" in outcome.out


def test_a_broken_file_is_left_alone_and_the_others_go_on(annonorm, write, tmp_path):
    broken = write("in/a.xml", xml("<nplcit>x."))
    write("in/sub/b.xml", xml("<nplcit>Ito 1.</nplcit>"))
    outcome = annonorm("normalize", broken.parent, "-o", tmp_path / "out")
    assert outcome.status == 1 and "<nplcit>" in outcome.out and "</p>" in outcome.out
    assert (tmp_path / "out/a.xml").read_bytes() == broken.read_bytes()
    assert (tmp_path / "out/sub/b.xml").read_text() == xml("<nplcit>Ito 1</nplcit>.")


def test_diff_check_and_log_write_no_input(annonorm, tmp_path):
    folder = shutil.copytree(REFERENCE, tmp_path / "in")
    log = tmp_path / "log.jsonl"
    assert annonorm("normalize", folder, "--check").status == 1
    shown = annonorm("normalize", folder, "--diff", "--log", log)
    assert (
        shown.status == 0 and "(1998⟧) has shown" in shown.out and "(1998)⟧ has shown" in shown.out
    )
    assert files_in(folder) == files_in(REFERENCE)
    changes = [json.loads(line) for line in log.read_text().splitlines()]
    assert changes == annonorm.json("normalize", folder, "--check")["changes"]
    first = changes[0]
    assert (first["document"], first["line"], first["rule"]) == ("antenna", 4, "brackets")
    assert first["after"]["text"] == first["before"]["text"] + ")"


def test_single_rules_on_and_off(normalized):
    text = "<pers>Dr. Ruiz,</pers> <org>Nokia's</org> <org>Macy's</org>"
    after = "Dr. <pers>Ruiz,</pers> <org>Nokia</org>'s <org>Macy's</org>"
    assert (
        normalized("a.txt", text, "--enable", "title,possessive", "--disable", "trailing-separator")
        == after
    )


def test_documents_in_memory():
    result = normalizer.normalize(
        Document("d", "é la Banque, x", [(2, 12, "org")]), task="oldpress"
    )
    assert result.documents == [Document("d", "é la Banque, x", [(5, 11, "org")])]
    assert [change.rule for change in result.changes] == ["trailing-separator", "determiner-fr"]


@pytest.mark.parametrize(
    ("task", "text"),
    [
        ("generic", "à <loc>Lom&#233;</loc> et <loc>Bogot&aacute;</loc>"),
        ("generic", "<loc>A (1</loc>\n\n\n) b"),
        ("patent", "<nplcit>Ito, J. Bacteriol.</nplcit> It, <nplcit>Easton, Pa.</nplcit> It"),
        ("patent", "<nplcit>Chromatogr.</nplcit> 12:3, <nplcit>an der Heiden, 1990</nplcit>"),
        ("gene", "<gene>a kinase anchor protein</gene>, <gene>MoFe protein</gene>"),
        ("ester2", "<loc>la trinité-sur-mer</loc> et <prod>les misérables</prod>"),
    ],
)
def test_names_and_references_stay_whole(normalized, task, text):
    assert normalized("a.txt", text, "--task", task) == text


def test_text_never_moves_into_a_record(normalized, write):
    task = "--task", write("tei.toml", 'version = 1\nlabels = ["persName"]')
    before = xml(
        "<person><persName>Ruiz,</persName> <birth/></person><p><persName>Ana,</persName></p>",
        "TEI",
    )
    assert normalized("a.xml", before, *task) == before.replace(
        "Ana,</persName>", "Ana</persName>,"
    )


def test_a_valid_file_stays_valid(annonorm, write):
    text = "<!DOCTYPE p [<!ELEMENT p (loc)><!ELEMENT loc (#PCDATA)>]><p><loc>Oslo,</loc></p>"
    path = write("a.xml", text)
    assert "would break its schema" in annonorm("normalize", path, "--in-place").out
    assert path.read_text() == text


def test_the_log_replaces_nothing_else(annonorm, write, tmp_path):
    path, log = write("a.txt", "<a>x,</a>"), write("old.jsonl", "kept")
    assert annonorm("normalize", path, "-o", tmp_path / "o", "--log", f"{tmp_path}/./o").status == 2
    assert annonorm("normalize", path, "--check", "--rules", "nope", "--log", log).status == 2
    assert log.read_text() == "kept" and not (tmp_path / "o").exists()


def test_metadata_is_left_alone_without_a_task(normalized):
    text = xml("<meta><author>Ruiz, Ana.</author><date>1912.</date></meta><p>Hi</p>", "doc")
    assert normalized("a.xml", text) == text
