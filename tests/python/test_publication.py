"""Plot options, LaTeX and notebook tables from Python."""

import re

import pytest

pytestmark = [pytest.mark.no_sanitizer, pytest.mark.filterwarnings(r"ignore:\[")]


def test_outputs_equal_those_of_the_command(package, boxeval, example, tmp_path):
    options = (
        "--plot-format pdf --plot-theme dark --plot-legend inside --plot-by iou,size --plot-size 900x1500"
    )
    latex = boxeval(
        "eval",
        *example,
        "--plots",
        "shell",
        *options.split(),
        "--plot-label",
        "Recall=召回率",
        "--latex",
        "-",
    ).stdout
    result = package.evaluate(*example)
    result.plot(
        tmp_path / "python",
        format="pdf",
        theme="dark",
        legend="inside",
        by=["iou", "size"],
        size=(900, 0),
        labels={"Recall": "召回率"},
    )
    expected, actual = (
        {path.name: path.read_bytes() for path in (tmp_path / name).iterdir()} for name in ("shell", "python")
    )
    assert "BoxPR_curve_by_size.pdf" in actual
    assert actual == expected
    assert result.to_latex() == latex


def test_invalid_options_raise_and_missing_glyphs_warn(package, example, tmp_path):
    result = package.evaluate(*example)
    with pytest.raises(package.UsageError, match="no plot has the label"):
        result.plot(tmp_path, labels={"Recal": "x"})
    with pytest.raises(package.UsageError, match="evaluate and compare"):
        result.thresholds().plot(tmp_path, by="iou")
    with pytest.warns(Warning, match="missing-glyphs"):
        result.plot(tmp_path, size=(200, 200), title="\U000dfff0")


def test_notebook_class_tables_have_a_type_and_equal_decimals(package, get_example):
    page = package.evaluate(*get_example("masks")[:2])._repr_html_()
    assert re.findall("<h4>(.*?)</h4>", page) == ["classes (bbox)", "classes (segm)"]
    assert {len(decimals) for decimals in re.findall(r"<td>\d+\.(\d+)</td>", page)} == {3}
