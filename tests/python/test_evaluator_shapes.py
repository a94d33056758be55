"""An Evaluator with masks, keypoints or rotated boxes gives the results of the same data in files."""

import json
import pickle
import random
import re

import numpy as np
import pytest
from pycocotools import mask as mask_api

pytestmark = [pytest.mark.no_sanitizer, pytest.mark.filterwarnings("ignore")]

KEYS = {
    "bbox": "boxes",
    "category_id": "labels",
    "score": "scores",
    "segmentation": "masks",
    "obb": "rotated_boxes",
}


def load_example(project_root, kind, name="predictions"):
    directory = project_root / "data" / kind
    return [json.loads((directory / f"{stem}.json").read_text()) for stem in ("ground_truth", name)]


def split_by_image(ground_truth, results):
    def get_columns(records, image):
        rows = [record for record in records if record["image_id"] == image["id"]]
        return {
            KEYS.get(key, key): [row[key] for row in rows]
            for key in records[0]
            if not key.endswith("id") or key in KEYS
        }

    return [
        (
            get_columns(results, image),
            get_columns(ground_truth["annotations"], image)
            | {"image_id": image["id"], "image_size": (image["width"], image["height"])},
        )
        for image in ground_truth["images"]
    ]


def evaluate_batches(package, ground_truth, results, seed=0, **options):
    """Shuffles the images over three pickled evaluators, and repeats one."""
    images = split_by_image(ground_truth, results)
    random.Random(seed).shuffle(images)
    names = {category["id"]: category["name"] for category in ground_truth["categories"]}
    evaluators = [
        package.Evaluator("xywh", names=names, rotated_format="radians", **options) for _ in range(4)
    ]
    for start in range(0, len(images), 2 + seed):
        evaluators[1 + start % 3].update(*zip(*images[start : start + 2 + seed], strict=True))
    evaluators[1].update(*zip(images[0], strict=True))
    first, *rest = pickle.loads(pickle.dumps(evaluators))
    return first.merge(*rest).compute()


def evaluate_files(package, directory, ground_truth, results, **options):
    ground_truth = ground_truth | {
        "images": [image | {"file_name": None} for image in ground_truth["images"]]
    }
    paths = directory / "ground_truth.json", directory / "results.json"
    for path, content in zip(paths, (ground_truth, results), strict=True):
        path.write_text(json.dumps(content))
    return package.evaluate(*paths, **options)


def assert_same_report(actual, expected):
    """Only the name of the format differs, and the record numbers, which follow the order of the batches."""
    actual, expected = (
        json.loads(re.sub(r'record \d+|(?<=")(arrays|coco)(?=")', "", result.to_json(full=True)))
        for result in (actual, expected)
    )
    assert actual == expected


def assert_same_tables(actual, expected):
    assert list(actual.tables) == list(expected.tables)
    for name in expected.tables:
        np.testing.assert_equal(dict(actual.tables[name]), dict(expected.tables[name]), err_msg=name)


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("masks", {}),
        ("masks", {"iou_type": "boundary,segm", "pred_area": "mask", "iou": "0.05,0.5"}),
        ("masks", {"classes": ["gear", "nut"], "min_score": 0.3, "protocol": "ultralytics"}),
        ("keypoints", {}),
        ("rotated", {}),
    ],
)
def test_every_analysis_equals_that_of_files(package, project_root, tmp_path, kind, options):
    data = load_example(project_root, kind)
    options = options | {"slice": {image["id"]: image["id"] % 2 for image in data[0]["images"]}}
    expected, actual = (
        evaluate_files(package, tmp_path, *data, **options),
        evaluate_batches(package, *data, **options),
    )
    assert_same_report(actual, expected)
    assert_same_report(evaluate_batches(package, *data, seed=3, **options), expected)
    for iou_type, result in pickle.loads(pickle.dumps(actual)).iou_types.items():
        reference = expected.iou_types[iou_type]
        np.testing.assert_equal(result.matches["iou"], reference.matches["iou"])
        np.testing.assert_equal(dict(result.intervals), dict(reference.intervals))
        assert_same_tables(result.thresholds(), reference.thresholds())
        assert result.errors().to_dict() == reference.errors().to_dict()
    expected.to_json(tmp_path / "baseline.json")
    assert actual.check(tmp_path / "baseline.json", max_drop=0).passed
    new_data = load_example(project_root, kind, "predictions_new")
    assert (
        package.compare(actual, evaluate_batches(package, *new_data, **options), resamples=200).to_dict()
        == package.compare(
            expected, evaluate_files(package, tmp_path, *new_data, **options), resamples=200
        ).to_dict()
    )
    assert "</html>" in actual.to_html()


