"""The dictionary, the CRF and the model's file."""

import json
import pickle
from hashlib import sha256
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from normalizer import AnnonormError, Document, Span
from normalizer.taggers.chain import marginals
from normalizer.taggers.crf import ITERATIONS, Crf
from normalizer.taggers.decoding import decoded
from normalizer.taggers.dictionary import Dictionary
from normalizer.taggers.features import Knowledge
from normalizer.taggers.modelfile import VERSION, from_bytes, is_model, to_bytes
from normalizer.taggers.patterns import Patterns
from normalizer.taggers.tokens import PASSAGE_LENGTH, Annotated, passages

NO_PATTERNS = Patterns(())
CODES = Patterns([{"label": "code", "pattern": r"ZX-\d+"}])


def marked(markup):
    """A document from a text with spans as `[label|mention]`."""
    text, *pieces = markup.split("[")
    spans = []
    for piece in pieces:
        label, mention, rest = piece.replace("]", "|").split("|")
        spans.append(Span(len(text), len(text + mention), label))
        text += mention + rest
    return Document(None, text, spans)


def found(tagger, text):
    return [(text[start:end], label) for start, end, label in tagger(text)]


TINY = [
    marked("Yesterday [pers|Ada Quill] sailed to [loc|Marrowby] with form [code|ZX-12]."),
    marked("Then [pers|Bo Tarn] sailed to [loc|Eldwick] and slept."),
    marked("At noon [pers|Cy Verne] walked to [loc|Marrowby] and ate."),
]


@pytest.fixture(scope="module")
def crf():
    return Crf.trained(TINY, CODES)


def test_a_dictionary_marks_the_longest_names_on_token_borders():
    dictionary = Dictionary({"Eld": "loc", "Eld Bank": "org", "Bank Street": "loc", " ": "none"})
    text = "Eldwick, Eld2, Eld\n Bank Street, Eld\n\nBank"
    assert found(dictionary, text) == [("Eld\n Bank", "org"), ("Eld", "loc")]


def test_a_dictionary_finds_names_in_unspaced_scripts():
    assert found(Dictionary({"青石": "loc"}), "他去青石了") == [("青石", "loc")]


def test_a_dictionary_learns_names_that_are_mostly_marked():
    documents = [
        marked("[loc|Eld], [org|Eld], [org|Eld] and Eld. [loc|Eld Moor] and [loc|Eld\nMoor]."),
        marked("[pers|May] came in May, as in every May."),
    ]
    assert Dictionary.learnt(documents).names == {"Eld": "org", "Eld Moor": "loc"}


@pytest.mark.parametrize(
    ("text", "is_found"),
    [
        ("Marrcwby", True),
        ("Marowby", True),
        ("Marr0wby", True),
        ("Mamcwby", False),
        ("Marrowbys", False),
        ("Tam", False),
        ("ZX12845", False),
    ],
)
def test_a_tolerant_dictionary_accepts_one_slip_in_a_long_word(text, is_found):
    names = {"Marrowby": "loc", "Tarm": "pers", "ZX12345": "code"}
    assert bool(Dictionary(names, tolerant=True)(text)) == is_found
    assert not Dictionary(names)(text)


def test_a_dictionary_with_a_very_long_name_can_be_pickled():
    name = "very " * 3000 + "long"
    assert found(pickle.loads(pickle.dumps(Dictionary({name: "x"}))), name) == [(name, "x")]


def test_a_crf_generalizes_from_three_sentences(crf):
    text = "Then Di Holt sailed to Farwell and ate."
    assert found(crf, text) == [("Di Holt", "pers"), ("Farwell", "loc")]


def test_a_crf_learns_an_unspaced_script_and_any_label():
    label = "B-地 名: \n"
    documents = [marked(f"他去[{label}|{name}]了。") for name in ("青石", "白河", "黑山")]
    assert found(Crf.trained(documents, NO_PATTERNS), "他去红湖了。") == [("红湖", label)]


def test_a_crf_learns_outermost_spans_and_widens_them_to_tokens():
    spans = [(3, 6, "inner"), (3, 10, "outer"), (8, 15, "crossing"), (13, 13, "empty")]
    documents = [Document(None, "At Eld Banks today", spans)] * 3 + [Document(None, "")]
    tagger = Crf.trained(documents, NO_PATTERNS)
    assert found(tagger, "At Eld Banks today") == [("Eld Banks", "outer")]


@pytest.mark.parametrize("documents", [[], [Document(None, "No names.")], [marked("a[x| ]b")]])
def test_training_needs_spans(documents):
    with pytest.raises(AnnonormError, match="no spans"):
        Crf.trained(documents, NO_PATTERNS)


