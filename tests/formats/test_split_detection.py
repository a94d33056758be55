"""Splits that table values or image lists declare. A merged train split adds an image and an object."""

import pytest

from support.box_files import (
    EXPECTED_SUMMARY,
    NAMES,
    OBJECTS,
    PREDICTIONS,
    SIZES,
    encode_image,
    format_table,
    get_note_counts,
    get_summary,
    write_text,
    write_voc,
    write_yolo,
)

NAMES_YAML = f"\nnames: {NAMES}\n"
MERGED_COUNTS = (EXPECTED_SUMMARY[1] + 1, EXPECTED_SUMMARY[2] + 1)
TRAIN_XML = (
    "<annotation><object><name>cat</name>"
    "<bndbox><xmin>1</xmin><ymin>1</ymin><xmax>9</xmax><ymax>9</ymax></bndbox></object></annotation>"
)


@pytest.fixture
def predictions(write):
    return write("predictions.csv", format_table(PREDICTIONS))


def write_table(write, column, val, train, train_image="t"):
    header, *rows = format_table(OBJECTS).splitlines()
    lines = [f"{header},{column}", f"{train_image}.jpg,cat,1,1,9,9,{train}"]
    return write("gt.csv", "\n".join(lines + [f"{row},{val}" for row in [*rows, "empty.jpg,,,,,"]]) + "\n")


def get_findings(boxeval, *arguments, status):
    report = boxeval.report("lint", *arguments, status=status)
    return {finding["code"]: finding for finding in report["findings"]}


@pytest.mark.parametrize("column", ["dataset", "phase", "mode", "type", "train_test", "folder", "set"])
def test_split_column_is_found_by_its_values(boxeval, write, predictions, column):
    assert (
        get_summary(boxeval.report("eval", write_table(write, column, "Valid", "train"), predictions))
        == EXPECTED_SUMMARY
    )


@pytest.mark.parametrize(
    ("column", "val", "train"),
    [("set", "set06", "set07"), ("vehicle", "bus", "train"), ("unused_phase", "val", "train")],
)
def test_other_values_are_not_splits(boxeval, write, predictions, column, val, train):
    report = boxeval.report("eval", write_table(write, column, val, train), predictions)
    assert get_summary(report)[1:] == MERGED_COUNTS


@pytest.mark.parametrize(("column", "train"), [("split", "day"), ("phase", "train")])
def test_nonstandard_split_names_need_the_option(boxeval, write, predictions, column, train):
    path = write_table(write, column, "night", train)
    assert f"one of: {train}, night" in boxeval.get_error("eval", path, predictions)
    assert get_summary(boxeval.report("eval", path, predictions, "--split", "night")) == EXPECTED_SUMMARY


def test_split_option_selects_a_value_of_the_set_column(boxeval, write, predictions):
    path = write_table(write, "set", "set06", "set07")
    assert get_summary(boxeval.report("eval", path, predictions, "--split", "set06")) == EXPECTED_SUMMARY


def test_one_image_name_in_two_sets_is_rejected(boxeval, write, predictions):
    assert 'column "set"' in boxeval.get_error(
        "eval", write_table(write, "set", "s6", "s7", "a"), predictions
    )


def test_two_split_columns(boxeval, write, predictions):
    path = write_table(write, "phase,mode", "val,train", "train,val")
    assert "both name splits" in boxeval.get_error("eval", path, predictions)
    for columns, val, train in [
        ("mode,split", "train,val", "val,train"),
        ("stage,mode", "test,val", "test,train"),
    ]:
        assert (
            get_summary(boxeval.report("eval", write_table(write, columns, val, train), predictions))
            == EXPECTED_SUMMARY
        )


def test_image_with_rows_in_two_splits(boxeval, write, predictions):
    path = write_table(write, "split", "val", "train", "a")
    assert 'gt.csv:3: "a.jpg" has rows in the splits' in boxeval.get_error("eval", path, predictions)
    assert "images-in-two-splits" in get_findings(boxeval, path, status=1)


