"""boxeval.mask against pycocotools.mask, which the tests import as the reference."""

import gc
import importlib
import sys
from types import MappingProxyType

import numpy as np
import pytest
from pycocotools import mask as reference

pytestmark = [pytest.mark.no_sanitizer, pytest.mark.filterwarnings("ignore:__array__:DeprecationWarning")]

HEIGHT, WIDTH = 83, 61


@pytest.fixture(scope="module")
def mask(package):
    return importlib.import_module("boxeval.mask")


@pytest.fixture(scope="module")
def polygons():
    generator = np.random.default_rng(0)
    centers = generator.uniform(0, WIDTH, 30)
    return [
        (center + generator.uniform(-25, 25, 2 * generator.integers(3, 9))).tolist() for center in centers
    ]


@pytest.fixture(scope="module")
def rles(polygons):
    constants = np.zeros((HEIGHT, WIDTH, 2), np.uint8, order="F")
    constants[..., 1] = 1
    return reference.frPyObjects(polygons, HEIGHT, WIDTH) + reference.encode(constants)


def assert_identical(actual, expected):
    assert type(actual) is type(expected)
    np.testing.assert_array_equal(actual, expected, strict=True)
    assert (actual.flags.c_contiguous, actual.flags.f_contiguous) == (
        expected.flags.c_contiguous,
        expected.flags.f_contiguous,
    )


@pytest.mark.parametrize("name", ["decode", "area", "toBbox"])
def test_arrays_have_the_reference_values_and_layout(mask, rles, name):
    as_text = [{**rle, "counts": rle["counts"].decode()} for rle in rles]
    for argument in (rles, as_text, rles[:1], rles[0], *rles[-2:]):
        assert_identical(getattr(mask, name)(argument), getattr(reference, name)(argument))


@pytest.mark.parametrize("shape", [(1, 1), (1, 700), (700, 1), (16, 16), (257, 131), (0, 4)])
@pytest.mark.parametrize("density", [0, 0.002, 0.5, 0.998, 1])
def test_encode_accepts_any_memory_order(mask, shape, density):
    bitmaps = np.random.default_rng(1).random((*shape, 3)) < density
    views = [
        bitmaps,
        np.asfortranarray(bitmaps),
        np.asfortranarray(bitmaps)[::-1],
        bitmaps[:, ::2],
        bitmaps * np.uint8(255),
    ]
    for view in (*views, np.broadcast_to(np.uint8(1), bitmaps.shape)):
        expected = reference.encode(np.asfortranarray(view != 0, np.uint8))
        assert mask.encode(view) == expected
        assert mask.encode(view[..., 1]) == mask.encode(view[..., 1].copy()) == expected[1]


def test_a_batch_that_uses_threads(mask, polygons):
    rles = reference.frPyObjects([[10 * value for value in part] for part in polygons], 480, 640)
    bitmaps = mask.decode(rles)
    assert np.array_equal(bitmaps, reference.decode(rles))
    assert mask.encode(bitmaps) == rles
    rles[20] = rles[29] = {"size": [480, 640], "counts": b"1"}
    with pytest.raises(ValueError, match=r"mask 20: .* sum to 1 pixels"):
        mask.decode(rles)


@pytest.mark.parametrize("intersect", [0, 1])
def test_merge(mask, rles, intersect):
    for subset in (rles[:1], rles[:2], rles[3:6], rles[:-2], [rles[0], rles[-1]]):
        assert mask.merge(subset, intersect=intersect) == reference.merge(subset, intersect=intersect)


def test_iou_of_masks_and_boxes(mask, rles):
    boxes = reference.toBbox(rles) * 1.1
    crowd = [index % 3 == 0 for index in range(len(rles) - 10)]
    for values in (rles, boxes, boxes.tolist(), boxes.astype(np.float32)):
        expected = reference.iou(values[:20], values[10:], crowd)
        assert 0 < np.count_nonzero(expected) < expected.size
        for flags in (crowd, np.array(crowd), np.array(crowd, np.int64), np.array(crowd, float)):
            assert_identical(mask.iou(values[:20], values[10:], flags), expected)
        assert mask.iou(values, [], []) == mask.iou([], values[10:], crowd) == []


def test_a_nan_box_overlaps_nothing(mask):
    boxes = np.where(np.eye(4), np.nan, [0, 0, 9, 9])
    assert not mask.iou(boxes, [[0, 0, 9, 9]], [1]).any()
    assert not mask.iou([[0, 0, 9, 9]], boxes, [0, 0, 1, 1]).any()


def test_conversion_of_polygons_boxes_and_run_lengths(mask, polygons):
    boxes = np.random.default_rng(2).uniform(0, 50, (9, 4))
    uncompressed = {"size": [5, 6], "counts": [6, 2, 3, 2, 3, 2, 12]}
    for argument in (polygons, [polygons[0], [1, 2, 3, 4], []], boxes, uncompressed, [uncompressed] * 2):
        assert mask.frPyObjects(argument, HEIGHT, WIDTH) == reference.frPyObjects(argument, HEIGHT, WIDTH)
    # pycocotools raises TypeError for these.
    expected = reference.frPyObjects(boxes, HEIGHT, WIDTH)
    assert mask.frPyObjects(boxes.tolist(), HEIGHT, WIDTH) == expected
    assert mask.frPyObjects(boxes[0].tolist(), float(HEIGHT), np.int64(WIDTH)) == expected[0]
    assert mask.frPyObjects([1, 1, 4, 1, 4, 3, 1, 3], 5, 6) == {"size": [5, 6], "counts": b"6230009"}
    assert mask.area(uncompressed) == 6


