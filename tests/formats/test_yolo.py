"""Finding a YOLO dataset's images, labels and splits."""

import pytest

from support.box_files import (
    EXPECTED_SUMMARY,
    NAMES,
    PREDICTIONS,
    SIZES,
    encode_image,
    get_note_counts,
    get_summary,
    make_results,
    write_text,
    write_yolo,
)

NAMES_YAML = f"\nnames: {NAMES}\n"


@pytest.fixture
def run_directory(write):
    write("run/args.yaml", "val: true")
    write("run/best_predictions.json", make_results())
    return "run"


@pytest.mark.parametrize(
    "config",
    [
        "val: images/val" + NAMES_YAML,
        "path: /no/such/machine/set\ntrain: images/train\nval: images/val\nnames: {1: yield sign, 0: cat}",
        "path: ../datasets/set\nvalidation: [images/val]\nnc: 2\ndownload: exit 1",
        "path: C:\\Users\\me\\set\nval: images\\val" + NAMES_YAML,
        "val: /no/such/machine/set/images/val/" + NAMES_YAML,
        "\ufeffVal: ./images/val\r\nnc: 2\r\n",
        "val: list.txt" + NAMES_YAML,
        "train: list.txt" + NAMES_YAML,
    ],
)
def test_forms_of_data_yaml(boxeval, write, run_directory, config):
    write_yolo(write)
    write("set/list.txt", "./images/val/a.jpg\r\n\n/no/such/machine/images/val/b.jpg\nimages\\val\\empty.jpg")
    assert (
        get_summary(boxeval.report("eval", write("set/data.yaml", config), run_directory)) == EXPECTED_SUMMARY
    )


@pytest.mark.parametrize("ground_truth", ["set", "set/labels", "set/labels/val", "set/images/val/"])
def test_directories_never_mix_splits(boxeval, write, run_directory, ground_truth):
    write_yolo(write)
    write("set/labels/train/other.txt", "0 .5 .5 .1 .1")
    assert get_summary(boxeval.report("eval", ground_truth, run_directory)) == EXPECTED_SUMMARY


@pytest.mark.parametrize("ground_truth", ["set/data.yaml", "set", "set/valid", "set/valid/labels"])
def test_roboflow_export(boxeval, write, run_directory, ground_truth):
    write_yolo(write, "set/valid/images", "set/valid/labels")
    write("set/README.roboflow.txt", "Exported on a Monday")
    write("set/data.yaml", "train: ../train/images\nval: ../valid/images" + NAMES_YAML)
    report = boxeval.report("eval", ground_truth, run_directory)
    assert get_summary(report) == EXPECTED_SUMMARY
    assert [row["name"] for row in report["classes"]] == NAMES


@pytest.mark.parametrize("config", [True, False])
def test_the_matching_split_is_suggested(boxeval, write, run_directory, config):
    write_yolo(write, "set/images/test", "set/labels/test")
    write("set/images/val/other.jpg", encode_image((9, 9)))
    write("set/labels/val/other.txt", "0 .5 .5 .1 .1")
    if config:
        write("set/data.yaml", "val: images/val\ntest: images/test" + NAMES_YAML)
    assert "--split test" in boxeval.get_error("eval", "set", run_directory)
    assert get_summary(boxeval.report("eval", "set", run_directory, "--split", "test")) == EXPECTED_SUMMARY
    assert "val, test" in boxeval.get_error("eval", "set", run_directory, "--split", "train")


def test_a_missing_split_never_takes_another_splits_directory(boxeval, write, run_directory):
    write_yolo(write, "set/images", "set/labels")
    config = write("set/data.yaml", "train: images\nval: ../valid/images" + NAMES_YAML)
    assert 'cannot find "../valid/images"' in boxeval.get_error("eval", config, run_directory)


def test_labels_beside_images_with_a_list_of_classes(boxeval, write, run_directory):
    write_yolo(write, "set", "set")
    write("set/classes.txt", "\n".join(NAMES))
    report = boxeval.report("eval", "set", run_directory)
    assert (get_summary(report), report["classes"][1]["name"]) == (EXPECTED_SUMMARY, "yield sign")


def test_an_image_may_have_a_lists_name(boxeval, write, run_directory):
    write("set/labels/val/train.txt", "0 .5 .5 .1 .1")
    write("set/images/val/train.jpg", encode_image((9, 9)))
    assert get_summary(boxeval.report("eval", write_yolo(write), run_directory))[1:] == (4, 4)


def test_labels_pair_with_images_case_insensitively(boxeval, write, run_directory, tmp_path):
    labels = tmp_path / write_yolo(write)
    (labels / "a.txt").rename(labels / "A.TXT")
    assert (
        get_summary(
            boxeval.report("eval", write("set/data.yaml", "val: images/val" + NAMES_YAML), run_directory)
        )
        == EXPECTED_SUMMARY
    )


def test_a_label_file_without_an_image_is_noted(boxeval, write):
    labels, dump = write_yolo(write), write_text(write, "dump", PREDICTIONS)
    write(f"{labels}/gone.txt", "0 .5 .5 .1 .1")
    by_config = boxeval.report("eval", write("set/data.yaml", "val: images/val" + NAMES_YAML), dump)
    by_directory = boxeval.report("eval", labels, dump)
    assert (get_summary(by_config), get_summary(by_directory)[1:]) == (EXPECTED_SUMMARY, (4, 4))
    assert (
        get_note_counts(by_config)["labels-without-images"]
        == get_note_counts(by_directory)["labels-without-images"]
        == 1
    )


