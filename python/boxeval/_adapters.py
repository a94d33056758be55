"""Other libraries' per-image objects as dictionaries. They are recognized by their attributes and keys."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from boxeval._errors import InputError, UsageError
from boxeval._tensors import as_array

Record = Mapping[str, Any]

# Ultralytics' path for an image that it received as an array; the number is the index in the batch.
PLACEHOLDER_PATH = re.compile(r"image\d+\.jpg")


def omit_none(**values: Any) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}


def convert_class_names(names: Any) -> dict[int, str]:
    if isinstance(names, (str, bytes, set, frozenset)) or not isinstance(names, Iterable):
        raise TypeError("names takes a list of class names, or a dictionary from class id to name")
    converted = {}
    for label, name in names.items() if isinstance(names, Mapping) else enumerate(names):
        try:
            converted[int(label)] = str(name)
        except (OverflowError, TypeError, ValueError):
            raise UsageError(
                f"names has the key {label!r}, which is not an integer; map class ids to names"
            ) from None
    return converted


def make_empty_record() -> Record:
    return {"boxes": np.empty((0, 4)), "scores": np.empty(0), "labels": np.empty(0, np.int64)}


def convert_ultralytics_results(results: Any) -> Record:
    path = os.fsdecode(results.path or "")
    is_placeholder = not path or (PLACEHOLDER_PATH.fullmatch(path) and not os.path.exists(path))
    rotated, masks, keypoints = (getattr(results, name, None) for name in ("obb", "masks", "keypoints"))
    instances = results.boxes if rotated is None else rotated
    if instances is None:
        raise InputError("the Results have neither `boxes` nor `obb`; for a classifier, use boxeval.classify")
    if not len(instances.cls):  # some versions then give the keypoints one row
        masks = keypoints = None
    names = results.names
    record = omit_none(
        scores=instances.conf,
        labels=instances.cls,
        keypoints=None if keypoints is None else keypoints.data,
        file_name=None if is_placeholder else path,
        image_size=(results.orig_shape[1], results.orig_shape[0]),
        names=dict(enumerate(names)) if isinstance(names, Sequence) else names,
    )
    if rotated is None:
        record.update(boxes=instances.xyxy, box_format="xyxy")
    else:
        record.update(rotated_boxes=rotated.xywhr, rotated_format="radians")
    if masks is not None:
        record.update(masks=masks.data, mask_resize="letterbox")
    return record


def convert_supervision_detections(detections: Any) -> Record:
    if not len(detections.xyxy):
        return {**make_empty_record(), "box_format": "xyxy"}
    data = getattr(detections, "data", None) or {}
    record = omit_none(
        boxes=detections.xyxy,
        box_format="xyxy",
        scores=detections.confidence,
        labels=detections.class_id,
        masks=getattr(detections, "mask", None),
        iscrowd=data.get("iscrowd"),
        area=data.get("area"),
    )
    if "xyxyxyxy" in data:
        record.update(rotated_boxes=np.reshape(data["xyxyxyxy"], (-1, 8)), rotated_format="corners")
    if "class_name" in data and "labels" in record:
        record["names"] = dict(zip(as_array(detections.class_id).tolist(), map(str, data["class_name"])))
        record["has_partial_names"] = True  # only the classes that occur
    return record


def convert_transformers_labels(labels: Record) -> Record:
    """Omits "area" and "keypoints", which the processor leaves in the pixels of the resized image."""
    if labels.get("orig_size") is None:
        raise InputError(
            "there is 'class_labels' but no 'orig_size', which its normalized boxes need; pass the image "
            "processor's labels unchanged"
        )
    record = {key: labels[key] for key in ("boxes", "iscrowd", "image_id", "orig_size") if key in labels}
    record.update(labels=labels["class_labels"], box_format="cxcywhn")
    if "masks" in labels:
        record.update(masks=labels["masks"], mask_resize="stretch")
    return record


def convert_transformers_segments(output: Record) -> Record:
    """The segmentation is a map of segment ids, or a bitmap per segment with return_binary_maps=True."""
    segments, segmentation = output["segments_info"], output["segmentation"]
    if not segments:
        return make_empty_record()
    if getattr(segmentation, "ndim", 0) not in (2, 3):
        raise InputError("'segmentation' is not an array; post-process with return_coco_annotation=False")
    if segmentation.ndim == 2:
        segments = list({segment["id"]: segment for segment in segments}.values())  # fused ones share an id
        segmentation = [segmentation == segment["id"] for segment in segments]
    return {
        **{key: output[key] for key in ("image_id", "file_name") if key in output},
        "masks": segmentation,
        "scores": np.array([segment["score"] for segment in segments]),
        "labels": np.array([segment["label_id"] for segment in segments]),
    }


def convert_transformers_poses(poses: Sequence[Record]) -> Record:
    """Omits "bbox", which contains the center and scale of the crop and no image coordinates."""
    keypoints = [as_array(pose["keypoints"]) for pose in poses]
    if any(as_array(pose["labels"]).tolist() != list(range(len(keypoints[0]))) for pose in poses):
        raise InputError("a threshold removed some keypoints; post-process with threshold=None")
    return {
        "keypoints": np.stack(keypoints),
        "scores": np.array([as_array(pose["scores"]).mean() for pose in poses]),
        "labels": np.zeros(len(poses), np.int64),
        "names": {0: "person"},
    }


def convert_array(array: Any, is_ground_truth: bool) -> Record:
    if 0 in array.shape:
        return make_empty_record()
    if is_ground_truth and (array.ndim != 2 or array.shape[1] != 5):
        raise InputError(
            f"the array has the shape {tuple(array.shape)}; give ground truth as (N, 5) for box and class "
            "id, or as a dictionary with 'boxes', 'labels' and optionally 'iscrowd'. If these are "
            "predictions, the arguments are swapped"
        )
    if array.ndim != 2 or array.shape[1] not in (5, 6):
        raise InputError(
            f"the array has the shape {tuple(array.shape)}; give (N, 6) for box, score and class id"
        )
    scores = array[:, 4] if array.shape[1] == 6 else None
    return omit_none(boxes=array[:, :4], scores=scores, labels=array[:, -1])


def convert_image(value: Any, is_ground_truth: bool) -> Record:
    """One image's predictions or objects in torchmetrics' layout. Tensors stay on their device.

    Per instance: "boxes", "scores", "labels", "area", "iscrowd", "masks", "keypoints" and "rotated_boxes".
    Per image: "image_id", "file_name", "names" (by label), "box_format", "rotated_format", "mask_resize", and
    the size, for `get_image_size`. Any key may be absent. A dictionary in this layout is returned as it is.
    """
    if type(value) is dict or isinstance(value, Mapping):  # the abstract check is several times slower
        if "class_labels" in value:
            return convert_transformers_labels(value)
        return convert_transformers_segments(value) if "segments_info" in value else value
    if hasattr(value, "orig_shape") and hasattr(value, "boxes"):
        return convert_ultralytics_results(value)
    if hasattr(value, "xyxy") and hasattr(value, "class_id"):
        return convert_supervision_detections(value)
    if hasattr(value, "ndim") and not hasattr(value, "columns"):
        return convert_array(value, is_ground_truth)
    if isinstance(value, (list, tuple)):
        if value and all(
            isinstance(pose, Mapping) and {"keypoints", "labels"} <= pose.keys() for pose in value
        ):
            return convert_transformers_poses(value)
        if all(isinstance(row, (list, tuple, np.ndarray)) for row in value):
            if len(set(map(len, value))) > 1 or (value and np.ndim(value[0]) != 1):
                raise InputError(
                    "the list's elements are not rows of equal length; give one row per instance, and "
                    "concatenate per-class arrays with the class id as the last column"
                )
            return convert_array(np.array(value), is_ground_truth)
    raise TypeError(
        f"an image is a {type(value).__name__}; give a dictionary of arrays, an (N, 6) array, Ultralytics' "
        "Results or supervision's Detections"
    )


def locate_error(error: Exception, name: str, index: int) -> Exception:
    """The exception to raise for an `error` in the image `name[index]`."""
    message = f"there is no {error}" if isinstance(error, KeyError) else error
    return (TypeError if isinstance(error, TypeError) else InputError)(f"{name}[{index}]: {message}")


def get_declared_layout(boxes: Any) -> str | None:
    """The `format` of torchvision's BoundingBoxes."""
    name = getattr(getattr(boxes, "format", None), "name", None)
    return name.lower() if name in ("XYXY", "XYWH", "CXCYWH") else None


def get_image_size(record: Record) -> tuple[int, int] | None:
    """The width and height, from "image_size" or from "orig_size", which has the height first."""
    for key, step in (("image_size", 1), ("orig_size", -1)):
        if record.get(key) is not None:
            size = as_array(record[key]).ravel()[::step]
            if size.shape != (2,) or size.dtype.kind not in "iuf" or not (size >= 1).all():
                raise InputError(f"{key!r} is {record[key]!r:.80}; give two positive numbers")
            return int(size[0]), int(size[1])
    return None
