"""What each rule checks, and the cases in which one could pass by accident."""

import random

import pytest
from pytest import approx

from analysis.gate.datasets import add_low_score_fps, compute_ap, make_gate_ground_truth, make_predictions
from support.tiny import make_box, make_ground_truth


def test_min_and_max_rules(gate):
    half_the_cats = make_predictions(cat=10, fp_count=5)
    rules = ("--min", "recall=0.8", "--min", "cat:recall=0.6", "--max", "fppi=0.2", "--max", "dog:fp=0")
    failures = [(r["metric"], r["class"], r["value"]) for r in gate.assert_fails(half_the_cats, *rules)]
    assert failures == [("recall", "cat", 0.5), ("fppi", None, 5 / 20)]


def test_a_class_can_drop_while_the_mean_is_unchanged(gate):
    baseline = gate.save_baseline(make_predictions(dog=10))
    rules = ("--max-drop", "0.005", "--class-max-drop", "0.03")
    (failure,) = gate.assert_fails(make_predictions(cat=10), *baseline, *rules)
    assert (failure["class"], failure["metric"], failure["every_class"]) == ("cat", "mAP", True)
    assert [failure[key] for key in ("baseline", "value", "change")] == approx(
        [1, compute_ap(0.5), compute_ap(0.5) - 1]
    )


def test_the_example_regresses_on_bicycles_alone(boxeval, example):
    boxeval("eval", *example, "--json", "baseline.json")
    new = example[1].with_name("predictions_new.json")
    rules = ("--baseline", "baseline.json", "--max-drop", "0.005", "--class-max-drop", "0.03")
    results = boxeval.report("check", example[0], new, *rules, status=1)["results"]
    assert [r["class"] for r in results if r["verdict"] == "fail"] == ["bicycle"]


def test_a_value_equal_to_the_limit_passes(gate):
    assert 0.8 - 0.7 > 0.1
    baseline = gate.save_baseline(make_predictions(cat=16))
    gate.assert_passes(
        make_predictions(cat=14), *baseline, "--max-drop", "cat:recall=0.1", "--min", "cat:recall=0.7"
    )
    gate.assert_fails(make_predictions(cat=14), *baseline, "--max-drop", "cat:recall=0.099999999")
    gate.assert_fails(make_predictions(cat=14), "--min", "cat:recall=0.700000001")


def test_a_perfect_detector_passes_a_minimum_of_one(gate, write):
    write("gt.json", make_ground_truth(make_box(0)))
    (result,) = gate.assert_passes([make_box(0, score=0.9)], "--min", "mAP=1")
    assert result["value"] == approx(1)


def test_max_drop_limits_the_rise_of_a_lower_is_better_metric(gate):
    baseline = gate.save_baseline(make_predictions(fp_count=4))
    rules = ("--max-drop", "fppi=0.1", "--max-drop", "cat:fp=2", "--max-drop", "tp=0")
    gate.assert_passes(make_predictions(), *baseline, *rules)
    gate.assert_passes(make_predictions(fp_count=6), *baseline, *rules)
    assert [
        r["change"] for r in gate.assert_fails(make_predictions(fp_count=7), *baseline, *rules)
    ] == approx([3 / 20, 3])
    assert [r["metric"] for r in gate.assert_fails(make_predictions(dog=19), *baseline, *rules)] == ["tp"]


def test_every_metric_equals_that_of_eval_or_thresholds(boxeval, example):
    options = (*example, "--conf", "0.4")
    report, thresholds_report = boxeval.report("eval", *options), boxeval.report("thresholds", *options)
    listing = boxeval.get_error("check", *options, "--min", "nonesuch=0")
    names = [name for name in listing.split("with one of ")[1].strip().split(", ") if name != "confidence"]
    assert {*report["metrics"], "fppi", "log_average_miss_rate", "image_roc_auc"} <= {*names, "confidence"}
    rules = [arg for name in names for scope in ("", "car:") for arg in ("--min", f"{scope}{name}=0")]
    results = boxeval.report("check", *options, *rules)["results"]
    values = {(r["class"], r["metric"]): r["value"] for r in results}
    overall = thresholds_report["metrics"] | report["metrics"]
    assert {name: values[None, name] for name in names} == {name: overall[name] for name in names}
    car = next(
        a | b
        for a, b in zip(thresholds_report["classes"], report["classes"], strict=True)
        if b["name"] == "car"
    )
    class_metrics = boxeval.report("eval", *options, "--classes", "car")["metrics"]
    assert {name: values["car", name] for name in names} == approx(
        {name: (class_metrics | car)[name] for name in names}
    )


