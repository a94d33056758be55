"""An image's masks, as bitmaps, RLE or polygons, in the form that the library accepts."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from boxeval._adapters import Record, get_image_size
from boxeval._errors import InputError
from boxeval._memory import MASK_COMPRESSED_RLE, MASK_POLYGONS, MASK_RUNS, Mask
from boxeval._tensors import as_array, is_tensor
from boxeval.mask import encode

Bitmap = NDArray[np.bool_]


def remove_letterbox(bitmap: Bitmap, width: int, height: int) -> Bitmap:
    """The part that shows an image of `width` x `height`, which was scaled to fit and then centered."""
    scale = min(bitmap.shape[0] / height, bitmap.shape[1] / width)
    row_count, column_count = (max(round(length * scale), 1) for length in (height, width))
    top, left = (bitmap.shape[0] - row_count) // 2, (bitmap.shape[1] - column_count) // 2
    return bitmap[top : top + row_count, left : left + column_count]


def resize_bitmap(bitmap: Bitmap, width: int, height: int) -> Bitmap:
    """Interpolates bilinearly between pixel centers, in the foreground's bounds, and thresholds at 0.5."""
    resized = np.zeros((height, width), np.bool_, order="F")
    samples = []
    for axis, length in enumerate(resized.shape):
        source_length, occupied = bitmap.shape[axis], np.flatnonzero(bitmap.any(axis=1 - axis))
        if not occupied.size:
            return resized
        positions = np.clip((np.arange(length) + 0.5) * source_length / length - 0.5, 0, source_length - 1)
        window = slice(*np.searchsorted(positions, [occupied[0] - 1, occupied[-1] + 1]))
        lower = positions[window].astype(np.intp)
        samples.append((window, lower, np.minimum(lower + 1, source_length - 1), positions[window] - lower))
    (rows, above, below, row_weights), (columns, left, right, column_weights) = samples
    values = bitmap[above] * (1 - row_weights[:, None]) + bitmap[below] * row_weights[:, None]
    resized[rows, columns] = values[:, left] * (1 - column_weights) + values[:, right] * column_weights > 0.5
    return resized


def convert_bitmap(array: NDArray[Any], resize: str | None, size: tuple[int, int] | None) -> Mask:
    if array.ndim == 3 and len(array) == 1:  # as torchvision's Mask R-CNN returns it
        array = array[0]
    if array.ndim != 2 or array.dtype.kind not in "biuf":
        raise InputError(f"a mask is {array.dtype} with the shape {array.shape}; give 'masks' as (N, H, W)")
    bitmap = array.astype(np.bool_, copy=False)
    if array.dtype.kind != "b" and array.size and (array.min() < 0 or has_fractions(array)):
        raise InputError("'masks' contains probabilities or logits; threshold them, as in `masks > 0.5`")
    if resize and size and bitmap.shape != size[::-1]:
        bitmap = resize_bitmap(remove_letterbox(bitmap, *size) if resize == "letterbox" else bitmap, *size)
    return convert_rle(encode(bitmap))  # now, so that a dataset's bitmaps are never all in memory


def has_fractions(array: NDArray[Any]) -> bool:
    return array.dtype.kind == "f" and not np.array_equal(array, np.floor(array))


def convert_rle(rle: Mapping[str, Any]) -> Mask:
    if "counts" not in rle or len(rle.get("size", ())) != 2:
        raise InputError(
            "a mask is a dictionary, but not COCO's RLE; give 'counts' and 'size' (height, width)"
        )
    counts, (height, width) = rle["counts"], map(int, rle["size"])
    if isinstance(counts, (str, bytes)):
        text = counts.encode() if isinstance(counts, str) else counts
        return Mask(MASK_COMPRESSED_RLE, np.frombuffer(text, np.uint8), height, width)
    runs = as_array(counts).astype(np.uint32)
    if not np.array_equal(runs, counts):
        raise InputError("a mask's 'counts' are not all non-negative 32-bit integers; give run lengths")
    return Mask(MASK_RUNS, runs, height, width)


def convert_polygons(polygons: Any) -> Mask:
    parts = [as_array(part).astype(np.float64).ravel() for part in polygons]
    lengths = np.array([part.size for part in parts], np.uintp)
    return Mask(MASK_POLYGONS, np.concatenate([np.empty(0), *parts]), part_lengths=lengths)


def convert_masks(record: Record) -> list[Mask]:
    """Copies a record's "masks" to the host, at the size of the original image.

    An array or tensor is a bitmap, a dictionary is COCO's RLE, and a list is COCO's list of polygons.
    """
    masks, resize = record["masks"], record.get("mask_resize")
    size = get_image_size(record) if resize else None
    converted = []
    for mask in as_array(masks) if is_tensor(masks) else masks:
        if isinstance(mask, Mapping):
            converted.append(convert_rle(mask))
        elif isinstance(mask, (list, tuple)):
            converted.append(convert_polygons(mask))
        else:
            converted.append(convert_bitmap(as_array(mask), resize, size))
    return converted
