"""Predictions that contain several runs, or an image twice. Expected values are pycocotools' for one run."""

import json
import random

import numpy
import pytest
from pycocotools import mask as reference_mask

from support.box_files import get_note_counts
from support.reference import run_reference
from support.tiny import make_box, make_ground_truth

IMAGE_SIZE = 1000
NAMES = ["cat", "dog", "fox"]
IMAGE_COUNT = 24


def make_dataset(object_count=4, image_count=IMAGE_COUNT):
    objects = [
        make_box(
            20 + 120 * i,
            30 + 7 * image,
            100,
            80,
            image=image,
            category=1 + (image + i) % 3,
            area=8000,
            iscrowd=0,
        )
        for image in range(1, image_count + 1)
        for i in range(object_count)
    ]
    dataset = make_ground_truth(*objects, names=NAMES, images=image_count)
    for image in dataset["images"]:
        image["file_name"] = f"im{image['id']}.jpg"
    return dataset


def make_run(dataset, seed, shift=0):
    """A detector's output: grouped by image, in descending order of score."""
    rng = random.Random(seed)
    rows = [
        make_box(
            x + shift + rng.randrange(12),
            y + shift + rng.randrange(12),
            w,
            h,
            image=record["image_id"],
            category=record["category_id"],
            score=round(rng.uniform(0.02, 0.98), 5),
        )
        for record in dataset["annotations"]
        for x, y, w, h in [record["bbox"]]
    ]
    return sorted(rows, key=lambda row: (row["image_id"], -row["score"]))


def get_corners(row):
    x, y, w, h = row["bbox"]
    return x, y, x + w, y + h


def join_values(values, separator=" "):
    return separator.join(map(str, values)) + "\n"


def write_grouped(write, directory, lines):
    files = {}
    for name, line in lines:
        files[name] = files.get(name, "") + line
    for name, content in files.items():
        write(f"{directory}/{name}.txt", content)
    return directory


def write_csv(write, name, rows):
    lines = [
        join_values(
            [f"im{row['image_id']}.jpg", NAMES[row["category_id"] - 1], *get_corners(row), row["score"]], ","
        )
        for row in rows
    ]
    return write(f"{name}.csv", "file_name,class,xmin,ymin,xmax,ymax,score\n" + "".join(lines))


def write_yolo(write, name, rows):
    def format_row(row):
        x, y, w, h = (value / IMAGE_SIZE for value in row["bbox"])
        return join_values([row["category_id"] - 1, x + w / 2, y + h / 2, w, h, row["score"]])

    return write_grouped(write, name, [(f"im{row['image_id']}", format_row(row)) for row in rows])


def write_named_text(write, name, rows):
    def format_row(row):
        return join_values([NAMES[row["category_id"] - 1], row["score"], *get_corners(row)])

    return write_grouped(write, name, [(f"im{row['image_id']}", format_row(row)) for row in rows])


def write_voc_results(write, name, rows):
    def format_row(row):
        return join_values([f"im{row['image_id']}", row["score"], *get_corners(row)])

    return write_grouped(
        write, name, [(f"comp4_det_test_{NAMES[row['category_id'] - 1]}", format_row(row)) for row in rows]
    )


WRITERS = {
    "json": lambda write, name, rows: write(f"{name}.json", rows),
    "jsonl": lambda write, name, rows: write(
        f"{name}.jsonl", "".join(json.dumps(row) + "\n" for row in rows)
    ),
    "csv": write_csv,
    "yolo": write_yolo,
    "text": write_named_text,
    "voc-results": write_voc_results,
}


class Harness:
    def __init__(self, boxeval, write, writer):
        self.boxeval, self.write, self.writer = boxeval, write, writer
        self.dataset = make_dataset()
        self.call_count = 0

    def write_arguments(self, shards):
        self.call_count += 1
        paths = [self.writer(self.write, f"p{self.call_count}_{i}", rows) for i, rows in enumerate(shards)]
        return "eval", self.write("gt.json", self.dataset), *paths

    def assert_scored_as(self, expected_rows, *shards):
        report = self.boxeval.report(*self.write_arguments(shards), "--iou", 0.5)
        assert report["inputs"]["predictions"] == len(expected_rows)
        assert report["metrics"]["mAP"] == pytest.approx(
            run_reference(self.dataset, expected_rows)[0].stats[1]
        )
        return get_note_counts(report)

    def get_error(self, *shards):
        return self.boxeval.get_error(*self.write_arguments(shards))


