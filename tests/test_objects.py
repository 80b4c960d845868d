"""Other libraries' documents, spans and arrays, through small stand-ins."""

import re
from collections import namedtuple
from dataclasses import FrozenInstanceError
from types import SimpleNamespace

import numpy as np
import pytest
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics.sequence_labeling import get_entities

import normalizer
from normalizer import AnnonormError, Document

TEXT = "Ann Belka saw Oslo"
SPANS = ((0, 9, "PER"), (14, 18, "LOC"))
DOCUMENT = Document(None, TEXT, SPANS)
NAMES = ["O", "B-PER", "I-PER", "B-LOC", "I-LOC"]
PIECES = [
    {"entity": "B-PER", "start": 0, "end": 3, "word": "Ann"},
    {"entity": "I-PER", "start": 4, "end": 7, "word": "Bel"},
    {"entity": "B-LOC", "start": 7, "end": 9, "word": "##ka"},
    {"entity": "B-LOC", "start": 14, "end": 18, "word": "Oslo"},
]
Row = namedtuple("Row", "Index start end label")


def spacy_spans(spans=SPANS):
    """Their `start` and `end` count tokens, and their `label` is a hash."""
    return [
        SimpleNamespace(
            start=0, end=1, label=7, start_char=a, end_char=b, label_=label, text=TEXT[a:b], ents=[]
        )
        for a, b, label in spans
    ]


class Doc:
    """Like spaCy's, it iterates over its tokens."""

    def __init__(self, ents=SPANS, **groups):
        self.text = TEXT
        self.ents = tuple(spacy_spans(ents or ()))
        self.spans = {name: spacy_spans(spans) for name, spans in groups.items()}
        self.has_annotation = lambda name: ents is not None

    def __iter__(self):
        return iter(TEXT.split())


def dicts(*keys):
    return [
        dict(zip(keys, (np.int64(a), np.int32(b), label), strict=True)) for a, b, label in SPANS
    ]


SHAPES = [
    *(dicts("start", "end", key) for key in ("label", "entity_group", "type", "entity", "tag")),
    dicts("start_offset", "end_offset", "label"),
    [{"start": 0, "end": 1} | span for span in dicts("start_char", "end_char", "type")],
    [{"start": a, "end": b, "label": c, "type": c, "entity": TEXT[a:b]} for a, b, c in SPANS],
    [Row(7, *span) for span in SPANS],
    [SPANS[0], dicts("start", "end", "label")[1]],
    spacy_spans(),
]


@pytest.mark.parametrize("spans", SHAPES)
def test_the_shapes_of_spans(spans):
    assert Document(None, TEXT, spans) == DOCUMENT
    assert normalizer.score_spans([SPANS], [spans]).counts.C == 2


@pytest.mark.parametrize(
    "document",
    [
        Doc(),
        Doc(None, sc=SPANS),
        Doc(sc=SPANS[:1]),
        {"text": TEXT, "spans": PIECES},
        {"text": TEXT, "label": "news", "entities": np.array(dicts("start", "end", "type"))},
        {"text": TEXT, "ents": SPANS, "spans": {}, "tokens": [{"start": 0, "end": 3}]},
        {"text": TEXT, "ner": SPANS, "tokens": TEXT.split()},
        {"text": TEXT, "spans": {"sc": SPANS}},
        (TEXT, {"entities": SPANS}),
    ],
)
def test_the_shapes_of_a_document(document):
    for given_as in (document, [document], iter([document])):
        (loaded,) = normalizer.load(given_as)
        assert (loaded.text, loaded.spans) == (TEXT, SPANS)
    assert normalizer.score_spans([SPANS], [document]).counts.C == 2


def test_a_doc_in_which_nothing_was_found_does_not_fall_back_on_its_groups():
    assert normalizer.load(Doc((), sc=SPANS))[0].spans == ()


def test_a_dictionary_keeps_its_id_and_metadata():
    record = {"id": 7, "text": TEXT, "meta": {"category": "news"}}
    assert normalizer.load(record) == [Document("7", TEXT, (), {"category": "news"})]


def test_neighbours_under_the_key_entity_stay_apart():
    spans = [{"start": 0, "end": 3, "entity": "name"}, {"start": 4, "end": 9, "entity": "name"}]
    assert Document(None, TEXT, spans).spans == ((0, 3, "name"), (4, 9, "name"))


