"""--slice-min, --slice-max and --slice-max-drop."""

import json

import pytest

from support.reference import run_reference
from support.tiny import make_box, make_ground_truth

IMAGE_COUNT = 40
WEATHER = {image: "fog" if image <= 20 else "sun" for image in range(1, IMAGE_COUNT + 1)}
DROP = ("--slice-max-drop", 0.02)


def make_predictions(missed_images=()):
    return [make_box(0, image=image, score=0.9) for image in WEATHER if image not in missed_images]


@pytest.fixture
def write_ground_truth(write):
    """One object in each of the first 40 images. `weather` may name further images, which have none."""

    def write_file(weather=WEATHER):
        objects = [make_box(0, image=image) for image in WEATHER]
        ground_truth = make_ground_truth(*objects, images=len(weather))
        for image in ground_truth["images"]:
            image["weather"] = weather[image["id"]]
        write("gt.json", ground_truth)

    return write_file


@pytest.fixture
def baseline(gate, write_ground_truth):
    write_ground_truth()
    return gate.save_baseline(make_predictions(), "--slice", "weather")


def list_reasons(results):
    return {result["slice"]: result["reason"] for result in results}


def test_a_slice_drop_that_the_overall_rule_misses(boxeval, example, write):
    ground_truth, old = (json.loads(path.read_text()) for path in example[:2])
    image_ids = {}
    for index, image in enumerate(ground_truth["images"]):
        image["weather"] = "fog" if index % 8 == 0 else "clear"
        image_ids.setdefault(image["weather"], []).append(image["id"])
    new = [row for index, row in enumerate(old) if row["image_id"] not in image_ids["fog"] or index % 6]
    files = write("gt.json", ground_truth), write("old.json", old), write("new.json", new)
    expected = {
        name: [run_reference(ground_truth, run, imgIds=ids)[0].stats[0] for run in (old, new)]
        for name, ids in image_ids.items()
    }
    boxeval("eval", *files[:2], "--slice", "weather", "--json", "baseline.json")
    rules = "--max-drop", 0.03, "--slice-max-drop", 0.03
    for source in (
        ["--baseline", "baseline.json"],
        ["--baseline-predictions", files[1], "--slice", "weather"],
    ):
        fog, overall, clear = boxeval.report("check", files[0], files[2], *source, *rules, status=1)[
            "results"
        ]
        assert [(row["slice"], row["verdict"]) for row in (fog, overall, clear)] == [
            ("fog", "fail"),
            (None, "pass"),
            ("clear", "pass"),
        ]
        assert fog["change"] < 4 * overall["change"] < 0
        assert {row["slice"]: [row["baseline"], row["value"]] for row in (fog, clear)} == expected
    changes = boxeval.report("compare", *files, "--slice", "weather")["comparisons"][0]["slices"]
    assert {row["name"]: [row["mAP"]["baseline"], row["mAP"]["value"]] for row in changes} == expected
    assert [row["mAP"]["verdict"] for row in changes] == ["within noise", "worse"]


def test_named_slices_and_rules_files(gate, baseline, write):
    rules = {"slice_min": {"FOG:recall": 0.8, "sun:AP@0.5:0.95": 0.9}, "slice_max": {"fn": 5}}
    results = gate.report(
        make_predictions(range(6)), *baseline, "--rules", write("rules.json", rules), status=1
    )
    assert [
        (row["verdict"], row["slice"], row["every_slice"], row["value"]) for row in results["results"]
    ] == [
        ("fail", "fog", False, 15 / 20),
        ("pass", "sun", False, pytest.approx(1)),
        ("pass", "fog", True, 5),
        ("pass", "sun", True, 0),
    ]


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        (
            dict.fromkeys(range(1, 21), "mist"),
            {"fog": "only the baseline has this slice", "mist": "the baseline lacks this slice"},
        ),
        (
            dict.fromkeys(range(1, 21), "sun"),
            {
                "fog": "only the baseline has this slice",
                "sun": "the slice has other images than in the baseline",
            },
        ),
        (
            {1: "sun", 40: "fog"},
            dict.fromkeys(["fog", "sun"], "the slice has other images than in the baseline"),
        ),
    ],
)
def test_changed_slices_fail(gate, baseline, write_ground_truth, changes, expected):
    write_ground_truth(WEATHER | changes)
    assert list_reasons(gate.assert_fails(make_predictions(), *baseline, *DROP)) == expected
    assert gate.assert_fails(make_predictions(), *baseline, *DROP, "--min-objects", 100)
    named = gate.assert_fails(make_predictions(), *baseline, "--slice-max-drop", "fog:mAP=0.02")
    assert list_reasons(named) == {"fog": expected["fog"]}


