"""Resolving the paths of a dataset file. The expected split has mAP 0.75; every decoy has other boxes."""

import dataclasses
import gzip
import io
import random
import re
import tarfile
import zipfile

import pytest

from support.box_files import (
    EXPECTED_SUMMARY,
    NAMES,
    OBJECTS,
    PREDICTIONS,
    SIZES,
    encode_image,
    get_note_counts,
    get_summary,
    write_text,
    write_yolo,
)

NAMES_YAML = f"\nnames: {NAMES}\n"


@pytest.fixture
def evaluate(boxeval, write, tmp_path):
    """evaluate(path, *options, cwd) returns the summary, or with error=True the error message."""
    write_text(write, "dump", PREDICTIONS)

    def run_eval(path, *options, cwd=".", error=False):
        (tmp_path / cwd).mkdir(parents=True, exist_ok=True)
        command = dataclasses.replace(boxeval, working_directory=tmp_path / cwd)
        arguments = "eval", path, tmp_path / "dump", *options
        return command.get_error(*arguments) if error else get_summary(command.report(*arguments))

    return run_eval


def write_split(write, image_directory, with_images=True):
    write_yolo(write, image_directory if with_images else None, image_directory.replace("images", "labels"))


def write_decoy(write, image_directory):
    """The same images with one object each, which no prediction overlaps."""
    for name, size in SIZES.items():
        write(f"{image_directory}/{name}.jpg", encode_image(size))
        write(f"{image_directory.replace('images', 'labels')}/{name}.txt", "0 .02 .02 .02 .02")


DECOY_SUMMARY = (0, len(SIZES), len(SIZES))

# name: dataset file, its content, the split's image directory
LAYOUTS = {
    "ultralytics": ("ds/data.yaml", "val: images/val", "ds/images/val"),
    "path-dot": ("ds/data.yaml", "path: .\nval: images/val", "ds/images/val"),
    "path-parent": ("ds/cfg/a.yaml", "path: ..\nval: images/val", "ds/images/val"),
    "datasets-directory": ("repo/a.yaml", "path: cars\nval: images/val", "repo/datasets/cars/images/val"),
    "datasets-beside": ("repo/a.yaml", "path: cars\nval: images/val", "datasets/cars/images/val"),
    "yolov5": ("v5/data/a.yaml", "path: ../datasets/cars\nval: images/val", "datasets/cars/images/val"),
    "yolov6": ("v6/data/a.yaml", "val: ../custom/images/val", "custom/images/val"),
    "yolov7": ("v7/data/a.yaml", "val: ./cars/images/val", "v7/cars/images/val"),
    "own-directory": ("r/data/cars/a.yaml", "val: data/cars/images/val", "r/data/cars/images/val"),
    "roboflow": ("ds/data.yaml", "train: ../train/images\nval: ../valid/images", "ds/valid/images"),
    "colab-path": ("ds/data.yaml", "path: /content/drive/none\nval: images/val", "ds/images/val"),
    "colab-suffix": ("r/cfg/a.yaml", "path: /content/r/sets/cars\nval: images/val", "r/sets/cars/images/val"),
    "colab-entries": ("ds/data.yaml", "val: /content/test/none/valid/images", "ds/valid/images"),
    "windows-path": ("ds/data.yaml", "path: D:\\work\\none\nval: images\\val", "ds/images/val"),
    "windows-entries": ("ds/data.yaml", "train: C:/a/images/train\nval: C:/a/images/val", "ds/images/val"),
    "home": ("ds/data.yaml", "val: ~/none/images/val", "ds/images/val"),
}


@pytest.mark.parametrize("with_images", [True, False])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts_resolve_from_any_working_directory(evaluate, write, tmp_path, layout, with_images):
    file, content, image_directory = LAYOUTS[layout]
    write_split(write, image_directory, with_images)
    path = tmp_path / write(file, content + NAMES_YAML)
    assert evaluate(file) == EXPECTED_SUMMARY
    assert evaluate(path.name, cwd=path.parent) == EXPECTED_SUMMARY
    assert evaluate(path, cwd="unrelated/directory") == EXPECTED_SUMMARY


def test_a_flat_dataset_is_its_own_split(evaluate, write):
    write_yolo(write, "ds", "ds")
    write("labels/other.txt", "0 .5 .5 .1 .1")
    assert evaluate(write("ds/data.yaml", "val: ." + NAMES_YAML)) == EXPECTED_SUMMARY


def test_a_directory_without_labels_is_not_a_candidate(evaluate, write):
    write_split(write, "ds/images")
    write("images/logo.png", encode_image((9, 9), "PNG"))
    assert evaluate(write("ds/data.yaml", "val: images" + NAMES_YAML)) == EXPECTED_SUMMARY


