"""Mask inputs on which pycocotools hangs, crashes or silently scores 0, and the areas of masks."""

import base64
import json
import math
import random

import numpy as np
import pytest
from pycocotools import mask as coco_mask

from support.mask_cases import decode_rle, encode_polygons, uncompress
from support.tiny import make_box, make_ground_truth

HEIGHT, WIDTH = 60, 80
BOX = [40, 5, 30, 20]
RECTANGLE = [40, 5, 70, 5, 70, 25, 40, 25]
POINTS = [[40, 5], [70, 5], [70, 25], [40, 25]]
TRIANGLE = [5, 30, 45, 30, 5, 58]  # 560 pixels in a box of 1120
RLE = encode_polygons([RECTANGLE], HEIGHT, WIDTH)
RUNS = uncompress(RLE)["counts"]
ABSENT = object()


def make_rle(counts, size=(HEIGHT, WIDTH)):
    return {"size": size, "counts": counts}


def drop_absent(record):
    return {key: value for key, value in record.items() if value is not ABSENT}


@pytest.fixture
def make_inputs(pair):
    """The arguments for a perfect prediction of a triangle, and then a rectangle with the given masks."""

    def write_inputs(gt=(RECTANGLE,), pred=RLE, *, image=None, first=None, **fields):
        triangle = encode_polygons([TRIANGLE], HEIGHT, WIDTH)
        ground_truth = make_ground_truth(
            make_box(5, 30, 40, 28, area=560, segmentation=triangle),
            drop_absent(make_box(*BOX, image=2, area=600, segmentation=gt)),
            images=2,
        )
        size = {"height": HEIGHT, "width": WIDTH}
        ground_truth["images"] = [{"id": 1} | size, drop_absent({"id": 2} | size | (image or {}))]
        results = [
            make_box(5, 30, 40, 28, score=0.9, segmentation=triangle) | (first or {}),
            make_box(*BOX, image=2, score=0.01, segmentation=pred) | fields,
        ]
        return "eval", *pair(ground_truth, [drop_absent(record) for record in results]), "--iou-type", "segm"

    return write_inputs


def get_result(boxeval, args):
    """The mAP, and the codes of the warnings."""
    output = boxeval(*args, "--json", "-")
    warnings = [line for line in output.stderr.splitlines() if line.startswith("warning")]
    return json.loads(output.stdout)["metrics"]["mAP"], {line[line.rindex("[") + 1 : -1] for line in warnings}


@pytest.mark.parametrize(
    "mask",
    [
        RLE,
        make_rle(RUNS),
        make_rle([float(run) for run in RUNS], ["60", 80.0]),
        {"counts": RLE["counts"], "note": {"size": 1}, "size": [HEIGHT, WIDTH]},
        make_rle([*RUNS[:5], 0, 0, *RUNS[5:], 0]),
        [RECTANGLE],
        RECTANGLE,
        POINTS,
        [POINTS],
        [[str(value) for value in RECTANGLE]],
        [RECTANGLE, [], [1, 1], [1, 1, 9, 9]],
        [RECTANGLE, [45, 10, 50, 10, 50, 15]],
    ],
)
@pytest.mark.parametrize("bbox", [BOX, [], ABSENT])
def test_equivalent_forms(boxeval, make_inputs, mask, bbox):
    args = make_inputs(mask, RLE, bbox=bbox) if bbox == [] else make_inputs(RLE, mask, bbox=bbox)
    assert get_result(boxeval, [*args, "--iou", "1"]) == (pytest.approx(1), set())


