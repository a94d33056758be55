"""The C library, as its public headers declare it. ctypes releases the GIL during every call."""

from __future__ import annotations

import ctypes
import math
import os
import threading
import weakref
from collections.abc import Callable
from ctypes import POINTER, Structure, c_bool, c_char, c_char_p, c_double, c_int, c_size_t, c_void_p
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from boxeval._errors import FileError, InputError, UsageError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Floats = NDArray[np.float64]

T = TypeVar("T")

SIGNAL_POLL_SECONDS = 0.05  # a signal that another thread receives does not end a wait
STATUS_ERRORS = {1: UsageError, 2: InputError, 3: FileError, 4: MemoryError, 5: KeyboardInterrupt}
TEXT, JSON, CSV, MARKDOWN, FULL_JSON, JUNIT, HTML, LATEX = 0, 2, 3, 4, 6, 7, 8, 9
SEVERITY_INFO = 2


def make_fields(field_type: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, field_type) for name in names.split()]


class Error(Structure):
    _fields_ = (("status", c_int), ("message", c_char * 1024))


class Note(Structure):
    _fields_ = (("code", c_char_p), ("count", c_size_t), ("message", c_char_p))


class OptionInfo(Structure):
    _fields_ = (
        *make_fields(c_char_p, "name value help choices"),
        ("stage", c_int),
        ("may_name_file", c_bool),
    )


class Ids(Structure):
    _fields_ = (("numbers", c_void_p), ("texts", POINTER(c_char_p)), ("text_count", c_size_t))


class List(Structure):
    _fields_ = (("count", c_size_t), ("ids", Ids), ("names", POINTER(c_char_p)), ("sizes", c_void_p))


class Arrays(Structure):
    _fields_ = (
        ("count", c_size_t),
        *make_fields(Ids, "image_ids class_ids"),
        ("boxes", c_void_p),
        ("layout", c_char_p),
        *make_fields(c_void_p, "scores areas crowd ignore difficult"),
        *make_fields(List, "images classes"),
    )


class Mask(Structure):
    _fields_ = (
        ("format", c_int),
        ("data", c_void_p),
        *make_fields(c_size_t, "length height width"),
        ("part_lengths", c_void_p),
        ("part_count", c_size_t),
        *make_fields(ctypes.c_ssize_t, "row_stride column_stride"),
    )


class ImageMasks(Structure):
    _fields_ = (
        ("id", c_char_p),
        *make_fields(c_size_t, "height width"),
        *make_fields(POINTER(Mask), "objects predictions"),
        *make_fields(c_size_t, "object_count prediction_count"),
    )


class Input(Structure):
    """boxeval_shape_input, which begins with a boxeval_input and so also serves as one."""

    _fields_ = (
        ("paths", POINTER(c_char_p)),
        ("path_count", c_size_t),
        ("json", c_void_p),
        ("json_size", c_size_t),
        ("arrays", POINTER(Arrays)),
        ("name", c_char_p),
        ("masks", POINTER(Mask)),
        ("keypoints", c_void_p),
        *make_fields(c_size_t, "keypoint_count values_per_keypoint"),
        *make_fields(c_void_p, "num_keypoints rotated_boxes"),
        ("rotated_format", c_int),
    )


class Curves(Structure):
    _fields_ = (
        *make_fields(c_size_t, "class_count points"),
        ("names", POINTER(c_char_p)),
        ("ap", c_void_p),
        ("iou", c_double),
        *make_fields(c_void_p, "confidence precision recall f1 recall_axis precision_at_recall"),
        ("operating", c_double * 4),
    )


class CocoArrays(Structure):
    _fields_ = (
        *make_fields(c_size_t, "thresholds points classes ranges caps"),
        *make_fields(c_void_p, "precision scores recall"),
    )


class SummaryMetric(Structure):
    _fields_ = (
        *make_fields(c_char_p, "name title short_title area_range"),
        ("iou", c_double),
        ("max_dets", c_size_t),
    )


class Column(Structure):
    _fields_ = (
        ("name", c_char_p),
        ("type", c_int),
        *make_fields(c_void_p, "values is_null"),
        ("strings", POINTER(c_char_p)),
        ("string_count", c_size_t),
    )


class Goal(Structure):
    _fields_ = make_fields(c_char_p, "target cost beta prevalence negatives")


class ClassifyRequest(Structure):
    _fields_ = (
        *make_fields(c_char_p, "path counts"),
        ("vpl", c_bool),
        *make_fields(c_char_p, "truth predicted score"),
        ("exact_labels", c_bool),
        *make_fields(c_char_p, "positive threshold"),
        ("goal", Goal),
        *make_fields(c_char_p, "score_type count_column"),
    )


class ClassifierArrays(Structure):
    _fields_ = (
        ("count", c_size_t),
        *make_fields(Ids, "true_labels predicted_labels"),
        ("scores", c_void_p),
        ("score_count", c_size_t),
        ("score_labels", Ids),
    )