def test_small_and_empty_slices(gate, write_ground_truth):
    write_ground_truth(WEATHER | dict.fromkeys(range(1, 5), "snow") | {41: "empty"})
    baseline = gate.save_baseline(make_predictions(), "--slice", "weather")
    results = gate.report(make_predictions([1]), *baseline, *DROP, status=1)["results"]
    verdicts = {row["slice"]: row["verdict"] for row in results}
    assert verdicts == {"empty": "fail", "fog": "pass", "sun": "pass", "snow": "skip"}
    assert (
        "no object" in list_reasons(gate.assert_fails(make_predictions(range(5)), *baseline, *DROP))["snow"]
    )
    text = gate.run(make_predictions(), *baseline, *DROP, "--min-objects", 1, status=0).stdout
    assert "skips 1 slice with too few objects or no value: empty" in text
    assert gate.assert_fails(make_predictions(), *baseline, "--slice-min", "empty:mAP=0", "--min-objects", 1)
    (result,) = gate.assert_fails(make_predictions(), *baseline, *DROP, "--min-objects", 100)
    assert "covers no slice" in result["reason"]
    with_fp = [*make_predictions(), make_box(0, image=41, score=0.9)]
    assert list(list_reasons(gate.assert_fails(with_fp, *baseline, "--slice-max", "fppi=0.5"))) == ["empty"]


def test_rules_that_cannot_be_applied(gate, baseline, write):
    predictions = make_predictions()
    assert "the slices are fog, sun" in gate.get_error(predictions, *baseline, "--slice-min", "rain:mAP=0.1")
    assert "slices have no mAP_small" in gate.get_error(predictions, *baseline, "--slice-min", "APs=0.1")
    assert "pass --slice" in gate.get_error(predictions, "--slice-min", "mAP=0.1")
    assert "no rule checks the slices" in gate.get_error(
        predictions, "--slice", "weather", "--min", "mAP=0.1"
    )
    gate.save_baseline(predictions, "--slice", write("groups.csv", "image,group\n1,a\n"))
    assert "pass --slice" in gate.get_error(predictions, *baseline, *DROP)
    gate.save_baseline(predictions)
    assert "slices are missing" in gate.get_error(predictions, *baseline, *DROP, "--slice", "weather")


def test_saved_slices_that_are_old_or_invalid(gate, baseline, write, tmp_path):
    report = json.loads((tmp_path / "baseline.json").read_text())
    del report["slice_by"], report["slice_summary"]
    for entry in report["slices"]:
        del entry["fingerprint"]
    write("baseline.json", report)
    options = *baseline, *DROP, "--slice", "weather"
    assert "weak-baseline" in gate.run(make_predictions(), *options, status=0).stderr
    assert gate.assert_fails(make_predictions(range(5)), *options)
    report["slices"][0]["mAP"] = -1
    write("baseline.json", report)
    assert "missing or invalid" in gate.get_error(make_predictions(), *options)
    gate.assert_passes(make_predictions(), *baseline, "--max-drop", 0)


def test_only_noise_is_excused(gate, write_ground_truth, write):
    write_ground_truth()
    options = ["--baseline-predictions", write("old.json", make_predictions([1, 2])), "--slice", "weather"]
    options += ["--significant", "--slice-max-drop", "fog:recall=0"]
    (result,) = gate.assert_passes(make_predictions([3, 4, 5]), *options)
    assert result["low"] < result["change"] < 0 < result["high"]
    assert "within noise" in result["reason"]
    assert "beyond noise" in gate.assert_fails(make_predictions(range(12)), *options)[0]["reason"]
    grouped = gate.assert_fails(make_predictions([3, 4, 5]), *options, "--group-by", "weather")
    assert "too few groups" in grouped[0]["reason"]


def test_every_iou_type(boxeval, project_root, write):
    files = [project_root / "data/masks" / name for name in ("ground_truth.json", "predictions.json")]
    images = json.loads(files[0].read_text())["images"]
    folds = write("folds.csv", "".join(f"{image['id']},fold{i % 2}\n" for i, image in enumerate(images)))
    report = boxeval.report("eval", *files, "--slice", folds)
    options = "--baseline", write("baseline.json", report), "--slice", folds, *DROP
    results = boxeval.report("check", *files, *options)["results"]
    assert {(row["iou_type"], row["slice"]): row["baseline"] for row in results} == {
        (section["iou_type"], entry["name"]): entry["mAP"]
        for section in (report, report["iou_types"]["segm"])
        for entry in section["slices"]
    }
    assert {row["change"] for row in results} == {0}


def test_the_summary_leads_with_the_overall_change_and_folds_passes(gate, baseline, tmp_path):
    options = "--max-drop", 0.2, *DROP, "--markdown", "summary.md", "--junit", "junit.xml"
    gate.run(make_predictions(range(5)), *baseline, *options, status=1)
    visible, folded = (
        (tmp_path / "summary.md").read_text().split("<details>\n<summary>2 passed</summary>\n\n")
    )
    # Recall 36 / 40 reaches 91 of the 101 recall points.
    assert visible.split("\n\n")[1] == f"**Overall mAP: 1.0000 → {91 / 101:.4f} ({91 / 101 - 1:+.4f})**"
    assert (visible.count("| **FAIL** |"), visible.count("| pass |"), "| fog |" in visible) == (1, 0, True)
    assert folded.split("\n\n</details>")[0].count("| pass |") == 2
    assert gate.read_junit().find(".//testcase[failure]").get("name") == "slice fog: mAP drop <= 0.02"
