"""The page of `errors --html` in headless Chromium. Its other outputs give the expected values."""

import base64
import csv
import io
import json
import random
import re
from collections import Counter

import pytest
from PIL import Image

from support.tiny import make_box, make_ground_truth

pytestmark = pytest.mark.no_sanitizer

MARKUP = '</script><b>"{{body}}'


def read_boxes(boxeval, *args):
    return list(csv.DictReader(io.StringIO(boxeval("errors", *args, "--csv", "-").stdout)))


def parse_counts(status):
    """The examples that are shown, and those of the run."""
    shown, total = re.match(r"Showing ([\d,]+) of (?:at most )?([\d,]+) example", status).groups()
    return int(shown.replace(",", "")), int(total.replace(",", ""))


def get_counts(browser):
    return parse_counts(browser.get_texts("#status")[0])


def set_filter(browser, name, text):
    """Chooses the option that starts with `text`, or types it."""
    browser.run(
        f"((field, text) => {{ if (!field.options) field.value = text;"
        f"else [...field.options].find(option => option.text.startsWith(text)).selected = true;"
        f"field.dispatchEvent(new Event('input', {{bubbles: true}})); }})"
        f"(document.forms[0].elements.{name}, {json.dumps(text)})"
    )


def follow_links(browser, selector):
    return list(
        map(
            parse_counts,
            browser.map_elements(selector, "(e.click(), document.getElementById('status').textContent)"),
        )
    )


def press_keys(browser, *keys):
    for key in keys:
        browser.call("Input.dispatchKeyEvent", type="keyDown", key=key)


def export_marks(browser):
    """The content of the file that the export button saves."""
    browser.run("HTMLAnchorElement.prototype.click = function () { window.savedName = this.download; }")
    browser.run("URL.createObjectURL = (blob) => (window.savedBlob = blob, '')")
    browser.click("#export-marks")
    assert browser.run("savedName") == "images.txt"
    return browser.run("savedBlob.text()")


def test_each_filter_selects_the_boxes_of_the_csv(show_report, browser, boxeval, example):
    inputs = (*example, "--conf", 0.4)
    show_report("errors", *inputs, "--slice", "weather", "--top", "all")
    errors = [box for box in read_boxes(boxeval, *inputs) if box["counted_as"] in ("fp", "fn")]
    weather = {str(image["id"]): image["weather"] for image in json.loads(example[0].read_text())["images"]}
    steps = [
        ("category", "car", lambda box: box["class"] == "car"),
        ("kind", "False positives", lambda box: box["counted_as"] == "fp"),
        ("slice", "clear", lambda box: weather[box["image_id"]] == "clear"),
        ("minScore", "0.45", lambda box: float(box["score"]) >= 0.45),
        ("maxScore", "0.7", lambda box: float(box["score"]) <= 0.7),
        ("kind", "Background", lambda box: box["verdict"] == "background"),
    ]
    assert get_counts(browser) == (len(errors), len(errors))
    for name, text, is_selected in steps:
        previous_count, errors = len(errors), list(filter(is_selected, errors))
        assert 0 < len(errors) < previous_count
        set_filter(browser, name, text)
        assert get_counts(browser) == (len(errors), len(errors)), name
    assert set(browser.get_texts("#cards strong")) == {box["image"] for box in errors}
    browser.click(".segmented label:last-child")
    scores = sorted((float(box["score"]) for box in errors), reverse=True)
    assert [float(text.split()[1]) for text in browser.get_texts("#cards strong")] == pytest.approx(
        scores, abs=0.0051
    )

    browser.click("#reset-filters")
    pair = boxeval.report("errors", *inputs)["confusion"]["pairs"][0]
    set_filter(browser, "pair", f"{pair['true']} → {pair['predicted']}")
    assert get_counts(browser) == (pair["count"], pair["count"])
    browser.resize(360)
    assert not browser.run("document.documentElement.scrollWidth > innerWidth")


def make_rare_errors():
    """Each of 23 classes is confused with the next on an image of its own, and 30 other images have more
    errors. The only duplicate is below the operating confidence."""
    rng, objects, predictions = random.Random(1), [], []
    for image in range(1, 24):
        objects.append(make_box(0, image=image, category=image))
        predictions.append(make_box(0, image=image, category=image % 23 + 1, score=0.6))
    for image in range(24, 54):
        objects += [make_box(50 * x, image=image) for x in range(3)]
        predictions += [make_box(50 * x, 500, image=image, score=rng.uniform(0.6, 1)) for x in range(2)]
    objects.append(make_box(0, image=54))
    predictions += [make_box(0, image=54, score=score) for score in (0.9, 0.1)]
    return make_ground_truth(*objects, names=[f"c{number}" for number in range(23)], images=54), predictions


@pytest.mark.parametrize("protocol", ["coco", "ultralytics"])
def test_every_bar_and_cell_leads_to_examples(show_report, browser, boxeval, pair, protocol):
    inputs = (*pair(*make_rare_errors()), "--conf", 0.5, "--protocol", protocol)
    show_report("errors", *inputs, "--top", 24)
    assert "24 of the run's 54 images" in browser.get_texts("#status")[0]
    report = boxeval.report("errors", *inputs)
    bars = follow_links(browser, ".costs dl")
    assert [total for _, total in bars] == [report["errors"][name]["count"] for name in report["ranking"]]
    cells = follow_links(browser, ".matrix td[title]")
    assert [total for _, total in cells] == list(map(int, browser.get_texts(".matrix td[title]")))
    assert sum(total for _, total in cells) == sum(map(sum, report["confusion"]["matrix"]))
    assert [(shown, total) for shown, total in bars + cells if total and not 0 < shown <= total] == []
    browser.click(".pairs tbody tr:nth-child(2)")
    assert browser.get_texts("#cards figcaption") == ["c2 0.60\nClassification, labeled c1"]
    browser.click("#reset-filters")
    set_filter(browser, "minScore", "0.8")
    assert "of at most" in browser.get_texts("#status")[0]


