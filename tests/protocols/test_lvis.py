"""Against values that record_lvis.py stored from lvis-api."""

import json
from pathlib import Path

import pytest

from support.edge_cases import make_federated_case
from support.lvis_cases import make_unverified_class_case
from support.mask_cases import make_federated_mask_case
from support.tiny import make_box, make_ground_truth

STORED = json.loads(Path(__file__).with_name("lvis.json").read_text())
STORED_MASKS = json.loads(Path(__file__).with_name("lvis_masks.json").read_text())


@pytest.mark.parametrize("seed", range(len(STORED)))
def test_metrics(boxeval, pair, seed):
    metrics = boxeval.report("eval", *pair(*make_federated_case(seed)))["metrics"]
    assert {name: metrics[name] for name in STORED[seed]} == pytest.approx(STORED[seed], abs=1e-12)


@pytest.mark.parametrize("seed", range(len(STORED_MASKS)))
def test_mask_metrics(boxeval, pair, seed):
    metrics = boxeval.report("eval", *pair(*make_federated_mask_case(seed)), "--iou-type", "segm")["metrics"]
    assert {name: metrics[name] for name in STORED_MASKS[seed]} == pytest.approx(
        STORED_MASKS[seed], abs=1e-12
    )


def test_a_protocol_that_does_not_match_the_data_is_noted(boxeval, pair, example):
    assert "[federated-data]" in boxeval("eval", *pair(*make_federated_case(0)), "--protocol", "coco").stderr
    assert "[not-federated]" in boxeval("eval", *example, "--protocol", "lvis").stderr


@pytest.fixture
def lvis_files(pair):
    return pair(*make_unverified_class_case(neg_category_ids=[], not_exhaustive_category_ids=[]))


@pytest.mark.parametrize(
    ("options", "expected"), [([], 1), (["--classes", "cat"], 1), (["--protocol", "coco"], 0.5)]
)
def test_lvis_ground_truth_defaults_to_lvis(boxeval, lvis_files, options, expected):
    assert boxeval.report("eval", *lvis_files, *options)["metrics"]["mAP"] == pytest.approx(expected)


def test_class_frequencies_alone_do_not_select_lvis(boxeval, pair):
    report = boxeval.report("eval", *pair(*make_unverified_class_case()))
    assert (report["protocol"], report["metrics"]["mAP"]) == ("coco", pytest.approx(0.5))
    assert "federated-data" not in [note["code"] for note in report["notes"]]


@pytest.mark.parametrize("subcommand", ["errors", "thresholds", "compare", "check"])
def test_every_subcommand_has_the_default(boxeval, lvis_files, subcommand):
    arguments = {"compare": [lvis_files[1]], "check": ["--min", "mAP=0.9"]}.get(subcommand, [])
    assert boxeval.report(subcommand, *lvis_files, *arguments)["protocol"] == "lvis"


def test_coco_summary_keeps_coco_rules(boxeval, lvis_files):
    lines = boxeval("eval", *lvis_files, "--coco-summary").stdout.splitlines()
    assert lines[0].endswith("maxDets=100 ] = 0.500")
    assert lines[6].endswith("maxDets=  1 ] = 1.000")


def test_max_dets_per_image_states_the_reachable_recall(boxeval, pair):
    objects = [make_box(20 * (i % 20), 20 * (i // 20), category=1 + i % 2) for i in range(400)]
    files = pair(make_ground_truth(*objects, names="ab"), [entry | {"score": 0.9} for entry in objects])
    assert "recall of only 0.750" in boxeval("eval", *files, "--protocol", "lvis").stderr  # 300 of 400
