"""Keypoint inputs that pycocotools scores wrongly or crashes on, against hand-computed values."""

import csv
import json
import math

import pytest

from support.tiny import make_ground_truth

KEYPOINTS = ("--iou-type", "keypoints")


def make_points(x=100, count=17, value=2, scale=1):
    return [number for i in range(count) for number in ((x + 5 * i) * scale, (100 + 7 * i) * scale, value)]


def make_object(x=100, count=17, image=1, category=1, **fields):
    """A field that is None is omitted."""
    record = {"image_id": image, "category_id": category, "bbox": [x, 100, 100, 200], "area": 10000}
    record |= {"keypoints": make_points(x, count), "num_keypoints": count} | fields
    return {key: value for key, value in record.items() if value is not None}


def make_result(x=100, count=17, image=1, category=1, score=0.9, **fields):
    record = {
        "image_id": image,
        "category_id": category,
        "keypoints": make_points(x, count, 0.5),
        "score": score,
    }
    return {key: value for key, value in (record | fields).items() if value is not None}


def replace_value(values, index, value):
    return [*values[:index], value, *values[index + 1 :]]


def get_note(report, code):
    return next((note for note in report["notes"] if note["code"] == code), None)


def get_warnings(report):
    """The codes, except the one about this file's high scores."""
    return {note["code"] for note in report["notes"] if note["severity"] == "warning"} - {"score-floor"}


@pytest.fixture
def evaluate(boxeval, pair):
    def run_eval(objects, results, *options, **dataset):
        return boxeval.report("eval", *pair(make_ground_truth(*objects, **dataset), results), *options)

    return run_eval


@pytest.fixture
def get_error(boxeval, pair):
    def run_eval(objects, results, *options, **dataset):
        return boxeval.get_error("eval", *pair(make_ground_truth(*objects, **dataset), results), *options)

    return run_eval


def test_a_box_after_a_result_without_one_counts_with_a_warning(evaluate):
    """The bounds of the keypoints, 80 x 112, have IoU 0.448 with the object's box."""
    objects = [make_object(), make_object(500)]
    results = [make_result(score=0.8), make_result(500, bbox=[500, 100, 100, 200])]
    report = evaluate(objects, results, "--iou-type", "bbox")
    assert report["metrics"]["mAP"] == pytest.approx(51 / 101)
    assert get_note(report, "mixed-keypoint-boxes")["count"] == 1
    for rows, iou_type in ((results, "keypoints"), (results[::-1], "bbox"), (results[:1], "bbox")):
        assert not get_note(evaluate(objects, rows, "--iou-type", iou_type), "mixed-keypoint-boxes")


def test_default_types_follow_the_boxes(evaluate):
    boxless = evaluate([make_object()], [make_result()])
    assert (boxless["settings"]["iou_types"], boxless["metrics"]["mAP"]) == (["keypoints"], pytest.approx(1))
    assert not get_warnings(boxless)
    boxed = make_result(bbox=[100, 100, 100, 200])
    assert evaluate([make_object()], [boxed])["settings"]["iou_types"] == ["bbox", "keypoints"]
    assert evaluate([make_object(bbox=None)], [boxed])["settings"]["iou_types"] == ["keypoints"]
    assert evaluate([make_object()], [make_result(bbox=[])])["settings"]["iou_types"] == ["keypoints"]
    placeholder = make_object(keypoints=[], num_keypoints=0)
    assert evaluate([placeholder], [boxed])["settings"]["iou_types"] == ["bbox"]


def test_one_exact_and_one_distant_keypoint_pass_at_one_half(evaluate):
    result = make_result(keypoints=[100, 100, 1, 900, 900, 1])
    metrics = evaluate([make_object(count=2)], [result], "--sigmas", "0.01,0.01")["metrics"]
    assert (metrics["AR50"], metrics["AR"]) == (1, pytest.approx(0.1))


