"""A file gives its right spans or is refused, whatever its name and whichever reader gets it."""

import json
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

import normalizer
from normalizer.formats.registry import FORMATS

TEXT = "Ada saw Lyon"
MENTIONS = ["Ada", "Lyon"]
_BIOC_ANNOTATION = (
    '<annotation id="{0}"><infon key="type">pers</infon>'
    '<location offset="{0}" length="{1}"/><text>{2}</text></annotation>'
)
_EVENT = '<Event desc="pers" type="entities" extent="{}"/>'
# The one document in every format that has a single file, under its usual suffix.
FILES = {
    "xml": (".xml", '<?xml version="1.0"?>\n<doc><pers>Ada</pers> saw <loc>Lyon</loc></doc>\n'),
    "tagged": (".txt", "<pers>Ada</pers> saw <loc>Lyon</loc>\n"),
    "conll": (".conll", "Ada\tB-pers\nsaw\tO\nLyon\tB-loc\n"),
    "csv": (".csv", "word,tag\nAda,B-pers\nsaw,O\nLyon,B-loc\n"),
    "conllu": (
        ".conllu",
        "".join(
            f"{number}\t{word}\t_\tX\t_\t_\t0\tdep\t_\tNE={tag}\n"
            for number, word, tag in [(1, "Ada", "B-pers"), (2, "saw", "O"), (3, "Lyon", "B-loc")]
        ),
    ),
    "webanno": (
        ".tsv",
        "#FORMAT=WebAnno TSV 3.3\n#T_SP=webanno.custom.Name|value\n\n\n#Text=Ada saw Lyon\n"
        "1-1\t0-3\tAda\tpers\t\n1-2\t4-7\tsaw\t_\t\n1-3\t8-12\tLyon\tloc\t\n",
    ),
    "jsonl": (".jsonl", json.dumps({"text": TEXT, "label": [[0, 3, "pers"], [8, 12, "loc"]]})),
    "array": (".json", json.dumps([[TEXT, {"entities": [[0, 3, "p"], [8, 12, "l"]]}]], indent=1)),
    "tokens": (".jsonl", json.dumps({"tokens": TEXT.split(), "ner_tags": ["B-p", "O", "B-l"]})),
    "pubtator": (".txt", f"1|t|{TEXT}\n1|a|\n1\t0\t3\tAda\tpers\n1\t8\t12\tLyon\tloc\n"),
    "bioc": (
        ".xml",
        f"<collection><document><id>1</id><passage><offset>0</offset><text>{TEXT}</text>"
        + _BIOC_ANNOTATION.format(0, 3, "Ada")
        + _BIOC_ANNOTATION.format(8, 4, "Lyon")
        + "</passage></document></collection>",
    ),
    "stm": (".stm", "show 1 speaker 0 2 <o> [pers Ada ] saw [loc Lyon ]\n"),
    "ctm": (".ctm", "s 1 0.1 0.2 Ada--pers--1\ns 1 1.0 0.2 saw\ns 1 2.0 0.2 Lyon--loc--2\n"),
    "trs": (
        ".trs",
        '<?xml version="1.0"?><Trans><Turn>{0}Ada{1} saw {0}Lyon{1}</Turn></Trans>'.format(
            _EVENT.format("begin"), _EVENT.format("end")
        ),
    ),
}
SUFFIXES = sorted({"", *(suffix for suffix, _ in FILES.values())})


def mentions_or_refusal(path, **options):
    try:
        documents = normalizer.load(path, **options)
    except normalizer.AnnonormError:
        return None
    return [own.mention(span).strip() for own in documents for span in own.spans]


def is_warned_of(path, **options):
    return "no-entities" in {found.code for found in normalizer.validate(path, **options).findings}


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("kind", FILES)
def test_a_file_under_any_name(write, kind, suffix):
    usual_suffix, content = FILES[kind]
    found = mentions_or_refusal(write(f"a{suffix}", content))
    assert found == MENTIONS or (found is None and suffix != usual_suffix)


# A text file without a partner is, for one who names brat, a document without annotation.
@pytest.mark.parametrize("format", [name for name in FORMATS if name != "brat"])
@pytest.mark.parametrize("kind", FILES)
def test_a_file_in_any_reader(write, kind, format):
    suffix, content = FILES[kind]
    assert mentions_or_refusal(write(f"a{suffix}", content), format=format) in (MENTIONS, None)


names = st.sampled_from(
    "entities spans label labels annotations result ner tags items x value data mentions".split()  # noqa: SIM905
)
edge_names = st.sampled_from(
    [
        ("start", "end"),
        ("begin", "end"),
        ("from", "to"),
        ("start_offset", "end_offset"),
        ("startOffset", "endOffset"),
    ]
)


@st.composite
def json_annotation(draw):
    """Lyon, marked in one of the ways that people make up, under some keys."""
    start, end = draw(edge_names)
    label = draw(st.sampled_from(["label", "type", "tag", "kind"]))
    span = draw(
        st.sampled_from(
            [
                {start: 8, end: 12, label: "loc"},
                {start: 8, end: 12, label: "loc", "text": "Lyon"},
                {"span": [8, 12], label: "loc"},
                {"offset": 8, "length": 4, label: "loc"},
                {"text": "Lyon", label: "loc"},
                {"loc": [[8, 12]]},
                [8, 12, "loc"],
                ["loc", 8, 12],
                ["Lyon", "loc"],
            ]
        )
    )
    value = [span]
    for key in draw(st.lists(names, max_size=2)):
        value = draw(st.sampled_from([{key: value}, [{key: value}]]))
    return {draw(st.sampled_from(["text", "sentence", "content"])): TEXT, draw(names): value}


@given(json_annotation(), st.booleans())
def test_made_up_json_is_read_rightly_or_refused(tmp_path, record, as_array):
    path = tmp_path / "a.json"
    path.write_text(json.dumps([record] if as_array else record))
    assert mentions_or_refusal(path) in (["Lyon"], None)


@st.composite
def standoff_xml(draw):
    """A text, and apart from it an element that points at Lyon."""
    start, end = draw(edge_names)
    root, holder, entity = (draw(names) + str(number) for number in range(3))
    pointer = draw(
        st.sampled_from(
            [
                f'<{entity} {start}="8" {end}="12" type="loc"/>',
                f'<{entity} {start}="8" {end}="12">Lyon</{entity}>',
                f"<{entity}><{start}>8</{start}><{end}>12</{end}><type>loc</type></{entity}>",
            ]
        )
    )
    text = draw(st.sampled_from([f"<text>{TEXT}</text>", f"<{holder}>{escape(TEXT)}</{holder}>"]))
    declaration = draw(st.sampled_from(["", '<?xml version="1.0"?>\n']))
    return f"{declaration}<{root}>\n{text}\n{pointer}\n</{root}>\n"


@given(standoff_xml())
def test_made_up_standoff_xml_is_refused(tmp_path, content):
    path = tmp_path / "a.xml"
    path.write_text(content)
    assert mentions_or_refusal(path) is None


scalars = (
    st.none() | st.booleans() | st.integers(-1, 13) | st.sampled_from([TEXT, "loc", "B-x", ""])
)
any_json = st.recursive(
    scalars,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            names | st.sampled_from(["text", "tokens", "start", "end"]), inner, max_size=4
        )
    ),
    max_leaves=12,
)


@given(st.lists(any_json, min_size=1, max_size=2))
def test_any_json_gives_spans_a_refusal_or_a_warning(tmp_path, records):
    path = tmp_path / "a.jsonl"
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    assert mentions_or_refusal(path) != [] or is_warned_of(path)
