"""`evaluate` and `lint` on whole inputs in memory, and how their images pair."""

import json
import pickle
from types import SimpleNamespace

import numpy as np
import pytest

from support.memory_inputs import (
    FILE_NAMES,
    IDS,
    LABELS,
    NAMES,
    NORMALIZED,
    PREDICTIONS,
    TARGETS,
    DataFrame,
    compute_reference_map,
    load_reference,
    make_detections,
    make_document,
    make_named_detections,
    make_records,
    make_results,
    make_rows,
    make_transformers_labels,
)

pytestmark = [pytest.mark.no_sanitizer, pytest.mark.filterwarnings("ignore::UserWarning")]

KEYED_TARGETS = {
    "document": make_document,
    "coco": lambda: load_reference()[0],
    "frame": lambda: DataFrame(TARGETS),
    "dataset": lambda: SimpleNamespace(
        image_paths=FILE_NAMES,
        annotations=dict(zip(FILE_NAMES, map(make_detections, TARGETS), strict=True)),
        classes=list(NAMES.values()),
    ),
}
KEYED_PREDICTIONS = {
    "results": lambda: map(make_results, PREDICTIONS[::-1], [f"/data/{name}" for name in FILE_NAMES[::-1]]),
    "frame": lambda: DataFrame(PREDICTIONS),
    "by_name": lambda: dict(zip(FILE_NAMES, map(make_named_detections, PREDICTIONS), strict=True)),
}
PREDICTIONS_WITH_IDS = {
    "records": lambda: make_records(PREDICTIONS),
    "coco": lambda: load_reference()[1],
    "by_id": lambda: dict(zip(IDS[::-1], map(make_rows, PREDICTIONS[::-1]), strict=True)),
    "dictionaries": lambda: [{**image, "image_id": key} for key, image in zip(IDS, PREDICTIONS, strict=True)],
    "table": lambda: np.array(
        [[r["image_id"], *r["bbox"], r["score"], r["category_id"]] for r in make_records(PREDICTIONS)]
    ),
}
ORDERED_TARGETS = {
    "dictionaries": lambda: TARGETS,
    "arrays": lambda: list(map(make_rows, TARGETS)),
    "detections": lambda: list(map(make_named_detections, TARGETS)),
    "labels": lambda: list(map(make_transformers_labels, TARGETS, IDS)),
    "document": make_document,
}
ORDERED_PREDICTIONS = {
    "dictionaries": lambda: PREDICTIONS,
    "lists": lambda: [make_rows(image).tolist() for image in PREDICTIONS],
    "detections": lambda: list(map(make_detections, PREDICTIONS)),
    "results": lambda: [make_results(image, "image0.jpg") for image in PREDICTIONS],
}


@pytest.fixture(scope="module")
def expected_map():
    return compute_reference_map()


@pytest.fixture
def gt_path(write):
    return write("gt.json", json.dumps(make_document()))


@pytest.mark.parametrize(
    ("targets", "predictions"),
    [(KEYED_TARGETS, KEYED_PREDICTIONS), (ORDERED_TARGETS, ORDERED_PREDICTIONS)],
    ids=["by_name", "by_position"],
)
def test_every_pair_in_memory(package, expected_map, targets, predictions):
    maps = {
        (gt_kind, pred_kind): package.evaluate(make_gt(), make_pred()).metrics["mAP"]
        for gt_kind, make_gt in targets.items()
        for pred_kind, make_pred in predictions.items()
    }
    assert maps == dict.fromkeys(maps, expected_map)


@pytest.mark.parametrize("make_pred", [*KEYED_PREDICTIONS.values(), *PREDICTIONS_WITH_IDS.values()])
def test_predictions_against_a_file(package, expected_map, gt_path, make_pred):
    result = package.evaluate(gt_path, make_pred())
    assert (result.metrics["mAP"], list(result.iou_types)) == (expected_map, ["bbox"])
    assert pickle.loads(pickle.dumps(result)).errors().to_dict() == result.errors().to_dict()
    assert package.lint(gt_path, make_pred()).passed


@pytest.mark.parametrize("iou_type", ["bbox", "segm", "keypoints"])
def test_objects_of_boxeval_coco(package, coco, iou_type):
    ground_truth = coco.COCO(make_document(iou_type))
    result = package.evaluate(ground_truth, ground_truth.loadRes(make_records(PREDICTIONS, iou_type)))
    assert result.iou_types[iou_type].metrics["mAP"] == compute_reference_map(iou_type)


def test_targets_against_a_file(package, expected_map, write):
    path = write("pred.json", json.dumps(make_records(PREDICTIONS)))
    assert package.evaluate(dict(zip(IDS, TARGETS, strict=True)), path).metrics["mAP"] == expected_map
    with pytest.raises(package.InputError, match="gt has neither image ids nor file names"):
        package.evaluate(TARGETS, path)


def test_ids_against_file_names(package, expected_map):
    targets = dict(zip(IDS, TARGETS, strict=True))
    results = list(map(make_results, PREDICTIONS, [f"{image_id:06}.jpg" for image_id in IDS]))
    for predictions in (results, results[-2::-1], list(map(make_results, PREDICTIONS, FILE_NAMES))):
        assert package.evaluate(targets, predictions).metrics["mAP"] == expected_map
    with pytest.raises(package.InputError, match="pair differently by position and by stem"):
        package.evaluate(targets, results[::-1])


