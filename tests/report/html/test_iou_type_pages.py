"""Reports of masks, keypoints and rotated boxes, without a browser."""

import io
import math
import re

import numpy as np
import pytest
from PIL import Image
from pycocotools import mask as coco_mask

from support.html_page import (
    find_by_class,
    find_by_id,
    format_metric,
    get_rows,
    get_text,
    parse_html,
    render_page,
)
from support.tiny import make_box, make_ground_truth

PIXELS_PER_UNIT = 1000 / 2000  # the size of make_ground_truth's images over that of the view box


def get_subpaths(path):
    """The vertices in pixels of each subpath, which is an absolute move and relative lines."""
    return [
        np.array(re.findall(r"-?\d+", subpath), float).reshape(-1, 2).cumsum(axis=0) * PIXELS_PER_UNIT
        for subpath in path.get("d").split("M")[1:]
    ]


def get_paths(page, layer):
    return list(find_by_class(find_by_class(page, "gallery")[0], layer)[0].iter("path"))


def encode_mask(pixels):
    rle = coco_mask.encode(np.asfortranarray(pixels, dtype=np.uint8))
    return rle | {"counts": rle["counts"].decode()}


@pytest.mark.parametrize(
    ("directory", "iou_type", "similarity"),
    [("masks", "segm", "mask IoU"), ("keypoints", "keypoints", "OKS"), ("rotated", "obb", "rotated IoU")],
)
def test_each_type_shows_its_own_metrics_and_similarity(
    boxeval, get_example, directory, iou_type, similarity
):
    paths = get_example(directory)[:2]
    page = render_page(boxeval, "eval", *paths)
    metrics = boxeval.report("eval", *paths, "--iou-type", iou_type)["metrics"]
    main = list(page.iter("main"))[-1]
    assert [get_text(tile) for tile in find_by_class(main, "value")] == [
        format_metric(metrics[name]) for name in ("mAP", "mAP50", "precision", "recall", "f1")
    ]
    assert f"at {similarity} 0.5" in get_text(main)
    assert "IoU 0" not in get_text(main).replace(similarity, "")
    assert not list(main.iter("rect"))


def test_scripts_and_thumbnails_are_embedded_once(boxeval, pair, write):
    polygon = {"segmentation": [[0, 0, 100, 0, 0, 100]]}
    data = make_ground_truth(make_box(0, 0, 100, 100, **polygon))
    data["images"][0]["file_name"] = "a.png"
    png = io.BytesIO()
    Image.new("RGB", (8, 8)).save(png, "PNG")
    write("a.png", png.getvalue())
    prediction = make_box(500, 0, 100, 100, score=0.9, segmentation=[[500, 0, 600, 0, 600, 100]])
    markup = boxeval("eval", *pair(data, [prediction]), "--iou-type", "bbox,segm", "--html", "-").stdout
    assert markup.count("data:image/jpeg") == markup.count("class Chart") == 1
    assert [use.get("href") for use in parse_html(markup).iter("use")] == ["#thumbnail-0"]


def test_a_box_report_has_no_markup_for_other_types(boxeval, example):
    assert "iou-types" not in boxeval("eval", *example, "--html", "-").stdout


def test_a_mask_outline_has_its_hole(boxeval, pair):
    y, x = np.mgrid[:1000, :1000] + 0.5
    distance = np.hypot(x - 300, y - 600)
    annulus = make_box(100, 400, 400, 400, segmentation=encode_mask((distance > 80) & (distance < 200)))
    page = render_page(boxeval, "eval", *pair(make_ground_truth(annulus), []), "--iou-type", "segm")
    (path,) = get_paths(page, "missed")
    for ring, radius in zip(get_subpaths(path), (200, 80), strict=True):
        assert 16 <= len(ring) <= 64
        assert np.hypot(*(ring - (300, 600)).T) == pytest.approx(radius, abs=1)


