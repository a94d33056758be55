"""A binary classifier's scores, as CSV."""

from functools import partial
from pathlib import Path

import numpy as np
from numpy.random import Generator

from bench.inputs.cache import Cache

DECIMALS = 6
FILE = "scores.csv"


def write_scores(row_count: int, directory: Path, rng: Generator) -> None:
    y_true = rng.random(row_count) < 0.1
    score = 1 / (1 + np.exp(-rng.normal(np.where(y_true, 1.0, -2.0), 1.5)))
    fraction = (score * 10**DECIMALS).astype(np.uint32)
    # Every row has the same width, so the digits can be filled in a column at a time.
    text = np.tile(np.frombuffer(b"0,0." + b"0" * DECIMALS + b"\n", np.uint8), (row_count, 1))
    text[:, 0] += y_true
    for digit_index in range(DECIMALS):
        text[:, -2 - digit_index] += (fraction // 10**digit_index % 10).astype(np.uint8)
    (directory / FILE).write_bytes(b"truth,score\n" + text.tobytes())


def get_scores_file(cache: Cache, row_count: int) -> Path:
    return cache.get_directory(f"scores-{row_count}", partial(write_scores, row_count)) / FILE
