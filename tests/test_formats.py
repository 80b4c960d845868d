import unicodedata

import pytest
from conftest import SAMPLES

import normalizer


def mentions(path, **options):
    documents = normalizer.load(path, **options)
    return [(doc.mention(span), span.label) for doc in documents for span in doc.spans]


def rows(tokens, tags, separator=" "):
    return "".join(
        f"{a}{separator}{b}\n" for a, b in zip(tokens.split(), tags.split(), strict=True)
    )


def test_tagged_text(write, normalized):
    text = (
        "AT&T <laugh> 1 < 2 <pers.ind> <name.first> Jean "
        "</name.first> Dupont </pers.ind> a <b and c> d"
    )
    assert mentions(write("a.xml", text)) == [("Jean Dupont", "pers.ind"), ("Jean", "name.first")]
    muc = '<DOC><P>In <ENAMEX TYPE="LOCATION">Oslo,</ENAMEX> <TIMEX TYPE=DATE>May</TIMEX></DOC>'
    assert mentions(write("a.sgm", muc)) == [("Oslo,", "LOCATION"), ("May", "DATE")]
    padded = "à <org> la Banque </org> et <loc> l'Italie </loc>\n"
    assert (
        normalized("b.txt", padded, "--task", "oldpress")
        == "à la <org> Banque </org> et l'<loc>Italie</loc>\n"
    )


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("B-a I-a I-a B-a O", "O B-a I-a B-a O"),
        ("I-a I-a I-a B-a O", "O I-a I-a B-a O"),
        ("I-a I-a I-a I-b O", "O I-a I-a I-b O"),
        ("B-a I-a E-a S-a O", "O B-a E-a S-a O"),
        ("B-a L-a U-b U-a O", "O U-a U-b U-a O"),
        ("org org org loc O", "O org org loc O"),
    ],
)
def test_each_scheme_is_written_back_as_itself(normalized, before, after):
    tokens = "la Banque Rhône Lyon ici"
    assert normalized("a.conll", rows(tokens, before), "--task", "oldpress") == rows(tokens, after)


def test_tokens_and_neighbours_hold_boundaries_back(annonorm, write):
    for tokens, tags, reason in [
        ("Genève, x", "B-a O", "token"),
        ("A ( b ) C", "I-a I-a I-a O I-a", "another"),
    ]:
        result = annonorm.json("normalize", write("a.conll", rows(tokens, tags)), "--check")
        assert result["changed_entities"] == 0 and reason in result["findings"][0]["message"]


def test_faults_of_column_files(annonorm, write):
    path = write("a.conll", rows("a b c d e", "B-X O I-X I-X O"))
    assert annonorm.findings(path) == [("tag-sequence", 3, 3)]
    assert (
        annonorm.counts(path, path) == {"C": 2}
        and "2 × tag-sequence" in annonorm("score", path, path).err
    )
    assert annonorm.counts(*[write("b.conll", rows("a b", "S-PER S-PER"))] * 2) == {"C": 2}
    path = write("c.conll", "a O\nb B-X\nc\nd 0\ne O\n")
    assert annonorm.findings(path) == [("ragged-row", 3, 1), ("bad-tag", 4, 3)]
    assert annonorm("score", path, path).status == 2


def test_columns_markers_and_conllevals_input(annonorm, write):
    text = (
        "-DOCSTART- -X- O O\n\nAna NNP B-PER B-PER\n# SYM "
        "O B-X\n\n-DOCSTART- -X- O O\n\nRome NNP B-LOC O\n"
    )
    path = write("a.txt", text)
    assert [doc.text for doc in normalizer.load(path)] == ["Ana #\n", "Rome\n"]
    assert mentions(path, column=3) == [("Ana", "PER"), ("Rome", "LOC")]
    assert annonorm.counts(path) == {"C": 1, "I": 1, "D": 1}
    assert "no tag column '9'" in annonorm("validate", path, "--column", 9).err


HIPE = """TOKEN\tNE-COARSE-LIT\tNE-FINE-LIT\tMISC
# hipe2022:document_id = one
l\tB-loc\tO\tNoSpaceAfter
'\tI-loc\tO\tNoSpaceAfter
Italie\tI-loc\tB-loc.adm\t_
#\tO\tO\t_
New York\tB-loc\tO\tEndOfSentence

# hipe2022:document_id = two
Rome\tB-loc\tO\t_
"""


def test_hipe(annonorm, write, normalized):
    path = write("a.tsv", HIPE)
    assert [(d.id, d.text) for d in normalizer.load(path)] == [
        ("one", "l'Italie # New York\n"),
        ("two", "Rome\n"),
    ]
    assert mentions(path, column="NE-FINE-LIT") == [("Italie", "loc.adm")]
    lost = "".join(line for line in HIPE.splitlines(True) if line.strip() and "hipe" not in line)
    run = write("run.tsv", lost.replace("Rome\tB", "Rome\tI"))
    assert annonorm.counts(path, run) == {"C": 3}
    assert "markers that are lost" in annonorm("score", path, run).err
    after = (
        HIPE.replace("l\tB-loc", "l\tO").replace("'\tI-loc", "'\tO").replace("e\tI-loc", "e\tB-loc")
    )
    assert normalized("a.tsv", HIPE, "--task", "oldpress") == after


