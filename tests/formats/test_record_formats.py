"""JSON formats with a record for each image."""

import gzip
import json

import pytest

from support import box_files as files
from support import record_files as records
from support.box_files import EXPECTED_SUMMARY, OBJECTS, PREDICTIONS, get_map, get_summary
from support.record_cases import (
    REGION,
    ROTATED_BOX,
    ROTATED_CORNERS,
    TRIANGLE,
    flatten,
    make_annotation,
    make_task,
    write_coco_objects,
    write_coco_results,
)
from support.record_files import format_lines, make_ground_truth

BOTH_INPUTS = [
    records.make_labelme,
    records.make_label_studio,
    records.make_createml,
    records.make_hugging_face,
    records.make_hugging_face_rows,
]


@pytest.mark.parametrize("make", [*BOTH_INPUTS, records.make_label_studio_min, records.make_ndjson])
def test_ground_truth(boxeval, write, make):
    write("pred.csv", files.format_table(PREDICTIONS))
    write("gt", make(OBJECTS) if make is not records.make_ndjson else format_lines(make(OBJECTS)))
    assert get_summary(boxeval.report("eval", "gt", "pred.csv")) == EXPECTED_SUMMARY


@pytest.mark.parametrize("make", [*BOTH_INPUTS, records.make_darknet, records.make_roboflow])
def test_predictions_in_each_container(boxeval, write, make):
    write("gt.json", make_ground_truth())
    content = make(PREDICTIONS)
    write("sorted.json.gz", gzip.compress(json.dumps(content, indent=2, sort_keys=True).encode()))
    write("lines.jsonl", format_lines(content))
    for path in ("sorted.json.gz", "lines.jsonl", records.write_directory(write, "run", content)):
        assert get_summary(boxeval.report("eval", "gt.json", path)) == EXPECTED_SUMMARY


@pytest.mark.parametrize("make", [records.make_darknet, records.make_roboflow])
def test_class_numbers_match_labels_without_names(boxeval, write, make):
    files.write_yolo(write)
    assert get_map(boxeval.report("eval", "set", write("pred.json", make(PREDICTIONS)))) == files.MAP


def test_records_larger_than_a_window(boxeval, write):
    """Both inputs have the same 6,000 disjoint boxes in one record of over 256 KiB."""
    rows = [("a", 0, x * 2, y, x * 2 + 1.5, y + 0.5) for x in range(100) for y in range(60)]
    write("gt.json", records.make_label_studio(rows))
    write("pred.json", records.make_createml([(*row, 0.5) for row in rows]))
    assert get_summary(boxeval.report("eval", "gt.json", "pred.json")) == (1, 3, len(rows))


def test_coco_results_with_keys_of_other_formats_stay_coco(boxeval, write):
    write_coco_objects(write, {"bbox": [1, 1, 20, 20]})
    write_coco_results(write, {"bbox": [1, 1, 20, 20], "frame_id": 1, "objects": 1})
    assert get_map(boxeval.report("eval", "gt.json", "pred.json")) == 1


def test_odgt_ignores_masks_and_flagged_boxes(boxeval, write):
    objects = [
        {"tag": "person", "hbox": [0, 0, 3, 3], "fbox": [0, 0, 20, 40], "head_attr": {"ignore": 1}},
        {"tag": "mask", "fbox": [50, 0, 40, 40], "extra": {}},
        {"tag": "person", "fbox": [100, 0, 40, 40], "extra": {"box_id": 2, "ignore": 1}},
    ]
    boxes = [([55, 5, 9, 9], 0.9), ([105, 5, 9, 9], 0.8), ([0, 0, 20, 40], 0.7)]
    write("gt.odgt", format_lines([{"ID": "1,a", "gtboxes": objects}]))
    results = [{"box": box, "score": score, "tag": 1} for box, score in boxes]
    write("pred.odgt", format_lines([{"ID": "1,a", "width": 200, "height": 99, "dtboxes": results}]))
    report = boxeval.report("eval", "gt.odgt", "pred.odgt", "--protocol", "coco")
    assert (get_map(report), [row["name"] for row in report["classes"]]) == (1, ["person"])
    assert 'no "gtboxes"' in boxeval.get_error("eval", "pred.odgt", "gt.odgt")


