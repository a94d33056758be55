"""Keys of an image's dictionary that would be ignored, although they name data that affects the metrics."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Any

from boxeval._adapters import Record
from boxeval._errors import InputError

# In lowercase and the singular, without separators or a prefix such as "gt_".
COMMON_ALIASES = {
    "boxes": "box bbox boundingbox xyxy",
    "labels": "label class cls classid category categoryid",
    "masks": "mask segmentation segm polygon rle",
    "keypoints": "keypoint kpt",
    "rotated_boxes": "rotatedbox rbox obb orientedbox",
    "box_format": "boxformat bboxformat boxmode bboxmode",
}
PREDICTION_ALIASES = {**COMMON_ALIASES, "scores": "score conf confidence"}
TARGET_ALIASES = {
    **COMMON_ALIASES,
    "area": "area",
    "iscrowd": "iscrowd crowd",
    "ignore": "ignore ignored isignore isignored ignoreflag",
    "difficult": "difficult isdifficult",
    "num_keypoints": "numkeypoint",
}


@lru_cache(maxsize=1024)
def find_expected_key(key: Any, is_ground_truth: bool) -> str | None:
    """The key that `key` is an alias of, if any."""
    prefix, aliases = ("gt", TARGET_ALIASES) if is_ground_truth else ("pred", PREDICTION_ALIASES)
    text = re.sub(r"[-_ ]", "", str(key).lower())
    for expected_key, words in aliases.items():
        if key != expected_key and re.fullmatch(f"({prefix})?({words.replace(' ', '|')})(e?s)?", text):
            return expected_key
    return None


def reject_aliases(record: Record, is_ground_truth: bool) -> None:
    """An alias beside its expected key is extra data, and is ignored."""
    for key, value in record.items():
        expected_key = find_expected_key(key, is_ground_truth)
        if expected_key and value is not None and record.get(expected_key) is None:
            raise InputError(f"the key {key!r} is not read; rename it to {expected_key!r}, or remove it")
