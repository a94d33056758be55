"""Selects the records that a COCOeval scores, and converts them to a Batch. Work is proportional to the
selected images."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, repeat
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from boxeval import mask
from boxeval._coco_batch import (
    NO_PAIRS,
    PAIR_TYPES,
    RUNNING_OPTIONS,
    Batch,
    Columns,
    compute_grouped_mask_ious,
    concatenate_columns,
    list_pairs,
)
from boxeval._coco_dataset import COCO, Record, find_sorted_matches, has_custom_queries, list_ids
from boxeval._coco_flags import is_crowd, is_ignored
from boxeval._coco_masks import get_iou_function, has_patched_conversion, has_patched_iou
from boxeval._errors import Error, InputError, Note, warn
from boxeval._extension import BOX, INTEGER, NUMBER, make_object_array, prefetch_records, read_columns

Records = Any  # an object array, which selects rows without a loop in Python

MAX_LISTED_IDS = 5
OKS_CHUNK_PAIRS = 16384  # whose keypoints stay in the cache
MIN_VECTORIZED_IDS = 512  # below this, a lookup for each id is faster than NumPy
ID_KEYS = ("id", "image_id", "category_id")
EMPTY_BOX = (0, 0, 0, 0)
MESSAGES = {
    "unknown-images": "results are on images that the ground truth does not list ({})",
    "unknown-classes": "results have a category_id that the ground truth does not list ({})",
    "non-finite-boxes": 'a "bbox" contains NaN or infinity',
    "nan-scores": 'a "score" is NaN',
    "invalid-shapes": "{}",
    "annotation-id-zero": "an annotation has the id 0, so pycocotools would differ",
    "annotation-ids-repeated": "annotations share an id, so pycocotools would differ",
}
CONSEQUENCES = {
    "unknown-images": "they are dropped",
    "unknown-classes": "they are dropped",
    "non-finite-boxes": "it matches nothing",
    "nan-scores": "it ranks last",
    "invalid-shapes": "that shape matches nothing",
    "annotation-id-zero": "every object counts",
    "annotation-ids-repeated": "every object counts",
}


@dataclass
class Findings:
    """What is irregular in the records, by note code. Messages have no counts, so that Python's warning
    filter shows each once in an epoch."""

    messages: dict[str, str] = field(default_factory=dict)

    def add(self, code: str, details: Collection[Any]) -> None:
        if details:
            listed = ", ".join(sorted(map(str, details))[:MAX_LISTED_IDS])
            self.messages.setdefault(code, MESSAGES[code].format(listed))

    def report(self, tolerated_codes: Collection[str]) -> None:
        for code, message in self.messages.items():
            if code not in tolerated_codes:
                raise InputError(message)
        for code, message in self.messages.items():
            warn(Note(code, 1, f"{message}; {CONSEQUENCES[code]}"))


def index_ids(values: Iterable[Any], ids: Sequence[Any]) -> NDArray[np.int64]:
    """The index in `ids` of each of `values`, or -1."""
    if isinstance(values, np.ndarray) and (values.dtype == object or len(values) < MIN_VECTORIZED_IDS):
        values = values.tolist()
    if not isinstance(values, np.ndarray):
        indices = {value: index for index, value in enumerate(ids)}
        return np.fromiter(map(indices.get, values, repeat(-1)), np.int64)
    if 0 <= values.min() <= values.max() < len(values):
        return index_ids(range(values.max() + 1), ids)[values]
    distinct, inverse = np.unique(values, return_inverse=True)
    return index_ids(distinct.tolist(), ids)[inverse]


def read_numbers(records: Sequence[Record], key: str, defaults: Iterable[Any]) -> NDArray[np.float64]:
    if arrays := read_columns(records, {key: NUMBER}):
        return arrays[0]
    values = [record.get(key, default) for record, default in zip(records, defaults)]
    return np.array(values, np.float64).reshape(len(records))  # a value may be an array of one element


def read_areas(records: Sequence[Record], boxes: NDArray[Any]) -> NDArray[np.float64]:
    """The box's area replaces an "area" that is absent or None."""
    with np.errstate(invalid="ignore", over="ignore"):
        box_areas = boxes[:, 2] * boxes[:, 3]
    is_absent = [record.get("area") is None for record in records]
    return np.where(is_absent, box_areas, read_numbers(records, "area", repeat(0)))


