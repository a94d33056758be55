"""Per-image objects as one input, and how their images pair with those of the other input."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from itertools import chain, count, islice
from typing import Any

import numpy as np

from boxeval._adapters import Record, convert_class_names, convert_image, locate_error
from boxeval._errors import InputError
from boxeval._evaluator import normalize_id
from boxeval._memory import Arrays, Ids, Mask
from boxeval._rows import MAX_NORMALIZED_COORDINATE, Rows, make_size_array
from boxeval._tensors import as_array

BATCH_SIZE = 16  # images whose tensors and bitmaps are held at once
FILE_NAME = re.compile(r"[/\\]|\.[A-Za-z][A-Za-z0-9]{1,3}$")


def find_duplicate(keys: Iterable[Any]) -> str | None:
    return next((key for key, key_count in Counter(map(str, keys)).items() if key_count > 1), None)


def normalize_stem(key: Any) -> str:
    return os.path.splitext(os.path.basename(str(key)))[0].lstrip("0")


class ImageList:
    """The ground truth or the predictions. `ids` and `file_names` have an entry per image, or are empty."""

    def __init__(
        self,
        name: str,
        images: Iterable[Any],
        options: Mapping[str, Any],
        ids: Sequence[Any] = (),
        file_names: Sequence[Any] = (),
        names: Any = None,
    ) -> None:
        self.name = name
        self.ids: list[int | str] = []
        self.file_names: list[str] = []
        self.has_model_scores = False  # whether any score is not 1
        self.class_names: dict[int, str] = {}
        self.has_explicit_keys = bool(ids or file_names)  # as a dictionary has
        self.has_partial_names = False
        self._last_names: Any = None
        self._masks: list[Mask] = []
        self.rows = Rows(name, name == "gt", "xyxy", options.get("rotated_format"))
        self.rows.has_layout_option = options.get(f"{name}_layout") is not None
        # An iterator may reuse its buffers, so each element is copied before the next is requested.
        batch_size = BATCH_SIZE if isinstance(images, (list, tuple)) else 1
        elements = enumerate(images)
        while records := [self._read_image(*element) for element in islice(elements, batch_size)]:
            self._add_batch(records)
        if names is not None:
            self.class_names, self.has_partial_names = convert_class_names(names), False
        if ids or file_names:
            self.ids, self.file_names = list(map(normalize_id, ids)), list(map(os.fsdecode, file_names))
        for keys, description in ((self.ids, "an image id"), (self.file_names, "a file name")):
            if len(keys) not in (0, len(self)):
                raise InputError(
                    f"{name}: {len(keys)} of {len(self)} images have {description}; give it to all or none"
                )
        if (duplicate := find_duplicate(self.ids)) is not None:
            raise InputError(f"{name}: the image id {duplicate} occurs more than once; give each image once")

    @classmethod
    def from_mapping(cls, name: str, images: Mapping[Any, Any], options: Mapping[str, Any]) -> ImageList:
        """The keys are file names if all have an extension or a directory, and otherwise image ids."""
        keys = [os.fsdecode(key) if isinstance(key, (bytes, os.PathLike)) else key for key in images]
        values = list(images.values()) if isinstance(images, dict) else images.values()
        if all(isinstance(key, str) and FILE_NAME.search(key) for key in keys):
            return cls(name, values, options, file_names=keys)
        return cls(name, values, options, ids=keys)

    def __len__(self) -> int:
        return len(self.rows.counts)

    def set_default_names(self, names: Mapping[int, str]) -> None:
        if not self.class_names or self.has_partial_names:
            self.class_names = {**names, **self.class_names}
            self.has_partial_names = False

    def list_labels(self) -> list[int]:
        return list(map(int, np.unique(self.rows.get_columns()["labels"])))

    def has_normalized_boxes(self) -> bool:
        """Whether boxes that should be in pixels are normalized, by the rule for CSV tables."""
        boxes = self.rows.get_columns().get("boxes")
        if boxes is None or not boxes.size or self.rows.schema.box_format.endswith("n"):
            return False
        return bool(np.abs(boxes).max() <= MAX_NORMALIZED_COORDINATE and (boxes % 1).any())

    def require_keys(self, ordered_ids: Sequence[int | str] | None = None) -> None:
        """Ensures that the images can be joined by id or name. Those without either take `ordered_ids`."""
        if not self.ids and (duplicate := find_duplicate(self.file_names)) is not None:
            raise InputError(
                f"{self.name}: the file name {duplicate} occurs more than once; give each image once or, for "
                "the frames of a video, a dictionary from image id to frame"
            )
        if self.ids or self.file_names or not len(self):
            return
        if ordered_ids is None:
            raise InputError(
                f"{self.name} has neither image ids nor file names, and the other input's images have no "
                "defined order; give a dictionary by image id or file name, such as dict(zip(ids, images))"
            )
        check_image_counts(len(self), len(ordered_ids), self.name)
        self.ids = list(ordered_ids)

    def to_arrays(self) -> Arrays:
        images = Ids.from_values(self.ids or self.file_names or range(len(self)))
        return self.rows.make_arrays(
            images,
            masks=self._masks or None,
            images=images,
            file_names=self.file_names,
            image_sizes=make_size_array(self.rows.sizes, len(self)),
            classes=Ids.from_values(list(self.class_names)) if self.class_names else None,
            class_names=list(self.class_names.values()),
        )

    def _add_batch(self, records: Sequence[Record]) -> None:
        batch = self.rows.stage(records, range(len(self), len(self) + len(records)))
        if self.rows.schema.has_masks:
            self._masks.extend(chain.from_iterable(self.rows.read_masks(batch)))
        self.rows.commit(batch)
        self.has_model_scores = self.has_model_scores or any(
            (as_array(record["scores"]) != 1).any()
            for record in batch.records
            if record.get("scores") is not None
        )

    def _read_image(self, index: int, image: Any) -> Record:
        try:
            record = convert_image(image, self.rows.is_ground_truth)
            if record.get("image_id") is not None:
                self.ids.append(normalize_id(record["image_id"]))
            if record.get("file_name") is not None:
                self.file_names.append(os.fsdecode(record["file_name"]))
            if record.get("names") is not None:
                self._add_class_names(record["names"])
                self.has_partial_names |= record.get("has_partial_names", False)
        except (KeyError, TypeError, ValueError) as error:
            raise locate_error(error, self.name, index) from None
        return record

    def _add_class_names(self, names: Any) -> None:
        if isinstance(names, (dict, list, tuple)):
            if names == self._last_names:
                return
            self._last_names = copy(names)
        for label, name in convert_class_names(names).items():
            if self.class_names.setdefault(label, name) != name:
                raise InputError(
                    f"the class id {label} is named {name!r}, but {self.class_names[label]!r} in an earlier "
                    "image; give all images one list of classes"
                )


def check_image_counts(image_count: int, other_count: int, name: str) -> None:
    if image_count != other_count:
        raise InputError(
            f"{name} has {image_count} images and the other input has {other_count}, so they cannot pair by "
            "position; give both for every image, empty if necessary, or give image ids to both"
        )


def match_stems(gt: ImageList, pred: ImageList) -> list[int] | None:
    """Each predicted image's index in `gt`, if one side's ids are the stems of the other's file names."""
    gt_keys, pred_keys = (list(map(normalize_stem, side.ids or side.file_names)) for side in (gt, pred))
    indices = {key: index for index, key in enumerate(gt_keys)}
    if (
        not pred_keys
        or len(indices) < len(gt)
        or find_duplicate(pred_keys)
        or not indices.keys() >= set(pred_keys)
    ):
        return None
    if len(gt) == len(pred) and gt_keys != pred_keys:
        raise InputError(
            "one input has image ids and the other file names, which pair differently by position and by "
            "stem; give both as dictionaries with the same keys"
        )
    return [indices[key] for key in pred_keys]


