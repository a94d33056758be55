"""Label Studio."""

import math

import pytest

from support import record_files as records
from support.box_files import EXPECTED_SUMMARY, OBJECTS, PREDICTIONS, get_map, get_note_counts, get_summary
from support.record_cases import (
    REGION,
    ROTATED_BOX,
    TRIANGLE,
    flatten,
    make_annotation,
    make_task,
    write_coco_results,
)

OTHER_REGION = REGION | {"x": 70, "rectanglelabels": ["dog"]}


def test_label_studio_rotates_about_the_corner(boxeval, write):
    write("gt.json", [make_task(make_annotation(REGION | {"rotation": math.degrees(math.atan2(3, 4))}))])
    assert get_map(boxeval.report("eval", "gt.json", write_coco_results(write, ROTATED_BOX))) == 1


def test_label_studio_polygon(boxeval, write):
    polygon = {"points": [[x / 2, y] for x, y in TRIANGLE], "polygonlabels": ["cat"]}
    write("gt.json", [make_task(make_annotation(polygon, {"x": 1, "y": 1, "keypointlabels": ["eye"]}))])
    write_coco_results(write, {"bbox": [10, 10, 80, 60], "segmentation": [flatten(TRIANGLE)]})
    report = boxeval.report("eval", "gt.json", "pred.json")
    assert (get_map(report), get_map(report["iou_types"]["segm"])) == (1, 1)
    assert get_note_counts(report)["shapes-without-boxes"] == 1


def test_label_studio_selects_one_annotation(boxeval, write):
    canceled = make_annotation(OTHER_REGION, was_cancelled=True)
    annotations = [canceled, make_annotation(OTHER_REGION), make_annotation(REGION, ground_truth=True)]
    write("gt.json", [make_task(*annotations), make_task(canceled, image="b.jpg"), make_task(image="c.jpg")])
    report = boxeval.report("eval", "gt.json", write_coco_results(write, {"bbox": [60, 10, 50, 25]}))
    assert (get_summary(report), get_note_counts(report)["images-without-annotations"]) == ((1, 1, 1), 2)


def test_label_studio_export_is_both_inputs(boxeval, write):
    tasks = zip(records.make_label_studio(OBJECTS), records.make_label_studio(PREDICTIONS), strict=True)
    write("export.json", [labels | predictions for labels, predictions in tasks])
    assert get_summary(boxeval.report("eval", "export.json", "export.json")) == EXPECTED_SUMMARY


def make_uploads(*names):
    regions = [REGION | {"x": 30 * i} for i in range(len(names))]
    return [
        make_task(make_annotation(region), image=f"/data/upload/1/0a1b2c3{i}-{name}")
        | {"predictions": [{"result": [{"value": region, "score": 0.9}]}]}
        for i, (name, region) in enumerate(zip(names, regions, strict=True))
    ]


@pytest.mark.parametrize("second_name", ["a.jpg", "b.jpg"])
def test_label_studio_joins_stored_names(boxeval, write, second_name):
    write("export.json", make_uploads("a.jpg", second_name))
    names = ["0a1b2c30-a.jpg", f"0a1b2c31-{second_name}"]
    results = [{"image_id": i, "file_name": n, "bbox": [60 * i, 10, 50, 25]} for i, n in enumerate(names)]
    for i, name in enumerate(names):
        write(f"labels/{name[:-4]}.txt", f"0 {0.3 * i + 0.125} 0.225 0.25 0.25")
    write_coco_results(write, *results)
    for inputs in (("export.json", "pred.json"), ("export.json", "export.json"), ("labels", "export.json")):
        assert get_summary(boxeval.report("eval", *inputs, "--class-agnostic")) == (1, 2, 2)


def test_label_studio_original_name_of_two_uploads_is_ambiguous(boxeval, write):
    write("export.json", make_uploads("a.jpg", "a.jpg"))
    write_coco_results(write, {"bbox": [0, 10, 50, 25]})
    assert '"a.jpg" is ambiguous' in boxeval.get_error("eval", "export.json", "pred.json")
