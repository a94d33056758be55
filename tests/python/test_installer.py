"""init_as_pycocotools, and the records that a COCOeval scores with and without it, against pycocotools."""

import copy
import multiprocessing

import numpy as np
import pytest
from pycocotools import mask as reference_mask
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from support.cocoeval_cases import (
    IMAGE_SIZE,
    assert_same_metrics,
    evaluate_by_cell,
    evaluate_whole_batch,
    make_evaluation,
    make_shape_case,
    run_batch_protocol,
    score_case,
    score_reference,
)
from support.reference import run_cocoeval

pytestmark = [pytest.mark.no_sanitizer, pytest.mark.filterwarnings("ignore")]


def test_installed_modules(package, coco, install):
    install()
    import pycocotools._mask
    import pycocotools.cocoeval
    from pycocotools.coco import COCO as InstalledCOCO

    assert (InstalledCOCO, pycocotools.cocoeval.COCOeval) == (coco.COCO, coco.COCOeval)
    assert pycocotools.cocoeval.maskUtils is pycocotools.mask is pycocotools._mask is package.mask
    assert not hasattr(pycocotools, "__version__")  # MMDetection takes one for a sign of mmpycocotools


def test_default_sigmas(coco):
    expected = COCOeval(iouType="keypoints").params.kpt_oks_sigmas
    assert coco.Params("keypoints").kpt_oks_sigmas.tolist() == expected.tolist()


@pytest.mark.parametrize("evaluate_batch", [evaluate_whole_batch, evaluate_by_cell])
@pytest.mark.parametrize(
    ("iou_type", "change", "equivalent", "code"),
    [
        ("bbox", {"category_id": 0}, {"category_id": 0}, "unknown-classes"),
        ("bbox", {"bbox": [np.nan, 0, 9, 9]}, {"bbox": [900, 0, 9, 9]}, "non-finite-boxes"),
        ("bbox", {"score": np.nan}, {"score": np.nan}, "nan-scores"),
        ("segm", {"segmentation": {"size": [1, 4], "counts": "04"}}, None, "invalid-shapes"),
    ],
)
def test_irregular_results_give_warnings(
    package, coco, install, evaluate_batch, iou_type, change, equivalent, code
):
    install()
    ground_truth, (first, *others) = make_shape_case(iou_type)
    expected = score_reference(ground_truth, [first | (equivalent or change), *others], iou_type)
    with pytest.warns(package.NoteWarning, match=code):
        actual = run_batch_protocol(coco, ground_truth, [first | change, *others], iou_type, evaluate_batch)
    assert actual.stats.tolist() == expected.stats.tolist()


def test_no_detection_rule_applies(coco, install, write):
    install()
    ground_truth, results = make_shape_case("bbox", image_count=30)
    corners = [r | {"bbox": [*r["bbox"][:2], *np.add(r["bbox"][:2], r["bbox"][2:])]} for r in results]
    renumbered = [r | {"category_id": [1, 2, 3, 5].index(r["category_id"])} for r in results]
    dataset = coco.COCO(write("gt.json", ground_truth))
    for variant in (corners, renumbered, results * 2):
        loaded = dataset.loadRes(write("results.json", variant))
        actual = run_cocoeval(coco.COCOeval(dataset, loaded, "bbox"))[0]
        assert_same_metrics(actual, score_reference(ground_truth, variant))


def test_own_areas_and_negative_sizes_without_the_installer(coco):
    ground_truth, results = make_shape_case("bbox")
    results[0] |= {"bbox": [5, 5, -20, 20], "score": 1}
    assert_same_metrics(score_case(coco, ground_truth, results), score_reference(ground_truth, results))
    evaluations = [
        make_evaluation(*classes, ground_truth, results, "bbox")
        for classes in ((coco.COCO, coco.COCOeval), (COCO, COCOeval))
    ]
    for evaluation in evaluations:
        for record in evaluation.cocoDt.dataset["annotations"]:
            record["area"] = 5
        run_cocoeval(evaluation)
    assert_same_metrics(*evaluations)