@pytest.mark.parametrize("has_box", [False, True])
@pytest.mark.parametrize(
    ("keypoints", "expected"),
    [
        (replace_value(make_points(), 3, math.nan), "keypoint 2 has the value nan"),
        (replace_value(make_points(), 4, math.inf), "keypoint 2 has the value"),
        (replace_value(make_points(), 4, 1e16), "at most 1e+15"),
        (replace_value(make_points(), 2, None), "contains null"),
        ([1, 2, 3], "has 1 keypoint (3 values), but the objects have 17 (51 values)"),
        (make_points()[:50], "has 50 values, but the ground truth's 17 keypoints need 51"),
        ([[1, 2, 3]] * 17, "17 nested arrays; write one flat array of 51"),
        ("text", "write an array"),
        ([1] * (3 * 4097), "the limit is 4096"),
    ],
)
def test_invalid_result_keypoints_name_the_record(get_error, keypoints, expected, has_box):
    box = [100, 100, 100, 200] if has_box else None
    results = [make_result(bbox=box), make_result(score=0.8, bbox=box, keypoints=keypoints)]
    message = get_error([make_object()], results, *KEYPOINTS)
    assert "pred.json" in message
    assert "record 2" in message
    assert expected in message


def test_result_without_keypoints_is_an_error_or_skips_the_default_type(evaluate, get_error):
    box = [100, 100, 100, 200]
    results = [make_result(bbox=box), make_result(score=0.8, bbox=box, keypoints=None)]
    assert 'record 2: the prediction has no "keypoints"' in get_error([make_object()], results, *KEYPOINTS)
    assert "record 2" in get_note(evaluate([make_object()], results), "iou-type-skipped")["message"]


def test_unused_values_may_be_nan(evaluate):
    annotation = make_object(keypoints=[math.nan, math.nan, 0, *make_points()[3:]])
    report = evaluate([annotation], [make_result(keypoints=replace_value(make_points(), 2, math.nan))])
    assert report["metrics"]["AR"] == 1


@pytest.mark.parametrize("count", [2, 3, 17])
@pytest.mark.parametrize("box", [None, [100, 100, 100, 200]])
def test_results_may_have_pairs(evaluate, count, box):
    pairs = [value for i, value in enumerate(make_points(count=count)) if i % 3 != 2]
    sigmas = ",".join(["0.01"] * count)
    report = evaluate(
        [make_object(count=count)], [make_result(keypoints=pairs, bbox=box)], "--sigmas", sigmas
    )
    assert (report["iou_types"]["keypoints"] if box else report)["metrics"]["AR"] == 1


def test_pairs_may_follow_triples(evaluate):
    objects = [make_object(100.5 + image, image=image) for image in range(1, 5)]
    results = [make_result(100.5 + image, image=image) for image in range(1, 5)]
    results[2]["keypoints"] = [value + 0.25 for i, value in enumerate(results[2]["keypoints"]) if i % 3 != 2]
    assert evaluate(objects, results, images=4)["metrics"]["AR"] == 1


def test_objects_with_pairs_are_rejected(boxeval, pair):
    ground_truth = make_ground_truth(make_object(keypoints=[100, 100, 105, 107, 110, 114]))
    ground_truth["categories"][0]["keypoints"] = ["a", "b", "c"]
    files = pair(ground_truth, [make_result(count=3)])
    assert "has 6 values, but the skeleton needs 9" in boxeval.get_error(
        "eval", *files, "--sigmas", ".1,.1,.1"
    )


@pytest.mark.parametrize("area", [0, -5])
def test_area_must_be_positive(get_error, area):
    message = get_error([make_object(), make_object(300, area=area)], [make_result()])
    assert "record 2" in message
    assert "0.53*w*h" in message


def test_the_area_that_applies_is_stated(evaluate):
    # With a sigma of 0.1, a distance of 20 has the similarity exp(-5000 / area).
    def evaluate_area(area):
        return evaluate([make_object(count=1, area=area)], [make_result(120, 1)], "--sigmas", "0.1")

    mask, box, missing = map(evaluate_area, [8000, 20000, None])
    assert [report["metrics"]["AR"] for report in (mask, box, missing)] == pytest.approx([0.1, 0.6, 0.3])
    assert "w*h" not in get_note(mask, "oks-area")["message"]
    assert "w*h of its box" in get_note(box, "oks-area")["message"]
    assert (get_warnings(box), get_warnings(missing)) == (set(), {"oks-area-estimated"})