INVALID_MASKS = [
    (make_rle([*RUNS, 7]), "sum to 4807 pixels"),
    (make_rle(RUNS[:-1]), "[60, 80] has 4800"),
    (make_rle(RLE["counts"] + "11"), "sum to"),
    (make_rle(RLE["counts"][:-1]), "truncated"),
    (make_rle(""), "empty"),
    (make_rle(base64.b64encode(RLE["counts"].encode()).decode()), "base64"),
    (make_rle(str(RLE["counts"].encode())), "b'...'"),
    (make_rle(" ".join(map(str, RUNS))), "space-separated"),
    (make_rle("12é"), "byte 0xc3 at offset 2"),
    (make_rle('1"2'), "byte 0x22 at offset 1"),
    (make_rle("oooooooo1"), "35 bits"),
    (make_rle([4810, -10]), "length -10"),
    (make_rle([4799.5, 0.5]), "4799.5"),
    (make_rle(None), '"counts" is null'),
    ({"counts": RUNS}, 'no "size"'),
    (make_rle(RUNS, [4800]), '"size" is [4800]'),
    (make_rle([0], [0, 0]), "positive integers"),
    (make_rle([2**32], [65536, 65536]), "4294967295 in total"),
    (make_rle([2_000_000], [1, 2_000_000]), "1000000 pixels on a side"),
    ([make_rle(RUNS)], "list of RLEs"),
    (BOX, "flat list"),
    ("polygon", '"segmentation" is "polygon"'),
    ([[0.5, 0.1, 0.9, 0.1, 0.9, 0.4]], "normalized"),
    ([[math.nan, *RECTANGLE[1:]]], "NaN"),
    ([[None, *RECTANGLE[1:]]], "null"),
    ([[1e9, *RECTANGLE[1:]]], "limit is 1e+08"),
    *[(mask, "1 of 2") for mask in (ABSENT, None, [], [[]])],
]


@pytest.mark.parametrize(("mask", "expected"), INVALID_MASKS)
def test_invalid_masks_are_errors(boxeval, make_inputs, mask, expected):
    for name in ("gt", "pred"):
        message = boxeval.get_error(*make_inputs(**{name: mask}))
        assert f"{name}.json: record 2: " in message
        assert expected in message


def test_an_invalid_mask_leaves_the_default_run_its_boxes(boxeval, make_inputs):
    args = make_inputs(pred=make_rle(""))[:-2]
    assert get_result(boxeval, args) == (pytest.approx(1), {"iou-type-skipped"})
    assert get_result(boxeval, [*args, "--iou-type", "bbox"]) == (pytest.approx(1), set())
    assert "record 2: RLE" in boxeval.get_error(*make_inputs(pred=make_rle(""), bbox=ABSENT)[:-2])


def test_boxes_are_never_scored_as_masks(boxeval, make_inputs):
    message = boxeval.get_error(*make_inputs(pred=ABSENT, first={"segmentation": ABSENT}))
    assert "2 of 2 predictions" in message
    assert "--iou-type bbox" in message


@pytest.mark.parametrize("gt", [[RECTANGLE], RLE])
@pytest.mark.parametrize(("size", "cause"), [([80, 60], "swapped"), ([120, 160], "original image")])
def test_sizes_that_differ_are_errors(boxeval, make_inputs, gt, size, cause):
    message = boxeval.get_error(*make_inputs(gt, encode_polygons([RECTANGLE], *size)))
    assert all(text in message for text in ("pred.json: record 2", str(size), "[60, 80]", cause))


def test_masks_that_replace_boxes_need_the_image_size(boxeval, make_inputs):
    def make_arguments(height):
        rle = encode_polygons([RECTANGLE], height, WIDTH)
        return [*make_inputs(pred=rle, bbox=ABSENT, first={"bbox": ABSENT})[:-2], "--iou-type", "bbox"]

    assert get_result(boxeval, make_arguments(HEIGHT))[0] == pytest.approx(1)
    message = boxeval.get_error(*make_arguments(HEIGHT + 4))
    assert all(text in message for text in ("pred.json: record 2", "[64, 80]", "[60, 80]"))


@pytest.mark.parametrize(
    ("image", "pred", "expected"),
    [
        ({"height": 0, "width": 0}, RLE, "is 0"),
        ({"height": WIDTH, "width": HEIGHT}, RLE, "swapped"),
        ({"height": ABSENT}, [RECTANGLE], "--image-size"),
        ({"height": 60.5}, [RECTANGLE], "integers"),
        ({"height": 1e6, "width": 1e6}, [RECTANGLE], "limits"),
    ],
)
def test_polygons_need_their_image_size(boxeval, make_inputs, image, pred, expected):
    assert expected in boxeval.get_error(*make_inputs(pred=pred, image=image))


