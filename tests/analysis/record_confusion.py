"""Store the installed Ultralytics release's confusion matrices, so that the tests need no PyTorch.

Run it once for each release:  PYTHONPATH=tests python tests/analysis/record_confusion.py
"""

import json
from pathlib import Path

import torch
import ultralytics
from ultralytics.utils.metrics import ConfusionMatrix

from support.edge_cases import make_untied_case

OUTPUT_PATH = Path(__file__).with_name("confusion.json")


def make_tensor(records, image):
    """Rows of xyxy box, score and class."""
    rows = [
        [x, y, x + w, y + h, record.get("score", 1), record["category_id"]]
        for record in records
        if record["image_id"] == image
        for x, y, w, h in [record["bbox"]]
    ]
    return torch.tensor(sorted(rows, key=lambda row: -row[4])).reshape(-1, 6)


def compute_matrix(ground_truth, results, conf):
    names = {category["id"]: category["name"] for category in ground_truth["categories"]}
    matrix = ConfusionMatrix(names)
    for image in ground_truth["images"]:
        objects, predictions = (
            make_tensor(ground_truth["annotations"], image["id"]),
            make_tensor(results, image["id"]),
        )
        inputs = [
            {"bboxes": tensor[:, :4], "conf": tensor[:, 4], "cls": tensor[:, 5]}
            for tensor in (predictions, objects)
        ]
        matrix.process_batch(*inputs, conf=conf)
    return matrix.matrix.astype(int).tolist()


stored = json.loads(OUTPUT_PATH.read_text()) if OUTPUT_PATH.exists() else {}
stored[ultralytics.__version__] = {
    conf: [compute_matrix(*make_untied_case(seed), conf) for seed in range(4)] for conf in (0.25, 0.6)
}
OUTPUT_PATH.write_text(
    "{\n" + ",\n".join(f'"{name}": {json.dumps(entry)}' for name, entry in stored.items()) + "\n}\n"
)
