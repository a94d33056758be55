"""Any ground truth with any predictions, and what is common to all formats."""

import os

import pytest

from support.box_files import (
    EXPECTED_SUMMARY,
    NAMES,
    OBJECTS,
    PREDICTIONS,
    SIZES,
    format_cvat_xml,
    format_table,
    get_summary,
    make_results,
    write_text,
    write_voc,
    write_yolo,
)


def format_named_row(row):
    return " ".join(map(str, (NAMES[row[1]], *row[6:], *row[2:6])))


def write_yolo_ground_truth(write):
    write_yolo(write)
    return write("set/data.yaml", f"val: images/val\nnames: {NAMES}")


def write_darknet_ground_truth(write):
    write_yolo(write, "set/obj", "set/obj")
    write("set/obj.names", "\n".join(NAMES))
    write("set/train.txt", "".join(f"data/obj/{image}.jpg\n" for image in SIZES))
    return write("set/obj.data", "classes = 2\ntrain = data/train.txt\nnames = data/obj.names\n")


def write_open_images_ground_truth(write):
    rows = [
        f"{image},{NAMES[c]},1,{x / w},{right / w},{y / h},{bottom / h},0"
        for image, c, x, y, right, bottom in OBJECTS
        for w, h in [SIZES[image]]
    ]
    return write(
        "boxes.csv", "\n".join(["ImageID,LabelName,Confidence,XMin,XMax,YMin,YMax,IsGroupOf", *rows])
    )


def write_voc_results(write, offset=0):
    for category, name in enumerate(NAMES):
        rows = [
            f"{r[0]} {r[6]} {' '.join(str(corner + offset) for corner in r[2:6])}\n"
            for r in PREDICTIONS
            if r[1] == category
        ]
        write(f"results/comp4_det_test_{name}.txt", "".join(rows))
    return "results"


GROUND_TRUTH_WRITERS = {
    "yolo": write_yolo_ground_truth,
    "darknet": write_darknet_ground_truth,
    "voc": lambda write: write_voc(write, "Annotations", OBJECTS),
    "cvat": lambda write: write("truth.xml", format_cvat_xml(OBJECTS)),
    "csv": lambda write: write("truth.csv", format_table(OBJECTS)),
    "open-images": write_open_images_ground_truth,
    "text": lambda write: write_text(write, "truth", OBJECTS, format_named_row),
}
PREDICTION_WRITERS = {
    "dump": lambda write: write_text(write, "run/labels", PREDICTIONS),
    "voc": lambda write: write_voc(write, "found", PREDICTIONS),
    "cvat": lambda write: write("found.xml", format_cvat_xml(PREDICTIONS)),
    "csv": lambda write: write("found.csv", format_table(PREDICTIONS)),
    "text": lambda write: write_text(write, "found", PREDICTIONS, format_named_row),
    "kit": write_voc_results,
}


@pytest.mark.parametrize("pred_format", PREDICTION_WRITERS)
@pytest.mark.parametrize("gt_format", GROUND_TRUTH_WRITERS)
def test_any_ground_truth_with_any_predictions(boxeval, write, gt_format, pred_format):
    write("names.txt", "\n".join(NAMES))
    write("sizes.csv", "".join(f"{image}.jpg,{w},{h}\n" for image, (w, h) in SIZES.items()))
    options = ["--names", "names.txt", "--image-sizes", "sizes.csv"]
    options += ["--gt-layout", "xyxy"] * (gt_format == "text") + ["--pred-layout", "xyxy"] * (
        pred_format == "text"
    )
    # VOC result files count pixels from 1, and YOLO labels from 0.
    predictions = (
        write_voc_results(write, 1)
        if pred_format == "kit" and gt_format in ("yolo", "darknet")
        else PREDICTION_WRITERS[pred_format](write)
    )
    assert (
        get_summary(boxeval.report("eval", GROUND_TRUTH_WRITERS[gt_format](write), predictions, *options))
        == EXPECTED_SUMMARY
    )


def test_shards_are_concatenated_and_must_agree(boxeval, write, tmp_path):
    ground_truth = write_yolo_ground_truth(write)
    shards = write_text(write, "one", PREDICTIONS[:1]), write_text(write, "two", PREDICTIONS[1:])
    (tmp_path / "none").mkdir()
    assert get_summary(boxeval.report("eval", ground_truth, *shards, "none")) == EXPECTED_SUMMARY
    assert "must agree" in boxeval.get_error("eval", ground_truth, "one", write("p.json", make_results()))


@pytest.mark.parametrize("content", [format_cvat_xml(OBJECTS), format_table(OBJECTS)], ids=["cvat", "csv"])
def test_the_format_of_standard_input_is_detected_from_content(boxeval, write, content):
    assert (
        get_summary(boxeval.report("eval", "-", PREDICTION_WRITERS["csv"](write), stdin=content))[::2]
        == EXPECTED_SUMMARY[::2]
    )


def test_unknown_content_lists_the_formats(boxeval, write):
    assert "Pascal VOC" in boxeval.get_error(
        "eval", write("x.bin", "hello"), PREDICTION_WRITERS["csv"](write)
    )


def test_a_split_that_cannot_apply_is_rejected(boxeval, write):
    message = boxeval.get_error(
        "eval", GROUND_TRUTH_WRITERS["cvat"](write), PREDICTION_WRITERS["csv"](write), "--split", "test"
    )
    assert 'no split "test"' in message


def test_special_files_link_loops_and_deep_directories_are_rejected(boxeval, write, tmp_path):
    ground_truth, dump = write_yolo_ground_truth(write), PREDICTION_WRITERS["dump"](write)
    os.mkfifo(tmp_path / dump / "pipe.txt")
    assert "pipe.txt: not a regular file" in boxeval.get_error("eval", ground_truth, dump)
    (tmp_path / dump / "loop").symlink_to("..")
    assert "remove the link" in boxeval.get_error("eval", ground_truth, dump)
    write("deep/" + "d/" * 70 + "a.txt", "")
    assert "limit" in boxeval.get_error("eval", ground_truth, "deep")
