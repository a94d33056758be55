"""Result tables."""

from __future__ import annotations

import ctypes
import html
import math
import re
from collections.abc import Iterable, Mapping
from itertools import count, takewhile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from boxeval import _library
from boxeval._library import Handle, native

# By boxeval_column_type.
ELEMENT_TYPES = (ctypes.c_double, ctypes.c_int64, ctypes.c_bool, ctypes.c_int32)
STRING = 3
MAX_DISPLAYED_ROWS = 30
INTEGER_ID = re.compile(r"0|-?[1-9][0-9]{0,17}")


def format_column(values: list[Any]) -> list[str]:
    """All numbers get the same decimals: none if they are counts, and otherwise at least three."""
    numbers = [abs(value) for value in values if isinstance(value, float) and 0 < abs(value) < math.inf]
    if max(numbers, default=0) > 1 and all(number.is_integer() for number in numbers):
        decimals = 0
    else:
        decimals = min(max(3, 1 - math.floor(math.log10(max(numbers, default=1)))), 8)
    return [
        "n/a"
        if value is None or value != value  # NaN
        else f"{value:.{decimals}f}"
        if isinstance(value, float)
        else str(value)
        for value in values
    ]


def format_html_row(tag: str, cells: Iterable[str]) -> str:
    """Notebooks typeset text between dollar signs, unless each is in an element of its own."""
    texts = (html.escape(cell).replace("$", "<span>$</span>") for cell in cells)
    return "<tr>" + "".join(f"<{tag}>{text}</{tag}>" for text in texts) + "</tr>"


def format_html_table(columns: Mapping[str, list[Any]]) -> str:
    rows = "".join(format_html_row("td", row) for row in zip(*map(format_column, columns.values())))
    return f"<table><thead>{format_html_row('th', columns)}</thead><tbody>{rows}</tbody></table>"


class Table(dict[str, NDArray[Any]]):
    """A NumPy array for each column, which `pandas.DataFrame` takes as it is.

    An undefined number is NaN, also in a column of integers, and other undefined values are None.
    """

    @property
    def row_count(self) -> int:
        return len(next(iter(self.values()), ()))

    def to_records(self, max_rows: int | None = None) -> list[dict[str, Any]]:
        """A dictionary of Python values for each row."""
        return [
            dict(zip(self, row)) for row in zip(*(column[:max_rows].tolist() for column in self.values()))
        ]

    def __repr__(self) -> str:
        return f"<boxeval.Table with {self.row_count} rows of {', '.join(self)}>"

    def _repr_html_(self) -> str:
        columns = {name: column[:MAX_DISPLAYED_ROWS].tolist() for name, column in self.items()}
        footer = f"<p>{MAX_DISPLAYED_ROWS} of {self.row_count:,} rows</p>" * (
            self.row_count > MAX_DISPLAYED_ROWS
        )
        return format_html_table(columns) + footer


def view_elements(address: int | None, element_type: Any, row_count: int) -> NDArray[Any]:
    return np.frombuffer(
        (element_type * row_count).from_address(address or 0) if row_count else b"", element_type
    )


def copy_column(name: str, column: _library.Column, row_count: int) -> NDArray[Any]:
    values = view_elements(column.values, ELEMENT_TYPES[column.type], row_count)
    is_null = view_elements(column.is_null, ctypes.c_bool, row_count)
    if column.type != STRING:
        undefined: Any = None if values.dtype == np.bool_ else np.nan
        return np.where(is_null, undefined, values) if is_null.any() else values.copy()
    texts = [text.decode(errors="replace") for text in column.strings[: column.string_count]]
    entries: NDArray[Any] = np.array([*texts, None], object)  # an undefined value has the index -1
    if name.rpartition("_")[2] == "id" and all(map(INTEGER_ID.fullmatch, texts)):
        ids = list(map(int, texts))
        entries = np.array([*ids, None], object) if is_null.any() else np.array(ids, np.int64)
    return entries.take(values)


def take_table(address: int) -> Table:
    owner = Handle(address, native.boxeval_table_free)
    row_count = native.boxeval_table_get_row_count(owner)
    pointers = takewhile(bool, (native.boxeval_table_get_column(owner, index) for index in count()))
    columns = {pointer.contents.name.decode(errors="replace"): pointer.contents for pointer in pointers}
    return Table({name: copy_column(name, column, row_count) for name, column in columns.items()})
