"""`thresholds --nms LIST` against a search over an independent NMS and pycocotools' matches."""

import csv
import functools
import json

import pytest

from support.nms import apply_nms, compute_box_iou, make_duplicates
from support.rectangle_masks import GROUND_TRUTH
from support.reference import run_reference

RESULTS = make_duplicates(GROUND_TRUTH["annotations"], 3)
IOUS = [0.1, 0.3, 0.5, 0.7, 0.9]
OBJECT_COUNT = len(GROUND_TRUTH["annotations"])


@functools.cache
def list_counts(iou):
    """TP, FP and the confidence, at each score."""
    kept = apply_nms(RESULTS, iou, compute_box_iou)
    evaluation, _ = run_reference(GROUND_TRUTH, kept)
    cells = [cell for cell in evaluation.evalImgs if cell and cell["aRng"] == [0, 1e10]]
    matches = [
        pair for cell in cells for pair in zip(cell["dtScores"], cell["dtMatches"][0] > 0, strict=True)
    ]
    return [
        (
            *(sum(score >= confidence and is_tp == kind for score, is_tp in matches) for kind in (1, 0)),
            confidence,
        )
        for confidence in sorted({score for score, _ in matches}, reverse=True)
    ]


@pytest.mark.parametrize(
    ("goal", "compute_utility"),
    [
        ((), lambda tp, fp: 2 * tp / (tp + fp + OBJECT_COUNT)),
        (("--target", "recall=0.9"), lambda tp, fp: -fp if tp / OBJECT_COUNT >= 0.9 else -1e9),
        (("--cost", "fp=1,fn=100"), lambda tp, fp: 100 * tp - fp),
    ],
)
def test_finds_the_best_pair(boxeval, pair, goal, compute_utility):
    report = boxeval.report("thresholds", *pair(GROUND_TRUTH, RESULTS), "--nms", "0.1:0.9:0.2", *goal)
    steps = [(iou, *max(list_counts(iou), key=lambda counts: compute_utility(*counts[:2]))) for iou in IOUS]
    best = max(steps, key=lambda step: (compute_utility(*step[1:3]), -step[2]))
    keys = ("tp", "fp", "confidence")
    assert (report["settings"]["nms"], *map(report["metrics"].get, keys)) == best
    assert [row["nms"] for row in report["nms_sweep"] if row["best"]] == [best[0]]
    if not goal:
        assert [(row["nms"], *map(row.get, keys)) for row in report["nms_sweep"]] == steps


def test_reads_a_pipe_once_and_plots(boxeval, write, tmp_path):
    options = ("--nms", "0.3,0.9", "--plots", "plots", "--plot-format", "svg")
    output = boxeval("thresholds", write("gt.json", GROUND_TRUTH), "-", *options, stdin=json.dumps(RESULTS))
    assert "Of 2 NMS thresholds, the best is IoU 0.3" in output.stdout
    with (tmp_path / "plots/nms_sweep.csv").open() as file:
        assert [row["nms"] for row in csv.DictReader(file) if row["series"] == "F1"] == ["0.3", "0.9"]


def test_applying_takes_the_saved_nms_and_merge(boxeval, pair):
    inputs = pair(GROUND_TRUTH, RESULTS)
    chosen = boxeval.report("thresholds", *inputs, "--nms", "0.3,0.9", "--merge", "thing=car,sign")

    def apply(*options, **settings):
        saved = json.dumps(chosen | {"settings": chosen["settings"] | settings})
        return boxeval.report("thresholds", *inputs, "--apply", "-", *options, stdin=saved)

    def count_warnings(report):
        return sum(note["code"] == "other-rules" for note in report["notes"])

    applied = apply()
    assert (applied["metrics"], applied["settings"]) == (chosen["metrics"], chosen["settings"])
    assert count_warnings(applied) == 0
    assert count_warnings(apply("--nms", 0.5)) == count_warnings(apply("--merge", "thing=car")) == 1
    for key, value in (("nms", "0.5"), ("merge", [1]), ("merge", "a=b")):
        saved = json.dumps(chosen | {"settings": {key: value}})
        assert f'"{key}" must be' in boxeval.get_error("thresholds", *inputs, "--apply", "-", stdin=saved)
