"""VisDrone-DET labels and results."""

import pytest

from support.box_files import SPREADSHEET_STYLES, get_map, get_note_counts

LABELS = "10,10,20,20,1,4,0,0\n50,10,20,20,1,10,0,1,\n200,200,100,100,0,0,0,0\n400,10,20,20,0,11,0,0\n"
RESULTS = "10,10,20,20,0.8,4,-1,-1\n50,10,20,20,0.7,10,-1,-1\n"


@pytest.fixture(autouse=True)
def labels(write):
    write("gt/0.txt", "")
    write("gt/a.txt", LABELS)


def get_class_aps(report):
    return {row["name"]: row["mAP50"] for row in report["classes"] if row["mAP50"] is not None}


@pytest.mark.parametrize("protocol", ["coco", "visdrone"])
def test_a_region_absorbs_every_class_and_others_is_no_object(boxeval, write, protocol):
    """The car on the "others" object is a false positive, as in the toolkit."""
    in_region = "210,210,20,20,0.9,4,-1,-1\n210,210,20,20,0.9,10,-1,-1\n"
    write("pred/a.txt", in_region + "400,10,20,20,0.9,4,-1,-1\n400,10,20,20,0.9,11,-1,-1\n" + RESULTS)
    report = boxeval.report("eval", "gt", "pred", "--protocol", protocol)
    assert get_class_aps(report) == pytest.approx({"car": 0.5, "motor": 1})
    assert "unscored-rows" in {note["code"] for note in report["notes"]}


@pytest.mark.parametrize("protocol", ["ultralytics", "voc", "lvis", "open-images", "crowdhuman"])
def test_regions_and_others_are_never_missed(boxeval, write, protocol):
    write("pred/a.txt", RESULTS)
    report = boxeval.report("eval", "gt", "pred", "--protocol", protocol, "--image-size", "640x480")
    assert report["metrics"]["AR"] == 1


def test_coco_results_use_the_class_ids(boxeval, write):
    results = write(
        "pred.json", [{"image_id": "a", "category_id": 4, "bbox": [10, 10, 20, 20], "score": 0.9}]
    )
    assert get_class_aps(boxeval.report("eval", "gt", results)) == pytest.approx({"car": 1, "motor": 0})


def test_results_that_count_classes_from_0_keep_class_0(boxeval, write):
    write("gt/a.txt", "10,10,20,20,1,1,0,0\n")
    write("pred/a.txt", "10,10,20,20,0.9,0,-1,-1\n")
    assert get_class_aps(boxeval.report("eval", "gt", "pred", "--class-map", "index0")) == pytest.approx(
        {"pedestrian": 1}
    )
    assert "--class-map index0" in boxeval.get_error("eval", "gt", "pred")


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ("1,1,5,5,1,4,0", "gt/a.txt:5: 7 numbers"),
        ("1,1,5,5,1,12,0,0", "gt/a.txt:5: the class is 12"),
        ("1,1,5,5,0.5,4,-1,-1", "give the ground truth first"),
    ],
)
def test_invalid_labels(boxeval, write, row, expected):
    write("gt/a.txt", LABELS + row)
    write("pred/a.txt", RESULTS)
    assert expected in boxeval.get_error("eval", "gt", "pred")


def test_a_malformed_first_row_is_reported_as_visdrone(boxeval, write):
    write("pred/a.txt", "10,10,20,nan,0.8,4,-1,-1\n" + RESULTS)
    assert "where a VisDrone row has 8" in boxeval.get_error("eval", "gt", "pred")


def format_boxes(class_ids, score, ending):
    return "".join(f"{30 * i},10,20,20,{score},{class_id},{ending}\n" for i, class_id in enumerate(class_ids))


@pytest.mark.parametrize("class_ids", [[4] * 6, range(1, 10)])
@pytest.mark.parametrize("region_count", [1, 20])
def test_regions_are_not_evidence_for_a_class_mapping(boxeval, write, class_ids, region_count):
    regions = [f"{50 * i},200,40,40" for i in range(region_count)]
    write("gt/a.txt", format_boxes(class_ids, 1, "0,0") + "".join(f"{box},0,0,0,0\n" for box in regions))
    rows = format_boxes(class_ids, 0.9, "-1,-1") + "".join(f"{box},0.8,0,-1,-1\n" for box in regions)
    report = boxeval.report("eval", "gt", write("pred/a.txt", rows), "--protocol", "visdrone")
    assert (get_map(report), get_note_counts(report)["unscored-rows"]) == (1, region_count)


@pytest.mark.parametrize(
    ("options", "expected"),
    [([], 3), (["--class-agnostic"], 3), (["--classes", "car,van"], 2), (["--merge", "any=car,motor"], 3)],
)
def test_a_region_is_counted_once(boxeval, write, options, expected):
    write("pred/a.txt", RESULTS)
    output = boxeval("eval", "gt", "pred", *options)
    assert f"2 images, {expected} objects" in output.stdout
    assert boxeval.report("eval", "gt", "pred", *options)["inputs"]["objects"] == expected


def test_lint_and_convert_report_a_region_once(boxeval, write):
    write("gt/a.txt", LABELS + "200,400,0,9,0,0,0,0\n")
    output = boxeval("lint", "gt", status=1)
    assert "4 objects" in output.stderr
    total = next(line.split() for line in output.stdout.splitlines() if line.startswith("all"))
    assert (total[2], total[-1]) == ("2", "2")  # objects and crowds
    assert output.stdout.count("0 by 9") == 1
    assert (
        "so 2 are omitted"
        in boxeval("convert", "gt", "out", "--as", "labels", "--to", "yolo", "--image-size", "999x999").stderr
    )


@pytest.mark.parametrize(("box", "expected"), [("400,10,20,20", 0), ("210,210,20,20", 0.5)])
@pytest.mark.parametrize("class_id", [0, 11])
def test_unscored_rows_outside_regions_count_toward_the_limits(boxeval, write, class_id, box, expected):
    write("pred/a.txt", f"{box},0.9,{class_id},-1,-1\n" + RESULTS)
    metrics = boxeval.report("eval", "gt", "pred", "--protocol", "visdrone")["metrics"]
    assert (metrics["AR1"], metrics["AR10"]) == (expected, 1)


@pytest.mark.parametrize("style", SPREADSHEET_STYLES)
def test_files_saved_by_a_spreadsheet(boxeval, write, style):
    write("pred/a.txt", RESULTS)
    expected = boxeval.report("eval", "gt", "pred")
    write("gt/a.txt", SPREADSHEET_STYLES[style](LABELS))
    write("pred/a.txt", SPREADSHEET_STYLES[style](RESULTS))
    assert boxeval.report("eval", "gt", "pred") == expected
