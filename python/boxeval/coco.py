"""A replacement for pycocotools: `from boxeval.coco import COCO, COCOeval`."""

from __future__ import annotations

import datetime
import itertools
import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from boxeval._coco_batch import RUNNING_OPTIONS, Arrays, BatchParams, compute_defined_mean, list_coco_metrics
from boxeval._coco_cells import CellList, match_cells, sort_results
from boxeval._coco_dataset import COCO, Record
from boxeval._coco_evaluation import Evaluation, find_run_requirement, list_tolerated_codes
from boxeval._coco_masks import find_patched_function, has_replaced_method
from boxeval._coco_params import Params, apply_options, check_iou_type, copy_params, sort_param_ids
from boxeval._coco_records import Selection
from boxeval._coco_run import Run
from boxeval._errors import UnsupportedError, UsageError
from boxeval._installer import InstallsWhenUnpickled, get_installation, init_as_pycocotools
from boxeval._library import SummaryMetric
from boxeval._options import serialize_options
from boxeval._result import Result

__all__ = ["COCO", "COCOeval", "Params", "init_as_pycocotools"]

FIRST_METRIC_MAX_DETS = 100
KEYPOINTS_MAX_DETS = 20
PARAMS_OPTIONS = ("iou", "max_dets", "area_ranges", "class_agnostic", "images", "classes", "protocol")


def select_max_dets(metrics: list[SummaryMetric], params: Any) -> list[int]:
    """Each metric's detection limit. pycocotools takes them from `params.maxDets` by index: one for each
    metric with a limit of its own, and the next for all others."""
    max_dets = list(params.maxDets)
    if params.iouType == "keypoints":
        return [KEYPOINTS_MAX_DETS if KEYPOINTS_MAX_DETS in max_dets else max_dets[-1]] * len(metrics)
    remaining = itertools.chain(max_dets, itertools.repeat(max_dets[-1]))
    own_limits = {index: next(remaining) for index, metric in enumerate(metrics) if metric.max_dets}
    # pycocotools takes its first metric at 100 regardless, and gives -1 if `max_dets` lacks that value.
    if FIRST_METRIC_MAX_DETS in max_dets:
        own_limits[0] = FIRST_METRIC_MAX_DETS
    default_limit = next(remaining)
    return [own_limits.get(index, default_limit) for index in range(len(metrics))]


