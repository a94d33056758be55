"""The dataset and evaluation classes of faster-coco-eval."""

from __future__ import annotations

import copy
import logging
import math
from collections.abc import Callable, Mapping
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np

from boxeval import coco
from boxeval._coco_dataset import Record
from boxeval._coco_masks import convert_segmentation
from boxeval._coco_records import Selection
from boxeval._errors import UnsupportedError, UsageError
from boxeval._lvis import FREQUENCIES, average_selection, format_summary_line, group_by_frequency

LOGGER = logging.getLogger("faster_coco_eval")
BOUNDARY_DILATION_RATIO = 0.02
DEFAULT_MAX_DETS = [1, 10, 100]
RECALL_NAMES = ("AR_all", "AR_second", "AR_third")  # at the first three of `maxDets`
FIXED_THRESHOLDS = {"50": 0.5, "75": 0.75}


def make_alias(name: str) -> Any:
    return property(lambda self: getattr(self, name), lambda self, value: setattr(self, name, value))


def segmToRle(segm: Any, w: int, h: int) -> Any:
    return convert_segmentation(segm, {"height": h, "width": w})


class COCO(coco.COCO):
    img_ann_map, cat_img_map = make_alias("imgToAnns"), make_alias("catToImgs")
    load_anns, load_cats, load_imgs = make_alias("loadAnns"), make_alias("loadCats"), make_alias("loadImgs")

    def __init__(
        self, annotation_file: Any = None, use_deepcopy: bool = False, print_function: Any = None
    ) -> None:
        """Loading prints nothing, so `print_function` is only stored."""
        is_dictionary = isinstance(annotation_file, dict)
        copy_source = copy.deepcopy if use_deepcopy else copy.copy
        super().__init__(copy_source(annotation_file) if is_dictionary else annotation_file)
        self.annotation_file, self.print_function = annotation_file, print_function or LOGGER.debug

    def loadRes(self, resFile: Any, min_score: float = 0.0) -> coco.COCO:
        results = coco.COCO.loadRes(self, resFile)
        if min_score:
            records = results._load_document()
            results = coco.COCO.loadRes(
                self, [record for record in records if record.get("score", 1) >= min_score]
            )
        results.__class__ = COCO
        return results

    def get_ann_ids(
        self, img_ids: Any = (), cat_ids: Any = (), area_rng: Any = (), iscrowd: Any = None
    ) -> list[Any]:
        return self.getAnnIds(img_ids, cat_ids, area_rng, iscrowd)

    def get_cat_ids(self, cat_names: Any = (), sup_names: Any = (), cat_ids: Any = ()) -> list[Any]:
        return self.getCatIds(cat_names, sup_names, cat_ids)

    def get_img_ids(self, img_ids: Any = (), cat_ids: Any = ()) -> list[Any]:
        return self.getImgIds(img_ids, cat_ids)


class Params(coco.Params):
    iou_type, img_ids, cat_ids = make_alias("iouType"), make_alias("imgIds"), make_alias("catIds")
    iou_thrs, rec_thrs, max_dets = make_alias("iouThrs"), make_alias("recThrs"), make_alias("maxDets")
    area_rng, area_rng_lbl, use_cats = make_alias("areaRng"), make_alias("areaRngLbl"), make_alias("useCats")


class FederatedSelection(Selection):
    """`lvis_style`: only the results of the categories that their image is annotated or verified for."""

    def select_uniform_results(self) -> None:
        return None

    def select_records(self, coco: Any) -> list[Record]:
        records = super().select_records(coco)
        if coco is not self.results:
            return records
        selected: list[Record] = []
        for image_id, image_records in groupby(records, itemgetter("image_id")):
            image = self.ground_truth.imgs.get(image_id, {})
            verified = {record["category_id"] for record in self.ground_truth.imgToAnns.get(image_id, ())}
            verified.update(image.get("neg_category_ids", ()))
            incomplete = set(image.get("not_exhaustive_category_ids", ()))
            # The matcher ignores an unmatched result whose area is outside every range.
            selected += [
                {**record, "area": -math.inf} if record["category_id"] in incomplete else record
                for record in image_records
                if record["category_id"] in verified
            ]
        return selected


