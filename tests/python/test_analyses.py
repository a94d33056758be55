"""Each analysis against the command, whose own tests compare it with the references."""

import json
import math
import os
import pickle
import re
import shutil
import signal
import subprocess
import sys
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sklearn_metrics

from support.tiny import make_box, make_ground_truth

pytestmark = [pytest.mark.no_sanitizer, pytest.mark.filterwarnings(r"ignore:\[")]

# The result from the package, then the subcommand's arguments. GT, OLD and NEW stand for the files.
ANALYSES = {
    "eval": (lambda _, old, new: old, "GT OLD"),
    "errors": (lambda _, old, new: old.errors(), "GT OLD"),
    "thresholds": (lambda _, old, new: old.thresholds({"precision": 0.9}), "GT OLD --target precision=0.9"),
    "compare": (
        lambda package, old, new: package.compare(old, new, labels=["a", "b"], resamples=100),
        "GT OLD NEW --labels a,b --resamples 100",
    ),
}


@pytest.fixture(scope="module", params=["data", "data/masks", "data/keypoints", "data/rotated"])
def files(request, project_root):
    names = {"GT": "ground_truth.json", "OLD": "predictions.json", "NEW": "predictions_new.json"}
    return {key: project_root / request.param / name for key, name in names.items()}


def check_interface(analysis):
    """Tables fit pandas, metrics fit MLflow, and a pickle has both."""
    for table in analysis.tables.values():
        assert pd.DataFrame(table).shape == (table.row_count, len(table))
    flat = analysis.to_dict("val/")
    assert flat
    assert all(re.fullmatch(r"val/[\w\-. /]+", key) for key in flat)
    assert all(type(value) is float and math.isfinite(value) for value in flat.values())
    copy = pickle.loads(pickle.dumps(analysis))
    assert (copy.to_dict("val/"), copy.to_json(), str(copy)) == (flat, analysis.to_json(), str(analysis))
    assert "_handle" not in vars(copy)


@pytest.mark.parametrize("subcommand", ANALYSES)
def test_an_analysis_equals_the_command(package, boxeval, files, subcommand):
    analyze, arguments = ANALYSES[subcommand]
    analysis = analyze(package, *(package.evaluate(files["GT"], files[key]) for key in ("OLD", "NEW")))
    expected = boxeval.report(subcommand, *(files.get(word, word) for word in arguments.split()))
    assert json.loads(analysis.to_json()) == expected
    check_interface(analysis)


def test_further_iou_types_have_their_own_results(package, boxeval, project_root):
    paths = [project_root / "data/masks" / name for name in ("ground_truth.json", "predictions.json")]
    result, report = package.evaluate(*paths), boxeval.report("eval", *paths)
    expected = report["iou_types"]["segm"]["metrics"]["mAP"]
    assert list(result.iou_types) == ["bbox", "segm"]
    assert result.iou_types["segm"].metrics["mAP"] == result.to_dict()["segm.mAP"] == expected
    assert result.iou_types["segm"].intervals["value"][0] == expected
    copy = pickle.loads(pickle.dumps(result)).iou_types["segm"]
    assert copy.errors().to_dict() == package.evaluate(*paths, iou_type="segm").errors().to_dict()


def test_matches_and_confusion_matrix(package, pair, tmp_path):
    objects = make_ground_truth(make_box(0), make_box(50, category=2), make_box(100), names=("cat", "dog"))
    paths = pair(
        objects, [make_box(0, h=8, score=0.9), make_box(50, score=0.8), make_box(200, category=2, score=0.7)]
    )
    result = package.evaluate(*(tmp_path / path for path in paths), conf=0.1)
    assert result.confusion_matrix.tolist() == [[1, 0, 1], [1, 0, 0], [0, 1, 0]]
    rows = pd.DataFrame(result.matches).query("kind == 'prediction'")
    assert rows["verdict"].tolist() == ["correct", "classification", "background"]
    assert rows["image_id"].tolist() == [1, 1, 1]
    assert rows["iou"].iloc[0] == 0.8


