"""The objects of Ultralytics, supervision, Transformers, pandas and Polars give the metrics of COCO records.

Run it as a script. The networks have random weights, so nothing is downloaded.
"""

import json
from types import SimpleNamespace

import numpy as np
import pandas as pd
import polars as pl
import pytest
import supervision as sv
import torch
import transformers
from example_images import DATA, load_example_images
from PIL import Image
from pycocotools import mask as reference_mask
from ultralytics import YOLO
from ultralytics.engine.results import Results
from ultralytics.utils import ASSETS, ops

import boxeval

pytestmark = pytest.mark.filterwarnings("ignore::boxeval.NoteWarning")

GT_PATH = DATA / "ground_truth.json"
DOCUMENT = json.loads(GT_PATH.read_text())
RECORDS = json.loads(
    (DATA / "predictions.json").read_text(), object_hook=lambda r: r | {"bbox": [*map(float, r["bbox"])]}
)
NAMES = {category["id"]: category["name"] for category in DOCUMENT["categories"]}
PREDICTIONS, TARGETS = zip(*load_example_images(), strict=True)
EXPECTED_MAP = pytest.approx(boxeval.evaluate(GT_PATH, DATA / "predictions.json").metrics["mAP"], abs=1e-9)


def make_results(prediction, image):
    rows = torch.column_stack([prediction[key] for key in ("boxes", "scores", "labels")])
    pixels = np.empty((image["height"], image["width"], 3), np.uint8)
    return Results(pixels, path=f"/images/{image['file_name']}", names=NAMES, boxes=rows)


def test_results_and_detections():
    results = list(map(make_results, PREDICTIONS, DOCUMENT["images"]))
    assert boxeval.evaluate(GT_PATH, iter(results)).metrics["mAP"] == EXPECTED_MAP
    assert boxeval.evaluate(TARGETS, [result.boxes.data for result in results]).metrics["mAP"] == EXPECTED_MAP
    detections = list(map(sv.Detections.from_ultralytics, results))
    assert boxeval.evaluate(TARGETS, detections).metrics["mAP"] == EXPECTED_MAP
    dataset = sv.DetectionDataset.from_coco("images", str(GT_PATH))
    # Without image ids, equal scores rank by file name.
    assert boxeval.evaluate(dataset, results).metrics["mAP"] == pytest.approx(EXPECTED_MAP.expected, abs=1e-6)
    assert boxeval.evaluate(dataset, detections).metrics["mAP"] == EXPECTED_MAP


@pytest.mark.parametrize("make_frame", [pd.DataFrame, pl.DataFrame])
def test_data_frames(make_frame):
    rows = [
        {key: record[key] for key in ("image_id", "category_id", "score")}
        | dict(zip(("left", "top", "width", "height"), record["bbox"], strict=True))
        for record in RECORDS
    ]
    frames = [make_frame(RECORDS), make_frame(rows)]
    if make_frame is pd.DataFrame:
        frames.append(frames[1].set_index("image_id").astype({"score": "float32"}))
    else:
        frames.append(frames[1].cast({"score": pl.Float32}))
    for frame in frames:
        assert boxeval.evaluate(GT_PATH, frame).metrics["mAP"] == EXPECTED_MAP


def predict(task, image_directory, **options):
    """Random weights give every anchor nearly one score, so a few of the first are kept."""
    torch.manual_seed(0)
    model = YOLO(f"yolo11n-{task}.yaml")
    return model.predict(image_directory, imgsz=640, conf=1e-6, max_det=4, verbose=False, **options)


@pytest.mark.parametrize(("task", "iou_type"), [("pose", "keypoints"), ("obb", "obb")])
def test_a_stream_against_a_dataset_file(tmp_path, task, iou_type):
    """The labels are the model's own predictions, as Ultralytics saves them."""
    (tmp_path / "images").mkdir()
    for path in ASSETS.glob("*.jpg"):
        (tmp_path / "images" / path.name).symlink_to(path)
    for result in predict(task, tmp_path / "images"):
        if task == "pose":
            result.keypoints.data = torch.cat([result.keypoints.xy, torch.full((len(result), 17, 1), 2)], 2)
        result.save_txt(tmp_path / "labels" / result.path.split("/")[-1].replace(".jpg", ".txt"))
    config = {"train": "images", "val": "images", "names": list(result.names.values())}
    config |= {"kpt_shape": [17, 3]} if task == "pose" else {}
    (tmp_path / "data.yaml").write_text("".join(f"{key}: {json.dumps(config[key])}\n" for key in config))
    evaluation = boxeval.evaluate(tmp_path / "data.yaml", predict(task, tmp_path / "images", stream=True))
    assert evaluation.iou_types[iou_type].metrics["mAP"] == pytest.approx(1)


