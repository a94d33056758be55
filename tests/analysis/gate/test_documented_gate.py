"""The gate file of docs/ci.md, with a plain --json baseline, on 80 classes of 20 objects."""

import random
import re

import pytest

from support.tiny import make_box, make_ground_truth

CLASS_COUNT = 80
IMAGE_COUNT = 20
OBJECTS = [
    make_box(12 * category, image=image, category=category)
    for category in range(1, CLASS_COUNT + 1)
    for image in range(1, IMAGE_COUNT + 1)
]


def make_predictions(seed):
    """Each object has an exact box, and a false positive whose score is usually lower."""
    rng = random.Random(seed)
    true_positives = [record | {"score": rng.triangular(0.25, 1, 0.9)} for record in OBJECTS]
    return true_positives + [
        record | {"bbox": [0, 500, 10, 10], "score": rng.triangular(0, 0.35, 0)} for record in OBJECTS
    ]


@pytest.fixture
def rules(gate, write, project_root):
    names = [f"c{category}" for category in range(1, CLASS_COUNT + 2)]  # the last has no objects
    write("gt.json", make_ground_truth(*OBJECTS, names=names, images=IMAGE_COUNT))
    gate_file = re.search(r"```json\n(.*?)```", (project_root / "docs/ci.md").read_text(), re.DOTALL)[1]
    return *gate.save_baseline(make_predictions(0)), "--rules", write("gate.json", gate_file)


@pytest.mark.parametrize("seed", range(1, 6))
def test_an_equally_good_model_passes(gate, rules, seed):
    gate.assert_passes(make_predictions(seed), *rules)


def test_one_class_below_the_confidence_fails(gate, rules):
    candidate = [
        record | {"score": record["score"] / 100} if record["category_id"] == 1 else record
        for record in make_predictions(0)
    ]
    (failure,) = gate.assert_fails(candidate, *rules)
    assert (failure["class"], failure["metric"], failure["value"]) == ("c1", "recall", 0)


def test_false_positives_of_a_class_without_objects_fail(gate, rules):
    false_positives = [
        make_box(20 * index, 700, image=image, category=CLASS_COUNT + 1, score=0.98)
        for image in range(1, IMAGE_COUNT + 1)
        for index in range(10)
    ]
    (failure,) = gate.assert_fails(make_predictions(0) + false_positives, *rules)
    assert (failure["metric"], failure["change"]) == ("fdr", pytest.approx(200 / 1800, abs=0.005))
