"""Accepted alternatives to the reference's spans."""

import json
import random

import pytest
from conftest import span_lists, xml
from hypothesis import given

import normalizer
from normalizer import AnnonormError, Document

TEXT = "the human IL2 gene and p53"
WHOLE, SYMBOL, P53 = (4, 18), (10, 13), (23, 26)


def marked(*spans, id="d"):
    return [Document(id, TEXT, [(*own, "g") if len(own) == 2 else own for own in spans])]


def outcomes(reference, run, alternatives):
    (system,) = normalizer.score(reference, run, alternatives=alternatives).systems
    return {key: count for key, count in vars(system.counts).items() if count and key not in "RH"}


@pytest.mark.parametrize(
    ("reference", "run", "alternatives", "expected"),
    [
        ([WHOLE], [SYMBOL], [SYMBOL], {"C": 1}),
        ([WHOLE], [WHOLE], [SYMBOL], {"C": 1}),
        ([WHOLE], [(10, 18)], [SYMBOL], {"F": 1}),
        ([WHOLE], [], [SYMBOL], {"D": 1}),
        ([WHOLE], [(*SYMBOL, "other")], [SYMBOL], {"T": 1}),
        ([WHOLE], [(*SYMBOL, "G")], [SYMBOL], {"C": 1}),
        # The matching stays one to one.
        ([WHOLE], [WHOLE, SYMBOL], [SYMBOL], {"C": 1, "I": 1}),
        ([SYMBOL, P53], [(10, 26)], [(10, 26)], {"C": 1, "D": 1}),
        ([WHOLE], [WHOLE, P53], [P53], {"C": 1, "I": 1}),
        # Another type is accepted only where no span has the alternative's own.
        ([WHOLE], [(*WHOLE, "other")], [(*WHOLE, "other")], {"C": 1}),
        ([WHOLE, (4, 9, "taxon")], [WHOLE, (4, 13)], [(4, 13)], {"C": 1, "TF": 1}),
    ],
)
def test_outcomes(reference, run, alternatives, expected):
    assert outcomes(marked(*reference), marked(*run), marked(*alternatives)) == expected


spans = span_lists(last_start=10, longest=5, most=6)


@given(spans, spans, spans)
def test_alternatives_never_raise_the_cost_and_rows_still_add_up(reference, run, alternatives):
    wanted, given, accepted = (
        [Document("d", "x" * 15, own)] for own in (reference, run, alternatives)
    )
    (plain,) = normalizer.score(wanted, given).systems
    (lenient,) = normalizer.score(wanted, given, alternatives=accepted).systems
    assert (lenient.ser or 0) <= (plain.ser or 0)
    assert sum(row.counts.H for row in lenient.by_label.values()) == len(run)
    assert normalizer.score(wanted, given, alternatives=[Document("d", "x" * 15)]).systems == [
        plain
    ]


def test_they_may_be_in_another_format_and_lack_documents(annonorm, write, tmp_path):
    for name in "ab":
        write(f"ref/{name}.xml", xml("the <gene>human IL2</gene> binds"))
        write(f"run/{name}.xml", xml("the human <gene>IL2</gene> binds"))
    write("alt/b.txt", "the  human IL2 binds")
    write("alt/b.ann", "T1\tgene 11 14\tIL2\n")
    sides = tmp_path / "ref", tmp_path / "run"
    assert annonorm.counts(*sides, "--alternatives", tmp_path / "alt") == {"C": 1, "F": 1}


def test_the_column_of_the_reference_is_not_sought_in_another_format(annonorm, write):
    reference = write("r.conll", "human B-g O\nIL2 I-g O\nbinds O O\n")
    run = write("h.conll", "human O O\nIL2 B-g O\nbinds O O\n")
    record = {"text": "human IL2 binds", "spans": [{"start": 6, "end": 9, "label": "g"}]}
    accepted = write("a.jsonl", json.dumps(record))
    assert annonorm.counts(reference, run, "--column", "2", "--alternatives", accepted) == {"C": 1}


def test_the_signature_tells_lists_apart():
    def signature(**options):
        return normalizer.score(marked(WHOLE), marked(WHOLE), **options).signature

    lists = [marked(SYMBOL), marked(SYMBOL, P53), marked(P53, SYMBOL)]
    one, two, same = (signature(alternatives=own) for own in lists)
    assert "|alternatives:" in one and "alternatives" not in signature()
    assert one != two == same


@pytest.mark.parametrize("other", [Document("d", "other text", [(0, 5, "g")]), *marked(id="e")])
def test_a_list_for_another_text_is_refused(other):
    with pytest.raises(AnnonormError, match="The alternatives cannot be read") as refusal:
        normalizer.score(marked(WHOLE), marked(WHOLE), alternatives=[other])
    assert refusal.value.findings


def test_impact_equals_normalizing_and_scoring_with_the_same_list():
    text = "See IL2 gene, then p53 gene, now."
    reference = Document("d", text, [(0, 12, "g"), (19, 27, "g")])
    run = Document("d", text, [(4, 13, "g"), (19, 28, "g")])
    options = {"alternatives": Document("d", text, [(4, 12, "g")])}
    (system,) = normalizer.impact(reference, run, rules="separators", **options).systems
    cleaned = normalizer.normalize(run, rules="separators").documents
    assert system.after.counts == normalizer.score(reference, cleaned, **options).systems[0].counts
    assert (system.before.ser, system.after.ser, system.fixed) == (0.5, 0, 2)
    assert sum(rule.ser_change_alone for rule in system.rules) == -0.5


def test_biocreative_agrees_with_its_script_on_a_run_of_accepted_forms(corpora):
    folder = corpora / "bc2gm"
    alternatives = {own.id: own.spans for own in normalizer.load(folder / "ALTGENE.eval")}
    run = []
    for document in normalizer.load(folder):
        forms = {span: span for span in document.spans}
        for form in alternatives[document.id]:
            overlapped = [own for own in forms if own.start < form.end and form.start < own.end]
            if len(overlapped) == 1:
                forms[overlapped[0]] = form
        run.append(Document(document.id, document.text, list(forms.values())))
    assert normalizer.score(folder, run).systems[0].ser > 0.15
    assert normalizer.score(folder, run, alternatives=folder / "ALTGENE.eval").systems[0].ser == 0


def test_a_nested_reference_as_its_own_alternatives_changes_nothing():
    chance = random.Random(0)

    def corpus():
        def span():
            start, end = sorted(chance.sample(range(5), 2))
            return start, end, chance.choice("xy")

        return [
            normalizer.Document(str(number), "abcd", [span() for _ in range(3)])
            for number in range(200)
        ]

    reference, run = corpus(), corpus()
    plain = normalizer.score(reference, run, measures="all")
    lenient = normalizer.score(reference, run, measures="all", alternatives=reference)
    assert lenient.systems == plain.systems
