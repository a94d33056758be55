"""The peers, from arrays in memory. They get whole columns in their own layout, prepared untimed."""

from typing import Any

import numpy as np

from bench.workers import Stopwatch
from bench.workers.peers import CocoApi, Vernier, load_peer

Columns = dict[str, Any]


def convert_to_xywh(xyxy: Any) -> Any:
    return np.hstack([xyxy[:, :2], xyxy[:, 2:] - xyxy[:, :2]])


def make_records(columns: Columns) -> list[dict[str, Any]]:
    rows = zip(*(column.tolist() for column in columns.values()), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in rows]


def build_dataset(
    peer: str, api: CocoApi | Vernier, images: Columns, objects: Columns, class_count: int
) -> Any:
    categories = [{"id": number, "name": f"class {number}"} for number in range(class_count)]
    if isinstance(api, Vernier):
        return api.module.CocoDataset.from_arrays(images, objects, categories)
    if peer == "hotcoco":
        columns = objects["image_id"], objects["category_id"], objects["bbox"]
        extras = {"area": objects["area"], "iscrowd": objects["iscrowd"]}
        return api.load_dataset.from_arrays(make_records(images), categories, *columns, **extras)
    # The others take ground truth only as dictionaries.
    ground_truth = api.load_dataset()
    ground_truth.dataset = {
        "images": make_records(images),
        "annotations": make_records(objects),
        "categories": categories,
    }
    ground_truth.createIndex()
    return ground_truth


def evaluate(stopwatch: Stopwatch, peer: str, path: str) -> float:
    api, data = load_peer(peer), np.load(path)
    image_count, class_count = int(data["images"]), int(data["classes"])
    images = {
        "id": np.arange(image_count),
        "width": np.full(image_count, 640),
        "height": np.full(image_count, 480),
    }
    objects = {
        "id": np.arange(len(data["gt_image"])) + 1,
        "image_id": data["gt_image"],
        "category_id": data["gt_labels"],
        "bbox": convert_to_xywh(data["gt_boxes"]),
        "area": data["gt_area"],
        "iscrowd": data["gt_iscrowd"],
    }
    predictions = np.column_stack(
        [data["pred_image"], convert_to_xywh(data["pred_boxes"]), data["pred_scores"], data["pred_labels"]]
    )
    with stopwatch:
        ground_truth = build_dataset(peer, api, images, objects, class_count)
        evaluation = api.evaluate(ground_truth, predictions)
    return float(evaluation.stats[0])
