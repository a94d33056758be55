"""The keys and layouts of one image's dictionary, which `evaluate` and `Evaluator` read alike."""

from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

from support.memory_inputs import (
    FILE_NAMES,
    IDS,
    IMAGE_COUNT,
    LABELS,
    NAMES,
    NORMALIZED,
    PREDICTIONS,
    TARGETS,
    compute_reference_map,
    make_keypoints,
    make_named_detections,
    make_results,
)

pytestmark = [pytest.mark.no_sanitizer, pytest.mark.filterwarnings("ignore::UserWarning")]


@pytest.fixture(scope="module")
def expected_map():
    return compute_reference_map()


def run_evaluator(package, targets, predictions, **options):
    evaluator = package.Evaluator(**options)
    evaluator.update(predictions, targets)
    return evaluator.compute()


@pytest.fixture(params=["evaluate", "Evaluator"])
def compute_map(request, package):
    evaluate = package.evaluate if request.param == "evaluate" else partial(run_evaluator, package)
    return lambda *arguments, **options: evaluate(*arguments, **options).metrics["mAP"]


def add_key(images, key, values):
    return [{**image, key: value} for image, value in zip(images, values, strict=True)]


@pytest.mark.parametrize(
    ("key", "target_values", "predicted_values"),
    [
        ("image_id", IDS, list(map(str, IDS))),
        ("file_name", FILE_NAMES, [f"/data/photo_{image_id}.png" for image_id in IDS]),
        ("file_name", *[[f"{image_id}/frame.jpg" for image_id in IDS]] * 2),
    ],
)
def test_update_rejects_mismatched_images(package, expected_map, key, target_values, predicted_values):
    targets, predictions = add_key(TARGETS, key, target_values), add_key(PREDICTIONS, key, predicted_values)
    evaluator = package.Evaluator()
    with pytest.raises(package.InputError, match=rf"predictions\[2\] has the {key}"):
        evaluator.update(predictions[:2] + predictions[:1:-1], targets)
    evaluator.update(predictions, targets)
    assert evaluator.compute().metrics["mAP"] == expected_map


def test_update_compares_predicted_ids_with_the_image_ids_argument(package):
    with pytest.raises(package.InputError, match=r"image_id 101, but targets\[0\] has 112"):
        package.Evaluator().update(add_key(PREDICTIONS, "image_id", IDS), TARGETS, image_ids=IDS[::-1])


def test_evaluator_rejects_contradicting_names(package, expected_map):
    results = [make_results(image, "") for image in PREDICTIONS]
    assert (
        run_evaluator(package, TARGETS, results, names=["Cat", "Dog", "Bird"]).metrics["mAP"] == expected_map
    )
    for targets, predictions in (
        (TARGETS, results),
        (TARGETS, add_key(PREDICTIONS, "names", [list(NAMES.values())] * IMAGE_COUNT)),
        (list(map(make_named_detections, TARGETS)), PREDICTIONS),
    ):
        with pytest.raises(package.InputError, match="label 0 is 'dog' in the argument names and 'cat' in"):
            run_evaluator(package, targets, predictions, names=["dog", "cat", "bird"])


class BoundingBoxes(np.ndarray):
    """Declares its layout as torchvision's class does."""


def make_bounding_boxes(corners, layout):
    origins, sizes = corners[:, :2], corners[:, 2:] - corners[:, :2]
    values = {"XYXY": [corners], "XYWH": [origins, sizes], "CXCYWH": [origins + sizes / 2, sizes]}[layout]
    boxes = np.hstack(values).view(BoundingBoxes)
    boxes.format = SimpleNamespace(name=layout)
    return boxes


@pytest.mark.parametrize("layout", ["XYXY", "XYWH", "CXCYWH"])
def test_bounding_boxes_declare_their_layout(compute_map, expected_map, layout):
    targets, predictions = (
        add_key(side, "boxes", [make_bounding_boxes(image["boxes"], layout) for image in side])
        for side in (TARGETS, PREDICTIONS)
    )
    assert compute_map(targets, PREDICTIONS) == compute_map(TARGETS, predictions) == expected_map


def test_bounding_boxes_may_be_normalized(package, expected_map):
    predictions = add_key(
        PREDICTIONS, "boxes", [make_bounding_boxes(p["boxes"], "CXCYWH") for p in NORMALIZED]
    )
    assert run_evaluator(package, LABELS, predictions, box_format="cxcywhn").metrics["mAP"] == expected_map


PIXEL_LABELS = add_key(LABELS, "boxes", [image["boxes"] for image in TARGETS])


def test_layout_option_overrides_the_layout_of_labels(package, expected_map):
    assert package.evaluate(PIXEL_LABELS, PREDICTIONS, gt_layout="xyxy").metrics["mAP"] == expected_map


