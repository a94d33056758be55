"""Callers that edit, copy, subclass or patch COCO and COCOeval, against pycocotools."""

import copy
import json
import pickle
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from pycocotools import mask as reference_mask
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from support.cocoeval_cases import (
    IMAGE_SIZE,
    IOU_TYPES,
    SIGMAS,
    assert_same_cells,
    assert_same_metrics,
    make_evaluation,
    make_shape_case,
    score_reference,
)
from support.reference import run_cocoeval

pytestmark = [pytest.mark.no_sanitizer, pytest.mark.filterwarnings("ignore")]


@pytest.fixture(params=["memory", "files"])
def make_evaluations(request, coco, install, tmp_path):
    """Returns a function that builds boxeval's COCOeval and pycocotools', on separate copies of a case."""

    def make_pair(case, iou_type, dataset_mixin=object):
        paths = [tmp_path / "ground_truth.json", tmp_path / "results.json"]
        for path, document in zip(paths, case, strict=True):
            path.write_text(json.dumps(document))
        evaluations = []
        for base, evaluation_class in ((coco.COCO, coco.COCOeval), (COCO, COCOeval)):
            dataset_class = base if dataset_mixin is object else type("Dataset", (dataset_mixin, base), {})
            if request.param == "memory":
                evaluation = make_evaluation(dataset_class, evaluation_class, *case, iou_type)
            else:
                dataset = dataset_class(str(paths[0]))
                evaluation = evaluation_class(dataset, dataset.loadRes(str(paths[1])), iou_type)
                evaluation.params.kpt_oks_sigmas = SIGMAS
            evaluations.append(evaluation)
        return evaluations

    install()
    return make_pair


def assert_same_runs(evaluations):
    assert_same_metrics(*(run_cocoeval(evaluation)[0] for evaluation in evaluations))


def assert_same_state(actual, expected):
    """Of two evaluations after `evaluate`."""
    assert_same_cells(actual.evalImgs, expected.evalImgs)
    assert list(actual.ious) == list(expected.ious)
    for key, overlaps in expected.ious.items():
        np.testing.assert_allclose(actual.ious[key], overlaps, rtol=0, atol=1e-12, strict=True)
    for evaluation in (actual, expected):
        evaluation.accumulate()
        evaluation.summarize()
    assert_same_metrics(actual, expected)


@pytest.mark.parametrize("shape_type", ["segm", "keypoints"])
def test_first_result_without_box_selects_boxes_and_areas(make_evaluations, shape_type):
    ground_truth, results = make_shape_case(shape_type)
    for result in results[1::2]:
        result["bbox"] = [1, 1, 20, 20]
    assert_same_runs(make_evaluations((ground_truth, results), "bbox"))


@pytest.mark.parametrize("iou_type", IOU_TYPES)
def test_copies_after_evaluate(make_evaluations, iou_type):
    actual, expected = make_evaluations(make_shape_case(iou_type), iou_type)
    actual.evaluate()
    expected.evaluate()
    copies = [pickle.loads(pickle.dumps(actual)), copy.deepcopy(actual)]
    for copied in copies:
        copied.accumulate()
        copied.summarize()
        stats = copied.stats.tolist()
        assert_same_state(copied, expected)
        assert stats == expected.stats.tolist()


@pytest.mark.parametrize("is_parsed", [False, True])
@pytest.mark.parametrize("iou_type", IOU_TYPES)
def test_edits_after_evaluate_keep_per_image_state(make_evaluations, iou_type, is_parsed):
    evaluations = make_evaluations(make_shape_case(iou_type), iou_type)
    for evaluation in evaluations:
        if is_parsed:
            evaluation.cocoGt.getAnnIds()
        evaluation.evaluate()
        for record in evaluation.cocoGt.anns.values():
            record["iscrowd"] = 1
        for record in evaluation.cocoDt.anns.values():
            record["score"] = 1 - record["score"]
    assert_same_state(*evaluations)


