"""Fields of COCO records that declare a class, a rotation or an identity."""

import pytest

from support.box_files import get_note_counts
from support.tiny import make_box, make_ground_truth

OBJECTS = [make_box(0), make_box(50, category=2)]
PERFECT_PREDICTIONS = [record | {"score": 0.9} for record in OBJECTS]


def make_dataset(*objects):
    return make_ground_truth(*(objects or OBJECTS), names=["cat", "dog"])


@pytest.mark.parametrize("ids", [(2, 1), (0, 7), (None, None)])
def test_category_name_decides_the_class(boxeval, pair, ids):
    results = [
        record | {"category_id": category, "category_name": name}
        for record, category, name in zip(PERFECT_PREDICTIONS, ids, ["cat", "dog"], strict=True)
    ]
    assert boxeval.report("eval", *pair(make_dataset(), results))["metrics"]["mAP"] == pytest.approx(1)


def test_wrong_category_names_with_matching_ids_need_a_class_map(boxeval, pair):
    results = [
        record | {"category_name": name}
        for record, name in zip(PERFECT_PREDICTIONS, ["dog", "cat"], strict=True)
    ]
    paths = pair(make_dataset(), results)
    assert "contradict the class names" in boxeval.get_error("eval", *paths)
    assert boxeval.report("eval", *paths, "--class-map", "names")["metrics"]["mAP"] == 0


ROTATIONS = {
    "attributes": lambda angle: {"attributes": {"occluded": False, "notes": {"a": [1]}, "theta": angle}},
    "quoted": lambda angle: {"attributes": {"angle": str(angle)}},
    "rotation": lambda angle: {"rotation": angle},
    "angle": lambda angle: {"angle": angle},
    "theta": lambda angle: {"theta": angle},
}


@pytest.mark.parametrize("key", ROTATIONS)
def test_a_non_zero_angle_without_a_declared_unit_is_an_error(boxeval, pair, key):
    def rotate_boxes(records, angle):
        return [record | ROTATIONS[key](angle * i) for i, record in enumerate(records)]

    report = boxeval.report(
        "eval", *pair(make_dataset(*rotate_boxes(OBJECTS, 0.0)), rotate_boxes(PERFECT_PREDICTIONS, 0))
    )
    assert report["metrics"]["mAP"] == pytest.approx(1)
    for inputs in (
        (make_dataset(*rotate_boxes(OBJECTS, -30)), PERFECT_PREDICTIONS),
        (make_dataset(), rotate_boxes(PERFECT_PREDICTIONS, -30)),
    ):
        message = boxeval.get_error("eval", *pair(*inputs))
        assert "record 2" in message and "rotation of -30" in message


@pytest.mark.parametrize(
    "fields", [{"attributes": {}}, {"attributes": [1]}, {"angle": "front"}, {"rotation": None}]
)
def test_values_that_are_not_angles_are_ignored(boxeval, pair, fields):
    results = [record | fields for record in PERFECT_PREDICTIONS]
    assert boxeval.report("eval", *pair(make_dataset(), results))["metrics"]["mAP"] == pytest.approx(1)


@pytest.mark.parametrize(
    ("key", "change", "expected"),
    [
        ("images", {"file_name": "other.jpg"}, '"a.jpg" and "other.jpg"'),
        ("images", {"width": 640}, "1000x1000 and 640x1000"),
        ("categories", {"name": "fox"}, '"cat" and "fox"'),
    ],
)
def test_one_id_for_two_entries_is_an_error(boxeval, pair, key, change, expected):
    dataset = make_dataset()
    dataset["images"][0]["file_name"] = "a.jpg"
    repeated = dataset | {key: [*dataset[key], dataset[key][0]]}
    report = boxeval.report("eval", *pair(repeated, PERFECT_PREDICTIONS))
    assert report["metrics"]["mAP"] == pytest.approx(1)
    assert (
        get_note_counts(report)[{"images": "image-ids-repeated", "categories": "category-ids-repeated"}[key]]
        == 1
    )
    conflicting = dataset | {key: [*dataset[key], dataset[key][0] | change]}
    assert expected in boxeval.get_error("eval", *pair(conflicting, PERFECT_PREDICTIONS))
    assert expected in boxeval.get_error(
        "eval", *pair(dataset, conflicting | {"annotations": PERFECT_PREDICTIONS})
    )
