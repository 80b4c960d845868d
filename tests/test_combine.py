import numpy as np
import pytest
from conftest import SAMPLES, files_in, xml

import normalizer
from normalizer.model.origin import Origin


@pytest.fixture
def combined(annonorm, write, tmp_path):
    def combined(texts, *options, suffix=".txt"):
        paths = [write(f"s{number}{suffix}", text) for number, text in enumerate(texts)]
        annonorm.json("combine", *paths, "-o", tmp_path / f"out{suffix}", *options)
        return (tmp_path / f"out{suffix}").read_text()

    return combined


RUNS = ["<a>Ana</a> Ruiz <c>x</c> y", "<a>Ana Ruiz</a> x y", "<c>Ana Ruiz</c> x <c>y</c>"]


def test_a_vote_on_existence_boundaries_and_type(combined):
    assert combined(RUNS) == "<a>Ana Ruiz</a> x y"


def test_a_union_with_priority(combined):
    assert combined(RUNS, "--method", "union") == "<a>Ana</a> Ruiz <c>x</c> <c>y</c>"


def test_nesting_that_the_systems_agree_on(combined):
    nested = "<org><loc>Oslo</loc> IF</org>"
    assert combined(["<org>Oslo IF</org>", nested, nested]) == nested


def test_rules_first_keep_a_period_from_splitting_the_votes(combined):
    runs = ["<a>Oslo.</a> It", "<a>Oslo</a>. It", "Oslo. It"]
    assert combined(runs) == "Oslo. It"
    assert combined(runs, "--rules", "punctuation") == "<a>Oslo</a>. It"


def test_weights_by_label(combined, write):
    right, wrong = "<a>u</a> v " * 9, "u <a>v</a> " * 9
    development = [
        write(f"d{number}.txt", text) for number, text in enumerate([right, wrong, wrong, right])
    ]
    runs = ["<a>x</a> y", "<a>x</a> y", "x <a>y</a>"]
    assert combined(runs, "--weights-from", *development) == "x <a>y</a>"


def test_new_tags_respect_other_markup(combined):
    wanted = xml("<a><i>Cell</i> 9</a> <i><a>x</a></i> <a>y <b>z</b></a>")
    assert (
        combined([xml("<i>Cell</i> 9 <i>x</i> y <b>z</b>"), wanted, wanted], suffix=".xml")
        == wanted
    )


@pytest.mark.parametrize(
    ("suffix", "first", "wanted"),
    [
        (".conll", "Ana N S-b\nRuiz N O\n", "Ana N B-a\nRuiz N E-a\n"),
        (
            ".jsonl",
            '{"text": "Ana Ruiz", "label": [], "n": 1}',
            '{"text": "Ana Ruiz", "label": [[0, 8, "a"]], "n": 1}',
        ),
        (
            ".jsonl",
            '{"tokens": ["Ana", "Ruiz"], "tags": ["O", "O"]}',
            '{"tokens": ["Ana", "Ruiz"], "tags": ["B-a", "I-a"]}',
        ),
        (".pubtator", "1|t|Ana Ruiz\n1\t0\t3\tAna\tb\n", "1|t|Ana Ruiz\n1\t0\t8\tAna Ruiz\ta\n"),
        (".stm", "s 1 x 0 1 [b Ana ] Ruiz\n", "s 1 x 0 1 [a Ana Ruiz ]\n"),
    ],
)
def test_the_output_is_in_the_inputs_format(combined, suffix, first, wanted):
    assert combined([first, wanted, wanted], suffix=suffix) == wanted


@pytest.mark.parametrize("task", ["patent", "patent-epo", "patent-grobid"])
def test_the_output_is_a_valid_submission(annonorm, tmp_path, task):
    patterns, reference, tagger = sorted((SAMPLES / task).iterdir())
    output = tmp_path / reference.name
    systems = tagger, reference, reference
    entities = annonorm.json("combine", *systems, "-o", output)["entities"]
    assert annonorm("validate", output, "--against", patterns).status == 0
    assert annonorm.counts(reference, output) == {"C": entities}


