"""KITTI, WIDER FACE and Darknet's log."""

import csv
import gzip
import re

import pytest

from support.box_files import (
    EXPECTED_SUMMARY,
    MAP,
    NAMES,
    OBJECTS,
    PREDICTIONS,
    SIZES,
    format_table,
    get_map,
    get_note_counts,
    get_summary,
    write_text,
    write_voc,
    write_yolo,
)

DONT_CARE = "DontCare -1 -1 -10 {} {} {} {} -1 -1 -1 -1000 -1000 -1000 -10\n"
STYLES = {
    "plain": lambda text: text,
    "windows": lambda text: "\ufeff" + text.replace("\n", " \r\n\r\n"),
    "gzip": lambda text: gzip.compress(text.encode()),
}


def format_kitti_row(row):
    _, category, *box_and_score = row
    fields = NAMES[category], 0.25, 1, -1.2, *box_and_score[:4], 1.5, 1.6, 3.9, -2.1, 1.7, 20.5, -1.1
    return " ".join(map(str, (*fields, *box_and_score[4:])))


@pytest.fixture
def kitti(write):
    write("training/label_2/empty.txt", "")
    write("training/calib/a.txt", "P0: 1 0 0 0\n")
    return (
        write_text(write, "training/label_2", OBJECTS, format_kitti_row),
        write_text(write, "results", PREDICTIONS, format_kitti_row),
    )


def test_kitti_works_with_other_formats(boxeval, write, kitti):
    labels, results = kitti
    for inputs in [
        kitti,
        ("training", results),
        (labels, write("pred.csv", format_table(PREDICTIONS))),
        (write_voc(write, "xml", OBJECTS), results),
    ]:
        assert get_summary(boxeval.report("eval", *inputs)) == EXPECTED_SUMMARY


@pytest.mark.parametrize("pattern", [r"^\D+(?= 0)", r"^.+"], ids=["class", "row"])
def test_quoted_kitti_rows(boxeval, write, kitti, pattern):
    labels = write_text(
        write, "quoted", OBJECTS, lambda row: re.sub(pattern, r'"\g<0>"', format_kitti_row(row))
    )
    write("quoted/empty.txt", "")
    assert get_summary(boxeval.report("eval", labels, kitti[1])) == EXPECTED_SUMMARY


def test_dont_care_absorbs_predictions_of_every_class(boxeval, write, kitti):
    write("results/empty.txt", "".join(format_kitti_row(("", i, 50, 50, 75, 80, 0.9)) + "\n" for i in (0, 1)))
    assert get_map(boxeval.report("eval", *kitti)) == round((2 / 3 + 1 / 2) / 2, 9)
    write("training/label_2/empty.txt", DONT_CARE.format(0, 0, 100, 100))
    report = boxeval.report("eval", *kitti)
    assert get_map(report) == 1
    assert [row["name"] for row in report["classes"]] == NAMES


@pytest.mark.parametrize("options", [(), ("--classes", NAMES[1])])
def test_the_csv_of_errors_lists_an_ignore_region_once(boxeval, write, kitti, tmp_path, options):
    write("results/empty.txt", format_kitti_row(("", 1, 50, 50, 75, 80, 0.9)))
    write("training/label_2/empty.txt", DONT_CARE.format(0, 0, 100, 100))
    boxeval.report("errors", *kitti, "--csv", "boxes.csv", *options)
    rows = csv.DictReader((tmp_path / "boxes.csv").read_text().splitlines())
    region, prediction = (row for row in rows if row["image"].startswith("empty"))
    assert (region["kind"], region["class"], region["index"]) == ("object", "", str(len(OBJECTS)))
    assert (prediction["verdict"], prediction["partner"]) == ("ignored", region["index"])


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (format_kitti_row(OBJECTS[0]), "has no score"),
        ("cat 0 0 0 1 2 3", "6 numbers, where a KITTI result"),
        (format_kitti_row(OBJECTS[0]) + " nan", '"nan" is not a finite number'),
    ],
)
def test_malformed_kitti_row(boxeval, write, kitti, row, message):
    write("results/b.txt", f"\n{row}\n")
    error = boxeval.get_error("eval", *kitti)
    assert "results/b.txt:2: " in error
    assert message in error


def test_swapped_kitti_inputs(boxeval, kitti):
    assert "give the ground truth first" in boxeval.get_error("eval", *reversed(kitti))


# The second face is invalid, so its prediction is ignored. One of two is found, after a false positive.
WIDER_LABELS = """0--Parade/a.jpg
3
20 10 40 40 0 0 0 0 0 0
100 50 80 40 2 0 0 1 0 0
300 50 80 40 2 1 1 0 2 1
1--Handshake/b.jpg
0
0 0 0 0 0 0 0 0 0 0
"""
WIDER_MAP = round(0.5 * 51 / 101, 9)


@pytest.fixture
def wider(write):
    write("results/0--Parade/a.txt", "a\n2\n100 50 80 40 0.9 \n20 10 40 40 0.5 \n")
    write("results/1--Handshake/b.txt", "1--Handshake/b.jpg\n1\n5 5 9 9 0.7\n")
    return write("wider_face_val_bbx_gt.txt", WIDER_LABELS), "results"


