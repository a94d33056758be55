"""lvis-fixed, visdrone, crowdhuman and open-images, against hand-computed values and those that
record_benchmarks.py stored from their references."""

import json
from pathlib import Path

import pytest

from support.benchmark_cases import CASE_COUNT, CASE_WRITERS, format_rows, make_crowdhuman_records, write_odgt
from support.tiny import make_box, make_ground_truth

STORED = json.loads(Path(__file__).with_name("benchmarks.json").read_text())

# Two objects and a region. The predictions: a match, two in the region, background, and a match of IoU 0.6.
OBJECTS, REGION = [(0, 0, 10, 10), (20, 0, 10, 10)], (50, 50, 40, 40)
PREDICTIONS = [
    ((0, 0, 10, 8), 0.9),
    ((60, 60, 10, 10), 0.8),
    ((70, 70, 10, 10), 0.7),
    ((0, 50, 10, 10), 0.6),
    ((20, 0, 10, 6), 0.5),
]


def select_metrics(report, expected):
    return {name: report["metrics"][name] for name in expected}


def get_note_codes(report):
    return {note["code"] for note in report["notes"]}


@pytest.mark.parametrize("protocol", CASE_WRITERS)
@pytest.mark.parametrize("seed", range(CASE_COUNT))
def test_equals_the_reference(boxeval, write, protocol, seed):
    report, expected = boxeval.report("eval", *CASE_WRITERS[protocol](write, seed)), STORED[protocol][seed]
    assert report["rule_set"] == protocol
    assert select_metrics(report, expected) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(
    ("protocol", "expected"),
    [
        # TP, FP, TP: one trapezoid of width 1/2 from precision 1/2 to 2/3.
        ("crowdhuman", {"mAP": 7 / 24, "MR-2": 0.5}),
        # The region is a third object: TP, TP, FP, TP.
        ("open-images", {"mAP": (1 + 1 + 3 / 4) / 3}),
    ],
)
def test_example(boxeval, pair, protocol, expected):
    ground_truth = make_ground_truth(*(make_box(*box) for box in OBJECTS), make_box(*REGION, iscrowd=1))
    files = pair(ground_truth, [make_box(*box, score=score) for box, score in PREDICTIONS])
    assert select_metrics(boxeval.report("eval", *files, "--protocol", protocol), expected) == pytest.approx(
        expected
    )


def test_visdrone_example(boxeval, write):
    write("gt/a.txt", format_rows([*([*box, 1, 4, 0, 0] for box in OBJECTS), [*REGION, 0, 0, 0, 0]]))
    write("pred/a.txt", format_rows([*box, score, 4, -1, -1] for box, score in PREDICTIONS))
    report = boxeval.report("eval", "gt", "pred", "--protocol", "visdrone")
    # AP is 5/6 at three thresholds, and 1/2 at four.
    expected = {"mAP": 0.45, "mAP50": 5 / 6, "mAP75": 0.5}
    assert select_metrics(report, expected) == pytest.approx(expected)
    assert "excluded-by-protocol" in get_note_codes(report)


def test_visdrone_limits_the_regions_of_an_image(boxeval, write):
    write(
        "gt/a.txt",
        format_rows([[5, 5, 9, 9, 1, 4, 0, 0], *([x, 50, 1, 1, 0, 0, 0, 0] for x in range(1, 1002))]),
    )
    write("pred/a.txt", "5,5,9,9,0.5,4,-1,-1\n")
    assert "more than 1000 ignore regions" in boxeval.get_error(
        "eval", "gt", "pred", "--protocol", "visdrone"
    )


def test_visdrone_warns_that_a_crowd_is_missed(boxeval, pair):
    files = pair(
        make_ground_truth(make_box(0), make_box(50, iscrowd=1)), [make_box(x, score=0.9) for x in (0, 50)]
    )
    report = boxeval.report("eval", *files, "--protocol", "visdrone")
    assert report["metrics"]["mAP"] == 0.5
    assert "crowds-counted" in get_note_codes(report)


