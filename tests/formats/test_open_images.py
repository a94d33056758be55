"""--image-labels and --hierarchy."""

import pytest

from support.benchmark_cases import HIERARCHY
from support.tiny import make_box, make_ground_truth

BOX_HEADER = "ImageID,LabelName,XMin,XMax,YMin,YMax"
LABEL_HEADER = "ImageID,Source,LabelName,Confidence\n"


@pytest.fixture
def files(write):
    """A cat in image a. Each class has that box, ranked below a prediction on image b."""
    write("hierarchy.json", HIERARCHY)
    rows = [
        f"{image},{name},0.1,0.5,0.1,0.5,{score}\n"
        for name in ("/m/cat", "/m/pet", "/m/animal", "/m/toy")
        for image, score in (("a", 0.8), ("b", 0.9))
    ]
    return (
        write("boxes.csv", f"{BOX_HEADER}\na,/m/cat,0.1,0.5,0.1,0.5\n"),
        write("results.csv", f"{BOX_HEADER},Score\n" + "".join(rows)),
    )


@pytest.mark.parametrize(
    ("label", "verified_classes"),
    [("/m/pet,0", {"/m/pet", "/m/cat"}), ("/m/pet,1", {"/m/pet", "/m/animal"}), ("/m/unknown,0", set())],
)
def test_labels_and_boxes_follow_the_hierarchy(boxeval, write, files, label, verified_classes):
    write("labels.csv", f"{LABEL_HEADER}a,verification,/m/cat,1\nb,verification,{label}\n")
    report = boxeval.report("eval", *files, "--hierarchy", "hierarchy.json", "--image-labels", "labels.csv")
    assert report["rule_set"] == "open-images"
    assert {row["name"]: row["mAP"] for row in report["classes"]} == {
        name: 0.5 if name in verified_classes else 1 for name in ("/m/cat", "/m/pet", "/m/animal", "/m/toy")
    }


def test_labels_apply_to_coco_ground_truth(boxeval, pair, write):
    files = pair(
        make_ground_truth(make_box(0), images=2), [make_box(0, score=0.8), make_box(0, image=2, score=0.9)]
    )
    for image, expected in ((1, 1), (2, 0.5)):
        labels = write("labels.csv", f"{LABEL_HEADER}{image},verification,thing,0\n")
        assert boxeval.report("eval", *files, "--image-labels", labels)["metrics"]["mAP"] == expected


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("ImageID,LabelName\na,/m/cat\n", "no column `Confidence`"),
        (f"{LABEL_HEADER}a,machine,/m/cat,0.7\n", "labels.csv:2: `Confidence` is 0.7"),
        (f"{LABEL_HEADER}other,verification,/m/cat,1\n", "same split"),
        (f"{BOX_HEADER},Confidence\na,/m/cat,0,1,0,1,1\n", "has boxes"),
    ],
)
def test_invalid_labels(boxeval, write, files, content, expected):
    assert expected in boxeval.get_error("eval", *files, "--image-labels", write("labels.csv", content))


def make_chain(names):
    return {"LabelName": names[0]} | ({"Subcategory": [make_chain(names[1:])]} if names[1:] else {})


@pytest.mark.parametrize(
    ("hierarchy", "expected"),
    [
        ({"LabelName": "root"}, "`Subcategory` is missing"),
        ({"Subcategory": [{"name": "/m/cat"}]}, "no `LabelName`"),
        (make_chain(["root", "/m/dog"]), 'lacks the ground truth\'s class "/m/cat"'),
        (make_chain(["root", "/m/cat", "/m/pet", "/m/cat"]), "its own subcategory"),
        (make_chain([str(level) for level in range(34)]), "more than 32 levels"),
        (
            {"Subcategory": [make_chain([str(parent), "/m/cat"]) for parent in range(65)]},
            "more than 64 ancestors",
        ),
    ],
)
def test_invalid_hierarchy(boxeval, write, files, hierarchy, expected):
    assert expected in boxeval.get_error("eval", *files, "--hierarchy", write("invalid.json", hierarchy))


def test_expanded_boxes_are_not_expanded_again(boxeval, write, files):
    write("boxes.csv", f"{BOX_HEADER}\na,/m/ball,0.1,0.5,0.1,0.5\na,/m/toy,0.1,0.5,0.1,0.5\n")
    assert "remove --hierarchy" in boxeval.get_error("eval", *files, "--hierarchy", "hierarchy.json")


def test_a_baseline_needs_the_same_labels(boxeval, write, files):
    write("labels.csv", f"{LABEL_HEADER}a,verification,/m/cat,1\nb,verification,/m/cat,0\n")
    boxeval("eval", *files, "--image-labels", "labels.csv", "--json", "baseline.json")
    check = ["check", *files, "--baseline", "baseline.json", "--max-drop", "0.01"]
    boxeval(*check, "--image-labels", "labels.csv")
    assert "--image-labels" in boxeval.get_error(*check)


def test_merging_a_class_with_its_ancestor_keeps_one_object(boxeval, files):
    report = boxeval.report("eval", *files, "--hierarchy", "hierarchy.json", "--merge", "both=/m/cat,/m/pet")
    assert {row["name"]: row["objects"] for row in report["classes"]} == {
        "both": 1,
        "/m/animal": 1,
        "/m/toy": 1,
    }
