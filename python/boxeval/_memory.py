"""In-memory inputs. Each is plain data, so it can be pickled."""

from __future__ import annotations

import ctypes
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from boxeval import _library
from boxeval._inputs import encode_c_strings
from boxeval._library import encode_c_string

MASK_NONE, MASK_COMPRESSED_RLE, MASK_RUNS, MASK_POLYGONS, MASK_BITMAP = range(5)
ROTATED_FORMATS = {"radians": 1, "degrees": 2, "corners": 3}


@dataclass(frozen=True)
class Json:
    content: NDArray[np.uint8]
    name: str | None = None

    def to_native(self) -> _library.Input:
        name = self.name and encode_c_string(self.name)
        return _library.Input(json=self.content.ctypes.data, json_size=self.content.size, name=name)


@dataclass(frozen=True)
class Ids:
    """The ids themselves or, with `texts`, their indices into `texts`."""

    numbers: NDArray[np.int64]
    texts: Sequence[str] = ()

    @classmethod
    def from_values(cls, ids: Sequence[int | str]) -> Ids:
        if all(issubclass(id_type, (int, np.integer)) for id_type in set(map(type, ids))):
            try:
                return cls(np.fromiter(ids, np.int64, len(ids)))
            except OverflowError:
                pass
        indices = {value: index for index, value in enumerate(dict.fromkeys(ids))}
        return cls(np.fromiter(map(indices.__getitem__, ids), np.int64, len(ids)), list(map(str, indices)))

    def repeat(self, counts: Sequence[int]) -> Ids:
        return Ids(np.repeat(self.numbers, counts), self.texts)

    def to_native(self) -> _library.Ids:
        return _library.Ids(self.numbers.ctypes.data, encode_c_strings(self.texts), len(self.texts))


def make_native_list(
    ids: Ids | None, names: Sequence[str] = (), sizes: NDArray[np.float64] | None = None
) -> _library.List:
    if not ids:
        return _library.List()
    address = None if sizes is None else sizes.ctypes.data
    return _library.List(len(ids.numbers), ids.to_native(), encode_c_strings(names), address)


class Mask(NamedTuple):
    """A boxeval_mask. `data` is contiguous, and has the element type of `format`."""

    format: int
    data: NDArray[Any]
    height: int = 0
    width: int = 0
    part_lengths: NDArray[np.uintp] | None = None

    def to_native(self) -> _library.Mask:
        parts = () if self.part_lengths is None else (self.part_lengths.ctypes.data, self.part_lengths.size)
        return _library.Mask(
            self.format, self.data.ctypes.data, self.data.size, self.height, self.width, *parts
        )


@dataclass(frozen=True)
class Arrays:
    """`columns` contains contiguous arrays, with the names and types of the members of boxeval_arrays.

    It may also have boxeval_shape_input's "keypoints" (N, K, 2 or 3), "num_keypoints" and "rotated_boxes".
    """

    image_ids: Ids
    class_ids: Ids
    columns: dict[str, NDArray[Any]] = field(repr=False)
    layout: str = "xywh"
    images: Ids | None = None
    classes: Ids | None = None
    class_names: Sequence[str] = ()
    file_names: Sequence[str] = ()  # one per entry of `images`; "" if unknown
    image_sizes: NDArray[np.float64] | None = None  # a width and a height per entry of `images`; 0 if unknown
    masks: Sequence[Mask] | None = field(default=None, repr=False)  # one per row
    rotated_format: str = ""  # a key of ROTATED_FORMATS

    def to_native(self) -> _library.Input:
        addresses = {name: column.ctypes.data for name, column in self.columns.items()}
        source = _library.Input(
            rotated_format=ROTATED_FORMATS.get(self.rotated_format, 0),
            **{name: addresses.pop(name, None) for name in ("keypoints", "num_keypoints", "rotated_boxes")},
        )
        if "keypoints" in self.columns:
            source.keypoint_count, source.values_per_keypoint = self.columns["keypoints"].shape[1:]
        if self.masks is not None:
            source.masks = (_library.Mask * len(self.masks))(*map(Mask.to_native, self.masks))
        source.arrays = ctypes.pointer(
            _library.Arrays(
                count=len(self.image_ids.numbers),
                image_ids=self.image_ids.to_native(),
                class_ids=self.class_ids.to_native(),
                layout=encode_c_string(self.layout),
                images=make_native_list(self.images, self.file_names, self.image_sizes),
                classes=make_native_list(self.classes, self.class_names),
                **addresses,
            )
        )
        return source
