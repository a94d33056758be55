"""The result of `Result.thresholds`."""

from __future__ import annotations

import ctypes
import math
import os
from collections.abc import Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from boxeval import _library
from boxeval._analysis import PlottedAnalysis, TableAttribute, create_handle, warn_about
from boxeval._inputs import Path
from boxeval._library import Handle, call_checked, encode_c_string, native
from boxeval._options import make_options, serialize_value

if TYPE_CHECKING:
    from boxeval._result import Result


def encode_fields(keywords: Mapping[str, Any]) -> dict[str, bytes]:
    """For a structure whose fields are in command-line syntax."""
    return {
        key: encode_c_string(serialize_value(key, value))
        for key, value in keywords.items()
        if value is not None
    }


def read_saved_options(saved_path: bytes) -> dict[str, str]:
    """The merge and nms that a file's thresholds were chosen with."""
    options = make_options({})
    call_checked(native.boxeval_inherit_thresholds_options, options, saved_path)
    values = {name: native.boxeval_options_get(options, name.encode()) for name in ("merge", "nms")}
    return {name: os.fsdecode(value) for name, value in values.items() if value}


def find_nms_thresholds(result: Result, goal: Mapping[str, bytes], nms: str) -> Handle:
    parent = result._handle.parent
    if not isinstance(parent, tuple):  # a further IoU type, which has to become the primary one
        parent = result._evaluate_again(iou_type=result.iou_type)._handle.parent
    assert isinstance(parent, tuple)
    options = make_options({"nms": nms})
    arguments = parent[0], options, ctypes.byref(_library.Goal(**goal))
    function, cancel_flag = native.boxeval_find_nms_thresholds, options.cancel_flag
    return create_handle(
        "thresholds", function, *arguments, parent=(parent, options), cancel_flag=cancel_flag
    )


def find_thresholds(
    result: Result, goal: Mapping[str, bytes], saved_path: bytes | None, nms: str | None
) -> Handle:
    if nms and not saved_path:
        return find_nms_thresholds(result, goal, nms)
    options = {"nms": nms} if nms else {}
    if saved_path and os.path.isfile(saved_path):  # a pipe can be read only once
        saved = read_saved_options(saved_path)
        options = {name: saved[name] for name in saved if name not in result._request.options} | options
    if options:
        result = result._evaluate_again(**options)
    arguments = result._handle, ctypes.byref(_library.Goal(**goal)), saved_path
    return create_handle("thresholds", native.boxeval_find_thresholds, *arguments, parent=result._handle)


class Thresholds(PlottedAnalysis):
    """A confidence for all classes and one for each, with the metrics at them."""

    _KIND = "thresholds"
    _DISPLAYED_TABLES = ("averages", "classes")

    averages = TableAttribute()
    classes = TableAttribute()
    classes_at_overall = TableAttribute()
    lrp = TableAttribute()
    """oLRP and its parts: the mean, then each class with its LRP-optimal confidence."""

    def __init__(self, result: Result, goal: Mapping[str, Any], saved_path: Path | None, nms: Any) -> None:
        path = None if saved_path is None else encode_c_string(os.fsencode(saved_path))
        nms_text = None if nms is None else serialize_value("nms", nms)
        super().__init__(partial(find_thresholds, result, encode_fields(goal), path, nms_text))
        nms_iou = native.boxeval_thresholds_metric(self._handle, b"nms")
        self.nms: float | None = None if math.isnan(nms_iou) else nms_iou
        """The IoU of NMS: the best of a sweep, which is in `tables["nms_sweep"]`."""
        self.confidence: float = native.boxeval_thresholds_metric(self._handle, b"confidence")
        """The threshold for all classes."""
        self.notes = self._read_notes()
        warn_about(self.notes, result._is_quiet)

    def _list_metrics(self) -> Iterable[tuple[str, Any]]:
        for prefix, averages in self._list_type_tables("averages"):
            for row in averages.to_records():
                suffix = "" if row["name"] == "micro" else f"/{row['name']}"
                yield from ((prefix + key + suffix, value) for key, value in row.items())
        for prefix, lrp in self._list_type_tables("lrp"):
            yield from ((prefix + key, value) for key, value in lrp.to_records()[0].items() if "lrp" in key)
        yield "nms", self.nms
