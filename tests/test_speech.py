"""STM, CTM and TRS: channels, alternative readings, and words that markup parts."""

import json
import random
import re
from itertools import product

import pytest
from rapidfuzz.distance import Levenshtein

IGNORED = "ignore_time_segment_in_scoring"


def ctm(words, channel="A", start=0):
    lines = (
        f"show {channel} {start + number / 10:.1f} 0.1 {word}\n"
        for number, word in enumerate(words.split())
    )
    return "".join(lines)


def stm(words, channel="A", start=0):
    return f"show {channel} anna {start} {start + 10} <o> {words}\n"


@pytest.fixture
def scored(annonorm, write):
    """The counts that are not zero, and the noise, of a CTM run against a reference."""

    def scored(reference, run, suffix="stm"):
        paths = write(f"ref.{suffix}", reference), write("run.ctm", run)
        (system,) = annonorm.json("score", *paths, "--align")["systems"]
        counts = {key: count for key, count in system["counts"].items() if count}
        return {key: counts[key] for key in counts.keys() - {"R", "H"}}, system["noise"]

    return scored


@pytest.fixture
def converted(annonorm, write, tmp_path):
    """Each document's id, words and mentions."""

    def converted(name, content):
        output = tmp_path / "out.jsonl"
        path = write(name, content)
        outcome = annonorm("convert", path, "--to", "jsonl", "-o", output, "--allow-loss")
        assert outcome.status == 0, outcome
        documents = []
        for record in map(json.loads, output.read_text().splitlines()):
            text = record["text"].replace("\n", " ")
            mentions = [text[span["start"] : span["end"]] for span in record["spans"]]
            documents.append((record.get("id"), " ".join(text.split()), mentions))
        return documents

    return converted


# Channels


def test_an_unscored_time_belongs_to_its_channel(scored):
    reference = stm("[pers Anna ] parle") + stm(IGNORED, "a", 10) + stm("[loc Lyon ]", "B", 10)
    run = ctm("Anna--pers--1 parle") + ctm("Rome--loc--2", "A", 11) + ctm("Lyon--loc--3", "b", 11)
    assert scored(reference, run)[0] == {"C": 2}


def test_an_entity_on_the_wrong_channel_is_wrong(scored):
    reference = stm("oui [pers Anna ]") + stm("non", "B")
    assert scored(reference, ctm("oui") + ctm("Anna--pers--1 non", "B"))[0] == {"D": 1, "I": 1}


def test_a_channel_without_words_is_not_missing(scored):
    reference = stm("[pers Anna ]") + stm("[loc Lyon ]", "B")
    assert scored(reference, ctm("Lyon--loc--1", "B"))[0] == {"C": 1, "D": 1}


def test_the_only_channel_may_go_by_any_name(scored):
    reference = stm("[pers Anna ]", "1") + stm(IGNORED, "1", 10)
    assert scored(reference, ctm("Anna--pers--1") + ctm("Rome--loc--2", "A", 11))[0] == {"C": 1}


def test_channels_may_take_turns(converted):
    expected = [("show-A", "Anna Lee", ["Anna Lee"]), ("show-B", "à Lyon", ["Lyon"])]
    segments = stm("[pers Anna") + stm("à", "B") + stm("Lee ]", "A", 10) + stm("[loc Lyon ]", "B")
    assert converted("a.stm", segments) == expected
    words = ctm("Anna--pers--1") + ctm("à", "B") + ctm("Lee--pers--1") + ctm("Lyon--loc--2", "B")
    assert converted("a.ctm", words) == expected


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_channels_in_turns_keep_their_places_and_bytes(annonorm, write, normalized, line_end):
    def segments(entity):
        lines = [stm("oui"), ";; é\n", stm(f"à {entity}", "B"), stm(f"{entity} non"), stm("x", "B")]
        return "\ufeff" + "".join(lines).rstrip().replace("\n", line_end)

    assert normalized("a.stm", segments("[loc Lyon , ]")) == segments("[loc Lyon ] ,")
    found = annonorm.findings(write("b.stm", segments("]")))
    assert found == [("stray-end-tag", 3, 23), ("stray-end-tag", 4, 22)]


# Alternatives


@pytest.mark.parametrize(
    ("reference", "run", "counts"),
    [
        ("{ euh / @ } (bon) { [loc Lyon ] / [loc Lion ] } dort", "Lyon--loc--1 dort", {"C": 1}),
        ("{ euh / @ } (bon) { [loc Lyon ] / [loc Lion ] }", "euh bon Lion--loc--1", {"C": 1}),
        ("la [org { société des trains / SNCF } ] va", "la SNCF--org--1 va", {"C": 1}),
        ("{a/b} { c / { d / e (f) } } [loc Lyon ]", "b e Lyon--loc--1", {"C": 1}),
        ("[pers (Jean) Dupont (fils) ] va", "Dupont--pers--1 va", {"C": 1}),
        ("[pers (Jean) Dupont ] va", "Jean Dupont--pers--1 va", {"F": 1}),
        ("à { @ / [loc Lyon ] } ici", "à ici", {}),
        ("à { @ / [loc Lyon ] } ici", "à Lyon ici", {"D": 1}),
        ("le { lion / [loc Lyon ] } dort", "le lion dort", {}),
        ("le { lion / [loc Lyon ] } dort", "le lion--loc--1 dort", {"I": 1}),
        ("{ [rire] a / [pron=b/c] b } [bruit (de) bouche] [loc Lyon ]", "b Lyon--loc--1", {"C": 1}),
    ],
)
def test_any_reading_is_right(scored, reference, run, counts):
    found, noise = scored(stm(reference), ctm(run))
    assert (found, noise["word_errors"], noise["errors_on_misrecognised_words"]) == (counts, 0, 0)


