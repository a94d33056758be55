"""Angles in the wrong unit or direction, on each side of each threshold."""

import math
import random

import pytest

from support.box_files import get_map, get_note_counts
from support.quads import compute_corners, make_record
from support.tiny import make_ground_truth

RADIANS = [0.3 + 0.06 * i for i in range(16)]
DEGREES = [math.degrees(angle) for angle in RADIANS]


def make_records(angles, key="obb", size=(80, 10), **fields):
    """One box on each image."""
    return [
        make_record([500, 500, *size, angle], key, image=i + 1, **fields) for i, angle in enumerate(angles)
    ]


@pytest.fixture
def write_inputs(write):
    """`key` is a key of JSON, or the name of a table's angle column."""

    def write_files(gt_angles, angles, key="obb", size=(80, 10)):
        objects = make_records(gt_angles, size=size)
        ground_truth = write("gt.json", make_ground_truth(*objects, images=len(objects)))
        if not key.startswith("angle"):
            return ground_truth, write("pred.json", make_records(angles, key, size, score=0.05))
        rows = [f"{i + 1},1,500,500,{size[0]},{size[1]},{angle},0.05\n" for i, angle in enumerate(angles)]
        return ground_truth, write(
            "pred.csv", f"image_id,category_id,cx,cy,w,h,{key},score\n" + "".join(rows)
        )

    return write_files


@pytest.mark.parametrize("key", ["obb", "rbox", "angle_rad"])
def test_degrees_in_a_field_of_radians_are_an_error(boxeval, write_inputs, key):
    message = boxeval.get_error("eval", *write_inputs(RADIANS, DEGREES, key))
    assert "pred." in message and "look like degrees" in message


@pytest.mark.parametrize("angles", [RADIANS, DEGREES])
def test_degrees_in_the_ground_truth_are_an_error(boxeval, write_inputs, angles):
    paths = write_inputs(DEGREES, angles)
    assert "gt.json: most angles exceed 2 pi" in boxeval.get_error("eval", *paths)
    assert "look like degrees" in boxeval("lint", *paths, status=1).stdout


def test_degrees_in_a_narrow_range_are_found_by_overlap(boxeval, write_inputs):
    paths = write_inputs([math.radians(45)] * 12, [45] * 12, size=(80, 4))
    assert "look like degrees" in boxeval.get_error("eval", *paths)


@pytest.mark.parametrize(("gt_turns", "turns"), [(0, 2), (2, 2), (0, None)])
def test_radians_plus_whole_turns_are_valid(boxeval, write_inputs, gt_turns, turns):
    angles = [angle + math.tau * (turns or i + 1) for i, angle in enumerate(RADIANS)]
    paths = write_inputs([angle + math.tau * gt_turns for angle in RADIANS], angles)
    assert get_map(boxeval.report("eval", *paths)) == pytest.approx(1)


@pytest.mark.parametrize(
    ("angles", "status"),
    [
        ([10, 20, 30, 40], 0),
        ([10, 20, 30, 40, 50], 2),
        ([10, 20, 30, 40, 50] + [1] * 5, 0),
        ([10, 20, 30, 40, 50] + [1] * 4 + [0] * 9, 2),
        ([6.283, -6.283] * 3, 0),
        ([6.285, -6.285] * 3, 2),
    ],
)
def test_thresholds_of_large_angles(boxeval, write_inputs, angles, status):
    boxeval("eval", *write_inputs(angles, angles), status=status)


@pytest.mark.parametrize(("key", "offset"), [("angle_deg", 0), ("angle_deg_ccw", -2), ("bbox", 4)])
def test_radians_in_a_field_of_degrees_need_the_iou_type(boxeval, write_inputs, key, offset):
    paths = write_inputs(RADIANS, [angle + offset for angle in RADIANS], key)
    assert "looks like radians" in boxeval.get_error("eval", *paths)
    for iou_type in ("obb", "bbox"):
        assert get_note_counts(boxeval.report("eval", *paths, "--iou-type", iou_type))["small-angles"] == 16


