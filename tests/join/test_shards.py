"""Shards of one run must share a layout and a class numbering."""

import random

import pytest

from join import cases
from join.cases import PERFECT_MAP, convert_boxes, map_field

GROUND_TRUTH = cases.make_dataset(range(1, 201), (1, 2, 3, 4, 5))
RESULTS = cases.make_perfect_predictions(GROUND_TRUTH)
# 1.5% of the run, which a sample of the whole run does not reveal.
FIRST, LAST = RESULTS[:-12], RESULTS[-12:]


@pytest.fixture
def write_shards(write):
    def write_arguments(*shards, ground_truth=GROUND_TRUTH):
        paths = [write(f"shard{index}.json", shard).name for index, shard in enumerate(shards)]
        return "eval", write("truth.json", ground_truth).name, *paths

    return write_arguments


@pytest.mark.parametrize("layout", ["xyxy", "cxcywh", "xywhn", "xyxyn", "cxcywhn"])
def test_shard_in_another_layout_is_rejected(boxeval, write_shards, layout):
    for shards in (FIRST, convert_boxes(LAST, layout)), (LAST, convert_boxes(FIRST, layout)):
        message = boxeval.get_error(*write_shards(*shards))
        assert "shard1.json: the boxes look like" in message
        assert "shard0.json" in message
        assert "--" not in message


def test_normalized_shard_without_overlap_is_rejected(boxeval, write_shards):
    transposed = map_field(convert_boxes(LAST, "xywhn"), "bbox", lambda b: [b[1], b[0], b[3], b[2]])
    assert "shard1.json: the boxes look like" in boxeval.get_error(*write_shards(FIRST, transposed))


def test_directory_in_another_layout_is_rejected(boxeval, write):
    for directory, records, layout in ("rank0", FIRST, "cxcywhn"), ("rank1", LAST, "xyxyn"):
        for name, text in cases.make_text_files(records, layout).items():
            write(f"{directory}/{name}", text)
    message = boxeval.get_error("eval", write("truth.json", GROUND_TRUTH).name, "rank0", "rank1")
    assert "rank1/: the boxes look like xyxy corners" in message


@pytest.mark.parametrize("offset", [-1, 1])
@pytest.mark.parametrize("options", [(), ("--ignore-unknown",)])
def test_shard_in_another_numbering_is_rejected(boxeval, write_shards, offset, options):
    message = boxeval.get_error(
        *write_shards(FIRST, map_field(LAST, "category_id", offset.__add__)), *options
    )
    assert "export all shards with one numbering" in message
    assert "--" not in message


def test_dropping_a_shifted_shard_of_one_class_is_not_suggested(boxeval, write_shards):
    ground_truth = cases.make_dataset(range(1, 41), (1,))
    results = cases.make_perfect_predictions(ground_truth)
    shifted = map_field(results[-12:], "category_id", lambda _: 0)
    assert "--ignore-unknown" not in boxeval.get_error(
        *write_shards(results[:-12], shifted, ground_truth=ground_truth)
    )


def test_shard_with_permuted_classes_gets_a_warning(boxeval, write_shards):
    permuted = map_field(RESULTS[-40:], "category_id", {1: 3, 2: 5, 3: 1, 4: 4, 5: 2}.get)
    assert cases.get_note_counts(boxeval.report(*write_shards(RESULTS[:-40], permuted)))["class-order"] == 1


def test_shards_may_have_different_ids_for_one_name(boxeval, write_shards):
    named = [r | {"category_name": f"class{r['category_id']}"} for r in RESULTS]
    shifted = map_field(named[-40:], "category_id", lambda c: c - 1)
    assert boxeval.report(*write_shards(named[:-40], shifted))["metrics"]["mAP"] == PERFECT_MAP


@pytest.mark.parametrize("seed", range(24))
def test_valid_shards_score_as_one_file(boxeval, write_shards, seed):
    rng = random.Random(seed)
    ground_truth = cases.make_dataset(
        range(1, 41), (1, 2, 3, 4, 5), per_image=rng.choice([1, 4, 20]), seed=seed
    )
    results = cases.simulate_detector(
        ground_truth, rng, noise=rng.choice([0.02, 0.15, 0.5]), confusion=rng.choice([0.1, 0.5])
    )
    field, count = rng.choice([("category_id", 5), ("image_id", 2), ("image_id", 13)])
    shards = [[r for r in results if r[field] % count == index] for index in range(count)]
    expected = boxeval.report(*write_shards(results, ground_truth=ground_truth))["metrics"]
    assert boxeval.report(*write_shards(*shards, ground_truth=ground_truth))["metrics"] == expected


SMALL_GROUND_TRUTH = cases.make_dataset(range(1, 61), (1, 2, 3, 4, 5))


def split_detections(seed):
    """The rows of 52 images and of the other 8, each grouped by image."""
    rows = cases.simulate_detector(SMALL_GROUND_TRUTH, random.Random(seed), noise=0.03)
    rows.sort(key=lambda row: row["image_id"])
    return [row for row in rows if row["image_id"] <= 52], [row for row in rows if row["image_id"] > 52]


@pytest.mark.parametrize("layout", ["xyxy", "cxcywh", "xywhn", "cxcywhn"])
def test_concatenated_shard_in_another_layout_is_rejected(run, layout):
    first, last = split_detections(0)
    rows = first + convert_boxes(last, layout)
    random.Random(0).shuffle(rows)
    assert "state the layout, xywh, explicitly" in run.get_error(SMALL_GROUND_TRUTH, rows)
    assert run.get_map(SMALL_GROUND_TRUTH, rows, "--pred-layout", "xywh") < run.get_map(
        SMALL_GROUND_TRUTH, first + last
    )


@pytest.mark.parametrize("image_count", [2, 3])
def test_second_layout_needs_three_images(boxeval, write, image_count):
    ground_truth = cases.make_dataset(range(1, 21), per_image=12)
    rows = cases.make_perfect_predictions(ground_truth)
    rows = convert_boxes(rows[: 12 * image_count], "cxcywhn") + rows[12 * image_count :]
    boxeval(
        "eval", write("truth.json", ground_truth), write("rows.json", rows), status=2 * (image_count == 3)
    )


def test_concatenated_shard_in_another_numbering_is_rejected(run):
    ground_truth = SMALL_GROUND_TRUTH | {
        "categories": [{"id": 0, "name": "unused"}, *SMALL_GROUND_TRUTH["categories"]]
    }
    first, last = split_detections(0)
    rows = first + map_field(last, "category_id", lambda category: category - 1)
    assert "consecutive images" in run.get_error(ground_truth, rows)
    assert run.get_map(ground_truth, rows, "--class-map", "id") < run.get_map(ground_truth, first + last)


def test_a_model_that_fails_on_consecutive_images_is_scored(run):
    for seed in range(5):
        rng = random.Random(seed)
        first, last = split_detections(seed)
        for field, make_value in (
            ("bbox", cases.make_random_box),
            ("category_id", lambda rng: rng.randint(1, 5)),
        ):
            rows = first + [row | {field: make_value(rng)} for row in last]
            assert 0.3 < run.get_map(SMALL_GROUND_TRUTH, rows) < 0.8