def test_an_optional_word_counts_even_if_it_is_left_out(scored):
    assert scored(stm("(a) { b / @ } { c / d e } f"), ctm("d e f"))[1]["words"] == 4


def test_word_errors_are_the_fewest_of_any_reading(scored):
    chance = random.Random(1)

    def words(least, most):
        return chance.choices("abcde", k=chance.randint(least, most))

    for _ in range(40):
        places = [[words(0, 3) for _ in range(chance.randint(1, 3))] for _ in range(5)]
        places.insert(chance.randrange(5), [list("mnopqrstuv")])
        written = [" / ".join(" ".join(own) or "@" for own in place) for place in places]
        reference = " ".join(f"{{ {own} }}" if "/" in own else own for own in written)
        readings = [[word for own in path for word in own] for path in product(*places)]
        run = [word for word in chance.choice(readings) if chance.random() < 0.95] + words(0, 2)
        fewest = min(Levenshtein.distance(reading, run) for reading in readings)
        assert scored(stm(reference), ctm(" ".join(run)))[1]["word_errors"] == fewest, reference


def test_a_ctm_reference_has_alternatives_too(scored):
    reference = ctm("(euh) <ALT_BEGIN> <ALT> Lyon--loc--1 <ALT> Lion--loc--1 <ALT_END> dort")
    counts, noise = scored(reference, ctm("Lion--loc--1 dort"), "ctm")
    assert (counts, noise["word_errors"]) == ({"C": 1}, 0)


def test_the_text_is_the_main_reading(annonorm, write, converted, normalized, tmp_path):
    content = stm("{ @ / euh } (bon) {rire} et/ou { lion / [loc Lyon ] / [pers Lion ] }")
    assert converted("a.stm", content) == [("show", "euh bon {rire} et/ou Lyon", ["Lyon"])]
    assert normalized("a.stm", content) == content
    path = write("a.stm", content)
    assert annonorm("convert", path, "--to", "jsonl", "-o", tmp_path / "b.jsonl").status == 2
    assert "differ in their labels" in annonorm.json("validate", path)["notes"][0]


@pytest.mark.parametrize(
    ("name", "content", "finding"),
    [
        ("a.stm", stm("a { b / c"), ("unclosed-element", 1, 24)),
        ("a.stm", stm("{ " + "(a) " * 40 + "/ b }"), ("limit-exceeded", 1, 22)),
        ("a.ctm", ctm("a <ALT_BEGIN> b"), ("malformed-line", 2, 1)),
        ("a.ctm", ctm("a b <ALT>"), ("malformed-line", 3, 1)),
    ],
)
def test_a_broken_alternation_is_located(annonorm, write, name, content, finding):
    assert annonorm.findings(write(name, content)) == [finding]


def test_any_mixture_of_signs_gives_a_result_or_a_message(annonorm, write):
    chance = random.Random(2)
    signs = ["{", "}", "/", "@", "(a)", "(", "é", "b", ",", "[loc", "]", "[rire]", "{ a / @ }"]
    signs += ["[loc a , ]", "{ [loc b ] / c }"] * 2
    run = write("run.ctm", ctm("a b--loc--1 é"))
    for _ in range(60):
        lines = []
        for channel in chance.choices("AB", k=3):
            words = chance.choices(signs[chance.choice([0, 11]) :], k=3)
            lines.append(stm(chance.choice([" ", " ", ""]).join(words), channel))
        path = write("a.stm", "".join(lines))
        for arguments in (["score", path, run, "--align"], ["normalize", path, "--check"]):
            outcome = annonorm(*arguments)
            said = outcome.out + outcome.err
            assert outcome.status == 0 or re.search(r"\.[sc]tm:\d+:\d+|Would change [1-9]", said)
            assert "not-rewritable" not in outcome.out


def test_nists_sample_has_a_document_for_each_channel(annonorm, corpora):
    folder = corpora / "speech-formats"
    paths = folder / "lvc_ref.stm", folder / "lvc_hyp.ctm"
    result = annonorm.json("score", *paths, "--align", "--by", "document")
    assert list(result["systems"][0]["by_document"]) == ["2347-A", "2347-B", "3129-A", "3129-B"]


# TRS


def test_tags_part_the_words_of_a_transcription(converted):
    def place(name):
        event = '<Event desc="loc" type="entities" extent="{}"/>'
        return event.format("begin") + name + event.format("end")

    first = f'à<Sync time="1"/>{place("Paris")}<Sync time="2"/>hier<Event desc="rire"/>vers'
    second = f"l'{place('Italie')},<Who nb='2'/>et{place('Rome')}"
    content = f'<?xml version="1.0"?><Trans><Turn>{first}</Turn><Turn>{second}</Turn></Trans>'
    ((_, text, mentions),) = converted("a.trs", content)
    assert (text, mentions) == ("à Paris hier vers l'Italie, et Rome", ["Paris", "Italie", "Rome"])
