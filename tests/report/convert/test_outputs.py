"""What convert says about losses, and where it may write."""

import json

import pytest

from support import box_files as files


def make_dataset(*objects, names=("a.jpg",)):
    return {
        "images": [{"id": i, "file_name": name, "width": 200, "height": 100} for i, name in enumerate(names)],
        "categories": [{"id": 4, "name": "cat"}, {"id": 9, "name": "dog"}],
        "annotations": [{"image_id": 0, "category_id": 9, "bbox": [20, 10, 40, 50]} | o for o in objects],
    }


def list_files(directory):
    return sorted(str(path.relative_to(directory)) for path in directory.rglob("*") if path.is_file())


def test_a_yolo_dataset_links_its_images(boxeval, write, tmp_path):
    write("gt.json", make_dataset({}, names=["a.jpg", "b.png"]))
    write("photos/a.jpg", files.encode_image((200, 100)))
    write("photos/b.png", files.encode_image((200, 100), "PNG"))
    boxeval("convert", "gt.json", "out", "--to", "yolo", "--image-dir", "photos")
    output = tmp_path / "out"
    expected = ["data.yaml", "images/val/a.jpg", "images/val/b.png", "labels/val/a.txt", "labels/val/b.txt"]
    assert list_files(output) == expected
    assert (output / "data.yaml").read_text() == 'train:\nval: images/val\nnames:\n  0: "cat"\n  1: "dog"\n'
    assert (output / "labels/val/a.txt").read_text() == "1 0.2 0.35 0.2 0.5\n"
    assert (output / "images/val/a.jpg").read_bytes() == (tmp_path / "photos/a.jpg").read_bytes()


@pytest.mark.parametrize(
    ("fields", "target", "message"),
    [
        ({"iscrowd": 1}, "yolo", "cannot mark crowds or ignored objects, so 1 is omitted"),
        ({"difficult": 1}, "yolo", "cannot mark difficult objects"),
        ({"area": 900}, "csv", "cannot store the area that 1 object states"),
        ({"segmentation": [[20, 10, 60, 10, 20, 60]]}, "voc", "voc cannot store the mask of 1 row"),
        ({"segmentation": [[20, 10, 60, 10, 20, 60]]}, "yolo", "--iou-type segm selects it"),
        ({"keypoints": [30, 30, 2]}, "csv", "csv cannot store the pose of 1 row"),
        ({"obb": [20, 10, 60, 10, 50, 60, 20, 60]}, "voc", "voc cannot store the rotated box of 1 row"),
        ({}, "voc", "those without objects are lost: cat"),
        ({}, "yolo", "cannot store image or category ids"),
    ],
)
def test_each_loss_is_named(boxeval, write, fields, target, message):
    write("gt.json", make_dataset(fields))
    assert message in boxeval("convert", "gt.json", "out", "--to", target).stderr
    assert "warning" not in boxeval("convert", "gt.json", "out.json", "--to", "coco").stderr


def test_yolo_labels_stay_loadable(boxeval, write, tmp_path):
    boxes = [[-10, 10, 40, 50], [-10, 10, 40, 50], [190, 10, 40, 50], [300, 10, 40, 50]]
    write("gt.json", make_dataset(*({"bbox": box} for box in boxes)))
    stderr = boxeval("convert", "gt.json", "out", "--to", "yolo", "--gt-layout", "xywh").stderr
    assert "2 objects reach too far outside" in stderr
    assert "1 object repeats" in stderr
    expected = "1 0.05 0.35 0.2 0.5\n" * 2 + "1 0.975 0.35 0.05 0.5\n"
    assert (tmp_path / "out/labels/val/a.txt").read_text() == expected


@pytest.mark.parametrize(
    ("target", "directory", "suffix"), [("voc", "", ".xml"), ("yolo", "labels/val/", ".txt")]
)
def test_no_name_leads_outside_the_output(boxeval, write, tmp_path, target, directory, suffix):
    names = {"../../up.jpg": "up", "/root/b.jpg": "root/b", "C:\\data\\..\\c.jpg": "data/c", "d/..": "d/_."}
    names |= {".hidden.jpg": "_hidden", "e/./f.png": "e/f"}
    write("gt.json", make_dataset({}, names=names))
    boxeval("convert", "gt.json", "x/y/out", "--to", target)
    labels = [name for name in list_files(tmp_path) if name.endswith(suffix)]
    assert labels == sorted(f"x/y/out/{directory}{stem}{suffix}" for stem in names.values())


@pytest.mark.parametrize(
    ("names", "message"),
    [(["a.jpg", "A.png"], "would share the label file"), (["a.jpg", "b" * 300 + ".jpg"], "cannot write")],
)
@pytest.mark.parametrize("exists", [False, True])
def test_a_failure_leaves_nothing(boxeval, write, tmp_path, names, message, exists):
    write("gt.json", make_dataset({}, names=names))
    if exists:
        (tmp_path / "out").mkdir()
    assert message in boxeval.get_error("convert", "gt.json", "out", "--to", "voc")
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["gt.json", "out"][: 1 + exists]