def assign_common_ids(gt: ImageList, pred: ImageList, indices: Iterable[int]) -> None:
    """The library takes images that join by id as evidence that both sides number their classes alike."""
    gt.ids = gt.ids or list(gt.file_names)
    pred.ids, pred.file_names = [gt.ids[index] for index in indices], []


def pair_images(gt: ImageList, pred: ImageList) -> None:
    """Gives both sides the same ids, or leaves their ids and file names for the library to join."""
    if (gt.ids and pred.ids) or (gt.file_names and pred.file_names):
        gt.require_keys()
        pred.require_keys()
        name_indices = {name: index for index, name in enumerate(gt.file_names)}
        if not pred.ids and len(name_indices) == len(gt) and name_indices.keys() >= set(pred.file_names):
            assign_common_ids(gt, pred, [name_indices[name] for name in pred.file_names])
        return
    if (indices := match_stems(gt, pred)) is not None:
        assign_common_ids(gt, pred, indices)
        return
    if gt.has_explicit_keys and pred.has_explicit_keys:
        raise InputError(
            "one input is keyed by image id and the other by file name, and the ids are not the names' "
            "stems; use the same keys for both"
        )
    check_image_counts(len(pred), len(gt), pred.name)
    gt.ids = pred.ids = gt.ids or pred.ids or list(range(len(gt)))
    file_names = gt.file_names or pred.file_names
    gt.file_names, pred.file_names = file_names if find_duplicate(file_names) is None else [], []
    gt.rows.sizes = pred.rows.sizes | gt.rows.sizes


def check_argument_order(gt: ImageList, pred: ImageList) -> None:
    if gt.has_model_scores and pred.rows.size and not pred.has_model_scores:
        raise InputError(
            "gt has a model's scores, and every score in pred is 1, so the arguments appear swapped; give "
            "the ground truth first, or remove its scores"
        )


def check_box_units(image_lists: Sequence[ImageList]) -> None:
    """Rejects normalized boxes that would be read as pixels, unless both sides have them."""
    sides = [side for side in image_lists if not side.rows.has_layout_option and side.has_normalized_boxes()]
    if len(sides) == 1 and all(side.rows.size for side in image_lists):
        name = sides[0].name
        raise InputError(
            f"{name}: no box coordinate is above {MAX_NORMALIZED_COORDINATE}, so the boxes look normalized; "
            f"give pixels (with Hugging Face, pass target_sizes), or a layout such as {name}_layout='xyxyn'"
        )


def reconcile_class_names(gt: ImageList, pred: ImageList) -> None:
    """Names of only the classes that occur are no class list, so predictions of others are not unknown."""
    if not gt.has_partial_names:
        return
    gt_names = set(gt.class_names.values())
    unused_labels = (label for label in count(max(gt.class_names) + 1) if label not in gt.class_names)
    for label in pred.list_labels():
        if label not in pred.class_names:
            gt.class_names.setdefault(label, str(label))
        elif pred.class_names[label] not in gt_names:
            gt.class_names[next(unused_labels) if label in gt.class_names else label] = pred.class_names[
                label
            ]
