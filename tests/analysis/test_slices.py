"""eval --slice. A slice must score the same as its images evaluated alone."""

import csv
import json
import statistics

import pytest

from support.tiny import make_box, make_ground_truth

METRIC_NAMES = ["mAP", "mAP50", "mAP75", "precision", "recall", "f1"]


@pytest.mark.parametrize("protocol", ["coco", "ultralytics", "voc"])
@pytest.mark.parametrize("slice_key", ["folder", "weather"])
def test_equal_to_each_subset_alone(boxeval, example, protocol, slice_key):
    groups = {}
    for image in json.loads(example[0].read_text())["images"]:
        groups.setdefault(image.get(slice_key) or image["file_name"].split("/")[0], []).append(
            str(image["id"])
        )
    report = boxeval.report("eval", *example, "--protocol", protocol, "--slice", slice_key)
    assert [entry["name"] for entry in report["slices"]] == sorted(groups)
    for entry in report["slices"]:
        options = ["--images", ",".join(groups[entry["name"]]), "--conf", report["metrics"]["confidence"]]
        subset_report = boxeval.report("eval", *example, "--protocol", protocol, *options)
        assert [entry[name] for name in METRIC_NAMES] == [
            subset_report["metrics"][name] for name in METRIC_NAMES
        ]
        assert entry["images"] == subset_report["inputs"]["images"]
        for name in ("objects", "predictions", "tp", "fp", "fn"):
            assert entry[name] == sum(row[name] for row in subset_report["classes"])
    del report["slices"], report["slice_by"], report["slice_summary"]
    assert report == boxeval.report("eval", *example, "--protocol", protocol)


@pytest.fixture
def files(pair):
    """Image 1 has a true positive, 2 a false negative, and 3 only a false positive."""
    ground_truth = make_ground_truth(make_box(0), make_box(0, image=2), images=3)
    for image, name, camera in zip(
        ground_truth["images"], ["a/x.jpg", ".\\a\\b\\y.jpg", "z.jpg"], [10, 2, None], strict=True
    ):
        image.update(file_name=name, camera=camera)
    return pair(ground_truth, [make_box(0, score=0.9), make_box(0, image=3, score=0.9)])


def get_slice_scores(boxeval, files, slice_key):
    report = boxeval.report("eval", *files, "--slice", slice_key)
    return [
        (entry["name"], entry["images"], entry["mAP"] and round(entry["mAP"], 9))
        for entry in report["slices"]
    ]


def test_directories_and_numbered_fields(boxeval, files):
    assert get_slice_scores(boxeval, files, "folder") == [("a", 1, 1), ("a/b", 1, 0), (None, 1, None)]
    assert get_slice_scores(boxeval, files, "camera") == [("2", 1, 0), ("10", 1, 1), (None, 1, None)]
    assert "(none)" in boxeval("eval", *files, "--slice", "camera").stdout


@pytest.mark.parametrize(
    "table",
    [
        "image,group\na/x.jpg,day\na/b/y.jpg,night\n",
        "x.jpg,day\ny.jpg,night\n",
        "\ufefftime of day;File Name\r\nday;X.JPG\r\n\r\nnight;y\r\n;z.jpg\r\n",
        "notes\timage_id\tslice\n-\t1\tday\n-\t2\tnight\n-\t2\tnight\n",
    ],
)
def test_table_format_variants(boxeval, files, write, table):
    assert get_slice_scores(boxeval, files, write("groups.csv", table)) == [
        ("day", 1, 1),
        ("night", 1, 0),
        (None, 1, None),
    ]


def test_group_name_variants_are_merged(boxeval, files, write):
    table = write("groups.csv", "image,group\n1,Caf\u00e9\n2,cafe\u0301\n3,CAF\u00c9\n")
    assert [entry[:2] for entry in get_slice_scores(boxeval, files, table)] == [("Caf\u00e9", 3)]


def test_an_image_may_be_in_several_groups(boxeval, files, write):
    table = write("groups.csv", "image,group\n1,all\n2,all\n3,all\n1,first\nw.jpg,first\n")
    report = boxeval.report("eval", *files, "--slice", table)
    assert [(entry["name"], entry["images"]) for entry in report["slices"]] == [("all", 3), ("first", 1)]
    assert report["slices"][0]["mAP"] == report["metrics"]["mAP"]
    assert [note["count"] for note in report["notes"] if note["code"] == "slice-unknown-images"] == [1]


@pytest.mark.parametrize(
    ("table", "expected_message"),
    [
        ("image,group\nw.jpg,day\n", "none of the ground truth's images"),
        ("image,time,place\nx.jpg,day,town\n", "needs two columns"),
        ("", "needs two columns"),
        (b"image,group\nx.jpg,caf\xe9\n", "UTF-8"),
        ("image,group\n" + "".join(f"1,g{i}\n" for i in range(10001)), "more than 10000 subsets"),
    ],
    ids=range(5),
)
def test_unusable_tables_are_rejected(boxeval, files, write, table, expected_message):
    message = boxeval.get_error("eval", *files, "--slice", write("groups.csv", table))
    assert "groups.csv" in message
    assert expected_message in message


def test_other_errors(boxeval, files, pair, write):
    assert "no image record" in boxeval.get_error("eval", *files, "--slice", "weather")
    assert "absent.csv" in boxeval.get_error("eval", *files, "--slice", "absent.csv")
    assert "--slice needs --html" in boxeval.get_error("errors", *files, "--slice", "folder")
    two_images = make_ground_truth(make_box(0), images=2)
    assert "not in different directories" in boxeval.get_error(
        "eval", *pair(two_images, []), "--slice", "folder"
    )
    for image in two_images["images"]:
        image["file_name"] = f"{image['id']}/x.jpg"
    table = write("groups.csv", "image,group\nx.jpg,day\n")
    assert "groups.csv:2: more than one image" in boxeval.get_error(
        "eval", *pair(two_images, []), "--slice", table
    )


