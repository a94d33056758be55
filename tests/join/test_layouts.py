import random

import pytest

from join import cases
from join.cases import (
    PERFECT_MAP,
    Files,
    convert_boxes,
    get_note_counts,
    make_dataset,
    make_perfect_predictions,
    make_prediction,
    make_text_files,
    map_field,
)

GROUND_TRUTH = make_dataset()
RESULTS = cases.simulate_detector(GROUND_TRUTH, random.Random(1))
LAYOUTS = ["xywh", "xyxy", "cxcywh", "xywhn", "xyxyn", "cxcywhn"]
format_class_name = "class{}".format


def convert_ground_truth(layout):
    return GROUND_TRUTH | {"annotations": convert_boxes(GROUND_TRUTH["annotations"], layout)}


def remove_image_sizes(ground_truth):
    return ground_truth | {
        "images": [{"id": i["id"], "file_name": i["file_name"]} for i in ground_truth["images"]]
    }


@pytest.mark.parametrize("layout", LAYOUTS[1:])
def test_results_in_another_layout_are_rejected_with_the_matching_layout(run, layout):
    results = convert_boxes(RESULTS, layout)
    assert f"Pass --pred-layout {layout} " in run.get_error(GROUND_TRUTH, results)
    assert run.get_metrics(GROUND_TRUTH, results, "--pred-layout", layout) == pytest.approx(
        run.get_metrics(GROUND_TRUTH, RESULTS)
    )
    assert run.get_map(GROUND_TRUTH, results, "--pred-layout", "xywh") < 0.1


@pytest.mark.parametrize("layout", LAYOUTS[1:])
def test_ground_truth_in_another_layout_is_rejected_with_the_matching_layout(run, layout):
    ground_truth = convert_ground_truth(layout)
    assert f"Pass --gt-layout {layout} " in run.get_error(ground_truth, RESULTS)
    assert run.get_metrics(ground_truth, RESULTS, "--gt-layout", layout) == pytest.approx(
        run.get_metrics(GROUND_TRUTH, RESULTS)
    )


def test_xyxy_in_both_files_is_detected_by_the_image_size(run):
    ground_truth, results = (
        convert_ground_truth("xyxy"),
        convert_boxes(make_perfect_predictions(GROUND_TRUTH), "xyxy"),
    )
    assert "--gt-layout xyxy" in run.get_error(ground_truth, results)
    assert "--pred-layout xyxy" in run.get_error(ground_truth, results, "--gt-layout", "xyxy")
    assert run.get_map(ground_truth, results, "--gt-layout", "xyxy", "--pred-layout", "xyxy") == PERFECT_MAP


def test_normalized_boxes_in_both_files_are_scaled(run):
    report = run.report(convert_ground_truth("xywhn"), convert_boxes(RESULTS, "xywhn"))
    assert report["metrics"] == pytest.approx(run.get_metrics(GROUND_TRUTH, RESULTS))
    assert "normalised-boxes" in get_note_counts(report)


def test_a_normalized_area_is_scaled_too(run):
    ground_truth = cases.make_ground_truth([(1, 1, [0.25, 0.25, 0.5, 0.5], {"area": 0.25})])
    assert run.get_metrics(ground_truth, make_perfect_predictions(ground_truth))["mAP_large"] == PERFECT_MAP


def test_normalized_boxes_without_sizes_give_no_area_metrics(run):
    report = run.report(remove_image_sizes(convert_ground_truth("xywhn")), convert_boxes(RESULTS, "xywhn"))
    assert report["metrics"]["mAP"] == pytest.approx(run.get_map(GROUND_TRUTH, RESULTS))
    assert [report["metrics"][f"mAP_{size}"] for size in ("small", "medium", "large")] == [None] * 3
    assert "no-image-sizes" in get_note_counts(report)


