"""faster-coco-eval's evaluator for PyTorch training loops. It does not import PyTorch."""

from __future__ import annotations

import copy
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from boxeval import mask
from boxeval._coco_dataset import Record
from boxeval._errors import UsageError
from boxeval._faster import COCO, COCOeval_faster
from boxeval._tensors import as_array, gather_objects

MASK_THRESHOLD = 0.5
Predictions = Mapping[Any, Mapping[str, Any]]  # by image id


def convert_boxes(prediction: Mapping[str, Any]) -> list[Any]:
    """Subtracts in the boxes' own precision."""
    corners = prediction["boxes"]
    return [
        start + size
        for start, size in zip(corners[:, :2].tolist(), (corners[:, 2:] - corners[:, :2]).tolist())
    ]


def convert_masks(prediction: Mapping[str, Any]) -> list[Any]:
    bitmaps = as_array(prediction["masks"] > MASK_THRESHOLD)
    rles = mask.encode((bitmaps[:, 0] if bitmaps.ndim == 4 else bitmaps).transpose(1, 2, 0))
    return [{**rle, "counts": rle["counts"].decode()} for rle in rles]


def convert_keypoints(prediction: Mapping[str, Any]) -> list[Any]:
    return [list(chain.from_iterable(points)) for points in prediction["keypoints"].tolist()]


def list_records(predictions: Predictions, key: str, convert_shapes: Any) -> list[Record]:
    return [
        {"image_id": image_id, "category_id": int(label), key: shape, "score": score}
        for image_id, prediction in predictions.items()
        if len(prediction) and len(prediction["scores"])
        for label, shape, score in zip(
            prediction["labels"].tolist(), convert_shapes(prediction), prediction["scores"].tolist()
        )
    ]


class FasterCocoEvaluator:
    def __init__(
        self,
        coco_gt: Any,
        iou_types: Sequence[str],
        lvis_style: bool = False,
        ranges: Mapping[str, Any] | None = None,
    ) -> None:
        if isinstance(iou_types, str):
            raise UsageError(f"`iou_types` is the string {iou_types!r}; pass a list")
        self.coco_gt, self.iou_types = copy.deepcopy(coco_gt), iou_types
        self.lvis_style, self.ranges = lvis_style, ranges
        self.stats_as_dict: dict[str, Any] = {iou_type: [] for iou_type in iou_types}
        FasterCocoEvaluator.cleanup(self)  # an override may need attributes that are not set yet

    def cleanup(self) -> None:
        """Starts a new epoch."""
        self.coco_eval = {
            iou_type: COCOeval_faster(
                self.coco_gt, None, iou_type, self.ranges, print, lvis_style=self.lvis_style
            )
            for iou_type in self.iou_types
        }
        self.img_ids: list[Any] = []
        self.eval_imgs: dict[str, list[Any]] = {iou_type: [] for iou_type in self.iou_types}

    def update(self, predictions: Predictions) -> None:
        image_ids = sorted(predictions)
        self.img_ids += image_ids
        for iou_type in self.iou_types if image_ids else ():
            evaluation = self.coco_eval[iou_type]
            evaluation.cocoDt = COCO.loadRes(self.coco_gt, self.prepare(predictions, iou_type))
            evaluation.params.imgIds = image_ids
            evaluation.evaluate()
            cells = np.asarray(evaluation.evalImgs)
            self.eval_imgs[iou_type].append(cells.reshape(-1, len(evaluation.params.areaRng), len(image_ids)))

    def synchronize_between_processes(self) -> None:
        """Combines the batches of all ranks. An image that a sampler repeated counts once."""
        ids_by_rank, cells_by_rank = zip(*gather_objects((self.img_ids, self.eval_imgs)))
        image_ids, first_indices = np.unique(list(chain.from_iterable(ids_by_rank)), return_index=True)
        if not len(image_ids):
            raise UsageError("there are no images to evaluate; call update() first")
        for iou_type in self.iou_types:
            evaluation = self.coco_eval[iou_type]
            cells = np.concatenate([batch for rank in cells_by_rank for batch in rank[iou_type]], axis=2)
            evaluation.evalImgs = cells[..., first_indices].ravel().tolist()
            evaluation.params.imgIds = image_ids.tolist()
            evaluation._paramsEval = copy.deepcopy(evaluation.params)

    def accumulate(self) -> None:
        for evaluation in self.coco_eval.values():
            evaluation.accumulate()

    def summarize(self) -> None:
        for iou_type, evaluation in self.coco_eval.items():
            print(f"IoU metric: {iou_type}")
            evaluation.summarize()
            self.stats_as_dict[iou_type] = evaluation.stats_as_dict

    def prepare(self, predictions: Predictions, iou_type: str) -> list[Record]:
        converters = {
            "bbox": self.prepare_for_coco_detection,
            "segm": self.prepare_for_coco_segmentation,
            "keypoints": self.prepare_for_coco_keypoint,
        }
        if iou_type not in converters:
            raise UsageError(f"`iou_type` is {iou_type!r}; choose from {', '.join(converters)}")
        return converters[iou_type](predictions)

    def prepare_for_coco_detection(self, predictions: Predictions) -> list[Record]:
        return list_records(predictions, "bbox", convert_boxes)

    def prepare_for_coco_segmentation(self, predictions: Predictions) -> list[Record]:
        return list_records(predictions, "segmentation", convert_masks)

    def prepare_for_coco_keypoint(self, predictions: Predictions) -> list[Record]:
        return list_records(predictions, "keypoints", convert_keypoints)