def test_each_job_takes_them():
    def docs(spans=SPANS):
        return (Doc(spans) for _ in range(2))

    loose = [(0, 10, "PER")]
    records = [{"id": id, "text": TEXT, "spans": SPANS} for id in "ab"]
    assert normalizer.score(records, docs()).systems[0].counts.C == 4
    assert normalizer.impact(docs(), docs(loose)).systems[0].after.counts.C == 2
    assert normalizer.normalize(Doc(loose)).documents[0].spans == SPANS[:1]
    findings = normalizer.validate(docs(loose), against=docs()).findings
    assert [finding.code for finding in findings] == ["edge-whitespace"] * 2
    assert len(normalizer.diff(docs(), docs(SPANS[:1])).changes) == 2
    assert normalizer.combine(docs(), docs(), docs(())).documents[1].spans == SPANS
    tagged = normalizer.tag({"text": "In Oslo"}, train=docs(), method="dictionary")
    assert tagged.documents[0].spans == ((3, 7, "LOC"),)


@pytest.mark.parametrize(
    ("span", "message"),
    [
        ({"start": 0, "end": 3, "label": "PER", "type": "ORG"}, "'label' and 'type' disagree"),
        ({"start": 3, "end": 4, "label": "LOC", "text": "Oslo"}, "whose offsets hold ' '"),
        ({"token_start": 3, "token_end": 3, "label": "LOC"}, "no start and end in characters"),
        ({"start": 0, "end": 3, "label": "B-PER"}, "whose label is a token's tag"),
        ({"start": 0, "end": 3, "entity": "Ann"}, "its 'entity' is its mention"),
        ({"start": 0, "end": 3, "label": 1}, "whose label is 1 and not a string"),
        ({"start": 0.0, "end": 3, "label": "PER"}, "whose start is 0.0"),
        ((0, 3), "not a start, an end and a label"),
    ],
)
def test_a_doubtful_span_is_refused(span, message):
    with pytest.raises(AnnonormError, match=f"Document 'd' has .* as item 2, .*{message}"):
        Document("d", TEXT, [SPANS[0], span])


@pytest.mark.parametrize(
    ("document", "message"),
    [
        (Doc(None, a=SPANS, b=()), r"several groups of spans \(a, b\)"),
        (spacy_spans()[0], "the form of a span"),
        ({"text": "Ann", "start": 0, "end": 3, "label": "PER"}, "the form of a span"),
        ({"tokens": ["Ann"], "ner_tags": [1]}, "use score_tags"),
        ({"text": TEXT, "predictions": SPANS}, "'predictions', which is not read"),
        ({"text": TEXT, "spans": SPANS, "ents": SPANS[:1]}, "under 'spans' and 'ents'"),
        ({"text": TEXT, "spans": [(0, 2, "PER")], "tokens": TEXT.split()}, "count its tokens"),
        ({"text": TEXT, "spans": SPANS, "answer": "reject"}, "only what was accepted"),
    ],
)
def test_a_doubtful_document_is_refused(document, message):
    with pytest.raises(AnnonormError, match=f"Reference: document 2 has .*{message}"):
        normalizer.score([DOCUMENT, document], [DOCUMENT] * 2)


def test_what_is_no_document():
    with pytest.raises(TypeError, match="a dictionary with a text, and not 'Ann'"):
        normalizer.load(["Ann"])


@pytest.mark.parametrize(
    ("hypothesis", "message"),
    [
        ([PIECES], "aggregation_strategy"),
        ([[{"start": 3, "end": 4, "label": "LOC", "text": "Oslo"}]], "must count characters"),
        ([{"text": TEXT.lower()}], "another text than the reference's"),
        (dicts("start", "end", "label")[:1], "the form of a span"),
    ],
)
def test_spans_that_cannot_be_scored(hypothesis, message):
    with pytest.raises(AnnonormError, match=f"List 0 of the hypothesis has .*{message}"):
        normalizer.score_spans([Doc()], hypothesis)


REFERENCE = np.array([[-100, 1, -100, 2, 0, -100], [-100, 3, 0, 1, -100, -100]])
HYPOTHESIS = np.array([[9, 1, 3, 2, 4, -100], [0, 4, 0, 0, 1, 1]])


@pytest.mark.parametrize("shape", [np.asarray, list, np.ndarray.tolist, iter])
@pytest.mark.parametrize(
    "names", [NAMES, dict(enumerate(NAMES)), dict(zip("01234", NAMES, strict=True))]
)
def test_numbered_tags(shape, names):
    score = normalizer.score_tags(shape(REFERENCE), shape(HYPOTHESIS), tag_names=names)
    assert (score.counts.C, score.counts.I, score.counts.D) == (2, 1, 1)
    assert (score.reference_repairs, score.hypothesis_repairs) == (0, 2)
    assert isinstance(score, normalizer.SystemScore) and type(score) is normalizer.TagScore
    with pytest.raises(FrozenInstanceError):
        score.hypothesis_repairs = 0


