"""The shared small inputs, each of which stands for a kind of fault, and their right results."""

import re
import shutil

import pytest
from conftest import files_in

import normalizer

pytestmark = pytest.mark.one_size


@pytest.fixture(autouse=True)
def cases(shared, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(shared / "cases/inputs", tmp_path / "cases"))


def entities(path, **options):
    documents = normalizer.load(path, **options)
    return [f"{span.label} {own.mention(span).strip()}" for own in documents for span in own.spans]


def words(path):
    return " ".join(" ".join(document.text for document in normalizer.load(path)).split())


def said(outcome):
    return " ".join((outcome.out + outcome.err).split())


@pytest.mark.parametrize(
    ("arguments", "counts"),
    [
        ("bioc/ref.xml bioc/run.xml", {"D": 1, "I": 1}),
        ("webanno/ref.tsv webanno/run.tsv", {"C": 2, "D": 1}),
        ("conllu/ref.conllu conllu/run.conllu", {"C": 1, "D": 1}),
        ("columns/short-row.tsv columns/short-row.tsv", {"C": 1}),
        ("columns/boundary-row.conll", {"C": 2}),
        ("offsets/code-points.jsonl offsets/utf16.jsonl --offsets utf16", {"C": 2}),
        ("tei/edition.xml tei/tagger.txt", {"C": 1}),
        ("speech/channels/ref.stm speech/channels/run.ctm --align", {"C": 2}),
        ("speech/alternatives/ref.stm speech/alternatives/run.ctm --align", {"C": 1}),
        ("standoff/entities-in-a2/ref standoff/entities-in-a2/run", {"D": 2}),
        ("standoff/discontinuous/ref standoff/discontinuous/run", {"C": 1, "F": 1}),
        ("writing/same-stem writing/same-stem", {"C": 3}),
    ],
)
def test_counts(annonorm, arguments, counts):
    assert annonorm.counts(*arguments.split()) == counts


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("conllu/misc.conll", ["PER Anna Lee"]),
        ("columns/comma.csv", ["LOC Paris"]),
        ("columns/semicolon.conll", ["LOC Paris"]),
        ("columns/quoted.tsv", ["LOC Paris"]),
        ("columns/comments.tsv", ["LC 부 산"]),
        ("json/doccano-annotations.jsonl", ["3 Anna"]),
        ("json/doccano-data.jsonl", ["PER Anna"]),
        ("json/label-studio.json", ["PER Ada"]),
        ("json/label-studio-min.jsonl", ["LOC Porto"]),
        ("json/label-studio-emoji.json", ["LOC Porto"]),
        ("json/spacy-doc.jsonl", ["PER Ada", "LOC Lyon"]),
        ("json/spacy-training.json", ["PER Ada"]),
        ("json/spacy-wrapped.json", ["PER Lina", "LOC Kiel"]),
        ("json/pipeline.jsonl", ["LOC Sevilla", "PER Marta Gil"]),
        ("json/gliner.jsonl", ["person Mira", "company Blue Fern"]),
        ("json/token-offsets.jsonl", ["person Mira", "company Blue Fern"]),
        ("json/langextract.jsonl", ["PER 林小雨", "LOC 杭州"]),
        ("json/prodigy-no-span.jsonl", []),
        ("json/prodigy-record-answer.jsonl", ["LOC Rome"]),
        ("json/prodigy-span-answer.jsonl", ["PER Anna"]),
        ("offsets/bytes.pubtator", ["Gene ABC1", "Gene ABC1"]),
        ("xml/defaults.xml", ["PER Anna", "LOC Lyon"]),
        ("standoff/nerwip", ["PERSON Anna"]),
    ],
)
def test_entities(path, expected):
    assert entities(path) == expected


@pytest.mark.parametrize(
    ("arguments", "codes"),
    [
        ("bioc/mismatch.json", ["mention-mismatch"]),
        ("columns/short-row.tsv", ["short-row"]),
        ("json/label-studio-emoji.json", []),
        ("offsets/bytes.pubtator", ["miscounted-offsets"]),
        ("offsets/crlf.jsonl", ["doubtful-offsets"]),
        ("offsets/utf16.jsonl", ["doubtful-offsets"]),
        ("unknown/cas.xmi", ["unknown-format"]),
        ("unknown/llm.jsonl", ["unknown-format"]),
        ("unknown/nested-labels.jsonl", ["unknown-format"]),
        ("unknown/other-vocabulary.xml", ["unknown-format"]),
        ("unknown/a.v4_gold_conll", ["unknown-format"]),
        ("unknown/one.parquet", ["unknown-format"]),
        ("unknown/sheet.csv", ["unknown-format"]),
        ("patents/week.xml --ignore schema-missing", []),
        ("xml/dtd/entity.xml xml/dtd/space.xml xml/dtd/subset.xml --schema xml/dtd/d.dtd", []),
        ("xml/dtd/standalone.xml", []),
        ("xml/xsd/a.xml --schema xml/xsd/schemas", []),
        ("xml/misdeclared.xml", ["misdecoded-text"]),
        ("xml/empty-file/run --against xml/empty-file/test", ["empty-file"]),
    ],
)
def test_findings(annonorm, arguments, codes):
    assert [code for code, _, _ in annonorm.findings(*arguments.split())] == codes


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("validate columns/utf16-no-bom.conll", 1, "--encoding"),
        ("validate json/numbered-ner.jsonl", 1, "--tag-names"),
        ("validate json/cuts-token.jsonl", 0, "mid-token"),
        ("validate xml/title.xml", 0, "cell"),
        ("score columns/shifted-ref.conll columns/shifted-run.conll", 0, "note:"),
        ("score xml/labels-ref.xml xml/labels-run.xml", 0, "foo"),
        ("convert columns/layers-germeval.tsv --to jsonl -o out", 2, "--allow-loss"),
        ("convert columns/layers-hipe.tsv --to jsonl -o out", 2, "--allow-loss"),
        ("convert writing/bystander/a.conll --to brat -o writing/bystander", 2, "in the way"),
        ("convert json/bom-in-text.jsonl --to brat -o out", 2, "byte order mark"),
    ],
)
def test_messages(annonorm, arguments, status, message):
    outcome = annonorm(*arguments.split())
    assert outcome.status == status and message in said(outcome)


