"""pycocotools' `evalImgs`: a cell for each category, area range and image, in that order.

Training code passes the list through `np.asarray`, concatenates and pickles the arrays, and assigns the
result back, without reading a cell. So the array has one ImageCells object for the cells of an image and area
range, and dictionaries are built only when the list is read.
"""

from __future__ import annotations

from collections import UserList
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import chain, product
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from boxeval._coco_batch import (
    ARRAY_NAMES,
    MAX_DETS_LIMIT,
    NO_PAIRS,
    Arrays,
    Batch,
    BatchParams,
    Columns,
    list_pairs,
    merge_batches,
)
from boxeval._coco_dataset import Record
from boxeval._coco_params import Axis, make_threshold_axis
from boxeval._coco_records import compute_box_ious, group_rows
from boxeval._errors import UsageError
from boxeval._extension import make_object_array

Cell = dict[str, Any]

ANY_CLASS = -1


def build_cells(batch: Batch, params: BatchParams) -> Iterator[tuple[int, int, list[Cell]]]:
    """Yields the image index, the class index and each area range's cell, without the ids of those two."""
    objects, predictions, matches = batch.objects, batch.predictions, batch.match(params)
    object_keys, prediction_keys = (
        rows["images"] * batch.class_count + rows["classes"] for rows in (objects, predictions)
    )
    keys = np.union1d(object_keys, prediction_keys)
    order = np.lexsort((matches["ranks"], prediction_keys))
    order = order[matches["ranks"][order] >= 0]
    prediction_bounds = [*np.searchsorted(prediction_keys[order], keys).tolist(), len(order)]
    object_bounds = [*np.searchsorted(np.sort(object_keys), keys).tolist(), len(object_keys)]
    prediction_ids, scores = predictions["ids"][order].tolist(), predictions["scores"][order].tolist()
    # The index -1, of no match, selects the appended 0.
    object_numbers, prediction_numbers = (
        np.append(rows["ids"], 0).astype(float) for rows in (objects, predictions)
    )
    ranges = []
    for index, is_ignored in enumerate(matches["ignored_objects"]):
        object_order = np.lexsort((is_ignored, object_keys))
        ranges.append(
            (
                params.ranges[index],
                objects["ids"][object_order].tolist(),
                object_numbers[matches["matched_objects"][index][:, order]],
                prediction_numbers[matches["matched_predictions"][index][:, object_order]],
                is_ignored[object_order].astype(np.int64),
                matches["ignored_predictions"][index][:, order],
            )
        )
    for index, key in enumerate(keys.tolist()):
        dt, gt = slice(*prediction_bounds[index : index + 2]), slice(*object_bounds[index : index + 2])
        cells = [
            {
                "aRng": bounds,
                "maxDet": params.max_dets.values[-1],
                "dtIds": prediction_ids[dt],
                "gtIds": object_ids[gt],
                "dtMatches": dt_matches[:, dt],
                "gtMatches": gt_matches[:, gt],
                "dtScores": scores[dt],
                "gtIgnore": gt_ignore[gt],
                "dtIgnore": dt_ignore[:, dt],
            }
            for bounds, object_ids, dt_matches, gt_matches, gt_ignore, dt_ignore in ranges
        ]
        yield key // batch.class_count, key % batch.class_count, cells


def sort_results(records: list[Record]) -> list[Record]:
    """By descending score, with NaN last."""
    return sorted(
        records, key=lambda record: (record["score"] == record["score"], record["score"]), reverse=True
    )


@lru_cache(maxsize=64)
def make_cell_params(thresholds: bytes, ranges: tuple[tuple[float, ...], ...]) -> BatchParams:
    axis = make_threshold_axis(SimpleNamespace(iouThrs=np.frombuffer(thresholds)))
    return BatchParams(axis, list(map(list, ranges)), [0], Axis([MAX_DETS_LIMIT], [0]))


