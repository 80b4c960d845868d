import pytest
from conftest import SAMPLES

import normalizer

PATHS = [SAMPLES / "patent" / name for name in ("reference", "tagger", "patterns")]


def ser_after(rules, apply="both"):
    """The long way: normalize each side, then score."""
    sides = [
        normalizer.normalize(
            normalizer.load(path), rules=rules if apply in ("both", side) else "none"
        ).documents
        for path, side in zip(PATHS, ("reference", "hypothesis"), strict=False)
    ]
    return normalizer.score(*sides).systems[0].ser


@pytest.mark.parametrize("apply", ["both", "reference", "hypothesis"])
def test_each_figure_is_what_normalizing_and_scoring_give(apply):
    system = normalizer.impact(*PATHS, apply=apply, details=True).systems[0]
    assert system.before.ser == ser_after("none")
    assert system.after.ser == ser_after("patent", apply)
    for rule in system.rules:
        alone = ser_after(normalizer.load_rules(enable=[rule.rule]), apply)
        without = ser_after(normalizer.load_rules("patent", disable=[rule.rule]), apply)
        assert rule.ser_change_alone == pytest.approx(alone - system.before.ser)
        assert rule.ser_change_without == pytest.approx(without - system.after.ser)
    steps = sum(rule.ser_change_in_order for rule in system.rules)
    assert steps == pytest.approx(system.after.ser - system.before.ser)
    assert system.fixed - system.broken == system.after.counts.C - system.before.counts.C


def test_what_a_rule_fixes_and_breaks(annonorm, write):
    reference = write("r.txt", "<a>x1.</a> A <a>x2</a>. A <a>x3.</a> A <a>y z</a> <a>w</a>")
    run = write("h.txt", "<a>x1.</a> A <a>x2.</a> A <a>x3.</a> A <c>y</c> z w")
    result = annonorm.json("impact", reference, run, "--apply", "hypothesis")
    system = result["systems"][0]
    rule = next(rule for rule in system["rules"] if rule["rule"] == "final-period")
    assert (
        rule["reference_changed"],
        rule["hypothesis_changed"],
        rule["fixed"],
        rule["broken"],
    ) == (0, 3, 1, 2)
    assert [example["outcome"] for example in rule["examples"]] == ["broken", "broken", "fixed"]
    assert system["floor"] == 1.5 / 5
    assert annonorm.json("impact", reference, run)["reference_changed"] == 2
    assert "broke a correct pair" in annonorm("impact", reference, run, "--apply", "hypothesis").out


def test_a_change_of_ranking_is_said(annonorm):
    paths = (SAMPLES / "patent-epo" / f"{name}.xml" for name in ("reference", "tagger", "patterns"))
    assert "The ranking changed." in annonorm("impact", *paths).out
    assert "The ranking did not change." in annonorm("impact", *PATHS).out


def test_the_signature_follows_what_the_rules_do(annonorm):
    options = [(), ("--disable", "quotes"), ("--apply", "reference")]
    assert len({annonorm.json("impact", *PATHS, *own)["signature"] for own in options}) == 3
