"""`boxeval rank`, against `eval` and `compare`, whose own tests compare them with the references."""

import csv
import gzip
import io
import json
import xml.etree.ElementTree as ET

import pytest

from support.tiny import make_box, make_ground_truth

IMAGE_COUNT = 50
FAST = ("--resamples", 100)
SVG_PLOTS = ("--plots", "out", "--plot-format", "svg")


def make_run(detected_count, fp_count=0):
    """Detects the objects of the first images, and adds false positives with the same score."""
    detections = [make_box(0, image=image + 1, score=0.9) for image in range(detected_count)]
    return detections + [make_box(60, image=image + 1, score=0.9) for image in range(fp_count)]


@pytest.fixture
def gt(write):
    """One object per image, in ten videos."""
    objects = (make_box(0, image=image + 1) for image in range(IMAGE_COUNT))
    document = make_ground_truth(*objects, images=IMAGE_COUNT)
    for image in document["images"]:
        image["camera"] = image["id"] % 10
    return write("gt.json", document)


@pytest.fixture
def epochs(write):
    counts = {1: 20, 10: 49, 2: 40, 3: 50}
    return [write(f"runs/epoch{epoch}/predictions.json", make_run(count)) for epoch, count in counts.items()]


def list_values(result, *keys):
    return [tuple(run[key] for key in keys) for run in result["runs"]]


