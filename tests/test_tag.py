"""`tag`, and the baseline that stands in for a system in `impact` and `suggest`."""

import json
import re
import shutil
import sys

import pytest
from conftest import SAMPLES, files_in, xml
from hypothesis import given
from hypothesis import strategies as st

import normalizer
from normalizer import AnnonormError, Document

PATENTS = SAMPLES / "patent" / "reference"
CITING = "See US 4,683,195 & others.\r\n"


def capitals(text):
    return [(*word.span(), "loc") for word in re.finditer(r"[A-Z][a-z]+(?: [A-Z][a-z]+)*", text)]


def mentions(documents):
    return [(own.mention(span), span.label) for own in documents for span in own.spans]


@pytest.fixture
def tagged(write, tmp_path):
    """The copy of a file, which must itself stay as it is."""

    def tagged(name, content, **options):
        path = write(name, content)
        copy = tmp_path / "out" / name
        normalizer.tag(path, output=copy, **options)
        assert path.read_bytes().decode() == content
        return copy.read_bytes().decode()

    return tagged


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.txt", "in Oslo &\r\n", "in <loc>Oslo</loc> &\r\n"),
        ("a.txt", "<pers>in</pers> Oslo\n", "in <loc>Oslo</loc>\n"),
        ("a.xml", xml("in Osl&#111; <!-- Rome -->"), xml("in <loc>Osl&#111;</loc> <!-- Rome -->")),
        ("a.xml", xml("New <i>York</i>"), xml("<loc>New <i>York</i></loc>")),
        ("a.xml", xml("New <i>York city</i>, Oslo"), xml("New <i>York city</i>, <loc>Oslo</loc>")),
        (
            "a.xml",
            xml("<p>Oslo</p><p>Rome</p>", "doc"),
            xml("<p><loc>Oslo</loc></p><p><loc>Rome</loc></p>", "doc"),
        ),
        ("a.conll", "in\tB-per\nOslo\tO\n#Rome\tO\n", "in\tO\nOslo\tB-loc\n#Rome\tO\n"),
    ],
)
def test_the_copy_differs_only_in_its_spans(tagged, name, content, expected):
    assert tagged(name, content, tagger=capitals) == expected


def test_a_note_does_not_interrupt_the_text(write):
    body = "<p>in New<note>see Rome</note> York<del>Oslo</del></p>"
    path = write("a.xml", f'<TEI xmlns="http://www.tei-c.org/ns/1.0">{body}</TEI>')
    texts = []
    normalizer.tag(path, tagger=lambda text: texts.append(text) or [])
    assert [text.split() for text in texts] == [["in", "New", "York", "see", "Rome"]]


def test_spans_that_are_left_out_are_counted(write):
    def overlapping(_):
        return [(0, 3, "loc"), (0, 3, "loc"), (2, 5, "loc")]

    result = normalizer.tag(write("a.txt", "a b c"), tagger=overlapping)
    assert mentions(result.documents) == [("a b", "loc")]
    assert any("2 × a span is left out" in note for note in result.notes)


@given(
    words=st.lists(st.sampled_from(["Oslo", "Rome", "é", "&", "in", "\n", "😀"]), max_size=9),
    format=st.sampled_from(["xml", "tagged", "jsonl", "brat", "conll"]),
)
def test_every_format_gets_the_same_spans(tmp_path_factory, words, format):
    folder = tmp_path_factory.mktemp("formats")
    document = Document("a", " ".join(["old", *words, "end"]), [(0, 3, "org")])
    normalizer.convert(document, to=format, output=f"{folder}/in/")
    normalizer.tag(folder / "in", tagger=capitals, rules="none", output=folder / "out")
    (before,) = normalizer.load(folder / "in", format=format)
    (after,) = normalizer.load(folder / "out", format=format)
    assert after.text == before.text
    assert list(after.spans) == capitals(before.text)


