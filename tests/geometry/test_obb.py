"""The obb IoU type, against Shapely and against pycocotools with Shapely's IoU."""

import csv
import math
import random

import numpy as np
import pytest
from pycocotools.cocoeval import COCOeval
from shapely import minimum_rotated_rectangle

from support.box_files import get_note_counts
from support.quads import compute_corners, compute_iou, make_polygon, make_record
from support.reference import METRIC_NAMES, make_coco_index, run_cocoeval
from support.tiny import make_box, make_ground_truth

SQUARE = [0, 0, 10, 0, 10, 10, 0, 10]
BOWTIE = [0, 0, 10, 10, 10, 0, 0, 10]
RECTANGLES, PROBIOU = "ultralytics@8.4.277", "ultralytics@8.4.190"


@pytest.fixture
def measure(boxeval, pair, tmp_path):
    """measure(pairs) gives the similarity of each (object, prediction), or 0 below `threshold`."""

    def measure_pairs(pairs, *options, threshold=1e-10, **fields):
        objects = [make_record(a, image=i, **fields) for i, (a, _) in enumerate(pairs, 1)]
        results = [make_record(b, image=i, score=0.5) for i, (_, b) in enumerate(pairs, 1)]
        paths = pair(make_ground_truth(*objects, images=len(pairs)), results)
        boxeval("errors", *paths, "--iou", threshold, "--conf", 0, "--csv", "out.csv", *options)
        with (tmp_path / "out.csv").open() as file:
            rows = {int(row["index"]): row for row in csv.DictReader(file) if row["kind"] == "prediction"}
        return [float(rows[i]["iou"] or 0) for i in range(len(pairs))]

    return measure_pairs


def generate_box(rng, origin=0):
    center = [origin + rng.uniform(0, 60), origin + rng.uniform(0, 60)]
    return [*center, rng.uniform(2, 120), rng.uniform(2, 40), rng.uniform(-7, 7)]


def generate_quad(rng, is_concave):
    while True:
        corners = [rng.uniform(0, 100) for _ in range(8)]
        polygon = make_polygon(corners)
        if polygon.is_valid and (polygon.convex_hull.area > polygon.area + 1) == is_concave:
            return corners


def generate_nearly_identical(rng):
    box, scale = generate_box(rng), 10 ** rng.uniform(-12, -3)
    return box, [value + scale * rng.uniform(-1, 1) for value in box]


def generate_repeated_corner(rng):
    corners, index = [rng.uniform(0, 100) for _ in range(6)], 2 * rng.randrange(3)
    return corners[:index] + corners[index : index + 2] + corners[index:]


def generate_lattice_quad(rng):
    """Shared corners and collinear sides are common on a small grid."""
    while not (polygon := make_polygon(corners := [rng.randrange(5) for _ in range(8)])).is_valid:
        pass
    return corners if polygon.area else SQUARE


FAMILIES = {
    "typical": lambda rng: (generate_box(rng), generate_box(rng)),
    "distant": lambda rng: (generate_box(rng, 1e4), generate_box(rng, 1e4)),
    "distant corners": lambda rng: [compute_corners(*generate_box(rng, 1e6)) for _ in range(2)],
    "nearly identical": generate_nearly_identical,
    "convex": lambda rng: (generate_quad(rng, False), generate_quad(rng, False)),
    "concave": lambda rng: (generate_quad(rng, True), generate_quad(rng, rng.random() < 0.5)),
    "concave prediction": lambda rng: (generate_box(rng), generate_quad(rng, True)),
    "repeated corner": lambda rng: (generate_repeated_corner(rng), generate_repeated_corner(rng)),
    "lattice": lambda rng: (generate_lattice_quad(rng), generate_lattice_quad(rng)),
}


@pytest.mark.parametrize("family", FAMILIES)
def test_iou_equals_shapely(measure, family):
    rng = random.Random(family)
    pairs = [FAMILIES[family](rng) for _ in range(400)]
    expected = [compute_iou(make_polygon(b), make_polygon(a)) for a, b in pairs]
    assert sum(value > 0 for value in expected) > 100
    assert measure(pairs) == pytest.approx(expected, abs=1e-9, rel=0)


def test_collinear_sides(measure):
    rng, pairs, expected = random.Random(1), [], []
    for _ in range(1000):
        cx, cy, w, h, angle = box = generate_box(rng, 1e4)
        shift = rng.choice([0, 1, rng.random()])  # along the box's own axis, as a fraction of its width
        moved = [cx + shift * w * math.cos(angle), cy + shift * w * math.sin(angle)]
        pairs.append((box, moved + rng.choice([[w, h, angle + math.pi], [h, w, angle - math.pi / 2]])))
        expected.append((1 - shift) / (1 + shift))
    assert measure(pairs) == pytest.approx(expected, abs=1e-9, rel=0)


