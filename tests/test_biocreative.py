"""BioCreative II's sentences, lists of mentions, and runs without text."""

import pytest
from conftest import files_in
from hypothesis import given
from hypothesis import strategies as st

import normalizer
from normalizer import AnnonormError, Document

SENTENCES = (
    "BC2GM001 We measured alkaline  phosphatases and IgM.\n"
    "BC2GM002 Nothing was found.\n"
    "BC2GM003 β-cells lack the ABC1 gene and A|B.\n"
)
GOLD = (
    "BC2GM003|14 21|ABC1 gene\n"
    "BC2GM001|10 29|alkaline  phosphatases\n"
    "BC2GM001|33 35|IgM\n"
    "BC2GM003|25 27|A|B\n"
)
MENTIONS = [["alkaline  phosphatases", "IgM"], [], ["ABC1 gene", "A|B"]]
RUN = "BC2GM001|18 29\nBC2GM001|33 35|Ig M|0.9\nBC2GM002|0 6|\n"


@pytest.fixture
def gold(write):
    write("gold/test.in", SENTENCES)
    write("gold/ALTGENE.eval", "BC2GM003|14 17|ABC1\n")
    return write("gold/GENE.eval", GOLD).parent


def mentions(*inputs, **options):
    documents = normalizer.load(*inputs, **options)
    return [[document.mention(span) for span in document.spans] for document in documents]


@pytest.mark.parametrize("name", ["", "test.in", "GENE.eval"])
def test_the_reference_by_any_of_its_names(gold, name):
    assert mentions(gold / name) == MENTIONS
    result = normalizer.validate(gold / name)
    assert (result.task, result.format, result.findings) == ("gene", "biocreative", [])


def test_alternatives_are_read_only_by_name(gold):
    assert mentions(gold / "ALTGENE.eval") == [[], [], ["ABC1"]]


def test_the_test_text_alone(write):
    first, *_ = normalizer.load(write("test.in", SENTENCES))
    assert first == Document("BC2GM001", "We measured alkaline  phosphatases and IgM.")


@pytest.mark.parametrize("name", ["team.eval", "team.txt", "team", "team.in"])
@pytest.mark.parametrize("options", [[], ["--from", "biocreative"]])
def test_a_run_takes_its_text_from_the_reference(annonorm, write, gold, name, options):
    run = write(f"runs/{name}", RUN)
    assert annonorm.counts(gold, run, *options) == {"C": 1, "F": 1, "I": 1, "D": 2}
    assert annonorm.counts(gold, run.parent, *options) == {"C": 1, "F": 1, "I": 1, "D": 2}
    assert annonorm.findings(run, "--against", gold, *options) == []


@pytest.mark.parametrize(("to", "name"), [("jsonl", "a.jsonl"), ("xml", "a.xml"), ("brat", "a")])
def test_a_run_against_another_format(annonorm, write, gold, tmp_path, to, name):
    normalizer.convert(gold, to=to, output=tmp_path / name)
    assert annonorm.counts(tmp_path / name, write("run.eval", GOLD)) == {"C": 4}


def test_an_empty_run_found_nothing(annonorm, write, gold):
    assert annonorm.counts(gold, write("run.eval", "")) == {"D": 4}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(write, encoding):
    write("test.in", SENTENCES.replace("\n", "\r\n").strip(), encoding)
    assert mentions(write("GENE.eval", GOLD.replace("\n", "\r\n").strip(), encoding)) == MENTIONS


@pytest.mark.parametrize(
    ("line", "code", "message"),
    [
        ("BC2GM009|0 1", "malformed-line", "No sentence has the id 'BC2GM009' in the reference."),
        ("BC2GM001|33|IgM", "malformed-line", "A mention is written as id|start end"),
        ("BC2GM002|9 16", "wrong-offsets", "no range of the sentence's 16 characters"),
        ("BC2GM002|5 4", "wrong-offsets", "Offsets 5 4 are no range"),
        ("BC2GM001|33 36|IgM", "wrong-offsets", "have an exclusive end: 'IgM' is at 33 35."),
        ("BC2GM001|39 41|IgM", "wrong-offsets", "count whitespace: 'IgM' is at 33 35."),
        ("BC2GM001|34 36|IgM", "wrong-offsets", "are off by +1: 'IgM' is at 33 35."),
        ("BC2GM001|33 35|IgG", "mention-mismatch", "Offsets 33 35 hold 'IgM', not 'IgG'."),
    ],
)
def test_a_bad_line_is_located(write, gold, line, code, message):
    run = write("run.eval", f"BC2GM003|14 17\n{line}\n")
    (finding,) = normalizer.validate(run, against=gold).findings
    assert (finding.code, finding.place.path, finding.place.line) == (code, str(run), 2)
    assert message in finding.message


