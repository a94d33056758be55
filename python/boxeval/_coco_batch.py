"""Rows of objects and predictions, and the calls of boxeval/coco_batch.h on them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from ctypes import POINTER, Structure, byref, c_bool, c_char_p, c_double, c_size_t, c_void_p
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from boxeval._coco_params import Axis, make_recall_axis, make_threshold_axis
from boxeval._library import (
    CocoArrays,
    Handle,
    SummaryMetric,
    call_checked,
    call_interruptibly,
    make_fields,
    native,
)
from boxeval._options import make_options

Columns = dict[str, NDArray[Any]]

COLUMN_TYPES = {
    "images": np.int64,
    "classes": np.int64,
    "boxes": np.float64,
    "areas": np.float64,
    "scores": np.float64,
    "crowd": np.bool_,
    "ignore": np.bool_,
}
PAIR_TYPES = {"pair_predictions": np.int64, "pair_objects": np.int64, "overlaps": np.float64}
NO_PAIRS: Columns = {name: np.zeros(0, dtype) for name, dtype in PAIR_TYPES.items()}
ARRAY_NAMES = ("precision", "recall", "scores")
RUNNING_OPTIONS = ("threads", "cpu")
MIN_VIEW_SIZE = 4096  # below this, copying is faster
MAX_DETS_LIMIT = 2**32 - 1


class NativeParams(Structure):
    _fields_ = (
        *make_fields(c_size_t, "threshold_count range_count recall_count max_dets_count"),
        *make_fields(c_char_p, "thresholds ranges recalls max_dets"),
    )


class NativeRows(Structure):
    _fields_ = (("count", c_size_t), *make_fields(c_char_p, " ".join(COLUMN_TYPES)))


class NativeBatch(Structure):
    _fields_ = (
        *make_fields(c_size_t, "image_count class_count"),
        *make_fields(NativeRows, "objects predictions"),
        ("pair_count", c_size_t),
        *make_fields(c_char_p, " ".join(PAIR_TYPES)),
    )


SIGNATURES: dict[str, tuple[Any, ...]] = {
    "match_coco_batch": (c_bool, *[c_void_p] * 4),
    "evaluate_coco_batch": (c_void_p, *[c_void_p] * 4),
    "accumulate_coco_matches": (c_void_p, *[c_void_p] * 5),
    "compute_coco_oks": (c_bool, *[c_void_p] * 4, c_size_t, c_void_p, c_void_p),
    "get_coco_metric": (c_bool, c_char_p, c_size_t, POINTER(SummaryMetric)),
    "compute_coco_mean": (c_double, c_void_p, c_size_t),
}
for function_name, signature in SIGNATURES.items():
    native_function = getattr(native, f"boxeval_{function_name}")
    native_function.restype, *native_function.argtypes = signature


def pack_columns(columns: Mapping[str, Any], types: Mapping[str, Any]) -> dict[str, Any]:
    """Values for `c_char_p` fields, which own their memory: bytes, or a pointer into a long column."""
    arrays = {
        name: np.ascontiguousarray(columns[name], types[name]) for name in types.keys() & columns.keys()
    }
    return {
        name: array.tobytes() if array.size < MIN_VIEW_SIZE else array.ctypes.data_as(c_char_p)
        for name, array in arrays.items()
    }


@dataclass(frozen=True)
class BatchParams:
    """`params` as the library takes them. The axes map the caller's order to the library's."""

    thresholds: Axis
    ranges: list[list[float]]
    recalls: list[float]
    max_dets: Axis

    @classmethod
    def from_params(cls, params: Any) -> BatchParams:
        return cls(
            make_threshold_axis(params),
            [list(bounds) for bounds in params.areaRng],
            make_recall_axis(params).values,
            Axis.from_values("maxDets", params.maxDets),
        )

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "native"}

    @cached_property
    def native(self) -> NativeParams:
        values = self.thresholds.values, self.ranges, self.recalls
        max_dets = [int(min(max(limit, 0), MAX_DETS_LIMIT)) for limit in self.max_dets.values]
        return NativeParams(
            *map(len, (*values, max_dets)),
            *(np.array(axis, np.float64).tobytes() for axis in values),
            np.array(max_dets, np.uint32).tobytes(),
        )


@dataclass(frozen=True)
class Arrays:
    """The arrays of `eval`, with only the classes that are needed. `class_indices` expands that axis."""

    arrays: Columns
    class_indices: Sequence[int]

    def expand(self) -> Columns:
        return {name: array.take(self.class_indices, -3) for name, array in self.arrays.items()}


def view_arrays(address: int, axis_indices: Mapping[int, list[int]]) -> Columns:
    """Takes ownership of a boxeval_coco_arrays, and selects `axis_indices` along each axis."""
    owner, shape = Handle(address, native.boxeval_coco_arrays_free), CocoArrays.from_address(address)
    arrays = {}
    for name in ARRAY_NAMES:
        points = () if name == "recall" else (shape.points,)
        array = owner.view(
            getattr(shape, name), shape.thresholds, *points, shape.classes, shape.ranges, shape.caps
        )
        for axis, indices in axis_indices.items():
            if indices != list(range(array.shape[axis])):
                array = array.take(indices, axis)
        arrays[name] = array
    return arrays


@dataclass(frozen=True)
class Batch:
    """The columns are those of boxeval_coco_rows, and "ids". `pairs` has the members of PAIR_TYPES."""

    image_count: int
    class_count: int
    objects: Columns
    predictions: Columns
    pairs: Columns

    def to_native(self) -> NativeBatch:
        objects, predictions = (pack_columns(rows, COLUMN_TYPES) for rows in (self.objects, self.predictions))
        pairs = pack_columns(self.pairs, PAIR_TYPES)
        batch = NativeBatch(
            self.image_count,
            self.class_count,
            NativeRows(len(self.objects["areas"]), **objects),
            NativeRows(len(self.predictions["areas"]), **predictions),
            len(self.pairs.get("pair_objects", ())),
            **pairs,
        )
        batch.buffers = objects, predictions, pairs
        return batch

    def match(self, params: BatchParams) -> Columns:
        """The members of boxeval_coco_matches, with the thresholds in the caller's order."""
        lanes = len(params.ranges), len(params.thresholds.values)
        object_count, prediction_count = len(self.objects["areas"]), len(self.predictions["areas"])
        matches: Columns = {
            "ranks": np.empty(prediction_count, np.int64),
            "matched_objects": np.empty((*lanes, prediction_count), np.int64),
            "matched_predictions": np.empty((*lanes, object_count), np.int64),
            "ignored_predictions": np.empty((*lanes, prediction_count), np.bool_),
            "ignored_objects": np.empty((lanes[0], object_count), np.bool_),
        }
        pointers = (c_void_p * len(matches))(*(array.ctypes.data for array in matches.values()))
        call_checked(native.boxeval_match_coco_batch, byref(self.to_native()), byref(params.native), pointers)
        indices = params.thresholds.indices
        if indices != sorted(indices):
            matches |= {name: array[:, indices] for name, array in matches.items() if array.ndim == 3}
        return matches

    def evaluate(self, params: BatchParams, running_options: Mapping[str, Any]) -> Arrays:
        """The classes without objects share one index, so that a small batch costs little."""
        classes = np.flatnonzero(np.bincount(self.objects["classes"]))  # np.unique imports numpy.ma: 20 ms
        indices = np.full(self.class_count, len(classes))
        indices[classes] = np.arange(len(classes))
        objects, predictions = (
            {**rows, "classes": indices[rows["classes"]]} if len(classes) < self.class_count else rows
            for rows in (self.objects, self.predictions)
        )
        batch = Batch(self.image_count, len(classes) + 1, objects, predictions, self.pairs).to_native()
        options, function = make_options(running_options), native.boxeval_evaluate_coco_batch
        arrays = call_interruptibly(
            lambda: view_arrays(
                call_checked(function, byref(batch), byref(params.native), options),
                {0: params.thresholds.indices, -1: params.max_dets.indices},
            ),
            options.cancel_flag,
        )
        return Arrays(arrays, indices.tolist())

    def accumulate(self, params: BatchParams, is_matched: NDArray[Any], is_ignored: NDArray[Any]) -> Columns:
        """The arrays of one area range. The flags are [threshold, prediction], in any order of thresholds."""
        address = call_checked(
            native.boxeval_accumulate_coco_matches,
            byref(self.to_native()),
            byref(params.native),
            *(flags.astype(np.bool_).tobytes() for flags in (is_matched, is_ignored)),
        )
        return view_arrays(address, {-1: params.max_dets.indices})

    def compute_oks(self, sigmas: Any) -> NDArray[np.float64]:
        """Of each pair, from the "keypoints" columns."""
        similarities = np.empty(len(self.pairs["pair_objects"]))
        call_checked(
            native.boxeval_compute_coco_oks,
            byref(self.to_native()),
            *(rows["keypoints"].ctypes.data for rows in (self.objects, self.predictions)),
            np.asarray(sigmas, np.float64).tobytes(),
            np.size(sigmas),
            similarities.ctypes.data,
        )
        return similarities


