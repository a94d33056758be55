"""Shapes on one image, shared by the tests of the JSON formats with a record for each image."""

import math

TRIANGLE = [[10, 10], [90, 20], [30, 70]]


def flatten(points):
    return [value for point in points for value in point]


def write_coco_objects(write, *objects, **category):
    """One image a.jpg of 200x100 pixels, with one class."""
    ground_truth = {
        "images": [{"id": 1, "file_name": "a.jpg", "width": 200, "height": 100}],
        "categories": [{"id": 1, "name": "cat"} | category],
        "annotations": [{"id": i, "image_id": 1, "category_id": 1} | o for i, o in enumerate(objects, 1)],
    }
    return write("gt.json", ground_truth)


def write_coco_results(write, *results):
    common = {"image_id": "a", "file_name": "a.jpg", "category_id": 0, "category_name": "cat", "score": 0.9}
    return write("pred.json", [common | result for result in results])


# A box of 50 x 25 pixels that is rotated clockwise about its corner at 60, 10, with cosine 0.8 and sine 0.6
ROTATED_CORNERS = [[60, 10], [100, 40], [85, 60], [45, 30]]
ROTATED_BOX = {"obb": [72.5, 35, 50, 25, math.atan2(3, 4)]}


def make_task(*annotations, image="/data/local-files/?d=my%20set/%61.jpg"):
    return {"data": {"image": image}, "annotations": list(annotations)}


def make_annotation(*values, **flags):
    size = {"original_width": 200, "original_height": 100}
    return {"result": [size | {"value": value} for value in values]} | flags


REGION = {"x": 30, "y": 10, "width": 25, "height": 25, "rectanglelabels": ["cat"]}
