"""Outside taggers: how they are imported, what they may return, and what is refused."""

import sys
from types import SimpleNamespace

import numpy as np
import pytest

from normalizer.model.document import Span
from normalizer.model.errors import AnnonormError
from normalizer.taggers.outside import Outside, TaggerFault

TEXT = "Ann Belka saw Oslo"
SPANS = [Span(0, 9, "PER"), Span(14, 18, "LOC")]


def spans_of(answer):
    return Outside(lambda text: answer)(TEXT)


def spacy_document(text):
    entities = [
        SimpleNamespace(start=0, end=1, label=7, start_char=start, end_char=end, label_=label)
        for start, end, label in SPANS
    ]
    return SimpleNamespace(text=text, ents=entities)


def tokens(*rows):
    return [dict(zip(("entity", "start", "end", "word"), row, strict=False)) for row in rows]


@pytest.fixture
def module(tmp_path, monkeypatch):
    """Writes the module `own_tagger` into the working folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [entry for entry in sys.path if entry])
    yield (tmp_path / "own_tagger.py").write_text
    sys.modules.pop("own_tagger", None)


@pytest.mark.parametrize(
    "answer",
    [
        [(14, 18, "LOC"), [0, 9, "PER"]],
        iter(SPANS),
        [span._asdict() for span in SPANS],
        [SimpleNamespace(**span._asdict()) for span in SPANS],
        [(0, 10, "PER"), (13, 18, "LOC")],
        spacy_document(TEXT),
        spacy_document(TEXT).ents,
        [
            {"entity_group": label, "start": np.int64(start), "end": np.int32(end)}
            for start, end, label in [*SPANS, (10, 13, "O")]
        ],
        tokens(("B-PER", 0, 3), ("I-PER", 4, 7), ("B-ORG", 7, 9, "##ka"), ("B-LOC", 14, 18)),
        tokens(("I-PER", 0, 3), ("I-PER", 3, 9), ("O", 9, 13), ("I-LOC", 13, 18)),
        tokens(("B-PER", 0, 3), ("E-PER", 4, 9), ("S-LOC", 14, 18)),
        tokens(("PER", 0, 3, "Ann"), ("PER", 4, 9, ""), ("LOC", 14, 14, ""), ("LOC", 14, 18, "")),
    ],
)
def test_the_shapes_of_an_answer(answer):
    spans = spans_of(answer)
    assert spans == SPANS
    assert {type(part) for span in spans for part in span} == {int, str}


@pytest.mark.parametrize(
    "rows",
    [
        [("B-PER", 0, 3), ("B-PER", 4, 9)],
        [("B-PER", 0, 3), ("I-LOC", 4, 9)],
        [("E-PER", 0, 3), ("I-PER", 4, 9)],
        [("B-PER", 0, 3), ("I-PER", 14, 18)],
    ],
)
def test_tokens_that_are_not_joined(rows):
    assert spans_of(tokens(*rows)) == [Span(start, end, tag[2:]) for tag, start, end in rows]


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (None, "None, which is not a list"),
        ("Ann", "'Ann', which is not a list"),
        ({"start": 0}, "not a list"),
        (spacy_document(TEXT.lower()), "text is not the one"),
        ([SPANS[0], (0.0, 3, "X")], r"\(0.0, 3, 'X'\) as item 2, whose start is 0.0 and not an"),
        ([(False, 3, "X")], "not an integer"),
        ([(0, None, "X")], "has no end"),
        (tokens(("B-PER", None, None)), "has no start"),
        (tokens(("B-", 0, 3)), "has no label"),
        ([(-1, 3, "X")], "start, -1, is outside"),
        ([(0, 19, "X")], "end, 19, is outside a text of 18"),
        ([(3, 3, "X")], "is empty"),
        ([(3, 4, "X")], "only white space"),
        ([(3, 0, "X")], "ends before it starts"),
        ([(0, 3, "")], "has no label"),
        ([{"start": 0, "end": 3}], "has no label"),
        ([(0, 3, 7)], "not a string"),
        ([(0, 3, "X\n")], "cannot be printed"),
        ([(0, 3, "\ud800")], "cannot be printed"),
        ([(0, 3)], "not a start, an end and a label"),
        (["Ann"], "not a start, an end and a label"),
    ],
)
def test_a_bad_answer_is_refused(answer, message):
    with pytest.raises(TaggerFault, match=message):
        spans_of(answer)


@pytest.mark.parametrize("error", [ValueError("no\nmodel"), SystemExit("no model")])
def test_a_failure_is_told_on_one_line(error):
    def at_once(text):
        raise error

    def lazily(text):
        yield SPANS[0]
        raise error

    for function in (at_once, lazily):
        with pytest.raises(TaggerFault, match=rf"'{function.__name__}' raised \w+: no model\.$"):
            Outside(function)(TEXT)


def test_a_function_is_imported_from_the_working_folder(module):
    module("class Model:\n    def tag(text): return [(0, 3, 'X')]")
    tagger = Outside("own_tagger:Model.tag")
    assert tagger.name == "own_tagger:Model.tag"
    assert tagger(TEXT) == [Span(0, 3, "X")]


@pytest.mark.parametrize(
    ("name", "source", "message"),
    [
        ("own_tagger", "", "MODULE:FUNCTION"),
        (":tag", "", "MODULE:FUNCTION"),
        ("own_tagger.py:tag", "", "MODULE:FUNCTION"),
        ("no_such_tagger:tag", "", "No module named 'no_such_tagger'"),
        ("own_tagger:tag", "", "has no attribute 'tag'"),
        ("own_tagger:tag", "tag = 1", "not callable"),
        ("own_tagger:tag", "def tag(", "SyntaxError"),
        ("own_tagger:tag", "raise SystemExit(2)", "SystemExit: 2"),
    ],
)
def test_a_function_that_cannot_be_had(module, name, source, message):
    module(source)
    with pytest.raises(AnnonormError, match=message):
        Outside(name)
