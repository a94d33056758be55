"""pycocotools' Params, and their conversion to the library's options."""

from __future__ import annotations

import copy
import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from boxeval._coco_dataset import convert_to_list, list_ids, make_snapshot
from boxeval._errors import UnsupportedError, UsageError
from boxeval._options import check_option

MAX_AREA_RANGES = 8
AREA_LABELS = ("all", "small", "medium", "large")
IOU_TYPES = ("bbox", "segm", "keypoints", "boundary")
COCO_SIGMA_HUNDREDTHS = (26, 25, 25, 35, 35, 79, 79, 72, 72, 62, 62, 107, 107, 87, 87, 89, 89)  # of 10 sigma
ID_GETTERS = {"imgIds": "getImgIds", "catIds": "getCatIds"}


def check_iou_type(iou_type: str) -> None:
    if iou_type not in IOU_TYPES:
        raise UnsupportedError(f"iouType is {iou_type!r}; choose from {', '.join(IOU_TYPES)}")


class Params:
    """The settings of a COCOeval. `imgIds` and `catIds` default to all ids of the ground truth."""

    imgIds: Any
    catIds: Any
    _ground_truth: Any = None
    _snapshot: Any = None  # of an unparsed `_ground_truth`, for `catIds`

    def __init__(self, iouType: str = "bbox", ground_truth: Any = None) -> None:
        check_iou_type(iouType)
        self.iouType = iouType
        self.useSegm: Any = None
        self._ground_truth = ground_truth
        # pycocotools reads the categories from `dataset` here, so later edits must not change `catIds`.
        if (snapshot := make_snapshot(ground_truth)) is not ground_truth:
            self._snapshot = snapshot
        elif hasattr(ground_truth, "getCatIds"):
            self.catIds = sort_unique_ids(ground_truth.getCatIds())
        if iouType == "keypoints":
            self.setKpParams()
        else:
            self.setDetParams()

    def setDetParams(self) -> None:
        self.iouThrs: Any = np.linspace(0.5, 0.95, 10)
        self.recThrs: Any = np.linspace(0, 1, 101)
        self.maxDets: Any = [1, 10, 100]
        self.areaRng: Any = make_area_ranges(32**2, 96**2)
        self.areaRngLbl: Any = list(AREA_LABELS)
        self.useCats: Any = 1

    def setKpParams(self) -> None:
        self.setDetParams()
        self.maxDets = [20]
        del self.areaRng[1], self.areaRngLbl[1]
        self.kpt_oks_sigmas: Any = np.array(COCO_SIGMA_HUNDREDTHS) / 100 / 10

    def __getattr__(self, name: str) -> Any:
        if name in ID_GETTERS:
            coco = self._ground_truth
            if name == "catIds" and self._snapshot is not None and "dataset" in vars(coco):
                coco = self._snapshot
            setattr(self, name, [] if coco is None else sort_unique_ids(getattr(coco, ID_GETTERS[name])()))
        return object.__getattribute__(self, name)

    def __getstate__(self) -> dict[str, Any]:
        """A copy contains the ids, and not the whole ground truth."""
        ids = {"imgIds": self.imgIds, "catIds": self.catIds}
        return {**vars(self), **ids, "_ground_truth": None, "_snapshot": None}


def make_area_ranges(small_end: float, medium_end: float) -> list[list[float]]:
    return [[0, 1e10], [0, small_end], [small_end, medium_end], [medium_end, 1e10]]


def apply_options(params: Any, options: Mapping[str, Any]) -> dict[str, Any]:
    """Sets `params` from the options that they express, and returns the other options."""
    options = {name: value for name, value in options.items() if value is not None}

    for name in ("merge", "nms"):
        if name in options:
            raise UsageError(f"a COCOeval scores its records as they are; for {name}, use boxeval.evaluate")

    def pop_numbers(name: str) -> list[Any]:
        if isinstance(options[name], str):
            raise UsageError(f"{name} is the text {options[name]!r}; for a COCOeval, give numbers")
        return convert_to_list(options.pop(name))

    if "iou" in options:
        params.iouThrs = np.array(pop_numbers("iou"), np.float64)
    if "max_dets" in options:
        limits = pop_numbers("max_dets")
        params.maxDets = limits if len(limits) > 1 else [*params.maxDets[:-1], *limits]
    if isinstance(options.get("area_ranges"), Mapping):
        named_ranges = {"all": (0, 1e10), **options.pop("area_ranges")}
        params.areaRngLbl, params.areaRng = list(named_ranges), list(map(list, named_ranges.values()))
    if "area_ranges" in options:
        bounds = pop_numbers("area_ranges")
        ranges = dict(zip(AREA_LABELS, make_area_ranges(*bounds) if np.ndim(bounds) == 1 else bounds))
        params.areaRng = [list(ranges[label]) for label in params.areaRngLbl if label in ranges]
    if options.pop("class_agnostic", False):
        params.useCats = 0
    if params.iouType != "keypoints":
        options.pop("sigmas", None)
    elif not isinstance(options.get("sigmas", ""), (str, os.PathLike)):
        params.kpt_oks_sigmas = np.array(pop_numbers("sigmas"), np.float64)
    if params.iouType not in ("segm", "boundary"):
        options.pop("pred_area", None)
    return options