class COCOeval_faster(coco.COCOeval):
    """`separate_eval` and the two worker counts are accepted, and change nothing."""

    _params_class = Params
    _is_lenient = True
    _evalImgs_cpp = make_alias("evalImgs")

    def __init__(
        self,
        cocoGt: Any = None,
        cocoDt: Any = None,
        iouType: str = "segm",
        ranges: Mapping[str, Any] | None = None,
        print_function: Callable[[str], Any] = LOGGER.info,
        extra_calc: bool = False,
        kpt_oks_sigmas: Any = None,
        use_area: bool | None = True,
        lvis_style: bool = False,
        separate_eval: bool = False,
        boundary_dilation_ratio: float = BOUNDARY_DILATION_RATIO,
        boundary_cpu_count: int = 0,
        rle_iou_max_workers: int = 0,
    ) -> None:
        for is_requested, setting in (
            (extra_calc, "extra_calc=True; `result.matches` has each match and its IoU"),
            (iouType == "keypoints" and not use_area, "use_area=False; boxeval.evaluate has the OKS options"),
            (iouType == "boundary" and lvis_style, "lvis_style=True for boundaries; use boxeval.evaluate"),
            (
                iouType == "boundary" and boundary_dilation_ratio != BOUNDARY_DILATION_RATIO,
                f"boundary_dilation_ratio={boundary_dilation_ratio}; pass {BOUNDARY_DILATION_RATIO}",
            ),
        ):
            if is_requested:
                raise UnsupportedError(f"COCOeval_faster does not support {setting}")
        super().__init__(cocoGt, cocoDt, iouType, print_function=print_function)
        self.lvis_style, self.separate_eval = lvis_style and iouType != "keypoints", separate_eval
        self.stats_as_dict: dict[str, float] = {}
        if iouType == "keypoints" and kpt_oks_sigmas is not None:
            self.params.kpt_oks_sigmas = np.array(kpt_oks_sigmas)
        if iouType != "keypoints" and ranges is not None:
            self.params.areaRng[1:], self.params.areaRngLbl[1:] = map(list, ranges.values()), ranges

    def evaluate(self) -> None:
        self._selection_class = FederatedSelection if self.lvis_style else Selection
        super().evaluate()
        if self.lvis_style and self._evaluation and self._evaluation.run:
            raise UnsupportedError(
                f"lvis_style=True is not available with {self._evaluation.run_requirement}"
            )

    def summarize(self) -> None:
        """Sets `stats`. `all_stats` and `stats_as_dict` add AR_50, AR_75 and LVIS's APr, APc and APf."""
        if not self.eval:
            raise UsageError("call accumulate() before summarize()")
        params, limit = self.params, self.params.maxDets[-1]

        def measure_thresholds(kind: str) -> dict[str, float]:
            return {
                f"{kind}_{name}": self._summarize(kind == "AP", iou, "all", limit)
                for name, iou in FIXED_THRESHOLDS.items()
            }

        def measure_ranges(kind: str) -> dict[str, float]:
            return {
                f"{kind}_{label}": self._summarize(kind == "AP", None, label, limit)
                for label in params.areaRngLbl[1:]
            }

        values = (
            {"AP_all": self._summarize(1, maxDets=limit)} | measure_thresholds("AP") | measure_ranges("AP")
        )
        extra_values = {}
        if params.iouType == "keypoints":
            values |= (
                {"AR_all": self._summarize(0, maxDets=limit)}
                | measure_thresholds("AR")
                | measure_ranges("AR")
            )
        else:
            for index, name in enumerate(FREQUENCIES if self.lvis_style else ()):
                extra_values[f"AP{name}"] = self._summarize(1, maxDets=limit, freq_group_idx=index)
            names = [f"AR_{max_dets}" for max_dets in params.maxDets]
            if self.lvis_style or params.maxDets == DEFAULT_MAX_DETS:
                names[: len(RECALL_NAMES)] = RECALL_NAMES
            values |= dict.fromkeys(names, 0.0)
            values |= {
                name: self._summarize(0, maxDets=max_dets) for name, max_dets in zip(names, params.maxDets)
            }
            values |= measure_ranges("AR")
            extra_values = measure_thresholds("AR") | extra_values
        self.stats_as_dict = values | extra_values
        self.all_stats = np.array(list(self.stats_as_dict.values()))
        self.stats = self.all_stats[: len(values)]

    def run(self) -> None:
        self.evaluate()
        self.accumulate()
        self.summarize()

    def _summarize(
        self,
        ap: int = 1,
        iouThr: float | None = None,
        areaRng: str = "all",
        maxDets: int = 100,
        freq_group_idx: int | None = None,
    ) -> float:
        params, kind = self.params, "AP" if ap else "AR"
        array = self.eval["precision" if ap else "recall"]
        array = array[..., list(params.areaRngLbl).index(areaRng), params.maxDets.index(maxDets)]
        group = "all" if self.lvis_style else None
        if freq_group_idx is not None:
            group = FREQUENCIES[freq_group_idx]
            array = array[..., group_by_frequency(self.cocoGt, params.catIds)[freq_group_idx]]
        value = average_selection(array, params.iouThrs, iouThr)
        (self.print_function or print)(
            format_summary_line(kind, params.iouThrs, iouThr, areaRng, maxDets, group, value)
        )
        return value
