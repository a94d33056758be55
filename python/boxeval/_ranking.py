"""Ranking many runs."""

from __future__ import annotations

import ctypes
import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice
from typing import Any

from boxeval import _library
from boxeval._analysis import PlottedAnalysis, TableAttribute, make_key_names, warn_about
from boxeval._arguments import convert_inputs, convert_paths
from boxeval._errors import InputError, UsageError
from boxeval._inputs import Path, Paths, encode_c_strings, is_path
from boxeval._library import (
    Handle,
    call_checked,
    call_interruptibly,
    encode_c_string,
    get_result_function,
    native,
    take_c_string,
)
from boxeval._options import make_options, serialize_options
from boxeval._result import Request, Result

# For runs that are loaded one by one, these are all that the ranking itself applies.
RANKING_OPTIONS = ("resamples", "seed", "threads", "cpu", "quiet", "title")


def is_report(path: Path) -> bool:
    result = ctypes.c_bool()
    call_checked(native.boxeval_probe_report, encode_c_string(os.fsencode(path)), ctypes.byref(result))
    return result.value


def derive_labels(paths: Sequence[Path]) -> list[str]:
    labels = (ctypes.c_void_p * len(paths))()
    call_checked(
        native.boxeval_derive_labels, labels, encode_c_strings(map(os.fsencode, paths)), len(paths), False
    )
    return [os.fsdecode(take_c_string(address)) for address in labels if address]


def label_runs(runs: Any, labels: Sequence[str] | None) -> Iterable[tuple[str, Any]]:
    """An iterator is not consumed ahead, unless it yields paths."""
    if is_path(runs) or not isinstance(runs, Iterable):
        raise TypeError("runs needs a list of runs, or a dictionary from label to run")
    if isinstance(runs, Mapping):
        if labels is not None:
            raise UsageError("runs is a dictionary, whose keys are the labels; omit labels")
        return ((str(label), run) for label, run in runs.items())
    if labels is not None:
        runs = list(runs)
        if isinstance(labels, str) or len(labels) != len(runs):
            raise UsageError(f"labels needs a list of {len(runs)} names, one for each run")
        return zip(map(str, labels), runs)
    iterator = iter(runs)
    head = list(islice(iterator, 1))
    if head and is_path(head[0]):
        runs = [*head, *iterator]
        if all(map(is_path, runs)):
            return zip(derive_labels(runs), runs)
    else:
        runs = chain((head.pop() for _ in range(len(head))), iterator)  # popped, so that it can be freed
    return (
        (os.fsdecode(run) if is_path(run) else f"run {number}", run) for number, run in enumerate(runs, 1)
    )


@dataclass
class RankingRequest:
    """Keeps only the paths among its arguments, so that each run in memory can be freed."""

    by: str
    per_class: bool
    options: dict[str, Any]
    ground_truth: Paths | None
    unused_arguments: list[str]  # until the conversion of data in memory reads them
    run_paths: list[tuple[str, Paths | None]] = field(default_factory=list)

    def __call__(self) -> Handle:
        """Reached only after unpickling."""
        if not all(paths for _, paths in self.run_paths):
            raise InputError(
                "a pickled ranking of runs in memory has only its tables and text; rank them again"
            )
        runs, self.run_paths = self.run_paths, []
        return self.compute(self.ground_truth, runs, self.options)

    def compute(self, gt: Any, runs: Iterable[tuple[str, Any]], keywords: dict[str, Any]) -> Handle:
        options = make_options(self.options)
        ground_truth = self.ground_truth and self.ground_truth.to_native()
        arguments = ground_truth and ctypes.byref(ground_truth), encode_c_string(self.by), options
        ranking = Handle(
            call_checked(native.boxeval_ranking_new, *arguments),
            get_result_function("ranking", "free"),
            (options, ground_truth),
        )
        if self.per_class:
            native.boxeval_ranking_show_classes(ranking)
        for label, run in runs:
            function, argument = self.prepare_run(gt, label, run, keywords)
            call_interruptibly(
                partial(call_checked, function, ranking, encode_c_string(label), argument),
                options.cancel_flag,
            )
            del run, argument  # before a generator produces the next
        if self.unused_arguments:
            raise UsageError(f"{self.unused_arguments[0]} applies to none of the runs; omit it")
        call_interruptibly(partial(call_checked, native.boxeval_ranking_finish, ranking), options.cancel_flag)
        return ranking

    def prepare_run(self, gt: Any, label: str, run: Any, keywords: dict[str, Any]) -> tuple[Any, Any]:
        """The function that adds the run, and its argument."""
        self.run_paths.append((label, None))
        if isinstance(run, Result):
            return native.boxeval_ranking_add_evaluation, run._handle
        run = convert_paths(run, label)
        is_saved = isinstance(run, Paths) and len(run.paths) == 1 and is_report(run.paths[0])
        if isinstance(run, Paths) and (self.ground_truth or gt is None or is_saved):
            self.run_paths[-1] = label, run
            return native.boxeval_ranking_add_run, ctypes.byref(run.to_native())
        if gt is None:
            raise UsageError(f"{label} is neither a result nor a saved report, so it needs gt")
        try:
            ground_truth, predictions, remaining = convert_inputs(gt, run, keywords)
            if predictions is None:
                raise TypeError(f"{label} is None; give its predictions")
            if not self.ground_truth or remaining is not keywords:
                self.unused_arguments = []
            if self.ground_truth:
                source = predictions.to_native()
                source.owner = predictions
                return native.boxeval_ranking_add_run, ctypes.byref(source)
            # The conversion of a ground truth in memory depends on the predictions, so it is not shared.
            request = Request(ground_truth, predictions, serialize_options(remaining))
            return native.boxeval_ranking_add_evaluation, request()
        except (InputError, UsageError) as error:
            raise type(error)(f"{label}: {error}") from None