def test_other_texts_are_refused(annonorm, write, tmp_path):
    outcome = annonorm("combine", write("a.txt", "x"), write("b.txt", "y"), "-o", tmp_path / "out")
    assert outcome.status == 2 and not (tmp_path / "out").exists()


TEXT = "Ana saw North and South Wales"
ANA = "T1\tpers 0 3\tAna\n"
NORTH = "T2\tloc 8 13;24 29\tNorth Wales\n"
SOUTH = "T3\tloc 18 29\tSouth Wales\n"
EVENT = "T4\tSee 4 7\tsaw\nE1\tSee:T4 Agent:T1\nA1\tNegated E1\n"


@pytest.fixture
def brat(write):
    def brat(*systems):
        for number, lines in enumerate(systems):
            write(f"s{number}/d.txt", TEXT)
            yield write(f"s{number}/d.ann", lines).parent

    return brat


@pytest.fixture
def brat_combined(annonorm, brat, tmp_path):
    """The combined lines, after a check of the losses, and that any loss needs the option."""

    def brat_combined(*systems, losses=None):
        arguments = [*brat(*systems), "-o", tmp_path / "out"]
        if losses:
            refused = annonorm("combine", *arguments)
            assert refused.status == 2 and not (tmp_path / "out").exists()
            assert all(f"{kind}: {count}" in refused.err for kind, count in losses.items())
            arguments.append("--allow-loss")
        assert annonorm.json("combine", *arguments)["losses"] == (losses or {})
        assert "broken-link" not in annonorm("validate", tmp_path / "out").out
        return (tmp_path / "out/d.ann").read_text()

    return brat_combined


def test_identical_systems_come_back_as_they_are(brat_combined):
    lines = (
        f"{SOUTH}{ANA}{NORTH}{EVENT}"
        "T7\tloc 18 29\tSouth Wales\nT8\tloc 8 29\tNorth and South Wales\n"
        "T9\tx 13 23\t and South\nR5\tNear Arg1:T2 Arg2:T7\n*\tEquiv T3 T7\n"
        "N1\tReference T2 Wiki:Q1\tGogledd\n#1\tAnnotatorNotes R5\twhy?"
    )
    assert brat_combined(lines, lines) == lines


@pytest.mark.parametrize("name", ["bionlp-id", "pubtator"])
def test_a_corpus_combined_with_itself_is_the_same(corpora, tmp_path, name):
    normalizer.combine(corpora / name, corpora / name, output=tmp_path / "out")
    written = files_in(tmp_path / "out")
    assert written and written.items() <= files_in(corpora / name).items()


def test_spans_with_other_fragments_are_other_votes(brat_combined):
    whole = "T1\tloc 8 29\tNorth and South Wales\n"
    assert brat_combined(whole, NORTH, NORTH) == NORTH


def test_attributes_are_united_and_the_earliest_wins_a_name(brat_combined):
    first = ANA + "A1\tSex T1 f"
    second = "T5\tpers 0 3\tAna\nA1\tSex T5 m\nA2\tAlive T5\nN1\tRef T5 Wiki:Q1\tAna R.\n"
    assert brat_combined(first, second) == f"{first}\nA2\tAlive T1\nN1\tRef T1 Wiki:Q1\tAna R.\n"


def test_an_outvoted_span_takes_its_attributes_and_links_along(brat_combined):
    first = f"{ANA}{SOUTH}A1\tBig T3\nR1\tIn Arg1:T1 Arg2:T3\n"
    assert brat_combined(first, ANA, ANA) == ANA


def test_links_follow_their_spans_to_new_ids(brat_combined):
    other = "T2\tpers 0 3\tAna\nT1\tloc 18 29\tSouth Wales\nR1\tIn Arg1:T2 Arg2:T1\n"
    wanted = f"{ANA}T2\tloc 18 29\tSouth Wales\nR1\tIn Arg1:T1 Arg2:T2\n"
    assert brat_combined(ANA, other, other) == wanted