@pytest.mark.parametrize(
    ("path", "pattern"),
    [
        ("conllu/plus.conllup", "(du|de le) Mans"),
        ("conllu/range.conll", "Anna va (au|à le) Havre"),
        ("patents/headings.xml", r"It ends here\. Prior Art See EP 1 Summary Text"),
        ("xml/blocks.xml", "Jean Dupont one Rome Title Body"),
        ("speech/sync.trs", "à Paris hier"),
        (
            "tei/choice.xml",
            r"To (Wm|William) Hay in Edinburgh and Leith\. Ada (His cousin )?came\..*",
        ),
    ],
)
def test_converted_words(path, pattern):
    normalizer.convert(path, to="jsonl", output="out.jsonl", allow_loss=True)
    assert re.fullmatch(pattern, words("out.jsonl"))


@pytest.mark.parametrize(
    "arguments",
    [
        "tei/note-and-del.xml",
        "patents/claims.xml",
        "xml/misdeclared.xml",
        "offsets/crlf.jsonl",
        "json/label-studio-emoji.json",
        "unknown",
        "standoff/links/a.ann --rules standoff/links/drop.toml",
    ],
)
def test_normalize_leaves_these(annonorm, tmp_path, arguments):
    before = files_in(tmp_path)
    assert annonorm("normalize", *arguments.split(), "--in-place").status < 2
    assert files_in(tmp_path) == before


def test_options_that_settle_a_reading():
    assert entities("json/numbered-ner.jsonl", tag_names=["O", "B-PER"]) == ["PER Anna"]
    assert entities("offsets/crlf.jsonl", offsets="lf") == [
        "ORG Blue Fern Hotels",
        "ORG Acme Travel",
    ]
    assert entities("xml/title.xml", labels=["title"]) == ["title Hamlet"]
    assert entities("columns/layers-germeval.tsv", column="3,4") == ["ORG Uni Bonn", "LOC Bonn"]


def test_rows_pair_by_alignment_and_alternatives_are_no_word_errors():
    assert (
        normalizer.score("columns/shifted-ref.conll", "columns/shifted-run.conll").systems[0].ser
        == 0
    )
    sides = (f"speech/alternatives/{name}" for name in ("ref.stm", "run.ctm"))
    noise = normalizer.score(*sides, align=True).systems[0].noise
    assert noise is None or noise.word_errors == 0


def test_a_file_reads_the_same_among_others():
    alone = normalizer.load("columns/neighbours/a.tsv")[0]
    assert normalizer.load("columns/neighbours")[0] == alone


def test_a_weekly_file_is_several_documents():
    assert [len(document.spans) for document in normalizer.load("patents/week.xml")] == [1, 1]


def test_a_span_is_located_at_its_own_entry(tmp_path):
    finding = normalizer.validate("json/which-span.jsonl").findings[0]
    line = (tmp_path / "cases/json/which-span.jsonl").read_text()
    assert re.match(r"\[\d+, \d+, ", line[finding.place.column - 1 :])


def test_what_all_systems_agree_on_is_kept(tmp_path):
    normalizer.combine("standoff/agreed/a", "standoff/agreed/b", output="merged")
    assert files_in(tmp_path / "cases/merged") == files_in(tmp_path / "cases/standoff/agreed/a")


def test_a_test_text_holds_no_answer(tmp_path):
    normalizer.convert("patents/reference-list.xml", to="xml", strip=True, output="text.xml")
    assert not re.search(
        "patcit|nplcit|crossref|1234567", (tmp_path / "cases/text.xml").read_text()
    )


@pytest.mark.parametrize(
    ("name", "options", "after"),
    [
        ("negated-anchor.txt", {"rules": "rules/negated-anchor.toml"}, "Anna|Europe|Écosse"),
        ("next-paragraph.xml", {}, "London"),
        ("next-sentence.conll", {}, "London"),
        ("other-scripts.jsonl", {}, "大阪|京都|山田|青空会|緑の会|تونس|पटना"),
        (
            "head-nouns.txt",
            {"task": "gene"},
            "BRCA1|insulin|insulin|alpha(A)|tumor suppressor gene|SinR",
        ),
    ],
)
def test_rules_give_these_mentions(name, options, after):
    normalizer.normalize(f"rules/{name}", output=name, **options)
    assert "|".join(own.partition(" ")[2] for own in entities(name)) == after


def test_rules_leave_strays_and_refuse_what_they_cannot_measure(annonorm):
    assert not normalizer.normalize("rules/stray-bracket.xml").changes
    outcome = annonorm(
        "normalize", "rules/keep-out.txt", "--diff", "--rules", "rules/keep-out.toml"
    )
    assert outcome.status == 2 and "Write a lookbehind" in said(outcome)
