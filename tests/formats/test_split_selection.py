"""Choosing one split of a YOLO dataset. A merged training split would add an image and an object."""

import dataclasses

import pytest

from support.box_files import (
    EXPECTED_SUMMARY,
    NAMES,
    OBJECTS,
    PREDICTIONS,
    SIZES,
    encode_image,
    format_table,
    get_summary,
    make_results,
    write_text,
    write_yolo,
)

NAMES_YAML = f"\nnames: {NAMES}\n"


@pytest.fixture
def dump(write, tmp_path):
    return tmp_path / write_text(write, "dump", PREDICTIONS)


def write_splits(write, form, val="val", train="train"):
    """`form` has the fields `kind` (images or labels) and `split`."""
    write_yolo(write, form.format(kind="images", split=val), form.format(kind="labels", split=val))
    write(form.format(kind="images", split=train) + "/t.jpg", encode_image((50, 50)))
    write(form.format(kind="labels", split=train) + "/t.txt", "0 .5 .5 .1 .1")


@pytest.mark.parametrize("path", ["data", "data/raw", "data/raw/ds"])
@pytest.mark.parametrize("form", ["data/raw/ds/{kind}/{split}", "data/raw/ds/{split}/{kind}"])
@pytest.mark.parametrize(
    ("val", "train"), [("valid", "train"), ("val2017", "train2017"), ("X-Val", "X-Train")]
)
def test_a_parent_directory_gives_one_split(boxeval, write, dump, path, form, val, train):
    write_splits(write, form, val, train)
    assert get_summary(boxeval.report("eval", path, dump)) == EXPECTED_SUMMARY


@pytest.mark.parametrize(
    ("cwd", "path"),
    [
        ("top", "."),
        ("top/ds", "."),
        ("top/ds/labels", "."),
        ("top/ds/images", "."),
        ("top/ds/labels/day", ".."),
    ],
)
def test_the_dataset_file_names_the_splits_of_any_directory(boxeval, write, tmp_path, dump, cwd, path):
    write_splits(write, "top/ds/{kind}/{split}", "night", "day")
    write("top/ds/data.yaml", "train: images/day\nval: images/night" + NAMES_YAML)
    command = dataclasses.replace(boxeval, working_directory=tmp_path / cwd)
    assert get_summary(command.report("eval", path, dump)) == EXPECTED_SUMMARY


def test_class_names_are_found_from_the_labels_directory_as_dot(boxeval, write, tmp_path, dump):
    write_splits(write, "ds/{split}/{kind}", "valid")
    write("ds/data.yaml", "val: valid/images" + NAMES_YAML)
    report = dataclasses.replace(boxeval, working_directory=tmp_path / "ds/valid/labels").report(
        "eval", ".", dump
    )
    assert [row["name"] for row in report["classes"]] == NAMES


@pytest.mark.parametrize("path", ["ds", "ds/labels", "ds/images"])
def test_lists_divide_a_flat_directory(boxeval, write, dump, path):
    write_splits(write, "ds/{kind}")
    write("ds/train.txt", "images/t.jpg")
    write("ds/val.txt", "\n".join(f"images/{name}.jpg" for name in SIZES))
    assert "`val: val.txt`" in boxeval.get_error("eval", path, dump)
    write("ds/data.yaml", "train: train.txt\nval: val.txt" + NAMES_YAML)
    assert get_summary(boxeval.report("eval", path, dump)) == EXPECTED_SUMMARY


def test_splits_of_different_directories_are_rejected(boxeval, write, dump):
    write_yolo(write, None, "data/a/labels/val")
    write("data/b/labels/train/t.txt", "0 .5 .5 .1 .1")
    assert "several splits" in boxeval.get_error("eval", "data", dump)


@pytest.mark.parametrize("form", ["ds/{kind}/{split}", "ds/{split}/{kind}", "ds/{split}"])
def test_train_is_not_the_default_beside_another_split(boxeval, write, dump, form):
    write_splits(write, form, "holdout")
    assert "--split with one of: holdout, train" in boxeval.get_error("eval", "ds", dump)
    assert get_summary(boxeval.report("eval", "ds", dump, "--split", "holdout")) == EXPECTED_SUMMARY


