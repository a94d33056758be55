"""The options that `check` inherits from its baseline, and which baselines it accepts and rejects."""

import copy
import json
from pathlib import Path

import pytest
from pytest import approx

from analysis.gate.datasets import (
    GROUND_TRUTH,
    OBJECT_COUNTS,
    add_low_score_fps,
    compute_ap,
    make_boxes,
    make_gate_ground_truth,
    make_predictions,
)
from support.tiny import make_box, make_ground_truth

VERSION_1 = Path(__file__).parent / "version-1"
NO_DROP = ("--max-drop", "0", "--max-drop", "recall=0")


def assert_unchanged(results):
    assert [r["change"] for r in results] == approx([0] * len(results), abs=1e-12)


@pytest.fixture
def edit_baseline(tmp_path):
    def apply_edit(edit):
        path = tmp_path / "baseline.json"
        report = json.loads(path.read_text())
        edit(report)
        path.write_text(json.dumps(report))

    return apply_edit


@pytest.fixture
def write_yolo(write):
    """write_yolo(directory, records) writes YOLO text files for 1000x1000 images."""

    def write_directory(directory, records, score_first=False):
        files = {}
        for record in records:
            x, y, w, h = (number / 1000 for number in record["bbox"])
            numbers, score = [x + w / 2, y + h / 2, w, h], [record["score"]] if "score" in record else []
            row = [record["category_id"] - 1, *(score + numbers if score_first else numbers + score)]
            files.setdefault(record["image_id"], []).append(" ".join(map(str, row)) + "\n")
        for image, rows in files.items():
            write(f"{directory}/{image}.txt", "".join(rows))
        return directory

    return write_directory


@pytest.mark.parametrize(
    "options",
    [
        "--protocol voc07",
        "--protocol ultralytics@8.3.100",
        "--protocol lvis --max-dets 2",
        "--protocol all",
        "--iou 0.3:0.6:0.1",
        "--max-dets none",
        "--max-dets 2,3,4,5,6,7,8,20",
        "--area-ranges 500,3000",
        "--area-ranges 400:inf,400:900,900:2000,2000:inf",
        "--conf 0.7",
        "--min-score 0.2",
        "--classes bus,2",
        "--classes bus,car --class-agnostic",
        "--images 3,5,8,13,21",
        "--gt-layout xywh --pred-layout xywh --class-map id --ignore-unknown --image-size 8x6",
    ],
)
def test_omitted_options_come_from_the_baseline(boxeval, example, tmp_path, options):
    boxeval("eval", *example, *options.split(), "--json", "baseline.json")
    saved = json.loads((tmp_path / "baseline.json").read_text())
    for repeated in ([], options.split()):
        report = boxeval.report("check", *example, "--baseline", "baseline.json", *NO_DROP, *repeated)
        assert (report["protocol"], report["metrics"]) == (saved["protocol"], saved["metrics"])


def test_a_selection_from_a_file_needs_no_file(gate, write):
    write("gt.json", make_gate_ground_truth(("crane, bird ", "crane", "crane")))
    classes_file = write("chosen.txt", "id:1\nid:3\n")
    baseline = gate.save_baseline(make_predictions(), "--classes", classes_file)
    classes_file.unlink()
    assert gate.report(make_predictions(dog=0), *baseline, *NO_DROP, status=0)["inputs"]["objects"] == 24


