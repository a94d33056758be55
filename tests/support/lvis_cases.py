"""A dataset on which the LVIS and COCO protocols disagree."""

from support.tiny import make_box, make_ground_truth


def make_unverified_class_case(**image_fields):
    """A cat in image 1 and a dog in image 2. Each is detected, ranked below a prediction of its class in the
    other image. If that prediction is ignored, AP is 1; if it is a false positive, AP is 1/2."""
    dataset = make_ground_truth(make_box(0), make_box(0, image=2, category=2), names=("cat", "dog"), images=2)
    for image in dataset["images"]:
        image.update(image_fields)
    for category in dataset["categories"]:
        category["frequency"] = "f"
    unverified = [make_box(500, image=2, score=0.9), make_box(500, category=2, score=0.9)]
    return dataset, [*unverified, make_box(0, score=0.8), make_box(0, image=2, category=2, score=0.8)]