def test_crowdhuman_needs_image_sizes_unless_a_baseline_was_saved_without(boxeval, write):
    labels, results = make_crowdhuman_records(0, 3)
    gt, sized = write_odgt(write, "gt.odgt", labels), write_odgt(write, "sized.odgt", results)
    report = boxeval.report("eval", gt, sized, "--protocol", "crowdhuman")
    del results[0]["width"], results[0]["height"]
    files = gt, write_odgt(write, "results.odgt", results)
    message = boxeval.get_error("eval", *files, "--protocol", "crowdhuman")
    assert "clips boxes to their image" in message and "--image-sizes" in message
    boxeval("eval", *files, "--protocol", "crowdhuman", "--image-size", "120x90")
    check = boxeval.report("check", *files, "--baseline", write("baseline.json", report), "--max-drop", "0.1")
    assert "unclipped-boxes" in get_note_codes(check)


@pytest.mark.parametrize("protocol", ["visdrone", "crowdhuman", "open-images"])
def test_resamples_of_identical_groups_reproduce_the_metrics(boxeval, pair, write, protocol):
    """Every group has the same three images, so each resample is the dataset itself."""
    objects, predictions, groups = [], [], [["image", "group"]]
    for image in range(1, 37):
        group, index = divmod(image - 1, 3)
        groups.append([image, group])
        objects += [make_box(50 * i, image=image, category=1 + (i > 3)) for i in range(3 + index)]
        for i, x in enumerate([0, 500, 52, 600, 101, 200, 700, 150][index:]):  # tied in pairs
            score = 0.9 - i // 2 / 10 - index / 100
            predictions.append(make_box(x, image=image, category=1 + (x == 200), score=score))
    files = pair(make_ground_truth(*objects, names=("a", "b"), images=36), predictions)
    options = ["--intervals", "--resamples", "100", "--group-by", write("groups.csv", format_rows(groups))]
    report = boxeval.report("eval", *files, "--protocol", protocol, *options)
    for name in {"mAP", "AR", "AR1", "MR-2"} & {name for name, value in report["metrics"].items() if value}:
        interval = report["intervals"]["metrics"][name]
        assert [interval["low"], interval["high"]] == pytest.approx([report["metrics"][name]] * 2), name


def test_a_recall_from_a_separate_matching_has_no_interval(boxeval, write):
    report = boxeval.report("eval", *CASE_WRITERS["visdrone"](write, 1), "--intervals", "--resamples", "100")
    assert report["intervals"]["metrics"]["AR10"]["low"] is None
    assert report["intervals"]["metrics"]["AR"]["low"] > 0


def test_a_lower_miss_rate_is_better(boxeval, write):
    labels, results = make_crowdhuman_records(0)
    worse = [
        record | {"dtboxes": [box | {"score": 1 - box["score"]} for box in record["dtboxes"]]}
        for record in results
    ]
    for name, records in {"gt": labels, "good": results, "bad": worse}.items():
        write_odgt(write, f"{name}.odgt", records)
    protocol = ["--protocol", "crowdhuman"]
    comparison = boxeval(
        "compare", "gt.odgt", "good.odgt", "bad.odgt", *protocol, "--resamples", "200"
    ).stdout
    assert any("MR-2" in line and "worse" in line for line in comparison.splitlines())
    for baseline, candidate, status in (("good", "bad", 1), ("bad", "good", 0)):
        boxeval("eval", "gt.odgt", f"{baseline}.odgt", *protocol, "--json", "baseline.json")
        rule = ["--baseline", "baseline.json", "--max-drop", "MR-2=0.01"]
        boxeval("check", "gt.odgt", f"{candidate}.odgt", *rule, status=status)
    boxeval("check", "gt.odgt", "good.odgt", *protocol, "--max", "MR-2=0.5", status=1)


@pytest.mark.parametrize("protocol", CASE_WRITERS)
def test_analyses_accept_the_protocol(boxeval, write, protocol):
    arguments = CASE_WRITERS[protocol](write, 0)
    boxeval("errors", *arguments)
    boxeval("thresholds", *arguments)


