"""Comparing models."""

from __future__ import annotations

import ctypes
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from boxeval import _library
from boxeval._analysis import PlottedAnalysis, TableAttribute, create_handle, make_key_names, warn_about
from boxeval._error_analysis import convert_top
from boxeval._errors import UsageError
from boxeval._inputs import Path, encode_c_strings
from boxeval._library import Handle, native
from boxeval._options import make_options, serialize_options
from boxeval._result import Result

if TYPE_CHECKING:
    from boxeval._table import Table


def run_comparison(
    results: Sequence[Result], labels: Sequence[str], top: int | None, keywords: Mapping[str, Any]
) -> Handle:
    options, handles = make_options(keywords), [result._handle for result in results]
    addresses = (ctypes.c_void_p * len(handles))(*(handle.address for handle in handles))
    arguments = addresses, encode_c_strings(labels), len(handles), options
    comparison = create_handle(
        "comparison",
        native.boxeval_compare,
        *arguments,
        parent=(handles, options),
        cancel_flag=options.cancel_flag,
    )
    if top is not None:
        native.boxeval_comparison_limit_lists(comparison, convert_top(top))
    return comparison


class Comparison(PlottedAnalysis):
    """The change of each later model from the first, with its interval and verdict."""

    _KIND = "comparison"
    _DISPLAYED_TABLES = ("models", "changes", "slices")
    _HAS_PLOT_BREAKDOWNS = True

    models = TableAttribute()
    changes = TableAttribute()
    classes = TableAttribute()
    gained = TableAttribute()
    lost = TableAttribute()
    worse_images = TableAttribute()

    def __init__(
        self, results: Sequence[Result], labels: Sequence[str], top: int | None, options: Mapping[str, Any]
    ) -> None:
        super().__init__(partial(run_comparison, results, labels, top, options))
        self.notes = self._read_notes()
        reported_codes = {note.code for result in results for note in result.notes}
        warn_about(self.notes, results[0]._is_quiet, reported_codes)

    @property
    def slices(self) -> Table:
        """The change of each metric on each slice, with its interval and verdict."""
        if "slices" not in self.tables:
            raise UsageError("the comparison has no slices; pass the same slice= to each call of evaluate")
        return self.tables["slices"]

    def to_html(self, path: Path | None = None) -> str:
        """A self-contained HTML page. Saves it if given a path."""
        return self._export(_library.HTML, path)

    def _list_metrics(self) -> Iterable[tuple[str, Any]]:
        labels = self.models["label"]
        names = dict(zip(labels, make_key_names(labels)))
        for prefix, changes in self._list_type_tables("changes"):
            overall_rows: dict[tuple[str, str], Any] = {}
            for row in changes.to_records():  # a model's overall rows come first
                overall_rows.setdefault((row["model"], row["metric"]), row)
            for (model, metric), row in overall_rows.items():
                yield from (
                    (f"{names[model]}/{prefix}{metric}/{key}", row[key])
                    for key in ("delta", "low", "high", "p")
                )


def compare(
    *results: Result, labels: Sequence[str] | None = None, top: int | None = None, **options: Any
) -> Comparison:
    """Compares results on one ground truth, as `boxeval compare` does. `options` are those of resampling."""
    if len(results) < 2 or not all(isinstance(result, Result) for result in results):
        raise TypeError("compare takes two or more results of boxeval.evaluate or Evaluator.compute")
    if labels is None:
        labels = [f"model {number}" for number in range(1, len(results) + 1)]
    if isinstance(labels, str) or len(labels) != len(results):
        raise UsageError(f"labels needs a list of {len(results)} names, one for each result")
    return Comparison(results, list(map(str, labels)), top, serialize_options(options))