def test_an_empty_directory_is_filled_and_another_is_rejected(boxeval, write, tmp_path):
    write("gt.json", make_dataset({}))
    (tmp_path / "out").mkdir()
    boxeval("convert", "gt.json", "out/", "--to", "voc")
    assert "not empty" in boxeval.get_error("convert", "gt.json", "out", "--to", "yolo")
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["a.xml"]


@pytest.mark.parametrize("output", ["gt.json", "./dump/a.txt"])
def test_no_input_is_overwritten(boxeval, write, tmp_path, output):
    write("gt.json", make_dataset({}))
    write("dump/a.txt", "1 0.2 0.35 0.2 0.5 0.9\n")
    content = (tmp_path / output).read_bytes()
    arguments = ("dump", output, "--to", "coco", "--ground-truth", "gt.json")
    assert "would overwrite the input" in boxeval.get_error("convert", *arguments)
    assert (tmp_path / output).read_bytes() == content


SCORED_INPUTS = {
    "scored.json": lambda scores: make_dataset(*({"score": s} if s else {} for s in scores)),
    "scored.csv": lambda scores: (
        "image,class,xmin,ymin,xmax,ymax,score\n"
        + "".join(f"a.jpg,dog,1,1,{5 + i},9,{s}\n" for i, s in enumerate(scores))
    ),
    "scored.xml": lambda scores: (
        "<annotation>" + "".join(VOC_OBJECT.format(s) for s in scores) + "</annotation>"
    ),
}
VOC_OBJECT = (
    "<object><name>dog</name><score>{}</score>"
    "<bndbox><xmin>1</xmin><ymin>1</ymin><xmax>5</xmax><ymax>9</ymax></bndbox></object>"
)


@pytest.mark.parametrize("name", SCORED_INPUTS)
@pytest.mark.parametrize("score", [0.5, 1])
def test_scores_are_never_dropped_silently(boxeval, write, tmp_path, name, score):
    write(name, SCORED_INPUTS[name]([score]))
    arguments = ("convert", name, "out.json", "--to", "coco")
    assert "pass --as labels, or --as predictions" in boxeval.get_error(*arguments)
    boxeval(*arguments, "--as", "predictions")
    assert json.loads((tmp_path / "out.json").read_text())[0]["score"] == score


@pytest.mark.parametrize("name", SCORED_INPUTS)
def test_labels_with_some_scores_are_converted_with_a_warning(boxeval, write, name):
    write(name, SCORED_INPUTS[name]([0.5, ""]))
    assert "the score of 1 row is not written" in boxeval("convert", name, "out", "--to", "coco").stderr


def test_the_confidence_of_open_images_labels_is_no_score(boxeval, write):
    write("gt.csv", "ImageID,LabelName,Confidence,XMin,XMax,YMin,YMax\na,/m/1,1,0.1,0.5,0.2,0.6\n")
    assert "score" not in boxeval("convert", "gt.csv", "out", "--to", "csv").stderr


def test_each_class_keeps_its_keypoint_names(boxeval, write, tmp_path):
    dataset = make_dataset({"keypoints": [30, 30, 2]})
    for category, name in zip(dataset["categories"], ["paw", "tail"], strict=True):
        category["keypoints"] = [name]
    write("gt.json", dataset)
    boxeval("convert", "gt.json", "out.json", "--to", "coco")
    categories = json.loads((tmp_path / "out.json").read_text())["categories"]
    assert [category["keypoints"] for category in categories] == [["paw"], ["tail"]]
    boxeval("convert", "gt.json", "out", "--to", "yolo")
    assert '0: ["paw"]\n  1: ["tail"]' in (tmp_path / "out/data.yaml").read_text()


def test_pixels_are_never_invented(boxeval, write):
    write("labels/a.txt", "0 0.5 0.5 0.2 0.2\n")
    assert "the size of 1 image is unknown" in boxeval.get_error("convert", "labels", "out", "--to", "voc")


def test_polygon_labels_stay_polygons(boxeval, write, tmp_path):
    rows = "0 0.1 0.1 0.9 0.1 0.5 0.9\n0 0.1 0.1 0.9 0.1 0.9 0.9 0.2 0.8\n"
    write("labels/a.txt", rows)
    assert "shapes-not-written" not in boxeval("convert", "labels", "out", "--to", "yolo").stderr
    assert (tmp_path / "out/labels/val/a.txt").read_text() == rows


def test_a_score_column_is_never_guessed(boxeval, write, tmp_path):
    write("dump/a.txt", "0 0.95 0.5 0.5 0.2 0.2\n0 0.9 0.6 0.4 0.2 0.1\n")
    arguments = ("convert", "dump", "out.csv", "--to", "csv")
    assert "2 of 2 sampled boxes reach outside" in boxeval.get_error(*arguments)
    boxeval(*arguments, "--score-column", "first")
    assert "a.jpg,0,0.4,0.4,0.6,0.6,0.95" in (tmp_path / "out.csv").read_text()


