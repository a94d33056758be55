"""`eval --plots` on the example data."""

import csv
import struct
from xml.etree import ElementTree

import pytest


@pytest.fixture
def example(project_root):
    return "eval", project_root / "data/ground_truth.json", project_root / "data/predictions.json"


def test_the_curves_pass_through_the_reported_operating_point(boxeval, example, tmp_path):
    report = boxeval.report(*example, "--plots", "out", "--plot-size", "450x300")
    for name, metric in [("P", "precision"), ("R", "recall"), ("F1", "f1")]:
        with (tmp_path / f"out/Box{name}_curve.csv").open(encoding="utf-8", newline="") as file:
            rows = {float(row["confidence"]): row for row in csv.DictReader(file)}
        row = rows[round(report["metrics"]["confidence"], 6)]
        expected = {"all classes": report["metrics"][metric]} | {
            c["name"]: c[metric] for c in report["classes"]
        }
        assert {key: float(row[key]) for key in expected} == pytest.approx(expected, abs=1e-6)
        assert struct.unpack_from(">II", (tmp_path / f"out/Box{name}_curve.png").read_bytes(), 16) == (
            450,
            300,
        )


def test_the_legend_gives_the_reported_ap(boxeval, example, tmp_path):
    report = boxeval.report(*example, "--plots", "out", "--plot-format", "svg", "--plot-title", "<R&D>")
    texts = [text.text for text in ElementTree.parse(tmp_path / "out/BoxPR_curve.svg").iterfind("{*}text")]
    assert texts[0] == "<R&D>"
    for row in [*report["classes"], {"name": "all classes", **report["metrics"]}]:
        assert texts[texts.index(row["name"]) + 1] == f"{row['mAP50']:.3f}"


@pytest.mark.posix_only("fontconfig")
def test_system_fonts_load_only_when_the_built_in_font_lacks_a_glyph(boxeval, example):
    # With FC_DEBUG set, fontconfig prints a message on first use.
    options = [*example, "--plots", "out", "--plot-format", "svg", "--plot-title"]
    latin = boxeval(*options, "Piétons, пешеходы", env={"FC_DEBUG": "1"})
    chinese = boxeval(*options, "行人", env={"FC_DEBUG": "1"})
    assert "FC_DEBUG" not in latin.stdout + latin.stderr
    assert "FC_DEBUG" in chinese.stdout + chinese.stderr


@pytest.mark.parametrize("option", [("--plot-size", "10001x500"), ("--plot-font-size", "31")])
def test_out_of_range_options_are_rejected_before_any_output(boxeval, example, tmp_path, option):
    assert option[0] in boxeval.get_error(*example, "--plots", "out", "--json", "report.json", *option)
    assert not list(tmp_path.iterdir())
