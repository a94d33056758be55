"""Seeded datasets of poses, rotated boxes and masks, shared by the protocol tests and the scripts that record
their expected values. No two scores are equal."""

import math
import random

import numpy as np

from support.box_files import encode_image

IMAGE_SIZE = (320, 240)
IMAGE_COUNT = 16
POSE_CONFIGS = {
    "pose-sigmas": {"kpt_shape": [5, 3], "kpt_oks_sigmas": [0.05, 0.08, 0.08, 0.12, 0.12]},
    "pose-17x3": {"kpt_shape": [17, 3]},
    "pose-17x2": {"kpt_shape": [17, 2]},
}
MASK_IMAGE_SIZE = 12
# fmt: off
DOTA_CLASSES = [
    "plane", "baseball-diamond", "bridge", "ground-track-field", "small-vehicle", "large-vehicle", "ship",
    "tennis-court", "basketball-court", "storage-tank", "soccer-ball-field", "roundabout", "harbor",
    "swimming-pool", "helicopter",
]
# fmt: on


def format_rows(rows):
    return "".join(
        " ".join(f"{x:.6g}" if isinstance(x, float) else str(x) for x in row) + "\n" for row in rows
    )


def normalize_points(points):
    return [value / size for point in points for value, size in zip(point, IMAGE_SIZE, strict=True)]


def write_yolo_case(write, config, make_rows):
    """Writes data.yaml, images/val, labels/val and pred. `make_rows()` returns one image's rows of both."""
    config = {"train": "images/val", "val": "images/val", "names": ["a", "b"]} | config
    write("data.yaml", "".join(f"{key}: {value}\n" for key, value in config.items()))
    for image in range(IMAGE_COUNT):
        labels, predictions = make_rows()
        write(f"images/val/{image:02}.jpg", encode_image(IMAGE_SIZE))
        write(f"labels/val/{image:02}.txt", format_rows(labels))
        write(f"pred/{image:02}.txt", format_rows(sorted(predictions, key=lambda row: -row[-1])))


def write_pose_case(write, name):
    """Some objects have no labeled keypoint, and one has more than 20 predictions."""
    rng = random.Random(name)
    keypoint_count, dimension_count = POSE_CONFIGS[name]["kpt_shape"]
    duplicate_counts = iter([22])

    def make_rows():
        labels, predictions = [], []
        for _ in range(rng.randint(1, 3)):
            category, x, y = rng.randrange(2), rng.uniform(70, 250), rng.uniform(70, 170)
            w, h = rng.uniform(30, 70), rng.uniform(30, 70)
            pose = [
                (x + w * rng.uniform(-0.5, 0.5), y + h * rng.uniform(-0.5, 0.5))
                for _ in range(keypoint_count)
            ]
            for shift in rng.choice([[0], [0, 2]]):
                box = normalize_points([(x + shift, y), (w, h)])
                label, labeled_fraction = [category, *box], rng.choice([0, 0.8, 0.8, 1, 1])
                for px, py in pose:
                    is_labeled = rng.random() < labeled_fraction
                    values = (
                        [*normalize_points([(px + shift, py)]), rng.choice([1, 2])]
                        if is_labeled
                        else [0, 0, 0]
                    )
                    label += values[:dimension_count]
                labels.append(label)
                for _ in range(next(duplicate_counts, rng.randrange(4))):
                    spread, row = rng.uniform(0.5, 5), [category, *box]
                    for px, py in pose:
                        point = (rng.gauss(px + shift, spread), rng.gauss(py, spread))
                        row += [*normalize_points([point]), 0.9][:dimension_count]
                    predictions.append([*row, rng.random()])
        return labels, predictions

    write_yolo_case(write, POSE_CONFIGS[name], make_rows)


def make_corners(x, y, w, h, angle):
    cos, sin = math.cos(angle), math.sin(angle)
    offsets = [(-w / 2, -h / 2), (w / 2, -h / 2), (w / 2, h / 2), (-w / 2, h / 2)]
    return [(x + u * cos - v * sin, y + u * sin + v * cos) for u, v in offsets]


def make_rotated_cluster(rng):
    """One or two overlapping quadrilaterals that are not rectangles, and rectangles that predict them."""
    x, y, angle = rng.uniform(60, 260), rng.uniform(60, 180), rng.uniform(0, math.pi)
    w, h = rng.uniform(30, 60), rng.uniform(15, 30)
    objects = [
        [
            (px + shift + rng.uniform(-2, 2), py + rng.uniform(-2, 2))
            for px, py in make_corners(x, y, w, h, angle)
        ]
        for shift in rng.choice([[0], [0, 5]])
    ]
    predictions = [
        make_corners(rng.gauss(x, 3), rng.gauss(y, 3), w * rng.uniform(0.8, 1.2), h, rng.gauss(angle, 0.1))
        for _ in range(rng.randrange(4))
    ]
    return objects, predictions


def write_obb_case(write):
    rng = random.Random(0)

    def make_rows():
        labels, predictions = [], []
        for _ in range(rng.randint(1, 4)):
            category, (objects, rectangles) = rng.randrange(2), make_rotated_cluster(rng)
            labels += [[category, *normalize_points(corners)] for corners in objects]
            predictions += [[category, *normalize_points(corners), rng.random()] for corners in rectangles]
        return labels, predictions

    write_yolo_case(write, {}, make_rows)


def make_mask_case():
    """For each image, lists of (class, mask) and (class, mask, score). The masks are so small that many IoUs
    equal a threshold."""
    rng = random.Random(0)

    def make_mask(x, y, w, h):
        mask = np.zeros((MASK_IMAGE_SIZE, MASK_IMAGE_SIZE), dtype=np.uint8, order="F")
        mask[y : y + h, x : x + w] = 1
        return mask

    images = []
    for _ in range(IMAGE_COUNT):
        objects, predictions = [], []
        for x in (0, 6):
            category, w, h = rng.randrange(2), rng.choice([4, 5]), rng.choice([5, 10])
            objects.append((category, make_mask(x, 0, w, h)))
            predictions += [
                (category, make_mask(x, 0, w - rng.randrange(2), h - rng.randrange(4)), rng.random())
                for _ in range(rng.randint(1, 2))
            ]
        images.append((objects, sorted(predictions, key=lambda row: -row[-1])))
    return images


def write_dota_case(write, seed):
    """Writes labelTxt and Task1. The last class has no objects, the one before only difficult ones, and each
    class has a pair whose IoU is exactly 0.5."""
    rng = random.Random(seed)
    labels = {f"P{image:04}": [] for image in range(IMAGE_COUNT)}
    for name in DOTA_CLASSES:
        predictions = [["P0000", rng.random(), 0, 0, 10, 0, 10, 5, 0, 5]]
        objects = [("P0000", [0, 0, 10, 0, 10, 10, 0, 10])]
        for _ in range(rng.randint(1, 14)):
            image, (quads, rectangles) = rng.choice(list(labels)), make_rotated_cluster(rng)
            objects += [
                (image, [round(x) for point in quad[:: rng.choice([1, -1])] for x in point]) for quad in quads
            ]
            predictions += [
                [image, rng.random(), *(x for point in quad for x in point)] for quad in rectangles
            ]
        for image, values in objects if name != DOTA_CLASSES[-1] else []:
            labels[image].append(
                [*values, name, 1 if name == DOTA_CLASSES[-2] else rng.choice([0] * 8 + [1, 2])]
            )
        write(f"Task1/Task1_{name}.txt", format_rows(predictions))
    for image, rows in labels.items():
        write(f"labelTxt/{image}.txt", format_rows(rows))
    return list(labels)