class ClassifierInput(Structure):
    _fields_ = (
        ("text", c_char_p),
        ("text_size", c_size_t),
        ("arrays", POINTER(ClassifierArrays)),
        ("name", c_char_p),
    )


# The result, then the arguments. Handles and pointers to structures are c_void_p.
SIGNATURES: dict[str, tuple[Any, ...]] = {
    "version": (c_char_p,),
    "get_note_severity": (c_int, c_char_p),
    "options_get": (c_char_p, c_void_p, c_char_p),
    "text_free": (None, c_void_p),
    "write_file": (c_bool, c_char_p, c_char_p, c_size_t, c_void_p),
    "option_at": (POINTER(OptionInfo), c_size_t),
    "plot_settings_new": (c_void_p, c_void_p),
    "plot_settings_set": (c_bool, c_void_p, c_char_p, c_char_p, c_void_p),
    "plot_settings_get_options": (c_void_p, c_void_p),
    "plot_settings_get_warning": (POINTER(Note), c_void_p),
    "plot_settings_free": (None, c_void_p),
    "options_new": (c_void_p, c_void_p),
    "options_set": (c_bool, c_void_p, c_char_p, c_char_p, c_void_p),
    "options_free": (None, c_void_p),
    "load_shape_inputs": (c_void_p, c_void_p, c_void_p, c_void_p, c_void_p),
    "summarize_masks": (c_void_p, c_void_p, c_void_p, c_void_p),
    "mask_summaries_free": (None, c_void_p),
    "json_member": (c_void_p, c_void_p, c_char_p, c_void_p),
    "data_free": (None, c_void_p),
    "evaluate_at_recalls": (c_void_p, c_void_p, c_void_p, c_void_p, c_size_t, c_void_p),
    "options_set_cancel_flag": (None, c_void_p, c_void_p),
    "options_allow_no_objects": (None, c_void_p),
    "add_intervals": (c_bool, c_void_p, c_void_p),
    "compute_intervals": (c_void_p, c_void_p, c_void_p, c_void_p),
    "get_iou_type_name": (c_char_p, c_void_p, c_size_t),
    "find_iou_type": (c_void_p, c_void_p, c_char_p),
    "metric": (c_double, c_void_p, c_char_p),
    "metric_name": (c_char_p, c_void_p, c_size_t),
    "table_get_row_count": (c_size_t, c_void_p),
    "table_get_column": (POINTER(Column), c_void_p, c_size_t),
    "table_free": (None, c_void_p),
    "diagnose": (c_void_p, c_void_p, c_void_p),
    "diagnosis_draw": (c_bool, c_void_p, c_char_p, c_size_t, c_void_p, c_void_p, c_void_p),
    "diagnosis_render": (c_void_p, c_void_p, c_int, c_size_t, c_void_p),
    "find_thresholds": (c_void_p, c_void_p, c_void_p, c_char_p, c_void_p),
    "find_nms_thresholds": (c_void_p, c_void_p, c_void_p, c_void_p, c_void_p),
    "inherit_thresholds_options": (c_bool, c_void_p, c_char_p, c_void_p),
    "thresholds_metric": (c_double, c_void_p, c_char_p),
    "gate_new": (c_void_p, c_void_p),
    "gate_set": (c_bool, c_void_p, c_char_p, c_char_p, c_void_p),
    "gate_free": (None, c_void_p),
    "get_gate_option": (POINTER(OptionInfo), c_size_t),
    "check_evaluation": (c_void_p, c_void_p, c_void_p, c_void_p, c_void_p),
    "check_passed": (c_bool, c_void_p),
    "compare": (c_void_p, c_void_p, c_void_p, c_size_t, c_void_p, c_void_p),
    "comparison_limit_lists": (None, c_void_p, c_size_t),
    "ranking_new": (c_void_p, c_void_p, c_char_p, c_void_p, c_void_p),
    "ranking_show_classes": (None, c_void_p),
    "ranking_add_run": (c_bool, c_void_p, c_char_p, c_void_p, c_void_p),
    "ranking_add_evaluation": (c_bool, c_void_p, c_char_p, c_void_p, c_void_p),
    "ranking_finish": (c_bool, c_void_p, c_void_p),
    "ranking_get_label": (c_char_p, c_void_p, c_size_t),
    "probe_report": (c_bool, c_char_p, c_void_p, c_void_p),
    "derive_labels": (c_bool, c_void_p, c_void_p, c_size_t, c_bool, c_void_p),
    "lint_shape_inputs": (c_void_p, c_void_p, c_void_p, c_void_p, c_void_p),
    "conversion_new": (c_void_p, c_void_p, c_void_p, c_int, c_void_p, c_void_p),
    "conversion_write": (c_bool, c_void_p, c_char_p, c_char_p, c_void_p),
    "is_lint_code": (c_bool, c_char_p),
    "lint_allow": (None, c_void_p, c_char_p),
    "classify": (c_void_p, c_void_p, c_void_p, c_void_p),
    "classify_input": (c_void_p, c_void_p, c_void_p, c_void_p, c_void_p),
    "run_command": (c_int, c_int, c_void_p),
    "compute_grouped_mask_ious": (c_bool, c_void_p, c_void_p, c_void_p, c_size_t, *[c_void_p] * 4),
    "compute_box_ious": (None, c_void_p, c_size_t, c_void_p, c_size_t, c_void_p, c_void_p),
    "curves_new": (c_void_p, c_void_p, c_void_p),
    "curves_free": (None, c_void_p),
    "coco_arrays_new": (c_void_p, c_void_p, c_void_p),
    "coco_arrays_free": (None, c_void_p),
    "get_summary_metric": (c_bool, c_void_p, c_size_t, POINTER(SummaryMetric)),
    "get_summary_value": (c_double, c_void_p, c_size_t, c_size_t),
}
# The functions that each kind of result has, if it has them.
RESULT_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "free": (None, c_void_p),
    "get_table_name": (c_char_p, c_void_p, c_size_t),
    "get_table": (c_void_p, c_void_p, c_char_p, c_void_p),
    "notes": (POINTER(Note), c_void_p, c_void_p),
    "render": (c_void_p, c_void_p, c_int, c_void_p),
    "plot": (c_bool, c_void_p, c_char_p, c_void_p, c_void_p),
}