def test_the_rules_run_afterwards(tagged):
    def with_comma(_):
        return [(3, 8, "loc")]

    assert tagged("a.txt", "in Oslo, and", tagger=with_comma) == "in <loc>Oslo</loc>, and"
    assert tagged("a.txt", "in Oslo, and", tagger=with_comma, rules="none") == (
        "in <loc>Oslo,</loc> and"
    )


def test_labels_are_mapped_once_and_must_be_the_tasks(tagged):
    swap = {"loc": "org", "org": "loc"}
    assert tagged("a.txt", "Oslo", tagger=capitals, label_map=swap) == "<org>Oslo</org>"
    with pytest.raises(AnnonormError, match="gives loc, where the task 'patent' has patcit"):
        tagged("b.txt", "Oslo", tagger=capitals, task="patent")


def test_an_element_that_may_be_layout_is_never_removed(tagged):
    content = xml("in <smallcaps>old</smallcaps> Oslo")
    with pytest.raises(AnnonormError, match="may be no entities: smallcaps"):
        tagged("a.xml", content, tagger=capitals)
    assert tagged("a.xml", content, tagger=capitals, labels=["loc"]) == content.replace(
        "Oslo", "<loc>Oslo</loc>"
    )


def left_out(result):
    counts = re.findall(r"([\d,]+) × a span is left out", " ".join(result.notes))
    return sum(int(count.replace(",", "")) for count in counts)


DTD = """<!DOCTYPE doc [<!ELEMENT doc (title | p | by)*><!ELEMENT title (#PCDATA)>
<!ELEMENT p (#PCDATA | loc)*><!ELEMENT by (loc)><!ELEMENT loc (#PCDATA)><!ENTITY x "in Bern">]>"""


@pytest.mark.parametrize(
    ("body", "forbidden"),
    [
        ("<title>Rome.</title><p>in [Oslo]</p>", 1),
        ("<title>Rome.</title><p>in [Oslo], [Bern].</p>" * 600, 600),
        ("<title>Rome.</title><by><loc>Oslo</loc></by><p>in [Bern]</p>", 1),
        ("<p><![CDATA[in Rome.]]> [Oslo],</p>" * 150, 150),
        ("<p>&x;, [Oslo], &x;, [Rome]</p>", 2),
    ],
    ids=["one", "many", "required", "cdata", "entity"],
)
def test_only_the_spans_that_spoil_a_file_are_left_out(write, tmp_path, body, forbidden):
    def file(marked):
        content = re.sub(r"\[(\w+)\]", marked, body)
        return f"{DTD}<doc>{content}</doc>"

    free = xml("é, New <i>York city</i>, Oslo", "doc")
    for name, content in [("a.xml", free), ("b.xml", file(r"\1")), ("c.xml", file(r"\1"))]:
        write(f"in/{name}", content)
    copy = tmp_path / "out"
    result = normalizer.tag(tmp_path / "in", tagger=capitals, output=copy)
    assert (copy / "a.xml").read_text() == free.replace("Oslo", "<loc>Oslo</loc>")
    assert (copy / "b.xml").read_text() == (copy / "c.xml").read_text() == file(r"<loc>\1</loc>")
    assert left_out(result) == 1 + 2 * forbidden
    assert normalizer.validate(copy).ok


def test_a_schema_may_forbid_a_span_for_its_text(tagged, write):
    write(
        "dates.xsd",
        """<schema xmlns="http://www.w3.org/2001/XMLSchema"><element name="p">
        <complexType mixed="true"><sequence minOccurs="0" maxOccurs="unbounded">
        <element name="time" type="gYear"/></sequence></complexType></element></schema>""",
    )
    task = write("dates.toml", 'version = 1\nlabels = ["time"]\nschema = "dates.xsd"\n')
    names = dict.fromkeys(["May", "1999", "June"], "time")
    assert tagged("a.xml", xml("May, 1999, June", "p"), names=names, task=task) == xml(
        "May, <time>1999</time>, June", "p"
    )


