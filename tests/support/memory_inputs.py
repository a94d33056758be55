"""One dataset in memory, with stand-ins for other libraries' objects. python/manual/ has the real ones."""

import contextlib
import csv
import io
from types import SimpleNamespace

import numpy as np
from pycocotools import mask as reference_mask
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

WIDTH, HEIGHT, IMAGE_COUNT = 128, 64, 12
NAMES = {0: "cat", 1: "dog", 2: "bird"}


def make_images():
    """Targets and predictions in torchmetrics' layout. The last image has no predictions."""
    generator, targets, predictions = np.random.default_rng(1), [], []
    for index in range(IMAGE_COUNT):
        corners = generator.integers(4, (80, 24), (4, 2))
        boxes = np.hstack([corners, corners + generator.integers(12, 36, (4, 2))]).astype(float)
        labels, count = generator.integers(0, 3, 4), 0 if index == IMAGE_COUNT - 1 else 4
        targets.append({"boxes": boxes, "labels": labels})
        prediction = {
            "boxes": boxes + generator.integers(-3, 4, (4, 4)),
            "scores": generator.random(4),
            "labels": labels,
        }
        predictions.append({key: column[:count] for key, column in prediction.items()})
    return targets, predictions


TARGETS, PREDICTIONS = make_images()
IDS = list(range(101, 101 + IMAGE_COUNT))
FILE_NAMES = [f"photo_{image_id}.jpg" for image_id in IDS]


def draw_masks(boxes):
    """A triangle in each box."""
    masks, (y, x) = np.zeros((len(boxes), HEIGHT, WIDTH), bool), np.mgrid[:HEIGHT, :WIDTH]
    for mask, (left, top, right, bottom) in zip(masks, boxes, strict=True):
        mask[:] = (x >= left) & (y >= top) & ((x - left) / (right - left) + (y - top) / (bottom - top) < 1)
    return masks


def make_keypoints(boxes):
    fractions = np.random.default_rng(2).random((17, 2))
    points = boxes[:, None, :2] + fractions * (boxes[:, None, 2:] - boxes[:, None, :2])
    return np.concatenate([points, np.full((len(boxes), 17, 1), 2.0)], axis=2)


def make_records(images, iou_type="bbox"):
    records = []
    for image_id, image in zip(IDS, images, strict=True):
        for row, (left, top, right, bottom) in enumerate(image["boxes"].tolist()):
            box = [left, top, right - left, bottom - top]
            record = {"image_id": image_id, "category_id": int(image["labels"][row]), "bbox": box}
            if "scores" in image:
                record["score"] = image["scores"][row]
            else:
                record |= {"id": len(records) + 1, "area": box[2] * box[3], "iscrowd": 0}
            if iou_type == "segm":
                bitmap = np.asfortranarray(draw_masks(image["boxes"])[row], np.uint8)
                record["segmentation"] = reference_mask.encode(bitmap)
            if iou_type == "keypoints":
                record |= {
                    "keypoints": make_keypoints(image["boxes"])[row].ravel().tolist(),
                    "num_keypoints": 17,
                }
            records.append(record)
    return records


def make_document(iou_type="bbox"):
    return {
        "images": [
            {"id": image_id, "file_name": name, "width": WIDTH, "height": HEIGHT}
            for image_id, name in zip(IDS, FILE_NAMES, strict=True)
        ],
        "categories": [{"id": label, "name": name} for label, name in NAMES.items()],
        "annotations": make_records(TARGETS, iou_type),
    }


def load_reference(iou_type="bbox"):
    ground_truth = COCO()
    ground_truth.dataset = make_document(iou_type)
    ground_truth.createIndex()
    return ground_truth, ground_truth.loadRes(make_records(PREDICTIONS, iou_type))


def compute_reference_map(iou_type="bbox"):
    with contextlib.redirect_stdout(io.StringIO()):
        evaluation = COCOeval(*load_reference(iou_type), iou_type)
        evaluation.evaluate()
        evaluation.accumulate()
        evaluation.summarize()
    assert 0.05 < evaluation.stats[0] < 0.95
    return evaluation.stats[0]


def make_results(image, path, **shapes):
    boxes = SimpleNamespace(xyxy=image["boxes"], conf=image["scores"], cls=image["labels"].astype(np.float32))
    shapes = {key: SimpleNamespace(data=data) if len(data) else None for key, data in shapes.items()}
    return SimpleNamespace(boxes=boxes, path=path, orig_shape=(HEIGHT, WIDTH), names=NAMES, **shapes)


def make_detections(image, **data):
    return SimpleNamespace(
        xyxy=image["boxes"], confidence=image.get("scores"), class_id=image["labels"], mask=None, data=data
    )


def make_named_detections(image):
    return make_detections(image, class_name=[NAMES[label] for label in image["labels"]])


def make_transformers_labels(image, image_id):
    corners = image["boxes"].reshape(-1, 2, 2) / (WIDTH, HEIGHT)
    return {
        "boxes": np.hstack([corners.mean(axis=1), corners[:, 1] - corners[:, 0]]),
        "class_labels": image["labels"],
        "orig_size": np.array([HEIGHT, WIDTH]),
        "image_id": np.array([image_id]),
    }


def make_rows(image):
    return np.column_stack([image[key] for key in ("boxes", "scores", "labels") if key in image])


class DataFrame:
    """The part of Polars' interface that boxeval uses."""

    def __init__(self, images, **extra_columns):
        score = ["score"] if "scores" in images[0] else []
        self.columns = ["file_name", "x1", "y1", "x2", "y2", *score, "class", *extra_columns]
        self.dtypes = ["Float64"] * len(self.columns)
        self.rows = [
            [name, *row[:-1], NAMES[row[-1]], *extra_columns.values()]
            for name, image in zip(FILE_NAMES, images, strict=True)
            for row in make_rows(image).tolist()
        ]

    def cast(self, _):
        return self

    def write_csv(self):
        text = io.StringIO()
        csv.writer(text).writerows([self.columns, *self.rows])
        return text.getvalue()


NORMALIZED = [{**image, "boxes": image["boxes"] / ((WIDTH, HEIGHT) * 2)} for image in PREDICTIONS]
LABELS = list(map(make_transformers_labels, TARGETS, IDS))
