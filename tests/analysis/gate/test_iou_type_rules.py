"""`check` on runs with several IoU types."""

import copy
import json
from pathlib import Path

import pytest
from pycocotools import mask as mask_utils
from pytest import approx

from support.rectangle_masks import GROUND_TRUTH, convert_masks_to_boxes, make_predictions, remove_masks

VERSION_2 = Path(__file__).parent / "version-2"
ACCEPTED, WORSE_MASKS = make_predictions(), make_predictions(mask_shift=0.45)


@pytest.fixture
def gate(gate, write):
    write("gt.json", GROUND_TRUTH)
    return gate


@pytest.fixture(params=["report", "predictions", "both"])
def baseline(request, gate):
    report_options, prediction_options = gate.save_baseline(ACCEPTED), ("--baseline-predictions", "old.json")
    return {"report": report_options, "predictions": prediction_options}.get(
        request.param, report_options + prediction_options
    )


def get_verdicts(results):
    return {result["metric"]: result["verdict"] for result in results}


def test_a_bare_drop_rule_applies_to_every_type(gate, baseline):
    assert get_verdicts(gate.assert_passes(ACCEPTED, *baseline, "--max-drop", "0")) == {
        "mAP": "pass",
        "segm.mAP": "pass",
    }
    [failure] = gate.assert_fails(WORSE_MASKS, *baseline, "--max-drop", "0.01")
    assert (failure["metric"], failure["iou_type"]) == ("segm.mAP", "segm")
    assert get_verdicts(gate.assert_passes(WORSE_MASKS, *baseline, "--max-drop", "bbox.mAP=0")) == {
        "mAP": "pass"
    }


@pytest.mark.parametrize("significance", [(), ("--significant", "--resamples", "100")])
def test_mask_results_equal_those_of_a_box_run_at_its_own_confidence(gate, write, significance):
    def get_results(convert, prefix):
        write("old.json", convert(ACCEPTED))
        rules = [
            f"--max-drop={prefix}recall=0",
            f"--max-drop=car:{prefix}mAP=0.01",
            f"--class-max-drop={prefix}fp=1",
            f"--min={prefix}f1=0.01",
        ]
        report = gate.report(
            convert(WORSE_MASKS), "--baseline-predictions", "old.json", *rules, *significance, status=1
        )
        return [
            result | {"metric": result["metric"].removeprefix(prefix), "iou_type": None}
            for result in report["results"]
        ]

    assert get_results(list, "segm.") == get_results(convert_masks_to_boxes, "")


def test_a_significant_mask_drop_fails_a_bare_rule(gate):
    gate.save_baseline(ACCEPTED)
    options = ["--baseline-predictions", "old.json", "--significant", "--resamples", "100", "--max-drop", "0"]
    [failure] = gate.assert_fails(WORSE_MASKS, *options)
    assert (failure["metric"], failure["high"] < 0) == ("segm.mAP", True)


def test_each_type_inherits_its_own_confidence(gate, tmp_path):
    options = gate.save_baseline(ACCEPTED)
    saved = json.loads((tmp_path / "baseline.json").read_text())
    report = gate.report(WORSE_MASKS, *options, "--max-drop", "recall=0", status=1)
    expected, actual = (
        [entry["metrics"]["confidence"] for entry in [r, r["iou_types"]["segm"]]] for r in [saved, report]
    )
    assert actual == expected
    assert expected[0] != expected[1]


def test_a_bare_minimum_means_the_primary_type(gate, boxeval, write):
    report = boxeval.report("eval", "gt.json", write("new.json", ACCEPTED))
    expected = [report["metrics"]["mAP"], report["iou_types"]["segm"]["metrics"]["mAP"]]
    write("rules.json", {"min": {"mAP": 0.01, "SEGM.map": 0.01}})
    assert [result["value"] for result in gate.assert_passes(ACCEPTED, "--rules", "rules.json")] == expected
    [result] = gate.assert_passes(
        ACCEPTED, *gate.save_baseline(ACCEPTED, "--iou-type", "segm"), "--min", "mAP=0.01"
    )
    assert (result["iou_type"], result["value"]) == ("segm", expected[1])


def test_a_rule_adds_its_type_to_the_run(gate):
    for options in [(), gate.save_baseline(ACCEPTED, "--iou-type", "bbox")]:
        results = gate.assert_passes(ACCEPTED, *options, "--min", "mAP=0.01", "--min", "obb.mAP50=0.01")
        assert [result["iou_type"] for result in results] == ["bbox", "obb"]


