"""Store what the installed Ultralytics release's validators give for poses, rotated boxes and masks.

Run it once for each release, with the tests directory on the module path:
    PYTHONPATH=tests python tests/protocols/record_ultralytics_types.py
"""

import json
import tempfile
from pathlib import Path

import numpy as np
import torch
import ultralytics
from ultralytics.data.utils import verify_image_label
from ultralytics.models.yolo.detect import DetectionValidator
from ultralytics.models.yolo.obb import OBBValidator
from ultralytics.models.yolo.pose import PoseValidator
from ultralytics.models.yolo.segment import SegmentationValidator
from ultralytics.utils.metrics import ap_per_class
from ultralytics.utils.ops import xywh2xyxy, xyxyxyxy2xywhr

from support import protocol_cases as cases
from support.file_writer import make_writer

OUTPUT_PATH = Path(__file__).with_name("ultralytics_types.json")
SIZE = torch.tensor(cases.IMAGE_SIZE)
DetectionValidator.init_metrics = lambda *_: None  # it needs a model and a data loader


def evaluate_images(validator, images, key):
    """`images` are pairs of labels and predictions, as the validator has them after preprocessing."""
    validator.device = torch.device("cpu")
    rows = []
    for labels, predictions in images:
        stats = validator._process_batch(predictions, labels)
        rows.append(
            [stats[key], predictions["conf"], predictions["cls"], stats.get("target_cls_p", labels["cls"])]
        )
    _, _, precision, recall, _, ap, *_ = ap_per_class(*map(np.concatenate, zip(*rows, strict=True)))
    return {"mAP": ap.mean(1), "mAP50": ap[:, 0], "precision": precision, "recall": recall}


def read_rows(path, width):
    return torch.tensor([float(x) for x in path.read_text().split()], dtype=torch.float64).reshape(-1, width)


def evaluate_poses(directory, name):
    cases.write_pose_case(make_writer(directory), name)
    validator = PoseValidator(save_dir=directory)
    validator.data = cases.POSE_CONFIGS[name]
    validator.init_metrics(None)
    shape, images = validator.data["kpt_shape"], []

    def make_instances(rows, keypoints):
        keypoints[..., :2] *= SIZE
        return {"cls": rows[:, 0], "bboxes": xywh2xyxy(rows[:, 1:5]) * SIZE.repeat(2), "keypoints": keypoints}

    for path in sorted(directory.glob("labels/val/*")):
        arguments = (str(directory / f"images/val/{path.stem}.jpg"), str(path), "", True, 2, *shape, False)
        _, labels, _, _, keypoints, *_ = verify_image_label(arguments)
        rows = read_rows(directory / "pred" / path.name, 6 + shape[0] * shape[1]).float()
        predictions = make_instances(rows, rows[:, 5:-1].reshape(-1, *shape)) | {"conf": rows[:, -1]}
        images.append((make_instances(torch.tensor(labels), torch.tensor(keypoints)), predictions))
    return evaluate_images(validator, images, "tp_p")


def evaluate_rotated_boxes(directory):
    cases.write_obb_case(make_writer(directory))

    def make_instances(rows):
        boxes = xyxyxyxy2xywhr((rows[:, 1:9] * SIZE.repeat(4)).float()) if len(rows) else torch.zeros(0, 5)
        return {"cls": rows[:, 0], "bboxes": boxes, "conf": rows[:, -1]}

    images = [
        (make_instances(read_rows(path, 9)), make_instances(read_rows(directory / "pred" / path.name, 10)))
        for path in sorted(directory.glob("labels/val/*"))
    ]
    return evaluate_images(OBBValidator(save_dir=directory), images, "tp")


def evaluate_masks(directory):
    def make_instances(rows):
        columns = [torch.tensor(np.array(column)).float() for column in zip(*rows, strict=True)]
        return {
            "cls": columns[0],
            "masks": columns[1],
            "conf": columns[-1],
            "bboxes": torch.zeros(len(rows), 4),
        }

    images = [tuple(map(make_instances, image)) for image in cases.make_mask_case()]
    return evaluate_images(SegmentationValidator(save_dir=directory), images, "tp_m")


stored = json.loads(OUTPUT_PATH.read_text()) if OUTPUT_PATH.exists() else {}
with tempfile.TemporaryDirectory() as temporary:
    root = Path(temporary)
    stored[ultralytics.__version__] = {
        name: evaluate_poses(root / name, name) for name in cases.POSE_CONFIGS
    } | {
        "obb": evaluate_rotated_boxes(root / "obb"),
        "segm": evaluate_masks(root),
    }
lines = [
    f'"{name}": {json.dumps(results, default=lambda array: array.round(10).tolist())}'
    for name, results in stored.items()
]
OUTPUT_PATH.write_text("{\n" + ",\n".join(lines) + "\n}\n")
