"""CoNLL-U, tables from spreadsheets, and the odd rows of column files."""

import csv
import io
import random

import pytest

import normalizer
from normalizer.formats.columns.conll import FORMAT
from normalizer.formats.head import Head


def read(path, **options):
    """Each document's text, with the mention and label of each of its spans."""
    return [
        (doc.text, [(doc.text[span.start : span.end], span.label) for span in doc.spans])
        for doc in normalizer.load(path, **options)
    ]


def conllu(*rows):
    """Rows with ten columns, each given as its id, its form and its MISC."""
    line = "{}\t{}\t_\tX\t_\t_\t_\t_\t_\t{}\n"
    return "".join(line.format(*row.split()) for row in rows) + "\n"


@pytest.mark.parametrize("key", ["name", "NE", "ner", "Tag"])
@pytest.mark.parametrize("name", ["a.conllu", "a.txt"])
def test_conllu_has_its_tags_under_a_key(write, name, key):
    content = "# newdoc id = d1\n# text = O\n" + conllu(
        "1 E-mail Translit=E-mail",
        "2-3 du SpaceAfter=No",
        f"2 de {key}=B-LOC",
        f"3 le Gloss=the|{key}=I-LOC",
        f"3.1 est {key}=O",
        "4 ! CorrectSpaceAfter=No",
        "5 # _",
    )
    path = write(name, content)
    assert read(path) == [("E-mail de le! #\n", [("de le", "LOC")])]
    assert normalizer.load(path)[0].id == "d1"


def test_a_key_is_found_however_late_and_can_be_chosen(write):
    path = write("a.conllu", conllu("1 x _") * 500 + conllu("1 Rome NE=B-LOC|Fine=B-city"))
    assert read(path)[0][1] == [("Rome", "LOC")]
    assert read(path, column="Fine")[0][1] == [("Rome", "city")]


def test_a_range_that_alone_is_tagged_stands_for_its_words(write):
    content = conllu("1 Banque ner=B-ORG", "2-3 du ner=E-ORG", "2 de _", "3 le _", "4 x ner=O")
    assert read(write("a.conllu", content)) == [("Banque du x\n", [("Banque du", "ORG")])]


def test_conllu_plus_names_its_columns(write):
    content = (
        "# global.columns = ID FORM UPOS CONLL:NER\n"
        "1-2\tau\t_\t_\n1\tà\tADP\t*\n2\tle\tDET\t*\n3\tNew York\tPROPN\tB-LOC\n"
    )
    assert read(write("a.conllup", content)) == [("à le New York\n", [("New York", "LOC")])]


def test_numbered_rows_may_have_ranges(write):
    content = "1\tva\tO\n2-3\tau\t_\n2\tà\tO\n3\tle\tO\n4\tHavre\tB-LOC\n"
    assert read(write("a.conll", content)) == [("va à le Havre\n", [("Havre", "LOC")])]


@pytest.mark.parametrize(
    ("last", "comma", "trimmed"),
    [
        ("NE=O", "NE=I-a|X=1", "NE=O|X=1"),
        ("_", "X=1|NE=I-a", "X=1"),
        ("_", "NE=I-a", "_"),
    ],
)
def test_only_the_key_of_the_tags_is_rewritten(normalized, last, comma, trimmed):
    before = conllu("1 Rome NE=B-a", f"2 , {comma}", f"3 x {last}")
    assert normalized("a.conllu", before) == conllu(
        "1 Rome NE=B-a", f"2 , {trimmed}", f"3 x {last}"
    )


def test_a_key_is_added_where_an_entity_grows(normalized):
    rows = ["1 A NE=B-a", "2 ( NE=I-a", "3 b NE=I-a"]
    assert normalized("a.conllu", conllu(*rows, "4 ) X=1")) == conllu(*rows, "4 ) X=1|NE=I-a")


def test_conllu_without_entities_is_test_text(write):
    content = conllu("1 Rome SpaceAfter=No", "2 ! _")
    assert read(write("a.conllu", content)) == [("Rome!\n", [])]


def test_norne(corpora):
    assert sum(len(doc.spans) for doc in normalizer.load(corpora / "norne")) == 1688