@pytest.mark.parametrize("network_shape", [(160, 160), (160, 128), (96, 160), (1280, 1280)])
@pytest.mark.parametrize("image_shape", [(1080, 810), (333, 500), (375, 500)])
def test_masks_return_to_the_original_image(network_shape, image_shape):
    torch.manual_seed(0)
    masks = torch.nn.functional.interpolate(torch.rand(1, 3, 24, 24), network_shape)[0] > 0.6
    rows = torch.tensor([[0, 0, 300, 300, 0.9, label] for label in range(3)])
    pixels = np.empty((*image_shape, 3), np.uint8)
    results = Results(pixels, path="a.jpg", names=dict(enumerate("abc")), boxes=rows, masks=masks.byte())
    target = {"labels": [0, 1, 2], "masks": ops.scale_masks(masks[None].float(), image_shape)[0] > 0.5}
    result = boxeval.evaluate(
        target, results, iou_type="segm", iou=0.98
    )  # rounding decides pixels at exactly 0.5
    assert result.metrics["mAP"] == pytest.approx(1)


def test_detections_with_masks_and_rotated_boxes():
    (result,) = predict("obb", ASSETS / "bus.jpg")
    evaluation = boxeval.evaluate(sv.Detections.from_ultralytics(result), result)
    assert evaluation.iou_types["obb"].metrics["mAP"] == pytest.approx(1)
    masks = np.zeros((1, 40, 60), bool)
    masks[0, 5:25, 10:30] = True
    detections = sv.Detections(sv.mask_to_xyxy(masks), masks, np.array([0.9]), np.array([0]))
    target = {"labels": [0], "masks": [reference_mask.encode(np.asfortranarray(masks[0]))]}
    assert boxeval.evaluate(target, detections, iou_type="segm").metrics["mAP"] == pytest.approx(1)


def test_labels_and_outputs_of_transformers():
    """Outputs that equal the labels are perfect, also where the batch is padded."""
    processor = transformers.DetrImageProcessor(size={"shortest_edge": 64, "longest_edge": 128})
    images = [Image.new("RGB", size) for size in ((200, 100), (90, 120))]
    objects = [{"bbox": [10, 20, 50, 40], "category_id": 1, "area": 2000}]
    annotations = [{"image_id": image_id, "annotations": objects} for image_id in (7, 9)]
    labels = processor(images, annotations=annotations, return_tensors="pt")["labels"]
    outputs = SimpleNamespace(
        logits=torch.tensor([[[0.0, 9, 0]]] * 2), pred_boxes=torch.stack([label["boxes"] for label in labels])
    )
    sizes = torch.stack([label["orig_size"] for label in labels])
    predictions = processor.post_process_object_detection(outputs, threshold=0, target_sizes=sizes)
    assert boxeval.evaluate(labels, predictions).metrics["mAP"] == pytest.approx(1)
    with pytest.raises(boxeval.InputError, match="target_sizes"):
        boxeval.evaluate(labels, processor.post_process_object_detection(outputs, threshold=0))


@pytest.mark.parametrize("return_binary_maps", [False, True])
def test_segments_of_transformers(return_binary_maps):
    masks = torch.zeros(2, 384, 384, dtype=torch.bool)
    masks[0, 10:100, 20:200] = masks[1, 200:300, 100:150] = True
    outputs = SimpleNamespace(
        class_queries_logits=9 * torch.eye(3)[None, :2], masks_queries_logits=20 * masks[None].float() - 10
    )
    predictions = transformers.Mask2FormerImageProcessor().post_process_instance_segmentation(
        outputs, target_sizes=[(384, 384)], return_binary_maps=return_binary_maps
    )
    result = boxeval.evaluate([{"labels": [0, 1], "masks": masks}], predictions)
    assert result.iou_types["segm"].metrics["mAP"] == pytest.approx(1)


def test_poses_of_transformers():
    torch.manual_seed(0)
    outputs = SimpleNamespace(heatmaps=torch.rand(2, 17, 64, 48))
    boxes = [[[10, 10, 100, 200], [200, 50, 90, 150]]]
    poses = transformers.VitPoseImageProcessor().post_process_pose_estimation(outputs, boxes=boxes)
    target = {"labels": [0, 0], "keypoints": torch.stack([pose["keypoints"] for pose in poses[0]])}
    assert boxeval.evaluate([target], poses).iou_types["keypoints"].metrics["mAP"] == pytest.approx(1)


if __name__ == "__main__":
    raise SystemExit(pytest.main([__file__, "--noconftest", "--tb=short", "-q"]))
