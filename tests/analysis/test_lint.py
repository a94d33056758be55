"""boxeval lint."""

import random

import pytest

from support.tiny import make_box, make_ground_truth

VALID_OBJECTS = [
    make_box(0, 0, 32, 32),
    make_box(100, 0, 33, 33),
    make_box(200, 0, 96, 96),
    make_box(300, 0, 97, 97, image=2),
    make_box(500, iscrowd=1),
]
VALID_PREDICTIONS = [make_box(1, 0, 32, 32, score=0.9), make_box(301, 0, 97, 97, image=2, score=0.05)]


@pytest.fixture
def lint(boxeval, write):
    """lint(dataset, results, status=...) returns the findings by code."""

    def get_findings(dataset, results=None, *options, status):
        files = [write("gt.json", dataset)] + ([] if results is None else [write("pred.json", results)])
        return {
            entry["code"]: entry
            for entry in boxeval.report("lint", *files, *options, status=status)["findings"]
        }

    return get_findings


def test_clean_data_has_no_findings(lint, boxeval, example):
    assert lint(make_ground_truth(*VALID_OBJECTS, images=3), status=0) == {}
    assert lint(make_ground_truth(*VALID_OBJECTS, images=3), VALID_PREDICTIONS, "--strict", status=0) == {}
    assert boxeval("lint", *example).stdout.endswith("0 errors, 0 warnings\n")


def test_counts_by_class_and_size(boxeval, pair):
    files = pair(make_ground_truth(*VALID_OBJECTS, images=3), VALID_PREDICTIONS)
    report = boxeval.report("lint", *files)
    assert report["inputs"] == {"images": 3, "background_images": 1, "objects": 5, "predictions": 2}
    assert boxeval("lint", *files, "--csv", "-").stdout == (
        "id,name,images,objects,small,medium,large,crowds,predictions\n,all,3,4,1,2,1,1,2\n1,thing,2,4,1,2,1,1,2\n"
    )


@pytest.mark.parametrize(
    ("record", "code", "severity"),
    [
        (make_box(0, 0, 32, 32), "duplicate-objects", "error"),
        (make_box(0, 0, 32, 31), "near-duplicate-objects", "warning"),
        (make_box(0, 0, 32, 32, category=2), "conflicting-labels", "warning"),
        (make_box(700, 0, 0, 5), "zero-size-objects", "error"),
        (make_box(700, 0, -5, 5), "negative-size", "error"),
        (make_box(0, 900, 10, 111), "objects-outside-image", "error"),
        (make_box(-11, 500, 50, 50), "objects-outside-image", "error"),
        (make_box(700, image=9), "objects-on-unlisted-images", "error"),
        (make_box(700, category=9), "objects-of-unlisted-classes", "error"),
        (make_box(float("nan")), "bad-box", "error"),
    ],
)
def test_a_bad_object_is_reported_with_its_location(lint, record, code, severity):
    dataset = make_ground_truth(*VALID_OBJECTS, make_box(800, category=2), record, names=["a", "b"], images=2)
    findings = lint(dataset, status=int(severity == "error"))
    assert list(findings) == [code]
    assert (findings[code]["severity"], findings[code]["count"]) == (severity, 1)
    assert "gt.json" in findings[code]["examples"][0]
    assert " 7" in findings[code]["examples"][0]


def test_rounding_at_the_border_is_not_reported(lint):
    assert lint(make_ground_truth(make_box(-0.5, 0, 1010, 1000)), status=0) == {}


@pytest.mark.parametrize(
    ("record", "code", "status"),
    [
        (VALID_PREDICTIONS[0], "duplicate-predictions", 0),
        (make_box(0, 0, 0, 5, score=0.5), "zero-size-predictions", 0),
        (make_box(0, 0, -1, 5, score=0.5), "negative-size-predictions", 0),
        (make_box(1000, score=0.5), "predictions-outside-image", 0),
        (make_box(0, image=9, score=0.5), "unknown-images", 1),
        (make_box(0, category=9, score=0.5), "unknown-classes", 1),
        (make_box(0), "bad-score", 1),
    ],
)
def test_a_bad_prediction_is_found(lint, record, code, status):
    findings = lint(make_ground_truth(*VALID_OBJECTS, images=2), [*VALID_PREDICTIONS, record], status=status)
    assert findings[code]["count"] == 1
    assert "pred.json" in findings[code]["examples"][0]