def test_rule_status_matches_the_computed_drop(gate):
    rng = random.Random(5)
    for _ in range(8):
        old, new, allowed = rng.randint(5, 20), rng.randint(5, 20), rng.randint(0, 6)
        rules = ("--max-drop", f"cat:recall={allowed / 20}", "--max-drop", f"cat:miss_rate={allowed / 20}")
        exceeds_limit = old - new > allowed
        report = gate.report(
            make_predictions(cat=new),
            *gate.save_baseline(make_predictions(cat=old)),
            *rules,
            status=int(exceeds_limit),
        )
        assert [r["verdict"] for r in report["results"]] == ["fail" if exceeds_limit else "pass"] * 2


@pytest.mark.parametrize("rule", ["--min=mAP_large=0", "--max=mAP_large=0.5", "--max-drop=mAP_large=0.5"])
def test_a_rule_on_an_undefined_metric_fails(gate, rule):
    (failure,) = gate.assert_fails(make_predictions(), *gate.save_baseline(), rule)
    assert (failure["value"], failure["reason"]) == (None, "mAP_large is undefined")


def test_undefined_for_a_class_or_in_the_baseline(gate):
    assert (
        gate.assert_fails(make_predictions(cat=0), "--min", "cat:precision=0")[0]["reason"]
        == "precision is undefined"
    )
    assert gate.assert_fails(make_predictions(cat=0), "--class-min", "precision=0")[0]["class"] == "cat"
    assert (
        gate.assert_fails(
            make_predictions(cat=0), *gate.save_baseline(), "--class-max-drop", "precision=0.5"
        )[0]["class"]
        == "cat"
    )
    baseline = gate.save_baseline(make_predictions(cat=0))
    assert (
        "in the baseline"
        in gate.assert_fails(make_predictions(), *baseline, "--max-drop", "cat:precision=0.5")[0]["reason"]
    )
    unchanged = gate.assert_passes(make_predictions(cat=0), *baseline, "--class-max-drop", "precision=0")
    assert {r["class"]: r["verdict"] for r in unchanged} == {"cat": "skip", "dog": "pass", "owl": "skip"}


@pytest.mark.parametrize(
    "rule",
    [
        "--min=mAP=0",
        "--max=fppi=5",
        "--max-drop=0.999",
        "--max-drop=fp=0",
        "--class-max-drop=0.999",
        "--fail-on=score-floor",
    ],
)
def test_empty_predictions_fail(gate, rule):
    failures = gate.assert_fails([], *gate.save_baseline(make_predictions(cat=1, dog=1, owl=1)), rule)
    assert {r["reason"] for r in failures} == {"there are no predictions"}


def test_rare_classes_are_skipped(gate):
    rule = (*gate.save_baseline(), "--class-max-drop", "0.03")
    results = gate.assert_passes(make_predictions(owl=1), *rule)
    assert [(r["class"], r["verdict"]) for r in results] == [
        ("cat", "pass"),
        ("dog", "pass"),
        ("owl", "skip"),
    ]
    gate.assert_passes(make_predictions(owl=0), *rule, "--min-objects", "5")
    assert gate.assert_fails(make_predictions(owl=0), *rule, "--min-objects", "4")[0]["class"] == "owl"
    assert gate.assert_fails(make_predictions(owl=0), *rule, "--max-drop", "owl:mAP=0.5")[0]["class"] == "owl"


def test_a_class_rule_that_covers_no_class_fails(gate):
    (failure,) = gate.assert_fails(
        make_predictions(), *gate.save_baseline(), "--class-max-drop", "0.03", "--min-objects", "21"
    )
    assert "the largest has 20 objects" in failure["reason"]
    assert (
        "covers no class" in gate.assert_fails(make_predictions(), "--class-min", "mAP_large=0")[0]["reason"]
    )
    baseline = gate.save_baseline(make_predictions(), "--protocol", "voc")
    assert (
        "covers no class"
        in gate.assert_fails(make_predictions(), *baseline, "--class-max-drop", "mAP75=0.1")[0]["reason"]
    )


