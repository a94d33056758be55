"""Evaluation batch by batch."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from itertools import combinations, repeat
from typing import Any, NamedTuple

import numpy as np

from boxeval._adapters import Record, convert_class_names, convert_image, locate_error
from boxeval._errors import InputError, Note, UsageError, warn
from boxeval._inputs import Input
from boxeval._locking import PicklableLock, synchronize
from boxeval._mask_summaries import SummarizedArrays, summarize_masks
from boxeval._memory import MASK_POLYGONS, Arrays, Ids
from boxeval._options import check_option, make_options, serialize_options
from boxeval._result import EXPECTED_NOTE_CODES, Result, evaluate_inputs
from boxeval._rows import Batch, Rows, check_rotated_format, make_size_array
from boxeval._tensors import copy_to_host, gather_objects

FILE_OPTIONS = ("split", "root", "score_column")
MASK_OPTIONS = ("iou_type", "image_size", "nms", "cpu")
EXTENSION = re.compile(r"\.[A-Za-z][A-Za-z0-9]{1,3}$")


def normalize_id(value: Any) -> int | str:
    if type(value) is int or isinstance(value, str):
        return value
    item = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(item, list) and len(item) == 1:  # as torchvision's datasets return it
        item = item[0]
    if isinstance(item, str):
        return item
    if isinstance(item, int) or (isinstance(item, float) and item.is_integer()):
        return int(item)
    raise InputError(f"an image id is {value!r}; give an integer or a string")


def normalize_ids(values: list[Any]) -> list[int | str]:
    if not values:
        return []
    return list(map(normalize_id, copy_to_host([{"ids": values}], ["ids"])[0]["ids"]))


def get_stem(file_name: str) -> str:
    return EXTENSION.sub("", file_name.replace("\\", "/").rpartition("/")[2])


def list_key_pairs(
    predictions: Sequence[Record], target_values: Sequence[Any], key: str
) -> list[tuple[int, Any, Any]]:
    """The index, the prediction's value and the target's value, wherever both have `key`."""
    return [
        (index, prediction[key], value)
        for index, (prediction, value) in enumerate(zip(predictions, target_values))
        if value is not None and prediction.get(key) is not None
    ]


def check_pairing(predictions: Sequence[Record], targets: Sequence[Record], ids: Sequence[int | str]) -> None:
    """Rejects a prediction whose "image_id" or "file_name" differs from that of the target at its index."""
    keys: set[str] = set().union(*predictions)
    if "image_id" not in keys and "file_name" not in keys:
        return
    mismatches: list[tuple[str, int, Any, Any]] = []
    if "image_id" in keys:
        target_ids = [target.get("image_id", value) for target, value in zip(targets, ids or repeat(None))]
        pairs = list_key_pairs(predictions, target_ids, "image_id")
        sides = (normalize_ids([pair[side] for pair in pairs]) for side in (1, 2))
        for (index, _, _), actual, expected in zip(pairs, *sides):
            if str(actual) != str(expected):
                mismatches.append(("image_id", index, actual, expected))
    if "file_name" in keys:
        pairs = list_key_pairs(predictions, [target.get("file_name") for target in targets], "file_name")
        target_names = {os.fsdecode(pair[2]) for pair in pairs}
        for index, *paths in pairs:
            name, target_name = map(os.fsdecode, paths)
            # The directory and extension may differ, unless the name is exactly that of another target.
            if name != target_name and (name in target_names or get_stem(name) != get_stem(target_name)):
                mismatches.append(("file_name", index, name, target_name))
    if mismatches:
        key, index, actual, expected = mismatches[0]
        raise InputError(
            f"predictions[{index}] has the {key} {actual!r}, but targets[{index}] has {expected!r}; give "
            "both lists in the same order"
        )


def is_other_name(label: int, name: Any, other_name: Any) -> bool:
    """Ignores case, and the placeholders of a model without class names."""
    placeholders = {str(label), f"class{label}", f"class_{label}", f"label_{label}"}
    return len({str(name).casefold(), str(other_name).casefold()} - placeholders) > 1


def convert_images(name: str, images: Iterable[Any]) -> list[Record]:
    is_ground_truth = name == "targets"
    records = []
    for index, image in enumerate(images):
        try:
            records.append(convert_image(image, is_ground_truth))
        except (KeyError, TypeError, ValueError) as error:
            raise locate_error(error, name, index) from None
    return records


def attach_masks(arrays: Arrays, rows: Rows) -> Input:
    """Omits the masks if `update` skipped some, because the other side turned out to have none."""
    if not rows.masks or len(rows.masks) < np.count_nonzero(rows.counts):
        return arrays
    return SummarizedArrays(arrays, list(rows.masks.values()))


class StoredImage(NamedTuple):
    predictions: Rows
    targets: Rows
    image_index: int


def compare_repeat(image_id: int | str, first: StoredImage, second: StoredImage) -> bool:
    """Returns whether the predictions changed, and raises if the targets did."""
    if not first.targets.has_same_image(first.image_index, second.targets, second.image_index):
        raise InputError(
            f"image id {image_id!r} was repeated with different targets; give each image an id that is "
            "unique across batches and processes, and call reset() before a new epoch or dataset"
        )
    return not first.predictions.has_similar_image(first.image_index, second.predictions, second.image_index)


class Evaluator:
    """Collects predictions and targets batch by batch, then evaluates them. It can be pickled and merged.

    `box_format` is the layout of all boxes. `names` lists the classes, by position or by id; without
    it they are the labels that occur. `rotated_format` is "radians" or "degrees", the unit of the
    angle in "rotated_boxes". Other keywords are the command's options, as for `evaluate`. Threads may
    share an evaluator.
    """

    def __init__(
        self,
        box_format: str = "xyxy",
        *,
        names: Sequence[str] | Mapping[int, str] | None = None,
        rotated_format: str | None = None,
        **options: Any,
    ) -> None:
        self._names = {} if names is None else convert_class_names(names)
        for keyword in FILE_OPTIONS:
            if keyword in options:
                raise TypeError(f"{keyword} is an option for files, and an Evaluator reads none")
        check_rotated_format(rotated_format)
        self._layout, self._rotated_format = box_format, rotated_format
        self._options = serialize_options(options)
        check_option("pred_layout", box_format, "box_format")
        make_options(self._options)  # fails now, not after an epoch
        self._lock = PicklableLock()
        self.reset()

    @synchronize
    def reset(self) -> None:
        """Removes all images, for the next epoch."""
        self._predictions, self._targets = self._make_rows()
        self._ids: list[int | str] = []
        self._indices: dict[str, int] = {}  # by the id's text, since 1 and "1" are one image
        self._repeated_ids: set[str] = set()
        self._repeat_count = 0
        self._changed_count = 0  # repeats with different predictions
        self._process_count = 1  # evaluators merged into this one, and itself
        self._is_gathered = False

    def __len__(self) -> int:
        """The number of images so far."""
        return len(self._targets.counts)

    def __bool__(self) -> bool:
        return True

    @synchronize
    def update(
        self, predictions: Sequence[Any], targets: Sequence[Any], image_ids: Iterable[Any] | None = None
    ) -> None:
        """Copies a batch: two lists with a dictionary of arrays or tensors for each image.

        Predictions have "boxes", "scores" and "labels". Targets have "boxes" and "labels", and may have
        "area", "iscrowd", "ignore", "difficult" and "image_id". Both may have "masks", "keypoints" or
        "rotated_boxes". Of masks, only the overlaps are kept. A batch that is rejected adds nothing.
        """
        if isinstance(predictions, Mapping) or isinstance(targets, Mapping):
            raise TypeError("update takes two lists, with a dictionary for each image")
        if len(predictions) != len(targets):
            raise InputError(
                f"the batch has predictions for {len(predictions)} images and targets for {len(targets)}; "
                "give both for every image, empty if necessary"
            )
        predictions, targets = convert_images("predictions", predictions), convert_images("targets", targets)
        ids = self._collect_ids(targets, image_ids)
        new_indices = self._find_new_indices(ids, len(targets))
        check_pairing(predictions, targets, ids)
        changed_count = 0
        if len(new_indices) < len(targets):
            changed_count = self._count_changed_repeats(ids, predictions, targets)
            predictions, targets = [predictions[i] for i in new_indices], [targets[i] for i in new_indices]
        if new_indices:
            self._add_images((self._predictions, self._targets), (predictions, targets), new_indices, ids)
        self._add_ids(ids)
        self._changed_count += changed_count

    def merge(self, *others: Evaluator) -> Evaluator:
        """Adds the images of other evaluators, in the order given, and returns this one."""
        if not all(isinstance(other, Evaluator) for other in others):
            raise TypeError("merge takes evaluators; unpack a list, as in first.merge(*rest)")
        with ExitStack() as locks:
            for evaluator in sorted((self, *others), key=id):  # a fixed order prevents a deadlock
                locks.enter_context(evaluator._lock.lock)
            return self._merge_locked(others)

    def _merge_locked(self, others: Sequence[Evaluator]) -> Evaluator:
        evaluators = (self, *others)
        if len(set(map(id, evaluators))) < len(evaluators):
            raise UsageError("an evaluator would be merged with itself; give each one once")
        if any(other._get_settings() != self._get_settings() for other in others):
            raise UsageError(
                "the evaluators differ in their options, names or box_format; use the same for all"
            )
        if len({bool(evaluator._ids) for evaluator in evaluators if len(evaluator)}) > 1:
            raise InputError("some evaluators have image ids and some do not; give ids to all or to none")
        for sides in zip(*((evaluator._predictions, evaluator._targets) for evaluator in evaluators)):
            schemas = sorted({str(rows.schema) for rows in sides if rows.size})
            if len(schemas) > 1:
                raise InputError(
                    f"the {sides[0].name} have {schemas[0]} in one evaluator and {schemas[1]} in another; "
                    "give the same to all"
                )
        first_images: dict[str, StoredImage] = {}
        changed_count = 0
        for evaluator in evaluators:
            changed_count += evaluator._changed_count
            for text, index in evaluator._indices.items():
                image = StoredImage(evaluator._predictions, evaluator._targets, index)
                if first_images.setdefault(text, image) is not image:
                    changed_count += compare_repeat(evaluator._ids[index], first_images[text], image)
        self._changed_count = changed_count
        for other in filter(len, others):
            new_indices = self._find_new_indices(other._ids, len(other))
            self._predictions.extend(other._predictions, new_indices)
            self._targets.extend(other._targets, new_indices)
            self._add_ids(other._ids)
            self._repeated_ids |= other._repeated_ids
            self._repeat_count += other._repeat_count
            self._process_count += other._process_count
        return self

    @synchronize
    def gather(self, group: Any = None) -> Evaluator:
        """Adds the images of all ranks of a torch.distributed process `group`, and returns this evaluator.

        Every rank must call it, once after each `reset`. Without a process group, it does nothing.
        """
        evaluators: list[Evaluator] = gather_objects(self, group)
        if len(evaluators) < 2:
            return self
        # Checked after the collective, so that all ranks raise and none blocks.
        if any(evaluator._is_gathered for evaluator in evaluators):
            raise UsageError(
                "the evaluator was already gathered; call reset() before each epoch, and gather() once"
            )
        merged = evaluators[0].merge(*evaluators[1:])
        vars(self).update(vars(merged), _options=self._options, _lock=self._lock, _is_gathered=True)
        return self

    @synchronize
    def compute(self) -> Result:
        """Evaluates the images so far. More may be added afterwards."""
        if not len(self):
            raise InputError("there are no images to evaluate; call update first")
        # A sampler pads with fewer images than there are processes, which can be most of a tiny dataset.
        if 2 * len(self._repeated_ids) > len(self) and self._repeat_count >= self._process_count:
            raise InputError(
                f"{len(self._repeated_ids)} of {len(self)} image ids were repeated, so the evaluator "
                "contains more than one pass over the data; call reset() before each epoch, and give each "
                "process its own subset of the images"
            )
        if 2 * self._changed_count > self._repeat_count and self._changed_count >= self._process_count:
            raise InputError(
                f"{self._changed_count} image(s) were repeated with different predictions, so the evaluator "
                "contains more than one run; call reset() before each epoch, also after a sanity check"
            )
        self._check_names()
        result = evaluate_inputs(*self._build_inputs(), self._options, EXPECTED_NOTE_CODES)
        if self._repeat_count:
            message = (
                f"{self._repeat_count} image(s) had an id that was already added, and only the first of each "
                "counts; a distributed sampler repeats a few"
            )
            result.notes.append(Note("images-repeated", self._repeat_count, message))
            warn(result.notes[-1])
        return result

    def _get_settings(self) -> tuple[Any, ...]:
        options = {key: text for key, text in self._options.items() if key not in ("threads", "cpu")}
        return self._layout, self._rotated_format, self._names, options

    @staticmethod
    def _collect_ids(targets: Sequence[Record], image_ids: Iterable[Any] | None) -> list[int | str]:
        if image_ids is None:
            image_ids = [target["image_id"] for target in targets if "image_id" in target]
        return normalize_ids(list(image_ids.tolist() if hasattr(image_ids, "tolist") else image_ids))

    def _find_new_indices(self, ids: Sequence[int | str], count: int) -> Sequence[int]:
        """The indices, among `count` images, of those not seen before."""
        if len(ids) not in (0, count) or (count and len(self) and bool(ids) != bool(self._ids)):
            raise InputError("some images have an id and some do not; give one to all or to none")
        if not ids:
            return range(count)
        new_indices: dict[str, int] = {}
        for index, text in enumerate(map(str, ids)):
            if text not in self._indices:
                new_indices.setdefault(text, index)
        return list(new_indices.values())

    def _add_ids(self, ids: Sequence[int | str]) -> None:
        for image_id, text in zip(ids, map(str, ids)):
            if text in self._indices:
                self._repeated_ids.add(text)
                self._repeat_count += 1
            else:
                self._indices[text] = len(self._ids)
                self._ids.append(image_id)

    def _count_changed_repeats(
        self, ids: Sequence[int | str], predictions: Sequence[Record], targets: Sequence[Record]
    ) -> int:
        batch = self._make_rows()
        self._add_images(batch, (predictions, targets), range(len(targets)), ids)
        batch_indices: dict[str, int] = {}
        changed_count = 0
        for index, text in enumerate(map(str, ids)):
            if text in self._indices:
                first = StoredImage(self._predictions, self._targets, self._indices[text])
            elif batch_indices.setdefault(text, index) != index:
                first = StoredImage(*batch, batch_indices[text])
            else:
                continue
            changed_count += compare_repeat(ids[index], first, StoredImage(*batch, index))
        return changed_count

    def _make_rows(self) -> tuple[Rows, Rows]:
        formats = self._layout, self._rotated_format
        return Rows("predictions", False, *formats), Rows("targets", True, *formats)

    def _add_images(
        self,
        sides: tuple[Rows, Rows],
        records: tuple[Sequence[Record], Sequence[Record]],
        indices: Sequence[int],
        ids: Sequence[int | str],
    ) -> None:
        """Adds to the predictions and the targets, or to neither. `indices` are positions in the batch."""
        batches = sides[0].stage(records[0], indices), sides[1].stage(records[1], indices)
        if sides[0].schema.has_masks or sides[1].schema.has_masks:
            self._summarize_masks(sides, batches, ids)
        sides[0].commit(batches[0])
        sides[1].commit(batches[1])

    def _summarize_masks(
        self, sides: tuple[Rows, Rows], batches: tuple[Batch, Batch], ids: Sequence[int | str]
    ) -> None:
        """Fills the `masks` of the batches. Masks that no metric can use stay on their device."""
        iou_types = self._options.get("iou_type", "segm").lower()
        are_scored = ("segm" in iou_types or "boundary" in iou_types) and all(
            rows.schema.has_masks or not (rows.size or any(batch.counts))
            for rows, batch in zip(sides, batches)
        )
        readers = [
            rows.read_masks(batch)
            if rows.schema.has_masks and (are_scored or not rows.schema.box_format)
            else repeat([])
            for rows, batch in zip(sides, batches)
        ]
        options = make_options({key: self._options.get(key) for key in MASK_OPTIONS})
        for position, (index, predictions, targets) in enumerate(zip(batches[0].indices, *readers)):
            if not predictions and not targets:
                continue
            size = batches[1].sizes.get(position) or batches[0].sizes.get(position) or (0, 0)
            if not (
                size[0]
                or "image_size" in self._options
                or any(mask.format != MASK_POLYGONS for mask in (*targets, *predictions))
            ):
                raise InputError(
                    f"targets[{index}]: polygons need the image size; give 'image_size' as (width, height)"
                )
            try:
                summaries = summarize_masks(
                    targets, predictions, str(ids[index] if ids else index), size, options
                )
            except InputError as error:
                raise InputError(f"image {index} of the batch: {error}") from None
            for batch, side_summaries in zip(batches[::-1], summaries):
                if side_summaries.lengths:
                    batch.masks[position] = side_summaries

    def _check_names(self) -> None:
        sources = {"the argument names": self._names, "the targets": self._targets.names}
        if "class_map" not in self._options:
            sources["the predictions"] = self._predictions.names
        for (source, names), (other_source, other_names) in combinations(sources.items(), 2):
            for label, name in names.items():
                if is_other_name(label, name, other_names.get(label, name)):
                    raise InputError(
                        f"label {label} is {name!r} in {source} and {other_names[label]!r} in "
                        f"{other_source}; give both the same labels, or pass class_map"
                    )

    def _build_inputs(self) -> tuple[Input, Input]:
        images = Ids.from_values(self._ids or range(len(self)))
        ground_truth = self._targets.make_arrays(
            images,
            images=images,
            image_sizes=make_size_array(self._predictions.sizes | self._targets.sizes, len(self)),
            classes=Ids.from_values(list(self._names)) if self._names else None,
            class_names=list(self._names.values()),
        )
        predictions = self._predictions.make_arrays(
            images, images=images, image_sizes=make_size_array(self._predictions.sizes, len(self))
        )
        return attach_masks(ground_truth, self._targets), attach_masks(predictions, self._predictions)
