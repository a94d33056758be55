"""`boxeval.rank` against the command."""

import json
import pickle
import weakref

import pandas as pd
import pytest

pytestmark = [pytest.mark.no_sanitizer, pytest.mark.filterwarnings(r"ignore:\[")]


class Records(list):
    """Unlike a list, it supports weak references."""


@pytest.mark.parametrize(("directory", "metric"), [(".", "AP50"), ("masks", "segm.mAP")])
def test_every_form_of_input_gives_the_result_of_the_command(
    package, boxeval, get_example, directory, metric
):
    gt, *paths = get_example(directory)
    expected = boxeval.report("rank", gt, *paths, "--by", metric, "--resamples", 100, "--per-class")["runs"]
    document = json.loads(gt.read_text())
    records = {path.stem: json.loads(path.read_text()) for path in paths}
    results = {path.stem: package.evaluate(gt, path) for path in paths}
    for arguments in ((gt, iter(paths)), (gt, records), (document, records), (document, paths), (results,)):
        ranking = package.rank(*arguments, by=metric, resamples=100, per_class=True)
        assert json.loads(ranking.to_json())["runs"] == expected


def test_tables_plots_and_pickles(package, get_example, tmp_path):
    gt, old, new = get_example(".")
    result = package.evaluate(gt, old)
    result.to_json(tmp_path / "old.json")
    ranking = package.rank(gt, [tmp_path / "old.json", new], labels=["old", "new"], resamples=0)
    assert ranking.best == "new"
    assert pd.DataFrame(ranking.runs)["source"].tolist() == ["predictions", "report"]
    assert ranking.classes["value"][-1] == result.classes[-1]["mAP"]
    assert ranking.to_dict()["old/mAP"] == result.metrics["mAP"]
    copy = pickle.loads(pickle.dumps(ranking))
    assert copy.to_html() == ranking.to_html()
    assert copy._repr_html_().count("<img") == 2


def test_a_generator_is_released_one_run_at_a_time(package, get_example):
    gt, *paths = get_example(".")
    references = []

    def load_run(path):
        assert not any(reference() for reference in references[:-1])
        records = Records(json.loads(path.read_text()))
        references.append(weakref.ref(records))
        return records

    ranking = package.rank(gt, map(load_run, paths * 2), resamples=0)
    assert list(ranking.runs["label"]) == ["run 2", "run 4", "run 1", "run 3"]
    assert not any(reference() for reference in references)


def test_results_that_cannot_be_paired_are_rejected(package, example):
    plain = package.evaluate(*example, resamples=100)
    for options, expected in (
        ({"seed": 1, "resamples": 100}, "cannot be paired"),
        ({"iou": 0.5}, "--iou is"),
    ):
        with pytest.raises(package.Error, match=expected):
            package.rank([plain, package.evaluate(*example, **options)])
    with pytest.raises(package.UsageError, match="names applies to none"):
        package.rank(example[0], [example[1]], names=["car"])
    with pytest.raises(TypeError, match="list of runs"):
        package.rank(*example)