@pytest.fixture(params=WRITERS)
def harness(request, boxeval, write):
    return Harness(boxeval, write, WRITERS[request.param])


def select_images(rows, images):
    return [row for image in images for row in rows if row["image_id"] == image]


def perturb_scores(rows):
    """The same image in another batch."""
    return [row | {"score": row["score"] + 1e-4} for row in rows]


def test_arguments_that_cover_the_same_images_are_an_error(harness):
    run, other = make_run(harness.dataset, 0), make_run(harness.dataset, 1, shift=60)
    relabeled = [row | {"category_id": 1 + row["category_id"] % 3} for row in other]
    for second in (run, other, relabeled, select_images(other, [3, 4, 5])):
        assert "boxeval compare" in harness.get_error(run, second)


def test_shards_split_by_image_class_or_record_count_are_one_run(harness):
    run = make_run(harness.dataset, 0)
    by_image = [[row for row in run if row["image_id"] % 3 == i] for i in range(3)]
    by_class = [[row for row in run if row["category_id"] == i] for i in (1, 2, 3)]
    for shards in (by_image, by_class):
        assert "doubled-predictions" not in harness.assert_scored_as(run, *shards)


def test_a_list_split_inside_an_image_is_one_run(boxeval, write):
    harness = Harness(boxeval, write, WRITERS["jsonl"])
    run = make_run(harness.dataset, 0)
    assert "doubled-predictions" not in harness.assert_scored_as(run, run[:6], run[6:49], run[49:])


@pytest.mark.parametrize("repeat", [list, perturb_scores], ids=["identical", "perturbed"])
@pytest.mark.parametrize("is_gathered", [False, True], ids=["shards", "gathered"])
def test_images_that_a_sampler_repeats_count_once(harness, repeat, is_gathered):
    run = make_run(harness.dataset, 0)
    ranks = [select_images(run, range(1 + rank, IMAGE_COUNT + 1, 5)) for rank in range(5)]
    ranks[4] += repeat(select_images(run, [1]))
    shards = [[row for rank in ranks for row in rank]] if is_gathered else ranks
    assert harness.assert_scored_as(run, *shards)["doubled-predictions"] == 4


@pytest.mark.parametrize("object_count", [1, 4])
def test_doubled_records_count_once(harness, object_count):
    harness.dataset = make_dataset(object_count)
    run = make_run(harness.dataset, 0)
    run.insert(3, run[3])  # the detector's own duplicate stays
    run.insert(3, run[3] | {"score": 0.99})
    for rows in (run * 2, run * 3, [row for row in run for _ in range(2)]):
        assert harness.assert_scored_as(run, rows)["doubled-predictions"] == len(rows) - len(run)


@pytest.mark.parametrize("object_count", [2, 8])
def test_an_appended_run_is_an_error(harness, object_count):
    harness.dataset = make_dataset(object_count)
    runs = [make_run(harness.dataset, seed, shift=30 * seed) for seed in range(3)]
    assert "appended" in harness.get_error(runs[0] + runs[1])
    assert "appended" in harness.get_error(runs[0] + perturb_scores(runs[0]))
    if object_count > 2:
        assert "appended" in harness.get_error(runs[0] + runs[1] + runs[2])
        assert "appended" in harness.get_error(select_images(runs[0], range(1, 7)) + runs[1])
        assert "appended" in harness.get_error(runs[0][::-1] + runs[1][::-1])


@pytest.mark.parametrize("format_name", ["jsonl", "csv", "yolo", "voc-results"])
def test_an_appended_run_with_one_detection_in_each_image_is_an_error(boxeval, write, format_name):
    harness = Harness(boxeval, write, WRITERS[format_name])
    harness.dataset = make_dataset(1)
    assert "appended" in harness.get_error(make_run(harness.dataset, 0) + make_run(harness.dataset, 1))


ORDERS = {
    "descending": lambda row: -row["score"],
    "ascending": lambda row: row["score"],
    "class": lambda row: (row["category_id"], row["image_id"], -row["score"]),
    "class-then-score": lambda row: (row["category_id"], -row["score"]),
    "class-within-image": lambda row: (row["image_id"], row["category_id"], -row["score"]),
    "position": lambda row: (row["image_id"], row["bbox"]),
    "position-across-images": lambda row: row["bbox"][1],
}


