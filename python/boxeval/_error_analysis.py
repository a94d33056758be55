"""The result of `Result.errors`."""

from __future__ import annotations

import ctypes
import os
import sys
from collections.abc import Iterable
from functools import partial
from typing import Any

from boxeval import _library
from boxeval._analysis import (
    Analysis,
    PlottedAnalysis,
    TableAttribute,
    create_handle,
    make_key_names,
    save_text,
)
from boxeval._errors import Note, UsageError, warn
from boxeval._inputs import Path
from boxeval._library import Handle, call_checked, call_interruptibly, encode_c_string, native, take_c_string

DEFAULT_BROWSER_IMAGES = 200


def analyze_errors(result: Analysis) -> Handle:
    return create_handle("diagnosis", native.boxeval_diagnose, result._handle, parent=result._handle)


def convert_top(top: int | None) -> int:
    if top is not None and top < 0:
        raise UsageError(f"top is {top}; give a non-negative number, or None for all")
    return sys.maxsize if top is None else top


class ErrorAnalysis(PlottedAnalysis):
    """TIDE's error types, confused classes, calibration, and the images and labels to review."""

    _KIND = "diagnosis"
    _DISPLAYED_TABLES = ("costs", "confused_pairs", "worst_images", "keypoints")

    summary = TableAttribute()
    costs = TableAttribute()
    classes = TableAttribute()
    confused_pairs = TableAttribute()
    calibration = TableAttribute()
    worst_images = TableAttribute()
    wrong_labels = TableAttribute()
    missing_labels = TableAttribute()
    hard_negatives = TableAttribute()

    def __init__(self, result: Analysis, top: int | None) -> None:
        self._top = convert_top(top)
        super().__init__(partial(analyze_errors, result))

    def to_html(self, path: Path | None = None, *, top: int | None = DEFAULT_BROWSER_IMAGES) -> str:
        """The error browser, with up to `top` images; None embeds all. Saves it if given a path."""
        arguments = self._handle, _library.HTML, convert_top(top)
        text = call_interruptibly(
            lambda: take_c_string(call_checked(native.boxeval_diagnosis_render, *arguments))
        )
        return save_text(text, path)

    def draw(self, directory: Path, *, top: int | None = None) -> None:
        """Writes the `top` worst images, or all images, with their TP, FP and FN drawn on them."""
        notes: list[Note] = []

        def record_note(_user: int | None, pointer: Any) -> None:
            note = pointer.contents
            notes.append(Note(note.code.decode(), note.count, note.message.decode(errors="replace")))

        handler = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.POINTER(_library.Note))(record_note)
        max_images = ctypes.c_size_t(-1).value if top is None else convert_top(top)
        arguments = self._handle, encode_c_string(os.fsencode(directory)), max_images, handler, None
        call_interruptibly(lambda: call_checked(native.boxeval_diagnosis_draw, *arguments))
        for note in notes:
            warn(note)

    def _get_render_arguments(self, output_format: int) -> tuple[Any, ...]:
        return output_format, self._top

    def _list_metrics(self) -> Iterable[tuple[str, Any]]:
        for prefix, summary in self._list_type_tables("summary"):
            yield from ((prefix + key, value) for key, value in summary.to_records()[0].items())
        for prefix, costs in self._list_type_tables("costs"):
            for name, row in zip(make_key_names(costs["error"]), costs.to_records()):
                yield from ((f"{prefix}{key}/{name}", value) for key, value in row.items())