def test_a_copy_with_as_many_spans_as_before_is_validated_too(tagged):
    content = "<patent><p>see <patcit>it</patcit></p> <p>now</p></patent>"

    def paragraphs(text):
        return [(0, len(text), "patcit")]

    assert tagged("a.xml", content, tagger=paragraphs) == re.sub("</?patcit>", "", content)


def test_a_label_that_a_column_cannot_hold_is_left_out(tagged):
    names = {"Oslo": "big city", "Rome": "loc"}
    assert tagged("a.conll", "Oslo B-x\nRome O\n", names=names) == "Oslo O\nRome B-loc\n"


def test_a_file_without_a_column_of_tags_gets_advice_that_works(write, tmp_path):
    path = write("a.conll", "in\nOslo\n\nRome\n")
    (note,) = normalizer.tag(path, tagger=capitals).notes
    assert "2 × a span is left out, as its file has no column of tags" in note
    normalizer.convert(path, to="jsonl", output=tmp_path / "b.jsonl")
    result = normalizer.tag(tmp_path / "b.jsonl", tagger=capitals)
    assert mentions(result.documents) == [("Oslo", "loc"), ("Rome", "loc")]


def test_a_label_that_the_encoding_lacks_is_refused(tagged):
    with pytest.raises(AnnonormError, match="can't encode"):
        tagged("a.txt", "in Oslo", names={"Oslo": "地名"}, encoding="latin-1")


def test_a_span_that_the_schema_demands_is_not_removed(tagged, tmp_path):
    with pytest.raises(AnnonormError, match="would break its schema"):
        tagged("a.xml", f"{DTD}<doc><by><loc>here</loc></by><p>Oslo</p></doc>", tagger=capitals)
    assert not (tmp_path / "out").exists()


def test_a_failing_function_is_located_and_nothing_is_written(annonorm, write, monkeypatch):
    module = write("failing.py", "def find(text):\n    return [(0, 4, 'loc')]\n")
    write("in/a.txt", "Oslo")
    write("in/b.txt", "Rom")
    monkeypatch.chdir(module.parent)
    outcome = annonorm("tag", "in", "--with", "failing:find", "-o", "out")
    assert outcome.status == 2
    assert "b.txt:1:1" in outcome.err
    assert not list(module.parent.glob("out")) + list(module.parent.glob(".annonorm*"))


def test_what_a_function_prints_stays_out_of_the_result(annonorm, write, monkeypatch):
    source = "print('loading')\ndef find(text):\n    print('tagging')\n    return [(0, 4, 'loc')]\n"
    monkeypatch.chdir(write("talking.py", source).parent)
    write("a.txt", "Oslo")
    outcome = annonorm("tag", "a.txt", "--with", "talking:find", "-o", "b.txt", "--format", "json")
    assert json.loads(outcome.out)["by_label"] == {"loc": 1}
    assert outcome.err.split() == ["loading", "tagging"]


def test_patterns_need_no_training(tagged):
    assert tagged("a.txt", CITING, method="patterns", task="patent") == (
        "See <patcit>US 4,683,195</patcit> & others.\r\n"
    )


@pytest.mark.parametrize(
    ("names", "labels"),
    [
        ("\ufeffNew York\tloc\r\n\r\nYork\tloc", []),
        ("New York \nYork\n", ["loc"]),
        ('"New York"\t"loc"\n"York"\t"loc"\n', []),
    ],
)
def test_a_list_of_names(tagged, write, names, labels):
    options = {"names": write("names.tsv", names), "labels": labels}
    assert tagged("a.txt", "New York, York", **options) == "<loc>New York</loc>, <loc>York</loc>"


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ("Oslo\n", "needs one label"),
        ("a\tx\na\ty\n", "two labels"),
        ("\n", "holds no name"),
        ('"Le" Mans\tloc\n', "Quote a name"),
        ("Oslo,loc\tloc\n", "after a tab"),
    ],
)
def test_a_faulty_list_is_refused(tagged, write, names, message):
    with pytest.raises(AnnonormError, match=message):
        tagged("a.txt", "Oslo", names=write("names.tsv", names))


