"""Broken models and baselines that a gate must not pass under its defaults."""

import json

import pytest
from pytest import approx

from analysis.gate.datasets import GROUND_TRUTH, NAMES, make_boxes, make_predictions
from support.tiny import make_box, make_ground_truth

CLASS_DROP = ("--class-max-drop", "0.03")


def shift_boxes(predictions):
    return [record | {"bbox": [record["bbox"][0], 500, 20, 30]} for record in predictions]


@pytest.mark.parametrize("protocol", ["coco", "voc07", "voc", "ultralytics", "ultralytics@8.3.100"])
@pytest.mark.parametrize("confidence", ["0.5", "0.95"])
@pytest.mark.parametrize(("baseline_tp", "has_vanished"), [(1, False), (2, False), (3, True), (4, True)])
def test_a_vanished_rare_class_fails(gate, protocol, confidence, baseline_tp, has_vanished):
    # At 0.95 the baseline's owls are below the confidence, so only its AP shows that it detected them.
    common = make_predictions(owl=0, score=0.99)
    baseline = gate.save_baseline(
        common + make_predictions(0, 0, baseline_tp), "--protocol", protocol, "--conf", confidence
    )
    results = gate.report(common, *baseline, *CLASS_DROP, status=int(has_vanished))["results"]
    (owl,) = (result for result in results if result["class"] == "owl")
    assert (owl["verdict"], "vanished" in owl["reason"]) == ("fail" if has_vanished else "skip", has_vanished)


def test_a_class_vanishes_below_the_confidence(gate):
    low_scoring_owls = make_predictions(owl=0) + make_predictions(0, 0, 4, score=0.01)
    (failure,) = gate.assert_fails(low_scoring_owls, *gate.save_baseline(), "--class-max-drop", "recall=0.1")
    assert (failure["class"], failure["baseline"], failure["value"]) == ("owl", 1, 0)


def test_a_vanished_class_within_its_limit_passes(gate):
    gate.assert_passes(
        make_predictions(owl=0),
        *gate.save_baseline(make_predictions(owl=3)),
        "--class-max-drop",
        "recall=0.75",
    )


@pytest.fixture
def significant_options(write):
    """Options for a baseline that detects four owls, all on image 1."""
    owls = [make_box(600 + 50 * index, category=3) for index in range(4)]
    write(
        "gt.json", make_ground_truth(*make_boxes((20, 20, 0)), *owls, names=("cat", "dog", "owl"), images=20)
    )
    baseline = make_predictions(owl=0) + [owl | {"score": 0.9} for owl in owls]
    return "--baseline-predictions", write("old.json", baseline), "--significant"


@pytest.mark.parametrize(
    "metric", ["mAP", "AR", "mAP_small", "precision", "recall", "f1", "owl:mAP", "owl:recall"]
)
def test_a_vanished_class_fails_with_significant(gate, significant_options, metric):
    # (19/20)^20 = 36% of the resamples lack image 1, so the interval of the mean includes 0.
    (failure,) = gate.assert_fails(
        make_predictions(owl=0), *significant_options, "--max-drop", f"{metric}=0.3"
    )
    assert failure["change"] == approx(-1 if ":" in metric else -1 / 3)
    assert "vanished" in failure["reason"]


def test_significant_tolerates_only_the_rest_of_the_drop(gate, significant_options):
    # The owls lower mean recall by 1/3, which is within the limit, and one cat by another 1/60.
    (result,) = gate.assert_passes(
        make_predictions(cat=19, owl=0), *significant_options, "--max-drop", "recall=0.34"
    )
    assert result["change"] == approx(-1 / 3 - 1 / 60)
    assert "within noise" in result["reason"]


def test_min_precision_counts_a_class_without_predictions(gate):
    (failure,) = gate.assert_fails(make_predictions(dog=0), "--min", "precision=0.95")
    assert failure["value"] == approx((1 + 0 + 1) / 3)


def test_macro_precision_of_an_old_baseline_is_recomputed(gate, tmp_path):
    baseline = gate.save_baseline(make_predictions(dog=0))
    path = tmp_path / "baseline.json"
    report = json.loads(path.read_text())
    report["metrics"]["precision"] = 1  # as release 0.1.0 saved it: the mean of cat and owl
    path.write_text(json.dumps(report))
    (result,) = gate.assert_passes(make_predictions(dog=0), *baseline, "--max-drop", "precision=0")
    assert (result["baseline"], result["change"]) == (approx(2 / 3), 0)


def test_a_baseline_of_zero_is_rejected(gate):
    unmatched = shift_boxes(make_predictions())
    rules = ("--max-drop", "0.005", "--allow", "no-overlap")
    for baseline in (gate.save_baseline(unmatched), ("--baseline-predictions", "old.json")):
        assert "mAP is 0" in gate.get_error(unmatched, *baseline, *rules)