def match_cells(
    objects: list[Record], results: list[Record], overlaps: Any, params: Any, ranges: Any
) -> list[Cell]:
    """One image's and class's cell in each of `ranges`. `overlaps` starts with a row for each result."""
    object_columns: dict[str, Any] = {
        "images": [0] * len(objects),
        "classes": [0] * len(objects),
        "areas": [record["area"] for record in objects],
        "crowd": [record.get("iscrowd", 0) for record in objects],
        "ignore": [record.get("ignore", 0) for record in objects],
    }
    zeros = [0] * len(results)
    result_columns: dict[str, Any] = {
        "images": zeros,
        "classes": zeros,
        "scores": zeros,
        "areas": [r["area"] for r in results],
    }
    pairs = NO_PAIRS
    if len(overlaps) and objects:
        pairs = list_pairs(
            np.asarray(overlaps)[: len(results)], np.arange(len(results)), np.arange(len(objects))
        )
    cell_params = make_cell_params(np.asarray(params.iouThrs, np.float64).tobytes(), tuple(ranges))
    matches = Batch(1, 1, object_columns, result_columns, pairs).match(cell_params)
    object_ids, result_ids = [record["id"] for record in objects], [record["id"] for record in results]
    # The index -1, of no match, selects the appended 0.
    dt_matches = np.array([*object_ids, 0], float)[matches["matched_objects"]]
    gt_matches = np.array([*result_ids, 0], float)[matches["matched_predictions"]]
    is_ignored, scores = matches["ignored_objects"].astype(np.int64), [record["score"] for record in results]
    return [
        {
            "dtIds": list(result_ids),
            "gtIds": [object_ids[row] for row in order.tolist()],
            "dtMatches": dt_matches[index],
            "gtMatches": gt_matches[index].take(order, 1),
            "dtScores": list(scores),
            "gtIgnore": is_ignored[index].take(order),
            "dtIgnore": matches["ignored_predictions"][index],
        }
        for index, order in enumerate(is_ignored.argsort(kind="stable"))
    ]


@dataclass(eq=False)
class BatchCells:
    """The cells of one call of `evaluate`."""

    batch: Batch
    params: BatchParams
    image_ids: list[Any]
    class_ids: list[Any]

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "dictionaries"}

    @cached_property
    def dictionaries(self) -> NDArray[Any]:
        """[class, range, image]"""
        array = np.full((len(self.class_ids), len(self.params.ranges), len(self.image_ids)), None, object)
        for image, class_index, cells in build_cells(self.batch, self.params):
            ids = {"image_id": self.image_ids[image], "category_id": self.class_ids[class_index]}
            for area_range, cell in enumerate(cells):
                array[class_index, area_range, image] = {**ids, **cell}
        return array

    @cached_property
    def is_occupied(self) -> NDArray[np.bool_]:
        """[class, image]: whether there is an object or a prediction."""
        is_occupied = np.zeros((len(self.class_ids), len(self.image_ids)), bool)
        for rows in (self.batch.objects, self.batch.predictions):
            is_occupied[rows["classes"], rows["images"]] = True
        return is_occupied

    def compute_ious(self) -> dict[Any, Any]:
        """pycocotools' `ious`, from the batch, which later edits of the records do not affect."""
        objects, predictions, pairs = self.batch.objects, self.batch.predictions, self.batch.pairs
        object_keys, prediction_keys = (
            rows["images"] * self.batch.class_count + rows["classes"] for rows in (objects, predictions)
        )
        object_rows = group_rows(object_keys, np.arange(len(object_keys)))
        prediction_rows = group_rows(prediction_keys, np.argsort(-predictions["scores"], kind="stable"))
        overlaps = {}
        if pairs:
            pair_rows = zip(pairs["pair_predictions"].tolist(), pairs["pair_objects"].tolist())
            overlaps = dict(zip(pair_rows, pairs["overlaps"].tolist()))
        ious: dict[Any, Any] = {}
        for index, key in enumerate(product(self.image_ids, self.class_ids)):
            rows = prediction_rows.get(index, [])[: self.params.max_dets.values[-1]]
            columns = object_rows.get(index, [])
            if not rows or not columns:
                ious[key] = []
            elif pairs:
                ious[key] = np.array(
                    [[overlaps.get((row, column), 0.0) for column in columns] for row in rows]
                )
            else:
                boxes = predictions["boxes"][rows], objects["boxes"][columns]
                ious[key] = compute_box_ious(*boxes, objects["crowd"][columns].tolist())
        return ious

    def make_array(self) -> NDArray[Any]:
        ranges, images = range(len(self.params.ranges)), range(len(self.image_ids))
        shared = make_object_array([ImageCells(self, image, index) for index in ranges for image in images])
        cells = np.where(self.is_occupied[:, None], shared.reshape(len(ranges), len(images)), np.array(None))
        patterns = set()
        for class_index, pattern in enumerate(map(bytes, self.is_occupied.view(np.uint8))):
            if pattern in patterns and (image := pattern.find(1)) >= 0:
                cells[class_index, 0, image] = ImageCells(self, image, 0, class_index)
            patterns.add(pattern)
        return cells.ravel()