def test_num_keypoints_decides_and_a_contradiction_warns(evaluate):
    ignored = evaluate([make_object(), make_object(600, num_keypoints=0)], [make_result()])
    counted = evaluate([make_object(), make_object(600, keypoints=[0] * 51)], [make_result()])
    absent = evaluate(
        [make_object(num_keypoints=None), make_object(600, num_keypoints=None)], [make_result()]
    )
    assert [report["metrics"]["AR"] for report in (ignored, counted, absent)] == [1, 0.5, 0.5]
    assert get_warnings(ignored) == get_warnings(counted) == {"num-keypoints"}
    assert not get_warnings(absent)


@pytest.mark.parametrize("keypoints", [None, [], [0] * 51])
def test_an_unlabeled_object_absorbs_one_prediction(evaluate, keypoints):
    objects = [make_object(), make_object(600, keypoints=keypoints, num_keypoints=None, area=0)]
    results = [make_result(600), make_result(score=0.5)]
    assert evaluate(objects, results)["metrics"]["mAP"] == pytest.approx(1)
    assert evaluate(objects, [*results, make_result(610, score=0.8)])["metrics"]["mAP"] == pytest.approx(0.5)


def test_ground_truth_needs_keypoints(get_error):
    message = get_error([make_object(keypoints=None, num_keypoints=None)], [make_result()])
    assert "gt.json: no object has keypoints" in message


def test_an_object_needs_a_box_only_without_labeled_keypoints(evaluate, get_error):
    assert evaluate([make_object(bbox=None)], [make_result()])["metrics"]["AR"] == 1
    objects = [make_object(), make_object(bbox=None, keypoints=[0] * 51, num_keypoints=0)]
    assert 'record 2: there is no "bbox"' in get_error(objects, [make_result()])


def test_the_first_result_decides_the_areas(evaluate):
    # The false positive's box is small and its bounds, 80 by 112, are medium.
    objects = [make_object(area=5000)]
    true_positive, false_positive = make_result(score=0.5), make_result(600, bbox=[600, 100, 10, 10])
    boxes_first = evaluate(objects, [false_positive, true_positive], *KEYPOINTS)
    bounds_first = evaluate(objects, [true_positive, false_positive], *KEYPOINTS)
    assert [boxes_first["metrics"]["mAP_medium"], bounds_first["metrics"]["mAP_medium"]] == pytest.approx(
        [1, 0.5]
    )


def test_results_with_masks_and_no_boxes_have_the_area_of_the_mask(evaluate):
    # Two full columns of the image are a medium box, but only three of their pixels are set.
    mask = {"size": [1000, 1000], "counts": [0, 1, 998, 2, 998999]}
    results = [make_result(600, segmentation=mask), make_result(score=0.5, segmentation=mask)]
    metrics = evaluate([make_object(area=5000)], results, *KEYPOINTS)["metrics"]
    assert [metrics["mAP"], metrics["mAP_medium"]] == pytest.approx([0.5, 1])


def test_single_precision_coordinates_keep_their_values(boxeval, pair):
    # 103.25 is exact in single precision, and 103.1 is not.
    objects = [make_object(count=1, image=image) for image in (1, 2)]
    files = pair(
        make_ground_truth(*objects, images=2), [make_result(103.25, 1), make_result(103.1, 1, image=2)]
    )
    rows = csv.DictReader(boxeval("errors", *files, "--sigmas", "0.1", "--csv", "-").stdout.splitlines())
    actual = [float(row["iou"]) for row in rows if row["kind"] == "prediction"]
    assert actual == pytest.approx([math.exp(-(offset**2) / 800) for offset in (3.25, 3.1)], rel=1e-14)


def test_zeroed_points_warn_only_if_they_are_scored(evaluate):
    zeroed = [0] * 18 + make_points()[18:]
    scored = evaluate([make_object()], [make_result(keypoints=zeroed)])
    assert (scored["metrics"]["AR"], get_warnings(scored)) == (
        pytest.approx(0.3),
        {"zero-keypoints"},
    )  # 11 / 17
    assert not get_warnings(evaluate([make_object(keypoints=zeroed)], [make_result(keypoints=zeroed)]))


