"""Reports record their rule set, and files that release 0.1.0 saved keep the one they were made with."""

import json
from pathlib import Path

import pytest

SAVED = Path(__file__).with_name("release-0.1.0")
INPUTS = SAVED / "ground_truth.json", SAVED / "predictions.json"


def read_json(path):
    return json.loads(path.read_text())


def get_note_codes(report):
    return [note["code"] for note in report["notes"]]


@pytest.mark.parametrize(
    ("protocol", "rule_set"),
    [
        ("coco", "coco"),
        ("all", "coco"),
        ("lvis", "lvis"),
        ("voc", "voc"),
        ("voc07", "voc07@python"),
        ("yolov5", "yolov5@2026-12"),
        ("Ultralytics", "ultralytics@8.4.255"),
        ("ultralytics@8.4.277", "ultralytics@8.4.255"),
        ("ultralytics@8.4.190", "ultralytics@8.4.184"),
        ("ultralytics@8.4.183", "ultralytics@8.4.176"),
        ("ultralytics@8.4.175", "ultralytics@8.4.37"),
        ("ultralytics@8.4.36", "ultralytics@8.3.55"),
        ("ultralytics@8.3.54", "ultralytics@8.0.0"),
    ],
)
def test_a_report_records_a_rule_set_that_reproduces_it(boxeval, example, protocol, rule_set):
    report = boxeval.report("eval", *example, "--protocol", protocol)
    repeated = boxeval.report("eval", *example, "--protocol", rule_set)
    assert report["rule_set"] == repeated["rule_set"] == rule_set
    assert report["metrics"] == repeated["metrics"]


@pytest.mark.parametrize("repeats_protocol", [False, True])
@pytest.mark.parametrize(
    ("name", "rule_set"),
    [
        ("ultralytics", "ultralytics@8.4.184"),
        ("ultralytics-8.4.277", "ultralytics@8.4.184"),
        ("yolov5", "yolov5@7.0"),
        ("voc07", "voc07@exact"),
        ("default", "coco"),  # although the ground truth is LVIS
    ],
)
def test_an_old_baseline_keeps_its_rule_set(boxeval, name, rule_set, repeats_protocol):
    path = SAVED / f"report-{name}.json"
    baseline = read_json(path)
    options = ["--protocol", baseline["protocol"]] if repeats_protocol else []
    report = boxeval.report("check", *INPUTS, "--baseline", path, "--max-drop", 0, *options)
    assert report["rule_set"] == rule_set
    assert report["metrics"]["mAP"] == baseline["metrics"]["mAP"]


def test_another_rule_set_is_rejected(boxeval):
    options = ["--baseline", SAVED / "report-ultralytics.json", "--max-drop", 0]
    message = boxeval.get_error("check", *INPUTS, *options, "--protocol", "ultralytics@8.4.277")
    assert "--protocol is ultralytics@8.4.255 but was ultralytics@8.4.184" in message
    assert boxeval.report("check", *INPUTS, *options, "--protocol", "ultralytics@8.4.190")["passed"]


@pytest.mark.parametrize("protocol", ["ultralytics", "voc07", "yolov5"])
def test_a_new_baseline_keeps_its_rule_set(boxeval, write, protocol):
    baseline = boxeval.report("eval", *INPUTS, "--protocol", protocol)
    report = boxeval.report("check", *INPUTS, "--baseline", write("baseline.json", baseline), "--max-drop", 0)
    assert (report["protocol"], report["rule_set"]) == (protocol, baseline["rule_set"])
    assert report["metrics"]["mAP"] == baseline["metrics"]["mAP"]


def test_an_unknown_rule_set_is_rejected(boxeval, write):
    baseline = read_json(SAVED / "report-voc07.json") | {"rule_set": "voc07@future"}
    options = ["--baseline", write("baseline.json", baseline), "--max-drop", 0]
    assert "cannot use a setting of the baseline" in boxeval.get_error("check", *INPUTS, *options)


@pytest.mark.parametrize("name", ["ultralytics", "default"])
def test_old_thresholds_give_the_counts_that_they_saved(boxeval, name):
    path = SAVED / f"thresholds-{name}.json"
    saved = read_json(path)
    report = boxeval.report("thresholds", *INPUTS, "--apply", path, "--protocol", saved["protocol"])
    for key in ("confidence", "tp", "fp", "fn"):
        assert report["metrics"][key] == saved["metrics"][key]
        assert [row[key] for row in report["classes"]] == [row[key] for row in saved["classes"]]
    assert "other-rules" not in get_note_codes(report)


@pytest.mark.parametrize(
    ("rule_set", "is_noted"), [("ultralytics@8.4.176", False), ("ultralytics@8.4.37", True)]
)
def test_thresholds_from_another_matching_rule_are_noted(boxeval, write, rule_set, is_noted):
    path = write("thresholds.json", read_json(SAVED / "thresholds-ultralytics.json") | {"rule_set": rule_set})
    report = boxeval.report("thresholds", *INPUTS, "--apply", path, "--protocol", "ultralytics")
    assert ("other-rules" in get_note_codes(report)) == is_noted
