"""The built-in functions of python/extension/, which read Python's objects without ctypes' cost per call."""

from __future__ import annotations

import ctypes
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from ctypes import c_char_p, c_void_p, py_object
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from boxeval._library import native

INTEGER, NUMBER, BOX = 0, 1, 4  # the widths of columns
PREFETCHED_RECORD_COUNT = 64


def find_member_offsets() -> tuple[int, int]:
    """The `float_offset` and `items_offset` of py_symbols; 0 for an unknown layout."""
    header_size, word_size, sample = object.__basicsize__, ctypes.sizeof(c_void_p), [0.1]
    if (float.__basicsize__, list.__basicsize__) == (header_size + 8, header_size + 3 * word_size):
        length, items, _ = (ctypes.c_size_t * 3).from_address(id(sample) + header_size)
        if length == 1 and c_void_p.from_address(items).value == id(sample[0]):
            return header_size, header_size + word_size
    return 0, 0


def link_symbols() -> None:
    """Fills py_symbols. The type is the last member of an object's header."""
    names = ctypes.CFUNCTYPE(c_char_p)(("boxeval_python_get_symbol_names", native))().decode().split()
    addresses = [ctypes.cast(ctypes.pythonapi[name], c_void_p) for name in names]
    type_offset = object.__basicsize__ - ctypes.sizeof(c_void_p)
    symbols = (c_void_p * (len(addresses) + 3))(type_offset, *find_member_offsets(), *addresses)
    ctypes.CFUNCTYPE(None, c_void_p)(("boxeval_python_set_symbols", native))(symbols)


def bind_function(name: str, context: tuple[Any, ...] = ()) -> Any:
    """A function of functions.h, without its prefix."""
    bind = ctypes.PYFUNCTYPE(py_object, c_char_p, py_object)(("boxeval_python_bind_function", native))
    return bind(name.encode(), context)


link_symbols()
read_native_columns, concatenate_lists = bind_function("read_columns"), bind_function("concatenate_lists")
prefetch_members = bind_function("prefetch_members")
has_non_integer_member = bind_function("has_non_integer_member")


def make_object_array(values: Collection[Any]) -> NDArray[Any]:
    """Unlike a list, the garbage collector does not traverse it."""
    return np.fromiter(values, object, len(values))


def prefetch_records(records: Iterable[Any]) -> Iterator[Any]:
    """Iterates over dictionaries. A plain loop would spend most of its time on cache misses."""
    if type(records) is not list:
        return iter(records)
    step = PREFETCHED_RECORD_COUNT
    return chain.from_iterable(prefetch_members(records[i : i + step]) for i in range(0, len(records), step))


def read_columns(records: Any, widths: Mapping[str, int]) -> list[NDArray[Any]] | None:
    """An array for each key of `widths`. None if a record lacks a key, or has a value of another kind."""
    arrays = [
        np.empty((len(records), width) if width > 1 else len(records), np.float64 if width else np.int64)
        for width in widths.values()
    ]
    with suppress(LookupError, OverflowError, TypeError, ValueError):
        # A lookup is faster with the key object that the records share than with an equal one.
        own_keys = {key: key for key in records[0]} if len(records) and type(records[0]) is dict else {}
        if read_native_columns(records, [own_keys.get(key, key) for key in widths], arrays):
            return arrays
    return None
