"""boxeval.coco against pycocotools."""

import copy
import gzip
import json
import pickle
import random

import numpy as np
import pytest
from pycocotools.coco import COCO

from support.edge_cases import make_case
from support.reference import make_coco_index, run_cocoeval, run_reference

pytestmark = [pytest.mark.no_sanitizer, pytest.mark.filterwarnings("ignore")]

ARRAY_NAMES = ("precision", "recall", "scores")


@pytest.fixture
def run_boxeval(coco):
    def evaluate_case(ground_truth, results, **params):
        dataset = make_coco_index(ground_truth, coco.COCO)
        return run_cocoeval(coco.COCOeval(dataset, dataset.loadRes(results), "bbox"), **params)

    return evaluate_case


def assert_same(actual, expected, label=None, *, stats=True):
    assert actual[0].eval["counts"] == expected[0].eval["counts"], label
    for name in ARRAY_NAMES:
        assert np.array_equal(actual[0].eval[name], expected[0].eval[name]), (label, name)
    if stats:
        assert (actual[0].stats.tolist(), actual[1]) == (expected[0].stats.tolist(), expected[1]), label


def make_results_array(results):
    return np.array([[r["image_id"], *r["bbox"], r["score"], r["category_id"]] for r in results])


def test_every_form_of_input(coco, write):
    for seed in range(8):
        ground_truth, results = make_case(seed)
        reference_dataset, from_path = (
            make_coco_index(ground_truth),
            coco.COCO(write("gt.json", ground_truth)),
        )
        as_numpy = [
            r | {"bbox": np.array(r["bbox"]), "category_id": np.int32(r["category_id"])} for r in results
        ]
        with_float_ids = [
            r | {"category_id": float(r["category_id"]), "segmentation": {"counts": b"0"}} for r in results
        ]
        forms = [write("pred.json", results), write("p.gz", gzip.compress(json.dumps(results).encode()))]
        forms += [results, as_numpy, with_float_ids, {"annotations": results}]
        forms += (
            []
            if isinstance(results[0]["image_id"], str)
            else [make_results_array(results), np.asfortranarray(make_results_array(results))]
        )
        pairs = [(from_path, from_path.loadRes(form)) for form in forms]
        pairs += [(reference_dataset, reference_dataset.loadRes(copy.deepcopy(results)))]
        pairs += [
            (make_coco_index(ground_truth, coco.COCO), make_coco_index(pairs[-1][1].dataset, coco.COCO))
        ]
        expected = run_reference(ground_truth, results)
        for number, pair in enumerate(pairs):
            assert_same(run_cocoeval(coco.COCOeval(*pair, "bbox")), expected, (seed, number))


@pytest.mark.parametrize(
    "params",
    [
        {"iouThrs": np.array([0.5])},
        {"iouThrs": np.linspace(0.5, 0.95, 10, dtype=np.float32).astype(float)},
        {"recThrs": np.linspace(0, 1, 101, dtype=np.float32).astype(float)},
        {"recThrs": np.linspace(0, 1, 11)},
        {"recThrs": np.linspace(0, 1, 1001), "iouThrs": np.array([0.5])},
        {"maxDets": [100, 2, 5]},
        {"maxDets": [100, 300, 1000]},
        {"maxDets": [1, 2, 3, 100]},
        {"areaRng": [[0, 1e10]], "areaRngLbl": ["all"]},
        {"areaRng": [[400, 5000], [100, 1e10]], "areaRngLbl": ["large", "all"]},
        {"areaRng": [[0, 500], [500, 1e10]], "areaRngLbl": ["tiny", "medium"]},
        {
            "areaRng": [[0, 1e10], [0, 200], [0, 400], [400, 9216], [9216, 1e10], [1e4, 1e10]],
            "areaRngLbl": ["all", "tiny", "small", "medium", "large", "huge"],
        },
        {"useCats": 0},
    ],
)
def test_params(run_boxeval, params):
    for seed in range(4):
        case = make_case(seed)
        assert_same(run_boxeval(*case, **params), run_reference(*case, **params), seed)


@pytest.mark.parametrize(
    "params", [{"iouThrs": np.array([0.75, 0.3, 0.9, 0.5])}, {"maxDets": [100, 100, 100]}]
)
def test_params_that_change_only_the_order_of_a_sum(run_boxeval, params):
    case = make_case(5)
    actual, expected = run_boxeval(*case, **params), run_reference(*case, **params)
    assert_same(actual, expected, stats=False)
    assert actual[0].stats == pytest.approx(expected[0].stats, abs=1e-15)
    assert actual[1] == expected[1]


