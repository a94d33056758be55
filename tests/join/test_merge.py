"""--merge equals relabeling both files."""

import json

import pytest

from support.edge_cases import make_case
from support.nms import apply_nms, compute_box_iou, make_duplicates
from support.rectangle_masks import GROUND_TRUTH, make_predictions
from support.reference import assert_equals_pycocotools

MERGE = ("--merge", "thing=sign, car")


def relabel(ground_truth, results, old_id, new_id):
    def convert(records):
        return [
            record | {"category_id": new_id} if record["category_id"] == old_id else record
            for record in records
        ]

    categories = [category for category in ground_truth["categories"] if category["id"] != old_id]
    annotations = convert(ground_truth["annotations"])
    return ground_truth | {"categories": categories, "annotations": annotations}, convert(results)


def test_ties_and_crowds_equal_pycocotools(boxeval, pair):
    cases = (make_case(seed, classes=4, objects=10) for seed in range(14))
    cases = [case for case in cases if len(case[0]["categories"]) > 1]
    assert len(cases) > 5
    for ground_truth, results in cases:
        first, *_, last = sorted(category["id"] for category in ground_truth["categories"])
        options = ("--merge", f"both=id:{last},id:{first}", "--gt-layout=xywh", "--pred-layout=xywh")
        report = boxeval.report("eval", *pair(ground_truth, results), *options, "--class-map", "id")
        assert_equals_pycocotools(report["metrics"], *relabel(ground_truth, results, last, first))


def test_masks_after_detecting_the_class_mapping(boxeval, pair):
    results = make_predictions()
    from_zero = [record | {"category_id": record["category_id"] - 1} for record in results]
    inputs = pair(GROUND_TRUTH, from_zero)
    assert "--class-map index0" in boxeval.get_error("eval", *inputs, *MERGE)
    report = boxeval.report("eval", *inputs, *MERGE, "--class-map", "index0")
    assert [(row["id"], row["name"]) for row in report["classes"]] == [(None, "thing"), (2, "person")]
    merged = relabel(GROUND_TRUTH, results, 3, 1)
    assert_equals_pycocotools(report["metrics"], *merged)
    assert_equals_pycocotools(report["iou_types"]["segm"]["metrics"], *merged, iouType="segm")


def test_nms_and_classes_follow_the_merge(boxeval, pair):
    results = make_duplicates(GROUND_TRUTH["annotations"], 3)
    results = [record | {"category_id": 1 + i % 3} if i % 2 else record for i, record in enumerate(results)]
    options = (*MERGE, "--merge", "human=person", "--nms", 0.5, "--classes", "thing")
    report = boxeval.report("eval", *pair(GROUND_TRUTH, results), *options)
    assert report["settings"]["merge"] == ["thing=car,sign", "human=person"]
    ground_truth, merged = relabel(GROUND_TRUTH, results, 3, 1)
    kept = apply_nms(merged, 0.5, compute_box_iou)
    assert_equals_pycocotools(report["metrics"], ground_truth, kept, catIds=[1])


@pytest.mark.parametrize(
    ("labeled", "negative", "not_exhaustive", "fp_count"),
    [
        ([], [1, 3], [], 1),
        ([], [1], [], 0),  # the image may have a sign
        ([1], [3], [], 1),
        ([1, 3], [], [], 1),
        ([1], [], [], 0),
        ([1, 3], [], [3], 0),
    ],
)
def test_lvis_counts_a_false_positive_only_if_every_member_is_verified(
    boxeval, pair, labeled, negative, not_exhaustive, fp_count
):
    images = [
        {"id": 1, "neg_category_ids": negative, "not_exhaustive_category_ids": not_exhaustive},
        {"id": 2, "neg_category_ids": [2], "not_exhaustive_category_ids": []},
    ]
    annotations = [
        {"id": index + 1, "image_id": image, "category_id": category, "bbox": [10, 10, 20, 20], "area": 400}
        for index, (image, category) in enumerate([(2, 1), *((1, category) for category in labeled)])
    ]
    categories = [
        category | {"frequency": key} for category, key in zip(GROUND_TRUTH["categories"], "rfc", strict=True)
    ]
    results = [{"image_id": 1, "category_id": 1, "bbox": [100, 100, 20, 20], "score": 0.9}]
    inputs = pair({"images": images, "annotations": annotations, "categories": categories}, results)
    report = boxeval.report(
        "eval", *inputs, *MERGE, "--conf", 0.5, "--classes", "thing", "--protocol", "lvis"
    )
    assert report["classes"][0]["fp"] == fp_count
    assert (report["metrics"]["mAP_rare"], report["metrics"]["mAP_common"]) == (None, 0)


def test_a_baseline_records_it(boxeval, pair, tmp_path):
    categories = [{"id": 1, "name": "car, small"}, *GROUND_TRUTH["categories"][1:]]
    inputs = pair(GROUND_TRUTH | {"categories": categories}, make_predictions())
    boxeval("eval", *inputs, "--merge", "sign=SIGN,1", "--iou-type", "bbox", "--json", "base.json")
    report = json.loads((tmp_path / "base.json").read_text())
    assert (report["version"], report["settings"]["merge"]) == (2, ["sign=id:1,sign"])
    check = ("check", *inputs, "--baseline", "base.json", "--max-drop", 0)
    boxeval(*check, "--baseline-predictions", inputs[1])
    boxeval(*check, "--merge", "sign=3,1")
    message = boxeval.get_error(*check, "--merge", "sign=person,sign")
    assert "--merge is sign=person,sign but was sign=id:1,sign" in message


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--merge=a=car,bus"], 'no class with the name or id "bus"'),
        (["--merge=a=car", "--merge=b=sign,1"], 'the class "1" is already merged into "a"'),
        (["--merge=a=car", "--merge=a=sign"], "--merge a is given twice"),
        (["--merge=person=car,sign"], "a class has that name"),
        (["--merge=a=car", "--classes=car"], '"car" after --merge'),
        (["--merge=a=car", "--class-agnostic"], "omit it or --merge"),
        (["--merge=car,sign"], "as in vehicle=car,truck"),
        (["--merge==car"], "as in vehicle=car,truck"),
        (["--merge=a="], "as in vehicle=car,truck"),
    ],
)
def test_invalid_groups(boxeval, pair, options, message):
    assert message in boxeval.get_error("eval", *pair(GROUND_TRUTH, make_predictions()), *options)