@pytest.mark.parametrize("counts", [[5, 0, 10, 3, 12], [0, 0, 30], [30, 0], [0, 4, 0, 6, 20, 0, 0]])
def test_runs_of_length_zero_are_kept(mask, counts):
    uncompressed = {"size": [5, 6], "counts": counts}
    expected = reference.frPyObjects(uncompressed, 5, 6)
    assert mask.frPyObjects(uncompressed, 5, 6) == expected
    assert mask.merge([expected]) == mask.merge([uncompressed]) == reference.merge([expected])
    assert_identical(mask.decode(expected), reference.decode(expected))


def test_area_of_many_masks_and_of_several_foreground_values(mask):
    rle = mask.encode(np.uint8([[0, 1, 2, 0, 0, 0]]))
    assert mask.area([rle] * 300).tolist() == [2] * 300


def test_types_that_are_not_built_in(mask, rles, polygons):
    rle, expected = rles[0], reference.decode(rles[0])
    runs = np.diff(np.flatnonzero(np.diff(expected.ravel("F"), prepend=2, append=2)))
    for variant in (
        MappingProxyType(rle),
        {"size": np.array(rle["size"]), "counts": bytearray(rle["counts"])},
        {"size": list(map(float, rle["size"])), "counts": np.insert(runs, 0, [0] * expected[0, 0])},
    ):
        assert_identical(mask.decode(variant), expected)
    assert mask.area(np.array(rles)).tolist() == reference.area(rles).tolist()
    arrays = [np.array(polygons[0]), list(np.array(polygons[1]).astype(np.float32))]
    assert mask.frPyObjects(arrays, HEIGHT, WIDTH) == reference.frPyObjects(
        [list(map(float, part)) for part in arrays], HEIGHT, WIDTH
    )


def test_calls_leak_no_reference(package, mask, rles):
    rle, bitmap = rles[0], reference.decode(rles[0])
    invalid = {"size": rle["size"], "counts": [1, 2]}

    def call_functions():
        for function in (mask.decode, mask.area, mask.merge, lambda masks: mask.iou(masks, [rle], [0])):
            function([rle, MappingProxyType(rle)])
            for other in (invalid, None):
                with pytest.raises(package.Error):
                    function([rle, other])
        mask.encode(bitmap)
        mask.frPyObjects([[1, 1, 4, 1, 4, np.float32(3)]], HEIGHT, WIDTH)

    def count_references():
        gc.collect()
        return list(map(sys.getrefcount, (rle, rle["counts"], invalid, bitmap))), sys.getallocatedblocks()

    call_functions()
    references, block_count = count_references()
    for _ in range(200):
        call_functions()
    assert count_references()[0] == references
    assert count_references()[1] < block_count + 150


SMALL, LARGE = {"size": [2, 2], "counts": b"04"}, {"size": [3, 3], "counts": b"09"}


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("encode", [np.zeros(4, np.uint8)], r"shape \(4,\)"),
        ("encode", [np.zeros((2, 2))], "dtype float64"),
        ("decode", [{"size": [3, 3], "counts": b"04"}], "sum to 4 pixels"),
        ("decode", [[SMALL, LARGE]], r"mask 1 has size \[3, 3\]"),
        ("decode", [{"size": [10**6, 10**6], "counts": b"0"}], "the limits are"),
        ("decode", [{"size": [-1, 2], "counts": b"0"}], "non-negative integers"),
        ("area", [{"size": [2, 2], "counts": [5, -1]}], "integers from 0"),
        ("area", [[[0, 0, 5, 0, 0, 4]]], "frPyObjects"),
        ("merge", [[]], "empty"),
        ("merge", [[SMALL, LARGE]], r"mask 1 has size \[3, 3\]"),
        ("iou", [[SMALL], [LARGE], [0]], r"object 0 has size \[3, 3\]"),
        ("iou", [[SMALL], [{"size": [2, 2], "counts": b"03"}], [0]], "object 0: .* sum to 3"),
        ("iou", [[SMALL], [SMALL], []], "`iscrowd` has length 0"),
        ("iou", [[[0, 0, 1, 1]], [SMALL], [0]], "`gt` is not"),
        ("frPyObjects", [np.ones((2, 6)), 5, 5], r"shape \(2, 6\)"),
        ("frPyObjects", [[[0, 0, 5, 0, np.nan, 4]], 5, 5], "coordinate nan"),
    ],
)
def test_invalid_arguments(package, mask, name, arguments, message):
    with pytest.raises(package.Error, match=message):
        getattr(mask, name)(*arguments)
