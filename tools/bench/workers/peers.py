"""The peers, from files, each called in the quickest way that it offers."""

import os
from importlib import import_module
from pathlib import Path
from typing import Any

from bench.workers import Stopwatch

FAST_PEERS = ("ultrafast-pycocotools", "hotcoco", "vernier")
PEERS = (*FAST_PEERS, "faster-coco-eval", "pycocotools")
TIDE_PEERS = ("hotcoco", "vernier")
BOOTSTRAP_PEERS = ("hotcoco",)

# The module of COCO, then the module and name of COCOeval.
COCO_APIS = {
    "ultrafast-pycocotools": ("ultrafast_pycocotools.coco", "ultrafast_pycocotools.cocoeval", "COCOeval"),
    "hotcoco": ("hotcoco", "hotcoco", "COCOeval"),
    "faster-coco-eval": ("faster_coco_eval", "faster_coco_eval", "COCOeval_faster"),
    "pycocotools": ("pycocotools.coco", "pycocotools.cocoeval", "COCOeval"),
}


class CocoApi:
    """A peer with pycocotools' interface."""

    def __init__(self, peer: str, iou_type: str = "bbox") -> None:
        self.iou_type = iou_type
        import_module("numpy")  # or a peer might import it in the timed section
        dataset_module, evaluation_module, name = COCO_APIS[peer]
        self.load_dataset = import_module(dataset_module).COCO
        self.evaluation = getattr(import_module(evaluation_module), name)

    def match(self, ground_truth: Any, predictions: Any) -> Any:
        evaluation = self.evaluation(ground_truth, ground_truth.loadRes(predictions), self.iou_type)
        evaluation.evaluate()
        return evaluation

    def evaluate(self, ground_truth: Any, predictions: Any) -> Any:
        evaluation = self.match(ground_truth, predictions)
        evaluation.accumulate()
        evaluation.summarize()
        return evaluation


class Vernier:
    def __init__(self, iou_type: str) -> None:
        self.module = import_module("vernier.instance")
        self.iou_class = getattr(self.module, iou_type.capitalize())

    def load_dataset(self, path: str) -> bytes:
        return Path(path).read_bytes()

    def evaluate(self, ground_truth: Any, predictions: Any) -> Any:
        if isinstance(predictions, str):
            predictions = Path(predictions).read_bytes()
        evaluator = self.module.Evaluator(iou=self.iou_class(), parity_mode="strict")
        return evaluator.evaluate(ground_truth, predictions, num_threads=len(os.sched_getaffinity(0)))


def load_peer(peer: str, iou_type: str = "bbox") -> CocoApi | Vernier:
    return Vernier(iou_type) if peer == "vernier" else CocoApi(peer, iou_type)


def evaluate(
    stopwatch: Stopwatch, peer: str, ground_truth: str, predictions: str, iou_type: str = "bbox"
) -> float:
    api = load_peer(peer, iou_type)
    with stopwatch:
        dataset = api.load_dataset(ground_truth)
        evaluation = api.evaluate(dataset, predictions)
    return float(evaluation.stats[0])


def compute_tide(stopwatch: Stopwatch, peer: str, ground_truth: str, predictions: str) -> None:
    api = load_peer(peer)
    with stopwatch:
        dataset = api.load_dataset(ground_truth)
        if isinstance(api, Vernier):
            api.module.error_decomposition(dataset, Path(predictions).read_bytes(), t_f=0.5, t_b=0.1)
        else:
            evaluation = api.match(dataset, predictions)
            evaluation.tide_errors(pos_thr=0.5, bg_thr=0.1)


def compare(
    stopwatch: Stopwatch,
    peer: str,
    ground_truth: str,
    old: str,
    new: str,
    resamples: str,
    target_resamples: str,
) -> float:
    """Runs `resamples` resamples, and extrapolates their time to `target_resamples`."""
    api, bootstrap = CocoApi(peer), Stopwatch()
    with stopwatch:
        dataset = api.load_dataset(ground_truth)
        evaluations = api.match(dataset, old), api.match(dataset, new)
    with bootstrap:
        comparison = import_module(peer).compare(*evaluations, n_bootstrap=int(resamples))
    stopwatch.seconds += bootstrap.seconds * int(target_resamples) / int(resamples)
    return float(comparison["deltas"]["AP"])