def test_subsets_with_unknown_and_repeated_ids(run_boxeval):
    for seed in range(18):
        rng, (ground_truth, results) = random.Random(seed), make_case(seed, images=8, classes=5)
        images, classes = ([record["id"] for record in ground_truth[key]] for key in ("images", "categories"))
        for category in ground_truth["categories"]:
            category["name"] = str(category["id"] + 1)
        params = {"imgIds": [*rng.choices(images, k=4), type(images[0])(999)]}
        params |= (
            {"catIds": [*rng.choices(classes, k=3), 99]}
            if seed % 3
            else {"catIds": sorted(classes)[::2], "useCats": 0}
        )
        assert_same(
            run_boxeval(ground_truth, results, **params), run_reference(ground_truth, results, **params), seed
        )


@pytest.mark.parametrize("max_dets", [[1, 10, 300], [3], [2, 5]])
def test_without_max_dets_100_the_first_metric_uses_the_last_max_dets(run_boxeval, max_dets):
    case = make_case(5)
    actual = run_boxeval(*case, maxDets=max_dets)[0]
    precision = run_reference(*case, maxDets=[*max_dets, 400, 500])[0].eval["precision"][..., : len(max_dets)]
    assert np.array_equal(actual.eval["precision"], precision)
    at_last_max_dets = precision[..., 0, -1]
    assert actual.stats[0] == at_last_max_dets[at_last_max_dets > -1].mean()


def test_max_dets_applies_to_crowded_images(run_boxeval):
    case = make_case(0, images=1, classes=1, objects=400)
    assert len(case[0]["annotations"]) > 150
    assert_same(run_boxeval(*case), run_reference(*case))


def test_no_results_give_zero(run_boxeval):
    for empty_results in ([], np.zeros((0, 7))):
        assert run_boxeval(make_case(0)[0], empty_results)[0].stats[0] == 0


def test_files_are_read_on_load_without_parsing_in_python(coco, write, monkeypatch):
    ground_truth, results = make_case(1)
    dataset = coco.COCO(write("file.json", ground_truth))
    loaded = dataset.loadRes(str(write("file.json", results)))
    write("file.json", "").unlink()
    monkeypatch.setattr("boxeval._coco_dataset.parse_json", None)
    assert_same(run_cocoeval(coco.COCOeval(dataset, loaded, "bbox")), run_reference(ground_truth, results))
    assert dataset.loadCats(dataset.getCatIds()) == ground_truth["categories"]
    params = {"imgIds": dataset.getImgIds()[:1]}
    assert_same(
        run_cocoeval(coco.COCOeval(dataset, loaded, "bbox"), **params),
        run_reference(ground_truth, results, **params),
    )


def test_an_image_removed_from_the_index_is_not_scored(coco, write):
    ground_truth, results = make_case(0)
    dataset = coco.COCO(write("gt.json", ground_truth))
    dataset.imgs.popitem()
    expected = run_reference(ground_truth, results, imgIds=list(dataset.imgs))
    assert expected[1] != run_reference(ground_truth, results)[1]
    assert_same(run_cocoeval(coco.COCOeval(dataset, dataset.loadRes(results), "bbox")), expected)
    assert dataset.dataset["images"][0] is dataset.imgs[ground_truth["images"][0]["id"]]


def test_changes_to_the_dictionaries_take_effect(coco, write):
    ground_truth, results = make_case(0)
    dataset = coco.COCO(write("gt.json", ground_truth))
    loaded = dataset.loadRes(write("pred.json", results))
    before = run_reference(ground_truth, results)
    dataset.anns[1]["iscrowd"] = ground_truth["annotations"][0]["iscrowd"] = 1
    del loaded.dataset["annotations"][::2], results[::2]
    expected = run_reference(ground_truth, results)
    assert expected[1] != before[1]
    assert_same(run_cocoeval(coco.COCOeval(dataset, loaded, "bbox")), expected)


def test_results_score_the_same_after_their_dictionaries_are_built(coco, example, write):
    """These results have their own image ids, and quoted numbers."""
    ground_truth, results = (json.loads(path.read_text()) for path in example)
    document = {
        "images": [image | {"id": 201 - image["id"]} for image in ground_truth["images"]],
        "annotations": [
            r | {"image_id": 201 - r["image_id"], "bbox": list(map(str, r["bbox"]))} for r in results
        ],
    }
    dataset = coco.COCO(example[0])
    expected = run_cocoeval(coco.COCOeval(dataset, dataset.loadRes(results), "bbox"))
    for loaded in map(dataset.loadRes, (document, write("pred.json", document))):
        assert_same(run_cocoeval(coco.COCOeval(dataset, loaded, "bbox")), expected)
        assert len(loaded.anns) == len(results)
        assert_same(run_cocoeval(coco.COCOeval(dataset, loaded, "bbox")), expected)


