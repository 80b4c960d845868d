"""JSON in each of its layouts: reading, refusing, writing back and combining."""

import json
import random
import time
from copy import deepcopy

import pytest

import normalizer
from normalizer.formats.format import Reading
from normalizer.formats.registry import format_named
from normalizer.formats.rewriting import reannotate
from normalizer.model.source import File, Source
from normalizer.tasks.datafiles import validator
from normalizer.tasks.task import load_task

TEXT = "Zoé saw São Paulo, twice"
TOKENS = ["Zoé", "saw", "São", "Paulo", ",", "twice"]
DROP_PER = "version = 1\n[[rule]]\nid = 'x'\nwhy = 'x'\naction = 'drop'\nlabels = ['PER']"


def lines(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def region(start, end, *labels, text=TEXT, **more):
    value = {"start": start, "end": end, "text": text[start:end], "labels": list(labels)}
    return {"from_name": "label", "to_name": "text", "type": "labels", "value": value, **more}


def task(*results, text=TEXT, **more):
    return {"data": {"text": text}, "annotations": [{"result": own} for own in results], **more}


def layouts(*, has_comma=False, has_person=True):
    """One annotation in every layout. The place may take in the comma after it."""
    spans = [(0, 3, "PER"), (8, 17 + has_comma, "LOC")][not has_person :]
    by_token = [(0, 0, "PER"), (2, 3 + has_comma, "LOC")][not has_person :]
    tags = ["B-PER" if has_person else "O", "O", "B-LOC", "I-LOC", "O", "O"]
    if has_comma:
        tags[4] = "I-LOC"
    lists = [list(span) for span in spans]
    objects = [{"start": s, "end": e, "label": label} for s, e, label in spans]
    doccano = [{"label": label, "start_offset": s, "end_offset": e} for s, e, label in spans]
    regions = [region(*span) for span in spans]
    values = [own["value"] for own in regions]
    return {
        "prodigy": {"text": TEXT, "spans": objects, "answer": "accept"},
        "to_json": {"text": TEXT, "ents": objects, "sents": [{"start": 0, "end": 24}]},
        "doccano": {"text": TEXT, "label": lists, "Comments": []},
        "doccano data": {"data": TEXT, "label": lists},
        "doccano entities": {"text": TEXT, "entities": doccano, "relations": []},
        "doccano users": {"text": TEXT, "annotations": [own | {"user": 1} for own in doccano]},
        "pair": [TEXT, {"entities": lists}],
        "studio": task(regions, predictions=[]),
        "studio old": {"data": {"body": TEXT}, "completions": [{"result": regions}]},
        "studio import": {"data": {"text": TEXT}, "predictions": [{"result": regions}]},
        "studio minimal": {"text": TEXT, "label": values},
        "studio own key": {"body": TEXT, "ner": values, "annotation_id": 1, "created_at": "x"},
        "pipeline": {
            "text": TEXT,
            "entities": [
                {"entity_group": label, "word": TEXT[s:e], "start": s, "end": e}
                for s, e, label in spans
            ],
        },
        "langextract": {
            "text": TEXT,
            "extractions": [
                {
                    "extraction_class": label,
                    "extraction_text": TEXT[s:e],
                    "char_interval": {"start_pos": s, "end_pos": e},
                }
                for s, e, label in spans
            ],
        },
        "gliner": {"tokenized_text": TOKENS, "ner": [list(span) for span in by_token]},
        "spert": {
            "tokens": TOKENS,
            "entities": [{"type": label, "start": s, "end": e + 1} for s, e, label in by_token],
        },
        "hugging face": {"tokens": TOKENS, "ner_tags": tags},
    }


CONTAINERS = {
    "lines": lambda record: lines(record, record),
    "array": lambda record: json.dumps([record, None, record]),
    "pretty": lambda record: json.dumps([record, record], indent=2).replace("\n", "\r\n"),
    "end to end": lambda record: "\ufeff" + json.dumps(record, indent=1, ensure_ascii=False) * 2,
    "wrapped": lambda record: json.dumps({"é": ["PER"], "tâches": [record, record]}, indent=1),
}
every_layout = pytest.mark.parametrize("layout", layouts())


def entities(path, **options):
    documents = normalizer.load(path, **options)
    return [(own.mention(span), span.label) for own in documents for span in own.spans]


@pytest.fixture
def losses(annonorm, tmp_path):
    def losses(path, *options):
        arguments = [path, "--to", "brat", "-o", tmp_path / "brat", "--allow-loss", *options]
        return annonorm.json("convert", *arguments)["losses"]

    return losses


@pytest.fixture
def combined(write, tmp_path):
    """The first record, after two other systems have outvoted it."""

    def combined(first, other, **options):
        paths = [write(f"{n}.jsonl", lines(*own)) for n, own in enumerate([first, other, other])]
        normalizer.combine(*paths, output=tmp_path / "out.jsonl", **options)
        return [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]

    return combined


@every_layout
@pytest.mark.parametrize("container", CONTAINERS)
def test_each_layout_is_read_and_rewritten_in_place(write, normalized, layout, container):
    spell = CONTAINERS[container]
    after = spell(layouts()[layout])
    assert entities(write("a.txt", after)) == [("Zoé", "PER"), ("São Paulo", "LOC")] * 2
    assert normalized("a.txt", spell(layouts(has_comma=True)[layout])) == after


@every_layout
def test_a_dropped_span_leaves_a_pretty_file_pretty(write, normalized, layout):
    spell = CONTAINERS["pretty"]
    after = normalized("a.json", spell(layouts()[layout]), "--rules", write("r.toml", DROP_PER))
    assert after == spell(layouts(has_person=False)[layout])


@every_layout
def test_each_layout_converts_without_loss(write, losses, layout):
    assert losses(write("a.jsonl", lines(layouts()[layout]))) == {}


@every_layout
def test_combining_writes_each_layout(combined, layout):
    first = layouts(has_comma=True, has_person=False)[layout]
    assert combined([first], [layouts()["doccano"]]) == [layouts()[layout]]


@pytest.mark.parametrize(
    ("record", "words"),
    [
        ({"entities": [{"text": "Zoé", "label": "PER"}]}, "mentions without offsets"),
        ({"found": {"PER": ["Zoé"]}}, "mentions without offsets"),
        ({"output": [["Zoé", "PER"]]}, "mentions without offsets"),
        ({"label": {"name": {"Zoé": [[0, 2]]}}}, "nested table"),
        ({"label": "SPORT"}, "classes of the whole text"),
        ({"answer": '```json\n[{"PER": "Zoé"}]'}, "inside a string"),
        ({"target": "<PER>Zoé</PER> saw"}, "inside a string"),
        ({"y": ["B-PER", "O"]}, "tags without their tokens"),
        ({"tokens": [{"word": "Zoé", "x": "B-PER"}]}, "their own tags"),
        ({"Found": [{"BeginOffset": 0, "EndOffset": 3, "Type": "PER"}]}, "unknown layout"),
        ({"entities": [{"entity": "B-PER", "word": "Z", "start": 0, "end": 1}]}, "aggregation"),
        ({"tokens": TOKENS, "entities": [{"start": 0, "end": 1, "type": "a"}]}, "unknown layout"),
        ({"label": [[0, 3, "Zoé", "PER"]]}, "where its label should be"),
        ({"gold": [[0, 3, "PER"]]}, "--column gold"),
        ({"spans": [], "gold": [[0, 3, "PER"]]}, "--column gold"),
        ({"spans": {"sc": [{"start": 0, "end": 3, "label": "PER"}]}}, "--column spans.sc"),
    ],
)
def test_what_no_layout_explains_is_refused_once(annonorm, write, record, words):
    path = write("a.jsonl", lines(*[{"text": TEXT} | record] * 5))
    (finding,) = annonorm.json("validate", path)["findings"]
    assert finding["code"] == "unknown-format"
    assert words in finding["message"] + finding["hint"]
    assert annonorm("score", path, path).status == 2


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ('[{"entity_group": "PER", "word": "Zoé", "start": 0, "end": 3}]', "without its text"),
        ('{"train": [{"text": "a"}], "test": [{"text": "b"}]}', "train, test"),
        ("[('Zoé', {'entities': [(0, 3, 'PER')]})]", "not JSON"),
        ('[{"text": "a"},\n{"text": "b"}', "not JSON"),
        ('{"body": "Zoé", "found": [{"text": "Zoé", "kind": "PER"}]}', "body, found"),
        ('[{"text": "a"},]', "not JSON"),
        ('```json\n[\n{"text": "a"}]\n```', "not JSON"),
        ('{"tokenized_text": ["a"], "ner": [[0, 1, "x"]]}', "no range of the tokens"),
        ('{"tokens": ["a"], "entities": [{"start": 0, "end": 0, "type": "x"}]}', "no range"),
        ('{"tokens": ["a"], "ner": [1]}\n' * 3, "--tag-names. This holds for 3 records"),
        (lines(task([{"type": "choices", "value": {"choices": ["a"]}}])), "no labelled span"),
    ],
)
def test_files_that_cannot_be_read_say_why(write, content, words):
    with pytest.raises(normalizer.AnnonormError) as refusal:
        normalizer.load(write("a.txt", content))
    (finding,) = refusal.value.findings
    assert words in finding.message


