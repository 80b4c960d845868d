"""Bringing two corpora onto one text, and voting among the spans that several put there."""

import re
from dataclasses import replace

import numpy as np
import pytest

import normalizer
from normalizer import Document, Span
from normalizer.jobs.combine.contest import Ballot
from normalizer.jobs.combine.proposals import Proposal
from normalizer.jobs.combine.uniting import unite
from normalizer.jobs.combine.voting import hold_vote
from normalizer.model.corpus import Corpus, Tokens
from normalizer.model.details import Details
from normalizer.pairing.paired import pair

WORDS = [f"w{number}" for number in range(20)]
MARKER = "-DOCSTART- O\n\n"


def corpus(**texts):
    """Documents without spans, by their ids."""
    return Corpus.of([Document(name, text) for name, text in texts.items()])


def unnamed(*texts):
    return Corpus.of([Document(None, text) for text in texts])


def codes(paired):
    return [finding.code for finding in paired.findings]


def messages(paired):
    return [finding.message for finding in paired.findings]


def document(name, text, *mentions):
    """A document with a span on the first occurrence of each mention."""
    starts = [text.index(mention) for mention in mentions]
    spans = [
        Span(start, start + len(mention), "a")
        for start, mention in zip(starts, mentions, strict=True)
    ]
    return Document(name, text, spans)


def with_ids(spans, ids):
    """Spans whose details hold these ids, in a table that is not in the spans' order."""
    details = [Details(id=name) for name in reversed(ids)]
    return replace(spans, detail=np.arange(len(ids))[::-1], details=details)


def ids_of(spans):
    return [details.id for details in spans.each_details()]


def with_rows(corpus):
    """The corpus as a column file would give it: a row for each word, a sentence for each line."""
    words = list(re.finditer(rb"\S+", corpus.text))
    starts = np.array([word.start() for word in words])
    ends = np.array([word.end() for word in words])
    lines = np.array([line.start() for line in re.finditer(rb".+", corpus.text)])
    return replace(corpus, tokens=Tokens(starts, ends), breaks=lines)


def rows(words, entity=()):
    """Lines of a column file, in which some consecutive words make an entity."""
    lines = []
    for index, word in enumerate(words):
        if index not in entity:
            lines.append(f"{word} O\n")
        elif index - 1 in entity:
            lines.append(f"{word} I-a\n")
        else:
            lines.append(f"{word} B-a\n")
    return "".join(lines) + "\n"


def altered(words, changes):
    return [changes.get(index, word) for index, word in enumerate(words)]


@pytest.fixture
def row_findings(annonorm, write):
    """The code, line and message of each finding of `validate --against`, for column files."""

    def row_findings(reference, run):
        paths = write("h.conll", run), "--against", write("r.conll", reference)
        ignoring = "--ignore", "no-entities,untouched-text"
        findings = annonorm.json("validate", *paths, *ignoring)["findings"]
        return [(finding["code"], finding["line"], finding["message"]) for finding in findings]

    return row_findings


# Documents


def test_documents_pair_by_id_in_any_order():
    paired = pair(corpus(a="x", b="y", c="z"), corpus(c="z", a="x", b="y"), by_order=True)
    assert paired.partner.tolist() == [2, 0, 1]
    assert not paired.findings


def test_equal_texts_in_the_same_order_still_pair_by_id():
    paired = pair(corpus(a="x", b="y"), corpus(b="x", a="y"), by_order=True)
    assert codes(paired) == ["changed-text", "changed-text"]


def test_other_ids_pair_neither_by_order_nor_by_text():
    paired = pair(corpus(a="x"), corpus(b="x"), by_order=True)
    assert messages(paired) == [
        "Document 'a' was not submitted.",
        "The reference has no document 'b'.",
    ]


def test_a_repeated_id_answers_each_of_its_uses_in_turn():
    twice = Corpus.of([Document("a", "x"), Document("a", "y")])
    more = Corpus.of([Document(name, text) for name, text in zip("aaabb", "xyzzz", strict=True)])
    paired = pair(twice, more, by_order=False)
    assert paired.partner.tolist() == [0, 1, -1, -1, -1]
    assert codes(paired) == ["repeated-document", "extra-document", "extra-document"]


