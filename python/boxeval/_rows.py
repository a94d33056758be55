"""Growable columns, filled from the per-image dictionaries of a training loop."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from boxeval._adapters import Record, convert_class_names, get_declared_layout, get_image_size, locate_error
from boxeval._errors import InputError, UsageError
from boxeval._extension import concatenate_lists
from boxeval._mask_inputs import convert_masks
from boxeval._memory import ROTATED_FORMATS, Arrays, Ids, Mask
from boxeval._record_keys import find_expected_key, reject_aliases
from boxeval._tensors import as_array, copy_to_host, is_tensor

T = TypeVar("T")
Columns = dict[str, NDArray[Any]]

# Each reallocation copies every row, and capacity that is never written uses no memory.
FAST_GROWTH_LIMIT = 2**21  # rows
# For the predictions of a repeated image, as for shards in docs/repeated-runs.md.
REPEAT_TOLERANCE = 0.05
MAX_COMPARED_ROWS = 16
MAX_NORMALIZED_COORDINATE = 2


class Column(NamedTuple):
    key: str
    dtype: Any = np.float64
    row_shape: tuple[int, ...] = ()
    default: float | None = None  # None if every record needs the key


BOXES, LABELS = Column("boxes", row_shape=(4,)), Column("labels", np.int64)
PREDICTION_COLUMNS = (LABELS, Column("scores"))
TARGET_COLUMNS = (
    LABELS,
    Column("area", default=math.nan),
    *(Column(flag, default=0) for flag in ("iscrowd", "ignore", "difficult")),
)
KEYPOINT_COUNT = Column(
    "num_keypoints", np.uint32, default=2**32 - 1
)  # the default counts the labeled points
SHAPE_KEYS = ("masks", "keypoints", "rotated_boxes")
SCHEMA_KEYS = frozenset((*SHAPE_KEYS, "box_format"))
METADATA_KEYS = frozenset(("image_size", "orig_size", "names"))
PLAIN_KEYS = frozenset(("boxes", "labels", "scores", "area", "iscrowd", "image_id"))
FLAG_NAMES = {"iscrowd": "crowd", "ignore": "ignore", "difficult": "difficult"}  # in boxeval_arrays


class Schema(NamedTuple):
    """The geometry of an image's instances. A format is "" where that column is absent."""

    box_format: str
    has_masks: bool = False
    keypoint_shape: tuple[int, ...] = ()
    rotated_format: str = ""

    def __str__(self) -> str:
        parts = (
            self.box_format and f"{self.box_format} boxes",
            self.has_masks and "masks",
            self.keypoint_shape and f"keypoints of the shape {self.keypoint_shape}",
            self.rotated_format and f"rotated boxes as {self.rotated_format}",
        )
        return " and ".join(map(str, filter(None, parts)))

    def list_columns(self, is_ground_truth: bool) -> list[Column]:
        columns = [BOXES] if self.box_format else []
        columns += TARGET_COLUMNS if is_ground_truth else PREDICTION_COLUMNS
        if self.keypoint_shape:
            columns.append(Column("keypoints", row_shape=self.keypoint_shape))
            columns += [KEYPOINT_COUNT] if is_ground_truth else []
        if self.rotated_format:
            columns.append(Column("rotated_boxes", row_shape=(8 if self.rotated_format == "corners" else 5,)))
        return columns


def read_shape(values: Any) -> tuple[int, ...]:
    """Converts only the first row of a list. The other rows are checked when they are copied."""
    return (len(values), *np.shape(values[0])) if type(values) is list and values else tuple(np.shape(values))


def read_keypoint_shape(keypoints: Any) -> tuple[int, ...]:
    shape = read_shape(keypoints)
    if len(shape) == 2 and shape[1] and shape[1] % 3 == 0:  # COCO's flat triples
        return shape[1] // 3, 3
    if len(shape) != 3 or not shape[1] or shape[2] not in (2, 3):
        raise InputError(f"'keypoints' has the shape {shape}; give (N, K, 3) or (N, K, 2)")
    return shape[1:]


