"""torchmetrics' MeanAveragePrecision, unmodified, gives pycocotools' metrics on boxeval.coco."""

import sys
from unittest import mock

import torch
from example_images import load_example_images
from torchmetrics.detection import MeanAveragePrecision

import boxeval.coco

SETTINGS = [
    {},
    {"class_metrics": True},
    {"average": "micro"},
    {
        "iou_thresholds": [0.3, 0.5, 0.75],
        "rec_thresholds": [0.0, 0.5, 1.0],
        "max_detection_thresholds": [2, 5, 100],
    },
]


def compute_metrics(images, settings):
    metric = MeanAveragePrecision(**settings)
    metric.update(*map(list, zip(*images, strict=True)))
    return metric.compute()


def main():
    images = load_example_images()
    replacement_modules = {"pycocotools.coco": boxeval.coco, "pycocotools.cocoeval": boxeval.coco}
    summarize = boxeval.coco.COCOeval.summarize
    for settings in SETTINGS:
        expected = compute_metrics(images, settings)
        with (
            mock.patch.dict(sys.modules, replacement_modules),
            mock.patch.object(
                boxeval.coco.COCOeval, "summarize", autospec=True, side_effect=summarize
            ) as spy,
        ):
            actual = compute_metrics(images, settings)
        assert spy.called
        torch.testing.assert_close(actual, expected, rtol=0, atol=0)
        print(f"{settings}: all {len(actual)} results are the same; mAP {actual['map']:.6f}")


if __name__ == "__main__":
    main()