def test_a_label_without_a_name_is_not_taken_for_one(tagged, write):
    with pytest.raises(AnnonormError, match="without a name"):
        tagged("a.txt", "loc", names=write("names.tsv", "Oslo\tloc\n\tloc\n"), labels=["loc"])


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ({"Oslo": ""}, "has no label"),
        ({"Oslo": 3}, "not a string"),
        ({" ": "loc"}, "is no name"),
        (["Oslo"], "takes a name or a path"),
    ],
)
def test_faulty_names_in_memory_are_refused(tagged, names, message):
    with pytest.raises((AnnonormError, TypeError), match=message):
        tagged("a.txt", "Oslo", names=names)


@pytest.mark.parametrize("method", ["crf", "dictionary"])
def test_a_saved_model_tags_as_its_training_does(annonorm, tmp_path, method):
    model, first, second = (tmp_path / name for name in ("m.model", "first", "second"))
    training = ("--train", PATENTS, "--method", method)
    assert annonorm.json("tag", *training, "--save", model)["model"] == str(model)
    assert annonorm.json("tag", PATENTS, *training, "-o", first)["by_label"]["patcit"] > 10
    assert annonorm.json("tag", PATENTS, "--model", model, "-o", second)["method"] == method
    assert files_in(first) == files_in(second)
    assert normalizer.validate(first).ok


@pytest.mark.parametrize("name", ["m.model", "m.model.gz"])
def test_a_model_replaces_an_earlier_one(tmp_path, name):
    model = tmp_path / name
    for place in ("Oslo", "Rome"):
        normalizer.tag(train=named("in", place), method="dictionary", save=model)
    result = normalizer.tag(Document(None, "Oslo, Rome", []), model=model)
    assert mentions(result.documents) == [("Rome", "loc")]


def test_a_model_does_not_depend_on_the_order_of_documents(tmp_path):
    documents = normalizer.load(PATENTS)
    normalizer.tag(train=documents, save=tmp_path / "a")
    normalizer.tag(train=documents[::-1], save=tmp_path / "b")
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_plain_text_follows_the_task_that_was_learnt(write):
    result = normalizer.tag(write("a.txt", CITING), train=PATENTS)
    assert result.rule_set.startswith("patent@")
    assert ("US 4,683,195", "patcit") in mentions(result.documents)


def named(text, name):
    return Document(None, f"{text} {name}", [(len(text) + 1, len(text) + 1 + len(name), "loc")])


def test_no_fold_sees_its_own_texts_or_their_copies():
    documents = [named("in", "Oslo"), named("at", "Oslo"), *[named("in", "Rome")] * 2]
    result = normalizer.tag(documents, folds=9, method="dictionary")
    assert result.folds == 3
    assert mentions(result.documents) == [("Oslo", "loc")] * 2


def test_one_document_is_cut_into_runs_of_lines(tagged):
    content = "é <loc>Oslo</loc>\né <loc>Rome</loc>\né <loc>Oslo</loc>\n"
    assert tagged("a.txt", content, folds=3, method="dictionary") == content.replace(
        "<loc>Rome</loc>", "Rome"
    )


