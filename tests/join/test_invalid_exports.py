"""The notes that fail `check` by default: they are raised for broken exports, and not for weak models."""

import random

import pytest

from join import cases
from join.cases import (
    HEIGHT,
    PERFECT_MAP,
    WIDTH,
    get_note_counts,
    make_dataset,
    make_perfect_predictions,
    make_prediction,
    map_field,
    simulate_detector,
)

GROUND_TRUTH = make_dataset(images=range(1, 21))
RESULTS = simulate_detector(GROUND_TRUTH, random.Random(1))


def resize_boxes(results, scale_x, scale_y, pad_y=0):
    return map_field(
        results, "bbox", lambda b: [b[0] * scale_x, b[1] * scale_y + pad_y, b[2] * scale_x, b[3] * scale_y]
    )


BROKEN_RESULTS = {
    "stretched to 640": resize_boxes(RESULTS, 1, 640 / HEIGHT),
    "stretched to 608": resize_boxes(RESULTS, 608 / WIDTH, 608 / HEIGHT),
    "letterboxed to 640": resize_boxes(RESULTS, 1, 1, 80),
    "letterboxed to 416, with the least padding": resize_boxes(RESULTS, 0.65, 0.65, 4),
    "scaled to 768": resize_boxes(RESULTS, 1.2, 1.2),
    "scaled to an unusual size": resize_boxes(RESULTS, 0.1, 0.1),
    "moved off the image": resize_boxes(RESULTS, 1, 1, 2000),
}


@pytest.mark.parametrize("options", [(), ("--pred-layout", "xywh"), ("--class-agnostic",)])
@pytest.mark.parametrize("case", BROKEN_RESULTS)
def test_boxes_in_other_coordinates_raise_no_overlap(run, case, options):
    assert "no-overlap" in get_note_counts(run.report(GROUND_TRUTH, BROKEN_RESULTS[case], *options))


@pytest.mark.parametrize("seed", range(20))
def test_weak_models_do_not_raise_no_overlap(run, seed):
    rng = random.Random(seed)
    ground_truth = make_dataset(
        range(1, rng.choice([8, 20, 60])), range(1, rng.choice([2, 4, 20])), rng.choice([3, 20]), seed
    )
    results = simulate_detector(
        ground_truth, rng, noise=rng.choice([0.1, 0.2, 0.3]), confusion=rng.choice([0, 0.5])
    )
    for retained in (results, results[::3]):
        assert "no-overlap" not in get_note_counts(run.report(ground_truth, retained))


def test_a_model_of_one_class_among_many_does_not_raise_no_overlap(run):
    ground_truth = make_dataset(range(1, 201), range(1, 41))
    rng = random.Random(1)
    results = [r for r in make_perfect_predictions(ground_truth) if r["category_id"] == 1]
    results += [
        make_prediction(i, 1, cases.make_random_box(rng), 0.001) for i in range(1, 201) for _ in range(10)
    ]
    assert "no-overlap" not in get_note_counts(run.report(ground_truth, results))


COPIES = map_field(make_perfect_predictions(GROUND_TRUTH), "score", lambda score: 1)


def test_labels_among_a_models_predictions_fail_the_gate(boxeval, pair):
    paths = pair(GROUND_TRUTH, COPIES + RESULTS)
    assert get_note_counts(boxeval.report("eval", *paths))["labels-copied"] == len(COPIES)
    assert "labels-copied" in boxeval("check", *paths, "--min", "mAP=0.5", status=1).stdout


@pytest.mark.parametrize(
    "results",
    [
        COPIES,
        COPIES[:60] + make_perfect_predictions(GROUND_TRUTH)[60:],
        COPIES + [make_prediction(i, 1, [0, 0, 9, 9], 0.1) for i in range(1, 7)],
    ],
)
def test_a_perfect_detector_does_not_copy_the_labels(run, results):
    report = run.report(GROUND_TRUTH, results)
    assert report["metrics"]["mAP"] == PERFECT_MAP
    assert "labels-copied" not in get_note_counts(report)


def test_saturated_scores_are_not_copied_labels(run):
    assert "labels-copied" not in get_note_counts(
        run.report(GROUND_TRUTH, map_field(RESULTS, "score", lambda s: min(1, 3 * s)))
    )


@pytest.mark.parametrize(("shift", "has_note"), [(0, False), (300, True)])
def test_rotated_boxes_are_not_compared_by_their_unrotated_bbox(boxeval, pair, shift, has_note):
    records = [{"image_id": i, "category_id": 1, "obb": [100, 100, 120, 15, 1 + i / 100]} for i in range(60)]
    ground_truth = {
        "images": [{"id": i, "width": 600, "height": 600} for i in range(60)],
        "annotations": [{**record, "bbox": [40, 92.5, 120, 15]} for record in records],
        "categories": [{"id": 1, "name": "ship"}],
    }
    results = [{**record, "obb": [100 + shift, *record["obb"][1:]], "score": 0.9} for record in records]
    assert ("no-overlap" in get_note_counts(boxeval.report("eval", *pair(ground_truth, results)))) == has_note
