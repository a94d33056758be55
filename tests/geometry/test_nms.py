"""--nms equals an independent NMS followed by an evaluation without it."""

import json
import random

import numpy as np
import pytest
from pycocotools import mask as mask_api

from support import quads
from support.edge_cases import make_case
from support.mask_cases import encode_polygons
from support.nms import apply_nms, compute_box_iou, make_duplicates
from support.rectangle_masks import GROUND_TRUTH, IMAGE_SIZE, make_polygon
from support.reference import assert_equals_pycocotools

LAYOUTS = ("--gt-layout", "xywh", "--pred-layout", "xywh")


@pytest.mark.parametrize("seed", range(12))
def test_boxes_with_ties_and_exact_overlaps(boxeval, pair, seed):
    ground_truth, results = make_case(seed)
    iou = [0.5, 0.25, 1][seed % 3]
    report = boxeval.report("eval", *pair(ground_truth, results), "--nms", iou, *LAYOUTS)
    kept = apply_nms(results, iou, compute_box_iou)
    assert report["inputs"]["predictions"] == len(kept)
    assert_equals_pycocotools(report["metrics"], ground_truth, kept)


def test_an_overlap_at_the_threshold_is_kept_and_a_suppressed_box_suppresses_nothing(boxeval, pair):
    # The first two overlap by 2/3, as do the last two; the first and the last by 3/7.
    results = [
        {"image_id": 1, "category_id": 1, "bbox": [x, 0, 10, 10], "score": 0.9 - x / 10} for x in (0, 2, 4)
    ]
    inputs = pair(GROUND_TRUTH, results)
    for iou, count in ((100 / 150, 3), (0.66, 2), (0.42, 1)):
        assert boxeval.report("eval", *inputs, "--nms", iou)["inputs"]["predictions"] == count


def test_a_dense_image_is_suppressed_before_max_dets(boxeval, pair):
    """One image has enough rows for two levels of the spatial index, and for several rounds of shapes."""
    results = make_duplicates(GROUND_TRUTH["annotations"][:5], 90)
    results += make_duplicates(GROUND_TRUTH["annotations"][5:], 2)
    for record in results:
        record["segmentation"] = make_polygon(*record["bbox"])
    kept = apply_nms(results, 0.7, compute_box_iou)
    report = boxeval.report("eval", *pair(GROUND_TRUTH, results), "--nms", 0.7, "--threads", 3)
    assert_equals_pycocotools(report["metrics"], GROUND_TRUTH, kept)
    # The masks are the boxes, on the pixel grid.
    assert report["iou_types"]["segm"]["metrics"] == report["metrics"]


def test_each_iou_type_suppresses_by_its_own_overlap(boxeval, pair):
    results = make_duplicates(GROUND_TRUTH["annotations"][:40], 4)
    for record, other in zip(
        results, make_duplicates(GROUND_TRUTH["annotations"][:40], 4, seed=2), strict=True
    ):
        x, y, w, h = other["bbox"]
        record["segmentation"] = encode_polygons(
            [[x, y, x + w, y, x + w // 3, y + h]], IMAGE_SIZE, IMAGE_SIZE
        )
    report = boxeval.report("eval", *pair(GROUND_TRUTH, results), "--nms", 0.6, "--iou", "0.5:0.95")

    def compute_mask_iou(a, b):
        return mask_api.iou([a["segmentation"]], [b["segmentation"]], [0])[0, 0]

    boxes, masks = (apply_nms(results, 0.6, overlap) for overlap in (compute_box_iou, compute_mask_iou))
    assert boxes != masks
    assert_equals_pycocotools(report["metrics"], GROUND_TRUTH, boxes)
    assert_equals_pycocotools(report["iou_types"]["segm"]["metrics"], GROUND_TRUTH, masks, iouType="segm")
    assert sum(row["predictions"] for row in report["iou_types"]["segm"]["classes"]) == len(masks)


def assert_equals_filtered_run(boxeval, pair, ground_truth, results, kept, *options):
    assert len(ground_truth["annotations"]) < len(kept) < len(results)
    report = boxeval.report("eval", *pair(ground_truth, results), "--nms", 0.6, *options)
    expected = boxeval.report("eval", *pair(ground_truth, kept), *options)
    assert (report["metrics"], report["classes"]) == (expected["metrics"], expected["classes"])


def test_rotated_boxes(boxeval, pair):
    generator = random.Random(3)
    shapes = [[60 * i + 50, 100, 90, 30, generator.uniform(0, 3)] for i in range(5)]
    annotations = [quads.make_record(shape, id=i + 1) for i, shape in enumerate(shapes)]
    results = [
        quads.make_record([*shape[:4], shape[4] + generator.uniform(-0.6, 0.6)], score=generator.random())
        for shape in shapes * 6
    ]

    def compute_iou(a, b):
        return quads.compute_iou(quads.make_polygon(a["obb"]), quads.make_polygon(b["obb"]))

    kept = apply_nms(results, 0.6, compute_iou)
    assert_equals_filtered_run(boxeval, pair, GROUND_TRUTH | {"annotations": annotations}, results, kept)


def test_poses_by_the_oks_with_the_area_of_the_kept_box(boxeval, pair):
    generator = random.Random(4)
    sigmas = np.array([0.05, 0.1, 0.08])

    def add_pose(record, noise):
        x, y, w, h = record["bbox"]
        points = [(x + w * u + generator.gauss(0, noise), y + h * u, 2) for u in (0.1, 0.5, 0.9)]
        return {key: record[key] for key in record if key != "segmentation"} | {
            "keypoints": [value for point in points for value in point]
        }

    def compute_oks(kept, other):
        distances = (np.reshape(kept["keypoints"], (3, 3)) - np.reshape(other["keypoints"], (3, 3))) ** 2
        area = 0.53 * kept["bbox"][2] * kept["bbox"][3]
        return np.exp(-distances.sum(1) / (2 * area * (2 * sigmas) ** 2)).mean()

    annotations = [add_pose(record, 0) for record in GROUND_TRUTH["annotations"][:20]]
    results = [add_pose(record, 3) for record in make_duplicates(annotations, 5)]
    kept = apply_nms(results, 0.6, compute_oks)
    options = ("--iou-type", "keypoints", "--sigmas", "0.05,0.1,0.08")
    ground_truth = GROUND_TRUTH | {"annotations": annotations}
    assert_equals_filtered_run(boxeval, pair, ground_truth, results, kept, *options)


def test_a_baseline_records_it(boxeval, pair, tmp_path):
    inputs = pair(GROUND_TRUTH, make_duplicates(GROUND_TRUTH["annotations"], 3))
    assert "NMS at 0.5 removed" in boxeval("eval", *inputs, "--nms", 0.5, "--json", "nms.json").stdout
    boxeval("eval", *inputs, "--json", "plain.json")
    report = json.loads((tmp_path / "nms.json").read_text())
    assert (report["version"], report["settings"]["nms"]) == (2, 0.5)
    check = ("check", *inputs, "--max-drop", 0, "--baseline")
    assert "--nms 0.5" in boxeval(*check, "nms.json").stdout
    assert "--nms is 0.6 but was 0.5" in boxeval.get_error(*check, "nms.json", "--nms", 0.6)
    assert "--nms is 0.5 but was not set" in boxeval.get_error(*check, "plain.json", "--nms", 0.5)
    assert "--nms takes one IoU here" in boxeval.get_error("eval", *inputs, "--nms", "0.5,0.6")
    assert "above 0 and up to 1" in boxeval.get_error("eval", *inputs, "--nms", 50)
