"""The `pycocotools.mask` interface of boxeval and of each peer, on masks of about the size of COCO's."""

from functools import reduce
from importlib import import_module
from typing import Any

import numpy as np

from bench.workers import Stopwatch

# A module, then the attributes that lead to the interface.
MASK_MODULES = {
    "boxeval": ("boxeval.mask",),
    "ultrafast-pycocotools": ("ultrafast_pycocotools.mask",),
    "hotcoco": ("hotcoco", "mask"),
    "faster-coco-eval": ("faster_coco_eval.core.mask",),
    "pycocotools": ("pycocotools.mask",),
}
HEIGHT, WIDTH = 480, 640
PREDICTION_COUNT, OBJECT_COUNT, VERTEX_COUNT = 100, 20, 24
REPETITION_COUNT = 50


def make_polygon(generator: np.random.Generator) -> Any:
    center = generator.uniform(0.1, 0.9, 2) * (WIDTH, HEIGHT)
    angles = np.sort(generator.uniform(0, 2 * np.pi, VERTEX_COUNT))
    radii = np.exp(generator.uniform(2.5, 5.2)) * generator.uniform(0.6, 1, (VERTEX_COUNT, 1))
    return (center + radii * np.stack([np.cos(angles), np.sin(angles)], 1)).ravel().tolist()


def list_arguments(mask: Any, function: str, is_batch: bool, seed: int) -> list[tuple[Any, ...]]:
    generator = np.random.default_rng(seed)
    polygons = [make_polygon(generator) for _ in range(PREDICTION_COUNT + OBJECT_COUNT)]
    rles = [
        {"size": rle["size"], "counts": rle["counts"]} for rle in mask.frPyObjects(polygons, HEIGHT, WIDTH)
    ]
    predictions, objects = rles[:PREDICTION_COUNT], rles[PREDICTION_COUNT:]
    if function == "iou":
        return (
            [(predictions, objects, [0] * OBJECT_COUNT)]
            if is_batch
            else [([rle], [rle], [0]) for rle in predictions]
        )
    inputs = [predictions] if is_batch else predictions
    return [(np.array(mask.decode(rle), order="F") if function == "encode" else rle,) for rle in inputs]


def time_calls(stopwatch: Stopwatch, library: str, function: str, mode: str, seed: str) -> float:
    """Returns the sum of the results' values, or of their areas for `encode`."""
    module, *attributes = MASK_MODULES[library]
    mask: Any = reduce(getattr, attributes, import_module(module))
    call, calls = getattr(mask, function), list_arguments(mask, function, mode == "batch", int(seed))
    with stopwatch:
        for arguments in calls * REPETITION_COUNT:
            call(*arguments)
    results = (call(*arguments) for arguments in calls)
    return sum(float(np.sum(mask.area(result) if function == "encode" else result)) for result in results)
