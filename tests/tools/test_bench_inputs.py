"""The benchmark's generated files, checked with pycocotools."""

import gzip
import json
from collections import Counter

import numpy as np
import pytest
from PIL import Image

from bench.inputs import derived, forms, iou_types, workload, yolo
from bench.inputs.cache import Cache
from bench.inputs.pair import Documents
from bench.inputs.scores import get_scores_file
from bench.workers import Stopwatch, peer_arrays, peers

TINY = workload.Shape(30, 3, 5, 20, side=0.15, polygon_points=8)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setitem(workload.SHAPES, "tiny", TINY)
    return Cache(tmp_path, seed=1)


@pytest.fixture
def pair(cache):
    return cache.get_workload("tiny")


def read_contents(pair):
    return [path.read_bytes() for path in pair.paths]


def compute_reference_map(pair):
    return peers.evaluate(Stopwatch(), "pycocotools", *map(str, pair.paths))


def test_the_seed_decides_the_bytes(pair, tmp_path):
    assert read_contents(Cache(tmp_path / "again", 1).get_workload("tiny")) == read_contents(pair)
    assert read_contents(Cache(tmp_path, 2).get_workload("tiny")) != read_contents(pair)


@pytest.mark.parametrize(("name", "iou_type"), [("masks-coco", "segm"), ("poses", "keypoints")])
def test_a_shape_workload_has_a_moderate_score(cache, monkeypatch, name, iou_type):
    monkeypatch.setitem(
        iou_types.WORKLOADS, name, iou_types.Workload(TINY, iou_types.WORKLOADS[name].sample_fields)
    )
    paths = map(str, cache.get_workload(name).paths)
    assert 0.1 < peers.evaluate(Stopwatch(), "pycocotools", *paths, iou_type) < 0.8


def test_a_workload_has_its_shape_and_a_moderate_score(cache, monkeypatch):
    monkeypatch.setattr(workload, "RECORDS_PER_WRITE", 7)
    pair = cache.get_workload("tiny")
    documents = Documents.read(pair)
    assert (len(documents.rank_ids("images")), len(documents.rank_ids("categories"))) == (30, 3)
    assert len(documents.objects) == pytest.approx(30 * 5, rel=0.4)
    assert len(documents.predictions) == pytest.approx(30 * 20, abs=1)
    order = [(record["image_id"], -record["score"]) for record in documents.predictions]
    assert order == sorted(order)
    assert 0.3 < compute_reference_map(pair) < 0.7


def test_derived_files_are_kept_until_their_source_changes(cache, pair):
    calls = []

    def copy(documents, directory, rng):
        calls.append(len(documents.predictions))
        documents.write(directory)

    assert cache.get_derived(pair, copy) == cache.get_derived(pair, copy)
    pair.predictions.write_text("[]")
    cache.get_derived(pair, copy)
    assert calls[1:] == [0]


def test_an_interrupted_write_is_not_cached(cache):
    with pytest.raises(ZeroDivisionError):
        cache.get_directory("broken", lambda directory, rng: 1 / 0)
    assert not list(cache.root.iterdir())


@pytest.mark.parametrize(
    "form",
    [
        forms.write_long_digits,
        forms.write_pretty,
        forms.write_reversed_keys,
        forms.write_string_ids,
        forms.write_shuffled,
        forms.write_masks,
    ],
)
def test_a_form_changes_the_bytes_and_not_the_score(cache, pair, form):
    form_pair = cache.get_derived(pair, form)
    assert form_pair.predictions.read_bytes() != pair.predictions.read_bytes()
    assert compute_reference_map(form_pair) == pytest.approx(compute_reference_map(pair), abs=1e-6)


def test_gzip_contains_the_same_records(cache, pair):
    decompressed = [
        json.loads(gzip.decompress(data))
        for data in read_contents(cache.get_derived(pair, forms.write_gzipped))
    ]
    assert Documents(*decompressed) == Documents.read(pair)


def test_the_extreme_forms_are_as_named(cache, pair, monkeypatch):
    monkeypatch.setattr(forms, "MOSAIC_OBJECTS", 400)
    monkeypatch.setattr(forms, "MOSAIC_PREDICTIONS", 1000)
    many, equal, mosaic = (
        Documents.read(cache.get_derived(pair, form))
        for form in (forms.write_many_classes, forms.write_equal_scores, forms.write_one_image)
    )
    assert len(many.rank_ids("categories")) == 1200
    assert {record["category_id"] for record in many.boxes} <= set(many.rank_ids("categories"))
    assert {record["score"] for record in equal.predictions} == {1}
    assert (len(mosaic.images), len(mosaic.objects), len(mosaic.predictions)) == (1, 400, 1000)
    assert len({tuple(record["bbox"]) for record in mosaic.objects}) == 400


def test_tenfold_repeats_every_image_under_new_ids(cache, pair):
    def count_image_contents(documents):
        groups = documents.group_by_image(documents.boxes).values()
        return Counter(repr([(r["bbox"], r["category_id"], r.get("score")) for r in g]) for g in groups)

    original, replicated = (
        Documents.read(pair),
        Documents.read(cache.get_derived(pair, derived.write_tenfold)),
    )
    assert count_image_contents(replicated) == {
        content: 10 * count for content, count in count_image_contents(original).items()
    }
    assert len({record["id"] for record in replicated.objects}) == 10 * len(original.objects)


def test_the_arrays_give_the_same_score(cache, pair):
    path = cache.get_derived_directory(pair, derived.write_arrays) / derived.ARRAYS
    assert peer_arrays.evaluate(Stopwatch(), "pycocotools", path) == pytest.approx(
        compute_reference_map(pair)
    )


def test_yolo_rows_are_centered_and_normalized_by_the_jpeg_size(tmp_path):
    box = {"image_id": 9, "category_id": 7, "bbox": [20, 10, 100, 30]}
    ground_truth = {
        "images": [{"id": 9, "width": 200, "height": 100}],
        "annotations": [box],
        "categories": [{"id": 7}, {"id": 3}],
    }
    yolo.write_yolo(Documents(ground_truth, [box | {"score": 0.9}]), tmp_path, None)
    assert [path.read_text() for path in sorted(tmp_path.rglob("*.txt"))] == [
        "1 0.35 0.25 0.5 0.3\n",
        "1 0.35 0.25 0.5 0.3 0.9\n",
    ]
    with Image.open(next(tmp_path.rglob("*.jpg"))) as image:
        assert image.size == (200, 100)


def test_classifier_scores_are_higher_for_positives(cache):
    y_true, score = np.loadtxt(get_scores_file(cache, 2000), delimiter=",", skiprows=1).T
    assert (len(y_true), set(y_true)) == (2000, {0, 1})
    assert 0 < score[y_true == 0].mean() < 0.3 < 0.55 < score[y_true == 1].mean() < 1