def test_integer_cases_are_exact(measure):
    turns = [[15, 5, *([10, 30] if k % 2 else [30, 10]), k * math.pi / 2] for k in range(-5, 6)]
    assert measure([([7.5, 5, 15, 10, 0], box) for box in turns]) == [0.5] * len(turns)
    diamonds = [0, 0, 3, 3, 0, 6, -3, 3], [1, 1, 4, 4, 1, 7, -2, 4]  # 12 shared, of 18 each
    assert measure([diamonds, (SQUARE, [0, 0, 10, 0, 10, 10, 10, 10])]) == [0.5, 0.5]


def test_winding_and_first_corner_do_not_matter(measure):
    points = [(0, 0), (10, 0), (2, 2), (0, 10)]  # concave, with an area of 20
    orders = [order[i:] + order[:i] for order in (points, points[::-1]) for i in range(4)]
    quads = [[value for point in order for value in point] for order in orders]
    assert measure([(quad, SQUARE) for quad in quads] + [(SQUARE, quad) for quad in quads]) == [0.2] * 16


def test_a_crowd_divides_by_the_area_of_the_prediction(measure):
    assert measure([(SQUARE, [10, 5, 2, 2, math.pi / 4])], iscrowd=1) == pytest.approx([0.5])


def test_axis_aligned_boxes_give_the_metrics_of_bbox(boxeval, example):
    assert (
        boxeval.report("eval", *example, "--iou-type", "obb")["metrics"]
        == (boxeval.report("eval", *example)["metrics"])
    )


@pytest.mark.parametrize("name", ["gt.json", "pred.json"])
def test_self_intersection_is_an_error_except_for_rectangles(boxeval, pair, name):
    objects = [make_record(SQUARE), make_record(BOWTIE if name == "gt.json" else SQUARE, image=2)]
    results = [make_record(SQUARE, score=0.5), make_record(BOWTIE, image=2, score=0.9)]
    paths = pair(make_ground_truth(*objects, images=2), results)
    message = boxeval.get_error("eval", *paths)
    assert name in message and "record 2" in message and "self-intersecting" in message
    report = boxeval.report("eval", *paths, "--protocol", RECTANGLES)
    assert report["metrics"]["mAP"] == pytest.approx(1)
    assert get_note_counts(report)["self-intersecting-quads"] == 1


@pytest.mark.parametrize("protocol", ["coco", RECTANGLES, PROBIOU])
@pytest.mark.parametrize("values", [[5, 5, 10, 0, 0.7], [0.1, 0.3, 0.7, 2.1, 0.3, 0.9, 1.1, 3.3], [5, 5] * 4])
def test_zero_area_matches_nothing_and_warns(boxeval, pair, values, protocol):
    paths = pair(make_ground_truth(make_record(values)), [make_record(values, score=0.5)])
    report = boxeval.report("eval", *paths, "--protocol", protocol)
    counts = get_note_counts(report)
    assert (report["metrics"]["mAP"], counts["zero-size-objects"], counts["zero-size-predictions"]) == (
        0,
        1,
        1,
    )


def test_minimum_area_rectangles(measure):
    """Adjacent sides can tie, so only the area is compared: as the IoU with an enclosing square."""
    rng = random.Random(2)
    quads = [[rng.uniform(0, 100) for _ in range(8)] for _ in range(300)]
    expected = [minimum_rotated_rectangle(make_polygon(quad).convex_hull).area / 400**2 for quad in quads]
    actual = measure([(quad, [50, 50, 400, 400, 0]) for quad in quads], "--protocol", RECTANGLES)
    assert actual == pytest.approx(expected, rel=1e-6)


def test_of_tied_rectangles_that_on_the_longer_side_wins(measure):
    points = [(0, 0), (40, 0), (38, 10), (3, 8)]  # a rectangle on either side at (40, 0) has an area of 400
    orders = [order[i:] + order[:i] for order in (points, points[::-1]) for i in range(4)]
    pairs = [([value for point in order for value in point], [20, 5, 40, 10, 0]) for order in orders]
    assert measure(pairs, "--protocol", RECTANGLES) == pytest.approx([1] * 8)


def test_rectangles_of_normalized_corners_need_image_sizes(boxeval, write):
    row = "0 0.2 0.1 0.4 0.2 0.3 0.4 0.1 0.3"
    write("labels/a.txt", row)
    write("dump/a.txt", row + " 0.9")
    command = ("eval", "labels", "dump", "--iou-type", "obb", "--protocol")
    for protocol in (RECTANGLES, "all"):
        assert "--image-size WxH" in boxeval.get_error(*command, protocol)
    for options in ([RECTANGLES, "--image-size", "640x480"], ["coco"]):
        assert boxeval.report(*command, *options)["metrics"]["mAP"] > 0.99


def test_ultralytics_adds_to_the_union(measure):
    box = [0, 0, 1e-3, 1e-4, 0.5]  # its area equals the 1e-7 that is added
    assert measure([(box, box)], "--protocol", RECTANGLES) == pytest.approx([0.5])