def test_normalized_coordinates_need_a_layout(evaluate, get_error):
    normalized = make_points(scale=0.001)
    results = [make_result(keypoints=normalized)]
    assert "pred.json: the keypoints all lie in 0..1" in get_error([make_object()], results)
    assert evaluate([make_object()], results, "--pred-layout", "xywhn")["metrics"]["AR"] == 1
    assert "gt.json: the keypoints all lie in 0..1" in get_error([make_object(keypoints=normalized)], results)


def test_the_detection_limit(evaluate):
    objects, results = [make_object(200 * i) for i in range(30)], [make_result(200 * i) for i in range(30)]
    default, limited, chosen = (
        evaluate(objects, results, *options) for options in ([], ["--max-dets", 20], ["--max-dets", 100])
    )
    assert [report["metrics"]["mAP"] for report in (default, limited, chosen)] == pytest.approx(
        [1, 67 / 101, 1]
    )
    assert get_note(default, "cap-lifted")
    assert get_note(limited, "cap-reached")["count"] == 10


def test_class_agnostic_and_annotation_id_zero(boxeval, pair):
    ground_truth = make_ground_truth(make_object(), make_object(400, category=2), names=("a", "b"))
    ground_truth["annotations"][0]["id"] = 0
    files = pair(ground_truth, [make_result(category=2), make_result(400)])
    assert boxeval.report("eval", *files, "--class-agnostic")["metrics"]["mAP"] == pytest.approx(1)


@pytest.mark.parametrize("keypoints", [None, [], [0] * 6])
@pytest.mark.parametrize("options", [[], ["--class-agnostic"]])
def test_a_class_without_keypoints_is_not_scored(evaluate, keypoints, options):
    objects = [make_object(), make_object(400, category=2, keypoints=keypoints, num_keypoints=None)]
    results = [make_result(bbox=[100, 100, 100, 200], score=0.5)]
    results += [make_result(category=2, keypoints=None, bbox=[x, 100, 100, 200]) for x in (400, 700)]
    report = evaluate(objects, results, *KEYPOINTS, *options, names=("person", "ball"))
    assert [report["metrics"][name] for name in ("mAP", "precision")] == pytest.approx([1, 1])


def test_different_skeletons_are_evaluated_by_class(evaluate, get_error):
    objects = [make_object(), make_object(400, 4, category=2)]
    results = [make_result(), make_result(400, 4, category=2)]
    assert "--classes" in get_error(objects, results, names=("person", "car"))
    report = evaluate(
        objects, results, "--classes", "car", "--sigmas", ".1,.1,.1,.1", names=("person", "car")
    )
    assert report["metrics"]["AR"] == 1


def test_keypoint_order_must_agree(boxeval, pair):
    ground_truth = make_ground_truth(make_object(count=2))
    ground_truth["categories"][0]["keypoints"] = ["head", "tail"]
    categories = [ground_truth["categories"][0] | {"keypoints": ["tail", "head"]}]
    files = pair(ground_truth, {"categories": categories, "annotations": [make_result(count=2)]})
    assert '"tail" is keypoint 1' in boxeval.get_error("eval", *files, "--sigmas", ".1,.1")


@pytest.mark.parametrize("count", [1, 2])
def test_bounds_of_few_keypoints_raise_no_box_warning(evaluate, count):
    points = make_points(130, count)
    objects = [make_object(image=image, keypoints=points) for image in range(1, 41)]
    results = [make_result(image=image, keypoints=points, score=image / 50) for image in range(1, 41)]
    report = evaluate(objects, results, "--sigmas", ",".join(["0.1"] * count), images=40)
    assert (report["metrics"]["AR"], get_warnings(report)) == (1, set())


def test_displaced_keypoints_warn(evaluate):
    objects = [make_object(image=image) for image in range(1, 41)]
    results = [make_result(700, image=image, score=image / 50) for image in range(1, 41)]
    assert get_warnings(evaluate(objects, results, images=40)) == {"no-overlap"}


