"""Masks, skeletons and rotated boxes in CVAT and Pascal VOC XML."""

import itertools
import math
from xml.sax.saxutils import escape

import numpy as np
import pytest
from pycocotools import mask as mask_api

from support.box_files import get_map, get_note_counts

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:pycocotools")

WIDTH, HEIGHT = 48, 30
LABELS = "<label><name>cat</name></label><label><name>dog</name></label>"
TRIANGLE = [2, 3, 20.5, 4, 9, 25.25]


def format_cvat(*images, labels=LABELS, size=(WIDTH, HEIGHT)):
    elements = "".join(
        f'<image name="{i}.jpg" width="{size[0]}" height="{size[1]}">\n{shapes}\n</image>'
        for i, shapes in enumerate(images)
    )
    return f"<annotations><meta><job><labels>{labels}</labels></job></meta>\n{elements}</annotations>"


def format_mask(bitmap, attributes='label="cat"'):
    rows, columns = np.nonzero(bitmap)
    region = bitmap[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
    runs = [0] * int(region[0, 0]) + [len(list(run)) for _, run in itertools.groupby(region.ravel())]
    return (
        f'<mask {attributes} rle="{str(runs)[1:-1]}" left="{columns.min()}" top="{rows.min()}" '
        f'width="{region.shape[1]}" height="{region.shape[0]}"/>'
    )


def format_polygon(values, attributes='label="cat"'):
    points = ";".join(f"{x},{y}" for x, y in zip(values[::2], values[1::2], strict=True))
    return f'<polygon {attributes} points="{points}"/>'


def rasterize(*parts):
    return mask_api.decode(mask_api.merge(mask_api.frPyObjects(list(parts), HEIGHT, WIDTH))).astype(bool)


def make_result(image=0, name="cat", **fields):
    return {
        "image_id": image,
        "file_name": f"{image}.jpg",
        "category_id": 1,
        "category_name": name,
        "score": 0.9,
    } | fields


def make_mask_result(bitmap, image=0):
    rle = mask_api.encode(np.asfortranarray(bitmap, dtype=np.uint8))
    return make_result(image, segmentation={"size": rle["size"], "counts": rle["counts"].decode()})


@pytest.fixture
def evaluate(boxeval, write):
    return lambda text, results, *options: boxeval.report(
        "eval", write("gt.xml", text), write("p.json", results), *options
    )


def test_masks_equal_their_bitmaps(evaluate):
    generator = np.random.default_rng(1)
    bitmaps = [np.ones((HEIGHT, WIDTH), bool)]
    for _ in range(60):
        bitmap = generator.random((HEIGHT, WIDTH)) < generator.choice([0.1, 0.5, 0.95])
        bitmap[: generator.choice([0, 7])] = bitmap[:, : generator.choice([0, 11])] = False
        bitmap[HEIGHT - generator.choice([0, 5]) :] = bitmap[:, WIDTH - generator.choice([0, 9]) :] = False
        bitmaps.append(bitmap)
    results = [make_mask_result(bitmap, i) for i, bitmap in enumerate(bitmaps)]
    report = evaluate(format_cvat(*map(format_mask, bitmaps)), results, "--iou", "1")
    assert (report["settings"]["iou_types"], get_map(report)) == (["segm"], 1)


@pytest.mark.parametrize("mask_count", [0, 1, 3])
def test_a_group_is_one_object(evaluate, mask_count):
    polygons = [TRIANGLE, [15, 2, 40, 2, 40, 9]]
    bitmaps = [rasterize([30 + i, 12 + 4 * i, 46, 14 + 4 * i, 35, 19 + 4 * i]) for i in range(mask_count)]
    attributes = 'label="cat" group_id="4"'
    shapes = [format_mask(bitmap, attributes) for bitmap in bitmaps]
    shapes += [format_polygon(polygon, attributes) for polygon in polygons]
    shapes.insert(1, format_polygon(TRIANGLE, 'label="dog" group_id="4"'))
    union = np.any([rasterize(*polygons), *bitmaps], axis=0)
    report = evaluate(format_cvat("".join(shapes)), [make_mask_result(union)], "--iou", "1")
    # The cat is found, and the dog is not.
    assert (report["inputs"]["objects"], get_map(report)) == (2, 0.5)
    assert get_note_counts(report)["grouped-shapes"] == 1


def test_a_group_takes_its_box_and_grouped_boxes_stay_apart(evaluate):
    box = '<box label="cat" group_id="{}" xtl="{}" ytl="0" xbr="47" ybr="29"/>'
    shapes = format_polygon(TRIANGLE, 'label="cat" group_id="1"') + "".join(
        box.format(*values) for values in [(1, 1), (2, 10), (2, 20)]
    )
    results = [make_result(bbox=[left, 0, 47 - left, 29]) for left in (1, 10, 20)]
    report = evaluate(format_cvat(shapes), results, "--iou", "1")
    assert (report["inputs"]["objects"], get_map(report)) == (3, 1)


@pytest.mark.parametrize(
    ("attributes", "message"),
    [
        ('rle="1, 2" left="1"', "sum to 3 pixels, but `width` times `height` is 6"),
        ('left="1"', "sum to 0 pixels"),
        ('rle="7, -1" left="1"', "run 2 of `rle`"),
        ('rle="0 6" left="1"', "run 1 of `rle`"),
        ('rle="0, 6" left="46"', "within the image's `width` 48"),
        ('rle="0, 6" left="-1"', "within the image's"),
    ],
    ids=range(6),
)
def test_a_malformed_mask_fails_only_for_masks(boxeval, evaluate, attributes, message):
    text = format_cvat(f'<mask label="cat" {attributes} top="2" width="3" height="2"/>')
    assert (
        evaluate(text, [make_mask_result(rasterize(TRIANGLE))], "--iou-type", "bbox")["inputs"]["objects"]
        == 1
    )
    error = boxeval.get_error("eval", "gt.xml", "p.json", "--iou-type", "segm")
    assert "gt.xml: record 1" in error and message in error


def test_rotated_ellipse(evaluate):
    """Semi-axes of 100 and 25 along (0.8, 0.6) and (-0.6, 0.8)."""
    degrees = math.degrees(math.atan2(3, 4))
    text = format_cvat(
        f'<ellipse label="cat" cx="120" cy="90" rx="100" ry="25" rotation="{degrees}"/>', size=(240, 180)
    )
    y, x = np.mgrid[:180, :240] + 0.5 - np.array([90, 120])[:, None, None]
    bitmap = ((0.8 * x + 0.6 * y) / 100) ** 2 + ((0.8 * y - 0.6 * x) / 25) ** 2 <= 1
    half_width, half_height = math.hypot(80, 15), math.hypot(60, 20)
    for result, iou_type in [
        (make_mask_result(bitmap), "segm"),
        (make_result(bbox=[120 - half_width, 90 - half_height, 2 * half_width, 2 * half_height]), "bbox"),
        (make_result(obb=[120, 90, 200, 50, math.radians(degrees)]), "obb"),
    ]:
        report = evaluate(text, [result], "--iou", "0.98")
        assert (report["settings"].get("iou_types", ["bbox"]), get_map(report)) == ([iou_type], 1)


POINTS = {"tail": (200, 150), "nose": (40, 30), "paw": (90, 160)}
SVG = '<line data-node-from="1" data-node-to="3"></line>' + "".join(
    f'<circle data-label-name="{name}"></circle>' for name in POINTS
)
SKELETON_LABELS = f"{LABELS}<label><name>fox</name><svg>{escape(SVG)}</svg></label>" + "".join(
    f"<label><name>{name}</name><parent>fox</parent></label>" for name in sorted(POINTS)
)


def format_skeleton(flags="", attributes=""):
    points = "".join(
        f'<points label="{name}" points="{x},{y}" {flags * (name == "paw")}>'
        '<attribute name="ignore">true</attribute></points>'
        for name, (x, y) in sorted(POINTS.items())
    )
    return f'<skeleton label="fox" {attributes}>{points}</skeleton>'


@pytest.mark.parametrize(("flags", "expected"), [('outside="1"', 1), ('outside="0" occluded="1"', 0.4)])
def test_skeleton(evaluate, flags, expected):
    """Two of three keypoints are exact: an OKS of 2/3 passes four of the ten thresholds."""
    text = format_cvat(format_skeleton(flags), labels=SKELETON_LABELS, size=(640, 480))
    result = make_result(name="fox", keypoints=[200, 150, 1, 40, 30, 1, 600, 400, 1])
    report = evaluate(text, [result], "--sigmas", "0.05,0.05,0.05")
    assert get_map(report) == pytest.approx(expected)
    assert {row["name"] for row in report["classes"]} <= {"cat", "dog", "fox"}


def test_different_skeletons_do_not_merge(boxeval, write):
    dog = format_skeleton().replace('"fox"', '"dog"').replace('"paw"', '"ear"')
    gt = write("gt.xml", format_cvat(format_skeleton() + dog, labels=SKELETON_LABELS, size=(640, 480)))
    results = write("p.json", [make_result(name="fox", keypoints=[200, 150, 1, 40, 30, 1, 90, 160, 1])])
    options = ["--sigmas", "0.05,0.05,0.05", "--merge", "canid=fox,dog"]
    assert "keypoints have different names" in boxeval.get_error("eval", gt, results, *options)


@pytest.mark.parametrize(("group", "bbox"), [(1, [10, 20, 290, 180]), (2, [40, 30, 160, 130])])
def test_the_box_of_a_skeleton(evaluate, group, bbox):
    box = f'<box label="dog" group_id="{group}" xtl="10" ytl="20" xbr="300" ybr="200"/>'
    text = format_cvat(
        box + format_skeleton(attributes='group_id="1"'), labels=SKELETON_LABELS, size=(640, 480)
    )
    results = [make_result(name="fox", bbox=bbox)]
    assert get_map(evaluate(text, results, "--iou", "1")) == 0.5  # the dog is missed


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"paw"', '"nose"', "a second point"),
        ("40,30", "4,3;5,6", "several positions"),
        ('label="paw"', "", "no `label`"),
    ],
)
def test_malformed_skeleton(boxeval, write, old, new, message):
    text = format_cvat(format_skeleton().replace(old, new), labels=SKELETON_LABELS)
    assert message in boxeval.get_error("eval", write("gt.xml", text), write("p.json", []))


