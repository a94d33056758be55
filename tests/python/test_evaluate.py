import ctypes
import gc
import json
import math
import os
import re
import shutil
import subprocess
import sys
import warnings

import numpy as np
import pytest

from support.edge_cases import make_case
from support.tiny import make_box, make_ground_truth

pytestmark = pytest.mark.no_sanitizer


@pytest.fixture
def run_script(build_directory, project_root, tmp_path):
    shutil.copytree(project_root / "data", tmp_path / "data", copy_function=shutil.copyfile)
    environment = os.environ | {"PYTHONPATH": str(build_directory / "python")}
    return lambda script: subprocess.run(
        [sys.executable, "-Werror", "-c", script], cwd=tmp_path, env=environment, timeout=60, check=True
    )


@pytest.mark.parametrize(
    ("keywords", "flags"),
    [
        ({}, ""),
        ({"protocol": "voc07", "conf": np.float32(0.25), "max_dets": None}, "--protocol voc07 --conf 0.25"),
        ({"iou": np.array([0.5, 0.7]), "max_dets": (1, 5, 300)}, "--iou 0.5,0.7 --max-dets 1,5,300"),
        (
            {"classes": ["bus", 1], "images": range(1, 50)},
            f"--classes bus,car --images {','.join(map(str, range(1, 50)))}",
        ),
        ({"class_agnostic": True, "threads": 1}, "--class-agnostic"),
        ({"area_ranges": [(0, 400), (400, 1e4), (1e4, math.inf)]}, "--area-ranges 400,10000"),
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_the_report_equals_that_of_the_command(package, boxeval, example, keywords, flags):
    expected = boxeval("eval", *example, *flags.split(), "--json", "-").stdout
    assert package.evaluate(*example, **keywords).to_json() == expected


def test_metrics_tables_and_files(package, boxeval, example, tmp_path):
    result, report = package.evaluate(*example), boxeval.report("eval", *example)
    assert result.metrics == report["metrics"]
    assert result.classes == report["classes"]
    assert str(result) == boxeval("eval", *example).stdout
    assert result.to_json(full=True) == boxeval("eval", *example, "--full-json", "-").stdout
    assert result.to_html() == boxeval("eval", *example, "--html", "-").stdout
    assert result.to_csv() == boxeval("eval", *example, "--csv", "-").stdout
    assert result.to_markdown(tmp_path / "a/b.md") == boxeval("eval", *example, "--markdown", "-").stdout
    assert (tmp_path / "a/b.md").read_text() == result.to_markdown()


def test_plots_equal_those_of_the_command(package, boxeval, example, tmp_path):
    package.evaluate(*example).plot(tmp_path / "ours", format="svg", title="Run 7")
    boxeval("eval", *example, "--plots", "theirs", "--plot-format", "svg", "--plot-title", "Run 7")
    actual, expected = (
        {f.name: f.read_bytes() for f in (tmp_path / d).iterdir()} for d in ("ours", "theirs")
    )
    assert actual == expected
    assert b"Run 7" in actual["BoxPR_curve.svg"]


def test_curves_agree_with_the_table_and_outlive_the_result(package, example):
    result = package.evaluate(*example)
    curves, classes, metrics = result.curves, result.classes, result.metrics
    del result
    gc.collect()
    assert curves.names == [row["name"] for row in classes]
    assert curves.ap.tolist() == pytest.approx([*(row["mAP50"] for row in classes), metrics["mAP50"]])
    index = np.abs(curves.confidence - metrics["confidence"]).argmin()
    for name in ("precision", "recall", "f1"):
        assert getattr(curves, name)[:, index] == pytest.approx(
            [*(row[name] for row in classes), metrics[name]]
        )
    assert curves.precision_at_recall.shape == (len(classes) + 1, len(curves.recall_axis))


def test_shards(package, example, write):
    records = json.loads(example[1].read_text())
    shards = [
        write(f"{parity}.json", [r for r in records if r["image_id"] % 2 == parity]) for parity in (0, 1)
    ]
    assert package.evaluate(os.fsencode(example[0]), shards).metrics == package.evaluate(*example).metrics


def test_notes_are_warnings_at_the_calling_line(package, example, write):
    with pytest.warns(package.NoteWarning, match=r"^\[no-predictions\] there are no") as caught:
        result = package.evaluate(example[0], write("none.json", []))
    assert caught[0].filename == __file__
    assert [note.code for note in result.notes] == ["no-predictions"]
    assert result.metrics["mAP"] == 0
    assert math.isnan(result.metrics["confidence"])


def test_errors_contain_the_library_message(package, boxeval, example, write):
    truncated_path = write("cut.json", example[1].read_text()[:500])
    with pytest.raises(package.InputError) as raised:
        package.evaluate(example[0], truncated_path)
    assert str(raised.value) in boxeval.get_error("eval", example[0], truncated_path)
    with pytest.raises(OSError, match=r"missing\.json"):
        package.evaluate(example[0], "missing.json")
    with pytest.raises(ValueError, match="--iou 2"):
        package.evaluate(*example, iou=2)
    with pytest.raises(TypeError, match=r"no option 'maxdets'.*max_dets"):
        package.evaluate(*example, maxdets=1)
    with pytest.raises(TypeError, match="pred is a float"):
        package.evaluate(example[0], 0.5)
    with pytest.raises(package.UsageError, match="NUL character"):
        package.evaluate(f"{example[0]}\0.bak", example[1])
    with pytest.raises(package.UsageError, match="comma"):
        package.evaluate(*example, classes=["car,bus", "truck"])


@pytest.mark.posix_only("mkfifo")
def test_other_threads_run_during_evaluation(run_script, tmp_path):
    """The library blocks on a pipe that another thread writes, which would deadlock if the GIL were held."""
    os.mkfifo(tmp_path / "pipe")
    run_script(
        "import boxeval, pathlib, threading\n"
        "content = pathlib.Path('data/predictions.json').read_bytes()\n"
        "threading.Timer(0.05, pathlib.Path('pipe').write_bytes, [content]).start()\n"
        "assert boxeval.evaluate('data/ground_truth.json', 'pipe').metrics['mAP'] > 0.5"
    )


def test_scoring_files_does_not_import_numpy(run_script):
    run_script(
        "import boxeval, sys\n"
        "boxeval.evaluate('data/ground_truth.json', 'data/predictions.json').classes\n"
        "assert 'numpy' not in sys.modules"
    )


def test_a_number_among_classes_is_an_id_even_where_it_is_a_name(package, write):
    ground_truth, results = make_case(0)
    ids = [category["id"] for category in ground_truth["categories"]]
    ground_truth["categories"] = [
        {"id": class_id, "name": str(other)} for class_id, other in zip(ids, ids[1:] + ids, strict=False)
    ]
    assert len(ids) > 1
    with warnings.catch_warnings(action="ignore"):
        result = package.evaluate(
            write("gt.json", ground_truth), write("pred.json", results), classes=[ids[0]]
        )
    assert [row["id"] for row in result.classes] == [ids[0]]


@pytest.mark.posix_only("cc")
def test_structures_and_constants_are_those_of_the_headers(package, project_root, write):
    library, assertions = package._library, []
    for name, struct_type in vars(library).items():
        if isinstance(struct_type, type) and ctypes.Structure in struct_type.__bases__:
            c_name = "boxeval" + re.sub("([A-Z])", r"_\1", name).lower()
            prefixes = {}
            if struct_type is library.Input:
                c_name = "boxeval_shape_input"
                prefixes = {f: "input." for f, _ in struct_type._fields_[:6]}
            assertions.append(f"sizeof({c_name}) == {ctypes.sizeof(struct_type)}")
            assertions += [
                f"offsetof({c_name}, {prefixes.get(f, '')}{f}) == {getattr(struct_type, f).offset}"
                for f, _ in struct_type._fields_
            ]
    assert len(assertions) > 50
    format_names = ["TEXT", "JSON", "CSV", "MARKDOWN", "FULL_JSON", "JUNIT", "HTML"]
    assertions += [f"BOXEVAL_FORMAT_{name} == {getattr(library, name)}" for name in format_names]
    source = "#include <boxeval/boxeval.h>\n" + "".join(f'_Static_assert({c}, "{c}");\n' for c in assertions)
    subprocess.run(
        ["cc", "-fsyntax-only", "-I", project_root / "include", write("check.c", source)], check=True
    )


def test_the_examples_in_the_manual(run_script, project_root, tmp_path):
    blocks = re.findall(r"```python\n(.*?)```", (project_root / "docs/python.md").read_text(), re.DOTALL)
    run_script("".join(block for block in blocks if "dist." not in block))
    assert (tmp_path / "plots/BoxPR_curve.png").exists()


def test_integral_class_metrics_are_floats(package, pair):
    (row,) = package.evaluate(*pair(make_ground_truth(make_box(0)), [make_box(0, score=0.9)])).classes
    assert [type(row[key]) for key in ("recall", "precision", "tp")] == [float, float, int]