OFFSETS = "doc,start,end,label\na,0,3,PER\n"
CONLL_2012 = "#begin document (x); part 000\nx 0 0 Ada NNP (TOP* - - - - (PERSON) -\n"
UNREAD = {
    "corefud": conllu("1 x _") * 500 + conllu("1 Ada Entity=(e1-person", "2 Lee Entity=e1)"),
    "nametag": conllu("1 Ada NE=PER_1", "2 x _"),
    "parseme": "# global.columns = ID FORM PARSEME:MWE\n1\tgive\t1:VPC\n2\tup\t1\n3\t.\t*\n",
    "brackets": "Ada\t(PER*\nLee\t*)\nleft\t*\n",
    "stacked": "Bank\tB-ORG\nRome\tI-ORG|B-LOC\n",
    "parts of speech": "Ada\tNNP\nleft\tVBD\n",
    "offsets": OFFSETS,
    "offsets without header": "a\t0\t3\tPER\n",
    "conll-2012": CONLL_2012,
}


@pytest.mark.parametrize("kind", UNREAD)
def test_other_notations_are_refused(annonorm, write, kind):
    found = annonorm.findings(write("a.conll", UNREAD[kind]), "--from", "conll")
    assert [code for code, _, _ in found] == ["unknown-format"]


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".conll", None])
@pytest.mark.parametrize(
    "content", [OFFSETS, OFFSETS.replace(",", "\t").replace("PER", "B-PER"), CONLL_2012]
)
def test_tables_of_other_kinds_are_not_recognised(suffix, content):
    assert not FORMAT.recognises(Head(suffix, content))


def test_a_suffix_alone_shows_only_bare_tokens():
    assert FORMAT.recognises(Head(".conll", "Ada\nleft\n"))
    assert not FORMAT.recognises(Head(".conll", "Ada left.\nShe went to Rome.\nBye\n"))
    assert not FORMAT.recognises(Head(".csv", "id,date\n1,May\n2,June\n"))
    assert not FORMAT.recognises(Head(".csv", "text,label\nA fine film,pos\nA bad one,neg\n"))


TOKENS = ["Rome", ",", ";", '"', 'a"b', "New York", "#x", "-", "é", "1,5"]


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC])
@pytest.mark.parametrize("shape", ["bare", "header", "index", "kaggle", "sentence ids"])
def test_tables_as_the_csv_module_writes_them(write, separator, quoting, shape):
    chance = random.Random(shape)
    sentences = [["In", *chance.sample(TOKENS, len(TOKENS))] for _ in range(3)]
    header = {
        "bare": [],
        "header": ["token", "label"],
        "index": ["", "words", "ner_tags"],
        "kaggle": ["Sentence #", "Word", "Tag"],
        "sentence ids": ["sentence_id", "words", "labels"],
    }[shape]
    table = [header] if header else []
    for number, sentence in enumerate(sentences):
        for place, token in enumerate(sentence):
            first = {
                "index": [len(table) - 1],
                "kaggle": ["" if place else f"Sentence: {number}"],
                "sentence ids": [number],
            }.get(shape, [])
            table.append([*first, token, "B-LOC" if token == "New York" else "O"])
        if shape in ("bare", "header", "index"):
            table.append([len(table) - 1, "", ""] if shape == "index" else ["", ""])
    content = io.StringIO()
    csv.writer(content, delimiter=separator, quoting=quoting).writerows(table)

    text = "".join(" ".join(sentence) + "\n" for sentence in sentences)
    assert read(write("a.csv", content.getvalue())) == [(text, [("New York", "LOC")] * 3)]


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ('"word","tag"\n"1","In","O"\n"2","Rome","B-LOC"\n', "In Rome\n"),
        (",0,1\n0,In,O\n1,Rome,B-LOC\n", "In Rome\n"),
        ("1,In,O\n1,Rome,B-LOC\n2,Yes,O\n", "In Rome\nYes\n"),
        ("In, O\nRome, B-LOC\n", "In Rome\n"),
        ("In,O\n,,O\nRome,B-LOC\n", "In , Rome\n"),
        ("Tag;Word\nO;In\nB-LOC;Rome\n", "In Rome\n"),
        ("token,start,end,tag\nIn,0,2,O\nRome,3,7,B-LOC\n", "In Rome\n"),
        ('"\tO\nRome\tB-LOC\n""\tO\n', '" Rome ""\n'),
        ("## a : CHAR\tNE_TAG\n## s1\t<Rome:LC>\nRome\tB-LOC\n#x\tO\n##y\tO\n", "Rome #x ##y\n"),
        ("Rome B-LOC\n-X- B-LOC\nx O\n", "Rome\nx\n"),
    ],
)
def test_shapes_of_tables(write, content, text):
    assert read(write("a.txt", content)) == [(text, [("Rome", "LOC")])]