def check_rotated_format(rotated_format: str | None) -> None:
    if rotated_format not in (None, *ROTATED_FORMATS):
        raise UsageError(f"rotated_format is {rotated_format!r}; choose from {', '.join(ROTATED_FORMATS)}")


def read_rotated_format(rotated_boxes: Any, declared_format: str | None) -> str:
    shape = read_shape(rotated_boxes)
    if shape[1:] in ((8,), (4, 2)):
        return "corners"
    if shape[1:] != (5,):
        raise InputError(f"'rotated_boxes' has the shape {shape}; give (N, 5), (N, 8) or (N, 4, 2)")
    if declared_format not in ("radians", "degrees"):
        raise InputError("'rotated_boxes' has angles; give rotated_format='radians' or 'degrees'")
    return declared_format


def count_instances(record: Record) -> int:
    values: Iterator[Any] = (record.get(key) for key in ("boxes", *SHAPE_KEYS, "labels"))
    return max(
        len(value) if hasattr(value, "__len__") and getattr(value, "ndim", None) != 0 else 0
        for value in values
    )


def threshold_probabilities(masks: Any) -> Any:
    """Applies 0.5 to Mask R-CNN's (N, 1, H, W), on their device. Logits or NaN give negative pixels."""
    if getattr(masks, "ndim", 0) != 4 or "float" not in str(masks.dtype) or 0 in masks.shape:
        return masks
    if is_tensor(masks) and masks.is_cpu:  # NumPy compares several times faster
        masks = as_array(masks)
    int8 = sys.modules["torch"].int8 if is_tensor(masks) else np.int8
    return (masks > 0.5).view(int8) - (~(masks.min() >= 0)).view(int8)


