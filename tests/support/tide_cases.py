"""The datasets for which tidecv's results are stored: a factory for each, and its non-default options."""

import random
from functools import partial

from support import rectangle_masks
from support.edge_cases import make_case, make_federated_case

ERROR_TYPES = ["classification", "localization", "both", "duplicate", "background", "missed"]


def make_plain_federated_case(seed):
    """Without ignored objects and empty boxes, for which tidecv has none of lvis-api's rules."""
    ground_truth, results = make_federated_case(seed)
    for record in ground_truth["annotations"]:
        record.update(ignore=0, area=1)
    return ground_truth, [record for record in results if record["bbox"][2]]


def make_mask_case(seed):
    """Irregular quadrilaterals, of which some objects are crowds."""
    generator = random.Random(seed)

    def distort(record):
        [polygon] = record["segmentation"]
        return record | {
            "segmentation": [[round(max(value + generator.uniform(-6, 6), 0), 1) for value in polygon]]
        }

    ground_truth = rectangle_masks.GROUND_TRUTH
    annotations = [
        distort(entry) | {"iscrowd": int(generator.random() < 0.1)} for entry in ground_truth["annotations"]
    ]
    results = [distort(entry) for entry in rectangle_masks.make_predictions(0.1, seed)]
    return ground_truth | {"annotations": annotations}, results


CASES = (
    {f"small {seed}": (partial(make_case, seed), {}) for seed in range(40)}
    | {f"larger {seed}": (partial(make_case, seed, images=40, classes=6), {}) for seed in range(15)}
    | {f"strict {seed}": (partial(make_case, seed, images=20), {"iou": 0.75}) for seed in range(5)}
    | {
        f"federated {seed}": (partial(make_plain_federated_case, seed), {"federated": True})
        for seed in range(5)
    }
    | {f"masks {seed}": (partial(make_mask_case, seed), {"masks": True}) for seed in range(5)}
)
