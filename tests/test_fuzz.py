"""Any input gives a result or a located message: never a traceback, and never a lost byte."""

import contextlib
import re

import pytest
from conftest import SAMPLES, files_in, unfolded
from hypothesis import given
from hypothesis import strategies as st

import normalizer
from normalizer import AnnonormError

SEEDS = {
    "xml": {
        "a.xml": (
            '<?xml version="1.0"?><!DOCTYPE p [<!ENTITY e '
            '"é">]><p>&e; <org x="1">(b.</org><![CDATA[<]]></p>'
        )
    },
    "epo": {
        "a.xml": (SAMPLES / "patent-epo/tagger.xml").read_text("utf-8")[39:420]
        + "</p></description></ep-patent-document>"
    },
    "tagged": {"a.txt": '<doc id="1">é <a> <b2>x.</b2> </a> <ENAMEX TYPE="y">z,</ENAMEX></doc>'},
    "conll": {
        "a.tsv": (
            "TOKEN\tNE\tMISC\n# document_id = 1\né\tB-a\tNoSpaceAfter\n,\tI-a\t_\n\n#\tS-b\t_\n"
        )
    },
    "brat": {
        "a.txt": "é Rome, and\nOslo",
        "a.ann": "T1\ta 2 7\tRome,\nT2\ta 8 11;12 16\tand Oslo\nR1\tr A:T1 B:T2\n",
    },
    "pubtator": {"a.txt": "1|t|é Rome,\n1|a|Oslo\n1\t2\t7\tRome,\ta\t9\n1\tCID\tx\ty\n"},
    "jsonl": {
        "a.jsonl": '{"id":1,"text":"é Ro,","label":[[2,5,"a"]]}\n'
        '{"tokens":["x",","],"tags":["B-a","I-a"]}\n'
        '{"text":"x,","tokens":[{"start":0,"end":1}],"spans":[{"start":0,"end":2,"label":"a","text":"x,"}]}'
    },
    "stm": {
        "a.stm": (
            "s 1 x 0 1.5 <o> é [org la sncf , ] [i]\ns 1 x 2 3 ignore_time_segment_in_scoring\n"
        )
    },
    "ctm": {"a.ctm": "s 1 0.1 0.2 é--a--1\ns 1 0.4 0.2 ,--a--1 0.9\n"},
    "trs": {
        "a.trs": '<Trans><Turn><Event desc="a" type="entities" extent="next"/>é x</Turn></Trans>'
    },
    "nerwip": {
        "a/raw.txt": "é Ro,",
        "a/entities.xml": (
            '<entities><entity start="2" end="5" type="a"><string>Ro,</string></entity></entities>'
        ),
    },
}
READ_ONLY = ("ctm", "trs", "nerwip")
scraps = st.sampled_from(
    [bytes([byte]) for byte in b"<>&/\"'[]{};:,.#|-019 \t\r\n\0\xff"]
    + [
        b"",
        b"\xef\xbb\xbf",
        b"<!--",
        b"<a>",
        b"</a>",
        b"&#0;",
        b"B-",
        b"null",
        b"9" * 25,
        b"\xcc\x81",
        b"\\ud800",
    ]
)
mutations = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 12), scraps), max_size=4)


def mutated(data, changes):
    for share, size, scrap in changes:
        at = int(share * len(data))
        data = data[:at] + scrap + data[at + size // 3 :]
    return data


def write_seed(folder, name, changes=()):
    for number, (file, text) in enumerate(reversed(SEEDS[name].items())):
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).write_bytes(mutated(text.encode(), changes[number :: len(SEEDS[name])]))
    return folder


def ink(documents):
    return ["".join(document.text.split()) for document in documents]


def check_sound_corpus(folder, options):
    """What every job owes to files that load."""
    documents = normalizer.load(folder, **options)
    spans = [(document, span) for document in documents for span in document.spans]
    assert all(0 <= span.start <= span.end <= len(document.text) for document, span in spans)
    validated = normalizer.validate(folder, **options)
    assert (validated.documents, validated.entities) == (len(documents), len(spans))
    assert normalizer.audit(folder, **options).entities == len(spans)

    output = folder.with_name("converted")
    converted = normalizer.convert(folder, to="jsonl", output=output, allow_loss=True, **options)
    assert converted.entities == len(spans)
    if documents:
        assert ink(normalizer.load(output)) == ink(documents)

    foreseen = normalizer.normalize(folder, **options)
    assert foreseen.entities == len(spans)
    if validated.format not in READ_ONLY:
        before = files_in(folder)
        assert normalizer.normalize(folder, in_place=True, **options) == foreseen
        assert (files_in(folder) != before) == bool(foreseen.changed_entities)
        assert ink(normalizer.load(folder, **options)) == ink(documents)
        assert not normalizer.normalize(folder, **options).changes
    return foreseen


