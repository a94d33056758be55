"""Rotated boxes in JSON: each tool's form, and the values that are not angles."""

import csv
import math

import pytest

from support.box_files import get_note_counts
from support.quads import compute_corners, make_polygon, make_record
from support.tiny import make_box, make_ground_truth

BOXES = [[100, 80, 120, 20, 0.6], [5, 990, 200, 30, -1.1], [500, 500, 40, 10, 0], [700, 300, 90, 25, 8]]


def get_bounds(box):
    left, top, right, bottom = make_polygon(box).bounds
    return [left, top, right - left, bottom - top]


FORMS = {
    "hotcoco": lambda box: {"obb": box},
    "hotcoco with bounds": lambda box: {"obb": box, "bbox": get_bounds(box)},
    "quoted": lambda box: {"obb": [str(value) for value in box], "bbox": []},
    "rbox": lambda box: {"rbox": box},
    "poly": lambda box: {"poly": compute_corners(*box)},
    "corners in obb": lambda box: {"obb": compute_corners(*box)},
    "ultralytics": lambda box: {"rbox": box, "poly": compute_corners(*box)},
    "detectron2": lambda box: {"bbox": [*box[:4], -math.degrees(box[4])]},
    "cvat": lambda box: {
        "bbox": [box[0] - box[2] / 2, box[1] - box[3] / 2, *box[2:4]],
        "attributes": {"occluded": False, "rotation": math.degrees(box[4]) % 360},
    },
}


def make_records(form, **fields):
    return [{"image_id": 1, "category_id": 1} | FORMS[form](box) | fields for box in BOXES]


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_boxes(boxeval, pair, form):
    corners = [make_record(compute_corners(*box), "poly", score=0.5) for box in BOXES]
    bounds = [make_box(*get_bounds(box), score=0.5) for box in BOXES]
    records = make_records(form, score=0.5)
    for others, options, iou_type in [(corners, [], "obb"), (bounds, ["--iou-type", "bbox"], "bbox")]:
        for objects, results in [(records, others), (others, records)]:
            report = boxeval.report(
                "eval", *pair(make_ground_truth(*objects), results), "--iou", 0.9999, *options
            )
            assert report["settings"].get("iou_types", ["bbox"]) == [iou_type]
            assert report["metrics"]["mAP"] == pytest.approx(1)
            assert not {"gt-layout-doubtful", "small-angles"} & set(get_note_counts(report))


def test_poly_is_preferred_to_a_rounded_rbox_unless_it_is_very_thin(boxeval, pair):
    box = [500, 500, 900, 2, 0.5004]
    results = [
        make_record([*box[:4], 0.5], "rbox", poly=compute_corners(*box), score=0.9),
        make_record([5, 0, 10, 0.001, 0], "rbox", poly=[0, 0, 10, 0.001, 10, 0, 0, 0.001], score=0.1),
    ]
    report = boxeval.report("eval", *pair(make_ground_truth(make_record(box)), results), "--iou", 0.99)
    assert report["metrics"]["mAP"] == pytest.approx(1)


def test_a_rotated_object_alone_selects_obb(boxeval, pair):
    results = [make_box(*get_bounds(box), score=0.5) for box in BOXES]
    report = boxeval.report("eval", *pair(make_ground_truth(*make_records("cvat")), results), "--iou", 0.9)
    assert report["settings"]["iou_types"] == ["obb"] and report["metrics"]["AR"] == 0.25


@pytest.mark.parametrize(
    "fields",
    [{"obb": [5, 5, 10, 10, 0]}, {"poly": [5, 0, 10, 5, 5, 10, 0, 5]}, {"poly": [1, 2]}, {"obb": False}],
)
def test_ground_truth_without_a_rotation_stays_bbox(boxeval, pair, fields):
    report = boxeval.report("eval", *pair(make_ground_truth(make_box(0, **fields)), [make_box(0, score=1)]))
    assert report["settings"].get("iou_types", ["bbox"]) == ["bbox"]
    assert report["metrics"]["mAP"] == pytest.approx(1)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"obb": [5, 5, -10, 10, 1]}, "neither may be negative"),
        ({"rbox": [5, 5, 10, -10, 1], "poly": [0, 0, 1, 0, 1, 1, 0, 1]}, "neither may be negative"),
        ({"bbox": [5, 5, -10, -10, 30]}, "neither may be negative"),
        ({"bbox": [5, 5, -10, 10], "attributes": {"rotation": 30}}, "neither may be negative"),
        ({"obb": [5, 5, 10, 10, math.nan], "bbox": [0, 0, 10, 10]}, "five finite numbers"),
        ({"bbox": [5, 5, 10, 10, math.inf]}, "not a finite number"),
        ({"bbox": [5, 5, 10, 10], "attributes": {"rotation": math.nan}}, "a finite angle"),
        ({"attributes": {"rotation": 30}}, 'no "bbox"'),
        ({"obb": [5, 5, 10, 1e16, 1]}, "at most 1e+15"),
        ({"obb": [5, 5, 10, 10]}, "five finite numbers"),
        ({"poly": [0, 0, 1, 0, 1, 1]}, "eight finite numbers"),
    ],
)
def test_invalid_values_name_the_record(boxeval, pair, fields, expected):
    valid = make_records("hotcoco", score=0.5)
    invalid = [valid[0], {"image_id": 1, "category_id": 1, "score": 0.5} | fields]
    for name, objects, results in [("gt.json", invalid, valid), ("pred.json", valid, invalid)]:
        message = boxeval.get_error("eval", *pair(make_ground_truth(*objects), results))
        assert name in message and "record 2" in message and expected in message