@pytest.mark.parametrize(
    ("target", "prediction", "message"),
    [
        (PIXEL_LABELS[0], PREDICTIONS[0], "do_convert_annotations=True"),
        (np.array([[10, 10, 50, 50, 1, 0]]), PREDICTIONS[0], r"\(1, 6\); give ground truth as \(N, 5\)"),
        ([[10, 10, 50, 50, 2, 0]], PREDICTIONS[0], r"\(1, 6\); give ground truth as \(N, 5\)"),
        (TARGETS[0], [np.zeros((1, 5)), np.zeros((2, 5))], "per-class arrays"),
        (TARGETS[0], [[0, 0, 9, 9, 0.5, 1], [0, 0, 9, 9]], "rows of equal length"),
        (TARGETS[0], {"segments_info": []}, r"\[0\]: there is no 'segmentation'"),
        (TARGETS[0], {"boxes": [[0, 0, 9, 9]], "labels": [0], "score": [1]}, "'score'.*'scores'"),
        ({"bbox": [[0, 0, 9, 9]], "labels": [0]}, PREDICTIONS[0], "'bbox'.*'boxes'"),
        ({"boxes": [[0, 0, 9, 9]], "label": [0]}, PREDICTIONS[0], "'label'.*'labels'"),
        *(
            (TARGETS[0] | {key: np.zeros(4)}, PREDICTIONS[0], f"'{key}'.*rename it to '{expected_key}'")
            for key, expected_key in {
                "is_crowd": "iscrowd",
                "isCrowd": "iscrowd",
                "crowd": "iscrowd",
                "areas": "area",
                "mask": "masks",
                "gt_masks": "masks",
                "segmentation": "masks",
                "keypoint": "keypoints",
            }.items()
        ),
    ],
)
def test_invalid_images(package, compute_map, target, prediction, message):
    with pytest.raises(package.InputError, match=message):
        compute_map([target], [prediction])


def test_keys_that_cannot_change_the_result_are_ignored(compute_map, expected_map):
    targets = [image | {"camera": "left", "bbox": 0, "score": 0, "mask": None, 7: 0} for image in TARGETS]
    assert compute_map(targets, [image | {"is_crowd": 0} for image in PREDICTIONS]) == expected_map


def test_rotated_format_keyword(package, compute_map):
    # Turned by 90 degrees, the prediction covers 31/40 of the object, so 6 of 10 thresholds match.
    targets = [{"rotated_boxes": [[50, 30, 10, 40, 0]], "labels": [0]}]
    predictions = [{"rotated_boxes": [[50, 30, 31, 10, 90]], "labels": [0], "scores": [0.9]}]
    assert compute_map(targets, predictions, rotated_format="degrees") == pytest.approx(0.6)
    assert package.lint(targets, predictions, rotated_format="degrees").passed
    with pytest.raises(package.UsageError, match="rotated_format is 'turns'"):
        compute_map(targets, predictions, rotated_format="turns")


def test_names_must_be_keyed_by_class_id(package, compute_map):
    with pytest.raises(package.UsageError, match="names has the key 'car'"):
        compute_map(TARGETS, PREDICTIONS, names={"car": 1})
    with pytest.raises(TypeError, match="names takes a list"):
        compute_map(TARGETS, PREDICTIONS, names={"cat", "dog", "bird"})


def convert_to_lists(image, sequence_type):
    """With float labels and flat keypoints."""
    keypoints = make_keypoints(image["boxes"]).reshape(-1, 51)
    areas = np.prod(image["boxes"][:, 2:] - image["boxes"][:, :2], axis=1)
    columns = image | {"labels": image["labels"].astype(float), "keypoints": keypoints, "area": areas}
    return {key: sequence_type(column.tolist()) for key, column in columns.items()}


@pytest.mark.parametrize("sequence_type", [list, tuple])
def test_lists_give_the_metrics_of_arrays(package, expected_map, monkeypatch, sequence_type):
    monkeypatch.setattr("boxeval._rows.read_column", None)  # the path for irregular images is much slower
    sides = ([convert_to_lists(image, sequence_type) for image in side] for side in (TARGETS, PREDICTIONS))
    result = run_evaluator(package, *sides)
    assert result.metrics["mAP"] == expected_map
    assert result.iou_types["keypoints"].metrics["mAP"] == compute_reference_map("keypoints")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"boxes": [[0, 0, 9, 9, 1], [0, 0, 9]]}, "inhomogeneous|object"),
        ({"boxes": [[0, 0, 9, 9], [0, 0, 9, None]]}, "'boxes' contains object"),
        ({"boxes": [[0, 0, 9, 9], [0, 0, 9, 10**400]]}, "'boxes' contains object"),
        ({"scores": [0.5, "0.4"]}, "'scores' contains <U"),
        ({"scores": [[0.5], [0.4]]}, r"'scores' has the shape \(2, 1\)"),
        ({"scores": [0.5]}, r"'scores' has the shape \(1,\)"),
        ({"labels": [0, 1.5]}, "not integers"),
        ({"labels": [0, float("nan")]}, "not integers"),
        ({"labels": [2**63, 2**63]}, "not integers"),
    ],
)
def test_invalid_lists(package, change, message):
    image = {"boxes": [[0, 0, 9, 9]] * 2, "scores": [0.5, 0.4], "labels": [0, 1]}
    with pytest.raises(package.InputError, match=rf"predictions\[1\].*({message})"):
        package.Evaluator().update([image, image | change], [image, image])