def test_overlapping_polygons_are_drawn_as_their_union(boxeval, pair):
    parts = [[100, 100, 300, 100, 300, 200, 100, 200], [200, 100, 400, 100, 400, 200, 200, 200]]
    data = make_ground_truth(make_box(100, 100, 300, 100, segmentation=parts))
    (path,) = get_paths(render_page(boxeval, "eval", *pair(data, []), "--iou-type", "segm"), "missed")
    (ring,) = get_subpaths(path)
    assert sorted((ring / 10).round().tolist()) == [[10, 10], [10, 20], [40, 10], [40, 20]]


def test_a_noisy_mask_keeps_the_page_small(boxeval, pair):
    noise = np.zeros((1000, 1000), bool)
    noise[:300, :300] = np.random.default_rng(1).random((300, 300)) < 0.5
    data = make_ground_truth(make_box(0, 0, 300, 300, segmentation=encode_mask(noise)))
    (path,) = get_paths(render_page(boxeval, "eval", *pair(data, []), "--iou-type", "segm"), "missed")
    assert 100 < sum(map(len, get_subpaths(path))) <= 600


@pytest.mark.parametrize(
    ("category", "expected_edges"),
    [({"skeleton": [[1, 2], [2, 3]]}, [[[100, 200], [300, 400]]]), ({}, [])],
)
def test_a_skeleton_has_only_labeled_keypoints(boxeval, pair, category, expected_edges):
    data = make_ground_truth(
        make_box(0, 0, 500, 500, area=9000, keypoints=[100, 200, 2, 300, 400, 1, 50, 60, 0])
    )
    data["categories"][0] |= category | {"keypoints": ["</script><b>", "{{body}}", "tail"]}
    prediction = make_box(0, 0, 500, 500, score=0.9, keypoints=[100, 200, 1, 300, 400, 1, 70, 80, 0])
    paths = pair(data, [prediction, prediction | {"score": 0.95, "keypoints": [900, 900, 1] * 3}])
    page = render_page(boxeval, "eval", *paths, "--iou-type", "keypoints", "--sigmas", "0.05,0.06,0.07")
    *edges, points = get_paths(page, "found")
    assert [edge.tolist() for path in edges for edge in get_subpaths(path)] == expected_edges
    assert [point.tolist() for point in get_subpaths(points)] == [[[100, 200]], [[300, 400]]]
    assert len(get_subpaths(get_paths(page, "correct")[-1])) == 3
    assert [row[:2] for row in get_rows(find_by_id(page, "keypoints"))] == [
        ["all", "2"],
        ["</script><b>", "1"],
        ["{{body}}", "1"],
        ["tail", "0"],
    ]
    assert "0.05, 0.06, 0.07" in get_text(page.find(".//footer"))


def test_seventeen_keypoints_have_the_coco_skeleton(boxeval, pair):
    keypoints = [value for i in range(17) for value in (10 * i + 5, 7, 2)]
    data = make_ground_truth(make_box(0, 0, 200, 200, area=9000, keypoints=keypoints))
    edges, _ = get_paths(render_page(boxeval, "eval", *pair(data, []), "--iou-type", "keypoints"), "missed")
    index_pairs = [set(edge[:, 0] // 10) for edge in get_subpaths(edges)]
    assert len(index_pairs) == 19
    assert {7, 9} in index_pairs  # the left elbow and wrist


def test_a_rotated_box_is_drawn_at_its_angle(boxeval, pair):
    # With cos 0.8 and sin 0.6, the half sides are (80, 60) and (-30, 40).
    data = make_ground_truth({"image_id": 1, "category_id": 1, "obb": [500, 300, 200, 100, math.atan2(3, 4)]})
    (path,) = get_paths(render_page(boxeval, "eval", *pair(data, [])), "missed")
    assert sorted(get_subpaths(path)[0].tolist()) == [[390, 280], [450, 200], [550, 400], [610, 320]]