def test_lists_of_images_and_classes(lint):
    objects = [make_box(20 * (i % 40), 20 * (i // 40)) for i in range(200)]
    dataset = make_ground_truth(
        *objects, make_box(0, 500, category=2), names=["common", "rare", "unused", "unused"], images=3
    )
    dataset["images"] = [
        image | {"file_name": "same.jpg"} for image in dataset["images"] + dataset["images"][:1]
    ]
    dataset["annotations"][5]["id"] = 2
    findings = lint(dataset, status=1)
    assert {code: entry["count"] for code, entry in findings.items()} == {
        "repeated-file-names": 2,
        "image-ids-repeated": 1,
        "annotation-ids-repeated": 1,
        "rare-classes": 1,
        "unused-classes": 2,
        "repeated-class-names": 1,
    }
    assert "record 6 after 2" in findings["annotation-ids-repeated"]["message"]
    assert [entry["severity"] for entry in findings.values()] == ["error"] * 3 + ["warning"] * 3


def test_predictions_that_copy_the_labels(lint):
    objects = [make_box(50 * i, 0, 20, 20) for i in range(12)]
    copies = [entry | {"score": 0.9} for entry in objects]
    near = [make_box(50 * i + 1, 0, 20, 20, score=0.8) for i in range(12)]
    assert (
        lint(make_ground_truth(*objects), copies[:6] + near[6:], status=1)["predictions-copy-labels"]["count"]
        == 6
    )
    assert "predictions-copy-labels" not in lint(make_ground_truth(*objects), copies[:5] + near[5:], status=0)


def test_strict_and_allow(lint):
    dataset = make_ground_truth(make_box(0), make_box(0), names=["used", "unused"])
    assert (
        lint(dataset, None, "--allow", "duplicate-objects", status=0)["duplicate-objects"]["severity"]
        == "note"
    )
    lint(dataset, None, "--allow", "duplicate-objects", "--strict", status=1)


def test_every_malformed_row_is_reported_at_once(boxeval, write):
    write("labels/a.txt", "0 .5 .5 .2 .2\n0 .5 .5 .2\n0 .5 .5 .2 .2\n")
    write("labels/b.txt", "0 .5 .5 .2 x\n0 .95 .5 .2 .2\n")
    text = boxeval("lint", "labels", status=1).stdout
    for expected in ("malformed-row (2)", "a.txt:2", "b.txt:1", 'first for "a"', "objects-outside-image (1)"):
        assert expected in text


def test_unreadable_predictions_do_not_hide_ground_truth_errors(lint):
    assert list(lint(make_ground_truth(make_box(0), make_box(0)), '[{"image_id": 1', status=1)) == [
        "unusable-input",
        "duplicate-objects",
    ]
    assert list(lint('{"images": [', status=1)) == ["unusable-input"]


def test_a_missing_file_is_a_usage_error(boxeval):
    assert "cannot read" in boxeval.get_error("lint", "missing.json")


@pytest.mark.parametrize("seed", range(5))
def test_duplicate_count_excludes_the_first_occurrence(lint, seed):
    rng = random.Random(seed)
    positions = [(20 * rng.randrange(30), 20 * rng.randrange(10)) for _ in range(400)]
    findings = lint(make_ground_truth(*(make_box(*position) for position in positions)), status=1)
    assert findings["duplicate-objects"]["count"] == len(positions) - len(set(positions))


@pytest.mark.parametrize("size", [(), ("--image-size", "640x480")])
def test_a_normalized_box_is_shown_as_it_was_written(boxeval, write, size):
    labels = write("labels/a.txt", "0 0.5 0.5 0.1 0.1\n0 0.95 0.5 0.3 0.2\n").parent
    assert "0.3 by 0.2 around (0.95, 0.5)" in boxeval("lint", labels, *size, status=1).stdout


def test_no_record_number_is_given_after_a_skipped_record(boxeval, write):
    outside = make_box(995, w=50)
    clean = write("clean.json", make_ground_truth(make_box(0), make_box(50), outside))
    assert 'clean.json: record 3: "thing"' in boxeval("lint", clean, status=1).stdout
    broken = write("broken.json", make_ground_truth(make_box(0) | {"bbox": [1, 2]}, make_box(50), outside))
    assert 'broken.json: "thing"' in boxeval("lint", broken, status=1).stdout
    labels = write("labels/a.txt", "0 0.5 0.5 0.1 0.1\n" * 2 + "0 0.95 0.5 0.3 0.2\n").parent
    assert 'a.txt: "0"' in boxeval("lint", labels, status=1).stdout