@pytest.mark.parametrize("is_absolute", [True, False])
def test_a_declared_path_takes_precedence(evaluate, write, tmp_path, is_absolute):
    write_decoy(write, "v1/images/val")
    write_split(write, "v2/images/val")
    path = write(
        "v1/next.yaml", f"path: {tmp_path / 'v2' if is_absolute else 'v2'}\nval: images/val" + NAMES_YAML
    )
    assert evaluate(path) == EXPECTED_SUMMARY
    assert evaluate(path, "--root", "v1") == DECOY_SUMMARY


def test_a_declared_path_takes_precedence_without_the_split(evaluate, write):
    write_decoy(write, "v1/images/val")
    write_split(write, "v2/images/train")
    assert "v2/images/val" in evaluate(
        write("v1/a.yaml", "path: v2\nval: images/val" + NAMES_YAML), error=True
    )


def test_an_unresolved_relative_path_is_noted(boxeval, write):
    write_split(write, "ds/images/val")
    path = write("ds/data.yaml", "path: ../datasets/none\nval: images/val" + NAMES_YAML)
    assert "path-not-found" in get_note_counts(
        boxeval.report("eval", path, write_text(write, "dump", PREDICTIONS))
    )


@pytest.mark.parametrize(
    ("file", "content", "first", "second", "cwd"),
    [
        ("a/cfg/x.yaml", "path: cars\nval: images/val", "a/cars/images/val", "b/cars/images/val", "b"),
        ("a/x.yaml", "val: images/val", "a/images/val", "b/images/val", "b"),
        ("a/x.yaml", "val: ../valid/images", "a/valid/images", "valid/images", "."),
        ("a/cfg/x.yaml", "path: ..\nval: images/val", "a/images/val", "images/val", "."),
        ("a/x.yaml", "path: /content/b\nval: images/val", "a/images/val", "b/images/val", "."),
    ],
)
def test_each_suggested_root_selects_its_candidate(
    evaluate, write, tmp_path, file, content, first, second, cwd
):
    write_split(write, first)
    write_decoy(write, second)
    path = tmp_path / write(file, content + NAMES_YAML)
    roots = re.findall(r"--root (\S+) for", evaluate(path, cwd=cwd, error=True))
    assert [evaluate(path, "--root", root, cwd=cwd) for root in roots] == [EXPECTED_SUMMARY, DECOY_SUMMARY]


def test_a_symbolic_link_is_not_a_second_candidate(evaluate, write, tmp_path):
    write_split(write, "ds/valid/images")
    (tmp_path / "valid").symlink_to("ds/valid")
    assert evaluate(write("ds/data.yaml", "val: ../valid/images" + NAMES_YAML)) == EXPECTED_SUMMARY


def test_a_missing_split_is_not_taken_from_the_working_directory(evaluate, write):
    write_split(write, "a/images/train")
    write_decoy(write, "b/images/train")
    write_decoy(write, "b/images/val")
    write("a/data.yaml", "train: images/train\nval: images/val" + NAMES_YAML)
    assert "only from another directory" in evaluate("../a/data.yaml", cwd="b", error=True)


def test_root_must_be_a_directory(evaluate, write):
    assert "--root none" in evaluate(write_yolo(write), "--root", "none", error=True)


@pytest.mark.parametrize("train", ["images", "images/train"])
@pytest.mark.parametrize(
    "val",
    ["holdout/images", "/content/holdout/images", "../images", "C:\\x\\val\\images", "{}/ds/holdout/images"],
)
def test_a_missing_split_never_resolves_to_the_training_images(evaluate, write, tmp_path, train, val):
    write_split(write, f"ds/{train}")
    val = val.format(tmp_path)
    message = evaluate(write("ds/data.yaml", f"train: {train}\nval: {val}" + NAMES_YAML), error=True)
    assert 'cannot find "' + val.replace("\\", "/") in message


def test_a_missing_split_never_resolves_to_undeclared_splits(evaluate, write):
    write_split(write, "ds/images/val")
    write_decoy(write, "ds/images/train")
    assert "several splits" in evaluate(
        write("ds/data.yaml", "val: /content/x/images" + NAMES_YAML), error=True
    )


def test_a_listed_image_never_resolves_to_the_training_images(evaluate, write):
    write_split(write, "ds/images")
    write("ds/val.txt", "/content/holdout/images/a.jpg\n")
    assert '"train"' in evaluate(
        write("ds/data.yaml", "train: images\nval: val.txt" + NAMES_YAML), error=True
    )


@pytest.mark.parametrize("is_empty", [True, False])
def test_every_entry_needs_images_or_labels(evaluate, write, tmp_path, is_empty):
    write_split(write, "ds/images/day")
    if is_empty:
        (tmp_path / "ds/images/night").mkdir()
    message = evaluate(write("ds/data.yaml", "val: [images/day, images/night]" + NAMES_YAML), error=True)
    assert f"Tried {tmp_path}/ds/images/night" in message


