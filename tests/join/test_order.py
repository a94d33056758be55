"""The order that breaks ties, the options that restrict a run, and the fingerprint."""

import random

import pytest

from join.cases import (
    PERFECT_MAP,
    get_note_counts,
    make_dataset,
    make_ground_truth,
    make_perfect_predictions,
    make_prediction,
    map_field,
    simulate_detector,
)

BOX, UNMATCHED_BOX = [10, 10, 50, 50], [300, 300, 50, 50]
GROUND_TRUTH = make_dataset()
RESULTS = simulate_detector(GROUND_TRUTH, random.Random(1))


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        (2, 10),
        (-10, -9),
        (-1, 0),
        (10**18 - 1, 10**18),
        (10**30, 10**30 + 1),
        (2.5, 10.5),
        (2, 2.5),
        (2.5, 3),
        (-10.5, -2.5),
        (-0.5, 0),
        (1e-7, 0.5),
        (2.5, 10**30),
        (10.5, "1.5"),
        ("10.5", "2.5"),
        ("10", "2"),
        ("B", "a"),
        ("z", "é"),
        ("long prefix a", "long prefix b"),
        (10**30, "A"),
    ],
)
def test_tied_scores_follow_the_order_of_image_ids(run, earlier, later):
    """A true positive ranked before a false positive gives AP 1, and after it 0.5."""
    for tp_image, fp_image, expected in ((earlier, later, 1), (later, earlier, 0.5)):
        ground_truth = make_ground_truth([(tp_image, 1, BOX)], images=(later, earlier))
        assert run.get_map(
            ground_truth, [make_prediction(fp_image, 1, BOX), make_prediction(tp_image, 1, BOX)]
        ) == pytest.approx(expected)


def test_fractional_ids_keep_their_order_after_conversion(boxeval, write):
    ground_truth = write("gt.json", make_ground_truth([(2.5, 1, BOX)], images=(10.5, 2.5)))
    results = write("pred.json", [make_prediction(10.5, 1, BOX), make_prediction(2.5, 1, BOX)])
    boxeval("convert", ground_truth, "new_gt.json", "--to", "coco")
    boxeval("convert", results, "new_pred.json", "--to", "coco", "--ground-truth", ground_truth)
    assert boxeval.report("eval", "new_gt.json", "new_pred.json")["metrics"]["mAP"] == PERFECT_MAP


def test_fractional_class_ids_sort_by_value(run):
    ground_truth = make_ground_truth([(1, 2.5, BOX)], classes=(10.5, 2.5))
    results = [make_prediction(1, 10.5, UNMATCHED_BOX), make_prediction(1, 2.5, BOX)]
    assert [category["id"] for category in run.report(ground_truth, results)["classes"]] == ["2.5", "10.5"]
    assert run.get_map(ground_truth, results, "--class-agnostic") == PERFECT_MAP


def test_ties_in_an_image_follow_file_order_when_rows_are_not_contiguous(run):
    ground_truth = make_ground_truth([(1, 1, BOX)], images=(1, 2))
    tp, fp, other = (
        make_prediction(1, 1, BOX),
        make_prediction(1, 1, UNMATCHED_BOX),
        make_prediction(2, 1, BOX, 0.1),
    )
    assert run.get_map(ground_truth, [tp, other, fp]) == PERFECT_MAP
    assert run.get_map(ground_truth, [fp, other, tp]) == pytest.approx(0.5)


def test_without_classes_the_class_id_breaks_ties(run):
    ground_truth = make_ground_truth([(1, 2, BOX)], classes=(1, 2))
    report = run.report(
        ground_truth, [make_prediction(1, 2, UNMATCHED_BOX), make_prediction(1, 1, BOX)], "--class-agnostic"
    )
    assert report["metrics"]["mAP"] == PERFECT_MAP
    assert [(c["id"], c["name"]) for c in report["classes"]] == [(None, "object")]


@pytest.mark.parametrize("options", [(), ("--min-score", "0.2"), ("--class-agnostic",)])
def test_neither_record_order_nor_threads_change_a_report(run, options):
    rng = random.Random(4)
    ground_truth = make_dataset(images=range(1, 301))
    results = simulate_detector(ground_truth, rng, fp_per_image=110)
    ranked = sorted(results, key=lambda r: (-r["image_id"], -r["score"]))
    expected = run.report(ground_truth, ranked, "--threads", "1", *options)
    shuffled = {key: rng.sample(records, len(records)) for key, records in ground_truth.items()}
    for order in (ranked[::-1], rng.sample(results, len(results))):
        assert run.report(shuffled, order, "--threads", "3", *options) == expected


