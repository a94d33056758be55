"""The confusion matrix: against the table, and against what record_confusion.py stored from Ultralytics."""

import csv
import json
from pathlib import Path

import pytest

from support.edge_cases import make_case, make_federated_case, make_untied_case
from support.tiny import make_box, make_ground_truth

STORED = json.loads(Path(__file__).with_name("confusion.json").read_text())


def get_matrix(boxeval, files, *options):
    return boxeval.report("errors", *files, *options)["confusion"]["matrix"]


@pytest.mark.parametrize("protocol", ["coco", "voc", "lvis"])
@pytest.mark.parametrize("seed", range(8))
def test_agrees_with_the_table(boxeval, pair, protocol, seed):
    files = pair(
        *(make_federated_case(seed) if protocol == "lvis" else make_case(seed, images=30, classes=5))
    )
    options = ["--protocol", protocol, *(["--conf", "0.3", "--iou", "0.6"] if seed % 2 else [])]
    rows = get_matrix(boxeval, files, *options)
    for c, line in enumerate(boxeval.report("eval", *files, *options)["classes"]):
        tp_count = rows[c][c]
        assert (tp_count, sum(rows[c]) - tp_count, sum(row[c] for row in rows) - tp_count) == (
            line["tp"],
            line["fp"],
            line["fn"],
        )
    assert rows[-1][-1] == 0


def test_a_wrong_class_does_not_displace_the_correct_match(boxeval, pair):
    ground_truth = make_ground_truth(
        make_box(0), make_box(100), make_box(200), make_box(300, category=2), names=("cat", "dog")
    )
    predictions = [make_box(x, category=2, score=0.9) for x in (0, 100, 700)] + [make_box(0, score=0.6)]
    confusion = boxeval.report("errors", *pair(ground_truth, predictions), "--conf", 0.5)["confusion"]
    assert confusion == {
        "confidence": 0.5,
        "iou": 0.5,
        "labels": ["cat", "dog", "background"],
        "matrix": [[1, 0, 0], [1, 0, 2], [1, 1, 0]],
        "pairs": [{"true": "cat", "predicted": "dog", "count": 1, "share": 1 / 3}],
    }


def test_pairs_are_the_cells_between_classes_largest_first(boxeval, example):
    confusion = boxeval.report("errors", *example)["confusion"]
    names, rows = confusion["labels"][:-1], confusion["matrix"]
    cells = [
        (true, predicted, rows[p][t])
        for t, true in enumerate(names)
        for p, predicted in enumerate(names)
        if p != t
    ]
    assert [(entry["true"], entry["predicted"], entry["count"]) for entry in confusion["pairs"]] == sorted(
        (cell for cell in cells if cell[2]), key=lambda cell: -cell[2]
    )


@pytest.mark.parametrize("release", STORED)
@pytest.mark.parametrize("seed", range(4))
def test_equal_to_ultralytics(boxeval, pair, release, seed):
    files, options = pair(*make_untied_case(seed)), ["--protocol", f"ultralytics@{release}"]
    assert get_matrix(boxeval, files, *options) == STORED[release]["0.25"][seed]
    assert get_matrix(boxeval, files, *options, "--conf", "0.6") == STORED[release]["0.6"][seed]


def test_the_stored_releases_differ():
    assert STORED["8.4.25"] != STORED["8.4.190"] != STORED["8.4.277"]


@pytest.mark.parametrize(("release", "predicted"), [("8.4.183", 1), ("8.4.184", 0)])
def test_the_object_matches_by_iou_or_by_score(boxeval, pair, release, predicted):
    files = pair(
        make_ground_truth(make_box(0), names="ab"),
        [make_box(1, score=0.9), make_box(0, category=2, score=0.8)],
    )
    assert get_matrix(boxeval, files, "--protocol", f"ultralytics@{release}")[predicted][0] == 1


@pytest.mark.parametrize(
    ("protocol", "fp_count"),
    [("yolov5@7.0", 0), ("ultralytics@8.3.54", 1), ("ultralytics@8.3.55", 2), ("yolov5", 2)],
)
def test_old_releases_drop_false_positives_in_images_without_a_match(boxeval, pair, protocol, fp_count):
    files = pair(
        make_ground_truth(make_box(0), images=2),
        [make_box(500, score=0.9), make_box(500, image=2, score=0.9)],
    )
    assert get_matrix(boxeval, files, "--protocol", protocol) == [[0, fp_count], [1, 0]]


def test_yolov5_of_october_2026_skips_only_images_without_objects(boxeval, pair):
    predictions = [
        make_box(500, score=0.9),
        make_box(500, image=2, score=0.9),
        make_box(600, image=2, score=0.9),
    ]
    files = pair(make_ground_truth(make_box(0), images=2), predictions)
    assert get_matrix(boxeval, files, "--protocol", "yolov5@2026-10") == [[0, 1], [1, 0]]


def test_ultralytics_matches_at_an_iou_of_one_half(boxeval, pair):
    ground_truth = make_ground_truth(make_box(0, w=100), make_box(200, w=100), make_box(400))
    files = pair(
        ground_truth,
        [make_box(0, w=49, score=0.9), make_box(200, w=50, score=0.9), make_box(400, score=0.25)],
    )
    assert get_matrix(boxeval, files, "--protocol", "ultralytics") == [[1, 1], [2, 0]]


def test_older_ultralytics_thresholds_are_exclusive(boxeval, pair):
    ground_truth = make_ground_truth(make_box(0, w=100), make_box(200, w=100), make_box(400))
    files = pair(
        ground_truth,
        [make_box(0, w=45, score=0.9), make_box(200, w=46, score=0.9), make_box(400, score=0.25)],
    )
    assert get_matrix(boxeval, files, "--protocol", "ultralytics@8.4.190") == [[1, 1], [2, 0]]


def test_eval_plots_the_same_matrix(boxeval, example, tmp_path):
    boxeval("eval", *example, "--plots", "out", "--plot-size", "600x400")
    confusion = boxeval.report("errors", *example)["confusion"]
    names, rows = confusion["labels"], confusion["matrix"]
    counts = {
        (t, p): row[i] for p, row in zip(names, rows, strict=True) for i, t in enumerate(names) if row[i]
    }
    totals = {name: sum(row[i] for row in rows) for i, name in enumerate(names)}
    fractions = {key: count / totals[key[0]] for key, count in counts.items()}
    for name, expected in [("confusion_matrix", counts), ("confusion_matrix_normalized", fractions)]:
        assert (tmp_path / f"out/{name}.png").read_bytes().startswith(b"\x89PNG")
        _, *cells = csv.reader((tmp_path / f"out/{name}.csv").read_text().splitlines())
        assert {(t, p): float(value) for t, p, value in cells} == pytest.approx(expected, abs=1e-6)


def test_a_huge_matrix_is_reported_as_pairs(boxeval, pair):
    ground_truth = make_ground_truth(
        make_box(0), make_box(100, category=2), names=[f"c{i}" for i in range(2001)]
    )
    predictions = [make_box(0, category=2001, score=0.9), make_box(100, category=2, score=0.9)]
    confusion = boxeval.report("errors", *pair(ground_truth, predictions))["confusion"]
    assert confusion["matrix"] is None
    assert confusion["pairs"] == [{"true": "c0", "predicted": "c2000", "count": 1, "share": 1}]
