"""Datasets for COCOeval, and the protocols by which training code calls it."""

import copy
import itertools
import pickle

import numpy as np
from pycocotools import mask as reference_mask
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from support.reference import make_coco_index, run_cocoeval

IOU_TYPES = ("bbox", "segm", "keypoints")
SIGMAS = np.array([0.05, 0.08, 0.1, 0.2])
IMAGE_SIZE = 160


def make_shapes(box, offsets):
    left, top, width, height = box
    points = np.column_stack([(left, top) + offsets * (width, height), np.full(len(offsets), 2)])
    polygon = [left, top, left + width, top, left + width / 2, top + height]
    return {"bbox": box.tolist(), "segmentation": [polygon], "keypoints": points.ravel().tolist()}


def make_shape_case(iou_type, image_count=7):
    """The results have only the shape of `iou_type`, and tied scores. The last image has none."""
    generator, objects, results = np.random.default_rng(3), [], []
    for image_id, _ in itertools.product(range(1, image_count + 1), range(4)):
        box, offsets = generator.uniform([0, 0, 8, 8], [30, 30, 128, 128]), generator.random((4, 2))
        ids = {"image_id": image_id, "category_id": int(generator.choice([1, 2, 5]))}
        record = {**ids, **make_shapes(box, offsets), "area": box[2] * box[3], "id": len(objects) + 1}
        labeled_count = int(generator.choice([0, 3, 4, 4]))
        record["keypoints"][3 * labeled_count :] = [0] * (12 - 3 * labeled_count)
        objects.append({**record, "num_keypoints": labeled_count, "iscrowd": int(generator.random() < 0.15)})
        for _ in range(3 if image_id < image_count else 0):
            shapes = make_shapes(box + generator.normal(0, 0.05, 4) * np.tile(box[2:], 2), offsets)
            rle = reference_mask.frPyObjects(shapes["segmentation"], IMAGE_SIZE, IMAGE_SIZE)[0]
            shapes["segmentation"] = {**rle, "counts": rle["counts"].decode()}
            key = "segmentation" if iou_type == "segm" else iou_type
            results.append({**ids, key: shapes[key], "score": round(generator.random(), 1)})
    images = [{"id": index + 1, "width": IMAGE_SIZE, "height": IMAGE_SIZE} for index in range(image_count)]
    categories = [{"id": category_id, "name": f"class{category_id}"} for category_id in (1, 2, 3, 5)]
    return {"info": {}, "images": images, "categories": categories, "annotations": objects}, results


def make_evaluation(dataset_class, evaluation_class, ground_truth, results, iou_type):
    dataset = make_coco_index(ground_truth, dataset_class)
    evaluation = evaluation_class(dataset, dataset.loadRes(copy.deepcopy(results)), iou_type)
    evaluation.params.kpt_oks_sigmas = SIGMAS
    return evaluation


def score_reference(ground_truth, results, iou_type="bbox", **params):
    return run_cocoeval(make_evaluation(COCO, COCOeval, ground_truth, results, iou_type), **params)[0]


def score_case(coco, ground_truth, results, iou_type="bbox", **params):
    return run_cocoeval(make_evaluation(coco.COCO, coco.COCOeval, ground_truth, results, iou_type), **params)[
        0
    ]


def assert_same_metrics(actual, expected):
    assert actual.stats.tolist() == expected.stats.tolist()
    for name in ("precision", "recall", "scores"):
        assert np.array_equal(actual.eval[name], expected.eval[name]), name


def assert_same_cells(actual, expected):
    assert [cell is None for cell in actual] == [cell is None for cell in expected]
    for cell, expected_cell in zip(filter(None, actual), filter(None, expected), strict=True):
        assert cell.keys() == expected_cell.keys()
        for key, value in expected_cell.items():
            assert np.array_equal(cell[key], value), key


def evaluate_by_cell(evaluation):
    """Like a caller with its own copy of `evaluate`."""
    params = evaluation.params
    params.imgIds = list(np.unique(params.imgIds))
    evaluation._prepare()
    compute = evaluation.computeOks if params.iouType == "keypoints" else evaluation.computeIoU
    evaluation.ious = {key: compute(*key) for key in itertools.product(params.imgIds, params.catIds)}
    cells = itertools.product(params.catIds, params.areaRng, params.imgIds)
    return [
        evaluation.evaluateImg(image, label, bounds, params.maxDets[-1]) for label, bounds, image in cells
    ]


def evaluate_whole_batch(evaluation):
    evaluation.evaluate()
    return evaluation.evalImgs


def run_batch_protocol(coco, ground_truth, results, iou_type, evaluate_batch):
    """Two ranks with batches of two images; the second repeats an image, as a distributed sampler does."""
    dataset = copy.deepcopy(make_coco_index(ground_truth, coco.COCO))
    gathered_ids, gathered_cells = [], []
    for batches in ([[6, 1], [7]], [[4, 2], [5, 3], [1]]):
        evaluation, arrays = coco.COCOeval(dataset, iouType=iou_type), []
        evaluation.params.kpt_oks_sigmas = SIGMAS
        for image_ids in batches:
            records = [record for record in results if record["image_id"] in image_ids]
            evaluation.cocoDt = coco.COCO.loadRes(dataset, records) if records else coco.COCO()
            evaluation.params.imgIds = list(np.array(image_ids))
            cells = np.asarray(evaluate_batch(evaluation))
            arrays.append(cells.reshape(-1, len(evaluation.params.areaRng), len(image_ids)))
            gathered_ids += evaluation.params.imgIds
        gathered_cells.append(pickle.loads(pickle.dumps(np.concatenate(arrays, 2))))
    image_ids, indices = np.unique(gathered_ids, return_index=True)
    evaluation.evalImgs = list(np.concatenate(gathered_cells, 2)[..., indices].flatten())
    evaluation.params.imgIds = list(image_ids)
    evaluation._paramsEval = copy.deepcopy(evaluation.params)
    evaluation.accumulate()
    evaluation.summarize()
    return evaluation
