"""The protocols on masks, keypoints and rotated boxes. record_ultralytics_types.py stored the values of real
Ultralytics releases."""

import json
from pathlib import Path

import pytest
from pycocotools import mask as mask_utils

from support import protocol_cases as cases
from support.tiny import make_ground_truth

STORED = json.loads(Path(__file__).with_name("ultralytics_types.json").read_text())


def write_mask_case(write):
    def make_record(image, category, mask):
        rle = mask_utils.encode(mask)
        segmentation = {"size": rle["size"], "counts": rle["counts"].decode()}
        box = mask_utils.toBbox(rle).tolist()
        return {"image_id": image, "category_id": category + 1, "segmentation": segmentation, "bbox": box}

    objects, results = [], []
    for image, (labels, predictions) in enumerate(cases.make_mask_case(), 1):
        objects += [make_record(image, *label) for label in labels]
        results += [
            make_record(image, category, mask) | {"score": score} for category, mask, score in predictions
        ]
    ground_truth = make_ground_truth(*objects, names=("a", "b"), images=cases.IMAGE_COUNT)
    for image in ground_truth["images"]:
        image.update(width=cases.MASK_IMAGE_SIZE, height=cases.MASK_IMAGE_SIZE)
    return write("gt.json", ground_truth), write("pred.json", results)


def write_case(write, name):
    """Returns the arguments that evaluate the case."""
    if name in ("segm", "boundary"):
        return [*write_mask_case(write), "--iou-type", name]
    if name == "obb":
        cases.write_obb_case(write)
    else:
        cases.write_pose_case(write, name)
    return ["data.yaml", "pred", "--iou-type", "obb" if name == "obb" else "keypoints"]


def get_stored_map(release, name):
    return sum(STORED[release][name]["mAP"]) / 2


@pytest.mark.parametrize("name", [*cases.POSE_CONFIGS, "obb", "segm"])
def test_equals_each_ultralytics_release(boxeval, write, name):
    arguments = write_case(write, name)
    for release, expected in STORED.items():
        report = boxeval.report("eval", *arguments, "--protocol", f"ultralytics@{release}")
        for metric, values in expected[name].items():
            tolerance = 1e-9 if metric.startswith("mAP") else 1e-5  # the rates interpolate float32 scores
            assert [row[metric] for row in report["classes"]] == pytest.approx(values, abs=tolerance), (
                release,
                metric,
            )


@pytest.mark.parametrize(
    ("name", "step_releases"),
    [
        ("pose-sigmas", ["8.4.25", "8.4.92", "8.4.93", "8.4.190", "8.4.255", "8.4.277", None]),
        ("obb", ["8.4.25", "8.4.92", "8.4.190", None, "8.4.277", None]),
        ("segm", ["8.4.25", "8.4.92", "8.4.190", "8.4.277", None]),
    ],
)
def test_all_equals_the_separate_runs(boxeval, write, name, step_releases):
    arguments = write_case(write, name)
    report = boxeval.report("eval", *arguments, "--protocol", "all")
    for row in report["protocols"]:
        assert row["mAP"] == boxeval.report("eval", *arguments, "--protocol", row["name"])["metrics"]["mAP"]
    for step, release in zip(report["walk"], step_releases, strict=True):
        assert not release or step["mAP"] == pytest.approx(get_stored_map(release, name), abs=1e-9)
    assert report["walk"][-1]["mAP"] == report["metrics"]["mAP"]


def test_all_isolates_probiou(boxeval, write):
    report = boxeval.report("eval", *write_case(write, "obb"), "--protocol", "all")
    (step,) = [step for step in report["walk"] if step["step"] == "similarity"]
    # The two releases also differ in sampling, which is worth under 0.01.
    expected = get_stored_map("8.4.277", "obb") - get_stored_map("8.4.190", "obb")
    assert step["mAP_change"] == pytest.approx(expected, abs=0.01)
    assert expected < -0.1


@pytest.mark.parametrize(("release", "similarity"), [("8.4.190", "ProbIoU"), ("8.4.255", "IoU")])
def test_the_report_names_the_similarity(boxeval, write, release, similarity):
    report = boxeval.report("eval", *write_case(write, "obb"), "--protocol", f"ultralytics@{release}")
    assert report["similarity"].split()[-1] == similarity


@pytest.mark.parametrize(
    ("name", "protocols"), [("pose-sigmas", ["voc", "voc07", "dota", "lvis", "yolov5"]), ("obb", ["yolov5"])]
)
def test_a_protocol_without_a_definition_is_an_error(boxeval, write, name, protocols):
    arguments = write_case(write, name)
    for protocol in protocols:
        assert f"the {protocol} protocol does not define" in boxeval.get_error(
            "eval", *arguments, "--protocol", protocol
        )


@pytest.mark.parametrize(
    ("protocol", "rule_set"),
    [
        ("ultralytics", "ultralytics@8.4.277"),
        ("ultralytics@8.4.257", "ultralytics@8.4.255"),
        ("ultralytics@8.4.175", "ultralytics@8.4.93"),
        ("ultralytics@8.4.92", "ultralytics@8.4.37"),
    ],
)
def test_a_baseline_keeps_its_pose_rules_though_boxes_are_primary(boxeval, write, protocol, rule_set):
    inputs = write_case(write, "pose-sigmas")[:2]
    baseline = boxeval.report("eval", *inputs, "--protocol", protocol)
    assert baseline["rule_set"] == rule_set
    assert boxeval.report("eval", *inputs, "--protocol", rule_set)["iou_types"] == baseline["iou_types"]
    # As if the bare name had selected this rule set when the baseline was made.
    write("baseline.json", baseline | {"protocol": "ultralytics"})
    boxeval("check", *inputs, "--baseline", "baseline.json", "--max-drop", "0")
    other = "ultralytics@8.4.255" if protocol == "ultralytics" else "ultralytics@8.4.277"
    assert rule_set in boxeval.get_error(
        "check", *inputs, "--baseline", "baseline.json", "--protocol", other, "--max-drop", "0"
    )


def test_thresholds_chosen_with_probiou_are_noted(boxeval, write):
    arguments = write_case(write, "obb")
    boxeval("thresholds", *arguments, "--protocol", "ultralytics@8.4.190", "--json", "saved.json")
    outputs = [
        boxeval(
            "thresholds", *arguments, "--protocol", f"ultralytics@{release}", "--apply", "saved.json"
        ).stderr
        for release in ("8.4.176", "8.4.255")
    ]
    assert ["ultralytics@8.4.184" in output for output in outputs] == [False, True]