@pytest.mark.parametrize("line", ["val:", "vall: images/val"])
def test_an_empty_or_mistyped_val_key_does_not_select_train(boxeval, write, dump, line):
    write_splits(write, "ds/{kind}/{split}")
    path = write("ds/data.yaml", f"train: images/train\n{line}" + NAMES_YAML)
    assert 'no split "val"' in boxeval.get_error("eval", path, dump)


def test_a_class_directory_named_train_is_not_a_split(boxeval, write, dump):
    write_splits(write, "ds/{kind}/val/{split}", "bus")
    assert get_summary(boxeval.report("eval", "ds/labels/val", dump))[1:] == (
        EXPECTED_SUMMARY[1] + 1,
        EXPECTED_SUMMARY[2] + 1,
    )


@pytest.mark.parametrize("form", ["ds/{kind}/{split}", "ds/{split}/{kind}"])
def test_an_unrelated_text_file_does_not_hide_the_splits(boxeval, write, dump, form):
    write_splits(write, form)
    write("ds/log.txt", "found 10 missed 2")
    assert get_summary(boxeval.report("eval", "ds", dump)) == EXPECTED_SUMMARY


def test_labels_beside_split_directories_are_rejected(boxeval, write, dump):
    write_splits(write, "ds/{kind}/{split}")
    write("ds/labels/extra.txt", "0 .5 .5 .1 .1")
    assert "extra.txt" in boxeval.get_error("eval", "ds/labels", dump)


def test_split_takes_any_key(boxeval, write, dump):
    write_splits(write, "ds/{kind}/{split}", "night", "day")
    content = "val: images/day\nnight set: images/night\nimage_dir: images\nlicense: MIT\ntest: none"
    path = write("ds/data.yaml", content + NAMES_YAML)
    assert get_summary(boxeval.report("eval", path, dump, "--split", "night set")) == EXPECTED_SUMMARY
    assert boxeval.get_error("eval", path, dump, "--split", "tset").endswith("one of: val, night set\n")


def test_lint_checks_every_split_that_has_data(boxeval, write):
    write_splits(write, "ds/{kind}/{split}", train="night")
    write("ds/images/test/unlabeled.jpg", encode_image((9, 9)))
    path = write(
        "ds/data.yaml", "train: none\nval: images/val\ntest: images/test\nnight: images/night" + NAMES_YAML
    )
    boxeval("lint", path)
    write("ds/labels/night/t.txt", "7 .5 .5 .1 .1")
    assert "class 7" in boxeval("lint", path, status=1).stdout
    assert "tset" in boxeval.get_error("lint", path, "--split", "tset")


@pytest.mark.parametrize(
    ("path", "is_accepted"),
    [("boxes.csv", False), ("test/boxes.csv", False), ("valid/boxes.csv", True), ("boxes_val2017.csv", True)],
)
def test_split_on_data_without_splits_must_be_its_name(boxeval, write, path, is_accepted):
    arguments = (
        write(path, format_table(OBJECTS)),
        write("found.csv", format_table(PREDICTIONS)),
        "--split",
        "val",
    )
    assert (
        'no split "val"' in boxeval("eval", *arguments, status=0 if is_accepted else 2).stderr
    ) != is_accepted


def test_a_splits_own_directory_accepts_only_its_name(boxeval, write, dump):
    write_splits(write, "ds/{kind}/{split}")
    assert get_summary(boxeval.report("eval", "ds/labels/val", dump, "--split", "val")) == EXPECTED_SUMMARY
    assert 'no split "train"' in boxeval.get_error("eval", "ds/labels/val", dump, "--split", "train")


@pytest.mark.parametrize(
    ("name", "content"), [("last_predictions.json", "[]"), ("a.txt", "0 .5 .5 .1 .1 .9")]
)
def test_a_run_directory_with_two_outputs_is_rejected(boxeval, write, name, content):
    write("run/best_predictions.json", make_results())
    write(f"run/{name}", content)
    assert f"best_predictions.json and {name}" in boxeval.get_error("eval", write_yolo(write), "run")
