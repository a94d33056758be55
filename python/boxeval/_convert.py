"""Writing labels or predictions in another format."""

from __future__ import annotations

import ctypes
import os
from typing import Any, Literal

from boxeval._analysis import create_handle, read_notes, warn_about
from boxeval._arguments import convert_inputs
from boxeval._errors import Note, UsageError
from boxeval._inputs import Input, Path, Paths, is_path
from boxeval._library import call_checked, call_interruptibly, encode_c_string, native
from boxeval._options import make_options

CONTENTS = (None, "labels", "predictions")  # in the order of boxeval_content


def convert(
    source: Any,
    output: Path,
    to: Literal["coco", "yolo", "voc", "csv"],
    *,
    ground_truth: Any = None,
    content: Literal["labels", "predictions"] | None = None,
    **options: Any,
) -> list[Note]:
    """Converts as `boxeval convert` does, and returns the notes, which name what the format cannot store.

    `content` is the command's `--as`. Data in memory is labels, unless there is a `ground_truth`.
    """
    if content not in CONTENTS:
        raise UsageError(f"content must be 'labels' or 'predictions', not {content!r}")
    inputs: tuple[Input | None, Input | None]
    if ground_truth is not None:
        dataset, predictions, options = convert_inputs(ground_truth, source, options)
        inputs = predictions, dataset
    elif is_path(source):
        inputs = Paths([source]), None
    elif content == "predictions":
        raise UsageError("predictions in memory need ground_truth, which defines their images and classes")
    else:
        dataset, _, options = convert_inputs(source, None, options)
        inputs, content = (dataset, None), "labels"
    native_options = make_options(options)
    handle = create_handle(
        "conversion",
        native.boxeval_conversion_new,
        *(None if entry is None else ctypes.byref(entry.to_native()) for entry in inputs),
        CONTENTS.index(content),
        native_options,
        parent=(inputs, native_options),
        cancel_flag=native_options.cancel_flag,
    )
    arguments = handle, encode_c_string(to), encode_c_string(os.fsencode(output))
    call_interruptibly(
        lambda: call_checked(native.boxeval_conversion_write, *arguments), native_options.cancel_flag
    )
    notes = read_notes("conversion", handle)
    warn_about(notes, bool(options.get("quiet")))
    return notes
