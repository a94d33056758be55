"""Store what lvis-api gives on the test cases:  PYTHONPATH=tests python tests/protocols/record_lvis.py"""

import json
import tempfile
from pathlib import Path

import numpy as np
from lvis import LVIS, LVISEval

from support.edge_cases import make_federated_case
from support.mask_cases import make_federated_mask_case

np.float = float  # lvis 0.5.3 still uses it
NAMES = {
    "AP": "mAP",
    "AP50": "mAP50",
    "AP75": "mAP75",
    "APs": "mAP_small",
    "APm": "mAP_medium",
    "APl": "mAP_large",
    "APr": "mAP_rare",
    "APc": "mAP_common",
    "APf": "mAP_frequent",
    "AR@300": "AR",
    "ARs@300": "AR_small",
    "ARm@300": "AR_medium",
    "ARl@300": "AR_large",
}


def evaluate_case(ground_truth, results, iou_type):
    with tempfile.NamedTemporaryFile("w") as file:
        json.dump(ground_truth, file)
        file.flush()
        evaluation = LVISEval(LVIS(file.name), results, iou_type)
    evaluation.run()
    return {NAMES[name]: None if value == -1 else value for name, value in evaluation.get_results().items()}


for name, make_case, iou_type, case_count in (
    ("lvis.json", make_federated_case, "bbox", 20),
    ("lvis_masks.json", make_federated_mask_case, "segm", 9),
):
    lines = [json.dumps(evaluate_case(*make_case(seed), iou_type)) for seed in range(case_count)]
    Path(__file__).with_name(name).write_text("[\n" + ",\n".join(lines) + "\n]\n")