def test_the_plot_has_each_slice(boxeval, example, tmp_path):
    report = boxeval.report("eval", *example, "--slice", "weather", "--plots", "out", "--plot-format", "svg")
    rows = csv.DictReader((tmp_path / "out/slices.csv").read_text().splitlines())
    assert {row["slice"]: float(row["mAP"]) for row in rows} == pytest.approx(
        {entry["name"]: entry["mAP"] for entry in report["slices"]}, abs=1e-6
    )


@pytest.mark.parametrize("grouping", [[], ["--group-by", "clip"]])
def test_intervals_equal_those_of_each_subset_alone(boxeval, example, write, grouping):
    ground_truth = json.loads(example[0].read_text())
    for index, image in enumerate(ground_truth["images"]):
        image["clip"] = index // 10
    files = write("gt.json", ground_truth), example[1], example[1].with_name("predictions_new.json")
    options = "--resamples", 100, "--conf", 0.4, *grouping
    comparison = boxeval.report("compare", *files, "--slice", "weather", *options)
    entries = boxeval.report("eval", *files[:2], "--slice", "weather", "--intervals", *options)["slices"]
    assert entries == comparison["models"][0]["slices"]
    for entry, change in zip(entries, comparison["comparisons"][0]["slices"], strict=True):
        ids = [str(image["id"]) for image in ground_truth["images"] if image["weather"] == entry["name"]]
        expected = boxeval.report("compare", *files, "--images", ",".join(ids), *options)
        for name in METRIC_NAMES:
            assert change[name] == expected["comparisons"][0]["metrics"][name]
            interval = {bound: entry[f"{name}_{bound}"] for bound in ("low", "high")}
            assert interval == expected["models"][0]["intervals"]["metrics"][name]
        assert entry["mAP_low"] < entry["mAP"] < entry["mAP_high"]


def test_classes_absent_from_a_slice_do_not_change_its_intervals(boxeval, write):
    """With more classes than boxes, each model's slice is evaluated in only the classes that it has."""
    images = range(1, 61)
    objects = [make_box(0, image=image, category=3 + image % 4) for image in images]
    first = [box | {"score": box["image_id"] / 100} for box in objects if box["image_id"] % 5]
    second = [*first[3:], *(make_box(50, image=image, score=0.4) for image in images)]
    files = write("first.json", first), write("second.json", second)
    results = []
    for class_count in (6, 200):
        ground_truth = make_ground_truth(*objects, names=[f"c{i}" for i in range(class_count)], images=60)
        for image in ground_truth["images"]:
            image["site"] = image["id"] % 2
        options = "--slice", "site", "--resamples", 100
        report = boxeval.report("compare", write("gt.json", ground_truth), *files, *options)
        results.append(report["comparisons"][0]["slices"])
    assert results[0] == results[1]
    assert all(entry["mAP"]["low"] < entry["mAP"]["high"] for entry in results[0])


def test_mean_and_standard_deviation_of_folds(boxeval, example, write, tmp_path):
    images = json.loads(example[0].read_text())["images"][:150]  # the others form no fold
    folds = write("folds.csv", "".join(f"{image['id']},fold{i % 3}\n" for i, image in enumerate(images)))
    report = boxeval.report("eval", *example, "--slice", folds, "--slice-csv", "slices.csv")
    *_, mean_row, std_row = csv.DictReader((tmp_path / "slices.csv").read_text().splitlines())
    assert (mean_row["kind"], std_row["kind"]) == ("mean", "std")
    for name in METRIC_NAMES:
        values = [entry[name] for entry in report["slices"][:3]]
        expected = pytest.approx([statistics.mean(values), statistics.stdev(values), 3])
        assert list(report["slice_summary"][name].values()) == expected
        assert [float(mean_row[name]), float(std_row[name]), 3] == expected
    new = example[1].with_name("predictions_new.json")
    options = "--slice", folds, "--resamples", 100, "--csv", "changes.csv"
    (comparison,) = boxeval.report("compare", *example, new, *options)["comparisons"]
    rows = csv.DictReader((tmp_path / "changes.csv").read_text().splitlines())
    deltas = [
        float(row["delta"]) for row in rows if row["slice"].startswith("fold") and row["metric"] == "mAP"
    ]
    expected = pytest.approx([statistics.mean(deltas), statistics.stdev(deltas), 3])
    assert list(comparison["slice_summary"]["mAP"].values()) == expected


def test_slices_with_fewer_instances_than_classes(boxeval, pair):
    """Each image has a true positive and a missed class; only the first also has a second true positive."""
    classes = [(30, 4, 17), (4, 25), (9, 30)]
    objects = [
        make_box(100 * index, image=image) | {"category_id": category, "id": 10 * image + index}
        for image, categories in enumerate(classes, 1)
        for index, category in enumerate(categories)
    ]
    ground_truth = make_ground_truth(*objects, images=3)
    ground_truth["categories"] = [{"id": n, "name": f"class {n}"} for n in range(1, 31)]
    for image in ground_truth["images"]:
        image["camera"] = image["id"]
    predictions = [
        {key: row[key] for key in ("image_id", "category_id", "bbox")} | {"score": 0.9}
        for row in objects
        if row["id"] in (10, 12, 20, 31)
    ]
    scores = get_slice_scores(boxeval, pair(ground_truth, predictions), "camera")
    assert scores == [("1", 1, round(2 / 3, 9)), ("2", 1, 0.5), ("3", 1, 0.5)]