def test_helper_methods(coco, example):
    results = json.loads(example[1].read_text())
    actual, expected = coco.COCO(example[0]), COCO(example[0])
    pairs = [(actual, expected)]
    pairs += [
        (actual.loadRes(form), expected.loadRes(copy.deepcopy(form)))
        for form in (str(example[1]), results, make_results_array(results))
    ]
    calls = [
        ("getImgIds", {}),
        ("getCatIds", {}),
        ("getAnnIds", {}),
        ("getCatIds", {"catNms": ["bus", "car"]}),
    ]
    calls += [("getImgIds", {"catIds": [1, 7]}), ("getImgIds", {"imgIds": range(50), "catIds": 2})]
    calls += [
        ("getAnnIds", {"imgIds": [9, 3], "iscrowd": False}),
        ("getAnnIds", {"catIds": 2, "areaRng": [0, 900]}),
    ]
    calls += [
        ("loadAnns", {"ids": [5, 2]}),
        ("loadCats", {"ids": 3}),
        ("loadImgs", {"ids": np.array([4, 1])}),
    ]
    for actual_coco, expected_coco in pairs:
        for method, arguments in calls:
            actual_value, expected_value = (
                getattr(actual_coco, method)(**arguments),
                getattr(expected_coco, method)(**arguments),
            )
            is_unordered = method == "getImgIds" and arguments
            assert expected_value and (
                sorted(actual_value) == sorted(expected_value)
                if is_unordered
                else actual_value == expected_value
            ), method
        for name in ("dataset", "anns", "imgs", "cats", "imgToAnns", "catToImgs"):
            assert getattr(actual_coco, name) == getattr(expected_coco, name), name


def test_copies_and_pickles(coco, example):
    dataset = coco.COCO(example[0])
    loaded = dataset.loadRes(example[1])
    evaluation = run_cocoeval(coco.COCOeval(dataset, loaded, "bbox"))
    assert_same(pickle.loads(pickle.dumps(evaluation)), evaluation)
    assert_same(run_cocoeval(coco.COCOeval(*copy.deepcopy((dataset, loaded)), "bbox")), evaluation)
    saved = pickle.loads(pickle.dumps(evaluation[0].eval))
    assert (saved["params"].imgIds, saved["params"].catIds) == (list(range(1, 201)), list(range(1, 9)))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"bbox": [np.nan] * 4}, 'record 2: .*"bbox" contains NaN'),
        ({"bbox": [1, 2, 3]}, 'record 2: .*"bbox" has 3 numbers'),
        ({"score": None}, 'record 2: .*"score"'),
        ({"image_id": 12345}, r"does not list \(12345\)"),
        ({"category_id": 12345}, r"does not list \(12345\)"),
    ],
)
def test_input_validation_applies(package, run_boxeval, change, message):
    ground_truth, results = make_case(0)
    results[1] |= change
    with pytest.raises(package.InputError, match=message):
        run_boxeval(ground_truth, results)


def test_annotation_ids_are_not_used(package, run_boxeval):
    ground_truth, results = make_case(0)
    expected = run_reference(ground_truth, results)
    for record in ground_truth["annotations"]:
        record["id"] = 0
    with pytest.warns(package.NoteWarning, match="pycocotools would differ"):
        assert_same(run_boxeval(ground_truth, results), expected)


def test_unsupported_usage_raises_a_clear_error(package, coco, run_boxeval):
    case = make_case(0)
    for params, message in [
        ({"iouType": "panoptic"}, "choose from bbox"),
        ({"iouThrs": [0.5, 0.5]}, "twice"),
        ({"iouThrs": np.linspace(0.1, 0.9, 65)}, "params.iouThrs.*up to 64"),
        ({"recThrs": [0.5, 0.1]}, "ascend"),
        ({"maxDets": []}, "params.maxDets is empty"),
        ({"maxDets": range(1, 10)}, "params.maxDets.*up to 8"),
        ({"areaRng": [[0, 1e10]] * 9}, "params.areaRng.*up to 8"),
        ({"areaRng": [0, 1e10]}, "pairs"),
        ({"imgIds": []}, "params.imgIds contains no id"),
    ]:
        with pytest.raises(package.Error, match=message):
            run_boxeval(*case, **params)
    with pytest.raises(NotImplementedError, match="'panoptic'"):
        coco.COCOeval(None, None, "panoptic")
    with pytest.raises(package.UsageError, match=r"evaluate\(\) first"):
        coco.COCOeval(iouType="bbox").accumulate()
    with pytest.raises(package.InputError, match=r"\(N, 7\)"):
        coco.COCO().loadRes(np.zeros((3, 6)))
    evaluation = run_boxeval(*case)[0]
    evaluation.params.maxDets[2] = 300
    with pytest.raises(package.UnsupportedError, match="maxDets differs"):
        evaluation.accumulate()