def test_images_of_any_extension_give_the_sizes(boxeval, write, tmp_path):
    for name, image_format in (("a.jpg", "JPEG"), ("b.png", "PNG")):
        write(f"labels/{name[0]}.txt", "0 0.5 0.5 0.2 0.2\n")
        write(f"photos/day/{name}", files.encode_image((200, 100), image_format))
    boxeval("convert", "labels", "out.json", "--to", "coco", "--image-dir", "photos")
    images = json.loads((tmp_path / "out.json").read_text())["images"]
    assert [(image["file_name"], image["width"]) for image in images] == [("a.jpg", 200), ("b.png", 200)]


def test_classes_that_become_one_or_are_renumbered_are_named(boxeval, write):
    dataset = make_dataset({}, {"category_id": 4})
    write("gt.json", dataset)
    write("pred.json", [dataset["annotations"][0] | {"score": 0.5}])
    arguments = ("pred.json", "run", "--to", "yolo", "--ground-truth", "gt.json", "--merge", "pet=cat,dog")
    assert "converted with the same options" in boxeval("convert", *arguments).stderr
    dataset["categories"][1]["name"] = "Cat"
    write("gt.json", dataset)
    assert "become one: Cat" in boxeval("convert", "gt.json", "voc", "--to", "voc").stderr
    dataset["categories"][1]["name"] = "cat."
    write("gt.json", dataset)
    assert "become one: cat." in boxeval("convert", "gt.json", "a.csv", "--to", "csv").stderr


def test_dota_results_are_recognized_without_a_ground_truth(boxeval, write, tmp_path):
    write("Task1/Task1_plane.txt", "a 0.9 5 1 9 5 5 9 1 5\n")
    boxeval("convert", "Task1", "out.json", "--to", "coco")
    assert json.loads((tmp_path / "out.json").read_text())[0]["obb"] == [5, 1, 9, 5, 5, 9, 1, 5]


@pytest.mark.parametrize("target", ["coco", "csv"])
def test_a_second_wildcard_match_is_not_overwritten(boxeval, write, target):
    paths = [write("train.json", make_dataset({})), write("val.json", make_dataset())]
    assert "pass --overwrite" in boxeval.get_error("convert", *paths, "--to", target)
    assert json.loads(paths[1].read_text()) == make_dataset()
    boxeval("convert", *paths, "--to", target, "--overwrite")
    assert "20,10," in paths[1].read_text()


def test_an_output_with_another_extension_is_replaced(boxeval, write):
    write("gt.json", make_dataset({}))
    output = write("out.csv", "stale\n")
    boxeval("convert", "gt.json", output, "--to", "csv")
    assert "stale" not in output.read_text()


def test_visdrone_files_convert_alone(boxeval, write, tmp_path):
    write("labels/a.txt", "0,0,50,50,0,0,0,0\n60,60,10,20,1,4,0,0\n")
    write("results/a.txt", "60,60,10,20,0.9,4,-1,-1\n5,5,10,20,0.8,0,-1,-1\n")
    assert "warning" not in boxeval("convert", "labels", "gt.json", "--to", "coco").stderr
    boxeval("convert", "results", "out.json", "--to", "coco")
    assert json.loads((tmp_path / "out.json").read_text())[0]["bbox"] == [60, 60, 10, 20]


def test_what_predictions_declare_is_kept_or_named(boxeval, write, tmp_path):
    write("pred.json", make_dataset({"score": 0.5}))
    record = {"image_id": 7, "file_name": "3.jpg", "category_id": 1, "bbox": [1, 2, 3, 4], "score": 0.5}
    write("ids.json", [record])
    assert "not their ids" in boxeval("convert", "ids.json", "ids.csv", "--to", "csv").stderr
    boxeval("convert", "pred.json", "out.csv", "--to", "csv", "--as", "predictions")
    assert "a.jpg,200,100,dog" in (tmp_path / "out.csv").read_text()
    arguments = ("ids.json", "ids.csv", "--to", "csv", "--frame-offset", "1")
    assert "needs --ground-truth" in boxeval.get_error("convert", *arguments)


@pytest.mark.parametrize(
    ("name", "row"),
    [
        ("comp4_det_test_cat.txt", "a 0.5 20 10 60 50"),
        ("a.txt", "Car -1 -1 0 20 10 60 50 -1 -1 -1 -1000 -1000 -1000 -10 0.5"),
        ("a.txt", "1,-1,20,10,40,40,0.5,-1,-1,-1"),
    ],
)
def test_readers_that_consult_the_ground_truth_work_without_one(boxeval, write, tmp_path, name, row):
    write(f"results/{name}", row + "\n")
    boxeval("convert", "results", "out.json", "--to", "coco", "--as", "predictions")
    assert json.loads((tmp_path / "out.json").read_text())[0]["bbox"] == [20, 10, 40, 40]