def test_options_become_defaults(package, coco, install):
    ground_truth, results = make_shape_case("bbox")
    install(min_score=0.5, iou=[0.5, 0.75], threads=1)
    kept = [record for record in results if record["score"] >= 0.5]
    expected = score_reference(ground_truth, kept, iouThrs=np.array([0.5, 0.75]))
    assert_same_metrics(
        run_batch_protocol(coco, ground_truth, results, "bbox", evaluate_whole_batch), expected
    )
    install(class_map="id+1")
    shifted = [record | {"category_id": record["category_id"] - 1} for record in results]
    assert_same_metrics(score_case(coco, ground_truth, shifted), score_reference(ground_truth, results))
    install(ignore_unknown=False)
    with pytest.raises(package.InputError, match=r"does not list \(0, 4\)"):
        score_case(coco, ground_truth, shifted)
    with pytest.raises(TypeError, match="no option 'typo'"):
        install(typo=1)


def test_one_image_reads_no_other(coco):
    ground_truth, results = make_shape_case("bbox")
    evaluation = make_evaluation(coco.COCO, coco.COCOeval, ground_truth, results, "bbox")
    for record in evaluation.cocoGt.dataset["annotations"]:
        if record["image_id"] != 2:
            record.clear()
    assert_same_metrics(
        run_cocoeval(evaluation, imgIds=[2])[0], score_reference(ground_truth, results, imgIds=[2])
    )


def test_spawned_worker_repeats_the_installation(coco, install):
    install(min_score=0.5)
    evaluation = make_evaluation(coco.COCO, coco.COCOeval, *make_shape_case("bbox"), "bbox")
    expression = (
        "__import__('pycocotools.cocoeval').cocoeval.COCOeval()._options, len(evaluation.cocoGt.imgs)"
    )
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(eval, (expression, {"evaluation": evaluation})) == ({"min_score": 0.5}, 7)


def test_a_loop_over_images_reads_files_once(coco, write, monkeypatch):
    ground_truth, results = make_shape_case("bbox", image_count=12)
    dataset = coco.COCO(write("gt.json", ground_truth))
    loaded = dataset.loadRes(write("results.json", results))
    for image_id in (1, 2, 3):
        actual = run_cocoeval(coco.COCOeval(dataset, loaded, "bbox"), imgIds=[image_id])[0]
        assert_same_metrics(actual, score_reference(ground_truth, results, imgIds=[image_id]))
        monkeypatch.setattr("boxeval._coco_evaluation.Run", None)


def test_boxes_are_scored_as_rectangular_masks(coco, write):
    ground_truth, results = make_shape_case("bbox")
    dataset, expected = (
        coco.COCO(write("gt.json", ground_truth)),
        score_reference(ground_truth, results, "segm"),
    )
    for source in (results, write("results.json", results)):
        assert_same_metrics(run_cocoeval(coco.COCOeval(dataset, dataset.loadRes(source)))[0], expected)


@pytest.mark.parametrize("iou_type", ["segm", "keypoints"])
def test_shapes_with_boxes_have_the_areas_of_the_boxes(coco, iou_type):
    ground_truth, results = make_shape_case(iou_type)
    boxed = [record | {"bbox": [0, 0, 40, 5 * index % 300]} for index, record in enumerate(results[::-1])]
    assert_same_metrics(
        score_case(coco, ground_truth, boxed, iou_type), score_reference(ground_truth, boxed, iou_type)
    )


def test_areas_as_arrays(coco, install):
    install()
    ground_truth, results = make_shape_case("bbox")
    for record in ground_truth["annotations"]:
        record["area"] = np.array([record["area"]])
    assert_same_metrics(score_case(coco, ground_truth, results), score_reference(ground_truth, results))


@pytest.mark.parametrize("form", ["flat", "array", "empty", "rle list", "run lengths"])
def test_forms_of_a_segmentation(coco, install, form):
    install()
    ground_truth, results = make_shape_case("segm")
    results = [record | {"bbox": [0, 0, 50, 50]} for record in results]
    converted = copy.deepcopy(ground_truth)
    for record, original in zip(converted["annotations"][::2], ground_truth["annotations"][::2], strict=True):
        polygons = original["segmentation"]
        rles = reference_mask.frPyObjects(polygons, IMAGE_SIZE, IMAGE_SIZE)
        changes = np.diff(reference_mask.decode(rles).ravel("F"), prepend=np.uint8(0))
        runs = np.diff([0, *np.flatnonzero(changes), IMAGE_SIZE**2]).tolist()
        record["segmentation"] = {
            "flat": polygons[0],
            "array": np.array(polygons),
            "empty": [],
            "rle list": rles,
            "run lengths": {"size": [IMAGE_SIZE] * 2, "counts": runs},
        }[form]
        if form == "empty":
            original["segmentation"] = [[0] * 6]
    assert_same_metrics(
        score_case(coco, converted, results, "segm"), score_reference(ground_truth, results, "segm")
    )
