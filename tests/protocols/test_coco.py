"""The differential test: every metric and array is the same double as pycocotools'."""

import json
import random
import subprocess

import numpy as np
import pytest

from support.edge_cases import make_case
from support.mask_cases import make_mask_case
from support.reference import METRIC_NAMES, run_reference

BATCH_COUNT, BATCH_SIZE = 8, 250
# Many boxes reach outside their images, which would suggest another layout.
MASK_OPTIONS = {"iou-type": "segm", "gt-layout": "xywh", "pred-layout": "xywh"}


@pytest.fixture
def compare(build_directory, write, tmp_path):
    """compare(ground_truth, results, options, params) compares the library with pycocotools."""
    command = build_directory / "tests/arrays_driver"
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as driver:

        def compare_case(label, ground_truth, results, options=None, **params):
            write("gt.json", ground_truth)
            write("pred.json", results)
            args = [arg for pair in (options or {}).items() for arg in pair]
            print(tmp_path, *args, sep="\t", file=driver.stdin, flush=True)
            expected, _ = run_reference(ground_truth, results, **params)
            assert driver.stdout.readline() == "ok\n", label
            arrays = np.concatenate(
                [expected.eval[name].ravel() for name in ("precision", "scores", "recall")]
            )
            assert np.array_equal(np.fromfile(tmp_path / "arrays.bin"), arrays), label
            if "maxDets" not in params:  # with other maxDets, pycocotools' mAP is -1
                metrics = json.loads((tmp_path / "report.json").read_text())["metrics"]
                assert [metrics[name] for name in METRIC_NAMES] == [
                    None if x == -1 else x for x in expected.stats
                ], label

        yield compare_case
    assert driver.returncode == 0


@pytest.mark.parametrize("batch", range(BATCH_COUNT))
def test_default_settings(compare, batch, seed_step):
    for seed in range(batch * BATCH_SIZE, (batch + 1) * BATCH_SIZE, seed_step):
        compare(seed, *make_case(seed), {"cpu": "baseline"} if seed % 2 else None)


@pytest.mark.parametrize("batch", range(4))
def test_masks(compare, batch, seed_step):
    for seed in range(batch * BATCH_SIZE, (batch + 1) * BATCH_SIZE, seed_step):
        options = MASK_OPTIONS | {"cpu": "baseline" if seed % 2 else "best"}
        compare(seed, *make_mask_case(seed, images=2, classes=2, objects=4), options, iouType="segm")


def test_masks_in_many_chunks_and_at_low_thresholds(compare):
    options = MASK_OPTIONS | {"threads": "3", "iou": "0.01,0.1,0.5,0.75", "max-dets": "1,10,100"}
    case = make_mask_case(5, images=40, objects=60)
    assert len(json.dumps(case[1])) > 2 * 256 * 1024
    compare(5, *case, options, iouType="segm", iouThrs=np.array([0.01, 0.1, 0.5, 0.75]))


def test_means_over_many_classes(compare):
    for seed in range(6):
        compare(seed, *make_case(seed, images=12, classes=60, objects=25))


def test_images_with_hundreds_of_objects(compare):
    for seed in (0, 5, 6):
        ground_truth, results = make_case(seed, images=1, classes=4, objects=400)
        assert len(ground_truth["annotations"]) > 256
        compare(seed, ground_truth, results, {"max-dets": "1,10,100"})


def test_one_image_of_overlapping_boxes_on_several_threads(compare):
    """300 x 320 pairs are enough for parallel matching, and 300 near objects for pruning."""
    rng = random.Random(3)
    boxes = [
        [rng.randrange(20), rng.randrange(20), rng.randrange(85, 105), rng.randrange(85, 105)]
        for _ in range(620)
    ]
    records = [{"image_id": 1, "category_id": 1, "bbox": box} for box in boxes]
    annotations = [
        record | {"id": i, "area": record["bbox"][2] * record["bbox"][3], "iscrowd": int(i == 150)}
        for i, record in enumerate(records[:300], 1)
    ]
    ground_truth = {
        "images": [{"id": 1, "width": 200, "height": 200}],
        "categories": [{"id": 1, "name": "cell"}],
        "annotations": annotations,
    }
    results = [record | {"score": round(rng.random(), 2)} for record in records[300:]]
    options = {"threads": "3", "iou": "0.5,0.85,0.95", "max-dets": "1,10,1000"}
    compare(3, ground_truth, results, options, iouThrs=np.array([0.5, 0.85, 0.95]), maxDets=[1, 10, 1000])


def test_other_max_dets(compare):
    for seed in range(30):
        max_dets = sorted(random.Random(seed).sample(range(1, 12), 3))
        compare(seed, *make_case(seed), {"max-dets": ",".join(map(str, max_dets))}, maxDets=max_dets)


@pytest.mark.parametrize(
    "thresholds", [[0.3], [0.1, 0.5, 1.0], [i / 20 for i in range(1, 21)], [i / 64 for i in range(1, 65)]]
)
def test_other_thresholds(compare, thresholds):
    for seed in range(8):
        compare(
            seed, *make_case(seed), {"iou": ",".join(map(repr, thresholds))}, iouThrs=np.array(thresholds)
        )


@pytest.mark.parametrize(
    "text", ["20^2,10000", "0:400,400:10000,10000:inf", "0:1e10,0:400,400:100^2,1e4:1e10"]
)
def test_other_area_ranges(compare, text):
    area_ranges = [[0, 1e10], [0, 400], [400, 10000], [10000, 1e10]]
    for seed in range(10):
        compare(seed, *make_case(seed), {"area-ranges": text}, areaRng=area_ranges)


def test_class_agnostic(compare):
    for seed in range(60):
        compare(seed, *make_case(seed), {"class-agnostic": "true"}, useCats=0)


def test_summary_text_is_identical(boxeval, write):
    for seed in range(5):
        ground_truth, results = make_case(seed)
        printed = boxeval(
            "eval", write("gt.json", ground_truth), write("pred.json", results), "--coco-summary"
        ).stdout
        assert printed == run_reference(ground_truth, results)[1]