@pytest.mark.parametrize(
    "image", [{"height": ABSENT, "width": ABSENT}, {"height": "60", "width": "80"}, {"width": 80.0}]
)
def test_image_sizes_in_other_forms(boxeval, make_inputs, image):
    assert get_result(boxeval, make_inputs(image=image)) == (pytest.approx(1), set())
    assert get_result(boxeval, make_inputs(RLE, [RECTANGLE], image=image)) == (pytest.approx(1), set())


ROW_MAJOR = make_rle(coco_mask.encode(np.asfortranarray(decode_rle(RLE).T))["counts"].decode())
FIRST_ONLY = 51 / 101  # the AP when only the triangle, which has the higher score, is matched


@pytest.mark.parametrize(
    ("changes", "expected_ap", "code"),
    [
        ({"gt": RLE, "image": {"height": 600}}, 1, "mask-size-differs"),
        ({"pred": ROW_MAJOR}, FIRST_ONLY, "masks-outside-boxes"),
        ({"pred": make_rle([4800])}, FIRST_ONLY, "empty-predicted-masks"),
        ({"pred": make_rle([5, 0, 4795])}, FIRST_ONLY, "empty-predicted-masks"),
        ({"gt": [[40, 5, 50, 5, 70, 5]]}, FIRST_ONLY, "empty-object-masks"),
        ({"gt": [[40.1, 5.1, 40.3, 5.1, 40.3, 5.3]]}, FIRST_ONLY, "empty-object-masks"),
        ({"gt": [RECTANGLE[:5]]}, FIRST_ONLY, "empty-object-masks incomplete-polygons"),
        ({"gt": [BOX]}, FIRST_ONLY, "empty-object-masks incomplete-polygons"),
        ({"gt": [BOX, RECTANGLE]}, 1, "incomplete-polygons"),
        ({"gt": [[7], RECTANGLE]}, 1, "incomplete-polygons"),
        ({"gt": [[*RECTANGLE, 7]]}, 1, "incomplete-polygons"),
    ],
)
def test_warnings(boxeval, make_inputs, changes, expected_ap, code):
    assert get_result(boxeval, make_inputs(**changes)) == (pytest.approx(expected_ap), set(code.split()))


def test_runs_of_zero_in_both_masks(boxeval, make_inputs):
    """The intersection is 30 pixels, and the union 50."""
    args = make_inputs(make_rle([0, 20, 0, 20, 4760]), make_rle([0, 20, 0, 10, 10, 10, 4750]))
    assert get_result(boxeval, [*args, "--iou", "0.6"])[0] == pytest.approx(1)
    assert get_result(boxeval, [*args, "--iou", "0.61"])[0] == pytest.approx(FIRST_ONLY)


def test_distant_vertices_and_the_largest_image(boxeval, make_inputs):
    """The strip is rows 5 to 24 of every column."""
    strip = [[-9e7, 5, 9e7, 5, 9e7, 25, -9e7, 25]]
    for side in (80, 65535):
        runs = [5, *[20, side - 20] * (side - 1), 20, side - 25]
        args = make_inputs(strip, make_rle(runs, [side, side]), image={"height": side, "width": side})
        assert get_result(boxeval, [*args, "--iou", "1"])[0] == pytest.approx(1)


def test_limits_on_vertices_and_runs(boxeval, make_inputs):
    assert "limit is 1000000" in boxeval.get_error(*make_inputs([[3] * 2_000_002]))
    zigzag = [[value for y in range(400) for value in (y % 2 * 50_000, y)]]
    message = boxeval.get_error(*make_inputs(zigzag, [RECTANGLE], image={"width": 50_000}))
    assert "gt.json: record 2" in message
    assert "16000000" in message


