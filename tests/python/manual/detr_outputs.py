"""facebook/detr-resnet-50, scored from its outputs on three photographs, gets pycocotools' metrics.

The ground truth is model-labelled: the model's confident detections on the mirrored photographs. The metrics
therefore show agreement between the two evaluators, and are no measure of the model's accuracy.
"""

import torch
from matplotlib.cbook import get_sample_data
from PIL import Image, ImageOps
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from transformers import AutoImageProcessor, AutoModelForObjectDetection
from ultralytics.utils import ASSETS

import boxeval

MODEL_NAME = "facebook/detr-resnet-50"
processor = AutoImageProcessor.from_pretrained(MODEL_NAME, size={"shortest_edge": 480, "longest_edge": 800})
model = AutoModelForObjectDetection.from_pretrained(MODEL_NAME)


@torch.no_grad()
def detect_objects(image, threshold):
    outputs = model(**processor(image, return_tensors="pt"))
    return processor.post_process_object_detection(outputs, threshold, [image.size[::-1]])[0]


def make_records(image_id, output):
    rows = zip(*(output[key].tolist() for key in ("boxes", "scores", "labels")), strict=True)
    return [
        {"image_id": image_id, "category_id": label, "bbox": [x1, y1, x2 - x1, y2 - y1], "score": score}
        for (x1, y1, x2, y2), score, label in rows
    ]


paths = [*sorted(ASSETS.glob("*.jpg")), get_sample_data("grace_hopper.jpg", asfileobj=False)]
images = [Image.open(path) for path in paths]
predictions = [detect_objects(image, threshold=0) for image in images]

annotations = []
for image_id, image in enumerate(images):
    for record in make_records(image_id, detect_objects(ImageOps.mirror(image), threshold=0.7)):
        left, top, width, height = record["bbox"]
        del record["score"]
        box = [image.width - left - width, top, width, height]
        annotations.append(
            record | {"bbox": box, "area": width * height, "iscrowd": 0, "id": len(annotations) + 1}
        )
ground_truth = COCO()
ground_truth.dataset = {
    "images": [{"id": i, "width": image.width, "height": image.height} for i, image in enumerate(images)],
    "categories": [{"id": label, "name": name} for label, name in model.config.id2label.items()],
    "annotations": annotations,
}
ground_truth.createIndex()

records = [record for i, output in enumerate(predictions) for record in make_records(i, output)]
reference = COCOeval(ground_truth, ground_truth.loadRes(records), "bbox")
reference.evaluate()
reference.accumulate()
reference.summarize()

result = boxeval.evaluate(ground_truth, predictions)
print(result)
metrics = [-1 if value != value else value for value in result.metrics.values()]  # NaN is pycocotools' -1
assert metrics[:12] == reference.stats.tolist(), (metrics, reference.stats)
print(
    f"All 12 metrics are equal, for {len(records)} predictions and {len(annotations)} model-labelled objects."
)