def test_a_bad_model_by_file_name_gets_its_score(package):
    targets, predictions = (dict(zip(FILE_NAMES, side, strict=True)) for side in (TARGETS, PREDICTIONS[::-1]))
    expected = package.evaluate(TARGETS, PREDICTIONS[::-1]).metrics["mAP"]
    assert package.evaluate(targets, predictions).metrics["mAP"] == expected < 0.01


def test_video_frames_pair_only_by_position(package, expected_map, gt_path):
    frames = [make_results(image, "clip.mp4") for image in PREDICTIONS]
    assert package.evaluate(TARGETS, frames).metrics["mAP"] == expected_map
    with pytest.raises(package.InputError, match=r"clip\.mp4 occurs more than once"):
        package.evaluate(gt_path, frames)


def test_names_and_layout_options(package, expected_map):
    xywh = [{**p, "boxes": p["boxes"] - np.pad(p["boxes"][:, :2], ((0, 0), (2, 0)))} for p in PREDICTIONS]
    result = package.evaluate(TARGETS, xywh, names=list(NAMES.values()), pred_layout="xywh")
    assert (result.metrics["mAP"], [row["name"] for row in result.classes]) == (
        expected_map,
        [*NAMES.values()],
    )


def test_declared_normalized_boxes(package, expected_map):
    assert package.evaluate(LABELS, NORMALIZED, pred_layout="xyxyn").metrics["mAP"] == expected_map


def test_a_predicted_class_that_no_detections_contain_is_not_unknown(package):
    targets = [{key: column[t["labels"] < 2] for key, column in t.items()} for t in TARGETS]
    expected = package.evaluate(targets, PREDICTIONS).metrics
    for convert in (make_detections, make_named_detections):
        result = package.evaluate(list(map(make_named_detections, targets)), list(map(convert, PREDICTIONS)))
        assert result.metrics["mAP"] == expected["mAP"]


def test_shards_in_any_container(package, example):
    expected = package.evaluate(*example).metrics["mAP"]
    for shards in (iter([example[1]]), np.array([str(example[1])])):
        assert package.evaluate(example[0], shards).metrics["mAP"] == expected


UNSORTED = make_document() | {"images": make_document()["images"][::-1]}


@pytest.mark.parametrize(
    ("gt", "pred", "message"),
    [
        (TARGETS, PREDICTIONS[1:], "pred has 11 images and the other input has 12"),
        ({"a.jpg": TARGETS[0]}, {7: PREDICTIONS[0]}, "use the same keys"),
        (TARGETS, [], "pred has 0 images"),
        (TARGETS, iter([]), "exhausted"),
        (PREDICTIONS, TARGETS, r"pred\[0\].*'scores'"),
        (PREDICTIONS, [{**image, "scores": np.ones(4)} for image in TARGETS], "swapped"),
        (make_records(PREDICTIONS), make_document(), "swapped|results"),
        (TARGETS, NORMALIZED, "normalized|xyxyn"),
        (LABELS, NORMALIZED, "normalized|xyxyn"),
        (LABELS[:1], [{key: column[:1] for key, column in NORMALIZED[0].items()}], "normalized|xyxyn"),
        (NORMALIZED, PREDICTIONS, "normalized|xyxyn"),
        (UNSORTED, PREDICTIONS, "pred has neither image ids nor file names"),
        (TARGETS, make_rows(PREDICTIONS[0]), "does not tell images apart"),
        (TARGETS, [np.ones((2, 4))], r"pred\[0\].*shape \(2, 4\)"),
        ([{**TARGETS[0], "image_id": 1}, *TARGETS[1:]], PREDICTIONS, "1 of 12 images have an image id"),
        (LABELS[:1] * 2, PREDICTIONS[:2], "101 occurs more than once"),
        (make_document(), DataFrame(PREDICTIONS, weight=2), "weight"),
        (TARGETS[0], {**PREDICTIONS[0], "masks": np.full((4, 8, 8), 0.7)}, "threshold them"),
    ],
)
def test_errors(package, gt, pred, message):
    with pytest.raises(package.InputError, match=message):
        package.evaluate(gt, pred)


def test_lint_finds_bad_values(package):
    assert package.lint(TARGETS).passed
    assert not package.lint([{"boxes": [[10, 10, 5, 5]], "labels": [0]}, *TARGETS]).passed


def test_generators_may_reuse_their_objects(package, expected_map):
    def generate_arrays():
        buffer = np.zeros((4, 6))
        for rows in map(make_rows, PREDICTIONS):
            buffer[: len(rows)] = rows
            yield buffer[: len(rows)]

    def generate_dictionaries():
        output = {}
        for image in PREDICTIONS:
            output.update(image)
            yield output

    def generate_records():
        output, box = {}, np.zeros(4)
        for record in make_records(PREDICTIONS):
            box[:] = record["bbox"]
            output.update(record, bbox=box)
            yield output

    for generate in (generate_arrays, generate_dictionaries, generate_records):
        assert package.evaluate(make_document(), generate()).metrics["mAP"] == expected_map


def test_ground_truth_records_need_a_dictionary(package):
    for ground_truth in (make_records(TARGETS), DataFrame(TARGETS, bbox=0)):
        with pytest.raises(package.InputError, match=r"COCO records.*give a COCO dictionary with 'images'"):
            package.evaluate(ground_truth, make_records(PREDICTIONS))