def format_voc(content):
    return f"<annotation><filename>0.jpg</filename><object><name>cat</name>{content}</object></annotation>"


ROTATED_BOXES = {
    "cvat": lambda radians: format_cvat(
        f'<box label="cat" xtl="150" ytl="95" xbr="250" ybr="105" rotation="{math.degrees(radians) % 360}"/>',
        size=(400, 200),
    ),
    "cvat-voc": lambda radians: format_voc(
        "<bndbox><xmin>150</xmin><ymin>95</ymin><xmax>250</xmax><ymax>105</ymax></bndbox><attributes>"
        f"<attribute><name>rotation</name><value>{math.degrees(radians)}</value></attribute></attributes>"
    ),
    "rolabelimg": lambda radians: format_voc(
        f"<robndbox><cx>200</cx><cy>100</cy><w>100</w><h>10</h><angle>{radians}</angle></robndbox>"
    ),
}
CORNER_TABLE = "image,class,score,x1,y1,x2,y2,x3,y3,x4,y4\n0.jpg,cat,0.9,163,66,243,126,237,134,157,74\n"


@pytest.mark.parametrize("name", ROTATED_BOXES)
def test_rotation_is_clockwise(boxeval, write, name):
    """The prediction's long axis is (0.8, 0.6)."""
    write("p.csv", CORNER_TABLE)
    for sign, expected in [(1, 1), (-1, 0)]:
        write("0.xml", ROTATED_BOXES[name](sign * math.atan2(3, 4)))
        assert get_map(boxeval.report("eval", "0.xml", "p.csv")) == expected
    assert get_map(boxeval.report("eval", "0.xml", "p.csv", "--iou-type", "bbox")) == 1


