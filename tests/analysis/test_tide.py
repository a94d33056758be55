"""TIDE delta AP, against values that record_tide.py stored from tidecv 1.0.1, and hand-computed cases."""

import csv
import json
from pathlib import Path

import pytest

from support.tide_cases import CASES, ERROR_TYPES
from support.tiny import make_box, make_ground_truth

STORED = json.loads(Path(__file__).with_name("tide.json").read_text())


def get_column(entry, key):
    return [entry["errors"][name][key] for name in ERROR_TYPES]


@pytest.mark.parametrize("name", CASES)
def test_equal_to_tidecv(boxeval, pair, name):
    make_case, case_options = CASES[name]
    expected = STORED[name]
    options = ["--iou", case_options["iou"]] if "iou" in case_options else []
    options += ["--protocol", "lvis"] if "federated" in case_options else []
    options += ["--iou-type", "segm"] if "masks" in case_options else []
    report = boxeval.report("errors", *pair(*make_case()), *options)
    assert get_column(report, "count") == expected["counts"]
    overall = report | {
        "id": "all",
        "AP": report["tide"]["mAP"],
        "AP_over_ious": report["tide"]["mAP_over_ious"],
    }
    rows = {str(row["id"]): row for row in [overall, *report["classes"]] if row["AP"] is not None}
    for section, ap_key, delta_key in [("operating", "AP", "cost"), ("mean", "AP_over_ious", "cost_mAP")]:
        assert rows.keys() == expected[section].keys()
        for key, row in rows.items():
            assert [row[ap_key], *get_column(row, delta_key)] == pytest.approx(
                expected[section][key], abs=1e-8
            )
    delta_aps = [report["errors"][name]["cost_mAP"] for name in report["ranking"]]
    assert delta_aps == sorted(get_column(report, "cost_mAP"), reverse=True)
    assert [
        sum(entry) for entry in zip(*(get_column(row, "count") for row in report["classes"]), strict=True)
    ] == (expected["counts"])


def test_the_stored_cases_give_every_type_a_delta_ap():
    for index in range(len(ERROR_TYPES)):
        assert sum(bool(case["operating"]["all"][1 + index]) for case in STORED.values()) >= 5


def test_a_false_positive_above_the_only_true_positive_halves_ap(boxeval, pair):
    report = boxeval.report(
        "errors", *pair(make_ground_truth(make_box(0)), [make_box(500, score=0.9), make_box(0, score=0.8)])
    )
    assert report["tide"]["mAP"] == 0.5
    assert get_column(report, "cost") == [0, 0, 0, 0, 0.5, 0]