@pytest.mark.parametrize(("protocol", "key"), [("visdrone", "{:03}"), ("open-images", "{:03}f")])
def test_a_slice_equals_its_images_alone(boxeval, write, protocol, key):
    arguments, images = CASE_WRITERS[protocol](write, 1), [key.format(index) for index in range(4)]
    groups = write("groups.csv", format_rows([["image", "group"], *([image, "first"] for image in images)]))
    first_slice = boxeval.report("eval", *arguments, "--slice", groups)["slices"][0]
    assert (
        first_slice["mAP"]
        == boxeval.report("eval", *arguments, "--images", ",".join(images))["metrics"]["mAP"]
    )


@pytest.mark.parametrize("protocol", CASE_WRITERS)
def test_protocol_all_lists_the_benchmark_of_the_data(boxeval, write, protocol):
    arguments = ["all" if argument == protocol else argument for argument in CASE_WRITERS[protocol](write, 0)]
    report = boxeval.report("eval", *arguments, *([] if "all" in arguments else ["--protocol", "all"]))
    rows = {row["name"]: row["mAP"] for row in report["protocols"] if row["name"] in CASE_WRITERS}
    assert rows == {protocol: pytest.approx(STORED[protocol][0]["mAP"])}


@pytest.mark.parametrize("protocol", ["visdrone", "crowdhuman", "open-images"])
def test_the_default_protocol_points_to_the_benchmark(boxeval, write, protocol):
    files = CASE_WRITERS[protocol](write, 0)[:2]
    assert f"pass --protocol {protocol}" in boxeval("eval", *files).stderr
    assert "[benchmark-protocol]" not in boxeval("eval", *files, "--protocol", "coco").stderr


def test_combinations_without_meaning_are_errors(boxeval, example, get_example):
    assert "--class-agnostic" in boxeval.get_error(
        "eval", *example, "--protocol", "lvis-fixed", "--class-agnostic"
    )
    for protocol in ("visdrone", "crowdhuman"):
        error = boxeval.get_error(
            "eval", *get_example("masks")[:2], "--protocol", protocol, "--iou-type", "segm"
        )
        assert "does not define segm" in error


@pytest.mark.parametrize("protocol", ["open-images", "visdrone", "lvis"])
def test_crowdhuman_regions_are_never_missed(boxeval, write, protocol):
    gtboxes = [{"tag": "person", "fbox": OBJECTS[0]}, {"tag": "mask", "fbox": REGION}]
    labels = write_odgt(write, "gt.odgt", [{"ID": "a", "gtboxes": gtboxes}])
    dtboxes = [{"box": OBJECTS[0], "score": 0.5}]
    results = write_odgt(write, "results.odgt", [{"ID": "a", "dtboxes": dtboxes}])
    assert boxeval.report("eval", labels, results, "--protocol", protocol)["metrics"]["AR"] == 1


def test_slices_have_the_miss_rate(boxeval, write):
    inputs = CASE_WRITERS["crowdhuman"](write, 0)
    labels = sorted(make_crowdhuman_records(0)[0], key=lambda record: record["ID"])
    write_odgt(write, "gt.odgt", labels)  # a slice orders equal scores by image name
    names = [record["ID"] for record in labels]
    groups = "image,group\n" + "".join(f'"{name}",{"ab"[i % 2]}\n' for i, name in enumerate(names))
    sliced = *inputs, "--slice", write("groups.csv", groups)
    expected = boxeval.report("eval", *inputs, "--images", write("a.txt", "\n".join(names[::2])))["metrics"][
        "MR-2"
    ]
    assert boxeval.report("eval", *sliced)["slices"][0]["MR-2"] == pytest.approx(expected)
    assert boxeval("eval", *sliced, "--json", "baseline.json").stdout.count("MR-2") == 2
    boxeval("check", *sliced, "--baseline", "baseline.json", "--slice-max-drop", "MR-2=0")
    for margin, status in (1e-6, 0), (-1e-6, 1):
        boxeval("check", *sliced, "--slice-max", f"a:MR-2={expected + margin}", status=status)