def test_a_baseline_within_the_limit_of_zero_passes_only_a_better_model(gate):
    # One cat of twenty reaches 6 of the 101 recall points: mAP is 6/101/3 = 0.0198.
    rules = (*gate.save_baseline(make_predictions(1, 0, 0)), "--allow", "no-overlap", "--max-drop", "0.02")
    (failure,) = gate.assert_fails(make_predictions(1, 0, 0), *rules)
    assert (failure["baseline"], "tests nothing" in failure["reason"]) == (approx(6 / 303), True)
    gate.assert_passes(make_predictions(), *rules)


def test_an_invalidating_note_fails_unless_allowed(gate, write):
    unmatched, rule = shift_boxes(make_predictions()), ("--max", "fppi=5")
    (failure,) = gate.assert_fails(unmatched, *rule)
    assert (failure["rule"], failure["note"]) == ("fail_on", "no-overlap")
    assert "--allow no-overlap" in failure["reason"]
    assert len(gate.assert_fails(unmatched, *rule, "--fail-on", "no-overlap")) == 1
    gate.assert_fails(unmatched, *rule, "--allow", "labels-copied")
    gate.assert_passes(unmatched, *rule, "--allow", "labels-copied,no-overlap")
    gate.assert_passes(
        unmatched, "--rules", write("rules.json", {"max": {"fppi": 5}, "allow": ["no-overlap"]})
    )


@pytest.mark.parametrize("code", ["no-overlap", "labels-copied"])
def test_a_baseline_with_an_invalidating_note_is_rejected_unless_allowed(gate, tmp_path, code):
    rules = (*gate.save_baseline(), "--max-drop", "0")
    path = tmp_path / "baseline.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"notes": [{"code": code}]}))
    assert f"the baseline has the note {code}" in gate.get_error(make_predictions(), *rules)
    gate.assert_passes(make_predictions(), *rules, "--allow", code)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--allow", "no_overlap", "--min", "mAP=0.5"], "no note has the code"),
        (["--allow", "no-overlap", "--fail-on", "no-overlap"], "both name no-overlap"),
        (["--allow", "no-overlap"], "there is no rule"),
        (["--group-by", "folder", "--min", "mAP=0.5"], "add --significant"),
    ],
)
def test_options_that_would_have_no_effect_are_rejected(gate, options, message):
    assert message in gate.get_error(make_predictions(), *options)


@pytest.mark.parametrize(
    "predictions",
    [make_predictions(score=1), make_ground_truth(*make_predictions(score=1), names=NAMES, images=20)],
    ids=["detector", "ground-truth"],
)
def test_perfect_predictions_pass(gate, predictions):
    gate.assert_passes(
        predictions, *gate.save_baseline(predictions), "--min", "mAP=1", "--max-drop", "0", *CLASS_DROP
    )


def test_a_test_set_that_lost_most_images_fails(gate, write):
    # Images 1 to 4 have three objects each and the others two: 9 images have 22 of the 44, and 8 have 20.
    for image_count, status in ((9, 0), (8, 1)):
        write("gt.json", GROUND_TRUTH | {"images": GROUND_TRUTH["images"][:image_count]})
        results = gate.report(make_predictions(image_count, image_count), "--min", "mAP=0.9", status=status)[
            "results"
        ]
    assert (results[0]["verdict"], results[0]["note"]) == ("fail", "most-images-unlisted")
    gate.assert_passes(make_predictions(8, 8), "--min", "mAP=0.9", "--allow", "most-images-unlisted")


def test_max_fn_needs_objects(gate):
    without_owls = ("--images", "5,6")
    assert (
        "no objects" in gate.assert_fails(make_predictions(), *without_owls, "--max", "owl:fn=0")[0]["reason"]
    )
    gate.assert_passes(make_predictions(), *without_owls, "--max", "owl:fp=0", "--max", "cat:fn=0")


def test_a_drop_fails_with_only_two_videos_to_resample(gate, write):
    images = [image | {"video_id": image["id"] % 2} for image in GROUND_TRUTH["images"]]
    options = (
        "--baseline-predictions",
        write("old.json", make_predictions()),
        "--significant",
        "--max-drop",
        "0",
    )
    gate.assert_passes(make_predictions(cat=19), *options)
    write("gt.json", GROUND_TRUTH | {"images": images})
    report = gate.report(make_predictions(cat=19), *options, status=1)
    assert "too few groups" in report["results"][0]["reason"]
    assert "few-groups" in [note["code"] for note in report["notes"]]


def test_the_candidate_gets_the_inferred_class_mapping_of_the_baseline(gate, write):
    # Only cats (id 1) are labeled. Class 0 is cat by position; class 1 would be cat by id.
    objects = [make_box(100, 100, 200, 200, image=image) for image in range(1, 21)]
    write("gt.json", make_ground_truth(*objects, names=("cat", "dog"), images=20))
    for directory, class_id in (("old", 0), ("new", 1)):
        for image in range(1, 21):
            write(f"{directory}/{image}.txt", f"{class_id} 0.2 0.2 0.2 0.2 0.9\n")
    for baseline in (gate.save_baseline("old"), ("--baseline-predictions", "old")):
        gate.assert_passes("old", *baseline, "--max-drop", "0")
        (failure,) = gate.assert_fails("new", *baseline, "--max-drop", "0.01")
        assert (failure["baseline"], failure["value"]) == (approx(1), 0)