def test_two_name_variants_of_one_image_are_ranked_together(run):
    name_formats = ["img{}.jpg", "IMG{}.JPG"]
    results = [r | {"file_name": name_formats[n % 2].format(r["image_id"])} for n, r in enumerate(RESULTS)]
    results.sort(key=lambda r: (r["file_name"], -r["score"]))
    assert run.get_metrics(GROUND_TRUTH, results, "--class-map", "id") == run.get_metrics(
        GROUND_TRUTH, RESULTS
    )


def test_min_score_drops_lower_scores_before_anything_else(run):
    min_score = RESULTS[0]["score"]
    unknown_rows = [make_prediction(99, 1, BOX, 0.01), make_prediction(1, 99, BOX, 0.01)]
    report = run.report(GROUND_TRUTH, RESULTS + unknown_rows, "--min-score", min_score)
    assert report["metrics"] == run.get_metrics(GROUND_TRUTH, [r for r in RESULTS if r["score"] >= min_score])
    assert "score-floor" not in get_note_counts(report)


def make_subset(field, list_key, selected_ids):
    ground_truth = GROUND_TRUTH | {
        list_key: [record for record in GROUND_TRUTH[list_key] if record["id"] in selected_ids],
        "annotations": [a for a in GROUND_TRUTH["annotations"] if a[field] in selected_ids],
    }
    return ground_truth, [r for r in RESULTS if r[field] in selected_ids]


@pytest.mark.parametrize(
    ("option", "value", "subset"),
    [
        ("--classes", "3, class1", ("category_id", "categories", (1, 3))),
        ("--images", "2,img5.jpg,img7", ("image_id", "images", (2, 5, 7))),
    ],
)
def test_a_selection_restricts_both_inputs(run, write, option, value, subset):
    expected = run.report(*make_subset(*subset))
    for argument in (value, write("list.txt", value.replace(",", "\r\n") + "\n\n")):
        report = run.report(GROUND_TRUTH, RESULTS, option, argument)
        assert (report["metrics"], report["classes"]) == (expected["metrics"], expected["classes"])
        assert report["inputs"]["fingerprint"] == get_fingerprint(run, GROUND_TRUTH)


def test_a_number_is_a_class_name_before_it_is_an_id(run):
    ground_truth = GROUND_TRUTH | {
        "categories": map_field(
            GROUND_TRUTH["categories"], "name", {"class1": "2", "class2": "a, b", "class3": "c"}.get
        )
    }
    for value, expected_ids in (("2", [1]), ("3", [3]), ("id:2", [2]), ("a, b", [2])):
        assert [
            c["id"]
            for c in run.report(ground_truth, make_perfect_predictions(ground_truth), "--classes", value)[
                "classes"
            ]
        ] == expected_ids


@pytest.mark.parametrize("option", ["--classes", "--images"])
def test_an_unknown_selection_is_rejected(run, option):
    assert '"zebra"' in run.get_error(GROUND_TRUTH, RESULTS, option, "1,zebra")


def get_fingerprint(run, ground_truth):
    return run.report(ground_truth, [])["inputs"]["fingerprint"]


PINNED_DATASET = make_ground_truth(
    [(1, 1, BOX), (2, 2, [0.5, 1, 2, 3], {"iscrowd": 1, "area": 4})], images=(1, 2, "c"), classes=(1, 2)
)


def test_the_fingerprint_never_changes(run):
    """Saved baselines contain this value: a release that changes it would reject them all."""
    assert get_fingerprint(run, PINNED_DATASET) == "5a37d7c20111761d"


def test_the_fingerprint_depends_on_the_content(run):
    first, second = PINNED_DATASET["annotations"]
    edits = [{"bbox": [10, 10, 50, 51]}, {"bbox": [50, 50, 10, 10]}, {"image_id": 2}, {"category_id": 2}]
    edits += [{"iscrowd": 1}, {"ignore": 1}, {"area": 7}]
    variants = [PINNED_DATASET | {"annotations": [first | edit, second]} for edit in edits]
    variants += [
        PINNED_DATASET,
        PINNED_DATASET | {"images": PINNED_DATASET["images"][:2]},
        PINNED_DATASET | {"annotations": [first, first, second]},
    ]
    variants += [PINNED_DATASET | {"categories": map_field(PINNED_DATASET["categories"], "name", str.upper)}]
    assert len({get_fingerprint(run, ground_truth) for ground_truth in variants}) == len(variants)