def test_ids_may_start_again_in_each_file(annonorm, write, tmp_path):
    ana = "1|t|Ana\n1\t0\t3\tAna\ta\n"
    oslo = "1|t|Oslo\n1\t0\t4\tOslo\ta\n"
    write("r/one.pubtator", ana)
    write("r/two.pubtator", oslo)
    run = write("two.pubtator", oslo)
    assert annonorm.counts(tmp_path / "r", run, "--missing", "deletions") == {"C": 1, "D": 1}

    # Side by side, the two would be passages of one article.
    write("r/one.pubtator", f"{ana}\n2|t|x\n")
    run = write("both.pubtator", f"{ana}\n2|t|x\n\n{oslo}")
    assert annonorm.counts(tmp_path / "r", run) == {"C": 2}


def test_a_file_without_ids_answers_the_document_of_its_name(annonorm, write):
    reference = write("r.pubtator", "7|t|Oslo\n7\t0\t4\tOslo\ta\n\n5|t|Ana\n")
    write("h/5.txt", "<a>Ana</a>")
    run = write("h/7.txt", "<a>Oslo</a>").parent
    assert annonorm.counts(reference, run) == {"C": 1, "I": 1}


def test_documents_pair_by_their_place_in_a_file(annonorm, write, tmp_path):
    """The only document of a file bears no number, so here the names differ."""
    first = MARKER + rows(["Ana"], entity=[0])
    write("r/one.conll", first + MARKER + rows(["Oslo"], entity=[0]))
    write("h/one.conll", first)
    counts = annonorm.counts(tmp_path / "r", tmp_path / "h", "--missing", "deletions")
    assert counts == {"C": 1, "D": 1}


def test_documents_pair_by_order_only_if_that_is_allowed():
    reference = corpus(a="x", b="y")
    assert pair(reference, unnamed("x", "y"), by_order=True).partner.tolist() == [0, 1]
    assert pair(reference, unnamed("x", "y"), by_order=False).partner.tolist() == [-1, -1]


def test_fewer_documents_pair_by_order_only_between_two_files(annonorm, write):
    assert pair(corpus(a="x", b="y"), unnamed("x"), by_order=True).partner.tolist() == [-1]

    first = MARKER + rows(["Ana"], entity=[0])
    reference = write("r.conll", first + MARKER + rows(["Oslo"], entity=[0]))
    run = write("h.conll", first)
    assert annonorm.counts(reference, run, "--missing", "deletions") == {"C": 1, "D": 1}


def test_names_win_over_an_order_that_pairs_as_many():
    reference = corpus(**{"#2": "y", "#1": "x"})
    assert pair(reference, unnamed("x", "y"), by_order=True).partner.tolist() == [1, 0]


def test_names_win_over_places_that_leave_as_many_unpaired(annonorm, write, tmp_path):
    write("r/one.pubtator", "one#2|t|Ana\none#2\t0\t3\tAna\ta\n\none#1|t|Kiel\n\nlast|t|Rome\n")
    write("h/one.conll", MARKER + rows(["Kiel"]) + MARKER + rows(["Ana"], entity=[0]))
    assert annonorm.counts(tmp_path / "r", tmp_path / "h", "--missing", "deletions") == {"C": 1}


def test_the_spans_of_an_extra_document_are_dropped():
    run = Corpus.of([document("a", "x", "x"), document("b", "y", "y")])
    paired = pair(corpus(a="x"), run, by_order=False)
    assert paired.place_hypothesis(run.spans).names() == ["a", ""]


# One text, divided in two ways


def test_a_text_may_be_divided_differently():
    reference = [document(None, "Ana left.", "Ana"), document(None, "Oslo is cold.", "Oslo")]
    run = [document(None, "Ana left. Oslo is cold.", "Ana", "Oslo is")]
    system = normalizer.score(reference, run, by=["document"]).systems[0]
    assert [score.ser for score in system.by_document.values()] == [0, 0.5]
    assert normalizer.score(run, reference).systems[0].ser == 0.25


def test_another_division_needs_the_same_text():
    paired = pair(unnamed("x", "y"), unnamed("x z"), by_order=True)
    assert "missing-document" in codes(paired)


def test_another_division_needs_the_same_files_or_leave_to_ignore_them(annonorm, write, tmp_path):
    assert codes(pair(unnamed("x", "y"), unnamed("x y"), by_order=False))

    write("r/one.conll", MARKER + rows(["Ana"]) + MARKER + rows(["Oslo"], entity=[0]))
    write("h/one.txt", "Ana <a>Oslo</a>")
    assert annonorm.counts(tmp_path / "r", tmp_path / "h") == {"C": 1}


