"""The markup and data of the HTML report, compared with the other outputs."""

import re

import pytest

from support.edge_cases import make_case
from support.html_page import (
    find_by_class,
    find_by_id,
    format_metric,
    format_rates_and_counts,
    get_classes_with_total,
    get_rows,
    get_series,
    get_text,
    parse_html,
    render_page,
)
from support.tiny import make_box, make_ground_truth


@pytest.fixture
def models(example):
    return (*example, example[1].with_name("predictions_new.json"))


def format_point_at(row, stop):
    _, *values = [point for point in row["points"] if point[0] <= stop][-1]
    return [format_metric(value) for value in values[:3]] + [str(value) for value in values[3:]]


def get_matrix_cells(matrix):
    """{(true, predicted): count}"""
    names = [get_text(cell) for cell in matrix.iterfind(".//th[@scope='col']")]
    return {
        (name, get_text(row[0])): int(cell[0].text)
        for row in matrix.iterfind(".//tbody/tr")
        for name, cell in zip(names, row[1:], strict=True)
        if len(cell)
    }


def test_summary_and_class_table_equal_the_json_report(boxeval, example):
    page, report = render_page(boxeval, "eval", *example), boxeval.report("eval", *example)
    assert [get_text(tile) for tile in find_by_class(page, "value")] == [
        format_metric(report["metrics"][name]) for name in ("mAP", "mAP50", "precision", "recall", "f1")
    ]
    assert [[row[0], *row[3:]] for row in get_rows(find_by_id(page, "classes"))] == [
        [
            entry["name"],
            format_metric(entry["mAP"]),
            format_metric(entry["mAP50"]),
            *format_rates_and_counts(entry),
        ]
        for entry in get_classes_with_total(report)
    ]
    weakest = min(report["classes"], key=lambda entry: entry["mAP"])
    assert f"weakest class is {weakest['name']}," in get_text(find_by_class(page, "findings")[0])


@pytest.mark.parametrize("protocol", ["coco", "ultralytics", "voc"])
@pytest.mark.parametrize("seed", range(3))
def test_each_slider_position_equals_the_conf_option(boxeval, pair, protocol, seed):
    args = ("eval", *pair(*make_case(seed, images=8)), "--protocol", protocol)
    data = get_series(render_page(boxeval, *args))
    (model,) = data["models"]
    assert data["stops"][model["start"]] == boxeval.report(*args)["metrics"]["confidence"]
    for stop in (0, 150 + seed, 500, model["start"], len(data["stops"]) - 1):
        report = boxeval.report(*args, "--conf", data["stops"][stop])
        assert [format_point_at(row, stop) for row in model["rows"]] == [
            format_rates_and_counts(entry) for entry in get_classes_with_total(report)
        ]


def test_a_hand_computed_curve(boxeval, pair):
    # TP, FP, TP on four objects: precision 1 up to recall 1/4, then 2/3 up to 1/2.
    predictions = [make_box(0, score=90), make_box(500, score=80), make_box(20, score=70)]
    data = get_series(
        render_page(
            boxeval,
            "eval",
            *pair(make_ground_truth(make_box(0), make_box(20), make_box(40), make_box(60)), predictions),
        )
    )
    row = data["models"][0]["rows"][1]
    assert row["curve"] == [[0, 1], [0.25, 1], [0.255, 0.667], [0.5, 0.667], [0.505, 0], [1, 0]]
    assert row["ap"] == round((26 + 25 * 2 / 3) / 101, 3)
    assert (data["stops"][0], data["stops"][-1]) == (90, 0)