def test_roboflow_points_and_keypoints(boxeval, write):
    keypoints = [30, 30, 2, 0, 0, 0, 50, 40, 2, 0, 0, 0]
    shapes = {"bbox": [10, 10, 80, 60], "area": 2200, "segmentation": [flatten(TRIANGLE)]}
    write_coco_objects(write, shapes | {"keypoints": keypoints}, keypoints=list("abcd"))
    prediction = records.make_center_box(10, 10, 80, 60) | {"confidence": 0.9, "class": "cat"}
    prediction["points"] = [{"x": x, "y": y} for x, y in TRIANGLE]
    prediction["keypoints"] = [{"x": 50, "y": 40, "class_id": 2}, {"x": 30, "y": 30, "class_id": 0}]
    write("a.json", {"predictions": [prediction]})
    report = boxeval.report("eval", "gt.json", "a.json", "--sigmas", "0.1,0.1,0.1,0.1")
    assert {name: get_map(part) for name, part in report["iou_types"].items()} == {"segm": 1, "keypoints": 1}


def test_roboflow_package_names_the_image_in_each_prediction(boxeval, write):
    responses = records.make_roboflow(PREDICTIONS)
    for response in responses:
        path = response.pop("image_path")
        response["predictions"] = [box | {"image_path": path} for box in response["predictions"]]
    write("pred.json", [{"predictions": [], "image": {"width": "9", "height": "9"}}, *responses])
    assert get_map(boxeval.report("eval", write("gt.json", make_ground_truth()), "pred.json")) == files.MAP


def test_hugging_face_splits_and_class_indices(boxeval, write):
    for split, rows in (("train", OBJECTS[:1]), ("validation", OBJECTS)):
        lines = records.make_hugging_face(rows)
        for line in lines:
            line["objects"]["categories"] = list(map(files.NAMES.index, line["objects"].pop("category")))
        write(f"set/{split}/metadata.jsonl", format_lines(lines))
    files.write_text(write, "run", PREDICTIONS)
    assert get_summary(boxeval.report("eval", "set", "run")) == EXPECTED_SUMMARY


def write_ndjson(write, task, key, *rows, **header):
    image = {"type": "image", "file": "a.jpg", "width": 200, "height": 100}
    lines = [
        {"type": "dataset", "task": task, "class_names": {"0": "cat"}} | header,
        image | {"annotations": {key: [rows[0]] * 2}, "split": "train"},
        image | {"split": "val", "annotations": {key: rows}},
    ]
    return write("data.ndjson", format_lines(lines))


@pytest.mark.parametrize(
    ("task", "key", "row", "result", "iou_type"),
    [
        (
            "segment",
            "segments",
            [0, 0.05, 0.1, 0.45, 0.2, 0.15, 0.7],
            {"segmentation": [flatten(TRIANGLE)]},
            "segm",
        ),
        ("obb", "obb", [0, *flatten((x / 200, y / 100) for x, y in ROTATED_CORNERS)], ROTATED_BOX, "obb"),
        (
            "pose",
            "pose",
            [0, 0.5, 0.5, 0.4, 0.4, 0.4, 0.4, 2, 0.6, 0.6, 1],
            {"keypoints": [80, 40, 1, 120, 60, 1]},
            "keypoints",
        ),
    ],
)
def test_ndjson_tasks(boxeval, write, task, key, row, result, iou_type):
    report = boxeval.report("eval", write_ndjson(write, task, key, row), write_coco_results(write, result))
    assert (get_summary(report), report["settings"]["iou_types"]) == ((1, 1, 1), [iou_type])


@pytest.mark.parametrize(("sigma", "expected"), [(0.01, 0), (10, 1)])
def test_ndjson_sigmas(boxeval, write, sigma, expected):
    row = [0, 0.5, 0.5, 0.4, 0.4, 0.4, 0.4]
    write_ndjson(write, "pose", "pose", row, kpt_shape=[1, 2], kpt_oks_sigmas=[sigma])
    write_coco_results(write, {"keypoints": [90, 45, 1]})
    assert get_map(boxeval.report("eval", "data.ndjson", "pred.json")) == expected