@pytest.mark.parametrize(
    "edit",
    [
        lambda ground_truth, _: ground_truth.dataset.pop("categories"),
        lambda ground_truth, _: ground_truth.dataset["categories"].pop(),
        lambda ground_truth, _: ground_truth.dataset["images"].pop(0),
        lambda ground_truth, _: ground_truth.dataset["annotations"].pop(0),
        lambda ground_truth, _: ground_truth.imgToAnns[1].clear(),
        lambda ground_truth, _: [record.update(image_id=2) for record in ground_truth.imgToAnns[1]],
        lambda ground_truth, _: ground_truth.imgToAnns[1].extend(ground_truth.imgToAnns.pop(2)),
        lambda _, results: results.dataset["annotations"].clear(),
        lambda ground_truth, _: ground_truth.anns.update({1: ground_truth.anns[1] | {"bbox": [0, 0, 1, 1]}}),
        lambda _, results: results.anns.update({1: results.anns[1] | {"score": 0.05}}),
    ],
)
def test_indexes_are_scored_instead_of_dataset(make_evaluations, edit):
    evaluations = make_evaluations(make_shape_case("bbox"), "bbox")
    for evaluation in evaluations:
        edit(evaluation.cocoGt, evaluation.cocoDt)
        evaluation.evaluate()
    assert_same_state(*evaluations)


class AnnotationIdFilter:
    def getAnnIds(self, *arguments, **keywords):
        return super().getAnnIds(*arguments, **keywords)[::2]


class AnnotationFilter:
    def loadAnns(self, ids):
        return super().loadAnns(ids)[::2]


@pytest.mark.parametrize("dataset_mixin", [AnnotationIdFilter, AnnotationFilter])
def test_overridden_dataset_queries(make_evaluations, dataset_mixin):
    assert_same_runs(make_evaluations(make_shape_case("bbox"), "bbox", dataset_mixin))


@pytest.mark.parametrize("iou_type", ["bbox", "keypoints"])
def test_patched_compute_iou(coco, make_evaluations, monkeypatch, iou_type):
    def scale_overlaps(method):
        return lambda *arguments: np.array(method(*arguments)) * 0.8

    for evaluation_class in (coco.COCOeval, COCOeval):
        monkeypatch.setattr(evaluation_class, "computeIoU", scale_overlaps(evaluation_class.computeIoU))
    assert_same_runs(make_evaluations(make_shape_case(iou_type), iou_type))


@pytest.mark.parametrize("iou_type", ["bbox", "segm"])
@pytest.mark.parametrize("target", ["iou", "maskUtils"])
def test_patched_mask_iou(make_evaluations, monkeypatch, iou_type, target):
    def scale_overlaps(function):
        return lambda *arguments: np.array(function(*arguments)) * 0.8

    # pycocotools' own module is no longer in sys.modules.
    for namespace in (vars(sys.modules["pycocotools.cocoeval"]), COCOeval.evaluate.__globals__):
        scaled = scale_overlaps(namespace["maskUtils"].iou)
        if target == "iou":
            monkeypatch.setattr(namespace["maskUtils"], "iou", scaled)
        else:
            monkeypatch.setitem(namespace, "maskUtils", SimpleNamespace(iou=scaled))
    assert_same_runs(make_evaluations(make_shape_case(iou_type), iou_type))


class RectangleMasks:
    def annToRLE(self, record):
        return reference_mask.frPyObjects(np.array([record["bbox"]], float), IMAGE_SIZE, IMAGE_SIZE)[0]


def test_overridden_mask_conversion(package, make_evaluations):
    evaluations = make_evaluations(make_shape_case("segm"), "segm", RectangleMasks)
    for evaluation in evaluations:  # pycocotools' loadRes returns the base class
        evaluation.cocoDt.annToRLE = RectangleMasks().annToRLE
    assert_same_runs(evaluations)
    evaluations[0].params.iouType = "boundary"
    with pytest.raises(package.UnsupportedError, match="a patched annToRLE is not available"):
        evaluations[0].evaluate()


@pytest.mark.parametrize("rows", [slice(0, None, 2), slice(1, None, 2), slice(-1, None)])
@pytest.mark.parametrize("side", ["objects", "results"])
def test_text_category_ids_do_not_match_integers(make_evaluations, side, rows):
    ground_truth, results = make_shape_case("bbox")
    for record in (results if side == "results" else ground_truth["annotations"])[rows]:
        record["category_id"] = str(record["category_id"])
    assert_same_runs(make_evaluations((ground_truth, results), "bbox"))