@pytest.mark.parametrize("style", STYLES)
def test_wider_face(boxeval, write, wider, style):
    write("wider_face_val_bbx_gt.txt", STYLES[style](WIDER_LABELS))
    assert get_summary(boxeval.report("eval", *wider)) == (WIDER_MAP, 2, 3)


def test_the_only_classes_of_both_inputs_are_paired(boxeval, write, wider):
    labels, results = wider
    table = "image,class,x,y,w,h,score\na,head,20,10,40,40,0.5\nb,{},5,5,9,9,0.7\n"
    assert get_map(boxeval.report("eval", labels, write("one.csv", table.format("head")))) == WIDER_MAP
    assert "--class-map" in boxeval.get_error("eval", labels, write("two.csv", table.format("hat")))
    assert "--class-agnostic" in boxeval.get_error("eval", write_voc(write, "xml", OBJECTS), results)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("b\n2\n5 5 9 9 0.7\n", 'of "b" is 2, but 1 row follows'),
        ("b\n0\n5 5 9 9 0.7\n", 'of "b" is 0, but 1 row follows'),
        ("b\n1\n5 5 9 9\n", "b.txt:3: 4 numbers"),
        ("b\n1\n5 5 9 9,5\n", "mixes separators"),
        ("b\n", "no count of faces"),
        ("a\n0\n", "is listed again"),
        ("5 5 9 9 0.7\n", "starts with an image name"),
    ],
)
def test_malformed_wider_face_result(boxeval, write, wider, content, message):
    write("results/1--Handshake/b.txt", content)
    assert message in boxeval.get_error("eval", *wider)


def format_darknet_log(prompt=""):
    lines = [" CUDA-version: 11080", "net.optimized_memory = 0 "]
    for image in SIZES:
        lines += [
            " Detection layer: 139 - type = 28 ",
            f"{prompt}data/{image}.jpg: Predicted in 4.1 milli-seconds.",
        ]
        lines += [
            f"{NAMES[category]}: {score * 100:.0f}%\t"
            f"(left_x: {x:4}   top_y: {y:4}   width: {right - x:4}   height: {bottom - y:4})"
            for name, category, x, y, right, bottom, score in PREDICTIONS
            if name == image
        ]
    return "\n".join([*lines, prompt])


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("prompt", ["", "Enter Image Path: "])
def test_darknet_log(boxeval, write, style, prompt):
    labels = write_yolo(write)
    log = write("run.log", STYLES[style](format_darknet_log(prompt)))
    report = boxeval.report("eval", labels, log, "--names", write("obj.names", "\n".join(NAMES)))
    assert get_summary(report) == EXPECTED_SUMMARY


def test_second_class_of_a_darknet_box(boxeval, write):
    labels = write_voc(write, "xml", OBJECTS[:1])
    log = "a.jpg: Predicted in 1\nyield sign: 90%\t(left_x: 20 top_y: 10 width: 40 height: 40)\ncat: 30%\n"
    assert (
        get_map(boxeval.report("eval", labels, "-", "--ignore-unknown", "--class-map", "names", stdin=log))
        == 1
    )


def test_repeated_darknet_log_counts_once(boxeval, write):
    report = boxeval.report(
        "eval", write_voc(write, "xml", OBJECTS), write("r.txt", format_darknet_log() * 2)
    )
    assert (get_map(report), get_note_counts(report)["doubled-predictions"]) == (MAP, len(PREDICTIONS))


@pytest.mark.parametrize(
    ("log", "message"),
    [
        ("a.jpg: Predicted in 1\ncat: 90%\n", "-ext_output"),
        ("a.jpg: Predicted in 1\ncat: 90%\t(left_x: 20 top_y: 10 wid", "r.txt:2: the box is not"),
        (
            "a.jpg: Predicted in 1\ncat: nan%\t(left_x: 20 top_y: 10 width: 4 height: 4)",
            "r.txt:2: the line is not",
        ),
        ("Objects:\ncat: 90%\t(left_x: 20 top_y: 10 width: 40 height: 40)\n", "log of a video"),
        ("net.optimized_memory = 0\n", "has no line"),
    ],
)
def test_malformed_darknet_log(boxeval, write, log, message):
    assert message in boxeval.get_error("eval", write_voc(write, "xml", OBJECTS), write("r.txt", log))


@pytest.mark.parametrize("invalid", [0, 1])
def test_wider_face_drops_a_negative_size(boxeval, write, invalid):
    labels = write("gt.txt", f"0--Parade/a.jpg\n2\n10 10 40 50 0 0 0 0 0 0\n99 9 -2 50 2 0 0 {invalid} 0 0\n")
    write("results/a.txt", "a\n1\n10 10 40 50 0.9\n")
    report = boxeval.report("eval", labels, "results")
    assert (get_map(report), get_note_counts(report)["unscored-rows"]) == (1, 1)