def test_ragged_arrays_against_names():
    reference = [np.array([1, -100, 2], np.int8), np.array([]), np.array([3])]
    hypothesis = [np.array(["B-PER", "O", "I-PER"]), [], ["O"]]
    counts = normalizer.score_tags(reference, hypothesis, tag_names=NAMES).counts
    assert (counts.R, counts.H, counts.C) == (2, 1, 1)


@pytest.mark.parametrize("tags", [[], [[]], np.zeros((0, 4), int), np.full((2, 2), -100)])
def test_no_tags_at_all(tags):
    assert normalizer.score_tags(tags, tags, tag_names=NAMES).ser is None


@pytest.mark.parametrize(
    ("reference", "hypothesis", "repairs"),
    [
        ("B-X I-X O I-X", "O I-X I-Y B-X", (1, 2)),
        ("B-X E-X O S-X", "B-X O E-X I-X", (0, 3)),
        ("B-X E-X O S-X", "B-X I-X O B-X", (0, 0)),
        ("I-X B-X O I-X", "I-X O I-X I-X", (0, 0)),
        ("B-X I-X O B-X", "X X O X", (0, 0)),
    ],
)
def test_repairs_go_by_the_scheme(reference, hypothesis, repairs):
    score = normalizer.score_tags([reference.split()], [hypothesis.split()])
    assert (score.reference_repairs, score.hypothesis_repairs) == repairs


@pytest.mark.parametrize(
    ("hypothesis", "names", "message"),
    [
        (np.zeros((1, 2, 5)), NAMES, r"hypothesis holds logits .* argmax\(-1\)"),
        ([np.zeros((2, 5))], NAMES, "logits"),
        ([[[0.1, 0.9], [0.8, 0.2]]], NAMES, "logits"),
        ([[0.5, 0.5]], NAMES, "neither a string"),
        (np.array([[0, 5]]), NAMES, "5, in list 0 of the hypothesis, is not among the 5 tag_names"),
        (np.array([[-1, 10**9]]), NAMES, "-1, in list 0 of the hypothesis, is not among"),
        ([[0, -100]], NAMES, "-100, in list 0 of the hypothesis, skips a position"),
        ([[0, 1]], None, "0, in list 0 of the reference, is a number. Name the numbers"),
        ([[0, 1]], {"O": 0, "B-PER": 1}, "as id2label does, not 'O': 0"),
        ([[0, 1]], {0: "LABEL_0", 1: "LABEL_1"}, "only placeholders"),
        ([[0, 1]], ["O", "B_PER"], "'B_PER', in list 0 of the reference, is not a tag"),
        (np.array([0, 1]), NAMES, "not a list of tags"),
        ([0, 1], NAMES, "not a list of tags"),
        (np.array([[0, 1, 0]]), NAMES, "List 0 has 2 tags in the reference and 3"),
    ],
)
def test_tags_that_are_refused(hypothesis, names, message):
    with pytest.raises(AnnonormError, match=message):
        normalizer.score_tags(np.array([[0, 1]]), hypothesis, tag_names=names)


positions = st.tuples(st.sampled_from([-100, *range(5)]), st.integers(0, 4))


@given(st.lists(st.lists(positions, max_size=8), min_size=1, max_size=4))
def test_numbered_tags_give_seqevals_entities(rows):
    def entities(side):
        tags = [[NAMES[pair[side]] for pair in row if pair[0] != -100] for row in rows]
        return set(get_entities(tags))

    sides = ([np.array([pair[side] for pair in row]) for row in rows] for side in (0, 1))
    score = normalizer.score_tags(*sides, tag_names=NAMES)
    wanted, found = entities(0), entities(1)
    assert (len(wanted), len(found)) == (score.counts.R, score.counts.H)
    assert (score.strict.recall or 0) * len(wanted) == pytest.approx(len(wanted & found))


def test_the_manuals_examples():
    page = (ROOT / "docs" / "objects.md").read_text("utf-8")
    names = {"model": SimpleNamespace(config=SimpleNamespace(id2label=dict(enumerate(NAMES))))}
    for block in re.findall(r"^```python\n(.*?)^```", page, re.DOTALL | re.MULTILINE):
        exec(block, names)
    logits = np.eye(5, dtype=np.float32)[HYPOTHESIS % 5]
    metrics = names["compute_metrics"](SimpleNamespace(predictions=logits, label_ids=REFERENCE))
    assert metrics == pytest.approx({"f1": 2 / 3, "ser": 2 / 3, "repairs": 2})
