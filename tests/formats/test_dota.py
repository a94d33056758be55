"""DOTA's labelTxt and Task1 files."""

import gzip

import pytest

from support.box_files import encode_image, get_note_counts

DIAMOND = "50 10 90 50 50 90 10 50"
SQUARE = "10 10 90 10 90 90 10 90"  # the diamond's bounds, at IoU 0.5 with it
BAR = "0 0 40 10 38 18 -2 8"
DOTA = "--protocol", "dota"


@pytest.fixture
def dataset(write):
    write("labelTxt/a.txt", f"{DIAMOND} plane 0\n")
    write("labelTxt/b.txt", f"{BAR} small-vehicle 0\n")
    write("labelTxt/0.txt", "")
    write("Task1/Task1_plane.txt", f"a 0.9 {DIAMOND}\n")
    write("Task1/Task1_small-vehicle.txt", f"b 0.8 {BAR}\n")
    return "labelTxt", "Task1"


def get_class_aps(report):
    return {row["name"]: pytest.approx(row["mAP"]) for row in report["classes"]}


@pytest.mark.parametrize(
    "content",
    [
        f"imagesource:GoogleEarth\r\ngsd:0.14\r\n{DIAMOND} plane 0\r\n",
        f"\ufeff\n{DIAMOND} plane",
        f"{DIAMOND}  plane  0 ",
        f"{DIAMOND} plane 0".replace(" ", "\t"),
        f"{DIAMOND} plane 0\n{BAR} plane 1\n200 0 210 0 210 9 200 9 plane 2",
    ],
    ids=["header", "no-flag", "two-spaces", "tabs", "difficult"],
)
def test_label_styles(boxeval, write, dataset, content):
    write("labelTxt/a.txt", content)
    report = boxeval.report("eval", *dataset, *DOTA)
    assert report["settings"]["iou_types"] == ["obb"]
    assert get_class_aps(report) == {"plane": 1, "small-vehicle": 1}


def test_corners_are_scored_and_not_their_bounds(boxeval, write, dataset):
    write("Task1/Task1_plane.txt", f"\na 0.9 {SQUARE}\n\n")
    assert get_class_aps(boxeval.report("eval", *dataset, *DOTA))["plane"] == 0
    assert get_class_aps(boxeval.report("eval", *dataset, *DOTA, "--iou-type", "bbox"))["plane"] == 1


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (f"{DIAMOND} plane 0".replace(" ", ","), "commas"),
        (f"{DIAMOND} small vehicle 0", "write - for a space"),
        (f"{DIAMOND} small vehicle", "write - for a space"),
        (DIAMOND, "no class"),
        ("1 2 3 4 plane 0", 'value 5 is "plane"'),
        ("nan 10 90 50 50 90 10 50 plane 0", "finite"),
        ("10 10 90 90 90 10 10 90 plane 0", "intersect"),
    ],
)
def test_a_bad_label_names_its_line(boxeval, write, dataset, row, message):
    write("labelTxt/a.txt", f"imagesource:x\ngsd:null\n{row}\n")
    error = boxeval.get_error("eval", *dataset, *DOTA)
    assert "a.txt:3: " in error
    assert message in error


@pytest.mark.parametrize(
    "row", [f"c 0.9 {DIAMOND}", "a 0.9 nan 10 90 50 50 90 10 50", "a 0.9 10 10 90 90", f"a 0.9 {DIAMOND} 1"]
)
def test_a_bad_result_names_its_file(boxeval, write, dataset, row):
    write("Task1/Task1_plane.txt", f"a 0.9 {DIAMOND}\n{row}\n")
    error = boxeval.get_error("eval", *dataset, *DOTA)
    assert "Task1_plane.txt:2" in error or "Task1_plane.txt: record 2" in error


@pytest.mark.parametrize("is_removed", [False, True])
def test_a_missing_or_empty_result_file_scores_zero(boxeval, write, tmp_path, dataset, is_removed):
    write("Task1/Task1_plane.txt", "")
    if is_removed:
        (tmp_path / "Task1/Task1_plane.txt").unlink()
    report = boxeval.report("eval", *dataset, *DOTA)
    assert get_class_aps(report) == {"plane": 0, "small-vehicle": 1}
    assert get_note_counts(report)["missing-class-files"] == 1


def test_an_image_list_selects_the_labels(boxeval, write, dataset):
    write("labelTxt/c.txt", f"{BAR} plane 0")
    write("tiles.txt", "a\r\nb\r\n")
    for arguments in (["tiles.txt", "Task1"], [*dataset, "--images", "tiles.txt"]):
        assert boxeval.report("eval", *arguments)["metrics"]["mAP"] == pytest.approx(1)
    assert boxeval.report("eval", ".", "Task1")["metrics"]["mAP"] < 0.9
    write("tiles.txt", "a\nd\n")
    assert "tiles.txt:2: " in boxeval.get_error("eval", "tiles.txt", "Task1")


def test_task2_files_are_boxes(boxeval, write, dataset):
    write("Task2/Task2_plane.txt.gz", gzip.compress(b"a 0.9 10 10 90 90\n"))
    assert get_class_aps(boxeval.report("eval", "labelTxt", "Task2", "--iou-type", "bbox"))["plane"] == 1


def test_labels_are_not_predictions(boxeval, dataset):
    assert "no scores" in boxeval.get_error("eval", "labelTxt", "labelTxt")
    assert "ground truth first" in boxeval.get_error("eval", "Task1", "labelTxt")


def test_ultralytics_results_against_yolo_labels(boxeval, write):
    write("set/data.yaml", "val: images\nnames: [small vehicle]")
    write("set/images/a.png", encode_image((100, 200), "PNG"))
    write("set/labels/a.txt", "0 .5 .05 .9 .25 .5 .45 .1 .25")
    write("run/predictions_txt/Task1_small-vehicle.txt", f"a 0.9 {DIAMOND}")
    write("run/predictions_merged_txt/Task1_small-vehicle.txt", f"whole 0.9 {DIAMOND}")
    assert get_class_aps(boxeval.report("eval", "set/data.yaml", "run")) == {"small vehicle": 1}


def test_dumps_of_images_named_task1_are_not_dota_results(boxeval, write):
    write("labels/Task1_001.txt", "0 .5 .5 .2 .2")
    write("dump/Task1_001.txt", "0 .5 .5 .2 .2 .9")
    assert boxeval.report("eval", "labels", "dump")["metrics"]["mAP"] == pytest.approx(1)
