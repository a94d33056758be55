import pickle
import random
import re
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from support.edge_cases import make_case
from support.reference import METRIC_NAMES, run_reference

pytestmark = [pytest.mark.no_sanitizer, pytest.mark.filterwarnings("ignore")]


def split_by_image(ground_truth, results):
    """The predictions and the target of each image, with boxes as xywh."""

    def get_columns(records, image, **keys):
        image_records = [record for record in records if record["image_id"] == image]
        return {name: np.array([record[key] for record in image_records]) for name, key in keys.items()}

    common_keys = {"boxes": "bbox", "labels": "category_id"}
    return [
        (
            get_columns(results, image, **common_keys, scores="score"),
            get_columns(ground_truth["annotations"], image, **common_keys, area="area", iscrowd="iscrowd")
            | {"image_id": image},
        )
        for image in (record["id"] for record in ground_truth["images"])
    ]


def feed_batches(evaluator, images, batch_size=3):
    for start in range(0, len(images), batch_size):
        evaluator.update(*zip(*images[start : start + batch_size], strict=True))
    return evaluator


def compute_metrics(evaluator):
    metrics = evaluator.compute().metrics
    return np.nan_to_num([metrics[name] for name in METRIC_NAMES], nan=-1).tolist()


def make_image(**changes):
    """A perfect prediction."""
    target = {"boxes": np.array([[10.0, 10, 60, 60]]), "labels": np.array([1])}
    return target | {"scores": np.array([0.9])} | changes, target


def test_metrics_equal_pycocotools(package):
    for seed in range(25):
        case = make_case(seed, images=8)
        evaluator = feed_batches(
            package.Evaluator("xywh", max_dets=100), split_by_image(*case), batch_size=1 + seed % 4
        )
        assert compute_metrics(evaluator) == run_reference(*case)[0].stats.tolist(), seed


def test_any_split_over_processes_gives_the_same_report(package):
    for seed in range(30):
        rng, images = random.Random(seed), split_by_image(*make_case(seed, images=12))
        expected = feed_batches(package.Evaluator("xywh"), images).compute()
        padded = rng.sample(images, len(images)) + rng.choices(images, k=2)
        ranks = [feed_batches(package.Evaluator("xywh"), padded[rank::3]) for rank in range(3)]
        first, *rest = pickle.loads(pickle.dumps([package.Evaluator("xywh"), *ranks], protocol=4 + seed % 2))
        result = first.merge(*rest).compute()
        assert result.to_json() == expected.to_json(), seed
        assert (result.notes[-1].code, result.notes[-1].count, len(first)) == (
            "images-repeated",
            2,
            len(images),
        )


@pytest.mark.parametrize(("is_tp_first", "expected"), [(True, 51 / 101), (False, 51 / 101 / 2)])
def test_without_ids_ties_follow_the_order_of_merging(package, is_tp_first, expected):
    tp_image, fp_image = make_image(), make_image(boxes=np.array([[200.0, 200, 250, 250]]))
    first, second = (
        feed_batches(package.Evaluator(), [image])
        for image in ((tp_image, fp_image) if is_tp_first else (fp_image, tp_image))
    )
    assert first.merge(second).compute().metrics["mAP"] == pytest.approx(expected)


def test_a_pickle_contains_only_the_rows_and_accepts_more_updates(package):
    evaluator = feed_batches(package.Evaluator(), [make_image()] * 1000, batch_size=1000)
    saved = pickle.dumps(evaluator)
    assert len(saved) < 130 * 1000  # 48 bytes per prediction and 72 per object
    assert feed_batches(pickle.loads(saved), [make_image()]).compute().classes[0]["tp"] == 1001


@pytest.mark.parametrize(
    ("box_format", "box", "options"),
    [
        ("xyxy", [10, 20, 50, 70], {}),
        ("cxcywh", [30, 45, 40, 50], {}),
        ("xywhn", [0.1, 0.1, 0.4, 0.25], {"image_size": (100, 200)}),
    ],
)
def test_layouts_lists_and_other_number_types(package, box_format, box, options):
    evaluator = package.Evaluator(box_format, area_ranges=(1999, 2001), **options)
    empty = {"boxes": [], "labels": [], "scores": []}
    predictions = {
        "boxes": np.array([box], np.float32),
        "labels": np.array([3.0]),
        "scores": np.array([0.5], np.float16),
    }
    evaluator.update([predictions, empty], [{"boxes": [box], "labels": [3], "iscrowd": [False]}, empty])
    assert evaluator.compute().metrics["AR_medium"] == 1


def test_flags_of_some_targets_are_not_lost(package):
    predictions, target = make_image(boxes=np.array([[200.0, 200, 250, 250]]))
    for flag, protocol in (("iscrowd", "coco"), ("ignore", "coco"), ("difficult", "voc")):
        images = [make_image(), (predictions, target | {flag: np.array([1])})]
        assert feed_batches(package.Evaluator(protocol=protocol), images).compute().metrics["AR"] == 1