class Ranking(PlottedAnalysis):
    """Runs in order of one metric, each tested for a tie with the best."""

    _KIND = "ranking"
    _PICKLED_FORMATS = (*PlottedAnalysis._PICKLED_FORMATS, _library.HTML)
    _DISPLAYED_TABLES = ("runs",)

    runs = TableAttribute()
    """A row for each run, best first."""
    classes = TableAttribute()

    def __init__(self, request: RankingRequest, handle: Handle) -> None:
        super().__init__(request, handle)
        self.best: str = native.boxeval_ranking_get_label(handle, 0).decode()
        self.notes = self._read_notes()

    def to_html(self, path: Path | None = None) -> str:
        """A self-contained HTML page. Saves it if given a path."""
        return self._export(_library.HTML, path)

    def __repr__(self) -> str:
        return f"<boxeval.Ranking best={self.best!r}>"

    def _list_metrics(self) -> Iterator[tuple[str, Any]]:
        runs = json.loads(self.to_json())["runs"]
        for name, run in zip(make_key_names(run["label"] for run in runs), runs):
            yield f"{name}/rank", run["rank"]
            sections = {f"{key}.": section for key, section in run.get("iou_types", {}).items()}
            for prefix, section in {"": run, **sections}.items():
                yield from ((f"{name}/{prefix}{key}", value) for key, value in section["metrics"].items())


def rank(
    gt: Any,
    runs: Iterable[Any] | Mapping[Any, Any] | None = None,
    *,
    by: str = "mAP",
    labels: Sequence[str] | None = None,
    per_class: bool = False,
    **options: Any,
) -> Ranking:
    """Orders runs by a metric, as `boxeval rank` does.

    `runs` is a list, an iterator or a dictionary by label. Each run is predictions in any form that
    `evaluate` takes, a Result, or the path of a saved report. With only the last two, `gt` may be omitted.
    """
    if runs is None:
        gt, runs = None, gt
    gt = None if gt is None else convert_paths(gt, "gt")
    is_shared = isinstance(gt, Paths)
    if is_shared or gt is None:
        # convert_inputs consumes these for runs in memory.
        conversion_keys = ["rotated_format", *([] if is_path(options.get("names")) else ["names"])]
        keywords = {key: value for key, value in options.items() if key not in conversion_keys}
        unused_arguments = [key for key in conversion_keys if options.get(key) is not None]
    else:
        keywords = {key: options[key] for key in RANKING_OPTIONS if key in options}
        unused_arguments = ["gt"]
    request = RankingRequest(
        by, per_class, serialize_options(keywords), gt if is_shared else None, unused_arguments
    )
    ranking = Ranking(request, request.compute(gt, label_runs(runs, labels), options))
    warn_about(ranking.notes, request.options.get("quiet") == "true")
    return ranking
