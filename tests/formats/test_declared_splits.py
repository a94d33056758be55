"""The splits of VOC, CVAT and CSV data are never merged."""

import pytest

from support.box_files import get_summary

BOX = "<bndbox><xmin>10</xmin><ymin>10</ymin><xmax>50</xmax><ymax>50</ymax></bndbox>"


def list_images(splits):
    """The split at index i has i + 1 images, so the image count identifies it."""
    return [(f"{i}-{k}", split) for i, split in enumerate(splits) for k in range(i + 1)]


def write_voc(write, splits):
    for stem, _ in list_images(splits):
        write(
            f"VOC/Annotations/{stem}.xml", f"<annotation><object><name>cat</name>{BOX}</object></annotation>"
        )
    for split in splits:
        stems = [stem for stem, name in list_images(splits) if name == split]
        write(f"VOC/ImageSets/Main/{split}.txt", "".join(f"{stem}\n" for stem in stems))
        write(f"VOC/ImageSets/Main/cat_{split}.txt", "".join(f"{stem}  1\n" for stem in stems))
    return "VOC/Annotations"


def write_cvat(write, splits):
    images = "".join(
        f'<image name="{stem}.jpg" subset="{split}"><box label="cat" xtl="10" ytl="10" xbr="50" ybr="50">'
        '<attribute name="score">0.9</attribute></box></image>'
        for stem, split in list_images(splits)
    )
    return write("all.xml", f"<annotations>{images}</annotations>")


def write_csv(write, splits):
    rows = "".join(f"{stem}.jpg,cat,10,10,50,50,0.9,{split}\n" for stem, split in list_images(splits))
    return write("all.csv", "image,class,xmin,ymin,xmax,ymax,score,split\n" + rows)


def write_predictions(write, *indices):
    rows = "".join(f"{i}-{k}.jpg,cat,10,10,50,50,0.9\n" for i in indices for k in range(i + 1))
    return write("p.csv", "image,class,xmin,ymin,xmax,ymax,score\n" + rows)


each_format = pytest.mark.parametrize("write_dataset", [write_voc, write_cvat, write_csv])


@each_format
@pytest.mark.parametrize(
    ("splits", "options", "index"),
    [
        (["train", "val", "test"], [], 1),
        (["Train", "Test", "Validation"], [], 2),
        (["Train", "Test", "Validation"], ["--split", "test"], 1),
        (["val", "valid"], ["--split", "valid"], 1),
        (["night"], [], 0),
    ],
)
def test_one_split_is_read(boxeval, write, write_dataset, splits, options, index):
    report = boxeval.report("eval", write_dataset(write, splits), write_predictions(write, index), *options)
    assert get_summary(report) == (1, index + 1, index + 1)


@each_format
@pytest.mark.parametrize(
    ("splits", "options"),
    [(["test", "train"], []), (["val", "valid"], []), (["train", "val"], ["--split", "test"])],
)
def test_error_lists_the_splits(boxeval, write, write_dataset, splits, options):
    message = boxeval.get_error("eval", write_dataset(write, splits), write_predictions(write, 0), *options)
    assert message.rstrip().endswith("--split with one of: " + ", ".join(splits))


@each_format
def test_predictions_on_another_split_are_not_background(boxeval, write, write_dataset):
    assert "0-0" in boxeval.get_error(
        "eval", write_dataset(write, ["train", "val"]), write_predictions(write, 0, 1)
    )


@each_format
@pytest.mark.parametrize("write_run", [write_cvat, write_csv])
def test_predictions_take_the_ground_truth_split(boxeval, write, write_dataset, write_run):
    splits = ["train", "val", "test"]
    paths = write_dataset(write, splits), write_run(write, splits)
    assert get_summary(boxeval.report("eval", *paths)) == (1, 2, 2)
    assert get_summary(boxeval.report("eval", *paths, "--split", "test")) == (1, 3, 3)


def test_slicing_by_split_reads_all(boxeval, write):
    path = write_csv(write, ["train", "val"])
    assert get_summary(boxeval.report("eval", path, path, "--slice", "split")) == (1, 3, 3)


@pytest.mark.parametrize("write_dataset", [write_cvat, write_csv])
def test_case_variants_are_one_split(boxeval, write, write_dataset):
    path = write_dataset(write, ["val", "train", "Val"])
    assert get_summary(boxeval.report("eval", path, path, "--split", "val")) == (1, 4, 4)


def test_row_without_split(boxeval, write):
    path = write_csv(write, ["", "val"])
    assert 'all.csv:2: column "split"' in boxeval.get_error("eval", path, path)


def test_empty_validation_list_does_not_select_train(boxeval, write):
    write("VOC/ImageSets/Main/val.txt", "")
    write("VOC/Annotations/unlisted.xml", "<annotation/>")
    assert "val.txt" in boxeval.get_error("eval", write_voc(write, ["train"]), write_predictions(write, 0))


def test_voc_list_entries(boxeval, write):
    paths = write_voc(write, ["train", "val"]), write_predictions(write, 1)
    write("VOC/ImageSets/Main/val.txt", "1-0.jpg\nJPEGImages/1-1.jpg\n\n1-0\n")
    assert get_summary(boxeval.report("eval", *paths)) == (1, 2, 2)
    write("VOC/ImageSets/Main/val.txt", "1-0\nmissing\n")
    assert 'val.txt:2: "missing"' in boxeval.get_error("eval", *paths)


def test_voc_below_the_given_directory(boxeval, write):
    write_voc(lambda name, text: write(f"devkit/{name}", text), ["train", "val"])
    assert get_summary(boxeval.report("eval", "devkit", write_predictions(write, 1))) == (1, 2, 2)
    write_voc(lambda name, text: write(f"devkit/2012{name}", text), ["train", "val"])
    assert "one dataset" in boxeval.get_error("eval", "devkit", "p.csv")


@pytest.mark.parametrize("offset", [2**16 - 4, 2**16 - 1, 2**16, 2**17 + 1])
def test_cvat_subset_is_found_at_any_offset_and_in_any_case(boxeval, write, offset):
    box = '<box label="cat" xtl="10" ytl="10" xbr="50" ybr="50"/></image>'
    start = f'<annotations><image name="1-0.jpg">{box}<image name="0-0.jpg"'.ljust(offset)
    path = write("all.xml", f'{start}\tSubSet="val">{box}</annotations>')
    assert boxeval.report("eval", path, write_predictions(write, 0))["classes"][0]["objects"] == 1