class ImageCells:
    """Stands for a cell of one image and area range in `np.asarray(evalImgs)`.

    An object for every cell would double the time of a training loop. Reordered classes show in which cells
    are None, so only a class in the same images as an earlier one has a cell with a `class_index`.
    """

    __slots__ = ("area_range", "class_index", "image", "source")

    def __init__(self, source: BatchCells, image: int, area_range: int, class_index: int = ANY_CLASS) -> None:
        self.source, self.image, self.area_range, self.class_index = source, image, area_range, class_index

    def __reduce__(self) -> tuple[Any, ...]:
        return ImageCells, (self.source, self.image, self.area_range, self.class_index)

    def __getitem__(self, key: str) -> Any:
        raise UsageError(
            "an element of np.asarray(evalImgs) is opaque; use evalImgs[index] or np.array(list(evalImgs))"
        )


def expand_cells(cells: list[Any]) -> list[Any]:
    """Replaces each ImageCells with the dictionary that its index in `cells` selects."""
    for index, cell in enumerate(cells):
        if isinstance(cell, ImageCells):
            dictionaries = cell.source.dictionaries
            class_index = index * len(dictionaries) // len(cells)
            cells[index] = dictionaries[class_index, cell.area_range, cell.image]
            if cells[index] is None or cell.class_index not in (ANY_CLASS, class_index):
                raise UsageError(
                    "an element of np.asarray(evalImgs) was moved to another category; "
                    "to reorder categories, use np.array(list(evalImgs))"
                )
    return cells


class CellList(UserList[Any]):
    """`evalImgs`. `source` is a BatchCells or an assigned list until the first read, and None afterwards."""

    def __init__(self, source: BatchCells | Iterable[Any] = ()) -> None:
        self.source = source if isinstance(source, BatchCells) else list(source) or None

    @cached_property
    def data(self) -> list[Any]:  # type: ignore[override]
        source, self.source = self.source, None
        if isinstance(source, BatchCells):
            return list(source.dictionaries.ravel())
        return expand_cells(source or [])

    def __len__(self) -> int:
        if isinstance(self.source, BatchCells):
            return len(self.source.class_ids) * len(self.source.params.ranges) * len(self.source.image_ids)
        return len(self.data if self.source is None else self.source)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.data)

    def __copy__(self) -> CellList:
        return CellList(self.data if self.source is None else self.source)

    def __array__(self, dtype: Any = None, copy: Any = None) -> NDArray[Any]:
        if isinstance(self.source, BatchCells):
            return self.source.make_array()
        return make_object_array(self.data if self.source is None else self.source)

    def accumulate(self, params: BatchParams, class_count: int, running_options: Mapping[str, Any]) -> Arrays:
        row_count = class_count * len(params.ranges)
        if len(self) % max(row_count, 1):
            raise UsageError(
                f"evalImgs has {len(self)} cells, which is no multiple of {class_count} categories times "
                f"{len(params.ranges)} area ranges"
            )
        if isinstance(self.source, BatchCells):
            return self.source.batch.evaluate(params, running_options)
        shape = class_count, len(params.ranges), len(self) // max(row_count, 1)
        if self.source and (batch := merge_images(np.asarray(self).reshape(shape), params)):
            return batch.evaluate(params, running_options)
        cells = make_object_array(self.data).reshape(shape)
        ranges = [accumulate_dictionaries(cells[:, index], params) for index in range(shape[1])]
        arrays = {name: np.concatenate([part[name] for part in ranges], -2) for name in ARRAY_NAMES}
        return Arrays(arrays, range(class_count))