def check_broken_corpus(folder, error, options):
    """Files that do not load are refused for a located cause, and are never changed."""
    if not error.findings:
        assert str(folder) in error.message or "--" in error.message
        return
    validated = normalizer.validate(folder, **options)
    assert set(error.findings) <= set(unfolded(validated.findings)) and not validated.ok
    assert normalizer.audit(folder, **options).findings
    with pytest.raises(AnnonormError):
        normalizer.score(folder, folder, **options)
    assert not normalizer.normalize(folder, **options).ok
    if validated.files == 1 and validated.format not in READ_ONLY:
        before = files_in(folder)
        normalizer.normalize(folder, in_place=True, **options)
        assert files_in(folder) == before


@pytest.mark.parametrize("name", SEEDS)
def test_the_seeds_are_sound(tmp_path, name):
    result = check_sound_corpus(write_seed(tmp_path / "in", name), {})
    assert result.format == name.replace("epo", "xml") and result.entities
    assert result.changed_entities or name in ("epo", "trs")


@pytest.mark.parametrize("name", SEEDS)
@given(changes=mutations, detect=st.booleans())
def test_readers(tmp_path_factory, name, changes, detect):
    root = tmp_path_factory.mktemp("fuzz")
    clean = write_seed(root / "clean", name)
    folder = write_seed(root / "in", name, changes)
    options = {} if detect else {"format": name.replace("epo", "xml")}
    before = files_in(folder)

    # A changed text may be refused here, but a result must account for every span.
    with contextlib.suppress(AnnonormError):
        for finding in normalizer.validate(folder, against=clean, **options).findings:
            assert finding.place.line >= 1 and finding.place.column >= 1
    with contextlib.suppress(AnnonormError):
        measuring = {"align": True, "errors": True, "significance": True}
        (system,) = normalizer.impact(clean, folder, **measuring, **options).systems
        assert normalizer.validate(clean, **options).entities == system.before.counts.R
    with contextlib.suppress(AnnonormError):
        merged = normalizer.combine(folder, clean, clean, output=root / "merged", **options)
        assert normalizer.validate(root / "merged", **options).entities == merged.entities
    assert files_in(folder) == before

    try:
        normalizer.load(folder, **options)
    except AnnonormError as error:
        check_broken_corpus(folder, error, options)
    else:
        check_sound_corpus(folder, options)


patterns = st.lists(
    st.sampled_from([*"ab.()|*+?^$ ", r"\s", r"\b", r"\w+", "(?<=a)", "(?!b)", r"\K", "é"]),
    min_size=1,
    max_size=4,
).map("".join)
rules = st.fixed_dictionaries(
    {
        "action": st.sampled_from(["trim", "extend", "drop", "report"]),
        "edge": st.sampled_from(["start", "end"]),
        "pattern": patterns,
    },
    optional={"when": patterns, "unless": patterns, "followed_by": patterns},
)


@given(st.lists(rules, min_size=1, max_size=3))
def test_the_rule_engine(tmp_path, drawn):
    tables = (
        f"[[rule]]\nid='r{n}'\nwhy='x'\n" + "".join(f"{k}='{v}'\n" for k, v in rule.items())
        for n, rule in enumerate(drawn)
    )
    rule_file, path = tmp_path / "r.toml", tmp_path / "a.txt"
    rule_file.write_text("version = 1\n" + "".join(tables), "utf-8")
    path.write_text("a <x>b e\u0301a</x>b (<x>a <y>b.</y></x>) é", "utf-8")
    before = path.read_bytes()
    (document,) = normalizer.load(path)
    try:
        result = normalizer.normalize(path, rules=rule_file, in_place=True)
    except AnnonormError as error:
        assert re.search(
            "no regular expression|cannot move|undo each other|do not settle", error.message
        )
        assert path.read_bytes() == before
        return
    (after,) = normalizer.load(path)
    assert after.text.split() == document.text.split()
    dropped = sum(not change.after.label for change in result.changes)
    assert len(after.spans) == len(document.spans) - dropped
    assert (path.read_bytes() != before) == bool(result.changed_entities)
    assert not normalizer.normalize(path, rules=rule_file).changes
