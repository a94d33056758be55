"""`boxeval compare` and `eval --intervals`. test_bootstrap.c compares the resampling with repeated images."""

import csv
import io
import json
import subprocess
import sys

import pytest

from support.tiny import make_box, make_ground_truth


@pytest.fixture
def example(project_root):
    return [
        project_root / "data" / f"{name}.json" for name in ("ground_truth", "predictions", "predictions_new")
    ]


def write_models(write, image_count, *detected_counts):
    """One object per image. Model n detects the objects of the first detected_counts[n] images."""
    gt = write(
        "gt.json",
        make_ground_truth(
            *(make_box(0, image=image + 1) for image in range(image_count)), images=image_count
        ),
    )
    return gt, *(
        write(f"{name}.json", [make_box(0, image=image + 1, score=0.9) for image in range(count)])
        for name, count in zip("abc", detected_counts, strict=False)
    )


@pytest.mark.parametrize("protocol", ["coco", "ultralytics", "yolov5", "voc", "voc07", "lvis"])
def test_changes_are_differences_of_the_two_reports(boxeval, example, protocol):
    gt, *models = example
    old, new = (boxeval.report("eval", gt, model, "--protocol", protocol) for model in models)
    result = boxeval.report("compare", *example, "--protocol", protocol, "--resamples", 200)
    (pair,) = result["comparisons"]
    assert [model["metrics"] for model in result["models"]] == [old["metrics"], new["metrics"]]
    assert list(pair["metrics"]) == list(old["metrics"])
    for name, change in pair["metrics"].items():
        before, after = old["metrics"][name], new["metrics"][name]
        assert change["delta"] == (None if before is None else after - before)
        if before is None or name == "confidence":
            assert change["low"] is change["p"] is change["verdict"] is None
        else:
            assert change["low"] <= change["delta"] <= change["high"]
            assert (change["p"] <= 0.05) == (change["verdict"] != "within noise")
    for changes, before, after in zip(pair["classes"], old["classes"], new["classes"], strict=True):
        assert changes["name"] == before["name"]
        assert changes["gained"] - changes["lost"] == after["tp"] - before["tp"]
        for name in ("mAP", "mAP50", "precision", "recall", "f1"):
            assert changes[name]["delta"] == after[name] - before[name]
    assert {entry["name"]: entry["mAP"]["verdict"] for entry in pair["classes"]}["bicycle"] == "worse"


def test_a_loss_of_recall_has_the_binomial_interval(boxeval, write):
    # 10 of 50 images lose their object. The CDF of Binomial(50, 0.2) crosses 2.5% at 5 (1.8% to 4.8%), and
    # 97.5% at 16 (96.9% to 98.6%).
    result = boxeval.report("compare", *write_models(write, 50, 50, 40), "--resamples", 20000)
    change = result["comparisons"][0]["metrics"]["recall"]
    assert [change[key] for key in ("delta", "low", "high")] == pytest.approx([-0.2, -16 / 50, -5 / 50])
    assert change["verdict"] == "worse"


def test_a_model_is_within_noise_of_itself(boxeval, example):
    result = boxeval.report("compare", example[0], example[1], example[1])
    (pair,) = result["comparisons"]
    assert (pair["baseline"], pair["model"]) == ("predictions", "predictions (2)")
    for change in (pair["metrics"]["mAP"], pair["classes"][0]["recall"]):
        assert [change[key] for key in ("delta", "low", "high", "p", "verdict")] == [
            0,
            0,
            0,
            1,
            "within noise",
        ]
    assert pair["gained"] == pair["lost"] == pair["worse_images"] == []


def test_each_later_model_is_compared_with_the_first(boxeval, write):
    files = write_models(write, 30, 15, 30, 0)
    text = boxeval("compare", *files).stdout
    assert "b is better than a" in text
    assert "c is worse than a" in text
    pairs = boxeval.report("compare", *files)["comparisons"]
    assert [pair["metrics"]["recall"]["delta"] for pair in pairs] == [0.5, -0.5]


