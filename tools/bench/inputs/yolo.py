"""A pair as a YOLO dataset with text predictions, beside the same boxes as COCO JSON."""

import io
import json
from functools import cache
from pathlib import Path
from typing import Any

from numpy.random import Generator
from PIL import Image

from bench.inputs.pair import Documents, Record, get_image_size

DATASET, PREDICTION_DIRECTORY = "dataset", "dump"


@cache
def encode_blank_jpeg(size: tuple[int, int]) -> bytes:
    file = io.BytesIO()
    Image.new("RGB", size).save(file, "JPEG")
    return file.getvalue()


def format_label_row(record: Record, size: tuple[int, int], classes: dict[Any, int]) -> str:
    x, y, width, height = record["bbox"]
    numbers = [(x + width / 2) / size[0], (y + height / 2) / size[1], width / size[0], height / size[1]]
    if "score" in record:
        numbers.append(record["score"])
    return ("%d" + " %g" * len(numbers) + "\n") % (classes[record["category_id"]], *numbers)


def write_yolo(documents: Documents, directory: Path, rng: Generator) -> None:
    for record in documents.objects:
        record["iscrowd"] = 0  # YOLO labels have no crowds
    documents.write(directory)

    ranks, classes = documents.rank_ids("images"), documents.rank_ids("categories")
    images, labels, predictions = (
        directory / DATASET / "images/val",
        directory / DATASET / "labels/val",
        directory / PREDICTION_DIRECTORY,
    )
    for path in (images, labels, predictions):
        path.mkdir(parents=True)
    names = json.dumps([f"class {key}" for key in classes])
    (directory / DATASET / "data.yaml").write_text(f"val: images/val\nnames: {names}\n")

    records_by_directory = {
        labels: documents.group_by_image(documents.objects),
        predictions: documents.group_by_image(documents.predictions),
    }
    for image in documents.images:
        stem, size = f"{ranks[image['id']]:012}", get_image_size(image)
        (images / f"{stem}.jpg").write_bytes(encode_blank_jpeg(size))
        for path, groups in records_by_directory.items():
            if records := groups[image["id"]]:
                (path / f"{stem}.txt").write_text(
                    "".join(format_label_row(r, size, classes) for r in records)
                )
