"""The coordinates in the tables of `errors`, for normalized boxes."""

import csv

import pytest


@pytest.mark.parametrize(
    ("options", "expected_box"),
    [((), [0.625, 0.6875, 0.25, 0.125]), (("--image-size", "800x400"), [500, 275, 200, 50])],
)
def test_boxes_are_normalized_without_image_sizes(boxeval, write, tmp_path, options, expected_box):
    write("labels/a.txt", "0 0.25 0.25 0.125 0.125\n")
    write("dump/a.txt", "0 0.75 0.75 0.25 0.125 0.9\n0 0.25 0.25 0.125 0.125 0.8\n")
    report = boxeval.report("errors", "labels", "dump", "--csv", "matches.csv", *options)
    rows = csv.DictReader((tmp_path / "matches.csv").read_text().splitlines())
    (false_positive,) = [row for row in rows if row["counted_as"] == "fp"]
    for row in false_positive, *report["hard_negatives"]:
        assert [float(row[key]) for key in "xywh"] == expected_box