@pytest.mark.parametrize(
    "rule", [("--max-drop", "0.5"), ("--max-drop", "bbox.mAP=0.1"), ("--min", "mAP=0.01")]
)
def test_a_candidate_without_the_masks_of_the_baseline_is_an_error(gate, baseline, rule):
    assert "the predictions have no masks" in gate.get_error(remove_masks(ACCEPTED), *baseline, *rule)


def test_masks_that_cannot_be_scored_are_an_error_if_required(gate, baseline):
    invalid = [ACCEPTED[0] | {"segmentation": {"size": [400, 400], "counts": [1, 2]}}, *ACCEPTED[1:]]
    assert "new.json" in gate.get_error(invalid, *baseline, "--max-drop", "0.01")
    assert "new.json" in gate.get_error(invalid, "--min", "segm.mAP=0.01")
    assert "iou-type-skipped" in gate.run(invalid, "--min", "mAP=0.01", status=0).stderr


def test_a_baseline_whose_masks_were_skipped_is_weak(gate):
    invalid = [ACCEPTED[0] | {"segmentation": {"size": [400, 400], "counts": [1, 2]}}, *ACCEPTED[1:]]
    output = gate.run(WORSE_MASKS, *gate.save_baseline(invalid), "--max-drop", "0", status=0)
    assert "drops are checked only for bbox" in output.stderr


def test_types_that_a_run_lacks_are_errors(gate):
    assert "a rule names the IoU type segm" in gate.get_error(
        remove_masks(ACCEPTED), "--min", "segm.mAP=0.01"
    )
    assert "--iou-type is bbox" in gate.get_error(ACCEPTED, "--iou-type", "bbox", "--min", "segm.mAP=0.01")
    assert 'no metric "mask.mAP"' in gate.get_error(ACCEPTED, "--min", "mask.mAP=0.01")
    options = gate.save_baseline(ACCEPTED)
    assert "the baseline has the IoU type segm" in gate.get_error(
        ACCEPTED, *options, "--iou-type", "bbox", "--max-drop", "0"
    )
    options = gate.save_baseline(ACCEPTED, "--iou-type", "bbox")
    assert "the baseline has only bbox" in gate.get_error(ACCEPTED, *options, "--max-drop", "segm.mAP=0")


def test_the_order_of_types_may_differ_from_the_baseline(gate):
    options = [*gate.save_baseline(ACCEPTED), "--iou-type", "segm,obb,bbox", "--max-drop", "recall=0"]
    assert get_verdicts(gate.assert_passes(ACCEPTED, *options)) == {"recall": "pass", "bbox.recall": "pass"}


def test_a_baseline_without_types_gates_only_boxes(gate, write, tmp_path):
    options = gate.save_baseline(remove_masks(ACCEPTED))
    report = json.loads((tmp_path / "baseline.json").read_text())
    del report["settings"]["iou_types"], report["inputs"]["shape_fingerprint"], report["iou_type"]
    write("baseline.json", report)
    assert get_verdicts(gate.assert_passes(WORSE_MASKS, *options, "--max-drop", "0")) == {"mAP": "pass"}


@pytest.mark.parametrize(
    "keys",
    [
        ["iou_types"],
        ["iou_types", "segm", "classes"],
        ["settings", "iou_types"],
        ["inputs", "shape_fingerprint"],
    ],
)
def test_a_baseline_that_lost_a_key_is_rejected(gate, write, tmp_path, keys):
    options = gate.save_baseline(ACCEPTED)
    parent = report = json.loads((tmp_path / "baseline.json").read_text())
    for key in keys[:-1]:
        parent = parent[key]
    del parent[keys[-1]]
    write("baseline.json", report)
    assert "missing or invalid" in gate.get_error(WORSE_MASKS, *options, "--max-drop", "0")


def test_every_output_names_the_type(gate, tmp_path):
    options = [
        *gate.save_baseline(ACCEPTED),
        "--max-drop",
        "0.01",
        "--junit",
        "junit.xml",
        "--markdown",
        "summary.md",
    ]
    text = gate.run(WORSE_MASKS, *options, status=1).stdout
    expected = ["segm.mAP drop <= 0.01", "bbox.mAP drop <= 0.01"]
    assert [case.get("name") for case in gate.read_junit().iter("testcase")] == expected
    assert all(title in text for title in expected)
    assert "segm.mAP drop" in (tmp_path / "summary.md").read_text()


