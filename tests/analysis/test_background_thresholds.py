"""`thresholds` on ground truth without objects, and its macro precision."""

import math
import random

import pytest

from support.tiny import make_box, make_ground_truth

IMAGE_COUNT = 4


@pytest.fixture
def write_background_set(pair):
    """Takes (image id, category id, score) for each prediction."""

    def write_files(*rows):
        ground_truth = make_ground_truth(names="ab", images=IMAGE_COUNT)
        return pair(
            ground_truth,
            [make_box(0, image=image, category=category, score=score) for image, category, score in rows],
        )

    return write_files


def test_false_positives_are_counted_at_a_given_confidence(boxeval, write_background_set):
    files = write_background_set((1, 1, 0.9), (1, 1, 0.6), (2, 2, 0.5), (3, 1, 0.1))
    metrics = boxeval.report("thresholds", *files, "--conf", 0.25)["metrics"]
    assert (metrics["fp"], metrics["fppi"], metrics["recall"]) == (3, 3 / 4, None)
    # Two of the 4 images x 2 classes are flagged.
    assert (metrics["image_fp"], metrics["image_tn"], metrics["image_fpr"]) == (2, 6, 2 / 8)
    assert "0.750" in boxeval("thresholds", *files, "--conf", 0.25).stdout


def test_no_predictions_give_no_false_positives(boxeval, write_background_set):
    for option in (["--conf", 0.25], ["--target", "fppi=0.1"]):
        metrics = boxeval.report("thresholds", *write_background_set(), *option)["metrics"]
        assert (metrics["fp"], metrics["fppi"]) == (0, 0)


@pytest.mark.parametrize("seed", range(10))
def test_a_limit_selects_the_lowest_score_that_satisfies_it(boxeval, write_background_set, seed):
    rng = random.Random(seed)
    rows = [(rng.randint(1, IMAGE_COUNT), rng.randint(1, 2), rng.randint(1, 9) / 10) for _ in range(12)]
    files, limit = write_background_set(*rows), seed / 10
    scores = [score for *_, score in rows]
    rates = {
        "fppi": lambda retained: len(retained) / IMAGE_COUNT,
        "image-fpr": lambda retained: len({row[:2] for row in retained}) / (2 * IMAGE_COUNT),
    }
    for name, compute_rate in rates.items():
        allowed = [
            score for score in scores if compute_rate([row for row in rows if row[2] >= score]) <= limit
        ]
        metrics = boxeval.report("thresholds", *files, "--target", f"{name}={limit}")["metrics"]
        assert metrics["confidence"] == min(allowed, default=math.nextafter(max(scores), math.inf))
        assert metrics["reached"]


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--beta 2",
        "--cost fp=1,fn=5",
        "--target precision=0.9",
        "--target recall=0.9",
        "--conf 0.5 --plots out",
    ],
)
def test_an_objective_that_needs_objects_is_an_error(boxeval, write_background_set, options):
    assert "no objects" in boxeval.get_error(
        "thresholds", *write_background_set((1, 1, 0.9)), *options.split()
    )


def test_saved_thresholds_apply(boxeval, pair, write_background_set):
    boxeval(
        "thresholds",
        *pair(make_ground_truth(make_box(0), names="ab"), [make_box(0, score=0.7)]),
        "--json",
        "saved.json",
    )
    files = write_background_set((1, 1, 0.9), (2, 1, 0.6))
    assert boxeval.report("thresholds", *files, "--apply", "saved.json")["metrics"]["fp"] == 1


def test_eval_still_rejects_the_set(boxeval, write_background_set):
    assert "no objects" in boxeval.get_error("eval", *write_background_set((1, 1, 0.9)))


def test_a_class_without_predictions_has_precision_0_in_means_and_intervals(boxeval, pair):
    objects = [
        make_box(50 * category, image=i, category=category) for i in range(1, 13) for category in (1, 2)
    ]
    ground_truth = make_ground_truth(*objects, names="ab", images=12)
    files = pair(ground_truth, [entry | {"score": 0.9} for entry in objects if entry["category_id"] == 1])
    macro = boxeval.report("thresholds", *files, "--conf", 0.5)["macro"]
    assert macro["precision"] == macro["image_precision"] == (1 + 0) / 2
    intervals = boxeval.report("eval", *files, "--intervals")["intervals"]
    assert intervals["metrics"]["precision"] == {"low": 0.5, "high": 0.5}
    assert intervals["classes"][1]["precision"] == {"low": None, "high": None}
