"""Kaggle's PredictionString, and one CSV file for each image."""

import pytest

from support.box_files import (
    EXPECTED_SUMMARY,
    NAMES,
    OBJECTS,
    PREDICTIONS,
    SIZES,
    get_map,
    get_summary,
    write_voc,
    write_yolo,
)


def get_fields(row):
    image, category, x, y, right, bottom, *score = row
    box = {"x": x, "y": y, "right": right, "bottom": bottom, "w": right - x, "h": bottom - y}
    return box | {"image": image, "index": category, "name": NAMES[category], "score": score and score[0]}


def format_submission(template, rows=PREDICTIONS):
    return "patientId,PredictionString\n" + "".join(
        f"{image},{' '.join(template.format(**get_fields(row)) for row in rows if row[0] == image)}\n"
        for image in SIZES
    )


@pytest.mark.parametrize(
    "template",
    [
        "{index} {score} {x} {y} {right} {bottom}",
        "{index} {score} {x} {y} {w} {h}",
        "{index} {x} {y} {w} {h} {score}",
        "{score} {x} {y} {w} {h} {index}",
        "{score} {index} {x} {y} {right} {bottom}",
        "{x} {y} {right} {bottom} {index} {score}",
        "{index}.0 {score} {x}.0 {y}.0 {w}.0 {h}.0",
    ],
)
def test_field_orders(boxeval, write, template):
    report = boxeval.report("eval", write_yolo(write), write("submission.csv", format_submission(template)))
    assert get_summary(report) == EXPECTED_SUMMARY


@pytest.mark.parametrize("template", ["{score} {x} {y} {w} {h}", "{name} {score} {x} {y} {w} {h}"])
def test_submission_of_one_class(boxeval, write, template):
    objects, predictions = ([row for row in rows if row[1] == 0] for rows in (OBJECTS, PREDICTIONS))
    submission = write("submission.csv", format_submission(template, predictions))
    assert get_map(boxeval.report("eval", write_voc(write, "xml", objects), submission)) == 1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,PredictionString\na,1 1 20 10 1 1\n", "fits several field orders"),
        ("id,PredictionString\na,7 90 20 10 40 40\n", "fits no field order"),
        ("id,PredictionString,class\na,0.5 20 10 40 40,1\n", '"class" is a third'),
        (format_submission("{index} {score} {x} {y} {w} {h}") + "a,0 0.5 1 2\n", "s.csv:5: 4 values are not"),
        (
            format_submission("{index} {score} {x} {y} {w} {h}") + "a,0 0.5 1 2 3 nan\n",
            's.csv:5: "nan" is not',
        ),
        (format_submission("{score} {x} {y} {w} {h}"), "--class-agnostic"),
    ],
)
def test_rejected_submission(boxeval, write, content, message):
    assert message in boxeval.get_error("eval", write_yolo(write), write("s.csv", content))


def write_tables(write, directory, rows, header, template):
    for image in SIZES:
        lines = [header, *(template.format(**get_fields(row)) for row in rows if row[0] == image)]
        write(f"{directory}/{image}.csv", "\r\n".join(lines))
    return directory


@pytest.mark.parametrize(
    ("header", "template"),
    [
        (",xmin,ymin,xmax,ymax,confidence,class,name", "0,{x},{y},{right},{bottom},{score},{index},{name}"),
        ("Results\nlabel;x;y;w;h;score", "{name};{x};{y};{w};{h};{score}"),
        ("file,label,x,y,w,h,score", "{image}.jpg,{name},{x},{y},{w},{h},{score}"),
    ],
)
def test_one_table_for_each_image(boxeval, write, header, template):
    labels = write_tables(write, "labels", OBJECTS, "class,x,y,w,h", "{name},{x},{y},{w},{h}")
    results = write_tables(write, "results", PREDICTIONS, header, template)
    assert get_summary(boxeval.report("eval", labels, results)) == EXPECTED_SUMMARY
    write("results/0.csv", '""\n')  # as pandas writes an empty frame
    assert get_summary(boxeval.report("eval", write_voc(write, "xml", OBJECTS), results)) == EXPECTED_SUMMARY


def test_directory_with_one_table(boxeval, write):
    write("results/a.csv", "class,x,y,w,h,score\ncat,20,10,40,40,0.5\n")
    assert get_map(boxeval.report("eval", write_voc(write, "xml", OBJECTS[:1]), "results")) == 1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("file,label,y,x,w,h,score,count\nb,cat,1,2,3,4,0.5,1\n", "b.csv:1: the header differs"),
        (
            "file,label,x,y,w,h,score,count\nb,cat,1,2,3,4,0.5,1\na,cat,1,2,3,4,0.5,1",
            "b.csv:3: the table has several",
        ),
        ("file,label,x,y,w,h,score,count\nb,cat,1,2,3,4,0.5,2\n", 'b.csv:2: column "count"'),
        ("file,label,x,y,w,h,score,count\nb,cat,1,2,3,?,0.5,1\n", 'b.csv:2: column "h"'),
    ],
)
def test_rejected_table_of_one_image(boxeval, write, content, message):
    header, template = "file,label,x,y,w,h,score,count", "{image},{name},{x},{y},{w},{h},{score},1"
    write_tables(write, "results", PREDICTIONS, header, template)
    write("results/b.csv", content)
    assert message in boxeval.get_error("eval", write_voc(write, "xml", OBJECTS), "results")


RSNA_LABELS = "patientId,x,y,width,height,Target\na,10,20,30,40,1\na,90,20,30,40,1\nb,,,,,0\n"


def test_rsna_labels(boxeval, write):
    submission = "patientId,PredictionString\na,0.8 10 20 30 40 0.7 90 20 30 40\nb,0.9 10 20 30 40\n"
    report = boxeval.report("eval", write("labels.csv", RSNA_LABELS), write("submission.csv", submission))
    assert get_summary(report) == (round(2 / 3, 9), 2, 2)


def test_class_numbers_are_not_read_as_scores(boxeval, write):
    submission = "patientId,PredictionString\na,0 10 20 30 40 0 90 20 30 40\n"
    inputs = write("labels.csv", RSNA_LABELS), write("submission.csv", submission)
    assert "a class number and no score" in boxeval.get_error("eval", *inputs)
    assert get_map(boxeval.report("eval", *inputs, "--score-column", "first")) == 1
