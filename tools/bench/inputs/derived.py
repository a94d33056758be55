"""Datasets derived from a pair: a second model, ten times the data, and the boxes as arrays."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator

from bench.inputs.pair import GROUND_TRUTH, PREDICTIONS, Documents, Record

COPIES = 10
ARRAYS = "arrays.npz"


def write_second_model(documents: Documents, directory: Path, rng: Generator) -> None:
    """The same detector with its boxes and scores slightly perturbed."""
    noise = rng.normal(0, (0.02, 0.02, 0.15), (len(documents.predictions), 3)).tolist()
    for record, (dx, dy, score_noise) in zip(documents.predictions, noise, strict=True):
        x, y, width, height = record["bbox"]
        record["bbox"] = [round(max(x + dx * width, 0), 3), round(max(y + dy * height, 0), 3), width, height]
        record["score"] = round(record["score"] ** abs(1 + score_noise), 5)
    documents.write(directory)


def format_copies(
    records: list[Record], unique_keys: tuple[str, ...], format_prefix: Callable[[int, int], str]
) -> Iterator[str]:
    """A JSON array of the records repeated, with `unique_keys` replaced by format_prefix(copy, row)."""
    suffixes = [
        json.dumps({k: v for k, v in record.items() if k not in unique_keys})[1:] for record in records
    ]
    suffixes = [suffix if suffix == "}" else ", " + suffix for suffix in suffixes]
    for copy in range(COPIES):
        yield ", " if copy else "["
        yield ", ".join("{" + format_prefix(copy, row) + suffix for row, suffix in enumerate(suffixes))
    yield "]"


def write_tenfold(documents: Documents, directory: Path, rng: Generator) -> None:
    ranks, images, objects = documents.rank_ids("images"), documents.images, documents.objects

    def get_image_id(copy: int, original: Any) -> int:
        return 1 + copy * len(ranks) + ranks[original]

    def format_image(copy: int, row: int) -> str:
        number = get_image_id(copy, images[row]["id"])
        return f'"id": {number}, "file_name": "{number:012}.jpg"'

    def format_annotation(copy: int, row: int) -> str:
        image_id = get_image_id(copy, objects[row]["image_id"])
        return f'"id": {1 + copy * len(objects) + row}, "image_id": {image_id}'

    def format_prediction(copy: int, row: int) -> str:
        return f'"image_id": {get_image_id(copy, documents.predictions[row]["image_id"])}'

    with (directory / GROUND_TRUTH).open("w") as file:
        file.write('{"images": ')
        file.writelines(format_copies(images, ("id", "file_name"), format_image))
        file.write(', "annotations": ')
        file.writelines(format_copies(objects, ("id", "image_id"), format_annotation))
        file.write(f', "categories": {json.dumps(documents.ground_truth["categories"])}}}')
    with (directory / PREDICTIONS).open("w") as file:
        file.writelines(format_copies(documents.predictions, ("image_id", "file_name"), format_prediction))


def write_arrays(documents: Documents, directory: Path, rng: Generator) -> None:
    """Columns sorted by image, with images and classes numbered from 0 and boxes as xyxy."""
    images, classes = documents.rank_ids("images"), documents.rank_ids("categories")
    columns: dict[str, Any] = {"images": len(images), "classes": len(classes)}
    objects, predictions = (
        sorted(records, key=lambda record: images[record["image_id"]])
        for records in (documents.objects, documents.predictions)
    )
    for prefix, records in (("gt", objects), ("pred", predictions)):
        xywh = np.array([record["bbox"] for record in records], float)
        columns[f"{prefix}_boxes"] = np.hstack([xywh[:, :2], xywh[:, :2] + xywh[:, 2:]])
        columns[f"{prefix}_image"] = [images[record["image_id"]] for record in records]
        columns[f"{prefix}_labels"] = [classes[record["category_id"]] for record in records]
    columns["gt_area"] = [float(r.get("area", r["bbox"][2] * r["bbox"][3])) for r in objects]
    columns["gt_iscrowd"] = [int(record.get("iscrowd", 0)) for record in objects]
    columns["pred_scores"] = [float(record["score"]) for record in predictions]
    np.savez(directory / ARRAYS, **columns)
