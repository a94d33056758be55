"""The classes of lvis-api. The library's LVIS protocol computes the arrays."""

from __future__ import annotations

import heapq
import math
import os
from collections import OrderedDict, defaultdict
from operator import itemgetter
from typing import Any

import numpy as np

from boxeval import coco
from boxeval._coco_batch import compute_defined_mean
from boxeval._coco_dataset import Record, unwrap_results
from boxeval._coco_records import EMPTY_BOX, Findings
from boxeval._errors import InputError, UsageError

FREQUENCIES = ("r", "c", "f")
MAX_DETS = 300
UNLIMITED_MAX_DETS = 1_000_000
LOWEST_SCORE = -1e15  # that the library accepts
TITLES = {"AP": "Average Precision", "AR": "Average Recall"}
SIZES = ("small", "medium", "large")
# The key in `results`, then the IoU threshold, the area range and the frequency.
METRICS = (
    ("AP", None, "all", "all"),
    ("AP50", 0.5, "all", "all"),
    ("AP75", 0.75, "all", "all"),
    *((f"AP{size[0]}", None, size, "all") for size in SIZES),
    *((f"AP{frequency}", None, "all", frequency) for frequency in FREQUENCIES),
    ("AR@{}", None, "all", "all"),
    *((f"AR{size[0]}@{{}}", None, size, "all") for size in SIZES),
)


def group_by_frequency(ground_truth: Any, category_ids: Any) -> list[list[int]]:
    """For each of FREQUENCIES, its indices in `category_ids`."""
    frequencies = [ground_truth.cats.get(category_id, {}).get("frequency") for category_id in category_ids]
    return [[index for index, value in enumerate(frequencies) if value == name] for name in FREQUENCIES]


def average_selection(array: Any, thresholds: Any, iou: float | None) -> float:
    """The mean at `iou`, or at all `thresholds`, which are the first axis. -1 if no value is defined."""
    value = compute_defined_mean(array if iou is None else array[np.ravel(thresholds) == iou])
    return -1.0 if math.isnan(value) else value


def format_summary_line(
    kind: str, thresholds: Any, iou: float | None, area: str, max_dets: int, group: str | None, value: float
) -> str:
    iou_text = f"{thresholds[0]:.2f}:{thresholds[-1]:.2f}" if iou is None else f"{iou:.2f}"
    settings = f"IoU={iou_text:<9} | area={area:>6} | maxDets={max_dets:>3} " + (
        f"catIds={group:>3}" if group else ""
    )
    return f" {TITLES[kind]:<18} ({kind}) @[ {settings}] = {value:.3f}"


def select_records(index: dict[Any, Record], ids: Any) -> list[Record]:
    return list(index.values()) if ids is None else [index[record_id] for record_id in ids]


class LVIS(coco.COCO):
    """For ids, None selects all and an empty list selects none."""

    ann_to_rle, ann_to_mask, _create_index = coco.COCO.annToRLE, coco.COCO.annToMask, coco.COCO.createIndex
    img_ann_map = property(lambda self: self.imgToAnns)
    cat_img_map = property(lambda self: self.catToImgs)

    def __init__(self, annotation_path: Any) -> None:
        super().__init__(annotation_path)

    def get_ann_ids(self, img_ids: Any = None, cat_ids: Any = None, area_rng: Any = None) -> list[Any]:
        if any(ids is not None and not len(ids) for ids in (img_ids, cat_ids)):
            return []
        if area_rng is None:
            area_rng = () if cat_ids is None else (0, math.inf)
        return self.getAnnIds(
            () if img_ids is None else img_ids, () if cat_ids is None else cat_ids, area_rng
        )

    def get_cat_ids(self) -> list[Any]:
        return list(self.cats)

    def get_img_ids(self) -> list[Any]:
        return list(self.imgs)

    def load_anns(self, ids: Any = None) -> list[Record]:
        return select_records(self.anns, ids)

    def load_cats(self, ids: Any) -> list[Record]:
        return select_records(self.cats, ids)

    def load_imgs(self, ids: Any) -> list[Record]:
        return select_records(self.imgs, ids)


def load_ground_truth(source: Any) -> Any:
    return LVIS(source) if isinstance(source, (str, os.PathLike, dict)) else source


class LVISResults(LVIS):
    """The `max_dets` highest scores of each image, or all if that is negative."""

    _has_mask_areas = False  # known once `dataset` is built, whose records all have a "bbox"

    def __init__(self, lvis_gt: Any, results: Any, max_dets: int = MAX_DETS) -> None:
        vars(self).update(vars(coco.COCO.loadRes(load_ground_truth(lvis_gt), results)))
        self._max_dets = max_dets if max_dets >= 0 else UNLIMITED_MAX_DETS

    def limit_dets_per_image(self, anns: list[Record], max_dets: int) -> list[Record]:
        by_image = defaultdict(list)
        for record in anns:
            by_image[record["image_id"]].append(record)
        return [
            record
            for records in by_image.values()
            for record in (
                records
                if len(records) <= max_dets
                else heapq.nlargest(max_dets, records, itemgetter("score"))
            )
        ]

    def get_top_results(self, img_id: Any, score_thrs: float) -> list[Record]:
        return [record for record in self.imgToAnns.get(img_id, ()) if record["score"] > score_thrs]

    def _build_results_dataset(self) -> dict[str, Any]:
        records = unwrap_results(self._load_document() or [])
        self._sections["annotations"] = self.limit_dets_per_image(records, self._max_dets)
        self._has_mask_areas = bool(records) and "bbox" not in records[0]
        return super()._build_results_dataset()


