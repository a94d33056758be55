"""A file truncated at any byte never crashes the command; truncated JSON, XML or gzip never gives a score."""

import os
import shutil
import subprocess

import pytest

from support.cli_cases import RUNS, sample_cases

# file: the run that reads it
STRUCTURED_FILES = {
    "gt.json": "eval",
    "pred.json": "eval",
    "worse.json": "compare",
    "gt.json.gz": "shards",
    "first.jsonl": "shards",
    "second.json": "shards",
    "baseline.json": "check",
    "rules.json": "check",
    "thresholds.json": "apply",
    "map.json": "selection",
    "voc/a.xml": "voc",
    "voc-found/a.xml": "voc",
    "cvat.xml": "cvat",
    "cvat-found.xml": "cvat",
    "cvat-shapes.xml": "cvat-shapes",
    "shapes.json": "html-shapes",
    "masks.json": "rle",
    "masks-pred.json": "rle",
    "found-poses.json": "keypoint-protocols",
    "rotated.json": "obb-json",
    "labelme/a.json": "labelme",
    "roboflow.json": "labelme",
    "darknet.json": "ndjson",
    "data.ndjson": "ndjson",
    "tasks.json": "label-studio",
    "metadata.jsonl": "label-studio",
    "createml.json": "createml",
    "pred.csv.gz": "createml",
    "people.odgt": "crowdhuman",
    "people-found.odgt": "crowdhuman",
    "hierarchy.json": "open-images",
}
# These files can still be valid after truncation.
PLAIN_FILES = {
    "flawed.json": "lint",
    "set/data.yaml": "yolo",
    "set/obj.data": "darknet",
    "set/obj.names": "labels",
    "set/val.txt": "darknet",
    "set/labels/val/a.txt": "yolo",
    "set/images/val/a.jpg": "yolo-json",
    "dump/a.txt": "yolo",
    "results/comp4_det_test_cat.txt": "voc-results",
    "sizes.csv": "labels",
    "gt.csv": "table",
    "pred.csv": "table",
    "map.csv": "table",
    "groups.csv": "slices",
    "images.txt": "selection",
    "scores.csv": "classify",
    "labels.csv": "classes",
    "class-scores.csv": "class-scores",
    "vpl.txt": "vpl",
    "sigmas.txt": "keypoint-protocols",
    "labels.txt": "plot-options",
    "videos.csv": "groups",
    "image-labels.csv": "open-images",
    "VOC/ImageSets/Main/val.txt": "voc-splits",
    "set/images/val/b.jpg": "browser",
    "contours/a.txt": "yolo-segment",
    "pose/data.yaml": "yolo-pose",
    "pose/run/args.yaml": "yolo-pose",
    "pose/run/labels/a.txt": "yolo-pose",
    "aerial/labelTxt/a.txt": "dota-text",
    "aerial/Task1/Task1_plane.txt": "dota-text",
    "drone/a.txt": "visdrone",
    "drone-results/a.txt": "visdrone",
    "train/s/seqinfo.ini": "mot",
    "train/s/gt/gt.txt": "mot",
    "tracks/s.txt": "mot",
    "label_2/a.txt": "kitti",
    "kitti-results/a.txt": "kitti",
    "faces.txt": "wider-face",
    "face-results/a.txt": "wider-face",
    "darknet.log": "darknet-log",
    "submission.csv": "kaggle",
    "tables/a.csv": "image-tables",
}


def run_truncated(run, path, args, count):
    """Yields prefixes of the file that omit its last non-space byte, each with the result of its run."""
    content = path.read_bytes()
    for length in {0, 1, *sample_cases(range(len(content.rstrip())), count)}:
        path.write_bytes(content[:length])
        yield content[:length], run(args)


def ends_with_record(json_lines):
    return json_lines.count(b"{") == json_lines.count(b"}") > 0


@pytest.mark.parametrize("name", STRUCTURED_FILES)
def test_truncation_inside_a_value_or_element_is_rejected(run, inputs, name):
    for prefix, result in run_truncated(run, inputs / name, RUNS[STRUCTURED_FILES[name]], 4):
        if name.endswith((".jsonl", ".ndjson")) and ends_with_record(prefix):
            # The other input can name an image of the lost records.
            assert result.status == 0 or (result.status == 2 and name == "data.ndjson"), prefix
        else:
            assert (result.status, result.stdout) == (2, b""), prefix
            assert name.encode() in result.stderr, prefix


@pytest.mark.parametrize("name", PLAIN_FILES)
def test_a_truncated_text_file_gives_a_result_or_an_error(run, inputs, name):
    for prefix, result in run_truncated(run, inputs / name, RUNS[PLAIN_FILES[name]], 2):
        assert result.status in (0, 1) or (result.status == 2 and b"error: " in result.stderr), prefix


@pytest.mark.parametrize(
    ("name", "input_name"),
    [
        ("ground_truth.json", "gt.json"),
        ("predictions.json", "pred.json"),
        ("predictions_new.json", "pred.json"),
    ],
)
def test_the_truncated_example_is_rejected(build_directory, example, tmp_path, name, input_name):
    """Uses the library in one process, because the files are large."""
    shutil.copy(example[0], tmp_path / "gt.json")
    shutil.copy(example[1], tmp_path / "pred.json")
    path = shutil.copy(example[0].with_name(name), tmp_path / input_name)
    command = [build_directory / "tests/arrays_driver"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1
    ) as driver:

        def run_driver():
            driver.stdin.write(f"{tmp_path}\tthreads\t1\n")
            return driver.stdout.readline()

        assert run_driver() == "ok\n"
        for length in sorted(sample_cases(range(len(path.read_bytes().rstrip())), 100), reverse=True):
            os.truncate(path, length)
            assert run_driver().startswith(input_name), length
    assert driver.returncode == 0


def test_the_truncated_example_classifier_gives_a_result_or_an_error(run, project_root, tmp_path):
    path = shutil.copy(project_root / "data/classifier.csv", tmp_path / "scores.csv")
    for prefix, result in run_truncated(run, path, "classify scores.csv", 4):
        assert result.status == 0 or (result.status == 2 and b"scores.csv" in result.stderr), len(prefix)
