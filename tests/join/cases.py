"""Small seeded datasets, and conversions to the formats that tools write."""

import random

import pytest

WIDTH, HEIGHT = 640, 480
COCO_IDS = [i for i in range(1, 91) if i not in (12, 26, 29, 30, 45, 66, 68, 69, 71, 83)]
PERFECT_MAP = pytest.approx(1.0, abs=1e-12)


def make_random_box(rng):
    w, h = rng.randint(20, 200), rng.randint(20, 200)
    return [rng.randint(0, WIDTH - w), rng.randint(0, HEIGHT - h), w, h]


def make_ground_truth(objects, images=(1,), classes=(1,)):
    """`objects` are (image id, class id, box) with an optional dict of extra fields."""
    return {
        "images": [{"id": i, "file_name": f"img{i}.jpg", "width": WIDTH, "height": HEIGHT} for i in images],
        "categories": [{"id": c, "name": f"class{c}"} for c in classes],
        "annotations": [
            {"id": n, "image_id": image, "category_id": category, "bbox": box}
            | (extra_fields[0] if extra_fields else {})
            for n, (image, category, box, *extra_fields) in enumerate(objects, 1)
        ],
    }


def make_dataset(images=range(1, 13), classes=(1, 2, 3), per_image=4, seed=0):
    """Random boxes, with classes assigned round-robin so that each class has objects."""
    rng = random.Random(seed)
    image_ids = [image for image in images for _ in range(per_image)]
    objects = [(image, classes[n % len(classes)], make_random_box(rng)) for n, image in enumerate(image_ids)]
    return make_ground_truth(objects, images, classes)


def make_prediction(image, category, box, score=0.9):
    return {"image_id": image, "category_id": category, "bbox": box, "score": score}


def make_perfect_predictions(ground_truth):
    """One exact prediction for each object, with distinct scores that fall close to 0."""
    count = len(ground_truth["annotations"])
    return [
        make_prediction(a["image_id"], a["category_id"], a["bbox"], (count - n) / (count + 1))
        for n, a in enumerate(ground_truth["annotations"])
    ]


def simulate_detector(ground_truth, rng, noise=0.05, confusion=0.1, fp_per_image=5):
    """A realistic model: box errors are `noise` times the box size, and some classes are wrong."""
    classes = [c["id"] for c in ground_truth["categories"]]
    results = []
    for a in ground_truth["annotations"]:
        box = [v + rng.gauss(0, noise) * a["bbox"][2 + i % 2] for i, v in enumerate(a["bbox"])]
        category = rng.choice(classes) if rng.random() < confusion else a["category_id"]
        box[2:] = max(box[2], 1), max(box[3], 1)
        results.append(make_prediction(a["image_id"], category, box, rng.uniform(0.3, 1)))
    for image in ground_truth["images"]:
        for _ in range(fp_per_image):
            results.append(
                make_prediction(image["id"], rng.choice(classes), make_random_box(rng), rng.uniform(0, 0.4))
            )
    return results


def map_field(records, field, transform):
    return [record | {field: transform(record[field])} for record in records]


def convert_box(box, layout):
    x, y, w, h = box
    shapes = {"xywh": [x, y, w, h], "xyxy": [x, y, x + w, y + h], "cxcywh": [x + w / 2, y + h / 2, w, h]}
    numbers = shapes[layout.removesuffix("n")]
    return [v / (WIDTH, HEIGHT)[i % 2] for i, v in enumerate(numbers)] if layout.endswith("n") else numbers


def convert_boxes(records, layout):
    return map_field(records, "bbox", lambda box: convert_box(box, layout))


def make_text_files(records, layout="cxcywhn", label=lambda c: c - 1, stem="img{}".format, score_first=False):
    """One text file for each image, as {name: content}."""
    files = {}
    for record in records:
        numbers, score = convert_box(record["bbox"], layout), [record["score"]] if "score" in record else []
        row = [label(record["category_id"]), *(score + numbers if score_first else numbers + score)]
        name = f"{stem(record['image_id'])}.txt"
        files[name] = files.get(name, "") + " ".join(map(str, row)) + "\n"
    return files


class Files(dict):
    """The contents of a directory, as {name: content}."""


def get_note_counts(report):
    return {note["code"]: note["count"] for note in report["notes"]}