@pytest.mark.parametrize("options", [[], ["--iou-type", "obb"]])
@pytest.mark.parametrize("scores", [(0.91234, 0.3), (91, 30)])
def test_a_fifth_number_that_equals_the_score_is_an_error(boxeval, pair, options, scores):
    results = [make_record([0, 0, 10, 10, round(score, 3)], "bbox", score=score) for score in scores]
    assert 'equals "score"' in boxeval.get_error(
        "eval", *pair(make_ground_truth(make_box(0)), results), *options
    )


@pytest.mark.parametrize(
    ("angles", "expected"), [((0.9, 0.3), "a score or radians"), ((-1.5, 2.3), "like radians")]
)
def test_small_fifth_numbers_need_the_iou_type(boxeval, pair, angles, expected):
    results = [make_record([5, 5, 10, 10, angle], "bbox", score=0.5) for angle in angles]
    paths = pair(make_ground_truth(make_box(0)), results)
    assert expected in boxeval.get_error("eval", *paths)
    report = boxeval.report("eval", *paths, "--iou-type", "obb")
    assert report["metrics"]["mAP50"] == pytest.approx(1) and get_note_counts(report)["small-angles"] == 2


@pytest.mark.parametrize("form", ["hotcoco", "poly", "cvat"])
def test_a_stated_layout_applies_only_to_four_numbers(boxeval, pair, tmp_path, form):
    objects = make_records(form)
    for record in objects:
        if "bbox" in record:
            x, y, w, h = record["bbox"]
            record["bbox"] = [x, y, x + w, y + h]
    paths = pair(make_ground_truth(*objects), make_records("detectron2", score=0.5))
    boxeval("errors", *paths, "--gt-layout", "xyxy", "--pred-layout", "cxcywh", "--csv", "out.csv")
    with (tmp_path / "out.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 2 * len(BOXES)
    for row in rows:
        assert [float(row[key]) for key in "xywh"] == pytest.approx(get_bounds(BOXES[int(row["index"])]))
        assert float(row["iou"]) == pytest.approx(1)
    assert "in pixels" in boxeval.get_error("eval", *paths, "--gt-layout", "xywhn")
    assert "five numbers" in boxeval.get_error("eval", *paths, "--gt-layout", "xyxy", "--pred-layout", "xyxy")


def test_predictions_that_mix_four_and_five_numbers_need_the_iou_type(boxeval, pair):
    records = [make_box(0, score=0.9), make_record([50, 50, 40, 10, 30], "bbox", score=0.5)]
    paths = pair(make_ground_truth(*records), records)
    message = boxeval.get_error("eval", *paths)
    assert "pred.json" in message and "record 2" in message and "--iou-type obb" in message
    assert boxeval.report("eval", *paths, "--iou-type", "obb")["metrics"]["mAP"] == pytest.approx(1)


def test_boxes_within_one_pixel_are_not_taken_for_normalized(boxeval, pair):
    record = make_record([0.5, 0.5, 0.4, 0.2, 0.5], score=0.5)
    report = boxeval.report("eval", *pair(make_ground_truth(record), [record]))
    assert "normalised-boxes" not in get_note_counts(report)


def test_forms_mixed_across_chunks_give_one_result_on_any_thread_count(boxeval, pair):
    forms = list(FORMS)
    results = [
        {"image_id": i // 20 + 1, "category_id": 1, "score": 1 / (i + 1)}
        | FORMS[forms[i % len(forms)]](BOXES[i % 4])
        for i in range(8000)
    ]
    objects = [make_record(box, image=image) for image in range(1, 401) for box in BOXES]
    paths = pair(make_ground_truth(*objects, images=400), results)
    reports = [
        boxeval.report("eval", *paths, "--iou-type", "obb", "--threads", threads) for threads in (1, 3)
    ]
    assert reports[0]["metrics"] == reports[1]["metrics"] and reports[0]["metrics"]["AR10"] == 1


@pytest.mark.parametrize("fields", [{}, {"bbox": [1, 2, 3, 4]}])
def test_many_obb_records_equal_rbox_records(boxeval, write, fields):
    """Records of one pattern with "obb" are scanned as columns, and those with "rbox" one by one."""
    boxes = [[30 + 40 * (i % 20), 30 + 40 * (i // 20), 30.5, 9, (i % 30 - 15) / 10] for i in range(400)]
    predicted = [[x + i % 5, *values] for i, (x, *values) in enumerate(boxes)]

    def write_files(key):
        objects = [make_record(box, key) | fields for box in boxes]
        results = [make_record(box, key, score=(i + 1) / 500) | fields for i, box in enumerate(predicted)]
        return write("gt.json", make_ground_truth(*objects)), write("pred.json", results)

    expected = boxeval.report("eval", *write_files("rbox"))["metrics"]
    assert 0 < expected["mAP"] < 1
    assert boxeval.report("eval", *write_files("obb"))["metrics"] == expected
    predicted[200][2] = -1
    assert "record 201" in boxeval.get_error("eval", *write_files("obb"))