def make_random_masks(seed, prediction_count):
    """Crowds, duplicate objects and empty masks, without boxes or areas."""
    rng = np.random.default_rng(seed)

    def make_record(image):
        bitmap = np.zeros((20, 24), np.uint8, order="F")
        top, left, height, width = rng.integers(0, 4, 4) * 4
        bitmap[top : top + height, left : left + width + 1] = 1
        rle = mask_api.encode(bitmap)
        return {
            "image_id": image,
            "category_id": int(rng.integers(1, 3)),
            "segmentation": rle | {"counts": rle["counts"].decode()},
        }

    objects = [
        make_record(image) | {"iscrowd": int(rng.random() < 0.1)}
        for image in range(5)
        for _ in range(image * 60 if prediction_count > 100 else image * 3)
    ]
    results = [
        make_record(image) | {"score": rng.integers(1, 1000) / 1000}
        for image in range(1, 6)
        for _ in range(prediction_count)
    ]
    ground_truth = {
        "images": [{"id": image, "width": 24, "height": 20} for image in range(6)],
        "categories": [{"id": 1, "name": "a"}, {"id": 2, "name": "b"}],
        "annotations": [record | {"id": index + 1} for index, record in enumerate(objects)],
    }
    return ground_truth, results


@pytest.mark.parametrize(("seed", "prediction_count"), [(0, 10), (1, 10), (2, 300)])
def test_random_masks_without_boxes_equal_files(package, tmp_path, seed, prediction_count):
    data, options = (
        make_random_masks(seed, prediction_count),
        {"iou_type": "segm,boundary,bbox", "class_map": "id"},
    )
    assert_same_report(
        evaluate_batches(package, *data, seed, **options), evaluate_files(package, tmp_path, *data, **options)
    )


def make_image(predicted_masks, true_masks):
    common = {"boxes": np.array([[1, 1, 4, 3]]), "labels": np.array([1])}
    return common | {"scores": np.array([0.9]), "masks": predicted_masks}, common | {"masks": true_masks}


def update_image(evaluator, predictions, target):
    evaluator.update([predictions], [target])
    return evaluator


BITMAP = np.zeros((1, 5, 6), bool)
BITMAP[0, 1:3, 1:4] = True
POLYGONS = [[[1, 1, 4, 1, 4, 3, 1, 3]]]


@pytest.mark.parametrize(
    "masks",
    [
        BITMAP,
        BITMAP.astype(np.uint8) * 255,
        np.where(BITMAP, 0.51, 0.5).astype(np.float32)[:, None],
        [{"size": [5, 6], "counts": b"6230009"}],
        [{"size": [5, 6], "counts": [6, 2, 3, 2, 3, 2, 12]}],
        POLYGONS,
    ],
)
def test_mask_formats(package, masks):
    true_masks = BITMAP.copy()
    true_masks[0, 3, 1:3] = True
    result = update_image(package.Evaluator(), *make_image(masks, true_masks)).compute()
    assert set(result.iou_types["segm"].matches["iou"]) == {6 / 8}


def test_memory_does_not_depend_on_the_mask(package):
    sizes = set()
    for side in (8, 400):
        masks = np.random.default_rng(0).random((1, side, side)) < 0.5
        sizes.add(len(pickle.dumps(update_image(package.Evaluator(), *make_image(masks, masks)))))
    assert len(sizes) == 1