class COCOeval(InstallsWhenUnpickled):
    """pycocotools' evaluation. Keywords are the command's options, such as ignore_unknown=True."""

    _protocol = "coco"  # a subclass may name another, which has no per-image state
    _is_lenient = False  # whether input is scored as given, as under init_as_pycocotools
    _params_class: Any = Params
    _selection_class = Selection  # a subclass of it may change the rows, and then scores every input
    _options: dict[str, Any] = {}  # noqa: RUF012 - replaced, never changed
    _evaluation: Evaluation | None = None
    _cells: CellList | None = None
    _accumulated: Run | Arrays | None = None
    _eval: dict[str, Any] | None = None
    print_function: Callable[[str], Any] | None = None

    result: Result  # boxeval's own view of the last `evaluate`, with the class table, curves and plots
    ious: dict[Any, Any]
    _gts: dict[Any, list[Record]]
    _dts: dict[Any, list[Record]]

    def __init__(
        self,
        cocoGt: Any = None,
        cocoDt: Any = None,
        iouType: str = "segm",
        *,
        print_function: Callable[[str], Any] | None = None,
        **options: Any,
    ) -> None:
        for keyword in serialize_options(options):
            if keyword in PARAMS_OPTIONS:
                raise TypeError(
                    f"COCOeval takes no {keyword}: it follows COCO's rules, as `params` sets them"
                )
        if installation := get_installation():
            self._is_lenient, options = True, installation.options | options
        self.cocoGt, self.cocoDt, self.print_function = cocoGt, cocoDt, print_function
        self.params = self._params_class(iouType, cocoGt)
        self._options = apply_options(self.params, options)
        self._paramsEval: Any = {}
        self.stats: Any = []

    def evaluate(self) -> None:
        """Loads, checks and scores the data under `params`."""
        params = self.params
        if params.useSegm is not None:
            params.iouType = "segm" if params.useSegm == 1 else "bbox"
        check_iou_type(params.iouType)
        params.maxDets = sorted(params.maxDets)
        self._reset()
        patched_name = find_patched_function(params.iouType, (self.cocoGt, self.cocoDt))
        if patched_name and (requirement := find_run_requirement(self._get_options(), params.iouType)):
            raise UnsupportedError(f"a patched {patched_name} is not available with {requirement}")
        if patched_name or has_replaced_method(self, PER_CELL_METHODS):
            self._evaluate_cells()
        else:
            self._evaluation = Evaluation(
                self.cocoGt, self.cocoDt, params, self._get_options(), self._is_lenient, self._selection_class
            )
            self._cells = None if self._evaluation.run else CellList(self._evaluation.cells)
        self._paramsEval = copy_params(params)

    def accumulate(self, p: Any = None) -> None:
        """Makes `eval` available. Its arrays are built when first read."""
        evaluated, params = self._paramsEval, self.params if p is None else p
        run = self._evaluation and self._evaluation.run
        if not evaluated or (run is None and self._cells is None):
            raise UsageError("call evaluate() first")
        for name in ("iouThrs", "maxDets", "areaRng", "useCats", "imgIds", "catIds"):
            is_set = name in vars(params) or name in vars(evaluated)
            if is_set and not np.array_equal(getattr(params, name), getattr(evaluated, name)):
                raise UnsupportedError(
                    f"params.{name} differs from what was evaluated; set it, then evaluate()"
                )
        self._eval, self._eval_params = None, params
        if run and self._cells is None and np.array_equal(params.recThrs, evaluated.recThrs):
            self._accumulated = run
        else:
            running_options = {name: self._options.get(name) for name in RUNNING_OPTIONS}
            class_count = len(params.catIds) if params.useCats else 1
            self._accumulated = self.evalImgs.accumulate(
                BatchParams.from_params(params), class_count, running_options
            )

    def summarize(self) -> None:
        """Prints the protocol's metrics, and sets `stats` to them."""
        source, params = self._accumulated, self.params
        if not self._eval and source is None:
            raise UsageError("call accumulate() before summarize()")
        # `eval` may have been assigned, or changed after it was read.
        run = source if isinstance(source, Run) and (not self._eval or self._protocol != "coco") else None
        metrics = run.summary_metrics if run else list_coco_metrics(params.iouType)
        stats = []
        for index, (metric, limit) in enumerate(zip(metrics, select_max_dets(metrics, params))):
            name, area_label = (
                "precision" if metric.short_title == b"AP" else "recall",
                metric.area_range.decode(),
            )
            if run and area_label in self._list_area_labels():
                value = run.get_summary_value(index, limit)
            else:
                value = self._compute_mean(name, metric.iou, area_label, limit)
            stats.append(-1.0 if math.isnan(value) else value)
            self._print_metric(metric, limit, stats[-1])
        self.stats = np.array(stats)

    @property
    def eval(self) -> dict[str, Any]:
        if self._eval is None:
            self._eval, source = {}, self._accumulated
            if source is not None:
                arrays = source.compute_arrays() if isinstance(source, Run) else source.expand()
                date = datetime.datetime.now().strftime("%Y-%m-%d %H:%M:%S")
                counts = list(arrays["precision"].shape)
                self._eval = {"params": self._eval_params, "counts": counts, "date": date, **arrays}
        return self._eval

    @eval.setter
    def eval(self, value: dict[str, Any]) -> None:
        self._eval, self._accumulated = value, None

    @property
    def evalImgs(self) -> CellList:
        if self._cells is None:
            self._cells = CellList(self._evaluation.cells if self._evaluation else ())
        return self._cells

    @evalImgs.setter
    def evalImgs(self, cells: Any) -> None:
        self._cells = cells if isinstance(cells, CellList) else CellList(() if cells is None else cells)

    def _prepare(self) -> None:
        """Sets `_gts` and `_dts`: the records of each image and category in `params`."""
        self._reset()
        selection = self._make_selection(self.params)
        selection.check_ids()
        self._gts = selection.group_records(self.cocoGt, is_ground_truth=True)
        self._dts = selection.group_records(self.cocoDt, is_ground_truth=False)
        self._report_findings(selection)

    def computeIoU(self, imgId: Any, catId: Any) -> Any:
        """[result, object] with the results by descending score, or [] if there is none of either."""
        return self._compute_cell_overlaps(imgId, catId)

    def computeOks(self, imgId: Any, catId: Any) -> Any:
        return self._compute_cell_overlaps(imgId, catId)

    def evaluateImg(self, imgId: Any, catId: Any, aRng: Any, maxDet: int) -> dict[str, Any] | None:
        """One cell of `evalImgs`, from `_gts`, `_dts` and `ious`."""
        objects, results = self._get_cell_records(imgId, catId)
        if not objects and not results:
            return None
        # All area ranges are matched in one call, and each cell is kept until its range is requested.
        overlaps, key = self.ious[imgId, catId], (imgId, catId, maxDet)
        pending = vars(self).setdefault("_pending_cells", {})
        used_overlaps, cells = pending.get(key, (None, {}))
        if used_overlaps is not overlaps or tuple(aRng) not in cells:
            ranges = list(map(tuple, self.params.areaRng))
            ranges = ranges if tuple(aRng) in ranges else [tuple(aRng)]
            cells = dict(
                zip(
                    ranges,
                    match_cells(objects, sort_results(results)[:maxDet], overlaps, self.params, ranges),
                )
            )
            pending[key] = overlaps, cells
        cell = cells.pop(tuple(aRng))
        return {"image_id": imgId, "category_id": catId, "aRng": aRng, "maxDet": maxDet, **cell}

    def __getattr__(self, name: str) -> Any:
        """`evaluate` needs none of these, so they are built on first access."""
        evaluation = self._evaluation
        if name == "result":  # not a property, so that a subclass can assign it
            if evaluation is None:
                raise UsageError("call evaluate() first")
            return evaluation.get_run().result
        if name in ("_gts", "_dts"):
            groups: dict[Any, list[Record]] = defaultdict(list)
            if evaluation:
                coco = evaluation.ground_truth if name == "_gts" else evaluation.results
                selection = replace(self._make_selection(evaluation.params), results=evaluation.results)
                groups = selection.group_records(coco, is_ground_truth=name == "_gts")
            setattr(self, name, groups)
        elif name == "ious":
            self.ious = evaluation.cells.compute_ious() if evaluation else {}
        return object.__getattribute__(self, name)

    def _get_options(self) -> dict[str, Any]:
        return {**self._options, "protocol": self._protocol}

    def _reset(self) -> None:
        self._evaluation = self._cells = self._accumulated = self._eval = None
        for name in ("_gts", "_dts", "ious", "_pending_cells"):
            vars(self).pop(name, None)

    def _make_selection(self, params: Any) -> Selection:
        requirement = find_run_requirement(self._get_options(), params.iouType)
        if self._evaluation:
            requirement = self._evaluation.run_requirement
        if requirement:
            raise UnsupportedError(f"_gts, _dts and ious are not available with {requirement}")
        return self._selection_class(self.cocoGt, self.cocoDt, params, self._options)

    def _report_findings(self, selection: Selection) -> None:
        if selection.findings.messages:
            selection.findings.report(list_tolerated_codes(self._options, self._is_lenient))

    def _get_cell_records(self, image_id: Any, category_id: Any) -> tuple[list[Record], list[Record]]:
        if self.params.useCats:
            return self._gts.get((image_id, category_id), []), self._dts.get((image_id, category_id), [])
        objects, results = (
            [record for category in self.params.catIds for record in groups.get((image_id, category), ())]
            for groups in (self._gts, self._dts)
        )
        return objects, results

    def _compute_cell_overlaps(self, image_id: Any, category_id: Any) -> Any:
        objects, results = self._get_cell_records(image_id, category_id)
        if not objects or not results:
            return []
        selection = self._make_selection(self.params)
        overlaps = selection.compute_overlaps(sort_results(results)[: self.params.maxDets[-1]], objects)
        self._report_findings(selection)
        return overlaps

    def _evaluate_cells(self) -> None:
        """Calls each of PER_CELL_METHODS like pycocotools, if one of them or of their callees is replaced."""
        params = self.params
        sort_param_ids(params)
        self._prepare()
        compute = self.computeOks if params.iouType == "keypoints" else self.computeIoU
        category_ids = params.catIds if params.useCats else [-1]
        self.ious = {key: compute(*key) for key in itertools.product(params.imgIds, category_ids)}
        cells = itertools.product(category_ids, params.areaRng, params.imgIds)
        self._cells = CellList(
            self.evaluateImg(image, category, bounds, params.maxDets[-1]) for category, bounds, image in cells
        )

    def _list_area_labels(self) -> list[str]:
        return list(self.params.areaRngLbl)[: len(self.params.areaRng)]

    def _compute_mean(self, name: str, iou: float | None, area_label: str, max_dets: int) -> float:
        """Of `eval[name]`, over all thresholds unless `iou` is set. NaN if no value is defined."""
        params, source, labels = self.params, self._accumulated, self._list_area_labels()
        if area_label not in labels:
            return math.nan
        arrays = source.arrays if isinstance(source, Arrays) and not self._eval else self.eval
        limits = [index for index, limit in enumerate(params.maxDets) if limit == max_dets]
        array = np.asarray(arrays[name])[..., labels.index(area_label), limits]
        return compute_defined_mean(array[np.ravel(params.iouThrs) == iou] if iou else array)

    def _print_metric(self, metric: SummaryMetric, max_dets: int, value: float) -> None:
        title = f"{metric.title.decode():<18} ({metric.short_title.decode()})"
        thresholds, area_range = np.ravel(self.params.iouThrs), metric.area_range.decode()
        iou = f"{metric.iou:.2f}" if metric.iou else f"{thresholds[0]:.2f}:{thresholds[-1]:.2f}"
        (self.print_function or print)(
            f" {title} @[ IoU={iou:<9} | area={area_range:>6} | maxDets={int(max_dets):>3} ] = {value:.3f}"
        )


PER_CELL_METHODS = {
    name: vars(COCOeval)[name] for name in ("_prepare", "computeIoU", "computeOks", "evaluateImg")
}
