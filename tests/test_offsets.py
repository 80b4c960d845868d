"""Offsets that count something else than code points, and spans in several parts."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import normalizer

# How long a text is in each way of counting.
LENGTHS = {
    "utf16": lambda text: len(text.encode("utf-16-le")) // 2,
    "bytes": lambda text: len(text.encode()),
    "lf": lambda text: len(text.replace("\r\n", "\n")),
}
TEXT = "🙂🙂 é\r\n\r\nAnna Lee, saw Lyon today"
NAMES = ["Anna Lee,", "Lyon"]


def record(length, *, mentions, text=TEXT, names=NAMES):
    spans = []
    for name in names:
        before = text[: text.index(name)]
        span = {"start": length(before), "end": length(before + name), "label": "x"}
        spans.append(span | {"text": name} if mentions else span)
    return json.dumps({"text": text, "spans": spans}) + "\n"


def mentions_in(path, **options):
    documents = normalizer.load(path, **options)
    return [document.mention(span) for document in documents for span in document.spans]


@pytest.mark.parametrize("unit", LENGTHS)
def test_proven_offsets_are_read_reported_and_mended(annonorm, write, unit):
    sound = record(len, mentions=True, names=["Lyon"])
    path = write("a.jsonl", sound + record(LENGTHS[unit], mentions=True))
    assert mentions_in(path) == ["Lyon", *NAMES]
    assert [found[:2] for found in annonorm.findings(path)] == [("miscounted-offsets", 2)]
    assert annonorm("normalize", path, "--check", "--rules", "none").status == 1

    result = normalizer.normalize(path, in_place=True)
    assert result.by_rule == {"trailing-separator": 1, "offsets": 2}
    assert result.changes[1].before.start == LENGTHS[unit](TEXT[: TEXT.index("Lyon")])
    assert path.read_text() == sound + record(len, mentions=True, names=["Anna Lee", "Lyon"])


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("Rome now", "0 3\tRome", "inclusive end"),
        ("a\nb\nRome now", "6 10\tRome", "CRLF"),
        ("e\u0301 Rome now", "2 6\tRome", "composed"),
    ],
)
def test_other_proven_causes_are_named(annonorm, write, text, line, cause):
    write("a.txt", text)
    path = write("a.ann", f"T1\tx {line}\n")
    (finding,) = annonorm.json("validate", path)["findings"]
    assert cause in finding["message"] and mentions_in(path) == ["Rome"]


@pytest.mark.parametrize("second", ["9 12\tOslo", "11 15\tOslo"])
def test_mentions_that_prove_no_one_way_are_refused(annonorm, write, second):
    write("a.txt", "Rome and Oslo now")
    path = write("a.ann", f"T1\tx 0 4\tRome\nT2\tx {second}\n")
    assert annonorm.findings(path) == [("wrong-offsets", 2, 1)]
    assert annonorm("score", path, path).status == 2


def test_a_document_with_a_mismatch_is_not_mended_in_part(annonorm, write):
    content = record(LENGTHS["bytes"], mentions=True).replace('"text": "Lyon"', '"text": "Rome"')
    path = write("a.jsonl", content)
    assert {found[0] for found in annonorm.findings(path)} == {
        "miscounted-offsets",
        "mention-mismatch",
    }
    annonorm("normalize", path, "--in-place")
    assert path.read_text() == content and mentions_in(path) == NAMES


@pytest.mark.parametrize("unit", LENGTHS)
def test_without_mentions_the_user_must_say_how_offsets_count(annonorm, write, unit):
    text = {"utf16": "🙂🙂 ", "bytes": "éé ", "lf": "a\r\n\r\n"}[unit] + "Anna Lee, saw Lyon today"
    content = record(LENGTHS[unit], mentions=False, text=text)
    path = write("a.jsonl", content)
    reference = write("reference.jsonl", record(len, mentions=False, text=text))
    refusal = annonorm("score", reference, path)
    assert refusal.status == 2 and f"--hypothesis-offsets {unit}" in " ".join(refusal.err.split())
    assert annonorm("normalize", path, "--in-place").status == 1 and path.read_text() == content

    for flag in ("--offsets", "--hypothesis-offsets"):
        assert annonorm.counts(reference, path, flag, unit) == {"C": 2}
    assert f"offsets:{unit}" in annonorm.json("score", path, path, "--offsets", unit)["signature"]
    assert annonorm("normalize", path, "--in-place", "--offsets", unit).status == 0
    names = ["Anna Lee", "Lyon"]
    assert path.read_text() == record(LENGTHS[unit], mentions=False, text=text, names=names)


def test_a_careless_span_among_sound_ones_raises_no_doubt(annonorm, write):
    content = record(
        len, mentions=False, text="Café et Lyon, Oslo", names=["Café ", "Lyon", "Oslo"]
    )
    assert [found[0] for found in annonorm.findings(write("a.jsonl", content))] == [
        "edge-whitespace"
    ]


def test_the_user_may_insist_on_code_points(write):
    path = write(
        "a.jsonl", record(LENGTHS["utf16"], mentions=False, text="🙂 Lyon x", names=["Lyon"])
    )
    assert mentions_in(path, offsets="code-points") == ["yon "]


words = st.sampled_from(["Ana", "é", "🙂", "東京", "b2", "ß"])


@given(
    st.lists(st.tuples(words, st.sampled_from([" ", "\r\n", ", "])), min_size=1, max_size=8),
    st.data(),
)
def test_a_file_with_mentions_is_never_misread(tmp_path, pieces, data):
    length = data.draw(st.sampled_from([len, *LENGTHS.values()]))
    text = ""
    spans = []
    for number, (word, gap) in enumerate(pieces):
        name = f"{word}{number}"
        spans.append(name)
        text += name + gap
    path = tmp_path / "a.jsonl"
    path.write_text(record(length, mentions=True, text=text, names=spans))
    assert [mention.strip() for mention in mentions_in(path)] == spans


@pytest.fixture
def brat(write):
    def brat(name, *offsets):
        write(f"{name}/a.txt", "left and right knee pain")
        lines = (f"T{number}\tx {own}\n" for number, own in enumerate(offsets, 1))
        return write(f"{name}/a.ann", "".join(lines)).parent

    return brat


@pytest.mark.parametrize(
    ("given_offsets", "counts"),
    [
        ("0 4;15 24", {"C": 1}),
        ("15 19;20 24;0 4", {"C": 1}),
        ("0 24", {"F": 1}),
        ("0 4;20 24", {"F": 1}),
        ("15 19", {"F": 1}),
        ("5 14", {"I": 1, "D": 1}),
    ],
)
def test_fragments_count(annonorm, brat, given_offsets, counts):
    reference = brat("reference", "0 4;15 24")
    run = brat("run", given_offsets)
    assert annonorm.counts(reference, run) == counts == annonorm.counts(run, reference)


def test_fragments_tell_spans_and_references_apart(annonorm, brat):
    both = brat("both", "0 4;15 24", "0 24")
    assert annonorm.findings(both) == []
    assert annonorm.counts(both, brat("turned", "0 24", "0 4;15 24")) == {"C": 2}
    assert (
        annonorm.findings(brat("twice", "0 4;15 24", "0 24", "0 4;15 24"))[0][0] == "duplicate-span"
    )
    sides = [brat("whole", "0 24"), brat("parted", "0 4;15 24")]
    assert len({annonorm.json("score", side, side)["signature"] for side in sides}) == 2


def test_what_convert_writes_is_never_in_doubt(tmp_path):
    document = normalizer.Document("d", "🙂 Lyon x", [(3, 7, "a")])
    normalizer.convert(document, to="jsonl", output=tmp_path / "a.jsonl")
    assert normalizer.load(tmp_path / "a.jsonl") == [document]