def test_ndjson_splits_and_repeated_rows(boxeval, write):
    write_ndjson(write, "detect", "boxes", [0, 0.5, 0.5, 0.2, 0.2], [0, 0.2, 0.2, 0.1, 0.1])
    write("run/a.txt", "0 .5 .5 .2 .2 .9")
    assert boxeval.report("eval", "data.ndjson", "run")["inputs"]["objects"] == 2
    assert get_summary(boxeval.report("eval", "data.ndjson", "run", "--split", "train")) == (1, 1, 1)
    assert "train, val" in boxeval.get_error("eval", "data.ndjson", "run", "--split", "test")


def make_diagonal(count=8):
    """One box for each image, in pixels, of which no two overlap."""
    return [[20 * i, 10 * i, 18, 9] for i in range(count)]


def make_results(key, values):
    pairs = zip(values, make_diagonal(), strict=True)
    return [{key: value, "category_id": 0, "bbox": box, "score": 0.9} for value, box in pairs]


@pytest.mark.parametrize("name_format", ["{}.jpg", "cat{}.jpg", None])
def test_hugging_face_joins_by_image_id(boxeval, write, name_format):
    lines = [
        {"image_id": i, "width": 200, "height": 100, "objects": {"bbox": [box], "category": [0]}}
        | ({"file_name": name_format.format(7 - i)} if name_format else {})
        for i, box in enumerate(make_diagonal())
    ]
    write("metadata.jsonl", format_lines(lines))
    write("pred.json", make_results("image_id", range(8)))
    assert get_summary(boxeval.report("eval", "metadata.jsonl", "pred.json")) == (1, 8, 8)
    if name_format:  # Ultralytics writes stems as ids
        write("stems.json", make_results("image_id", [line["file_name"][:-4] for line in lines]))
        assert get_map(boxeval.report("eval", "metadata.jsonl", "stems.json")) == 1


@pytest.mark.parametrize("has_columns", [True, False])
def test_hugging_face_masks_and_keypoints(boxeval, write, has_columns):
    rows = [
        {"bbox": [10 + x, 10, 80, 60], "category": "cat", "keypoints": [30 + x, 30, 2, 50 + x, 40, 2]}
        | {"segmentation": [flatten([u + x, v] for u, v in TRIANGLE)]}
        for x in (0, 100)
    ]
    objects = {key: [row[key] for row in rows] for key in rows[0]} if has_columns else rows
    write("gt.jsonl", format_lines([{"file_name": "a.jpg", "width": 200, "height": 100, "objects": objects}]))
    write_coco_results(write, *rows)
    report = boxeval.report("eval", "gt.jsonl", "pred.json", "--sigmas", "0.1,0.1")
    assert {name: get_map(part) for name, part in report["iou_types"].items()} == {"segm": 1, "keypoints": 1}


@pytest.mark.parametrize(
    ("names", "predicted_names"),
    [
        ([f"cat{i}.jpg" for i in range(8)], [f"{i + 2}.jpg" for i in range(8)]),
        ([f"{i:032x}.jpg" for i in range(8)], [f"{i:032x}_{i + 2}.jpg" for i in range(8)]),
        ([f"{9 - i}.jpg" for i in range(8)], [f"{i + 2}.jpg" for i in range(8)]),
        ([f"{9 - i}.jpg" for i in range(8)], [f"{9 - i}.jpg" for i in range(8)]),
    ],
)
def test_ndjson_joins_images_that_ultralytics_renamed(boxeval, write, names, predicted_names):
    image = {"type": "image", "width": 200, "height": 100, "split": "val"}
    lines = [{"type": "dataset", "class_names": {"0": "cat"}}, image | {"file": "x.jpg", "split": "train"}]
    for name, (x, y, w, h) in zip(names, make_diagonal(), strict=True):
        row = [0, (x + w / 2) / 200, (y + h / 2) / 100, w / 200, h / 100]
        lines.append(image | {"file": name, "annotations": {"boxes": [row]}})
    results = make_results("file_name", predicted_names)
    write("pred.json", [result | {"image_id": result["file_name"][:-4]} for result in results])
    assert get_map(boxeval.report("eval", write("data.ndjson", format_lines(lines)), "pred.json")) == 1