def test_reviewed_labels_are_exported_for_the_images_option(
    show_report, browser, boxeval, pair, write, tmp_path
):
    # The second name is the first image's id, and the last two are equal without their directories.
    names = [f"{MARKUP}.png", "1", "/home/me/c.jpg", "/a/d.jpg", "/b/d.jpg"]
    objects = [make_box(x, image=image) for image in range(1, 6) for x in (0, 100)]
    predictions = [make_box(0, image=image, score=0.5) for image in range(1, 6)]
    predictions += [make_box(100, image=image, category=2, score=1 - image / 20) for image in range(1, 6)]
    data = make_ground_truth(*objects, names=(MARKUP, "dog"), images=5)
    for image, name in zip(data["images"], names, strict=True):
        image["file_name"] = name
    inputs = pair(data, predictions)
    show_report("errors", *inputs, "--conf", 0.5, "--title", MARKUP)
    assert browser.get_texts("h1") == [browser.run("document.title")] == [MARKUP]
    browser.click("[data-review=wrong-labels]")
    assert browser.get_texts("#cards small") == [f"Likely wrong label: {MARKUP}"] * 5
    browser.click("#cards figure > input")
    press_keys(browser, " ", "ArrowRight", " ", "Enter", "ArrowRight", " ", "ArrowRight", "ArrowRight", " ")
    assert browser.get_texts("#viewer-position") == ["5 of 5; image not found"]
    press_keys(browser, "Escape")
    assert browser.map_elements("#cards figure", "e === document.activeElement").index(True) == 4
    assert browser.run("document.querySelectorAll('b').length") == 0

    browser.open(tmp_path / "report.html")
    assert browser.get_texts("#export-marks") == ["Export 3 marked images"]
    lines = export_marks(browser)
    assert sorted(lines.splitlines()) == ["2", "5", "c.jpg"]
    boxes = read_boxes(boxeval, *inputs, "--images", write("images.txt", lines))
    assert {box["image_id"] for box in boxes} == {"2", "3", "5"}
    browser.click("[name=isMarkedOnly]")
    assert len(browser.get_texts("#cards figure")) == 3
    browser.click("#clear-marks")
    assert browser.map_elements("#export-marks", "e.disabled") == [True]
    browser.click("#undo-marks")
    assert export_marks(browser) == lines


@pytest.mark.parametrize(
    ("directory", "iou_type", "selector"),
    [("masks", "segm", "path"), ("keypoints", "keypoints", ".points"), ("rotated", "obb", "path")],
)
def test_each_iou_type_has_its_own_examples(
    show_report, browser, boxeval, get_example, directory, iou_type, selector
):
    inputs = get_example(directory)[:2]
    show_report("errors", *inputs)
    browser.run("document.querySelector('.iou-types > :last-child')?.click()")
    counts = Counter(box["counted_as"] for box in read_boxes(boxeval, *inputs, "--iou-type", iou_type))
    assert get_counts(browser)[1] == counts["fp"] + counts["fn"]
    assert browser.get_texts(f"#cards .missed {selector}")
    assert not browser.get_texts("#cards rect")


def test_a_crop_shows_its_box_on_a_scaled_thumbnail(show_report, browser, pair, tmp_path):
    image = Image.new("RGB", (2400, 1200), "black")
    image.paste("white", (1500, 300, 1800, 600))
    image.save(tmp_path / "a.jpg")
    data = make_ground_truth(make_box(1500, 300, 300, 300))
    data["images"] = [{"id": 1, "file_name": "a.jpg"}]
    show_report("errors", *pair(data, []))
    browser.click(".segmented label:last-child")
    frame, box = browser.map_elements("#cards .frame, #cards rect", "e.getBoundingClientRect().toJSON()")
    assert box["width"] == pytest.approx(frame["width"] / 1.7, abs=3)
    size = browser.run(
        "(async image => (image.src = document.querySelector('#cards image').href.baseVal,"
        "await image.decode(), [image.width, image.height]))(new Image)"
    )
    assert size == [600, 300]
    assert browser.map_elements(
        "#cards rect", "e.x.baseVal.value / e.ownerSVGElement.firstChild.width.baseVal.value"
    ) == [1500 / 2400]


def test_the_crop_of_a_tiny_error_has_the_resolution_of_the_file(show_report, browser, pair, tmp_path):
    image = Image.new("RGB", (2560, 200))
    image.paste("white", (2005, 100, 2006, 110))  # a thumbnail blends this line with its background
    image.save(tmp_path / "a.png")
    data = make_ground_truth(make_box(2000, 100, 10, 10))
    data["images"] = [{"id": 1, "file_name": "a.png"}]
    show_report("errors", *pair(data, []))
    browser.click("[value=crops]")
    x, href = browser.map_elements(".stage image", "[e.x.baseVal.value, e.href.baseVal]")[1]
    patch = Image.open(io.BytesIO(base64.b64decode(href.split(",")[1]))).convert("L")
    assert patch.getpixel((2005 - round(x * 2560 / 4000), 105)) > 200