def test_delta_ap_and_confusion_equal_those_of_errors(boxeval, example):
    page, error_analysis = render_page(boxeval, "eval", *example), boxeval.report("errors", *example)
    ranked = sorted(error_analysis["errors"].items(), key=lambda item: -item[1]["cost_mAP"])
    assert [
        [get_text(element) for element in bar.iter("strong")] for bar in find_by_class(page, "costs")[0]
    ] == [[name, format_metric(entry["cost_mAP"], 4)] for name, entry in ranked]
    cells = get_matrix_cells(find_by_class(page, "matrix")[0])
    for entry in boxeval.report("eval", *example)["classes"]:
        name = entry["name"]
        assert cells[name, name] == entry["tp"]
        assert sum(count for key, count in cells.items() if key[0] == name) == entry["tp"] + entry["fn"]
        assert sum(count for key, count in cells.items() if key[1] == name) == entry["tp"] + entry["fp"]


def test_the_worst_images_are_those_of_errors(boxeval, example):
    worst = boxeval.report("errors", *example)["worst_images"][:12]
    gallery = find_by_class(render_page(boxeval, "eval", *example), "gallery")[0]
    kinds = ("found", "correct", "missed", "false")
    assert [
        [get_text(element.find(".//strong")), *(len(find_by_class(element, kind)[0]) for kind in kinds)]
        for element in gallery
    ] == [[entry["image"], entry["tp"], entry["tp"], entry["fn"], entry["fp"]] for entry in worst]


def test_many_classes_keep_the_page_small(boxeval, pair):
    names = [f"class {number}" for number in range(1, 1201)]
    objects = [make_box(0, image=number, category=number) for number in range(1, 1201)]
    predictions = [element | {"score": 0.9} for element in objects]
    predictions[1099]["category_id"] = 7
    markup = boxeval(
        "eval", *pair(make_ground_truth(*objects, names=names, images=1200), predictions), "--html", "-"
    ).stdout
    assert len(markup) < 600_000
    page = parse_html(markup)
    cells = get_matrix_cells(find_by_class(page, "matrix")[0])
    assert cells["class 1100", "class 7"] == 1
    assert cells["other classes", "other classes"] == 1180
    assert sum(cells.values()) == 1200
    assert len(get_rows(find_by_id(page, "classes"))) == len(get_series(page)["models"][0]["rows"]) == 1201


def test_a_crowded_image_is_fully_counted_and_partly_drawn(boxeval, pair):
    page = render_page(boxeval, "eval", *pair(make_ground_truth(*(make_box(x, w=1) for x in range(900))), []))
    (figure,) = find_by_class(page, "gallery")[0]
    assert len(find_by_class(figure, "missed")[0]) == 300
    assert "900 missed" in get_text(figure)
    assert "at most 300" in get_text(figure)


def test_notes_slices_intervals_and_protocols_have_sections(boxeval, example):
    args = ("eval", *example, "--slice", "weather", "--intervals", "--resamples", 100, "--max-dets", 2)
    page, report = render_page(boxeval, *args), boxeval.report(*args)
    assert report["notes"]
    assert [get_text(item) for item in find_by_class(page, "notes")[0].iter("li")] == [
        f"{note['code']} {note['message']}" for note in report["notes"]
    ]
    *slice_rows, mean_row, deviation_row = get_rows(find_by_id(page, "slices"))
    assert (mean_row[0], deviation_row[0]) == ("Mean", "Std. dev.")
    assert [[row[0], row[-2]] for row in slice_rows] == [
        [entry["name"], format_metric(entry["mAP"])] for entry in report["slices"]
    ]
    bounds = report["intervals"]["metrics"]["mAP"]
    assert get_rows(find_by_id(page, "intervals"))[0][2] == f"{bounds['low']:.3f} to {bounds['high']:.3f}"
    protocols_page = render_page(boxeval, "eval", *example, "--protocol", "all")
    assert "voc07" in [row[0] for row in get_rows(find_by_id(protocols_page, "protocols"))]


