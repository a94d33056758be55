"""The boxeval Python package. NumPy is imported only for arrays: evaluating files does not need it."""

import gc
from importlib import import_module
from statistics import median
from typing import Any

from bench.workers import Stopwatch

BATCH_IMAGES = 16
COCO_MAX_DETS = 100

Images = list[dict[str, Any]]


def split_by_image(columns: dict[str, Any], prefix: str, keys: tuple[str, ...]) -> Images:
    import numpy as np

    boundaries = np.searchsorted(columns[f"{prefix}_image"], np.arange(1, columns["images"]))
    chunks = [np.split(columns[f"{prefix}_{key}"], boundaries) for key in keys]
    return [dict(zip(keys, image, strict=True)) for image in zip(*chunks, strict=True)]


def load_batches(path: str) -> list[tuple[Images, Images]]:
    """Predictions and targets in batches, as in a training loop."""
    import numpy as np

    columns = dict(np.load(path))
    predictions = split_by_image(columns, "pred", ("boxes", "scores", "labels"))
    targets = split_by_image(columns, "gt", ("boxes", "labels", "iscrowd", "area"))
    starts = range(0, len(targets), BATCH_IMAGES)
    return [(predictions[n : n + BATCH_IMAGES], targets[n : n + BATCH_IMAGES]) for n in starts]


def evaluate_paths(stopwatch: Stopwatch, ground_truth: str, predictions: str) -> float:
    boxeval = import_module("boxeval")
    with stopwatch:
        result = boxeval.evaluate(ground_truth, predictions, max_dets=COCO_MAX_DETS)
        return float(result.metrics["mAP"])


def evaluate_arrays(stopwatch: Stopwatch, path: str) -> float:
    return evaluate_epoch(stopwatch, load_batches(path))


def evaluate_lists(stopwatch: Stopwatch, path: str) -> float:
    def convert_to_lists(images: Images) -> Images:
        return [{key: array.tolist() for key, array in image.items()} for image in images]

    epoch = [(convert_to_lists(batch[0]), convert_to_lists(batch[1])) for batch in load_batches(path)]
    gc.collect()  # or the timed section would pay for these objects
    return evaluate_epoch(stopwatch, epoch)


def evaluate_epoch(stopwatch: Stopwatch, epoch: list[tuple[Images, Images]]) -> float:
    boxeval = import_module("boxeval")
    with stopwatch:
        evaluator = boxeval.Evaluator(max_dets=COCO_MAX_DETS)
        for predictions, targets in epoch:
            evaluator.update(predictions, targets)
        result = evaluator.compute()
        return float(result.metrics["mAP"])


def time_update(stopwatch: Stopwatch, path: str) -> None:
    """Reports the median time of `Evaluator.update` over an epoch."""
    evaluator, durations = import_module("boxeval").Evaluator(), []
    for predictions, targets in load_batches(path):
        call = Stopwatch()
        with call:
            evaluator.update(predictions, targets)
        durations.append(call.seconds)
    stopwatch.seconds = median(durations)