def test_the_batch_is_copied(package):
    image = make_image()
    evaluator = feed_batches(package.Evaluator(), [image])
    image[0]["labels"] = image[0]["boxes"][:] = 0
    assert evaluator.compute().metrics["AR"] == 1


def test_an_epoch_without_predictions_gives_zero_and_reset_clears_it(package):
    empty = make_image(boxes=np.zeros((0, 4)), labels=np.zeros(0, int), scores=np.zeros(0))
    evaluator = package.Evaluator()
    evaluator.update([], [])
    evaluator.update(*zip(empty, strict=True), image_ids=np.array([5]))
    assert evaluator.compute().metrics["mAP"] == 0
    evaluator.reset()
    with pytest.raises(package.InputError, match="call update"):
        evaluator.compute()
    evaluator.update(*zip(make_image(), strict=True), image_ids=[np.array([5])])
    assert evaluator.compute().metrics["AR"] == 1


@pytest.mark.parametrize("names", [None, ["none", "cat", "dog"], {1: "cat", 2: "dog"}])
def test_a_predicted_class_without_objects_is_normal(package, names):
    extra = make_image(
        boxes=np.array([[10, 10, 60, 60]] * 2), labels=np.array([1, 2]), scores=np.array([0.9, 0.05])
    )
    with warnings.catch_warnings(action="error"):
        result = feed_batches(package.Evaluator(names=names), [extra]).compute()
    assert result.metrics["AR"] == 1
    assert [row["name"] for row in result.classes[-2:]] == (["cat", "dog"] if names else ["1", "2"])
    assert np.isnan(result.classes[-1]["mAP"])


def test_shifted_labels_are_rejected_without_a_class_map(package):
    boxes = np.array([[100 * i, 10, 100 * i + 50, 60] for i in range(8)])
    target = {"boxes": boxes, "labels": np.arange(8) + 1}
    predictions = {"boxes": boxes, "labels": np.arange(8), "scores": np.linspace(0.01, 0.9, 8)}
    batches = [(predictions, target)] * 40
    with pytest.raises(package.InputError, match="class ids"):
        feed_batches(package.Evaluator(), batches).compute()
    assert feed_batches(package.Evaluator(class_map="id"), batches).compute().metrics["mAP"] == 0
    assert feed_batches(package.Evaluator(class_map="id+1"), batches).compute().metrics["mAP"] == 1


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"scores": None}, "there is no 'scores'"),
        ({"scores": np.array([0.5, 0.4])}, r"'scores' has the shape \(2,\); give \(1,\)"),
        ({"scores": np.array([[0.5]])}, "'scores' has the shape"),
        ({"boxes": np.zeros((1, 5))}, r"'boxes' has the shape \(1, 5\); give \(N, 4\)"),
        ({"boxes": np.zeros((1, 1))}, "'boxes' has the shape"),
        ({"boxes": np.zeros(4)}, "'boxes' has the shape"),
        ({"labels": np.array([0.9])}, "'labels' contains numbers that are not integers"),
        ({"labels": np.array(["cat"])}, "'labels' contains <U3 values"),
    ],
)
def test_a_malformed_batch_is_rejected_and_adds_nothing(package, changes, message):
    evaluator = feed_batches(package.Evaluator(), [make_image()])
    before = evaluator.compute().to_json()
    with pytest.raises(package.InputError, match=rf"predictions\[1\]: {message}"):
        feed_batches(evaluator, [make_image(), make_image(**changes)])
    with pytest.raises(package.InputError, match=r"targets\[0\]: there is no 'boxes'"):
        evaluator.update([make_image()[0]], [{}])
    assert evaluator.compute().to_json() == before


def test_lengths_that_match_only_in_total_are_rejected(package):
    with pytest.raises(package.InputError, match=r"predictions\[0\]"):
        feed_batches(package.Evaluator(), [make_image(scores=np.zeros(2)), make_image(scores=np.zeros(0))])


def test_input_validation_applies(package):
    with pytest.raises(package.InputError, match='record 2: image 1: "bbox" contains NaN'):
        feed_batches(package.Evaluator(), [make_image(), make_image(boxes=np.full((1, 4), np.nan))]).compute()
    with pytest.raises(package.InputError, match=r"does not list \(9\)"):
        feed_batches(package.Evaluator(names=["none", "cat"]), [make_image(labels=np.array([9]))]).compute()


@pytest.mark.parametrize(
    "change", [{"labels": np.array([2])}, {"boxes": np.array([[0.0, 0, 9, 9]])}, {"iscrowd": np.array([1])}]
)
def test_an_id_with_other_targets_is_an_error_and_adds_nothing(package, change):
    predictions, target = make_image()
    first, second, unrelated = (
        (predictions, target | fields)
        for fields in ({"image_id": 7}, change | {"image_id": "7"}, {"image_id": 8})
    )
    evaluator = feed_batches(package.Evaluator(), [first])
    for action in (
        lambda: feed_batches(evaluator, [unrelated, second]),
        lambda: feed_batches(package.Evaluator(), [first, second]),
        lambda: evaluator.merge(
            feed_batches(package.Evaluator(), [unrelated]), feed_batches(package.Evaluator(), [second])
        ),
    ):
        with pytest.raises(package.InputError, match="'7' was repeated with different targets"):
            action()
    assert len(evaluator) == 1


