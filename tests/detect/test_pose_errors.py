"""Keypoints in the wrong layout or coordinates, on each side of each threshold."""

import pytest

from support.tiny import make_box, make_ground_truth

POINTS = [(410 + 15 * i, 120 + 30 * i) for i in range(6)]


def interleave_points(points, visibility=2):
    return [value for point in points for value in (*point, visibility)]


def make_planar(visibility):
    return [x for x, _ in POINTS] + [y for _, y in POINTS] + [visibility] * len(POINTS)


def move_points(count, x):
    return interleave_points([(x, y) for _, y in POINTS[:count]] + POINTS[count:])


CORRECT = interleave_points(POINTS)


@pytest.fixture
def get_warning(boxeval, pair):
    """Each image has one pose in the box 400..500 x 100..300. Returns the messages of `no-overlap`."""

    def run_eval(poses, *options, is_ground_truth=False, has_boxes=True):
        objects, results = (
            [
                make_box(400, 100, 100, 200, image=i + 1, keypoints=pose, **fields)
                for i, pose in enumerate(rows)
            ]
            for rows, fields in [
                (poses if is_ground_truth else [CORRECT] * len(poses), {}),
                ([CORRECT] * len(poses) if is_ground_truth else poses, {"score": 0.9}),
            ]
        )
        for result in [] if has_boxes else results:
            del result["bbox"]
        paths = pair(make_ground_truth(*objects, images=len(poses)), results)
        report = boxeval.report("eval", *paths, *(options or ("--sigmas", ",".join(["0.1"] * 6))))
        return " ".join(note["message"] for note in report["notes"] if note["code"] == "no-overlap")

    return run_eval


@pytest.mark.parametrize("case", [{}, {"has_boxes": False}, {"is_ground_truth": True}])
def test_planar_keypoints_warn(get_warning, case):
    assert "look planar" in get_warning([make_planar(2)] * 5, **case)


def test_planar_keypoints_need_visibilities(get_warning):
    assert "look planar" not in get_warning([make_planar(2.1)] * 5)
    assert not get_warning([interleave_points(POINTS[:2] + [(0, 0)] * 4)] * 5)


@pytest.mark.parametrize("is_ground_truth", [False, True])
@pytest.mark.parametrize(
    ("poses", "expected"),
    [
        ([move_points(4, 601)] * 5, True),
        ([move_points(4, 599)] * 5, False),
        ([move_points(3, 601)] * 5, False),
        ([move_points(4, 601)] * 4, False),
        ([move_points(4, 601)] * 5 + [CORRECT] * 4, True),
        ([move_points(4, 601)] * 5 + [CORRECT] * 5, False),
    ],
)
def test_keypoints_far_outside_their_box_warn(get_warning, poses, expected, is_ground_truth):
    assert ("far outside their own box" in get_warning(poses, is_ground_truth=is_ground_truth)) == expected


def test_unevaluated_keypoints_do_not_warn(get_warning):
    assert not get_warning([make_planar(2)] * 5, "--iou-type", "bbox")
