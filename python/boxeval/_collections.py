"""Whole datasets and runs in memory, for `evaluate` and `lint`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import chain, islice
from typing import Any, NoReturn

import numpy as np

from boxeval._adapters import convert_class_names
from boxeval._coco_dataset import WRAPPER_KEYS
from boxeval._coco_inputs import RESULT_KEYS, convert_table, encode_json, try_uniform_results
from boxeval._errors import InputError, UsageError
from boxeval._image_list import (
    ImageList,
    check_argument_order,
    check_box_units,
    pair_images,
    reconcile_class_names,
)
from boxeval._inputs import Input, Paths, is_path
from boxeval._memory import Json
from boxeval._rows import check_rotated_format
from boxeval._tensors import as_array

IMAGE_KEYS = frozenset(("boxes", "labels", "scores", "class_labels", "masks", "segments_info"))
COCO_RECORD_KEYS = frozenset(("bbox", "category_id", "category_name", "score", "segmentation"))


def is_single_image(value: Any) -> bool:
    if isinstance(value, Mapping):
        return not IMAGE_KEYS.isdisjoint(value)
    return hasattr(value, "orig_shape") or hasattr(value, "xyxy")


def is_coco_record(value: Any) -> bool:
    return (
        isinstance(value, Mapping) and IMAGE_KEYS.isdisjoint(value) and not COCO_RECORD_KEYS.isdisjoint(value)
    )


def copy_as_builtin(value: Any) -> Any:
    if isinstance(value, (int, float, str)):
        return value
    if isinstance(value, (list, tuple)):
        return list(map(copy_as_builtin, value))
    if isinstance(value, Mapping):
        return {key: copy_as_builtin(entry) for key, entry in value.items()}
    return value.tolist() if hasattr(value, "tolist") else value


def reject_ground_truth_records(description: str) -> NoReturn:
    raise InputError(
        f"gt is {description}, which lists neither the images nor the categories; give a COCO dictionary "
        "with 'images', 'categories' and 'annotations'. If these are predictions, the arguments are swapped"
    )


def convert_coco_records(records: list[Any]) -> Input:
    """Further keys, such as "file_name" or "segmentation", need the JSON reader."""
    is_plain = all(isinstance(record, dict) and len(record) == len(RESULT_KEYS) for record in records)
    return (try_uniform_results(records) if is_plain else None) or encode_json(records)


def remove_box_polygon(annotation: Any) -> Any:
    """pycocotools' loadRes gives each box its outline as "segmentation", which the model never predicted."""
    try:
        left, top, width, height = annotation["bbox"]
        right, bottom = left + width, top + height
        if annotation["segmentation"] == [[left, top, left, bottom, right, bottom, right, top]]:
            return {key: value for key, value in annotation.items() if key != "segmentation"}
    except (LookupError, TypeError, ValueError):
        pass
    return annotation


def get_coco_document(value: Any, is_ground_truth: bool) -> Mapping[str, Any] | None:
    if hasattr(value, "getAnnIds") and isinstance(getattr(value, "dataset", None), Mapping):
        if is_ground_truth:
            return dict(value.dataset)
        annotations = list(map(remove_box_polygon, value.dataset.get("annotations", ())))
        return {**value.dataset, "annotations": annotations}
    if isinstance(value, Mapping) and any(key in value for key in (*WRAPPER_KEYS, "images", "categories")):
        return dict(value)
    return None


def convert_data_frame(frame: Any, name: str) -> Input:
    """A pandas or Polars table as CSV, so that the library's rules for columns apply."""
    is_pandas = hasattr(frame, "to_csv")
    if is_pandas and any(level is not None and level not in frame.columns for level in frame.index.names):
        frame = frame.reset_index()
    if "bbox" in frame.columns:
        if name == "gt":
            reject_ground_truth_records("a DataFrame of COCO records, with a 'bbox' column")
        return encode_json(frame.to_dict("records") if is_pandas else frame.to_dicts())
    # As text, a float32 would be rounded to its shortest decimal.
    narrow_columns = [
        key for key, dtype in zip(frame.columns, frame.dtypes) if str(dtype).lower() == "float32"
    ]
    if is_pandas:
        text = frame.astype(dict.fromkeys(narrow_columns, "float64")).to_csv(index=False)
    else:
        text = frame.cast(dict.fromkeys(narrow_columns, float)).write_csv()
    # The extension selects the table reader, whose errors name the missing columns.
    return Json(np.frombuffer(text.encode(), np.uint8), f"{name} as DataFrame.csv")