def compute_probiou(a, b):
    def compute_covariance(w, h, angle):
        rotation = np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])
        return rotation @ np.diag([w * w / 12, h * h / 12]) @ rotation.T

    first, second, offset = compute_covariance(*a[2:]), compute_covariance(*b[2:]), np.subtract(a[:2], b[:2])
    ratio = np.linalg.det(first + second) / (4 * math.sqrt(np.linalg.det(first) * np.linalg.det(second)))
    distance = offset @ np.linalg.solve(first + second, offset) / 4 + math.log(ratio) / 2
    return 1 - math.sqrt(1 - math.exp(-min(max(distance, 1e-7), 100)) + 1e-7)


@pytest.mark.parametrize("threshold", [1e-6, 0.1])
def test_probiou(measure, threshold):
    rng, square = random.Random(3), [0, 0, 10, 10, 0]
    others = [square, [0, 0, 10, 10, math.pi / 4], [0, 0, 5, 5, 0], [10, 0, 10, 10, 0], [10.3, 0, 10, 10, 0]]
    pairs = [(square, box) for box in others] + [(generate_box(rng), generate_box(rng)) for _ in range(300)]
    actual = measure(pairs, "--protocol", PROBIOU, threshold=threshold)
    assert actual[:5] == pytest.approx([0.9995, 0.9995, 0.553, 0.119, 0.107], abs=1e-3)
    expected = [compute_probiou(a, b) for a, b in pairs]
    assert actual == pytest.approx([value if value >= threshold else 0 for value in expected], abs=1e-7)


class ShapelyEval(COCOeval):
    def computeIoU(self, image, category):
        results = sorted(self._dts[image, category], key=lambda record: -record["score"])[:100]
        objects = [(make_polygon(record["obb"]), record["iscrowd"]) for record in self._gts[image, category]]
        rows = [
            [compute_iou(make_polygon(record["obb"]), *target) for target in objects] for record in results
        ]
        return np.array(rows) if results and objects else []


def test_metrics_equal_pycocotools_with_shapely(boxeval, pair):
    rng, objects, results = random.Random(4), [], []
    for _ in range(150):
        ids = {"image": rng.randint(1, 12), "category": rng.randint(1, 2)}
        size = rng.choice([(32, 32), (96, 96), (64, 16), (rng.uniform(5, 200), rng.uniform(5, 100))])
        box = [rng.uniform(0, 300), rng.uniform(0, 300), *size, rng.uniform(-4, 4)]
        objects.append(make_record(box, iscrowd=int(rng.random() < 0.1), **ids))
        for _ in range(rng.randrange(4)):
            moved = [box[0] + rng.gauss(0, 3), box[1] + rng.gauss(0, 3), *size, box[4] + rng.gauss(0, 0.15)]
            results.append(make_record(moved, score=rng.random(), **ids))
    dataset = make_ground_truth(*objects, names="ab", images=12)

    def make_index(records):
        areas = [
            {"id": i, "area": record["obb"][2] * record["obb"][3]} for i, record in enumerate(records, 1)
        ]
        return make_coco_index(
            dataset | {"annotations": [a | b for a, b in zip(records, areas, strict=True)]}
        )

    expected, _ = run_cocoeval(ShapelyEval(make_index(objects), make_index(results), "bbox"))
    metrics = boxeval.report("eval", *pair(dataset, results))["metrics"]
    assert [metrics[name] for name in METRIC_NAMES] == pytest.approx(list(expected.stats), abs=1e-12)


def test_an_object_with_only_a_box_has_angle_0(boxeval, pair):
    paths = pair(
        make_ground_truth(make_box(0, 0, 30, 10)), [make_record([15, 5, 10, 30, math.pi / 2], score=1)]
    )
    assert boxeval.report("eval", *paths)["metrics"]["mAP"] == pytest.approx(1)


def test_a_stated_area_selects_the_range(boxeval, pair):
    box = [100, 100, 90, 10, math.pi / 4]  # 900 square pixels, in bounds of 5,000
    for fields, name in [({}, "mAP_small"), ({"area": 0}, "mAP_small"), ({"area": 1e4}, "mAP_large")]:
        paths = pair(make_ground_truth(make_record(box, **fields)), [make_record(box, score=1)])
        assert boxeval.report("eval", *paths)["metrics"][name] == pytest.approx(1)


def test_a_batch_mixes_decimal_single_and_double_precision(measure):
    rng = random.Random(3)
    conversions = [lambda value: round(value, 2), lambda value: float(np.float32(value)), float]
    boxes = [list(map(rng.choice(conversions), generate_box(rng))) for _ in range(300)]
    assert measure([(box, box) for box in boxes]) == [1] * len(boxes)


@pytest.mark.parametrize(("index", "value"), [(2, -1), (0, 1e300)])
def test_an_invalid_value_in_a_batch_names_its_record(boxeval, pair, index, value):
    boxes = [[row, 5, 4, 3, 0.5] for row in range(300)]
    ground_truth = make_ground_truth(make_record(boxes[0]))
    boxes[200][index] = value
    results = [make_record(box, score=0.5) for box in boxes]
    assert "record 201" in boxeval.get_error("eval", *pair(ground_truth, results))