def test_repeated_and_missing_images_of_a_list_are_noted(boxeval, write, run_directory):
    write_yolo(write)
    write("set/list.txt", "".join(f"images/val/{image}.jpg\n" for image in ["lost", *SIZES, "a"]))
    report = boxeval.report(
        "eval", write("set/data.yaml", "val: list.txt" + NAMES_YAML), run_directory, "--image-size", "9x9"
    )
    assert get_summary(report) == (EXPECTED_SUMMARY[0], 4, 3)
    assert get_note_counts(report)["repeated-images"] == get_note_counts(report)["missing-images"] == 1


def test_text_in_both_inputs_needs_no_images(boxeval, write):
    report = boxeval.report("eval", write_yolo(write, images=None), write_text(write, "dump", PREDICTIONS))
    assert (get_summary(report), report["metrics"]["mAP_medium"]) == (EXPECTED_SUMMARY, None)


def test_flattened_dump_names(boxeval, write):
    for directory, x in (("day", 0.3), ("night", 0.7)):
        write(f"set/images/{directory}/1.jpg", encode_image((90, 90)))
        write(f"set/labels/{directory}/1.txt", f"0 {x} .5 .2 .2")
        write(f"dump/{directory}_1.txt", f"0 {x} .5 .2 .2 .9")
    config = write("set/data.yaml", "val: [images/day, images/night]\nnc: 1")
    assert get_summary(boxeval.report("eval", config, "dump")) == (1, 2, 2)


def test_names_option_does_not_replace_the_dataset_names(boxeval, write):
    labels = write_yolo(write)
    write("set/data.yaml", "val: images/val" + NAMES_YAML)
    dump = write_text(write, "dump", [(row[0], 1 - row[1], *row[2:]) for row in PREDICTIONS])
    assert (
        get_summary(boxeval.report("eval", labels, dump, "--names", write("m.names", "yield sign\ncat")))
        == EXPECTED_SUMMARY
    )


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("val: images/val\nnc: 3" + NAMES_YAML, "data.yaml:2: `nc` is 3"),
        ("val: images/val\nnames: {0: a, 2: b}", "data.yaml:2: the keys"),
        ("val: images/val\nnames: [a", "not valid YAML"),
        ("val: images/val\nnames: [a]", "a.txt:2: class 1 is not among"),
        (NAMES_YAML, "no split"),
        ("val: [" + "images/val, " * 20_000 + "]", "limit"),
        ("a: " + "[" * 100_000, "limit"),
        ("a: &a [1]\nb: [" + "*a, " * 2000 + "]", "limit"),
        ("val: images/val\nnc: 1000000000", "limit"),
    ],
    ids=range(9),
)
def test_bad_data_yaml(boxeval, write, run_directory, config, message):
    write_yolo(write)
    assert message in boxeval.get_error("eval", write("set/data.yaml", config), run_directory)


def test_run_directories(boxeval, write, tmp_path):
    labels = write_yolo(write)
    write("run/PR_curve.png", encode_image((9, 9), "PNG"))
    assert "save_json=True" in boxeval.get_error("eval", labels, "run")
    (tmp_path / "run/labels").mkdir()
    assert boxeval.report("eval", labels, "run")["metrics"]["mAP"] == 0
    write_text(write, "run/labels", PREDICTIONS)
    assert get_summary(boxeval.report("eval", labels, "run")) == EXPECTED_SUMMARY


def test_a_split_directory_suggests_the_matching_split(boxeval, write):
    for split, name in ("val", "a"), ("test", "b"):
        write(f"set/labels/{split}/{name}.txt", "0 0.5 0.5 0.2 0.2\n")
    write("dump/b.txt", "0 0.5 0.5 0.2 0.2 0.9\n")
    assert "give set/labels/test as" in boxeval.get_error("eval", "set/labels/val", "dump")


def test_cvat_capitalizes_the_splits_of_obj_data(boxeval, write):
    write("set/obj.data", "classes = 1\nTrain = data/Train.txt\nValidation = data/Validation.txt\n")
    write("set/Validation.txt", "data/obj_Validation_data/a.png\n")
    write("set/obj_Validation_data/a.txt", "0 0.5 0.5 0.2 0.2\n")
    write("dump/a.txt", "0 0.5 0.5 0.2 0.2 0.9\n")
    assert boxeval.report("eval", "set", "dump")["metrics"]["mAP"] == pytest.approx(1)


@pytest.mark.parametrize("box", ["1.5 0.5 0.2 0.2", "0.5 -0.3 0.2 0.2"])
def test_a_label_may_cross_the_image_border_but_not_be_outside_it(boxeval, write, box):
    write("labels/a.txt", f"0 1.05 -0.05 0.2 0.2\n0 {box}\n")
    write("dump/a.txt", "0 0.5 0.5 0.2 0.2 0.9\n")
    assert "a.txt:2: the box is entirely outside" in boxeval.get_error("eval", "labels", "dump")