def test_a_comparison_shows_its_json(boxeval, models):
    args = ("compare", *models, "--labels", "old,new", "--resamples", 200)
    page, report = render_page(boxeval, *args), boxeval.report(*args)
    (changes,) = report["comparisons"]
    assert get_text(find_by_class(page, "verdict")[0]).startswith("new is better than old")
    assert "mAP is worse on bicycle (" in get_text(find_by_class(page, "findings")[0])
    assert [[row[0], row[6]] for row in get_rows(find_by_class(page, "class-table")[0])] == [
        [entry["name"], f"{entry['mAP']['delta']:+.4f}"] for entry in changes["classes"]
    ]
    for model, model_report in zip(get_series(page)["models"], report["models"], strict=True):
        assert [format_point_at(row, model["start"]) for row in model["rows"]] == [
            format_rates_and_counts(entry) for entry in get_classes_with_total(model_report)
        ]
    assert [
        [
            get_text(element.find(".//strong")),
            *map(len, find_by_class(element, "missed") + find_by_class(element, "false")),
        ]
        for element in find_by_class(page, "gallery")[0]
    ] == [
        [entry[key] for key in ("image", "baseline_fn", "fn", "baseline_fp", "fp")]
        for entry in changes["worse_images"][:6]
    ]


def test_models_may_name_background_images_and_classes_of_their_own(boxeval, write):
    for name in "abcd":
        write(f"labels/{name}.txt", "cat 10 10 20 20\n")
        for model in ("one", "two", "three"):
            write(f"{model}/{name}.txt", "cat 0.9 10 10 20 20\n")
    write("one/x.txt", "ant 0.9 1 1 5 5\n")
    write("two/y.txt", "cat 0.9 1 1 5 5\nbee 0.9 1 1 5 5\n")
    write("two/x.txt", "cat 0.9 1 1 5 5\n" * 4)
    layouts = ("--gt-layout", "xywh", "--pred-layout", "xywh")
    page = render_page(boxeval, "compare", "labels", "one", "two", "three", *layouts, "--resamples", 100)
    assert [
        [
            (get_text(element.find(".//strong")), *map(len, find_by_class(element, "false")))
            for element in gallery
        ]
        for gallery in find_by_class(page, "gallery")
    ] == [[("x", 1, 4), ("y", 0, 2)], []]


@pytest.mark.parametrize("command", ["eval", "compare"])
def test_the_page_is_deterministic_and_self_contained(boxeval, models, write, command):
    paths = models[: 2 if command == "eval" else 3]
    copies = [write(f"elsewhere/{path.name}", path.read_bytes()) for path in paths]
    markup = boxeval(command, *paths, "--html", "-", "--threads", 1).stdout
    assert markup == boxeval(command, *copies, "--html", "-", "--threads", 5).stdout
    assert "{{" not in markup
    assert not re.search(r"\b(nan|inf)\b", markup)
    assert all(link.startswith(("#", "data:")) for link in re.findall(r'(?:href|src)="([^"]*)', markup))


@pytest.mark.parametrize("name", ["/home/someone/set/7.jpg", "C:\\Users\\someone\\7.jpg"])
def test_absolute_image_names_lose_their_directories(boxeval, pair, name):
    data = make_ground_truth(make_box(0))
    data["images"][0]["file_name"] = name
    markup = boxeval("eval", *pair(data, []), "--html", "-").stdout
    assert "<strong>7.jpg</strong>" in markup
    assert "someone" not in markup


@pytest.mark.parametrize("command", ["eval", "errors", "compare", "rank"])
def test_the_title_of_each_page_can_be_replaced(boxeval, pair, write, command):
    paths = pair(make_ground_truth(make_box(0)), [make_box(0, score=0.9)])
    others = [write("other.json", [make_box(1, score=0.9)])] if command in ("compare", "rank") else []
    page = render_page(boxeval, command, *paths, *others, "--title", "<b>{{body}}")
    assert [get_text(page.find(path)) for path in ("head/title", "body//h1")] == ["<b>{{body}}"] * 2
    assert "--title needs --html" in boxeval.get_error(command, *paths, *others, "--title", "a")
