"""PyTorch tensors, recognized without importing PyTorch."""

from __future__ import annotations

import math
import sys
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray


def is_tensor(value: Any) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def as_array(value: Any) -> NDArray[Any]:
    if not is_tensor(value):
        return np.asarray(value)
    if value.dtype is sys.modules["torch"].bfloat16:  # which NumPy lacks
        value = value.float()
    return np.asarray(value.detach().cpu().numpy())


def copy_to_host(records: Sequence[Mapping[str, Any]], keys: Collection[str]) -> Sequence[Mapping[str, Any]]:
    """Replaces the device tensors under `keys` with arrays, in one transfer for each key and dtype.

    A value may also be a list of tensors. The tensors of a key may differ in shape.
    """
    torch = sys.modules.get("torch")
    if torch is None:
        return records
    tensor_type = torch.Tensor
    groups: dict[tuple[Any, ...], list[Any]] = {}
    for key in keys:
        for record in records:
            value = record.get(key)
            for item in value if type(value) is list else (value,):
                if not isinstance(item, tensor_type) or item.is_cpu:
                    break
                groups.setdefault((key, item.dtype, item.device), []).append(item)
    if not groups:
        return records
    arrays = {}  # by the id of the tensor
    for tensors in groups.values():
        sizes = [math.prod(tensor.shape) for tensor in tensors]
        parts = [tensor.detach().reshape(-1) for tensor in tensors]
        values = as_array(torch.cat(parts)) if any(sizes) else np.empty(0)
        for tensor, part in zip(tensors, np.split(values, np.cumsum(sizes[:-1], dtype=np.intp))):
            arrays[id(tensor)] = part.reshape(tuple(tensor.shape))

    def replace_tensors(value: Any) -> Any:
        return (
            [arrays.get(id(item), item) for item in value]
            if type(value) is list
            else arrays.get(id(value), value)
        )

    return [
        {**record, **{key: replace_tensors(record[key]) for key in keys if key in record}}
        for record in records
    ]


def gather_objects(value: Any, group: Any = None) -> list[Any]:
    """`value` from each rank of the torch.distributed process `group`; only `value` without one."""
    distributed = sys.modules.get("torch.distributed")
    if not (distributed and distributed.is_available() and distributed.is_initialized()):
        return [value]
    values = [value] * distributed.get_world_size(group)
    if len(values) > 1:
        distributed.all_gather_object(values, value, group=group)
    return values
