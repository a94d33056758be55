"""COCOeval's per-image state, as training code reads, gathers and assigns it, against pycocotools."""

import itertools
import json
import pickle

import numpy as np
import pytest

from support.cocoeval_cases import (
    IOU_TYPES,
    SIGMAS,
    assert_same_cells,
    assert_same_metrics,
    evaluate_by_cell,
    evaluate_whole_batch,
    make_shape_case,
    run_batch_protocol,
    score_case,
    score_reference,
)
from support.edge_cases import make_case
from support.reference import run_cocoeval

pytestmark = [pytest.mark.no_sanitizer, pytest.mark.filterwarnings("ignore")]


@pytest.mark.parametrize("iou_type", IOU_TYPES)
@pytest.mark.parametrize("evaluate_batch", [evaluate_whole_batch, evaluate_by_cell])
def test_batch_protocol(coco, install, iou_type, evaluate_batch):
    install()
    case = make_shape_case(iou_type)
    actual, expected = (
        run_batch_protocol(coco, *case, iou_type, evaluate_batch),
        score_reference(*case, iou_type),
    )
    assert 0.1 < expected.stats[0] < 0.9
    assert_same_metrics(actual, expected)
    assert [cell and cell["dtScores"] for cell in actual.evalImgs] == [
        cell and cell["dtScores"] for cell in expected.evalImgs
    ]


@pytest.mark.parametrize("iou_type", IOU_TYPES)
@pytest.mark.parametrize("is_installed", [False, True])
def test_files_lists_and_per_image_state(coco, install, write, iou_type, is_installed):
    if is_installed:
        install()
    ground_truth, results = make_shape_case(iou_type)
    expected = score_reference(ground_truth, results, iou_type)
    dataset = coco.COCO(write("gt.json", json.dumps(ground_truth)))
    for source in (write("results.json", results), results):
        actual = coco.COCOeval(dataset, dataset.loadRes(source), iou_type)
        assert_same_metrics(run_cocoeval(actual, kpt_oks_sigmas=SIGMAS)[0], expected)
        assert_same_cells(actual.evalImgs, expected.evalImgs)
        assert actual.ious.keys() == expected.ious.keys()
        for key, ious in expected.ious.items():
            assert np.shape(actual.ious[key]) == np.shape(ious)
            assert np.allclose(actual.ious[key], ious, rtol=0, atol=1e-14)
        assert actual.result.metrics["mAP"] == expected.stats[0]
    assert_same_cells(evaluate_by_cell(actual), expected.evalImgs)


@pytest.mark.parametrize(
    "params",
    [
        {},
        {"useCats": 0, "catIds": [3, 1, 2]},
        {"iouThrs": np.linspace(0.95, 0.05, 19), "maxDets": [2, 100, 100]},
    ],
)
def test_edge_cases(coco, install, params):
    install()
    for seed in range(5):
        case = make_case(seed)
        actual, expected = score_case(coco, *case, **params), score_reference(*case, **params)
        assert_same_metrics(actual, expected)
        assert_same_cells(actual.evalImgs, expected.evalImgs)
        actual.evalImgs = expected.evalImgs
        actual.accumulate()
        actual.summarize()
        assert_same_metrics(actual, expected)


def test_assigned_eval_is_summarized(coco):
    expected = score_reference(*make_shape_case("bbox"))
    actual = coco.COCOeval(iouType="bbox")
    actual.eval = expected.eval
    actual.summarize()
    assert actual.stats.tolist() == expected.stats.tolist()


def test_inconsistent_cells_are_rejected(package, coco):
    evaluation = score_case(coco, *make_shape_case("bbox"))
    for cell in filter(None, evaluation.evalImgs):
        cell["dtMatches"][:] = 1
    with pytest.raises(package.InputError, match="more true positives"):
        evaluation.accumulate()
    del evaluation.evalImgs[0]
    with pytest.raises(package.UsageError, match="no multiple"):
        evaluation.accumulate()


def test_reordered_categories_of_opaque_cells_raise(package, coco, install):
    install()
    evaluation = score_case(coco, *make_shape_case("bbox"))
    cells = np.asarray(evaluation.evalImgs).reshape(len(evaluation.params.catIds), -1)
    evaluation.evalImgs = list(cells[::-1].ravel())
    with pytest.raises(package.UsageError, match="moved to another category"):
        evaluation.accumulate()


@pytest.mark.parametrize("moved_axis", ["area ranges", "images of one area range"])
def test_moved_opaque_cells_keep_their_content(coco, install, moved_axis):
    install()
    case = make_shape_case("bbox")
    evaluations = score_case(coco, *case), score_reference(*case)
    original_scores = evaluations[1].eval["scores"]
    for evaluation in evaluations:
        cells = np.asarray(evaluation.evalImgs).reshape(4, 4, -1)
        if moved_axis == "area ranges":
            cells = cells[:, ::-1]
        else:
            cells[:, 2, 0] = cells[:, 2, 1]
        evaluation.evalImgs = list(pickle.loads(pickle.dumps(cells)).ravel())
        evaluation.accumulate()
        evaluation.summarize()
    assert not np.array_equal(evaluations[1].eval["scores"], original_scores)
    assert_same_metrics(*evaluations)


def test_swapped_categories_raise_even_if_every_image_has_both(package, coco, install):
    install()
    ground_truth, results = make_shape_case("bbox")
    for image_id, category_id in itertools.product(range(1, 8), (1, 2)):
        results.append(results[0] | {"image_id": image_id, "category_id": category_id})
    evaluation = score_case(coco, ground_truth, results)
    evaluation.evalImgs = list(np.asarray(evaluation.evalImgs).reshape(4, -1)[[1, 0, 2, 3]].ravel())
    with pytest.raises(package.UsageError, match="moved to another category"):
        evaluation.accumulate()