@pytest.mark.one_size
def test_folds_do_not_depend_on_workers(tmp_path):
    for jobs in (1, 2):
        normalizer.tag(PATENTS, folds=3, jobs=jobs, output=tmp_path / str(jobs))
    assert files_in(tmp_path / "1") == files_in(tmp_path / "2")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("ref -o out", "Give one of"),
        ("ref --folds 2", "-o OUT"),
        ("ref --folds 1 -o out", "at least 2"),
        ("ref --folds 2 --train ref -o out", "Give one of"),
        ("ref --folds 2 --save m -o out", "--save goes with --train"),
        ("ref --folds 2 --tolerant -o out", "--tolerant goes with"),
        ("ref --folds 2 -o ref/out", "lies in"),
        ("ref --model a.txt -o out", "a.txt"),
        ("ref --train a.txt -o out", "no entity"),
        ("a.txt --method patterns -o out", "has no patterns"),
        ("a.txt --folds 2 -o out", "no entity"),
        ("--train a.txt --save a.txt", "a.txt"),
        ("--train ref --save a.txt", "a.txt is in the way"),
        ("--train a.txt --save ref", "not a regular file"),
        ("a.txt --with finder:find -o finder.py", "also an input"),
    ],
)
def test_refusals(annonorm, write, tmp_path, monkeypatch, arguments, message):
    shutil.copytree(PATENTS, tmp_path / "ref")
    write("a.txt", CITING)
    write("finder.py", "def find(text):\n    return []\n")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    before = files_in(tmp_path)
    monkeypatch.chdir(tmp_path)
    outcome = annonorm("tag", *arguments.split())
    assert outcome.status == 2
    assert message in outcome.err
    assert files_in(tmp_path) == before


def test_impact_without_a_system_equals_its_steps(annonorm, tmp_path):
    def ser_by_folds(reference, run):
        normalizer.tag(reference, folds=5, rules="none", output=run)
        return normalizer.score(reference, run).systems[0].ser

    normalizer.normalize(PATENTS, output=tmp_path / "cleaned")
    result = annonorm.json("impact", PATENTS, "--report", tmp_path / "page.html")
    learnability = result["learnability"]
    assert learnability["ser_before"] == ser_by_folds(PATENTS, tmp_path / "a")
    assert learnability["ser_after"] == ser_by_folds(tmp_path / "cleaned", tmp_path / "b")
    assert 0 < learnability["p_value"] <= 1
    by_steps = normalizer.impact(PATENTS, tmp_path / "a")
    assert result["systems"][0]["after"]["ser"] == by_steps.systems[0].after.ser
    assert by_steps.learnability is None
    assert "|baseline:crf/3|" in result["signature"]
    assert "No system was given" in result["notes"][0]


@pytest.mark.parametrize("name", ["grammar.trs", "reference.stm"])
def test_the_baseline_serves_any_format(name):
    result = normalizer.impact(SAMPLES / "ester2" / name)
    assert (result.task, result.failures) == ("ester2", [])
    assert result.systems[0].before.counts.R > 0


def test_suggest_without_a_system(annonorm, tmp_path):
    result = annonorm.json("suggest", PATENTS, "-o", tmp_path / "learnt.toml")
    assert "No system was given" in result["notes"][0]


@pytest.mark.parametrize(
    "options", [{"hypothesis_column": 2}, {"label_map": {"patcit": "nplcit", "nplcit": "patcit"}}]
)
def test_the_baseline_is_not_misread(options):
    with pytest.raises(AnnonormError, match=r"hypothesis|--map"):
        normalizer.impact(PATENTS, **options)


@pytest.mark.parametrize(("name", "text"), [("São", "Sa\u0303o"), ("Sa\u0303o", "São")])
def test_a_name_is_found_however_its_accents_are_stored(tagged, name, text):
    assert tagged("a.txt", f"in {text}.", names={name: "loc"}) == f"in <loc>{text}</loc>."


@pytest.mark.parametrize(("bare_text", "is_told"), [("back in Oslo", True), ("back in bed", False)])
def test_documents_that_seem_unannotated_are_told_from_those_without_entities(bare_text, is_told):
    marked = [Document(f"a{day}", f"Oslo on day {day}", [(0, 4, "loc")]) for day in range(60)]
    bare = [Document(f"b{day}", f"{bare_text} {day}") for day in range(30)]
    result = normalizer.tag(Document("t", "Oslo"), train=marked + bare, method="dictionary")
    assert any(note.startswith("30 of the 90 documents") for note in result.notes) == is_told