def convert_collection(
    value: Any, name: str, options: Mapping[str, Any]
) -> Input | Mapping[str, Any] | ImageList:
    """Returns an input, a COCO document or a list of images. `name` is "gt" or "pred"."""
    is_ground_truth = name == "gt"
    if isinstance(value, Paths):
        return value
    if (document := get_coco_document(value, is_ground_truth)) is not None:
        return document
    if is_single_image(value):
        return ImageList(name, [value], options)
    if hasattr(value, "columns") and (hasattr(value, "to_csv") or hasattr(value, "write_csv")):
        return convert_data_frame(value, name)
    if hasattr(value, "image_paths") and hasattr(value, "annotations"):  # iterating would decode each image
        images = [value.annotations[path] for path in value.image_paths]
        return ImageList(
            name, images, options, file_names=value.image_paths, names=dict(enumerate(value.classes))
        )
    if isinstance(value, Mapping):
        return ImageList.from_mapping(name, value, options)
    if getattr(value, "ndim", None) == 2:
        if value.shape[1] == len(RESULT_KEYS) + 3 and not is_ground_truth:
            return convert_table(as_array(value))
        raise InputError(
            f"{name} is one array of the shape {tuple(value.shape)}, which does not tell images apart; give "
            "a list with an array for each image, or a dictionary from image id or file name to array"
        )
    if not isinstance(value, Iterable):
        raise TypeError(f"{name} is a {type(value).__name__}; give a path, COCO data, a DataFrame or images")
    elements = iter(value)
    head = list(islice(elements, 1))
    if head and is_path(head[0]):  # shards in an array or another container
        return Paths([*head, *elements])
    is_stored = isinstance(value, (list, tuple))  # an iterator may reuse one object for all elements
    elements = chain(head, elements)
    if head and not is_coco_record(head[0]):
        return ImageList(name, value if is_stored else elements, options)
    if is_ground_truth:
        reject_ground_truth_records("a list of COCO records" if head else "an empty list")
    return convert_coco_records(list(value if is_stored else map(copy_as_builtin, elements)))


def list_document_images(document: Mapping[str, Any]) -> list[Any] | None:
    """The image ids, if their order is unambiguous: datasets iterate in file order or by ascending id."""
    try:
        ids = [image["id"] for image in document["images"]]
        return ids if ids == sorted(ids) else None
    except (LookupError, TypeError):
        return None


def convert_collections(
    gt: Any, pred: Any, options: dict[str, Any]
) -> tuple[Input, Input | None, dict[str, Any]]:
    check_rotated_format(options.get("rotated_format"))
    sides = [convert_collection(gt, "gt", options)]
    if isinstance(pred, (list, tuple)) and not pred and isinstance(sides[0], ImageList):
        sides.append(ImageList("pred", [], options))
    elif pred is not None:
        sides.append(convert_collection(pred, "pred", options))
    image_lists = [side for side in sides if isinstance(side, ImageList)]
    if image_lists:  # otherwise it is rejected as an unknown option
        options = {key: value for key, value in options.items() if key != "rotated_format"}
    names = options.get("names")
    if image_lists and names is not None:
        if is_path(names):
            if len(image_lists) == 2:
                raise UsageError("names is a file, and no input is; give a list, or a dictionary by class id")
        else:
            options, names = {**options, "names": None}, convert_class_names(names)
            for images in image_lists:
                images.set_default_names(names)
    if len(sides) == 2:
        check_box_units(image_lists)
    if len(image_lists) == 2:
        check_argument_order(*image_lists)
        pair_images(*image_lists)
        reconcile_class_names(*image_lists)
    elif image_lists and len(sides) == 2:
        other = sides[sides[0] is image_lists[0]]
        image_lists[0].require_keys(list_document_images(other) if isinstance(other, Mapping) else None)
    inputs = [
        side.to_arrays()
        if isinstance(side, ImageList)
        else encode_json(side)
        if isinstance(side, Mapping)
        else side
        for side in sides
    ]
    return inputs[0], None if pred is None else inputs[1], options