@pytest.mark.parametrize("key", ["angle_deg", "bbox"])
@pytest.mark.parametrize(
    ("angles", "status"),
    [([1, 2, 3, 6.283], 0), ([1, 2, 3, 4, 6.283], 2), ([1, 2, 3, 4, 6.285], 0), ([-3, 1, 2, 3, 4], 0)],
)
def test_thresholds_of_small_angles(boxeval, write_inputs, key, angles, status):
    boxeval("eval", *write_inputs(RADIANS, angles, key), status=status)


def has_sign_warning(boxeval, paths):
    notes = boxeval.report("eval", *paths)["notes"]
    return any(note["code"] == "no-overlap" and "sign convention" in note["message"] for note in notes)


@pytest.mark.parametrize(
    ("negated_count", "correct_count", "expected"), [(9, 0, False), (10, 1, True), (19, 2, False)]
)
def test_negated_angles_warn(boxeval, write_inputs, negated_count, correct_count, expected):
    paths = write_inputs(
        [0.5] * (negated_count + correct_count), [-0.5] * negated_count + [0.5] * correct_count
    )
    assert has_sign_warning(boxeval, paths) == expected


@pytest.mark.parametrize(("angle", "expected"), [(0.01, False), (0.02, True)])
def test_a_negated_angle_must_change_the_iou(boxeval, write_inputs, angle, expected):
    """An 80 x 10 box that is turned by t keeps an IoU of about 1 - 4 t."""
    assert has_sign_warning(boxeval, write_inputs([angle] * 12, [-angle] * 12)) == expected


def test_corners_from_negated_angles_warn(boxeval, write, write_inputs):
    ground_truth, _ = write_inputs(RADIANS, RADIANS)
    results = [
        make_record(compute_corners(500, 500, 80, 10, -angle), "poly", image=i + 1, score=0.05)
        for i, angle in enumerate(RADIANS)
    ]
    assert has_sign_warning(boxeval, (ground_truth, write("poly.json", results)))


def test_random_angles_are_only_a_bad_model(boxeval, write_inputs):
    rng = random.Random(1)
    gt_angles, angles = ([rng.uniform(-1.5, 1.5) for _ in range(200)] for _ in range(2))
    report = boxeval.report("eval", *write_inputs(gt_angles, angles))
    assert get_map(report) < 0.1 and "no-overlap" not in get_note_counts(report)


@pytest.mark.parametrize(
    ("angles", "size", "is_rejected"),
    [
        (DEGREES[:5], (80, 10), True),
        (DEGREES[:5], (80, 80), True),
        ([angle + math.tau * (i + 1) for i, angle in enumerate(RADIANS[:5])], (80, 10), False),
    ],
)
def test_degrees_in_a_minority_shard(boxeval, write, angles, size, is_rejected):
    ground_truth = write("gt.json", make_ground_truth(*make_records(RADIANS, size=size), images=16))
    records = make_records(angles + RADIANS[5:], size=size, score=0.05)
    arguments = ["eval", ground_truth, write("a.json", records[5:]), write("b.json", records[:5])]
    if is_rejected:
        assert "b.json: record 1: this angle and others exceed 2 pi" in boxeval.get_error(*arguments)
    else:
        assert get_map(boxeval.report(*arguments)) == pytest.approx(1)


@pytest.mark.parametrize("name", ["gt.json", "pred.json"])
def test_degrees_in_a_minority_of_one_file(boxeval, write_inputs, name):
    correct, mixed = RADIANS * 3, RADIANS * 2 + DEGREES
    paths = write_inputs(*((mixed, correct) if name == "gt.json" else (correct, mixed)))
    assert f"{name}: record 33: this angle and others" in boxeval.get_error("eval", *paths)
