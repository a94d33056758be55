"""Conversions keep the metrics, and other libraries read what they write."""

import csv
import itertools
import json
import random
from xml.etree import ElementTree

import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from support import box_files as files
from support.reference import run_cocoeval, run_reference

FORMATS = ("coco", "yolo", "voc", "csv")
SUFFIXES = {"coco": ".json", "csv": ".csv", "yolo": "", "voc": ""}
NAMES = ["traffic light", "-minus", 'a "b", <c> & d: #e', "自行车"]


def make_pair(seed):
    generator = random.Random(seed)
    images = [
        {"id": 7 * i + 3, "file_name": f"{'-a'[i % 2]} {i}.v2.jpg", "width": 300 + 17 * i, "height": 200 + i}
        for i in range(12)
    ]
    objects, results = [], []
    for image, _ in itertools.product(images[:-1], range(5)):
        box = [round(generator.uniform(4, 95), 2) for _ in range(4)]
        record = {"image_id": image["id"], "category_id": 5 * generator.randrange(len(NAMES)) + 2}
        objects.append(record | {"id": len(objects) + 1, "bbox": box, "area": box[2] * box[3], "iscrowd": 0})
        moved = [value + generator.uniform(-3, 3) for value in box]
        results.append(record | {"bbox": moved, "score": generator.random()})
    results.append(results[0] | {"image_id": images[-1]["id"], "score": 0.99})
    categories = [{"id": 5 * i + 2, "name": name} for i, name in enumerate(NAMES)]
    return {"info": {}, "images": images, "annotations": objects, "categories": categories}, results


def convert_pair(boxeval, paths, target, prefix, *options):
    """Returns the new paths, followed by the options that reading them needs."""
    ground_truth, predictions, *input_options = paths
    outputs = [f"{prefix}-{name}{SUFFIXES[target]}" for name in ("gt", "pred")]
    common = ["--to", target, *input_options, *options]
    boxeval("convert", ground_truth, outputs[0], *common)
    boxeval("convert", predictions, outputs[1], "--ground-truth", ground_truth, *common)
    return [*outputs, *(["--image-sizes", f"{outputs[0]}/image_sizes.csv"] if target == "yolo" else [])]


def run_pycocotools(directory, paths, iou_type):
    dataset = COCO(directory / paths[0])
    return run_cocoeval(COCOeval(dataset, dataset.loadRes(str(directory / paths[1])), iou_type))[0].stats


@pytest.mark.parametrize(("first", "second"), list(itertools.product(FORMATS, repeat=2)))
def test_every_round_trip_keeps_the_metrics(boxeval, pair, tmp_path, first, second):
    data = make_pair(f"{first} {second}")
    expected = run_reference(*data)[0].stats
    assert 0.2 < expected[0] < 0.9
    paths = pair(*data)
    for step, target in enumerate((first, second)):
        paths = convert_pair(boxeval, paths, target, step)
        assert boxeval.report("eval", *paths)["metrics"]["mAP"] == pytest.approx(expected[0], abs=1e-12)
    paths = convert_pair(boxeval, paths, "coco", "last")
    assert run_pycocotools(tmp_path, paths, "bbox") == pytest.approx(expected, abs=1e-12)
    boxes = [record["bbox"] for record in json.loads((tmp_path / paths[0]).read_text())["annotations"]]
    assert sorted(boxes) == sorted(record["bbox"] for record in data[0]["annotations"])


@pytest.mark.parametrize("target", FORMATS)
def test_converted_predictions_join_with_the_original_labels(boxeval, write, target):
    files.write_yolo(write)
    write("set/data.yaml", f"val: images/val\nnames: {json.dumps(files.NAMES)}\n")
    files.write_text(write, "dump", files.PREDICTIONS)
    ground_truth, predictions, *_ = convert_pair(boxeval, ["set", "dump"], target, "out")
    for paths in (("set", predictions), (ground_truth, predictions)):
        assert boxeval.report("eval", *paths)["metrics"]["mAP"] == pytest.approx(files.MAP)


@pytest.mark.parametrize("target", ["coco", "yolo", "csv"])
def test_predictions_convert_without_a_ground_truth(boxeval, write, target):
    files.write_yolo(write)
    files.write_text(write, "dump", files.PREDICTIONS)
    output = f"out{SUFFIXES[target]}"
    boxeval("convert", "dump", output, "--to", target, "--image-dir", "set/images/val")
    assert boxeval.report("eval", "set", output)["metrics"]["mAP"] == pytest.approx(files.MAP)


