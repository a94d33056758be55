"""The interface of `pycocotools.mask`.

An RLE is {"size": [height, width], "counts": bytes}. On input, "counts" may also be a str or run lengths.
"""

from __future__ import annotations

from array import array
from collections.abc import Mapping
from ctypes import byref, c_char
from numbers import Real
from typing import Any, NoReturn

import numpy as np

from boxeval._errors import InputError, UsageError
from boxeval._extension import bind_function
from boxeval._library import STATUS_ERRORS, native

__all__ = ["area", "decode", "encode", "frPyObjects", "iou", "merge", "toBbox"]


def _convert_size(size: Any) -> tuple[int, int]:
    try:
        height, width = size
        if height == int(height) >= 0 and width == int(width) >= 0 and max(height, width) < 2**63:
            return int(height), int(width)
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(f"the mask size is {size!r}; pass [height, width] as two non-negative integers")


def _normalize_rle(rle: Any) -> dict[str, Any]:
    if not isinstance(rle, Mapping) or "counts" not in rle or "size" not in rle:
        raise UsageError(
            f'{rle!r:.80} is not an RLE with "size" and "counts"; convert polygons with frPyObjects'
        )
    counts, size = rle["counts"], _convert_size(rle["size"])
    if isinstance(counts, (str, bytes, bytearray)):
        return {"size": size, "counts": counts.encode() if isinstance(counts, str) else bytes(counts)}
    lengths = np.asarray(counts)
    is_numeric = lengths.ndim == 1 and lengths.dtype.kind in "iuf"
    if not is_numeric or not ((lengths >= 0) & (lengths < 2**32) & (lengths == np.floor(lengths))).all():
        raise InputError(f'RLE "counts" is {counts!r:.80}; pass a string, or integers from 0 to {2**32 - 1}')
    return {"size": size, "counts": lengths.astype(np.uint32).tolist()}


def _normalize_polygon(part: Any) -> Any:
    try:
        # NumPy would also accept a scalar, and None or a string in a list.
        if type(part) is list or not np.ndim(part):
            return array("d", list(part)).tolist()
        return np.asarray(part, np.float64).ravel().tolist()
    except (TypeError, ValueError) as error:
        raise InputError(f"a polygon is {part!r:.80}; pass a flat list x0, y0, x1, y1, ...") from error


def _normalize_mask(mask: Any, size: Any = None) -> tuple[Any, Any]:
    """The extension calls this for what it cannot read itself. With a `size`, `mask` may be polygons."""
    if size is None or isinstance(mask, Mapping):
        return _normalize_rle(mask), None
    return list(map(_normalize_polygon, mask)), _convert_size(size)


def _raise_error(status: int, message: bytes) -> NoReturn:
    raise STATUS_ERRORS[status](message.decode(errors="replace"))


# In the order of context_index in masks.c.
_CONTEXT = (
    "counts",
    "size",
    "F",
    _normalize_mask,
    _raise_error,
    np.empty,
    *map(np.dtype, ("u1", "u4", "f8")),
)
_pack_masks = bind_function("pack_masks", _CONTEXT)
_encode_masks = bind_function("encode_masks", _CONTEXT)
_encode_bitmaps = bind_function("encode_bitmaps", _CONTEXT)
_decode_masks = bind_function("decode_masks", _CONTEXT)
_measure_masks = bind_function("measure_masks", _CONTEXT)
_merge_masks = bind_function("merge_masks", _CONTEXT)
_compute_mask_ious = bind_function("compute_mask_ious", _CONTEXT)


def _merge_polygons(parts: Any, height: Any, width: Any) -> dict[str, Any]:
    """The union of `parts`. Unlike in frPyObjects, a part of four numbers is never a box."""
    counts = _encode_masks([parts], [(height, width)])[:-1]
    return {"size": [int(height), int(width)], "counts": counts}


def _is_rle(value: Any) -> bool:
    return type(value) is dict or (type(value) is not list and isinstance(value, Mapping))


def _convert_boxes(boxes: Any, name: str) -> np.ndarray[Any, Any]:
    try:
        values = np.asarray(boxes, np.float64)
    except (TypeError, ValueError) as error:
        raise UsageError(f"`{name}` is not an (n, 4) array of boxes: {error}") from error
    if values.ndim != 2 or values.shape[1] != 4:
        raise UsageError(f"`{name}` has shape {values.shape}; pass boxes as (n, 4), and polygons as a list")
    return values


