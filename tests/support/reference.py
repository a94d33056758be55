"""The pycocotools call sequence, for pycocotools and for its drop-in replacement."""

import contextlib
import copy
import io

from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

METRIC_NAMES = [
    "mAP",
    "mAP50",
    "mAP75",
    "mAP_small",
    "mAP_medium",
    "mAP_large",
    "AR1",
    "AR10",
    "AR",
    "AR_small",
    "AR_medium",
    "AR_large",
]


def make_coco_index(document, coco_class=COCO):
    with contextlib.redirect_stdout(io.StringIO()):
        dataset = coco_class()
        dataset.dataset = copy.deepcopy(document)
        dataset.createIndex()
    return dataset


def run_cocoeval(evaluation, **params):
    """Runs a COCOeval and returns it with the twelve summary lines that it printed."""
    vars(evaluation.params).update(params)
    with contextlib.redirect_stdout(io.StringIO()):
        evaluation.evaluate()
        evaluation.accumulate()
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        evaluation.summarize()
    return evaluation, printed.getvalue()


def run_reference(ground_truth, results, **params):
    dataset = make_coco_index(ground_truth)
    with contextlib.redirect_stdout(io.StringIO()):
        loaded = dataset.loadRes(copy.deepcopy(results))
    return run_cocoeval(COCOeval(dataset, loaded, "bbox"), **params)


def assert_equals_pycocotools(metrics, ground_truth, results, **params):
    expected = run_reference(ground_truth, results, **params)[0].stats
    assert [metrics[name] for name in METRIC_NAMES] == [None if x == -1 else x for x in expected]
