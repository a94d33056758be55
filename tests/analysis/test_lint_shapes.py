"""boxeval lint on masks, keypoints and rotated boxes."""

import pytest

from support.tiny import make_box, make_ground_truth

UPPER_TRIANGLE, LOWER_TRIANGLE = [[0, 0, 40, 0, 0, 40]], [[40, 0, 40, 40, 0, 40]]
SHORT_RUNS = {"size": [480, 640], "counts": [1, 2, 3]}


def make_mask(segmentation, **fields):
    return make_box(0, 0, 40, 40, segmentation=segmentation, **fields)


@pytest.fixture
def lint(boxeval, write):
    def get_findings(objects, results=None, *options, status):
        files = [write("gt.json", make_ground_truth(*objects))]
        files += [] if results is None else [write("pred.json", results)]
        report = boxeval.report("lint", *files, *options, status=status)
        return {entry["code"]: entry for entry in report["findings"] if entry["code"] != "unused-classes"}

    return get_findings


def test_different_masks_in_one_box_are_not_duplicates(lint):
    objects = [make_mask(UPPER_TRIANGLE), make_mask(LOWER_TRIANGLE)]
    assert lint(objects, status=0) == {}
    assert set(lint(objects, None, "--iou-type", "bbox", status=1)) == {"duplicate-objects"}


def test_equal_masks_in_different_boxes_are_duplicates(lint):
    objects = [make_mask(UPPER_TRIANGLE), make_box(0, 0, 90, 90, segmentation=UPPER_TRIANGLE)]
    assert set(lint(objects, status=1)) == {"duplicate-objects"}


def test_crossing_rotated_boxes_are_not_duplicates(lint):
    objects = [make_box(20, 20, 60, 60, obb=[50, 50, 70, 10, sign * 0.785]) for sign in (1, -1)]
    assert lint(objects, status=0) == {}


def test_masks_predicted_from_the_label_boxes_are_not_copies(lint):
    objects = [make_mask(UPPER_TRIANGLE)]
    assert "predictions-copy-labels" not in lint(
        objects, [make_mask([[0, 0, 40, 0, 0, 30]], score=0.1)], status=0
    )
    assert "predictions-copy-labels" in lint(objects, [make_mask(UPPER_TRIANGLE, score=0.1)], status=1)


def test_every_invalid_mask_is_counted(lint):
    objects = [make_box(50 * index, 0, 40, 40, segmentation=SHORT_RUNS) for index in range(3)]
    finding = lint(objects, None, "--iou-type", "segm", status=1)["bad-shape"]
    assert finding["count"] == 3
    assert [example.split(": ")[1] for example in finding["examples"]] == ["record 1", "record 2", "record 3"]


def test_invalid_masks_that_nothing_evaluates_are_a_warning(lint):
    assert lint([make_mask(SHORT_RUNS)], status=0)["iou-type-skipped"]["severity"] == "warning"
    assert "bad-shape" in lint(
        [make_mask(SHORT_RUNS)], [make_box(1, 1, 30, 30, segmentation=UPPER_TRIANGLE, score=0.1)], status=1
    )


@pytest.mark.parametrize(("center_x", "expected"), [(5, set()), (-20, {"objects-outside-image"})])
def test_a_rotated_box_is_outside_its_image_only_if_its_center_is(lint, center_x, expected):
    objects = [{"image_id": 1, "category_id": 1, "obb": [center_x, 500, 200, 20, 0.3]}]
    assert set(lint(objects, status=len(expected))) == expected