@pytest.mark.parametrize(
    ("baseline_options", "current_options", "difference"),
    [
        ("", "--protocol voc", "--protocol is voc but was coco."),
        ("--iou 0.5,0.75", "--iou 0.5", "--iou is 0.5 but was 0.5,0.75."),
        ("", "--max-dets none", "--max-dets is none but was 100."),
        ("", "--area-ranges 5,9", "--area-ranges is 0:inf,0:5,5:9,9:inf but was"),
        ("--conf 0.5", "--conf 0.25", "--conf is 0.25 but was 0.5."),
        ("", "--min-score 0.1", "--min-score is 0.1 but was not set."),
        ("--classes cat", "--classes dog", "--classes is dog but was cat."),
        ("--classes cat --class-agnostic", "--classes dog", "--classes is dog but was cat."),
        ("--images 5,6", "--images 6,7", "--images is 6,7 but was 5,6."),
        ("", "--class-agnostic", "--class-agnostic is true but was not set."),
        ("", "--gt-layout cxcywh --pred-layout cxcywh", "--gt-layout is cxcywh but was xywh."),
        ("", "--class-map id+1 --ignore-unknown", "--class-map is id+1 but was id."),
        ("--class-map map.json", "", "has to be passed again"),
        ("--class-map map.json", "--class-map other.json", "--class-map is file:"),
        ("--class-map index1 --names names.txt", "", "made with --names FILE"),
        ("", "--iou 0.5 --min-score 0.1", "; --min-score is"),
    ],
)
def test_options_that_differ_from_the_baseline_are_rejected(
    gate, write, baseline_options, current_options, difference
):
    write("map.json", {"1": "cat", "2": "dog", "3": "owl"})
    write("other.json", {"1": "cat", "2": "dog", "3": None})
    write("names.txt", "dog\ncat\nowl\n")
    message = gate.get_error(
        make_predictions(),
        *gate.save_baseline(make_predictions(), *baseline_options.split()),
        "--max-drop",
        "0.1",
        *current_options.split(),
    )
    assert difference in message
    assert "regenerate the baseline with `boxeval eval" in message


def test_other_ground_truth_is_rejected(gate, write):
    baseline = (*gate.save_baseline(), "--min", "mAP=0.1")
    moved = copy.deepcopy(GROUND_TRUTH)
    moved["annotations"][7]["bbox"][0] += 0.001
    write("gt.json", moved)
    assert "a box, a label or a name has changed" in gate.get_error(make_predictions(), *baseline)
    write("gt.json", GROUND_TRUTH | {"annotations": GROUND_TRUTH["annotations"][1:]})
    assert "it has 20 images and 43 objects but had 20 and 44" in gate.get_error(
        make_predictions(), *baseline
    )
    write("gt.json", GROUND_TRUTH | {key: GROUND_TRUTH[key][::-1] for key in GROUND_TRUTH})
    gate.assert_passes(make_predictions(), *baseline)


def test_an_error_names_the_inherited_options(gate, write):
    baseline = gate.save_baseline(make_predictions(), "--classes", "owl")
    write("gt.json", make_gate_ground_truth(("cat", "dog", "bat")))
    assert "with the baseline's --classes: " in gate.get_error(make_predictions(), *baseline, *NO_DROP)


def test_another_confidence_is_rejected_only_where_it_matters(gate):
    baseline = (*gate.save_baseline(add_low_score_fps(make_predictions())), "--conf", "0.25")
    assert "at confidence 0.501" in gate.get_error(make_predictions(), *baseline, "--max-drop", "f1=0.1")
    results = gate.assert_passes(make_predictions(), *baseline, "--max-drop", "0", "--min", "recall=0.9")
    assert [r["baseline"] for r in results] == [approx(1), None]


