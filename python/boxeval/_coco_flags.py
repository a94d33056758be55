"""An object's "iscrowd" and "num_keypoints". pycocotools tests their Python values, so "0" and None are not 0
there. A value that it reads differently from the library is an error."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from boxeval._coco_dataset import Record
from boxeval._coco_inputs import find_non_integer_keys, parse_member
from boxeval._errors import InputError
from boxeval._memory import Json


def convert_number(value: Any) -> float:
    try:
        return float(np.asarray(value, np.float64).item())
    except (OverflowError, TypeError, ValueError):
        return math.nan


def is_crowd(record: Record) -> bool:
    value = record.get("iscrowd")
    # pycocotools ignores the object by bool(value), but matches it as a crowd by int(value).
    if value is not None and type(value) is not int and bool(value) != (abs(convert_number(value)) >= 1):
        raise InputError(
            f'annotation {record.get("id")} has the "iscrowd" {value!r}, which pycocotools reads as neither '
            "0 nor 1; write the integer 0 or 1"
        )
    return bool(value)


def is_ignored(record: Record, iou_type: str) -> bool:
    """Like pycocotools, this disregards the record's own "ignore"."""
    if (crowd := is_crowd(record)) or iou_type != "keypoints":
        return crowd
    count = record.get("num_keypoints")
    if count is None:
        is_unlabeled = not any(visibility > 0 for visibility in record.get("keypoints", ())[2::3])
    else:
        is_unlabeled = (count if type(count) is int else convert_number(count)) == 0
    if is_unlabeled and record.get("num_keypoints", 0) != 0:
        raise InputError(
            f'annotation {record.get("id")} has the "num_keypoints" {count!r} and no keypoints to score, but '
            "pycocotools would count it; write the integer 0"
        )
    return is_unlabeled


def check_flags(ground_truth: Json, iou_type: str) -> None:
    """Parses the annotations only if a value is not an integer."""
    keys = ["iscrowd", "num_keypoints"] if iou_type == "keypoints" else ["iscrowd"]
    if find_non_integer_keys(ground_truth, keys):
        for record in parse_member(ground_truth, "annotations") or ():
            is_ignored(record, iou_type)
