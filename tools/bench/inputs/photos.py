"""A dataset with many images and few boxes on each, and a JPEG file for every image."""

import json
from pathlib import Path

import numpy as np
from numpy.random import Generator
from PIL import Image

from bench.inputs.pair import GROUND_TRUTH
from bench.inputs.workload import Shape, write_workload

IMAGE_DIRECTORY = "images"
IMAGE_SIZE = (640, 480)
LINKS_PER_FILE = 1000


def write_photos(image_count: int, directory: Path, rng: Generator) -> None:
    """Most files are hard links, so that they take little space."""
    write_workload(Shape(image_count, 80, 3, 7, side=0.13, image_sizes=(IMAGE_SIZE,)), directory, rng)
    (directory / IMAGE_DIRECTORY).mkdir()
    images = json.loads((directory / GROUND_TRUTH).read_bytes())["images"]
    paths = [directory / IMAGE_DIRECTORY / image["file_name"] for image in images]
    for first in range(0, len(paths), LINKS_PER_FILE):
        noise = rng.integers(256, size=(60, 80, 3), dtype=np.uint8)
        Image.fromarray(noise).resize(IMAGE_SIZE).save(paths[first], quality=90)
        for path in paths[first + 1 : first + LINKS_PER_FILE]:
            path.hardlink_to(paths[first])
