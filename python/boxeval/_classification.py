"""A classifier's metrics."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from boxeval import _library
from boxeval._analysis import (
    PlottedAnalysis,
    TableAttribute,
    create_handle,
    make_confusion_matrix,
    warn_about,
)
from boxeval._errors import InputError
from boxeval._inputs import is_path
from boxeval._library import Handle, native
from boxeval._memory import Ids
from boxeval._options import make_options, serialize_options
from boxeval._thresholds import encode_fields

GOAL_FIELDS = ("target", "cost", "beta", "prevalence", "negatives")
REQUEST_FIELDS = (
    "counts",
    "truth",
    "predicted",
    "score",
    "positive",
    "threshold",
    "score_type",
    "count_column",
)


def convert_array(values: Any) -> NDArray[Any]:
    if hasattr(values, "detach"):
        values = values.detach().cpu()
        return np.asarray(values.double() if values.is_floating_point() else values)  # NumPy lacks bfloat16
    return np.array(values, object) if isinstance(values, (list, tuple)) else np.asarray(values)


def normalize_label(label: Any) -> Any:
    """1, 1.0 and True are one label."""
    label = label.item() if hasattr(label, "item") else label
    if isinstance(label, float) and label.is_integer():
        return int(label)
    if isinstance(label, (int, str)):
        return int(label) if isinstance(label, bool) else label
    raise InputError(f"a label is {label!r}; labels are integers or strings, and probabilities go in scores=")


def convert_labels(name: str, values: Any) -> Ids:
    labels = convert_array(values)
    if labels.ndim != 1:
        raise InputError(f"{name} has shape {labels.shape}; give one label for each case")
    if labels.dtype.kind in "bi":
        return Ids(labels.astype(np.int64))
    return Ids.from_values(list(map(normalize_label, labels.tolist())))


@dataclass(frozen=True)
class Cases:
    true_labels: Ids
    predicted_labels: Ids | None
    scores: NDArray[np.float64] | None
    score_labels: Ids | None

    @classmethod
    def from_arrays(cls, y_true: Any, y_pred: Any, scores: Any, classes: Any) -> Cases:
        true_labels = convert_labels("y_true", y_true)
        predicted_labels = None if y_pred is None else convert_labels("y_pred", y_pred)
        count = len(true_labels.numbers)
        if predicted_labels and len(predicted_labels.numbers) != count:
            raise InputError(f"y_true has {count} labels and y_pred has {len(predicted_labels.numbers)}")
        if scores is None:
            return cls(true_labels, predicted_labels, None, None)
        values = np.array(convert_array(scores), np.float64, order="C")
        if values.ndim not in (1, 2) or len(values) != count:
            raise InputError(f"scores has shape {values.shape}; expected ({count},) or ({count}, classes)")
        values = values.reshape(count, -1 if values.size else 1)
        classes = getattr(scores, "columns", np.arange(values.shape[1])) if classes is None else classes
        score_labels = convert_labels("classes", classes)
        if values.shape[1] > 1 and len(score_labels.numbers) != values.shape[1]:
            raise InputError(f"scores has {values.shape[1]} columns and classes has {len(classes)} labels")
        return cls(true_labels, predicted_labels, values, score_labels)

    def to_native(self) -> _library.ClassifierInput:
        arrays = _library.ClassifierArrays(len(self.true_labels.numbers), self.true_labels.to_native())
        if self.predicted_labels:
            arrays.predicted_labels = self.predicted_labels.to_native()
        if self.scores is not None and self.score_labels:
            arrays.scores, arrays.score_count = self.scores.ctypes.data, self.scores.shape[1]
            arrays.score_labels = self.score_labels.to_native()
        return _library.ClassifierInput(arrays=ctypes.pointer(arrays))


def run_classify(
    cases: Cases | None, fields: Mapping[str, Any], goal: Mapping[str, bytes], keywords: Mapping[str, Any]
) -> Handle:
    options = make_options(keywords)
    arguments = [ctypes.byref(_library.ClassifyRequest(goal=_library.Goal(**goal), **fields)), options]
    function = native.boxeval_classify_input if cases else native.boxeval_classify
    if cases:
        arguments.insert(0, ctypes.byref(cases.to_native()))
    return create_handle(
        "classification", function, *arguments, parent=(cases, options), cancel_flag=options.cancel_flag
    )


class Classification(PlottedAnalysis):
    """A classifier's metrics, overall and for each class. An undefined metric is NaN."""

    _KIND = "classification"
    _DISPLAYED_TABLES = ("metrics", "classes", "averages")

    summary = TableAttribute()
    classes = TableAttribute()
    averages = TableAttribute()

    def __init__(self, compute: Callable[[], Handle]) -> None:
        super().__init__(compute)
        self.metrics: dict[str, float] = {
            row["name"]: row["value"] for row in self.tables["metrics"].to_records()
        }
        self.notes = self._read_notes()

    @cached_property
    def confusion_matrix(self) -> NDArray[np.int64]:
        """Counts as [true, predicted], in the order of `classes`."""
        cells, indices = (
            self.tables["confusion_matrix"],
            {name: index for index, name in enumerate(self.classes["name"])},
        )
        true_indices, predicted_indices = (
            [indices[name] for name in cells[key]] for key in ("truth", "predicted")
        )
        return make_confusion_matrix(true_indices, predicted_indices, cells["count"], len(indices))

    def _list_metrics(self) -> Iterable[tuple[str, Any]]:
        yield from self.metrics.items()
        for row in self.averages.to_records():
            yield from ((f"{key}/{row['name']}", value) for key, value in row.items())


def classify(
    y_true: Any = None,
    y_pred: Any = None,
    *,
    scores: Any = None,
    classes: Sequence[Any] | None = None,
    exact_labels: bool = False,
    **options: Any,
) -> Classification:
    """Evaluates a classifier, as `boxeval classify` does, from a file, `counts` or arrays.

    `scores` is the positive class's score, or has a column for each of `classes`, by default 0, 1...
    """
    goal = encode_fields({key: options.pop(key, None) for key in GOAL_FIELDS})
    request = {key: options.pop(key, None) for key in REQUEST_FIELDS}
    cases = None
    if y_true is None or is_path(y_true):
        if y_pred is not None or scores is not None:
            raise TypeError("y_pred and scores need an array of true labels")
        request |= {"path": y_true}
    else:
        cases = Cases.from_arrays(y_true, y_pred, scores, classes)
        if request["positive"] is not None:
            request["positive"] = normalize_label(request["positive"])
    fields = {**encode_fields(request), "exact_labels": exact_labels}
    result = Classification(partial(run_classify, cases, fields, goal, serialize_options(options)))
    warn_about(result.notes, bool(options.get("quiet")))
    return result
