"""OKS and the ten keypoint metrics, against pycocotools on seeded cases."""

import contextlib
import copy
import csv
import io
import random

import numpy as np
import pytest
from pycocotools.cocoeval import COCOeval

from support.reference import make_coco_index, run_cocoeval

METRIC_NAMES = [
    "mAP",
    "mAP50",
    "mAP75",
    "mAP_medium",
    "mAP_large",
    "AR",
    "AR50",
    "AR75",
    "AR_medium",
    "AR_large",
]
CASE_COUNT = 1000


def make_object(rng, keypoint_count, unlabeled_fraction):
    x, y = rng.uniform(5, 300), rng.uniform(5, 300)
    w, h = (rng.choice([20, 60, 200]) * rng.uniform(0.7, 1.5) for _ in range(2))
    labeled_fraction = 0 if rng.random() < unlabeled_fraction else rng.uniform(0.3, 1.2)
    keypoints = []
    for _ in range(keypoint_count):
        point = [round(x + w * rng.random(), 2), round(y + h * rng.random(), 2), rng.choice([1, 2])]
        keypoints += point if rng.random() < labeled_fraction else [0, 0, 0]
    labeled_count = sum(v > 0 for v in keypoints[2::3])
    return {
        "bbox": [x, y, w, h],
        "area": rng.choice([32**2, 96**2, *[w * h * rng.uniform(0.2, 1)] * 8]),
        "keypoints": keypoints,
        "num_keypoints": rng.choice([0, 3]) if rng.random() < unlabeled_fraction / 2 else labeled_count,
        "iscrowd": int(rng.random() < unlabeled_fraction / 2),
    }


def make_result(rng, annotation, sigmas, has_box):
    x, y, w, h = annotation["bbox"]
    noise = rng.choice([0, 0.5, 1, 1.5, 2, 3, 10]) * annotation["area"] ** 0.5
    keypoints = []
    for i, sigma in enumerate(sigmas):
        px, py, visibility = annotation["keypoints"][3 * i : 3 * i + 3]
        if not visibility:
            px, py = x + w * rng.uniform(-1.1, 2.1), y + h * rng.random()
        keypoints += [rng.gauss(px, noise * sigma), rng.gauss(py, noise * sigma), rng.random()]
    result = {key: annotation[key] for key in ("image_id", "category_id")}
    result |= {"keypoints": keypoints, "score": round(rng.random(), 2)}
    return result | ({"bbox": [x, y, w * rng.uniform(0.8, 1.2), h]} if has_box else {})


def make_case(rng, sigmas, object_counts, result_counts, unlabeled_fraction):
    class_count, has_box = rng.choice([1, 1, 1, 2]), rng.random() < 0.5
    annotations, results = [], []
    for image, object_count in enumerate(object_counts, 1):
        for _ in range(object_count):
            ids = {"id": len(annotations) + 1, "image_id": image, "category_id": rng.randint(1, class_count)}
            annotations.append(ids | make_object(rng, len(sigmas), unlabeled_fraction))
            results += [
                make_result(rng, annotations[-1], sigmas, has_box) for _ in range(rng.choice(result_counts))
            ]
    results = results or [make_result(rng, annotations[0], sigmas, has_box)]
    rng.shuffle(results)
    return {
        "images": [{"id": i + 1, "width": 640, "height": 640} for i in range(len(object_counts))],
        "categories": [{"id": i + 1, "name": f"class{i}"} for i in range(class_count)],
        "annotations": annotations,
    }, results


def evaluate_reference(ground_truth, results, sigmas):
    dataset = make_coco_index(ground_truth)
    with contextlib.redirect_stdout(io.StringIO()):
        loaded = dataset.loadRes(copy.deepcopy(results))
    return run_cocoeval(COCOeval(dataset, loaded, "keypoints"), kpt_oks_sigmas=np.array(sigmas))[0]


def choose_sigmas(rng, keypoint_count):
    """The sigmas, and the options that select them."""
    if keypoint_count == 17:
        return COCOeval(iouType="keypoints").params.kpt_oks_sigmas.tolist(), []
    sigmas = [rng.uniform(0.02, 0.2) for _ in range(keypoint_count)]
    return sigmas, ["--sigmas", ",".join(map(repr, sigmas))]


def test_metrics_equal_pycocotools(boxeval, pair, seed_step):
    for seed in range(0, CASE_COUNT, seed_step):
        rng = random.Random(seed)
        sigmas, options = choose_sigmas(rng, rng.choice([1, 2, 4, 6, 9, 17]))
        object_counts = [rng.randint(1, 4), *[rng.randint(0, 3)] * (seed % 4 == 0)]
        result_counts = [0, 1, 1, 2] if seed % 25 else [12]
        case = make_case(rng, sigmas, object_counts, result_counts, unlabeled_fraction=0.15)
        metrics = boxeval.report("eval", *pair(*case), "--iou-type", "keypoints", *options)["metrics"]
        actual = [-1 if metrics[name] is None else metrics[name] for name in METRIC_NAMES]
        assert actual == pytest.approx(list(evaluate_reference(*case, sigmas).stats), abs=1e-12, rel=0), seed


@pytest.mark.parametrize(("keypoint_count", "image_count"), [(3, 800), (17, 400), (200, 20)])
def test_similarities_equal_pycocotools(boxeval, pair, keypoint_count, image_count):
    rng = random.Random(keypoint_count)
    sigmas, options = choose_sigmas(rng, keypoint_count)
    ground_truth, results = make_case(rng, sigmas, [1] * image_count, [1], unlabeled_fraction=0)
    reference = evaluate_reference(ground_truth, results, sigmas)
    counted_images = {entry["image_id"] for entry in ground_truth["annotations"] if entry["num_keypoints"]}
    expected = {
        image: oks[0, 0]
        for (image, _), oks in reference.ious.items()
        if len(oks) and oks[0, 0] >= 0.1 and image in counted_images
    }
    arguments = ["errors", *pair(ground_truth, results), "--iou-type", "keypoints", *options, "--csv", "-"]
    output = boxeval(*arguments, "--threads", 3).stdout
    actual = {
        int(row["image_id"]): float(row["iou"])
        for row in csv.DictReader(io.StringIO(output))
        if row["kind"] == "prediction" and row["iou"] and int(row["image_id"]) in counted_images
    }
    assert len(expected) > image_count / 2
    assert actual == pytest.approx(expected, abs=1e-14, rel=0)
    assert boxeval(*arguments, "--threads", 1, "--cpu", "baseline").stdout == output