def test_shifted_scores_are_caught_at_the_baselines_confidence(gate):
    baseline = gate.save_baseline(add_low_score_fps(make_predictions()))
    shifted = make_predictions(score=0.4)
    gate.assert_passes(shifted, *baseline, "--max-drop", "0")
    gate.assert_passes(shifted, "--min", "recall=1")
    for rule in ("--max-drop=recall=0.5", "--min=recall=0.5"):
        report = gate.report(shifted, *baseline, rule, status=1)
        assert (report["metrics"]["confidence"], report["results"][0]["value"]) == (0.501, 0)
    gate.assert_fails(shifted, "--baseline-predictions", "old.json", "--max-drop", "recall=0.5")


def test_a_confidence_rule_needs_an_unfixed_confidence(gate):
    predictions = add_low_score_fps(make_predictions())
    assert gate.assert_passes(predictions, "--min", "confidence=0.5")[0]["value"] == 0.501
    assert "test nothing" in gate.get_error(predictions, "--min", "confidence=0.5", "--conf", "0.6")
    rules = ("--min", "confidence=0.5", "--max-drop", "recall=0.1")
    assert "test nothing" in gate.get_error(predictions, *gate.save_baseline(predictions), *rules)


@pytest.mark.parametrize(
    ("args", "expected_message"),
    [
        ([], "there is no rule"),
        (["--min-objects", "5"], "there is no rule"),
        (["--min", "mAP=60"], "write 60% as 0.6"),
        (["--max", "miss_rate=5"], "write 5% as 0.05"),
        (["--max", "miss_rate=1"], "could never fail"),
        (["--max-drop", "1"], "could never fail"),
        (["--class-max-drop", "3"], "write 3% as 0.03"),
        (["--max-drop", "0.5%"], "write 0.005"),
        (["--max-drop=-0.01"], "cannot be negative"),
        (["--min", "mAP=-1"], "cannot be negative"),
        *(
            (["--max", f"fppi={text}"], "is not a number")
            for text in ("nan", "NaN", "inf", "1e999", "", "0,5", "0.5x", "0x1")
        ),
        (["--max-drop", ""], "is not a number"),
        (["--max-drop", "cat:0.1"], "is not a number"),
        (["--min", "0.5"], "as in mAP50=0.6"),
        (["--min", "=0.5"], "as in mAP50=0.6"),
        (["--min", ":mAP=0.5"], "as in mAP50=0.6"),
        (["--class-max-drop", "cat:mAP=0.1"], "as in 0.03"),
        (["--min", "mAP5O=0.5"], 'no metric "mAP5O"'),
        (["--min", "mAP>=0.5"], 'no metric "mAP>"'),
        (["--min", "mAP=0.9,mAP50=0.1"], "no metric"),
        (["--max-drop", "cat=0.1"], "CLASS:METRIC"),
        (["--max", "cost=5"], "no metric"),
        (["--min", "cow:mAP=0.5"], "the classes are cat, dog, owl"),
        (["--max-drop", "confidence=0.1"], "only an overall"),
        (["--fail-on", "score_floor"], "no note has the code"),
        (["--fail-on", ""], "as in score-floor"),
        (["--class-min", "mAP=0.5", "--min-objects", "0"], "positive integer"),
        (["--min", "mAP=0.5", "--significant"], "--baseline-predictions"),
        (["--min", "mAP=0.5", "--significant", "--baseline-predictions", "old.json"], "only to drop rules"),
        (["--min", "mAP=0.5", "--baseline", "baseline.json"], "given twice"),
        (["--min", "mAP=0.5", "--rules", ""], "needs the name of a file"),
    ],
)
def test_usage_errors(gate, args, expected_message):
    assert expected_message in gate.get_error(make_predictions(), *gate.save_baseline(), *args)