def test_equal_events_are_one_whatever_their_ids(brat_combined):
    renumbered = (ANA + EVENT).replace("T1", "T9").replace("T4", "T1").replace("E1", "E5")
    assert brat_combined(ANA + EVENT, renumbered) == ANA + EVENT


def test_another_systems_event_may_use_the_first_ones_trigger(brat_combined):
    other = ANA + "T7\tSee 4 7\tsaw\nE1\tSee:T7 Theme:T1\n"
    assert brat_combined(ANA + EVENT, other) == ANA + EVENT + "E2\tSee:T4 Theme:T1\n"


def test_an_event_that_the_first_files_lack_is_a_loss(brat_combined):
    other = ANA + EVENT.replace("4 7\tsaw", "14 17\tand")
    losses = {"attribute": 1, "event": 1, "event trigger": 1}
    assert brat_combined(ANA + EVENT, other, losses=losses) == ANA + EVENT


def test_what_hangs_on_an_outvoted_spans_event_is_a_loss(brat_combined):
    losses = {"attribute": 1, "event trigger": 1}
    assert brat_combined(ANA + SOUTH + EVENT, SOUTH, SOUTH, losses=losses) == SOUTH


def test_new_entities_go_beside_the_answers(annonorm, write, tmp_path):
    for system, answers in zip("abc", ["", SOUTH, SOUTH], strict=True):
        write(f"{system}/d.txt", TEXT)
        write(f"{system}/d.a1", f"T1\tTitle 0 29\t{TEXT}\n")
        write(f"{system}/d.a2", answers)
    annonorm.json("combine", *(tmp_path / system for system in "abc"), "-o", tmp_path / "out")
    assert files_in(tmp_path / "out") == files_in(tmp_path / "b")


def test_what_the_first_format_cannot_hold_is_counted(write, brat, tmp_path):
    lines = (
        f"{ANA}{NORTH}A1\tBig T2\nR1\tIn Arg1:T1 Arg2:T2\n"
        "T3\tx 0 7\tAna saw\nT4\tx 15 17\tnd\nT5\tx 5 5\t\n"
    )
    rows = write("d.conll", "".join(f"{word} O\n" for word in TEXT.split()))
    others = [folder / "d.ann" for folder in brat(lines, lines)]
    result = normalizer.combine(rows, *others, output=tmp_path / "o.conll", allow_loss=True)
    assert result.losses == {
        "attribute": 1,
        "discontinuous span": 1,
        "empty span": 1,
        "nested or overlapping span": 1,
        "relation": 1,
        "span that cuts a token": 1,
    }


def test_crossing_spans_are_a_loss_in_tags(write, brat, tmp_path):
    lines = "T1\ta 0 7\tAna saw\nT2\tb 4 13\tsaw North\n"
    others = [folder / "d.ann" for folder in brat(lines, lines)]
    with pytest.raises(normalizer.AnnonormError, match="crossing span: 1"):
        normalizer.combine(write("d.txt", TEXT), *others, output=tmp_path / "out.txt")


def test_another_systems_relation_is_told_from_the_first_ones(write, tmp_path):
    systems = [write(f"{name}.pubtator", f"1|t|x\n1\tCID\tA\t{name}\n") for name in "BC"]
    with pytest.raises(normalizer.AnnonormError, match="relation: 1"):
        normalizer.combine(*systems, output=tmp_path / "out.pubtator")


def test_documents_hold_only_spans_and_the_rest_is_counted(brat):
    result = normalizer.combine(*brat(NORTH, NORTH + "A1\tBig T2"))
    assert result.losses == {"attribute": 1, "discontinuous span": 1}


def test_rules_leave_presumed_spans_alone(monkeypatch):
    documents = [normalizer.Document("d", "Oslo. Rome. It", [(0, 5, "a"), (6, 11, "b")])]
    make_origin = Origin.__init__

    def presuming_the_first(self, **fields):
        make_origin(self, **fields, presumed=np.array([0]))

    monkeypatch.setattr(Origin, "__init__", presuming_the_first)
    (document,) = normalizer.combine(documents, documents, rules="punctuation").documents
    assert [document.mention(span) for span in document.spans] == ["Oslo.", "Rome"]