@pytest.mark.parametrize("options", ["--protocol voc", "--protocol dota", "--area-ranges 20^2,64^2"])
def test_rules_in_pixels_need_sizes(run, options):
    inputs = remove_image_sizes(convert_ground_truth("xywhn")), convert_boxes(RESULTS, "xywhn")
    assert "--image-size WxH or --image-sizes" in run.get_error(*inputs, *options.split())
    metrics = run.get_metrics(*inputs, *options.split(), "--image-size", "640x480")
    assert metrics == pytest.approx(run.get_metrics(GROUND_TRUTH, RESULTS, *options.split()))


def test_without_sizes_the_protocol_table_has_no_voc_metrics(run):
    inputs = remove_image_sizes(convert_ground_truth("xywhn")), convert_boxes(RESULTS, "xywhn")
    rows = run.report(*inputs, "--protocol", "all")["protocols"]
    assert [row["name"] for row in rows if row["mAP50"] is None] == ["voc", "voc07"]


def test_normalized_boxes_against_pixels_need_sizes(run):
    labels = Files(make_text_files(GROUND_TRUTH["annotations"]))
    results = map_field(make_perfect_predictions(GROUND_TRUTH), "image_id", "img{}".format)
    assert "--image-size WxH or --image-sizes" in run.get_error(labels, results)
    assert run.get_map(labels, results, "--image-size", "640x480") == PERFECT_MAP
    assert (
        run.get_map(
            labels, {"images": GROUND_TRUTH["images"], "annotations": make_perfect_predictions(GROUND_TRUTH)}
        )
        == PERFECT_MAP
    )


def test_mostly_negative_sizes_are_rejected(run):
    results = map_field(RESULTS, "bbox", lambda b: [b[0], b[1], -b[2], -b[3]])
    assert "negative" in run.get_error(GROUND_TRUTH, results)
    assert run.get_map(GROUND_TRUTH, results, "--pred-layout", "xywh") == 0


@pytest.mark.parametrize("score_first", [False, True])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_named_text_layout_is_detected(run, layout, score_first):
    report = run.report(
        GROUND_TRUTH, Files(make_text_files(RESULTS, layout, format_class_name, score_first=score_first))
    )
    assert report["metrics"] == pytest.approx(run.get_metrics(GROUND_TRUTH, RESULTS))
    assert any(f"({layout})" in note["message"] for note in report["notes"])


@pytest.mark.parametrize(("gt_layout", "pred_layout"), [("xyxy", "xyxy"), ("xywh", "xyxy"), ("xywh", "xywh")])
def test_text_layout_is_detected_in_both_inputs(run, gt_layout, pred_layout):
    ground_truth = Files(make_text_files(GROUND_TRUTH["annotations"], gt_layout, format_class_name))
    assert run.get_map(
        ground_truth, Files(make_text_files(RESULTS, pred_layout, format_class_name))
    ) == pytest.approx(run.get_map(GROUND_TRUTH, RESULTS))


def test_an_ambiguous_text_layout_requires_the_option(run):
    ground_truth, results = (
        Files({"a.txt": "cat 100 100 150 150\n"}),
        Files({"a.txt": "cat 0.9 100 100 150 150\n"}),
    )
    assert "--gt-layout xywh or --gt-layout xyxy" in run.get_error(ground_truth, results)
    assert run.get_map(ground_truth, results, "--gt-layout", "xyxy") == PERFECT_MAP


def test_yolo_text_with_the_score_first_is_rejected(run):
    dump = Files(make_text_files(RESULTS, score_first=True))
    assert "Pass --score-column first " in run.get_error(GROUND_TRUTH, dump)
    assert run.get_metrics(GROUND_TRUTH, dump, "--score-column", "first") == pytest.approx(
        run.get_metrics(GROUND_TRUTH, RESULTS)
    )
    assert run.get_map(GROUND_TRUTH, dump, "--score-column", "last", "--class-map", "index0") < 0.1