@pytest.mark.parametrize("target", ["coco", "voc", "csv"])
def test_crowds_survive(boxeval, pair, target):
    ground_truth, results = make_pair(1)
    for record in ground_truth["annotations"][::3]:
        record["iscrowd"] = 1
    paths = convert_pair(boxeval, pair(ground_truth, results), target, "out")
    expected = run_reference(ground_truth, results)[0].stats[0]
    assert boxeval.report("eval", *paths)["metrics"]["mAP"] == pytest.approx(expected, abs=1e-12)


def test_results_get_the_ids_of_a_dataset_without_annotations(boxeval, write, tmp_path):
    images = [{"id": 90, "file_name": "a.jpg", "width": 200, "height": 100}]
    categories = [{"id": 1, "name": "cat"}, {"id": 13, "name": "sign"}, {"id": 20, "name": "owl"}]
    write("test-dev.json", {"images": images, "categories": categories})
    write("dump/a.txt", "1 0.5 0.5 0.25 0.5 0.875\n0 0.1 0.2 0.1 0.2 0.5\n2 0.1 0.2 0.1 0.2 0.25\n")
    boxeval("convert", "dump", "results.json", "--to", "coco", "--ground-truth", "test-dev.json")
    assert json.loads((tmp_path / "results.json").read_text()) == [
        {"image_id": 90, "category_id": 13, "bbox": [75, 25, 50, 50], "score": 0.875},
        {"image_id": 90, "category_id": 1, "bbox": [10, 10, 20, 20], "score": 0.5},
        {"image_id": 90, "category_id": 20, "bbox": [10, 10, 20, 20], "score": 0.25},
    ]


def test_standard_parsers_read_the_names(boxeval, write, tmp_path):
    path = write("gt.json", make_pair(2)[0])
    boxeval("convert", path, "voc", "--to", "voc")
    boxeval("convert", path, "gt.csv", "--to", "csv")
    documents = map(ElementTree.parse, (tmp_path / "voc").iterdir())
    assert {name.text for document in documents for name in document.iter("name")} == set(NAMES)
    with (tmp_path / "gt.csv").open() as file:
        names = {row["class"] for row in csv.DictReader(file)}
    assert names == {"", "'-minus", *NAMES} - {"-minus"}  # not a formula in a spreadsheet


def read_without_crowds(paths):
    ground_truth, results = (json.loads(path.read_text()) for path in paths[:2])
    ground_truth["annotations"] = [entry for entry in ground_truth["annotations"] if not entry.get("iscrowd")]
    return ground_truth, results


@pytest.mark.parametrize(("example", "iou_type"), [("masks", "segm"), ("keypoints", "keypoints")])
def test_pycocotools_scores_converted_shapes_alike(boxeval, get_example, tmp_path, example, iou_type):
    original = get_example(example)[:2]
    paths = convert_pair(boxeval, original, "coco", "out")
    assert list(run_pycocotools(tmp_path, paths, iou_type)) == list(
        run_pycocotools(tmp_path, original, iou_type)
    )


@pytest.mark.parametrize(
    ("example", "iou_type", "target"),
    [
        ("masks", "segm", "yolo"),
        ("keypoints", "keypoints", "yolo"),
        *(("rotated", "obb", name) for name in FORMATS),
    ],
)
def test_shapes_survive(boxeval, get_example, pair, example, iou_type, target):
    ground_truth, results = read_without_crowds(get_example(example))
    for record in ground_truth["annotations"] if iou_type == "keypoints" else ():
        record["area"] = 0.53 * record["bbox"][2] * record["bbox"][3]  # the OKS scale of a YOLO label
    original, option = pair(ground_truth, results), ("--iou-type", iou_type)
    paths = convert_pair(boxeval, original, target, "out", *option)
    expected = boxeval.report("eval", *original, *option)["metrics"]["mAP"]
    assert boxeval.report("eval", *paths, *option)["metrics"]["mAP"] == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("directory", ["labels", "train", "camera"])
@pytest.mark.parametrize("target", ["yolo", "voc"])
def test_directory_names_hide_no_file(boxeval, pair, directory, target):
    ground_truth, results = make_pair(3)
    for index, image in enumerate(ground_truth["images"]):
        image["file_name"] = f"{[directory, 'car'][index % 2]}/{index // 2}.jpg"
    original = pair(ground_truth, results)
    expected = pytest.approx(run_reference(ground_truth, results)[0].stats[0], abs=1e-12)
    paths = convert_pair(boxeval, original, target, "out")
    assert boxeval.report("eval", *paths)["metrics"]["mAP"] == expected
    assert boxeval.report("eval", original[0], paths[1])["metrics"]["mAP"] == expected
    selection = ("--images", f"{directory}/0.jpg,{directory}/1.jpg")
    paths = convert_pair(boxeval, original, target, "selected", *selection)
    expected = pytest.approx(run_reference(ground_truth, results, imgIds=[3, 17])[0].stats[0], abs=1e-12)
    assert boxeval.report("eval", original[0], paths[1], *selection)["metrics"]["mAP"] == expected