@pytest.mark.parametrize(
    "record",
    [
        {"text": TEXT, "meta": {"start": 3, "by": "Zoé"}, "tags": ["news"], "words": TOKENS},
        {"text": TEXT, "label": "PER", "spans": [], "answer": "accept"},
        {"text": TEXT, "entities": {"PER": []}, "spans": None},
        {"tokens": TOKENS, "pos_tags": [1] * 6, "input_ids": list(range(6))},
        {"data": {"text": TEXT}},
    ],
)
def test_a_text_without_annotation_is_read(write, record):
    assert entities(write("a.jsonl", lines(record))) == []


def test_a_dotted_column_leads_into_a_record(write, normalized):
    before = lines({"text": TEXT, "spans": {"é": [[8, 18, "LOC"]]}})
    assert normalized("a.jsonl", before, "--column", "spans.é") == before.replace("18", "17")
    with pytest.raises(normalizer.AnnonormError):
        normalizer.load(write("a.jsonl", before), column="spans")


def test_several_annotators_need_a_choice(annonorm, write, losses):
    studio = task([region(0, 3, "PER")], [region(8, 17, "LOC")])
    users = deepcopy(layouts()["doccano users"])
    users["annotations"][1]["user"] = 10
    for record in (studio, users):
        path = write("a.jsonl", lines(record))
        assert "--column annotations.1" in " ".join(annonorm("score", path, path).err.split())
        assert entities(path, column="annotations.1") == [("Zoé", "PER")]
        assert entities(path, column="annotations.-1") == [("São Paulo", "LOC")]
        assert sum(losses(path, "--column", "annotations.2").values()) == 1
        assert annonorm("score", path, path, "--column", "annotations.3").status == 2


