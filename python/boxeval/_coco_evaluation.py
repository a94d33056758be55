"""One call of COCOeval.evaluate: chooses between a Run, which reads files and applies the input rules, and a
Batch, which scores the selected records as given."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any

from boxeval._coco_batch import RUNNING_OPTIONS, BatchParams
from boxeval._coco_cells import BatchCells
from boxeval._coco_dataset import (
    COCO,
    has_custom_queries,
    is_index_current,
    is_unparsed_file,
    make_snapshot,
    read_first_result,
    wrap_ground_truth,
)
from boxeval._coco_flags import check_flags
from boxeval._coco_inputs import may_mix_id_types
from boxeval._coco_params import copy_params, sort_param_ids
from boxeval._coco_records import MESSAGES, Selection
from boxeval._coco_run import Run
from boxeval._errors import InputError, UnsupportedError, UsageError
from boxeval._memory import Json

# The options that a Batch applies, or that change no number of a COCOeval.
BATCH_OPTIONS = {
    *RUNNING_OPTIONS,
    "protocol",
    "quiet",
    "ignore_unknown",
    "min_score",
    "conf",
    "slice",
    "seed",
}
LARGE_SUBSET_FRACTION = 0.1  # the library reads whole files about as fast as Python reads this much of them
NO_DETECTION = {"gt_layout": "xywh", "pred_layout": "xywh", "class_map": "id"}
# With only these notes, the library has scored the records as given.
NEUTRAL_NOTE_CODES = {
    *("annotation-id-zero", "annotation-ids-repeated", "cap-reached", "class-order", "difficult-counted"),
    *(
        "empty-object-masks",
        "empty-predicted-masks",
        "federated-data",
        "few-images-predicted",
        "labels-copied",
    ),
    *("masks-outside-boxes", "no-overlap", "no-predictions", "num-keypoints", "score-floor", "tied-scores"),
    *("zero-keypoints", "zero-size-predictions", "large-sigmas", "default-sigmas"),
}
# With any of these, it has changed ids, boxes or rows, which a Batch would not.
REINTERPRETATION_CODES = {
    *("class-numbering", "classes-mapped-out", "doubled-predictions", "gt-layout", "image-ids-are-stems"),
    *("normalised-boxes", "pred-layout"),
}


def list_tolerated_codes(options: Mapping[str, Any], is_lenient: bool) -> Collection[str]:
    """The findings that are warnings. pycocotools rejects unknown images too."""
    codes = set(MESSAGES) if is_lenient else {"annotation-id-zero", "annotation-ids-repeated"}
    unknown_codes = {"unknown-classes", "unknown-images"}
    if options.get("ignore_unknown") is None:
        return codes - {"unknown-images"}
    return codes | unknown_codes if options["ignore_unknown"] else codes - unknown_codes


def find_run_requirement(options: Mapping[str, Any], iou_type: str) -> str | None:
    """Names a setting that only a Run applies."""
    if options["protocol"] != "coco" or iou_type == "boundary":
        return f"protocol {options['protocol']!r} and iouType {iou_type!r}"
    names = [name for name, value in options.items() if name not in BATCH_OPTIONS and value is not None]
    return f"the option {names[0]}" if names else None


class Evaluation:
    """`run` is set if the metrics come from it; otherwise they come from `cells`."""

    def __init__(
        self,
        ground_truth: Any,
        results: Any,
        params: Any,
        options: dict[str, Any],
        is_lenient: bool,
        selection_class: type[Selection],
    ) -> None:
        for coco in (ground_truth, results):
            if not isinstance(coco, COCO) and not isinstance(getattr(coco, "dataset", None), Mapping):
                raise TypeError(f"COCOeval takes two COCO objects, not a {type(coco).__name__}")
        self.ground_truth, self.results, self.is_lenient = ground_truth, results, is_lenient
        self.options, self.tolerated_codes = options, list_tolerated_codes(options, is_lenient)
        sort_param_ids(params)
        self.params = copy_params(params)
        self.has_all_images = "imgIds" not in vars(params) or len(params.imgIds) >= len(ground_truth.imgs)
        self.run_requirement = find_run_requirement(options, params.iouType)
        self.checked_run: Run | None = None
        self.selection_class, self.run = selection_class, self.checked_run
        has_custom_records = has_custom_queries(ground_truth) or has_custom_queries(results)
        if has_custom_records and self.run_requirement:
            raise UnsupportedError(
                f"an override of getAnnIds or loadAnns is not available with {self.run_requirement}"
            )
        if params.iouType == "bbox" and not self.run_requirement:
            self.complete_boxless_results()
        if (selection_class is Selection and not has_custom_records) or self.run_requirement:
            self.run = self.try_run() if is_lenient and not self.run_requirement else self.check_with_run()
        if self.run is None:
            self.cells = self.make_cells()
        else:
            self.results_snapshot = make_snapshot(results)

    def complete_boxless_results(self) -> None:
        """If the first result has no box, loadRes derives boxes and areas from the shapes. A Run does not."""
        first = read_first_result(self.results)
        box = first.get("bbox", [])
        if isinstance(box, list) and not box and first.keys() & {"segmentation", "keypoints"}:
            with suppress(InputError, LookupError, TypeError, ValueError):  # reported when they are scored
                _ = self.results.dataset

    def make_run(self) -> Run:
        defaults: dict[str, Any] = NO_DETECTION if self.is_lenient else {}
        if self.is_lenient and "unknown-classes" in self.tolerated_codes and self.run_requirement:
            defaults = {**defaults, "ignore_unknown": True}
        run = Run(self.ground_truth, self.results, self.params, {**defaults, **self.options})
        if self.options["protocol"] == "coco" and isinstance(run.inputs[0], Json):
            check_flags(run.inputs[0], self.params.iouType)
        return run

    def is_file_worth_a_run(self) -> bool:
        """A Run reads whole inputs each time, so a loop over small subsets of images parses them instead."""
        inputs = self.ground_truth, self.results
        if not is_unparsed_file(self.results):
            return False
        if self.has_all_images or len(self.params.imgIds) >= LARGE_SUBSET_FRACTION * len(
            self.ground_truth.imgs
        ):
            return True
        is_first_subset = all(is_unparsed_file(coco) and not coco._is_scored for coco in inputs)
        if is_first_subset:
            self.ground_truth._is_scored = self.results._is_scored = True
        return is_first_subset

    def try_run(self) -> Run | None:
        """The library's reader is much faster than Python's, but must not raise or change a number."""
        if self.params.useCats and self.is_file_worth_a_run() and is_index_current(self.ground_truth):
            with suppress(InputError, UsageError):
                run = self.make_run()
                if run.note_codes <= NEUTRAL_NOTE_CODES and not may_mix_id_types(*run.inputs):
                    run.warn_about_notes()
                    return run
        return None

    def check_with_run(self) -> Run | None:
        """Applies the input rules to whole inputs, and to records in which a Batch has findings."""
        is_file, is_whole_bbox = (
            self.is_file_worth_a_run(),
            self.has_all_images and self.params.iouType == "bbox",
        )
        has_own_ids = getattr(self.results, "_has_own_ids", False)
        if not (self.run_requirement or is_file or is_whole_bbox or has_own_ids) and self.is_regular():
            return None
        try:
            run = self.checked_run = self.make_run()
        except InputError as error:
            # pycocotools scores a result without a mask as the rectangle of its box.
            if (
                self.params.iouType == "segm"
                and not self.run_requirement
                and is_file
                and self.has_only_boxes()
            ):
                return None
            raise error from None
        run.warn_about_notes()
        if run.note_codes & REINTERPRETATION_CODES and not self.run_requirement:
            self.run_requirement = f"the note {min(run.note_codes & REINTERPRETATION_CODES)}"
        # The library does not read a result's own area, a negative area or the order of `catIds`.
        needs_batch = (
            ("dataset" in vars(self.results) and not has_own_ids)
            or "negative-size-predictions" in run.note_codes
            or not self.params.useCats
        )
        return None if needs_batch and not self.run_requirement and self.is_regular() else run

    def has_only_boxes(self) -> bool:
        return any(not isinstance(record["segmentation"], Mapping) for record in self.results.anns.values())

    def is_regular(self) -> bool:
        if not any(map(self.ground_truth.imgs.__contains__, self.params.imgIds)):
            return False
        try:
            return set(self.selection[0].findings.messages) <= set(self.tolerated_codes)
        except (LookupError, TypeError, ValueError):
            return False

    @cached_property
    def selection(self) -> tuple[Selection, Any]:
        reads_dataset = self.has_all_images and not self.is_lenient
        ground_truth, results = self.ground_truth, self.results
        # After a Run, this is built on demand, when the caller may have edited any dictionary that exists.
        if self.run and "dataset" in vars(ground_truth):
            ground_truth = wrap_ground_truth(self.run.inputs[0])
            if getattr(self.params, "_ground_truth", None) is self.ground_truth:
                self.params._ground_truth = ground_truth
        if self.run and "dataset" in vars(results):
            results = self.results_snapshot
        selection = self.selection_class(ground_truth, results, self.params, self.options, reads_dataset)
        return selection, selection.make_batch()

    def make_cells(self) -> BatchCells:
        if self.run_requirement:
            raise UnsupportedError(f"evalImgs and ious are not available with {self.run_requirement}")
        (selection, batch), params = self.selection, self.params
        if self.run is None and self.checked_run is None:
            selection.findings.report(self.tolerated_codes)
        class_ids = list(params.catIds) if params.useCats else [-1]
        return BatchCells(batch, BatchParams.from_params(params), list(params.imgIds), class_ids)

    @cached_property
    def cells(self) -> BatchCells:
        return self.make_cells()

    def get_run(self) -> Run:
        """For `COCOeval.result`."""
        self.checked_run = self.run or self.checked_run or self.make_run()
        return self.checked_run