@pytest.mark.parametrize("seed", range(25))
def test_removing_the_split_never_yields_a_score(evaluate, write, seed):
    rng = random.Random(seed)
    form = rng.choice(["images/{}", "{}/images", "sets/{}/images"])
    prefix = rng.choice(["", "./", "../", "/content/none/", "C:/none/", "ds/"])
    path = rng.choice(["", "path: .\n", "path: /content/none\n", "path: none\n"])
    name = rng.choice(["val", "holdout"])
    train = rng.choice([form.format("train"), "images"] if "{}/" in form else [form.format("train")])
    write_decoy(write, f"ds/{train}")
    file = write(
        "ds/data.yaml", f"{path}train: {prefix}{train}\nval: {prefix}{form.format(name)}" + NAMES_YAML
    )
    assert "cannot find" in evaluate(file, error=True)
    write_split(write, "ds/" + form.format(name))
    assert evaluate(file) == EXPECTED_SUMMARY


@pytest.mark.parametrize(
    ("directory", "list_path", "line"),
    [
        ("darknet/data", "data/valid.txt", "data/obj/{}.jpg"),
        ("darknet/data/cars", "data/cars/valid.txt", "data/cars/obj/{}.jpg"),
        ("export", "data/valid.txt", "data/obj/{}.jpg"),
        ("darknet/data", "/content/darknet/data/valid.txt", "/content/darknet/data/obj/{}.jpg"),
    ],
)
def test_darknet_layouts(evaluate, write, directory, list_path, line):
    write_yolo(write, f"{directory}/obj", f"{directory}/obj")
    write(f"{directory}/valid.txt", "\n".join(line.format(name) for name in SIZES))
    write(f"{directory}/obj.names", "\n".join(NAMES))
    names_path = list_path.replace("valid.txt", "obj.names")
    file = write(f"{directory}/obj.data", f"classes = 2\nvalid = {list_path}\nnames = {names_path}\n")
    assert evaluate(file, "--classes", ",".join(NAMES)) == EXPECTED_SUMMARY


def test_a_list_skips_comments_and_notes_other_lines(boxeval, write):
    write_split(write, "ds/images")
    lines = ["# site A", "#images/old.jpg", "images/Thumbs.db", *(f"./images/{name}.jpg" for name in SIZES)]
    write("ds/val.txt", "\n".join(lines))
    path = write("ds/data.yaml", "val: val.txt" + NAMES_YAML)
    report = boxeval.report("eval", path, write_text(write, "dump", PREDICTIONS))
    assert (get_summary(report), get_note_counts(report)["skipped-list-lines"]) == (EXPECTED_SUMMARY, 1)


def test_a_list_never_mixes_two_datasets(boxeval, write):
    write_split(write, "ds/images/val")
    write("images/val/other.jpg", encode_image((9, 9)))
    write("labels/val/other.txt", "0 .5 .5 .1 .1")
    write("ds/val.txt", "\n".join(f"images/val/{name}.jpg" for name in [*SIZES, "other"]))
    path = write("ds/data.yaml", "val: val.txt" + NAMES_YAML)
    report = boxeval.report("eval", path, write_text(write, "dump", PREDICTIONS))
    assert (report["inputs"]["objects"], get_note_counts(report)["missing-images"]) == (len(OBJECTS), 1)


def test_root_applies_to_the_lines_of_a_list_beside_the_dataset_file(evaluate, write):
    write_split(write, "elsewhere/images/val")
    write("cfg/val.txt", "\n".join(f"images/val/{name}.jpg" for name in SIZES))
    path = write("cfg/data.yaml", "val: val.txt" + NAMES_YAML)
    assert "--root" in evaluate(path, error=True)
    write_decoy(write, "cfg/images/val")
    assert evaluate(path, "--root", "elsewhere") == EXPECTED_SUMMARY


def test_root_is_not_replaced_by_the_dataset_files_directory(evaluate, write):
    write_decoy(write, "cfg/images/val")
    path = write("cfg/data.yaml", "val: images/val" + NAMES_YAML)
    assert "Tried dump/images/val" in evaluate(path, "--root", "dump", error=True)


def test_a_split_may_list_image_files(evaluate, write):
    write_split(write, "ds/images")
    write("ds/labels/unlisted.txt", "0 .5 .5 .1 .1")
    assert (
        evaluate(write("ds/data.yaml", f"val: {[f'images/{name}.jpg' for name in SIZES]}" + NAMES_YAML))
        == EXPECTED_SUMMARY
    )