@pytest.mark.parametrize(("index", "mark"), [(0, "was_cancelled"), (1, "ground_truth")])
def test_label_studios_marks_choose_an_annotation(write, index, mark):
    record = task([region(0, 3, "PER")], [region(8, 17, "LOC")])
    record["annotations"][index][mark] = True
    assert entities(write("a.json", lines(record))) == [("São Paulo", "LOC")]


def test_predictions_never_stand_in_for_annotations(write, losses):
    guess = [{"result": [region(8, 17, "LOC")]}]
    done = task([region(0, 3, "PER")], predictions=guess)
    path = write("a.jsonl", lines(done, task(predictions=guess)))
    assert entities(path) == [("Zoé", "PER")]
    assert entities(path, column="predictions") == [("São Paulo", "LOC")] * 2
    assert losses(path) == {"annotation under 'predictions'": 2}


def test_what_stands_beside_tags_is_a_loss(write, losses):
    more = {"pos_tags": [1] * 6, "relations": [{"head": 0, "tail": 1}]}
    path = write("a.jsonl", lines(layouts()["hugging face"] | more))
    assert losses(path) == {"annotation under 'pos_tags'": 1, "relation": 1}


def test_two_lists_are_never_mixed(annonorm, write):
    both = {"text": TEXT, "spans": [[0, 3, "PER"]], "entities": [[8, 17, "LOC"]]}
    path = write("a.jsonl", lines(both, both | {"spans": []}))
    assert annonorm.findings(path) == [("unknown-format", 2, 1)]


def test_label_studio_keeps_its_own_unit(annonorm, write, normalized):
    def export(end):
        value = {"start": 3, "end": end, "text": "Rome,"[: end - 3], "labels": ["LOC"]}
        return lines({"text": "🎉 Rome, now", "label": [value]})

    assert normalized("a.json", export(8)) == export(7)
    assert annonorm.findings(write("a.json", export(7))) == []