def test_slices_in_check_and_compare(package, boxeval, example):
    files = *example, example[1].with_name("predictions_new.json")
    old, new = (package.evaluate(files[0], path, slice="weather") for path in files[1:])
    options = "--baseline-predictions", files[1], "--slice", "weather", "--slice-max-drop", "AP50=0.5"
    expected = boxeval.report("check", files[0], files[2], *options)
    results = new.check(old, slice_max_drop={"AP50": 0.5}).results
    for key in ("slice", "metric", "baseline", "value"):
        assert list(results[key]) == [row[key] for row in expected["results"]]
    assert new.slice_summary["mean"][0] == expected["slice_summary"]["mAP"]["mean"]
    changes = package.compare(old, new, resamples=100).slices.to_records()
    assert [row["value"] for row in changes if row["metric"] == "mAP"] == list(new.slices["mAP"])
    by_directory = package.evaluate(files[0], files[2], slice="folder")
    verdicts = package.compare(old, by_directory, resamples=100).slices["verdict"]
    assert set(verdicts) == {"missing slice", "new slice"}
    with pytest.raises(package.UsageError, match="set the option slice"):
        new.check(package.evaluate(*example), slice_max_drop=0.5)


def test_slices_from_a_dictionary(package, example):
    images = json.loads(example[0].read_text())["images"]
    by_dictionary = package.evaluate(*example, slice={image["id"]: image["weather"] for image in images})
    assert (
        by_dictionary.slices.to_records() == package.evaluate(*example, slice="weather").slices.to_records()
    )
    with pytest.raises(package.UsageError, match="slice="):
        _ = package.evaluate(*example).slices


def test_intervals_equal_the_command(package, boxeval, example, monkeypatch):
    expected = boxeval.report("eval", *example, "--intervals", "--resamples", 100, "--seed", 3)
    assert json.loads(package.evaluate(*example, intervals=True, resamples=100, seed=3).to_json()) == expected
    result = package.evaluate(*example, resamples=100, seed=3)
    report = result.to_json()
    monkeypatch.setattr("boxeval._result.Request.evaluate", None)  # nothing is evaluated again
    assert result.intervals.to_records()[0]["low"] == expected["intervals"]["metrics"]["mAP"]["low"]
    assert result.to_json() == report


def test_check(package, example, tmp_path):
    old, new = (
        package.evaluate(*example),
        package.evaluate(example[0], example[1].with_name("predictions_new.json")),
    )
    drop = new.metrics["mAP"] - old.metrics["mAP"]
    new.to_json(tmp_path / "baseline.json")
    for baseline in (new, tmp_path / "baseline.json"):
        assert old.check(baseline=baseline, max_drop=drop + 0.001).passed
        assert not old.check(baseline=baseline, max_drop=drop - 0.001)
    check = old.check(min={"mAP50": 0.1, "car:recall": 0.999}, max=["fppi=100"])
    assert sorted(check.results["verdict"]) == ["fail", "pass", "pass"]
    assert "<failure" in check.to_junit()
    check_interface(check)
    with pytest.raises(TypeError, match="max_drop"):
        old.check(maxdrop=0.1)


def test_lint(package, write, tmp_path):
    path = tmp_path / write("gt.json", make_ground_truth(make_box(0), make_box(0), names=("cat", "dog")))
    findings = package.lint(path)
    assert not findings
    assert list(findings.findings["code"]) == ["duplicate-objects", "unused-classes"]
    assert package.lint(path, allow="duplicate-objects").passed
    assert not package.lint(path, allow=["duplicate-objects"], strict=True).passed
    check_interface(findings)


@pytest.mark.parametrize("seed", range(3))
def test_classify_equals_scikit_learn(package, seed):
    rng = np.random.default_rng(seed)
    names = np.array(["ant", "bee", "cow"])
    true_labels, scores = rng.choice(names, 200), rng.dirichlet(np.ones(3), 200)
    result = package.classify(list(true_labels), scores=scores, classes=names)
    expected = sklearn_metrics.confusion_matrix(
        true_labels, names[scores.argmax(1)], labels=list(result.classes["name"])
    )
    assert result.confusion_matrix.tolist() == expected.tolist()
    is_ant = true_labels == "ant"
    binary = package.classify(is_ant, scores=scores[:, 0] + 0.3 * is_ant * scores[:, 1], positive=True)
    assert binary.metrics["roc_auc"] == pytest.approx(
        sklearn_metrics.roc_auc_score(is_ant, scores[:, 0] + 0.3 * is_ant * scores[:, 1])
    )
    assert binary.confusion_matrix.sum() == 200
    check_interface(result)