def test_autosplit_lists_divide_a_directory(boxeval, write, predictions):
    write_yolo(write, "ds/images", "ds/labels")
    write("ds/labels/t.txt", "0 .5 .5 .1 .1")
    write("ds/autosplit_train.txt", "./images/t.jpg")
    write("ds/autosplit_val.txt", "\n".join(f"./images/{name}.jpg" for name in SIZES))
    assert "`val: autosplit_val.txt`" in boxeval.get_error("eval", "ds", predictions)
    write("ds/data.yaml", "val: autosplit_val.txt" + NAMES_YAML)
    assert get_summary(boxeval.report("eval", "ds", predictions)) == EXPECTED_SUMMARY


def test_directories_with_the_suffix_set(boxeval, write, predictions):
    write_voc(write, "ds/valset", OBJECTS)
    write("ds/trainset/t.xml", TRAIN_XML)
    assert get_summary(boxeval.report("eval", "ds", predictions)) == EXPECTED_SUMMARY


@pytest.mark.parametrize("is_root", [True, False])
@pytest.mark.parametrize("directory", ["ds/annotations", "ds/xml", "ds"])
@pytest.mark.parametrize(
    ("lists", "line"), [("ds/ImageSets/Main", "{0}\n"), ("ds", "./images/{0}.jpg ./annotations/{0}.xml\n")]
)
def test_lists_divide_any_xml_directory(boxeval, write, predictions, directory, is_root, lists, line):
    write_voc(write, directory, OBJECTS)
    write(f"{directory}/t.xml", TRAIN_XML)
    write(f"{lists}/train.txt", line.format("t"))
    write(f"{lists}/valid.txt", "".join(map(line.format, SIZES)))
    assert (
        get_summary(boxeval.report("eval", "ds" if is_root else directory, predictions)) == EXPECTED_SUMMARY
    )


@pytest.mark.parametrize(("directory", "train_stem"), [("ds/val", "b"), ("ds/night", "t")])
def test_lists_of_other_directories_do_not_apply(boxeval, write, predictions, directory, train_stem):
    write("ds/train.txt", f"train/{train_stem}.jpg\n")
    write("ds/val.txt", "val/a.jpg\n")
    assert (
        get_summary(boxeval.report("eval", write_voc(write, directory, OBJECTS), predictions))
        == EXPECTED_SUMMARY
    )


def test_image_sets_apply_to_a_single_xml_file(boxeval, write):
    write("ds/Annotations/t.xml", TRAIN_XML)
    write("ds/ImageSets/Main/train.txt", "t\n")
    write("ds/ImageSets/Main/val.txt", "a\n")
    path = write("t.csv", format_table([("t", 0, 1, 1, 9, 9, 0.9)]))
    assert "val.txt" in boxeval.get_error("eval", "ds", path)
    assert get_summary(boxeval.report("eval", "ds", path, "--split", "train")) == (1, 1, 1)


@pytest.fixture
def voc_with_background(write, tmp_path):
    write_voc(write, "ds/Annotations", OBJECTS)
    (tmp_path / "ds/Annotations/empty.xml").unlink()
    for name, size in SIZES.items():
        write(f"ds/JPEGImages/{name}.jpg", encode_image(size))


def test_voc_image_without_xml_is_background(boxeval, voc_with_background, predictions):
    report = boxeval.report("eval", "ds", predictions)
    assert (get_summary(report), get_note_counts(report)["images-without-annotations"]) == (
        EXPECTED_SUMMARY,
        1,
    )


def test_voc_background_belongs_to_the_split_that_lists_it(boxeval, write, voc_with_background, predictions):
    write("ds/ImageSets/Main/val.txt", "a\nb\nempty\n")
    assert get_summary(boxeval.report("eval", "ds", predictions)) == EXPECTED_SUMMARY
    write("ds/ImageSets/Main/val.txt", "a\nb\n")
    assert "empty" in boxeval.get_error("eval", "ds", predictions)


@pytest.mark.parametrize(("path", "content"), [("JPEGImages/t.jpg", ""), ("Annotations/t.xml", TRAIN_XML)])
def test_voc_images_are_not_background_beside_a_subset_of_annotations(
    boxeval, write, voc_with_background, predictions, path, content
):
    write(f"ds/{path}", content)
    assert "empty" in boxeval.get_error("eval", "ds", predictions)


