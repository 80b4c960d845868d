"""Published and independently computed figures, on corpora that do not ship with the project."""

import json
import re
import shutil
import subprocess
from dataclasses import astuple

import pytest
from conftest import files_in, xml

import normalizer

pytestmark = pytest.mark.one_size

LE_TEMPS, WNUT = "letemps/HIPE-2022-v2.1-letemps-test-fr.tsv", "wnut17/emerging.test.annotated"
COUNTS = {
    "campaigns/patent/reference": [
        (1081, 1202, 801, 0, 114, 14, 273, 152),
        (1081, 1099, 689, 5, 173, 14, 218, 200),
        (1081, 1304, 689, 0, 201, 23, 391, 168),
    ],
    "campaigns/patent-epo/reference": [
        (288, 224, 132, 0, 85, 3, 4, 68),
        (288, 276, 110, 0, 96, 6, 64, 76),
        (288, 198, 27, 0, 133, 21, 17, 107),
    ],
    "campaigns/gene/reference": [(3285, 3566, 1755, 0, 659, 0, 1152, 871)],
    LE_TEMPS: [
        (1017, 1273, 757, 37, 58, 12, 409, 153),
        (1017, 1153, 670, 45, 53, 18, 367, 231),
        (1017, 1225, 722, 25, 64, 10, 404, 196),
        (1017, 1286, 716, 32, 68, 13, 457, 188),
    ],
    WNUT: [
        (1079, 787, 373, 162, 53, 36, 163, 455),
        (1079, 891, 365, 134, 51, 65, 276, 464),
        (1079, 824, 388, 127, 79, 49, 181, 436),
        (1079, 617, 355, 93, 47, 31, 91, 553),
    ],
}


def campaign(reference):
    return [reference, *sorted([*reference.parent.glob("crf*"), *reference.parent.glob("runs/*")])]


def cases(shared, name):
    return [json.loads(line) for line in (shared / "cases" / name).read_text("utf-8").splitlines()]


@pytest.mark.parametrize("reference", COUNTS)
def test_counts(corpora, reference):
    systems = normalizer.score(*campaign(corpora / reference)).systems
    assert [astuple(system.counts) for system in systems] == COUNTS[reference]


@pytest.mark.parametrize(
    ("name", "targets"),
    [("patent", [45.47, 47.88, 62.68]), ("patent-epo", [36.38, 61.38, 71.45]), ("gene", [70.27])],
)
def test_the_default_rules_help_and_break_nothing(corpora, name, targets):
    systems = normalizer.impact(*campaign(corpora / "campaigns" / name / "reference")).systems
    assert all(
        100 * s.after.ser <= target and not s.broken
        for s, target in zip(systems, targets, strict=True)
    )


def test_campaigns_pass_our_dtds(corpora):
    paths = (corpora / "campaigns" / name for name in ("gene", "patent", "patent-epo"))
    assert normalizer.validate(*paths).ok


def test_alignment_cases(shared, write):
    for case in cases(shared, "alignment.jsonl"):
        k = (
            normalizer.score(write("r.txt", case["reference"]), write("h.txt", case["hypothesis"]))
            .systems[0]
            .counts
        )
        assert (case["R"], case["H"], case["cost"]) == (
            k.R,
            k.H,
            k.I + k.D + k.TF + (k.T + k.F) / 2,
        )


def test_rule_cases(shared, write):
    for case in cases(shared, "rules.jsonl"):
        path = write("a.xml", xml(case["before"]))
        findings = normalizer.normalize(path, task=case["task"], in_place=True).findings
        assert (path.read_text("utf-8"), bool(findings)) == (xml(case["after"]), "reported" in case)


def test_goldbloom(shared):
    paths = (shared / "cases" / f"goldbloom-{side}.txt" for side in ("reference", "hypothesis"))
    system = normalizer.score(*paths, measures=["spatial"]).systems[0]
    assert (*astuple(system.spatial)[:8], system.ser) == (5, 3, 1, 2, 5 / 9, 3 / 9, 0.5, 0.3, 0.5)


def test_published_f1_on_wnut(corpora):
    systems = normalizer.score(*campaign(corpora / WNUT), measures=["strict"]).systems
    assert [round(100 * system.strict.f1, 2) for system in systems] == [39.98, 37.06, 40.78, 41.86]


