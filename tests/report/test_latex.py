"""--latex: the markup itself, and what pdflatex typesets from it if TeX is installed."""

import re
import shutil
import subprocess

import pytest

from support.tiny import make_box, make_ground_truth

ESCAPED_NAMES = {
    "[1cm]": "{[}1cm]",
    "*star": "{*}star",
    "a_b & 5% #1 $x$": r"a\_b \& 5\% \#1 \$x\$",
    r"\input{x}^^M~": r"\textbackslash{}input\{x\}\textasciicircum{}\textasciicircum{}M\textasciitilde{}",
    "<a|b>": r"\textless{}a\textbar{}b\textgreater{}",
    "a---b,,-1": "a-{}-{}-b,{},-1",
    "!`''\"": r"!\textasciigrave{}\textquotesingle{}\textquotesingle{}\texttt{\char34}",
    "Straße": "Straße",
    "Δ ≥ 5 μm₂": r"\ensuremath{\Delta} \ensuremath{\geq} 5 \ensuremath{\mu}m\ensuremath{_2}",
}


def write_classes(pair, names):
    objects = [make_box(20 * index, category=index + 1) for index in range(len(names))]
    return pair(make_ground_truth(*objects, names=names), [box | {"score": 0.5} for box in objects])


def list_tables(latex):
    """The rows of each tabular environment, as lists of cells."""
    return [
        [line[: -len(r" \\")].split(" & ") for line in body.splitlines() if line.endswith(r" \\")]
        for body in re.findall(r"\\begin{tabular}(.*?)\\end{tabular}", latex, re.DOTALL)
    ]


def test_class_table_has_escaped_names(boxeval, pair):
    latex = boxeval("eval", *write_classes(pair, [*ESCAPED_NAMES, "行人", "γάτα"]), "--latex", "-").stdout
    header, total, *rows = list_tables(latex)[0]
    assert "\\begin{tabular}{lrrrrrr}\n\\toprule\n" in latex
    assert header == ["Class", "Images", "Objects", "P", "R", "mAP50", "mAP50-95"]
    assert total[-1] == r"\textbf{1.000}"
    assert [row[0] for row in rows] == [*ESCAPED_NAMES.values(), "行人", "γάτα"]
    assert "\n\n" not in latex


def test_long_table_is_split_into_equal_parts(boxeval, pair):
    names = [f"c{index}" for index in range(79)]
    first, second, *_ = list_tables(boxeval("eval", *write_classes(pair, names), "--latex", "-").stdout)
    assert first[0] == second[0]
    assert len(first) == len(second) == 41
    assert [row[0] for row in first[2:] + second[1:]] == names


def test_wide_table_is_split_by_columns(boxeval, pair):
    names = [f"class{index}" for index in range(80)]
    arguments = (*write_classes(pair, names), "--per-class", "--resamples", 0, "--latex", "-")
    tables = list_tables(boxeval("rank", *arguments).stdout)
    assert all(header[:2] == ["Rank", "Run"] and len(header) == len(row) <= 9 for header, row in tables)
    assert [title for header, _ in tables for title in header[2:]][-80:] == names


def test_repeated_tables_name_their_iou_type(boxeval, get_example):
    tables = list_tables(boxeval("errors", *get_example("masks")[:2], "--latex", "-").stdout)
    captions = [re.fullmatch(r"\\multicolumn{\d+}{l}{IoU type (\w+)}", table[0][0])[1] for table in tables]
    assert captions == ["bbox"] * (len(tables) // 2) + ["segm"] * (len(tables) // 2)


def test_comparison_has_escaped_headers_and_minus_signs(boxeval, get_example):
    ground_truth, old, new = get_example(".")
    arguments = (ground_truth, new, old, "--labels", "[a]_1,*b-2%", "--resamples", 100, "--latex", "-")
    header, *rows = list_tables(boxeval("compare", *arguments).stdout)[1]
    assert header[1:3] == [r"{[}a]\_1", r"{*}b-2\%"]
    numbers = " ".join(cell for row in rows for cell in row[1:])
    assert "$-$0.0" in numbers
    assert "-0" not in numbers


@pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs TeX")
def test_pdflatex_typesets_the_selected_table(boxeval, pair, write, tmp_path):
    boxeval("eval", *write_classes(pair, list(ESCAPED_NAMES)), "--latex", "tables.tex")
    write(
        "paper.tex",
        r"\documentclass{article}\usepackage[T1]{fontenc}\usepackage{booktabs}\begin{document}"
        r"{\def\boxevaltable{1}\input{tables}}\newpage\fontencoding{OT1}\selectfont\input{tables}\end{document}",
    )
    subprocess.run(["pdflatex", "-halt-on-error", "paper"], cwd=tmp_path, capture_output=True, check=True)
    text = subprocess.check_output(["pdftotext", "-raw", tmp_path / "paper.pdf", "-"], text=True)
    selected, everything, _ = text.replace(" ", "").replace("\n", "").split("\f")
    assert [name for name in ESCAPED_NAMES if name.isascii() and name.replace(" ", "") not in selected] == []
    assert "mAP75" in everything
    assert "mAP75" not in selected