def read_column(record: Record, column: Column, count: int | None) -> NDArray[Any]:
    """One image's part of a column. `count` is the number of its boxes, once that is known."""
    value = record.get(column.key)
    if value is None:
        if column.key in SHAPE_KEYS and not count:
            return np.empty((0, *column.row_shape))
        if column.default is None:
            raise InputError(f"there is no {column.key!r}; give it for every image, empty if necessary")
        return np.full(count or 0, column.default)
    array = as_array(value)
    if array.dtype.kind not in "biuf":
        raise InputError(f"{column.key!r} contains {array.dtype} values; give numbers")
    if not array.size:
        array = array.reshape(0, *column.row_shape)
    shape = (array.size // 4 if count is None else count, *column.row_shape)
    if column.key in SHAPE_KEYS and len(array) == count and array.size == math.prod(shape):
        array = array.reshape(shape)  # flat keypoints, or corners as pairs
    if array.shape != shape:
        expected = "(N, 4)" if count is None else f"{shape}, one for each instance"
        raise InputError(f"{column.key!r} has the shape {array.shape}; give {expected}")
    if column.dtype is np.int64 and not np.all((np.abs(array) < 2.0**63) & (array == np.floor(array))):
        raise InputError(f"{column.key!r} contains numbers that are not integers; give class ids")
    return array


def count_rows(values: list[Any]) -> list[int]:
    """The `len` of a tensor takes several times as long as its `shape`."""
    return [value.shape[0] for value in values] if is_tensor(values[0]) else list(map(len, values))


def concatenate_column(values: list[Any], destination: NDArray[Any]) -> None:
    """Raises TypeError or ValueError unless `values` fit `destination` without a lossy conversion."""
    if type(values[0]) in (list, tuple):
        may_be_flat = destination.ndim == 3 and len(destination)  # like COCO's keypoints
        if concatenate_lists(values, destination) or (
            may_be_flat and concatenate_lists(values, destination.reshape(len(destination), -1))
        ):
            return
        if destination.dtype.kind != "f":  # NumPy would let an integer of 64 bits wrap
            raise ValueError("the lists do not contain built-in integers")
    elif is_tensor(values[0]):
        values = [as_array(sys.modules["torch"].cat(values))]
    np.concatenate(values, out=destination)


def check_normalized_boxes(record: Record) -> None:
    boxes = as_array(record.get("boxes", ()))
    if boxes.size and boxes.max() > MAX_NORMALIZED_COORDINATE:
        raise InputError(
            f"'boxes' should be normalized, but contains {boxes.max():g}; for Hugging Face labels, call the "
            "image processor with do_convert_annotations=True"
        )


def has_counterparts(predictions: Columns, others: Columns) -> bool:
    """Whether at least half of the top predictions are among the others, within REPEAT_TOLERANCE."""
    top_indices = np.argsort(-predictions["scores"], kind="stable")[:MAX_COMPARED_ROWS]
    if not len(top_indices) or not len(others["scores"]):
        return not len(top_indices)
    labels, scores = (predictions[key][top_indices, None] for key in ("labels", "scores"))
    is_near = (labels == others["labels"]) & (
        np.abs(scores - others["scores"]) <= REPEAT_TOLERANCE * np.maximum(1, np.abs(scores))
    )
    for key in {"boxes", "rotated_boxes"} & predictions.keys():
        boxes = predictions[key][top_indices, None]
        is_near &= np.abs(boxes - others[key]).max(axis=2) <= REPEAT_TOLERANCE * np.abs(boxes).max(axis=2)
    return bool(2 * is_near.any(axis=1).sum() >= len(top_indices))


class Batch(NamedTuple):
    """Staged images. The keys of `sizes` and `masks` are positions in `records`."""

    records: Sequence[Record]
    indices: Sequence[int]  # of each record in the caller's batch, for messages
    counts: list[int]
    sizes: dict[int, tuple[int, int]]
    names: dict[int, str]
    masks: dict[int, Any]  # filled by the caller


class Rows:
    """The instances of the predictions or of the targets, ordered by image.

    It takes the dictionaries of `convert_image`. `box_format` and `rotated_format` apply where those declare
    none. The first image with instances sets the schema, which all others must have.
    """

    def __init__(
        self, name: str, is_ground_truth: bool, box_format: str, rotated_format: str | None = None
    ) -> None:
        self.name, self.is_ground_truth = name, is_ground_truth
        self.default_schema, self.default_rotated_format = Schema(box_format), rotated_format
        self.counts: list[int] = []  # of each image
        self.starts = [0]  # each image's first row; filled on demand
        self.size = 0
        self.sizes: dict[int, tuple[int, int]] = {}  # the width and height, by image index
        self.masks: dict[int, Any] = {}  # by image index
        self.names: dict[int, str] = {}  # by label, as the records declare them
        self.has_layout_option = False  # which overrides the records' declarations
        self._set_schema(self.default_schema)

    def get_columns(self) -> Columns:
        return {column.key: array[: self.size] for column, array in zip(self.columns, self.storage)}

    def make_arrays(self, image_ids: Ids, /, **fields: Any) -> Arrays:
        """`image_ids` has an entry for each image. `fields` are further members, such as `masks`."""
        columns = self.get_columns()
        labels = Ids(columns.pop("labels"))
        if self.is_ground_truth:
            columns["areas"] = columns.pop("area")
            for key, name in FLAG_NAMES.items():
                if np.isnan(columns[key]).any():
                    raise InputError(f"the {self.name} have a NaN in {key!r}; replace missing values with 0")
                columns[name] = columns.pop(key).astype(np.bool_)
        layout = self.schema.box_format or "xywh"
        return Arrays(
            image_ids.repeat(self.counts),
            labels,
            columns,
            layout,
            rotated_format=self.schema.rotated_format,
            **fields,
        )

    def stage(self, records: Sequence[Record], indices: Sequence[int]) -> Batch:
        """Writes images past the end, for `commit` to keep. `indices` are their batch positions."""
        keys: set[str] = set().union(*records)
        if not keys <= PLAIN_KEYS and any(find_expected_key(key, self.is_ground_truth) for key in keys):
            self._map_records(partial(reject_aliases, is_ground_truth=self.is_ground_truth), records, indices)
        if not self.size:
            self._set_schema(self.default_schema)
        if (
            self.schema != self.default_schema
            or not keys.isdisjoint(SCHEMA_KEYS)
            or self._has_other_layout(records)
        ):
            self._resolve_schema(records, indices)
        records = copy_to_host(records, keys.intersection(self.host_keys))
        try:
            counts = self._stage_uniform(records, keys)
        except (AttributeError, LookupError, RuntimeError, TypeError, ValueError):
            # The per-image path accepts more input types, and reports the error's location.
            images = self._map_records(self._read_image, records, indices)
            counts = [len(image[0]) for image in images]
            for destination, arrays in zip(self._reserve_rows(sum(counts)), zip(*images)):
                np.concatenate(arrays, out=destination, casting="unsafe")
        if "box_format" in keys and self.schema.box_format.endswith("n") and not self.has_layout_option:
            self._map_records(check_normalized_boxes, records, indices)
        batch = Batch(records, indices, counts, {}, {}, {})
        if not keys.isdisjoint(METADATA_KEYS):
            sizes = self._map_records(get_image_size, records, indices)
            batch.sizes.update({position: size for position, size in enumerate(sizes) if size})
            for names in {id(record.get("names")): record.get("names") for record in records}.values():
                if isinstance(names, (Mapping, list, tuple)):
                    batch.names.update(names if isinstance(names, Mapping) else convert_class_names(names))
        return batch

    def read_masks(self, batch: Batch) -> Iterator[list[Mask]]:
        """The masks of each image of a staged batch whose schema has masks."""
        records = [
            {**record, "masks": threshold_probabilities(record["masks"]) if count else []}
            for record, count in zip(batch.records, batch.counts)
        ]
        for record, index, count in zip(copy_to_host(records, ["masks"]), batch.indices, batch.counts):
            (masks,) = self._map_records(convert_masks, [record], [index])
            if len(masks) != count:
                raise InputError(
                    f"{self.name}[{index}]: there are {len(masks)} masks; give {count}, one for each instance"
                )
            yield masks

    def commit(self, batch: Batch) -> None:
        first = len(self.counts)
        for position, size in batch.sizes.items():
            self.sizes[first + position] = size
        for position, masks in batch.masks.items():
            self.masks[first + position] = masks
        self.names.update(batch.names)
        self.counts += batch.counts
        self.size += sum(batch.counts)

    def has_same_image(self, index: int, other: Rows, other_index: int) -> bool:
        """Whether image `index` has exactly the rows of the other's image `other_index`."""
        if not self.counts[index] or not other.counts[other_index]:
            return self.counts[index] == other.counts[other_index]
        own_rows, other_rows = self._get_image(index), other._get_image(other_index)
        own_masks, other_masks = self.masks.get(index), other.masks.get(other_index)
        return (
            self.schema == other.schema
            and (own_masks is None or other_masks is None or own_masks == other_masks)
            and all(np.array_equal(own_rows[key], other_rows[key], equal_nan=True) for key in own_rows)
        )

    def has_similar_image(self, index: int, other: Rows, other_index: int) -> bool:
        """For predictions: whether the two images differ by no more than two batches of one model do."""
        own_rows, other_rows = self._get_image(index), other._get_image(other_index)
        if self.schema != other.schema:
            return self.counts[index] == other.counts[other_index] == 0
        return has_counterparts(own_rows, other_rows) and has_counterparts(other_rows, own_rows)

    def extend(self, other: Rows, images: Sequence[int]) -> None:
        """Adds some of the other's images, in ascending order. If both have rows, their schemas are equal."""
        counts = [other.counts[image] for image in images]
        if sum(counts):
            if not self.size:
                self._set_schema(other.schema)
            is_selected = np.zeros(len(other.counts), bool)
            is_selected[list(images)] = True
            rows = np.repeat(is_selected, other.counts)
            for destination, array in zip(self._reserve_rows(sum(counts)), other.get_columns().values()):
                np.compress(rows, array, axis=0, out=destination)
        sizes: dict[int, Any]
        masks: dict[int, Any]
        sizes, masks = (
            {position: values[image] for position, image in enumerate(images) if image in values}
            for values in (other.sizes, other.masks)
        )
        self.commit(Batch((), images, counts, sizes, other.names, masks))

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "storage": list(self.get_columns().values())}

    def _set_schema(self, schema: Schema) -> None:
        self.schema, self.columns = schema, schema.list_columns(self.is_ground_truth)
        self.host_keys = (*(column.key for column in self.columns), "image_size", "orig_size")
        self.storage = [np.empty((0, *column.row_shape), column.dtype) for column in self.columns]

    def _get_layout(self, boxes: Any) -> str:
        """BoundingBoxes do not declare their unit, so a normalized default of the same format applies."""
        layout, default = get_declared_layout(boxes), self.default_schema.box_format
        return default if layout is None or default == f"{layout}n" else layout

    def _has_other_layout(self, records: Sequence[Record]) -> bool:
        for record in records:
            boxes = record.get("boxes")
            if hasattr(boxes, "format") and self._get_layout(boxes) != self.default_schema.box_format:
                return True
        return False

    def _read_schema(self, record: Record) -> Schema | None:
        """None for an image without instances."""
        if not count_instances(record):
            return None
        boxes, masks, keypoints, rotated_boxes = map(record.get, ("boxes", *SHAPE_KEYS))
        needs_boxes = boxes is not None or (masks is None and keypoints is None and rotated_boxes is None)
        unit = record.get("rotated_format", self.default_rotated_format)
        return Schema(
            record.get("box_format", self._get_layout(boxes)) if needs_boxes else "",
            masks is not None,
            () if keypoints is None else read_keypoint_shape(keypoints),
            "" if rotated_boxes is None else read_rotated_format(rotated_boxes, unit),
        )

    def _resolve_schema(self, records: Sequence[Record], indices: Sequence[int]) -> None:
        is_set = bool(self.size)
        for schema, index in zip(self._map_records(self._read_schema, records, indices), indices):
            if schema and not is_set:
                self._set_schema(schema)
                is_set = True
            elif schema and schema != self.schema:
                raise InputError(
                    f"{self.name}[{index}] has {schema}, but an earlier image has {self.schema}; give "
                    "the same for every image that has instances"
                )

    def _map_records(
        self, function: Callable[[Record], T], records: Sequence[Record], indices: Sequence[int]
    ) -> list[T]:
        results = []
        for record, index in zip(records, indices):
            try:
                results.append(function(record))
            except ValueError as error:
                raise locate_error(error, self.name, index) from None
        return results

    def _get_image(self, index: int) -> Columns:
        for count in self.counts[len(self.starts) - 1 : index]:
            self.starts.append(self.starts[-1] + count)
        start = self.starts[index]
        return {key: array[start : start + self.counts[index]] for key, array in self.get_columns().items()}

    def _reserve_rows(self, rows: int) -> list[NDArray[Any]]:
        end = self.size + rows
        if end >= len(self.storage[0]):
            capacity = max(2 * end, min(16 * end, FAST_GROWTH_LIMIT))
            new_storage = [np.empty((capacity, *array.shape[1:]), array.dtype) for array in self.storage]
            for new, old in zip(new_storage, self.storage):
                new[: self.size] = old[: self.size]
            self.storage = new_storage
        return [array[self.size : end] for array in self.storage]

    def _stage_uniform(self, records: Sequence[Record], keys: set[str]) -> list[int]:
        """One copy for each column, where all images have the same keys and well-shaped arrays or lists."""
        first_key = self.columns[0].key
        counts = count_rows(list(map(itemgetter(first_key), records)))
        if not self.schema.box_format and counts != list(map(count_instances, records)):
            raise ValueError(first_key)
        for (key, _, _, default), destination in zip(self.columns, self._reserve_rows(sum(counts))):
            if default is not None and key not in keys:
                destination.fill(default)
                continue
            values = list(map(itemgetter(key), records))
            if key != first_key and count_rows(values) != counts:
                raise ValueError(key)
            concatenate_column(values, destination)
        return counts

    def _read_image(self, record: Record) -> list[NDArray[Any]]:
        if self.schema.box_format and ("boxes" in record or count_instances(record) or not record):
            count = len(read_column(record, BOXES, None))
        else:
            count = count_instances(record)
            record = {"boxes": (), **record}
        return [read_column(record, column, count) for column in self.columns]


def make_size_array(sizes: dict[int, tuple[int, int]], image_count: int) -> NDArray[np.float64]:
    """The width and height of each image, or 0 for an index that is not in `sizes`."""
    array = np.zeros((image_count, 2))
    for index, size in sizes.items():
        array[index] = size
    return array
