"""A quadratic NMS on COCO results, and results that need it."""

import random


def compute_box_iou(a, b):
    (ax, ay, aw, ah), (bx, by, bw, bh) = a["bbox"], b["bbox"]
    width, height = min(ax + aw, bx + bw) - max(ax, bx), min(ay + ah, by + bh) - max(ay, by)
    return width * height / (aw * ah + bw * bh - width * height) if width > 0 and height > 0 else 0


def apply_nms(results, threshold, compute_overlap):
    """The kept records, in their order. `compute_overlap` takes the kept record first."""
    groups = {}
    for record in sorted(results, key=lambda record: -record["score"]):
        kept = groups.setdefault((record["image_id"], record["category_id"]), [])
        if not any(compute_overlap(other, record) > threshold for other in kept):
            kept.append(record)
    kept_ids = {id(record) for kept in groups.values() for record in kept}
    return [record for record in results if id(record) in kept_ids]


def make_duplicates(annotations, copy_count, seed=1):
    """Results with `copy_count` displaced boxes for each annotation, on the pixel grid."""
    generator = random.Random(seed)
    return [
        {"image_id": annotation["image_id"], "category_id": annotation["category_id"]}
        | {"bbox": [value + generator.randint(-7, 7) for value in annotation["bbox"]]}
        | {"score": round(generator.random(), 3)}
        for annotation in annotations
        for _ in range(copy_count)
    ]