def test_a_region_with_two_labels_is_two_spans_that_stay(write, normalized):
    content = lines(task([region(8, 18, "LOC", "ORG")]))
    assert entities(write("a.json", content)) == [("São Paulo,", "LOC"), ("São Paulo,", "ORG")]
    assert normalized("a.json", content) == content


@pytest.mark.parametrize(("word", "codes"), [("sao pau ##lo", []), ("Rio", ["mention-mismatch"])])
def test_a_pipeline_may_respell_its_word(annonorm, write, word, codes):
    entry = {"entity_group": "LOC", "word": word, "start": 8, "end": 17}
    path = write("a.jsonl", lines({"text": TEXT, "entities": [entry]}))
    assert [code for code, _, _ in annonorm.findings(path)] == codes


def test_an_extraction_without_a_place_is_reported(annonorm, write, losses):
    record = layouts()["langextract"]
    record["extractions"][0]["char_interval"] = None
    path = write("a.jsonl", lines(record))
    assert entities(path) == [("São Paulo", "LOC")]
    assert len(annonorm.findings(path)) == 1
    assert losses(path) == {"mention without offsets": 1}


def test_only_accepted_spans_are_entities(write, normalized, losses, combined):
    rejected = {"start": 0, "end": 4, "label": "PER", "answer": "reject"}
    place = {"start": 8, "end": 18, "label": "LOC", "answer": "accept"}
    mixed = {"text": TEXT, "spans": [rejected, place], "answer": "accept"}
    content = lines(mixed, mixed | {"answer": "ignore"})
    path = write("a.jsonl", content)
    assert entities(path) == [("São Paulo,", "LOC")]
    assert losses(path) == {"span that was not accepted": 3}
    assert normalized("a.jsonl", content) == content.replace("18", "17", 1)
    assert combined([mixed], [{"text": TEXT}]) == [mixed | {"spans": [rejected]}]


def test_a_finding_is_at_its_own_entry_and_names_its_span(annonorm, write):
    content = json.dumps([{"text": TEXT, "label": [[8, 17, "LOC"], [0, 4, "PER"]]}], indent=1)
    (finding,) = annonorm.json("validate", write("a.json", content))["findings"]
    assert (finding["line"], finding["column"]) == (10, 4)
    assert "PER 'Zoé '" in finding["message"]
    line = lines({"text": TEXT, "label": [[0, 3, "PER"], [8, 99, "LOC"]]})
    column = line.index("[8") + 1
    assert annonorm.findings(write("a.json", line)) == [("wrong-offsets", 1, column)]


def test_a_span_that_cuts_a_token_is_reported(annonorm, write):
    tokens = [{"start": 0, "end": 5}, {"start": 6, "end": 9}]
    line = lines({"text": "Ro-me now", "tokens": tokens, "spans": [[6, 9, "a"], [0, 2, "a"]]})
    assert annonorm.findings(write("a.jsonl", line)) == [("mid-token", 1, line.index("[0, 2") + 1)]


def test_the_said_counting_is_kept(normalized, combined):
    def record(*spans):
        tokens = [{"start": start, "end": end} for start, end in [(0, 4), (5, 9), (9, 10)]]
        return {"text": "😀😀 Rome, now", "tokens": tokens, "label": list(spans)}

    trimmed = record([5, 9, "LOC"])
    before = lines(record([5, 10, "LOC"]))
    assert normalized("a.jsonl", before, "--offsets", "utf16") == lines(trimmed)
    assert combined([trimmed, record()], [trimmed] * 2, offsets="utf16") == [trimmed] * 2


def test_offsets_made_from_tokens_ignore_the_said_counting(write):
    path = write("a.jsonl", lines({"tokens": ["éé", "a", "b"], "tags": ["O", "O", "B-x"]}))
    assert entities(path, offsets="bytes") == [("b", "x")]


def test_tokens_are_written_with_bio_tags(annonorm, write, tmp_path):
    source = write("a.txt", '<doc id="d"><a>New York</a> <a>Rome</a>,\nx</doc>')
    output = tmp_path / "out.jsonl"
    for _ in range(2):
        assert annonorm("convert", source, "--to", "tokens", "-o", output).status == 0
    tokens = ["New", "York", "Rome", ",", "x"]
    tags = ["B-a", "I-a", "B-a", "O", "O"]
    assert output.read_text() == lines({"id": "d", "tokens": tokens, "ner_tags": tags})
    assert annonorm.json("validate", output)["format"] == "jsonl"
    nested = write("b.txt", "<org>New <loc>York</loc></org>")
    assert "nested" in annonorm("convert", nested, "--to", "tokens", "-o", tmp_path / "b").err