def read_boxes(records: Sequence[Record], is_required: bool) -> NDArray[np.float64]:
    boxes = [record.get("bbox", ()) for record in records]
    if set(map(len, boxes)) - {4}:
        if is_required:
            raise InputError('a record has no "bbox" of 4 numbers')
        boxes = [box if len(box) == 4 else EMPTY_BOX for box in boxes]
    return np.fromiter(chain.from_iterable(boxes), np.float64, 4 * len(boxes)).reshape(-1, 4)


def read_ids(records: Sequence[Record], key: str) -> NDArray[Any]:
    return np.fromiter(
        (record.get(key, number) for number, record in enumerate(records, 1)), object, len(records)
    )


def has_repeated_ids(coco: Any) -> bool:
    return len(coco.anns) < len(coco.dataset.get("annotations", ()))


def read_flags(records: Sequence[Record], iou_type: str, crowd: NDArray[Any] | None) -> Columns:
    """`crowd` has each "iscrowd", if all are numbers."""
    if crowd is None or not ((crowd == 0) | (crowd == 1)).all():
        crowd = np.fromiter(map(is_crowd, records), bool, len(records))
    ignore = crowd = crowd != 0
    if iou_type == "keypoints":
        counts = read_columns(records, {"num_keypoints": NUMBER})
        ignore = crowd | (counts[0] == 0) if counts else np.array([is_ignored(r, iou_type) for r in records])
    return {"crowd": crowd, "ignore": ignore}


def convert_records(records: Sequence[Record], iou_type: str, is_ground_truth: bool) -> Columns:
    """The columns of a Batch, with ids in place of the indices of images and classes."""
    last_key = "iscrowd" if is_ground_truth else "score"
    arrays = read_columns(
        records, {**dict.fromkeys(ID_KEYS, INTEGER), "bbox": BOX, "area": NUMBER, last_key: NUMBER}
    )
    if arrays is None:
        if not all(is_ground_truth or "score" in record for record in records):
            raise InputError('a result has no "score"')
        boxes = read_boxes(records, iou_type == "bbox")
        areas = read_areas(records, boxes)
        arrays = [*(read_ids(records, key) for key in ID_KEYS), boxes, areas]
        arrays += [] if is_ground_truth else [read_numbers(records, "score", repeat(0))]
    columns = dict(zip(("ids", "images", "classes", "boxes", "areas", last_key), arrays))
    if is_ground_truth:
        flags = read_flags(records, iou_type, columns.pop("iscrowd", None))
        return columns | flags
    columns["scores"] = columns.pop("score")
    return columns


def convert_to_rle(ground_truth: Any, record: Record, findings: Findings) -> Any:
    """None if the segmentation is invalid."""
    segmentation = record["segmentation"]
    if type(segmentation) is dict and type(segmentation["counts"]) is not list:
        return segmentation
    try:
        return ground_truth.annToRLE(record)
    except Error as error:
        findings.add("invalid-shapes", [error])
        return None


def compute_mask_ious(
    predictions: list[Any], objects: list[Any], crowd: list[Any], findings: Findings
) -> Any:
    """An invalid mask, or a pair of different sizes, has an IoU of 0."""
    try:
        return mask.iou(predictions, objects, crowd)
    except (Error, TypeError) as error:
        if len(predictions) == len(objects) == 1:
            findings.add("invalid-shapes", [error] if predictions[0] and objects[0] else [])
            return np.zeros((1, 1))
    pairs = list(zip(objects, crowd))
    return np.block(
        [
            [compute_mask_ious([rle], [other], [flag], findings) for other, flag in pairs]
            for rle in predictions
        ]
    )


def compute_box_ious(predictions: NDArray[Any], objects: NDArray[Any], crowd: Any) -> Any:
    """A box with NaN or infinity has an IoU of 0."""
    boxes = [np.where(np.isfinite(side).all(1, keepdims=True), side, 0) for side in (predictions, objects)]
    return mask.iou(boxes[0], boxes[1], crowd)


def read_keypoints(records: Sequence[Record], sigmas: Any) -> NDArray[np.float64]:
    length = 3 * np.size(sigmas)
    if arrays := read_columns(records, {"keypoints": length}):
        return arrays[0]
    keypoints = [record.get("keypoints", ()) for record in records]
    for other_length in set(map(len, keypoints)) - {length}:
        raise InputError(
            f'a record has {other_length} numbers in "keypoints", but params.kpt_oks_sigmas has '
            f"{np.size(sigmas)} values; give one sigma for every 3 numbers"
        )
    return np.array(keypoints, np.float64)