def test_one_object_outside_its_image_only_gets_a_note(run):
    ground_truth = cases.make_ground_truth([(1, 1, [400, 300, 600, 450])])
    assert list(get_note_counts(run.report(ground_truth, make_perfect_predictions(ground_truth)))) == [
        "gt-layout-doubtful"
    ]


def generate_bad_models(ground_truth, rng):
    classes = [c["id"] for c in ground_truth["categories"]]
    images = [image["id"] for image in ground_truth["images"]] * 20
    yield [make_prediction(i, rng.choice(classes), cases.make_random_box(rng), rng.random()) for i in images]
    yield [make_prediction(i, classes[0], [300, 300, 400, 400], rng.random()) for i in images]
    yield [
        make_prediction(i, rng.choice(classes), [rng.uniform(0, 640) for _ in range(4)], rng.random())
        for i in images
    ]
    yield cases.simulate_detector(ground_truth, rng, noise=0.5)
    yield cases.simulate_detector(ground_truth, rng, confusion=1)
    yield map_field(make_perfect_predictions(ground_truth), "category_id", lambda c: classes[-1])
    yield map_field(
        make_perfect_predictions(ground_truth),
        "bbox",
        lambda b: [b[0] + 0.3 * b[2], b[1] + 0.3 * b[3], b[2], b[3]],
    )
    yield map_field(
        make_perfect_predictions(ground_truth), "bbox", lambda b: [b[0], b[1], 2 * b[2], 2 * b[3]]
    )


@pytest.mark.parametrize("seed", range(12))
def test_a_bad_model_gets_a_low_score_and_no_error(run, seed):
    rng = random.Random(seed)
    images, classes = range(1, rng.choice([2, 5, 30])), range(1, rng.choice([4, 6, 20]))
    ground_truth = make_dataset(images, classes, rng.choice([6, 10, 40]), seed)
    for results in generate_bad_models(ground_truth, rng):
        assert run.get_map(ground_truth, results) < 0.7


@pytest.mark.parametrize("layout", ["xyxy", "cxcywh"])
def test_a_weak_model_in_another_layout_is_still_rejected(run, layout):
    ground_truth = make_dataset(images=range(1, 40))
    results = cases.simulate_detector(ground_truth, random.Random(5), noise=0.2)
    assert f"Pass --pred-layout {layout} " in run.get_error(ground_truth, convert_boxes(results, layout))


def test_xyxy_in_both_inputs_is_rejected_without_image_sizes(run):
    ground_truth = make_dataset()
    ground_truth = remove_image_sizes(ground_truth)
    assert run.get_map(ground_truth, make_perfect_predictions(ground_truth)) == PERFECT_MAP
    ground_truth["annotations"] = convert_boxes(ground_truth["annotations"], "xyxy")
    assert "--gt-layout xyxy" in run.get_error(ground_truth, make_perfect_predictions(ground_truth))
    assert (
        run.get_map(
            ground_truth,
            make_perfect_predictions(ground_truth),
            "--gt-layout",
            "xyxy",
            "--pred-layout",
            "xyxy",
        )
        == PERFECT_MAP
    )


def test_centered_objects_are_not_mistaken_for_xyxy(run):
    ground_truth = cases.make_ground_truth(
        [(i, 1, [100 + i, 100 + i, 200 - 2 * i, 200 - 2 * i]) for i in range(30)], range(30)
    )
    assert run.get_map(ground_truth, make_perfect_predictions(ground_truth)) == PERFECT_MAP


def test_boxes_of_a_resized_image_are_noted(run):
    ground_truth = make_dataset()
    shrunk = map_field(make_perfect_predictions(ground_truth), "bbox", lambda box: [v / 3 for v in box])
    assert "no-overlap" in get_note_counts(run.report(ground_truth, shrunk))
    assert "no-overlap" not in get_note_counts(
        run.report(ground_truth, cases.simulate_detector(ground_truth, random.Random(0), noise=0.2))
    )