@pytest.mark.parametrize("section", ["annotations", "images"])
def test_text_image_ids_do_not_match_integers(make_evaluations, section):
    ground_truth, results = make_shape_case("bbox")
    if section == "annotations":
        ground_truth["annotations"][0]["image_id"] = "1"
    else:
        for record in ground_truth["images"] + results:
            record.update({key: str(record[key]) for key in record.keys() & {"id", "image_id"}})
    assert_same_runs(make_evaluations((ground_truth, results), "bbox"))


def test_long_doubles(package):
    ground_truth, results = make_shape_case("bbox")
    expected = package.evaluate(ground_truth, results).to_dict()
    for record in ground_truth["annotations"]:
        record.update(area=np.longdouble(record["area"]), bbox=np.array(record["bbox"], np.longdouble))
    assert package.evaluate(ground_truth, results).to_dict() == expected


def make_flag_case(key, value):
    """The first object, which has no labeled keypoint, has `value`."""
    ground_truth, results = make_shape_case("keypoints")
    ground_truth["annotations"][0].update({"keypoints": [0] * 12, "iscrowd": 0, key: value})
    return ground_truth, results


@pytest.mark.parametrize(
    ("key", "value"), [("iscrowd", "1"), ("iscrowd", 1.0), ("num_keypoints", "3"), ("num_keypoints", False)]
)
def test_unambiguous_flags(make_evaluations, key, value):
    assert_same_runs(make_evaluations(make_flag_case(key, value), "keypoints"))


@pytest.mark.parametrize("is_lenient", [False, True])
@pytest.mark.parametrize(
    ("key", "value"), [("iscrowd", "0"), ("iscrowd", 0.5), ("num_keypoints", None), ("num_keypoints", "0")]
)
def test_ambiguous_flags_raise(package, make_evaluations, key, value, is_lenient):
    actual, _ = make_evaluations(make_flag_case(key, value), "keypoints")
    actual._is_lenient = is_lenient
    with pytest.raises(package.InputError, match=f'annotation 1 has the "{key}" {value!r}'):
        actual.evaluate()


def test_keypoints_in_many_chunks(make_evaluations, monkeypatch):
    monkeypatch.setattr("boxeval._coco_records.OKS_CHUNK_PAIRS", 7)
    ground_truth, results = make_shape_case("keypoints")
    results = [result | {"bbox": [0, 0, 50, 50]} for result in results[1::2] + results[::2]]
    evaluations = make_evaluations((ground_truth, results), "keypoints")
    for evaluation in evaluations:
        evaluation.evaluate()
    assert_same_state(*evaluations)


def test_none_is_absent(make_evaluations):
    ground_truth, results = make_shape_case("bbox")
    for record in ground_truth["annotations"]:
        record["iscrowd"] = 0
    expected = score_reference(ground_truth, results)
    for record in ground_truth["annotations"]:
        record.update(iscrowd=None, area=None)
    assert_same_metrics(run_cocoeval(make_evaluations((ground_truth, results), "bbox")[0])[0], expected)


def test_overridden_compute_iou_is_called(coco):
    def make_subclass(base):
        return type(
            "Squared", (base,), {"computeIoU": lambda *arguments: np.square(base.computeIoU(*arguments))}
        )

    case = make_shape_case("bbox")
    actual, expected = (
        run_cocoeval(make_evaluation(dataset_class, make_subclass(base), *case, "bbox"))[0]
        for dataset_class, base in ((coco.COCO, coco.COCOeval), (COCO, COCOeval))
    )
    assert expected.stats[0] < score_reference(*case).stats[0]
    assert_same_metrics(actual, expected)


def test_result_attribute_is_assignable(coco):
    evaluation = make_evaluation(coco.COCO, coco.COCOeval, *make_shape_case("bbox"), "bbox")
    evaluation.result = {"epoch": 1}
    assert run_cocoeval(evaluation)[0].result == {"epoch": 1}