@pytest.mark.parametrize("text", ["0.1\n0.2\n", "[0.1, 0.2]", "\ufeff0.1,\t0.2\r\n"])
def test_sigmas_from_a_file(evaluate, write, text):
    report = evaluate([make_object(count=2)], [make_result(count=2)], "--sigmas", write("sigmas.txt", text))
    assert report["settings"]["sigmas"] == [0.1, 0.2]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], "have 2 keypoints, and the default sigmas of OKS are for COCO's 17; pass --sigmas"),
        (["--sigmas", "0.1,0"], "sigma 2 is 0"),
        (["--sigmas", "0.1,-1"], "sigma 2 is -1"),
        (["--sigmas", "0.1,nan"], '"nan" is not a finite number'),
        (["--sigmas", "missing.txt"], "or a file of them"),
        (["--sigmas", "crowdpose"], "has 14 values, but the objects have 2 keypoints"),
        (["--sigmas", "1," * 4097], "more than 4096 sigmas"),
    ],
)
def test_unusable_sigmas(get_error, options, expected):
    assert expected in get_error([make_object(count=2)], [make_result(count=2)], *options)


def test_explicit_sigmas_request_the_type(get_error):
    results = [make_result(bbox=[100, 100, 100, 200])]
    assert "--sigmas has 1 value" in get_error([make_object()], results, "--sigmas", "0.1")


def test_doubtful_sigmas_warn(boxeval, pair, evaluate):
    large = evaluate([make_object(count=2)], [make_result(count=2)], "--sigmas", ".26,.79")
    assert get_warnings(large) == {"large-sigmas"}
    ground_truth = make_ground_truth(make_object())
    ground_truth["categories"][0]["keypoints"] = [f"joint{i}" for i in range(17)]
    assert get_warnings(boxeval.report("eval", *pair(ground_truth, [make_result()]))) == {"default-sigmas"}


def test_a_baseline_keeps_its_sigmas(boxeval, pair):
    files = pair(make_ground_truth(make_object(count=2)), [make_result(count=2)])
    boxeval("eval", *files, "--sigmas", "0.1,0.2", "--json", "baseline.json")
    check = ["check", *files, "--baseline", "baseline.json", "--max-drop", "0"]
    assert "--sigmas 0.1,0.2" in "".join(vars(boxeval(*check)).values())
    assert "--sigmas is 0.1,0.3 but was 0.1,0.2" in boxeval.get_error(*check, "--sigmas", "0.1,0.3")


def test_number_spellings_and_indentation_give_the_same_report(boxeval, write):
    objects = [make_object(image=image) for image in (1, 2, 3)]
    ground_truth = write("gt.json", make_ground_truth(*objects, images=3))
    results = [make_result(103.25, image=image, score=image / 4) for image in (1, 2, 3)]
    text = json.dumps(results)
    variants = [
        text,
        json.dumps(results, indent=2),
        text.replace(", ", " ,"),
        text.replace("103.25", "1.0325e2"),
    ]
    variants.append(text.replace("103.25", '"103.25"'))
    reports = [boxeval.report("eval", ground_truth, write("pred.json", variant)) for variant in variants]
    assert 0 < reports[0]["metrics"]["mAP"] < 1
    assert all(report == reports[0] for report in reports)


@pytest.mark.parametrize(
    ("areas", "side", "is_error"),
    [([1], 8, True), ([1.1], 8, False), ([1], 7.9, False), ([0.1, 50], 8, False), ([0.1, 0.1, 50], 8, True)],
)
def test_a_normalized_area_beside_a_pixel_box_is_an_error(evaluate, get_error, areas, side, is_error):
    objects = [make_object(area=area, bbox=[100, 100, side, side]) for area in areas]
    if is_error:
        assert "at most 1 beside a box in pixels" in get_error(objects, [make_result()])
    else:
        assert evaluate(objects, [make_result()])["metrics"]["mAP"] > 0