def test_combining_into_tags_gives_no_nested_spans(combined):
    first = {"tokens": ["New", "York"], "tags": ["O", "O"]}
    other = {"text": "New York", "label": [[0, 8, "a"], [4, 8, "b"]]}
    with pytest.raises(normalizer.AnnonormError, match="nested"):
        combined([first], [other])
    assert combined([first], [other], allow_loss=True) == [first | {"tags": ["B-a", "I-a"]}]


def with_details():
    """Records whose spans have ids, attributes and a relation."""
    doccano = deepcopy(layouts()["doccano entities"])
    for id, entry in enumerate(doccano["entities"], 7):
        entry |= {"id": id, "kb": f"Q{id}"}
    doccano["relations"] = [{"from_id": 7, "to_id": 8, "type": "saw"}]
    head, child = layouts()["prodigy"]["spans"]
    prodigy_link = {"head_span": head, "child_span": child, "label": "saw"}
    studio_link = {"from_id": "a", "to_id": "b", "type": "relation", "direction": "right"}
    regions = [region(0, 3, "PER", id="a", score=0.5), region(8, 17, "LOC", id="b")]
    return {
        "doccano entities": doccano,
        "prodigy": layouts()["prodigy"] | {"relations": [prodigy_link]},
        "studio": task([*regions, studio_link | {"labels": ["saw"]}], predictions=[]),
        "spert": layouts()["spert"] | {"relations": [{"head": 0, "tail": 1, "type": "saw"}]},
    }


@pytest.mark.parametrize("layout", with_details())
@pytest.mark.parametrize("is_own", [False, True])
def test_a_replacement_writes_the_spans_details(layout, is_own):
    format = format_named("jsonl")
    reading = Reading(load_task("generic"))

    def read(record):
        return format.read(Source.of([File("a", "a")], [lines(record).encode()]), reading)

    wanted = with_details()[layout]
    first = read(wanted if is_own else layouts(has_comma=True)[layout])
    contents, faults, _ = reannotate(first, read(wanted).spans, format, reading)
    assert not faults
    assert json.loads(contents.get(0, first.source.data)) == wanted


@pytest.mark.one_size
def test_one_long_record_is_normalized_in_linear_time(write):
    def seconds(count):
        record = {"tokens": ["São", ","] * count, "tags": ["B-a", "I-a"] * count}
        path = write("a.jsonl", lines(record))
        start = time.process_time()
        normalizer.normalize(path, in_place=True)
        return time.process_time() - start

    seconds(10)
    assert seconds(32_000) < 40 * seconds(2_000)


def test_the_schema_holds_for_what_is_written_and_read(annonorm, write, tmp_path):
    is_valid = validator("jsonl").is_valid
    source = write("a.txt", "<a>Rome</a> x")
    for to in ("jsonl", "tokens"):
        annonorm("convert", source, "--to", to, "-o", tmp_path / f"{to}.jsonl")
        assert is_valid(json.loads((tmp_path / f"{to}.jsonl").read_text()))
    for layout in ("prodigy", "doccano", "doccano entities", "hugging face"):
        assert is_valid(layouts()[layout])
    for spans in ([[0, "1", "a"]], [[0, 1, "a"], {"start": 0, "end": 1, "label": "a"}], [{"x": 1}]):
        record = {"text": "x", "spans": spans}
        assert not is_valid(record)
        assert annonorm("validate", write("a.jsonl", lines(record))).status == 1


JUNK = [None, True, 0, -1, 2, 1.5, 10**30, "", "x", [], {}, [None], [[]], [{}], ["x"], {"a": 1}]


def damaged(value, rng):
    """A copy with one value replaced, or one key renamed or removed."""
    if not isinstance(value, dict | list) or not value or rng.random() < 0.15:
        return rng.choice(JUNK)
    copy = value.copy()
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    roll = rng.random()
    if roll > 0.2:
        copy[key] = damaged(value[key], rng)
    elif roll > 0.1 and isinstance(copy, dict):
        copy["other"] = copy.pop(key)
    else:
        del copy[key]
    return copy