@pytest.mark.parametrize("make", [records.make_roboflow, records.make_labelme, records.make_hugging_face])
def test_predictions_for_another_image_size_are_rejected(boxeval, write, make):
    content = make(PREDICTIONS)
    size = content[0].get("image", content[0])
    size["imageWidth" if "imageWidth" in size else "width"] = 77
    error = boxeval.get_error("eval", write("gt.json", make_ground_truth()), write("pred.json", content))
    assert 'another size than the ground truth for 1 image: "a.jpg" is 77x' in error


def test_normalized_predictions_may_declare_another_image_size(boxeval, write):
    content = records.make_label_studio(PREDICTIONS)
    for region in content[0]["predictions"][0]["result"]:
        region["original_width"] *= 2
    write("gt.json", make_ground_truth())
    assert get_map(boxeval.report("eval", "gt.json", write("pred.json", content))) == files.MAP


@pytest.mark.parametrize("prefix", ["data\\obj\\", "new\\test\\", "\\\\host\\users\\", "C:\\\\\\u732b\\\\"])
def test_darknet_windows_paths(boxeval, write, prefix):
    """Darknet does not escape backslashes, and `\\b` of b.jpg is no backspace. The last prefix is escaped."""
    write("pred.json", json.dumps(records.make_darknet(PREDICTIONS)).replace("data/", prefix))
    write("gt.json", make_ground_truth())
    assert get_summary(boxeval.report("eval", "gt.json", "pred.json")) == EXPECTED_SUMMARY


@pytest.mark.parametrize("path", ["gt.odgt", "annotations/gt.odgt"])
def test_odgt_image_sizes_come_from_the_images_directory(boxeval, write, path):
    write(path, format_lines([{"ID": "1,a", "gtboxes": [{"tag": "person", "fbox": [80, 40, 40, 20]}]}]))
    write("Images/1,a.jpg", files.encode_image((200, 100)))
    write("run/1,a.txt", "0 .5 .5 .2 .2 .9")
    assert get_map(boxeval.report("eval", path, "run", "--protocol", "coco")) == 1


def test_odgt_results_match_the_one_class_of_unnamed_labels(boxeval, write):
    write("set/labels/1,a.txt", "0 .5 .5 .2 .2")
    write("set/Images/1,a.jpg", files.encode_image((200, 100)))
    write("pred.odgt", format_lines([{"ID": "1,a", "dtboxes": [{"score": 0.9, "box": [80, 40, 40, 20]}]}]))
    assert get_map(boxeval.report("eval", "set", "pred.odgt")) == 1


def make_columns(name="a.jpg", **columns):
    return {"file_name": name, "objects": {"bbox": [[1, 1, 5, 5]], "category": [0]} | columns}


