"""The promises of docs/architecture.md, on generated documents."""

import re
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from xml.parsers import expat

import pytest
from conftest import SAMPLES, files_in, xml
from hypothesis import given
from hypothesis import strategies as st

import normalizer
from normalizer import Document

WORDS = [
    *" ().,;[]\"«»'é",
    " ",
    " ",
    "\n",
    "Ito",
    "et al",
    "the ",
    "la ",
    "l'",
    " gene",
    "p53",
    "e\u0301",
    "🙂",
]
words = st.sampled_from(WORDS)
markup = st.sampled_from(
    [
        "&amp;",
        "&#41;",
        "&#x2E;",
        "\r\n",
        "<img/>",
        "<!-- <gene> -->",
        "<![CDATA[<).]]>",
        "<?p .?>",
        ">",
    ]
)
content = st.recursive(
    st.lists(words | markup, max_size=6).map("".join),
    lambda inner: st.lists(
        inner
        | st.builds(
            "<{0} a='>'>{1}</{0}>".format, st.sampled_from(["gene", "gene", "loc", "i"]), inner
        ),
        max_size=4,
    ).map("".join),
    max_leaves=8,
)
RULES = {"rules": ["gene", "determiners-fr"]}


def by_expat(data):
    """The text and spans that an independent parser sees."""
    text, spans, stack = [], [], []
    parser = expat.ParserCreate()
    parser.CharacterDataHandler = text.append
    parser.StartElementHandler = lambda *_: stack.append(len("".join(text)))
    parser.EndElementHandler = lambda name: spans.append((stack.pop(), len("".join(text)), name))
    parser.Parse(data, True)
    return "".join(text), sorted(span for span in spans if span[2] in ("gene", "loc"))


@given(content.filter(lambda body: "]]>" not in body.replace(".]]>", "")))
def test_xml_changes_only_in_its_tags_and_only_once(tmp_path, body):
    path = tmp_path / "a.xml"
    path.write_bytes(before := xml(body).encode())
    (document,) = normalizer.load(path)
    assert (document.text, sorted(document.spans)) == by_expat(before)
    errors = {f.code for f in normalizer.validate(path).findings if f.severity == "error"}

    result = normalizer.normalize(path, in_place=True, **RULES)
    after = path.read_bytes()
    tags = re.compile(rb"</?(?:gene|loc)(?: a='>')?>")
    assert tags.sub(b"", after) == tags.sub(b"", before) and tags.findall(after) == tags.findall(
        before
    )
    assert (after != before) == bool(result.changed_entities) == bool(result.changes)
    assert by_expat(after)[0] == document.text
    assert {f.code for f in normalizer.validate(path).findings if f.severity == "error"} <= errors
    assert not normalizer.normalize(path, **RULES).changes or not result.ok


@st.composite
def documents(draw):
    pieces = draw(st.lists(words, min_size=1, max_size=14))
    edges = st.integers(0, len(pieces)).map(lambda count: len("".join(pieces[:count])))
    ranges = draw(st.lists(st.tuples(edges, edges).map(sorted), max_size=4))
    return Document(
        "d", "".join(pieces), [(*own, draw(st.sampled_from(["gene", "loc"]))) for own in ranges]
    )


@pytest.mark.parametrize("format", ["xml", "tagged", "conll", "brat", "jsonl"])
@given(document=documents())
def test_every_format_settles_and_loses_nothing(tmp_path_factory, format, document):
    folder = tmp_path_factory.mktemp("case")
    losses = normalizer.convert(document, to=format, output=folder, allow_loss=True).losses
    before = normalizer.load(folder, format=format)
    lost = sum(losses.values())
    assert sum(len(doc.spans) for doc in before) == len(document.spans) - lost

    saved = files_in(folder)
    assert not normalizer.normalize(
        folder, in_place=True, rules="none", format=format
    ).changed_files
    assert files_in(folder) == saved
    assert normalizer.normalize(folder, in_place=True, format=format, **RULES).ok
    assert not normalizer.normalize(folder, format=format, **RULES).changes
    counts = normalizer.score(before, folder, format=format).systems[0].counts
    assert counts.R == counts.H


@given(st.lists(documents(), min_size=2, max_size=5), st.randoms())
def test_scores_do_not_depend_on_how_documents_are_filed(tmp_path_factory, corpus, chance):
    reference = [Document(str(number), doc.text, doc.spans) for number, doc in enumerate(corpus)]
    run = [
        Document(doc.id, doc.text, chance.sample(doc.spans, len(doc.spans) // 2))
        for doc in reference
    ]
    folder = tmp_path_factory.mktemp("case")
    normalizer.convert(chance.sample(reference, len(reference)), to="brat", output=folder)
    expected, found = (normalizer.impact(side, run, **RULES) for side in (reference, folder))
    assert (found.signature, found.systems[0].after) == (
        expected.signature,
        expected.systems[0].after,
    )


def dask():
    from distributed import Client

    with Client(n_workers=2, processes=False, dashboard_address=None) as client:
        yield client.get_executor()


def pool(kind):
    with kind(2) as executor:
        yield executor


@pytest.mark.parametrize(
    "executors",
    [lambda: pool(ThreadPoolExecutor), lambda: pool(ProcessPoolExecutor), dask],
    ids=["threads", "processes", "dask"],
)
def test_results_do_not_depend_on_batches_or_workers(monkeypatch, executors):
    paths = [SAMPLES / "patent" / name for name in ("reference", "tagger", "patterns")]

    def results(**options):
        return (
            normalizer.score(*paths, significance=True, errors=True, by=["document"], **options),
            [
                (s.after, s.rules[2].ser_change_alone)
                for s in normalizer.impact(*paths, **options).systems
            ],
            normalizer.validate(*paths, against=paths[0], **options),
            normalizer.normalize(*paths, **options),
            normalizer.audit(*paths, **options),
            normalizer.combine(*paths, **options),
        )

    expected = results()
    monkeypatch.setattr("normalizer.model.thresholds.BATCH_BYTES", 1)
    for executor in executors():
        assert results(executor=executor) == expected