def test_a_column_of_document_ids(write):
    path = write("a.csv", "doc_id,word,tag\nd1,a,O\nd1,b,O\nd2,c,B-X\n")
    assert [(doc.id, doc.text) for doc in normalizer.load(path)] == [("d1", "a b\n"), ("d2", "c\n")]


def test_a_table_keeps_its_quotes(normalized):
    before = '"Rome";"B-a"\r\n",";"I-a"\r\n"""";"O"\r\n'
    assert normalized("a.csv", before) == before.replace("I-a", "O")


@pytest.mark.parametrize("last", ["Sion\tB-loc\t_\t_", "Sion\tB-loc"])
def test_short_rows_get_one_warning(annonorm, write, last):
    path = write("a.tsv", f"TOKEN\tNE-COARSE-LIT\tNE-FINE-LIT\tMISC\nVu\tO\nà\tO\n{last}\n")
    assert annonorm.findings(path) == [("short-row", 2, 1)]
    assert annonorm.counts(path, path) == {"C": 1}


def test_a_layout_does_not_depend_on_the_neighbours(write, tmp_path):
    contents = [
        "Paris\tB-LOC\tSpaceAfter=No\n,\tO\t_\n",
        "TOKEN\tNER\nx\tO\n",
        'In,O\n"a""b",B-X\n',
        conllu("1 Ada name=B-PER", "2 x name=O"),
        conllu("1 Ada name=x|NE=B-ORG"),
        "bare\ntokens\n",
    ]
    alone = [read(write(f"{number}.tsv", content))[0] for number, content in enumerate(contents)]
    assert read(tmp_path) == alone


@pytest.mark.parametrize("seed", range(8))
def test_damaged_files_give_a_result_or_a_message(annonorm, write, seed):
    chance = random.Random(seed)
    sound = [
        conllu("1-2 du _", "1 de NE=B-a", "2 , NE=I-a", "2.1 x _"),
        "# global.columns = ID FORM NE MISC\n1\tA\tB-a\t_\n2\t,\tI-a\tSpaceAfter=No\n",
        'Sentence #,Word,Tag\nSentence: 1,A,B-a\n,",",I-a\n,"""",O\n',
        "TOKEN\tNE\tNE-NESTED\tNEL\nA\tB-a\tB-b\tQ1\n,\tI-a\tO\tQ1\n",
    ]
    pieces = ["", '"', ",", "\t", "\n", "\r", " ", "#", "|", "=", "-", "1-9", "\ufeff", "²", "\xa0"]
    for content in sound * 4:
        for _ in range(chance.randint(1, 4)):
            place = chance.randrange(len(content) + 1)
            content = (
                content[:place] + chance.choice(pieces) + content[place + chance.randint(0, 4) :]
            )
        path = write("a.conll", content)
        output = path.parent / "out.jsonl"
        for job in (["normalize", "--check"], ["convert", "--to", "jsonl", "-o", output]):
            outcome = annonorm(job[0], path, *job[1:], "--from", "conll")
            assert outcome.status in (0, 1, 2) and "Traceback" not in outcome.err, content
        output.unlink(missing_ok=True)


@pytest.mark.parametrize("place", ["news/01", "news/01 0 {0}", "{1} {0}0"])
def test_the_tokens_come_after_the_columns_that_place_them(write, place):
    rows = ["Ada NNP B-PER", "saw VBD O", "old JJ O", "Lyon NNP B-LOC"]
    lines = [f"{place.format(number, 7 * number)} {row}\n" for number, row in enumerate(rows)]
    path = write("a.conll", "".join(lines))
    assert read(path) == [("Ada saw old Lyon\n", [("Ada", "PER"), ("Lyon", "LOC")])]


def test_bare_labels_are_recognised_after_a_long_name(write):
    path = write("a.txt", "La\tart-music\n" * 16 + "is\tO\n" * 16)
    assert [label for _, label in read(path)[0][1]] == ["art-music"]


def test_a_prefix_after_its_label_is_no_bare_label(annonorm, write):
    path = write("a.tsv", "Ada\tPER_B\nLee\tPER_I\nleft\t-\nus\t-\n")
    assert {own["code"] for own in annonorm.json("validate", path)["findings"]} >= {"bad-tag"}


def test_a_csv_becomes_conll_unless_the_output_is_a_csv(annonorm, write, tmp_path):
    path = write("a.csv", "word,tag\nAda,B-PER\nleft,O\n")
    for name, content in [("b.conll", "Ada\tB-PER\nleft\tO\n\n"), ("b.csv", path.read_text())]:
        annonorm("convert", path, "--to", "conll", "-o", tmp_path / name)
        assert (tmp_path / name).read_text() == content