def test_integer_class_names_survive_in_a_table(boxeval, pair):
    ground_truth, results = make_pair(4)
    for index, category in enumerate(ground_truth["categories"]):
        category["name"] = str(50 - 10 * index)
    original = pair(ground_truth, results)
    expected = pytest.approx(run_reference(ground_truth, results)[0].stats[0], abs=1e-12)
    paths = convert_pair(boxeval, original, "csv", "out")
    assert boxeval.report("eval", *paths)["metrics"]["mAP"] == expected
    assert boxeval.report("eval", original[0], paths[1])["metrics"]["mAP"] == expected
    voc_predictions = convert_pair(boxeval, original, "voc", "xml")[1]
    assert boxeval.report("eval", paths[0], voc_predictions)["metrics"]["mAP"] == expected


def test_names_that_resemble_escaped_formulas_survive_in_a_table(boxeval, pair):
    ground_truth, results = make_pair(4)
    names = ["=x", "'=x y", "''-1", "'tis"]
    for category, name in zip(ground_truth["categories"], names, strict=True):
        category["name"] = name
    paths = convert_pair(boxeval, pair(ground_truth, results), "csv", "out")
    assert {entry["name"] for entry in boxeval.report("eval", *paths)["classes"]} == set(names)


@pytest.mark.parametrize("target", FORMATS)
def test_a_pair_with_a_predicted_only_class_stays_readable(boxeval, write, target):
    row = "0 0 0 20 10 60 50 1 1 1 1 1 1 0"
    write("labels/1.txt", f"Car {row}\n")
    write("results/1.txt", f"Car {row} 0.8\nTram {row} 0.7\n")
    paths = convert_pair(boxeval, ["labels", "results", "--image-size", "200x100"], target, "out")
    assert boxeval.report("eval", *paths)["metrics"]["mAP"] == pytest.approx(1)
    arguments = ("results", "again", "--to", target, "--ground-truth", "labels", "--image-size", "200x100")
    assert ("1 prediction is omitted" in boxeval("convert", *arguments).stderr) == (
        target in ("coco", "yolo")
    )


def test_unnamed_classes_in_voc_join_with_the_original_labels(boxeval, write):
    write("labels/a.txt", "0 0.5 0.5 0.2 0.2\n3 0.2 0.2 0.1 0.1\n")
    write("dump/a.txt", "0 0.5 0.5 0.2 0.2 0.9\n3 0.8 0.8 0.1 0.1 0.8\n")
    size = ("--image-size", "200x100")
    boxeval("convert", "dump", "voc", "--to", "voc", "--ground-truth", "labels", *size)
    assert boxeval.report("eval", "labels", "voc", *size)["metrics"]["mAP"] == pytest.approx((1 + 0) / 2)


@pytest.mark.parametrize("target", ["coco", "voc", "csv"])
@pytest.mark.parametrize("protocol", ["visdrone", "open-images"])
def test_ignore_regions_survive(boxeval, write, target, protocol):
    """The first prediction is inside the region, and the second is the one object."""
    write("labels/a.txt", "0,0,50,50,0,0,0,0\n60,60,10,20,1,4,0,0\n")
    write("results/a.txt", "5,5,10,20,0.9,4,-1,-1\n60,60,10,20,0.8,4,-1,-1\n")
    original = ["labels", "results", "--image-size", "200x100"]
    converted = [*convert_pair(boxeval, original, target, "out"), *original[2:]]
    expected, actual = (
        boxeval.report("eval", *paths, "--protocol", protocol) for paths in (original, converted)
    )
    assert actual["metrics"] == expected["metrics"]
    assert actual["inputs"]["objects"] == expected["inputs"]["objects"]
    assert max(value for value in actual["metrics"].values() if value) == pytest.approx(1)


def test_a_file_of_many_writes_is_whole(boxeval, write, tmp_path):
    ground_truth = make_pair(5)[0]
    ground_truth["annotations"] = [
        record | {"id": i} for i, record in enumerate(ground_truth["annotations"] * 30, 1)
    ]
    boxeval("convert", write("gt.json", ground_truth), "out", "--to", "coco")
    assert (tmp_path / "out").stat().st_size > 2**16
    assert len(json.loads((tmp_path / "out").read_text())["annotations"]) == 55 * 30
