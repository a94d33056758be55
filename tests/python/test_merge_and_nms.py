"""merge, nms and named area ranges give the command's results."""

import json
import pickle

import numpy as np
import pytest

from support.nms import make_duplicates
from support.rectangle_masks import GROUND_TRUTH, IMAGE_SIZE, make_polygon

pytestmark = [pytest.mark.no_sanitizer, pytest.mark.filterwarnings(r"ignore:\[")]

RESULTS = [
    record | {"segmentation": make_polygon(*other["bbox"])}
    for record, other in zip(
        *(make_duplicates(GROUND_TRUTH["annotations"], 3, seed) for seed in (1, 2)), strict=True
    )
]
OPTIONS = {"merge": {"thing": ["car", 3]}, "area_ranges": {"tiny": (0, 1600), "other": (1600, float("inf"))}}
ARGUMENTS = ("--merge", "thing=car,sign", "--area-ranges", "tiny=0:40^2,other=40^2:inf")


def make_evaluator(package, **options):
    def convert(records, image):
        records = [record for record in records if record["image_id"] == image["id"]]
        keys = {"boxes": "bbox", "labels": "category_id", "scores": "score", "area": "area"}
        arrays = {
            name: np.array([row[key] for row in records]) for name, key in keys.items() if key in records[0]
        }
        return arrays | {"masks": [record["segmentation"] for record in records]}

    names = {category["id"]: category["name"] for category in GROUND_TRUTH["categories"]}
    evaluator = package.Evaluator("xywh", names=names, image_size=(IMAGE_SIZE, IMAGE_SIZE), **options)
    for image in GROUND_TRUTH["images"]:
        evaluator.update([convert(RESULTS, image)], [convert(GROUND_TRUTH["annotations"], image)])
    return evaluator


def test_an_evaluator_keeps_the_overlaps_that_nms_needs(package, boxeval, pair):
    types = "bbox,segm,boundary"
    report = boxeval.report(
        "eval", *pair(GROUND_TRUTH, RESULTS), *ARGUMENTS, "--nms", 0.3, "--iou-type", types
    )
    result = make_evaluator(package, nms=0.3, iou_type=types, **OPTIONS).compute()
    for name, section in {"bbox": report, **report["iou_types"]}.items():
        assert result.iou_types[name].metrics == section["metrics"]
    assert result.thresholds(nms=[0.3, 0.9]).nms == 0.3
    with pytest.raises(package.InputError, match=r"without the overlaps that NMS at 0\.2 needs"):
        result.iou_types["segm"].thresholds(nms=[0.2, 0.9])


def test_a_sweep_and_its_saved_file(package, boxeval, pair, tmp_path):
    inputs = pair(GROUND_TRUTH, RESULTS)
    report = boxeval.report("thresholds", *inputs, *ARGUMENTS, "--nms", "0.3:0.9:0.3")
    thresholds = package.evaluate(*inputs, **OPTIONS).thresholds(nms="0.3:0.9:0.3")
    assert json.loads(thresholds.to_json(tmp_path / "saved.json")) == report
    assert pickle.loads(pickle.dumps(thresholds)).tables["nms_sweep"].to_records() == report["nms_sweep"]
    metrics = thresholds.to_dict()
    assert (metrics["nms"], metrics["olrp"]) == (report["settings"]["nms"], report["lrp"][0]["olrp"])
    with pytest.warns(Warning, match="same ground truth"):
        applied = package.evaluate(*inputs).thresholds(apply=tmp_path / "saved.json")
    assert applied.to_dict() == metrics


def test_cocoeval_rejects_them(package, coco):
    with pytest.raises(package.UsageError, match=r"for nms, use boxeval\.evaluate"):
        coco.COCOeval(iouType="bbox", nms=0.5)