def test_no_document_is_not_a_division_of_an_empty_one():
    assert codes(pair(unnamed(""), unnamed(), by_order=True)) == ["missing-document"]


def test_text_that_moves_between_paired_documents_has_changed():
    paired = pair(corpus(a="xy", b="z"), corpus(a="x", b="yz"), by_order=False)
    assert codes(paired) == ["changed-text", "changed-text"]


# Changed texts


@pytest.mark.parametrize(
    ("reference", "run", "column", "message"),
    [
        ("a b c d e f", "a x c d e f", 3, "Here is 'x c d e' where the reference has 'b c d e'."),
        ("café noir", "cafè noir", 4, "Here is 'è noir' where the reference has 'é noir'."),
        ("a b", "a b c", 5, "Here is 'c' where the reference has the end of the text."),
        ("a b c", "a b", 3, "Here is the end of the text where the reference has 'c'."),
    ],
)
def test_a_change_is_quoted_and_located(reference, run, column, message):
    paired = pair(corpus(a=reference, b="next"), corpus(b="next", a=run), by_order=False)
    [finding] = paired.findings
    assert (finding.place.path, finding.place.column, finding.message) == ("a", column, message)
    assert finding.related.path == "a"


def test_close_changes_are_reported_as_one():
    reference = corpus(a="a" * 60)
    run = corpus(a="x" + "a" * 5 + "x" + "a" * 30 + "x" + "a" * 22)
    assert len(pair(reference, run, by_order=False).findings) == 1
    assert len(pair(reference, run, by_order=False, every_change=True).findings) == 2


def test_of_very_many_changes_only_the_first_is_reported():
    lines = [f"line number {number} of the text" for number in range(2100)]
    reference = corpus(a="\n".join(lines))
    run = corpus(a="\n".join(lines).replace("text", "next"))
    [finding] = pair(reference, run, by_order=False, every_change=True).findings
    assert finding.place.line == 1


# Rows


def test_rows_pair_although_a_tenth_of_the_tokens_differ(annonorm, write, row_findings):
    reference = rows(WORDS, entity=[3, 4])
    run = rows(altered(WORDS, {1: "<unk>", 4: "?"}), entity=[3, 4])
    assert annonorm.counts(write("r.conll", reference), write("h.conll", run)) == {"C": 1}
    message = "Tokens that differ from the reference's: 2. The first is here."
    assert row_findings(reference, run) == [("altered-rows", 2, message)]


def test_more_altered_tokens_are_a_changed_text(row_findings):
    run = rows(altered(WORDS, {1: "?", 2: "?", 3: "?"}))
    assert [code for code, _, _ in row_findings(rows(WORDS), run)] == ["changed-text"]


@pytest.mark.parametrize(
    ("token", "given", "is_altered"),
    [
        ("Oslo", "Osla", True),
        ("Oslo", "Osl", True),
        ("Oslo", "Oslos", True),
        ("Helsinki", "Helsinky", True),
        ("Stockholm", "Stockholn", True),
        ("Genève", "Gene\u0300ve", False),
    ],
)
def test_tokens_are_compared_whole(row_findings, token, given, is_altered):
    findings = row_findings(rows([token, *WORDS]), rows([given, *WORDS]))
    assert [code for code, _, _ in findings] == (["altered-rows"] if is_altered else [])


def test_the_same_text_in_other_tokens_pairs_by_text(annonorm, write):
    reference = write("r.conll", rows(["ab", "c", *WORDS], entity=[0]))
    run = write("h.conll", rows(["a", "bc", *WORDS], entity=[0]))
    assert annonorm.counts(reference, run) == {"F": 1}


def test_a_break_of_the_reference_ends_an_entity(annonorm, write):
    reference = write("r.conll", rows(WORDS[:10], entity=[9]) + rows(WORDS[10:], entity=[0, 1]))
    run = write("h.conll", rows(WORDS, entity=[9, 10, 11]))
    assert annonorm.counts(reference, run) == {"C": 2}
    assert annonorm.counts(reference, run, "--align") == {"C": 2}


@pytest.mark.parametrize(
    ("parts", "lost"),
    [([WORDS], 2), ([WORDS[:4], WORDS[4:10], WORDS[10:]], 1)],
    ids=["lost", "moved"],
)
def test_rows_pair_across_document_markers(row_findings, parts, lost):
    reference = "".join(MARKER + rows(part) for part in [WORDS[:5], WORDS[5:10], WORDS[10:]])
    run = "".join(MARKER + rows(part) for part in parts)
    [(code, _, message)] = row_findings(reference, run)
    assert (code, message) == ("altered-rows", f"Document markers that are lost: {lost}.")