@pytest.mark.parametrize(
    ("predicted_masks", "true_masks", "message"),
    [
        (np.where(BITMAP, 3.0, -3.0)[:, None], BITMAP, r"predictions\[0\].*logits"),
        (np.full((1, 1, 5, 6), np.nan), BITMAP, r"predictions\[0\].*logits"),
        (np.concatenate([BITMAP] * 2), BITMAP, "there are 2 masks; give 1"),
        (BITMAP[:, :4], BITMAP, r"image 0 of the batch.*size \[4, 6\]"),
        ([{"size": [5, 6], "counts": [6]}], BITMAP, "image 0 of the batch: predictions"),
        (POLYGONS, POLYGONS, "give 'image_size'"),
        (None, BITMAP, "has xyxy boxes, but an earlier image has xyxy boxes and masks"),
    ],
)
def test_invalid_masks_are_rejected_and_add_nothing(package, predicted_masks, true_masks, message):
    evaluator = update_image(package.Evaluator(), *make_image(BITMAP, BITMAP))
    before = evaluator.compute().to_json()
    with pytest.raises(package.InputError, match=message):
        update_image(evaluator, *make_image(predicted_masks, true_masks))
    assert evaluator.compute().to_json() == before


def test_masks_that_cannot_be_scored_are_not_read(package):
    evaluator = package.Evaluator()
    update_image(evaluator, {"boxes": [], "labels": [], "scores": []}, make_image(None, BITMAP)[1])
    update_image(evaluator, *make_image(None, ["invalid"]))
    only_boxes = update_image(package.Evaluator(iou_type="bbox"), *make_image(["invalid"], ["invalid"]))
    assert list(evaluator.compute().iou_types) == list(only_boxes.compute().iou_types) == ["bbox"]
    with pytest.raises(package.InputError, match="in one evaluator"):
        evaluator.merge(update_image(package.Evaluator(), *make_image(BITMAP, BITMAP)))


def test_a_repeated_id_with_another_mask_is_an_error(package):
    evaluator = package.Evaluator()
    evaluator.update(*zip(make_image(BITMAP, BITMAP), strict=True), image_ids=[1])
    with pytest.raises(package.InputError, match="different targets"):
        evaluator.update(*zip(make_image(BITMAP, ~BITMAP), strict=True), image_ids=[1])


def test_a_baseline_may_bring_thresholds_but_not_boundary_iou(package, tmp_path):
    image = make_image(BITMAP, np.ones_like(BITMAP))  # IoU 0.2
    result = update_image(package.Evaluator(), *image).compute()
    update_image(package.Evaluator(iou=0.15), *image).compute().to_json(tmp_path / "low.json")
    assert result.check(tmp_path / "low.json", min={"segm.mAP": 0.99}).passed
    update_image(package.Evaluator(iou_type="boundary"), *image).compute().to_json(tmp_path / "boundary.json")
    with pytest.raises(package.Error, match="without computing their boundary IoU"):
        result.check(tmp_path / "boundary.json", max_drop=0)


def test_an_angle_needs_a_unit_and_corners_do_not(package):
    def make_rotated_image(box):
        return {"rotated_boxes": [box], "labels": [1], "scores": [0.9]}

    angle, corners = (
        make_rotated_image([5, 5, 4, 2, 90]),
        make_rotated_image([[4, 3], [6, 3], [6, 7], [4, 7]]),
    )
    with pytest.raises(package.InputError, match="give rotated_format"):
        update_image(package.Evaluator(), angle, corners)
    assert (
        update_image(package.Evaluator(rotated_format="degrees"), angle, corners).compute().metrics["AR"] == 1
    )


def test_records_may_declare_their_box_format_and_names(package):
    target = {"boxes": [[0.5, 0.5, 0.2, 0.4]], "class_labels": [1], "orig_size": [100, 200]}
    assert (
        update_image(package.Evaluator(), np.array([[80, 30, 120, 70, 0.9, 1]]), target)
        .compute()
        .metrics["AR"]
        == 1
    )
    predictions, target = make_image(None, None)
    evaluator = update_image(
        package.Evaluator(), predictions | {"names": {1: "cat"}}, target | {"names": {1: "dog"}}
    )
    with pytest.raises(package.InputError, match="label 1 is 'dog' in the targets and 'cat'"):
        evaluator.compute()
