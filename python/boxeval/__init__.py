"""Object-detection evaluation: `evaluate` for whole datasets, `Evaluator` for a training loop, and
`init_as_pycocotools` or `boxeval.coco` in place of pycocotools."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

from boxeval._arguments import convert_inputs
from boxeval._check import Check
from boxeval._comparison import Comparison, compare
from boxeval._convert import convert
from boxeval._error_analysis import ErrorAnalysis
from boxeval._errors import Error, FileError, InputError, Note, NoteWarning, UnsupportedError, UsageError
from boxeval._installer import init_as_pycocotools
from boxeval._library import native
from boxeval._lint import Lint, lint
from boxeval._ranking import Ranking, rank
from boxeval._result import Curves, Result, evaluate_inputs
from boxeval._thresholds import Thresholds

if TYPE_CHECKING:
    from boxeval._classification import Classification, classify
    from boxeval._evaluator import Evaluator
    from boxeval._table import Table
else:
    _NUMPY_MODULES = {
        "Classification": "_classification",
        "Evaluator": "_evaluator",
        "Table": "_table",
        "classify": "_classification",
    }

    def __getattr__(name: str) -> Any:
        """Evaluating files needs no NumPy, whose import is slow and leaves BLAS threads spinning."""
        if name in _NUMPY_MODULES:
            return getattr(importlib.import_module(f"boxeval.{_NUMPY_MODULES[name]}"), name)
        raise AttributeError(f"module 'boxeval' has no attribute {name!r}")


__version__: str = native.boxeval_version().decode()
__all__ = [
    "Check",
    "Classification",
    "Comparison",
    "Curves",
    "Error",
    "ErrorAnalysis",
    "Evaluator",
    "FileError",
    "InputError",
    "Lint",
    "Note",
    "NoteWarning",
    "Ranking",
    "Result",
    "Table",
    "Thresholds",
    "UnsupportedError",
    "UsageError",
    "classify",
    "compare",
    "convert",
    "evaluate",
    "init_as_pycocotools",
    "lint",
    "rank",
]


def evaluate(
    gt: Any, pred: Any, *, intervals: bool = False, allow_no_objects: bool = False, **options: Any
) -> Result:
    """Evaluates paths in any format the command reads, or data in memory. Several paths are shards of a run.

    In memory, either side may be COCO's dictionary or object, a DataFrame, or a list or dictionary of
    images: Ultralytics' Results, supervision's Detections, dictionaries of arrays, or (N, 6) arrays, which
    are (N, 5) in ground truth. Predictions may also be COCO records.

    The keywords are the command's options, with underscores: protocol="voc", max_dets=300, iou=[0.5, 0.75].
    `allow_no_objects` accepts a background-only test set, for `Result.thresholds`.
    """
    ground_truth, predictions, options = convert_inputs(gt, pred, options)
    if predictions is None:
        raise TypeError("pred is None; give the predictions")
    return evaluate_inputs(
        ground_truth, predictions, options, has_intervals=intervals, allows_no_objects=allow_no_objects
    )
