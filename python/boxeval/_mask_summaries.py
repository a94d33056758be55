"""Masks reduced to their areas, bounds and overlaps, which the library accepts in their place."""

from __future__ import annotations

import ctypes
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from boxeval import _library
from boxeval._library import Handle, call_checked, encode_c_string, native
from boxeval._memory import Arrays, Mask

MASK_SUMMARY = 5
MASK_DTYPE = np.dtype(
    {
        "names": ["format", "data", "length"],
        "formats": [np.intc, np.uintp, np.uintp],
        "offsets": [getattr(_library.Mask, name).offset for name in ("format", "data", "length")],
        "itemsize": ctypes.sizeof(_library.Mask),
    }
)


class Summaries(NamedTuple):
    """Of consecutive rows."""

    data: bytes
    lengths: bytes  # a uint32 for each row


def summarize_masks(
    objects: Sequence[Mask],
    predictions: Sequence[Mask],
    image_id: str,
    size: tuple[int, int],
    options: Handle,
) -> tuple[Summaries, Summaries]:
    """For one image's objects and for its predictions. `size` is the width and height, or 0, 0."""
    masks = ((_library.Mask * len(side))(*map(Mask.to_native, side)) for side in (objects, predictions))
    image = _library.ImageMasks(
        encode_c_string(image_id), *size[::-1], *masks, len(objects), len(predictions)
    )
    address = call_checked(native.boxeval_summarize_masks, ctypes.byref(image), options)
    owner = Handle(address, native.boxeval_mask_summaries_free)
    count = len(objects) + len(predictions)
    rows = np.frombuffer(ctypes.string_at(owner.address, count * MASK_DTYPE.itemsize), MASK_DTYPE)
    first, second = (
        Summaries(
            b"".join(map(ctypes.string_at, side["data"].tolist(), side["length"].tolist())),
            side["length"].astype(np.uint32).tobytes(),
        )
        for side in (rows[: len(objects)], rows[len(objects) :])
    )
    return first, second


@dataclass(frozen=True)
class SummarizedArrays:
    """An input whose masks are summaries."""

    arrays: Arrays
    images: Sequence[Summaries] = field(repr=False)

    def to_native(self) -> _library.Input:
        lengths = np.frombuffer(b"".join(image.lengths for image in self.images), np.uint32)
        data = np.frombuffer(b"".join(image.data for image in self.images), np.uint8)
        rows = np.zeros(len(lengths), MASK_DTYPE)
        rows["format"], rows["length"] = MASK_SUMMARY, lengths
        rows["data"] = np.uintp(data.ctypes.data) + np.cumsum(lengths, dtype=np.uintp) - lengths
        source = self.arrays.to_native()
        source.masks = (_library.Mask * len(rows)).from_buffer(rows.view(np.uint8).data)
        source.summary_data = data  # keeps the bytes alive
        return source