def copy_params(params: Any) -> Any:
    """A copy that does not compute the ids that are unset."""
    frozen = object.__new__(type(params))
    for key, value in vars(params).items():
        copy_value = copy.copy if key in ID_GETTERS else copy.deepcopy
        vars(frozen)[key] = value if key in ("_ground_truth", "_snapshot") else copy_value(value)
    return frozen


def sort_param_ids(params: Any) -> None:
    """Like pycocotools. Without `useCats`, the order of `catIds` breaks ties."""
    for name in vars(params).keys() & ID_GETTERS:
        ids = [
            value.item() if hasattr(value, "item") else value
            for value in convert_to_list(getattr(params, name))
        ]
        setattr(params, name, sort_unique_ids(ids) if params.useCats or name == "imgIds" else ids)


def sort_unique_ids(ids: Any) -> list[Any]:
    """Numbers, then strings."""
    distinct_ids = set(convert_to_list(ids))
    texts = {value for value in distinct_ids if isinstance(value, str)}
    return sorted(distinct_ids - texts) + sorted(texts)


def format_id(value: Any) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


@dataclass(frozen=True)
class Axis:
    """The library's ascending values, and the index among them of each of the caller's values."""

    values: list[Any]
    indices: list[int]

    @classmethod
    def from_values(cls, name: str, requested: Any) -> Axis:
        values = np.ravel(convert_to_list(requested)).tolist()
        if not values:
            raise UsageError(f"params.{name} is empty")
        return make_axis(*values)


@lru_cache(maxsize=16, typed=True)
def make_axis(*requested: Any) -> Axis:
    """Cached, since every batch of a training loop has the same axes."""
    values, indices = np.unique(requested, return_inverse=True)
    return Axis(values.tolist(), indices.tolist())


def make_threshold_axis(params: Any) -> Axis:
    axis = Axis.from_values("iouThrs", params.iouThrs)
    if len(axis.values) < len(axis.indices):
        raise UsageError("params.iouThrs contains a threshold twice; give each once")
    return axis


def make_recall_axis(params: Any) -> Axis:
    axis = Axis.from_values("recThrs", params.recThrs)
    if axis.indices != list(range(len(axis.indices))):
        raise UsageError("params.recThrs must ascend")
    return axis


def make_range_axis(params: Any) -> Axis:
    """The library's first four ranges are all, small, medium and large, so the labels determine the order."""
    ranges = [convert_to_list(bounds) for bounds in params.areaRng]
    if not 0 < len(ranges) <= MAX_AREA_RANGES or not all(
        len(bounds) == 2 and 0 <= bounds[0] <= bounds[1] for bounds in ranges
    ):
        raise UsageError(
            f"params.areaRng takes up to {MAX_AREA_RANGES} pairs of areas, as in [[0, 1e10], [0, 1024]]"
        )
    labels = list(params.areaRngLbl)[: len(ranges)]
    labeled = {label: labels.index(label) for label in AREA_LABELS if label in labels}
    if any(labels.count(label) > 1 for label in labeled):
        raise UsageError("params.areaRngLbl contains a label twice; give each once")
    others = [index for index in range(len(ranges)) if index not in labeled.values()]
    order = [
        labeled[label] if label in labeled else others.pop(0) if others else 0 for label in AREA_LABELS
    ] + others
    return Axis([ranges[index] for index in order], [order.index(index) for index in range(len(ranges))])


def select_ids(params: Any, ground_truth: Any, name: str) -> list[Any] | None:
    """The selected ids that the ground truth has, or None for all."""
    is_unindexed = not vars(ground_truth).keys() & {"imgs", "cats"}
    if is_unindexed and name not in vars(params) and getattr(params, "_ground_truth", None) is ground_truth:
        return None
    known = {
        format_id(value) for value in list_ids(ground_truth, "images" if name == "imgIds" else "categories")
    }
    selected = [text for text in map(format_id, getattr(params, name)) if text in known]
    if known and not selected:
        raise UsageError(f"params.{name} contains no id that the ground truth has")
    return None if len(set(selected)) == len(known) else selected


def convert_params(params: Any, ground_truth: Any) -> dict[str, Any]:
    images, classes = select_ids(params, ground_truth, "imgIds"), select_ids(params, ground_truth, "catIds")
    thresholds, max_dets = (
        make_threshold_axis(params).values,
        Axis.from_values("maxDets", params.maxDets).values,
    )
    check_option("iou", thresholds, "params.iouThrs")
    check_option("max_dets", max_dets, "params.maxDets")
    return {
        "iou_type": params.iouType,
        "iou": thresholds,
        "max_dets": max_dets,
        "area_ranges": make_range_axis(params).values,
        "class_agnostic": not params.useCats,
        "sigmas": params.kpt_oks_sigmas if params.iouType == "keypoints" else None,
        "images": images,
        "classes": classes and [f"id:{text}" for text in classes],
    }
