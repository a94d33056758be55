"""The dota protocol, against hand-computed values and those that record_dota.py stored from the devkit."""

import json
from pathlib import Path

import pytest

from support.protocol_cases import write_dota_case
from support.tiny import make_box, make_ground_truth

STORED = json.loads(Path(__file__).with_name("dota.json").read_text())


def test_iou_must_exceed_the_threshold(boxeval, pair):
    # 5 x 10 of 10 x 10 pixels is an IoU of exactly 0.5.
    files = pair(make_ground_truth(make_box(0, w=9, h=9)), [make_box(0, w=4, h=9, score=0.9)])
    assert boxeval.report("eval", *files, "--protocol", "voc07")["metrics"]["mAP"] == 1
    assert boxeval.report("eval", *files, "--protocol", "dota")["metrics"]["mAP"] == 0


@pytest.mark.parametrize(("tp_count", "expected"), [(3, 3 / 11), (10, 1.0000000000000002)])
def test_recall_points_and_running_sum(boxeval, pair, tp_count, expected):
    objects = [make_box(50 * i) for i in range(10)]
    files = pair(make_ground_truth(*objects), [entry | {"score": 0.9} for entry in objects[:tp_count]])
    report = boxeval.report("eval", *files, "--protocol", "dota")
    assert (report["metrics"]["mAP"], report["rule_set"]) == (expected, "dota@1.0")


def test_a_class_without_objects_scores_zero_in_the_mean_and_its_interval(boxeval, pair):
    objects = [make_box(0, image=image) for image in range(1, 31)]
    ground_truth = make_ground_truth(*objects, names=("ship", "plane"), images=30)
    files = pair(ground_truth, [entry | {"score": 0.9} for entry in objects])
    report = boxeval.report("eval", *files, "--protocol", "dota", "--intervals")
    assert report["metrics"]["mAP"] == pytest.approx(0.5)
    assert [report["intervals"]["metrics"]["mAP"][key] for key in ("low", "high")] == pytest.approx(
        [0.5, 0.5]
    )
    (note,) = [note for note in report["notes"] if note["code"] == "empty-classes-scored"]
    assert "plane" in note["message"]
    assert "1.0000" in note["message"]
    selected = boxeval.report("eval", *files, "--protocol", "dota", "--classes", "ship")
    assert selected["metrics"]["mAP"] == pytest.approx(1)


@pytest.mark.parametrize("protocol", STORED)
@pytest.mark.parametrize("seed", range(4))
def test_equals_the_devkit(boxeval, write, protocol, seed):
    write_dota_case(write, seed)
    if protocol == "dota@1.5":  # its script has a 16th class
        write("Task1/Task1_container-crane.txt", "P0000 0.5 0 0 9 0 9 9 0 9\n")
    expected = STORED[protocol][seed]
    report = boxeval.report("eval", "labelTxt", "Task1", "--protocol", protocol)
    class_aps = {row["name"]: row["mAP"] or 0 for row in report["classes"]}
    assert {name: class_aps[name] for name in expected["classes"]} == expected["classes"]
    assert report["metrics"]["mAP"] == pytest.approx(expected["mAP"], abs=1e-15)  # the classes' order differs


def test_the_default_protocol_points_to_dota(boxeval, write):
    write_dota_case(write, 0)
    assert "[dota-protocol]" in boxeval("eval", "labelTxt", "Task1").stderr
    assert "[dota-protocol]" not in boxeval("eval", "labelTxt", "Task1", "--protocol", "coco").stderr