def test_a_second_pass_over_the_images_is_an_error(package):
    predictions, target = make_image()
    images = [(predictions, target | {"image_id": image}) for image in range(9)]
    evaluator = feed_batches(package.Evaluator(), images * 2)
    replicas = feed_batches(package.Evaluator(), images).merge(feed_batches(package.Evaluator(), images))
    for instance in (evaluator, replicas):
        with pytest.raises(package.InputError, match=r"9 of 9 image ids .* reset\(\)"):
            instance.compute()
    evaluator.reset()
    assert feed_batches(evaluator, images).compute().classes[0]["tp"] == 9
    # Padding 9 images for 8 processes repeats 7 of them.
    first, *rest = (feed_batches(package.Evaluator(), (images + images[:7])[rank::8]) for rank in range(8))
    assert first.merge(*rest).compute().classes[0]["tp"] == 9


@pytest.mark.parametrize(
    "change",
    [
        {"scores": np.array([0.1])},
        {"labels": np.array([2])},
        {"boxes": np.array([[0.0, 0, 9, 9]])},
        {"boxes": np.zeros((0, 4)), "labels": np.zeros(0, int), "scores": np.zeros(0)},
    ],
)
def test_repeats_with_other_predictions_are_an_error(package, change):
    predictions, target = make_image()
    images = [(predictions, target | {"image_id": image}) for image in range(9)]
    stale = [(predictions | change, image_target) for _, image_target in images[:3]]
    for evaluator in (
        feed_batches(package.Evaluator(), stale + images, batch_size=1),
        feed_batches(package.Evaluator(), stale + images, batch_size=12),
        feed_batches(package.Evaluator(), stale).merge(feed_batches(package.Evaluator(), images)),
        package.Evaluator().merge(feed_batches(package.Evaluator(), stale + images)),
    ):
        with pytest.raises(package.InputError, match=r"3 image.* different predictions.* reset\(\)"):
            evaluator.compute()
    padding = [(predictions | {"scores": np.array([0.901])}, image_target) for _, image_target in images[:3]]
    assert feed_batches(package.Evaluator(), images + padding).compute().classes[0]["tp"] == 9


def test_usage_errors(package):
    without_id, with_id = feed_batches(package.Evaluator(), [make_image()]), package.Evaluator()
    with_id.update(*zip(make_image(), strict=True), image_ids=["a"])
    for action, message in [
        (lambda: package.Evaluator("corners"), "box_format.*choose from"),
        (lambda: package.Evaluator(iou=5), "--iou"),
        (lambda: without_id.update([{}], []), "predictions for 1 images and targets for 0"),
        (lambda: feed_batches(with_id, [make_image()]), "to all or to none"),
        (lambda: without_id.merge(with_id), "to all or to none"),
        (lambda: without_id.merge(without_id), "itself"),
        (lambda: without_id.merge(package.Evaluator(iou=0.5)), "differ"),
        (
            lambda: with_id.update(*zip(make_image(), strict=True), image_ids=[0.5]),
            "integer or a string",
        ),
    ]:
        with pytest.raises(package.Error, match=message):
            action()


@pytest.mark.usefixtures("package")
def test_the_example_in_the_manual(project_root, capsys):
    exec(
        "".join(
            re.findall(r"```python\n(.*?)```", (project_root / "docs/training.md").read_text(), re.DOTALL)
        ),
        {},
    )
    assert "'val/mAP50': " in capsys.readouterr().out


def test_predictions_for_another_image_size_are_rejected(package):
    target = {"boxes": [[10, 10, 50, 50]], "labels": [0], "image_size": (200, 100)}
    prediction = {"boxes": [[5, 5, 25, 25]], "labels": [0], "scores": [0.9], "image_size": (100, 50)}
    evaluator = package.Evaluator()
    evaluator.update([prediction], [target])
    with pytest.raises(package.InputError, match="is 100x50, not 200x100"):
        evaluator.compute()
    with pytest.raises(package.InputError, match="is 100x50, not 200x100"):
        package.evaluate([target], [prediction])


def make_perfect_image(index, **target_columns):
    columns = {"boxes": [[index, 0, index + 9, 9]], "labels": [0]}
    return [{**columns, "scores": [0.5]}], [{**columns, **target_columns}]


def test_threads_may_share_an_evaluator(package):
    evaluator, interval = package.Evaluator(), sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda index: evaluator.update(*make_perfect_image(index)), range(1000)))
    finally:
        sys.setswitchinterval(interval)
    (row,) = evaluator.compute().classes
    assert (row["objects"], row["predictions"], row["mAP"]) == (1000, 1000, pytest.approx(1))


@pytest.mark.parametrize("key", ["iscrowd", "ignore", "difficult"])
def test_nan_flag_is_rejected(package, key):
    evaluator = package.Evaluator()
    evaluator.update(*make_perfect_image(0, **{key: [np.nan]}))
    with pytest.raises(package.InputError, match=f"NaN in '{key}'"):
        evaluator.compute()