@pytest.mark.parametrize(
    ("points", "is_error"),
    [("50 50 1 60 60 1", True), ("50 50 1 0 0 0", True), ("50 50 1 .6 .6 1", False), ("2 2 1 2 2 1", False)],
)
def test_pixel_keypoints_in_a_yolo_dump_are_an_error(boxeval, write, points, is_error):
    write("data.yaml", "val: images\nnames: [person]\nkpt_shape: [2, 3]\n")
    write("labels/a.txt", "0 .5 .5 .4 .4 .5 .5 2 .6 .6 2\n")
    write("dump/a.txt", f"0 .5 .5 .4 .4 {points} .9\n")
    arguments = ["eval", "data.yaml", "dump", "--image-size", "100x100"]
    assert ("look like pixels" in boxeval(*arguments, *KEYPOINTS, status=2 * is_error).stderr) == is_error
    assert ("iou-type-skipped" in boxeval(*arguments).stderr) == is_error


@pytest.mark.parametrize("options", [[], ["--sigmas", "coco"]])
@pytest.mark.parametrize("template", ["{}_{}", "{} {}", "{}{}"])
def test_coco_names_in_another_order_get_their_own_sigmas(boxeval, pair, options, template):
    parts = ["Wrist", "Eye", "Ear", "Shoulder", "Elbow", "Hip", "Knee", "Ankle"]
    labels = [0] * 3 + [110, 110, 2] + [0] * 45
    ground_truth = make_ground_truth(make_object(keypoints=labels, num_keypoints=1))
    names = ["nose"] + [template.format(side, part) for part in parts for side in ("Left", "Right")]
    ground_truth["categories"][0]["keypoints"] = names
    paths = pair(ground_truth, [make_result(keypoints=[120, 110, 1] * 17)])
    # The wrist's sigma, 0.062, gives exp(-100 / (8 * 0.062^2 * 10000)) = 0.722, and the eye's 0.135.
    report = boxeval.report("eval", *paths, *options)
    assert report["metrics"]["mAP"] == pytest.approx(0.5) and not get_warnings(report)


@pytest.fixture
def write_two_skeletons(pair):
    """The classes "person" and "dog" have an object each, and "car" has none."""

    def write_files(person_names, dog_names):
        objects = [make_object(), make_object(400, category=2)]
        ground_truth = make_ground_truth(*objects, names=("person", "dog", "car"))
        for category, prefix in zip(
            ground_truth["categories"], (person_names, dog_names, "wheel"), strict=True
        ):
            category["keypoints"] = [f"{prefix}{i}" for i in range(17)]
        return pair(ground_truth, [make_result(), make_result(400, category=2)])

    return write_files


@pytest.mark.parametrize("option", ["--merge=being=person,dog", "--class-agnostic"])
def test_only_classes_of_one_skeleton_merge(boxeval, write_two_skeletons, option):
    message = boxeval.get_error("eval", *write_two_skeletons("joint", "paw"), option)
    assert "merges classes whose keypoints have different names" in message
    assert boxeval.report("eval", *write_two_skeletons("joint", "Joint"), option)["metrics"]["AR"] == 1


def test_the_skeleton_is_that_of_the_evaluated_classes(boxeval, write_two_skeletons):
    files = write_two_skeletons("joint", "paw")
    assert '"person" and "dog" have different names' in boxeval("eval", *files).stderr
    output = boxeval("errors", *files, "--classes", "dog").stdout
    assert "paw16" in output and "joint16" not in output


def test_yolo_classes_of_different_skeletons_do_not_merge(boxeval, write):
    names = "names: [a, b, c]\nkpt_names: {2: [head, tail], 0: [head, tail], 1: [tip, base]}"
    write("data.yaml", f"val: labels\nkpt_shape: [2, 2]\n{names}\n")
    rows = [f"{i} .5 .{2 + 3 * i} .2 .2 .4 .{2 + 3 * i} .6 .{2 + 3 * i}" for i in range(3)]
    write("labels/a.txt", "\n".join(rows))
    write("run/labels/a.txt", "\n".join(f"{row} .9" for row in rows))
    arguments = ["eval", "data.yaml", "run", "--image-size", "100x100", *KEYPOINTS, "--merge"]
    assert "different names" in boxeval.get_error(*arguments, "x=a,b")
    assert boxeval.report(*arguments, "x=a,c")["metrics"]["AR"] == 1
