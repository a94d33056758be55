"""Datasets small enough to evaluate by hand. Classes are numbered from 1 in the order of `names`."""


def make_ground_truth(*objects, names=("thing",), images=1):
    return {
        "images": [{"id": image, "width": 1000, "height": 1000} for image in range(1, images + 1)],
        "categories": [{"id": number, "name": name} for number, name in enumerate(names, 1)],
        "annotations": [record | {"id": number} for number, record in enumerate(objects, 1)],
    }


def make_box(x, y=0, w=10, h=10, *, image=1, category=1, **fields):
    """An object, or with score= a prediction."""
    return {"image_id": image, "category_id": category, "bbox": [x, y, w, h], **fields}
