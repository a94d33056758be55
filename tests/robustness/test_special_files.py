"""Every file argument, given a pipe, a directory, a symlink loop, or an unreadable or shrinking file."""

import os
import threading

import pytest

from support.cli_cases import RUNS

pytestmark = pytest.mark.usefixtures("inputs")

ARGUMENTS = [
    ("eval", "gt.json"),
    ("eval", "pred.json"),
    ("intervals", "gt.json"),
    ("slices", "groups.csv"),
    ("check", "gt.json"),
    ("check", "baseline.json"),
    ("check", "rules.json"),
    ("significant", "gt.json"),
    ("significant", "pred.json"),
    ("two-models", "classes.txt"),
    ("two-models", "images.txt"),
    ("two-models", "map.json"),
    ("compare", "gt.json"),
    ("compare", "worse.json"),
    ("apply", "thresholds.json"),
    ("lint", "flawed.json"),
    ("lint", "pred.json"),
    ("classify", "scores.csv"),
    ("yolo", "set/data.yaml"),
    ("darknet", "set/obj.data"),
    ("labels", "set/obj.names"),
    ("labels", "sizes.csv"),
    ("cvat", "cvat.xml"),
    ("table", "gt.csv"),
    ("table", "pred.csv"),
    ("table", "map.csv"),
    ("shards", "gt.json.gz"),
    ("keypoint-protocols", "sigmas.txt"),
    ("keypoint-protocols", "poses.json"),
    ("plot-options", "labels.txt"),
    ("groups", "videos.csv"),
    ("open-images", "hierarchy.json"),
    ("open-images", "image-labels.csv"),
    ("label-studio", "tasks.json"),
    ("ndjson", "data.ndjson"),
    ("wider-face", "faces.txt"),
    ("darknet-log", "darknet.log"),
    ("kaggle", "submission.csv"),
    ("cvat-shapes", "cvat-shapes.xml"),
]
every_argument = pytest.mark.parametrize(("name", "file"), ARGUMENTS)


def assert_rejected(result, *fragments):
    assert (result.status, result.stdout) == (2, b""), result.stderr
    assert all(fragment.encode() in result.stderr for fragment in fragments), result.stderr


@every_argument
@pytest.mark.posix_only("mkfifo")
def test_a_named_pipe_is_read_once_and_equals_the_file(run, inputs, name, file):
    expected = run(RUNS[name])
    path = inputs / file
    content = path.read_bytes()
    path.unlink()
    os.mkfifo(path)
    threading.Thread(target=path.write_bytes, args=[content], daemon=True).start()
    assert run(RUNS[name], wrapper=["timeout", "20"]) == expected


@pytest.mark.parametrize(("name", "file"), [pair for pair in ARGUMENTS if pair[0] not in ("yolo", "darknet")])
@pytest.mark.posix_only("/dev/fd")
def test_a_process_substitution_gives_the_same_metrics(run, inputs, name, file):
    expected = run(RUNS[name])
    read_fd, write_fd = os.pipe()
    os.write(write_fd, (inputs / file).read_bytes())
    os.close(write_fd)
    args = [f"/dev/fd/{read_fd}" if arg == file else arg for arg in RUNS[name].split()]
    result = run(args, pass_fds=[read_fd])
    os.close(read_fd)
    assert result.status == expected.status, result.stderr
    assert result.stdout == expected.stdout or name in ("compare", "lint")  # these two print the name


@pytest.mark.parametrize("file", ["set/obj.names", "sizes.csv"])
def test_a_file_option_accepts_standard_input(run, inputs, file):
    assert run(RUNS["labels"].replace(file, "-"), input=(inputs / file).read_bytes()) == run(RUNS["labels"])


@every_argument
@pytest.mark.posix_only("symbolic links")
def test_a_link_loop_or_an_empty_directory_is_named(run, inputs, name, file):
    path = inputs / file
    path.unlink()
    path.symlink_to(path.name)
    assert_rejected(run(RUNS[name]), file, "symbolic links")
    path.unlink()
    path.mkdir()
    result = run(RUNS[name])
    # An empty predictions directory is valid: the model detected nothing.
    assert (
        file.encode() in result.stderr + result.stdout or b"no-predictions" in result.stderr + result.stdout
    )


@pytest.mark.parametrize(
    ("name", "file"),
    [
        *ARGUMENTS,
        ("yolo", "set/labels/val/a.txt"),
        ("yolo", "set/labels/val"),
        ("yolo", "set/labels"),
        ("yolo", "set/images/val"),
        ("yolo", "dump/a.txt"),
        ("yolo", "dump"),
        ("darknet", "set/val.txt"),
        ("darknet", "set/labels/val"),
        ("darknet", "set/obj.names"),
        ("voc", "voc/a.xml"),
        ("labels", "classes.txt"),
        ("rank", "baseline.json"),
        ("voc-splits", "VOC/ImageSets/Main/val.txt"),
        ("voc-splits", "VOC/ImageSets/Main"),
        ("mot", "train/s/seqinfo.ini"),
        ("mot", "train/s/gt"),
        ("labelme", "labelme/a.json"),
        ("image-tables", "tables/b.csv"),
        ("dota-text", "aerial/labelTxt/a.txt"),
        ("dota-text", "aerial/Task1/Task1_plane.txt"),
        ("kitti", "label_2/a.txt"),
        ("visdrone", "drone-results/a.txt"),
    ],
)
@pytest.mark.posix_only("permission bits")
def test_an_unreadable_file_is_never_treated_as_missing(run, inputs, name, file):
    (inputs / file).chmod(0)
    unprivileged = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
    result = run(RUNS[name], wrapper=unprivileged)
    (inputs / file).chmod(0o700)
    assert_rejected(result, file, "Permission denied")


@pytest.mark.no_sanitizer
@pytest.mark.parametrize(("name", "file"), [*ARGUMENTS, ("yolo", "dump/a.txt"), ("voc", "voc/a.xml")])
@pytest.mark.posix_only("LD_PRELOAD")
def test_a_file_that_shrinks_is_rejected_or_was_read_completely(run, inputs, name, file):
    expected, content, env = run(RUNS[name]), (inputs / file).read_bytes(), {"FAULT_FILE": file}
    read_count = len(run.list_injection_points(RUNS[name], "shrink", env))
    assert read_count
    for fault_index in range(read_count):
        result = run(RUNS[name], "shrink", fault_index, env)
        (inputs / file).write_bytes(content)
        if result != expected:
            # A small VOC file is read without asking for its size.
            assert_rejected(result, file, "truncated" if name == "voc" else "shrank")