def compute_oks(
    records: Sequence[Records], pairs: Sequence[Any], objects: Columns, sigmas: Any, is_parallel: bool = False
) -> NDArray[np.float64]:
    """`records` has the predictions, then the objects, and `pairs` has their indices, by image and class."""
    similarities = np.empty(len(pairs[0]))

    def compute_chunk(start: int) -> None:
        chunk = slice(start, start + OKS_CHUNK_PAIRS)
        spans = [slice(rows[chunk].min(), rows[chunk].max() + 1) for rows in pairs]
        sides = [{"keypoints": read_keypoints(side[span], sigmas)} for side, span in zip(records, spans)]
        sides[0]["areas"] = np.zeros(len(sides[0]["keypoints"]))
        sides[1].update({name: column[spans[1]] for name, column in objects.items()})
        indices = {name: rows[chunk] - span.start for name, rows, span in zip(PAIR_TYPES, pairs, spans)}
        similarities[chunk] = Batch(0, 0, sides[1], sides[0], indices).compute_oks(sigmas)

    starts = range(0, len(similarities), OKS_CHUNK_PAIRS)
    # One thread reads a chunk, which needs the GIL, while the other computes.
    with ThreadPoolExecutor(2) as executor:
        list((executor.map if is_parallel and len(starts) > 2 else map)(compute_chunk, starts))
    return similarities


def select_shared_rows(keys: NDArray[Any], other_keys: NDArray[Any]) -> NDArray[Any]:
    """The rows whose key is among `other_keys`, ordered by key."""
    rows = np.flatnonzero(np.isin(keys, other_keys))
    return rows[np.argsort(keys[rows], kind="stable")]


def group_rows(indices: NDArray[Any], rows: NDArray[Any]) -> dict[int, list[int]]:
    groups = defaultdict(list)
    for row, index in zip(rows.tolist(), indices[rows].tolist()):
        groups[index].append(row)
    return groups


