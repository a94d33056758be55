"""Intervals of means over many rare classes, whose resamples are biased."""

import random

import pytest

from support.tiny import make_box, make_ground_truth

CLASS_COUNT = 1000


@pytest.fixture
def inputs(write):
    """Each class has one object. The old model finds 60% of them and nothing else. The new one finds all,
    each after a false positive of its class, so its AP is 0.5. A resample omits that false positive in 37%
    of the classes, which raises the new model's mean AP above the old one's."""
    rng = random.Random(1)
    objects = [make_box(0, image=number, category=number) for number in range(1, CLASS_COUNT + 1)]
    false_positives = [
        make_box(500, image=rng.randint(1, CLASS_COUNT), category=row["category_id"], score=0.95)
        for row in objects
    ]
    detections = [row | {"score": 0.9} for row in objects]
    names = [f"class {number}" for number in range(CLASS_COUNT)]
    return (
        write("gt.json", make_ground_truth(*objects, names=names, images=CLASS_COUNT)),
        write("old.json", detections[:600]),
        write("new.json", detections + false_positives),
    )


def test_a_worse_model_is_worse_in_every_subcommand(boxeval, inputs):
    gt, old, new = inputs
    change = boxeval.report("compare", *inputs)["comparisons"][0]["metrics"]["mAP"]
    assert change["delta"] == pytest.approx(0.5 - 0.6)
    assert change["low"] < change["delta"] < change["high"] < 0
    assert change["verdict"] == "worse"
    boxeval("check", gt, new, "--baseline-predictions", old, "--significant", "--max-drop", 0.005, status=1)
    assert boxeval.report("rank", *inputs)["runs"][1]["tied_with_best"] is False


@pytest.mark.parametrize("protocol", ["coco", "crowdhuman"])
def test_each_interval_contains_its_value(boxeval, inputs, protocol):
    report = boxeval.report("eval", inputs[0], inputs[2], "--intervals", "--protocol", protocol)
    for name in ("mAP", "precision", "f1"):
        interval = report["intervals"]["metrics"][name]
        assert interval["low"] < report["metrics"][name] < interval["high"], name


def test_one_object_makes_no_change_significant(boxeval, write):
    """The new model loses a tenth of a common class, and finds the only object of another. The 37% of the
    resamples without that object show a drop, which is no bias."""
    objects = [make_box(0, image=image) for image in range(1, 101)] + [make_box(50, category=2)]
    gt = write("gt.json", make_ground_truth(*objects, names=("common", "rare"), images=100))
    detections = [row | {"score": 0.9} for row in objects]
    models = write("old.json", detections[:-1]), write("new.json", detections[10:])
    change = boxeval.report("compare", gt, *models)["comparisons"][0]["metrics"]["mAP"]
    assert change["low"] < 0 < change["delta"]
    assert change["verdict"] == "within noise"


def test_classes_with_one_object_have_the_interval_of_a_mean(boxeval, write):
    """Recall changes by 1 in half of the classes and by -1 in the others, so its standard error is
    1 / sqrt(CLASS_COUNT). The plain resamples have 76% of that."""
    objects = [make_box(0, image=number, category=number) for number in range(1, CLASS_COUNT + 1)]
    names = [f"class {number}" for number in range(CLASS_COUNT)]
    gt = write("gt.json", make_ground_truth(*objects, names=names, images=CLASS_COUNT))
    models = [write(f"{first}.json", [row | {"score": 0.9} for row in objects[first::2]]) for first in (0, 1)]
    change = boxeval.report("compare", gt, *models)["comparisons"][0]["metrics"]["recall"]
    assert change["high"] - change["low"] == pytest.approx(2 * 1.96 / CLASS_COUNT**0.5, rel=0.1)


def test_classes_without_a_change_can_be_biased(boxeval, write):
    """The old model finds one of each class's four objects, so it has no precision in a resample without
    that one. The new model finds all, with a precision of 0.5 in five of the 50 classes."""
    objects = [make_box(0, image=number + 1, category=number // 4 + 1) for number in range(200)]
    gt = write("gt.json", make_ground_truth(*objects, names=[f"c{i}" for i in range(50)], images=200))
    detections = [row | {"score": 0.9} for row in objects]
    false_positives = [row | {"bbox": [500, 0, 10, 10]} for row in detections[:20]]
    models = write("old.json", detections[::4]), write("new.json", detections + false_positives)
    change = boxeval.report("compare", gt, *models, "--conf", 0.5)["comparisons"][0]["metrics"]["precision"]
    assert change["delta"] == pytest.approx(-5 * 0.5 / 50)
    assert change["low"] < change["delta"] < change["high"]
    assert change["verdict"] != "better"


def test_failed_videos_of_rare_classes_are_not_noise(boxeval, write):
    """Each image is a video with 40 classes of one object. The candidate finds nothing in three of ten."""
    objects = [make_box(0, image=number // 40 + 1, category=number + 1) for number in range(400)]
    ground_truth = make_ground_truth(*objects, names=[f"c{i}" for i in range(400)], images=10)
    for image in ground_truth["images"]:
        image["video_id"] = image["id"]
    detections = [row | {"score": 0.9} for row in objects]
    paths = write("gt.json", ground_truth), write("new.json", detections[120:])
    options = ("--baseline-predictions", write("old.json", detections), "--significant", "--max-drop", 0.01)
    (result,) = boxeval.report("check", *paths, *options, status=1)["results"]
    assert "equivalent to 120 lost objects" in result["reason"]
