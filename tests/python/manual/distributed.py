"""Two and three gloo processes give the report of one, with sampler repeats and empty ranks."""

import os
import tempfile
import warnings

import torch.distributed as dist
import torch.multiprocessing
from example_images import load_example_images, make_shape_images
from torch.utils.data import DataLoader, DistributedSampler

import boxeval


def run_validation(images, sampler=None):
    evaluator = boxeval.Evaluator()
    for batch in DataLoader(images, batch_size=16, sampler=sampler, collate_fn=list):
        predictions = [entry | {"scores": entry["scores"].bfloat16().requires_grad_()} for entry, _ in batch]
        evaluator.update(predictions, [target for _, target in batch])
    return evaluator


def run_worker(rank, process_count, directory):
    warnings.simplefilter("ignore", boxeval.NoteWarning)
    datasets = load_example_images()[:199], make_shape_images(31)  # prime, so that the sampler pads
    reports = [run_validation(images).gather().compute().to_json() for images in datasets]
    dist.init_process_group(
        "gloo", init_method=f"file://{directory}/store", rank=rank, world_size=process_count
    )
    group = dist.new_group(range(1, process_count))
    for images, expected in zip(datasets, reports, strict=True):
        result = run_validation(images, DistributedSampler(images, shuffle=True)).gather().compute()
        assert result.to_json() == expected
        assert result.notes[-1].code == "images-repeated"
        shard = images[rank - 1 :: process_count - 1] if rank else []
        assert run_validation(shard).gather().compute().to_json() == expected
        if rank:
            assert run_validation(shard).gather(group).compute().to_json() == expected
        print(f"rank {rank} of {process_count}: {list(result.iou_types)}, mAP {result.metrics['mAP']}")
    dist.barrier()
    dist.destroy_process_group()


if __name__ == "__main__":
    os.environ.setdefault("GLOO_SOCKET_IFNAME", "lo")
    for count in (2, 3):
        with tempfile.TemporaryDirectory() as store:
            torch.multiprocessing.spawn(run_worker, args=(count, store), nprocs=count)