def test_speech(corpora):
    paths = (
        corpora / "campaigns/speech" / name
        for name in ("reference", "manual", "asr-good", "asr-poor")
    )
    manual, good, poor = normalizer.score(*paths, align=True).systems
    assert astuple(manual.counts) == (196, 277, 194, 0, 0, 0, 83, 2)
    assert (good.ser, poor.ser) == pytest.approx((0.77, 0.97), abs=0.01)
    assert (good.noise.word_error_rate, poor.noise.word_error_rate) == pytest.approx(
        (0.175, 0.55), abs=0.006
    )


@pytest.mark.parametrize(
    ("reference", "target"), [("campaigns/patent/reference", 0.36), (WNUT, 0.65)]
)
def test_voting(corpora, tmp_path, reference, target):
    reference, *runs = campaign(corpora / reference)
    normalizer.combine(*runs, output=tmp_path / "merged")
    assert normalizer.score(reference, tmp_path / "merged").systems[0].ser <= target


@pytest.mark.parametrize(("name", "tags"), [("epo", "patcit|nplcit|text"), ("grobid", "ref|bibl")])
def test_published_patents_keep_their_bytes(corpora, tmp_path, name, tags):
    assert normalizer.normalize(corpora / name, output=tmp_path).changed_entities
    pattern = re.compile(rf"</?(?:{tags})(?:\s[^>]*)?>".encode())
    for path, content in files_in(tmp_path).items():
        assert pattern.sub(b"", content) == pattern.sub(b"", (corpora / name / path).read_bytes())
    assert not normalizer.normalize(tmp_path).changes


def test_epo_faults_are_found_and_mended(corpora, tmp_path):
    def lines(folder, *codes):
        found = normalizer.validate(folder, schema=corpora / "epo/dtds", select=codes).findings
        return [finding.place.line for finding in found]

    assert lines(corpora / "epo", "raw-ampersand", "raw-less-than")[:3] == [93, 118, 308]
    normalizer.normalize(corpora / "epo", output=tmp_path)
    assert [len(lines(folder, "unbalanced-bracket")) for folder in (corpora / "epo", tmp_path)] == [
        92,
        1,
    ]
    assert lines(tmp_path, "schema-violation") == []
    if shutil.which("xmllint"):
        command = ["xmllint", "--noout", "--nonet", "--valid", "--path", corpora / "epo/dtds"]
        runs = [
            subprocess.run([*command, path], capture_output=True) for path in tmp_path.iterdir()
        ]
        assert sum(run.returncode == 0 for run in runs) == 18


def test_gene_trims_are_accepted_by_biocreative(corpora):
    alternatives = normalizer.load(corpora / "bc2gm" / "ALTGENE.eval")
    accepted = {(own.id, own.mention(span)) for own in alternatives for span in own.spans}
    changes = normalizer.normalize(corpora / "bc2gm").changes
    listed = [(c.document, c.after.text) in accepted for c in changes if c.rule == "gene-head-noun"]
    assert sum(listed) >= max(0.95 * len(listed), 0.78 * 469)


@pytest.mark.parametrize(
    ("name", "entities", "errors"),
    [
        ("grobid", 1778, 18),
        (LE_TEMPS, 1017, 0),
        (WNUT, 1079, 0),
        ("europeana", 9836, 0),
        ("bionlp-id", 1996, 0),
        ("pubtator/NLMgene_Test.PubTator", 3053, 0),
        ("pubtator/GNormPlus_Test.PubTator", 4849, 4),
        ("nerwip", 2243, 0),
        ("jsonl/prodigy", 238, 0),
        ("jsonl/doccano", 1229, 0),
        ("speech-formats/lvc_ref.stm", 0, 0),
        ("speech-formats/lvc_hyp.ctm", 0, 0),
    ],
)
def test_every_format_loads_and_converts(corpora, tmp_path, name, entities, errors):
    path = corpora / name
    result = normalizer.validate(path)
    assert (result.entities, sum(f.severity == "error" for f in result.findings)) == (
        entities,
        errors,
    )
    if result.format not in ("nerwip", "ctm"):
        normalizer.normalize(path, rules="none", output=f"{tmp_path}/same/")
        for copy, content in files_in(tmp_path / "same").items():
            assert content == ((path if path.is_dir() else path.parent) / copy).read_bytes()
    for to in ("xml", "conll", "brat", "jsonl"):
        losses = normalizer.convert(path, to=to, output=tmp_path / to, allow_loss=True).losses
        kept = normalizer.score(path, tmp_path / to).systems[0].counts.C
        assert kept == entities - losses.get("nested or overlapping span", 0)


