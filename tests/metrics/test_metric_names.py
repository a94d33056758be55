"""The spellings of a metric's name."""

import pytest

SPELLINGS = {
    "mAP": ["AP", "mAP50-95", "mAP@0.5:0.95", "mAP@[.5:.95]", "AP@[0.50:0.05:0.95]", "map_50_95", "bbox.AP"],
    "mAP50": ["AP50", "mAP@0.5", "ap@.50", "mAP@50", "map_50", "bbox.mAP@0.5", "person:mAP@0.5"],
    "mAP75": ["AP75", "mAP@0.75"],
    "mAP_small": ["APs", "AP_small", "mAP_s"],
    "mAP_medium": ["APm"],
    "AR": ["AR100", "AR@100", "mAR", "mar_100"],
    "AR10": ["AR@10"],
    "AR_large": ["ARl"],
}


def test_spellings_select_the_same_metric(boxeval, example):
    rules = [f"--min={spelling}=0" for spellings in SPELLINGS.values() for spelling in spellings]
    results = boxeval.report("check", *example, *rules)["results"]
    assert [row["metric"] for row in results] == [name for name in SPELLINGS for _ in SPELLINGS[name]]


def test_a_class_precedes_a_name_with_a_colon(boxeval, example):
    (result,) = boxeval.report("check", *example, "--min", "person:mAP@[.5:.95]=0")["results"]
    assert (result["class"], result["metric"]) == ("person", "mAP")


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("mAP@0.6", []),
        ("mAP@0.5:0.9", []),
        ("mAP@[.5:.15:.95]", []),
        ("mAP@0.5:0.95", ["--iou", "0.5,0.75"]),
        ("AR@0.5", ["--max-dets", "50"]),
        ("AR100", ["--max-dets", "300"]),
    ],
)
def test_a_name_never_selects_another_metric(boxeval, example, name, options):
    assert "there is no metric" in boxeval.get_error("check", *example, "--min", f"{name}=0", *options)