@every_layout
def test_damage_gives_a_result_or_a_located_refusal(write, tmp_path, layout):
    rng = random.Random(layout)
    record = with_details().get(layout) or layouts(has_comma=True)[layout]
    for _ in range(12):
        path = write("a.json", rng.choice(list(CONTAINERS.values()))(damaged(record, rng)))
        normalizer.validate(path, format="jsonl")
        try:
            normalizer.load(path, format="jsonl")
        except normalizer.AnnonormError as error:
            assert error.findings
            continue
        normalizer.convert(path, to="tokens", output=tmp_path / "out.jsonl", allow_loss=True)
        (tmp_path / "out.jsonl").unlink(missing_ok=True)
        normalizer.normalize(path, in_place=True)


def renamed(value, old):
    if isinstance(value, dict):
        return {"zz" if key == old else key: renamed(own, old) for key, own in value.items()}
    return [renamed(own, old) for own in value] if isinstance(value, list) else value


@every_layout
def test_an_unknown_key_never_gives_a_clean_zero(write, layout):
    record = layouts()[layout]
    keys = {part for part in json.dumps(record).split('"') if part.isidentifier()}
    for key in sorted(keys):
        try:
            found = entities(write("a.jsonl", lines(renamed(record, key))))
        except normalizer.AnnonormError:
            continue
        assert found == [("Zoé", "PER"), ("São Paulo", "LOC")], key


@pytest.mark.parametrize("indent", [None, 0, 1])
def test_an_array_becomes_lines_unless_the_output_is_json(annonorm, write, tmp_path, indent):
    records = [{"text": TEXT, "spans": [{"start": 0, "end": 3, "label": "PER"}]}] * 2
    path = write("a.json", json.dumps(records, indent=indent))
    for name, content in [("b.jsonl", lines(*records)), ("b.json", path.read_text())]:
        annonorm("convert", path, "--to", "jsonl", "-o", tmp_path / name)
        assert (tmp_path / name).read_text() == content


@pytest.mark.parametrize("key", ["mention", "word"])
def test_a_mention_under_another_key_is_checked_and_kept_true(annonorm, write, key):
    def record(end, mention):
        return lines(
            {"text": TEXT, "spans": [{"start": 8, "end": end, "label": "L", key: mention}]}
        )

    path = write("a.jsonl", record(18, "São Paulo,"))
    annonorm("normalize", path, "--in-place")
    assert path.read_text() == record(17, "São Paulo")
    (document,) = normalizer.load(write("b.jsonl", record(16, "São Paulo")))  # an inclusive end
    assert document.mention(document.spans[0]) == "São Paulo"


def test_parts_of_speech_are_no_entities(annonorm, write):
    record = {"tokens": ["Ada", "left"], "tags": ["NNP", "VBD"]}
    path = write("a.jsonl", lines(record))
    assert [own["code"] for own in annonorm.json("validate", path)["findings"]] == [
        "unknown-format"
    ]
    assert len(normalizer.load(path, column="tags")[0].spans) == 2
    (document,) = normalizer.load(write("b.jsonl", lines(record | {"ner": ["B-PER", "O"]})))
    assert [span.label for span in document.spans] == ["PER"]


def test_offsets_that_seem_to_count_tokens_are_not_read_as_characters(annonorm, write):
    by_token = {"text": TEXT, "tokens": TOKENS, "entities": [[0, 1, "PER"], [2, 4, "LOC"]]}
    path = write("a.jsonl", lines(by_token))
    assert "doubtful-offsets" in {
        own["code"] for own in annonorm.json("validate", path)["findings"]
    }
    assert normalizer.load(path, offsets="code-points")
    by_character = by_token | {"entities": [[0, 3, "PER"]]}
    assert len(normalizer.load(write("b.jsonl", lines(by_token, by_character)))) == 2


def test_lines_keep_their_layout_when_converted_to_lines(annonorm, write, tmp_path):
    path = write("a.jsonl", '\ufeff{"text":"Ada left","label":[[0,3,"PER"]]}\r\n\r\n{"text":"Oh"}')
    annonorm("convert", path, "--to", "jsonl", "-o", tmp_path / "b.jsonl")
    assert (tmp_path / "b.jsonl").read_bytes() == path.read_bytes()
