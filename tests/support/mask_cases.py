"""Seeded datasets with masks, which pycocotools encodes."""

import itertools
import math
import random
import warnings

import numpy as np
from pycocotools import mask as coco_mask

from support.edge_cases import make_case, make_federated_case


def encode_polygons(polygons, height, width):
    """Compressed RLE as JSON stores it."""
    rle = coco_mask.merge(coco_mask.frPyObjects(polygons, height, width))
    return {"size": [height, width], "counts": rle["counts"].decode()}


def decode_rle(rle):
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # of pycocotools, by NumPy 2
        return coco_mask.decode(rle)


def uncompress(rle):
    pixels = decode_rle(rle).ravel(order="F")
    transitions = [0, *np.flatnonzero(np.diff(pixels, prepend=0)).tolist(), pixels.size]
    return {"size": rle["size"], "counts": [end - start for start, end in itertools.pairwise(transitions)]}


def make_polygons(rng, box, kind):
    """A rectangle, which keeps the ties of `box`; a star; or parts that may intersect themselves."""
    x, y, w, h = box
    if kind == 0:
        return [[x, y, x + w, y, x + w, y + h, x, y + h]]
    if kind == 1:
        count = rng.randint(3, 24)
        radii = [(rng.uniform(0.35, 0.55), math.tau * i / count) for i in range(count)]
        points = [(0.5 + radius * math.cos(angle), 0.5 + radius * math.sin(angle)) for radius, angle in radii]
        return [[round(value, 2) for u, v in points for value in (x + u * w, y + v * h)]]
    return [
        [
            value
            for _ in range(rng.randint(3, 7))
            for value in (x + rng.uniform(-0.2, 1.2) * w, y + rng.uniform(-0.2, 1.2) * h)
        ]
        for _ in range(rng.randint(1, 5))
    ]


def add_masks(seed, ground_truth, results):
    """Images are small enough to clip many masks. Results have no boxes if `seed` is a multiple of 3."""
    rng = random.Random(seed)
    sizes = {image["id"]: (rng.randint(100, 260), rng.randint(100, 260)) for image in ground_truth["images"]}
    for image in ground_truth["images"]:
        image["height"], image["width"] = sizes[image["id"]]
    kinds = rng.choice([[0], [1], [0, 1, 2]])
    for record in ground_truth["annotations"] + results:
        polygons = make_polygons(rng, record["bbox"], rng.choice(kinds))
        is_boxless = "score" in record and seed % 3 == 0
        form = rng.random()
        record["segmentation"] = polygons
        if is_boxless or form < 0.6:
            record["segmentation"] = encode_polygons(polygons, *sizes[record["image_id"]])
        if is_boxless:
            del record["bbox"]
        elif form < 0.1:
            record["segmentation"] = uncompress(record["segmentation"])
    return ground_truth, results


def make_mask_case(seed, **limits):
    return add_masks(seed, *make_case(seed, **limits))


def make_federated_mask_case(seed):
    return add_masks(seed, *make_federated_case(seed))