def test_a_run_on_other_sentences_is_one_finding(write, gold):
    run = write("run.eval", GOLD.replace("BC2GM", "P"))
    (finding,) = normalizer.validate(run, against=gold).findings
    assert finding.message == "None of these 2 ids is that of a sentence in the reference."


def test_an_id_of_two_sentences_is_refused(write, gold):
    write("gold/test.in", SENTENCES + "BC2GM001 Again.\n")
    with pytest.raises(AnnonormError) as caught:
        normalizer.load(gold)
    assert caught.value.findings[0].message == "2 sentences have the id 'BC2GM001' in test.in."


def test_a_run_needs_a_reference_and_is_one_file(annonorm, write, gold):
    run = write("runs/a.eval", RUN)
    assert annonorm.findings(run) == [("unreadable-file", 1, 1)]
    write("runs/b.eval", RUN)
    outcome = annonorm("score", gold, run.parent)
    assert outcome.status and "A run is one list of mentions" in outcome.err


def test_impact_on_a_run(write, gold):
    (system,) = normalizer.impact(gold, write("run.eval", "BC2GM003|14 17\n")).systems
    assert (system.before.counts.C, system.after.counts.C) == (0, 1)


@pytest.mark.parametrize(
    ("before", "after"),
    [("14 21|ABC1 gene|0.9", "14 17|ABC1|0.9"), ("14 21", "14 17"), ("14 21|", "14 17|")],
)
def test_normalize_changes_only_the_line(write, gold, before, after):
    def content(fields):
        return GOLD.replace("14 21|ABC1 gene", fields).replace("\n", "\r\n").encode()

    write("gold/GENE.eval", content(before))
    normalizer.normalize(gold, in_place=True)
    assert (gold / "GENE.eval").read_bytes() == content(after)
    assert (gold / "test.in").read_text("utf-8") == SENTENCES


def test_accepted_changes_give_the_new_spans(write, gold):
    write("gold/GENE.eval", GOLD.strip())
    run = write("run.eval", RUN)
    log = run.with_name("log.jsonl")
    normalizer.diff(gold, run, log=log)
    log.write_text(log.read_text("utf-8").replace('"decision": null', '"decision": "accept"'))
    normalizer.normalize(gold, rules="none", decisions=log, in_place=True)
    assert mentions(gold) == [["phosphatases", "IgM"], ["Nothing"], []]


def test_tag_fills_a_list(write, tmp_path):
    sentences = write("text/test.in", SENTENCES)
    with pytest.raises(AnnonormError, match=r"Put an empty GENE\.eval beside them"):
        normalizer.tag(sentences, names={"IgM": "gene"}, output=tmp_path / "out")
    write("text/GENE.eval", "")
    normalizer.tag(sentences.parent, names={"IgM": "gene"}, output=tmp_path / "out")
    written = {str(name): content for name, content in files_in(tmp_path / "out").items()}
    assert written == {"test.in": SENTENCES.encode(), "GENE.eval": b"BC2GM001|33 35|IgM\n"}


@given(text=st.text("aβ😀| \t\u00a0", min_size=1).filter(str.strip), data=st.data())
def test_offsets_count_what_is_not_whitespace(tmp_path_factory, text, data):
    ink = [index for index, character in enumerate(text) if not character.isspace()]
    first = data.draw(st.integers(0, len(ink) - 1))
    last = data.draw(st.integers(first, len(ink) - 1))
    start, end = ink[first], ink[last] + 1
    folder = tmp_path_factory.mktemp("gold")
    (folder / "test.in").write_text(f"S1 {text}\n", "utf-8")
    (folder / "GENE.eval").write_text(f"S1|{first} {last}|{text[start:end]}\n", "utf-8")
    assert normalizer.load(folder) == [Document("S1", text, [(start, end, "gene")])]
    assert normalizer.validate(folder).ok


def test_the_official_files(corpora):
    folder = corpora / "bc2gm"
    for name, entities in [("GENE.eval", 6331), ("ALTGENE.eval", 5068)]:
        result = normalizer.validate(folder / name, ignore=["nested-span"])
        assert (result.ok, result.documents, result.entities) == (True, 5000, entities)
