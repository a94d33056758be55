"""What `errors` prints and writes."""

import csv
import random
from xml.etree import ElementTree

import pytest

from support.edge_cases import make_case
from support.tide_cases import ERROR_TYPES
from support.tiny import make_box, make_ground_truth


def read_csv(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_the_report_ranks_errors_by_delta_ap_and_truncates_the_lists(boxeval, example):
    report = boxeval.report("errors", *example)
    page = boxeval("errors", *example, "--top", 3).stdout
    ranked = sorted(report["errors"].items(), key=lambda item: -item[1]["cost_mAP"])
    rows = [line.split()[:4] for line in page.splitlines() if line.partition(" ")[0] in ERROR_TYPES]
    assert rows == [
        [name, f"{item['cost_mAP']:.4f}", f"{item['cost']:.4f}", str(item["count"])] for name, item in ranked
    ]
    worst = report["worst_images"]
    printed_rows = page.partition(f"(3 of {len(worst)})\n\n")[2].partition("\n\n")[0].splitlines()[1:]
    assert [line.split()[0] for line in printed_rows] == [item["image"] for item in worst[:3]]
    assert "Worst images" not in boxeval("errors", *example, "--top", 0).stdout


@pytest.mark.parametrize("value", ["-1", "ten", "", "2.5"])
def test_top_must_be_a_count(boxeval, example, value):
    assert "--top" in boxeval.get_error("errors", *example, f"--top={value}")


def test_the_class_table_and_plots_contain_the_same_metrics(boxeval, example, tmp_path):
    report = boxeval.report(
        "errors", *example, "--class-csv", "classes.csv", "--plots", "out", "--plot-format", "svg"
    )
    for row, entry in zip(read_csv(tmp_path / "classes.csv"), [report, *report["classes"]], strict=True):
        assert row["name"] == entry.get("name", "all")
        assert {
            name: {key: float(row[f"{name}_{key}"]) for key in ("count", "cost", "cost_mAP")}
            for name in ERROR_TYPES
        } == entry["errors"]
    assert {
        row["error"]: float(row["cost_mAP"]) for row in read_csv(tmp_path / "out/error_costs.csv")
    } == pytest.approx({name: item["cost_mAP"] for name, item in report["errors"].items()}, abs=1e-6)
    assert {
        row["class"]: float(row["mAP"]) for row in read_csv(tmp_path / "out/class_ap.csv")
    } == pytest.approx(
        {item["name"]: item["mAP"] for item in boxeval.report("eval", *example)["classes"]}, abs=1e-6
    )
    assert [int(row["predictions"]) for row in read_csv(tmp_path / "out/reliability.csv")] == [
        item["predictions"] for item in report["calibration"]["bins"]
    ]


def test_names_are_escaped(boxeval, pair, tmp_path):
    name, file_name = "=1+1</script><b>|", "=a\n\x1b[31m.jpg"
    ground_truth = make_ground_truth(make_box(0), make_box(100, category=2), names=("cat", name))
    ground_truth["images"][0]["file_name"] = file_name
    files = pair(ground_truth, [make_box(x, category=2, score=0.9) for x in (0, 100, 500)])
    outputs = [
        "--csv",
        "boxes.csv",
        "--class-csv",
        "classes.csv",
        "--markdown",
        "page.md",
        "--hard-negatives",
        "list",
    ]
    page = boxeval("errors", *files, *outputs, "--plots", "out", "--plot-format", "svg").stdout
    assert name in page
    assert "\x1b" not in page
    assert "<b>" not in (tmp_path / "page.md").read_text().replace("\\<", "")
    assert {row["class"] for row in read_csv(tmp_path / "boxes.csv")} == {"cat", "'" + name}
    assert read_csv(tmp_path / "boxes.csv")[0]["image"].startswith("'=")
    assert read_csv(tmp_path / "classes.csv")[2]["name"] == "'" + name
    assert len((tmp_path / "list").read_text().splitlines()) == 1
    for plot in ("confusion_matrix", "class_ap"):
        assert name in [
            text.text for text in ElementTree.parse(tmp_path / f"out/{plot}.svg").iterfind(".//{*}text")
        ]


def test_output_is_identical_for_any_thread_count(boxeval, pair, tmp_path):
    ground_truth, predictions = make_case(3, images=100, classes=8, objects=20)
    rng = random.Random(0)
    files = pair(
        ground_truth,
        [item | {"score": rng.randrange(100) / 100} for item in rng.choices(predictions, k=20000)],
    )
    outputs = set()
    for options in (["--threads", 1, "--cpu", "baseline"], ["--threads", 3]):
        text = boxeval("errors", *files, *options, "--json", "-", "--csv", "boxes.csv").stdout
        outputs.add((text, (tmp_path / "boxes.csv").read_text()))
    assert len(outputs) == 1


def test_top_all_lists_everything(boxeval, example):
    assert boxeval("errors", *example, "--top", "all") == boxeval("errors", *example, "--top", 10000)


@pytest.mark.parametrize("subcommand", ["errors", "thresholds"])
def test_analyses_take_one_protocol(boxeval, example, subcommand):
    assert "one protocol" in boxeval.get_error(subcommand, *example, "--protocol", "all")


def test_a_saturated_confidence_is_not_rounded_to_1(boxeval, pair, tmp_path):
    files = pair(
        make_ground_truth(make_box(0), make_box(100)),
        [make_box(0, score=0.9999995), make_box(500, score=0.9999991)],
    )
    options = ["--conf", "0.9999992", "--plots", "out", "--plot-format", "svg"]
    assert "at confidence 0.9999992" in boxeval("errors", *files, *options).stdout
    assert "at confidence 0.9999992" in boxeval("eval", *files, *options, "--html", "-").stdout
    assert "0.9999992" in boxeval("compare", *files, files[1], *options).stdout
    for name in ("BoxF1_curve", "confusion_matrix"):
        assert "confidence 0.9999992" in (tmp_path / f"out/{name}.svg").read_text()
