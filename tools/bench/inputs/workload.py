"""Synthetic workloads with the counts, class skew and box sizes of public validation sets.

The predictions resemble a detector's export at confidence 0.001: a true positive for most objects, poorly
localized duplicates around them, and a long tail of low-scored boxes at random positions.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from bench.inputs.pair import GROUND_TRUTH, PREDICTIONS

Array = NDArray[Any]


@dataclass(frozen=True)
class Shape:
    images: int
    classes: int
    objects_per_image: float
    predictions_per_image: float
    side: float  # of the median box, as a fraction of the image's
    uniform: bool = False  # like retail shelves: object counts and box sizes vary little
    polygon_points: int = 0
    image_sizes: tuple[tuple[int, int], ...] = ((640, 480), (640, 426), (427, 640), (500, 333), (612, 612))


SHAPES = {
    "small": Shape(500, 6, 6, 40, side=0.15),  # a custom dataset
    "coco": Shape(5_000, 80, 7.4, 146, side=0.13, polygon_points=24),  # COCO val2017
    "dense": Shape(2_900, 1, 147, 290, side=0.045, uniform=True),  # SKU-110K test
    "large": Shape(80_000, 365, 15.5, 100, side=0.1),  # Objects365 val
}
CLASSES_PER_IMAGE = 4
MAX_PREDICTIONS_PER_IMAGE = 300
RECORDS_PER_WRITE = 100_000


@dataclass(frozen=True)
class Boxes:
    image: Array
    label: Array
    xyxy: Array

    def __len__(self) -> int:
        return len(self.image)

    def __getitem__(self, rows: Array) -> "Boxes":
        return Boxes(self.image[rows], self.label[rows], self.xyxy[rows])

    def to_xywh(self, decimals: int) -> Array:
        top_left, bottom_right = self.xyxy[:, :2], self.xyxy[:, 2:]
        return np.hstack([top_left, np.maximum(bottom_right - top_left, 1)]).round(decimals)


class Sampler:
    """The images, each with a size and a few classes that occur in it."""

    def __init__(self, shape: Shape, rng: Generator) -> None:
        self.shape, self.rng = shape, rng
        # Ids have gaps, as COCO's do.
        self.image_ids = rng.integers(1, 230, shape.images).cumsum()
        self.class_ids = (1 + (rng.random(shape.classes) < 0.12)).cumsum()
        self.sizes = rng.choice(shape.image_sizes, shape.images)
        self.image_classes = self.sample_labels(shape.images * CLASSES_PER_IMAGE).reshape(shape.images, -1)

    def sample_labels(self, count: int) -> Array:
        zipf = np.arange(1, self.shape.classes + 1) ** -1.1
        return self.rng.choice(self.shape.classes, count, p=zipf / zipf.sum())

    def sample_boxes(self, image: Array) -> Boxes:
        rng, count = self.rng, len(image)
        log_side = rng.normal(np.log(self.shape.side), 0.3 if self.shape.uniform else 0.9, (count, 1))
        extent = np.exp(log_side + rng.normal(0, 0.35, (count, 2))).clip(0.005, 0.97)
        top_left = rng.uniform(0, 1 - extent)
        xyxy = np.hstack([top_left, top_left + extent]) * np.tile(self.sizes[image], 2)
        return Boxes(image, self.image_classes[image, rng.integers(CLASSES_PER_IMAGE, size=count)], xyxy)

    def sample_objects(self) -> Boxes:
        gamma_shape = 20 if self.shape.uniform else 1.2
        mean_counts = self.rng.gamma(
            gamma_shape, self.shape.objects_per_image / gamma_shape, self.shape.images
        )
        image = np.arange(self.shape.images).repeat(self.rng.poisson(mean_counts))
        return self.sample_boxes(self.rng.permutation(image))

    def perturb_boxes(self, boxes: Boxes, error: Array, confusion: float) -> Boxes:
        """Moves each edge by about `error` of the box's side, and gives some boxes another class."""
        deviation = np.tile(boxes.xyxy[:, 2:] - boxes.xyxy[:, :2], 2) * error[:, None]
        xyxy = self.rng.normal(boxes.xyxy, deviation).clip(0, np.tile(self.sizes[boxes.image], 2))
        label = np.where(self.rng.random(len(boxes)) < confusion, self.sample_labels(len(boxes)), boxes.label)
        return Boxes(boxes.image, label, xyxy)

    def sample_predictions(self, objects: Boxes) -> tuple[Boxes, Array]:
        rng = self.rng
        detected = objects[rng.random(len(objects)) < 0.88]
        error = 0.055 * np.exp(rng.normal(0, 0.6, len(detected)))
        half_count = (int(self.shape.images * self.shape.predictions_per_image) - len(detected)) // 2
        groups = [
            self.perturb_boxes(detected, error, confusion=0.06),
            self.perturb_boxes(
                objects[rng.integers(len(objects), size=half_count)], rng.uniform(0.08, 0.5, half_count), 0.4
            ),
            self.perturb_boxes(
                self.sample_boxes(rng.integers(self.shape.images, size=half_count)), np.zeros(half_count), 0.4
            ),
        ]
        high_scores = rng.beta(2.2, 1.3, len(detected)) - error
        low_scores = np.minimum(
            0.001 * (1 + rng.pareto(0.75, 2 * half_count)), rng.uniform(0.3, 0.9, 2 * half_count)
        )
        boxes = Boxes(*map(np.concatenate, zip(*((g.image, g.label, g.xyxy) for g in groups), strict=True)))
        scores = np.concatenate([high_scores, low_scores]).clip(0.001, 0.999).round(5)
        order = compute_export_order(boxes.image, scores)
        return boxes[order], scores[order]


