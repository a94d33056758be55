"""The operating point, against hand-computed values."""

import random
from fractions import Fraction

import pytest
from sklearn.metrics import precision_score

from support.edge_cases import make_case
from support.tiny import make_box, make_ground_truth

GROUND_TRUTH = make_ground_truth(
    make_box(0), make_box(100), make_box(200), make_box(0, category=2), names=["a", "b", "c"]
)
RESULTS = [
    make_box(0, score=0.9),
    make_box(100, score=0.6),
    make_box(500, score=0.4),
    make_box(600, score=0.3),
    make_box(200, score=0.1),
    make_box(0, category=2, score=0.7),
    make_box(500, category=2, score=0.8),
    make_box(0, category=3, score=0.95),
]


def get_counts(report):
    return [(row["tp"], row["fp"], row["fn"]) for row in report["classes"]]


def test_best_class_mean_f1(boxeval, pair):
    # Above 0.4 and up to 0.6, class a has F1 4/5 and class b 2/3. Class c has no objects and is excluded.
    report = boxeval.report("eval", *pair(GROUND_TRUTH, RESULTS))
    assert report["metrics"]["confidence"] == 0.401
    assert get_counts(report) == [(2, 0, 1), (1, 1, 0), (0, 1, 0)]
    means = [report["metrics"][name] for name in ("precision", "recall", "f1")]
    assert means == pytest.approx([(1 + 1 / 2) / 2, (2 / 3 + 1) / 2, (4 / 5 + 2 / 3) / 2])
    assert (report["classes"][2]["mAP"], report["classes"][2]["recall"]) == (None, None)


def test_conf_is_inclusive_and_does_not_change_map(boxeval, pair):
    files = pair(GROUND_TRUTH, RESULTS)
    report = boxeval.report("eval", *files, "--conf", "0.9")
    assert get_counts(report) == [(1, 0, 2), (0, 0, 1), (0, 1, 0)]
    assert report["classes"][1]["precision"] is None
    assert report["metrics"]["mAP"] == boxeval.report("eval", *files)["metrics"]["mAP"]


@pytest.mark.parametrize("rescale", [lambda score: 100 * score, lambda score: 10 * score - 20])
def test_scores_outside_0_to_1_find_the_same_point(boxeval, pair, rescale):
    results = [entry | {"score": rescale(entry["score"])} for entry in RESULTS]
    assert get_counts(boxeval.report("eval", *pair(GROUND_TRUTH, results))) == [
        (2, 0, 1),
        (1, 1, 0),
        (0, 1, 0),
    ]


def test_no_predictions_have_no_operating_point(boxeval, pair):
    metrics = boxeval.report("eval", *pair(GROUND_TRUTH, []))["metrics"]
    assert [metrics[name] for name in ("mAP", "confidence", "precision", "recall", "f1")] == [
        0,
        None,
        0,
        0,
        0,
    ]


@pytest.mark.parametrize("seed", range(15))
def test_discarding_under_the_confidence_gives_the_same_counts(boxeval, pair, seed):
    files = pair(*make_case(seed, images=10))
    report = boxeval.report("eval", *files)
    filtered_report = boxeval.report(
        "eval", *files, "--min-score", report["metrics"]["confidence"], "--conf", "0"
    )
    assert get_counts(filtered_report) == get_counts(report)


@pytest.mark.parametrize(("min_score", "confidence"), [(0.25, 0.25), (0.2509, 0.25), (0.0004, 0), (1, 1)])
def test_retaining_all_predictions_reports_the_lowest_score(boxeval, pair, min_score, confidence):
    files = pair(
        make_ground_truth(make_box(0), make_box(100)), [make_box(0, score=1), make_box(100, score=min_score)]
    )
    metrics = boxeval.report("eval", *files)["metrics"]
    assert (metrics["confidence"], metrics["recall"]) == (confidence, 1)


def test_a_baseline_that_retains_all_predictions_detects_lower_scores(boxeval, write):
    gt = write("gt.json", make_ground_truth(make_box(0)))
    boxeval("eval", gt, write("old.json", [make_box(0, score=0.9)]), "--json", "baseline.json")
    rule = "--baseline", "baseline.json", "--max-drop", "recall=0.01"
    boxeval("check", gt, write("fallen.json", [make_box(0, score=0.09)]), *rule, status=1)
    boxeval("check", gt, "old.json", *rule)


def test_macro_precision_counts_a_class_without_predictions_as_zero(boxeval, pair):
    # Three objects of class a and one of class b, all predicted as a.
    objects = make_ground_truth(*(make_box(100 * n, category=1 + n // 3) for n in range(4)), names=["a", "b"])
    report = boxeval.report("eval", *pair(objects, [make_box(100 * n, score=0.9) for n in range(4)]))
    expected = precision_score([1, 1, 1, 2], [1, 1, 1, 1], average="macro", zero_division=0)
    assert report["metrics"]["precision"] == expected == (3 / 4 + 0) / 2
    assert report["classes"][1]["precision"] is None


@pytest.mark.parametrize(
    ("tp_score", "fp_score", "confidence"),
    [
        (0.9999, 0.9991, 0.9992),
        (0.99999994, 0.99999988, 0.9999999),
        (0.0008, 0.0003, 0.0004),
        (0.50002, 0.50001, 0.50002),
        (3e-40, 2e-40, 3e-40),
        (-0.0001, -0.0007, -0.0006),
        (1e15, 1e15 - 1, 1e15),
    ],
)
def test_scores_within_one_grid_cell_are_separated(boxeval, pair, tp_score, fp_score, confidence):
    files = pair(make_ground_truth(make_box(0)), [make_box(0, score=tp_score), make_box(500, score=fp_score)])
    metrics = boxeval.report("eval", *files)["metrics"]
    assert (metrics["confidence"], metrics["f1"]) == (confidence, 1)
    displayed = boxeval("eval", *files).stdout.split("at confidence ")[1].split()[0]
    assert float(displayed) == confidence


def compute_macro_f1(predictions, object_count, threshold):
    """`predictions` contains (class, is_tp, score) for three classes of `object_count` objects."""
    total = 0
    for category in (1, 2, 3):
        retained = [
            is_tp for class_id, is_tp, score in predictions if class_id == category and score >= threshold
        ]
        total += Fraction(2 * sum(retained), len(retained) + object_count)
    return total / 3


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(
    "transform",
    [
        lambda score: score,
        lambda score: 1 - (1 - score) / 500,
        lambda score: score**20 / 10000,
        lambda score: 0.7 + score / 100,
        lambda score: 1e6 if score > 0.9 else score,
    ],
    ids=["uniform", "saturated", "near-zero", "narrow", "outliers"],
)
def test_best_f1_equals_an_exhaustive_search(boxeval, pair, seed, transform):
    rng, object_count = random.Random(seed), 12
    objects, results, predictions = [], [], []
    for category in (1, 2, 3):
        for index in range(object_count):
            objects.append(make_box(20 * index, category=category))
            for is_tp in (True, False):
                score = transform(round(rng.triangular(0, 1, 0.8 if is_tp else 0.3), 2))
                results.append(make_box(20 * index, 0 if is_tp else 500, category=category, score=score))
                predictions.append((category, is_tp, score))
    metrics = boxeval.report("eval", *pair(make_ground_truth(*objects, names="abc"), results))["metrics"]
    best_f1 = max(compute_macro_f1(predictions, object_count, score) for _, _, score in predictions)
    assert metrics["f1"] == pytest.approx(best_f1, abs=0.001)
    assert metrics["f1"] == pytest.approx(compute_macro_f1(predictions, object_count, metrics["confidence"]))
