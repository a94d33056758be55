"""lint on datasets with several splits."""

import re

import pytest

LABEL = "0 0.5 0.5 0.2 0.2\n"
OTHER_LABEL = "0 0.3 0.3 0.2 0.2\n"


@pytest.fixture
def dataset(write):
    write("labels/train/1.txt", OTHER_LABEL)
    write("labels/val/1.txt", LABEL)
    return write("data.yaml", "train: images/train\nval: images/val\ntest: images/test\nnames: [cat]\n")


def get_findings(boxeval, *arguments, status):
    return {
        finding["code"]: finding for finding in boxeval.report("lint", *arguments, status=status)["findings"]
    }


def test_every_split_with_data_is_counted(boxeval, dataset, write):
    write("labels/train/2.txt", "")
    report = boxeval.report("lint", dataset)
    assert [(split["name"], split["inputs"]["images"]) for split in report["splits"]] == [
        ("val", 1),
        ("train", 2),
    ]
    assert report["inputs"]["images"] == 1


def test_an_error_in_the_train_split_is_found(boxeval, dataset, write):
    write("labels/train/2.txt", "7 0.5 0.5 0.2 0.2\n")
    (error,) = [
        finding
        for finding in get_findings(boxeval, dataset, status=1).values()
        if finding["severity"] == "error"
    ]
    assert error["examples"][0].startswith("split train: ")
    boxeval("lint", dataset, "--split", "val")


def test_predictions_belong_to_the_default_split(boxeval, dataset, write):
    write("run/1.txt", "0 0.51 0.5 0.2 0.2 0.9\n")
    splits = boxeval.report("lint", dataset, "run")["splits"]
    assert [split["inputs"]["predictions"] for split in splits] == [1, None]


def test_no_default_split_is_needed(boxeval, dataset, write):
    write("labels/test/1.txt", LABEL)
    write("data.yaml", "train: images/train\ntest: images/test\nnames: [cat]\n")
    assert {split["name"] for split in boxeval.report("lint", dataset)["splits"]} == {"train", "test"}


def test_an_unknown_split_is_a_usage_error(boxeval, dataset):
    assert "tset" in boxeval.get_error("lint", dataset, "--split", "tset")


def test_the_same_name_and_objects_are_one_image(boxeval, dataset, write):
    write("labels/train/1.txt", LABEL)
    assert get_findings(boxeval, dataset, status=1)["images-in-two-splits"]["count"] == 1


def test_the_same_bytes_are_one_image(boxeval, dataset, write):
    write("images/val/1.jpg", b"first")
    write("images/train/1.jpg", b"other")
    assert "images-in-two-splits" not in get_findings(boxeval, dataset, status=0)
    write("images/train/renamed.jpg", b"first")
    (example,) = get_findings(boxeval, dataset, status=1)["images-in-two-splits"]["examples"]
    assert '"renamed.jpg" in train is "1.jpg" in val' in example


def test_an_image_that_matches_in_both_ways_counts_once(boxeval, dataset, write):
    write("labels/train/1.txt", LABEL)
    write("images/val/1.jpg", b"first")
    write("images/train/1.jpg", b"first")
    assert get_findings(boxeval, dataset, status=1)["images-in-two-splits"]["count"] == 1


def test_a_label_file_that_mixes_boxes_and_polygons(boxeval, dataset, write):
    write("labels/train/2.txt", LABEL + "0 0.1 0.1 0.2 0.1 0.2 0.2\n")
    assert get_findings(boxeval, dataset, status=0)["mixed-label-shapes"]["count"] == 1


def test_allow_rejects_an_unknown_code(boxeval, dataset):
    assert "--allow unused-class:" in boxeval.get_error("lint", dataset, "--allow", "unused-class")


def test_allow_takes_every_code_of_the_manual(boxeval, dataset, project_root):
    tables = (project_root / "docs/lint.md").read_text().partition("## Errors")[2]
    codes = set(re.findall(r"`([\w-]+)`", " ".join(re.findall(r"^\| (`.*?) \|", tables, re.MULTILINE))))
    assert {"bad-box", "images-in-two-splits", "unnamed-class"} <= codes
    boxeval("lint", dataset, *(f"--allow={code}" for code in codes))
