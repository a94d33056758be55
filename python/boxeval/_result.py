"""The result of an evaluation."""

from __future__ import annotations

import json
import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import count, takewhile
from typing import TYPE_CHECKING, Any

from boxeval import _library
from boxeval._analysis import (
    PlottedAnalysis,
    TableAttribute,
    make_confusion_matrix,
    make_key_names,
    select_defined,
    warn_about,
)
from boxeval._check import Check
from boxeval._error_analysis import ErrorAnalysis
from boxeval._errors import UsageError
from boxeval._inputs import Input, Path, load_inputs
from boxeval._library import Handle, call_checked, call_interruptibly, get_result_function, native
from boxeval._options import Options, make_options, serialize_options
from boxeval._thresholds import Thresholds

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from boxeval._library import Floats
    from boxeval._table import Table

_NON_METRIC_KEYS = ("id", "name", "images", "objects", "predictions", "tp", "fp", "fn")


def _convert_metric(value: float | None) -> float:
    """JSON has 1 for 1.0, and null for NaN."""
    return math.nan if value is None else float(value)


@dataclass(frozen=True)
class Curves:
    """What the plots show. There is a row for each class that has objects, then one for the class mean."""

    names: list[str]
    iou: float
    ap: Floats  # of each row
    confidence: Floats
    precision: Floats  # [row, i], at confidence[i], as are recall and f1
    recall: Floats
    f1: Floats
    recall_axis: Floats
    precision_at_recall: Floats  # [row, i], at recall_axis[i]


@dataclass(frozen=True)
class Request:
    """Everything that determines an evaluation. It can be pickled."""

    ground_truth: Input
    predictions: Input
    options: Mapping[str, Any]  # as serialize_options returns them
    has_intervals: bool = False
    recalls: Floats | None = None
    allows_no_objects: bool = False

    def __call__(self) -> Handle:
        options = make_options(self.options)
        if self.allows_no_objects:
            native.boxeval_options_allow_no_objects(options)
        return call_interruptibly(
            lambda: self.evaluate(load_inputs(self.ground_truth, self.predictions, options), options),
            options.cancel_flag,
        )

    def evaluate(self, data: Handle, options: Options) -> Handle:
        points = (None, 0) if self.recalls is None else (self.recalls.ctypes.data, len(self.recalls))
        address = call_checked(native.boxeval_evaluate_at_recalls, data, options, *points)
        evaluation = Handle(address, get_result_function("evaluation", "free"), (data, options))
        if self.has_intervals:
            call_checked(native.boxeval_add_intervals, evaluation)
        return evaluation


def borrow_iou_type(primary: Handle, name: bytes) -> Handle:
    return Handle(native.boxeval_find_iou_type(primary, name), lambda _: None, primary)


def evaluate_iou_type(request: Request, name: bytes) -> Handle:
    return borrow_iou_type(request(), name)