def test_rows_pair_within_documents_in_any_order():
    first = " ".join(WORDS) + "\n"
    reference = with_rows(corpus(a=first, b="in Oslo\n", c="Rome\n"))
    run = with_rows(Corpus.of([document("b", "in Osl\n", "Osl"), document("a", first, "w3")]))
    paired = pair(reference, run, by_order=False)
    spans = paired.on_reference(paired.hypothesis.spans)
    assert reference.mentions(spans) == ["w3", "Oslo"]
    assert spans.document.tolist() == [0, 1]
    assert codes(paired) == ["altered-rows", "missing-document"]


def test_rows_of_a_foreign_document_do_not_pair():
    paired = pair(with_rows(corpus(a="x y")), with_rows(corpus(b="x y")), by_order=True)
    assert codes(paired) == ["missing-document", "extra-document"]


def test_no_document_is_foreign_to_a_reference_without_ids():
    paired = pair(with_rows(unnamed("x y")), with_rows(corpus(a="x ", b="y")), by_order=False)
    assert codes(paired) == ["altered-rows"]


def test_altered_rows_are_aligned_if_asked_unless_markers_are_lost(annonorm, write):
    reference = write("r.conll", MARKER + rows(WORDS[:10]) + MARKER + rows(WORDS[10:], entity=[0]))
    noisy = altered(WORDS, {2: "x"})

    run = write("h.conll", MARKER + rows(noisy[:10]) + MARKER + rows(noisy[10:], entity=[0]))
    [system] = annonorm.json("score", reference, run, "--align")["systems"]
    assert system["noise"]["word_error_rate"] == 0.05

    run = write("h.conll", rows(noisy, entity=[10]))
    assert annonorm.counts(reference, run, "--align") == {"C": 1}


# Alignment


@pytest.mark.parametrize(
    ("clean", "noisy", "marked", "carried"),
    [
        ("in Bergen now", "in ergen now", "ergen", "Bergen"),
        ("in Bergen now", "in berge now", "berge", "Bergen"),
        ("in Bergen now", "in ber gen now", "ber", "Ber"),
        ("in Bergen now", "in ber gen now", "gen", "gen"),
        ("in Bergen now", "in be gen now", "be", "Be"),
        ("in Bergen now", "in be gen now", "gen", "gen"),
        ("in New York now", "in newyork now", "york", "York"),
        ("by l'Oreal now", "by real now", "real", "Oreal"),
        ("in Bergen now", "in uh bergen now", "uh", ""),
        ("in Bergen, now", "in bergen - now", "-", ""),
        ("Gene\u0300ve or Oslo", "genève or oslo uh", "oslo", "Oslo"),
        ("to Bergen", "to bargain", "bargain", "Bergen"),
    ],
)
def test_a_span_is_carried_to_the_clean_text(clean, noisy, marked, carried):
    reference = corpus(a=clean)
    run = Corpus.of([document("a", noisy, marked)])
    paired = pair(reference, run, by_order=False, align=True)
    assert reference.mentions(paired.on_reference(run.spans)) == [carried]


def test_a_span_without_letters_stays_empty_between_reordered_documents():
    reference = corpus(a="Ana", b="Oslo")
    run = Corpus.of([document("b", "oslo -", "-"), document("a", "ana")])
    paired = pair(reference, run, by_order=False, align=True)
    assert reference.mentions(paired.on_reference(run.spans)) == [""]


def test_a_paragraph_starts_a_word_without_a_space():
    reference = replace(corpus(a="TitleText"), breaks=np.array([0, len("Title")]))
    paired = pair(reference, corpus(a="title text"), by_order=False, align=True)
    assert paired.alignment.word_errors == 0


def test_only_changed_documents_are_aligned():
    """Alignment forgives a period at an edge, which an unchanged document must not."""
    reference = [document("a", "Acme Inc. won", "Acme Inc."), document("b", "Oslo. So", "Oslo.")]
    run = [document("b", "Oslo. So", "Oslo"), document("a", "acme inc won", "acme inc")]
    system = normalizer.score(reference, run, align=True, by=["document"]).systems[0]
    assert {name: score.ser for name, score in system.by_document.items()} == {"a": 0, "b": 0.5}


