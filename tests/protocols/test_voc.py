"""Pascal VOC, against hand-computed values."""

import numpy as np
import pytest

from support.tiny import make_box, make_ground_truth


@pytest.fixture
def evaluate_voc(boxeval, pair):
    def evaluate_first_class(objects, results, protocol="voc"):
        files = pair(make_ground_truth(*objects), results)
        return boxeval.report("eval", *files, "--protocol", protocol, "--conf", "0")["classes"][0]

    return evaluate_first_class


def test_all_point_and_11_point_ap(evaluate_voc):
    # TP, FP, FP, TP, TP: precision is 1 up to recall 0.25, then at most 3/5 up to recall 0.75.
    objects = [make_box(x) for x in (0, 100, 200, 300)]
    results = [make_box(x, score=1 - rank / 10) for rank, x in enumerate((0, 500, 600, 100, 200))]
    assert evaluate_voc(objects, results)["mAP"] == pytest.approx(0.25 * 1 + 0.5 * 3 / 5, abs=1e-15)
    assert evaluate_voc(objects, results, "voc07")["mAP"] == pytest.approx(
        (3 * 1 + 5 * 3 / 5) / 11, abs=1e-15
    )


@pytest.mark.parametrize(
    ("protocol", "recall_points"), [("voc07", np.arange(0.0, 1.1, 0.1)), ("voc07@exact", np.arange(11) / 10)]
)
@pytest.mark.parametrize("tp_count", range(1, 11))
def test_recall_points(evaluate_voc, protocol, recall_points, tp_count):
    # Precision is 1 at each point that is reached. voc_ap's arange is just above 0.3, 0.6 and 0.7.
    objects = [make_box(50 * i) for i in range(10)]
    predictions = [entry | {"score": 0.9} for entry in objects[:tp_count]]
    assert evaluate_voc(objects, predictions, protocol)["mAP"] == np.sum(recall_points <= tp_count / 10) / 11


def test_boxes_include_their_last_pixel(evaluate_voc):
    # 5 x 10 of 10 x 10 pixels is an IoU of exactly 0.5; without the extra pixel it would be 4/9.
    assert evaluate_voc([make_box(0, 0, 9, 9)], [make_box(0, 0, 4, 9, score=0.9)])["tp"] == 1
    assert evaluate_voc([make_box(0, 0, 9, 9)], [make_box(0, 0, 3.9, 9, score=0.9)])["tp"] == 0


def test_a_prediction_does_not_fall_back_to_the_second_best_object(evaluate_voc):
    row = evaluate_voc([make_box(0), make_box(2)], [make_box(0, score=0.9), make_box(0.5, score=0.8)])
    assert (row["tp"], row["fp"], row["fn"]) == (1, 1, 1)


def test_the_first_object_wins_a_tie(evaluate_voc):
    # The first prediction overlaps both equally. If it matched the second object, the next would be an FP.
    assert (
        evaluate_voc([make_box(0), make_box(2)], [make_box(1, score=0.9), make_box(2, score=0.8)])["tp"] == 2
    )


def test_a_difficult_object_matches_any_number_of_predictions_and_is_not_counted(evaluate_voc):
    row = evaluate_voc(
        [make_box(0, difficult=1), make_box(100)],
        [make_box(0, score=0.9), make_box(0, score=0.8), make_box(100, score=0.7)],
    )
    assert (row["objects"], row["tp"], row["fp"], row["mAP"]) == (1, 1, 0, 1)


def test_max_dets_is_unlimited(evaluate_voc):
    assert (
        evaluate_voc([make_box(0)], [make_box(500, score=0.9)] * 199 + [make_box(0, score=0.1)])["mAP"]
        == 1 / 200
    )