def compute_grouped_mask_ious(
    masks: Sequence[Any], groups: NDArray[Any], crowd: NDArray[np.bool_], running_options: Mapping[str, Any]
) -> NDArray[np.float64]:
    """`masks` has the packed predictions and objects, and `groups` has their counts in each row."""
    ious, options = np.empty(int(groups.prod(1).sum())), make_options(running_options)
    call_interruptibly(
        lambda: call_checked(
            native.boxeval_compute_grouped_mask_ious,
            *(storage for storage, _ in masks),
            groups.astype(np.uintp).tobytes(),
            len(groups),
            crowd.tobytes(),
            ious.ctypes.data,
            options,
        ),
        options.cancel_flag,
    )
    return ious


def concatenate_columns(parts: Sequence[Columns]) -> Columns:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def list_pairs(overlaps: NDArray[Any], prediction_rows: Any, object_rows: Any) -> Columns:
    """The positive elements of `overlaps`, whose axes have the given rows."""
    predictions, objects = np.nonzero(overlaps > 0)
    values = prediction_rows[predictions], object_rows[objects], overlaps[predictions, objects]
    return dict(zip(PAIR_TYPES, values))


def merge_batches(batches: Sequence[Batch], image_indices: Sequence[Any], image_count: int) -> Batch:
    """`image_indices` has the new index of each image of each batch, or -1 to exclude it."""
    objects, predictions, pairs = [], [], []
    object_count = prediction_count = 0
    for batch, indices in zip(batches, image_indices):
        objects.append({**batch.objects, "images": indices[batch.objects["images"]]})
        predictions.append({**batch.predictions, "images": indices[batch.predictions["images"]]})
        offsets = {"pair_predictions": prediction_count, "pair_objects": object_count}
        pairs.append({name: column + offsets.get(name, 0) for name, column in batch.pairs.items()})
        object_count += len(batch.objects["areas"])
        prediction_count += len(batch.predictions["areas"])
    return Batch(
        image_count, batches[0].class_count, *map(concatenate_columns, (objects, predictions, pairs))
    )


def list_coco_metrics(iou_type: str) -> list[SummaryMetric]:
    metrics: list[SummaryMetric] = []
    while native.boxeval_get_coco_metric(iou_type.encode(), len(metrics), metric := SummaryMetric()):
        metrics.append(metric)
    return metrics


def compute_defined_mean(values: Any) -> float:
    """NaN if every value is -1."""
    copied = np.array(values, np.float64, order="C")
    mean: float = native.boxeval_compute_coco_mean(copied.ctypes.data, copied.size)
    return mean