@pytest.mark.parametrize(
    ("texts", "word_errors"),
    [
        ({"a": "à b", "b": "c d e"}, 0),
        ({"a": "A\u0300, B!", "b": "c d e"}, 0),
        ({"a": "à b x", "b": "c e"}, 2),
        ({"a": "à b"}, 3),
    ],
)
def test_word_errors_are_counted(texts, word_errors):
    paired = pair(corpus(a="à b", b="c d e"), corpus(**texts), by_order=False, align=True)
    assert (paired.alignment.words, paired.alignment.word_errors) == (5, word_errors)


def test_errors_on_misrecognised_words_of_either_side_are_counted():
    reference = document("a", "Ana and Oslo and Rome", "Ana", "Oslo")
    run = document("a", "anna and oslo and uh rome", "uh", "rome")
    noise = normalizer.score(reference, run, align=True).systems[0].noise
    assert noise.errors_on_misrecognised_words == 2


def test_an_extra_document_is_not_aligned():
    paired = pair(corpus(a="x"), corpus(a="y", b="z"), by_order=False, align=True)
    assert codes(paired) == ["extra-document", "changed-text"]


# Details

FIRST = "Ana left\nfor " + " ".join(WORDS) + "\n"
SECOND = "to Oslo\n"


def detailed(*documents):
    """A corpus in which each span's id is its own text in lower case."""
    plain = Corpus.of(documents)
    ids = [mention.lower() for mention in plain.mentions(plain.spans)]
    return plain.with_spans(with_ids(plain.spans, ids))


@pytest.mark.parametrize(
    ("documents", "align"),
    [
        ([document("a", FIRST, "Ana"), document("b", SECOND, "Oslo")], False),
        ([document("b", f"  {SECOND}", "Oslo"), document("a", FIRST, "Ana")], False),
        ([document(None, FIRST + SECOND, "Ana", "Oslo")], False),
        ([document("b", "uh two oslo", "oslo"), document("a", FIRST, "Ana")], True),
    ],
    ids=["same text", "same ink", "other division", "alignment"],
)
def test_details_survive_pairing(documents, align):
    reference = detailed(document("a", FIRST, "left"), document("b", SECOND, "to"))
    paired = pair(reference, detailed(*documents), by_order=True, align=align)
    spans = paired.on_reference(paired.hypothesis.spans).in_order()
    assert reference.mentions(spans) == ["Ana", "Oslo"]
    assert ids_of(spans) == ["ana", "oslo"]
    assert ids_of(paired.place_reference(reference.spans)) == ["left", "to"]


def test_details_follow_spans_that_rows_reorder_and_cut():
    reference = with_rows(corpus(a=FIRST, b=SECOND))
    unbroken = FIRST.replace("\n", " ")
    run = detailed(document("b", "to Osl\n", "Osl"), document("a", unbroken, "left for"))
    paired = pair(reference, with_rows(run), by_order=False)
    spans = paired.on_reference(paired.hypothesis.spans)
    assert reference.mentions(spans) == ["left", "for", "Oslo"]
    assert ids_of(spans) == ["left for", "left for", "osl"]


# The vote


def proposals(spans):
    """One system's spans, given as ranges of one text with their labels."""
    return Corpus.of([Document("a", "x" * 20, spans)]).spans


def merge(systems, ballot):
    first = Corpus.of([Document("a", "x" * 20)])
    proposed = [Proposal(spans, spans.document, first.origin, None) for spans in systems]
    return unite(first, proposed, hold_vote(systems, ballot)).spans


def voted(*systems, quorum=1.75, weights=(), nesting=False):
    merged = merge([proposals(spans) for spans in systems], Ballot(quorum, weights, nesting))
    return list(zip(merged.start.tolist(), merged.end.tolist(), merged.names(), strict=True))


def voted_ids(*systems, quorum=1.75, weights=()):
    """The ids of the winners, where each span's id is the number of its system."""
    tables = [
        with_ids(proposals(spans), [number] * len(spans))
        for number, spans in zip("1234", systems, strict=False)
    ]
    return ids_of(merge(tables, Ballot(quorum, weights, nesting=False)))


@pytest.mark.parametrize("quorum", [None, 0.75])
@pytest.mark.parametrize(
    ("one", "other"),
    [((0, 4, "a"), (0, 4, "b")), ((0, 4, "a"), (0, 8, "a")), ((0, 4, "a"), (2, 8, "b"))],
)
def test_a_tie_goes_to_the_earlier_system(one, other, quorum):
    assert voted([one], [other], quorum=quorum) == [one]
    assert voted([other], [one], quorum=quorum) == [other]


