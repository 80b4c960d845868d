import pytest
from conftest import SAMPLES, xml


@pytest.fixture
def combined(annonorm, write, tmp_path):
    def combined(texts, *options, suffix=".txt"):
        paths = [write(f"s{number}{suffix}", text) for number, text in enumerate(texts)]
        annonorm.json("combine", *paths, "-o", tmp_path / f"out{suffix}", *options)
        return (tmp_path / f"out{suffix}").read_text()

    return combined


RUNS = ["<a>Ana</a> Ruiz <c>x</c> y", "<a>Ana Ruiz</a> x y", "<c>Ana Ruiz</c> x <c>y</c>"]


def test_a_vote_on_existence_boundaries_and_type(combined):
    assert combined(RUNS) == "<a>Ana Ruiz</a> x y"


def test_a_union_with_priority(combined):
    assert combined(RUNS, "--method", "union") == "<a>Ana</a> Ruiz <c>x</c> <c>y</c>"


def test_nesting_that_the_systems_agree_on(combined):
    nested = "<org><loc>Oslo</loc> IF</org>"
    assert combined(["<org>Oslo IF</org>", nested, nested]) == nested


def test_rules_first_keep_a_period_from_splitting_the_votes(combined):
    runs = ["<a>Oslo.</a> It", "<a>Oslo</a>. It", "Oslo. It"]
    assert combined(runs) == "Oslo. It"
    assert combined(runs, "--rules", "punctuation") == "<a>Oslo</a>. It"


def test_weights_by_label(combined, write):
    right, wrong = "<a>u</a> v " * 9, "u <a>v</a> " * 9
    development = [
        write(f"d{number}.txt", text) for number, text in enumerate([right, wrong, wrong, right])
    ]
    runs = ["<a>x</a> y", "<a>x</a> y", "x <a>y</a>"]
    assert combined(runs, "--weights-from", *development) == "x <a>y</a>"


def test_new_tags_respect_other_markup(combined):
    wanted = xml("<a><i>Cell</i> 9</a> <i><a>x</a></i> <a>y <b>z</b></a>")
    assert (
        combined([xml("<i>Cell</i> 9 <i>x</i> y <b>z</b>"), wanted, wanted], suffix=".xml")
        == wanted
    )


@pytest.mark.parametrize(
    ("suffix", "first", "wanted"),
    [
        (".conll", "Ana N S-b\nRuiz N O\n", "Ana N B-a\nRuiz N E-a\n"),
        (
            ".jsonl",
            '{"text": "Ana Ruiz", "label": [], "n": 1}',
            '{"text": "Ana Ruiz", "label": [[0, 8, "a"]], "n": 1}',
        ),
        (
            ".jsonl",
            '{"tokens": ["Ana", "Ruiz"], "tags": ["O", "O"]}',
            '{"tokens": ["Ana", "Ruiz"], "tags": ["B-a", "I-a"]}',
        ),
        (".pubtator", "1|t|Ana Ruiz\n1\t0\t3\tAna\tb\n", "1|t|Ana Ruiz\n1\t0\t8\tAna Ruiz\ta\n"),
        (".stm", "s 1 x 0 1 [b Ana ] Ruiz\n", "s 1 x 0 1 [a Ana Ruiz ]\n"),
    ],
)
def test_the_output_is_in_the_inputs_format(combined, suffix, first, wanted):
    assert combined([first, wanted, wanted], suffix=suffix) == wanted


@pytest.mark.parametrize("task", ["patent", "patent-epo", "patent-grobid"])
def test_the_output_is_a_valid_submission(annonorm, tmp_path, task):
    patterns, reference, tagger = sorted((SAMPLES / task).iterdir())
    output = tmp_path / reference.name
    entities = annonorm.json("combine", tagger, reference, reference, "-o", output)["entities"]
    assert annonorm("validate", output, "--against", patterns).status == 0
    assert annonorm.counts(reference, output) == {"C": entities}


def test_other_texts_are_refused(annonorm, write, tmp_path):
    outcome = annonorm("combine", write("a.txt", "x"), write("b.txt", "y"), "-o", tmp_path / "out")
    assert outcome.status == 2 and not (tmp_path / "out").exists()