RESPONSE = {"predictions": [records.make_center_box(1, 1, 5, 5) | {"confidence": 0.5, "class": "cat"}]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (records.make_darknet(PREDICTIONS), "Darknet's result.json, which has only predictions"),
        (records.make_createml(OBJECTS) * 2, 'a second record has the labels of the image "a.jpg"'),
        ([make_task(make_annotation(REGION), make_annotation(REGION))], "the task has 2 annotations"),
        ([make_task(make_annotation(REGION | {"rectanglelabels": ["a", "b"]}))], "exactly one label"),
        ([make_task(make_annotation({"x": 1, "y": 1, "width": 2, "height": 2}))], "has no label"),
        (
            [
                make_task(
                    {
                        "result": [
                            {"type": "rectanglelabels", "value": {"x": 1, "y": 1, "width": 2, "height": 2}}
                        ]
                    }
                )
            ],
            "has no label",
        ),
        (
            [{"image": "a.jpg", "label": [REGION]}, {"image": "b.jpg", "label": REGION}],
            '"label" is not a list',
        ),
        ([make_task({"result": [{"type": "rectanglelabels", "value": None}]})], "has no label"),
        (
            [make_task(make_annotation(REGION)), make_task({"results": []}, image="b.jpg")],
            'there is no "result"',
        ),
        ([make_task(7)], "only by id"),
        (json.dumps({"shapes": [{"points": [[1, None]]}]}, indent=2), '"points" is [[1,null]];'),
        ([make_columns(category=[0, 1])], '2 values of "category" and 1 of "bbox"'),
        ([make_columns(bbox=[[1, 1, 5, 5, 30]])], "lists of 4 finite numbers"),
        ([make_columns(label=[1])], "a second column"),
        ([make_columns(segmentation=[[], []])], '2 values of "segmentation" and 1 of "bbox"'),
        ([make_columns(name) | {"image_id": 1} for name in "ab"], 'a second record has the "image_id" 1'),
        ([make_columns("a") | {"image_id": 1}, make_columns("b")], 'has no "image_id", unlike earlier'),
        ([make_columns("train/a.jpg"), make_columns("test/b.jpg")], "two splits"),
        ([{"type": "dataset", "task": "classify"}], "which has no boxes"),
        ({"shapes": [{"label": "a", "points": [[1, 2]], "shape_type": "rectangle"}]}, "has 1 point"),
    ],
)
def test_rejected_ground_truth(boxeval, write, content, message):
    error = boxeval.get_error("eval", write("gt.json", content), write("pred.json", []))
    assert message in error
    assert "gt.json" in error


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ([RESPONSE, RESPONSE], 'does not name its image; add the image\'s file name as "image_path"'),
        ([{"frame_id": 1, "objects": []}, {"frame_id": 2, "objects": []}], '"filename"'),
        (records.make_labelme(OBJECTS), 'no finite "score"'),
        (records.make_hugging_face(OBJECTS), '0 values of "score"'),
        (records.make_label_studio(OBJECTS), 'no task has "predictions"'),
        ([make_task() | {"predictions": [make_annotation()] * 2}], "the task has 2 predictions"),
        (json.dumps(records.make_darknet(PREDICTIONS))[:-30], "truncated"),
    ],
)
def test_rejected_predictions(boxeval, write, content, message):
    write("gt.json", make_ground_truth())
    assert message in boxeval.get_error("eval", "gt.json", write("pred.json", content))


def test_lint_counts_every_malformed_box(boxeval, write):
    content = records.make_createml(OBJECTS)
    content[0]["annotations"][0]["coordinates"]["x"] = None
    del content[1]["annotations"][0]["label"]
    stdout = boxeval("lint", write("gt.json", format_lines(content)), status=1).stdout
    assert all(
        text in stdout for text in ("gt.json:1:", '"x" is missing', "gt.json:2:", '"label" is missing')
    )


def test_slices_use_the_fields_of_records(boxeval, write):
    content = records.make_hugging_face(OBJECTS)
    write(
        "gt.json",
        [line | {"weather": name} for line, name in zip(content, ["sun", "fog", "sun"], strict=True)],
    )
    write("pred.csv", files.format_table(PREDICTIONS))
    stdout = boxeval("eval", "gt.json", "pred.csv", "--slice", "weather").stdout
    assert "sun" in stdout
    assert "fog" in stdout


def test_files_named_after_splits_are_not_merged(boxeval, write):
    write("set/val.json", records.make_createml(OBJECTS))
    write("set/train.json", [{"image": "other.jpg", "annotations": []}])
    write("pred.csv", files.format_table(PREDICTIONS))
    assert get_summary(boxeval.report("eval", "set", "pred.csv")) == EXPECTED_SUMMARY


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("gt.jsonl", b'{"image_id": "caf\xe9", "objects": {"bbox": [[1, 1, 5, 5]], "category": ["cat"]}}\n'),
        ("gt.csv", b"file_name,class,class_id,xmin,ymin,xmax,ymax\na.jpg,cat,caf\xe9,1,1,5,5\n"),
    ],
    ids=["image-id", "class-id"],
)
def test_an_id_that_is_not_utf8_is_rejected(boxeval, write, name, content):
    valid_row = content.splitlines(keepends=True)[-1].replace(b"caf\xe9", b"7")
    path = write(name, content + valid_row)
    assert "is not UTF-8" in boxeval.get_error("convert", path, "out.json", "--to", "coco")
    assert "is not UTF-8" in boxeval("lint", path, status=1).stdout