def has_moved_cells(cells: NDArray[Any], is_occupied: NDArray[np.bool_], images: NDArray[Any]) -> bool:
    """Whether an occupied cell belongs to another class, area range or image. `images` has one of each."""
    first_classes = is_occupied.argmax(0)[None]
    # The other cells are the same objects as checked ones.
    is_checked = cells != np.take_along_axis(cells, first_classes, 0)
    np.put_along_axis(is_checked, first_classes, True, 0)
    is_checked &= is_occupied
    classes, ranges, indices = np.nonzero(is_checked)
    return not all(
        type(cell) is ImageCells
        and (cell.source, cell.image, cell.area_range) == (image.source, image.image, area_range)
        and cell.class_index in (ANY_CLASS, class_index)
        for cell, class_index, area_range, image in zip(
            cells[is_checked], classes.tolist(), ranges.tolist(), images[indices]
        )
    )


def merge_images(cells: NDArray[Any], params: BatchParams) -> Batch | None:
    """None unless each image of `cells`, which is [class, range, image], is exactly as make_array gave it."""
    is_occupied = np.not_equal(cells, np.array(None))
    images = cells[is_occupied[:, 0].argmax(0), 0, np.arange(cells.shape[2])]
    if set(map(type, images)) - {type(None)} != {ImageCells}:
        return None
    image_indices: dict[BatchCells, NDArray[np.int64]] = {}
    is_expected = np.zeros((len(cells), len(images)), bool)
    for index, image in enumerate(images):
        if image is None:
            continue
        source = image.source
        if source not in image_indices:
            if replace(source.params, recalls=params.recalls) != params or len(source.class_ids) != len(
                cells
            ):
                raise UsageError("evalImgs contains cells that were evaluated with other params")
            image_indices[source] = np.full(len(source.image_ids), -1)
        if image_indices[source][image.image] >= 0:
            return None
        image_indices[source][image.image] = index
        is_expected[:, index] = source.is_occupied[:, image.image]
    if not (is_occupied == is_expected[:, None]).all() or has_moved_cells(cells, is_occupied, images):
        return None
    return merge_batches(
        [source.batch for source in image_indices], list(image_indices.values()), len(images)
    )


def accumulate_dictionaries(cells: NDArray[Any], params: BatchParams) -> Columns:
    """The arrays of one area range, whose `cells` are [class, image]."""
    class_indices, image_indices = np.nonzero(np.not_equal(cells, np.array(None)))
    dictionaries = cells[class_indices, image_indices].tolist()
    sides = []
    for key, name in (("gtIgnore", "ignore"), ("dtScores", "scores")):
        lists = [cell[key] for cell in dictionaries]
        counts = np.fromiter(map(len, lists), np.int64, len(lists))
        values = np.fromiter(chain.from_iterable(lists), np.float64)
        indices = {"images": image_indices.repeat(counts), "classes": class_indices.repeat(counts)}
        sides.append({name: values, "areas": np.zeros(len(values)), **indices})
    no_flags = np.zeros((len(params.thresholds.values), 0), bool)
    flags = [
        np.concatenate([no_flags, *(cell[key] for cell in dictionaries if len(cell["dtScores"]))], 1)
        for key in ("dtMatches", "dtIgnore")
    ]
    if any(array.shape[1] != len(sides[1]["scores"]) for array in flags):
        raise UsageError('in evalImgs, "dtMatches" and "dtIgnore" must have a column for each of "dtScores"')
    return Batch(cells.shape[1], len(cells), sides[0], sides[1], {}).accumulate(params, *flags)