@pytest.mark.parametrize(
    ("first", "options", "expected"),
    [
        ({}, [], "bbox"),
        ({"bbox": []}, [], "mask"),
        ({}, ["--pred-area", "mask"], "mask"),
        ({"bbox": ABSENT}, ["--pred-area", "bbox"], "bbox"),
    ],
)
def test_prediction_area(boxeval, make_inputs, first, options, expected):
    """The triangle is now a false positive, which is small by its pixels and medium by its box."""
    report = boxeval.report(*make_inputs(first=first | {"image_id": 2}), *options)
    assert report["settings"]["pred_area"] == expected
    assert report["metrics"]["mAP_small"] == pytest.approx(FIRST_ONLY / (2 if expected == "mask" else 1))


@pytest.mark.parametrize(
    ("options", "expected"),
    [([], 0.5), (["--nms", "0.9"], 0.5), (["--iou-type", "bbox,segm"], 0.5), (["--pred-area", "bbox"], 1)],
)
def test_box_metrics_of_boxless_masks_use_pixel_counts(boxeval, pair, options, expected):
    """The triangle outranks the true positive, and halves the precision if it is small: by its pixels."""
    triangle = encode_polygons([TRIANGLE], HEIGHT, WIDTH)
    results = [
        drop_absent(make_box(*BOX, segmentation=rle, score=score) | {"bbox": ABSENT})
        for rle, score in ((triangle, 0.9), (RLE, 0.8))
    ]
    ground_truth = make_ground_truth(make_box(*BOX, segmentation=RLE))
    ground_truth["images"][0].update(width=WIDTH, height=HEIGHT)
    paths = pair(ground_truth, results)
    report = boxeval.report(
        "eval", *paths, *([] if "--iou-type" in options else ["--iou-type", "bbox"]), *options
    )
    assert report["metrics"]["mAP_small"] == pytest.approx(expected)


@pytest.mark.parametrize("options", [[], ["--iou-type", "bbox"]])
@pytest.mark.parametrize("has_shards", [False, True])
def test_a_boxless_first_result_gives_later_boxes_their_mask_areas(boxeval, write, options, has_shards):
    """The triangle's box is medium, but its pixels are small, so it halves the precision of small objects."""
    triangle = make_box(5, 10, 50, 50, segmentation=encode_polygons([TRIANGLE], HEIGHT, WIDTH), score=0.9)
    first = drop_absent(make_box(*BOX, segmentation=RLE, score=0.8) | {"bbox": ABSENT})
    ground_truth = make_ground_truth(make_box(*BOX, segmentation=RLE))
    ground_truth["images"] = [{"id": image, "width": WIDTH, "height": HEIGHT} for image in (1, 2)]
    results = [first, triangle | {"image_id": 2}]
    shards = [results[:1], results[1:]] if has_shards else [results]
    paths = [write(f"{index}.json", shard) for index, shard in enumerate(shards)]
    report = boxeval.report("eval", write("gt.json", ground_truth), *paths, *options)
    assert report["metrics"]["mAP_small"] == pytest.approx(0.5)


@pytest.mark.parametrize("area", [ABSENT, 0, -1])
def test_an_object_without_area_has_its_pixel_count(boxeval, pair, area):
    triangle = drop_absent(make_box(5, 30, 40, 28, segmentation=[TRIANGLE]) | {"area": area})
    report = boxeval.report("eval", *pair(make_ground_truth(triangle), [triangle | {"score": 1}]))
    assert report["metrics"]["mAP_small"] is None
    assert report["iou_types"]["segm"]["metrics"]["mAP_small"] == pytest.approx(1)


def test_json_escapes_in_counts(boxeval, make_inputs, tmp_path):
    rle = encode_polygons([[40, 5, 52, 5, 52, 49, 40, 49]], HEIGHT, WIDTH)
    assert "\\" in rle["counts"]
    args = make_inputs(rle, rle)
    path = tmp_path / "pred.json"
    escaped = "".join(f"\\u{ord(character):04x}" for character in rle["counts"])
    path.write_text(path.read_text().replace(json.dumps(rle["counts"]), f'"{escaped}"'))
    assert get_result(boxeval, [*args, "--iou", "1"])[0] == pytest.approx(1)