class Params:
    def __init__(self, iou_type: str) -> None:
        defaults = coco.Params()
        self.iou_type, self.use_cats, self.max_dets = iou_type, 1, MAX_DETS
        self.img_ids: Any = []
        self.cat_ids: Any = []
        self.iou_thrs, self.rec_thrs = defaults.iouThrs, defaults.recThrs
        self.area_rng, self.area_rng_lbl = defaults.areaRng, defaults.areaRngLbl
        self.img_count_lbl = list(FREQUENCIES)


def replace_non_finite(record: Record, findings: Findings) -> Record:
    """lvis-api drops a result whose box has no positive area, as the protocol does with EMPTY_BOX."""
    if not all(map(math.isfinite, record["bbox"])):
        findings.add("non-finite-boxes", [0])
        record = {**record, "bbox": list(EMPTY_BOX)}
    if math.isnan(record["score"]):
        findings.add("nan-scores", [0])
        record = {**record, "score": LOWEST_SCORE}
    return record


class ProtocolEvaluation(coco.COCOeval):
    _protocol = "lvis"

    def evaluate(self) -> None:
        """The library rejects non-finite results, which must not end a training run under the installer."""
        try:
            super().evaluate()
        except InputError:
            findings = Findings()
            records = self.cocoDt.dataset["annotations"] if self._is_lenient else []
            finite_records = [replace_non_finite(record, findings) for record in records]
            if not findings.messages:
                raise
            findings.report(findings.messages)
            if self.cocoDt._has_mask_areas:
                self._options = {**self._options, "pred_area": "mask"}
            self.cocoDt = coco.COCO.loadRes(self.cocoGt, finite_records)
            super().evaluate()


class LVISEval:
    """As in lvis-api, LVISResults applies the limit, and `params.max_dets` only appears in names."""

    def __init__(self, lvis_gt: Any, lvis_dt: Any, iou_type: str = "segm") -> None:
        if iou_type not in ("bbox", "segm", "boundary"):
            raise UsageError(f"`iou_type` is {iou_type!r}; choose from bbox, segm, boundary")
        self.lvis_gt = load_ground_truth(lvis_gt)
        self.lvis_dt = lvis_dt if isinstance(lvis_dt, LVISResults) else LVISResults(self.lvis_gt, lvis_dt)
        self.params = Params(iou_type)
        self.params.img_ids, self.params.cat_ids = sorted(self.lvis_gt.imgs), sorted(self.lvis_gt.cats)
        self.eval: dict[str, Any] = {}
        self.results: dict[str, float] = OrderedDict()
        self._evaluation: ProtocolEvaluation | None = None

    def evaluate(self) -> None:
        params = self.params
        if not params.use_cats:
            raise UsageError("params.use_cats is 0, but LVIS verifies each category separately; set it to 1")
        options: dict[str, Any] = {"pred_area": "mask"} if self.lvis_dt._has_mask_areas else {}
        evaluation = ProtocolEvaluation(self.lvis_gt, self.lvis_dt, params.iou_type, **options)
        vars(evaluation.params).update(
            imgIds=params.img_ids,
            catIds=[*self.lvis_gt.cats, *params.cat_ids],  # the limit counts every category's results
            iouThrs=params.iou_thrs,
            recThrs=params.rec_thrs,
            areaRng=params.area_rng,
            areaRngLbl=params.area_rng_lbl,
            maxDets=[self.lvis_dt._max_dets],
            useCats=1,
        )
        evaluation.evaluate()
        params.img_ids, self._evaluation = evaluation.params.imgIds, evaluation
        self.freq_groups = group_by_frequency(self.lvis_gt, params.cat_ids)

    def accumulate(self) -> None:
        if self._evaluation is None:
            raise UsageError("call evaluate() before accumulate()")
        self._evaluation.accumulate()
        source = self._evaluation.eval
        indices = {category_id: index for index, category_id in enumerate(self._evaluation.params.catIds)}
        order = [indices[category_id] for category_id in self.params.cat_ids]
        arrays = {name: source[name][..., 0].take(order, -2) for name in ("precision", "recall")}
        self.eval = {
            "params": self.params,
            "counts": list(arrays["precision"].shape),
            "date": source["date"],
            **arrays,
        }

    def summarize(self) -> None:
        if not self.eval:
            raise UsageError("call accumulate() before summarize()")
        params, groups = self.params, dict(zip(FREQUENCIES, self.freq_groups))
        for key, iou, area, frequency in METRICS:
            ranges = [index for index, label in enumerate(params.area_rng_lbl) if label == area]
            array = self.eval["precision" if key.startswith("AP") else "recall"][..., ranges]
            array = array[..., groups.get(frequency, slice(None)), :]
            self.results[key.format(params.max_dets)] = average_selection(array, params.iou_thrs, iou)

    def run(self) -> None:
        self.evaluate()
        self.accumulate()
        self.summarize()

    def print_results(self) -> None:
        params = self.params
        for (key, iou, area, frequency), value in zip(METRICS, self.results.values()):
            label = area if area == "all" else area[0]
            print(
                format_summary_line(key[:2], params.iou_thrs, iou, label, params.max_dets, frequency, value)
            )

    def get_results(self) -> dict[str, float]:
        return self.results
