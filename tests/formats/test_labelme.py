"""LabelMe and X-AnyLabeling."""

import pytest

from support import box_files as files
from support.box_files import get_map, get_note_counts, get_summary
from support.record_cases import (
    ROTATED_BOX,
    ROTATED_CORNERS,
    TRIANGLE,
    flatten,
    write_coco_objects,
    write_coco_results,
)


def write_labelme(write, *shapes):
    shapes = [{"label": "cat", "shape_type": kind, "points": points} | more for kind, points, more in shapes]
    write("labels/a.json", {"shapes": shapes, "imagePath": "old.jpg", "imageWidth": 200, "imageHeight": 100})
    write("labels/b.json", {"shapes": [], "imagePath": "b.jpg"})


@pytest.mark.parametrize("spelling", [{}, {"label": "Cat."}])
def test_labelme_group_is_one_mask(boxeval, write, spelling):
    second = [[x + 100, y] for x, y in TRIANGLE]
    group = {"group_id": 0}
    write_labelme(
        write, ("polygon", TRIANGLE, group), ("line", TRIANGLE[:2], {}), ("polygon", second, group | spelling)
    )
    write_coco_results(
        write, {"bbox": [10, 10, 180, 60], "segmentation": [flatten(TRIANGLE), flatten(second)]}
    )
    report = boxeval.report("eval", "labels", "pred.json")
    assert (get_summary(report), get_map(report["iou_types"]["segm"])) == ((1, 2, 1), 1)
    assert get_note_counts(report).items() >= {"grouped-shapes": 1, "shapes-without-boxes": 1}.items()


def test_labelme_shape_type_and_group_may_change_after_equal_shapes(boxeval, write):
    boxes = [[[10 * index + 0.5, 10], [10 * index + 8.5, 20]] for index in range(8)]
    shapes = [("rectangle", points, {"group_id": None}) for points in boxes]
    shapes[3] = ("line", boxes[3], {"group_id": None})
    shapes[5:7] = [("circle", points, {"group_id": 1}) for points in boxes[5:7]]
    write_labelme(write, *shapes)
    report = boxeval.report("eval", "labels", write_coco_results(write, {"bbox": [70.5, 10, 8, 10]}))
    assert (report["classes"][0]["objects"], report["classes"][0]["tp"]) == (6, 1)
    assert get_note_counts(report).items() >= {"grouped-shapes": 1, "shapes-without-boxes": 1}.items()


@pytest.mark.parametrize("points", ["[[1, 2], [3, 1e999]]", "[1, 2, 3, 4]", "[[1, 2, 3], [4]]"])
def test_labelme_rectangle_needs_two_finite_points(boxeval, write, points):
    shapes = [
        f'{{"label": "cat", "shape_type": "rectangle", "points": {text}}}'
        for text in ("[[1, 2], [3, 4]]", points)
    ]
    write("labels/a.json", f'{{"imagePath": "a.jpg", "shapes": [{", ".join(shapes)}]}}')
    assert "finite" in boxeval.get_error("eval", "labels", write_coco_results(write, {"bbox": [1, 2, 2, 2]}))


def test_labelme_circles_bitmaps_and_flags(boxeval, write):
    crowd = ("rectangle", [[150, 0], [199, 50]], {"flags": {"iscrowd": True}})
    write_labelme(write, ("circle", [[50, 50], [53, 54]], {}), ("mask", [[0, 0], [3, 3]], {}), crowd)
    write_coco_results(write, {"bbox": [45, 45, 10, 10]}, {"bbox": [0, 0, 4, 4]})
    assert get_map(boxeval.report("eval", "labels", "pred.json")) == 1


def test_labelme_flags_after_null_flags(boxeval, write):
    crowd = ("rectangle", [[150, 0], [199, 50]], {"flags": {"iscrowd": True}})
    write_labelme(write, ("rectangle", [[10, 10], [20, 20]], {"flags": None}), crowd)
    write_coco_results(write, {"bbox": [10, 10, 10, 10]})
    assert get_map(boxeval.report("eval", "labels", "pred.json")) == 1


@pytest.mark.parametrize("options", [[], ["--iou-type", "obb"]])
def test_labelme_predictions_may_all_be_circles(boxeval, write, options):
    write_labelme(write, ("circle", [[50, 50], [53, 54]], {"score": 0.5}))
    write_coco_objects(write, {"bbox": [45, 45, 10, 10]})
    assert get_map(boxeval.report("eval", "gt.json", "labels", *options)) == 1


@pytest.mark.parametrize("kind", ["rotation", "oriented_rectangle"])
def test_labelme_rotation(boxeval, write, kind):
    write_labelme(write, (kind, ROTATED_CORNERS, {}))
    assert get_map(boxeval.report("eval", "labels", write_coco_results(write, ROTATED_BOX))) == 1
    write_coco_results(write, {"bbox": [45, 10, 55, 50]})
    assert boxeval.report("eval", "labels", "pred.json")["settings"]["iou_types"] == ["obb"]


def test_labelme_image_without_json_is_background(boxeval, write):
    write_labelme(write, ("rectangle", [[0, 0], [9, 9]], {}))
    false_positive = {"image_id": "c", "file_name": "c.jpg", "bbox": [0, 0, 9, 9], "score": 1}
    write_coco_results(write, {"bbox": [0, 0, 9, 9]}, false_positive)
    error = boxeval.get_error("eval", "labels", "pred.json")
    assert "background images" in error
    assert "--ignore-unknown" not in error
    for stem in "abc":
        write(f"labels/{stem}.jpg", files.encode_image((200, 100)))
    report = boxeval.report("eval", "labels", "pred.json")
    assert (get_summary(report), get_note_counts(report)["images-without-annotations"]) == ((0.5, 3, 1), 1)


def test_labelme_bitmap_is_rejected_as_a_mask(boxeval, write):
    write_labelme(write, ("polygon", TRIANGLE, {}), ("mask", [[0, 0], [3, 3]], {}))
    write_coco_results(write, {"bbox": [10, 10, 80, 60], "segmentation": [flatten(TRIANGLE)]})
    assert "whose bitmap is not read" in boxeval.get_error(
        "eval", "labels", "pred.json", "--iou-type", "segm"
    )
    assert "iou-type-skipped" in get_note_counts(boxeval.report("eval", "labels", "pred.json"))
