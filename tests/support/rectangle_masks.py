"""Datasets whose masks are rectangles on the pixel grid, so that a box run gives the expected mask results.
The predictions' masks are independent of their boxes, so that using a box for a mask changes every result."""

import random

IMAGE_SIZE = 400
CLASS_NAMES = ["car", "person", "sign"]


def make_polygon(x, y, w, h):
    return [[x, y, x + w, y, x + w, y + h, x, y + h]]


def make_ground_truth(image_count=24):
    generator = random.Random(1)
    annotations = []
    for index in range(5 * image_count):
        box = [
            generator.randint(40, 240),
            generator.randint(40, 240),
            *generator.choices(range(16, 110), k=2),
        ]
        annotations.append(
            {"id": index + 1, "image_id": index // 5 + 1, "category_id": generator.randint(1, 3)}
            | {"bbox": box, "area": box[2] * box[3], "iscrowd": 0, "segmentation": make_polygon(*box)}
        )
    return {
        "images": [
            {"id": i, "file_name": f"{i}.jpg", "width": IMAGE_SIZE, "height": IMAGE_SIZE}
            | {"weather": ["sun", "fog"][i % 2]}
            for i in range(1, image_count + 1)
        ],
        "categories": [{"id": i, "name": name} for i, name in enumerate(CLASS_NAMES, 1)],
        "annotations": annotations,
    }


GROUND_TRUTH = make_ground_truth()


def make_predictions(mask_shift=0.2, seed=2):
    """A mask is displaced by up to `mask_shift` of its size over the score. Boxes depend only on `seed`."""
    generator = random.Random(seed)

    def displace(box, fraction):
        x, y, w, h = box
        x, y = (start + round(size * fraction * generator.uniform(-1, 1)) for start, size in [(x, w), (y, h)])
        return [min(max(x, 0), IMAGE_SIZE - w), min(max(y, 0), IMAGE_SIZE - h), w, h]

    results = []
    for annotation in GROUND_TRUTH["annotations"]:
        for _ in range(generator.choice([0, 1, 1, 1, 2, 3])):
            score = round(generator.uniform(0.02, 1), 4)
            category = annotation["category_id"] if generator.random() < 0.85 else generator.randint(1, 3)
            results.append(
                {"image_id": annotation["image_id"], "category_id": category, "score": score}
                | {"bbox": displace(annotation["bbox"], 0.1)}
                | {"segmentation": make_polygon(*displace(annotation["bbox"], min(mask_shift / score, 1.5)))}
            )
    return results


def remove_masks(records):
    return [{key: value for key, value in record.items() if key != "segmentation"} for record in records]


def convert_masks_to_boxes(results):
    def get_bounds(x, y, right, _top, _right, bottom, *_):
        return [x, y, right - x, bottom - y]

    return remove_masks(record | {"bbox": get_bounds(*record["segmentation"][0])} for record in results)