def test_a_polygon_of_four_vertices_is_a_rotated_box(boxeval, write):
    text = format_cvat(format_polygon([163, 66, 243, 126, 237, 134, 157, 74]), size=(400, 200))
    assert get_map(boxeval.report("eval", write("gt.xml", text), write("p.csv", CORNER_TABLE))) == 1


def test_image_ids_of_the_coco_export(boxeval, write):
    """Only ids from 1 that the boxes confirm are positions. The names are not in sorted order."""
    lefts = range(0, 48, 4)
    text = format_cvat(*(f'<box label="cat" xtl="{x}" ytl="0" xbr="{x + 3}" ybr="9"/>' for x in lefts))
    write("gt.xml", text.replace('.jpg"', '_frame.jpg"'))

    def write_results(ids):
        rows = zip(ids, lefts, strict=True)
        return write(
            "p.json", [{"image_id": i, "category_id": 1, "bbox": [x, 0, 3, 9], "score": 0.9} for i, x in rows]
        )

    report = boxeval.report("eval", "gt.xml", write_results(range(1, 13)), "--class-map", "index1")
    assert (get_map(report), get_note_counts(report)["image-ids-are-positions"]) == (1, 1)
    for ids in [range(12), range(12, 0, -1)]:
        assert "does not list" in boxeval.get_error("eval", "gt.xml", write_results(ids))
