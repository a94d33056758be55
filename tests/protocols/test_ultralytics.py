"""The rule sets, against values that record_ultralytics.py stored from real releases."""

import csv
import json
from pathlib import Path

import pytest

from support.edge_cases import make_untied_case
from support.tiny import make_box, make_ground_truth

STORED = json.loads(Path(__file__).with_name("ultralytics.json").read_text())
CURVE_STEP = 111


@pytest.mark.parametrize("release", STORED)
@pytest.mark.parametrize("seed", range(4))
def test_metrics_and_curves(boxeval, pair, tmp_path, release, seed):
    expected = STORED[release][seed]
    options = ["--protocol", f"ultralytics@{release}", "--plots", "plots", "--plot-format", "svg"]
    report = boxeval.report("eval", *pair(*make_untied_case(seed)), *options)
    assert report["metrics"]["confidence"] == expected["confidence"]
    for name, values in expected["classes"].items():
        assert [row[name] for row in report["classes"] if row["objects"]] == pytest.approx(values, abs=1e-9)
        assert report["metrics"][name] == pytest.approx(sum(values) / len(values), abs=1e-9)
    for name, values in expected["first_class_curves"].items():
        rows = list(csv.DictReader((tmp_path / f"plots/Box{name}_curve.csv").read_text().splitlines()))
        assert [float(row["class 0"]) for row in rows[::CURVE_STEP]] == pytest.approx(values, abs=1e-6)


@pytest.mark.parametrize(
    ("protocol", "release"),
    [
        ("yolov5", "8.3.235"),
        ("ultralytics@8.0.0", "8.3.235"),
        ("ultralytics@8.4.36", "8.3.235"),
        ("ultralytics@8.4.175", "8.4.37"),
        ("ultralytics@8.4.176", "8.4.190"),
        ("ultralytics@8.4.254", "8.4.190"),
        ("ultralytics@8.10.0", "8.4.277"),
        ("ultralytics", "8.4.277"),
    ],
)
def test_which_release_has_which_rules(boxeval, pair, protocol, release):
    report = boxeval.report("eval", *pair(*make_untied_case(0)), "--protocol", protocol)
    assert report["protocol"] == protocol
    assert report["classes"][0]["mAP"] == pytest.approx(STORED[release][0]["classes"]["mAP"][0], abs=1e-9)


@pytest.mark.parametrize(
    "protocol",
    [
        "ultralytics@",
        "ultralytics@8.4",
        "ultralytics@7.0.0",
        "ultralytics@8.4.1x",
        "coco@1.0.0",
        "yolo",
        "yolov5@6",
        "voc07@",
    ],
)
def test_unknown_protocols_are_rejected(boxeval, example, protocol):
    assert f"--protocol {protocol}:" in boxeval.get_error("eval", *example, "--protocol", protocol)


@pytest.mark.parametrize(
    ("protocol", "expected"), [("ultralytics", 1), ("ultralytics@8.4.190", pytest.approx(0.995))]
)
def test_score_of_a_perfect_detector(boxeval, pair, protocol, expected):
    files = pair(make_ground_truth(make_box(0)), [make_box(0, score=0.9)])
    assert boxeval.report("eval", *files, "--protocol", protocol)["metrics"]["mAP"] == expected


@pytest.mark.parametrize(("patch", "is_noted"), [(190, False), (191, True), (254, True), (255, False)])
def test_untested_releases_are_noted(boxeval, example, patch, is_noted):
    output = boxeval("eval", *example, "--protocol", f"ultralytics@8.4.{patch}")
    assert ("[unverified-release]" in output.stderr) == is_noted


def test_crowds_are_excluded_with_a_note(boxeval, pair):
    files = pair(
        make_ground_truth(make_box(0), make_box(100, iscrowd=1)),
        [make_box(100, score=0.9), make_box(0, score=0.8)],
    )
    report = boxeval.report("eval", *files, "--protocol", "ultralytics", "--conf", "0.5")
    assert [report["classes"][0][name] for name in ("tp", "fp", "fn")] == [1, 1, 0]
    assert "objects-outside-protocol" in [note["code"] for note in report["notes"]]
    assert report["metrics"]["mAP_small"] is None


def test_all_shows_each_protocol_and_the_ablation_steps_to_coco(boxeval, pair):
    files = pair(*make_untied_case(0))
    report = boxeval.report("eval", *files, "--protocol", "all")
    separate_maps = {
        row["name"]: boxeval.report("eval", *files, "--protocol", row["name"])["metrics"]["mAP"]
        for row in report["protocols"]
    }
    assert {row["name"]: row["mAP"] for row in report["protocols"]} == separate_maps
    assert len(separate_maps) == 7
    step_maps = [
        sum(STORED[release][0]["classes"]["mAP"]) / 4
        for release in ("8.3.235", "8.4.37", "8.4.190", "8.4.277")
    ]
    # This data has no crowds and does not reach max_dets, so the last step changes nothing.
    assert [step["mAP"] for step in report["walk"]] == pytest.approx(
        [*step_maps, separate_maps["coco"]], abs=1e-9
    )
    assert sum(step["mAP_change"] for step in report["walk"][1:]) == pytest.approx(
        separate_maps["coco"] - step_maps[0], abs=1e-9
    )
    assert "end of the curve" in boxeval("eval", *files, "--protocol", "all").stdout