@pytest.mark.parametrize("name", [LE_TEMPS, "europeana"])
def test_old_newspapers_keep_their_names(corpora, name):
    for change in normalizer.normalize(corpora / name, task="oldpress").changes:
        lost = change.before.text.replace(change.after.text, "").strip()
        assert change.rule == "brackets" or lost in (",", ":", ".", "la", "l'")
        assert lost != "." or len(change.after.text.split()[-1]) > 4


def test_audit(corpora):
    epo, patent, press = (
        normalizer.audit(corpora / name).edges
        for name in ("campaigns/patent-epo/reference", "campaigns/patent/reference", "europeana")
    )
    assert (epo[0].item, epo[0].role, epo[0].rule) == (")", "owed", "brackets")
    assert (patent[0].item, patent[0].rule) == (".", "final-period")
    assert {edge.rule for edge in press if edge.item in ("Le", "La")} == {None}
    assert any(edge.item in ("le", "la") for edge in press)


def test_suggest_fixes_half_of_the_gene_boundaries(corpora):
    gain = normalizer.suggest(*campaign(corpora / "campaigns/gene/reference")).gain
    assert (
        gain.boundary_errors == 659 and gain.net_fixed >= 330 and gain.ser_after < gain.ser_before
    )


def test_suggest_cuts_no_name(shared, corpora):
    rules = normalizer.suggest(*campaign(corpora / "campaigns/gene/reference")).rule_set
    names = shared / "cases/inputs/rules/whole-names.txt"
    assert not normalizer.normalize(names, rules=rules).changes


def test_suggest_finds_the_owed_brackets(corpora):
    paths = campaign(corpora / "campaigns/patent-epo/reference")

    def gain(rules):
        systems = normalizer.impact(*paths, rules=rules).systems
        return sum(system.before.ser - system.after.ser for system in systems)

    assert gain(normalizer.suggest(*paths).rule_set) >= 0.9 * gain("brackets")


def test_judged_changes(shared, corpora):
    judged = cases(shared, "judged.jsonl")
    made = set()
    habits = {}
    for file, task in {(case["file"], case["task"]) for case in judged}:
        result = normalizer.normalize(corpora / file, task=task)
        made |= {(file, task, own.line, own.rule, own.before.text) for own in result.changes}
        habits[file] = result.habits
    verdicts = {"damage": [], "acceptable": []}
    for case in judged:
        key = tuple(case[name] for name in ("file", "task", "line", "rule", "before"))
        # This part of the Spanish corpus keeps its quotation marks inside, 77 to 2.
        if "esp.testa" not in case["file"]:
            verdicts[case["verdict"]].append(key in made)
    assert sum(verdicts["damage"]) <= 0.1 * len(verdicts["damage"])
    assert sum(verdicts["acceptable"]) >= 0.9 * len(verdicts["acceptable"])
    assert "77 of 79" in habits["gold/conll2002-es/esp.testa"][0]


def test_careful_references_raise_few_doubts(corpora):
    results = map(normalizer.normalize, (corpora / "gold").glob("*/*"))
    codes = [finding.code for result in results for finding in result.findings]
    assert codes.count("needs-review") <= 431 / 5


@pytest.mark.parametrize(
    ("training", "reference", "highest_ser"),
    [
        ("patent", "campaigns/patent/reference", 0.17),
        ("gene", "campaigns/gene/reference", 0.38),
        ("letemps", LE_TEMPS, 0.79),
    ],
)
def test_the_baseline_tagger(corpora, tmp_path, training, reference, highest_ser):
    run = f"{tmp_path}/run/"
    normalizer.tag(corpora / reference, train=corpora / "training" / training, output=run)
    assert normalizer.score(corpora / reference, run).systems[0].ser <= highest_ser
