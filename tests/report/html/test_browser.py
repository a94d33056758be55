"""The report in headless Chromium, used with mouse and keyboard."""

import io

import pytest
from PIL import Image

from support.html_page import format_metric, format_rates_and_counts, get_classes_with_total
from support.tiny import make_box, make_ground_truth

pytestmark = pytest.mark.no_sanitizer

MARKUP = "</script><b>=1+1"
CLASS_NAMES = "#classes tbody td:first-child"


def select_class(browser, name):
    browser.run("document.getElementById('picker').focus()")
    for letter in name:
        browser.call("Input.dispatchKeyEvent", type="char", text=letter)


def check_curves_and_slider(browser, boxeval, example):
    def check_readout(name, *options):
        report = boxeval.report("eval", *example, *options)
        entries = {entry["name"]: format_rates_and_counts(entry) for entry in get_classes_with_total(report)}
        assert browser.get_texts(".readout dd") == [
            format_metric(report["metrics"]["confidence"]),
            *entries[name],
        ]
        table = browser.get_texts("#classes tbody tr")
        assert {row.split("\t")[0]: row.split("\t")[-6:] for row in table} == entries

    check_readout("all")
    browser.click("#slider", x_fraction=0.7)
    confidence = browser.get_texts(".readout dd")[0]
    assert 0.65 < float(confidence) < 0.75
    check_readout("all", "--conf", confidence)
    curve = browser.map_elements(".line", "e.getAttribute('d')")[0]
    select_class(browser, "bus")
    check_readout("bus", "--conf", confidence)
    assert browser.map_elements(".line", "e.getAttribute('d')")[0] != curve
    browser.click("#reset")
    check_readout("bus")
    browser.click("#classes tbody tr:nth-child(2) a")
    check_readout("car")

    browser.hover(".chart:nth-child(2) svg", x_fraction=0.6)
    _, confidence, _, f1 = browser.get_texts(".tooltip")[0].split()
    assert f1 == format_metric(boxeval.report("eval", *example, "--conf", confidence)["classes"][0]["f1"])


def check_sorting_and_searching(browser, classes):
    ranked = [entry["name"] for entry in sorted(classes, key=lambda entry: entry["mAP50"])]
    browser.click("[data-key=mAP50] button")
    assert browser.get_texts(CLASS_NAMES) == ["all", *ranked]
    browser.click("[data-key=mAP50] button")
    assert browser.get_texts(CLASS_NAMES) == ["all", *reversed(ranked)]
    browser.click("[data-key=name] button")
    assert browser.get_texts(CLASS_NAMES) == ["all", *sorted(ranked)]
    browser.type(".search input", "TRAFFIC")
    assert browser.get_texts(CLASS_NAMES) == ["all", "traffic light", "traffic sign"]


def check_toggles(browser, car):
    assert browser.get_texts(".matrix .diagonal")[0] == str(car["tp"])
    browser.click("#normalize")
    assert browser.get_texts(".matrix .diagonal")[0] == f"{car['recall']:.0%}"
    assert browser.get_texts("g.missed rect")
    browser.click("#show-missed")
    assert not browser.get_texts("g.missed rect, .tag.missed")
    before = browser.map_elements(".frame", "e.clientWidth")[0]
    browser.click(".gallery button")
    assert browser.map_elements(".frame", "e.clientWidth")[0] > 2 * before


def has_mobile_overflow(browser):
    browser.resize(360)
    return browser.run("document.documentElement.scrollWidth > innerWidth")


def test_the_controls_of_a_report(show_report, browser, boxeval, example):
    show_report("eval", *example)
    assert browser.get_texts("nav a") == ["Summary", "Curves", "Classes", "Errors", "Confusion", "Images"]
    classes = boxeval.report("eval", *example)["classes"]
    check_curves_and_slider(browser, boxeval, example)
    check_sorting_and_searching(browser, classes)
    check_toggles(browser, classes[0])
    assert not has_mobile_overflow(browser)