class Result(PlottedAnalysis):
    """The metrics, tables and curves of the primary IoU type. An undefined metric is NaN."""

    _KIND = "evaluation"
    _PICKLED_FORMATS = (*PlottedAnalysis._PICKLED_FORMATS, _library.FULL_JSON)
    _DISPLAYED_TABLES = ("classes", "slices")
    _HAS_PLOT_BREAKDOWNS = True
    _DISPLAYED_PLOTS = ("*PR_curve", "*F1_curve", "confusion_matrix_normalized")

    matches = TableAttribute()
    """Every object and prediction, with its match, IoU and error type."""

    def __init__(self, request: Request, primary: Handle | None = None, iou_type: bytes = b"") -> None:
        if primary:
            super().__init__(
                partial(evaluate_iou_type, request, iou_type), borrow_iou_type(primary, iou_type)
            )
        else:
            super().__init__(request)
        self._request = request
        handle = self._handle
        names = takewhile(bool, (native.boxeval_metric_name(handle, index) for index in count()))
        self.metrics: dict[str, float] = {
            name.decode(): native.boxeval_metric(handle, name) for name in names
        }
        self.notes = self._read_notes()
        own_type, *types = takewhile(
            bool, (native.boxeval_get_iou_type_name(handle, index) for index in count())
        )
        self.iou_type: str = own_type.decode()
        self._further_results = {name.decode(): Result(request, handle, name) for name in types}

    @property
    def iou_types(self) -> dict[str, Result]:
        """The result of each IoU type, starting with this one."""
        return {self.iou_type: self} | self._further_results

    @cached_property
    def classes(self) -> list[dict[str, Any]]:
        """The class table, one dictionary per row, with the keys of the JSON report."""
        return [
            {key: value if key in _NON_METRIC_KEYS else _convert_metric(value) for key, value in row.items()}
            for row in json.loads(self.to_json())["classes"]
        ]

    @cached_property
    def curves(self) -> Curves:
        address = call_checked(native.boxeval_curves_new, self._handle)
        owner = Handle(address, native.boxeval_curves_free, self._handle)
        curves = _library.Curves.from_address(address)
        rows, points = curves.class_count + 1, curves.points
        return Curves(
            names=[name.decode() for name in curves.names[: curves.class_count]],
            iou=curves.iou,
            ap=owner.view(curves.ap, rows).copy(),
            **{
                axis: owner.view(getattr(curves, axis), points).copy()
                for axis in ("confidence", "recall_axis")
            },
            **{
                name: owner.view(getattr(curves, name), rows, points).copy()
                for name in ("precision", "recall", "f1", "precision_at_recall")
            },
        )

    @cached_property
    def confusion_matrix(self) -> NDArray[np.int64]:
        """Counts as [true, predicted], in the order of `classes`, with the background last."""
        cells = self.tables["confusion_matrix"]
        return make_confusion_matrix(
            cells["true_index"], cells["predicted_index"], cells["count"], len(self.classes) + 1
        )

    @property
    def slices(self) -> Table:
        """The metrics of each group of images."""
        return self._get_slice_table("slices")

    @property
    def slice_summary(self) -> Table:
        """Each metric's mean and standard deviation over the slices, as for k-fold cross-validation."""
        return self._get_slice_table("slice_summary")

    def _get_slice_table(self, name: str) -> Table:
        if name not in self.tables:
            raise UsageError(
                'the result has no slices; pass slice="field", a file or {image: group} to evaluate'
            )
        return self.tables[name]

    @cached_property
    def intervals(self) -> Table:
        """The 95% interval of each metric, overall and by class. Computed now without intervals=True."""
        from boxeval._table import take_table  # late: see __init__.py

        if "intervals" in self.tables:
            return self.tables["intervals"]
        handle, options = self._handle, make_options(self._request.options)
        return call_interruptibly(
            lambda: take_table(call_checked(native.boxeval_compute_intervals, handle, options)),
            options.cancel_flag,
        )

    def errors(self, top: int | None = 5) -> ErrorAnalysis:
        """The analysis of `boxeval errors`. Its text shows `top` rows of each list; None shows all."""
        return ErrorAnalysis(self, top)

    def thresholds(
        self,
        target: str | Mapping[str, float] | None = None,
        *,
        cost: str | Mapping[str, float] | None = None,
        beta: float | None = None,
        prevalence: float | None = None,
        negatives: float | None = None,
        apply: Path | None = None,
        nms: str | float | Iterable[float] | None = None,
    ) -> Thresholds:
        """The confidences that `boxeval thresholds` finds; by default, those of the best F1.

        `nms`, such as "0.4:0.8:0.05" or [0.5, 0.7], lists IoUs of NMS to choose the best of.
        """
        goal = {
            "target": target,
            "cost": cost,
            "beta": beta,
            "prevalence": prevalence,
            "negatives": negatives,
        }
        return Thresholds(self, goal, apply, nms)

    def _evaluate_again(self, **options: str) -> Result:
        """The result of this IoU type with other `options`."""
        request = replace(self._request, options={**self._request.options, **options}, has_intervals=False)
        return Result(request).iou_types[self.iou_type]

    def check(self, baseline: Path | Result | None = None, **rules: Any) -> Check:
        """Applies the rules of `boxeval check`, such as max_drop=0.005 or min={"mAP50": 0.6}."""
        return Check(self, baseline, rules)

    def to_dict(self, prefix: str = "", *, per_class: bool = False) -> dict[str, float]:
        """The defined metrics as a flat dictionary, for MLflow or TensorBoard. `prefix` starts each key.

        Further IoU types have keys like "segm.mAP", and `per_class` adds keys like "mAP/person".
        """
        return select_defined(self._list_metrics(per_class), prefix)

    def to_json(self, path: Path | None = None, *, full: bool = False) -> str:
        """The report of `boxeval eval --json`, which also serves as a baseline. Saves it if given a path.

        `full` adds every metric that a gate can check, as --full-json does.
        """
        return self._export(_library.FULL_JSON if full else _library.JSON, path)

    def to_html(self, path: Path | None = None) -> str:
        """A self-contained HTML page. Saves it if given a path."""
        return self._export(_library.HTML, path)

    def __repr__(self) -> str:
        return f"<boxeval.Result mAP={self.metrics['mAP']:.3f} mAP50={self.metrics['mAP50']:.3f}>"

    def __getstate__(self) -> dict[str, Any]:
        _ = self.curves  # fills its cache
        return super().__getstate__()

    def _repr_html_(self) -> str:
        from boxeval._table import format_html_table  # late: see __init__.py

        results = self.iou_types
        names = list({name: None for result in results.values() for name in result.metrics})
        columns = {name: [result.metrics.get(name) for result in results.values()] for name in names}
        return format_html_table({"IoU type": list(results), **columns}) + super()._repr_html_()

    def _list_displayed_tables(self) -> Iterator[tuple[str, Table]]:
        for iou_type, result in self.iou_types.items():
            for name in self._DISPLAYED_TABLES:
                if name in result.tables:
                    yield f"{name} ({iou_type})", result.tables[name]

    def _list_metrics(self, per_class: bool = False) -> Iterable[tuple[str, Any]]:
        for name, result in self.iou_types.items():
            prefix = "" if result is self else f"{name}."
            yield from ((prefix + key, value) for key, value in result.metrics.items())
            rows = [row for row in result.classes if row["objects"]] if per_class else []
            for class_name, row in zip(make_key_names(row["name"] for row in rows), rows):
                yield from (
                    (f"{prefix}{key}/{class_name}", row[key]) for key in row if key not in _NON_METRIC_KEYS
                )

    @property
    def _is_quiet(self) -> bool:
        return self._request.options.get("quiet") == "true"


# In a training loop, a model routinely predicts classes that the validation set lacks.
EXPECTED_NOTE_CODES = ("classes-without-objects", "predicted-only-classes")


def evaluate_inputs(
    ground_truth: Input,
    predictions: Input,
    options: Mapping[str, Any],
    suppressed_codes: Collection[str] = (),
    **request_fields: Any,
) -> Result:
    """Evaluates, and warns about each note that is not in `suppressed_codes`."""
    result = Result(Request(ground_truth, predictions, serialize_options(options), **request_fields))
    warn_about(result.notes, result._is_quiet, suppressed_codes)
    return result
