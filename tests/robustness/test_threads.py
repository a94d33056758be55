"""Several threads give the same output as one. tools/tsan runs this under ThreadSanitizer."""

import os
import random
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from support import box_files as files
from support.cli_cases import PLOTS, RUNS, THOROUGH
from support.file_writer import make_writer

IMAGE_COUNT = 1500
EXTRA_RUNS = {
    "eval": f"eval gt.json pred.json --protocol all --slice weather {PLOTS} --json -",
    "intervals": "eval gt.json pred.json --intervals --resamples 100 --html out/r.html",
    "one class": "eval gt.json pred.json --class-agnostic --full-json -",
    "lint": "lint gt.json pred.json --json -",
    "yolo": "eval set/data.yaml dump --html out/r.html --json -",
    "browser": "errors set/data.yaml dump --html out/r.html --draw out --top 40",
    "convert": "convert pred.json out/voc --to voc --ground-truth gt.json",
    "nms": "eval gt.json worse.json --nms 0.5 --json -",
    "one image": "errors one-gt.json one-pred.json --json -",
    "voc": "eval voc dump --names names.txt --json -",
}
LARGE_RUNS = EXTRA_RUNS | {
    name: RUNS[name] for name in ("significant", "compare", "thresholds", "errors", "classify")
}


def write_directories(write, rng):
    jpeg = files.encode_image((100, 100))
    write("set/data.yaml", "val: images/val\nnames: [cat, yield sign]\n")
    write("names.txt", "\n".join(files.NAMES))
    for image in range(IMAGE_COUNT):
        rows = [f"{row % 2} {rng.uniform(0.2, 0.8):.3f} 0.5 0.2 0.2" for row in range(4)]
        write(f"set/images/val/{image}.jpg", jpeg)
        write(f"set/labels/val/{image}.txt", "\n".join(rows[:3]))
        write(f"dump/{image}.txt", "".join(f"{row} {rng.random():.3f}\n" for row in rows))
        write(f"voc/{image}.xml", files.format_voc_xml("a", files.OBJECTS).replace("a.jpg", f"{image}.jpg"))


@pytest.fixture(scope="module")
def large_inputs(tmp_path_factory):
    rng, directory = random.Random(1), tmp_path_factory.mktemp("large")
    write = make_writer(directory)

    def jitter_record(record):
        x, y, w, h = record["bbox"]
        return record | {"bbox": [x + rng.randrange(30), y, w, h], "score": round(rng.random(), 4)}

    images = [{"id": i, "width": 999, "height": 999, "weather": i % 3} for i in range(IMAGE_COUNT)]
    objects = [
        {
            "image_id": i % IMAGE_COUNT,
            "category_id": rng.randrange(5),
            "bbox": [rng.randrange(20, 800) for _ in "xywh"],
        }
        for i in range(20 * IMAGE_COUNT)
    ]
    write("gt.json", {"images": images, "categories": [{"id": i} for i in range(5)], "annotations": objects})
    write("pred.json", [jitter_record(record) for record in objects for _ in range(5)])
    write("worse.json", [jitter_record(record) for record in objects])
    write(
        "scores.csv", "truth,score\n" + "".join(f"{i % 2},{rng.random()}\n" for i in range(200 * IMAGE_COUNT))
    )
    overlapping = [
        {"image_id": 0, "category_id": 0, "bbox": [rng.randrange(30), rng.randrange(30), 200, 200]}
        for _ in range(1000)
    ]
    write("one-gt.json", {"images": images[:1], "categories": [{"id": 0}], "annotations": overlapping})
    write("one-pred.json", [jitter_record(record) for record in overlapping])
    write_directories(write, rng)
    return directory


@pytest.mark.skipif(not THOROUGH, reason="a long sweep")
@pytest.mark.parametrize("name", LARGE_RUNS)
def test_four_threads_give_the_same_output_as_one(run, large_inputs, tmp_path, name):
    for path in large_inputs.iterdir():
        (tmp_path / path.name).symlink_to(path)
    result = run(LARGE_RUNS[name] + " --threads 4")
    assert result.status in (0, 1), result.stderr.decode()
    reference = replace(run, command=Path(os.environ.get("BOXEVAL_REFERENCE", run.command)))
    assert result == reference(LARGE_RUNS[name] + " --threads 1")


def test_two_evaluations_run_concurrently(build_directory, example, tmp_path, request):
    paths = (
        [request.getfixturevalue("large_inputs") / name for name in ("gt.json", "worse.json")]
        if THOROUGH
        else example
    )
    subprocess.run(
        [build_directory / "tests/robustness/concurrent_evaluation", *paths], cwd=tmp_path, check=True
    )
