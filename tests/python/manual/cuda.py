"""CUDA tensors give the report of CPU tensors, with one device-to-host copy for each column."""

import warnings

import torch
from example_images import make_shape_images
from torch.profiler import ProfilerActivity, profile

import boxeval


def copy_to_device(record):
    return {key: value.cuda().requires_grad_(value.is_floating_point()) for key, value in record.items()}


def count_transfers(evaluator, predictions, targets):
    batch = [*map(copy_to_device, predictions)], [*map(copy_to_device, targets)]
    with profile(activities=[ProfilerActivity.CPU, ProfilerActivity.CUDA]) as profiler:
        evaluator.update(*batch)
        torch.cuda.synchronize()
    return sum("Memcpy DtoH" in event.name for event in profiler.events())


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for image_count in (4, 16, 64):
        predictions, targets = zip(*make_shape_images(image_count), strict=True)
        actual, expected = boxeval.Evaluator(), boxeval.Evaluator()
        transfer_count = count_transfers(actual, predictions, targets)
        expected.update(predictions, targets)
        result = actual.compute()
        print(f"{image_count} images: {transfer_count} transfers, segm.mAP {result.to_dict()['segm.mAP']}")
        assert transfer_count == len(predictions[0]) + len(targets[0])
        assert result.to_json() == expected.compute().to_json()
