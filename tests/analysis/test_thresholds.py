"""`boxeval thresholds` against an exhaustive search on pycocotools' matches, and hand-computed cases."""

import contextlib
import csv
import io
import json
import math
from fractions import Fraction
from pathlib import Path

import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from sklearn.metrics import roc_auc_score

from support.tiny import make_box, make_ground_truth

DATA = Path(__file__).parents[2] / "data"
EXAMPLE = (DATA / "ground_truth.json", DATA / "predictions.json")
IMAGE_COUNT = 200
COUNT_NAMES = ("tp", "fp", "fn", "image_tp", "image_fp", "image_fn", "image_tn")


class BinarySamples:
    """(score, is positive) of each counted box and each image; an image without predictions scores -1."""

    def __init__(self, parts=()):
        self.boxes = [entry for part in parts for entry in part.boxes]
        self.images = [entry for part in parts for entry in part.images]
        self.objects = sum(part.objects for part in parts)

    def add(self, record):
        if not record:
            self.images.append((-1, False))
            return
        matches = zip(record["dtScores"], record["dtMatches"][0], record["dtIgnore"][0], strict=True)
        self.boxes += [(score, bool(match)) for score, match, ignored in matches if not ignored]
        objects = sum(not ignored for ignored in record["gtIgnore"])
        self.objects += objects
        if objects or not record["gtIds"]:
            self.images.append((max(record["dtScores"], default=-1), objects > 0))

    def compute_curve(self):
        """The counts at every score threshold, in descending order from one that retains nothing."""
        positives = sum(positive for _, positive in self.images)
        counts = dict.fromkeys(COUNT_NAMES, 0) | {"fn": self.objects, "image_fn": positives}
        counts["image_tn"] = len(self.images) - positives
        points = {1: dict(counts)}
        events = [(*entry, "") for entry in self.boxes] + [(*entry, "image_") for entry in self.images]
        for score, positive, level in sorted(events, reverse=True):
            counts[level + ("tp" if positive else "fp")] += 1
            if positive or level:
                counts[level + ("fn" if positive else "tn")] -= 1
            points[score] = dict(counts)
        points.pop(-1, None)
        return points


