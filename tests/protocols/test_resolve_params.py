"""How options and data adjust a protocol's parameters."""

import pytest

from support.tiny import make_box, make_ground_truth


def get_note_messages(report):
    return {note["code"]: note["message"] for note in report["notes"]}


@pytest.fixture
def dense_files(pair):
    """A perfect detector on one image with 300 objects."""
    objects = [make_box(20 * (i % 20), 20 * (i // 20)) for i in range(300)]
    return pair(
        make_ground_truth(*objects), [entry | {"score": 1 - i / 1000} for i, entry in enumerate(objects)]
    )


def test_max_dets_is_disabled_for_a_dense_image(boxeval, dense_files):
    report = boxeval.report("eval", *dense_files)
    assert (report["metrics"]["mAP"], report["metrics"]["AR"]) == (1, 1)
    assert report["settings"]["max_dets"] == [1, 10, None]
    assert "--max-dets 100" in get_note_messages(report)["cap-lifted"]


def test_explicit_max_dets_reports_the_truncated_predictions(boxeval, dense_files):
    report = boxeval.report("eval", *dense_files, "--max-dets", "100")
    assert report["metrics"]["mAP"] == pytest.approx(34 / 101)
    assert "200 predictions" in get_note_messages(report)["cap-reached"]
    assert "0.333" in get_note_messages(report)["cap-reached"]


def test_every_max_dets_is_reported_and_the_highest_applies(boxeval, dense_files):
    metrics = boxeval.report("eval", *dense_files, "--max-dets", "150,30,1000")["metrics"]
    assert [metrics[name] * 300 for name in ("AR1", "AR10", "AR30", "AR150", "AR")] == pytest.approx(
        [1, 10, 30, 150, 300]
    )
    assert boxeval.report("eval", *dense_files, "--max-dets", "5")["metrics"]["AR10"] is None


@pytest.mark.parametrize("text", ["0.6:0.8", "0.6:0.8:0.05", "0.6:0.05:0.8", "0.8,0.6,0.7,0.65,0.75,0.7"])
def test_thresholds_are_exact_decimals(boxeval, example, text):
    report = boxeval.report("eval", *example, "--iou", text)
    assert report["settings"]["iou"] == [0.6, 0.65, 0.7, 0.75, 0.8]
    assert report["metrics"]["mAP75"] == boxeval.report("eval", *example)["metrics"]["mAP75"]
    assert (report["metrics"]["mAP50"], report["settings"]["operating_iou"]) == (None, 0.6)


def test_explicit_defaults_change_nothing(boxeval, example):
    explicit_defaults = [
        "--iou",
        "0.5:0.95",
        "--max-dets",
        "1,10,100",
        "--area-ranges",
        "32^2,96^2",
        "--protocol",
        "coco",
    ]
    reports = [boxeval.report("eval", *example, *options) for options in (explicit_defaults, [])]
    for report in reports:
        del report["settings"]["chosen"]
    assert reports[0] == reports[1]


@pytest.mark.parametrize(
    "option",
    [
        "--iou=0",
        "--iou=50",
        "--iou=0.5,",
        "--iou=0.9:0.5:0",
        "--iou=0.01:1:0.001",
        "--iou=nan",
        "--max-dets=0",
        "--max-dets=1.5",
        "--max-dets=-1",
        "--area-ranges=9216,1024",
        "--area-ranges=0:5",
        "--conf=high",
        "--conf=25",
        "--min-score=inf",
        "--threads=-1",
        "--image-size=640",
        "--pred-layout=ltrb",
        "--score-column=2",
        "--cpu=avx9",
    ],
)
def test_invalid_values_are_rejected(boxeval, example, option):
    assert option.split("=")[0] in boxeval.get_error("eval", *example, option)