def test_disabled_and_explicit_max_dets_are_inherited(gate, write):
    objects = [make_box(20 * (n % 40), 20 * (n // 40)) for n in range(125)]
    write("gt.json", make_ground_truth(*objects))
    predictions = [record | {"score": 0.9} for record in objects]
    rules = (*gate.save_baseline(predictions), "--max-drop", "AR=0")
    assert gate.assert_passes(predictions, *rules)[0]["value"] == 1
    gate.assert_passes(predictions, *rules, "--max-dets", "none")
    gate.assert_fails(predictions, *rules, "--fail-on", "cap-lifted")
    assert "--max-dets is 100 but was none" in gate.get_error(predictions, *rules, "--max-dets", "100")
    gate.save_baseline(predictions, "--max-dets", "100")
    assert gate.assert_passes(predictions, *rules)[0]["value"] == approx(0.8)


def test_options_that_cannot_have_changed_the_baseline_may_differ(gate):
    options = ("--max-dets", "5,100", "--iou", "0.5:0.95", "--class-map", "id", "--ignore-unknown")
    assert_unchanged(gate.assert_passes(make_predictions(), *gate.save_baseline(), *NO_DROP, *options))


def convert_boxes(predictions, convert):
    return [record | {"bbox": convert(*record["bbox"])} for record in predictions]


def test_predictions_in_another_format_or_layout(gate, write, write_yolo):
    predictions = make_predictions(cat=15, dog=18)
    write("plain.json", predictions)
    write("corners.json", convert_boxes(predictions, lambda x, y, w, h: [x, y, x + w, y + h]))
    write("shifted.json", [record | {"category_id": record["category_id"] - 1} for record in predictions])
    options_by_path = {
        "plain.json": (),
        "corners.json": ("--pred-layout", "xyxy"),
        write_yolo("text", predictions): (),
        write_yolo("scores-first", predictions, score_first=True): ("--score-column", "first"),
    }
    for old, explicit_options in options_by_path.items():
        baseline = gate.save_baseline(old, *explicit_options)
        for new, required_options in options_by_path.items():
            assert_unchanged(
                gate.assert_passes(new, *baseline, *NO_DROP, *(() if new == old else required_options))
            )
    baseline = gate.save_baseline("shifted.json", "--class-map", "id+1")
    assert_unchanged(
        gate.assert_passes("shifted.json", *baseline, *NO_DROP)
        + gate.assert_passes("text", *baseline, *NO_DROP)
    )


def test_the_baseline_layout_applies_to_ambiguous_boxes(gate, write):
    write("gt.json", make_ground_truth(make_box(1, 1, 100, 100)))
    corners = [make_box(1, 1, 101, 101, score=0.9)]
    baseline = gate.save_baseline(corners, "--pred-layout", "xyxy")
    assert gate.report(corners, *baseline, *NO_DROP, status=0)["settings"]["pred_layout"] == "xyxy"


def test_image_sizes(boxeval, write, write_yolo):
    files = (write_yolo("labels", make_boxes(OBJECT_COUNTS)), write_yolo("dump", make_predictions(cat=15)))
    check = ("check", *files, "--baseline", "baseline.json", *NO_DROP)
    boxeval("eval", *files, "--image-size", "1000x1000", "--json", "baseline.json")
    assert_unchanged(boxeval.report(*check, "--max-drop", "mAP_small=0")["results"])
    assert "the image sizes" in boxeval.get_error(*check, "--image-size", "2000x2000")
    sizes = write("sizes.csv", "image,width,height\n" + "".join(f"{n}.jpg,1000,1000\n" for n in range(1, 21)))
    boxeval("eval", *files, "--image-sizes", sizes, "--json", "baseline.json")
    assert_unchanged(boxeval.report(*check)["results"])
    assert "mAP_small is undefined" in boxeval(*check, "--max-drop", "mAP_small=0", status=1).stdout
    boxeval("eval", *files, "--image-sizes", sizes, "--protocol", "voc", "--json", "baseline.json")
    assert "are unknown but were known" in boxeval.get_error(*check)


def test_a_voc_baseline_without_image_sizes_still_gates(boxeval, write, write_yolo):
    """0.1.0 saved such reports, with the metrics of images of 1,024 pixels a side."""
    files = (write_yolo("labels", make_boxes(OBJECT_COUNTS)), write_yolo("dump", make_predictions(cat=15)))
    report = boxeval.report("eval", *files, "--protocol", "voc", "--image-size", "1024x1024")
    report["settings"]["image_size"] = None
    report["inputs"] |= {"sizes_known": False, "size_fingerprint": None}
    baseline = write("baseline.json", report)
    assert_unchanged(boxeval.report("check", *files, "--baseline", baseline, *NO_DROP)["results"])


def test_the_split_comes_from_the_baseline(boxeval, write, write_yolo):
    write("set/data.yaml", "val: images/val\ntest: images/test\nnames: [cat, dog, owl]\n")
    write_yolo("set/labels/val", make_boxes(OBJECT_COUNTS))
    write_yolo("set/labels/test", make_boxes((20, 10, 0)))
    files = ("set/data.yaml", write_yolo("dump", make_predictions(cat=15)))
    boxeval("eval", *files, "--split", "test", "--json", "baseline.json")
    check = ("check", *files, "--baseline", "baseline.json", *NO_DROP)
    assert boxeval.report(*check)["inputs"]["objects"] == 30
    assert "--split is val but was test" in boxeval.get_error(*check, "--split", "val")


def test_more_background_images_do_not_dilute_a_rate(boxeval, write_yolo):
    labels = write_yolo("labels", make_boxes(OBJECT_COUNTS))
    boxeval("eval", labels, write_yolo("old", make_predictions(fp_count=20)), "--full-json", "baseline.json")
    new = write_yolo(
        "new",
        make_predictions(fp_count=20) + [make_box(900, image=image, score=0.9) for image in range(21, 26)],
    )
    rules = ("--max-drop", "fppi=0.1", "--max-drop", "image_fpr=0.9", "--max-drop", "0.5")
    results = boxeval.report("check", labels, new, "--baseline", "baseline.json", *rules, status=1)["results"]
    assert [r["verdict"] for r in results] == ["fail", "fail", "pass"]
    assert (results[0]["baseline"], results[0]["value"]) == (20 / 25, 25 / 25)


@pytest.mark.parametrize("rule", ["cat:AR=0.1", "image_recall=0.1", "log_average_miss_rate=0.1"])
def test_extra_metrics_need_a_full_report_or_the_predictions(gate, rule):
    worse = (make_predictions(cat=10), "--max-drop", rule)
    assert "--full-json" in gate.get_error(*worse, *gate.save_baseline())
    assert gate.assert_fails(*worse, *gate.save_baseline(export="--full-json")) == gate.assert_fails(
        *worse, "--baseline-predictions", "old.json"
    )
    gate.assert_passes(make_predictions(), "--max-drop", rule, "--baseline", "baseline.json")


def test_baseline_report_and_predictions_must_be_of_one_model(gate, write):
    baseline = (
        *gate.save_baseline(make_predictions(cat=10), "--iou", "0.5"),
        "--max-drop",
        "cat:mAP=0",
        "--baseline-predictions",
    )
    assert gate.assert_passes(make_predictions(), *baseline, "old.json")[0]["baseline"] == approx(
        compute_ap(0.5)
    )
    assert "not the predictions" in gate.get_error(
        make_predictions(), *baseline, write("worse.json", make_predictions(cat=5))
    )


def test_the_baselines_predictions_in_shards(gate, write):
    shards = [write("a.json", make_predictions(dog=0, owl=0)), write("b.json", make_predictions(cat=0))]
    options = [arg for shard in shards for arg in ("--baseline-predictions", shard)]
    assert gate.assert_fails(make_predictions(dog=10), *options, "--max-drop", "0")[0]["baseline"] == approx(
        1
    )


def test_a_baseline_without_predictions_is_rejected(gate):
    assert "nothing could drop" in gate.get_error(
        make_predictions(), *gate.save_baseline([]), "--max-drop", "0.01"
    )
    assert "nothing could drop" in gate.get_error(
        make_predictions(), "--baseline-predictions", "old.json", *NO_DROP
    )


def test_a_weak_baseline_is_noted(gate):
    rule = ("--max-drop", "0", "--fail-on", "weak-baseline")
    (failure,) = gate.assert_fails(
        make_predictions(), *gate.save_baseline(make_predictions(cat=5, dog=5)), *rule
    )
    assert "few-images-predicted" in failure["reason"]


@pytest.mark.parametrize(
    ("change", "expected_message"),
    [
        (lambda r: r.update(version=3), "a later release"),
        (lambda r: r.update(version="1"), '"version" is missing or invalid'),
        (lambda r: r.pop("format"), "not a report"),
        (lambda r: r.pop("protocol"), '"protocol" is missing'),
        (lambda r: r.update(protocol="coco2", rule_set="coco2"), "cannot use a setting"),
        (lambda r: r["notes"].append({"code": "own-recall-points"}), "custom recall points"),
        (lambda r: r.pop("settings"), '"settings" is missing'),
        (lambda r: r["settings"].pop("min_score"), '"min_score" is missing'),
        (lambda r: r["settings"].update(max_dets=[]), '"max_dets" is missing'),
        (lambda r: r["inputs"].pop("fingerprint"), '"inputs" is missing'),
        (lambda r: r["metrics"].pop("mAP"), '"mAP" is missing'),
        (lambda r: r["metrics"].pop("confidence"), '"metrics" is missing'),
        (lambda r: r["metrics"].update(mAP=-1), "missing or invalid"),
        (lambda r: r["metrics"].update(mAP=52.5), "missing or invalid"),
        (lambda r: r["metrics"].update(mAP="0.5"), "missing or invalid"),
        (lambda r: r["metrics"].update(mAP=float("nan")), "JSON has no such value"),
        (lambda r: r["classes"].pop(1), 'the class "dog" has 20 objects, but 0 in the baseline'),
        (lambda r: r["classes"][0].pop("mAP"), '"mAP" is missing'),
    ],
)
def test_a_corrupt_baseline_is_rejected(gate, edit_baseline, change, expected_message):
    baseline = gate.save_baseline()
    edit_baseline(change)
    assert expected_message in gate.get_error(
        make_predictions(), *baseline, "--max-drop", "0.1", "--class-max-drop", "0.1"
    )


def test_a_null_in_the_baseline_fails(gate, edit_baseline):
    baseline = gate.save_baseline()
    edit_baseline(lambda report: report["classes"][0].update(mAP=None))
    assert gate.assert_fails(make_predictions(), *baseline, "--class-max-drop", "0.1")[0]["class"] == "cat"


def test_unknown_keys_and_class_order_are_ignored(gate, edit_baseline):
    baseline = gate.save_baseline(make_predictions(cat=10), "--intervals")
    edit_baseline(lambda r: (r.update(author="ci"), r["metrics"].update(later=[1]), r["classes"].reverse()))
    gate.assert_passes(make_predictions(cat=10), *baseline, "--class-max-drop", "0")


def test_other_files_are_rejected_as_baselines(gate, boxeval, write, tmp_path):
    gate.save_baseline()
    saved = (tmp_path / "baseline.json").read_text()
    boxeval("thresholds", "gt.json", "old.json", "--json", "thresholds.json")
    gate.run(make_predictions(), "--min", "mAP=0.5", "--json", "check.json", status=0)
    write("cut.json", saved[:900])
    write("merged.json", saved.replace('"mAP50":', '"mAP": 0.1, "mAP50":', 1))
    for name, expected_message in {
        "thresholds.json": '"boxeval-thresholds" file',
        "check.json": '"boxeval-check" file',
        "gt.json": "not a report",
        "old.json": "not a report",
        "cut.json": "truncated",
        "merged.json": '"mAP" appears twice',
        write("empty.json", "").name: "is empty",
        "absent.json": "cannot read",
    }.items():
        message = gate.get_error(make_predictions(), "--baseline", name, "--min", "mAP=0.5")
        assert (expected_message in message, name in message) == (True, True), message


@pytest.mark.parametrize(
    ("report", "inputs"),
    [
        ("plain.json", ("ground_truth.json", "predictions.json")),
        (
            "full-with-settings.json",
            ("ground_truth.json", "predictions.json", "--class-map", VERSION_1 / "map.json"),
        ),
        ("yolo.json", ("labels", "dump")),
    ],
)
def test_a_version_1_report_loads_completely(boxeval, report, inputs):
    """These files are never regenerated, because users' saved baselines are not either."""
    saved = json.loads((VERSION_1 / report).read_text())
    assert saved["version"] == 1
    counts = {"id", "name", "images", "objects", "predictions", "confidence"}
    expected_metrics = {
        (scope, name): value
        for scope, record in [(None, saved["metrics"])] + [(c["name"], c) for c in saved["classes"]]
        for name, value in record.items()
        if name not in counts and value is not None
    }
    rules = [f"--max-drop={scope + ':' if scope else ''}{name}=0" for scope, name in expected_metrics]
    files = (VERSION_1 / inputs[0], VERSION_1 / inputs[1], *inputs[2:])
    results = boxeval.report("check", *files, "--baseline", VERSION_1 / report, *rules)["results"]
    assert {(r["class"], r["metric"]): r["baseline"] for r in results} == expected_metrics
    assert_unchanged(results)


def test_predictions_passed_as_a_report_suggest_baseline_predictions(gate):
    gate.save_baseline()
    assert "--baseline-predictions" in gate.get_error(
        make_predictions(), "--baseline", "old.json", "--max-drop", 0
    )
    gate.assert_passes(make_predictions(), "--baseline-predictions", "old.json", "--max-drop", 0)
