"""Stores the masks that cv2.fillPoly gives for seeded polygons. Run it with opencv-python installed.

A line is the height, the width, the vertex count, the vertices, the run count and the column-major runs.
"""

from pathlib import Path

import cv2
import numpy as np


def make_polygons(rng, height, width):
    yield rng.integers(0, (width, height), (rng.integers(1, 9), 2))
    noise = cv2.blur(rng.random((height, width)), (3, 3))
    contours, _ = cv2.findContours((noise > 0.5).astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if contours:  # Ultralytics joins the components into one polygon
        yield np.concatenate(contours).reshape(-1, 2)


def record_cases(case_count):
    rng = np.random.default_rng(0)
    for _ in range(case_count):
        height, width = rng.integers(1, 20, 2)
        for points in make_polygons(rng, height, width):
            mask = cv2.fillPoly(np.zeros((height, width), np.uint8), [points.astype(np.int32)], 1)
            changes = np.flatnonzero(np.diff(mask.ravel("F"), prepend=0))
            runs = np.diff([0, *changes, mask.size])
            yield " ".join(map(str, [height, width, len(points), *points.ravel(), len(runs), *runs])) + "\n"


if __name__ == "__main__":
    Path(__file__).with_name("contours.txt").write_text("".join(record_cases(60)))
