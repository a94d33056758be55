"""Class names that differ in spelling or granularity between the inputs, or within the ground truth."""

import json

import pytest

from join import cases
from join.cases import PERFECT_MAP


@pytest.fixture
def write_labels(write):
    """Writes Create ML files with the same boxes, one image for each pair of names."""

    def write_arguments(name_pairs):
        for index, path in enumerate(["gt.json", "pred.json"]):
            box = {"coordinates": {"x": 50, "y": 50, "width": 20, "height": 20}}
            box |= {"confidence": 0.9} if index else {}
            records = [
                {"image": f"{image}.jpg", "annotations": [box | {"label": names[index]}]}
                for image, names in enumerate(name_pairs)
            ]
            write(path, json.dumps(records))
        return "eval", "gt.json", "pred.json"

    return write_arguments


@pytest.mark.parametrize(
    "variant", [" red fox ", "red fox.", "red fox .", "red  fox\n", "Red_Fox", "red fox\xa0"]
)
def test_spelling_variants_are_one_class(boxeval, write_labels, variant):
    name = "red fox"
    report = boxeval.report(*write_labels([(name, name), (name, variant), (variant, name)]))
    assert [row["name"] for row in report["classes"]] == [name]
    assert report["metrics"]["mAP"] == PERFECT_MAP


def test_short_names_and_symbols_stay_distinct(boxeval, write_labels):
    names = ["a", "A", "A-", "A.", "Co", "Co.", "co.", ".", "..", "...", "grade a", "grade a-"]
    report = boxeval.report(*write_labels([(name, name) for name in names]))
    assert sorted(row["name"] for row in report["classes"]) == sorted(names)
    assert report["metrics"]["mAP"] == PERFECT_MAP


def test_declared_categories_stay_distinct(run):
    ground_truth = cases.make_dataset()
    for category, name in zip(ground_truth["categories"], ["cat", "cat.", " cat "], strict=True):
        category["name"] = name
    names = {category["id"]: category["name"] for category in ground_truth["categories"]}
    results = cases.make_perfect_predictions(ground_truth)
    report = run.report(ground_truth, [row | {"category_name": names[row["category_id"]]} for row in results])
    assert [row["mAP"] for row in report["classes"]] == [PERFECT_MAP] * 3


@pytest.mark.parametrize("order", [1, -1])
def test_classes_of_another_granularity_are_rejected(boxeval, write_labels, order):
    pairs = [("vehicle", "car")[::order], ("vehicle", "truck")[::order], ("person", "person")] * 3
    assert "--class-map FILE" in boxeval.get_error(*write_labels(pairs))
    report = boxeval.report(*write_labels(pairs), "--class-map", "names")
    assert report["metrics"]["mAP"] == pytest.approx(1 / 2 if order == 1 else 1 / 3)


def test_a_model_that_confuses_a_class_with_an_unlisted_one_is_scored(boxeval, write_labels):
    report = boxeval.report(*write_labels([("cat", "lynx")] * 4 + [("cat", "cat")]))
    assert report["metrics"]["mAP"] == pytest.approx(21 / 101)
