"""The ground truth or the predictions, in the form that the library accepts."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, Union

from boxeval import _library
from boxeval._library import Handle, call_checked, encode_c_string, native

Path = Union[str, bytes, "os.PathLike[str]"]


def encode_c_strings(texts: Iterable[str | bytes] | None) -> Any:
    encoded = [encode_c_string(text) for text in texts or ()]
    return (ctypes.c_char_p * len(encoded))(*encoded) if encoded else None


@dataclass(frozen=True)
class Paths:
    paths: Sequence[Path]

    def to_native(self) -> _library.Input:
        return _library.Input(
            paths=encode_c_strings(map(os.fsencode, self.paths)), path_count=len(self.paths)
        )

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle may be loaded in another working directory."""
        return Paths, ([os.path.abspath(path) for path in self.paths],)


class Input(Protocol):
    def to_native(self) -> _library.Input: ...


def is_path(value: Any) -> bool:
    return isinstance(value, (str, bytes, os.PathLike))


def load_inputs(ground_truth: Input, predictions: Input, options: Handle) -> Handle:
    inputs = [ctypes.byref(source.to_native()) for source in (ground_truth, predictions)]
    return Handle(
        call_checked(native.boxeval_load_shape_inputs, *inputs, options), native.boxeval_data_free, options
    )