@pytest.mark.parametrize(("images", "verdict"), [(9, "too few images"), (10, "worse")])
def test_too_few_images_get_no_verdict(boxeval, write, images, verdict):
    files = write_models(write, images, images, 1)
    (pair,) = boxeval.report("compare", *files)["comparisons"]
    assert pair["metrics"]["mAP"]["verdict"] == pair["classes"][0]["mAP"]["verdict"] == verdict
    assert ("too few images" in boxeval("compare", *files).stdout) == (images < 10)


def test_two_images_have_an_interval(boxeval, write):
    # 1 of 2 images loses its object. A resample has it 0, 1 or 2 times, with probability 1/4, 1/2, 1/4.
    gt, old, new = write_models(write, 2, 2, 1)
    keys = ("delta", "low", "high", "verdict")
    (pair,) = boxeval.report("compare", gt, old, new)["comparisons"]
    for change in (pair["metrics"]["recall"], pair["classes"][0]["recall"]):
        assert [change[key] for key in keys] == [-0.5, -1, 0, "within noise"]
        assert change["p"] == pytest.approx(2 / 4, abs=0.1)
    same = boxeval.report("compare", gt, new, new)["comparisons"][0]["metrics"]["mAP"]
    assert [same[key] for key in (*keys, "p")] == [0, 0, 0, "within noise", 1]
    interval = boxeval.report("eval", gt, new, "--intervals")["intervals"]["metrics"]["recall"]
    assert interval == {"low": 0, "high": 1}
    assert "too narrow" in boxeval("eval", gt, new, "--intervals").stdout


@pytest.mark.parametrize(("detected_count", "status"), [(8, 0), (1, 1)])
def test_a_gate_on_few_images_passes_only_insignificant_drops(boxeval, write, detected_count, status):
    gt, old, new = write_models(write, 9, 9, detected_count)
    boxeval("check", gt, new, "--baseline-predictions", old, "--max-drop", 0, "--significant", status=status)


def test_objects_gained_and_lost_and_the_worst_images(boxeval, write):
    objects = [make_box(0), make_box(100), make_box(0, image=2), make_box(100, image=2), make_box(0, image=3)]
    old = [
        make_box(0, score=0.9),
        make_box(0, image=2, score=0.6),
        make_box(100, image=2, score=0.8),
        make_box(0, image=3, score=0.1),
    ]
    new = [
        make_box(0, score=0.9),
        make_box(100, score=0.7),
        make_box(100, image=2, score=0.2),
        make_box(500, image=3, score=0.9),
    ]
    files = (
        write("gt.json", make_ground_truth(*objects, images=3)),
        write("a.json", old),
        write("b.json", new),
    )
    (pair,) = boxeval.report("compare", *files, "--conf", 0.5)["comparisons"]
    assert [(entry["image_id"], entry["x"], entry["score"]) for entry in pair["lost"]] == [
        (2, 100, 0.8),
        (2, 0, 0.6),
    ]
    assert pair["gained"] == [
        {"image_id": 1, "image": "1", "class": "thing", "x": 100, "y": 0, "w": 10, "h": 10, "score": 0.7}
    ]
    keys = ("image_id", "more_errors", "lost", "baseline_fn", "fn", "baseline_fp", "fp")
    assert [[entry[key] for key in keys] for entry in pair["worse_images"]] == [
        [2, 2, 2, 0, 2, 0, 0],
        [3, 1, 0, 1, 1, 0, 1],
    ]
    (truncated,) = boxeval.report("compare", *files, "--conf", 0.5, "--top", 1)["comparisons"]
    assert truncated["lost"] == pair["lost"][:1]
    assert truncated["counts"] == {"gained": 1, "lost": 2, "better_images": 1, "worse_images": 2}