@pytest.mark.parametrize("order", ORDERS)
def test_one_run_is_valid_in_any_order(harness, order):
    run = make_run(harness.dataset, 0) + make_run(harness.dataset, 1)
    run += run[::9]  # the detector's own duplicates
    rows = sorted(run, key=ORDERS[order])
    assert "doubled-predictions" not in harness.assert_scored_as(rows, rows)


def test_shuffled_runs_of_any_size_are_valid(harness):
    for seed in range(12):
        rng = random.Random(seed)
        harness.dataset = make_dataset(rng.randint(2, 6), rng.choice([2, 5, 12, 40]))
        rows = make_run(harness.dataset, seed)
        rng.shuffle(rows)
        harness.assert_scored_as(rows, rows)


def test_an_array_built_from_two_lists_is_one_run(boxeval, write):
    harness = Harness(boxeval, write, WRITERS["json"])
    false_positives = [make_box(800, 800, image=image, score=0.5) for image in range(1, IMAGE_COUNT + 1)]
    rows = make_run(harness.dataset, 0) + false_positives
    harness.assert_scored_as(rows, rows)


def test_overlap_is_found_between_ids_and_names(boxeval, write):
    harness = Harness(boxeval, write, WRITERS["json"])
    named = [
        row | {"file_name": f"im{row['image_id']}.jpg", "category_name": NAMES[row["category_id"] - 1]}
        for row in make_run(harness.dataset, 1)
    ]
    assert "boxeval compare" in harness.get_error(make_run(harness.dataset, 0), named)


@pytest.mark.parametrize("order", ["descending", "class", "class-then-score", "position", "shuffled"])
def test_an_appended_run_is_an_error_in_any_order(harness, order):
    rng = random.Random(0)
    key = ORDERS.get(order, lambda row: rng.random())
    first, second = (sorted(make_run(harness.dataset, seed), key=key) for seed in (0, 1))
    assert "appended" in harness.get_error(first + second)


def test_shuffled_duplicates_are_one_run(boxeval, write):
    harness = Harness(boxeval, write, WRITERS["jsonl"])
    for seed in range(20):
        harness.dataset = make_dataset(3, 10 + seed)
        rows = make_run(harness.dataset, seed) + make_run(harness.dataset, seed + 100)
        random.Random(seed).shuffle(rows)
        harness.assert_scored_as(rows, rows)


PARTITIONS = {
    "two-tiles": lambda row: row["bbox"][0] > 480,
    "four-tiles": lambda row: row["bbox"][0] // 360,
    "score": lambda row: row["score"] < 0.5,
}