@pytest.mark.parametrize(
    "content",
    [
        "base: &base {path: v2, val: images/val}\n<<: *base",
        "base: &base {path: v2, val: none}\nval: images/val\n<<: *base",
        "a: &a {path: v2}\nb: &b {path: ., val: images/val}\n<<: [*a, *b]",
        "a: &a {path: v2, <<: *a}\nb: &b {<<: *a, val: images/val}\n<<: *b",
    ],
)
def test_merge_keys(evaluate, write, content):
    write_decoy(write, "images/val")
    write_split(write, "v2/images/val")
    assert evaluate(write("data.yaml", content + NAMES_YAML)) == EXPECTED_SUMMARY


@pytest.mark.parametrize("is_listed", [True, False])
@pytest.mark.parametrize(("missing_count", "status"), [(3, 0), (4, 2)])
def test_most_images_missing_is_an_error(boxeval, write, is_listed, missing_count, status):
    write_split(write, "ds/images/val")
    missing = [f"missing{i}" for i in range(missing_count)]
    if is_listed:
        write("ds/val.txt", "\n".join(f"images/val/{name}.jpg" for name in [*SIZES, *missing]))
    else:
        for name in missing:
            write(f"ds/labels/val/{name}.txt", "0 .5 .5 .1 .1")
    path = write("ds/data.yaml", f"val: {'val.txt' if is_listed else 'images/val'}" + NAMES_YAML)
    output = boxeval("check", path, write_text(write, "dump", PREDICTIONS), "--min", "mAP=0.7", status=status)
    assert ("4 of the 7 images" in output.stderr) == bool(status)


@pytest.mark.parametrize("background_count", [1, 2])
def test_a_list_without_any_images_needs_half_of_its_label_files(boxeval, write, background_count):
    write_split(write, "ds/images/val", with_images=False)
    names = [*SIZES, *(f"background{i}" for i in range(background_count))]
    write("ds/val.txt", "\n".join(f"images/val/{name}.jpg" for name in names))
    path = write("ds/data.yaml", "val: val.txt" + NAMES_YAML)
    dump = write_text(write, "dump", PREDICTIONS)
    if background_count == 2:
        assert "3 of the 5 images" in boxeval.get_error("eval", path, dump)
        write("ds/labels/val/background0.txt", "")
    report = boxeval.report("eval", path, dump)
    assert get_summary(report) == (EXPECTED_SUMMARY[0], len(names), len(OBJECTS))
    assert "missing-images" not in get_note_counts(report)


@pytest.mark.parametrize("path", ["ds/data.yaml", "ds/list.yaml", "ds/labels/val"])
def test_a_gzipped_label_file_pairs_with_its_image(evaluate, write, tmp_path, path):
    write_split(write, "ds/images/val")
    write("ds/data.yaml", "val: images/val" + NAMES_YAML)
    write("ds/list.yaml", "val: val.txt" + NAMES_YAML)
    write("ds/val.txt", "\n".join(f"images/val/{name}.jpg" for name in SIZES))
    label = tmp_path / "ds/labels/val/a.txt"
    write("ds/labels/val/a.txt.gz", gzip.compress(label.read_bytes()))
    if path != "ds/list.yaml":
        assert "same stem" in evaluate(path, error=True)
    label.unlink()
    assert evaluate(path) == EXPECTED_SUMMARY


@pytest.mark.parametrize("name", ["ds/data.yaml", "ds/val.txt"])
def test_no_output_overwrites_a_file_that_was_read(evaluate, write, tmp_path, name):
    write_split(write, "ds/images")
    write("ds/val.txt", "\n".join(f"images/{image}.jpg" for image in SIZES))
    write("ds/data.yaml", "val: val.txt" + NAMES_YAML)
    content = (tmp_path / name).read_bytes()
    assert name in evaluate("ds", "--json", name, error=True)
    assert (tmp_path / name).read_bytes() == content


def make_archive(compression):
    data = io.BytesIO()
    if compression == "zip":
        with zipfile.ZipFile(data, "w") as archive:
            archive.writestr("data.yaml", "val: images/val\nnc: 1\n")
    else:
        with tarfile.open(fileobj=data, mode=f"w:{compression}") as archive:
            archive.addfile(tarfile.TarInfo("data.yaml"))
    return data.getvalue()


@pytest.mark.parametrize("has_extension", [True, False])
@pytest.mark.parametrize("compression", ["zip", "", "gz", "bz2", "xz"])
def test_an_archive_is_named(evaluate, write, compression, has_extension):
    extension = {"zip": ".zip", "": ".tar"}.get(compression, f".tar.{compression}")
    path = write("download/dataset" + extension * has_extension, make_archive(compression))
    assert "archive; extract it" in evaluate(path, error=True)
    if has_extension:
        assert "archive; extract it" in evaluate("download", error=True)