def test_the_shape_fingerprint_follows_only_the_shapes(gate, boxeval, write):
    def get_fingerprints(ground_truth, *options):
        inputs = boxeval.report("eval", write("gt.json", ground_truth), "old.json", *options)["inputs"]
        return inputs["fingerprint"], inputs["shape_fingerprint"]

    options = gate.save_baseline(ACCEPTED)
    fingerprint, shape_fingerprint = expected = get_fingerprints(GROUND_TRUTH)
    assert get_fingerprints(GROUND_TRUTH, "--iou-type", "bbox") == (fingerprint, None)
    reordered = {key: records[::-1] for key, records in GROUND_TRUTH.items()}
    assert get_fingerprints(reordered, "--iou-type", "segm", "--threads", "3") == expected
    edited = copy.deepcopy(GROUND_TRUTH)
    edited["annotations"][7]["segmentation"][0][0] += 1
    edited_fingerprint, edited_shape_fingerprint = get_fingerprints(edited)
    assert edited_fingerprint == fingerprint
    assert edited_shape_fingerprint != shape_fingerprint
    assert "a mask, a keypoint or a rotated box has changed" in gate.get_error(
        ACCEPTED, *options, "--max-drop", "0"
    )


def test_a_bare_drop_rule_skips_a_type_without_its_metric(boxeval, project_root):
    ground_truth, predictions = (
        project_root / f"data/keypoints/{name}.json" for name in ["ground_truth", "predictions"]
    )
    arguments = ["check", ground_truth, predictions, "--baseline-predictions", predictions]
    results = boxeval.report(*arguments, "--max-drop", "AR50=0", "--max-drop", "AR1=0")["results"]
    assert [result["metric"] for result in results] == ["keypoints.AR50", "AR1"]
    assert 'no metric "AR1" for keypoints' in boxeval.get_error(*arguments, "--max-drop", "keypoints.AR1=0")


@pytest.mark.parametrize(
    ("name", "expected_types"),
    [("segm", ["segm"]), ("bbox-segm", ["bbox", "segm"]), ("keypoints", ["keypoints"]), ("obb", ["obb"])],
)
def test_stored_reports_are_baselines(boxeval, name, expected_types):
    inputs = [
        VERSION_2 / f"{'rotated_' * (name == 'obb')}{stem}.json" for stem in ["ground_truth", "predictions"]
    ]
    options = ["--baseline", VERSION_2 / f"report-{name}.json", "--max-drop", "0", "--max-drop", "recall=0"]
    results = boxeval.report("check", *inputs, *options)["results"]
    assert [result["iou_type"] for result in results] == expected_types * 2
    assert [result["change"] for result in results] == approx([0] * len(results), abs=1e-12)


def test_compressing_an_rle_keeps_a_baseline_comparable(boxeval, write):
    ground_truth = json.loads((VERSION_2 / "ground_truth.json").read_text())
    crowd = ground_truth["annotations"][-1]["segmentation"]
    options = [
        VERSION_2 / "predictions.json",
        "--baseline",
        VERSION_2 / "report-segm.json",
        "--max-drop",
        "0",
    ]
    crowd["counts"] = mask_utils.frPyObjects(crowd, *crowd["size"])["counts"].decode()
    boxeval("check", write("gt.json", ground_truth), *options)
    crowd["counts"] = [7201, 799]
    assert "a mask" in boxeval.get_error("check", write("gt.json", ground_truth), *options)


def test_stored_thresholds_apply(boxeval):
    path = VERSION_2 / "thresholds-segm.json"
    report = boxeval.report(
        "thresholds", VERSION_2 / "ground_truth.json", VERSION_2 / "predictions.json", "--apply", path
    )
    assert (report["iou_type"], report["metrics"]) == ("segm", json.loads(path.read_text())["metrics"])


def test_a_bare_drop_rule_needs_every_type_of_the_baseline_predictions(gate, write):
    invalid = [ACCEPTED[0] | {"segmentation": {"size": [400, 400], "counts": [1, 2]}}, *ACCEPTED[1:]]
    baseline = ("--baseline-predictions", write("old.json", invalid).name)
    message = gate.get_error(WORSE_MASKS, *baseline, "--max-drop", "0")
    assert "old.json" in message and "segm was not evaluated" in message and "--iou-type bbox" in message
    gate.assert_passes(WORSE_MASKS, *baseline, "--max-drop", "0", "--iou-type", "bbox")
    gate.assert_passes(WORSE_MASKS, *baseline, "--max-drop", "bbox.mAP=0")
