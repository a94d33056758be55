"""`evaluate` on masks, keypoints and rotated boxes in memory."""

from types import SimpleNamespace

import numpy as np
import pytest
from pycocotools import mask as reference_mask

from support.memory_inputs import (
    HEIGHT,
    LABELS,
    NAMES,
    PREDICTIONS,
    TARGETS,
    WIDTH,
    compute_reference_map,
    draw_masks,
    make_detections,
    make_document,
    make_keypoints,
    make_results,
)

pytestmark = [pytest.mark.no_sanitizer, pytest.mark.filterwarnings("ignore::UserWarning")]


def add_letterbox(masks):
    """At twice the size, centered in 256 x 161."""
    return np.pad(masks.repeat(2, axis=1).repeat(2, axis=2), ((0, 0), (16, 17), (0, 0))).astype(np.float32)


def make_segments(image):
    segments = [
        {"id": index, "label_id": label, "score": score}
        for index, (label, score) in enumerate(zip(image["labels"], image["scores"], strict=True))
    ]
    return {"segmentation": draw_masks(image["boxes"]), "segments_info": segments}


@pytest.mark.parametrize(
    "convert",
    [
        lambda image: {**image, "masks": draw_masks(image["boxes"])[:, None]},
        lambda image: {
            **image,
            "masks": [reference_mask.encode(np.asfortranarray(mask)) for mask in draw_masks(image["boxes"])],
        },
        lambda image: make_results(image, "", masks=add_letterbox(draw_masks(image["boxes"]))),
        make_segments,
    ],
)
def test_masks(package, convert):
    targets = [{**image, "masks": draw_masks(image["boxes"])} for image in TARGETS]
    for ground_truth in (make_document("segm"), targets):
        result = package.evaluate(ground_truth, list(map(convert, PREDICTIONS)))
        assert result.iou_types["segm"].metrics["mAP"] == compute_reference_map("segm")


def test_masks_of_resized_labels(package):
    labels = [
        label | {"masks": draw_masks(image["boxes"]).repeat(3, axis=1).repeat(5, axis=2)}
        for label, image in zip(LABELS, TARGETS, strict=True)
    ]
    predictions = [
        image | {"masks": draw_masks(image["boxes"]), "scores": np.full(4, 0.9)} for image in TARGETS
    ]
    assert package.evaluate(labels, predictions, iou_type="segm", iou=1).metrics["mAP"] == pytest.approx(1)


def test_polygons_and_uncompressed_rle(package):
    # A 2 x 2 square at (1, 1) of a 4 x 4 image.
    target = {"labels": [0], "masks": [[[1, 1, 3, 1, 3, 3, 1, 3]]], "image_size": (4, 4)}
    for counts, expected in (([5, 2, 2, 2, 5], 1), ([5, 1, 10], 0)):
        prediction = {"labels": [0], "scores": [0.9], "masks": [{"size": [4, 4], "counts": counts}]}
        assert package.evaluate(target, prediction, iou_type="segm").metrics["mAP"] == pytest.approx(expected)


def test_keypoints(package):
    results = [make_results(image, "", keypoints=make_keypoints(image["boxes"])) for image in PREDICTIONS]
    result = package.evaluate(make_document("keypoints"), results)
    assert result.iou_types["keypoints"].metrics["mAP"] == compute_reference_map("keypoints")


def test_poses_of_transformers(package):
    document = make_document("keypoints")
    document["categories"] = [{"id": 1, "name": "person"}]
    document["annotations"] = [{**record, "category_id": 1} for record in document["annotations"]]
    poses = [
        [
            {"keypoints": points[:, :2], "scores": np.full(17, 0.9), "labels": np.arange(17), "bbox": [0] * 4}
            for points in make_keypoints(image["boxes"])
        ]
        for image in TARGETS
    ]
    assert package.evaluate(document, poses, iou_type="keypoints").metrics["mAP"] == pytest.approx(1)
    poses[0][0]["labels"] = np.arange(1, 18)
    with pytest.raises(package.InputError, match=r"pred\[0\].*threshold=None"):
        package.evaluate(document, poses)


def test_rotated_boxes(package):
    # 40 x 10, turned by a quarter: the prediction covers 3/4 of the object, so 6 of 10 thresholds match.
    target = make_detections({"boxes": np.array([[45, 10, 55, 50]]), "labels": np.array([0])})
    target.data["xyxyxyxy"] = np.array([[[45, 10], [55, 10], [55, 50], [45, 50]]])
    results = SimpleNamespace(boxes=None, path="a.jpg", orig_shape=(HEIGHT, WIDTH), names=NAMES)
    results.obb = SimpleNamespace(
        xywhr=np.array([[50, 30, 31, 10, np.pi / 2]]), conf=np.array([0.9]), cls=np.array([0.0])
    )
    assert package.evaluate(target, results).iou_types["obb"].metrics["mAP"] == pytest.approx(0.6)
