"""The encodings of real files, each derived from a plain pair."""

import gzip
import itertools
import math
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator
from pycocotools import mask

from bench.inputs.pair import Documents, Record, get_image_size

MANY_CLASSES = 1_200
RARE_CLASSES = 20_000
MOSAIC_OBJECTS, MOSAIC_PREDICTIONS = 20_000, 50_000
MOSAIC_COLUMNS = 50
OVERLAPPING_BOXES = 10_000
DISTINCT_MASKS = 64


def write_long_digits(documents: Documents, directory: Path, rng: Generator) -> None:
    """float32 values printed as doubles, as Detectron2 and DETR write them."""
    rows = np.array([(*record["bbox"], record["score"]) for record in documents.predictions], np.float32)
    for record, (*box, score) in zip(documents.predictions, rows.tolist(), strict=True):
        record.update(bbox=box, score=score)
    documents.write(directory)


def write_pretty(documents: Documents, directory: Path, rng: Generator) -> None:
    documents.write(directory, indent=2)


def write_reversed_keys(documents: Documents, directory: Path, rng: Generator) -> None:
    for record in [documents.ground_truth, *documents.images, *documents.boxes]:
        for key in reversed(list(record)):
            record[key] = record.pop(key)
    documents.write(directory)


def write_string_ids(documents: Documents, directory: Path, rng: Generator) -> None:
    # Zero-padded, so that the images keep their order and score ties break the same way.
    stems = {key: f"frame_{rank:08}" for key, rank in documents.rank_ids("images").items()}
    for image in documents.images:
        image.update(id=stems[image["id"]], file_name=stems[image["id"]] + ".jpg")
    for record in documents.boxes:
        record["image_id"] = stems[record["image_id"]]
    for record in documents.predictions:
        record["file_name"] = record["image_id"] + ".jpg"
    documents.write(directory)


def write_shuffled(documents: Documents, directory: Path, rng: Generator) -> None:
    order = rng.permutation(len(documents.predictions)).tolist()
    Documents(documents.ground_truth, [documents.predictions[row] for row in order]).write(directory)


def write_masks(documents: Documents, directory: Path, rng: Generator) -> None:
    """Valid run-length masks of the images' sizes. Box evaluation only skips them, so a few are reused."""

    @cache
    def make_diamond_mask(width: int, height: int, variant: int) -> Record:
        corners = np.array([(-1, 0), (0, -1), (1, 0), (0, 1)]) * rng.uniform(0.02, 0.15, 2)
        polygon = (rng.uniform(0.2, 0.8, 2) + corners) * (width, height)
        (encoded,) = mask.frPyObjects([polygon.ravel().tolist()], height, width)
        return {"size": [height, width], "counts": encoded["counts"].decode()}

    sizes = {image["id"]: get_image_size(image) for image in documents.images}
    for row, record in enumerate(documents.predictions):
        record["segmentation"] = make_diamond_mask(*sizes[record["image_id"]], row % DISTINCT_MASKS)
    documents.write(directory)


def write_gzipped(documents: Documents, directory: Path, rng: Generator) -> None:
    documents.write(directory)
    for path in list(directory.iterdir()):
        path.with_suffix(".json.gz").write_bytes(gzip.compress(path.read_bytes(), compresslevel=6, mtime=0))
        path.unlink()


def make_categories(count: int) -> list[Record]:
    return [{"id": n, "name": f"class {n}"} for n in range(1, count + 1)]


def write_many_classes(documents: Documents, directory: Path, rng: Generator) -> None:
    """Splits each class by image, so that what matched still matches."""
    images, classes = documents.rank_ids("images"), documents.rank_ids("categories")
    split_count = math.ceil(MANY_CLASSES / len(classes))
    for record in documents.boxes:
        split_index = images[record["image_id"]] % split_count
        record["category_id"] = (
            1 + (classes[record["category_id"]] * split_count + split_index) % MANY_CLASSES
        )
    documents.ground_truth["categories"] = make_categories(MANY_CLASSES)
    documents.write(directory)


