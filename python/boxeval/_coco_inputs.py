"""pycocotools' dictionaries, lists and arrays as inputs to the library.

Uniform predictions become arrays. Everything else is passed as JSON, which the library validates.
"""

from __future__ import annotations

import ctypes
import gzip
import json
import os
import re
import zlib
from collections.abc import Mapping, Sequence
from itertools import chain
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from boxeval import mask
from boxeval._errors import Error, InputError
from boxeval._extension import BOX, INTEGER, NUMBER, has_non_integer_member, read_columns
from boxeval._inputs import Path
from boxeval._library import call_checked, encode_c_string, native, take_c_string
from boxeval._memory import Arrays, Ids, Json

RESULT_KEYS = ("image_id", "category_id", "bbox", "score")
DATASET_KEYS = {
    "images": ("id", "file_name", "width", "height", "neg_category_ids", "not_exhaustive_category_ids"),
    "categories": ("id", "name", "frequency"),
    "annotations": (*RESULT_KEYS, "id", "area", "iscrowd", "ignore", "difficult", "ignore_region"),
}
FIRST_RECORD_SEARCH_SIZE = 1 << 20
GZIP_MAGIC = b"\x1f\x8b"
MASK_KEYS = ("segmentation",)
SHAPE_KEYS = {
    "bbox": (),
    "segm": MASK_KEYS,
    "boundary": MASK_KEYS,
    "keypoints": ("keypoints", "num_keypoints"),
}


def read_file(path: Path) -> Json:
    """Reads the file eagerly, since callers delete and overwrite such files before they evaluate."""
    with open(path, "rb") as file:
        content = np.empty(os.fstat(file.fileno()).st_size, np.uint8)  # NumPy requests huge pages
        content = content[: file.readinto(content.data)]
        remainder = np.frombuffer(file.read(), np.uint8)  # a pipe has no size
    return Json(np.concatenate([content, remainder]) if remainder.size else content, os.fsdecode(path))


def parse_json(source: Json) -> Any:
    content = source.content.tobytes()
    try:
        return json.loads(gzip.decompress(content) if content.startswith(GZIP_MAGIC) else content)
    except ValueError as error:
        raise InputError(
            f"{source.name}: {error}; COCO's dictionaries need one complete JSON document"
        ) from None


def parse_first_record(source: Json) -> Any:
    """The first object of the first array of objects, or {} if none ends within FIRST_RECORD_SEARCH_SIZE."""
    prefix = source.content[:FIRST_RECORD_SEARCH_SIZE].tobytes()
    try:
        if prefix.startswith(GZIP_MAGIC):
            prefix = zlib.decompressobj(16 + zlib.MAX_WBITS).decompress(prefix, FIRST_RECORD_SEARCH_SIZE)
        text = prefix.decode("latin-1")
        start = re.search(r"\[\s*(?={)", text)
        return json.JSONDecoder().raw_decode(text, start.end())[0] if start else {}
    except (RecursionError, ValueError, zlib.error):
        return {}


def find_non_integer_keys(source: Arrays | Json, keys: Sequence[str]) -> set[str]:
    """Those of `keys` for which a record has a string, null or fraction."""
    if isinstance(source, Arrays):
        ids = {"image_id": source.image_ids, "category_id": source.class_ids}
        return {key for key in keys if key in ids and ids[key].texts}
    is_compressed = source.content[: len(GZIP_MAGIC)].tobytes() == GZIP_MAGIC
    text = gzip.decompress(source.content.data) if is_compressed else source.content
    return {key for key in keys if has_non_integer_member(text, f'"{key}"'.encode())}


def may_mix_id_types(ground_truth: Arrays | Json, results: Arrays | Json) -> bool:
    """The library matches the id "1" with the id 1, which pycocotools does not."""
    keys = find_non_integer_keys(ground_truth, ["id", "image_id", "category_id"])
    return keys not in (set(), {"id", "image_id"}) or bool(find_non_integer_keys(results, ["category_id"]))


def parse_member(source: Json, key: str) -> Any:
    """None if there is no such key."""
    text = take_c_string(
        call_checked(native.boxeval_json_member, ctypes.byref(source.to_native()), encode_c_string(key))
    )
    return json.loads(text) if text else None


def convert_to_builtin(value: Any) -> Any:
    if isinstance(value, bytes):  # the counts of an RLE
        return value.decode(errors="replace")
    if isinstance(value, np.floating):  # tolist would return a longdouble unchanged
        return float(value)
    if not hasattr(value, "tolist"):
        raise InputError(f"a record contains {value!r:.80}; give numbers, strings, lists or arrays")
    return value.tolist()


def encode_json(document: Any) -> Json:
    return Json(np.frombuffer(json.dumps(document, default=convert_to_builtin).encode(), np.uint8))


def select_keys(records: Any, keys: Sequence[str]) -> list[Any]:
    """Keeps only `keys`, since the others may be large or not serializable."""
    return [
        {key: record[key] for key in keys if key in record} if isinstance(record, Mapping) else record
        for record in records
    ]