def edition(body):
    return f"<TEI><text><p>{body}</p></text></TEI>"


def test_a_winner_of_the_first_system_keeps_its_tags(combined):
    first = edition(
        "<rs type='person'>Ann</rs> of <placeName> <settlement>Graz</settlement> </placeName>"
    )
    second = edition('<persName ref="#a">Ann</persName> of <placeName>Graz</placeName>')
    expected = first.replace("'person'", "'person' ref=\"#a\"")
    assert combined([first, second], suffix=".xml") == expected


def test_a_new_span_goes_around_the_tags_that_stay(combined):
    first = edition("<hi><lb/><placeName>Graz</placeName></hi> AK")
    second = edition("<orgName><placeName>Graz</placeName> AK</orgName>")
    expected = edition("<orgName><hi><lb/><placeName>Graz</placeName></hi> AK</orgName>")
    assert combined([first, second, second], suffix=".xml") == expected


def test_spans_in_a_note_that_one_system_lacks_are_counted(write):
    plain = write("plain.xml", edition("<persName>Ann</persName> left."))
    body = "<persName>Ann</persName><note>Of <placeName>Graz</placeName>.</note> left."
    result = normalizer.combine(plain, write("noted.xml", edition(body)))
    assert any("1 × a span lies in a note" in note for note in result.notes)


def test_an_id_that_the_file_has_is_not_written_twice(write, tmp_path):
    first = write("a.xml", edition('<persName xml:id="n1">Ann</persName> met Bob'))
    second = write("b.xml", edition('Ann met <persName xml:id="n1">Bob</persName>'))
    output = tmp_path / "both.xml"
    with pytest.raises(normalizer.AnnonormError, match="attribute"):
        normalizer.combine(first, second, method="union", output=output)
    normalizer.combine(first, second, method="union", output=output, allow_loss=True)
    expected = edition('<persName xml:id="n1">Ann</persName> met <persName>Bob</persName>')
    assert output.read_text() == expected


def test_the_id_of_a_span_that_is_outvoted_is_free(combined):
    first = edition('<persName xml:id="n1">Ann</persName> met Bob')
    second = edition('Ann met <persName xml:id="n1">Bob</persName>')
    assert combined([first, second, second], suffix=".xml") == second


def test_new_tags_have_the_prefix_of_their_file(combined):
    def prefixed(body):
        namespace = 'xmlns:t="http://www.tei-c.org/ns/1.0"'
        return f"<t:TEI {namespace}><t:text><t:p>{body}</t:p></t:text></t:TEI>"

    other = edition("<persName>Ann</persName> left")
    expected = prefixed("<t:persName>Ann</t:persName> left")
    assert combined([prefixed("Ann left"), other, other], suffix=".xml") == expected


def test_a_valid_file_is_not_made_invalid(annonorm, write, tmp_path):
    dtd = "<!ELEMENT d (h,p)><!ELEMENT h (#PCDATA)>"
    dtd += "<!ELEMENT p (#PCDATA|loc)*><!ELEMENT loc (#PCDATA)>"
    valid = write("a.xml", f"<!DOCTYPE d [{dtd}]><d><h>Oslo </h><p>in <loc>Rome</loc></p></d>")
    other = write("b.xml", "<d><h><loc>Oslo</loc> </h><p>in <loc>Rome</loc></p></d>")
    outcome = annonorm("combine", valid, other, "--method", "union", "-o", tmp_path / "out.xml")
    assert outcome.status == 2 and "do not fit" in outcome.err
    assert not (tmp_path / "out.xml").exists()


@pytest.mark.parametrize("other", ["y", "z"])
def test_tied_labels_go_to_the_earlier_system_whatever_else_is_marked(combined, other):
    runs = [f"<{other}>Oslo</{other}> <{label}>Ana</{label}>" for label in "xzzyy"]
    assert combined(runs, "--min-votes", "2") == f"<{other}>Oslo</{other}> <z>Ana</z>"