def read_csv(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_runs_are_ordered_and_ties_have_the_binomial_interval(boxeval, gt, epochs):
    result = boxeval.report("rank", gt, *epochs, "--by", "recall", "--resamples", 20000)
    # (49/50)^50 = 36% of the resamples lack the one image that epoch10 misses.
    assert list_values(result, "rank", "label", "value", "tied_with_best") == [
        (1, "epoch3", 1, True),
        (2, "epoch10", 0.98, True),
        (3, "epoch2", 0.8, False),
        (4, "epoch1", 0.4, False),
    ]
    # The CDF of Binomial(50, 0.2) crosses 2.5% at 5, and 97.5% at 16.
    assert list_values(result, "low", "high")[2] == pytest.approx((-16 / 50, -5 / 50))


@pytest.mark.parametrize(
    ("directory", "metric", "options"),
    [
        (".", "mAP", []),
        (".", "mAP_small", []),
        (".", "precision", ["--protocol", "ultralytics"]),
        (".", "AR", ["--group-by", "weather"]),
        (".", "mAP", ["--protocol", "visdrone"]),
        ("masks", "segm.mAP", []),
        ("keypoints", "keypoints.AR50", []),
        ("rotated", "mAP50", ["--protocol", "dota"]),
    ],
)
def test_metrics_and_intervals_are_those_of_compare(boxeval, get_example, directory, metric, options):
    gt, *runs = get_example(directory)
    result = boxeval.report("rank", gt, *runs, "--by", metric, *FAST, *options)
    paths = [gt.with_name(run["label"] + ".json") for run in result["runs"]]
    comparison = boxeval.report("compare", gt, *paths, *FAST, *options)
    iou_type, _, name = metric.rpartition(".")
    section = comparison["iou_types"][iou_type] if iou_type else comparison
    expected = section["comparisons"][0]["metrics"][name]
    assert expected["delta"] * (1 if result["higher_is_better"] else -1) < 0
    assert list_values(result, "delta", "low", "high", "p")[1] == tuple(
        expected[key] for key in ("delta", "low", "high", "p")
    )
    for run, model in zip(result["runs"], section["models"], strict=True):
        assert (run["iou_types"][iou_type] if iou_type else run)["metrics"] == model["metrics"]


def test_whole_groups_are_resampled(boxeval, gt, epochs):
    options = ("--by", "recall", "--group-by", "camera", *FAST)
    result = boxeval.report("rank", gt, *epochs, *options)
    # epoch2 misses exactly one of the five images of each camera, so every resample has the same change.
    assert result["groups"] == 10
    assert list_values(result, "low", "high")[2] == pytest.approx((-0.2, -0.2))


def test_lower_is_better_and_an_empty_run_never_wins(boxeval, write, gt):
    runs = [write(f"{name}.json", run) for name, run in [("empty", []), ("a", make_run(50, 11))]]
    runs.append(write("b.json", make_run(50, 1)))
    result = boxeval.report("rank", gt, *runs, "--by", "fp", "--resamples", 20000)
    assert list_values(result, "label", "value")[:2] == [("b", 1), ("a", 11)]
    assert list_values(result, "low", "high", "tied_with_best")[1] == (5, 16, False)  # Binomial(50, 0.2)
    assert result["higher_is_better"] is False


def test_background_images_stay_paired_and_share_one_denominator(boxeval, write):
    row = "0 0.5 0.5 0.2 0.2"
    for image in range(20):
        write(f"labels/{image}.txt", row)
        for run in "ab":
            write(f"{run}/{image}.txt", f"{row} 0.9")
    for name in ("a/x1", "a/x2", "b/x0", "b/x1", "b/x2"):
        write(f"{name}.txt", f"{row} 0.9")
    result = boxeval.report("rank", "labels", "a", "b", "--by", "fppi", "--resamples", 5000)
    # Only x0 differs, and the CDF of its Poisson(1) weight crosses 97.5% at 3 (92.0% to 98.1%).
    assert [run["value"] for run in result["runs"]] == pytest.approx([2 / 23, 3 / 23])
    assert list_values(result, "low", "high")[1] == pytest.approx((0, 3 / 23))
    assert "2 runs on 23 images" in boxeval("rank", "labels", "a", "b", "--by", "fppi", *FAST).stdout


@pytest.mark.parametrize("options", [["--resamples", 0], ["--by", "image_recall"]])
def test_without_a_bootstrap_no_tie_is_claimed(boxeval, gt, epochs, options):
    result = boxeval.report("rank", gt, *epochs, *options)
    assert list_values(result, "tied_with_best", "low") == [(None, None)] * 4
    assert ("ties-untested" in [note["code"] for note in result["notes"]]) == ("--by" in options)


def test_many_runs_have_distinct_labels_and_equal_values_share_a_rank(boxeval, write, gt):
    runs = [write(f"runs/model_{index}/predictions.json", make_run(1 + index // 149)) for index in range(150)]
    result = boxeval.report("rank", gt, *(run.parent for run in runs), runs[0].parent, *FAST)
    assert list_values(result, "rank", "label")[:5] == [
        (1, "model_149"),
        (2, "model_0"),
        (2, "model_0 (2)"),
        (2, "model_1"),
        (2, "model_2"),
    ]
    assert len(result["runs"]) == 151
    assert len(result["notes"]) < 10


def test_a_report_ranks_as_its_predictions_do(boxeval, get_example):
    gt, old, new = get_example("masks")
    for name, run in (("old", old), ("new", new)):
        boxeval("eval", gt, run, "--json", f"{name}.json")
    options = ("--by", "segm.AP@0.5", "--per-class", "--labels", "old,new", *FAST)
    keys = ("label", "value", "metrics", "iou_types", "classes")
    expected = list_values(boxeval.report("rank", gt, old, new, *options), *keys)
    for inputs in (["old.json", "new.json"], [gt, "old.json", "new.json"], [gt, "old.json", new]):
        result = boxeval.report("rank", *inputs, *options)
        assert list_values(result, *keys) == expected
        assert dict(list_values(result, "label", "tied_with_best"))["old"] is None
        assert "no predictions to resample" in result["notes"][-1]["message"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [(["--iou", "0.5"], "--iou is"), (["--conf", "0.5"], "--conf is"), (["--images", "1,2"], "--images is")],
)
def test_a_report_with_other_settings_is_rejected(boxeval, gt, epochs, options, expected):
    boxeval("eval", gt, epochs[0], "--json", "plain.json")
    boxeval("eval", gt, epochs[0], "--json", "other.json", *options)
    for inputs in (["plain.json", "other.json"], ["other.json", "plain.json"], [gt, epochs[1], "other.json"]):
        assert expected in boxeval.get_error("rank", *inputs)
    boxeval("rank", gt, "other.json", "other.json")


def test_a_report_of_other_ground_truth_is_rejected(boxeval, gt, epochs, example):
    boxeval("eval", *example, "--json", "other.json")
    for runs in (["other.json"], ["other.json", epochs[0]]):
        assert "the ground truth differs" in boxeval.get_error("rank", gt, *runs)


def test_conflicting_defaults_are_rejected_in_either_order(boxeval, write, get_example):
    gt, boxed, _ = get_example("masks")
    records = json.loads(boxed.read_text())
    bare = write("bare.json", [{key: row[key] for key in row if key != "bbox"} for row in records])
    for runs in ([bare, boxed], [boxed, bare]):
        assert "--iou-type" in boxeval.get_error("rank", gt, *runs, "--resamples", 0)
        assert "--pred-area" in boxeval.get_error("rank", gt, *runs, "--resamples", 0, "--by", "segm.mAP")
    options = ("--by", "segm.mAP", "--pred-area", "mask", "--resamples", 0)
    result = boxeval.report("rank", gt, write("empty.json", []), bare, boxed, *options)
    expected = boxeval.report("eval", gt, bare)["metrics"]
    assert result["iou_type"] == "segm"
    assert [run["metrics"] for run in result["runs"][:2]] == [expected, expected]
    assert list_values(result, "label", "value")[2] == ("empty", 0)


def test_an_empty_run_is_not_tied_with_an_equal_value(boxeval, write, gt):
    runs = write("empty.json", []), write("a.json", make_run(50))
    result = boxeval.report("rank", gt, *runs, "--by", "fp", *FAST)
    assert list_values(result, "label", "value", "tied_with_best") == [("a", 0, True), ("empty", 0, False)]


def test_a_gzipped_report_is_recognized(boxeval, write, gt, epochs):
    write("old.json.gz", gzip.compress(boxeval("eval", gt, epochs[0], "--json", "-").stdout.encode()))
    write("new.json.gz", gzip.compress(epochs[3].read_bytes()))
    result = boxeval.report("rank", gt, "old.json.gz", "new.json.gz", "--by", "recall", *FAST)
    assert list_values(result, "source", "value") == [("predictions", 1), ("report", 0.4)]


def read_plot_texts(tmp_path, name):
    return list(ET.parse(tmp_path / f"out/rank_{name}.svg").getroot().itertext())


def test_the_plots_name_untested_runs_and_omitted_reports(boxeval, tmp_path, gt, epochs):
    boxeval("eval", gt, epochs[3], "--json", "report.json")
    boxeval("rank", gt, "report.json", epochs[0], *FAST, *SVG_PLOTS)
    assert {"best", "not tested"} <= set(read_plot_texts(tmp_path, "metric"))
    assert "no curve (1 of 2 runs). The best run is" in " ".join(read_plot_texts(tmp_path, "PR_curve"))


def test_the_plot_titles_name_a_restricted_class_and_area_range(boxeval, tmp_path, example):
    options = ("--classes", "bus", "--area-ranges", "0:9000,0:400,400:4096,4096:9000")
    boxeval("eval", *example, *options, "--json", "report.json")
    for inputs in (["report.json"], [*example, *options]):
        boxeval("rank", *inputs, "--resamples", 0, *SVG_PLOTS)
        assert "mAP by run — bus — area 0 to 9000" in read_plot_texts(tmp_path, "metric")
    assert "Precision–recall curves — bus — area 0 to 9000" in read_plot_texts(tmp_path, "PR_curve")


def test_every_output_has_the_runs_in_its_order(boxeval, tmp_path, gt, epochs):
    exports = ("--csv", "r.csv", "--markdown", "r.md", "--latex", "r.tex", "--html", "r.html")
    text = boxeval("rank", gt, *epochs, "--by", "recall", "--per-class", *FAST, *exports, *SVG_PLOTS).stdout
    assert "Best by recall: epoch3, with 1.0000. 1 run cannot be told from it: epoch10." in text
    for output in (text, *((tmp_path / name).read_text() for name in exports[1::2])):
        assert output.index("epoch3") < output.index("epoch10") < output.index("epoch2")
    rows = read_csv((tmp_path / "r.csv").read_text())
    assert [float(list(row.values())[-1]) for row in rows] == [1, 0.98, 0.8, 0.4]
    assert [tuple(row.values()) for row in read_csv((tmp_path / "out/rank_metric.csv").read_text())] == [
        ("epoch1", "0.4", "worse"),
        ("epoch2", "0.8", "worse"),
        ("epoch3", "1", "best"),
        ("epoch10", "0.98", "tied with best"),
    ]
    assert (tmp_path / "r.html").read_text().count("<svg") == 2
    assert "0.85,0.9,0.95</dd>" in (tmp_path / "r.html").read_text()


def test_the_title_of_the_page_is_escaped(boxeval, gt, epochs):
    page = boxeval("rank", gt, epochs[0], "--html", "-", "--title", "a <b>", *FAST).stdout
    assert "<h1>a &lt;b&gt;</h1>" in page


def test_with_many_runs_the_plots_name_the_best(boxeval, write, tmp_path, gt):
    runs = [
        write(f"e{index}.json", make_run(50 - abs(index - 37) // 2 - (index != 37))) for index in range(90)
    ]
    boxeval("rank", gt, *runs, "--resamples", 0, *SVG_PLOTS)
    metric_texts, curve_texts = (read_plot_texts(tmp_path, name) for name in ("metric", "PR_curve"))
    assert "e37" in metric_texts
    assert "e38" not in metric_texts
    assert {"e37", "85 others"} <= set(curve_texts)
    assert len({row["series"] for row in read_csv((tmp_path / "out/rank_PR_curve.csv").read_text())}) == 90


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--by", "speed"], "choose from mAP, mAP50"),
        (["--by", "confidence"], "choose from mAP, mAP50"),
        (["--by", "mAP_large"], "undefined for every run"),
        (["--by", "segm.mAP"], "has only bbox"),
        (["--protocol", "all"], "one protocol"),
        (["--resamples", 0, "--group-by", "camera"], "--resamples 0"),
        (["--labels", "a,b"], "needs 4"),
    ],
)
def test_invalid_options(boxeval, gt, epochs, options, expected):
    assert expected in boxeval.get_error("rank", gt, *epochs, *options)


def test_invalid_arguments(boxeval, gt, epochs):
    boxeval("eval", gt, epochs[0], "--json", "report.json")
    assert "no run to rank" in boxeval.get_error("rank", gt)
    assert "needs the ground truth" in boxeval.get_error("rank", "report.json", epochs[0])
    assert "does not use --iou" in boxeval.get_error("rank", "report.json", "--iou", 0.5)
    assert "only `rank` accepts" in boxeval.get_error("compare", gt, *epochs, "--resamples", 0)
