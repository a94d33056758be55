"""An image or a directory that a YOLO split reaches by several paths counts once."""

import pytest

from support.box_files import (
    EXPECTED_SUMMARY,
    NAMES,
    PREDICTIONS,
    SIZES,
    get_note_counts,
    get_summary,
    write_text,
    write_yolo,
)


@pytest.fixture
def evaluate_split(boxeval, write):
    write_yolo(write)
    write_text(write, "dump", PREDICTIONS)

    def run_eval(entries, *options):
        write("set/data.yaml", f"val: {entries}\nnames: {NAMES}\n")
        return boxeval.report("eval", "set/data.yaml", "dump", *options)

    return run_eval


@pytest.mark.parametrize("alias", ["{root}/set/images/val", "images/../images/val", "images/link"])
@pytest.mark.parametrize("is_alias_first", [False, True])
@pytest.mark.parametrize("is_list", [False, True])
def test_directory_aliases_count_once(evaluate_split, write, tmp_path, alias, is_alias_first, is_list):
    (tmp_path / "set/images/link").symlink_to("val")
    directories = ["images/val", alias.format(root=tmp_path)][:: -1 if is_alias_first else 1]
    write("set/list.txt", "".join(f"{path}/{image}.jpg\n" for path in directories for image in SIZES))
    report = evaluate_split("list.txt" if is_list else directories)
    assert get_summary(report) == EXPECTED_SUMMARY
    assert get_note_counts(report)["repeated-images"] == len(SIZES)


def test_links_to_one_image_file_are_distinct_images(evaluate_split, tmp_path):
    (tmp_path / "set/images/val/link.jpg").symlink_to("empty.jpg")
    assert evaluate_split("images/val")["inputs"]["images"] == len(SIZES) + 1


def test_linked_image_directories_with_distinct_labels_are_distinct(boxeval, write, tmp_path):
    write_yolo(write)
    write_yolo(write, None, "set/labels/link")
    (tmp_path / "set/images/link").symlink_to("val")
    write("set/data.yaml", f"val: [images/val, images/link]\nnames: {NAMES}\n")
    write("dump/val/a.txt", "0 .5 .5 .2 .2 .9\n")
    assert boxeval.report("eval", "set/data.yaml", "dump")["inputs"]["images"] == 2 * len(SIZES)


@pytest.mark.parametrize("absolute_index", [0, 1, 2])
def test_directory_slices_of_absolute_and_relative_paths(evaluate_split, write, tmp_path, absolute_index):
    write_yolo(write, "set/images/night", "set/labels/night")
    lines = ["images/val/a.jpg", "images/val/b.jpg", "images/night/empty.jpg"]
    lines[absolute_index] = f"{tmp_path}/set/{lines[absolute_index]}"
    write("set/list.txt", "\n".join(lines))
    slices = evaluate_split("list.txt", "--slice", "folder")["slices"]
    assert [(entry["name"], entry["images"]) for entry in slices] == [("night", 1), ("val", 2)]
