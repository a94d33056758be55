"""The error type of each box, and the lists derived from them."""

import csv
from collections import Counter

import pytest
from PIL import Image

from support.edge_cases import make_case
from support.tiny import make_box, make_ground_truth


def get_box_rows(boxeval, files, *options):
    return list(csv.DictReader(boxeval("errors", *files, *options, "--csv", "-").stdout.splitlines()))


def test_one_box_of_each_error_type(boxeval, pair):
    objects = [make_box(x) for x in (0, 100, 200, 300, 400)] + [make_box(500, w=100, h=100, iscrowd=1)]
    predictions = [
        make_box(0, score=0.9),
        make_box(0, w=8, score=0.8),
        make_box(100, w=9, category=2, score=0.8),
        make_box(200, w=4, score=0.8),
        make_box(300, w=3, category=2, score=0.8),
        make_box(800, score=0.8),
        make_box(400, score=0.2),
        make_box(510, score=0.8),
        make_box(900, score=0.1),
    ]
    rows = get_box_rows(
        boxeval, pair(make_ground_truth(*objects, names="ab"), predictions), "--conf", 0.5, "--max-dets", 6
    )
    fields = ["verdict", "counted_as", "partner", "partner_class", "iou"]
    actual = {(row["kind"], int(row["index"])): [row[name] for name in fields] for row in rows}
    assert [actual["prediction", i] for i in range(len(predictions))] == [
        ["correct", "tp", "0", "a", "1"],
        ["duplicate", "fp", "0", "a", "0.8"],
        ["classification", "fp", "1", "a", "0.9"],
        ["localization", "fp", "2", "a", "0.4"],
        ["both", "fp", "3", "a", "0.3"],
        ["background", "fp", "", "", ""],
        ["correct", "", "4", "a", "1"],
        ["ignored", "", "5", "a", "1"],
        ["left_out", "", "", "", ""],
    ]
    assert [actual["object", i] for i in range(len(objects))] == [
        ["correct", "", "0", "a", "1"],
        ["classification", "fn", "2", "b", "0.9"],
        ["localization", "fn", "3", "a", "0.4"],
        ["missed", "fn", "", "", ""],
        ["low_score", "fn", "6", "a", "1"],
        ["ignored", "", "", "", ""],
    ]


@pytest.mark.parametrize("protocol", ["coco", "voc", "ultralytics", "yolov5"])
@pytest.mark.parametrize("seed", range(4))
def test_boxes_and_worst_images_add_up_to_the_table(boxeval, pair, protocol, seed):
    objects, predictions = make_case(seed, images=30, classes=5)
    files, options = pair(objects, predictions), ["--protocol", protocol]
    rows = get_box_rows(boxeval, files, *options)
    assert len(rows) == len(objects["annotations"]) + len(predictions)
    for row in rows:
        record = (predictions if row["kind"] == "prediction" else objects["annotations"])[int(row["index"])]
        assert [float(row[field]) for field in "xywh"] == record["bbox"]
        assert row["image_id"] == str(record["image_id"])
    by_class = Counter((row["class"], row["counted_as"]) for row in rows)
    for line in boxeval.report("eval", *files, *options)["classes"]:
        assert all(by_class[line["name"], key] == line[key] for key in ("tp", "fp", "fn"))
    by_image = Counter((row["image_id"], row["counted_as"]) for row in rows)
    worst = boxeval.report("errors", *files, *options)["worst_images"]
    assert {str(entry["image_id"]) for entry in worst} == {
        image for image, key in by_image if key in ("fp", "fn")
    }
    assert all(
        by_image[str(entry["image_id"]), key] == entry[key] for entry in worst for key in ("tp", "fp", "fn")
    )
    errors = [entry["fp"] + entry["fn"] for entry in worst]
    assert errors == sorted(errors, reverse=True)


@pytest.fixture
def label_issue_args(pair):
    """Cats are detected at 0.6, 0.7 and 0.8, so 0.7 is the median true positive score."""
    objects = make_ground_truth(*(make_box(x) for x in (0, 100, 200)), make_box(300, category=2),
                                make_box(400, category=2),
                    make_box(500, category=2), names=("cat", "dog"), images=4)  # fmt: skip
    for image in objects["images"]:
        image["file_name"] = f"set/{image['id']}.jpg"
    predictions = [make_box(x, score=score) for x, score in [(0, 0.6), (100, 0.7), (200, 0.8)]]
    predictions += [
        make_box(300, score=0.9),
        make_box(301, score=0.85),
        make_box(400, score=0.65),
    ]  # on undetected dogs
    predictions += [make_box(500, score=0.9), make_box(500, category=2, score=0.6)]  # on a detected dog
    predictions += [
        make_box(0, image=image, score=score) for image, score in [(2, 0.69), (3, 0.7), (3, 0.6), (4, 0.4)]
    ]
    return (*pair(objects, predictions), "--conf", 0.5)


def test_label_issues(boxeval, label_issue_args):
    report = boxeval.report("errors", *label_issue_args)
    common_fields = {"y": 0, "w": 10, "h": 10, "predicted": "cat"}
    assert report["wrong_labels"] == [
        {"image_id": 1, "image": "set/1.jpg", "prediction": 3, "x": 300, "score": 0.9}
        | common_fields
        | {"labelled": "dog", "iou": 1, "object": 3}
    ]
    assert report["missing_labels"] == [
        {"image_id": 3, "image": "set/3.jpg", "prediction": 9, "x": 0, "score": 0.7} | common_fields
    ]
    assert [entry["score"] for entry in report["hard_negatives"]] == [0.7, 0.69, 0.6]


def test_hard_negatives_name_each_image_once_most_confident_first(boxeval, label_issue_args, tmp_path):
    boxeval("errors", *label_issue_args, "--hard-negatives", "negatives.txt")
    assert (tmp_path / "negatives.txt").read_text() == "set/3.jpg\nset/2.jpg\n"


def test_a_class_that_has_lost_all_its_labels_is_reported(boxeval, pair):
    predictions = [
        make_box(0, score=0.8),
        make_box(100, category=2, score=0.9),
        make_box(200, category=2, score=0.7),
    ]
    report = boxeval.report(
        "errors", *pair(make_ground_truth(make_box(0), names="ab"), predictions), "--conf", 0.5
    )
    assert [entry["prediction"] for entry in report["missing_labels"]] == [1]


def test_hard_negatives_that_exist_have_absolute_paths(boxeval, write, tmp_path):
    write("set/data.yaml", "val: images\nnames: [cat]\n")
    write("set/labels/a.txt", "0 0.5 0.5 0.2 0.2\n")
    write("run/a.txt", "0 0.5 0.5 0.2 0.2 0.8\n")
    write("run/b.txt", "0 0.5 0.5 0.2 0.2 0.9\n")
    for name in "ab":
        Image.new("RGB", (64, 64)).save(write(f"set/images/{name}.png", b""))
    listed = boxeval("errors", "./set/data.yaml", "run", "--hard-negatives", "-").stdout
    assert listed.removeprefix("Z:") == f"{tmp_path.resolve()}/set/images/b.png\n"  # Z: is Wine's root