def test_a_tenth_of_the_tokens_may_differ(annonorm, write):
    tags = "B-a " + "O " * 19
    reference = write("r.conll", rows("w " * 20, tags))
    outcome = annonorm("score", reference, write("h.conll", rows("w " * 18 + "x y", tags, "\t")))
    assert outcome.status == 0 and "differ from the reference's: 2" in outcome.err
    assert (
        annonorm("score", reference, write("h.conll", rows("w " * 17 + "x y z", tags))).status == 2
    )


def test_brat_keeps_all_but_the_moved_span(annonorm, write, normalized):
    write("a.txt", "é Rome, North and South Pole, New\nDelhi, moved")
    lines = [
        "T1\tloc 2 7\tRome,",
        "T2\tloc 8 13;24 29\tNorth Pole,",
        "T3\tloc 30 33;34 40\tNew Delhi,",
        "T4\tMove 41 46\tmoved",
        "E1\tMove:T4 To:T1",
        "#1\tAnnotatorNotes T1\tcheck",
    ]
    before = "\r\n".join(lines)
    after = before.replace("2 7\tRome,", "2 6\tRome").replace("40\tNew Delhi,", "39\tNew Delhi")
    assert normalized("a.ann", before) == after
    path = write("a.ann", after)
    assert [text for text, _ in mentions(path)] == ["Rome", "North and South Pole,", "New\nDelhi"]
    drop = write("r.toml", "version = 1\n[[rule]]\nid = 'all'\nwhy = 'x'\naction = 'drop'")
    assert normalized("a.ann", after, "--rules", drop).split("\r\n") == [
        after.split("\r\n")[0],
        *lines[3:],
    ]


def test_pubtator(normalized):
    before = (
        "1|t|Título.\n1|a|The p53 gene binds.\n1\t12\t20\tp53 gene\tGene\t7157\n1\tCID\tD1\tD2\n\n"
    )
    assert normalized("a.txt", before, "--rules", "gene") == before.replace(
        "20\tp53 gene", "15\tp53"
    )


@pytest.mark.parametrize(
    ("before", "old", "new"),
    [
        ('{"text":"\\u00e9 Rome, x", "label":[[2, 7,"a"]],"n":1.50}', "7", "6"),
        (
            (
                '{"text":"é Rome, '
                'x","entities":[{"id":4,"start_offset":2,"end_offset":7,"label":"a"}]}'
            ),
            "7",
            "6",
        ),
        ('{"tokens":["Rome",",","x"],"ner_tags":["B-a","I-a","O"]}', "I-a", "O"),
        ('{"tokens":["Rome",",","x"],"ner_tags":[1,2,0]}', "2", "0"),
        ('{"text":"Rome, x","label":[[0.0,5.0,"a"]]}', "5.0", "4"),
        (
            '{"text":"Ro,","tokens":[{"start":0,"end":2},{"start":2,"end":3}],'
            '"spans":[{"start":0,"label":"a","end":3,"token_end":1,"text":"Ro,"}]}',
            '3,"token_end":1,"text":"Ro,"',
            '2,"token_end":0,"text":"Ro"',
        ),
    ],
)
def test_json_lines(normalized, before, old, new):
    assert normalized("a.jsonl", before, "--tag-names", "O,B-a,I-a") == before.replace(old, new)


@pytest.mark.parametrize(
    ("record", "words"),
    [
        ('{"text": "x", "label": [[0, "1", "a"]]}', "'label' must be of type integer"),
        ('{"text": "x", "spans": [{"start": 0, "label": "a"}]}', "unknown layout"),
        ('{"tokens": ["x"], "ner_tags": [1]}', "--tag-names"),
        ('{"tokens": ["x"], "ner_tags": []}', "1 tokens but 0 tags"),
        ('{"text": "x",}', "not JSON"),
    ],
)
def test_faulty_records(annonorm, write, record, words):
    (finding,) = annonorm.json("validate", write("a.jsonl", f'{{"text": ""}}\n{record}'))[
        "findings"
    ]
    assert finding["line"] == 2 and words in finding["message"]


def test_nerwip(annonorm, write):
    write("wiki/Ana/raw.txt", "Ana was born.")
    write("wiki/Ana/properties.xml", "<properties><category>ART</category></properties>")
    entity = (
        '<entities><entity start="0" end="3" type="PERSON"><string>Ana</string></entity></entities>'
    )
    folder = write("wiki/Ana/entities.xml", entity).parent.parent
    run = write("run/Ana.txt", "<PERSON>Ana</PERSON> was born.").parent
    assert (
        annonorm.json("score", folder, run, "--by", "category")["systems"][0]["by_category"]["ART"][
            "ser"
        ]
        == 0
    )
    assert "only read" in annonorm("normalize", folder, "--in-place").err