LIBRARY_NAME = "libboxeval_python.dll" if os.name == "nt" else "libboxeval_python.so"
native = ctypes.CDLL(str(Path(__file__).with_name(LIBRARY_NAME)))
for name, (result, *arguments) in SIGNATURES.items():
    function = getattr(native, f"boxeval_{name}")
    function.restype, function.argtypes = result, arguments


def get_result_function(kind: str, name: str) -> Any:
    """Such as boxeval_lint_render. An evaluation's oldest functions lack the kind."""
    has_kind = kind != "evaluation" or name not in ("notes", "render", "plot")
    function = getattr(native, f"boxeval_{kind}_{name}" if has_kind else f"boxeval_{name}")
    if function.argtypes is None:
        function.restype, *function.argtypes = RESULT_SIGNATURES[name]
    return function


def call_checked(function: Any, *arguments: Any) -> Any:
    """Calls a function that takes an error record last, and raises its error."""
    error = Error()
    result = function(*arguments, ctypes.byref(error))
    if not result:
        raise STATUS_ERRORS[error.status](error.message.decode(errors="replace"))
    return result


def release_handle(free: Any, address: int, parent: object) -> None:
    """`parent` is passed only to keep it alive until this call."""
    free(address)


class Handle:
    """Owns a library object, and frees it before the parent that it was created from."""

    def __init__(self, address: int, free: Any, parent: object = None) -> None:
        self.address, self.parent = address, parent
        self._as_parameter_ = c_void_p(address)
        # At exit, a daemon thread may still be using it.
        weakref.finalize(self, release_handle, free, address, parent).atexit = False

    def view(self, address: int, *shape: int) -> Floats:
        """An array over memory that this handle owns, which keeps the handle alive."""
        import numpy as np  # late: see __init__.py

        memory: Any = (c_double * math.prod(shape)).from_address(address)
        memory.owner = self
        return np.frombuffer(memory, np.float64).reshape(shape)


def call_interruptibly(work: Callable[[], T], cancel_flag: c_bool | None = None) -> T:
    """Python handles Ctrl-C only between C calls, so the main thread waits while another one runs `work`.

    After an interrupt, `work` runs until it sees `cancel_flag`. Its result has to free itself.
    """
    if threading.current_thread() is not threading.main_thread():
        return work()
    results: list[T] = []
    errors: list[BaseException] = []

    def run_work() -> None:
        try:
            results.append(work())
        except BaseException as error:
            errors.append(error)

    thread = threading.Thread(target=run_work, daemon=True)
    try:
        thread.start()
        while thread.is_alive():
            thread.join(SIGNAL_POLL_SECONDS)
    except BaseException:
        if cancel_flag is not None:
            cancel_flag.value = True
        raise
    if errors:
        raise errors.pop()
    return results.pop()


def take_c_string(address: int) -> bytes:
    owner = Handle(address, native.boxeval_text_free)
    return ctypes.string_at(owner.address)


def encode_c_string(text: str | bytes) -> bytes:
    """Encodes `text`. Rejects NUL, at which C would silently truncate it."""
    encoded = text if isinstance(text, bytes) else text.encode(errors="surrogateescape")
    if b"\0" in encoded:
        raise UsageError(f"{text!r} contains a NUL character; remove it")
    return encoded