def test_training_reports_progress_and_is_repeatable(crf):
    calls = []
    again = Crf.trained(TINY, CODES, lambda: calls.append(None))
    assert 0 < len(calls) <= ITERATIONS
    assert to_bytes(again, "generic") == to_bytes(crf, "generic")


def test_a_crf_can_be_pickled(crf):
    assert pickle.loads(pickle.dumps(crf))(TINY[0].text) == list(TINY[0].spans)


@given(st.lists(st.sampled_from([*TINY[0].text.split(), *" \n\r\0青\u0301\ud800", "\n \n"])))
def test_spans_are_ordered_trimmed_and_within_paragraphs(crf, pieces):
    text = " ".join(pieces)
    spans = crf(text)
    assert all(one.end <= other.start for one, other in pairwise(spans))
    for mention, _ in found(crf, text):
        assert all(line.strip() for line in mention.split("\n"))
        assert mention == mention.strip()


def test_a_long_text_is_learnt_and_tagged_in_passages():
    sentence = "Then [pers|Bo Tarn] slept" + " " * 500 + "well.\n"
    document = marked(sentence * (3 * PASSAGE_LENGTH // len(sentence)))
    assert Crf.trained([document], NO_PATTERNS)(document.text) == list(document.spans)


def test_passages_are_bounded_where_a_text_has_no_place_to_cut():
    lengths = [len(passage) for _, passage in passages("x" * (PASSAGE_LENGTH + 1))]
    assert lengths == [PASSAGE_LENGTH, 1]


def test_marginals_agree_with_a_sum_over_all_paths():
    random = np.random.default_rng(0)
    potentials, transitions = random.random((4, 3)), random.random((3, 3))
    expected = np.zeros((4, 3))
    for path in product(range(3), repeat=4):
        weight = potentials[range(4), path].prod() * transitions[path[:-1], path[1:]].prod()
        expected[range(4), path] += weight
    assert np.allclose(marginals(potentials, transitions), expected / expected[0].sum())


def test_a_likely_name_is_also_marked_where_it_is_only_possible():
    words = ["Eld", "Eld", "Eld", "Tarn"]
    probabilities = np.array([[1 - p, 0, 0, 0, p] for p in (0.9, 0.1, 0.0, 0.1)])
    assert decoded(words, probabilities, ["loc"]) == [(range(1), "loc"), (range(1, 2), "loc")]


def test_a_change_of_features_needs_a_new_version():
    corpus = list(map(Annotated.of, [*TINY, marked("(In 1999, “Eld”\nmet Eld.)\n\n青石")]))
    knowledge = Knowledge.learnt(corpus, CODES)
    features = [knowledge.features(text, tokens).tolist() for text, tokens, _ in corpus]
    assert (VERSION, sha256(str(features).encode()).hexdigest()[:12]) == (1, "82d424fb0e78")


def test_models_survive_their_files(crf):
    text = "Then Di Holt sailed to Marrcwby with form ZX-7."
    for tagger in (crf, Dictionary.learnt(TINY, tolerant=True)):
        content = to_bytes(tagger, "oldpress")
        model = from_bytes(content, "m")
        assert is_model(content[:32])
        assert model.task == "oldpress"
        assert model.tagger(text) == tagger(text) != []
        assert to_bytes(*model) == content


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda content: b"", "not a model"),
        (lambda content: pickle.dumps([]), "not a model"),
        (lambda content: content[:15], "cut short"),
        (lambda content: content[:-9], "cut short"),
        (lambda content: content.replace(b"pers", b"perz"), "damaged"),
        (lambda content: content.replace(b" %d " % VERSION, b" 99 ", 1), "newer"),
    ],
)
def test_a_damaged_file_is_refused(crf, damage, cause):
    with pytest.raises(AnnonormError, match=f"^my.model .*{cause}"):
        from_bytes(damage(to_bytes(crf, "generic")), "my.model")


@pytest.mark.parametrize("value", [None, 7, [[-1]], [{"label": "x", "pattern": "("}], {"a": 1}])
@pytest.mark.parametrize(
    "key", ["task", "names", "crf", "patterns", "cased", "features", "states", "transitions"]
)
def test_a_file_with_a_right_checksum_is_still_checked(crf, key, value):
    fields = json.loads(to_bytes(crf, "generic").partition(b"\n")[2])
    (fields if key in fields else fields["crf"])[key] = value
    body = json.dumps(fields).encode()
    content = b"annonorm-model %d %s\n%s" % (VERSION, sha256(body).hexdigest().encode(), body)
    with pytest.raises(AnnonormError, match=r"^my\.model is not a valid model"):
        from_bytes(content, "my.model")