def write_rare_classes(documents: Documents, directory: Path, rng: Generator) -> None:
    """Spreads the objects over all classes. A prediction follows the nearest object of its class."""
    groups: dict[tuple[Any, Any], list[Record]] = {}
    for index, record in enumerate(documents.objects):
        groups.setdefault((record["image_id"], record["category_id"]), []).append(record)
        record["category_id"] = 1 + index % RARE_CLASSES
    random_classes = rng.integers(1, RARE_CLASSES + 1, len(documents.predictions)).tolist()
    for record, random_class in zip(documents.predictions, random_classes, strict=True):
        objects = groups.get((record["image_id"], record["category_id"]), [])
        candidates = [(math.dist(row["bbox"], record["bbox"]), row["category_id"]) for row in objects]
        record["category_id"] = min(candidates, default=(0, random_class))[1]
    documents.ground_truth["categories"] = make_categories(RARE_CLASSES)
    documents.write(directory)


def write_equal_scores(documents: Documents, directory: Path, rng: Generator) -> None:
    for record in documents.predictions:
        record["score"] = 1.0
    documents.write(directory)


def translate_record(record: Record, left: int, top: int) -> Record:
    x, y, width, height = record["bbox"]
    box = [round(x + left, 3), round(y + top, 3), width, height]
    other_fields = {key: record[key] for key in ("score", "area", "iscrowd") if key in record}
    return {"image_id": 1, "category_id": 1, "bbox": box} | other_fields


def write_one_image(documents: Documents, directory: Path, rng: Generator) -> None:
    """The images side by side as one, with one class, and their highest-scored predictions."""
    tile_size = max(max(get_image_size(image)) for image in documents.images)
    sources = [
        documents.group_by_image(records).values() for records in (documents.objects, documents.predictions)
    ]
    if not (documents.objects and documents.predictions):
        raise ValueError("a mosaic needs objects and predictions")
    objects: list[Record] = []
    predictions: list[Record] = []
    for tile_index, (tile_objects, tile_predictions) in enumerate(
        itertools.cycle(zip(*sources, strict=True))
    ):
        row, column = divmod(tile_index, MOSAIC_COLUMNS)
        objects += (translate_record(record, column * tile_size, row * tile_size) for record in tile_objects)
        predictions += (
            translate_record(record, column * tile_size, row * tile_size) for record in tile_predictions
        )
        if len(objects) >= MOSAIC_OBJECTS and len(predictions) >= MOSAIC_PREDICTIONS:
            break
    predictions.sort(key=lambda record: -record["score"])
    ground_truth = {
        "images": [
            {
                "id": 1,
                "file_name": "1.jpg",
                "width": MOSAIC_COLUMNS * tile_size,
                "height": (row + 1) * tile_size,
            }
        ],
        "annotations": [record | {"id": n} for n, record in enumerate(objects[:MOSAIC_OBJECTS], 1)],
        "categories": [{"id": 1, "name": "object"}],
    }
    Documents(ground_truth, predictions[:MOSAIC_PREDICTIONS]).write(directory)


def write_overlapping_image(documents: Documents, directory: Path, rng: Generator) -> None:
    """One image and class, in which every prediction has an IoU above 0.5 with nearly every object."""
    boxes = (rng.uniform(-20, 20, (2, OVERLAPPING_BOXES, 4)) + np.array([100, 100, 300, 300])).round(2)
    object_boxes, predicted_boxes = boxes.tolist()
    ground_truth = {
        "images": [{"id": 1, "file_name": "1.jpg", "width": 640, "height": 640}],
        "annotations": [
            {"id": n, "image_id": 1, "category_id": 1, "bbox": box, "area": box[2] * box[3], "iscrowd": 0}
            for n, box in enumerate(object_boxes, 1)
        ],
        "categories": [{"id": 1, "name": "object"}],
    }
    predictions = [
        {"image_id": 1, "category_id": 1, "bbox": box, "score": round(rng.random(), 5)}
        for box in predicted_boxes
    ]
    Documents(ground_truth, predictions).write(directory)
