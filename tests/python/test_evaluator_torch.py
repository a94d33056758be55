"""Device transfers and `gather`, against a stand-in for PyTorch. tests/python/manual/ uses the real one."""

import operator
import pickle
import sys
from types import SimpleNamespace

import numpy as np
import pytest

pytestmark = [pytest.mark.no_sanitizer, pytest.mark.filterwarnings("ignore")]

BFLOAT16 = "bfloat16"


class DeviceTensor:
    """Requires grad, and gives its values only through `cpu` or `tolist`, which count as transfers."""

    transfers = None
    is_cpu, device = False, "cuda:0"

    def __init__(self, values, dtype=None, is_detached=False):
        self.values, self.is_detached = np.asarray(values), is_detached
        self.shape, self.ndim, self.dtype = self.values.shape, self.values.ndim, dtype or self.values.dtype

    def __len__(self):
        return len(self.values)

    def __array__(self, *_, **__):
        raise TypeError("can't convert cuda:0 device type tensor to numpy")

    def __gt__(self, value):
        return DeviceTensor(self.values > value)

    def __ge__(self, value):
        return DeviceTensor(self.values >= value)

    def __invert__(self):
        return DeviceTensor(~self.values)

    def __sub__(self, other):
        return DeviceTensor(self.values - other.values)

    def min(self):
        return DeviceTensor(self.values.min())

    def view(self, dtype):
        return DeviceTensor(self.values.view(dtype))

    def reshape(self, *shape):
        return DeviceTensor(self.values.reshape(*shape), self.dtype)

    def float(self):
        return DeviceTensor(self.values)

    def detach(self):
        return DeviceTensor(self.values, self.dtype, is_detached=True)

    def cpu(self):
        assert self.is_detached and self.dtype is not BFLOAT16
        self.transfers.append(self.values.nbytes)
        return SimpleNamespace(numpy=self.values.copy)

    def tolist(self):
        self.transfers.append(self.values.nbytes)
        return self.values.tolist()


@pytest.fixture
def transfers(monkeypatch):
    def concatenate_tensors(tensors):
        return DeviceTensor(np.concatenate([tensor.values for tensor in tensors]), tensors[0].dtype)

    torch = SimpleNamespace(Tensor=DeviceTensor, bfloat16=BFLOAT16, int8=np.int8, cat=concatenate_tensors)
    monkeypatch.setitem(sys.modules, "torch", torch)
    monkeypatch.setattr(DeviceTensor, "transfers", [])
    return DeviceTensor.transfers


def make_image(index):
    """Each image has its own size and instance count. Only the odd ones have "iscrowd"."""
    rng, count = np.random.default_rng(index), index % 4
    masks = rng.random((count, 10 + index, 20 - index)) < 0.5
    boxes = np.sort(rng.random((count, 2, 2)) * 10, axis=1).reshape(count, 4)
    common = {
        "boxes": boxes,
        "labels": np.arange(count),
        "keypoints": rng.integers(1, [10, 10, 3], (count, 17, 3)),
    }
    predictions = common | {
        "scores": rng.random(count),
        "masks": masks[:, None] * rng.random(masks[:, None].shape) ** 0.2,
    }
    target = common | {"masks": masks, "image_id": np.array([index])}
    return predictions, target | ({"iscrowd": np.arange(count) == 2} if index % 2 else {})


def copy_to_device(record):
    return {key: DeviceTensor(value, BFLOAT16 if key == "scores" else None) for key, value in record.items()}


@pytest.mark.parametrize("image_count", [2, 8])
def test_each_column_is_transferred_once(package, transfers, image_count):
    predictions, targets = zip(*map(make_image, range(image_count)), strict=True)
    actual, expected = package.Evaluator(), package.Evaluator()
    actual.update([*map(copy_to_device, predictions)], [*map(copy_to_device, targets)])
    expected.update(predictions, targets)
    assert len(transfers) == len(predictions[1]) + len(targets[1])
    assert transfers.count(sum(target["masks"].size for target in targets)) == 2  # one byte per pixel
    assert actual.compute().to_json() == expected.compute().to_json()
    assert list(actual.compute().iou_types) == ["bbox", "segm", "keypoints"]


def test_unused_masks_stay_on_the_device(package, transfers):
    predictions, targets = zip(*map(make_image, range(4)), strict=True)
    package.Evaluator(iou_type="bbox").update(
        [*map(copy_to_device, predictions)], [*map(copy_to_device, targets)]
    )
    assert len(transfers) == len(predictions[1]) + len(targets[1]) - 2


def test_gather_merges_the_ranks_once(package, monkeypatch):
    ranks, expected = [package.Evaluator() for _ in range(3)], package.Evaluator()
    for evaluator, indices in ((ranks[1], [1, 2]), (ranks[2], [3, 5, 1]), (expected, [1, 2, 3, 5])):
        evaluator.update(*zip(*map(make_image, indices), strict=True))
    assert len(ranks[1].gather()) == 2  # without a process group
    distributed = SimpleNamespace(
        is_available=lambda: True,
        is_initialized=lambda: True,
        get_world_size=len,
        all_gather_object=lambda output, _, group: operator.setitem(
            output, slice(None), pickle.loads(pickle.dumps(group))
        ),
    )
    monkeypatch.setitem(sys.modules, "torch.distributed", distributed)
    assert ranks[0].gather(ranks) is ranks[0]
    assert ranks[0].compute().to_json() == expected.compute().to_json()
    with pytest.raises(package.UsageError, match="already gathered"):
        ranks[0].gather(ranks)
    ranks[0].reset()
    assert len(ranks[0].gather(ranks)) == 4