@pytest.mark.parametrize("bbox", [ABSENT, [0, 0, 0, 0]])
def test_boxes_never_decide_a_mask_score(boxeval, pair, bbox):
    """A stray pixel makes each tight box cover most of the image."""
    pixels = decode_rle(encode_polygons([[2, 2, 12, 2, 12, 12, 2, 12]], 400, 400))
    pixels[399, 399] = 1
    stray = make_rle(coco_mask.encode(pixels)["counts"].decode(), [400, 400])
    images = range(1, 61)
    ground_truth = make_ground_truth(
        *(make_box(2, 2, image=i, segmentation=[[2, 2, 12, 2, 12, 12, 2, 12]]) for i in images), images=60
    )
    for image in ground_truth["images"]:
        image["height"] = image["width"] = 400
    results = [
        drop_absent(make_box(0, image=i, score=i / 61, segmentation=stray) | {"bbox": bbox}) for i in images
    ]
    ap, warnings = get_result(boxeval, ["eval", *pair(ground_truth, results), "--iou-type", "segm"])
    assert ap == pytest.approx(1)
    assert "no-overlap" not in warnings


@pytest.mark.parametrize("iou_type", ["segm", "bbox"])
def test_rle_sizes_serve_labels_without_images(boxeval, write, iou_type):
    write("labels/a.txt", "0 0.5 0.25 0.875 0.25 0.875 0.5 0.5 0.5\n")
    rle = encode_polygons([[40, 15, 70, 15, 70, 30, 40, 30]], HEIGHT, WIDTH)
    write("pred.json", [make_box(40, 15, 30, 15, image="a", category=0, score=1, segmentation=rle)])
    report = boxeval.report("eval", "labels", "pred.json", "--iou-type", iou_type)
    assert report["metrics"]["mAP_small"] == pytest.approx(1)
    assert any(
        "all 80x60" in note["message"] for note in report["notes"] if note["code"] == "sizes-from-masks"
    )
    report = boxeval.report("eval", "labels", "pred.json", "--iou-type", iou_type, "--image-size", "80x60")
    assert "sizes-from-masks" not in {note["code"] for note in report["notes"]}


@pytest.mark.parametrize("iou_type", ["segm", "boundary"])
def test_an_image_without_predictions_needs_no_size(boxeval, write, iou_type):
    for stem in "ab":
        write(f"labels/{stem}.txt", "0 0.5 0.25 0.875 0.25 0.875 0.5 0.5 0.5\n")
    rle = encode_polygons([[40, 15, 70, 15, 70, 30, 40, 30]], HEIGHT, WIDTH)
    write("pred.json", [make_box(40, 15, 30, 15, image="a", category=0, score=1, segmentation=rle)])
    metrics = boxeval.report("eval", "labels", "pred.json", "--iou-type", iou_type)["metrics"]
    assert (metrics["mAP"], metrics["mAP_small"]) == (pytest.approx(FIRST_ONLY), None)
    assert "segm" in boxeval.report("eval", "labels", "pred.json")["iou_types"]


def test_a_box_record_among_masks_does_not_change_the_primary_type(boxeval, pair):
    mask = drop_absent(make_box(*BOX, segmentation=RLE, score=1) | {"bbox": ABSENT})
    results = [mask, mask | {"score": 0.5}, make_box(*BOX, score=0.1)]
    message = boxeval.get_error("eval", *pair(make_ground_truth(make_box(*BOX, segmentation=RLE)), results))
    assert "pred.json: record 3" in message
    assert "--iou-type bbox" in message