def compute_export_order(image: Array, scores: Array) -> Array:
    """Row indices by image, then by descending score, up to MAX_PREDICTIONS_PER_IMAGE."""
    order = np.argsort(image - scores, kind="stable")  # scores lie between 0 and 1
    counts = np.bincount(image)
    rank = np.arange(len(order)) - (counts.cumsum() - counts).repeat(counts)
    return np.asarray(order[rank < MAX_PREDICTIONS_PER_IMAGE])


def format_polygons(xywh: Array, mean_points: int, rng: Generator) -> Array:
    """For each box, the text of an irregular polygon inside it."""
    counts = 4 + rng.poisson(mean_points - 4, len(xywh))
    ends = counts.cumsum()
    angle = 2 * np.pi * (np.arange(ends[-1]) - ends.repeat(counts)) / counts.repeat(counts)
    offset = np.column_stack([np.cos(angle), np.sin(angle)]) * rng.uniform(0.35, 0.5, (len(angle), 1))
    box = xywh.repeat(counts, axis=0)
    points = (box[:, :2] + box[:, 2:] * (0.5 + offset)).round(2)
    texts = [",".join(map(repr, polygon.ravel().tolist())) for polygon in np.split(points, ends[:-1])]
    return np.array(texts, dtype=object)


def format_json_array(template: str, columns: Sequence[Array]) -> Iterator[str]:
    """A template is several times quicker than json.dumps, and needs no dictionary for each record."""
    yield "["
    for start in range(0, len(columns[0]), RECORDS_PER_WRITE):
        rows = zip(*(column[start : start + RECORDS_PER_WRITE].tolist() for column in columns), strict=True)
        yield (", " if start else "") + ", ".join(map(template.__mod__, rows))
    yield "]"


def format_annotations(sampler: Sampler, objects: Boxes) -> Iterator[str]:
    rng, count, xywh = sampler.rng, len(objects), objects.to_xywh(2)
    fields = '"area": %r,"iscrowd": %d,"image_id": %d,"bbox": [%r,%r,%r,%r],"category_id": %d,"id": %d'
    area = xywh[:, 2] * xywh[:, 3]
    columns = [rng.random(count) < 0.012, sampler.image_ids[objects.image], *xywh.T]
    columns += [sampler.class_ids[objects.label], np.arange(1, count + 1)]
    if not sampler.shape.polygon_points:
        return format_json_array("{" + fields + "}", [area, *columns])
    polygons = format_polygons(xywh, sampler.shape.polygon_points, rng)
    mask_area = area * rng.uniform(0.45, 0.8, count)
    return format_json_array('{"segmentation": [[%s]],' + fields + "}", [polygons, mask_area, *columns])


def write_ground_truth(sampler: Sampler, objects: Boxes, path: Path) -> None:
    image = '{"file_name": "%012d.jpg","width": %d,"height": %d,"id": %d}'
    order = sampler.rng.permutation(sampler.shape.images)
    ids = sampler.image_ids[order]
    categories = [{"id": number, "name": f"class {number}"} for number in sampler.class_ids.tolist()]
    with path.open("w") as file:
        file.write('{"info": {"description": "synthetic"},"images": ')
        file.writelines(format_json_array(image, [ids, *sampler.sizes[order].T, ids]))
        file.write(',"annotations": ')
        file.writelines(format_annotations(sampler, objects))
        file.write(f',"categories": {json.dumps(categories)}}}')


def write_workload(shape: Shape, directory: Path, rng: Generator) -> None:
    sampler = Sampler(shape, rng)
    objects = sampler.sample_objects()
    write_ground_truth(sampler, objects, directory / GROUND_TRUTH)
    boxes, scores = sampler.sample_predictions(objects)
    record = '{"image_id": %d, "category_id": %d, "bbox": [%r, %r, %r, %r], "score": %r}'
    columns = [sampler.image_ids[boxes.image], sampler.class_ids[boxes.label], *boxes.to_xywh(3).T, scores]
    with (directory / PREDICTIONS).open("w") as file:
        file.writelines(format_json_array(record, columns))