def convert_dataset(dataset: Mapping[str, Any], iou_type: str) -> Json:
    sections = {**DATASET_KEYS, "annotations": DATASET_KEYS["annotations"] + SHAPE_KEYS[iou_type]}
    return encode_json(
        {name: select_keys(dataset[name], keys) for name, keys in sections.items() if name in dataset}
    )


def make_id_column(records: Sequence[Any], key: str) -> Ids:
    ids = list(map(itemgetter(key), records))
    if not all(id_type in (int, str) or issubclass(id_type, np.integer) for id_type in set(map(type, ids))):
        raise TypeError(key)
    return Ids.from_values(ids)


def convert_uniform_results(records: Sequence[Any]) -> Arrays:
    if arrays := read_columns(records, dict(zip(RESULT_KEYS, (INTEGER, INTEGER, BOX, NUMBER)))):
        return Arrays(Ids(arrays[0]), Ids(arrays[1]), {"boxes": arrays[2], "scores": arrays[3]})
    boxes = list(map(itemgetter("bbox"), records))
    if set(map(len, boxes)) != {4} or not set(map(type, boxes)) <= {list, tuple, np.ndarray}:
        raise ValueError("bbox")
    columns = {
        "boxes": np.fromiter(chain.from_iterable(boxes), np.float64, 4 * len(records)).reshape(-1, 4),
        "scores": np.fromiter(map(itemgetter("score"), records), np.float64, len(records)),
    }
    return Arrays(make_id_column(records, "image_id"), make_id_column(records, "category_id"), columns)


def try_uniform_results(records: Sequence[Any]) -> Arrays | None:
    try:
        return convert_uniform_results(records)
    except (LookupError, OverflowError, TypeError, ValueError):
        return None


def convert_results(records: Sequence[Any], iou_type: str) -> Arrays | Json:
    arrays = try_uniform_results(records) if iou_type == "bbox" else None
    return arrays or encode_json(select_keys(records, RESULT_KEYS + SHAPE_KEYS[iou_type]))


def convert_table_to_records(table: NDArray[Any]) -> list[dict[str, Any]]:
    def convert_id(number: float) -> float:
        return int(number) if number % 1 == 0 else number

    return [
        {"image_id": convert_id(image), "bbox": box, "score": score, "category_id": convert_id(category)}
        for image, *box, score, category in table.tolist()
    ]


def convert_table(table: NDArray[Any]) -> Arrays | Json:
    """Rows of image id, left, top, width, height, score and category id."""
    if not table.size:
        return encode_json([])
    if table.ndim != 2 or table.shape[1] != 7:
        raise InputError(
            f"the results have the shape {table.shape}; give (N, 7): image id, x, y, w, h, score, category id"
        )
    id_columns = table[:, 0], table[:, 6]
    with np.errstate(invalid="ignore"):
        images, classes = (column.astype(np.int64) for column in id_columns)
    if not (np.array_equal(images, id_columns[0]) and np.array_equal(classes, id_columns[1])):
        return encode_json(convert_table_to_records(table))
    columns = {
        "boxes": np.array(table[:, 1:5], np.float64, order="C"),
        "scores": np.array(table[:, 5], np.float64),
    }
    return Arrays(Ids(images), Ids(classes), columns)


def convert_arrays_to_records(arrays: Arrays) -> list[dict[str, Any]]:
    """The inverse of convert_table."""
    boxes, scores = arrays.columns["boxes"].tolist(), arrays.columns["scores"].tolist()
    rows = zip(arrays.image_ids.numbers.tolist(), arrays.class_ids.numbers.tolist(), boxes, scores)
    return [dict(zip(RESULT_KEYS, row)) for row in rows]


def measure_masks(rles: list[Any]) -> tuple[list[Any], list[Any]]:
    """The areas and the tight boxes. An invalid mask is empty here, and reported when it is evaluated."""
    try:
        areas, boxes = mask._measure_masks(rles)
        return areas.tolist(), boxes.T.tolist()
    except Error:
        if len(rles) == 1:
            return [0], [[0, 0, 0, 0]]
    measures = [measure_masks([rle]) for rle in rles]
    return [areas[0] for areas, _ in measures], [boxes[0] for _, boxes in measures]


def complete_results(records: Sequence[Any]) -> list[dict[str, Any]]:
    """Copies, with the keys that pycocotools' loadRes adds. The first record selects the area rule."""
    first = records[0] if len(records) else {}
    results = [{**record, "id": number} for number, record in enumerate(records, 1)]
    if "caption" in first:
        return results
    if len(first.get("bbox", ())):
        for result in results:
            left, top, width, height, *_ = map(float, result["bbox"])
            right, bottom = left + width, top + height
            result.setdefault("segmentation", [[left, top, left, bottom, right, bottom, right, top]])
            result["area"], result["iscrowd"] = width * height, 0
    elif "segmentation" in first:
        for result, area, box in zip(results, *measure_masks([result["segmentation"] for result in results])):
            result.setdefault("bbox", box)
            result["area"], result["iscrowd"] = area, 0
    elif "keypoints" in first:
        for result in results:
            xs, ys = result["keypoints"][0::3], result["keypoints"][1::3]
            left, top = min(xs), min(ys)
            width, height = max(xs) - left, max(ys) - top
            result["bbox"], result["area"] = [left, top, width, height], width * height
    return results