@pytest.fixture(scope="module")
def samples():
    with contextlib.redirect_stdout(io.StringIO()):
        ground_truth = COCO(EXAMPLE[0])
        matcher = COCOeval(ground_truth, ground_truth.loadRes(str(EXAMPLE[1])), "bbox")
        matcher.params.iouThrs, matcher.params.areaRng = [0.5], [[0, 1e10]]
        matcher.evaluate()
    classes = [BinarySamples() for _ in matcher.params.catIds]
    for index, record in enumerate(matcher.evalImgs):
        classes[index // IMAGE_COUNT].add(record)
    return [BinarySamples(classes), *classes]


def compute_precision(c):
    return Fraction(c["tp"], c["tp"] + c["fp"] or 1)


def compute_recall(c):
    return Fraction(c["tp"], c["tp"] + c["fn"])


# The threshold maximizes the objective; ties go to the highest score.
OBJECTIVES = {
    "": lambda c: Fraction(2 * c["tp"], 2 * c["tp"] + c["fp"] + c["fn"]),
    "--beta 2": lambda c: Fraction(5 * c["tp"], 5 * c["tp"] + c["fp"] + 4 * c["fn"]),
    "--cost fp=1,fn=20": lambda c: -c["fp"] - 20 * c["fn"],
    "--cost fn=1,fp=50": lambda c: -50 * c["fp"] - c["fn"],
    "--target precision=95%": lambda c: (min(compute_precision(c), Fraction(95, 100)), c["tp"]),
    "--target recall=0.85": lambda c: min(compute_recall(c), Fraction(85, 100)),
    "--target fppi=0.1": lambda c: (c["fp"] <= IMAGE_COUNT / 10, c["tp"]),
    "--target image-fpr=0.02": lambda c: (49 * c["image_fp"] <= c["image_tn"], c["tp"], c["image_tp"]),
}


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_the_threshold_is_the_optimum_over_all_scores(boxeval, samples, objective):
    report = boxeval.report("thresholds", *EXAMPLE, *objective.split())
    for row, class_samples in zip([report["metrics"], *report["classes"]], samples, strict=True):
        points = class_samples.compute_curve()
        best = max(points, key=lambda score: (OBJECTIVES[objective](points[score]), score))
        assert row["confidence"] == best
        assert {name: row[name] for name in COUNT_NAMES} == points[best]
    for name in COUNT_NAMES:
        assert report["classes_micro"][name] == sum(row[name] for row in report["classes"])
        assert report["metrics"][name] == sum(row[name] for row in report["classes_at_overall"])


def test_metrics_over_all_thresholds(boxeval, samples):
    report = boxeval.report("thresholds", *EXAMPLE)
    for row, class_samples in zip([report["metrics"], *report["classes"]], samples, strict=True):
        scores, labels = zip(*class_samples.images, strict=True)
        assert row["image_roc_auc"] == pytest.approx(roc_auc_score(labels, scores), abs=1e-12)
        points = class_samples.compute_curve().values()
        recalls = [
            max(compute_recall(c) for c in points if c["fp"] / IMAGE_COUNT <= 10 ** (k / 4 - 2))
            for k in range(9)
        ]
        expected = math.exp(sum(math.log(1 - entry) for entry in recalls) / 9)
        assert row["log_average_miss_rate"] == pytest.approx(expected, abs=1e-12)
    for name, mean in report["classes_macro"].items():
        assert mean == pytest.approx(sum(row[name] for row in report["classes"]) / 8)


@pytest.mark.parametrize("protocol", ["coco", "voc", "ultralytics", "yolov5"])
def test_filtering_at_the_printed_confidence_gives_the_printed_counts(boxeval, write, protocol):
    predictions = [
        entry | {"score": entry["score"] ** 0.5 / 3} for entry in json.loads(EXAMPLE[1].read_text())
    ]
    table = boxeval("thresholds", EXAMPLE[0], write("all.json", predictions), "--protocol", protocol).stdout
    confidence, *counts = next(line for line in table.splitlines() if "all (micro)" in line).split()[2:6]
    filtered_path = write(
        "kept.json", [entry for entry in predictions if entry["score"] >= float(confidence)]
    )
    classes = boxeval.report("eval", EXAMPLE[0], filtered_path, "--protocol", protocol, "--conf", 0)[
        "classes"
    ]
    assert counts == [str(sum(row[name] for row in classes)) for name in ("tp", "fp", "fn")]


@pytest.fixture
def small_files(write):
    """Five images. 1 and 2 have an object, 3 only a crowd, 4 and 5 nothing; 4 has two false positives."""
    objects = [make_box(0), make_box(0, image=2), make_box(0, 0, 100, 100, image=3, iscrowd=1)]
    predictions = [make_box(0, score=0.8), make_box(5, image=3, score=0.95), make_box(0, image=2, score=0.3)]
    predictions += [make_box(0, image=4, score=0.9), make_box(50, image=4, score=0.6)]
    return write("gt.json", make_ground_truth(*objects, images=5)), write("pred.json", predictions)


def test_metrics_at_a_given_confidence(boxeval, small_files):
    report = boxeval.report(
        "thresholds", *small_files, "--conf", 0.6, "--prevalence", 0.1, "--negatives", 1000
    )
    assert report["source"] == "given"
    assert report["metrics"] == pytest.approx(
        {"confidence": 0.6, "tp": 1, "fp": 2, "fn": 1, "precision": 1 / 3, "recall": 1 / 2, "f1": 2 / 5}
        | {"fdr": 2 / 3, "miss_rate": 1 / 2, "fppi": 2 / 5, "log_average_miss_rate": 0}
        | {"image_tp": 1, "image_fp": 1, "image_fn": 1, "image_tn": 1, "image_precision": 0.5}
        | {"image_recall": 0.5, "image_fpr": 0.5, "image_specificity": 0.5, "image_accuracy": 0.5}
        # Both positive images rank below image 4 and above image 5.
        | {"image_roc_auc": 0.5, "precision_at_prevalence": 0.1, "expected_false_alarms": 500}
        | {"reached": None}
    )


def test_an_unreachable_target_is_reported_with_the_best_value(boxeval, small_files):
    result = boxeval("thresholds", *small_files, "--target", "precision=0.9")
    assert "cannot be reached" in result.stdout
    assert "cannot be reached" in result.stderr
    # Precision is 1/2 at both 0.8 and 0.3; the latter has the higher recall.
    metrics = boxeval.report("thresholds", *small_files, "--target", "precision=0.9")["metrics"]
    assert (metrics["confidence"], metrics["precision"], metrics["reached"]) == (0.3, 0.5, False)


def test_a_limit_satisfied_only_by_retaining_no_predictions(boxeval, small_files):
    metrics = boxeval.report("thresholds", *small_files, "--target", "fppi=0")["metrics"]
    assert [metrics[name] for name in ("confidence", "tp", "fp", "precision")] == [1, 0, 0, None]
    assert "keeps nothing" in boxeval("thresholds", *small_files, "--target", "fppi=0").stdout


def test_a_class_without_objects_counts_in_box_rates_but_not_image_rates(boxeval, write):
    ground_truth = write(
        "gt.json", make_ground_truth(make_box(0), names=("cat", "ghost", "unused"), images=2)
    )
    predictions = write("pred.json", [make_box(0, score=0.5), make_box(500, image=2, category=2, score=0.7)])
    report = boxeval.report("thresholds", ground_truth, predictions)
    assert [report["metrics"][name] for name in COUNT_NAMES] == [1, 1, 0, 1, 0, 0, 1]
    empty_class = report["classes"][1]
    assert (empty_class["confidence"], empty_class["own_confidence"], empty_class["image_fpr"]) == (
        0.5,
        False,
        0.5,
    )
    assert report["macro"]["precision"] == 1


@pytest.mark.parametrize(
    ("objective", "confidence"),
    [("--cost fp=1,fn=5", 0.5), ("--target fppi=1", 0.5), ("--target image-fpr=0", 1)],
)
def test_a_class_without_objects_is_suppressed_only_to_satisfy_a_limit(boxeval, write, objective, confidence):
    ground_truth = write("gt.json", make_ground_truth(make_box(0), names=("cat", "ghost"), images=2))
    predictions = write("pred.json", [make_box(0, score=0.5), make_box(500, image=2, category=2, score=0.7)])
    report = boxeval.report("thresholds", ground_truth, predictions, *objective.split())
    assert report["classes"][1]["confidence"] == confidence


def test_lvis_counts_only_images_known_to_lack_the_class(boxeval, write):
    ground_truth = make_ground_truth(make_box(0), images=4)
    for image, negative_classes in zip(ground_truth["images"], [[], [1], [1], []], strict=True):
        image |= {"neg_category_ids": negative_classes, "not_exhaustive_category_ids": []}
    predictions = write("pred.json", [make_box(0, image=image, score=0.5) for image in (1, 2, 4)])
    report = boxeval.report("thresholds", write("gt.json", ground_truth), predictions, "--protocol", "lvis")
    assert [report["metrics"][name] for name in COUNT_NAMES] == [1, 1, 0, 1, 1, 0, 1]


def test_rare_classes_among_many_images_are_counted_independently(boxeval, write):
    ground_truth = write(
        "gt.json", make_ground_truth(make_box(0), make_box(0, image=2, category=2), names="ab", images=1000)
    )
    predictions = [make_box(0, image=image, category=c, score=0.5) for image in (1, 2, 3) for c in (1, 2)]
    report = boxeval.report("thresholds", ground_truth, write("pred.json", predictions))
    assert [[row[name] for name in COUNT_NAMES] for row in report["classes"]] == [[1, 2, 0, 1, 2, 0, 997]] * 2


def test_no_predictions(boxeval, write, small_files, tmp_path):
    empty_predictions = write("none.json", [])
    assert (
        "no predictions"
        in boxeval("thresholds", small_files[0], empty_predictions, "--json", "t.json", "--plots", "p").stdout
    )
    metrics = json.loads((tmp_path / "t.json").read_text())["metrics"]
    assert (metrics["confidence"], metrics["fn"], metrics["log_average_miss_rate"]) == (None, 2, 1)
    assert "split that has predictions" in boxeval.get_error("thresholds", *small_files, "--apply", "t.json")


def test_saved_thresholds_score_another_split_by_class_name(boxeval, write):
    validation = write(
        "val.json", make_ground_truth(make_box(0), make_box(50, category=2), names=("cat", "dog"))
    )
    predictions = write("val_pred.json", [make_box(0, score=0.1 + 0.2), make_box(50, category=2, score=0.7)])
    boxeval("thresholds", validation, predictions, "--target", "recall=1", "--json", "saved.json")
    same = boxeval.report("thresholds", validation, predictions, "--apply", "saved.json")
    assert "same-split" in [note["code"] for note in same["notes"]]

    objects = [make_box(100 * c, category=c) for c in (1, 2, 3)]
    test = write("test.json", make_ground_truth(*objects, names=("dog", "cat", "fox")))
    predictions = write("test_pred.json", [entry | {"score": 0.5} for entry in objects])
    report = boxeval.report("thresholds", test, predictions, "--apply", "saved.json", "--iou", 0.6)
    rows = [(row["confidence"], row["tp"], row["reached"]) for row in report["classes"]]
    assert rows == [(0.7, 0, False), (0.1 + 0.2, 1, True), (0.1 + 0.2, 1, True)]
    assert (report["source"], report["metrics"]["tp"], report["goal"]["aim"]) == ("applied", 3, "recall")
    codes = {note["code"] for note in report["notes"]}
    assert codes >= {"unsaved-classes", "other-rules", "target-missed"}
    assert "same-split" not in codes


@pytest.mark.parametrize(
    "objective", ["--beta 0.5", "--cost fp=2,fn=3", "--target image-fpr=0.05", "--conf 0.4"]
)
def test_applying_to_the_same_data_reproduces_every_metric(boxeval, write, objective):
    optimized = boxeval.report("thresholds", *EXAMPLE, *objective.split())
    applied = boxeval.report(
        "thresholds", *EXAMPLE, "--apply", write("saved.json", optimized), "--threads", 1
    )
    for section in ("goal", "metrics", "macro", "classes_micro", "classes_at_overall"):
        assert applied[section] == optimized[section]


SAVED = {"format": "boxeval-thresholds", "version": 1, "metrics": {"confidence": 0.5}, "classes": []}


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        ('{"format":\n', "saved.json:2:1: "),
        (SAVED | {"format": "boxeval-report"}, "not a thresholds file"),
        (SAVED | {"version": 3}, "later release"),
        (SAVED | {"version": 2}, "an IoU type is missing"),
        (SAVED | {"classes": [{"name": "thing", "confidence": "high"}]}, "class 1 needs"),
        (SAVED | {"goal": {"aim": "luck"}}, '"goal"'),
    ],
)
def test_bad_saved_thresholds_are_rejected(boxeval, write, small_files, content, expected_message):
    assert expected_message in boxeval.get_error(
        "thresholds", *small_files, "--apply", write("saved.json", content)
    )


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        ("--target precision=95", "from 0 to 1"),
        ("--target precision", "one target"),
        ("--target f1=0.5", "one target"),
        ("--target fpr=0.1", "image-fpr or fppi"),
        ("--target recall=0.9 --target fppi=1", "one --target"),
        ("--target recall=0.9 --beta 2", "specify one of them"),
        ("--target recall=0.9 --conf 0.5", "specify one of them"),
        ("--cost fp=1", "both costs"),
        ("--cost fp=0,fn=0", "both costs"),
        ("--cost fp=-1,fn=2", "both costs"),
        ("--beta 0", "--beta 0"),
        ("--prevalence 2", "--prevalence 2"),
        ("--negatives 1.5", "an integer"),
        ("--images 1,2 --target image-fpr=0.1", "background images"),
    ],
)
def test_invalid_objectives_are_rejected(boxeval, small_files, options, expected_message):
    assert expected_message in boxeval.get_error("thresholds", *small_files, *options.split())