def test_classify_takes_files_and_counts(package, boxeval, project_root):
    path = project_root / "data/classifier.csv"
    assert json.loads(package.classify(path, beta=2).to_json()) == boxeval.report(
        "classify", path, "--beta", 2
    )
    assert package.classify(counts=[9, 1, 3, 7]).metrics["precision"] == 9 / 12
    with pytest.raises(package.InputError, match="scores="):
        package.classify([0, 1], [0.2, 0.7])


def test_an_unpickled_result_reads_its_files_only_for_more(package, example, tmp_path):
    paths = [shutil.copy(path, tmp_path) for path in example]
    result = package.evaluate(*paths)
    saved = pickle.dumps(result)
    assert pickle.loads(saved).errors().to_json() == result.errors().to_json()
    shutil.copy(example[1].with_name("predictions_new.json"), paths[1])
    copy = pickle.loads(saved)
    assert copy.matches.row_count == result.matches.row_count
    assert copy.curves.ap.tolist() == result.curves.ap.tolist()
    with pytest.raises(package.InputError, match="changed"):
        copy.errors()


def test_notebook_display_keeps_names_as_text(package, pair, tmp_path):
    name = "<script>$x$</script>"
    paths = pair(make_ground_truth(make_box(0), names=(name,)), [make_box(0, score=0.9)])
    result = package.evaluate(*(tmp_path / path for path in paths))
    parser, tags, texts = HTMLParser(), [], []
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.append(tag), texts.append
    parser.feed(result._repr_html_())
    assert {"table", "img"} <= set(tags)
    assert "script" not in tags
    assert name in "".join(texts)
    assert result.to_dict(per_class=True)["mAP/_script__x___script_"] == pytest.approx(1)


def test_the_module_runs_the_command(package, boxeval, build_directory, example):
    def run_module(*arguments):
        environment = os.environ | {"PYTHONPATH": str(build_directory / "python")}
        return subprocess.run(
            [sys.executable, "-m", "boxeval", *arguments],
            env=environment,
            capture_output=True,
            text=True,
            check=False,
        )

    assert run_module("eval", *example).stdout == boxeval("eval", *example).stdout
    assert run_module("check", *example, "--min", "mAP=0.99").returncode == 1


@pytest.mark.posix_only("mkfifo and signals")
def test_an_interrupt_ends_a_blocked_call(package, build_directory, example, tmp_path):
    """The call cannot finish by itself, since the pipe stays open."""
    os.mkfifo(tmp_path / "pipe")
    script = (
        "import boxeval, sys\ntry: boxeval.evaluate(*sys.argv[1:])\nexcept KeyboardInterrupt: sys.exit(7)"
    )
    environment = os.environ | {"PYTHONPATH": str(build_directory / "python")}
    with (
        subprocess.Popen(
            [sys.executable, "-c", script, example[0], tmp_path / "pipe"],
            env=environment,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process,
        (tmp_path / "pipe").open("w"),
    ):
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 7


def test_the_cancel_flag_stops_the_library(package, example):
    options = package._options.make_options({})
    *inputs, _ = package.convert_inputs(*example, {})
    data = package._inputs.load_inputs(*inputs, options)
    options.cancel_flag.value = True
    with pytest.raises(KeyboardInterrupt):
        package._result.Request(*inputs, {}).evaluate(data, options)


def test_skipping_the_error_analysis_keeps_the_report_and_rejects_the_analysis(package, files):
    library = package._library
    *inputs, _ = package.convert_inputs(files["GT"], files["OLD"], {})
    expected = package.evaluate(files["GT"], files["OLD"])
    options = package._options.make_options({})
    library.native.boxeval_options_skip_error_analysis(options)
    result = package.evaluate(files["GT"], files["OLD"])
    result._handle = result._request.evaluate(package._inputs.load_inputs(*inputs, options), options)
    assert result.to_json() == expected.to_json()
    if list(expected.iou_types) != ["bbox"]:
        with pytest.raises(package.UsageError, match="skip_error_analysis"):
            result.errors()
