"""The errors of each keypoint, on a case that is small enough to classify by hand."""

import csv
import xml.etree.ElementTree as ET

import pytest

from support.tiny import make_box, make_ground_truth

NAMES = ["head", "left_hand", "right_hand", "left_foot", "right_foot", "tail", "horn"]
OPTIONS = ["--iou-type", "keypoints", "--sigmas", ",".join(["0.05"] * len(NAMES))]
CLASSES = ["good", "jitter", "inversion", "swap", "miss"]


def make_object(left, *, keypoint_count=7, **fields):
    """Keypoints are 40 pixels apart, and the last is unlabeled. With an area of 10,000 and a sigma of 0.05, a
    point's similarity is exp(-distance^2 / 200)."""
    values = [value for i in range(keypoint_count) for value in (left, 100 + 40 * i, 2)]
    return make_box(left, 100, 50, 100, area=10000, keypoints=[*values[:-1], 0], **fields)


@pytest.fixture
def files(pair):
    ground_truth = make_ground_truth(make_object(100), make_object(500), make_object(800, iscrowd=1))
    ground_truth["categories"][0]["keypoints"] = NAMES
    points = [
        (104, 100),  # similarity 0.92: good, and within 0.05 of the longer side
        (100, 180),  # on right_hand: an inversion
        (108, 180),  # similarity 0.73: jitter
        (500, 260),  # on the other object's right_foot: a swap
        (112, 260),  # similarity 0.49: a miss
        (105, 300),  # similarity 0.88: good, but exactly 0.05 of the longer side
        (900, 900),  # unlabeled
    ]
    prediction = make_box(
        100, 100, 50, 100, score=0.01, keypoints=[value for point in points for value in (*point, 1)]
    )
    return pair(ground_truth, [prediction, make_object(800, score=0.9)])


def test_each_error_class(boxeval, files):
    errors = boxeval.report("errors", *files, *OPTIONS)["keypoint_errors"]
    rows = errors["keypoints"]
    distances = [4, 40, 8, (400**2 + 40**2) ** 0.5, 12, 5]
    assert [row["name"] for row in rows] == NAMES
    expected = [["good"], ["inversion"], ["jitter"], ["swap"], ["miss"], ["good"], []]
    assert [[name for name in CLASSES if row[name]] for row in rows] == expected
    assert [row["pck"] for row in rows] == [1, 0, 0, 0, 0, 0, None]
    assert [row["mean_error"] for row in rows[:-1]] == pytest.approx(distances)
    assert [row["unmatched_objects"] for row in rows] == [1, 1, 1, 1, 1, 1, 0]
    assert [errors[key] for key in ("matched_objects", "unmatched_objects", "labeled", "good")] == [
        1,
        1,
        6,
        2,
    ]
    assert (errors["pck"], errors["mean_error"]) == pytest.approx((1 / 6, sum(distances) / 6))


def test_every_output_when_keypoints_are_a_further_type(boxeval, files, tmp_path):
    arguments = ["errors", *files, *OPTIONS[2:]]
    outputs = ["--keypoint-csv", "k.csv", "--markdown", "k.md", "--plots", "plots", "--plot-format", "svg"]
    assert "1 object matched at OKS 0.1 (1 unmatched)" in boxeval(*arguments, *outputs).stdout
    assert "Errors by keypoint" in (tmp_path / "k.md").read_text()
    assert boxeval.report(*arguments)["iou_types"]["keypoints"]["keypoint_errors"]["swap"] == 1
    for path, name_column in [("k.csv", "name"), ("plots/keypoint_errors.csv", "keypoint")]:
        rows = csv.DictReader((tmp_path / path).read_text().splitlines())
        assert [row[name_column] for row in rows if row["swap"] == "1"][-1] == "left_foot"
    assert "left_foot" in "".join(ET.parse(tmp_path / "plots/keypoint_errors.svg").getroot().itertext())


@pytest.mark.parametrize(("keypoint_count", "omits_rows"), [(133, False), (400, True)])
def test_chart_of_a_large_skeleton(boxeval, pair, tmp_path, keypoint_count, omits_rows):
    record = make_object(100, keypoint_count=keypoint_count)
    files = pair(make_ground_truth(record), [record | {"score": 0.9}])
    sigmas = ",".join(["0.05"] * keypoint_count)
    boxeval("errors", *files, "--sigmas", sigmas, "--plots", "plots", "--plot-format", "svg")
    assert ("the worst" in (tmp_path / "plots/keypoint_errors.svg").read_text()) == omits_rows
    assert len((tmp_path / "plots/keypoint_errors.csv").read_text().splitlines()) == keypoint_count + 1


def test_csv_needs_keypoints(boxeval, example):
    assert "need the IoU type keypoints" in boxeval.get_error("errors", *example, "--keypoint-csv", "k.csv")