def test_speech_formats(annonorm, normalized):
    reference, ctm, trs = (
        SAMPLES / "ester2" / n for n in ("reference.stm", "tagger.ctm", "grammar.trs")
    )
    assert mentions(reference)[:3] == [
        ("sept heures", "time.hour"),
        ("paris", "loc.admi"),
        ("ministre des transports", "fonct.pol"),
    ]
    assert annonorm.counts(reference, ctm) == {"C": 9, "F": 1, "T": 1}
    assert annonorm.counts(reference, trs) == {"C": 5, "F": 4, "D": 2}
    line = "s 1 x 0 1 <o> {} [rire] [org l'état ] [bruit de fond]\n"
    assert normalized("a.stm", line.format("[org la sncf ]")) == line.format("la [org sncf ]")


def test_encodings(annonorm, write):
    path = write("a.txt", "x\nà <loc>Genève</loc>", "latin-1")
    assert annonorm.findings(path) == [("undecodable", 2, 1)]
    assert "--encoding" in annonorm("score", path, path).err
    assert mentions(path, encoding="latin-1") == [("Genève", "loc")]


HABITS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "bom": lambda text: "\ufeff" + text,
    "no final newline": str.rstrip,
    "blank lines": lambda text: f"\n\n{text}\n\n",
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
}


@pytest.mark.parametrize("habit", HABITS)
@pytest.mark.parametrize(
    "name",
    [
        "oldpress/tagger.txt",
        "gene/tagger.xml",
        "ester2/reference.stm",
        "ester2/tagger.ctm",
        "a.tsv",
    ],
)
def test_files_as_people_save_them(annonorm, write, name, habit):
    clean = write(name, HIPE if name == "a.tsv" else (SAMPLES / name).read_bytes())
    saved = write(f"mes données/É {clean.name.upper()}", HABITS[habit](clean.read_text("utf-8")))
    expected, found = (
        annonorm.json("impact", path, clean, "--apply", "reference") for path in (clean, saved)
    )
    assert found["signature"] == expected["signature"]
    assert found["systems"][0]["after"] == expected["systems"][0]["after"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Yes I know <pers>John</pers>\nNo I saw <loc>Rome</loc>\n", ["John", "Rome"]),
        ("Hepatitis B is no U-boat", []),
        ("0\tRome\tB-LOC\n1\tis\tO\n", ["Rome"]),
        ("1\tRome\tB-LOC\tO\n\n1\tFC\tB-ORG\tO\n2\tBern\tI-ORG\tB-LOC\n", ["Rome", "FC Bern"]),
        ("O\twho\nB-ACTOR\tbruce\nI-ACTOR\twillis\n", ["bruce willis"]),
        ("Ana NNP B-PER B-NP\nran VBD O B-VP\nfar RB O O\n", ["Ana"]),
        ("in O\n#Paris LOC\nto O\n", ["#Paris"]),
    ],
)
def test_layouts_are_recognised(write, text, expected):
    assert [mention for mention, _ in mentions(write("a.txt", text))] == expected


def test_a_label_map_is_never_written(normalized):
    before = rows("Rome , et Oslo", "B-LOC I-LOC O B-LOC")
    assert normalized("a.conll", before, "--map", "LOC=place") == before.replace("I-LOC", "O")


def test_annotation_under_another_key(annonorm, write, normalized):
    line = '{"tokens":["Rome",","],"ner_tags":["B-a","O"],"predicted":["B-a","I-a"]}'
    path = write("a.jsonl", line)
    assert annonorm.counts(path, path, "--hypothesis-column", "predicted") == {"F": 1}
    assert normalized("a.jsonl", line, "--column", "predicted") == line.replace("I-a", "O")
    stray = write("b.jsonl", line.replace("ner_tags", "gold"))
    assert "--column gold" in annonorm("score", stray, stray).err


def test_brat_ids_are_checked(annonorm, write):
    write("a.txt", "x y")
    path = write("a.ann", "T1\ta 0 1\tx\nT1\ta 2 3\ty\nR1\tr Arg1:T1 Arg2:T9\n")
    assert annonorm.findings(path) == [("broken-link", 2, 1), ("broken-link", 3, 1)]


@pytest.mark.parametrize(
    ("declared", "saved", "codes"),
    [
        ("UTF-16", "utf-8", ["undecodable"]),
        ("idna", "utf-8", ["undecodable"]),
        ("UTF-16", "utf-16-be", []),
    ],
)
def test_the_declared_encoding_must_be_true(annonorm, write, declared, saved, codes):
    path = write("a.xml", f'<?xml version="1.0" encoding="{declared}"?><p><a>é</a></p>', saved)
    result = annonorm.json("validate", path)
    assert ([f["code"] for f in result["findings"]], result["entities"]) == (
        codes,
        0 if codes else 1,
    )