def test_models_may_name_other_classes_and_background_images(boxeval, write):
    header = "image,class,xmin,ymin,xmax,ymax"
    rows = [f"m{image}.jpg,{name},0,0,50,50" for image in range(12) for name in ("cat", "dog")]
    gt = write("gt.csv", "\n".join([header, *rows]))
    predictions = [f"{row},0.9" for row in rows]
    a = write("a.csv", "\n".join([header + ",score", *predictions, "z.jpg,ant,0,0,9,9,0.9"]))
    b = write("b.csv", "\n".join([header + ",score", *predictions[2:], *["a.jpg,dog,0,0,9,9,0.9"] * 3]))
    (pair,) = boxeval.report("compare", gt, a, b, "--conf", 0.5)["comparisons"]
    assert [(entry["image"], entry["class"]) for entry in pair["lost"]] == [
        ("m0.jpg", "cat"),
        ("m0.jpg", "dog"),
    ]
    assert [(entry["image"], entry["more_errors"]) for entry in pair["worse_images"]] == [
        ("a.jpg", 3),
        ("m0.jpg", 2),
    ]
    cat, dog = pair["classes"]
    assert (cat["precision"]["delta"], dog["precision"]["value"]) == (0, 11 / 14)
    assert cat["recall"]["high"] == 0  # requires paired resampling


def test_only_the_seed_changes_the_output(boxeval, example):
    def run_compare(*options):
        return boxeval("compare", *example, "--json", "-", *options).stdout

    first = run_compare("--threads", 1)
    assert (
        first
        == run_compare("--threads", 2)
        == run_compare("--threads", 7)
        == run_compare("--cpu", "baseline")
        == run_compare("--seed", 0)
    )
    default_seed, other_seed = (
        json.loads(text)["comparisons"][0]["metrics"]["mAP"] for text in (first, run_compare("--seed", 1))
    )
    assert default_seed["delta"] == other_seed["delta"]
    assert 0 < abs(default_seed["low"] - other_seed["low"]) < 0.01


@pytest.mark.parametrize(
    ("paths", "labels"),
    [
        (["main.json", "./new.json"], ["main", "new"]),
        (["runs/a/val/p.json", "runs/b/val/p.json"], ["a", "b"]),
        (["runs/a/p.json", "runs/p.json"], ["a/p", "p"]),
        (["yolo_10ep_val.json", "yolo_100ep_val.json"], ["10ep", "100ep"]),
        (["v1.0/p.json", "v2.0/p.json"], ["v1.0", "v2.0"]),
        (["p.json", "-"], ["p.json", "stdin"]),
        (["archive/2025/main.json", "new.json"], ["main", "new"]),
        (["archive/a/val.json", "runs/detect/b/val.json"], ["a", "b"]),
        (["x/a/val.json", "y/a/val.json", "y/b/val.json"], ["x/a", "y/a", "y/b"]),
    ],
)
def test_labels_are_the_part_of_the_paths_that_differs(boxeval, write, paths, labels):
    predictions_json = json.dumps([make_box(0, score=1)])
    for path in paths:
        write(path, predictions_json)
    result = boxeval.report(
        "compare", write("gt.json", make_ground_truth(make_box(0))), *paths, stdin=predictions_json
    )
    assert [model["label"] for model in result["models"]] == labels


def test_labels_are_escaped_and_prefix_their_notes(boxeval, write):
    files = write_models(write, 12, 12, 0)
    output = boxeval("compare", *files, "--labels", "<b>|old, new\x1b[2J", "--markdown", "-")
    assert "<b>" not in output.stdout
    assert "\x1b" not in output.stdout + output.stderr
    assert ": new?[2J: " in output.stderr


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        (["--labels", "a"], "needs 2 comma-separated names"),
        (["--labels", "a,b,c"], "needs 2 comma-separated names"),
        (["--labels", "a,"], "needs 2 comma-separated names"),
        (["--labels", "a,a"], "twice"),
        (["--resamples", "99"], "from 100 to 100000"),
        (["--seed", "-1"], "an integer"),
        (["--top", "-1"], "non-negative integer"),
        (["--protocol", "all"], "one protocol"),
        (["missing.json"], "missing.json"),
        (["more.json"] * 99, "up to 100 models"),
    ],
)
def test_bad_usage_is_rejected(boxeval, example, options, expected_message):
    assert expected_message in boxeval.get_error("compare", *example, *options)


