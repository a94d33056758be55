"""Synthetic workloads with masks, keypoints or rotated boxes, fitted into the boxes of a box workload.

Each class has a typical outline, pose or angle, so a prediction resembles the object that it overlaps.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.random import Generator
from pycocotools import mask as mask_api

from bench.inputs.pair import Documents, Record
from bench.inputs.workload import Array, Boxes, Sampler, Shape

OUTLINE_POINTS = 72
HARMONICS = np.arange(2, 8)
KEYPOINTS = 17

# Yields the shape's fields for each box. The flag is true for objects.
FieldSampler = Callable[[Sampler, Boxes, bool], Iterator[Record]]


def to_float32_list(values: Array) -> list[float]:
    """PyTorch programs write float32 values with 17 digits."""
    return list(values.astype(np.float32).ravel().tolist())


def sample_outlines(sampler: Sampler, boxes: Boxes, point_count: int) -> Array:
    """Concave outlines, as an array of (box, point, xy)."""
    angles = np.linspace(0, 2 * np.pi, point_count, endpoint=False)
    phases = np.outer(boxes.label + 1, HARMONICS**2) + sampler.rng.normal(
        0, 0.4, (len(boxes), len(HARMONICS))
    )
    radii = np.ones((len(boxes), point_count))
    for harmonic, phase in zip(HARMONICS, phases.T, strict=True):
        radii += 0.35 / harmonic * np.cos(harmonic * angles + phase[:, None])
    points = radii[..., None] * np.column_stack([np.cos(angles), np.sin(angles)])
    points -= points.min(axis=1, keepdims=True)
    xywh = boxes.to_xywh(2)[:, None]
    return np.asarray(xywh[..., :2] + xywh[..., 2:] * points / points.max(axis=1, keepdims=True))


def sample_masks(sampler: Sampler, boxes: Boxes, is_ground_truth: bool) -> Iterator[Record]:
    outlines = sample_outlines(sampler, boxes, OUTLINE_POINTS // 3 if is_ground_truth else OUTLINE_POINTS)
    for outline, (width, height) in zip(outlines, sampler.sizes[boxes.image].tolist(), strict=True):
        polygons = [outline.round(2).ravel().tolist()]
        [rle] = mask_api.frPyObjects(polygons, height, width)
        if is_ground_truth:
            yield {"segmentation": polygons, "area": int(mask_api.area(rle))}
        else:
            yield {"segmentation": {"size": [height, width], "counts": rle["counts"].decode()}}


def sample_poses(sampler: Sampler, boxes: Boxes, is_ground_truth: bool) -> Iterator[Record]:
    rng, shape = sampler.rng, (len(boxes), KEYPOINTS)
    mean_pose = np.column_stack(
        [0.5 + 0.3 * (-1) ** np.arange(KEYPOINTS), np.linspace(0.05, 0.95, KEYPOINTS)]
    )
    xywh = boxes.to_xywh(2)[:, None]
    points = xywh[..., :2] + xywh[..., 2:] * rng.normal(mean_pose, 0.02, (*shape, 2))
    if not is_ground_truth:
        yield from ({"keypoints": to_float32_list(pose)} for pose in np.dstack([points, rng.random(shape)]))
        return
    is_labeled = (rng.random(shape) < 0.7) & (rng.random((len(boxes), 1)) < 0.6)
    poses = (np.dstack([points, np.full(shape, 2)]) * is_labeled[..., None]).round().astype(int)
    for pose, count, outline in zip(
        poses, is_labeled.sum(axis=1), sample_masks(sampler, boxes, True), strict=True
    ):
        yield outline | {"keypoints": pose.ravel().tolist(), "num_keypoints": int(count)}


def sample_rotated_boxes(sampler: Sampler, boxes: Boxes, is_ground_truth: bool) -> Iterator[Record]:
    xywh = boxes.to_xywh(2)
    angles = sampler.rng.normal(boxes.image, 0.05) % np.pi
    for row in np.column_stack([xywh[:, :2] + xywh[:, 2:] / 2, xywh[:, 2:], angles]).round(3).tolist():
        cosine, sine = abs(np.cos(row[4])), abs(np.sin(row[4]))
        width, height = row[2] * cosine + row[3] * sine, row[2] * sine + row[3] * cosine
        bounds = np.round([row[0] - width / 2, row[1] - height / 2, width, height], 2).tolist()
        yield {"obb": row, "bbox": bounds if is_ground_truth else None}


@dataclass(frozen=True)
class Workload:
    shape: Shape
    sample_fields: FieldSampler


WORKLOADS = {
    "masks-coco": Workload(Shape(5_000, 80, 7.4, 42, side=0.13), sample_masks),
    "masks-highres": Workload(
        Shape(100, 3, 150, 240, side=0.04, uniform=True, image_sizes=((4000, 3000),)), sample_masks
    ),
    "poses": Workload(Shape(5_000, 1, 2.2, 20, side=0.17), sample_poses),
    "aerial": Workload(
        Shape(5_000, 15, 19, 100, side=0.035, image_sizes=((1024, 1024),)), sample_rotated_boxes
    ),
}


def make_records(
    sampler: Sampler, boxes: Boxes, fields: Iterator[Record], extra: list[Record]
) -> list[Record]:
    """A field of None is omitted."""
    columns = (
        sampler.image_ids[boxes.image].tolist(),
        sampler.class_ids[boxes.label].tolist(),
        boxes.to_xywh(2).tolist(),
    )
    records = (
        {"image_id": image, "category_id": label, "bbox": box} | other_fields | shape_fields
        for image, label, box, other_fields, shape_fields in zip(*columns, extra, fields, strict=True)
    )
    return [{key: value for key, value in record.items() if value is not None} for record in records]


def write_shape_workload(workload: Workload, directory: Path, rng: Generator) -> None:
    sampler = Sampler(workload.shape, rng)
    objects = sampler.sample_objects()
    predictions, scores = sampler.sample_predictions(objects)
    areas = objects.to_xywh(2)[:, 2:].prod(axis=1).tolist()
    object_fields = [{"id": index, "iscrowd": 0, "area": area} for index, area in enumerate(areas, 1)]
    ground_truth = {
        "info": {"description": "synthetic"},
        "images": [
            {"id": image_id, "file_name": f"{image_id:012}.jpg", "width": width, "height": height}
            for image_id, (width, height) in zip(
                sampler.image_ids.tolist(), sampler.sizes.tolist(), strict=True
            )
        ],
        "annotations": make_records(
            sampler, objects, workload.sample_fields(sampler, objects, True), object_fields
        ),
        "categories": [{"id": number, "name": f"class {number}"} for number in sampler.class_ids.tolist()],
    }
    score_fields = [{"score": score} for score in to_float32_list(scores)]
    results = make_records(
        sampler, predictions, workload.sample_fields(sampler, predictions, False), score_fields
    )
    Documents(ground_truth, results).write(directory)
