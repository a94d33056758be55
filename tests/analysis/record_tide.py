"""Store what tidecv gives on the test cases:  PYTHONPATH=tests python tests/analysis/record_tide.py"""

import json
from collections import Counter
from pathlib import Path
from statistics import fmean

import numpy as np
from pycocotools import mask as mask_utils
from tidecv import TIDE, Data

from support.rectangle_masks import IMAGE_SIZE
from support.tide_cases import CASES, ERROR_TYPES

ERROR_CLASSES = dict(zip(ERROR_TYPES, TIDE._error_types, strict=True))


def apply_coco_max_dets(results):
    """Keeps the 100 best predictions of each image and class, in file order. tidecv only limits per image."""
    counts, indices = Counter(), []
    for index, record in sorted(enumerate(results), key=lambda item: -item[1]["score"]):
        key = record["image_id"], record["category_id"]
        counts[key] += 1
        if counts[key] <= 100:
            indices.append(index)
    return [results[index] for index in sorted(indices)]


def encode_mask(entry):
    """None for a record without a mask."""
    if "segmentation" not in entry:
        return None
    return mask_utils.merge(mask_utils.frPyObjects(entry["segmentation"], IMAGE_SIZE, IMAGE_SIZE))


def load_data(ground_truth, results, federated):
    """Equivalent to tidecv's COCO and LVIS loaders."""
    objects, predictions = Data("truth", max_dets=300 if federated else len(results)), Data("predictions")
    classes = {category["id"] for category in ground_truth["categories"]}
    present = {image["id"]: set() for image in ground_truth["images"]}
    for image in ground_truth["images"]:
        objects.add_image(image["id"], str(image["id"]))
    for category in classes:
        objects.add_class(category, str(category))
    for entry in ground_truth["annotations"]:
        add = objects.add_ignore_region if entry["iscrowd"] and not federated else objects.add_ground_truth
        add(entry["image_id"], entry["category_id"], entry["bbox"], encode_mask(entry))
        present[entry["image_id"]].add(entry["category_id"])
    for image in ground_truth["images"] if federated else []:
        unknown = classes - present[image["id"]] - set(image["neg_category_ids"])
        for category in unknown | set(image["not_exhaustive_category_ids"]):
            objects.add_ignore_region(image["id"], category)
    for entry in results if federated else apply_coco_max_dets(results):
        predictions.add_detection(
            entry["image_id"], entry["category_id"], entry["score"], entry["bbox"], encode_mask(entry)
        )
    return objects, predictions


def compute_delta_ap(fixed_aps, base_aps):
    """A fix that leaves nothing to evaluate counts as AP 100."""
    return max((fmean(fixed_aps) if fixed_aps else 100) - fmean(base_aps), 0) / 100


def evaluate_at(data, iou, mode):
    """Means are over tidecv's per-class APs, without the classes that have no objects."""
    run = TIDE(pos_threshold=iou, mode=mode).evaluate(*data)
    base = {key: entry.get_ap() for key, entry in run.ap_data.objs.items() if entry.num_gt_positives}
    fixed = [
        run.fix_errors(lambda error, kind=kind: isinstance(error, kind)).objs
        for kind in ERROR_CLASSES.values()
    ]

    def summarize_classes(keys):
        base_aps = [base[key] for key in keys]
        fixed_aps = [[table[key].get_ap() for key in keys if not table[key].is_empty()] for table in fixed]
        return [fmean(base_aps) / 100, *(compute_delta_ap(aps, base_aps) for aps in fixed_aps)]

    rows = {"all": summarize_classes(base)} | {key: summarize_classes([key]) for key in base}
    return [len(run.error_dict[kind]) for kind in ERROR_CLASSES.values()], rows


def round_values(values):
    return [round(value, 9) for value in values]


def evaluate_case(ground_truth, results, iou=None, federated=False, masks=False):
    """Each row is an AP followed by the delta AP of the six error types."""
    data = load_data(ground_truth, results, federated)
    mode = TIDE.MASK if masks else TIDE.BOX
    runs = [evaluate_at(data, entry, mode) for entry in ([iou] if iou else np.linspace(0.5, 0.95, 10))]
    counts, operating = runs[0]
    return {
        "counts": counts,
        "operating": {key: round_values(row) for key, row in operating.items()},
        "mean": {
            key: round_values(np.mean([rows[key] for _, rows in runs], axis=0).tolist()) for key in operating
        },
    }


if __name__ == "__main__":
    lines = [
        f'"{name}": {json.dumps(evaluate_case(*make_case(), **options))}'
        for name, (make_case, options) in CASES.items()
    ]
    Path(__file__).with_name("tide.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