def test_plots_and_their_points(boxeval, small_files, tmp_path):
    boxeval("thresholds", *small_files, "--plots", "plots", "--plot-format", "svg")
    assert "confidence 0.3" in (tmp_path / "plots/froc.svg").read_text()
    points = {
        path.stem: path.read_text().replace("thing,", "").split() for path in tmp_path.glob("plots/*.csv")
    }
    assert points == {
        "miss_rate_fppi": ["series,fppi,miss_rate,threshold", "0,1,", "0.2,0.5,0.8", "0.4,0,0.3"],
        "froc": ["series,fppi,recall,threshold", "0,0,", "0.2,0.5,0.8", "0.4,1,0.3"],
        "image_roc": ["series,fpr,recall,threshold", "0,0,", "0.5,0,", "0.5,0.5,0.8", "0.5,1,0.3", "1,1,"],
    }


def test_many_classes_name_the_weakest_and_export_all(boxeval, write, tmp_path):
    names = [f"class{number}" for number in range(1, 31)]
    objects = [make_box(20 * c, category=c) for c in range(1, 31)]
    predictions = write("pred.json", [entry | {"score": 0.5} for entry in objects[:-1]])
    boxeval(
        "thresholds",
        write("gt.json", make_ground_truth(*objects, names=names)),
        predictions,
        "--plots=p",
        "--plot-format=svg",
    )
    svg = (tmp_path / "p/miss_rate_fppi.svg").read_text()
    assert ("class30" in svg, "class29" in svg, "24 others" in svg) == (True, False, True)
    with (tmp_path / "p/froc.csv").open() as file:
        assert {row["series"] for row in csv.DictReader(file)} == {"all classes (micro)", *names}


def test_csv_has_the_metrics_of_the_json(boxeval):
    report = boxeval.report("thresholds", *EXAMPLE)
    rows = {
        row["name"]: row
        for row in csv.DictReader(io.StringIO(boxeval("thresholds", *EXAMPLE, "--csv=-").stdout))
    }
    for name in report["metrics"].keys() - {"reached"}:
        assert float(rows["all (micro)"][name]) == report["metrics"][name]
        assert float(rows["car"][name]) == report["classes"][0][name]
