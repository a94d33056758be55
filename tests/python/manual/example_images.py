"""The example data as tensors, in the layout that torchmetrics uses."""

import json
from pathlib import Path

import torch

DATA = Path(__file__).resolve().parents[3] / "data"


def make_tensors(records, image, **keys):
    image_records = [record for record in records if record["image_id"] == image]
    boxes = torch.tensor([record["bbox"] for record in image_records]).reshape(-1, 4)
    boxes[:, 2:] += boxes[:, :2]
    return {"boxes": boxes} | {
        name: torch.tensor([record[key] for record in image_records], dtype=dtype)
        for name, (key, dtype) in keys.items()
    }


def load_example_images():
    """A pair of predictions and target for each image."""
    ground_truth, results = (
        json.loads((DATA / name).read_text()) for name in ("ground_truth.json", "predictions.json")
    )
    labels = ("category_id", torch.int64)
    return [
        (
            make_tensors(results, image, labels=labels, scores=("score", torch.float32)),
            make_tensors(ground_truth["annotations"], image, labels=labels, iscrowd=("iscrowd", torch.int64))
            | {"image_id": torch.tensor([image])},
        )
        for image in (record["id"] for record in ground_truth["images"])
    ]


def make_shape_images(count):
    """Pairs as for Mask R-CNN and Keypoint R-CNN, with another size and instance count for each image."""
    generator, images = torch.Generator().manual_seed(0), []
    for index in range(count):
        shape = (index % 5, 40 + index, 90 - index)
        masks = torch.rand(shape, generator=generator) < 0.5
        corners = torch.rand((len(masks), 2), generator=generator) * 10
        common = {
            "boxes": torch.cat([corners, corners + 30], dim=1),
            "labels": torch.arange(len(masks)),
            "keypoints": torch.randint(1, 3, (len(masks), 17, 3), generator=generator)
            * torch.tensor([9.0, 9, 1]),
        }
        probabilities = (masks * torch.rand(shape, generator=generator) ** 0.4)[:, None].bfloat16()
        scores = torch.rand(len(masks), generator=generator).bfloat16()
        flags = {"iscrowd": common["labels"] == 3, "image_id": torch.tensor([index])}
        images.append(
            (common | {"scores": scores, "masks": probabilities}, common | flags | {"masks": masks.byte()})
        )
    return images
