"""oLRP is the same double as in the authors' fork of pycocotools."""

import json
from pathlib import Path

import pytest

from support.lrp_cases import LRP_CASES

EXPECTED = json.loads(Path(__file__).with_name("lrp.json").read_text())
KEYS = ("olrp", "olrp_localization", "olrp_fp", "olrp_fn", "olrp_confidence")


@pytest.mark.parametrize("name", LRP_CASES)
def test_equals_the_reference(boxeval, pair, name):
    iou_type, *inputs = LRP_CASES[name]
    options = ("--iou-type", iou_type, "--gt-layout", "xywh", "--pred-layout", "xywh")
    rows = boxeval.report("thresholds", *pair(*inputs), *options)["lrp"]
    assert [[row[key] for key in KEYS] for row in rows] == EXPECTED[name]


def test_exact_matches_at_an_iou_of_1(boxeval, pair):
    _, ground_truth, _ = LRP_CASES["bbox"]
    results = [annotation | {"score": 0.5} for annotation in ground_truth["annotations"]]
    assert boxeval.report("thresholds", *pair(ground_truth, results), "--iou", 1)["lrp"][0]["olrp"] == 0