def encode(bimask: Any) -> Any:
    """An RLE for a (height, width) array, or a list for (height, width, n). Non-zero is foreground."""
    bitmap = np.asarray(bimask)
    if bitmap.dtype.char not in "B?" or bitmap.ndim not in (2, 3):
        raise UsageError(
            f"`bimask` has dtype {bitmap.dtype} and shape {bitmap.shape}; pass uint8 or bool as "
            "(height, width) or (height, width, n)"
        )
    if not any(bitmap.strides[:2]):  # which boxeval_mask reads as row-major
        bitmap = np.array(bitmap, order="F")
    height, width = bitmap.shape[:2]
    if bitmap.ndim == 2:
        return {"size": [height, width], "counts": _encode_bitmaps(bitmap[..., None])[:-1]}
    return [{"size": [height, width], "counts": counts} for counts in _encode_bitmaps(bitmap).splitlines()]


def decode(rleObjs: Any) -> np.ndarray[Any, Any]:
    """A uint8 array in Fortran order: (height, width) for an RLE, or (height, width, n) for a list."""
    is_single = _is_rle(rleObjs)
    pixels: np.ndarray[Any, Any] = _decode_masks((rleObjs,) if is_single else rleObjs, is_single)
    return pixels


def area(rleObjs: Any) -> Any:
    """The pixel count as uint32: a scalar for an RLE, or (n,) for a list."""
    return _measure_masks((rleObjs,))[0][0] if _is_rle(rleObjs) else _measure_masks(rleObjs)[0]


def toBbox(rleObjs: Any) -> Any:
    """The tight box as left, top, width and height: (4,) for an RLE, or (n, 4) for a list."""
    return _measure_masks((rleObjs,))[1][:, 0] if _is_rle(rleObjs) else _measure_masks(rleObjs)[1].T


def merge(rleObjs: Any, intersect: Any = 0) -> dict[str, Any]:
    """The union, or the intersection, of a list of RLEs."""
    counts = _merge_masks(rleObjs, bool(intersect))
    return {"size": list(map(int, rleObjs[0]["size"])), "counts": counts}


def iou(dt: Any, gt: Any, pyiscrowd: Any) -> Any:
    """The (len(dt), len(gt)) IoUs of two lists of RLEs or of boxes, or [] if either is empty.

    Where `pyiscrowd`, which is as long as `gt`, is true, the divisor is the area of the element of `dt`.
    """
    dt_count, gt_count = len(dt), len(gt)
    if not dt_count or not gt_count:
        return []
    crowd = pyiscrowd
    if type(crowd) is not list:
        crowd = list(crowd) if np.iterable(crowd) else [crowd]
    if len(crowd) != gt_count:
        raise UsageError(
            f"`iscrowd` has length {len(crowd)}, but `gt` has {gt_count}; pass one flag for each"
        )
    if type(dt[0]) is dict or _is_rle(dt[0]):
        return _compute_mask_ious(dt, gt, crowd)
    predictions, objects = _convert_boxes(dt, "dt").tobytes(), _convert_boxes(gt, "gt").tobytes()
    ious = np.empty((gt_count, dt_count))
    output = byref(c_char.from_buffer(ious.data))  # faster than `ious.ctypes`
    native.boxeval_compute_box_ious(predictions, dt_count, objects, gt_count, bytes(map(bool, crowd)), output)
    return ious.T


_ORIGINAL_IOU = iou  # to notice that a caller has patched `iou`


def frPyObjects(pyobj: Any, h: Any, w: Any) -> Any:
    """The compressed RLE of a polygon, a box or an uncompressed RLE; for a list of those, a list of RLEs.

    Elements are boxes if all have four numbers. An RLE keeps its own size instead of `h` and `w`.
    """
    if _is_rle(pyobj) or (len(pyobj) and isinstance(pyobj[0], Real)):
        return frPyObjects([pyobj], h, w)[0]
    if not len(pyobj):
        return []
    if _is_rle(pyobj[0]):
        text, sizes = _encode_masks(pyobj, None), [rle["size"] for rle in pyobj]
    else:
        if isinstance(pyobj, np.ndarray) or all(len(part) == 4 and np.ndim(part) == 1 for part in pyobj):
            boxes = _convert_boxes(pyobj, "pyobj")
            corners = np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]])
            pyobj = corners[:, [0, 1, 0, 3, 2, 3, 2, 1]].tolist()
        sizes = [(h, w)] * len(pyobj)
        text = _encode_masks([[part] for part in pyobj], sizes)
    return [
        {"size": list(map(int, size)), "counts": counts} for size, counts in zip(sizes, text.splitlines())
    ]
