"""A COCOeval's data, scored like any other input of the library: with its readers, checks and options."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from boxeval._analysis import warn_about
from boxeval._coco_batch import Columns, view_arrays
from boxeval._coco_dataset import get_input
from boxeval._coco_params import (
    Axis,
    Params,
    convert_params,
    copy_params,
    format_id,
    make_range_axis,
    make_recall_axis,
    make_threshold_axis,
)
from boxeval._library import SummaryMetric, call_checked, native
from boxeval._options import serialize_options
from boxeval._result import EXPECTED_NOTE_CODES, Request, Result

# The caller's `params` determine these.
SUPPRESSED_NOTE_CODES = (
    *EXPECTED_NOTE_CODES,
    "own-recall-points",
    "sigmas",
    "oks-area",
    "pred-area",
    "unlabeled-objects",
)


def list_summary_metrics(result: Result) -> list[SummaryMetric]:
    metrics: list[SummaryMetric] = []
    while native.boxeval_get_summary_metric(result._handle, len(metrics), metric := SummaryMetric()):
        metrics.append(metric)
    return metrics


class Run:
    """The data, and the params at the time. `keywords` include the protocol."""

    def __init__(self, ground_truth: Any, results: Any, params: Any, keywords: Mapping[str, Any]) -> None:
        inputs = get_input(ground_truth, params.iouType, True), get_input(results, params.iouType, False)
        self.options = convert_params(params, ground_truth) | dict(keywords)
        self.params = copy_params(params)
        recalls = make_recall_axis(params).values
        self.recalls = None if recalls == Params().recThrs.tolist() else np.array(recalls, np.float64)
        self.inputs = inputs
        self.request = Request(*inputs, serialize_options(self.options), recalls=self.recalls)
        if not (params.useCats or self.options["classes"]) and any(
            note.code == "objects-of-unlisted-classes" for note in self.result.notes
        ):
            # Without a selection, the library counts the objects that `catIds` excludes.
            self.options["classes"] = [f"id:{format_id(class_id)}" for class_id in params.catIds]
            self.request = replace(self.request, options=serialize_options(self.options))
            del self.result
        self.note_codes = {note.code for note in self.result.notes}.difference(SUPPRESSED_NOTE_CODES)
        self.values_by_max_dets = {max(params.maxDets): self.read_summary_values(self.result)}

    def __getstate__(self) -> dict[str, Any]:
        """Omits native memory: a copy evaluates `request` again if it needs `result`."""
        return {
            name: value for name, value in vars(self).items() if name not in ("result", "summary_metrics")
        }

    @cached_property
    def result(self) -> Result:
        return Result(self.request)

    @cached_property
    def summary_metrics(self) -> list[SummaryMetric]:
        return list_summary_metrics(self.result)

    def warn_about_notes(self) -> None:
        warn_about(self.result.notes, self.result._is_quiet, SUPPRESSED_NOTE_CODES)

    def read_summary_values(self, result: Result) -> list[float]:
        """Each summary metric's value at the detection limit of `result`."""
        return [
            native.boxeval_get_summary_value(result._handle, index, 0)
            for index in range(len(self.summary_metrics))
        ]

    def get_summary_value(self, index: int, max_dets: int) -> float:
        """Evaluates again only for a metric that `result` does not report at `max_dets`."""
        if max_dets not in self.values_by_max_dets:
            value: float = native.boxeval_get_summary_value(self.result._handle, index, int(max_dets))
            if not math.isnan(value):
                return value
            options = serialize_options(self.options | {"max_dets": max_dets})
            self.values_by_max_dets[max_dets] = self.read_summary_values(
                Result(replace(self.request, options=options))
            )
        return self.values_by_max_dets[max_dets][index]

    def get_class_indices(self) -> list[int]:
        """The library's index of each of `catIds`, or -1."""
        ids = [row["id"] for row in self.result.classes]
        if not self.params.useCats or "catIds" not in vars(self.params):
            return list(range(len(ids)))
        indices = {format_id(class_id): index for index, class_id in enumerate(ids)}
        return [indices.get(format_id(class_id), -1) for class_id in self.params.catIds]

    def compute_arrays(self) -> Columns:
        params, classes = self.params, self.get_class_indices()
        axis_indices = {
            0: make_threshold_axis(params).indices,
            -3: classes,
            -2: make_range_axis(params).indices,
            -1: Axis.from_values("maxDets", params.maxDets).indices,
        }
        arrays = view_arrays(call_checked(native.boxeval_coco_arrays_new, self.result._handle), axis_indices)
        for array in arrays.values():
            array[..., np.array(classes) < 0, :, :] = -1
        return arrays
