"""Classes whose names are integers, as in SVHN, where the digit 0 has the id 10."""

import pytest

from support.tiny import make_box, make_ground_truth

DIGITS = [str(index % 10) for index in range(40)]
IDS = [int(digit) or 10 for digit in DIGITS]


def write_table(write, path, **columns):
    """Each image has one box."""
    rows = [
        f"{index}.jpg,10,10,60,60," + ",".join(map(str, cells))
        for index, cells in enumerate(zip(*columns.values(), strict=True))
    ]
    return write(path, "\n".join([f"file_name,xmin,ymin,xmax,ymax,{','.join(columns)}", *rows]))


def write_results(write, key, values):
    rows = [
        {"file_name": f"{index}.jpg", key: value, "bbox": [10, 10, 50, 50], "score": 0.9}
        for index, value in enumerate(values)
    ]
    return write("pred.json", rows)


@pytest.mark.parametrize(("key", "values"), [("category_id", IDS), ("category_name", DIGITS)])
def test_a_table_keeps_both_the_names_and_the_ids(boxeval, write, key, values):
    gt = write_table(write, "gt.csv", label=DIGITS, category_id=IDS)
    report = boxeval.report("eval", gt, write_results(write, key, values))
    assert report["metrics"]["mAP"] == 1
    assert {entry["name"]: entry["id"] for entry in report["classes"]} == dict(zip(DIGITS, IDS, strict=True))


def test_predicted_ids_that_may_be_names_are_rejected(boxeval, write):
    gt = write_table(write, "gt.csv", label=DIGITS, category_id=IDS)
    assert "--class-map" in boxeval.get_error("eval", gt, write_results(write, "category_id", DIGITS))


@pytest.mark.parametrize("values", [DIGITS, IDS])
def test_a_predicted_label_column_holds_names_or_ids(boxeval, write, values):
    gt = write_table(write, "gt.csv", label=DIGITS, category_id=IDS)
    predictions = write_table(write, "pred.csv", label=values, score=[0.9] * len(values))
    assert boxeval.report("eval", gt, predictions)["metrics"]["mAP"] == 1


@pytest.mark.parametrize("is_name", [True, False])
def test_boxes_decide_where_the_names_are_a_permutation_of_the_ids(boxeval, write, is_name):
    ids = [(int(digit) + 1) % 10 for digit in DIGITS]
    gt = write_table(write, "gt.csv", label=DIGITS, class_id=ids)
    predictions = write_table(write, "pred.csv", label=DIGITS if is_name else ids, score=[0.9] * len(ids))
    assert boxeval.report("eval", gt, predictions)["metrics"]["mAP"] == 1


@pytest.mark.parametrize("options", [[], ["--class-map", "names"]])
def test_names_join_a_table_of_integers(boxeval, write, options):
    arguments = (write_table(write, "gt.csv", label=DIGITS), write_results(write, "category_name", DIGITS))
    assert boxeval.report("eval", *arguments, *options)["metrics"]["mAP"] == 1


def test_names_beside_other_ids_join_a_table_of_integers(boxeval, write):
    predictions = write_table(write, "pred.csv", label=DIGITS, category_id=IDS, score=[0.9] * len(IDS))
    assert (
        boxeval.report("eval", write_table(write, "gt.csv", label=DIGITS), predictions)["metrics"]["mAP"] == 1
    )


@pytest.mark.parametrize(
    ("header", "names"), [("class_name", list("1234567890")), ("label", ["30", "50", "80"])]
)
def test_a_name_list_does_not_rename_labels_that_are_its_names(boxeval, write, header, names):
    indices = [index % len(names) for index in range(40)]
    gt = write_table(write, "gt.csv", **{header: [names[index] for index in indices]})
    predictions = write_table(write, "pred.csv", class_id=indices, score=[0.9] * len(indices))
    report = boxeval.report("eval", gt, predictions, "--names", write("names.txt", "\n".join(names)))
    assert report["metrics"]["mAP"] == 1
    assert {entry["name"] for entry in report["classes"]} == set(names)


def test_labels_that_are_both_names_and_indices_are_rejected(boxeval, write):
    arguments = (write_table(write, "gt.csv", label=DIGITS), write_results(write, "category_id", DIGITS))
    error = boxeval.get_error("eval", *arguments, "--names", write("names.txt", "\n".join("1234567890")))
    assert "call the column `class_name` or `class_id`" in error


@pytest.mark.parametrize("correct_count", [22, 40])
def test_shards_of_indices_stay_indices(boxeval, write, correct_count):
    """The names are a permutation of the indices, and the model has the wrong class in the last images."""
    ids = [(int(digit) + 1) % 10 for digit in DIGITS]
    gt = write_table(write, "gt.csv", label=DIGITS, class_id=ids)
    predicted = ids[:correct_count] + [(index + 3) % 10 for index in ids[correct_count:]]
    header, *rows = write_table(write, "all.csv", label=predicted, score=[0.9] * 40).read_text().splitlines()
    shards = [write(f"{first}.csv", "\n".join([header, *rows[first::2]])) for first in (0, 1)]
    expected = boxeval.report("eval", gt, "all.csv", "--class-map", "id")["metrics"]["mAP"]
    assert expected > 0.4
    assert boxeval.report("eval", gt, *shards)["metrics"]["mAP"] == expected


def test_indices_in_the_labels_stay_indices_beside_predicted_names(boxeval, write):
    ids = [(int(digit) + 1) % 10 for digit in DIGITS]
    predictions = write_table(write, "pred.csv", label=DIGITS, class_id=ids, score=[0.9] * len(ids))
    assert boxeval.report("eval", write_table(write, "gt.csv", label=ids), predictions)["metrics"]["mAP"] == 1


def test_leading_zeros_are_part_of_a_name(boxeval, write):
    names = ["7", "07", "007"]
    arguments = (write_table(write, "gt.csv", label=names), write_results(write, "category_name", names))
    report = boxeval.report("eval", *arguments)
    assert {entry["name"]: entry["mAP"] for entry in report["classes"]} == pytest.approx(
        dict.fromkeys(names, 1)
    )


def test_joining_by_name_needs_names(boxeval, write):
    arguments = (write_table(write, "gt.csv", class_id=DIGITS), write_results(write, "category_name", DIGITS))
    assert "the ground truth has only ids" in boxeval.get_error("eval", *arguments, "--class-map", "names")


def test_results_that_mix_ids_and_names(boxeval, write):
    named = {"image_id": 1, "category_name": "thing", "bbox": [0, 0, 10, 10], "score": 0.5}
    gt = write("gt.json", make_ground_truth(make_box(0), make_box(50)))
    error = boxeval.get_error("eval", gt, write("pred.json", [make_box(50, score=0.9), named]))
    assert "only by id, while others have names" in error