def test_the_controls_of_a_comparison(show_report, browser, boxeval, example):
    ground_truth, *models = (*example, example[1].with_name("predictions_new.json"))
    show_report("compare", ground_truth, *models, "--resamples", 100)

    def get_expected_readout(*options):
        reports = [boxeval.report("eval", ground_truth, model, *options) for model in models]
        return [
            text
            for report in reports
            for text in (
                format_metric(report["metrics"]["confidence"]),
                *format_rates_and_counts(get_classes_with_total(report)[0]),
            )
        ]

    assert browser.get_texts(".readout dd") == get_expected_readout()
    browser.click("#slider")
    assert browser.get_texts(".readout dd") == get_expected_readout(
        "--conf", browser.get_texts(".readout dd")[0]
    )
    browser.type(".search input", "bicycle")
    assert browser.map_elements(".class-table .interval i", "e.className") == ["text bad"]
    assert not has_mobile_overflow(browser)


@pytest.mark.parametrize("command", ["eval", "compare"])
@pytest.mark.posix_only("< and > in file names")
def test_names_are_escaped(show_report, browser, write, command):
    data = make_ground_truth(
        make_box(0), make_box(100, category=2), make_box(200), names=(MARKUP, "{{body}}")
    )
    data["images"][0]["file_name"] = "<b>.png"
    png = io.BytesIO()
    Image.new("RGB", (8, 8)).save(png, "PNG")
    write("<b>.png", png.getvalue())
    good, bad = write("good.json", [make_box(0, score=0.9)]), write("bad.json", [make_box(100, score=0.9)])
    models = [bad] if command == "eval" else [good, bad, "--labels", f"{MARKUP},<b>"]
    show_report(command, write("gt.json", data), *models)
    browser.hover(".chart svg")
    assert browser.run("document.querySelectorAll('b').length") == 0
    assert browser.run("[...document.querySelectorAll('option')].map(e => e.text)")[1:] == [
        MARKUP,
        "{{body}}",
    ]
    for selector in (
        ".class-table td",
        ".matrix th",
        ".tag",
        *([".tooltip"] if command == "compare" else []),
    ):
        assert any(MARKUP in text for text in browser.get_texts(selector)), selector
    assert browser.run("document.querySelector('image').decode().then(() => true)")


def test_a_report_without_predictions(show_report, browser, pair):
    show_report("eval", *pair(make_ground_truth(make_box(0)), []))
    browser.click("#slider")
    browser.hover(".chart:nth-child(3) svg")
    assert browser.get_texts(".readout dd")[1:] == ["0.000", "0.000", "0.000", "0", "0", "1"]
    assert browser.get_texts(".tooltip")[0].endswith("Precision 0.000")


@pytest.mark.parametrize(
    ("command", "directory", "iou_type"), [("eval", "masks", "segm"), ("compare", "keypoints", "keypoints")]
)
def test_the_switch_between_iou_types(
    show_report, browser, boxeval, get_example, tmp_path, command, directory, iou_type
):
    ground_truth, *models = get_example(directory)
    (tmp_path / "images").mkdir()
    for number in range(1, 51):
        Image.new("RGB", (48, 32)).save(tmp_path / f"images/{number:04}.jpg")
    inputs = models[:1] if command == "eval" else [*reversed(models), "--resamples", 100]
    show_report(command, ground_truth, *inputs, "--image-dir", "images")

    def check_readout(selected_type, *options):
        report = boxeval.report("eval", ground_truth, inputs[0], "--iou-type", selected_type, *options)
        assert browser.get_texts(".readout dd")[1:7] == format_rates_and_counts(
            get_classes_with_total(report)[0]
        )

    check_readout("bbox")
    browser.click("#slider", x_fraction=0.7)
    confidence = browser.get_texts(".readout dd")[0]
    browser.run("document.getElementById('images').scrollIntoView(), scrollBy(0, 50)")
    position = browser.map_elements("#images", "e.getBoundingClientRect().top")
    browser.run("document.querySelector('.iou-types > :last-child').click()")
    assert browser.map_elements("#images", "e.getBoundingClientRect().top") == pytest.approx(position, abs=1)
    assert browser.map_elements(".iou-types button", "e.ariaPressed") == ["false", "true"]
    check_readout(iou_type)
    assert browser.get_texts("g.missed path")
    assert not browser.get_texts(".stage rect")
    # A <use> has a size only if its thumbnail is in the document.
    assert set(browser.map_elements(".frame", "e.querySelector('use').getBBox().width")) == {2000}
    browser.click("#show-missed")
    assert not browser.get_texts("g.missed path, .tag.missed")
    assert not has_mobile_overflow(browser)
    browser.click(".iou-types > :first-child")
    check_readout("bbox", "--conf", confidence)
    assert len(browser.get_texts(".chart")) == 4
