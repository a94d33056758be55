"""The rows of per-image text files."""

import gzip
import random

import pytest

from support.box_files import (
    EXPECTED_SUMMARY,
    OBJECTS,
    PREDICTIONS,
    format_yolo_row,
    get_note_counts,
    get_summary,
    write_text,
    write_yolo,
)


def parse_row(row):
    category, x, y, w, h, *score = map(float, format_yolo_row(row).split())
    return category, (x, y, w, h), score


def join_numbers(*values):
    return " ".join(f"{value:g}" for value in values)


def format_polygon(row):
    category, (x, y, w, h), score = parse_row(row)
    return join_numbers(
        category, x - w / 2, y, x, y - h / 2, x + w / 2, y, x + w / 4, y + h / 2, x, y + h / 2, *score
    )


def make_pose_formatter(count, *visibility):
    def format_row(row):
        category, (x, y, w, h), score = parse_row(row)
        points = [(x + w * (i / count - 0.4), y + h * (i % 2 - 0.5) * 0.7, *visibility) for i in range(count)]
        return join_numbers(category, x, y, w, h, *(value for point in points for value in point), *score)

    return format_row


STYLES = {
    "crlf-blank": lambda row: format_yolo_row(row) + "\r\n  \r",
    "tabs": lambda row: " " + format_yolo_row(row).replace(" ", "\t ") + " ",
    "float-class": lambda row: format_yolo_row(row).replace(" ", ".0 ", 1),
    "exponents": lambda row: " ".join(f"{float(token):.18e}" for token in format_yolo_row(row).split()),
    "decimal-commas": lambda row: format_yolo_row(row).replace(".", ","),
    "commas": lambda row: format_yolo_row(row).replace(" ", ","),
    "commas-spaces": lambda row: format_yolo_row(row).replace(" ", ", "),
    "comments": lambda row: "# a box\n" + format_yolo_row(row),
    "polygons": format_polygon,
    "mixed": lambda row: format_polygon(row) if row[:2] == ("a", 1) else format_yolo_row(row),
    "pose-17x3": make_pose_formatter(17, 1),
    "pose-4x3": make_pose_formatter(4, 1),
    "pose-12x2": make_pose_formatter(12),
}


@pytest.mark.parametrize("style", STYLES)
def test_styles_of_row(boxeval, write, style):
    labels, dump = write_yolo(write), write_text(write, "dump", PREDICTIONS)
    assert (
        get_summary(boxeval.report("eval", labels, write_text(write, "styled", PREDICTIONS, STYLES[style])))
        == EXPECTED_SUMMARY
    )
    assert (
        get_summary(boxeval.report("eval", write_text(write, labels, OBJECTS, STYLES[style]), dump))
        == EXPECTED_SUMMARY
    )


def test_kpt_shape_identifies_keypoints_far_from_their_box(boxeval, write):
    write_text(write, write_yolo(write), OBJECTS, lambda row: format_yolo_row(row) + " 0.99 0.99 0.01 0.99")
    config = write("set/data.yaml", "val: images/val\nnc: 2\nkpt_shape: [2, 2]")
    assert (
        get_summary(boxeval.report("eval", config, write_text(write, "dump", PREDICTIONS)))
        == EXPECTED_SUMMARY
    )


@pytest.mark.parametrize("encode", [lambda data: b"\xef\xbb\xbf" + data, gzip.compress], ids=["mark", "gzip"])
def test_encodings(boxeval, write, tmp_path, encode):
    labels = write_yolo(write)
    write(f"{labels}/a.txt", encode((tmp_path / labels / "a.txt").read_bytes()))
    write(f"{labels}/._a.txt", b"\0\5")
    assert (
        get_summary(boxeval.report("eval", labels, write_text(write, "dump", PREDICTIONS)))
        == EXPECTED_SUMMARY
    )


def test_track_ids_after_the_score(boxeval, write):
    dump = write_text(write, "dump", PREDICTIONS, lambda row: f"{format_yolo_row(row)} {row[1] + 1}")
    assert get_summary(boxeval.report("eval", write_yolo(write), dump)) == EXPECTED_SUMMARY


@pytest.mark.parametrize(
    "row",
    [
        "0 .5 .5 .1",
        "0 .5 .5 .1 .1 .9",
        "0 .5 nan .1 .1",
        "0 .5 .5 .1 1e999",
        "0.5 .5 .5 .1 .1",
        "-1 .5 .5 .1 .1",
        "O .5 .5 .1 .1",
        "0 x .5 .5 .1 .1",
        "0 50 50 10 10",
        "0 .5 .5 -.1 .1",
        "0 .1 .1 .2 .1 .2 .2 .1",
        "0",
        "0 " + "1 " * 300_000,
    ],
    ids=range(13),
)
def test_a_malformed_label_row_names_its_line(boxeval, write, row):
    labels = write_yolo(write)
    write(f"{labels}/b.txt", f"0 .5 .5 .1 .1\r\n\r\n{row}\n")
    assert "val/b.txt:3: " in boxeval.get_error("eval", labels, write_text(write, "dump", PREDICTIONS))