def test_more_consecutive_false_positives_than_a_16_bit_counter_holds(boxeval, pair):
    count = 66_000
    predictions = [make_box(index % 100, image=2 + index // 100, score=0.9) for index in range(count)]
    files = pair(make_ground_truth(make_box(0), images=661), [*predictions, make_box(0, score=0.8)])
    assert boxeval.report("errors", *files)["tide"]["mAP"] == pytest.approx(1 / (count + 1))


def test_a_class_without_objects_adds_no_delta_ap(boxeval, pair):
    predictions = [make_box(0, score=0.9), make_box(500, category=2, score=0.95)]
    report = boxeval.report("errors", *pair(make_ground_truth(make_box(0), names="ab"), predictions))
    assert report["tide"]["mAP"] == 1
    assert get_column(report, "count") == [0, 0, 0, 0, 1, 0]
    assert get_column(report, "cost") == get_column(report, "cost_mAP") == [0] * 6


def test_loose_boxes_rank_first_although_they_match_at_iou_50(boxeval, pair, tmp_path):
    """Four boxes with IoU 0.72 match at 5 of the 10 thresholds, below one false positive: AP 0.8 or 0."""
    objects = [make_box(200 * i, w=100, h=100) for i in range(4)]
    predictions = [make_box(200 * i, w=100, h=72, score=0.8) for i in range(4)] + [
        make_box(0, 500, score=0.9)
    ]
    files = pair(make_ground_truth(*objects), predictions)
    report = boxeval.report("errors", *files)
    assert report["ranking"][:2] == ["localization", "background"]
    assert get_column(report, "cost") == pytest.approx([0, 0, 0, 0, 0.2, 0])
    assert get_column(report, "cost_mAP") == pytest.approx([0, 0.8 / 2, 0, 0, 0.2 / 2, 0])
    text = boxeval("errors", *files, "--plots", "plots", "--class-csv", "classes.csv").stdout
    assert "would add to mAP50-95" in text
    assert text.index("localization") < text.index("background")
    assert "localization,0.4" in (tmp_path / "plots/error_costs.csv").read_text()
    overall = next(csv.DictReader((tmp_path / "classes.csv").read_text().splitlines()))
    assert [float(overall[f"localization_{key}"]) for key in ("cost", "cost_mAP")] == pytest.approx([0, 0.4])
    assert "costliest error</a> is <strong>localization" in boxeval("eval", *files, "--html", "-").stdout


@pytest.mark.parametrize("thresholds", ["0.05,0.3,0.5,0.9", "0.1:0.9:0.02"], ids=["index_2", "index_20"])
def test_delta_ap_at_iou_50_does_not_depend_on_the_other_thresholds(boxeval, example, thresholds):
    reports = [boxeval.report("errors", *example, "--iou", ious) for ious in ("0.5", thresholds)]
    for key in ("count", "cost"):
        assert get_column(reports[0], key) == get_column(reports[1], key)


def test_without_predictions_every_error_is_a_miss(boxeval, pair):
    report = boxeval.report("errors", *pair(make_ground_truth(make_box(0), make_box(50)), []))
    assert get_column(report, "count") == [0, 0, 0, 0, 0, 2]
    assert get_column(report, "cost") == [0, 0, 0, 0, 0, 1]


def test_a_perfect_detector_has_no_errors_on_a_dense_image(boxeval, pair):
    objects = [make_box(i % 15 * 20, i // 15 * 20, category=1 + i % 2) for i in range(150)]
    files = pair(make_ground_truth(*objects, names="ab"), [entry | {"score": 0.9} for entry in objects])
    report = boxeval.report("errors", *files)
    assert report["tide"] == {
        "mAP": 1,
        "mAP_over_ious": 1,
        "iou": 0.5,
        "background_iou": 0.1,
        "max_dets": 100,
    }
    assert get_column(report, "count") == [0] * 6
    assert boxeval.report("errors", *files, "--max-dets", 50)["errors"]["missed"]["count"] == 2 * (75 - 50)


@pytest.mark.parametrize(
    ("options", "missed_count"),
    [
        ([], 0),
        (["--protocol", "voc"], 0),
        (["--protocol", "ultralytics"], 0),
        (["--max-dets", 20], 3 * 10),
        (["--protocol", "ultralytics", "--max-dets", 130], 20),
        (["--protocol", "lvis", "--max-dets", 130], 20),
    ],
)
def test_the_same_predictions_are_evaluated_as_in_eval(boxeval, pair, options, missed_count):
    """3 classes of 30 objects on one image. The 120 best predictions are classes 1 and 2, twice each."""
    objects = [make_box(i % 10 * 20, i // 10 * 20, category=1 + i // 30) for i in range(90)]
    predictions = [entry | {"score": 0.9 if entry["category_id"] < 3 else 0.1} for entry in objects]
    duplicates = [entry | {"bbox": [*entry["bbox"][:3], 9], "score": 0.5} for entry in objects[:60]]
    files = pair(make_ground_truth(*objects, names="abc"), predictions + duplicates)
    assert boxeval.report("errors", *files, *options)["errors"]["missed"]["count"] == missed_count
    classes = boxeval.report("eval", *files, *options, "--conf", 0)["classes"]
    assert sum(row["fn"] for row in classes) == missed_count


def test_half_inside_a_crowd_is_not_ignored(boxeval, pair):
    objects = make_ground_truth(make_box(500), make_box(0, w=100, h=100, iscrowd=1))
    for x, score in [(95, 0.5), (94, 1)]:
        files = pair(objects, [make_box(x, score=0.9), make_box(500, score=0.8)])
        assert boxeval.report("errors", *files)["tide"]["mAP"] == score


def test_difficult_objects_are_missed_only_where_they_count(boxeval, write):
    box_template = "<bndbox><xmin>{0}</xmin><ymin>1</ymin><xmax>{1}</xmax><ymax>20</ymax></bndbox>"
    objects = "".join(
        f"<object><name>cat</name><difficult>{difficult}</difficult>{box_template.format(x, x + 20)}</object>"
        for x, difficult in [(1, 0), (100, 1)]
    )
    size = "<size><width>200</width><height>200</height></size>"
    labels = write("gt/a.xml", f"<annotation><filename>a.jpg</filename>{size}{objects}</annotation>").parent
    predictions = write("pred.csv", "image,class,score,xmin,ymin,xmax,ymax\na.jpg,cat,0.9,1,1,21,20\n")
    for protocol, missed in [("coco", 1), ("voc", 0)]:
        assert (
            boxeval.report("errors", labels, predictions, "--protocol", protocol)["errors"]["missed"]["count"]
            == missed
        )
