"""Named area ranges."""

import json

import pytest

from support.rectangle_masks import GROUND_TRUTH, make_predictions
from support.reference import run_reference

# With "all", the limit. They overlap, and at ten thresholds they take two passes of the matcher.
RANGES = {
    "verytiny": (0, 900),
    "tiny": (900, 1600),
    "small": (1600, 2500),
    "medium": (2500, 4900),
    "Large_2": (4900, 1e10),
    "any": (0, 1e10),
    "empty": (1e6, 1e7),
}
OPTION = "--area-ranges=" + ",".join(f"{name}={low}:{high}" for name, (low, high) in RANGES.items())


@pytest.fixture
def inputs(pair):
    return pair(GROUND_TRUTH, make_predictions())


@pytest.mark.parametrize("iou_type", ["bbox", "segm"])
def test_metrics_equal_pycocotools(boxeval, inputs, iou_type):
    metrics = boxeval.report("eval", *inputs, OPTION, "--iou-type", iou_type)["metrics"]
    ranges = [[0, 1e10], *map(list, RANGES.values())]
    labels = ["all", *RANGES]
    arrays = run_reference(
        GROUND_TRUTH, make_predictions(), iouType=iou_type, areaRng=ranges, areaRngLbl=labels
    )[0].eval
    expected = {}
    for prefix, array in (("mAP", arrays["precision"]), ("AR", arrays["recall"])):
        for index, name in enumerate(RANGES, 1):
            values = array[..., index, -1]
            expected[f"{prefix}_{name}"] = values[values > -1].mean() if name != "empty" else None
    assert [(name, value) for name, value in metrics.items() if "_" in name] == list(expected.items())


def test_rules_and_baselines_use_the_names(boxeval, inputs, tmp_path):
    boxeval("eval", *inputs, "--area-ranges", "tiny=0:40^2,other=40^2:inf", "--json", "base.json")
    settings = json.loads((tmp_path / "base.json").read_text())["settings"]
    assert settings["area_ranges"] == [[0, None, "all"], [0, 1600, "tiny"], [1600, None, "other"]]
    check = ("check", *inputs, "--baseline", "base.json")
    assert "mAP_tiny" in boxeval(*check, "--max-drop", "mAP_tiny=0").stdout
    boxeval(*check, "--min", "segm.AR_other=0.999", status=1)
    renamed = ("--area-ranges", "small=0:40^2,other=40^2:inf")
    assert "--area-ranges is all=0:inf,small=" in boxeval.get_error(*check, "--max-drop", "0", *renamed)
    assert "area=  tiny" in boxeval("eval", *inputs, OPTION, "--coco-summary").stdout


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (",".join(f"r{i}=0:1" for i in range(8)), "at most 7 ranges"),
        ("a=0:1,A=1:2", "two ranges are named A"),
        ("a.b=0:1", "letters, digits or underscores"),
        ("a" * 24 + "=0:1", "1 to 23"),
        ("a=0:1,all=0:2", "reserved for the first range"),
        ("rare=0:1", "reserved for a class frequency"),
        ("all=0:1", "at least one range"),
        ("a=2:1", 'not "a=2:1"'),
        ("a=0:1,2:3", 'not "2:3"'),
        ("a=0:1,", 'not ""'),
    ],
)
def test_invalid_ranges(boxeval, value, message):
    assert message in boxeval.get_error("eval", "gt.json", "pred.json", "--area-ranges", value)


@pytest.mark.parametrize("ranges", ["50=0:1000", "small=0:9,s=9:99", "L=0:9,large=9:99"])
def test_a_name_cannot_shadow_another_metric(boxeval, example, ranges):
    assert "spelling of another metric" in boxeval.get_error("eval", *example, "--area-ranges", ranges)


def test_a_rule_finds_a_range_that_is_named_by_an_initial(boxeval, example):
    options = ("--area-ranges", "s=0:1000,l=1000:inf")
    value = boxeval.report("eval", *example, *options)["metrics"]["mAP_s"]
    boxeval("check", *example, *options, "--min", f"mAP_s={value - 0.001}")
    boxeval("check", *example, *options, "--min", f"mAP_s={value + 0.001}", status=1)