@pytest.mark.parametrize(
    ("render", "message"),
    [
        (lambda row: format_yolo_row(row[:6]), "save_conf=True"),
        (lambda row: format_polygon(row[:6]), "save_conf=True"),
        (lambda row: make_pose_formatter(4, 1)(row[:6]), "save_conf=True"),
        (lambda row: make_pose_formatter(17, 1)(row[:6]), "save_conf=True"),
        (lambda row: make_pose_formatter(17, 0.8)(row[:6]), "save_conf=True"),
        (lambda row: format_yolo_row((*row[:6], row[1] + 1)), "save_conf=True"),
        (lambda row: "0 .2 .1 .3 .2 .2 .3 .1 .2 .9", "--iou-type obb"),
    ],
)
def test_dumps_that_cannot_be_scored(boxeval, write, render, message):
    assert message in boxeval.get_error(
        "eval", write_yolo(write), write_text(write, "dump", PREDICTIONS, render)
    )


def test_repeated_labels_are_one_object_but_two_polygons_are_two(boxeval, write):
    labels, dump = (
        write_text(write, write_yolo(write), OBJECTS + OBJECTS[:1]),
        write_text(write, "d", PREDICTIONS),
    )
    report = boxeval.report("eval", labels, dump)
    assert (get_summary(report), get_note_counts(report)["repeated-labels"]) == (EXPECTED_SUMMARY, 1)
    write(f"{labels}/empty.txt", "0 .1 .1 .5 .1 .5 .5\n0 .1 .1 .1 .5 .5 .5\n")
    assert get_summary(boxeval.report("eval", labels, dump))[2] == 5


def test_a_rerun_counts_once(boxeval, write):
    report = boxeval.report("eval", write_yolo(write), write_text(write, "dump", PREDICTIONS * 2))
    assert (get_summary(report), get_note_counts(report)["doubled-predictions"]) == (EXPECTED_SUMMARY, 4)


def test_another_run_appended_to_one_dump_is_an_error(boxeval, write):
    rows = [(*OBJECTS[0], top - i / 10) for top in (0.9, 0.85) for i in range(5)]
    assert "appended" in boxeval.get_error("eval", write_yolo(write), write_text(write, "dump", rows))


def test_label_files_that_mix_boxes_and_polygons_are_noted(boxeval, write):
    labels, dump = write_yolo(write), write_text(write, "dump", PREDICTIONS)
    write_text(
        write, labels, OBJECTS, lambda row: format_polygon(row) if row[0] == "a" else format_yolo_row(row)
    )
    assert "mixed-label-shapes" not in get_note_counts(boxeval.report("eval", labels, dump))
    write_text(write, labels, OBJECTS, STYLES["mixed"])
    assert get_note_counts(boxeval.report("eval", labels, dump))["mixed-label-shapes"] == 1


def test_a_gzipped_dump_is_read_unless_its_image_has_another(boxeval, write, tmp_path):
    labels, dump = write_yolo(write), write_text(write, "dump", PREDICTIONS)
    write("dump/a.txt.gz", gzip.compress((tmp_path / "dump/a.txt").read_bytes()))
    assert "a.txt and dump/a.txt.gz" in boxeval.get_error("eval", labels, dump)
    (tmp_path / "dump/a.txt").unlink()
    assert get_summary(boxeval.report("eval", labels, dump)) == EXPECTED_SUMMARY


@pytest.mark.parametrize("extension", [".txt.xz", ".json", ".csv.gz", ".npy"])
def test_other_data_files_among_dumps_are_named(boxeval, write, tmp_path, extension):
    labels, dump = write_yolo(write), write_text(write, "dump", PREDICTIONS)
    for name in (f"a{extension}", f"timings{extension}", "a.jpg", "README.txt"):
        write(f"dump/{name}", "unread")
    report = boxeval.report("eval", labels, dump)
    assert (get_summary(report), get_note_counts(report)["unread-files"]) == (EXPECTED_SUMMARY, 2)
    (tmp_path / "dump/a.txt").unlink()
    assert f"dump/a{extension}: " in boxeval.get_error("eval", labels, dump)


