"""Masks in the wrong pixel order, at the wrong scale, or in the wrong position."""

import numpy as np
import pytest
from pycocotools import mask as coco_mask

from support.mask_cases import encode_polygons
from support.tiny import make_box, make_ground_truth

BOX = (50, 10, 20, 20)


def encode_rectangles(size, *rectangles, order="column-major"):
    pixels = np.zeros(size, np.uint8)
    for x, y, w, h in rectangles:
        pixels[y : y + h, x : x + w] = 1
    rle = coco_mask.encode(np.asfortranarray(pixels if order == "column-major" else pixels.T))
    return {"size": size[::-1] if order == "transposed" else size, "counts": rle["counts"].decode()}


@pytest.fixture
def get_warnings(boxeval, pair):
    """The messages by code, for one object at BOX and one predicted mask on each image."""

    def evaluate_masks(masks, *, has_boxes=True, object_mask=None, options=()):
        size = masks[0]["size"]
        images = range(1, len(masks) + 1)
        object_mask = object_mask or encode_rectangles(size, BOX)
        objects = [make_box(*BOX, image=i, segmentation=object_mask) for i in images]
        ground_truth = make_ground_truth(*objects, images=len(masks))
        ground_truth["images"] = [{"id": i, "height": size[0], "width": size[1]} for i in images]
        results = [make_box(*BOX, image=i, score=i / 1000, segmentation=masks[i - 1]) for i in images]
        for record in () if has_boxes else results:
            del record["bbox"]
        notes = boxeval.report("eval", *pair(ground_truth, results), *options)["notes"]
        codes = ("no-overlap", "masks-outside-boxes")
        return {code: " ".join(n["message"] for n in notes if n["code"] == code) for code in codes}

    return evaluate_masks


SIZE, SQUARE = [70, 90], [90, 90]
CORRECT = encode_rectangles(SIZE, BOX)


@pytest.mark.parametrize("size", [SIZE, SQUARE])
@pytest.mark.parametrize("has_boxes", [True, False])
def test_row_major_runs(get_warnings, size, has_boxes):
    row_major = encode_rectangles(size, BOX, order="row-major")
    warnings = get_warnings([row_major] * 3, has_boxes=has_boxes)
    assert "row-major" in warnings["no-overlap"]
    assert ("row-major" in warnings["masks-outside-boxes"]) == has_boxes
    assert not get_warnings([row_major] * 2, has_boxes=has_boxes)["no-overlap"]
    assert not any(get_warnings([encode_rectangles(size, BOX)] * 12, has_boxes=has_boxes).values())


@pytest.mark.parametrize(("other_count", "is_expected"), [(6, True), (7, False)])
def test_a_third_of_the_masks_show_row_major_runs(get_warnings, other_count, is_expected):
    """A full mask is the same in both orders."""
    masks = [encode_rectangles(SIZE, BOX, order="row-major")] * 3
    masks += [encode_rectangles(SIZE, (0, 0, 90, 70))] * other_count
    assert bool(get_warnings(masks, has_boxes=False)["no-overlap"]) == is_expected


@pytest.mark.parametrize(("length", "is_expected"), [(70, True), (71, False)])
def test_row_major_runs_are_twice_as_compact(get_warnings, length, is_expected):
    """The run spans 2 columns of 70 pixels, or `length` pixels of one row."""
    masks = [{"size": SIZE, "counts": [1, length, 6299 - length]}] * 3
    assert bool(get_warnings(masks, has_boxes=False)["no-overlap"]) == is_expected


def test_the_cause_of_disagreeing_boxes(get_warnings):
    resized = get_warnings([encode_rectangles(SIZE, (25, 5, 10, 10))] * 10)
    for message in resized.values():
        assert "resized or letterboxed" in message
        assert "row-major" not in message
    transposed = encode_rectangles(SIZE, BOX, order="transposed")
    assert "transposed" in get_warnings([transposed])["masks-outside-boxes"]
    objects = get_warnings([CORRECT], object_mask=encode_rectangles(SIZE, BOX, order="row-major"))
    assert "ground-truth" in objects["masks-outside-boxes"]
    assert "row-major" in objects["masks-outside-boxes"]
    assert not any(get_warnings([transposed] * 10, options=["--iou-type", "bbox"]).values())


