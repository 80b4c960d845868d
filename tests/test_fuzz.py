"""Any input gives a result or a located message: never a traceback, and never a lost byte."""

import contextlib

import pytest
from conftest import SAMPLES, files_in
from hypothesis import given
from hypothesis import strategies as st

import normalizer
from normalizer import AnnonormError

SEEDS = {
    "xml": {
        "a.xml": (
            '<?xml version="1.0"?><!DOCTYPE p [<!ENTITY e '
            '"é">]><p>&e; <a x="1">(b.</a><![CDATA[<]]></p>'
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


@pytest.mark.parametrize("name", SEEDS)
@given(changes=mutations, detect=st.booleans())
def test_readers(tmp_path_factory, name, changes, detect):
    root = tmp_path_factory.mktemp("fuzz")
    clean, folder = root / "clean", root / "in"
    for number, (file, text) in enumerate(reversed(SEEDS[name].items())):
        for side, own in [(clean, []), (folder, changes[number :: len(SEEDS[name])])]:
            (side / file).parent.mkdir(parents=True, exist_ok=True)
            (side / file).write_bytes(mutated(text.encode(), own))
    options = {} if detect else {"format": name.replace("epo", "xml")}
    before = files_in(folder)

    with contextlib.suppress(AnnonormError):
        for finding in normalizer.validate(folder, against=clean, **options).findings:
            assert finding.place.line >= 1 and finding.place.column >= 1
    for job in (
        lambda: normalizer.impact(
            clean, folder, align=True, errors=True, significance=True, **options
        ),
        lambda: normalizer.score(folder, clean, errors=True, **options),
        lambda: normalizer.audit(folder, **options),
        lambda: normalizer.combine(folder, clean, clean, output=root / "merged", **options),
        lambda: normalizer.convert(
            folder, to="conll", output=root / "out", allow_loss=True, **options
        ),
        lambda: normalizer.normalize(folder, rules="none", in_place=True, **options),
    ):
        with contextlib.suppress(AnnonormError):
            job()
    assert files_in(folder) == before
    with contextlib.suppress(AnnonormError):
        if normalizer.normalize(folder, in_place=True, **options).ok:
            assert not normalizer.normalize(folder, **options).changes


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
    text = normalizer.load(path)[0].text
    with contextlib.suppress(AnnonormError):
        normalizer.normalize(path, rules=rule_file, in_place=True)
        assert normalizer.load(path)[0].text.split() == text.split()
        assert not normalizer.normalize(path, rules=rule_file).changes
