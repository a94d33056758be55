"""pycocotools' interface on lists of dictionaries. `backend` is boxeval or a peer."""

import copy
import gc
import json
import pickle
from collections import defaultdict
from importlib import import_module
from pathlib import Path
from statistics import median
from typing import Any

from bench.workers import Stopwatch
from bench.workers.peers import CocoApi

BATCH_IMAGES = 8
TIMED_IMAGE_COUNT = 50

Records = list[dict[str, Any]]


def load_backend(backend: str, iou_type: str = "bbox") -> CocoApi:
    if backend == "boxeval":
        import_module("boxeval").init_as_pycocotools()
    return CocoApi("pycocotools" if backend == "boxeval" else backend, iou_type)


def load_records(ground_truth: str, predictions: str, image_count: int | None = None) -> tuple[Any, Records]:
    """Of the first `image_count` images."""
    document, results = (json.loads(Path(path).read_bytes()) for path in (ground_truth, predictions))
    images = document["images"][:image_count]
    image_ids = {image["id"] for image in images}
    objects, results = (
        [r for r in rows if r["image_id"] in image_ids] for rows in (document["annotations"], results)
    )
    gc.collect()  # or the timed section would pay for these objects
    return {"info": {}, **document, "images": images, "annotations": objects}, results


def group_by_image(results: Records) -> dict[Any, Records]:
    groups = defaultdict(list)
    for record in results:
        groups[record["image_id"]].append(record)
    return groups


def index_dataset(api: CocoApi, document: Any) -> Any:
    dataset = api.load_dataset()
    dataset.dataset = document
    dataset.createIndex()
    return dataset


def evaluate_lists(
    stopwatch: Stopwatch, backend: str, ground_truth: str, predictions: str, iou_type: str
) -> float:
    api, (document, results) = load_backend(backend, iou_type), load_records(ground_truth, predictions)
    with stopwatch:
        dataset = index_dataset(api, document)
        evaluation = api.evaluate(dataset, results)
    return float(evaluation.stats[0])


def evaluate_batches(
    stopwatch: Stopwatch, backend: str, ground_truth: str, predictions: str, image_count: str
) -> float:
    """Evaluates each batch, gathers the `evalImgs` of all through pickle, and accumulates them."""
    import numpy as np

    api, (document, results) = (
        load_backend(backend),
        load_records(ground_truth, predictions, int(image_count)),
    )
    dataset, results_by_image = index_dataset(api, document), group_by_image(results)
    image_ids, arrays = sorted(dataset.imgs), []
    with stopwatch:
        evaluation = api.evaluation(copy.deepcopy(dataset), iouType="bbox")
        params = evaluation.params
        for start in range(0, len(image_ids), BATCH_IMAGES):
            params.imgIds = image_ids[start : start + BATCH_IMAGES]
            records = [record for image_id in params.imgIds for record in results_by_image[image_id]]
            evaluation.cocoDt = evaluation.cocoGt.loadRes(records) if records else api.load_dataset()
            evaluation.evaluate()
            arrays.append(
                np.asarray(evaluation.evalImgs).reshape(-1, len(params.areaRng), len(params.imgIds))
            )
        evaluation.evalImgs = list(pickle.loads(pickle.dumps(np.concatenate(arrays, 2))).flatten())
        params.imgIds = image_ids
        evaluation._paramsEval = copy.deepcopy(params)
        evaluation.accumulate()
        evaluation.summarize()
    return float(evaluation.stats[0])


def time_one_image(
    stopwatch: Stopwatch, backend: str, ground_truth: str, predictions: str, image_count: str
) -> None:
    """Reports the median time of a new COCOeval on one image, from loadRes to summarize."""
    api, (document, results) = (
        load_backend(backend),
        load_records(ground_truth, predictions, int(image_count)),
    )
    dataset, results_by_image, durations = index_dataset(api, document), group_by_image(results), []
    for image_id in sorted(results_by_image)[:TIMED_IMAGE_COUNT]:
        call = Stopwatch()
        with call:
            evaluation = api.evaluation(dataset, dataset.loadRes(results_by_image[image_id]), "bbox")
            evaluation.params.imgIds = [image_id]
            evaluation.evaluate()
            evaluation.accumulate()
            evaluation.summarize()
        durations.append(call.seconds)
    stopwatch.seconds = median(durations)
