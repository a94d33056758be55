"""A short run of every fuzz target. tools/fuzz does the long, coverage-guided ones."""

import os
import subprocess
from pathlib import Path

import pytest

FUZZ_DIRECTORY = Path(__file__).parent
RUN_COUNT = 1500
# Each of their runs reads several inputs, or is a full evaluation.
RUN_COUNT_OVERRIDES = {"arrays": 200, "dataset": 150, "dota": 500, "options": 150, "pipeline": 150}
RUN_COUNT_OVERRIDES |= dict.fromkeys(
    [
        "darknet_log",
        "gzip",
        "image_tables",
        "kitti",
        "mot",
        "open_images",
        "plot_labels",
        "prediction_string",
        "saved_report",
        "size_list",
        "visdrone",
        "wider_face",
        "yolo",
    ],
    300,
)


@pytest.mark.parametrize(
    "target", sorted(path.stem.removeprefix("fuzz_") for path in FUZZ_DIRECTORY.glob("fuzz_*.c"))
)
def test_mutated_seeds_violate_no_invariant(target, build_directory, tmp_path):
    seeds = sorted((FUZZ_DIRECTORY / "seeds" / target).iterdir())
    run_count = RUN_COUNT_OVERRIDES.get(target, RUN_COUNT)
    result = subprocess.run(
        [build_directory / "tests/fuzz/mutate", target, str(run_count), *seeds],
        env=os.environ | {"TMPDIR": str(tmp_path)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert (result.returncode, result.stdout) == (0, f"{run_count} runs\n"), result.stderr