@dataclass
class Selection:
    """The images and categories of `params`, in `ground_truth` and `results`."""

    ground_truth: Any
    results: Any
    params: Any
    options: Mapping[str, Any]
    reads_dataset: bool = False  # instead of the index, which createIndex may not have updated
    findings: Findings = field(default_factory=Findings)

    def iterate_image_records(self, coco: Any) -> Iterable[Record]:
        if has_custom_queries(coco):
            filters = {"catIds": self.params.catIds} if self.params.useCats else {}
            return list(coco.loadAnns(coco.getAnnIds(imgIds=self.params.imgIds, **filters)))
        index = coco.imgToAnns
        if self.reads_dataset:
            index = defaultdict(list)
            for record in prefetch_records(coco.dataset.get("annotations", ())):
                index[record["image_id"]].append(record)
        records = prefetch_records(list(chain.from_iterable(map(index.get, self.params.imgIds, repeat(())))))
        if self.reads_dataset or has_repeated_ids(coco):
            return records
        # pycocotools looks each record up in `anns`, whose entry the caller may have replaced.
        records_by_id = coco.anns
        return (records_by_id.get(record.get("id"), record) for record in records)

    def select_records(self, coco: Any) -> list[Record]:
        """By image, then in the order of the file."""
        records, other_labels, labels = [], set(), set(self.params.catIds)
        for record in self.iterate_image_records(coco):
            if record["category_id"] in labels:
                records.append(record)
            else:
                other_labels.add(record["category_id"])
        if coco is self.results:
            self.check_labels(other_labels)
            if (min_score := self.options.get("min_score")) is not None:
                records = [record for record in records if record["score"] >= float(min_score)]
        return records

    def check_labels(self, labels: set[Any]) -> None:
        """`labels` are those of results, and are not in `catIds`."""
        if labels:
            self.findings.add("unknown-classes", labels.difference(list_ids(self.ground_truth, "categories")))

    def check_ids(self) -> None:
        ground_truth, results = self.ground_truth, self.results
        if isinstance(results, COCO):
            self.findings.add("unknown-images", results._find_unknown_images(ground_truth))
        self.findings.add("annotation-id-zero", [0] if 0 in ground_truth.anns else [])
        self.findings.add("annotation-ids-repeated", [0] if has_repeated_ids(ground_truth) else [])

    def check_numbers(self, columns: Columns) -> None:
        if self.params.iouType == "bbox" and not np.isfinite(columns["boxes"]).all():
            self.findings.add("non-finite-boxes", [0])
        if np.isnan(columns.get("scores", 0)).any():
            self.findings.add("nan-scores", [0])

    def convert_side(self, coco: Any, is_ground_truth: bool) -> tuple[Records, Columns]:
        params, records = self.params, self.select_records(coco)
        if not params.useCats:  # pycocotools concatenates the categories, which orders the ties
            order = {value: index for index, value in enumerate(params.catIds)}
            records.sort(key=lambda record: order[record["category_id"]])
        columns = convert_records(records, params.iouType, is_ground_truth)
        columns["images"] = index_ids(columns["images"], params.imgIds)
        columns["classes"] = index_ids(columns["classes"], params.catIds)
        return make_object_array(records), columns

    def select_uniform_results(self) -> Columns | None:
        """The columns of results that loadRes converted, without building their dictionaries."""
        params = self.params
        if not isinstance(self.results, COCO) or not params.useCats or has_custom_queries(self.results):
            return None
        columns = self.results._select_columns(params.imgIds)
        if columns is None:
            return None
        labels = columns["classes"]
        columns["classes"] = index_ids(labels, params.catIds)
        is_kept = columns["classes"] >= 0
        self.check_labels(set(labels[~is_kept].tolist()))
        if self.options.get("min_score") is not None:
            is_kept &= columns["scores"] >= float(self.options["min_score"])
        with np.errstate(invalid="ignore", over="ignore"):
            columns["areas"] = columns["boxes"][:, 2] * columns["boxes"][:, 3]
        return columns if is_kept.all() else {name: column[is_kept] for name, column in columns.items()}

    def make_batch(self) -> Batch:
        self.check_ids()
        object_records, objects = self.convert_side(self.ground_truth, is_ground_truth=True)
        predictions = self.select_uniform_results()
        if predictions is not None:
            if self.params.iouType == "bbox":
                return self.join_sides((), predictions, (), objects)
            with suppress(KeyError):  # a result lacks its mask, which building `dataset` adds
                records, ids = self.results._sections["annotations"], predictions["ids"]
                records = records if len(ids) == len(records) else records[ids - 1]
                return self.join_sides(records, predictions, object_records, objects)
        return self.join_sides(
            *self.convert_side(self.results, is_ground_truth=False), object_records, objects
        )

    def join_sides(
        self, prediction_records: Records, predictions: Columns, object_records: Records, objects: Columns
    ) -> Batch:
        params = self.params
        for columns in (objects, predictions):
            self.check_numbers(columns)
            if not params.useCats:
                columns["classes"][:] = 0
        batch = Batch(
            len(params.imgIds), len(params.catIds) if params.useCats else 1, objects, predictions, {}
        )
        if params.iouType != "bbox":
            batch.pairs.update(self.compute_pairs(batch, prediction_records, object_records))
        return batch

    def compute_pairs(self, batch: Batch, predictions: Records, objects: Records) -> Columns:
        """Measures only the rows whose image and class occur on both sides."""
        sides = batch.predictions, batch.objects
        keys = [side["images"] * batch.class_count + side["classes"] for side in sides]
        rows = [select_shared_rows(*keys), select_shared_rows(*keys[::-1])]
        if self.params.iouType == "keypoints":
            return self.compute_keypoint_pairs(batch, (predictions, objects), keys, rows)
        try:
            pairs = self.compute_mask_pairs(batch, (predictions, objects), keys, rows)
        except Error:  # each image is measured separately, to find the invalid masks
            prediction_rows, object_rows = map(group_rows, (side["images"] for side in sides), rows)
            parts = [NO_PAIRS]
            for image, image_rows in prediction_rows.items():
                overlaps = self.compute_overlaps(predictions[image_rows], objects[object_rows[image]])
                parts.append(list_pairs(overlaps, np.array(image_rows), np.array(object_rows[image])))
            pairs = concatenate_columns(parts)
        order = np.argsort(pairs["pair_predictions"], kind="stable")
        return {name: column[order] for name, column in pairs.items()}

    def compute_keypoint_pairs(
        self, batch: Batch, records: Sequence[Records], keys: Sequence[Any], rows: Sequence[Any]
    ) -> Columns:
        """The arguments are those of compute_mask_pairs."""
        pairs = find_sorted_matches(keys[1][rows[1]], keys[0][rows[0]])
        objects = {name: batch.objects[name][rows[1]] for name in ("boxes", "areas")}
        sigmas, is_parallel = self.params.kpt_oks_sigmas, str(self.options.get("threads")) != "1"
        overlaps = compute_oks(list(map(np.take, records, rows)), pairs, objects, sigmas, is_parallel)
        return dict(zip(PAIR_TYPES, (*map(np.take, rows, pairs), overlaps)))

    def compute_mask_pairs(
        self, batch: Batch, records: Sequence[Records], keys: Sequence[Any], rows: Sequence[Any]
    ) -> Columns:
        """Each argument has the predictions, then the objects. `rows` are ordered by their `keys`."""
        images = map(self.ground_truth.imgs.get, self.params.imgIds, repeat({}))
        sizes = make_object_array([(image.get("height"), image.get("width")) for image in images])
        masks = [
            mask._pack_masks(
                np.fromiter(map(itemgetter("segmentation"), side_records[side_rows]), object, len(side_rows)),
                sizes[side["images"][side_rows]].tolist(),
            )
            for side, side_records, side_rows in zip((batch.predictions, batch.objects), records, rows)
        ]
        sorted_keys = list(map(np.take, keys, rows))
        groups = np.stack([np.unique(side_keys, return_counts=True)[1] for side_keys in sorted_keys], 1)
        options = {name: self.options.get(name) for name in RUNNING_OPTIONS}
        overlaps = compute_grouped_mask_ious(masks, groups, batch.objects["crowd"][rows[1]], options)
        objects, predictions = find_sorted_matches(*sorted_keys)
        is_kept = overlaps > 0
        return dict(
            zip(PAIR_TYPES, (rows[0][predictions[is_kept]], rows[1][objects[is_kept]], overlaps[is_kept]))
        )

    def compute_overlaps(self, predictions: Sequence[Record], objects: Sequence[Record]) -> Any:
        """[prediction, object]. Neither side is empty."""
        if self.params.iouType == "keypoints":
            shape, object_boxes = (len(predictions), len(objects)), read_boxes(objects, is_required=False)
            pairs = list(np.indices(shape).reshape(2, -1))
            columns = {"boxes": object_boxes, "areas": read_areas(objects, object_boxes)}
            return compute_oks((predictions, objects), pairs, columns, self.params.kpt_oks_sigmas).reshape(
                shape
            )
        crowd = list(map(is_crowd, objects))
        if has_patched_iou():
            key = "bbox" if self.params.iouType == "bbox" else "segmentation"
            shapes = ([record[key] for record in records] for records in (predictions, objects))
            return get_iou_function()(*shapes, list(map(int, crowd)))
        if self.params.iouType == "bbox":
            boxes = [read_boxes(records, is_required=True) for records in (predictions, objects)]
            return compute_box_ious(boxes[0], boxes[1], crowd)
        predicted_masks, object_masks = (
            [convert_to_rle(self.ground_truth, record, self.findings) for record in records]
            for records in (predictions, objects)
        )
        return compute_mask_ious(predicted_masks, object_masks, crowd, self.findings)

    def group_records(self, coco: Any, is_ground_truth: bool) -> dict[Any, list[Record]]:
        """pycocotools' `_gts` or `_dts`. A record that would change is copied."""
        iou_type, records = self.params.iouType, self.select_records(coco)
        scores = {} if is_ground_truth else {"scores": read_numbers(records, "score", repeat(0))}
        self.check_numbers({"boxes": read_boxes(records, is_required=False), **scores})
        groups = defaultdict(list)
        is_patched = iou_type == "segm" and has_patched_conversion(coco)
        for record in records:
            changes: Record = {"ignore": int(is_ignored(record, iou_type))} if is_ground_truth else {}
            if is_patched:
                changes["segmentation"] = coco.annToRLE(record)
            elif iou_type == "segm" and (rle := convert_to_rle(self.ground_truth, record, self.findings)):
                changes["segmentation"] = rle
            groups[record["image_id"], record["category_id"]].append(
                {**record, **changes} if changes else record
            )
        return groups
