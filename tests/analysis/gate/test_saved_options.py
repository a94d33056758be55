"""Every report that `eval` saves is a baseline that `check` opens, and that the same predictions equal."""

import json

import pytest

from analysis.gate.datasets import make_predictions

PROTOCOLS = [
    "coco",
    "ultralytics",
    "ultralytics@8.4.190",
    "yolov5",
    "voc",
    "voc07",
    "lvis",
    "lvis-fixed",
    "dota",
    "visdrone",
    "crowdhuman",
    "open-images",
]
# Each option is in one set, with values at the edges of what a report can store.
OPTION_SETS = {
    "defaults": "",
    "scoring": "--max-dets 300 --iou 0.5:0.7:0.1 --area-ranges 20^2,64^2 --conf 0.3 --nms 0.6",
    "selection": "--max-dets 5 --area-ranges tiny=0:16^2,other=16^2:inf --classes cat,dog --images 1,2,3 "
    "--min-score 1e-7 --ignore-unknown",
    "reading": "--max-dets none --iou 0.123456789 --merge pet=cat,dog --class-map id --gt-layout xywh "
    "--pred-layout xywh --iou-type bbox --image-size 1000x1000",
}


def assert_round_trip(gate, tmp_path, *options):
    predictions = make_predictions(15, 18, fp_count=30)
    baseline = gate.save_baseline(predictions, *options)
    expected = json.loads((tmp_path / "baseline.json").read_text())["metrics"]["mAP"]
    (result,) = gate.assert_passes(predictions, *baseline, "--max-drop", "mAP=0")
    assert result["value"] == expected


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("name", OPTION_SETS)
def test_a_report_is_a_baseline_under_every_protocol(gate, tmp_path, protocol, name):
    assert_round_trip(gate, tmp_path, "--protocol", protocol, *OPTION_SETS[name].split())


@pytest.mark.parametrize(
    "options", ["--max-dets 2,3,4,5,6,7,8,20", "--max-dets 1", "--class-agnostic --protocol visdrone"]
)
def test_a_report_is_a_baseline_with_other_limits(gate, tmp_path, options):
    assert_round_trip(gate, tmp_path, *options.split())


def test_a_limit_per_image_takes_no_further_lower_limits(gate):
    options = "--protocol", "visdrone", "--max-dets", "5,300", "--min", "mAP=0.5"
    assert "takes one number" in gate.get_error(make_predictions(), *options)
