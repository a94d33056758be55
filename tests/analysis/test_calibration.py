import csv

import pytest
from sklearn.calibration import calibration_curve

from support.edge_cases import make_untied_case
from support.tiny import make_box, make_ground_truth


def test_hand_computed_example(boxeval, pair):
    ground_truth = make_ground_truth(make_box(0), make_box(100), make_box(200, w=100, h=100, iscrowd=1))
    predictions = [
        make_box(0, score=1),
        make_box(500, score=0.9),
        make_box(100, score=0.3),
        make_box(600, score=0),
        make_box(210, score=0.5),
    ]
    calibration = boxeval.report("errors", *pair(ground_truth, predictions))["calibration"]
    assert [entry["predictions"] for entry in calibration["bins"]] == [1, 0, 0, 1, 0, 0, 0, 0, 0, 2]
    assert calibration["ece"] == pytest.approx((0 + (1 - 0.3) + 2 * (0.95 - 0.5)) / 4)
    assert calibration["mce"] == pytest.approx(0.7)
    assert calibration["lowest_score"] == 0
    assert calibration["bins"][1] == {
        "low": 0.1,
        "high": 0.2,
        "predictions": 0,
        "mean_score": None,
        "precision": None,
    }


def test_bins_equal_scikit_learn(boxeval, pair):
    files = (*pair(*make_untied_case(1)), "--min-score", 0.05)
    rows = csv.DictReader(boxeval("errors", *files, "--csv", "-").stdout.splitlines())
    rows = [row for row in rows if row["kind"] == "prediction"]
    scores = [float(row["score"]) for row in rows]
    precisions, means = calibration_curve([row["verdict"] == "correct" for row in rows], scores, n_bins=10)
    calibration = boxeval.report("errors", *files)["calibration"]
    bins = [entry for entry in calibration["bins"] if entry["predictions"]]
    assert [entry["precision"] for entry in bins] == pytest.approx(precisions)
    assert [entry["mean_score"] for entry in bins] == pytest.approx(means)
    assert calibration["lowest_score"] == min(scores) >= 0.05


@pytest.mark.parametrize("scores", [[], [87, 0.5], [0.9, -1.5]])
def test_undefined_unless_scores_are_probabilities(boxeval, pair, scores):
    files = pair(make_ground_truth(make_box(0)), [make_box(0, score=score) for score in scores])
    calibration = boxeval.report("errors", *files)["calibration"]
    assert calibration["ece"] is calibration["mce"] is None
    assert "Calibration: n/a" in boxeval("errors", *files, "--plots", "out", "--plot-format", "svg").stdout