def parse_csv(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_csv_and_plots_contain_the_same_metrics(boxeval, example, tmp_path):
    (pair,) = boxeval.report("compare", *example, "--csv", "c.csv", "--plots", "p", "--plot-format", "svg")[
        "comparisons"
    ]
    table = {(row["class"], row["metric"]): row for row in parse_csv((tmp_path / "c.csv").read_text())}
    bars = parse_csv((tmp_path / "p/compare_classes.csv").read_text())
    assert float(table["all", "AR"]["p"]) == pair["metrics"]["AR"]["p"]
    for entry, bar in zip(pair["classes"], bars, strict=True):
        for key in ("delta", "low", "high"):
            assert float(table[entry["name"], "mAP"][key]) == entry["mAP"][key]
            assert float(bar[key]) == pytest.approx(entry["mAP"][key], abs=1e-6)
    curve = parse_csv((tmp_path / "p/compare_F1_curve.csv").read_text())
    best = max(float(row["f1"]) for row in curve if row["series"] == "predictions_new")
    assert best == pytest.approx(pair["metrics"]["f1"]["value"], abs=1e-6)
    assert f"{pair['metrics']['mAP50']['value']:.3f}" in (tmp_path / "p/compare_PR_curve.svg").read_text()


def test_eval_adds_intervals_and_changes_nothing_else(boxeval, example):
    report = boxeval.report("eval", *example[:2], "--intervals")
    intervals = report.pop("intervals")
    assert report == boxeval.report("eval", *example[:2])
    assert intervals == boxeval.report("compare", *example)["models"][0]["intervals"]
    low, high = intervals["metrics"]["mAP"].values()
    assert low < report["metrics"]["mAP"] < high
    assert f"{low:.3f} to {high:.3f}" in boxeval("eval", *example[:2], "--intervals").stdout
    rows = parse_csv(boxeval("eval", *example[:2], "--intervals", "--csv", "-").stdout)
    assert (float(rows[0]["mAP_low"]), float(rows[0]["mAP"])) == (low, report["metrics"]["mAP"])
    assert float(rows[-1]["recall_high"]) == intervals["classes"][-1]["recall"]["high"]
    assert "--intervals" in boxeval.get_error("eval", *example[:2], "--seed", 1)


@pytest.mark.no_sanitizer
def test_intervals_cover_the_true_value(boxeval, project_root):
    """A short run of the documented simulation: 240 class intervals, so 95% with a standard error of 1.4."""
    script = [sys.executable, project_root / "tools/interval_coverage.py", "--command", boxeval.path]
    options = ["--population", "2000", "--classes", "4", "--images", "100", "--trials", "60"]
    table = subprocess.run([*script, *options], capture_output=True, text=True, check=True).stdout
    (row,) = (line for line in table.splitlines() if "change in a class's mAP" in line)
    assert 90 <= float(row.split("|")[2].strip(" %")) <= 99


def test_the_plot_of_many_classes_keeps_a_small_significant_change(boxeval, write, tmp_path):
    # 80 classes of one object each change by 1, half in each direction; "common" loses 10 of 50.
    rare = [
        make_box(20 * (number % 40), 100 + 20 * (number // 40), category=number + 2) for number in range(80)
    ]
    common = [make_box(0, image=image + 1) for image in range(50)]
    names = ["common", *(f"rare{number}" for number in range(80))]
    gt = write("gt.json", make_ground_truth(*common, *rare, names=names, images=50))
    old = write("a.json", [entry | {"score": 0.9} for entry in common + rare[:40]])
    new = write("b.json", [entry | {"score": 0.9} for entry in common[10:] + rare[40:]])
    boxeval("compare", gt, old, new, "--plots", "p", "--plot-format", "svg")
    svg = (tmp_path / "p/compare_classes.svg").read_text()
    assert "more" in svg
    assert ">common<" in svg
