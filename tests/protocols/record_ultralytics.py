"""Store what the installed Ultralytics release gives on the test cases, so that the tests need no PyTorch.

Run it once for each release, with the tests directory on the module path:
    PYTHONPATH=tests python tests/protocols/record_ultralytics.py
"""

import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import torch
import ultralytics
from ultralytics.engine.validator import BaseValidator
from ultralytics.utils.metrics import ap_per_class, box_iou, smooth

from support.edge_cases import make_untied_case

OUTPUT_PATH = Path(__file__).with_name("ultralytics.json")
CURVE_STEP = 111


def make_tensors(records):
    corners = [[x, y, x + w, y + h] for x, y, w, h in (record["bbox"] for record in records)]
    return torch.tensor(corners).reshape(-1, 4), torch.tensor([record["category_id"] for record in records])


def evaluate_case(ground_truth, results):
    validator = SimpleNamespace(iouv=torch.linspace(0.5, 0.95, 10))
    ranked = sorted(results, key=lambda record: (record["image_id"], -record["score"]))
    true_positives = []
    for image in ground_truth["images"]:
        objects, gt_classes = make_tensors(
            [x for x in ground_truth["annotations"] if x["image_id"] == image["id"]]
        )
        boxes, pred_classes = make_tensors([x for x in ranked if x["image_id"] == image["id"]])
        if len(boxes):
            true_positives.append(
                BaseValidator.match_predictions(
                    validator, pred_classes, gt_classes, box_iou(objects, boxes)
                ).numpy()
            )
    columns = [
        np.array([x[key] for x in records])
        for records, key in [
            (ranked, "score"),
            (ranked, "category_id"),
            (ground_truth["annotations"], "category_id"),
        ]
    ]
    _, _, precision, recall, _, ap, _, p_curve, r_curve, f1_curve, grid, pr_curve = ap_per_class(
        np.concatenate(true_positives), *columns
    )
    curves = {"P": p_curve, "R": r_curve, "F1": f1_curve, "PR": pr_curve}
    return {
        "confidence": grid[smooth(f1_curve.mean(0), 0.1).argmax()],
        "classes": {
            "mAP": ap.mean(1),
            "mAP50": ap[:, 0],
            "mAP75": ap[:, 5],
            "precision": precision,
            "recall": recall,
        },
        "first_class_curves": {name: rows[0, ::CURVE_STEP] for name, rows in curves.items()},
    }


stored = json.loads(OUTPUT_PATH.read_text()) if OUTPUT_PATH.exists() else {}
stored[ultralytics.__version__] = [evaluate_case(*make_untied_case(seed)) for seed in range(4)]
lines = [
    f'"{name}": {json.dumps(cases, default=lambda array: array.round(10).tolist())}'
    for name, cases in stored.items()
]
OUTPUT_PATH.write_text("{\n" + ",\n".join(lines) + "\n}\n")