@pytest.mark.parametrize("parts", [[], ["train"]])
def test_lint_finds_test_images_in_trainval(boxeval, write, parts):
    write_voc(write, "ds/Annotations", OBJECTS)
    for name in ["trainval", *parts]:
        write(f"ds/ImageSets/Main/{name}.txt", "a\nb\n")
    write("ds/ImageSets/Main/test.txt", "b\n")
    assert get_findings(boxeval, "ds", status=1)["images-in-two-splits"]["count"] == 1


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("ds/data.yaml", "train: trian/images\nval: val/images\ntest: test/images" + NAMES_YAML),
        ("ds/train/images/t.jpg", ""),
    ],
)
def test_lint_reports_a_missing_train_split(boxeval, write, path, content):
    write_yolo(write, "ds/val/images", "ds/val/labels")
    write(path, content)
    assert get_findings(boxeval, "ds", "--strict", status=1)["missing-splits"]["examples"] == ["ds: train"]
    boxeval("lint", "ds", "--strict", "--split", "val")


def test_lint_does_not_report_a_copied_val_split_as_missing(boxeval, write):
    write_yolo(write, "ds/images", "ds/labels")
    write("ds/data.yaml", "train: ../train/images\nval: ../valid/images" + NAMES_YAML)
    assert get_findings(boxeval, "ds", status=0)["missing-splits"]["examples"] == ["ds: train"]


@pytest.mark.parametrize("entry", ["night/images", "night.txt"])
def test_entry_without_labels_is_background_unless_labels_are_misplaced(boxeval, write, tmp_path, entry):
    write_yolo(write, "ds/day/images", "ds/day/labels")
    write("ds/night/images/t.jpg", encode_image((9, 9)))
    write("ds/night.txt", "./night/images/t.jpg")
    write("ds/data.yaml", f"val: [day/images, {entry}]" + NAMES_YAML)
    dump = write_text(write, "dump", PREDICTIONS)
    report = boxeval.report("eval", "ds", dump)
    assert (report["inputs"]["images"], get_note_counts(report)["images-without-annotations"]) == (
        EXPECTED_SUMMARY[1] + 1,
        1,
    )
    write("ds/night/lables/t.txt", "0 0.5 0.5 0.2 0.2\n")
    assert f'"{entry}" of the split "val" has 1 image and no label' in boxeval.get_error("eval", "ds", dump)
    (tmp_path / "ds/night/labels").mkdir()
    assert get_summary(boxeval.report("eval", "ds", dump)) == (
        EXPECTED_SUMMARY[0],
        EXPECTED_SUMMARY[1] + 1,
        EXPECTED_SUMMARY[2],
    )


@pytest.mark.parametrize("first", ["/content/day/valid/images", "valid/images"])
def test_two_entries_cannot_resolve_to_one_directory(boxeval, write, predictions, first):
    write_yolo(write, "day/valid/images", "day/valid/labels")
    write("day/data.yaml", f"val: [{first}, /content/night/valid/images]" + NAMES_YAML)
    assert "both resolve to" in boxeval.get_error("eval", "day", predictions)


def test_class_lists_must_agree_on_indices(boxeval, write, predictions):
    labels = write_yolo(write)
    write("set/data.yaml", "val: images/val" + NAMES_YAML)
    write(f"{labels}/classes.txt", "\n".join(reversed(NAMES)))
    assert "another index in set/labels/val/classes.txt" in boxeval.get_error("eval", labels, predictions)
    write(f"{labels}/classes.txt", "\n".join(NAMES))
    assert get_summary(boxeval.report("eval", labels, predictions)) == EXPECTED_SUMMARY
    write("set/data.yaml", "names: [person, car]")
    assert get_summary(boxeval.report("eval", labels, predictions)) == EXPECTED_SUMMARY


def test_root_needs_a_dataset_file(boxeval, write, predictions):
    path = write_voc(write, "ds", OBJECTS)
    assert "remove --root" in boxeval.get_error("eval", path, predictions, "--root", ".")


def test_too_many_candidate_roots(boxeval, write, predictions):
    nested = "d/" * 30
    write_yolo(write, f"ds/{nested}images/val", f"ds/{nested}labels/val")
    path = write("ds/data.yaml", f"path: /content/{nested}\nval: images/val" + NAMES_YAML)
    assert "too many nested directories" in boxeval.get_error("eval", path, predictions)