def test_models_with_different_prediction_areas_are_not_compared(boxeval, pair, write):
    record = make_box(*BOX, segmentation=RLE, score=1)
    gt, boxed = pair(make_ground_truth(make_box(*BOX, segmentation=RLE)), [record])
    write("boxless.json", [drop_absent(record | {"bbox": ABSENT})])
    for args in (
        ["compare", gt, boxed, "boxless.json"],
        ["check", gt, "boxless.json", "--baseline-predictions", boxed, "--max-drop", "0.01"],
    ):
        assert "pass --pred-area mask" in boxeval.get_error(*args)
        boxeval(*args, "--pred-area", "mask")


@pytest.mark.parametrize("layout", ["xywhn", "xyxyn", "cxcywhn", "xyxy"])
@pytest.mark.parametrize("mask", [RLE, [RECTANGLE]])
def test_no_layout_applies_to_the_bounds_of_a_mask(boxeval, pair, layout, mask):
    record = drop_absent(make_box(*BOX, segmentation=mask) | {"bbox": ABSENT})
    boxed = make_box(*BOX, segmentation=mask)
    for gt, prediction, option in ((boxed, record, "--pred-layout"), (record, boxed, "--gt-layout")):
        ground_truth = make_ground_truth(gt) | {"images": [{"id": 1, "height": HEIGHT, "width": WIDTH}]}
        args = ["eval", *pair(ground_truth, [prediction | {"score": 1}]), option, layout]
        assert get_result(boxeval, [*args, "--iou-type", "bbox", "--iou", "1"]) == (pytest.approx(1), set())


@pytest.mark.parametrize("cpu", ["best", "baseline"])
def test_random_polygons_have_the_pixels_of_pycocotools(boxeval, pair, cpu):
    """Steps of 0.2 put samples exactly between grid points, where rounding decides."""
    rng = random.Random(1)
    objects, results = [], []
    for image in range(1, 3001):
        margin, step = rng.choice([0, 10, 300]), rng.choice([0.2, 0.2, 1, 1e-9])
        count = rng.choice([3, 4, 8, 70 if margin < 300 else 5])
        polygon = [round(rng.uniform(-margin, 50 + margin) / step) * step for _ in range(2 * count)]
        rle = encode_polygons([polygon], HEIGHT, WIDTH)
        if coco_mask.area(rle):
            objects.append(make_box(0, 0, WIDTH, HEIGHT, image=image, area=1, segmentation=[polygon]))
            results.append(objects[-1] | {"score": 1, "segmentation": rle})
    ground_truth = make_ground_truth(*objects, images=3000)
    for image in ground_truth["images"]:
        image.update(height=HEIGHT, width=WIDTH)
    options = ["--iou-type", "segm", "--iou", "1", "--cpu", cpu]
    assert boxeval.report("eval", *pair(ground_truth, results), *options)["metrics"]["AR"] == 1


@pytest.mark.parametrize("has_boxes", [True, False])
def test_masks_in_a_batch_of_uniform_records(boxeval, pair, has_boxes):
    """Each prediction is the rectangle of its image, which differs from that of any nearby record."""
    boxes = [[index % 70, index % 50, 3 + index % 7, 2 + index % 5] for index in range(300)]
    objects, results = [], []
    for image, (x, y, w, h) in enumerate(boxes, 1):
        polygon = [x, y, x + w, y, x + w, y + h, x, y + h]
        objects.append(make_box(x, y, w, h, image=image, segmentation=[polygon]))
        rle = encode_polygons([polygon], HEIGHT, WIDTH)
        record = make_box(x, y, w, h, image=image, segmentation=rle, score=image / 400)
        results.append(drop_absent(record | ({} if has_boxes else {"bbox": ABSENT})))
    ground_truth = make_ground_truth(*objects, images=len(boxes))
    for image in ground_truth["images"]:
        image.update(height=HEIGHT, width=WIDTH)
    for iou_type in ("segm", "bbox"):
        args = ["eval", *pair(ground_truth, results), "--iou-type", iou_type, "--iou", "1"]
        assert get_result(boxeval, args)[0] == pytest.approx(1)
    results[200]["segmentation"] = make_rle("0")
    assert "record 201" in boxeval.get_error("eval", *pair(ground_truth, results), "--iou-type", "segm")