def test_a_tie_within_a_system_goes_to_the_earlier_and_then_the_shorter_span():
    assert voted([(0, 8, "a"), (2, 4, "a")], [], quorum=None) == [(0, 8, "a")]
    assert voted([(0, 8, "a"), (0, 4, "a")], [], quorum=None) == [(0, 4, "a")]


def test_more_support_beats_an_earlier_system():
    assert voted([(0, 4, "a")], [(0, 8, "a")], [(0, 8, "a")]) == [(0, 8, "a")]


def test_half_a_vote_is_for_the_range_and_half_for_the_label():
    assert voted([(0, 4, "a")], [(0, 4, "b")], quorum=1.5) == [(0, 4, "a")]
    assert voted([(0, 4, "a")], [(0, 8, "a")], quorum=1.5) == [(0, 4, "a")]
    assert voted([(0, 4, "a")], [(0, 4, "b")], quorum=1.6) == []
    assert voted([(0, 4, "a")], [(0, 8, "a")], quorum=1.6) == []


def test_a_system_votes_once_for_a_span():
    assert voted([(0, 8, "a")], [(0, 2, "a"), (4, 6, "a")]) == []


def test_spans_that_touch_are_no_rivals():
    spans = [(0, 4, "a"), (4, 8, "a")]
    assert voted(spans, [(2, 6, "b")], quorum=None) == spans


def test_an_empty_span_has_no_vote():
    assert voted([(2, 2, "a")], [], quorum=None) == []


def test_labels_are_spelt_as_by_the_earliest_system():
    assert voted([(0, 4, "Loc")], [(0, 4, "LOC")]) == [(0, 4, "Loc")]


def test_weights_hold_in_any_letter_case():
    weights = [{"a": 0.5}, {"a": 1.5}]
    assert voted([(0, 4, "A")], [(6, 8, "A")], quorum=1, weights=weights) == [(6, 8, "A")]


@pytest.mark.parametrize("inner", [(2, 4, "b"), (0, 8, "b")])
def test_spans_nest_only_if_enough_systems_mark_both(inner):
    outer = (0, 8, "a")
    both = [outer, inner]
    assert voted(both, both, nesting=True) == both
    assert voted(both, both, nesting=False) == [outer]
    assert voted(both, [outer], [inner], nesting=True) == [outer]
    assert voted([outer], [inner], quorum=None, nesting=True) == [outer]


def test_spans_cross_only_if_enough_systems_mark_both():
    crossing = [(0, 4, "a"), (2, 8, "b")]
    assert voted(crossing, crossing, nesting=True) == crossing
    assert voted(crossing, crossing[:1], crossing[1:], nesting=True) == [(0, 4, "a")]


@pytest.mark.parametrize("quorum", [None, 1.75])
def test_a_winner_has_the_details_of_the_earliest_system_with_that_span(quorum):
    first, second = (0, 4, "a"), (6, 8, "a")
    assert voted_ids([second], [first, second], [first], quorum=quorum) == ["2", "1"]


def test_weights_do_not_choose_the_details():
    weights = [{"a": 0.5}, {"a": 1.5}]
    assert voted_ids([(0, 4, "a")], [(0, 4, "a")], weights=weights) == ["1"]


@pytest.mark.parametrize("outvoted", [(0, 4, "a"), (0, 8, "b")])
def test_an_outvoted_range_or_label_gives_no_details(outvoted):
    assert voted_ids([outvoted], [(0, 8, "a")], [(0, 8, "a")]) == ["2"]


def test_a_span_that_no_system_proposed_has_the_details_of_its_range():
    systems = [(0, 2, "a")], [(0, 8, "c")], [(0, 8, "b")], [(6, 8, "a")]
    assert voted(*systems) == [(0, 8, "a")]
    assert voted_ids(*systems) == ["2"]


def test_a_system_without_details_gives_none():
    plain = proposals([(0, 4, "a")])
    described = with_ids(proposals([(0, 4, "a"), (6, 8, "a")]), ["x", "y"])
    union = Ballot(quorum=None, weights=(), nesting=False)
    assert ids_of(merge([plain, described], union)) == [None, "y"]
    assert merge([plain, plain], union).detail is None
