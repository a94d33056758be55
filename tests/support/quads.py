"""Rotated boxes as corners, and their IoU by Shapely."""

import math

from shapely import Polygon


def compute_corners(cx, cy, w, h, radians):
    """x1 y1 ... x4 y4 of a box that is turned clockwise on screen."""
    cosine, sine = math.cos(radians), math.sin(radians)
    offsets = [(-w / 2, -h / 2), (w / 2, -h / 2), (w / 2, h / 2), (-w / 2, h / 2)]
    return [value for u, v in offsets for value in (cx + u * cosine - v * sine, cy + u * sine + v * cosine)]


def make_polygon(values):
    """Of five values as in "obb", or of eight as in "poly"."""
    corners = compute_corners(*values) if len(values) == 5 else values
    return Polygon(zip(corners[::2], corners[1::2], strict=True))


def compute_iou(prediction, target, is_crowd=False):
    intersection = prediction.intersection(target).area
    return intersection / (prediction.area if is_crowd else prediction.area + target.area - intersection)


def make_record(values, key="obb", *, image=1, category=1, **fields):
    return {"image_id": image, "category_id": category, key: values, **fields}
