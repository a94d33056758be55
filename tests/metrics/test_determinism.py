"""Output is byte-identical on any machine."""

import random

import pytest

from support import tiny
from support.edge_cases import make_case


@pytest.mark.parametrize("classes", [1, 40])
def test_output_is_identical_for_any_thread_count_and_instruction_set(boxeval, pair, classes):
    """The input is large enough for every threaded path."""
    ground_truth, results = make_case(6, images=120, classes=classes, objects=12, string_ids=False)
    rng = random.Random(1)
    results += [rng.choice(results) | {"score": round(rng.random() ** 4, 3)} for _ in range(40_000)]
    arguments = [
        "eval",
        *pair(ground_truth, results),
        "--protocol",
        "all",
        "--max-dets",
        "none",
        "--json",
        "-",
    ]
    expected = boxeval(*arguments, "--threads", "1", "--cpu", "baseline").stdout
    for threads in (1, 2, 7):
        assert boxeval(*arguments, "--threads", threads).stdout == expected


@pytest.mark.parametrize("tp_count", range(1, 10))
def test_the_log_average_of_a_constant_miss_rate_is_that_rate(boxeval, pair, tp_count):
    """Computing it with log() and exp() gives a rounding error that depends on the processor."""
    objects = [tiny.make_box(20 * i) for i in range(10)]
    files = pair(tiny.make_ground_truth(*objects), [entry | {"score": 0.9} for entry in objects[:tp_count]])
    assert boxeval.report("thresholds", *files)["metrics"]["log_average_miss_rate"] == (10 - tp_count) / 10
