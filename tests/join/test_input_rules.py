"""Inputs on which pycocotools gives a wrong number or crashes, and the three outcomes of docs/inputs.md."""

import gzip
import json
import math

import pytest

from join.cases import (
    PERFECT_MAP,
    get_note_counts,
    make_dataset,
    make_ground_truth,
    make_perfect_predictions,
    make_prediction,
    map_field,
)

A, B, UNMATCHED_BOX = [10, 10, 50, 50], [200, 200, 50, 50], [400, 20, 50, 50]
GROUND_TRUTH = make_dataset()
RESULTS = make_perfect_predictions(GROUND_TRUTH)
ONE_OBJECT = make_ground_truth([(1, 1, A)])
TWO_OBJECTS = make_ground_truth([(1, 1, A), (1, 1, B)])
HALF_RECALL_AP = pytest.approx(51 / 101)  # precision 1 at the recall points 0 to 0.5


def map_objects(ground_truth, change):
    return ground_truth | {"annotations": [change(a) for a in ground_truth["annotations"]]}


def omit_fields(record, *fields):
    return {key: value for key, value in record.items() if key not in fields}


def make_crowded_dataset():
    boxes = [[30 * (n % 20), 30 * (n // 20), 20, 20] for n in range(300)]
    return make_ground_truth([(1, 1, box) for box in boxes])


EQUIVALENT_INPUTS = {
    "byte-order mark": (
        b"\xef\xbb\xbf" + json.dumps(GROUND_TRUTH).encode(),
        b"\xef\xbb\xbf" + json.dumps(RESULTS).encode(),
    ),
    "CRLF and tabs": (
        json.dumps(GROUND_TRUTH, indent="\t").replace("\n", "\r\n\r\n"),
        json.dumps(RESULTS, indent="\t"),
    ),
    "key order": (json.dumps(GROUND_TRUTH, sort_keys=True), json.dumps(RESULTS, sort_keys=True)),
    "unknown keys": (GROUND_TRUTH | {"extra": [{}]}, [r | {"area": 1, "extra": math.nan} for r in RESULTS]),
    "gzip": (gzip.compress(json.dumps(GROUND_TRUTH).encode()), gzip.compress(json.dumps(RESULTS).encode())),
    "JSON Lines": (GROUND_TRUTH, "\n".join(map(json.dumps, RESULTS))),
    "ids as 1.0": (GROUND_TRUTH, map_field(map_field(RESULTS, "image_id", float), "category_id", float)),
    "quoted class ids": (GROUND_TRUTH, map_field(RESULTS, "category_id", str)),
    "quoted image ids": (GROUND_TRUTH, map_field(RESULTS, "image_id", str)),
    "quoted scores": (GROUND_TRUTH, map_field(RESULTS, "score", str)),
    "quoted iscrowd": (map_objects(GROUND_TRUTH, lambda a: a | {"iscrowd": "0"}), RESULTS),
    "no annotation ids": (map_objects(GROUND_TRUTH, lambda a: omit_fields(a, "id")), RESULTS),
    "text annotation ids": (map_objects(GROUND_TRUTH, lambda a: a | {"id": f"a{a['id']}"}), RESULTS),
    "null fields": (
        map_objects(GROUND_TRUTH, lambda a: a | {"area": None, "iscrowd": None}) | {"info": None},
        RESULTS,
    ),
    "stated areas": (
        map_objects(GROUND_TRUTH, lambda a: a | {"area": a["bbox"][2] * a["bbox"][3], "iscrowd": 0}),
        RESULTS,
    ),
    "wrapped results": (GROUND_TRUTH, {"annotations": RESULTS}),
    "Windows paths": (
        GROUND_TRUTH,
        [r | {"image_id": 0, "file_name": f"C:\\val\\IMG{r['image_id']}.JPG"} for r in RESULTS],
    ),
    "a dataset with its own ids": (
        GROUND_TRUTH,
        {
            "images": map_field(GROUND_TRUTH["images"], "id", lambda i: 13 - i),
            "categories": map_field(GROUND_TRUTH["categories"], "id", lambda c: 4 - c),
            "annotations": map_field(
                map_field(RESULTS, "image_id", lambda i: 13 - i), "category_id", lambda c: 4 - c
            ),
        },
    ),
}


@pytest.mark.parametrize("form", EQUIVALENT_INPUTS)
def test_forms_give_the_clean_result(run, form):
    clean, report = run.report(GROUND_TRUTH, RESULTS), run.report(*EQUIVALENT_INPUTS[form])
    assert clean["metrics"]["mAP"] == PERFECT_MAP
    assert get_note_counts(clean) == {}
    assert (report["metrics"], report["classes"]) == (clean["metrics"], clean["classes"])
    assert report["inputs"]["fingerprint"] == clean["inputs"]["fingerprint"]


@pytest.mark.parametrize("ids", [(0, 1), (1, "b"), (2**63, 2**63 + 1, 5), (10**30, 10**30 + 1), (-2, -1)])
def test_image_ids_of_any_type_stay_distinct(run, ids):
    ground_truth = make_dataset(images=ids)
    report = run.report(ground_truth, make_perfect_predictions(ground_truth))
    assert (report["inputs"]["images"], report["metrics"]["mAP"]) == (len(ids), PERFECT_MAP)


NOTE_CASES = {
    "annotation-id-zero": (
        map_objects(TWO_OBJECTS, lambda a: a | {"id": a["id"] - 1}),
        make_perfect_predictions(TWO_OBJECTS),
        PERFECT_MAP,
    ),
    "annotation-ids-repeated": (
        map_objects(TWO_OBJECTS, lambda a: a | {"id": 7}),
        make_perfect_predictions(TWO_OBJECTS),
        PERFECT_MAP,
    ),
    "ignored-objects": (
        make_ground_truth([(1, 1, A), (1, 1, B, {"ignore": 1})]),
        make_perfect_predictions(ONE_OBJECT),
        PERFECT_MAP,
    ),
    "no-predictions": (ONE_OBJECT, [], 0),
    "few-images-predicted": (
        make_ground_truth([(1, 1, A), (2, 1, B)], images=(1, 2)),
        make_perfect_predictions(ONE_OBJECT),
        HALF_RECALL_AP,
    ),
    "zero-size-objects": (
        make_ground_truth([(1, 1, A), (1, 1, [5, 5, 0, 9])]),
        make_perfect_predictions(ONE_OBJECT),
        HALF_RECALL_AP,
    ),
    "objects-on-unlisted-images": (
        make_ground_truth([(1, 1, A), (9, 1, B)]),
        make_perfect_predictions(ONE_OBJECT),
        PERFECT_MAP,
    ),
    "objects-of-unlisted-classes": (
        make_ground_truth([(1, 1, A), (1, 9, B)]),
        make_perfect_predictions(ONE_OBJECT),
        PERFECT_MAP,
    ),
    "score-floor": (GROUND_TRUTH, map_field(RESULTS, "score", lambda s: 0.25 + s / 2), PERFECT_MAP),
    "tied-scores": (GROUND_TRUTH, map_field(RESULTS, "score", lambda s: 0.5), PERFECT_MAP),
}


@pytest.mark.parametrize("code", NOTE_CASES)
def test_recoverable_anomalies_get_a_note(run, code):
    ground_truth, results, expected = NOTE_CASES[code]
    report = run.report(ground_truth, results)
    assert list(get_note_counts(report)) == [code]
    assert report["metrics"]["mAP"] == expected


@pytest.mark.parametrize(
    ("box", "code"),
    [
        ([300, 300, -20, 20], "negative-size-predictions"),
        ([300, 300, -20, -20], "negative-size-predictions"),
        ([60, 60, -50, -50], "negative-size-predictions"),
        ([300, 300, 0, 0], "zero-size-predictions"),
        ([0, 0, 2e5, 2e5], None),
    ],
)
def test_impossible_predictions_are_false_positives(run, box, code):
    report = run.report(ONE_OBJECT, [make_prediction(1, 1, box, 0.9), make_prediction(1, 1, A, 0.8)])
    assert report["metrics"]["mAP"] == pytest.approx(0.5)
    assert get_note_counts(report) == ({code: 1} if code else {})


@pytest.mark.parametrize(
    ("area", "code"),
    [(0, "unusable-areas"), (-5, "unusable-areas"), (2e10, "unusable-areas"), (math.nan, "area-nan")],
)
def test_an_unusable_area_becomes_width_times_height(run, area, code):
    report = run.report(make_ground_truth([(1, 1, A, {"area": area})]), make_perfect_predictions(ONE_OBJECT))
    assert [report["metrics"][f"mAP_{size}"] for size in ("small", "medium", "large")] == [
        None,
        PERFECT_MAP,
        None,
    ]
    assert get_note_counts(report) == {code: 1}


def test_a_declared_area_decides_the_area_range(run):
    assert (
        run.get_metrics(make_ground_truth([(1, 1, A, {"area": 100})]), make_perfect_predictions(ONE_OBJECT))[
            "mAP_small"
        ]
        == PERFECT_MAP
    )


def test_a_crowded_image_disables_max_dets(run):
    ground_truth = make_crowded_dataset()
    report = run.report(ground_truth, make_perfect_predictions(ground_truth))
    assert report["metrics"]["mAP"] == PERFECT_MAP
    assert any("--max-dets 100" in note["message"] for note in report["notes"])
    assert run.get_map(
        ground_truth, make_perfect_predictions(ground_truth), "--max-dets", "100"
    ) == pytest.approx(34 / 101)


@pytest.mark.parametrize("max_dets", ["1,10,300", "100,300,1000", "1,10,100,300", "300"])
def test_the_last_max_dets_applies_to_every_metric(run, max_dets):
    ground_truth = make_crowded_dataset()
    metrics = run.get_metrics(ground_truth, make_perfect_predictions(ground_truth), "--max-dets", max_dets)
    assert [metrics[name] for name in ("mAP", "mAP50", "mAP_small", "AR")] == [PERFECT_MAP] * 4


def test_thresholds_are_read_as_decimals(run):
    thresholds = ",".join(f"0.{n}" for n in range(50, 100, 5))
    assert run.get_metrics(GROUND_TRUTH, RESULTS, "--iou", thresholds)["mAP75"] == PERFECT_MAP


def test_a_class_without_objects_is_listed_and_excluded_from_the_mean(run):
    report = run.report(
        make_ground_truth([(1, 1, A)], classes=(1, 2)),
        [*make_perfect_predictions(ONE_OBJECT), make_prediction(1, 2, UNMATCHED_BOX)],
    )
    assert report["metrics"]["mAP"] == PERFECT_MAP
    assert [(c["id"], c["predictions"], c["mAP"]) for c in report["classes"]] == [
        (1, 1, PERFECT_MAP),
        (2, 1, None),
    ]


def make_results_with_override(**fields):
    return [make_prediction(1, 1, B), make_prediction(1, 1, A) | fields]


ERROR_CASES = {
    "a box of NaNs": (
        TWO_OBJECTS,
        make_results_with_override(bbox=[math.nan] * 4),
        ["results.json", "record 2"],
    ),
    "a NaN position": (TWO_OBJECTS, make_results_with_override(bbox=[math.nan, 10, 50, 50]), ["record 2"]),
    "a NaN object": (make_ground_truth([(1, 1, [math.nan] * 4)]), [], ["truth.json", "NaN"]),
    "an infinite box": (TWO_OBJECTS, make_results_with_override(bbox=[0, 0, math.inf, 5]), ["record 2"]),
    "a NaN score": (TWO_OBJECTS, make_results_with_override(score=math.nan), ["record 2", "score"]),
    "an infinite score": (TWO_OBJECTS, make_results_with_override(score=math.inf), ["record 2", "score"]),
    "a null score": (TWO_OBJECTS, make_results_with_override(score=None), ["record 2", "score"]),
    "a word for a score": (TWO_OBJECTS, make_results_with_override(score="high"), ["record 2", "score"]),
    "no score": (TWO_OBJECTS, [omit_fields(make_prediction(1, 1, A), "score")], ["record 1", "score"]),
    "three numbers": (TWO_OBJECTS, make_results_with_override(bbox=[1, 2, 3]), ["record 2", "bbox"]),
    "five numbers": (TWO_OBJECTS, make_results_with_override(bbox=[1, 2, 3, 4, 5]), ["record 2", "bbox"]),
    "a cut-off file": (
        TWO_OBJECTS,
        json.dumps(make_perfect_predictions(TWO_OBJECTS))[:-20],
        ["results.json:1:"],
    ),
    "a negative object": (
        make_ground_truth([(1, 1, A), (1, 1, [9, 9, -4, 4])]),
        [],
        ["truth.json", "record 2", "negative"],
    ),
    "no annotations": (make_ground_truth([]), make_perfect_predictions(ONE_OBJECT), ["no objects"]),
    "an empty class list": (ONE_OBJECT | {"categories": []}, [], ["truth.json"]),
    "no images": (omit_fields(ONE_OBJECT, "images"), [], ['"images"']),
    "no categories": (omit_fields(ONE_OBJECT, "categories"), [], ['"categories"']),
    "an unlisted image": (
        TWO_OBJECTS,
        make_results_with_override(image_id=77),
        ["record 2", "(77)", "--ignore-unknown"],
    ),
    "an unlisted class": (
        TWO_OBJECTS,
        make_results_with_override(category_id=77),
        ["record 2", "(77)", "--ignore-unknown"],
    ),
    "swapped arguments": (RESULTS, GROUND_TRUTH, ["swapped"]),
    "a name past the limit": (TWO_OBJECTS, make_results_with_override(image_id="x" * 5000), ["limit"]),
}


@pytest.mark.parametrize("case", ERROR_CASES)
def test_input_errors_are_rejected_with_their_location(run, case):
    ground_truth, results, expected = ERROR_CASES[case]
    message = run.get_error(ground_truth, results)
    assert [part for part in expected if part not in message] == [], message


def test_the_options_may_leave_no_prediction(run):
    ground_truth = make_dataset()
    (note,) = run.report(ground_truth, make_perfect_predictions(ground_truth), "--min-score", "0.999")[
        "notes"
    ]
    assert note["code"] == "no-predictions" and "options" in note["message"]