@pytest.mark.parametrize(
    ("shift", "count", "correct_count", "expected"),
    [
        (7, 1, 0, set()),  # 15 of 20 columns are within the margin of 2 pixels
        (8, 1, 0, {"masks-outside-boxes"}),
        (8, 1, 2, {"masks-outside-boxes"}),
        (8, 1, 3, set()),
        (12, 9, 1, {"masks-outside-boxes"}),  # 10 of 20 columns
        (13, 9, 1, {"masks-outside-boxes", "no-overlap"}),
        (13, 8, 1, {"masks-outside-boxes"}),
        (13, 5, 5, {"masks-outside-boxes"}),
        (13, 6, 4, {"masks-outside-boxes", "no-overlap"}),
        (7, 10, 0, set()),  # no mask reaches IoU 0.5, but each fits its box
        (8, 10, 0, {"masks-outside-boxes", "no-overlap"}),
    ],
)
def test_shifted_masks(get_warnings, shift, count, correct_count, expected):
    masks = [encode_rectangles(SIZE, (50 - shift, 10, 20, 20))] * count + [CORRECT] * correct_count
    assert {code for code, message in get_warnings(masks).items() if message} == expected


@pytest.mark.parametrize(
    ("height", "count", "correct_count", "is_expected"),
    [
        (0, 10, 0, True),
        (7, 10, 0, True),
        (8, 10, 0, False),
        (7, 9, 0, False),
        (7, 19, 1, False),
        (7, 20, 1, True),
    ],
)
def test_masks_that_miss_the_objects_of_their_boxes(get_warnings, height, count, correct_count, is_expected):
    """5 x 8 pixels are a tenth of the object."""
    masks = [encode_rectangles(SIZE, (50, 10, 5, height))] * count + [CORRECT] * correct_count
    assert ("whose box matches" in get_warnings(masks)["no-overlap"]) == is_expected


@pytest.mark.parametrize("has_boxes", [False, True])
@pytest.mark.parametrize(("anchor", "is_narrow"), [(0, False), (0.5, False), (0.5, True), (None, False)])
def test_letterboxed_masks_against_labels_without_sizes(boxeval, write, anchor, is_narrow, has_boxes):
    """`anchor` is the fraction of the padding before the image; None gives noise instead of padding."""
    rng, results = np.random.default_rng(0), []
    for image in range(30):
        start, size = rng.uniform(0.05, 0.65, 2), rng.uniform(0.15, 0.3, 2)
        corners = (start + size * np.array([[0, 0], [1, 0], [1, 1], [0, 1]])).ravel()
        write(f"labels/i{image}.txt", f"0 {' '.join(map(str, corners))}\n")
        scale, axis = np.ones(2), 1 if is_narrow else image % 2
        if anchor is None:
            start[axis] += rng.uniform(-0.05, 0.05)
        else:
            scale[axis] = 0.92 if is_narrow else rng.uniform(0.55, 0.8)
        box = (128 * np.append(start * scale + (anchor or 0) * (1 - scale), size * scale)).round().astype(int)
        mask = encode_rectangles([128, 128], box)
        results.append(make_box(*box.tolist(), image=f"i{image}", category=0, score=0.5, segmentation=mask))
        if not has_boxes:
            del results[-1]["bbox"]
    arguments = ["eval", "labels", write("pred.json", results)]
    if anchor is not None:
        assert "the masks look letterboxed" in boxeval.get_error(*arguments)
        arguments += ["--image-size", "128x128"]
    boxeval(*arguments)


@pytest.mark.parametrize(
    ("padding", "shift", "shrinkage", "axis", "is_error"),
    [
        (4, 2, 0, 1, True),
        (4, 0, 0, 0, True),
        (2, 1, 0, 1, False),
        (0, 3, 0, 1, False),
        (0, 0, 3, 1, False),
    ],
)
def test_padding_of_a_few_pixels(boxeval, write, padding, shift, shrinkage, axis, is_error):
    """In pixels of 640, along `axis`. Each side of a prediction also has noise of 1.5 pixels."""
    rng, results = np.random.default_rng(0), []
    for image in range(30):
        rows = []
        for _ in range(6):
            start, size = rng.uniform(0.02, 0.85, 2), rng.uniform(0.08, 0.12, 2)
            corners = start + size * np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
            rows.append(f"0 {' '.join(map(str, corners.ravel()))}\n")
            ends = 640 * corners[::2] + rng.normal(0, 1.5, (2, 2))
            ends[:, axis] = ends[:, axis] * (1 - padding / 640) + shift + [shrinkage, -shrinkage]
            left, top, right, bottom = ends.round().ravel().tolist()
            rle = encode_polygons([[left, top, right, top, right, bottom, left, bottom]], 640, 640)
            results.append({"image_id": f"i{image}", "category_id": 0, "score": 0.5, "segmentation": rle})
        write(f"labels/i{image}.txt", "".join(rows))
    arguments = ["eval", "labels", write("pred.json", results)]
    if is_error:
        assert "the masks look letterboxed" in boxeval.get_error(*arguments)
    else:
        boxeval(*arguments)