@pytest.mark.parametrize("partition", PARTITIONS)
def test_one_run_in_several_passes_is_valid(harness, partition):
    harness.dataset = make_dataset(12 if partition == "four-tiles" else 8)
    for record in harness.dataset["annotations"]:
        record["bbox"] = [record["bbox"][0] * 2 // 3, record["bbox"][1], 60, 80]
    rows = sorted(make_run(harness.dataset, 0), key=PARTITIONS[partition])
    harness.assert_scored_as(rows, rows)


@pytest.mark.parametrize("order", ["descending", "ascending", "class", "class-then-score", "position"])
def test_a_split_list_is_one_run_in_any_argument_order(boxeval, write, order):
    harness = Harness(boxeval, write, WRITERS["json"])
    harness.dataset = make_dataset(8)
    rows = sorted(make_run(harness.dataset, 0), key=ORDERS[order])
    for row_count in (17, 55, 100):
        shards = [rows[first : first + row_count] for first in range(0, len(rows), row_count)]
        random.Random(row_count).shuffle(shards)
        assert "doubled-predictions" not in harness.assert_scored_as(rows, *shards)


@pytest.mark.parametrize("order", ["descending", "class", "class-then-score"])
def test_sorted_arguments_that_cover_the_same_images_are_an_error(harness, order):
    runs = [sorted(make_run(harness.dataset, seed, shift=300 * seed), key=ORDERS[order]) for seed in (0, 1)]
    assert "boxeval compare" in harness.get_error(*runs)


@pytest.mark.parametrize("format_name", ["json", "jsonl", "csv", "yolo", "text"])
def test_a_partial_copy_counts_once(boxeval, write, format_name):
    harness = Harness(boxeval, write, WRITERS[format_name])
    run = make_run(harness.dataset, 0)
    confident = [row for row in run if row["score"] > 0.5]
    # Rows 20 to 23 are one image's.
    for rows in (run[:23] + run, run[:21] + run, run[:23] + run[20:], confident + run, run + confident):
        assert harness.assert_scored_as(run, rows)["doubled-predictions"] == len(rows) - len(run)


def test_two_models_with_different_class_labels_are_an_error(boxeval, write):
    dataset = make_dataset()

    def write_named(name, rows, rename):
        records = [row | {"category_name": rename(NAMES[row["category_id"] - 1])} for row in rows]
        return write(name, [{key: row[key] for key in row if key != "category_id"} for row in records])

    run, other = make_run(dataset, 0), make_run(dataset, 1)
    arguments = "eval", write("gt.json", dataset), write_named("a.json", run, str)
    class_map = write("map.json", {name + "s": name for name in NAMES})
    for extra in (
        [write_named("title.json", make_run(dataset, 1, shift=300), str.title)],
        [write_named("object.json", other, lambda name: "object"), "--class-agnostic"],
        [write_named("plural.json", other, lambda name: name + "s"), "--class-map", class_map],
    ):
        assert "boxeval compare" in boxeval.get_error(*arguments, *extra)
    shards = [write(f"class{i}.json", [row for row in run if row["category_id"] == i]) for i in (1, 2, 3)]
    assert boxeval.report(*arguments[:2], *shards, "--class-agnostic")["inputs"]["predictions"] == len(run)


def test_lint_reports_an_appended_run(boxeval, write):
    dataset = make_dataset()
    path = WRITERS["jsonl"](write, "p", make_run(dataset, 0) + make_run(dataset, 1))
    assert "appended-predictions" in boxeval("lint", write("gt.json", dataset), path, status=1).stdout


@pytest.mark.parametrize("format_name", ["json", "csv"])
def test_two_runs_stably_sorted_by_image_are_an_error(boxeval, write, format_name):
    harness = Harness(boxeval, write, WRITERS[format_name])
    rows = make_run(harness.dataset, 0) + make_run(harness.dataset, 1)
    assert "then by score" in harness.get_error(sorted(rows, key=lambda row: row["image_id"]))


def test_small_neighbors_far_from_the_origin_are_not_copies(boxeval, write):
    """The two boxes of image 1 differ by under 0.5% of their coordinates, but do not overlap."""
    objects = [make_box(x, 900, 12, 12, image=image) for x, image in ((3600, 1), (10, 2), (3614, 1), (10, 3))]
    ground_truth = make_ground_truth(*objects, images=3)
    for image in ground_truth["images"]:
        image["width"] = 3840
    results = [record | {"score": 0.9} for record in objects]
    path = write("gt.json", ground_truth)
    assert boxeval.report("eval", path, write("pred.json", results))["metrics"]["mAP"] == pytest.approx(1)
    shards = write("a.json", results[:2]), write("b.json", results[2:])
    assert "have predictions for the same images" in boxeval.get_error("eval", path, *shards)


def make_neighbor_harness(boxeval, write, format_name, objects):
    """`objects` has an image id, an x, a size and a score for each. Also returns a perfect run."""
    harness = Harness(boxeval, write, WRITERS[format_name])
    rows = [make_box(x, 900, size, size, image=image, score=score) for image, x, size, score in objects]
    records = [
        make_box(x, 900, size, size, image=image, area=size * size, iscrowd=0)
        for image, x, size, _ in objects
    ]
    harness.dataset = make_dataset(0, 12)
    harness.dataset["annotations"] = [record | {"id": i + 1} for i, record in enumerate(records)]
    return harness, rows


@pytest.mark.parametrize("format_name", ["json", "csv"])
def test_overlapping_neighbors_far_from_the_origin_are_not_copies(boxeval, write, format_name):
    """The boxes of image 1 differ by 0.4% of their coordinates, which is 20% of their size."""
    objects = [(1, 950, 20, 0.95), (2, 10, 50, 0.5), (3, 30, 50, 0.99), (1, 954, 20, 0.948)]
    harness, rows = make_neighbor_harness(boxeval, write, format_name, objects)
    harness.assert_scored_as(rows, rows)
    assert "the same images" in harness.get_error(rows[:2], [*rows[2:], rows[2] | {"image_id": 4}])


@pytest.mark.parametrize("order", ["descending", "ascending", "ungrouped"])
def test_a_file_that_is_not_grouped_by_image_has_no_repeated_images(boxeval, write, order):
    """The boxes of image 1 are within the tolerance for copies."""
    objects = [(image, 10, 50, 0.9 - image / 10000) for image in range(1, 13)] + [(1, 10.1, 50, 0.898)]
    if order == "ungrouped":
        objects += [(2, 300, 50, 0.99), (3, 300, 50, 0.1)]
    harness, rows = make_neighbor_harness(boxeval, write, "json", objects)
    rows = rows[::-1] if order == "ascending" else rows
    harness.assert_scored_as(rows, rows)


def test_a_cut_between_two_neighbors_keeps_both(boxeval, write):
    objects = [(1, 10, 50, 0.5), (2, 500, 90, 0.9), (2, 503, 90, 0.88), (3, 10, 50, 0.95)]
    harness, rows = make_neighbor_harness(boxeval, write, "json", objects)
    harness.assert_scored_as(rows, rows[:2], rows[2:])


def test_a_copy_in_half_precision_counts_once(boxeval, write):
    harness = Harness(boxeval, write, WRITERS["json"])
    harness.dataset = make_dataset(8)
    run = [
        row | {"bbox": [row["bbox"][0] + 0.24, row["bbox"][1], 20, 80]}
        for row in make_run(harness.dataset, 0)
    ]
    copy = [
        row | {"bbox": numpy.float16(row["bbox"]).tolist(), "score": float(numpy.float16(row["score"]))}
        for row in select_images(run, [1])
    ]
    assert harness.assert_scored_as(run, run + copy)["doubled-predictions"] == 8


def test_a_sampler_with_nearly_as_many_processes_as_images(boxeval, write):
    harness = Harness(boxeval, write, WRITERS["json"])
    harness.dataset = make_dataset(image_count=9)
    run = make_run(harness.dataset, 0)
    rows, seen = [], set()
    for image in (index % 9 + 1 for rank in range(8) for index in (rank, rank + 8)):
        rows += [
            row | {"score": row["score"] + 1e-4 * (image in seen)} for row in select_images(run, [image])
        ]
        seen.add(image)
    assert harness.assert_scored_as(run, rows)["doubled-predictions"] == 7 * 4


def make_diagonal_bar(kind, is_rising, shift=0):
    """A shape whose bounds are the same for both diagonals."""
    if kind == "obb":
        return {"obb": [50 + shift, 50, 100, 10, 0.785 if is_rising else -0.785]}
    points = [(6 * i + shift, 6 * (16 - i if is_rising else i)) for i in range(17)]
    if kind == "keypoints":
        return {"bbox": [0, 0, 96, 96], "keypoints": [value for point in points for value in (*point, 2)]}
    (left, first), (right, last) = points[0], points[-1]
    polygons = [[left, first, left + 12, first, right, last, right - 12, last]]
    if kind == "polygons":
        return {"bbox": [0, 0, 96, 96], "segmentation": polygons}
    rle = reference_mask.frPyObjects(polygons, IMAGE_SIZE, IMAGE_SIZE)[0]
    return {"bbox": [0, 0, 96, 96], "segmentation": rle | {"counts": rle["counts"].decode()}}


@pytest.mark.parametrize("kind", ["rle", "polygons", "keypoints", "obb"])
@pytest.mark.parametrize("is_sharded", [False, True])
def test_crossing_shapes_with_equal_boxes_are_not_copies(boxeval, write, kind, is_sharded):
    def make_row(image, score, *shape):
        return {"image_id": image, "category_id": 1, "score": score} | make_diagonal_bar(kind, *shape)

    rows = [make_row(image, 0.5 + image % 3 / 10, True) for image in range(1, 7)]
    objects = [row | {"area": 1000, "iscrowd": 0} for row in rows]
    for record in objects:
        del record["score"]
    dataset = write("gt.json", make_ground_truth(*objects, names=NAMES[:1], images=6))

    def count_predictions(*last_shape):
        image = 6 if is_sharded else 1
        last = make_row(image, rows[image - 1]["score"] - 0.002, *last_shape)
        shards = [rows, [last]] if is_sharded else [[*rows, last]]
        paths = [write(f"{index}.json", shard) for index, shard in enumerate(shards)]
        return boxeval.report("eval", dataset, *paths)["classes"][0]["predictions"]

    assert count_predictions(False) == 7
    assert count_predictions(True, 0.1) == 6
