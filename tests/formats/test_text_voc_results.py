"""VOC result files: one file for each class."""

import gzip

import pytest

from support.box_files import (
    EXPECTED_SUMMARY,
    NAMES,
    OBJECTS,
    PREDICTIONS,
    SIZES,
    format_voc_xml,
    get_note_counts,
    get_summary,
    write_voc,
    write_yolo,
)


def write_results(write, pattern, offset=0, image_names=None):
    for category, name in enumerate(NAMES):
        content = "".join(
            " ".join(map(str, [(image_names or {}).get(image, image), score, *(x + offset for x in corners)]))
            + "\n"
            for image, row_category, *corners, score in PREDICTIONS
            if row_category == category
        ).encode()
        write(
            "results/" + pattern.format(name), gzip.compress(content) if pattern.endswith(".gz") else content
        )
    return "results"


@pytest.mark.parametrize(
    "pattern", ["{}.txt", "{}.txt.gz", "comp4_det_test_{}.txt", "comp3_det_val_{}.txt.gz"]
)
def test_file_names(boxeval, write, pattern):
    annotations, results = write_voc(write, "Annotations", OBJECTS), write_results(write, pattern)
    assert get_summary(boxeval.report("eval", annotations, results)) == EXPECTED_SUMMARY
    shards = [f"results/{pattern.format(name)}" for name in NAMES]
    assert get_summary(boxeval.report("eval", annotations, *shards)) == EXPECTED_SUMMARY
    boxeval("compare", annotations, results, results)


@pytest.mark.parametrize("pattern", ["{}.txt", "comp4_det_test_{}.txt"])
def test_image_names_with_spaces(boxeval, write, pattern):
    image_names = {"a": "my photo (2)", "b": "scan 1.5", "empty": "frame 7"}
    for image in SIZES:
        xml = format_voc_xml(image, OBJECTS).replace(f">{image}.jpg", f">{image_names[image]}.jpg")
        write(f"Annotations/{image_names[image]}.xml", xml)
    results = write_results(write, pattern, image_names=image_names)
    assert get_summary(boxeval.report("eval", "Annotations", results)) == EXPECTED_SUMMARY


@pytest.mark.parametrize("row", ["a 0.9 20 10 60 50 45", "a 0.9 20 10 60"])
def test_a_row_with_another_count_of_numbers_is_an_error(boxeval, write, row):
    write("results/comp4_det_test_cat.txt", f"a 0.9 20 10 60 50\n{row}\n")
    message = boxeval.get_error(
        "eval", write_voc(write, "Annotations", OBJECTS), "results", "--ignore-unknown"
    )
    assert "cat.txt:2: a row must contain" in message


def test_pixels_are_one_based_against_yolo_labels(boxeval, write):
    labels, results = write_yolo(write), write_results(write, "comp4_det_test_{}.txt", offset=1)
    report = boxeval.report("eval", labels, results, "--names", write("names.txt", "\n".join(NAMES)))
    assert (get_summary(report), get_note_counts(report)["one-based-results"]) == (EXPECTED_SUMMARY, 1)


def test_a_class_file_with_another_name_is_not_skipped(boxeval, write):
    write("results/comp4_det_test_cat.txt", "a 0.9 20 10 60 50\n")
    write("results/yield sign.txt", "a 0.9 100 50 180 90\n")
    assert "yield sign.txt" in boxeval.get_error("eval", write_voc(write, "Annotations", OBJECTS), "results")