def test_a_drop_needs_a_baseline(gate):
    assert "needs a baseline" in gate.get_error(
        make_predictions(), "--min", "mAP=0.5", "--class-max-drop", "0.1"
    )


def test_a_limit_that_no_drop_can_exceed_is_reported(gate):
    (result,) = gate.assert_passes(
        make_predictions(), *gate.save_baseline(make_predictions(cat=2, dog=2, owl=0)), "--max-drop", "0.5"
    )
    assert result["reason"] == "even 0 would be within the limit"


def test_metric_name_variants(gate):
    results = gate.assert_passes(
        make_predictions(), "--min", "map50 = .5", "--min", "mAP50-95=5e-1", "--max", "FPPI=2"
    )
    assert [r["metric"] for r in results] == ["mAP50", "mAP", "fppi"]
    assert "no metric" in gate.get_error(make_predictions(), "--protocol", "voc", "--min", "mAP50-95=0.5")


def test_class_names_with_colons_and_equals_signs(gate, write):
    write("gt.json", make_gate_ground_truth(("sign:speed=30", "sign", "1")))
    for class_argument, recall in {
        "sign:speed=30": 0.5,
        "SIGN": 0.75,
        "1": 1,
        "id:1": 0.5,
        "2": 0.75,
    }.items():
        assert (
            gate.assert_passes(make_predictions(cat=10, dog=15), "--min", f"{class_argument}:recall=0")[0][
                "value"
            ]
            == recall
        )


def test_duplicate_class_names(gate, write):
    write("gt.json", make_gate_ground_truth(("crane", "crane", "owl")))
    assert "by its id" in gate.get_error(make_predictions(), "--min", "crane:mAP=0.5")
    baseline = gate.save_baseline(make_predictions(cat=10))
    assert [
        r["class_id"] for r in gate.assert_fails(make_predictions(dog=10), *baseline, "--class-max-drop", "0")
    ] == [2]


def test_a_note_can_fail_the_gate(gate):
    filtered = add_low_score_fps(make_predictions())
    (failure,) = gate.assert_fails(filtered, "--fail-on", "no-predictions,score-floor")
    assert (failure["note"], failure["reason"][:22]) == ("score-floor", "no score is below 0.50")
    gate.assert_passes([*filtered, make_box(700, score=0.001)], "--fail-on", "score-floor")


def test_significant_passes_a_small_drop_but_not_a_large_one(gate, write):
    rules = (
        "--baseline-predictions",
        write("old.json", make_predictions()),
        "--max-drop",
        "0",
        "--class-max-drop",
        "0",
    )
    assert len(gate.assert_fails(make_predictions(cat=19), *rules)) == 2
    # A given image of twenty is absent from (19/20)^20 = 36% of the resamples, which then show no change.
    result = gate.assert_passes(make_predictions(cat=19), *rules, "--significant")[0]
    assert result["low"] < result["change"] < result["high"] == 0
    assert result["p"] == approx(2 * 0.95**20, abs=0.1)
    failures = gate.assert_fails(make_predictions(cat=10), *rules, "--significant")
    assert [(r["class"], r["high"] < 0) for r in failures] == [(None, True), ("cat", True)]


def test_a_significant_drop_within_the_limit_passes(gate, write):
    rules = (
        "--baseline-predictions",
        write("old.json", make_predictions()),
        "--significant",
        "--max-drop",
        "0.2",
    )
    assert gate.assert_passes(make_predictions(cat=10), *rules)[0]["high"] < 0


@pytest.mark.parametrize("rule", ["--max-drop=fn=0", "--min=mAP=1"])
def test_significant_applies_only_to_drops_with_an_interval(gate, write, rule):
    rules = (
        "--baseline-predictions",
        write("old.json", make_predictions()),
        "--significant",
        "--max-drop",
        "0.9",
    )
    assert len(gate.assert_fails(make_predictions(owl=3), *rules, rule)) == 1


def test_metric_names_of_the_target_option_are_accepted(boxeval, example):
    rules = "--max", "image-fpr=0.5", "--max", "image_fpr=0.5", "--min", "mAP50-95=0.1"
    results = boxeval.report("check", *example, *rules)["results"]
    assert [result["metric"] for result in results] == ["image_fpr", "image_fpr", "mAP"]