@pytest.mark.parametrize("shape", [(1, 2), (1, 3), (2, 2), (2, 3), (4, 3), (5, 3)])
def test_kpt_shape_decides_how_a_dump_is_read(boxeval, write, shape):
    """The keypoints are far from their boxes, so without kpt_shape the rows parse as polygons."""
    keypoints = " 0.97 0.03 1"[: 12 if shape[1] == 3 else 10] * shape[0]
    write_text(write, write_yolo(write), OBJECTS, lambda row: format_yolo_row(row) + keypoints)
    config = write("set/data.yaml", f"val: images/val\nnc: 2\nkpt_shape: {list(shape)}")

    def write_dump(ending, rows=PREDICTIONS):
        return write_text(
            write, "dump", rows, lambda row: format_yolo_row(row[:6]) + keypoints + ending(row[6])
        )

    for ending in (" {}", " {} 1", " {} 12"):  # a confidence, and then a track id
        assert get_summary(boxeval.report("eval", config, write_dump(ending.format))) == EXPECTED_SUMMARY
    assert (
        get_summary(boxeval.report("eval", "set/labels/val", write_dump(lambda s: f" {min(s + 0.1, 1)}")))
        == EXPECTED_SUMMARY
    )
    for ending in ("", " 12"):
        assert "save_conf=True" in boxeval.get_error("eval", config, write_dump(ending.format))
    assert "kpt_shape" in boxeval.get_error("eval", config, write_dump(" 0.5 0.5 {}".format))


def test_names_with_spaces_digits_and_difficult(boxeval, write):
    names = ["traffic light", '"class 1"', "7", "50 km", "7up"]
    write("truth/a.txt", "".join(f"{name} 10 20 30 40\n" for name in names) + "7up 50 60 70 80 difficult")
    write("found/a.txt", "".join(f"{name} .9 10 20 30 40\n" for name in names))
    options = "--gt-layout", "xyxy", "--pred-layout", "xyxy", "--protocol", "voc"
    report = boxeval.report("eval", "truth", "found", *options)
    assert report["metrics"]["mAP"] == 1
    assert {row["name"] for row in report["classes"]} == {name.strip('"') for name in names}


def test_threads_change_neither_result_nor_first_error(boxeval, write):
    rng = random.Random(1)
    for image in range(300):
        boxes = [(rng.randrange(9), rng.random(), rng.random(), 0.2, 0.2) for _ in range(rng.randrange(4))]
        write(f"labels/{image}.txt", "\n".join(join_numbers(*box) for box in boxes))
        write(
            f"dump/{image}.txt",
            "\n".join(join_numbers(*box[:4], rng.uniform(0.1, 0.3), 0.5) for box in boxes),
        )
    assert boxeval.report("eval", "labels", "dump", "--threads", 1) == boxeval.report(
        "eval", "labels", "dump", "--threads", 7
    )
    for image in (170, 199, 250):
        write(f"dump/{image}.txt", "0 1")
    assert "dump/170.txt:1" in boxeval.get_error("eval", "labels", "dump", "--threads", 7)


@pytest.mark.parametrize("shape", ["pose", "hexagon"])
@pytest.mark.parametrize("seed", range(4))
def test_poses_and_polygons_of_equal_length_are_distinguished(boxeval, write, shape, seed):
    """Large centered boxes are the hard case: (width, height), read as a point, is inside them."""
    rng = random.Random(seed)
    for image in range(8):
        x, y, w, h = (
            *(rng.uniform(0.45, 0.55) for _ in "xy"),
            *(rng.uniform(0.1, 0.2 + 0.2 * seed) for _ in "wh"),
        )
        outline = [(-0.5, 0), (-0.2, -0.5), (0.2, -0.5), (0.5, 0), (0.2, 0.5), (-0.2, 0.5)]
        if shape == "pose":
            points = [
                (x + dx * w * rng.uniform(0.6, 1), y + dy * h * rng.uniform(0.6, 1), rng.random())
                for dx, dy in outline
            ]
        else:
            points = [(x + dx * w, y + dy * h) for dx, dy in outline]
        write(f"labels/{image}.txt", join_numbers(0, x, y, w, h))
        write(f"dump/{image}.txt", join_numbers(0, *[x, y, w, h] * (shape == "pose"), *sum(points, ()), 0.9))
    assert get_summary(boxeval.report("eval", "labels", "dump")) == (1, 8, 8)


def test_visibility_flags_mark_a_pose_label(boxeval, write):
    labels = write_text(
        write, write_yolo(write), OBJECTS, lambda row: format_yolo_row(row) + " .9 .9 2 0 0 0"
    )
    assert (
        get_summary(boxeval.report("eval", labels, write_text(write, "dump", PREDICTIONS)))
        == EXPECTED_SUMMARY
    )
